//! The present moment, Unix times and zones.

use std::time::{SystemTime, UNIX_EPOCH};

use base::{Result, error};
use column::time::Zone;
use column::time::{Date, SECONDS_PER_DAY};
use column::{DataType, Scalar, Value, power_of_ten};
use expr::{Call, Expr, Function, Kernel, scalar};

use super::{in_zone, zone_argument};
use crate::binding::integer;
use crate::conversion::convert;
use crate::loops::map;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    NOW, NOW64, TODAY, YESTERDAY, TIMEZONE, TIMEZONE_OF, TO_TIMEZONE, TO_UNIX_TIMESTAMP, NOW_IN_BLOCK, NOW_IN_BLOCK64;
    /// The time at which the query is planned, in UTC.
    /// Example: `timezoneOf(UTCTimestamp())` gives `UTC`.
    "UTCTimestamp" => rewrite(|call| call.expect_count(0..=0).map(|()| present(DataType::DateTime(Zone::utc()))))
        .aliases("UTC_timestamp");
    /// The seconds since 1970, as an Int64.
    /// Example: `toUnixTimestamp64Second(toDateTime64(2.5, 1))` gives `2`.
    "toUnixTimestamp64Second" => rewrite(|call| to_ticks(call, 0));
    /// The DateTime64 of seconds since 1970.
    /// Example: `fromUnixTimestamp64Second(-1, 'UTC')` gives `1969-12-31 23:59:59`.
    "fromUnixTimestamp64Second" => kernel(|call| from_ticks(call, 0));
    /// The milliseconds since 1970.
    /// Example: `toUnixTimestamp64Milli(toDateTime64(2, 0))` gives `2000`.
    "toUnixTimestamp64Milli" => rewrite(|call| to_ticks(call, 3));
    /// The microseconds since 1970.
    /// Example: `toUnixTimestamp64Micro(toDateTime64(2, 0))` gives `2000000`.
    "toUnixTimestamp64Micro" => rewrite(|call| to_ticks(call, 6));
    /// The nanoseconds since 1970.
    /// Example: `toUnixTimestamp64Nano(toDateTime64(2, 0))` gives `2000000000`.
    "toUnixTimestamp64Nano" => rewrite(|call| to_ticks(call, 9));
    /// The time of milliseconds since 1970.
    /// Example: `fromUnixTimestamp64Milli(5, 'UTC')` gives `1970-01-01 00:00:00.005`.
    "fromUnixTimestamp64Milli" => kernel(|call| from_ticks(call, 3));
    /// The time of microseconds since 1970.
    /// Example: `fromUnixTimestamp64Micro(5, 'UTC')` gives `1970-01-01 00:00:00.000005`.
    "fromUnixTimestamp64Micro" => kernel(|call| from_ticks(call, 6));
    /// The time of nanoseconds since 1970.
    /// Example: `fromUnixTimestamp64Nano(5, 'UTC')` gives `1970-01-01 00:00:00.000000005`.
    "fromUnixTimestamp64Nano" => kernel(|call| from_ticks(call, 9));
};

pub fn nanoseconds_now() -> i128 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i128
}

fn present(data_type: DataType) -> Expr {
    Scalar::new(Value::Int(nanoseconds_now() / power_of_ten(9 - data_type.scale())), data_type).into()
}

/// Like `now`, but the time at which each chunk is computed.
/// Example: `nowInBlock() >= now()` gives `1`.
#[scalar(volatile)]
fn now_in_block(call: &Call) -> Result<Kernel> {
    let result = now(call)?.data_type().clone();
    Ok(Kernel::new(result, |args| Ok(vec![(nanoseconds_now() / power_of_ten(9)) as u32; args.rows()].into())))
}

/// Like `now64`, but the time at which each chunk is computed.
/// Example: `nowInBlock64(3) >= now64(3)` gives `1`.
#[scalar(volatile)]
fn now_in_block64(call: &Call) -> Result<Kernel> {
    let result = now64(call)?.data_type().clone();
    let unit = power_of_ten(9 - result.scale());
    Ok(Kernel::new(result, move |args| Ok(vec![(nanoseconds_now() / unit) as i64; args.rows()].into())))
}

/// The time at which the query is planned, perhaps in a named zone.
/// Example: `toTypeName(now('UTC')) LIKE 'DateTime(%'` gives `1`.
#[scalar(any_case, aliases = "current_timestamp localtimestamp")]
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
#[scalar(aliases = "timeZone current_timezone serverTimezone serverTimeZone")]
fn timezone(call: &Call) -> Result<Expr> {
    call.expect_count(0..=0).map(|()| Scalar::string(Zone::SESSION.rules().name()).into())
}

/// The name of a time's zone.
/// Example: `timezoneOf(now('Asia/Tokyo'))` gives `Asia/Tokyo`.
#[scalar(takes_nulls, aliases = "timeZoneOf")]
fn timezone_of(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    let zone = call.types()[0].value_type().zone().ok_or_else(|| call.wrong_type(0, "a time"))?;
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

/// The seconds since 1970. A date stands for its start in UTC.
/// Example: `toUnixTimestamp('1970-01-02', 'UTC')` gives `86400`.
#[scalar]
fn to_unix_timestamp(call: &Call) -> Result<Expr> {
    if call.data_type(0)?.is_date() {
        call.expect_count(1..=2)?;
        zone_argument(call, 1)?;
        return seconds_of_days().bind(call.name(), vec![call.argument(0)?]);
    }
    if let DataType::DateTime64(..) = call.data_type(0)? {
        call.expect_count(1..=2)?;
        let seconds =
            convert(call.invoke("toUnixTimestamp64Second", [call.argument(0)?])?, &DataType::decimal_of_width(8, 0))?;
        return convert(seconds, &DataType::UINT32);
    }
    convert(call.invoke("toDateTime", call.arguments().to_vec())?, &DataType::UINT32)
}

/// A day that the result cannot hold is an error, and does not wrap around.
fn seconds_of_days() -> Kernel {
    const LAST_DAY: u32 = u32::MAX / SECONDS_PER_DAY as u32;
    let kernel = Kernel::new(DataType::UINT32, |args| {
        let days = args.numbers::<i32>(0);
        if days.iter().fold(0, |last, &day| last.max(day as u32)) > LAST_DAY {
            let error =
                error!(ValueIsOutOfRangeOfDataType, "only a date from 1970 to 2106-02-07 has a Unix time of 32 bits");
            return Err(error.with_hint("write toUnixTimestamp64Second(toDateTime64(date, 0, 'UTC'))"));
        }
        Ok(map(days, |day| day as u32 * SECONDS_PER_DAY as u32).into())
    });
    kernel.casting([DataType::Date32]).monotonic(true)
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
    let per_day = SECONDS_PER_DAY * 10i64.pow(scale.into());
    let first = Date::RANGE.0.saturating_mul(per_day);
    let end = (Date::RANGE.1 + 1).saturating_mul(per_day);
    let last = if end == i64::MAX { end } else { end - 1 };
    let clamped = move |ticks: i64| ticks.max(first).min(last);
    Ok(Kernel::new(result, move |args| Ok(map(args.numbers(0), clamped).into()))
        .casting([DataType::INT64])
        .can_fail(false))
}
