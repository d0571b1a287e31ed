//! The comparison operators. Each brings its two sides to one layout without changing any answer, and leaves a
//! column bare where the other side is constant, so that indexes can prune by it.

use std::cmp::Ordering;

use base::{Code, Result, bail};
use column::kernels::Comparison;
use column::{Column, DataType, Primitive, Scalar, Value, common_type, power_of_ten};
use expr::cast::{CastMode, cast, unpadded};
use expr::{Call, Expr, Function, Kernel, scalar};

use crate::arithmetic::elementwise::elements;
use crate::arrays::lookup_type;
use crate::conversion::convert;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    IS_NOT_DISTINCT_FROM, IS_DISTINCT_FROM;
    /// The `=` operator.
    /// Example: `equals(1, 1.0)` gives `1`.
    "equals" => rewrite(operator);
    /// The `!=` operator.
    /// Example: `notEquals('a', 'b')` gives `1`.
    "notEquals" => rewrite(operator);
    /// The `<` operator.
    /// Example: `less(-1, 18446744073709551615)` gives `1`.
    "less" => rewrite(operator);
    /// The `<=` operator.
    /// Example: `lessOrEquals((1, 'b'), (1, 'a'))` gives `0`.
    "lessOrEquals" => rewrite(operator);
    /// The `>` operator.
    /// Example: `greater(toDate('2024-03-01'), '2024-02-29')` gives `1`.
    "greater" => rewrite(operator);
    /// The `>=` operator.
    /// Example: `greaterOrEquals(2, 2.5)` gives `0`.
    "greaterOrEquals" => rewrite(operator);
};

fn operator(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    let comparison = Comparison::from_name(call.name()).expect("the table has only comparisons");
    compare(call, comparison, call.argument(0)?, call.argument(1)?)
}

/// The `<=>` operator: like `=`, but NULL equals NULL and nothing else.
/// Example: `isNotDistinctFrom(NULL, NULL)` gives `1`.
#[scalar(takes_nulls)]
fn is_not_distinct_from(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    let (left, right) = (call.argument(0)?, call.argument(1)?);
    let is_tuple = |side: &DataType| matches!(side, DataType::Tuple(_));
    if call.types().iter().all(is_tuple) && call.types()[0].fields().len() == call.types()[1].fields().len() {
        let pairs = elements(call, &left)?.into_iter().zip(elements(call, &right)?);
        return Ok(Expr::and(
            pairs.map(|pair| call.invoke(call.name(), <[_; 2]>::from(pair))).collect::<Result<Vec<_>>>()?,
        ));
    }
    if let Ok(common) = common_type(call.types()) {
        return Ok(left.cast(&common)?.is_same_as(right.cast(&common)?));
    }
    let both_null = Expr::and([left.clone().is_null(), right.clone().is_null()]);
    call.invoke("ifNull", [compare(call, Comparison::Equals, left, right)?, both_null])
}

/// The opposite of `isNotDistinctFrom`.
/// Example: `isDistinctFrom(1, NULL)` gives `1`.
#[scalar(takes_nulls)]
fn is_distinct_from(call: &Call) -> Result<Expr> {
    call.invoke("isNotDistinctFrom", call.arguments().to_vec()).map(Expr::negated)
}

fn compare(call: &Call, comparison: Comparison, left: Expr, right: Expr) -> Result<Expr> {
    let left_type = left.data_type().value_type().plain();
    let right_type = right.data_type().value_type().plain();
    let is_text = |side: &Expr| side.constant_value().is_some_and(|value| value.as_bytes().is_some());
    if left_type.is_nothing() || right_type.is_nothing() {
        return Ok(Scalar::null().into());
    }
    // These types have their own overloads, which the elements of tuples have not been through.
    if [&left_type, &right_type].iter().any(|side| side.is_256_bit() || side.is_mixed()) {
        return call.invoke(comparison.name(), [left, right]);
    }
    if left.as_constant().is_some() && (right.as_constant().is_none() || is_text(&left) && !right_type.is_string()) {
        return compare(call, comparison.flipped(), right, left);
    }
    if let (DataType::Tuple(_), DataType::Tuple(_)) = (&left_type, &right_type) {
        return tuples(call, comparison, left, right);
    }
    if matches!(left_type, DataType::AggregateFunction(_)) {
        bail!(IllegalTypeOfArgument, "the states of aggregate functions cannot be compared");
    }
    if left_type.is_clock() && right_type.is_date_or_time() || left_type.is_date_or_time() && right_type.is_clock() {
        bail!(IllegalTypeOfArgument, "{left_type} cannot be compared with {right_type}");
    }
    if left_type == right_type {
        return Ok(Expr::compare(comparison, left, right));
    }
    if is_text(&right) && right_type.is_string() && left_type != DataType::String {
        return with_text(call, comparison, left, right);
    }
    if left_type.zone().is_some() && right_type.is_date() && right.as_constant().is_some() {
        let midnight = DataType::DateTime64(0, common_type([&left_type, &right_type])?.zone().unwrap_or_default());
        return compare(call, comparison, left, convert(right, &midnight)?);
    }
    let is_numeric_type = |side: &DataType| {
        side.is_number()
            || side.zone().is_some()
            || side.is_clock()
            || matches!(side, DataType::Enum(_) | DataType::Ipv4)
    };
    let is_numeric = is_numeric_type(&left_type) && is_numeric_type(&right_type);
    if (is_numeric || left_type.is_date() && right_type.is_date())
        && let Some(bound) = right.as_constant()
        && let Some(result) = with_bound(comparison, &left, bound)
    {
        return Ok(result);
    }
    let common = match is_numeric {
        true => common_number(&left_type, &right_type),
        false
            if left_type.is_date() != right_type.is_date()
                && (is_numeric_type(&left_type) || is_numeric_type(&right_type))
                && !(left_type.is_date_or_time() && right_type.is_date_or_time()) =>
        {
            bail!(IllegalTypeOfArgument, "{left_type} cannot be compared with {right_type}")
        }
        // The last Date lies beyond the last DateTime.
        false => match common_or_wider(&left_type, &right_type)? {
            DataType::DateTime(zone) => Some(DataType::DateTime64(0, zone)),
            common => Some(common),
        },
    };
    match common {
        Some(common) => Ok(Expr::compare(comparison, convert(left, &common)?, convert(right, &common)?)),
        None => Ok(Expr::compare(comparison, difference(left, right), Scalar::float(0.0).into())),
    }
}

