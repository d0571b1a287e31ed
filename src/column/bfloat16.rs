//! `BFloat16` is the upper half of a `Float32`. A column holds it as that `Float32`, with a lower half of zeros, so
//! no kernel needs a loop of its own for it. It has two bytes only where bytes are seen: in formats and hashes.

use crate::{Column, DataType};

/// Drops the bits that a `BFloat16` lacks, which rounds towards zero.
#[inline]
pub fn truncate(float: f32) -> f32 {
    from_bits(to_bits(float))
}

#[inline]
pub fn to_bits(float: f32) -> u16 {
    (float.to_bits() >> 16) as u16
}

#[inline]
pub fn from_bits(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// The two bytes of each value of a flat column, as `u16`.
pub fn pack(floats: &Column) -> Column {
    floats.values().iter().copied().map(to_bits).collect()
}

/// Reads values of two bytes each, the lower first.
pub fn from_bytes(bytes: &[u8]) -> Column {
    bytes.as_chunks().0.iter().map(|&pair| from_bits(u16::from_le_bytes(pair))).collect()
}

impl DataType {
    pub fn holds_bfloat16(&self) -> bool {
        self.holds(&|part| *part == Self::BFloat16)
    }
}

/// [Truncates](truncate) the floats in each place where `data_type` has a `BFloat16`.
pub fn truncate_column(column: &Column, data_type: &DataType) -> Column {
    let data_type = data_type.value_type();
    match column {
        Column::Numbers(numbers) if *data_type == DataType::BFloat16 => {
            // Most functions only move values, and then nothing needs to be copied.
            let lower_halves = numbers.bits::<u32>().iter().fold(0, |all, &bits| all | bits) as u16;
            if lower_halves == 0 { column.clone() } else { column.values().iter().copied().map(truncate).collect() }
        }
        Column::Nullable(nullable) if !data_type.is_mixed() => {
            Column::nullable(truncate_column(&nullable.values, data_type), nullable.valid.clone())
        }
        Column::Lists(lists) if let Some(element) = data_type.element() => {
            lists.with_values(truncate_column(&lists.values, element))
        }
        Column::Tuples(tuples) if !data_type.fields().is_empty() => {
            let fields = tuples.fields.iter().zip(data_type.fields());
            Column::tuples(fields.map(|(field, own)| truncate_column(field, own)), column.len())
        }
        Column::Constant(value, rows) => Column::constant(truncate_column(value, data_type), *rows),
        Column::Dictionary(dictionary) => {
            Column::dictionary(dictionary.codes.clone(), truncate_column(&dictionary.entries, data_type))
        }
        _ => column.clone(),
    }
}
