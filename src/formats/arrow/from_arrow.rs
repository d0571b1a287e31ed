//! Arrow arrays as our columns, typed as ClickHouse types them.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal256Type, Float16Type, Int16Type, Int32Type, Int64Type, RunEndIndexType};
use arrow_array::{Array, GenericListArray, GenericListViewArray, OffsetSizeTrait, RunArray, UnionArray};
use arrow_buffer::{ArrowNativeType, BooleanBuffer};
use arrow_schema::{DataType as Arrow, Field as ArrowField, IntervalUnit as ArrowInterval, TimeUnit};
use base::memory::Share;
use base::{Result, bail, error};
use column::time::{IntervalUnit, SECONDS_PER_DAY, Zone};
use column::{
    Column, ColumnBuilder, DataType, Lists, Mask, Numbers, Primitive, Strings, bfloat16, int256, kernels, mixed,
    with_integer,
};

use super::to_arrow::OPAQUE_EXTENSION;
use crate::interchange::{beyond_nanoseconds, from_int96, unique_names, wall_clock_zone, within_calendar};

/// `refine` has the last word on each type that is not nested, in order.
pub(crate) fn data_type(
    field: &ArrowField,
    has_null_tuples: bool,
    refine: &mut dyn FnMut(DataType) -> DataType,
) -> DataType {
    let mut of = |field: &ArrowField| data_type(field, has_null_tuples, refine);
    let data_type = match field.data_type() {
        Arrow::List(element)
        | Arrow::LargeList(element)
        | Arrow::FixedSizeList(element, _)
        | Arrow::ListView(element)
        | Arrow::LargeListView(element) => DataType::array(of(element)),
        Arrow::Map(entry, _) => match of(entry).value_type().fields() {
            [key, value] => DataType::map(key.value_type().clone(), value.clone()),
            _ => DataType::Nothing,
        },
        Arrow::Struct(fields) => {
            let names = unique_names(fields.iter().map(|field| field.name()));
            let tuple = DataType::named_tuple(names.into_iter().zip(fields.iter().map(|field| of(field))));
            // Where every element can be NULL, a tuple of NULLs may stand for a missing one. Else it would be zeros.
            let needs_null = has_null_tuples || fields.iter().any(|field| !field.is_nullable());
            return if needs_null && field.is_nullable() { tuple.nullable() } else { tuple };
        }
        Arrow::Dictionary(_, values) => of(&field.clone().with_data_type((**values).clone())).low_cardinality(),
        Arrow::RunEndEncoded(_, values) => of(values),
        Arrow::Union(fields, _) => {
            let types = Vec::from_iter(fields.iter().map(|(_, field)| of(field)));
            let held = |typed: &DataType| match typed.alternatives() {
                [] => vec![mixed::held_type(typed)],
                alternatives => alternatives.to_vec(),
            };
            DataType::variant(types.iter().flat_map(held)).unwrap_or(DataType::Nothing)
        }
        Arrow::FixedSizeBinary(16) if field.extension_type_name() == Some("arrow.uuid") => refine(DataType::Uuid),
        Arrow::Binary
            if field.extension_type_name() == Some(OPAQUE_EXTENSION)
                && field.extension_type_metadata() == Some("BFloat16") =>
        {
            refine(DataType::BFloat16)
        }
        simple => refine(simple_type(simple)),
    };
    if field.is_nullable() || data_type.is_nothing() { data_type.nullable() } else { data_type }
}

fn simple_type(arrow: &Arrow) -> DataType {
    let scale = |unit: &TimeUnit| 3 * *unit as u8;
    match *arrow {
        Arrow::Boolean => DataType::Bool,
        Arrow::Float16 | Arrow::Float32 => DataType::FLOAT32,
        Arrow::Float64 => DataType::FLOAT64,
        _ if arrow.is_integer() => {
            DataType::Number(Primitive::integer(arrow.is_signed_integer(), arrow.primitive_width().unwrap_or(8)))
        }
        // ClickHouse takes a `Date64` for a `DateTime`, in which a day before 1970 wraps around.
        Arrow::Date32 | Arrow::Date64 => DataType::Date32,
        Arrow::Timestamp(ref unit, None) => DataType::DateTime64(scale(unit), wall_clock_zone()),
        Arrow::Timestamp(ref unit, Some(ref zone)) => DataType::DateTime64(scale(unit), named_zone(zone)),
        Arrow::Time32(ref unit) | Arrow::Time64(ref unit) => DataType::Time64(scale(unit)),
        Arrow::Duration(unit) => DataType::Interval(IntervalUnit::ALL[3 - unit as usize]),
        Arrow::Interval(ArrowInterval::YearMonth) => DataType::Interval(IntervalUnit::Month),
        Arrow::Decimal32(precision, scale @ 0..)
        | Arrow::Decimal64(precision, scale @ 0..)
        | Arrow::Decimal128(precision, scale @ 0..)
        | Arrow::Decimal256(precision, scale @ 0..) => {
            DataType::decimal(precision.into(), scale.into()).unwrap_or(DataType::String)
        }
        Arrow::FixedSizeBinary(length @ 1..) => DataType::FixedString(length as u32),
        Arrow::Null => DataType::Nothing,
        // A `Decimal256` with a negative scale keeps its digits as text. All else fails when it is read.
        _ => DataType::String,
    }
}

