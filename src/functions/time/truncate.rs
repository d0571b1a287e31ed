//! Rounding dates and times down to the start of a period.

use std::mem::discriminant;

use base::{Result, bail};
use column::time::IntervalUnit::{self, *};
use column::time::{Date, SECONDS_PER_DAY, Zone};
use column::{DataType, Primitive, Scalar, power_of_ten};
use expr::{Call, Expr, Function, Kernel, scalar};

use super::clock::{ByDay, Clock};
use super::parts::{ISO_MODE, months, of_day, parts, week, weekday, with_mode};
use super::shift::{add_months, shift};
use super::{in_zone, places, unit_argument, zone_argument};
use crate::binding::integer;
use crate::divisor::Divisor;
use crate::loops::{map, narrow, widen};

pub const STARTS: &[Function] = parts! {
    "toStartOfYear" "The first day of the year." "2024-01-01" => |call| fixed(call, Year, 1);
    "toStartOfQuarter" "The first day of the quarter." "2024-01-01" => |call| fixed(call, Quarter, 1);
    "toStartOfMonth" "The first day of the month." "2024-03-01" => |call| fixed(call, Month, 1);
    "toMonday" "The Monday of the week." "2024-03-04" => |call| fixed(call, Week, 1);
    "toStartOfDay" "The start of the day." "2024-03-09 00:00:00" => |call| fixed(call, Day, 1);
    "toStartOfHour" "The start of the hour." "2024-03-09 13:00:00" => |call| fixed(call, Hour, 1);
    "timeSlot" "Rounds down to half an hour." "2024-03-09 13:30:00" => |call| fixed(call, Minute, 30);
    "toStartOfFifteenMinutes" "Rounds down to 15 minutes." "2024-03-09 13:45:00" => |call| fixed(call, Minute, 15);
    "toStartOfTenMinutes" "Rounds down to 10 minutes." "2024-03-09 13:40:00" => |call| fixed(call, Minute, 10);
    "toStartOfFiveMinutes" "Rounds down to 5 minutes." "2024-03-09 13:45:00" aliases "toStartOfFiveMinute"
        => |call| fixed(call, Minute, 5);
    "toStartOfMinute" "The start of the minute." "2024-03-09 13:47:00" => |call| fixed(call, Minute, 1);
    "toStartOfSecond" "The start of the second." "2024-03-09 13:47:05.000" => |call| fixed(call, Second, 1);
    "toStartOfMillisecond" "The start of the millisecond." "2024-03-09 13:47:05.678"
        => |call| fixed(call, Millisecond, 1);
    "toStartOfMicrosecond" "The start of the microsecond." "2024-03-09 13:47:05.678000"
        => |call| fixed(call, Microsecond, 1);
    "toStartOfNanosecond" "The time with nine places." "2024-03-09 13:47:05.678000000"
        => |call| fixed(call, Nanosecond, 1);
    "toStartOfWeek" "The week's Sunday, or in an odd mode its Monday." "2024-03-03"
        => |call| of_week(call, |day, mode| day - weekday(day + 1 - (mode & 1)));
    "toLastDayOfWeek" "The week's Saturday, or in an odd mode its Sunday." "2024-03-09"
        => |call| of_week(call, |day, mode| day + 6 - weekday(day + 1 - (mode & 1)));
    "toLastDayOfMonth" "The last day of the month." "2024-03-31" aliases "LAST_DAY LAST_DAY_OF_MONTH"
        => |call| of_date(call, |day| add_months(first_day(day, Month, 1), 1) - 1);
    "toStartOfISOYear" "The Monday of the first ISO week." "2024-01-01"
        => |call| of_date(call, |day| day - weekday(day) - 7 * (week(day, ISO_MODE).1 - 1));
};

pub const FUNCTIONS: &[Function] = &[DATE_TRUNC, TO_START_OF_INTERVAL];

/// Whether the result is to have the long range that the first argument has.
fn is_extended(call: &Call) -> bool {
    call.settings.enable_extended_results_for_datetime_functions
        && matches!(call.types().first(), Some(DataType::Date32 | DataType::DateTime64(..)))
}

/// The type of a day that is computed from the first argument, and its range.
fn date_type(call: &Call) -> (DataType, (i64, i64)) {
    if is_extended(call) { (DataType::Date32, Date::RANGE) } else { (DataType::Date, (0, u16::MAX.into())) }
}

fn of_date(call: &Call, day_of: fn(i64) -> i64) -> Result<Kernel> {
    let (result, (least, greatest)) = date_type(call);
    of_day(call, result, move |day| day_of(day).clamp(least, greatest))
}

fn of_week(call: &Call, day_of: fn(i64, i64) -> i64) -> Result<Kernel> {
    let (result, (least, greatest)) = date_type(call);
    with_mode(call, result, move |day, mode| day_of(day, mode).clamp(least, greatest))
}

