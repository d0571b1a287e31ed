//! The least and greatest of several values.

use base::Result;
use column::kernels::{Comparison, RowComparator, SortOrder, choose, compare};
use column::{Column, DataType, Mask, Primitive, Scalar, common_type};
use expr::cast::{CastMode, cast};
use expr::{Call, Expr, Function, Kernel, scalar};

pub const FUNCTIONS: &[Function] = &[LEAST, GREATEST, MIN2, MAX2, CLAMP];

/// The least argument that is not NULL.
/// Example: `least(3, NULL, 2)` gives `2`.
#[scalar(any_case, takes_nulls)]
fn least(call: &Call) -> Result<Kernel> {
    extreme(call, Comparison::Less)
}

/// The greatest argument that is not NULL.
/// Example: `greatest('a', 'b')` gives `b`.
#[scalar(any_case, takes_nulls)]
fn greatest(call: &Call) -> Result<Kernel> {
    extreme(call, Comparison::Greater)
}

fn extreme(call: &Call, comparison: Comparison) -> Result<Kernel> {
    call.expect_count(1..)?;
    let has_64_bits = |given: &DataType| given.value_type().primitive().is_some_and(|stored| stored.bytes() == 8);
    let are_integers = call.types().iter().all(|given| given.value_type().is_integer());
    let common = match common_type(call.types()) {
        Err(_)
            if are_integers
                || call.types().iter().any(|given| {
                    given.value_type().with_128_bits().as_ref().unwrap_or(given.value_type()).is_decimal()
                }) =>
        {
            crate::arrays::lookup_type(call.types())?
        }
        common => common?,
    };
    // The lesser of a UInt64 and an Int64 fits the one, and the greater the other.
    let result = match common.primitive() {
        Some(Primitive::Int128) if are_integers && call.types().iter().all(has_64_bits) => {
            DataType::Number(Primitive::integer(comparison == Comparison::Less, 8))
        }
        _ => common.clone(),
    };
    // A decimal beside an integer keeps its type.
    let (result, can_fail) = match call.types() {
        [decimal, other] | [other, decimal] if decimal.is_decimal() && other.is_integer() => (decimal.clone(), true),
        [DataType::Bool, DataType::Bool] => (DataType::UINT8, false),
        _ => (result, false),
    };
    // Of two zeros, ClickHouse gives the second, and of more the first.
    let beats = match comparison {
        Comparison::Less if call.count() == 2 && common.is_float() => Comparison::LessOrEquals,
        Comparison::Greater if call.count() == 2 && common.is_float() => Comparison::GreaterOrEquals,
        strict => strict,
    };
    let is_nested = common.element().is_some() || !common.value_type().fields().is_empty();
    let casts = vec![common.clone(); call.count()];
    let keeps_nulls = call.settings.least_greatest_legacy_null_behavior;
    let kernel = Kernel::new(result.clone(), move |args| {
        let better = |best: Column, next: &Column| {
            let held = best.without_nulls();
            let new = next.without_nulls();
            let wins = if is_nested {
                let order = SortOrder { descending: comparison == Comparison::Greater, nulls_first: false };
                let rows = RowComparator::new([(&new, &held, order)]);
                Mask::from_fn(new.len(), |row| rows.compare(row, row).is_lt())
            } else {
                compare(beats, &new, &held).or(&compare(Comparison::NotEquals, &held, &held))
            };
            if keeps_nulls {
                let wins = next.validity().iter().fold(wins, |wins, valid| wins.or(&valid.not()));
                return choose(&best.validity().iter().fold(wins, |wins, valid| wins.and(valid)), next, &best);
            }
            let wins = best.validity().iter().fold(wins, |wins, valid| wins.or(&valid.not()));
            choose(&next.validity().iter().fold(wins, |wins, valid| wins.and(valid)), next, &best)
        };
        cast(&args.columns()[1..].iter().fold(args.column(0).clone(), better), &common, &result, CastMode::Plain)
    });
    Ok(kernel.casting(casts).can_fail(can_fail))
}

/// The lesser of two numbers, as a float.
/// Example: `min2(1, 2.5)` gives `1`.
#[scalar(any_case)]
fn min2(left: f64, right: f64) -> f64 {
    if left < right { left } else { right }
}

/// The greater of two numbers, as a float.
/// Example: `max2(1, 2.5)` gives `2.5`.
#[scalar(any_case)]
fn max2(left: f64, right: f64) -> f64 {
    if left > right { left } else { right }
}

/// A value, held between two bounds.
/// Example: `clamp(15, 1, 10)` gives `10`.
#[scalar]
fn clamp(call: &Call) -> Result<Expr> {
    call.expect_count(3..=3)?;
    let is_reversed = call.invoke("greater", call.arguments()[1..].to_vec())?;
    let refusal =
        call.invoke("throwIf", [is_reversed, Scalar::string("the lower bound of clamp is above the upper").into()])?;
    let held = call.invoke("least", [call.invoke("greatest", call.arguments()[..2].to_vec())?, call.argument(2)?])?;
    let is_truth = call.types().iter().all(|own| *own.value_type() == DataType::Bool);
    let held = if is_truth { call.invoke("toBool", [held])? } else { held };
    let is_known = Expr::and(call.arguments().iter().map(|argument| argument.clone().is_null().negated()));
    let otherwise = if call.arguments().iter().any(|own| own.data_type().is_nullable()) {
        Scalar::null().into()
    } else {
        held.clone()
    };
    Expr::conditional(vec![(Expr::and([refusal.negated(), is_known]), held)], otherwise)
}
