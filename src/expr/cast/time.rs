//! Casts to dates and times.

use base::Result;
use column::time::{Date, SECONDS_PER_DAY, Zone};
use column::{Column, DataType, Primitive, Value, power_of_ten};
use text::max_clock_ticks;

use super::number::{checked, convert_wrapping, to_scaled};
use super::{Converted, impossible};

pub(super) fn convert(column: &Column, from: &DataType, to: &DataType, exact: bool) -> Result<Converted> {
    let Some(target) = to.primitive().filter(|_| from.is_number() || from.is_date_or_time()) else {
        return Err(impossible(from, to));
    };
    // A day begins and ends in the zone of whichever side has one.
    let rules = || from.zone().or(to.zone()).unwrap_or(Zone::SESSION).rules();
    let each = |column: &Column, convert: &dyn Fn(i64) -> i64| {
        Column::from_iter(convert_wrapping(column, Primitive::Int64).values().iter().map(|&value| convert(value)))
    };
    let converted = match (from, to) {
        (DataType::DateTime(_), DataType::DateTime(_)) => return Ok(column.clone().into()),
        (DataType::Date | DataType::Date32, DataType::Date | DataType::Date32) => column.clone(),
        (DataType::Date | DataType::Date32, _) => {
            let rules = rules();
            // East of Greenwich the default date begins before the first `DateTime`, and must not wrap around to the last.
            let is_clamped = !exact && matches!((from, to), (DataType::Date, DataType::DateTime(_)));
            let least = if is_clamped { 0 } else { i64::MIN };
            let seconds = each(column, &|days| rules.start_of_day(days).max(least));
            return convert(&seconds, &DataType::DateTime64(0, Zone::SESSION), to, exact);
        }
        (DataType::DateTime(_), DataType::Date | DataType::Date32) => rules().days(column.values()).into(),
        (DataType::DateTime64(..), DataType::Date | DataType::Date32) => {
            let rules = rules();
            let unit = power_of_ten(from.scale()) as i64;
            each(column, &|ticks| {
                rules.to_local(if unit == 1 { ticks } else { ticks.div_euclid(unit) }).div_euclid(SECONDS_PER_DAY)
            })
        }
        (DataType::DateTime64(scale, _), _) if *scale >= to.scale() => {
            let unit = power_of_ten(scale - to.scale()) as i64;
            let is_inexact = column.values::<i64>().iter().map(|ticks| exact && ticks % unit != 0);
            let is_whole = matches!(to, DataType::DateTime(_));
            let ticks = each(column, &|ticks| if is_whole { ticks.div_euclid(unit) } else { ticks / unit });
            let ticks = Converted::partly(ticks, is_inexact.collect());
            return ticks.then(|ticks| Ok(checked(ticks, target, exact)));
        }
        (_, DataType::DateTime64(scale, _)) if from.is_number() && !exact => {
            return Ok(clamped_ticks(column, from, *scale));
        }
        (_, DataType::DateTime64(scale, _)) => return Ok(to_scaled(column, from.scale(), *scale, target, false)),
        (DataType::DateTime(_) | DataType::DateTime64(..), _) => column.clone(),
        _ => return from_number(column, from, to, exact),
    };
    Ok(checked(&converted, target, exact))
}