/// The type for the start of a period, where that goes by its unit and not by the argument.
fn type_of_unit(unit: IntervalUnit, has_extended_range: bool, zone: Zone) -> DataType {
    match (unit > Day, has_extended_range || unit < Second) {
        (true, true) => DataType::Date32,
        (true, false) => DataType::Date,
        (false, true) => DataType::DateTime64(places(unit), zone),
        (false, false) => DataType::DateTime(zone),
    }
}

fn fixed(call: &Call, unit: IntervalUnit, count: i64) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    let given = &call.types()[0];
    let zone = call.types()[0].zone().unwrap_or_default();
    let result = match unit {
        _ if unit > Day => date_type(call).0,
        _ if unit > Second && is_extended(call) => {
            DataType::DateTime64(if given.is_date() { 3 } else { given.scale() }, zone)
        }
        _ if unit > Second => DataType::DateTime(zone),
        _ if !matches!(given, DataType::DateTime64(..)) => return Err(call.wrong_type(0, "a DateTime64")),
        _ => DataType::DateTime64(given.scale().max(places(unit)), zone),
    };
    truncate(call, 0, 1, unit, count, result)
}

/// Rounds a date or time down to the start of the named unit.
/// Example: `dateTrunc('hour', toDateTime('2024-03-09 13:47:05'))` gives `2024-03-09 13:00:00`.
#[scalar(any_case, aliases = "DATE_TRUNC")]
fn date_trunc(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=3)?;
    let unit = unit_argument(call, 0)?;
    let given = &call.types()[1];
    let has_extended_range = matches!(given, DataType::Date32 | DataType::DateTime64(..));
    let has_extended_range = has_extended_range && !call.settings.function_date_trunc_return_type_behavior;
    truncate(call, 1, 2, unit, 1, type_of_unit(unit, has_extended_range, given.zone().unwrap_or_default()))
}

/// Rounds a date or time down to a multiple of an interval, perhaps counted from an origin.
/// Example: `toStartOfInterval(toDateTime('2024-03-09 13:47:05'), INTERVAL 20 MINUTE)` gives `2024-03-09 13:40:00`.
#[scalar(aliases = "date_bin time_bucket")]
fn to_start_of_interval(call: &Call) -> Result<Expr> {
    call.expect_count(2..=4)?;
    let &DataType::Interval(unit) = &call.types()[1] else { return Err(call.wrong_type(1, "an interval")) };
    let Some(count @ 1..=0xffff_ffff) = call.expect_constant(1)?.value.as_int() else {
        bail!(ArgumentOutOfBound, "the interval of toStartOfInterval must be positive, and of at most 2^32 units");
    };
    if call.types().get(2).is_some_and(DataType::is_date_or_time) {
        let origin = call.argument(2)?;
        let zone = zone_argument(call, 3)?;
        let given = &call.types()[0];
        call.expect(2, "of the first argument's kind", |origin| discriminant(origin) == discriminant(given))?;
        if given.is_date() && unit < Day || places(unit) > 0 && !matches!(given, DataType::DateTime64(..)) {
            bail!(IllegalTypeOfArgument, "a {given} cannot be rounded to a {unit:?}");
        }
        let is_early = call.invoke("less", [call.argument(0)?, origin.clone()])?;
        let refusal =
            call.invoke("throwIf", [is_early, Scalar::string("the origin must not be after the time").into()])?;
        let name = Expr::from(Scalar::string(format!("{unit:?}")));
        let elapsed =
            call.invoke("age", [&[name, origin.clone(), call.argument(0)?], &call.arguments()[3..]].concat())?;
        let whole =
            call.invoke("minus", [elapsed.clone(), call.invoke("positiveModulo", [elapsed, integer(count)])?])?;
        let zone = zone.or(given.zone());
        return shift(origin, call.invoke("plus", [whole, refusal])?, unit, false, zone);
    }
    call.expect_count(2..=3)?;
    let result = match &call.types()[0] {
        given if unit >= Second && !call.settings.to_start_of_interval_preserves_argument_type => {
            type_of_unit(unit, is_extended(call), given.zone().unwrap_or_default())
        }
        DataType::DateTime64(scale, zone) => DataType::DateTime64(places(unit).max(*scale), *zone),
        _ if unit < Second => return Err(call.wrong_type(0, "a DateTime64")),
        same => same.clone(),
    };
    call.bind(truncate(call, 0, 2, unit, count as i64, result)?)
}

/// The first day of a period. Years count from year 0, months from 1900, and weeks and days from 1970.
fn first_day(day: i64, unit: IntervalUnit, count: i64) -> i64 {
    match unit {
        Day => day - day.rem_euclid(count),
        Week if count == 1 => day - weekday(day),
        Week => day - (day - 4).rem_euclid(7 * count),
        _ => {
            let months = months(day);
            let origin = if unit == Year { 0 } else { 1900 * 12 };
            let first = (months - (months - origin).rem_euclid(count * unit.length())).max(0);
            Date::new((first / 12) as i32, (first % 12) as u8 + 1, 1).to_days()
        }
    }
}

