//! The present moment, making dates from numbers, Unix times, zones, and the distance between two times.

use std::time::{SystemTime, UNIX_EPOCH};

use base::Result;
use column::text::power_of_ten;
use column::time::{Date, IntervalUnit, SECONDS_PER_DAY, Zone};
use column::{Column, DataType, Primitive, Scalar, Value};
use expr::{Call, Expr, Function, Kernel, scalar};

use super::clock::Clock;
use super::parts::{months, weekday};
use super::truncate::unit_argument;
use super::{in_zone, zone_argument};
use crate::arithmetic::integer;
use crate::conversion::convert;
use crate::loops::narrow;
use crate::table::{kernel, rewrite};

pub const FUNCTIONS: &[Function] = &[
    NOW,
    NOW64,
    TODAY,
    YESTERDAY,
    TIMEZONE,
    TIMEZONE_OF,
    TO_TIMEZONE,
    TO_UNIX_TIMESTAMP,
    DATE_DIFF,
    kernel("makeDate", "The Date of a year, month and day, or of a year and its day.\nExample: `makeDate(2024, 3, 9)` gives `2024-03-09`.", |call| make_date(call, DataType::Date)).any_case(),
    kernel("makeDate32", "Like `makeDate`, for a Date32.\nExample: `makeDate32(1924, 32)` gives `1924-02-01`.", |call| make_date(call, DataType::Date32)),
    rewrite("toUnixTimestamp64Milli", "The milliseconds since 1970.\nExample: `toUnixTimestamp64Milli(toDateTime64(2, 0))` gives `2000`.", |call| to_ticks(call, 3)),
    rewrite("toUnixTimestamp64Micro", "The microseconds since 1970.\nExample: `toUnixTimestamp64Micro(toDateTime64(2, 0))` gives `2000000`.", |call| to_ticks(call, 6)),
    rewrite("toUnixTimestamp64Nano", "The nanoseconds since 1970.\nExample: `toUnixTimestamp64Nano(toDateTime64(2, 0))` gives `2000000000`.", |call| to_ticks(call, 9)),
    kernel("fromUnixTimestamp64Milli", "The time of milliseconds since 1970.\nExample: `fromUnixTimestamp64Milli(5, 'UTC')` gives `1970-01-01 00:00:00.005`.", |call| from_ticks(call, 3)),
    kernel("fromUnixTimestamp64Micro", "The time of microseconds since 1970.\nExample: `fromUnixTimestamp64Micro(5, 'UTC')` gives `1970-01-01 00:00:00.000005`.", |call| from_ticks(call, 6)),
    kernel("fromUnixTimestamp64Nano", "The time of nanoseconds since 1970.\nExample: `fromUnixTimestamp64Nano(5, 'UTC')` gives `1970-01-01 00:00:00.000000005`.", |call| from_ticks(call, 9)),
];

fn present(data_type: DataType) -> Expr {
    let nanoseconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i128;
    Scalar::new(Value::Int(nanoseconds / power_of_ten(9 - data_type.scale())), data_type).into()
}

/// The time at which the query is planned, perhaps in a named zone.
/// Example: `toTypeName(now('UTC')) LIKE 'DateTime(%'` gives `1`.
#[scalar(any_case, aliases = "current_timestamp")]
fn now(call: &Call) -> Result<Expr> {
    call.expect_count(0..=1)?;
    Ok(present(DataType::DateTime(zone_argument(call, 0)?.unwrap_or_default())))
}

/// Like `now`, with three or the given number of decimal places.
/// Example: `toTypeName(now64(6))` gives `DateTime64(6)`.
#[scalar(any_case)]
fn now64(call: &Call) -> Result<Expr> {
    call.expect_count(0..=2)?;
    let scale = if call.count() > 0 { call.constant_integer(0)? } else { 3 };
    Ok(present(in_zone(&DataType::parse(&format!("DateTime64({scale})"))?, zone_argument(call, 1)?)))
}

/// The date on which the query is planned.
/// Example: `today() > '2020-01-01'` gives `1`.
#[scalar(aliases = "curdate current_date")]
fn today(call: &Call) -> Result<Expr> {
    call.expect_count(0..=0)?;
    present(DataType::DateTime(Zone::SESSION)).cast(&DataType::Date)
}

/// The day before `today()`.
/// Example: `yesterday() < today()` gives `1`.
#[scalar]
fn yesterday(call: &Call) -> Result<Expr> {
    call.invoke("minus", [today(call)?, integer(1)])
}

/// The name of the session's time zone.
/// Example: `timezone() = timezoneOf(now())` gives `1`.
#[scalar(aliases = "timeZone")]
fn timezone(call: &Call) -> Result<Expr> {
    call.expect_count(0..=0).map(|()| Scalar::string(Zone::SESSION.rules().name()).into())
}

/// The name of a time's zone.
/// Example: `timezoneOf(now('Asia/Tokyo'))` gives `Asia/Tokyo`.
#[scalar(aliases = "timeZoneOf")]
fn timezone_of(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    let zone = call.types()[0].zone().ok_or_else(|| call.wrong_type(0, "a time"))?;
    Ok(Scalar::string(zone.rules().name()).into())
}

