//! How an indexed vector holds its numbers: in fixed point, wrapping around at a given number of bits.

use std::collections::BTreeMap;

use base::{Result, bail};
use column::{Column, DataType, Primitive, Scalar};
use expr::aggregate::{STATE_VERSION, State};
use expr::cast::{CastMode, cast};

/// By each index, its number in units of the last place. Sums wrap around at 64 bits, and [`Format::units`] cuts them
/// to the format's own.
pub type Vector = BTreeMap<i64, i64>;

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub index: Primitive,
    pub value: Primitive,
    bits: u32,
    fraction_bits: u32,
}

impl Format {
    /// From the arguments and the parameters of `groupNumericIndexedVector`.
    pub fn new(arguments: &[DataType], parameters: &[Scalar]) -> Result<Self> {
        let (index, value) = match arguments {
            [DataType::Number(index), DataType::Number(value), ..]
                if !index.is_float() && index.bytes() <= 4 && value.bytes() <= 8 =>
            {
                (*index, *value)
            }
            _ => bail!(
                IllegalTypeOfArgument,
                "a vector has indexes of up to 32 bits and numbers of up to 64, without NULL"
            ),
        };
        let count = |parameter: &Scalar| parameter.value.as_int().filter(|bits| (0..=64).contains(bits));
        let (whole_bits, fraction_bits) = match parameters {
            [] if value.is_float() => (40, 24),
            [] => (8 * value.bytes() as i128, 0),
            [kind, whole, fraction]
                if kind.value == "BSI".into()
                    && let (Some(whole), Some(fraction)) = (count(whole), count(fraction))
                    && (1..=64).contains(&(whole + fraction))
                    && (fraction == 0 || value.is_float()) =>
            {
                (whole, fraction)
            }
            _ => bail!(
                BadArguments,
                "the parameters are 'BSI', the bits before the point and, for floats, those after it; at most 64 in all"
            ),
        };
        Ok(Self { index, value, bits: (whole_bits + fraction_bits) as u32, fraction_bits: fraction_bits as u32 })
    }

    /// The units that make 1.
    pub fn one(self) -> i128 {
        1 << self.fraction_bits
    }

    /// What a stored number stands for.
    pub fn units(self, stored: i64) -> i128 {
        let spare = 64 - self.bits;
        if self.value.is_unsigned() {
            ((stored as u64) << spare >> spare).into()
        } else {
            (stored << spare >> spare).into()
        }
    }

    pub fn to_float(self, units: i128) -> f64 {
        units as f64 / self.one() as f64
    }

    /// The sum of all numbers, which does not wrap around.
    pub fn total(self, vector: &Vector) -> f64 {
        self.to_float(vector.values().map(|&stored| self.units(stored)).sum())
    }

    /// The stored form of a flat column of the value type.
    pub fn encode(self, values: &Column) -> Result<Vec<i64>> {
        let widened = |to: &DataType| cast(values, &DataType::Number(self.value), to, CastMode::Plain);
        if !self.value.is_float() {
            return Ok(widened(&DataType::INT64)?.values().to_vec());
        }
        let encode = |&number: &f64| {
            let units = number * self.one() as f64;
            if units.is_nan() || units.abs() >= i64::MAX as f64 {
                bail!(IncorrectData, "an indexed vector cannot hold {number:e}");
            }
            Ok(units as i64)
        };
        widened(&DataType::FLOAT64)?.values().iter().map(encode).collect()
    }

    /// A column of the value type.
    pub fn decode(self, stored: impl Iterator<Item = i64>) -> Result<Column> {
        let units = stored.map(|stored| self.units(stored));
        let (column, from) = match self.value.is_float() {
            true => (units.map(|units| self.to_float(units)).collect(), DataType::FLOAT64),
            false => (units.map(|units| units as i64).collect(), DataType::INT64),
        };
        cast(&column, &from, &DataType::Number(self.value), CastMode::Plain)
    }
}

/// Reads a state. The type's default value is empty, and stands for no rows.
pub fn load(saved: &[u8]) -> Result<Vector> {
    match saved.split_first() {
        None => Ok(Vector::new()),
        Some((&STATE_VERSION, mut entries)) => Vector::load(&mut entries),
        Some(_) => bail!(UnknownFormatVersion, "the state of an indexed vector is damaged, or from another program"),
    }
}

pub fn save(vector: &Vector, out: &mut Vec<u8>) {
    out.push(STATE_VERSION);
    vector.save(out);
}