/// Reads a number as a Unix time; for a date, a small number counts days. Both are clamped to the type's range.
fn from_number(column: &Column, from: &DataType, to: &DataType, exact: bool) -> Result<Converted> {
    let rules = Zone::SESSION.rules();
    let (least, greatest) = match to {
        DataType::Date32 => Date::RANGE,
        DataType::Date => (0, u16::MAX.into()),
        _ => (0, u32::MAX.into()),
    };
    let is_within =
        |bound: &Value| bound.as_int().is_some_and(|bound| (least.into()..=greatest.into()).contains(&bound));
    if from.is_integer()
        && column::kernels::min_max(column).is_some_and(|(min, max)| is_within(&min) && is_within(&max))
    {
        return Ok(convert_wrapping(column, to.primitive().unwrap_or(Primitive::Int64)).into());
    }
    let convert = |number: i128| match number.clamp(least.into(), i64::MAX.into()) as i64 {
        number if number <= greatest => number,
        seconds if to.is_date() => {
            let seconds =
                seconds.min(if *to == DataType::Date { u32::MAX.into() } else { (greatest + 1) * SECONDS_PER_DAY });
            rules.to_local(seconds).div_euclid(SECONDS_PER_DAY).min(greatest)
        }
        _ => greatest,
    };
    to_scaled(column, from.scale(), 0, Primitive::Int128, exact && from.is_float()).then(|numbers| {
        let numbers = numbers.values::<i128>().iter();
        let out_of_range = numbers
            .clone()
            .map(|&number| exact && (number < least.into() || number > greatest.max(u32::MAX.into()).into()));
        let values = Column::from_iter(numbers.map(|&number| convert(number)));
        Ok(Converted::partly(
            convert_wrapping(&values, to.primitive().unwrap_or(Primitive::Int64)),
            out_of_range.collect(),
        ))
    })
}

/// Seconds as a time with `scale` places, clamped to the years 0 to 9999 and to 64 bits.
fn clamped_ticks(column: &Column, from: &DataType, scale: u8) -> Converted {
    let per_day = i128::from(SECONDS_PER_DAY) * power_of_ten(scale);
    let least = (i128::from(Date::RANGE.0) * per_day).max(i64::MIN.into());
    let greatest = (i128::from(Date::RANGE.1 + 1) * per_day - 1).min(i64::MAX.into());
    let Converted { values, failed } = to_scaled(column, from.scale(), scale, Primitive::Int128, false);
    let floats = convert_wrapping(column, Primitive::Float64);
    let ticks = values.values::<i128>();
    let floats = floats.values::<f64>();
    let held = |row: usize| match failed.as_ref().is_some_and(|failed| failed.get(row)) {
        true if floats[row] < 0.0 => least,
        true => greatest,
        false => ticks[row].clamp(least, greatest),
    };
    let is_lost = floats.iter().map(|float| !float.is_finite()).collect();
    Converted::partly(Column::from_iter((0..ticks.len()).map(|row| held(row) as i64)), is_lost)
}

/// A moment gives its time of day, and a number counts seconds.
pub(super) fn to_clock(column: &Column, from: &DataType, to: &DataType, exact: bool) -> Result<Converted> {
    let seconds = match from.zone() {
        Some(zone) => {
            let rules = zone.rules();
            let unit = power_of_ten(from.scale()) as i64;
            let of_day = |ticks: &i64| {
                rules.to_local(ticks.div_euclid(unit)).rem_euclid(SECONDS_PER_DAY) * unit + ticks.rem_euclid(unit)
            };
            convert_wrapping(column, Primitive::Int64).values().iter().map(of_day).collect()
        }
        None if from.is_date() => vec![0i64; column.len()].into(),
        None if from.is_clock() && *to == DataType::Time => {
            let unit = power_of_ten(from.scale()) as i64;
            column.values::<i64>().iter().map(|ticks| ticks.saturating_sub(ticks.rem_euclid(unit))).collect()
        }
        None if from.is_number() || from.is_clock() => column.clone(),
        None => return Err(impossible(from, to)),
    };
    let most = i128::from(max_clock_ticks(to.scale()));
    to_scaled(&seconds, from.scale(), to.scale(), Primitive::Int128, false).then(|ticks| {
        let held = Column::from_iter(ticks.values::<i128>().iter().map(|&ticks| ticks.clamp(-most, most)));
        let is_beyond = ticks.values::<i128>().iter().map(|ticks| exact && !(-most..=most).contains(ticks));
        Ok(Converted::partly(convert_wrapping(&held, to.primitive().unwrap_or(Primitive::Int64)), is_beyond.collect()))
    })
}
