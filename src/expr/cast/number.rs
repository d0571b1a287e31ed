//! Casts between types that are stored as numbers, to anything but a date or time.

use base::Result;
use column::kernels::{Comparison, compare};
use column::{Column, DataType, Mask, Native, Primitive, bfloat16, power_of_ten, with_integer, with_primitive};

use super::{Converted, impossible};

const IPV4_IN_IPV6: u128 = 0xffff << 32;

pub(super) fn convert(column: &Column, from: &DataType, to: &DataType, exact: bool) -> Result<Converted> {
    let target = to.primitive().ok_or_else(|| impossible(from, to))?;
    Ok(match (from, to) {
        (DataType::Ipv4, DataType::Ipv6) => {
            Column::from_iter(column.values::<u32>().iter().map(|&address| IPV4_IN_IPV6 | u128::from(address))).into()
        }
        (DataType::Ipv6, DataType::Ipv4) => {
            let is_foreign = |&address: &u128| address != 0 && address >> 32 << 32 != IPV4_IN_IPV6;
            Converted::partly(convert_wrapping(column, target), column.values().iter().map(is_foreign).collect())
        }
        (DataType::Uuid, DataType::Number(Primitive::UInt128)) => {
            Column::from_iter(column.values::<u128>().iter().map(|uuid| uuid.rotate_left(64))).into()
        }
        (DataType::Ipv6, DataType::Number(Primitive::UInt128))
        | (DataType::Number(Primitive::UInt128), DataType::Ipv6) => column.clone().into(),
        (DataType::Uuid | DataType::Ipv6, _) | (_, DataType::Uuid | DataType::Ipv6 | DataType::Nothing) => {
            return Err(impossible(from, to));
        }
        (DataType::Interval(source), DataType::Interval(unit)) if source.counts_months() == unit.counts_months() => {
            let recount =
                |&count: &i64| (i128::from(count) * i128::from(source.length()) / i128::from(unit.length())) as i64;
            Column::from_iter(column.values().iter().map(recount)).into()
        }
        (DataType::Interval(_), DataType::Interval(_)) => return Err(impossible(from, to)),
        (_, DataType::Bool) => Column::from(column.truth()).into_flat().into(),
        (_, DataType::Enum(enumeration)) => {
            let numbers = checked(column, Primitive::Int16, true);
            numbers.then(|numbers| {
                let unknown = numbers.values().iter().map(|&number| enumeration.name_of(number).is_none());
                Ok(Converted::partly(convert_wrapping(numbers, target), unknown.collect()))
            })?
        }
        (_, &DataType::Decimal { scale, .. }) => to_scaled(column, from.scale(), scale, target, exact),
        _ if (from.scale() > 0 || from.is_decimal()) && target.is_float() => {
            let unit = power_of_ten(from.scale()) as f64;
            let floats = Column::from_iter(
                convert_wrapping(column, Primitive::Float64).values::<f64>().iter().map(|scaled| scaled / unit),
            );
            convert_wrapping(&floats, target).into()
        }
        _ if from.scale() > 0 || from.is_decimal() => {
            let whole = to_scaled(column, from.scale(), 0, column.as_numbers().primitive(), false);
            whole.then(|whole| Ok(checked(whole, target, true)))?
        }
        _ => checked(column, target, exact),
    })
}

/// Truncates `Float32` values. If `exact`, those that change count as failed.
pub(super) fn to_bfloat16(floats: &Column, exact: bool) -> Converted {
    let values = bfloat16::truncate_column(floats, &DataType::BFloat16);
    if !exact {
        return values.into();
    }
    let changed = floats.values::<f32>().iter().map(|&float| !float.is_nan() && bfloat16::truncate(float) != float);
    Converted::partly(values, changed.collect())
}

/// Whether every value of an integer or decimal type fits into a decimal type.
pub(super) fn widens(from: &DataType, to: &DataType) -> bool {
    if !to.is_decimal() {
        return false;
    }
    let (Some(source), Some(target)) = (from.primitive(), to.primitive()) else { return false };
    let scaled = |added| source.range().1.checked_mul(power_of_ten(added));
    let greatest = to.scale().checked_sub(from.scale()).and_then(scaled);
    (from.is_integer() || from.is_decimal())
        && source != Primitive::UInt128
        && greatest.is_some_and(|greatest| greatest <= target.range().1)
}

/// Converts as C++ does: an integer wraps around, and a float is cut off at its point.
pub(super) fn convert_wrapping(column: &Column, to: Primitive) -> Column {
    let numbers = column.as_numbers();
    let from = numbers.primitive();
    if from == to || from.bytes() == to.bytes() && !from.is_float() && !to.is_float() {
        return numbers.clone().reinterpret(to).into();
    }
    with_primitive!(from, F => with_primitive!(to, T => convert_each::<F, T>(numbers.values()).into()))
}

#[inline(never)]
fn convert_each<F: Native, T: Native>(values: &[F]) -> Vec<T> {
    let convert = |value: &F| match (F::PRIMITIVE.is_float(), T::PRIMITIVE.is_float()) {
        (_, true) => T::from_f64(value.to_f64()),
        (true, false) if size_of::<T>() < 8 => T::from_i128((value.to_f64() as i64).into()),
        _ => T::from_i128(value.to_i128()),
    };
    // Only the conversions that arithmetic brings about are worth a loop for each instruction set.
    if const {
        let (from, to) = (size_of::<F>(), size_of::<T>());
        to == 8 && from <= 8
            || to == 4 && from < 4
            || from == 8 && to < 8 && !matches!(F::PRIMITIVE, Primitive::Float64)
    } {
        return column::vectorize!(_ => column::simd::collect(values.len(), |row| convert(&values[row])));
    }
    values.iter().map(convert).collect()
}

