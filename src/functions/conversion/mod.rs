//! Conversions between types. The work is done by [`expr::cast`].

pub mod named;
mod unfit;

use base::Result;
use column::time::Date;
use column::{DataType, Scalar, Value};
use expr::cast::CastMode;
use expr::{Call, Expr, Function, Kernel, scalar};

use crate::binding::only;
use crate::time::{in_zone, zone_argument};

pub const FUNCTIONS: &[Function] = &[
    CAST,
    INTERNAL_CAST,
    ACCURATE_CAST,
    ACCURATE_CAST_OR_NULL,
    ACCURATE_CAST_OR_DEFAULT,
    TO_STRING,
    TO_LOW_CARDINALITY,
];

/// Converts the values that are not NULL, keeping `Nullable` and `LowCardinality` as a function does. The NULL of a
/// `Variant` or `Dynamic` becomes a default.
pub fn convert(value: Expr, to: &DataType) -> Result<Expr> {
    if value.data_type().value_type().plain() == *to {
        return Ok(value);
    }
    let to = if value.data_type().is_nullable() && !value.data_type().is_mixed() { to.nullable() } else { to.clone() };
    let is_low_cardinality = matches!(value.data_type(), DataType::LowCardinality(_));
    value.cast(&if is_low_cardinality { to.low_cardinality() } else { to })
}

/// The type that the second argument names. A time that names no zone keeps that of the first argument.
fn target(call: &Call) -> Result<DataType> {
    let named = call.registry.data_type(&call.constant_text(1)?)?;
    let zone = call.types()[0].value_type().zone();
    Ok(if named.zone().is_some_and(|zone| zone.name().is_none()) { in_zone(&named, zone) } else { named })
}

fn cast_in_mode(call: &Call, mode: CastMode, keeps_nullable: bool) -> Result<Expr> {
    call.expect_count(2..=2)?;
    let is_nullable = mode == CastMode::AccurateOrNull || keeps_nullable && call.types()[0].is_nullable();
    let to = if is_nullable { target(call)?.nullable() } else { target(call)? };
    if mode == CastMode::AccurateOrNull && !to.is_nullable() {
        base::bail!(IllegalTypeOfArgument, "function {} cannot give {to}, which cannot be Nullable", call.name());
    }
    let value = match mode {
        // Text that cannot be read is NULL in a Nullable type, whatever the settings.
        CastMode::Plain if to.is_nullable() && call.types()[0].value_type().is_string() => call.argument(0)?,
        CastMode::Plain => unfit::by_settings(call, call.argument(0)?, &to)?,
        _ => without_finer_places(call.argument(0)?, &to)?,
    };
    value.cast_with(&to, mode)
}

/// Even an accurate cast may drop the places of a second that its type lacks.
fn without_finer_places(value: Expr, to: &DataType) -> Result<Expr> {
    match (value.data_type().value_type(), to.value_type()) {
        (&DataType::DateTime64(scale, zone), to) if to.zone().is_some() => {
            convert(value, &DataType::DateTime64(scale.min(to.scale()), zone))
        }
        _ => Ok(value),
    }
}

/// Converts a value to the named type. Integers wrap around, and fractions are cut off.
/// Example: `CAST(300, 'UInt8')` gives `44`.
#[scalar(name = "CAST", any_case, takes_nulls)]
fn cast(call: &Call) -> Result<Expr> {
    cast_in_mode(call, CastMode::Plain, call.settings.cast_keep_nullable)
}

/// Like `CAST`, whatever the setting `cast_keep_nullable` says.
/// Example: `_CAST('12', 'Int8')` gives `12`.
#[scalar(name = "_CAST", any_case, takes_nulls)]
fn internal_cast(call: &Call) -> Result<Expr> {
    cast_in_mode(call, CastMode::Plain, false)
}

/// Like `CAST`, but fails where the type cannot hold the value.
/// Example: `accurateCast(200, 'UInt8')` gives `200`.
#[scalar(takes_nulls)]
fn accurate_cast(call: &Call) -> Result<Expr> {
    cast_in_mode(call, CastMode::Accurate, call.settings.cast_keep_nullable)
}

/// Like `accurateCast`, but gives NULL where that fails.
/// Example: `accurateCastOrNull(300, 'UInt8') IS NULL` gives `1`.
#[scalar(takes_nulls)]
fn accurate_cast_or_null(call: &Call) -> Result<Expr> {
    cast_in_mode(call, CastMode::AccurateOrNull, false)
}

/// Like `accurateCast`, but gives the third argument, or else the type's default, where that fails.
/// Example: `accurateCastOrDefault(300, 'UInt8', 7)` gives `7`.
#[scalar(takes_nulls)]
fn accurate_cast_or_default(call: &Call) -> Result<Expr> {
    call.expect_count(2..=3)?;
    or_default(call, &target(call)?, call.arguments().get(2))
}

/// What a conversion that fails gives. For a Date32, that is 1900-01-01.
fn zero(data_type: &DataType) -> Expr {
    let value = match data_type {
        DataType::Date32 => Value::Int(Date::new(1900, 1, 1).to_days().into()),
        other => other.default_value(),
    };
    Scalar::new(value, data_type.clone()).into()
}

/// The first argument converted exactly, or else `fallback`.
fn or_default(call: &Call, to: &DataType, fallback: Option<&Expr>) -> Result<Expr> {
    let value = without_finer_places(call.argument(0)?, to)?;
    let converted = value.cast_with(&to.nullable(), CastMode::AccurateOrNull)?;
    if call.settings.cast_keep_nullable && call.types()[0].is_nullable() && fallback.is_none() {
        return Ok(converted);
    }
    let fallback = match fallback {
        Some(fallback) => fallback.clone().cast_with(to, CastMode::Accurate)?,
        None => zero(to),
    };
    call.invoke("ifNull", [converted, fallback])
}

/// The text of any value. A time is shown in the zone that a second argument names.
/// Example: `toString(toDateTime(0), 'Asia/Tokyo')` gives `1970-01-01 09:00:00`.
#[scalar(takes_mixed)]
fn to_string(call: &Call) -> Result<Expr> {
    call.expect_count(1..=if call.data_type(0)?.zone().is_some() { 2 } else { 1 })?;
    if call.count() == 2 && call.constant(1).is_none() {
        return in_each_zone(call);
    }
    let shown = in_zone(&call.types()[0], zone_argument(call, 1)?);
    convert(convert(call.argument(0)?, &shown)?, &DataType::String)
}

/// `toString` with a zone for each row.
fn in_each_zone(call: &Call) -> Result<Expr> {
    call.expect(1, "a string", DataType::is_string)?;
    let scale = call.types()[0].scale();
    let kernel = Kernel::new(DataType::String, move |args| {
        let mut texts = column::StringsBuilder::default();
        for (ticks, name) in crate::loops::widen(args.flat(0)).into_iter().zip(args.strings(1).iter()) {
            let zone = column::time::Zone::named(&String::from_utf8_lossy(name))?.rules();
            texts.push_with(|out| text::write_date_time(ticks, scale, zone, out));
        }
        Ok(texts.finish().into())
    });
    kernel.bind(call.name(), call.arguments().to_vec())
}

/// The value under the type name `LowCardinality`.
/// Example: `toTypeName(toLowCardinality('a'))` gives `LowCardinality(String)`.
#[scalar(takes_nulls)]
fn to_low_cardinality(call: &Call) -> Result<Expr> {
    let value = only(call)?;
    let low = value.data_type().low_cardinality();
    value.cast(&low)
}
