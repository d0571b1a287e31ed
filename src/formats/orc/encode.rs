//! Our columns as the streams of a stripe.

use base::{Result, bail, error};
use column::{Column, DataType, Mask, Native, Primitive, Scalar, Strings, power_of_ten, with_integer};
use text::{Printer, Style, ToText};

use super::messages::{Kind, Role};
use super::runs::{encode_bits, encode_bytes, encode_integers, write_varint_128};
use super::{EPOCH, MILLISECOND};
use crate::interchange::{NANOSECONDS_PER_SECOND, check_decimals, check_signed, is_text};

/// The type that holds all values of ours. Where ORC has none, that is their text.
pub(super) fn kind_of(data_type: &DataType) -> Result<Kind> {
    Ok(match data_type.value_type() {
        DataType::Bool => Kind::Boolean,
        DataType::Number(Primitive::Int8) => Kind::Byte,
        DataType::Number(Primitive::UInt8 | Primitive::Int16) => Kind::Short,
        DataType::Number(Primitive::UInt16 | Primitive::Int32) => Kind::Int,
        DataType::Number(Primitive::UInt32 | Primitive::Int64 | Primitive::UInt64) | DataType::Interval(_) => {
            Kind::Long
        }
        DataType::Number(Primitive::Float32) | DataType::BFloat16 => Kind::Float,
        DataType::Number(Primitive::Float64) => Kind::Double,
        DataType::Decimal { .. } => Kind::Decimal,
        DataType::Date | DataType::Date32 => Kind::Date,
        DataType::DateTime(_) | DataType::DateTime64(..) => Kind::Timestamp,
        DataType::Array(_) => Kind::List,
        DataType::Map(_) => Kind::Map,
        DataType::Tuple(_) => Kind::Struct,
        DataType::AggregateFunction(_) => Kind::Binary,
        DataType::Mixed(_) => {
            return Err(
                error!(NotImplemented, "{data_type} cannot be written as ORC").with_hint("cast it to one type first")
            );
        }
        _ => Kind::String,
    })
}

/// The streams of some columns, before they are compressed.
#[derive(Default)]
pub(super) struct StripeStreams {
    /// Each with the number of its column.
    pub streams: Vec<(usize, Role, Vec<u8>)>,
    /// The columns that have strings which are not UTF-8.
    pub binary_columns: Vec<usize>,
    /// The number of the column that was added last. The struct at the root is 0, and has no streams.
    pub last_id: usize,
}

impl StripeStreams {
    pub fn add(&mut self, data_type: &DataType, column: &Column) -> Result<()> {
        self.last_id += 1;
        let id = self.last_id;
        let mut column = column.clone().into_flat();
        let present = if data_type.is_nothing() { Some(Mask::filled(column.len(), false)) } else { column.validity() };
        if let Some(present) = present.filter(|present| !present.all()) {
            self.streams.push((id, Role::Present, encode_bits(&present)));
            column = column.filter(&present);
        }
        let data_type = data_type.value_type();
        let values = &column.without_nulls();
        let mut push = |role, bytes| self.streams.push((id, role, bytes));
        match kind_of(data_type)? {
            Kind::Boolean => push(Role::Data, encode_bits(&values.truth())),
            Kind::Byte => push(Role::Data, encode_bytes(values.as_numbers().buffer())),
            Kind::Float | Kind::Double => push(Role::Data, values.as_numbers().buffer().to_vec()),
            Kind::Short | Kind::Int | Kind::Long | Kind::Date => {
                check_signed("ORC", column::Primitive::UInt64, data_type, values)?;
                push(Role::Data, encode_integers(&widen(values), true));
            }
            Kind::Decimal => {
                check_decimals(data_type, values)?;
                let mut digits = Vec::new();
                widen(values).into_iter().for_each(|scaled| write_varint_128(scaled, &mut digits));
                push(Role::Data, digits);
                push(Role::Secondary, encode_integers(&vec![data_type.scale().into(); values.len()], true));
            }
            Kind::Timestamp => {
                let (seconds, fractions) = times(data_type, values)?;
                push(Role::Data, encode_integers(&seconds, true));
                push(Role::Secondary, encode_integers(&fractions, false));
            }
            Kind::List | Kind::Map => {
                let lists = values.as_lists();
                push(Role::Lengths, encode_lengths(lists.ranges().map(|range| range.len())));
                match data_type {
                    DataType::Array(element) => self.add(element, &lists.values)?,
                    map => self.add_fields(map.element().unwrap_or(map), &lists.values)?,
                }
            }
            Kind::Struct => self.add_fields(data_type, values)?,
            kind => {
                let texts = match kind == Kind::Binary || data_type.is_string() {
                    true => values.as_strings().clone(),
                    false => {
                        let printer = Printer::new(data_type, values, Style::Raw);
                        Strings::write(values.len(), |row, out| printer.print(row, out))
                    }
                };
                let mut bytes = Vec::new();
                texts.iter().for_each(|text| bytes.extend_from_slice(text));
                push(Role::Lengths, encode_lengths(texts.lengths()));
                push(Role::Data, bytes);
                if !is_text(&DataType::String, &texts.into()) {
                    self.binary_columns.push(id);
                }
            }
        }
        Ok(())
    }

    fn add_fields(&mut self, tuple: &DataType, values: &Column) -> Result<()> {
        let mut fields = tuple.fields().iter().zip(&*values.as_tuples().fields);
        fields.try_for_each(|(data_type, field)| self.add(data_type, field))
    }
}

fn encode_lengths(lengths: impl Iterator<Item = usize>) -> Vec<u8> {
    encode_integers(&Vec::from_iter(lengths.map(|len| len as i64)), false)
}

fn widen<Number: Native>(values: &Column) -> Vec<Number> {
    with_integer!(values.as_numbers().primitive(), T => {
        values.values::<T>().iter().map(|value| Number::from_i128(value.to_i128())).collect()
    })
}

/// The seconds and the fraction of each time.
fn times(data_type: &DataType, values: &Column) -> Result<(Vec<i64>, Vec<i64>)> {
    let factor = power_of_ten(9 - data_type.scale()) as i64;
    let split = |(row, ticks): (usize, i64)| {
        let shown = || Scalar::new(values.value(row), data_type.clone()).to_literal();
        let Some(nanoseconds) = ticks.checked_mul(factor) else {
            bail!(ValueIsOutOfRangeOfDataType, "{} is out of the range in which ORC is read, 1678 to 2262", shown())
        };
        let seconds = nanoseconds.div_euclid(NANOSECONDS_PER_SECOND);
        let fraction = nanoseconds.rem_euclid(NANOSECONDS_PER_SECOND);
        let is_rounded_up = seconds < 0 && fraction >= MILLISECOND;
        if is_rounded_up && seconds == -1 {
            bail!(
                ValueIsOutOfRangeOfDataType,
                "{} is in the last second of 1969, of which ORC has no fractions",
                shown()
            );
        }
        Ok((seconds + i64::from(is_rounded_up) - EPOCH, without_zeros(fraction)))
    };
    widen(values).into_iter().enumerate().map(split).collect()
}

/// Cuts from two to eight zeros off the end, and keeps their number less one in the low three bits.
fn without_zeros(nanoseconds: i64) -> i64 {
    let zeros = (2..=8).take_while(|&zeros| nanoseconds != 0 && nanoseconds % 10i64.pow(zeros) == 0).last();
    zeros.map_or(nanoseconds << 3, |zeros| (nanoseconds / 10i64.pow(zeros)) << 3 | i64::from(zeros - 1))
}
