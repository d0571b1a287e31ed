//! Sizes, amounts and durations as people write them, and bars to chart numbers with.

use base::{Error, Result, bail, error};
use column::text::{Printer, Style, parse_decimal, parse_float};
use column::{DataType, Scalar};
use expr::function::row::Output;
use expr::{Call, Expr, Function, Kernel, scalar};

use crate::conversion::convert;

pub const FUNCTIONS: &[Function] = &[
    FORMAT_READABLE_SIZE,
    FORMAT_READABLE_DECIMAL_SIZE,
    FORMAT_READABLE_QUANTITY,
    PARSE_READABLE_SIZE,
    PARSE_READABLE_SIZE_OR_NULL,
    PARSE_READABLE_SIZE_OR_ZERO,
    FORMAT_READABLE_TIME_DELTA,
    PARSE_TIME_DELTA,
    PARSE_ISO8601_DURATION,
    TO_DECIMAL_STRING,
    BAR,
];

const BINARY: [&str; 9] = [" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", " ZiB", " YiB"];
const DECIMAL: [&str; 9] = [" B", " KB", " MB", " GB", " TB", " PB", " EB", " ZB", " YB"];

fn in_units(mut number: f64, places: Option<u8>, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while unit + 1 < units.len() && number.abs() >= step {
        (number, unit) = (number / step, unit + 1);
    }
    fixed(number, places.unwrap_or(2).into()) + units[unit]
}

/// A tie goes away from zero.
fn fixed(number: f64, places: usize) -> String {
    let is_tie = (number * 2f64.powi(places as i32 + 1)).fract() == 0.0
        && (number * 10f64.powi(places as i32)).fract().abs() == 0.5;
    format!("{:.places$}", if is_tie { number * (1.0 + f64::EPSILON) } else { number }).to_lowercase()
}

/// A number of bytes in units of 1024, with two or the given number of places.
/// Example: `formatReadableSize(1536)` gives `1.50 KiB`.
#[scalar(aliases = "FORMAT_BYTES")]
fn format_readable_size(bytes: f64, places: Option<u8>) -> String {
    in_units(bytes, places, 1024.0, &BINARY)
}

/// Like `formatReadableSize`, in units of 1000.
/// Example: `formatReadableDecimalSize(1536, 1)` gives `1.5 KB`.
#[scalar]
fn format_readable_decimal_size(bytes: f64, places: Option<u8>) -> String {
    in_units(bytes, places, 1000.0, &DECIMAL)
}

/// A number in thousands, millions and so on.
/// Example: `formatReadableQuantity(2500000)` gives `2.50 million`.
#[scalar]
fn format_readable_quantity(number: f64, places: Option<u8>) -> String {
    const UNITS: &str = ", thousand, million, billion, trillion, quadrillion, quintillion, sextillion, septillion, \
        octillion, nonillion, decillion";
    in_units(number, places, 1000.0, &Vec::from_iter(UNITS.split(',')))
}

/// The bytes in a size with a unit, rounded up.
/// Example: `parseReadableSize('1.5 KiB')` gives `1536`.
#[scalar]
fn parse_readable_size(text: &[u8]) -> Result<u64> {
    parse_readable_size_or_null(text)
        .ok_or_else(|| error!(CannotParseText, "`{:.100}` is not a size", String::from_utf8_lossy(text)))
}

/// Like `parseReadableSize`, or else NULL.
/// Example: `parseReadableSizeOrNull('1 mile') IS NULL` gives `1`.
#[scalar]
fn parse_readable_size_or_null(text: &[u8]) -> Option<u64> {
    let (number, unit) = text.split_at(text.iter().rposition(|byte| !byte.is_ascii_alphabetic())? + 1);
    let factor = |units: &[&str], step: f64| {
        units
            .iter()
            .position(|known| known.as_bytes()[1..].eq_ignore_ascii_case(unit))
            .map(|power| step.powi(power as i32))
    };
    let bytes = parse_float::<f64>(number.trim_ascii_end())? * factor(&BINARY, 1024.0).or(factor(&DECIMAL, 1000.0))?;
    (0.0..=u64::MAX as f64).contains(&bytes).then_some(bytes.ceil() as u64)
}

