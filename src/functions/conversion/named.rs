//! The conversions that are named after their type, such as `toInt8`, each in four forms.

use base::Result;
use column::time::{Date, Zone};
use column::{DataType, Scalar};
use expr::cast::CastMode;
use expr::{Call, Expr, Function, scalar};

use super::{convert, or_default, unfit, zero};
use crate::table::rewrite;
use crate::time::{in_zone, zone_argument};

/// Each row is a type, the arguments that follow the value, a sample value, and the type's zero.
macro_rules! conversions {
    ($($type:literal $more:literal $sample:literal $zero:literal;)+) => {
        pub const FUNCTIONS: &[Function] = &[$(
            rewrite(
                concat!("to", $type),
                concat!("Converts a value to ", $type, ".\nExample: `to", $type, "('", $sample, "'", $more, ")` gives `", $sample, "`."),
                |call| plain(call, $type),
            ).takes_mixed(),
            rewrite(
                concat!("to", $type, "OrNull"),
                concat!("Reads a string as ", $type, ", or gives NULL.\nExample: `to", $type, "OrNull('?'", $more, ") IS NULL` gives `1`."),
                |call| or_null(call, $type),
            ),
            rewrite(
                concat!("to", $type, "OrZero"),
                concat!("Reads a string as ", $type, ", or gives zero.\nExample: `to", $type, "OrZero('?'", $more, ")` gives `", $zero, "`."),
                |call| null_to_zero(call, or_null(call, $type)?),
            ),
            rewrite(
                concat!("to", $type, "OrDefault"),
                concat!("Converts a value to ", $type, ", or gives the last argument or zero.\nExample: `to", $type, "OrDefault('?'", $more, ")` gives `", $zero, "`."),
                |call| with_default(call, $type),
            ).takes_nulls(),
        )+];
    };
}

conversions! {
    "UInt8" "" "12" "0"; "UInt16" "" "12" "0"; "UInt32" "" "12" "0"; "UInt64" "" "12" "0"; "UInt128" "" "12" "0";
    "Int8" "" "-12" "0"; "Int16" "" "-12" "0"; "Int32" "" "-12" "0"; "Int64" "" "-12" "0"; "Int128" "" "-12" "0";
    "UInt256" "" "12" "0"; "Int256" "" "-12" "0"; "Decimal256" ", 2" "1.25" "0";
    "Float32" "" "1.5" "0"; "Float64" "" "1.5" "0"; "BFloat16" "" "1.5" "0";
    "Decimal32" ", 2" "1.25" "0"; "Decimal64" ", 2" "1.25" "0"; "Decimal128" ", 2" "1.25" "0";
    "Date" "" "2024-03-09" "1970-01-01";
    "Date32" "" "1924-03-09" "1900-01-01";
    "DateTime" ", 'UTC'" "2024-03-09 13:47:05" "1970-01-01 00:00:00";
    "DateTime64" ", 1, 'UTC'" "2024-03-09 13:47:05.5" "1970-01-01 00:00:00.0";
    "Time" "" "13:47:05" "00:00:00"; "Time64" ", 1" "13:47:05.5" "00:00:00.0";
    "UUID" "" "61f0c404-5cb3-11e7-907b-a6006ad3dba0" "00000000-0000-0000-0000-000000000000";
    "IPv4" "" "192.0.2.1" "0.0.0.0";
    "IPv6" "" "2001:db8::1" "::";
}

pub const OTHERS: &[Function] = &[
    rewrite("toBool", "Converts a value to Bool.\nExample: `toBool('yes')` gives `true`.", |call| plain(call, "Bool"))
        .takes_mixed(),
    rewrite("DATE", "The same as `toDate`.\nExample: `date('2024-03-09')` gives `2024-03-09`.", |call| {
        plain(call, "Date")
    })
    .any_case(),
    rewrite(
        "toDateTime32",
        "The same as `toDateTime`.\nExample: `toDateTime32(0, 'UTC')` gives `1970-01-01 00:00:00`.",
        |call| call.expect_each(1.., "a string", DataType::is_string).and_then(|()| plain(call, "DateTime")),
    ),
    TO_FIXED_STRING,
];

