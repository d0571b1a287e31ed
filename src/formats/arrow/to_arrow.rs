//! Our columns as Arrow arrays, typed as ClickHouse types them in Parquet.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer, i256};
use arrow_schema::{ArrowError, Field, Fields, Schema, SchemaRef};
use column::time::{IntervalUnit, Zone};
use column::{
    Chunk, Column, DataType, Mask, Native, Number256, Primitive, bfloat16, int256, power_of_ten, with_integer,
};
use text::{Printer, Style};

use crate::interchange::{TYPES_KEY, noted_types};

/// ClickHouse's extension type for the bytes of values that Arrow has no type for. Its metadata is their type's name.
pub(super) const OPAQUE_EXTENSION: &str = "clickhouse.opaque";

pub(crate) fn schema(header: &[column::Field], target: Target) -> Result<SchemaRef, ArrowError> {
    let mut fields = Vec::new();
    for (named, column) in header.iter().zip(Chunk::empty(header).columns) {
        fields.push(field(&named.name, &named.data_type, &to_arrow(&named.data_type, &column, target)?));
    }
    let note = noted_types(header).map(|note| (TYPES_KEY.to_owned(), note));
    Ok(Arc::new(Schema::new_with_metadata(fields, HashMap::from_iter(note))))
}

/// `schema` is what [`schema`] gave for the same `header` and `target`.
pub(crate) fn batch(
    header: &[column::Field],
    schema: &SchemaRef,
    chunk: &Chunk,
    target: Target,
) -> Result<RecordBatch, ArrowError> {
    let arrays = header.iter().zip(&chunk.columns).map(|(named, column)| to_arrow(&named.data_type, column, target));
    RecordBatch::try_new(schema.clone(), arrays.collect::<Result<_, _>>()?)
}

fn field(name: &str, data_type: &DataType, array: &ArrayRef) -> Field {
    let extension: &[(&str, &str)] = match (data_type.value_type(), array.data_type()) {
        (DataType::Uuid, _) => &[("name", "arrow.uuid")],
        (DataType::BFloat16, arrow_schema::DataType::Binary) => &[("name", OPAQUE_EXTENSION), ("metadata", "BFloat16")],
        _ => &[],
    };
    let entries = extension.iter().map(|&(key, value)| (format!("ARROW:extension:{key}"), value.to_owned()));
    let metadata = HashMap::<_, _>::from_iter(entries);
    Field::new(name, array.data_type().clone(), data_type.value_type().is_nothing() || data_type.is_nullable())
        .with_metadata(metadata)
}

/// What the arrays are for, which decides how strings are laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    /// Views of bytes, which are not copied or checked.
    Parquet,
    IpcBytes,
    IpcText,
}

fn strings<'a>(
    values: impl Iterator<Item = &'a [u8]> + Clone,
    nulls: Option<NullBuffer>,
    target: Target,
) -> Result<ArrayRef, ArrowError> {
    if values.clone().map(<[u8]>::len).sum::<usize>() > i32::MAX as usize {
        return Err(ArrowError::CastError("a batch has more than 2 GiB of strings; lower max_block_size".into()));
    }
    let is_valid = |row: usize| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
    let bytes = BinaryArray::from_iter(values.enumerate().map(|(row, value)| is_valid(row).then_some(value)));
    if target != Target::IpcText {
        return Ok(Arc::new(bytes));
    }
    Ok(Arc::new(StringArray::try_from_binary(bytes)?))
}