fn truncate(
    call: &Call,
    index: usize,
    zone_index: usize,
    unit: IntervalUnit,
    count: i64,
    result: DataType,
) -> Result<Kernel> {
    let clock = Clock::of(call, index, zone_index)?;
    if unit < Day && clock.per_second.is_none() {
        return Err(call.wrong_type(index, "a time"));
    }
    let result = in_zone(&result, zone_argument(call, zone_index)?);
    let is_date = result.is_date();
    let primitive = result.primitive().unwrap_or(Primitive::Int64);
    let per_second = power_of_ten(result.scale()) as i64;
    let (least, greatest) = primitive.range();
    let clamped = move |start: i64| start.saturating_mul(per_second).clamp(least as i64, greatest as i64);
    let by_day = ByDay::new(move |day| {
        let first = first_day(day, unit, count);
        clamped(if is_date { first } else { clock.rules.start_of_day(first) })
    });
    let even_step = even_step(clock, unit, count).filter(|_| primitive == Primitive::UInt32);
    let kernel = Kernel::new(result, move |args| {
        let column = args.flat(index);
        if let Some(step) = even_step
            && column.primitive() == Some(Primitive::UInt32)
        {
            let start = move |time: u32| (step.quotient::<u32>(time.into()) as u32).wrapping_mul(step.value as u32);
            return Ok(map(column.values(), start).into());
        }
        let starts = match unit {
            _ if is_date || unit >= Day => by_day.apply(clock.days(column)),
            Hour | Minute | Second => {
                within_days(clock, clock.instants(column), unit, count).into_iter().map(clamped).collect()
            }
            _ => {
                let own = clock.per_second.unwrap_or(1);
                let step = count * unit.length() / (Second.length() / per_second);
                let rescale = |ticks: i64| {
                    if own > per_second {
                        ticks.div_euclid(own / per_second)
                    } else {
                        ticks.saturating_mul(per_second / own)
                    }
                };
                let starts =
                    widen(column).into_iter().map(rescale).map(|ticks| ticks.saturating_sub(ticks.rem_euclid(step)));
                return Ok(starts.collect());
            }
        };
        Ok(narrow(starts, primitive))
    });
    Ok(kernel.can_fail(false).monotonic(unit != Hour || count == 1))
}

/// The seconds of a period, if since 1970 each has begun at a multiple of them.
fn even_step(clock: Clock, unit: IntervalUnit, count: i64) -> Option<Divisor> {
    let step = u32::try_from(count.checked_mul(unit.length() / Second.length())?).ok()?;
    let is_even = match unit {
        Hour if count > 1 => clock.rules.fixed_offset() == Some(0) && SECONDS_PER_DAY % i64::from(step) == 0,
        Hour | Minute | Second => clock.keeps_whole_hours(),
        _ => false,
    };
    Divisor::new(step.into()).filter(|_| is_even)
}

/// Hours count from midnight on the clock, and minutes and seconds from 1970 unless the zone's offset is odd.
fn within_days(clock: Clock, mut instants: Vec<i64>, unit: IntervalUnit, count: i64) -> Vec<i64> {
    let rules = clock.rules;
    let rows = instants.iter_mut();
    match count * (unit.length() / Second.length()) {
        60 => rows.for_each(|instant| *instant = instant.saturating_sub(rules.to_local(*instant).rem_euclid(60))),
        // Where the clocks move by half an hour, an hour may be cut short or drawn out.
        3600 if unit == Hour && !clock.keeps_whole_hours() => rows.for_each(|instant| {
            let local = rules.to_local(*instant);
            let start = instant.saturating_sub(local.rem_euclid(3600));
            let has_moved = rules.offset_at(start) != rules.offset_at(*instant);
            *instant =
                if has_moved { rules.first_instant(local.saturating_sub(local.rem_euclid(3600))) } else { start };
        }),
        3600 if unit == Hour => {
            rows.for_each(|instant| *instant = instant.saturating_sub(rules.to_local(*instant).rem_euclid(3600)))
        }
        step if unit == Hour => rows.for_each(|instant| {
            let local = rules.to_local(*instant);
            *instant = rules.first_instant(local.saturating_sub(local.rem_euclid(SECONDS_PER_DAY) % step));
        }),
        step if step % 60 != 0 && step > 1 && !clock.keeps_whole_hours() => rows.for_each(|instant| {
            let midnight = rules.start_of_day(rules.to_local(*instant).div_euclid(SECONDS_PER_DAY));
            *instant = instant.saturating_sub(instant.saturating_sub(midnight).rem_euclid(step));
        }),
        step if unit == Minute && rules.offset_at(0) % 60 != 0 => {
            rows.for_each(|instant| *instant = instant.saturating_sub(rules.to_local(*instant).rem_euclid(step)))
        }
        step => rows.for_each(|instant| *instant = instant.saturating_sub(instant.rem_euclid(step))),
    }
    instants
}