/// The type that a call asks for, the zone that it names, and how many of its arguments that took.
fn target(call: &Call, name: &str) -> Result<(DataType, Option<Zone>, usize)> {
    let is_given = |index: usize, test: fn(&DataType) -> bool| {
        call.types().get(index).is_some_and(|given| test(given.value_type()))
    };
    let may_have_scale = name.ends_with("Time64") || name == "DateTime" && !call.name().ends_with("OrDefault");
    let has_scale = name.starts_with("Decimal") || may_have_scale && is_given(1, DataType::is_integer);
    let scale = has_scale.then(|| call.constant_integer(1)).transpose()?;
    let named = match (name, scale) {
        ("DateTime", Some(0)) | (_, None) => DataType::parse(name)?,
        ("DateTime", Some(scale)) => DataType::parse(&format!("DateTime64({scale})"))?,
        (_, Some(scale)) => DataType::parse(&format!("{name}({scale})"))?,
    };
    let next = 1 + usize::from(has_scale);
    let has_zone = named.is_date_or_time() && is_given(next, DataType::is_string);
    let zone = if has_zone { zone_argument(call, next)? } else { None };
    let own_zone = call.data_type(0)?.value_type().zone();
    Ok((in_zone(&named, zone.or(own_zone)), zone, next + usize::from(has_zone)))
}

fn plain(call: &Call, name: &str) -> Result<Expr> {
    if name == "Time" && call.settings.use_legacy_to_time {
        return call.forward("toTimeWithFixedDate");
    }
    let (to, zone, count) = target(call, name)?;
    call.expect_count(count..=count)?;
    let given = &call.types()[0];
    if let Some(zone) = zone.filter(|_| to.is_date() && given.is_number()) {
        // A small number counts days, in which the zone plays no part.
        let value = call.argument(0)?;
        let most_days = if to == DataType::Date { u16::MAX.into() } else { Date::RANGE.1 };
        let is_time = call.invoke("greater", [value.clone(), Scalar::integer(most_days.into()).into()])?;
        let of_time = convert(convert(value.clone(), &DataType::DateTime(zone))?, &to)?;
        return Expr::conditional(vec![(is_time, of_time)], convert(value, &to)?);
    }
    let seen_as = in_zone(given, zone.filter(|_| to.is_date()));
    convert(unfit::by_settings(call, convert(call.argument(0)?, &seen_as)?, &to)?, &to)
}

fn or_null(call: &Call, name: &str) -> Result<Expr> {
    let (to, _, count) = target(call, name)?;
    call.expect_count(count..=count)?;
    let takes_integers = call.name().ends_with("OrNull") && to.is_date_or_time() && to != DataType::Date32;
    call.expect(0, "a string", |given| given.is_string() || takes_integers && given.is_integer())?;
    call.argument(0)?.cast_with(&to.nullable(), CastMode::AccurateOrNull)
}

/// Gives zero where `read` is NULL though the first argument is not.
pub(super) fn null_to_zero(call: &Call, read: Expr) -> Result<Expr> {
    let zero = zero(read.data_type().value_type());
    let text = call.argument(0)?;
    let value = call.invoke("ifNull", [read, zero])?;
    match text.data_type().is_nullable() {
        true => Expr::conditional(vec![(text.is_null(), Scalar::null().into())], value),
        false => Ok(value),
    }
}

fn with_default(call: &Call, name: &str) -> Result<Expr> {
    let (to, _, count) = target(call, name)?;
    call.expect_count(count..=count + 1)?;
    or_default(call, &to, call.arguments().get(count))
}

/// Pads a string with zero bytes to the given length.
/// Example: `length(toFixedString('ab', 4))` gives `4`.
#[scalar]
fn to_fixed_string(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    call.expect(0, "a string", DataType::is_string)?;
    let to = DataType::parse(&format!("FixedString({})", call.constant_integer(1)?))?;
    convert(call.argument(0)?, &to)
}
