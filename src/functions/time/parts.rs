//! The parts of a date or time, as numbers. Each function takes the name of a zone as an optional last argument.

use base::Result;
use column::time::{Date, SECONDS_PER_DAY};
use column::{Column, DataType, Primitive};
use expr::{Args, Call, Function, Kernel};

use super::clock::{ByDay, Clock};
use crate::binding::is_unsigned;
use crate::loops::{map, narrow, widen};

/// Declares functions from their descriptions, and what each gives for one sample time.
macro_rules! parts {
    ($($name:literal $about:literal $gives:literal $(aliases $aliases:literal)? => $bind:expr;)+) => {
        &[$(crate::table::kernel(
            $name,
            concat!($about, "\nExample: `", $name, "(toDateTime64('2024-03-09 13:47:05.678', 3, 'UTC'))` gives `", $gives, "`."),
            $bind,
        )$(.aliases($aliases))?),+]
    };
}
pub(super) use parts;

pub const FUNCTIONS: &[Function] = parts! {
    "toYear" "The year." "2024" aliases "YEAR" => |call| monotonic(of_day(call, DataType::UINT16, year));
    "toQuarter" "The quarter, from 1." "1" aliases "QUARTER"
        => |call| of_day(call, DataType::UINT8, |day| months(day) % 12 / 3 + 1);
    "toMonth" "The month, from 1." "3" aliases "MONTH"
        => |call| of_day(call, DataType::UINT8, |day| months(day) % 12 + 1);
    "toDayOfMonth" "The day of the month." "9" aliases "DAY DAYOFMONTH DAY_OF_MONTH"
        => |call| of_day(call, DataType::UINT8, |day| Date::from_days(day).day.into());
    "toDayOfYear" "The day of the year, from 1." "69" aliases "DAYOFYEAR DAY_OF_YEAR"
        => |call| of_day(call, DataType::UINT16, day_of_year);
    "toDayOfWeek" "The weekday. Modes 0 to 3 count from Monday as 1, Monday as 0, Sunday as 0 and Sunday as 1." "6"
        aliases "DAYOFWEEK DAY_OF_WEEK" => |call| with_mode(call, DataType::UINT8, |day, mode| {
            (weekday(day) + (mode >> 1 & 1)) % 7 + i64::from(matches!(mode & 3, 0 | 3))
        });
    "toDaysInMonth" "The number of days in the month." "31" => |call| of_day(call, DataType::UINT8, |day| {
        column::time::days_in_month(Date::from_days(day).year, Date::from_days(day).month).into()
    });
    "toISOYear" "The year that the ISO week belongs to." "2024" aliases "YEAR_OF_WEEK"
        => |call| monotonic(of_day(call, DataType::UINT16, |day| week(day, ISO_MODE).0));
    "toISOWeek" "The ISO week." "10" aliases "WEEK_OF_YEAR" => |call| of_day(call, DataType::UINT8, |day| week(day, ISO_MODE).1);
    "toWeek" "The week of the year, in one of MySQL's modes." "9" aliases "week"
        => |call| with_mode(call, DataType::UINT8, |day, mode| week(day, mode).1);
    "toYearWeek" "The year and its week, in one of MySQL's modes." "202409" aliases "yearweek"
        => |call| with_mode(call, DataType::UINT32, |day, mode| week(day, mode | 2).0 * 100 + week(day, mode | 2).1);
    "toYYYYMM" "The year and month as one number." "202403"
        => |call| monotonic(of_day(call, DataType::UINT32, |day| digits(day) / 100));
    "toYYYYMMDD" "The date as one number." "20240309" => |call| monotonic(of_day(call, DataType::UINT32, digits));
    "toYYYYMMDDhhmmss" "The date and time as one number." "20240309134705"
        => |call| of_local(call, DataType::UINT64, |local| {
            let day = local.div_euclid(SECONDS_PER_DAY);
            let time = local.rem_euclid(SECONDS_PER_DAY);
            digits(day) * 1_000_000 + time / 3600 * 10_000 + time / 60 % 60 * 100 + time % 60
        });
    "toHour" "The hour." "13" aliases "HOUR" => |call| of_time(call, |time| time / 3600);
    "toMinute" "The minute." "47" aliases "MINUTE" => |call| of_time(call, |time| time / 60 % 60);
    "toSecond" "The second." "5" aliases "SECOND" => |call| of_time(call, |time| time % 60);
    "toMillisecond" "The milliseconds past the second." "678" aliases "MILLISECOND"
        => |call| fraction(call, DataType::UINT16, 1_000_000);
    "toMicrosecond" "The microseconds past the second." "678000" aliases "MICROSECOND"
        => |call| fraction(call, DataType::UINT32, 1000);
    "toNanosecond" "The nanoseconds past the second." "678000000" aliases "NANOSECOND"
        => |call| fraction(call, DataType::UINT32, 1);
    "toDaysSinceYearZero" "The days since 0000-01-01." "739319" aliases "TO_DAYS"
        => |call| of_day(call, DataType::UINT32, |day| day - Date::RANGE.0);
    "toYearNumSinceEpoch" "Counts years since 1970." "54" => |call| of_day(call, DataType::UINT16, |day| (year(day) - 1970).max(0));
    "toMonthNumSinceEpoch" "Counts months since 1970." "650"
        => |call| of_day(call, DataType::UINT32, |day| (months(day) - 1970 * 12).max(0));
    "toRelativeYearNum" "Counts years." "2024" => |call| of_day(call, DataType::UINT16, year);
    "toRelativeQuarterNum" "Counts quarters." "8096" => |call| of_day(call, DataType::UINT32, |day| months(day) / 3);
    "toRelativeMonthNum" "Counts months." "24291" => |call| of_day(call, DataType::UINT32, |day| months(day) + 1);
    "toRelativeWeekNum" "Counts weeks." "2827" => |call| of_day(call, DataType::UINT32, |day| (day + 7 - weekday(day)).max(0) / 7);
    "toRelativeDayNum" "Counts days since 1970." "19791" => |call| of_day(call, DataType::UINT32, |day| day.max(0));
    "toRelativeHourNum" "Counts hours since 1970." "474997" => relative_hours;
    "toRelativeMinuteNum" "Counts minutes since 1970." "28499867" => |call| elapsed(call, 60);
    "toRelativeSecondNum" "Counts seconds since 1970." "1709992025" => |call| elapsed(call, 1);
    "timezoneOffset" "The seconds by which the time's zone is ahead of UTC." "0" aliases "timeZoneOffset"
        => |call| reading(call, DataType::INT32, 1, |clock, column| {
            clock.instants(column).into_iter().map(|instant| clock.rules.offset_at(instant)).collect()
        });
};

