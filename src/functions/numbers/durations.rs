//! Numbers of seconds as people write them.

use base::{Error, Result, bail, error};
use column::{DataType, Scalar};
use expr::function::row::Output;
use expr::{Call, Function, Kernel, scalar};
use text::{ToText, parse_decimal};

pub const FUNCTIONS: &[Function] = &[FORMAT_READABLE_TIME_DELTA, PARSE_TIME_DELTA, PARSE_ISO8601_DURATION];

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

/// The position of the second in [`DURATIONS`].
const SECOND: usize = 5;

fn spell_duration(seconds: f64, units: &[(&str, &str, u64)]) -> String {
    let sign = if seconds < 0.0 { "-" } else { "" };
    // Beyond this a float has no whole seconds, so the shorter units would be noise.
    if seconds.is_finite() && seconds.abs() >= 2f64.powi(53) {
        let (name, _, length) = units[0];
        return format!("{sign}{} {name}s", Scalar::float((seconds.abs() / (length as f64 / 1e9)).floor()).to_text());
    }
    let Some(mut rest) = parse_decimal(seconds.abs().to_string().as_bytes(), 38, 9) else {
        return Scalar::float(seconds).to_text();
    };
    let mut parts = Vec::new();
    for &(name, _, length) in units {
        let count = rest / i128::from(length);
        rest %= i128::from(length);
        if count > 0 || parts.is_empty() && (name == "second" || name == units[units.len() - 1].0) {
            parts.push(format!("{count} {name}{}", if count == 1 { "" } else { "s" }));
        }
    }
    let last = parts.pop().unwrap_or_default();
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
        .get(longest..=unit(2)?.unwrap_or(if longest > SECOND { DURATIONS.len() - 1 } else { SECOND }))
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
    add_durations(text.trim().trim_end_matches('.'), &[' ', ',', ';', ':', '+', '-'], &seconds_of)
        .ok_or_else(|| not_a_duration(&text))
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