/// A name, or an offset such as `+05:30`. One that is unknown here changes only how the instants are shown.
fn named_zone(name: &str) -> Zone {
    let zone = match name {
        "" => return wall_clock_zone(),
        "+00:00" | "-00:00" => return Zone::utc(),
        offset if offset.starts_with(['+', '-']) => Zone::named(&format!("Fixed/UTC{offset}:00")),
        name => Zone::named(name),
    };
    zone.unwrap_or(Zone::utc())
}

/// Whether our type for it holds the very values that Parquet stores.
pub(crate) fn is_stored_as_given(arrow: &Arrow) -> bool {
    !matches!(arrow, Arrow::Float16 | Arrow::Decimal256(..) | Arrow::Interval(_) | Arrow::Null)
}

/// Reads strings of bytes as what they stand for. `None` if a number does not fit.
pub(crate) fn from_fixed_bytes(strings: Strings, data_type: &DataType) -> Option<Column> {
    if let DataType::Number256(kind) = data_type {
        let mut numbers = ColumnBuilder::new(data_type);
        strings.iter().for_each(|bytes| int256::push(kind.read_bytes(bytes), &mut numbers));
        return Some(numbers.finish());
    }
    if *data_type == DataType::BFloat16 {
        // A NULL has no bytes.
        let bits =
            |bytes: &[u8]| if bytes.is_empty() { Some(0) } else { bytes.try_into().ok().map(u16::from_le_bytes) };
        return strings.iter().map(|bytes| bits(bytes).map(bfloat16::from_bits)).collect();
    }
    let Some(primitive) = data_type.primitive() else { return Some(strings.into()) };
    let numbers = strings.iter().map(|bytes| number_from_bytes(bytes, data_type));
    with_integer!(primitive, T => numbers.map(|number| number.map(|number| number as T)).collect())
}

#[inline]
pub(crate) fn number_from_bytes(bytes: &[u8], data_type: &DataType) -> Option<i128> {
    match data_type {
        DataType::Decimal { .. } => {
            let sign = -i128::from(*bytes.first()? >= 0x80);
            let (least, greatest) = data_type.primitive()?.range();
            let scaled = bytes.iter().try_fold(sign, |sum, &byte| Some(sum.checked_mul(256)? | i128::from(byte)));
            scaled.filter(|scaled| (least..=greatest).contains(scaled))
        }
        DataType::Uuid => Some(i128::from_be_bytes(bytes.try_into().ok()?).rotate_left(64)),
        DataType::Ipv6 => Some(i128::from_be_bytes(bytes.try_into().ok()?)),
        _ => Some(i128::from_le_bytes(bytes.try_into().ok()?)),
    }
}

/// `data_type` is what [`data_type`] gave for the array's field.
pub(crate) fn from_arrow(array: &dyn Array, data_type: &DataType) -> Result<Column> {
    let values = values(array, data_type.value_type())?;
    let valid = array.logical_nulls().map_or_else(|| Mask::filled(array.len(), true), |nulls| mask(nulls.inner()));
    Ok(match data_type.is_nullable() {
        true => Column::nullable(values, valid),
        false => kernels::choose(&valid, &values, &data_type.default_column(array.len())).into_flat(),
    })
}

fn mask(bits: &BooleanBuffer) -> Mask {
    Mask::from_words(bits.bit_chunks().iter_padded().collect(), bits.len())
}