fn to_arrow(data_type: &DataType, column: &Column, target: Target) -> Result<ArrayRef, ArrowError> {
    let column = column.flat();
    let nulls = column.validity().map(|valid| NullBuffer::new(bits(&valid)));
    let data_type = data_type.value_type();
    let column = &column.without_nulls();
    Ok(match data_type {
        DataType::Nothing => Arc::new(NullArray::new(column.len())),
        DataType::Bool => Arc::new(BooleanArray::new(bits(&column.truth()), nulls)),
        DataType::String if target != Target::Parquet => strings(column.as_strings().iter(), nulls, target)?,
        DataType::AggregateFunction(_) if target != Target::Parquet => {
            strings(column.as_strings().iter(), nulls, Target::IpcBytes)?
        }
        DataType::String | DataType::AggregateFunction(_) => {
            let strings = column.as_strings();
            Arc::new(BinaryViewArray::try_new(strings.views().clone(), strings.buffers().to_vec(), nulls)?)
        }
        DataType::FixedString(length) => {
            let mut bytes = vec![0; column.len() * *length as usize];
            for (slot, text) in bytes.chunks_exact_mut(*length as usize).zip(column.as_strings().iter()) {
                slot.iter_mut().zip(text).for_each(|(slot, byte)| *slot = *byte);
            }
            Arc::new(FixedSizeBinaryArray::try_new(*length as i32, Buffer::from_vec(bytes), nulls)?)
        }
        DataType::Enum(enumeration) => {
            let names = widen::<i16>(column, 1).into_iter().map(|number| enumeration.name_of(number).unwrap_or(""));
            strings(names.map(str::as_bytes), nulls, target)?
        }
        DataType::Date | DataType::Date32 => Arc::new(Date32Array::new(widen(column, 1).into(), nulls)),
        DataType::DateTime(_) | DataType::DateTime64(..) => {
            let (scale, factor) = stored_scale(data_type, target);
            let ticks = widen(column, factor).into();
            let zone = zone_name(data_type.zone().unwrap_or_default());
            match scale {
                0 => Arc::new(TimestampSecondArray::new(ticks, nulls).with_timezone(zone)),
                3 => Arc::new(TimestampMillisecondArray::new(ticks, nulls).with_timezone(zone)),
                6 => Arc::new(TimestampMicrosecondArray::new(ticks, nulls).with_timezone(zone)),
                _ => Arc::new(TimestampNanosecondArray::new(ticks, nulls).with_timezone(zone)),
            }
        }
        DataType::Time | DataType::Time64(_) => match stored_scale(data_type, target) {
            (0, factor) => Arc::new(Time32SecondArray::new(widen(column, factor).into(), nulls)),
            (3, factor) => Arc::new(Time32MillisecondArray::new(widen(column, factor).into(), nulls)),
            (6, factor) => Arc::new(Time64MicrosecondArray::new(widen(column, factor).into(), nulls)),
            (_, factor) => Arc::new(Time64NanosecondArray::new(widen(column, factor).into(), nulls)),
        },
        DataType::Interval(unit) if *unit <= IntervalUnit::Second && target != Target::Parquet => match unit {
            IntervalUnit::Nanosecond => numbers::<DurationNanosecondType>(column, nulls),
            IntervalUnit::Microsecond => numbers::<DurationMicrosecondType>(column, nulls),
            IntervalUnit::Millisecond => numbers::<DurationMillisecondType>(column, nulls),
            _ => numbers::<DurationSecondType>(column, nulls),
        },
        DataType::Decimal { precision, scale } => {
            let scaled = Decimal128Array::new(widen(column, 1).into(), nulls);
            Arc::new(scaled.with_precision_and_scale(*precision, *scale as i8)?)
        }
        DataType::Number256(kind) => {
            let numbers = (0..column.len()).map(|row| i256::from_le_bytes(int256::to_bytes(int256::get(column, row))));
            match (kind, Vec::from_iter(numbers)) {
                (Number256::Decimal { precision, scale }, scaled) => Arc::new(
                    Decimal256Array::new(scaled.into(), nulls).with_precision_and_scale(*precision, *scale as i8)?,
                ),
                (_, integers) => Arc::new(FixedSizeBinaryArray::try_new(32, Buffer::from_vec(integers), nulls)?),
            }
        }
        DataType::BFloat16 if target != Target::Parquet => {
            strings(bfloat16::pack(column).as_numbers().buffer().chunks(2), nulls, Target::IpcBytes)?
        }
        DataType::Json(_) => {
            let printer = Printer::new(data_type, column, Style::Raw);
            let texts = column::Strings::from_iter((0..column.len()).map(|row| printer.text(row)));
            strings(texts.iter(), nulls, target)?
        }
        DataType::Mixed(_) => {
            return Err(ArrowError::NotYetImplemented(format!("{data_type}; cast it to one type first")));
        }
        DataType::Uuid | DataType::Ipv6 => {
            let halves = if *data_type == DataType::Uuid { 64 } else { 0 };
            let bytes = column.values::<u128>().iter().map(|value| value.rotate_left(halves).to_be());
            Arc::new(FixedSizeBinaryArray::try_new(16, Buffer::from_vec(Vec::from_iter(bytes)), nulls)?)
        }
        DataType::Array(element) => {
            let elements = to_arrow(element, &column.as_lists().values, target)?;
            Arc::new(ListArray::try_new(field("element", element, &elements).into(), offsets(column), elements, None)?)
        }
        DataType::Map(entry) => {
            let entries = structure(entry, &["key".into(), "value".into()], &column.as_lists().values, None, target)?;
            let entry = Field::new("key_value", entries.data_type().clone(), false);
            Arc::new(MapArray::try_new(entry.into(), offsets(column), entries, None, false)?)
        }
        DataType::Tuple(tuple) => Arc::new(structure(data_type, &tuple.names, column, nulls, target)?),
        _ => match column.as_numbers().primitive() {
            Primitive::UInt8 => numbers::<UInt8Type>(column, nulls),
            Primitive::UInt16 => numbers::<UInt16Type>(column, nulls),
            Primitive::UInt32 => numbers::<UInt32Type>(column, nulls),
            Primitive::UInt64 => numbers::<UInt64Type>(column, nulls),
            Primitive::Int8 => numbers::<Int8Type>(column, nulls),
            Primitive::Int16 => numbers::<Int16Type>(column, nulls),
            Primitive::Int32 => numbers::<Int32Type>(column, nulls),
            Primitive::Int64 => numbers::<Int64Type>(column, nulls),
            Primitive::Float32 => numbers::<Float32Type>(column, nulls),
            Primitive::Float64 => numbers::<Float64Type>(column, nulls),
            Primitive::UInt128 | Primitive::Int128 => {
                Arc::new(FixedSizeBinaryArray::try_new(16, column.as_numbers().buffer().clone(), nulls)?)
            }
        },
    })
}

