//! The arithmetic that hashes of strings are written in.

use std::num::Wrapping;

pub type Word = Wrapping<u64>;

/// The little-endian number in the first 8 bytes, or in all if they are fewer.
#[inline(always)]
pub fn word(bytes: &[u8]) -> Word {
    let padded = || std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
    Wrapping(u64::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(padded)))
}

#[inline(always)]
pub fn rotate(word: Word, bits: u32) -> Word {
    Wrapping(word.0.rotate_right(bits))
}
