//! The type that values of several types can all be converted to without loss.

use std::sync::Arc;

use base::{Result, error};

use crate::time::Zone;
use crate::{DataType, Mixed, Primitive, TupleType, int256, mixed};

/// The least type that holds the values of all `types`, as the branches of an `if` or the elements of an array need.
pub fn common_type<'a>(types: impl IntoIterator<Item = &'a DataType>) -> Result<DataType> {
    let types: Vec<&DataType> = types.into_iter().collect();
    find(&types).ok_or_else(|| {
        let mut names: Vec<String> = types.iter().map(ToString::to_string).collect();
        names.dedup();
        error!(NoCommonType, "there is no type that holds all values of {}", names.join(", "))
    })
}

/// Like [`common_type`], for values that are only stored together and not computed with. If there is no common type, it
/// tries `Dynamic` if one of them is that, then a 256-bit number, and last a `Variant` if that is allowed.
pub fn general_type(types: &[&DataType], allows_variant: bool) -> Result<DataType> {
    let has = |address: DataType| types.iter().any(|data_type| *data_type.value_type() == address);
    let refusal = match common_type(types.iter().copied()) {
        // Side by side, each address stays of its own kind.
        Ok(_) if allows_variant && has(DataType::Ipv4) && has(DataType::Ipv6) => {
            return DataType::variant([DataType::Ipv4, DataType::Ipv6]);
        }
        Ok(common) => return Ok(common),
        Err(refusal) => refusal,
    };
    let present = Vec::from_iter(types.iter().copied().filter(|data_type| !data_type.is_nothing()));
    let limit = |data_type: &DataType| match data_type.as_mixed() {
        Some(Mixed::Dynamic { max_types }) => Some(*max_types),
        _ => None,
    };
    if let Some(max_types) = present.iter().filter_map(|data_type| limit(data_type)).max() {
        return Ok(DataType::dynamic(max_types));
    }
    if let Some(number256) =
        int256::common_type(&Vec::from_iter(present.iter().map(|data_type| data_type.value_type())))
    {
        return Ok(if types.iter().any(|data_type| data_type.is_nullable()) {
            number256.nullable()
        } else {
            number256
        });
    }
    let elements = Vec::from_iter(types.iter().filter_map(|data_type| match data_type {
        DataType::Array(element) => Some(&**element),
        _ => None,
    }));
    if elements.len() == types.len()
        && let Ok(element) = general_type(&elements, false)
    {
        return Ok(DataType::array(element));
    }
    let held = |data_type: &&DataType| match data_type.alternatives() {
        [] => vec![mixed::held_type(data_type)],
        alternatives => alternatives.to_vec(),
    };
    if allows_variant { DataType::variant(present.iter().flat_map(held)) } else { Err(refusal) }
}

fn find(types: &[&DataType]) -> Option<DataType> {
    let types: Vec<&DataType> = types.iter().copied().filter(|data_type| **data_type != DataType::Nothing).collect();
    let Some(&first) = types.first() else { return Some(DataType::Nothing) };
    let all = |test: fn(&DataType) -> bool| types.iter().all(|data_type| test(data_type));
    let any = |test: fn(&DataType) -> bool| types.iter().any(|data_type| test(data_type));
    let inside =
        |part: fn(&DataType) -> &DataType| find(&Vec::from_iter(types.iter().map(|data_type| part(data_type))));

    if types.iter().all(|data_type| *data_type == first) {
        Some(first.clone())
    } else if let Some(shape) = first.shape()
        && types.iter().all(|data_type| shape.fits(data_type))
    {
        Some(shape.data_type())
    } else if all(|data_type| matches!(data_type, DataType::LowCardinality(_))) {
        Some(inside(DataType::unwrapped)?.low_cardinality())
    } else if any(|data_type| data_type.unwrapped() != data_type) {
        inside(DataType::unwrapped)
    } else if any(DataType::is_nullable) {
        Some(inside(DataType::value_type)?.nullable()).filter(DataType::is_nullable)
    } else if all(|data_type| matches!(data_type, DataType::Array(_))) {
        inside(|array| array.element().unwrap_or(array)).map(DataType::array)
    } else if all(|data_type| matches!(data_type, DataType::Map(_))) {
        inside(|map| map.element().unwrap_or(map)).map(|entry| DataType::Map(Arc::new(entry)))
    } else if all(|data_type| matches!(data_type, DataType::Tuple(_))) {
        tuples(&types)
    } else if any(DataType::is_string) {
        all(|data_type| data_type.is_string() || matches!(data_type, DataType::Enum(_))).then_some(DataType::String)
    } else if all(DataType::is_date_or_time) {
        Some(dates_and_times(&types))
    } else if any(|data_type| data_type.zone().is_some())
        && all(|data_type| data_type.is_clock() || data_type.zone().is_some())
    {
        let zone = types.iter().find_map(|data_type| data_type.zone())?;
        types.iter().map(|data_type| data_type.scale()).max().map(|scale| DataType::DateTime64(scale, zone))
    } else if all(DataType::is_clock) {
        types.iter().map(|data_type| data_type.scale()).max().map(DataType::Time64)
    } else if all(|data_type| matches!(data_type, DataType::Ipv4 | DataType::Ipv6)) {
        Some(DataType::Ipv6)
    } else if all(|data_type| matches!(data_type, DataType::Interval(_))) {
        intervals(&types)
    } else if any(DataType::is_256_bit) {
        int256::common_type(&types)
    } else if any(DataType::is_decimal) {
        decimals(&types)
    } else if all(|data_type| matches!(*data_type, DataType::Bool | DataType::UINT8)) {
        Some(first.clone())
    } else if all(|data_type| matches!(*data_type, DataType::BFloat16 | DataType::Bool | DataType::UINT8))
        || all(|data_type| matches!(*data_type, DataType::BFloat16 | DataType::INT8))
    {
        Some(DataType::BFloat16)
    } else if all(|data_type| data_type.is_number() || matches!(data_type, DataType::Enum(_) | DataType::Ipv4)) {
        numbers(types.iter().filter_map(|data_type| data_type.primitive())).map(DataType::Number)
    } else {
        None
    }
}