/// The mode of [`week`] that numbers weeks as ISO 8601 does.
pub const ISO_MODE: i64 = 3;

pub fn year(day: i64) -> i64 {
    Date::from_days(day).year.into()
}

/// The months since the start of year 0.
pub fn months(day: i64) -> i64 {
    let date = Date::from_days(day);
    i64::from(date.year) * 12 + i64::from(date.month) - 1
}

/// Monday is 0.
pub fn weekday(day: i64) -> i64 {
    (day + 3).rem_euclid(7)
}

fn new_year(year: i64) -> i64 {
    Date::new(year as i32, 1, 1).to_days()
}

pub fn day_of_year(day: i64) -> i64 {
    day - new_year(year(day)) + 1
}

fn digits(day: i64) -> i64 {
    let date = Date::from_days(day);
    i64::from(date.year) * 10_000 + i64::from(date.month) * 100 + i64::from(date.day)
}

/// The year and week in one of MySQL's modes. An odd mode begins weeks on Monday. With bit 1, the days before week 1
/// belong to the year before, not to week 0.
pub fn week(day: i64, mode: i64) -> (i64, i64) {
    let start = day - weekday(day + 1 - (mode & 1));
    // The day of a week that decides which year it is in: its last, its middle or its first.
    let deciding = start + if mode & 8 != 0 { 6 } else { 3 * ((mode ^ mode >> 2) & 1) };
    let year = year(if mode & 10 != 0 { deciding } else { day });
    (year, (deciding - new_year(year)).div_euclid(7) + 1)
}