/// Like `parseReadableSize`, or else 0.
/// Example: `parseReadableSizeOrZero('big')` gives `0`.
#[scalar]
fn parse_readable_size_or_zero(text: &[u8]) -> u64 {
    parse_readable_size_or_null(text).unwrap_or(0)
}

/// Each unit of time with its short names, and its nanoseconds. A month has 30.5 days and a year 365.
const DURATIONS: [(&str, &str, u64); 9] = [
    ("year", "yr y", 365 * 86_400 * 1_000_000_000),
    ("month", "mo", 61 * 43_200 * 1_000_000_000),
    ("day", "d", 86_400 * 1_000_000_000),
    ("hour", "hr h", 3600 * 1_000_000_000),
    ("minute", "min m", 60 * 1_000_000_000),
    ("second", "sec s", 1_000_000_000),
    ("millisecond", "millisec ms", 1_000_000),
    ("microsecond", "microsec μs µs us", 1000),
    ("nanosecond", "nanosec nsec ns", 1),
];

fn spell_duration(seconds: f64, units: &[(&str, &str, u64)]) -> String {
    let exact = parse_decimal(format!("{}", seconds.abs()).as_bytes(), 38, 9).filter(|_| seconds.abs() < 1e25);
    let Some(mut rest) = exact else { return Scalar::float(seconds).to_text() };
    let mut parts = Vec::new();
    for &(name, _, length) in units {
        let count = rest / i128::from(length);
        rest %= i128::from(length);
        if count > 0 || parts.is_empty() && (name == "second" || name == units[units.len() - 1].0) {
            parts.push(format!("{count} {name}{}", if count == 1 { "" } else { "s" }));
        }
    }
    let (sign, last) = (if seconds < 0.0 { "-" } else { "" }, parts.pop().unwrap_or_default());
    if parts.is_empty() { format!("{sign}{last}") } else { format!("{sign}{} and {last}", parts.join(", ")) }
}

/// A number of seconds in words. Further arguments name the longest and the shortest unit to use.
/// Example: `formatReadableTimeDelta(3725)` gives `1 hour, 2 minutes and 5 seconds`.
#[scalar]
fn format_readable_time_delta(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=3)?;
    let per_second =
        match call.expect(0, "a number", |given| given.is_number() || matches!(given, DataType::Interval(_)))? {
            DataType::Interval(unit) if unit.counts_months() => 1e9 / (unit.length() as f64 * DURATIONS[1].2 as f64),
            DataType::Interval(unit) => 1e9 / unit.length() as f64,
            _ => 1.0,
        };
    let unit = |index: usize| match if index < call.count() { call.constant_text(index)? } else { String::new() } {
        name if name.is_empty() => Ok(None),
        name => match DURATIONS.iter().position(|unit| name.strip_suffix('s') == Some(unit.0)) {
            None => bail!(BadArguments, "`{name}` is not a unit of time, such as 'hours'"),
            known => Ok(known),
        },
    };
    let longest = unit(1)?.unwrap_or(0);
    let units = DURATIONS
        .get(longest..=unit(2)?.unwrap_or(if longest > 5 { DURATIONS.len() - 1 } else { 5 }))
        .filter(|units| !units.is_empty());
    let units = units.ok_or_else(|| error!(BadArguments, "the shortest unit is longer than the longest"))?;
    let kernel = Kernel::new(DataType::String, move |args| {
        String::collect(args.rows(), |row| spell_duration(args.numbers::<f64>(0)[row] / per_second, units))
    });
    Ok(kernel.casting([DataType::FLOAT64]).can_fail(false))
}

/// Adds up numbers that are each followed by a unit, with `separators` between them.
fn add_durations(mut text: &str, separators: &[char], seconds_of: &dyn Fn(&str) -> Option<f64>) -> Option<f64> {
    let mut total = None;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit() && letter != '.')?);
        let rest = rest.trim_start_matches(' ');
        let (unit, rest) = rest.split_at(rest.find(|letter: char| !letter.is_alphabetic()).unwrap_or(rest.len()));
        *total.get_or_insert(0.0) += number.parse::<f64>().ok()? * seconds_of(unit)?;
        let rest = rest.trim_start_matches(separators);
        text = rest.strip_prefix("and ").unwrap_or(rest);
    }
    total
}