/// Arrays of signed and unsigned integers meet in a wider type than any other function would give.
fn common_or_wider(left: &DataType, right: &DataType) -> Result<DataType> {
    common_type([left, right]).or_else(|refusal| {
        let (DataType::Array(left), DataType::Array(right)) = (left, right) else { return Err(refusal) };
        match lookup_type([&**left, &**right]) {
            Ok(float) if float.value_type().is_float() => {
                bail!(NotImplemented, "comparing arrays of {left} and of {right} is not implemented; cast one of them")
            }
            Ok(integer) => Ok(DataType::array(integer)),
            Err(_) => common_or_wider(left, right).map(DataType::array),
        }
    })
}

/// The type in which two numbers compare exactly, if there is one. A decimal meets a float as a float.
fn common_number(left: &DataType, right: &DataType) -> Option<DataType> {
    let as_number = |side: &DataType| match side {
        DataType::Decimal { .. } => Some(side.clone()),
        DataType::DateTime64(scale, _) | DataType::Time64(scale) => Some(DataType::decimal_of_width(8, *scale)),
        _ => side.primitive().map(DataType::Number),
    };
    if left.zone().is_some() && right.zone().is_some() {
        return common_type([left, right]).ok();
    }
    let (left, right) = (as_number(left)?, as_number(right)?);
    let has_float = left.is_float() || right.is_float();
    let has_decimal = left.is_decimal() || right.is_decimal();
    common_type([&left, &right]).ok().or_else(|| match (has_float, has_decimal) {
        (true, true) => Some(DataType::FLOAT64),
        (false, true) => Some(DataType::decimal_of_width(16, left.scale().max(right.scale()))),
        _ => None,
    })
}

/// A float with the sign of the exact difference of two numbers that no type holds both of.
fn difference(left: Expr, right: Expr) -> Expr {
    let whole = |value| {
        if let Value::Float(float) = value {
            if float < 0.0 { Value::Int(float as i128) } else { Value::from(float as u128) }
        } else {
            value
        }
    };
    let kernel = Kernel::new(DataType::FLOAT64, move |args| {
        let floats = |column: &Column| {
            let from = DataType::Number(column.as_numbers().primitive());
            cast(column, &from, &DataType::FLOAT64, CastMode::Plain)
        };
        let (lefts, rights) = (floats(args.flat(0))?, floats(args.flat(1))?);
        let sign = |(row, (left, right)): (usize, (&f64, &f64))| match left == right {
            // Only where rounding made them equal do the exact values matter.
            true => f64::from(whole(args.flat(0).value(row)).cmp(&whole(args.flat(1).value(row))) as i8),
            false => left - right,
        };
        Ok(lefts.values().iter().zip(rights.values()).enumerate().map(sign).collect())
    });
    kernel.can_fail(false).call("exactDifference", vec![left, right])
}

