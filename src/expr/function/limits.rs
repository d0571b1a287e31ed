//! How much a function may make up or compare at once. One that knows the size beforehand checks before it begins.

use base::{Result, bail};

/// The most bytes in a string that a function makes up, and in all such strings of a chunk.
pub const MOST_BYTES: usize = 1 << 30;

/// The most elements in all the arrays that a function makes up for one chunk.
pub const MOST_ELEMENTS: usize = 1 << 28;

/// Fails if a function is about to make more than [`MOST_BYTES`] of text.
#[inline]
pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MOST_BYTES {
        bail!(TooLargeStringSize, "a function would make {bytes} bytes of text at once, and the most is {MOST_BYTES}");
    }
    Ok(())
}

/// Fails if a function is about to make more than [`MOST_ELEMENTS`]. Otherwise gives the count as an offset.
#[inline]
pub fn check_length(elements: usize) -> Result<u32> {
    if elements > MOST_ELEMENTS {
        bail!(TooLargeArraySize, "a function would make {elements} elements at once, and the most is {MOST_ELEMENTS}");
    }
    Ok(elements as u32)
}

/// Refuses a comparison of two sequences that would take far too long.
pub fn check_pairs(left: usize, right: usize) -> Result<()> {
    const MOST_PAIRS: usize = 1 << 32;
    if left.saturating_mul(right) > MOST_PAIRS {
        bail!(TooLargeStringSize, "sequences of {left} and {right} items are too long to compare");
    }
    Ok(())
}
