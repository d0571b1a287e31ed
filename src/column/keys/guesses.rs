//! A shortcut into a table of few keys, which finds most of them without probing or a branch.

use crate::Native;

const PLACE_BITS: u32 = 16;

/// For each value of a cheap hash, the number of the last key that had it. That is only a guess, which is checked
/// against the key itself.
#[derive(Debug)]
pub(super) struct Guesses(Box<[u16; 1 << PLACE_BITS]>);

impl Guesses {
    /// With more keys, too many of them share a place.
    pub const MAX_KEYS: usize = 1 << (PLACE_BITS - 3);
    /// Fewer rows do not repay clearing the places.
    pub const MIN_ROWS: usize = 4096;

    pub fn new() -> Self {
        Self(Box::new([0; 1 << PLACE_BITS]))
    }

    pub fn byte_size(&self) -> usize {
        size_of_val(&*self.0)
    }

    pub fn guess<W: Native + Into<u128>>(&self, keys: &[W], numbers: &mut [u32]) {
        numbers.iter_mut().zip(keys).for_each(|(number, &key)| *number = self.0[place(key.into())].into());
    }

    pub fn learn(&mut self, key: u128, number: u32) {
        self.0[place(key)] = number as u16;
    }
}

#[inline(always)]
fn place(key: u128) -> usize {
    let word = key as u64 ^ ((key >> 64) as u64).wrapping_mul(0x243f_6a88_85a3_08d3);
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - PLACE_BITS)) as usize
}