fn monotonic(kernel: Result<Kernel>) -> Result<Kernel> {
    kernel.map(|kernel| kernel.monotonic(true))
}

/// A kernel over the first argument, whose zone may be named at `zone_index`.
pub(super) fn reading(
    call: &Call,
    result: DataType,
    zone_index: usize,
    read: impl Fn(Clock, &Column) -> Vec<i64> + Send + Sync + 'static,
) -> Result<Kernel> {
    call.expect_count(1..=zone_index + 1)?;
    let clock = Clock::of(call, 0, zone_index)?;
    let primitive = result.primitive().unwrap_or(Primitive::Int64);
    Ok(Kernel::new(result, move |args| Ok(narrow(read(clock, args.flat(0)), primitive))).can_fail(false))
}

pub(super) fn of_day(
    call: &Call,
    result: DataType,
    part: impl Fn(i64) -> i64 + Send + Sync + 'static,
) -> Result<Kernel> {
    let part = ByDay::new(part);
    reading(call, result, 1, move |clock, column| part.apply(clock.days(column)))
}

pub(super) fn with_mode(
    call: &Call,
    result: DataType,
    part: impl Fn(i64, i64) -> i64 + Send + Sync + 'static,
) -> Result<Kernel> {
    call.expect_each(1..2, "an unsigned integer", is_unsigned)?;
    let mode = if call.count() > 1 { call.constant_integer(1)? as i64 } else { 0 };
    if call.data_type(0)?.is_string() {
        // As in MySQL, text is read as the date that it begins with.
        call.expect_count(1..=3)?;
        let primitive = result.primitive().unwrap_or(Primitive::Int64);
        let of_days = move |args: &Args| {
            Ok(narrow(widen(args.flat(0)).into_iter().map(|day| part(day, mode)).collect(), primitive))
        };
        return Ok(Kernel::new(result, of_days).casting([DataType::Date32]));
    }
    let part = ByDay::new(move |day| part(day, mode));
    reading(call, result, 2, move |clock, column| part.apply(clock.days(column)))
}

fn of_local(call: &Call, result: DataType, part: impl Fn(i64) -> i64 + Copy + Send + Sync + 'static) -> Result<Kernel> {
    reading(call, result, 1, move |clock, column| clock.local_seconds(column).into_iter().map(part).collect())
}

/// `part` is given the seconds since midnight.
fn of_time(call: &Call, part: impl Fn(u32) -> u32 + Copy + Send + Sync + 'static) -> Result<Kernel> {
    const DAY: u32 = SECONDS_PER_DAY as u32;
    call.expect(0, "a time", |given| given.zone().is_some())?;
    reading(call, DataType::UINT8, 1, move |clock, column| match (column.primitive(), clock.rules.fixed_offset()) {
        (Some(Primitive::UInt32), Some(0)) => map(column.values(), move |instant: u32| part(instant % DAY).into()),
        _ => map(&clock.local_seconds(column), move |local: i64| part(local.rem_euclid(DAY.into()) as u32).into()),
    })
}

fn fraction(call: &Call, result: DataType, unit: i64) -> Result<Kernel> {
    call.expect(0, "a time", |given| given.zone().is_some())?;
    reading(call, result, 1, move |clock, column| {
        clock.nanoseconds(column).into_iter().map(|count| count / unit).collect()
    })
}

fn elapsed(call: &Call, unit: i64) -> Result<Kernel> {
    reading(call, DataType::UINT32, 1, move |clock, column| {
        clock.instants(column).into_iter().map(|count| (count / unit).clamp(0, u32::MAX.into())).collect()
    })
}

/// In a zone that is ever a fraction of an hour off UTC, ClickHouse counts from the day before 1970 on its clock.
fn relative_hours(call: &Call) -> Result<Kernel> {
    let clock = Clock::of(call, 0, 1)?;
    let lead = if clock.keeps_whole_hours() { 0 } else { SECONDS_PER_DAY - clock.rules.offset_at(0) };
    reading(call, DataType::UINT32, 1, move |clock, column| {
        let hours = |instant: i64| (instant.saturating_add(lead) / 3600).clamp(0, u32::MAX.into());
        clock.instants(column).into_iter().map(hours).collect()
    })
}
