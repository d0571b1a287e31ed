//! How much a function may make up at once. A function that knows its size beforehand checks before it allocates.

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
