//! One bit for each row: the result of a predicate, a selection, or NULL flags.

use std::ops::Range;

use arrow_buffer::ScalarBuffer;
use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use crate::vectorize;

#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    /// Lowest bit first. The bits past `len` are zero.
    words: ScalarBuffer<u64>,
    len: usize,
}

impl Mask {
    pub fn from_words(mut words: Vec<u64>, len: usize) -> Self {
        words.resize(len.div_ceil(64), 0);
        if let (Some(last), used @ 1..) = (words.last_mut(), len % 64) {
            *last &= (1 << used) - 1;
        }
        Self { words: words.into(), len }
    }

    /// Copies bits that are packed lowest first, as in Arrow and Parquet.
    pub fn from_packed(bytes: &[u8], len: usize) -> Self {
        Self::from_words(bytemuck::pod_collect_to_vec(bytes), len)
    }

    pub fn filled(len: usize, bit: bool) -> Self {
        Self::from_words(vec![if bit { u64::MAX } else { 0 }; len.div_ceil(64)], len)
    }

    #[inline]
    pub fn from_fn(len: usize, mut bit: impl FnMut(usize) -> bool) -> Self {
        let word =
            |start: usize| (start..len.min(start + 64)).fold(0, |word, row| word | u64::from(bit(row)) << (row % 64));
        Self { words: Vec::from_iter((0..len).step_by(64).map(word)).into(), len }
    }

    /// Tests each value, 64 at a time, in a form that the compiler turns into vector instructions.
    #[inline(always)]
    pub fn from_values<S: Simd, T: Copy>(simd: S, values: &[T], test: impl Fn(T) -> bool) -> Self {
        Self::from_pairs(simd, values, values, |value, _| test(value))
    }

    /// Like [`Mask::from_values`], for two slices of equal length.
    #[inline(always)]
    pub fn from_pairs<S: Simd, T: Copy>(simd: S, left: &[T], right: &[T], test: impl Fn(T, T) -> bool) -> Self {
        let (left_blocks, left_rest) = left.as_chunks::<64>();
        let (right_blocks, right_rest) = right.as_chunks::<64>();
        let mut words = vec![0; left.len().div_ceil(64)];
        for (word, (left, right)) in words.iter_mut().zip(left_blocks.iter().zip(right_blocks)) {
            let mut bytes = [0u8; 64];
            for lane in 0..64 {
                bytes[lane] = u8::from(test(left[lane], right[lane])).wrapping_neg();
            }
            *word = u8x64::from_slice(simd, &bytes).simd_eq(u8::MAX).to_bitmask();
        }
        for (lane, (&left, &right)) in left_rest.iter().zip(right_rest).enumerate() {
            words[left_blocks.len()] |= u64::from(test(left, right)) << lane;
        }
        Self { words: words.into(), len: left.len() }
    }