fn values(array: &dyn Array, data_type: &DataType) -> Result<Column> {
    let rows = array.len();
    let fixed = |bytes: Strings| {
        from_fixed_bytes(bytes, data_type).ok_or_else(|| error!(IncorrectData, "a value does not fit {data_type}"))
    };
    Ok(match (array.data_type(), data_type) {
        (Arrow::Null, _) | (Arrow::Union(..), DataType::Nothing) => data_type.default_column(rows),
        (Arrow::Boolean, _) => mask(array.as_boolean().values()).into(),
        (Arrow::Float16, _) => array.as_primitive::<Float16Type>().values().iter().map(|half| half.to_f32()).collect(),
        (Arrow::Utf8, _) => between(array.as_string::<i32>().values(), array.as_string::<i32>().value_offsets())?,
        (Arrow::LargeUtf8, _) => between(array.as_string::<i64>().values(), array.as_string::<i64>().value_offsets())?,
        (Arrow::Binary, DataType::BFloat16) => {
            fixed(array.as_binary::<i32>().iter().map(Option::unwrap_or_default).collect())?
        }
        (Arrow::Binary, _) => between(array.as_binary::<i32>().values(), array.as_binary::<i32>().value_offsets())?,
        (Arrow::LargeBinary, _) => {
            between(array.as_binary::<i64>().values(), array.as_binary::<i64>().value_offsets())?
        }
        (Arrow::Utf8View, _) => Strings::from_iter(array.as_string_view().iter().map(Option::unwrap_or_default)).into(),
        (Arrow::BinaryView, _) => {
            Strings::from_iter(array.as_binary_view().iter().map(Option::unwrap_or_default)).into()
        }
        // That is how Parquet's INT96 gets here.
        (Arrow::FixedSizeBinary(_), &DataType::DateTime64(scale, _)) => {
            let times = array
                .as_fixed_size_binary()
                .iter()
                .map(|bytes| bytes.map_or(Some(0), |bytes| from_int96(bytes, scale)));
            within_calendar(times.collect::<Option<_>>().ok_or_else(beyond_nanoseconds)?, data_type)
        }
        (Arrow::FixedSizeBinary(1..), _) => {
            fixed((0..rows).map(|row| array.as_fixed_size_binary().value(row)).collect())?
        }
        (Arrow::Decimal256(..), DataType::Number256(_)) => {
            fixed(array.as_primitive::<Decimal256Type>().values().iter().map(|scaled| scaled.to_le_bytes()).collect())?
        }
        (Arrow::Union(..), _) => unions(array.as_union())?.without_nulls(),
        (Arrow::RunEndEncoded(ends, _), _) => match ends.data_type() {
            Arrow::Int16 => runs(array.as_run::<Int16Type>(), data_type)?,
            Arrow::Int32 => runs(array.as_run::<Int32Type>(), data_type)?,
            _ => runs(array.as_run::<Int64Type>(), data_type)?,
        },
        (Arrow::Decimal256(..), DataType::String) => {
            Strings::from_iter((0..rows).map(|row| array.as_primitive::<Decimal256Type>().value_as_string(row))).into()
        }
        (Arrow::Dictionary(..), _) => {
            let dictionary = array.as_any_dictionary();
            match values(dictionary.values(), data_type)? {
                entries if entries.is_empty() => data_type.default_column(rows),
                entries => Column::dictionary(
                    Vec::from_iter(dictionary.normalized_keys().into_iter().map(|key| key as u32)),
                    entries,
                ),
            }
        }
        (Arrow::List(_), DataType::Array(element)) => list(array.as_list::<i32>(), element)?,
        (Arrow::LargeList(_), DataType::Array(element)) => list(array.as_list::<i64>(), element)?,
        (Arrow::ListView(_), DataType::Array(element)) => list_views(array.as_list_view::<i32>(), element)?,
        (Arrow::LargeListView(_), DataType::Array(element)) => list_views(array.as_list_view::<i64>(), element)?,
        (Arrow::FixedSizeList(_, len), DataType::Array(element)) => {
            let offsets = Vec::from_iter((0..=rows).map(|row| row as i64 * i64::from(*len)));
            lists(&offsets, &from_arrow(array.as_fixed_size_list().values(), element)?)
        }
        (Arrow::Map(..), DataType::Map(entry)) => {
            lists(array.as_map().value_offsets(), &from_arrow(array.as_map().entries(), entry)?)
        }
        (Arrow::Struct(_), DataType::Tuple(tuple)) => {
            let fields =
                array.as_struct().columns().iter().zip(&tuple.types).map(|(array, typed)| from_arrow(array, typed));
            Column::tuples(fields.collect::<Result<Vec<_>>>()?, rows)
        }
        (arrow, _) => match arrow.primitive_width().zip(data_type.primitive()) {
            Some((width, primitive)) => within_calendar(numbers(array, width, primitive), data_type),
            None => bail!(NotImplemented, "the Arrow type {arrow} cannot be read"),
        },
    })
}