fn not_a_duration(text: &str) -> Error {
    error!(BadArguments, "`{text:.100}` is not a duration")
}

/// The seconds in a duration that is written with units.
/// Example: `parseTimeDelta('1h 2 minutes, 5s')` gives `3725`.
#[scalar]
fn parse_time_delta(text: &[u8]) -> Result<f64> {
    let seconds_of = |name: &str| {
        let is_named = |long: &str, short: &str| {
            [name, name.trim_end_matches('s')].contains(&long) || short.split(' ').any(|own| own == name)
        };
        let known =
            DURATIONS.iter().chain([&("week", "w", 7 * DURATIONS[2].2)]).find(|unit| is_named(unit.0, unit.1)).copied();
        known.map(|unit| unit.2 as f64 / 1e9)
    };
    let text = String::from_utf8_lossy(text);
    add_durations(text.trim(), &[' ', ',', ';', ':', '+', '-'], &seconds_of).ok_or_else(|| not_a_duration(&text))
}

/// The seconds in a duration of ISO 8601, without years and months.
/// Example: `parseISO8601Duration('P1DT0.5S')` gives `86400.5`.
#[scalar(name = "parseISO8601Duration")]
fn parse_iso8601_duration(text: &[u8]) -> Result<f64> {
    let text = String::from_utf8_lossy(text);
    let part = |text: &str, units: &[(&str, f64)]| match text {
        "" => Some(0.0),
        _ => add_durations(text, &[], &|name| units.iter().find(|unit| unit.0 == name).map(|unit| unit.1)),
    };
    let seconds = text.strip_prefix('P').filter(|rest| !rest.is_empty() && !rest.ends_with('T')).and_then(|rest| {
        let (days, time) = rest.split_once('T').unwrap_or((rest, ""));
        Some(part(days, &[("W", 604_800.0), ("D", 86_400.0)])? + part(time, &[("H", 3600.0), ("M", 60.0), ("S", 1.0)])?)
    });
    seconds.ok_or_else(|| not_a_duration(&text))
}

/// A number with exactly so many decimal places.
/// Example: `toDecimalString(2.5, 3)` gives `2.500`.
#[scalar(any_case)]
fn to_decimal_string(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    call.expect(1, "a UInt8", |given| *given == DataType::UINT8)?;
    let is_float = call.expect(0, "a number", DataType::is_number)?.is_float();
    let (number, given) = if is_float {
        (convert(call.argument(0)?, &DataType::FLOAT64)?, DataType::FLOAT64)
    } else {
        (call.forward("round")?, call.types()[0].clone())
    };
    let kernel = Kernel::new(DataType::String, move |args| {
        let printer = Printer::new(&given, args.flat(0), Style::Raw);
        Result::<String>::collect(args.rows(), |row| {
            let places @ ..=77 = usize::from(args.numbers::<u8>(1)[row]) else {
                bail!(ArgumentOutOfBound, "a number has at most 77 places")
            };
            if is_float {
                return Ok(fixed(args.numbers(0)[row], places));
            }
            let text = String::from_utf8_lossy(&printer.text(row)).into_owned();
            let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
            Ok(if places == 0 { whole.to_owned() } else { format!("{whole}.{fraction:0<places$}") })
        })
    });
    kernel.bind(call.name(), vec![number, call.argument(1)?])
}

/// A bar that shows where a number lies between two bounds, at most 80 or a given number of characters wide.
/// Example: `bar(5, 0, 10, 5)` gives `██▌`.
#[scalar]
fn bar(number: f64, least: f64, greatest: f64, width: Option<f64>, out: &mut Vec<u8>) -> Result<()> {
    let width @ 1.0..=1000.0 = width.unwrap_or(80.0) else {
        bail!(ArgumentOutOfBound, "a bar is 1 to 1000 characters wide")
    };
    let share = if number <= least || number.is_nan() {
        0.0
    } else if number >= greatest {
        1.0
    } else {
        (number - least) / (greatest - least)
    };
    let eighths = (share * width * 8.0) as usize;
    out.extend("█".repeat(eighths / 8).bytes().chain(["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8].bytes()));
    Ok(())
}