    pub fn from_positions(len: usize, positions: impl IntoIterator<Item = usize>) -> Self {
        let mut words = vec![0u64; len.div_ceil(64)];
        positions.into_iter().for_each(|row| words[row / 64] |= 1 << (row % 64));
        Self { words: words.into(), len }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn words(&self) -> &ScalarBuffer<u64> {
        &self.words
    }

    #[inline]
    pub fn get(&self, row: usize) -> bool {
        self.words[row / 64] >> (row % 64) & 1 == 1
    }

    /// How many bits are set.
    pub fn count(&self) -> usize {
        vectorize!(_ => {
            let mut count = 0;
            for word in self.words.iter() {
                count += word.count_ones() as usize;
            }
            count
        })
    }

    pub fn all(&self) -> bool {
        self.count() == self.len
    }

    pub fn any(&self) -> bool {
        self.words.iter().any(|&word| word != 0)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = bool> {
        (0..self.len).map(|row| self.get(row))
    }

    /// The rows whose bit is set, in order.
    #[inline]
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let mut rest = word;
            std::iter::from_fn(move || {
                let bit = (rest != 0).then(|| index * 64 + rest.trailing_zeros() as usize);
                rest &= rest.wrapping_sub(1);
                bit
            })
        })
    }

    /// Takes each set bit as the start of a run, and gives the number of each row's run, from 0. The first bit must be
    /// set.
    pub fn ranks(&self) -> Vec<u32> {
        let mut ranks = vec![0; 64 * self.words.len()];
        vectorize!(_ => {
            let mut before = u32::MAX;
            for (ranks, &half) in ranks.as_chunks_mut::<32>().0.iter_mut().zip(bytemuck::cast_slice::<_, u32>(&self.words)) {
                for (bit, rank) in ranks.iter_mut().enumerate() {
                    *rank = before.wrapping_add((half << (31 - bit)).count_ones());
                }
                before = ranks[31];
            }
        });
        ranks.truncate(self.len);
        ranks
    }

    pub fn and(&self, other: &Self) -> Self {
        self.zip(other, |left, right| left & right)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.zip(other, |left, right| left | right)
    }

    pub fn xor(&self, other: &Self) -> Self {
        self.zip(other, |left, right| left ^ right)
    }

    pub fn and_not(&self, other: &Self) -> Self {
        self.zip(other, |left, right| left & !right)
    }

    pub fn not(&self) -> Self {
        Self::from_words(self.words.iter().map(|word| !word).collect(), self.len)
    }

    fn zip(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        assert_eq!(self.len, other.len);
        let words = self.words.iter().zip(other.words.iter()).map(|(&left, &right)| combine(left, right));
        Self { words: Vec::from_iter(words).into(), len: self.len }
    }

    /// Applies a second selection to this one: `kept` has a bit for each set bit here, and says whether it stays set.
    pub fn narrow(&self, kept: &Self) -> Self {
        let mut words = self.words.to_vec();
        vectorize!(simd => {
            let mut seen = 0;
            for word in words.iter_mut().filter(|word| **word != 0) {
                let bits = kept.word_at(seen);
                seen += word.count_ones() as usize;
                *word = crate::simd::deposit_bits(simd, bits, *word);
            }
        });
        Self { words: words.into(), len: self.len }
    }

    /// The 64 bits from `start` on.
    #[inline]
    fn word_at(&self, start: usize) -> u64 {
        let word = |index: usize| u128::from(self.words.get(index).copied().unwrap_or(0));
        ((word(start / 64 + 1) << 64 | word(start / 64)) >> (start % 64)) as u64
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        Self::from_words(range.clone().step_by(64).map(|start| self.word_at(start)).collect(), range.len())
    }

    pub fn take(&self, positions: &[u32]) -> Self {
        match self.count() {
            0 => Self::filled(positions.len(), false),
            count if count == self.len => Self::filled(positions.len(), true),
            _ if self.len <= 32 => {
                let bits = self.words[0] as u32;
                vectorize!(simd => Self::from_values(simd, positions, |row| bits >> (row % 32) & 1 == 1))
            }
            _ => Self::from_bitmap(bytemuck::cast_slice(&self.words), positions, |row| row),
        }
    }

    /// The bit of `bitmap` at the offset of each value. An offset beyond it is looked up in its last word.
    #[inline(always)]
    pub(crate) fn from_bitmap<T: Copy>(bitmap: &[u32], values: &[T], offset: impl Fn(T) -> u32 + Copy) -> Self {
        let Some(last) = bitmap.len().checked_sub(1) else { return Self::filled(values.len(), false) };
        let last = last.min(u32::MAX as usize) as u32;
        vectorize!(simd => Self::from_values(simd, values, |value| {
            let offset = offset(value);
            // SAFETY: the index is at most `last`, which is within the bitmap. To stay in 32 bits, where the compiler cannot
            // see that, takes 0.6 ns for a value with AVX2, against 1.2.
            let word = unsafe { *bitmap.get_unchecked((offset / 32).min(last) as usize) };
            word >> (offset % 32) & 1 == 1
        }))
    }

    pub fn filter(&self, selection: &Self) -> Self {
        if self.all() {
            return Self::filled(selection.count(), true);
        }
        let mut kept = MaskBuilder::default();
        vectorize!(simd => {
            for (&word, &selected) in self.words.iter().zip(&selection.words).filter(|(_, selected)| **selected != 0) {
                kept.push_word(crate::simd::extract_bits(simd, word, selected), selected.count_ones() as usize);
            }
        });
        kept.finish()
    }

    /// A byte of 0 or 1 for each bit.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.words.len() * 64];
        vectorize!(simd => {
            for (block, &word) in bytes.chunks_exact_mut(64).zip(self.words.iter()) {
                mask8x64::from_bitmask(simd, word).select(u8x64::splat(simd, 1), u8x64::splat(simd, 0)).store_slice(block);
            }
        });
        bytes.truncate(self.len);
        bytes
    }
}

impl FromIterator<bool> for Mask {
    fn from_iter<I: IntoIterator<Item = bool>>(bits: I) -> Self {
        let mut builder = MaskBuilder::default();
        bits.into_iter().for_each(|bit| builder.push(bit));
        builder.finish()
    }
}

#[derive(Clone, Debug, Default)]
pub struct MaskBuilder {
    words: Vec<u64>,
    len: usize,
}

impl MaskBuilder {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn push(&mut self, bit: bool) {
        self.push_word(bit.into(), 1);
    }

    /// Appends the low `count` bits of `word`, from 1 to 64. Its other bits must be zero.
    #[inline]
    pub fn push_word(&mut self, word: u64, count: usize) {
        match (self.len % 64, self.words.last_mut()) {
            (used @ 1.., Some(last)) => {
                *last |= word << used;
                if used + count > 64 {
                    self.words.push(word >> (64 - used));
                }
            }
            _ => self.words.push(word),
        }
        self.len += count;
    }

    pub fn push_run(&mut self, bit: bool, count: usize) {
        for start in (0..count).step_by(64) {
            let count = (count - start).min(64);
            self.push_word(if bit { u64::MAX >> (64 - count) } else { 0 }, count);
        }
    }

    pub fn extend(&mut self, mask: &Mask) {
        for (index, &word) in mask.words.iter().enumerate() {
            self.push_word(word, (mask.len - 64 * index).min(64));
        }
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.words.truncate(self.len.div_ceil(64));
        if let (Some(last), used @ 1..) = (self.words.last_mut(), self.len % 64) {
            *last &= (1 << used) - 1;
        }
    }

    pub fn finish(self) -> Mask {
        Mask { words: self.words.into(), len: self.len }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_each_seed, random_mask};

    #[test]
    fn agrees_with_a_vector_of_bools() {
        for_each_seed(|random| {
            let rows = random.usize(0..300);
            let mask = random_mask(random, rows);
            let bits: Vec<bool> = mask.iter().collect();
            assert_eq!(mask.to_bytes(), bits.iter().map(|&bit| u8::from(bit)).collect::<Vec<_>>());
            assert!(mask.ones().eq((0..rows).filter(|&row| bits[row])));

            let cut = random.usize(0..=rows);
            let mut joined = MaskBuilder::default();
            joined.extend(&mask.slice(0..cut));
            joined.push_run(true, 70);
            joined.truncate(cut);
            joined.extend(&mask.slice(cut..rows));
            assert_eq!(joined.finish(), mask);

            let kept = random_mask(random, mask.count());
            assert_eq!(mask.narrow(&kept).filter(&mask), kept);
            assert_eq!(mask.narrow(&kept).count(), kept.count());
        });
    }
}