fn numbers(array: &dyn Array, width: usize, primitive: Primitive) -> Column {
    let data = array.to_data();
    let bytes = &data.buffers()[0][data.offset() * width..][..array.len() * width];
    if width == primitive.bytes() {
        return Numbers::from_bytes(primitive, bytes).into();
    }
    let divisor = if *array.data_type() == Arrow::Date64 { 1000 * i128::from(SECONDS_PER_DAY) } else { 1 };
    let number = |bytes: &[u8]| {
        let sign = -i128::from(bytes[width - 1] >= 0x80);
        bytes.iter().rfold(sign, |sum, &byte| sum << 8 | i128::from(byte)).div_euclid(divisor)
    };
    with_integer!(primitive, T => bytes.chunks_exact(width).map(|bytes| number(bytes) as T).collect())
}

fn between<O: ArrowNativeType>(bytes: &column::Buffer, offsets: &[O]) -> Result<Column> {
    if u32::try_from(bytes.len()).is_err() {
        bail!(TooLargeStringSize, "the strings of one batch take more than 4 GiB");
    }
    Ok(Strings::from_ranges(bytes.clone(), offsets.windows(2).map(|ends| ends[0].as_usize()..ends[1].as_usize()))
        .into())
}

fn list<O: OffsetSizeTrait>(array: &GenericListArray<O>, element: &DataType) -> Result<Column> {
    Ok(lists(array.value_offsets(), &from_arrow(array.values(), element)?))
}

/// Views may overlap, so a few of them can stand for any number of elements.
fn list_views<O: OffsetSizeTrait>(array: &GenericListViewArray<O>, element: &DataType) -> Result<Column> {
    let total = array.sizes().iter().fold(0usize, |total, size| total.saturating_add(size.as_usize()));
    // A decoded value takes up to 16 bytes.
    if total > u32::MAX as usize || Share::WHOLE.is_exceeded_by(16 * total) {
        bail!(MemoryLimitExceeded, "a batch of {total} values is too large to read");
    }
    Ok(Lists::gather(&from_arrow(array.values(), element)?, array.len(), |row, positions| {
        let start = array.value_offset(row).as_usize() as u32;
        positions.extend(start..start + array.value_size(row).as_usize() as u32);
    }))
}

fn runs<R: RunEndIndexType>(array: &RunArray<R>, data_type: &DataType) -> Result<Column> {
    let positions = Vec::from_iter((0..array.len()).map(|row| array.get_physical_index(row) as u32));
    if positions.last().is_some_and(|&last| last as usize >= array.values().len()) {
        bail!(IncorrectData, "the runs of a column end before its rows do");
    }
    Ok(values(array.values(), data_type)?.take(&positions))
}

fn unions(array: &UnionArray) -> Result<Column> {
    let mut starts = [0; 1 << u8::BITS];
    let mut tagged = Vec::<Column>::new();
    for (id, field) in array.fields().iter() {
        let typed = data_type(&(**field).clone().with_nullable(true), true, &mut |leaf| leaf);
        starts[id as u8 as usize] = tagged.iter().map(Column::len).sum();
        tagged.push(mixed::tag(&from_arrow(array.child(id), &typed)?, &typed));
    }
    let position = |row: usize| (starts[array.type_id(row) as u8 as usize] + array.value_offset(row)) as u32;
    Ok(Column::concat(&tagged).take(&Vec::from_iter((0..array.len()).map(position))))
}

fn lists<O: ArrowNativeType>(offsets: &[O], elements: &Column) -> Column {
    let (first, last) = (offsets[0].as_usize(), offsets[offsets.len() - 1].as_usize());
    let offsets = Vec::from_iter(offsets.iter().map(|offset| (offset.as_usize() - first) as u32));
    Lists::new(offsets.into(), elements.slice(first..last)).into()
}

#[cfg(test)]
mod tests {
    use arrow_array::{Date64Array, Time32MillisecondArray};
    use column::Scalar;
    use text::ToText;

    use super::*;

    fn read(array: &dyn Array) -> (String, String) {
        let data_type = simple_type(array.data_type());
        (data_type.to_string(), Scalar::new(from_arrow(array, &data_type).unwrap().value(0), data_type).to_text())
    }

    #[test]
    fn reads_days_before_1970_and_times_of_day() {
        assert_eq!(read(&Date64Array::from(vec![-86_400_000])), ("Date32".into(), "1969-12-31".into()));
        assert_eq!(read(&Time32MillisecondArray::from(vec![3_723_500])), ("Time64(3)".into(), "01:02:03.500".into()));
    }
}