/// The same instant in another zone.
/// Example: `toTimezone(toDateTime(0), 'Asia/Tokyo')` gives `1970-01-01 09:00:00`.
#[scalar(aliases = "toTimeZone")]
fn to_timezone(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    let given = call.expect(0, "a time", |given| given.zone().is_some())?;
    convert(call.argument(0)?, &in_zone(given, zone_argument(call, 1)?))
}

/// The seconds since 1970.
/// Example: `toUnixTimestamp('1970-01-02', 'UTC')` gives `86400`.
#[scalar]
fn to_unix_timestamp(call: &Call) -> Result<Expr> {
    convert(call.invoke("toDateTime", call.arguments().to_vec())?, &DataType::UINT32)
}

fn to_ticks(call: &Call, scale: u8) -> Result<Expr> {
    call.expect_count(1..=1)?;
    let zone = call.types()[0].zone().ok_or_else(|| call.wrong_type(0, "a time"))?;
    let kernel = Kernel::new(DataType::INT64, |args| Ok(args.column(0).clone())).can_fail(false);
    kernel.casting([DataType::DateTime64(scale, zone)]).bind(call.name(), call.arguments().to_vec())
}

fn from_ticks(call: &Call, scale: u8) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    call.expect(0, "an integer", DataType::is_integer)?;
    let result = DataType::DateTime64(scale, zone_argument(call, 1)?.unwrap_or_default());
    Ok(Kernel::new(result, |args| Ok(args.column(0).clone())).casting([DataType::INT64]).can_fail(false))
}

/// A day that is out of range gives 1970-01-01.
fn make_date(call: &Call, result: DataType) -> Result<Kernel> {
    call.expect_count(2..=3)?;
    (0..call.count()).try_for_each(|index| call.expect(index, "a number", DataType::is_number).map(drop))?;
    let (count, primitive) = (call.count(), result.primitive().unwrap_or(Primitive::Int32));
    let kernel = Kernel::new(result, move |args| {
        let (years, days) = (args.numbers::<i64>(0), args.numbers::<i64>(count - 1));
        let (months, most_days) = if count == 3 { (Some(args.numbers::<i64>(1)), 31) } else { (None, 366) };
        let day_number = |row: usize| {
            let month = months.map_or(1, |months| months[row]);
            let is_valid =
                (0..=9999).contains(&years[row]) && (1..=12).contains(&month) && (1..=most_days).contains(&days[row]);
            let day = is_valid.then(|| Date::new(years[row] as i32, month as u8, 1).to_days() + days[row] - 1);
            day.filter(|&day| primitive.is_signed() || u16::try_from(day).is_ok()).unwrap_or(0)
        };
        Ok(narrow((0..args.rows()).map(day_number).collect(), primitive))
    });
    Ok(kernel.casting(vec![DataType::INT64; count]).can_fail(false))
}

/// How many boundaries of the named unit lie between two dates or times.
/// Example: `dateDiff('month', toDate('2024-01-31'), toDate('2024-02-01'))` gives `1`.
#[scalar(any_case, aliases = "date_diff timestampDiff timestamp_diff")]
fn date_diff(call: &Call) -> Result<Kernel> {
    call.expect_count(3..=4)?;
    let (unit, clocks) = (unit_argument(call, 0)?, [Clock::of(call, 1, 3)?, Clock::of(call, 2, 3)?]);
    let kernel = Kernel::new(DataType::INT64, move |args| {
        let (from, to) = (periods(clocks[0], args.flat(1), unit), periods(clocks[1], args.flat(2), unit));
        Ok(to.iter().zip(from).map(|(to, from)| to.wrapping_sub(from)).collect())
    });
    Ok(kernel.can_fail(false))
}

/// The number of the period that each row is in.
fn periods(clock: Clock, column: &Column, unit: IntervalUnit) -> Vec<i64> {
    let second = IntervalUnit::Second.length();
    match unit {
        _ if unit.counts_months() => clock.by_day(column, &|day| months(day) / unit.length()),
        IntervalUnit::Week => clock.by_day(column, &|day| (day - weekday(day)).div_euclid(7)),
        IntervalUnit::Day => {
            clock.local_seconds(column).into_iter().map(|local| local.div_euclid(SECONDS_PER_DAY)).collect()
        }
        _ if unit >= IntervalUnit::Second => {
            // Hours begin on the zone's clock, but summer time adds none.
            let length = unit.length() / second;
            let period = |instant: i64| {
                instant.wrapping_add(clock.rules.offset_at(instant).rem_euclid(length)).div_euclid(length)
            };
            clock.instants(column).into_iter().map(period).collect()
        }
        _ => {
            let period = |(seconds, fraction): (i64, i64)| {
                seconds.wrapping_mul(second / unit.length()).wrapping_add(fraction / unit.length())
            };
            clock.instants(column).into_iter().zip(clock.nanoseconds(column)).map(period).collect()
        }
    }
}
