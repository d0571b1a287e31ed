//! The hash that ClickHouse's sketches take of a row. It depends on the function and on the type, for reasons of history.

use base::mixing::mix;
use column::{Column, DataType, Native, Number256, Primitive, with_width};
use naive_cityhash::cityhash64;

use crate::aggregates::uniq::hashes_128;
use crate::encoding::hashes::wang_hash;
use crate::encoding::reinterpret::{in_memory_order, stored_bytes};
use crate::encoding::row_hash::city_pair;
use crate::encoding::sip::sip64;
use crate::loops::{map, widen};

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    Combined,
    Combined64,
    Hll12,
}

/// How a value becomes 64 bits.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Up to 64 bits of a number, date or address.
    Narrow,
    /// An integer of more bits, or a UUID.
    Wide,
    Bytes,
    /// Several values, or one of another type, that each lie in one piece.
    Fields,
    /// Anything else. It gets a hash of our own.
    Nested,
}

pub struct Keys {
    scheme: Scheme,
    kind: Kind,
    given: DataType,
}

impl Keys {
    pub fn new(types: &[DataType], scheme: Scheme) -> Self {
        let given = if let [only] = types { only.clone() } else { DataType::tuple(types.iter().cloned()) };
        let is_one_piece = |field: &DataType| match field {
            DataType::Array(element) => !element.is_nullable() && element.primitive().is_some(),
            _ => field.is_string() || !field.is_nullable() && field.primitive().is_some(),
        };
        let kind = match (&given, given.primitive()) {
            (DataType::String | DataType::FixedString(_) | DataType::Ipv6, _) => Kind::Bytes,
            (
                DataType::Decimal { .. } | DataType::Number256(Number256::Decimal { .. }) | DataType::DateTime64(..),
                _,
            ) => Kind::Fields,
            (DataType::Number256(_), _) => Kind::Wide,
            (DataType::Tuple(tuple), _) if !tuple.types.is_empty() && tuple.types.iter().all(is_one_piece) => {
                Kind::Fields
            }
            _ if !is_one_piece(&given) => Kind::Nested,
            (_, Some(primitive)) if primitive.bytes() > 8 => Kind::Wide,
            (_, Some(_)) => Kind::Narrow,
            _ => Kind::Fields,
        };
        Self { scheme, kind, given }
    }

    pub fn bits(&self) -> u32 {
        match (self.scheme, self.kind) {
            (Scheme::Combined64, _) | (Scheme::Combined, Kind::Bytes) => 64,
            _ => 32,
        }
    }

    /// The hash of each row of a flat column, as a [`Shape`](super::sketch::Shape) wants it.
    pub fn of(&self, column: &Column) -> Vec<u64> {
        let is_hll12 = self.scheme == Scheme::Hll12;
        let repeated = |short: u32| u64::from(short) << 32 | u64::from(short);
        let keys = match self.kind {
            Kind::Narrow if is_hll12 => unextended_bits(column),
            Kind::Narrow if self.bits() == 32 => {
                return map(&extended_bits(column), move |bits| repeated(mix(bits) as u32));
            }
            Kind::Narrow => map(&extended_bits(column), mix),
            Kind::Wide if !is_hll12 && self.given == DataType::Number(Primitive::UInt128) => {
                each_row(column, &self.given, sip64)
            }
            // The highest word of 256 bits does not count.
            Kind::Wide => each_row(column, &self.given, |bytes| {
                mix(bytes.as_chunks().0.iter().take(3).fold(0, |folded, &word| folded ^ u64::from_le_bytes(word)))
            }),
            Kind::Bytes => each_row(column, &self.given, cityhash64),
            Kind::Fields => of_fields(column, &self.given),
            Kind::Nested => map(hashes_128(column).values(), |hash: u128| hash as u64),
        };
        match self.bits() {
            64 => keys,
            _ if is_hll12 && self.kind != Kind::Fields => map(&keys, move |key| repeated(wang_hash(key))),
            _ => map(&keys, move |key| repeated(key as u32)),
        }
    }
}

/// A signed integer fills the upper bits with its sign, and both zeros of a float are one.
fn extended_bits(column: &Column) -> Vec<u64> {
    match column.as_numbers().primitive() {
        Primitive::Float32 => map(column.values(), |float: f32| (float + 0.0).to_bits().into()),
        Primitive::Float64 => map(column.values(), |float: f64| (float + 0.0).to_bits()),
        _ => bytemuck::cast_vec(widen(column)),
    }
}

/// The bits of a float are first taken for an integer, and rounded to a float again.
fn unextended_bits(column: &Column) -> Vec<u64> {
    let numbers = column.as_numbers();
    match numbers.primitive() {
        Primitive::Float32 => map(&extended_bits(column), |bits| (bits as f32).to_bits().into()),
        Primitive::Float64 => map(&extended_bits(column), |bits| (bits as f64).to_bits()),
        integer => with_width!(integer, T => map(numbers.bits::<T>(), |bits| bits.to_i128() as u64)),
    }
}

fn each_row(column: &Column, data_type: &DataType, hash: impl Fn(&[u8]) -> u64) -> Vec<u64> {
    let column = in_memory_order(column, data_type);
    (0..column.len()).map(|row| hash(stored_bytes(&column, row))).collect()
}

fn of_fields(column: &Column, data_type: &DataType) -> Vec<u64> {
    let (Column::Tuples(tuples), DataType::Tuple(tuple)) = (column, data_type) else {
        return each_row(column, data_type, cityhash64);
    };
    let fields = tuples.fields.iter().zip(&tuple.types).map(|(field, own)| each_row(field, own, cityhash64));
    let join = |so_far: Vec<u64>, next: Vec<u64>| {
        next.into_iter().zip(so_far).map(|(next, so_far)| city_pair(next, so_far)).collect()
    };
    fields.reduce(join).unwrap_or_default()
}