fn tuples(types: &[&DataType]) -> Option<DataType> {
    let tuples = Vec::from_iter(types.iter().filter_map(|data_type| match data_type {
        DataType::Tuple(tuple) => Some(tuple),
        _ => None,
    }));
    let first = tuples[0];
    if tuples.iter().any(|tuple| tuple.types.len() != first.types.len()) {
        return None;
    }
    let element = |index| find(&Vec::from_iter(tuples.iter().map(|tuple| &tuple.types[index])));
    let names = if tuples.iter().all(|tuple| tuple.names == first.names) { first.names.clone() } else { Vec::new() };
    Some(DataType::Tuple(TupleType::new((0..first.types.len()).map(element).collect::<Option<_>>()?, names)))
}

fn dates_and_times(types: &[&DataType]) -> DataType {
    let precise = types.iter().filter(|data_type| matches!(data_type, DataType::DateTime64(..)));
    // Of several equally precise types, the first gives the zone.
    if let Some(most_precise) = precise.rev().max_by_key(|data_type| data_type.scale()) {
        return (*most_precise).clone();
    }
    let zone: Option<Zone> = types.iter().find_map(|data_type| data_type.zone());
    match zone {
        Some(_) if types.contains(&&DataType::Date32) => DataType::DateTime64(0, Zone::SESSION),
        Some(zone) => DataType::DateTime(zone),
        None => DataType::Date32,
    }
}

fn intervals(types: &[&DataType]) -> Option<DataType> {
    let units =
        types.iter().filter_map(|data_type| if let DataType::Interval(unit) = data_type { Some(*unit) } else { None });
    let finest = units.clone().min()?;
    let coarsest = units.max()?;
    (finest.counts_months() == coarsest.counts_months()).then_some(DataType::Interval(finest))
}

fn decimals(types: &[&DataType]) -> Option<DataType> {
    let scale = types.iter().map(|data_type| data_type.scale()).max()?;
    let mut bytes = 0;
    for data_type in types {
        let primitive = data_type.primitive().filter(|_| data_type.is_decimal() || data_type.is_integer())?;
        let digits = match primitive {
            _ if data_type.is_decimal() => 0,
            Primitive::Int128 | Primitive::UInt128 => return None,
            // With no places, a decimal holds all that an integer of its width does.
            Primitive::Int32 | Primitive::Int64 if scale == 0 => primitive.range().1.ilog10() as u8,
            _ => primitive.range().1.ilog10() as u8 + 1,
        };
        let needed = [(9, 4), (18, 8), (38, 16)].into_iter().find(|(precision, _)| digits + scale <= *precision)?.1;
        bytes = bytes.max(needed).max(if data_type.is_decimal() { primitive.bytes() } else { 0 });
    }
    Some(DataType::decimal_of_width(bytes, scale))
}

fn numbers(primitives: impl Iterator<Item = Primitive> + Clone) -> Option<Primitive> {
    let widest =
        |kind: fn(&Primitive) -> bool| primitives.clone().filter(kind).map(Primitive::bytes).max().unwrap_or(0);
    let float = widest(|kind| kind.is_float());
    let unsigned = widest(|kind| kind.is_unsigned());
    let signed = widest(|kind| kind.is_signed() && !kind.is_float());
    if float > 0 {
        // A float holds every integer of half its width.
        return match float.max(2 * signed.max(unsigned)) {
            4 => Some(Primitive::Float32),
            8 => Some(Primitive::Float64),
            _ => None,
        };
    }
    match (signed, unsigned) {
        (0, _) => Some(Primitive::integer(false, unsigned)),
        // A result grows to 128 bits only if an argument has them.
        (..=8, 8) | (_, 16) => None,
        _ => Some(Primitive::integer(true, signed.max(2 * unsigned))),
    }
}
