//! Columns of fixed-width values, as sequences of integers.

use std::ops::Range;

use base::Result;
use column::{Column, Mask, Numbers, Primitive, vectorize};

use super::bitpack::Word;
use super::integers::{self, Integers};
use super::{Input, malformed, tag};

/// Decimal places that a float may be stored with. These powers of ten are all exact.
const MAX_PLACES: usize = 15;

pub fn encode(numbers: &Numbers, out: &mut Vec<u8>) {
    if let Some((places, scaled)) = as_decimals(numbers) {
        out.extend([tag::DECIMAL_FLOATS, places as u8]);
        return integers::encode(&scaled, true, out);
    }
    out.push(tag::NUMBERS);
    let is_signed = numbers.primitive().is_signed();
    match numbers.primitive().bytes() {
        1 => integers::encode::<u8>(numbers.bits(), is_signed, out),
        2 => integers::encode::<u16>(numbers.bits(), is_signed, out),
        4 => integers::encode::<u32>(numbers.bits(), is_signed, out),
        8 => integers::encode::<u64>(numbers.bits(), is_signed, out),
        _ => {
            for shift in [0, 64] {
                let halves = Vec::from_iter(numbers.bits::<u128>().iter().map(|value| (value >> shift) as u64));
                integers::encode(&halves, is_signed, out);
            }
        }
    }
}

/// Floats such as prices, as integers to be divided by a power of ten. `None` unless that restores every bit of every
/// value.
fn as_decimals(numbers: &Numbers) -> Option<(usize, Vec<u64>)> {
    let floats: Vec<f64> = match numbers.primitive() {
        Primitive::Float32 => numbers.values::<f32>().iter().map(|&value| value.into()).collect(),
        Primitive::Float64 => numbers.values().to_vec(),
        _ => return None,
    };
    let is_float32 = numbers.primitive() == Primitive::Float32;
    // The number of digits that the type holds exactly.
    let limit = if is_float32 { 1e7 } else { 1e14 };
    (0..=MAX_PLACES).find_map(|places| {
        let power = power_of_ten(places);
        let scale = |&value: &f64| {
            let scaled = (value * power + 0.5f64.copysign(value)) as i64;
            let back = scaled as f64 / power;
            let back = if is_float32 { f64::from(back as f32) } else { back };
            (back.to_bits() == value.to_bits() && (scaled as f64).abs() < limit).then_some(scaled as u64)
        };
        Some((places, floats.iter().map(scale).collect::<Option<_>>()?))
    })
}

/// A signed integer below 2^51, by way of the bits of a float. Before AVX-512, no vector instruction converts those.
#[inline(always)]
fn small_to_float(integer: u64) -> f64 {
    const MIDDLE: f64 = (3u64 << 51) as f64;
    f64::from_bits(MIDDLE.to_bits().wrapping_add(integer)) - MIDDLE
}

fn power_of_ten(places: usize) -> f64 {
    10u64.pow(places as u32) as f64
}

pub struct StoredNumbers {
    primitive: Primitive,
    form: Form,
}

enum Form {
    Bits8(Integers<u8>),
    Bits16(Integers<u16>),
    Bits32(Integers<u32>),
    Bits64(Integers<u64>),
    Bits128 { low: Integers<u64>, high: Integers<u64> },
    Decimals { power: f64, scaled: Integers<u64> },
}

impl StoredNumbers {
    pub fn parse(encoding: u8, input: &mut Input, primitive: Primitive, rows: usize) -> Result<Self> {
        let form = match (encoding, primitive.bytes()) {
            (tag::NUMBERS, 1) => Form::Bits8(Integers::parse(input, rows)?),
            (tag::NUMBERS, 2) => Form::Bits16(Integers::parse(input, rows)?),
            (tag::NUMBERS, 4) => Form::Bits32(Integers::parse(input, rows)?),
            (tag::NUMBERS, 8) => Form::Bits64(Integers::parse(input, rows)?),
            (tag::NUMBERS, _) => {
                Form::Bits128 { low: Integers::parse(input, rows)?, high: Integers::parse(input, rows)? }
            }
            (tag::DECIMAL_FLOATS, _) if primitive.is_float() => {
                Form::Decimals { power: power_of_ten(input.count(MAX_PLACES)?), scaled: Integers::parse(input, rows)? }
            }
            _ => return Err(malformed("numbers")),
        };
        Ok(Self { primitive, form })
    }

    pub fn read(&self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        match &self.form {
            Form::Bits8(bits) => self.read_bits(bits, rows, selection),
            Form::Bits16(bits) => self.read_bits(bits, rows, selection),
            Form::Bits32(bits) => self.read_bits(bits, rows, selection),
            Form::Bits64(bits) => self.read_bits(bits, rows, selection),
            Form::Bits128 { low, high } => {
                let (low, high) = (low.read(rows.clone(), selection)?, high.read(rows, selection)?);
                let whole = low.iter().zip(&high).map(|(&low, &high)| u128::from(low) | u128::from(high) << 64);
                Ok(Numbers::from(Vec::from_iter(whole)).reinterpret(self.primitive).into())
            }
            Form::Decimals { power, scaled } => {
                let scaled = scaled.read(rows, selection)?;
                let (scaled, power) = (&scaled[..], *power);
                let floats = vectorize!(_ => column::simd::collect(scaled.len(), move |row| small_to_float(scaled[row]) / power));
                let is_float32 = self.primitive == Primitive::Float32;
                Ok(if is_float32 { floats.iter().map(|&float| float as f32).collect() } else { floats.into() })
            }
        }
    }

    fn read_bits<T: Word>(&self, bits: &Integers<T>, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        Ok(Numbers::new(self.primitive, bits.read(rows, selection)?.into_inner()).into())
    }
}