/// The places that a time is stored with, and the factor that gives it them.
fn stored_scale(data_type: &DataType, target: Target) -> (u8, i128) {
    // Parquet has no unit of seconds.
    let scale = data_type.scale().max((target == Target::Parquet).into()).next_multiple_of(3);
    (scale, power_of_ten(scale - data_type.scale()))
}

/// Arrow knows the names of the time zone database and offsets, but not the rule that a machine may have for a zone.
fn zone_name(zone: Zone) -> &'static str {
    let name = zone.rules().name();
    match name.strip_prefix("Fixed/UTC").and_then(|offset| offset.strip_suffix(":00")) {
        Some(offset) => offset,
        None if name.contains('/') && !name.contains(',') || !name.contains(|letter: char| letter.is_ascii_digit()) => {
            name
        }
        None => "UTC",
    }
}

fn bits(mask: &Mask) -> BooleanBuffer {
    BooleanBuffer::new(mask.words().inner().clone(), 0, mask.len())
}

fn numbers<T: ArrowPrimitiveType>(column: &Column, nulls: Option<NullBuffer>) -> ArrayRef {
    Arc::new(PrimitiveArray::<T>::new(ScalarBuffer::from(column.as_numbers().buffer().clone()), nulls))
}

fn widen<Number: Native>(column: &Column, factor: i128) -> Vec<Number> {
    with_integer!(column.as_numbers().primitive(), T => {
        column.values::<T>().iter().map(|value| Number::from_i128(value.to_i128().wrapping_mul(factor))).collect()
    })
}

fn offsets(column: &Column) -> OffsetBuffer<i32> {
    OffsetBuffer::new(column.as_lists().offsets.inner().clone().into())
}

fn structure(
    data_type: &DataType,
    names: &[String],
    column: &Column,
    nulls: Option<NullBuffer>,
    target: Target,
) -> Result<StructArray, ArrowError> {
    let mut fields = Vec::new();
    let mut arrays = Vec::new();
    for (index, (data_type, column)) in data_type.fields().iter().zip(&*column.as_tuples().fields).enumerate() {
        let array = to_arrow(data_type, column, target)?;
        fields.push(field(&names.get(index).cloned().unwrap_or_else(|| (index + 1).to_string()), data_type, &array));
        arrays.push(array);
    }
    StructArray::try_new_with_length(Fields::from(fields), arrays, nulls, column.len())
}