/// Compares with a constant number by moving that into the type of `left`.
fn with_bound(comparison: Comparison, left: &Expr, bound: &Scalar) -> Option<Expr> {
    use Comparison::*;
    let data_type = left.data_type().value_type();
    let primitive =
        data_type.primitive().filter(|primitive| !primitive.is_float() && *primitive != Primitive::UInt128)?;
    let (floor, is_exact) = floor_in_scale(bound, data_type.scale())?;
    let (least, greatest) = primitive.range();
    let never = (Less, least);
    let always = (GreaterOrEquals, least);
    let (comparison, value) = match comparison {
        _ if is_exact && (least..=greatest).contains(&floor) => (comparison, floor),
        Equals => never,
        NotEquals => always,
        _ if floor < least => {
            if comparison.holds(Ordering::Greater) {
                always
            } else {
                never
            }
        }
        Less | LessOrEquals => (LessOrEquals, floor.min(greatest)),
        Greater | GreaterOrEquals => (Greater, floor.min(greatest)),
    };
    // An enum or Bool has no name for most numbers.
    let is_named = matches!(data_type, DataType::Enum(_) | DataType::Bool);
    let data_type = if is_named { DataType::Number(primitive) } else { data_type.clone() };
    let data_type = if bound.data_type.is_nullable() { data_type.nullable() } else { data_type };
    Some(Expr::compare(comparison, left.clone(), Scalar::new(Value::Int(value), data_type).into()))
}

/// The greatest integer with `scale` decimal places that is not above a number, and whether it is equal to it.
fn floor_in_scale(number: &Scalar, scale: u8) -> Option<(i128, bool)> {
    let own_scale = number.data_type.value_type().scale();
    let factor = power_of_ten(scale.abs_diff(own_scale));
    match number.value {
        Value::Int(scaled) if own_scale <= scale => Some((scaled.checked_mul(factor)?, true)),
        Value::Int(scaled) => Some((scaled.div_euclid(factor), scaled % factor == 0)),
        Value::Float(float) => {
            let nearest = Some((float * factor as f64).round()).filter(|nearest| nearest.abs() < 1e15)?;
            let ordering = (nearest / factor as f64).partial_cmp(&float)?;
            Some((nearest as i128 - i128::from(ordering.is_gt()), ordering.is_eq()))
        }
        _ => None,
    }
}

/// Reads a constant string as a value of the other side's kind.
fn with_text(call: &Call, comparison: Comparison, left: Expr, text: Expr) -> Result<Expr> {
    let bytes = text.constant_value().and_then(Value::as_bytes).unwrap_or_default();
    let own = left.data_type().value_type().plain();
    let read_as = match &own {
        DataType::FixedString(length) => {
            let mut padded = unpadded(bytes).to_vec();
            // A longer string is greater than any that it begins with, just as if those were padded further.
            padded.resize(padded.len().max(*length as usize), 0);
            let data_type = DataType::FixedString(padded.len() as u32);
            return Ok(Expr::compare(comparison, left, Scalar::new(Value::Bytes(padded), data_type).into()));
        }
        DataType::Enum(members)
            if members.number_of(bytes).is_none()
                && comparison == comparison.flipped()
                && !call.settings.validate_enum_literals_in_operators =>
        {
            // No member has this name, so compare with a number that no member can have.
            return compare(call, comparison, left, Scalar::float(0.5).into());
        }
        DataType::Date | DataType::Date32 if bytes.contains(&b':') => {
            bail!(TypeMismatch, "{text} has a time of day, so it cannot be compared with a {own}")
        }
        DataType::Date => DataType::Date32,
        DataType::DateTime(zone) => DataType::DateTime64(0, *zone),
        DataType::Number(primitive) if own.is_integer() && primitive.bytes() < 16 => {
            DataType::Number(Primitive::Int128)
        }
        _ => own.clone(),
    };
    let value = convert(text.clone(), &read_as)?.evaluate().map_err(|error| match error.code() {
        Code::CannotParseText | Code::CannotParseDate | Code::CannotParseDatetime => {
            base::error!(TypeMismatch, "cannot read {text} as {own}, to compare it")
        }
        _ => error,
    })?;
    compare(call, comparison, left, value.into())
}

/// Tuples compare element by element, so that a NULL matters only where it could change the answer.
fn tuples(call: &Call, comparison: Comparison, left: Expr, right: Expr) -> Result<Expr> {
    let (lefts, rights) = (elements(call, &left)?, elements(call, &right)?);
    if lefts.len() != rights.len() {
        bail!(IllegalTypeOfArgument, "tuples of {} and {} elements cannot be compared", lefts.len(), rights.len());
    }
    let pair = |comparison, index: usize| compare(call, comparison, lefts[index].clone(), rights[index].clone());
    let each = || (0..lefts.len()).map(|index| pair(comparison, index)).collect::<Result<Vec<_>>>();
    let Some(last) = lefts.len().checked_sub(1) else { return Ok(Expr::truth(comparison.holds(Ordering::Equal))) };
    match comparison {
        Comparison::Equals => each().map(Expr::and),
        Comparison::NotEquals => each().map(Expr::or),
        _ => {
            let strict = if comparison.holds(Ordering::Less) { Comparison::Less } else { Comparison::Greater };
            (0..last).rev().try_fold(pair(comparison, last)?, |rest, index| {
                Ok(Expr::or([pair(strict, index)?, Expr::and([pair(Comparison::Equals, index)?, rest])]))
            })
        }
    }
}