/// Like [`convert_wrapping`]. A float that is not finite has no integer; and if `exact`, every value must come back as
/// it was.
pub(super) fn checked(column: &Column, to: Primitive, exact: bool) -> Converted {
    let from = column.as_numbers().primitive();
    let values = convert_wrapping(column, to);
    if from.is_float() && !exact && !to.is_float() {
        let floats = convert_wrapping(column, Primitive::Float64);
        return Converted::partly(values, floats.values::<f64>().iter().map(|float| !float.is_finite()).collect());
    }
    if !exact || from == to {
        return values.into();
    }
    if !from.is_float() && !to.is_float() {
        let failed = outside(column, to.range().0, Some(to.range().1).filter(|_| to != Primitive::UInt128));
        return Converted::partly(values, failed);
    }
    let is_negative = |column: &Column, primitive| {
        compare(Comparison::Less, column, &DataType::Number(primitive).default_column(column.len()))
    };
    let mut changed = compare(Comparison::NotEquals, column, &convert_wrapping(&values, from));
    if from.is_float() && to.is_float() {
        changed = changed.and(&compare(Comparison::Equals, column, column));
    }
    let sign_changed = is_negative(column, from).xor(&is_negative(&values, to));
    Converted::partly(values, changed.or(&sign_changed))
}

/// The integers that are below `least` or above `greatest`. A bound that their type cannot pass costs nothing.
fn outside(column: &Column, least: i128, greatest: Option<i128>) -> Mask {
    let primitive = column.as_numbers().primitive();
    let (own_least, own_greatest) = primitive.range();
    let beyond = |comparison, bound: i128| {
        compare(comparison, column, &Column::constant(convert_wrapping(&vec![bound].into(), primitive), column.len()))
    };
    let below = (least > own_least).then(|| beyond(Comparison::Less, least));
    let greatest = greatest.filter(|&greatest| greatest < own_greatest || primitive == Primitive::UInt128);
    let above = greatest.map(|greatest| beyond(Comparison::Greater, greatest));
    below
        .into_iter()
        .chain(above)
        .reduce(|below, above| below.or(&above))
        .unwrap_or_else(|| Mask::filled(column.len(), false))
}

/// Most decimals of 128 bits would fit into 64, whose division is many times quicker.
#[inline(always)]
fn quotient(dividend: i128, divisor: i128) -> i128 {
    match (u64::try_from(dividend.unsigned_abs()), u64::try_from(divisor)) {
        (Ok(magnitude), Ok(divisor)) if dividend < 0 => -i128::from(magnitude / divisor),
        (Ok(magnitude), Ok(divisor)) => i128::from(magnitude / divisor),
        _ => dividend / divisor,
    }
}

/// Converts numbers with `from_scale` decimal places to integers with `scale` places.
pub(super) fn to_scaled(column: &Column, from_scale: u8, scale: u8, to: Primitive, exact: bool) -> Converted {
    let from = column.as_numbers().primitive();
    let (least, greatest) = to.range();
    if from.is_float() {
        let unit = power_of_ten(scale) as f64;
        let scale_up = |float: &f64| {
            if from == Primitive::Float32 { f64::from(*float as f32 * unit as f32) } else { float * unit }
        };
        let scaled = Vec::from_iter(convert_wrapping(column, Primitive::Float64).values().iter().map(scale_up));
        let failed = scaled
            .iter()
            .map(|scaled| !(*scaled > least as f64 && *scaled < greatest as f64) || exact && scaled.fract() != 0.0)
            .collect();
        return Converted::partly(convert_wrapping(&scaled.into(), to), failed);
    }
    let factor = power_of_ten(scale.abs_diff(from_scale));
    if scale < from_scale {
        let (divided, inexact) = with_integer!(from, T => {
            let scaled = column.values::<T>();
            let divided = Vec::from_iter(scaled.iter().map(|scaled| T::from_i128(quotient(scaled.to_i128(), factor))));
            let is_inexact = |row: usize| divided[row].to_i128() * factor != scaled[row].to_i128();
            let inexact = if exact { Mask::from_fn(scaled.len(), is_inexact) } else { Mask::filled(scaled.len(), false) };
            (Column::from(divided), inexact)
        });
        let Converted { values, failed } = checked(&divided, to, true);
        return Converted::partly(values, failed.iter().fold(inexact, |inexact, failed| inexact.or(failed)));
    }
    let failed =
        outside(column, least / factor, Some(greatest / factor).filter(|_| to != Primitive::UInt128 || factor > 1));
    let narrowed = convert_wrapping(column, to);
    if factor == 1 {
        return Converted::partly(narrowed, failed);
    }
    let scaled = with_integer!(to, T => {
        Column::from_iter(narrowed.values::<T>().iter().map(|value| value.wrapping_mul(T::from_i128(factor))))
    });
    Converted::partly(scaled, failed)
}
