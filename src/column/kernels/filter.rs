//! Keeping the rows that a mask selects.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x16, mask8x64, mask16x8, mask16x32, mask32x8, mask32x16, mask64x4, mask64x8};
use fearless_simd::{u8x16, u8x64, u16x8, u16x32, u32x8, u32x16, u64x4, u64x8};

use crate::{Column, Dictionary, Mask, Native, Numbers, vectorize, with_width};

impl Mask {
    /// The rows whose bit is set.
    pub fn positions(&self) -> Vec<u32> {
        let count = self.count();
        // With many bits set, compressing whole vectors beats visiting each bit.
        if count > self.len() / 8 {
            return filter_slice(&Vec::from_iter(0..self.len() as u32), self);
        }
        let mut positions = Vec::with_capacity(count);
        self.ones().for_each(|row| positions.push(row as u32));
        positions
    }
}

impl Column {
    pub fn filter(&self, mask: &Mask) -> Self {
        assert_eq!(self.len(), mask.len());
        let count = mask.count();
        if count == mask.len() {
            return self.clone();
        }
        match self {
            Self::Numbers(numbers) => {
                let kept =
                    with_width!(numbers.primitive(), T => Numbers::from(filter_slice(numbers.bits::<T>(), mask)));
                kept.reinterpret(numbers.primitive()).into()
            }
            Self::Strings(strings) => strings.with_views(filter_slice(strings.views(), mask)).into(),
            Self::Nullable(nullable) => Self::nullable(nullable.values.filter(mask), nullable.valid.filter(mask)),
            Self::Lists(_) | Self::Shredded(_) => self.take(&mask.positions()),
            Self::Tuples(tuples) => Self::tuples(tuples.fields.iter().map(|field| field.filter(mask)), count),
            Self::Mask(bits) => bits.filter(mask).into(),
            Self::Constant(value, _) => Self::Constant(value.clone(), count),
            Self::Dictionary(Dictionary { codes, entries }) => {
                Self::Dictionary(Dictionary { codes: filter_slice(codes, mask).into(), entries: entries.clone() })
            }
        }
    }
}

/// With fewer than one row in this many selected, picking each is quicker than compressing whole vectors.
fn sparse(width: usize) -> usize {
    match (vectorize!(simd => has_wide_vectors(simd)), width) {
        (true, _) => 32,
        (false, 8) => 2,
        (false, _) => 8,
    }
}

#[inline(always)]
fn has_wide_vectors(_simd: impl Simd) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

pub fn filter_slice<T: Native>(values: &[T], mask: &Mask) -> Vec<T> {
    let count = mask.count();
    // Whole vectors are stored, so the last one may reach past the rows that are kept.
    let mut kept = vec![T::default(); count + 64];
    let words = &mask.words()[..];
    let out = &mut kept[..];
    match size_of::<T>() {
        _ if count < values.len() / sparse(size_of::<T>()) => pick_each(values, words, out),
        1 => compress_u8(bytemuck::cast_slice(values), words, bytemuck::cast_slice_mut(out)),
        2 => compress_u16(bytemuck::cast_slice(values), words, bytemuck::cast_slice_mut(out)),
        4 => compress_u32(bytemuck::cast_slice(values), words, bytemuck::cast_slice_mut(out)),
        8 => compress_u64(bytemuck::cast_slice(values), words, bytemuck::cast_slice_mut(out)),
        _ => pick_each(values, words, out),
    }
    kept.truncate(count);
    kept
}

fn pick_each<T: Copy>(values: &[T], words: &[u64], out: &mut [T]) {
    let mut written = 0;
    for (block, mut word) in values.chunks(64).zip(words.iter().copied()) {
        while word != 0 {
            out[written] = block[word.trailing_zeros() as usize];
            written += 1;
            word &= word - 1;
        }
    }
}

/// AVX-512 compresses 64 bytes in one instruction. Without it, to join the halves of so wide a vector costs more than to store
/// each by itself.
macro_rules! compress {
    ($name:ident, $element:ty, $wide:ident $wide_mask:ident, $narrow:ident $narrow_mask:ident) => {
        fn $name(values: &[$element], words: &[u64], out: &mut [$element]) {
            let (blocks, rest) = values.as_chunks::<64>();
            let written = vectorize!(simd => {
                match has_wide_vectors(simd) {
                    true => compress!(@blocks simd, blocks, words, out, $wide, $wide_mask),
                    false => compress!(@blocks simd, blocks, words, out, $narrow, $narrow_mask),
                }
            });
            pick_each(rest, &words[blocks.len()..], &mut out[written..]);
        }
    };
    (@blocks $simd:ident, $blocks:ident, $words:ident, $out:ident, $vector:ident, $mask:ident) => {{
        let lanes = $vector::splat($simd, 0).len();
        let mut written = 0;
        for (block, &word) in $blocks.iter().zip($words).filter(|(_, word)| **word != 0) {
            let line = &mut $out[written..written + 64];
            let mut filled = 0;
            for (index, values) in block.chunks_exact(lanes).enumerate() {
                let bits = word >> (index * lanes) & u64::MAX >> (64 - lanes);
                let packed = $vector::from_slice($simd, values).compress($mask::from_bitmask($simd, bits));
                packed.store_slice(&mut line[filled..filled + lanes]);
                filled += bits.count_ones() as usize;
            }
            written += filled;
        }
        written
    }};
}

compress!(compress_u8, u8, u8x64 mask8x64, u8x16 mask8x16);
compress!(compress_u16, u16, u16x32 mask16x32, u16x8 mask16x8);
compress!(compress_u32, u32, u32x16 mask32x16, u32x8 mask32x8);
compress!(compress_u64, u64, u64x8 mask64x8, u64x4 mask64x4);

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn keeps_what_a_scalar_loop_keeps() {
        for_each_seed(|random| {
            let data_type = random_type(random);
            let rows = random.usize(..400);
            let column = random_column(random, &data_type, rows);
            let mask = random_mask(random, rows);
            let expected: Vec<_> = (0..rows).filter(|&row| mask.get(row)).map(|row| column.value(row)).collect();
            assert_eq!(values(&column.filter(&mask)), expected);
        });
    }
}
