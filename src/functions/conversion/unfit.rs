//! What the settings make of a value that does not fit the type to which it is converted.

use base::settings::DateTimeOverflow;
use base::{Result, bail};
use column::time::{Date, SECONDS_PER_DAY, Zone};
use column::{DataType, Primitive};
use expr::cast::{CastMode, cast, cast_in_range};
use expr::{Call, Expr, Kernel};

use super::named::null_to_zero;
use crate::loops::{narrow, widen};

/// `value` as a `to`, if a setting changes how that conversion goes. Otherwise it is left as it is.
pub fn by_settings(call: &Call, value: Expr, to: &DataType) -> Result<Expr> {
    let from = value.data_type().value_type().plain();
    let to = to.value_type().plain();
    match (&to, call.settings.date_time_overflow_behavior) {
        (DataType::Ipv4 | DataType::Ipv6, _)
            if from.is_string() && call.settings.cast_ipv4_ipv6_default_on_conversion_error =>
        {
            null_to_zero(call, value.cast_with(&to.nullable(), CastMode::AccurateOrNull)?)
        }
        // Text and numbers always stop at the ends of the range.
        (DataType::Date | DataType::DateTime(_), DateTimeOverflow::Saturate) if from.is_date_or_time() => {
            saturating(from, to).bind("toSaturated", vec![value])
        }
        (DataType::Date | DataType::DateTime(_), DateTimeOverflow::Throw)
            if from.is_date_or_time() || from.is_number() || from.is_string() =>
        {
            checking(from, to).bind("toChecked", vec![value])
        }
        (DataType::Date32 | DataType::DateTime64(..), DateTimeOverflow::Throw) if from.is_number() => {
            checking_calendar(from).bind("withinCalendar", vec![value])
        }
        _ => Ok(value),
    }
}

fn saturating(from: DataType, to: DataType) -> Kernel {
    let (wider, stored) = match to {
        DataType::DateTime(zone) => (DataType::DateTime64(0, zone), Primitive::UInt32),
        _ => (DataType::Date32, Primitive::UInt16),
    };
    let greatest = match wider.zone() {
        // A day stays a whole one: the last that every zone has room for.
        Some(zone) if from.is_date() => zone.rules().start_of_day(i64::from(u32::MAX) / SECONDS_PER_DAY - 1),
        _ => stored.range().1 as i64,
    };
    let kernel = Kernel::new(to, move |args| {
        let values = widen(&cast(args.flat(0), &from, &wider, CastMode::Plain)?);
        Ok(narrow(values.into_iter().map(|value| value.clamp(0, greatest)).collect(), stored))
    });
    kernel.can_fail(false)
}

/// Gives its numbers back, if each is the Unix time of a day in the calendar.
fn checking_calendar(from: DataType) -> Kernel {
    let calendar = (Date::RANGE.0 * SECONDS_PER_DAY) as f64..((Date::RANGE.1 + 1) * SECONDS_PER_DAY) as f64;
    Kernel::new(from.clone(), move |args| {
        let times = cast(args.flat(0), &from, &DataType::FLOAT64, CastMode::Plain)?;
        match times.values::<f64>().iter().find(|time| !calendar.contains(time)) {
            Some(time) => bail!(ValueIsOutOfRangeOfDataType, "the Unix time {time} is out of the range of dates"),
            None => Ok(args.flat(0).clone()),
        }
    })
}

fn checking(from: DataType, to: DataType) -> Kernel {
    Kernel::new(to.clone(), move |args| {
        // A number that is too large for a count of days is a Unix time, and must fit as that.
        if from.is_number() {
            let seconds = DataType::DateTime64(0, Zone::SESSION);
            let times = cast(args.flat(0), &from, &seconds, CastMode::Plain)?;
            cast_in_range(&times, &seconds, &DataType::DateTime(Zone::SESSION))?;
        }
        cast_in_range(args.flat(0), &from, &to)
    })
}
