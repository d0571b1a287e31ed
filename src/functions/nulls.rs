//! Functions that look at NULL.

use base::{Result, bail};
use column::kernels::choose;
use column::{DataType, Scalar};
use expr::{Call, Expr, Function, Kernel, scalar};

use crate::binding::only;

pub const FUNCTIONS: &[Function] = &[
    IS_NULL,
    IS_NOT_NULL,
    IS_NULLABLE,
    IS_ZERO_OR_NULL,
    COALESCE,
    IF_NULL,
    NULL_IF,
    ASSUME_NOT_NULL,
    TO_NULLABLE,
    FIRST_NON_DEFAULT,
];

/// `x IS NULL`.
/// Example: `isNull(NULL)` gives `1`.
#[scalar(takes_nulls, any_case)]
fn is_null(call: &Call) -> Result<Expr> {
    only(call).map(Expr::is_null)
}

/// `x IS NOT NULL`.
/// Example: `isNotNull(0)` gives `1`.
#[scalar(takes_nulls)]
fn is_not_null(call: &Call) -> Result<Expr> {
    Ok(only(call)?.is_null().negated())
}

/// Tells whether the argument's type can hold NULL.
/// Example: `isNullable(toNullable(1))` gives `1`.
#[scalar(takes_nulls)]
fn is_nullable(call: &Call) -> Result<Expr> {
    let value = only(call)?;
    Ok(Expr::truth(value.data_type().is_nullable() && !value.data_type().is_mixed()))
}

/// Tells whether a number is zero or NULL.
/// Example: `isZeroOrNull(NULL)` gives `1`.
#[scalar(takes_nulls)]
fn is_zero_or_null(call: &Call) -> Result<Kernel> {
    only(call)?.expect_condition()?;
    Ok(Kernel::new(DataType::UINT8, |args| Ok(args.truth(0).not().into())).can_fail(false))
}

/// The first argument that is not NULL.
/// Example: `coalesce(NULL, 2, 3)` gives `2`.
#[scalar(takes_nulls, any_case)]
fn coalesce(call: &Call) -> Result<Expr> {
    let mut candidates =
        Vec::from_iter(call.arguments().iter().filter(|given| !given.data_type().is_nothing()).cloned());
    if let Some(certain) = candidates.iter().position(|candidate| !candidate.data_type().is_nullable()) {
        candidates.truncate(certain + 1);
    }
    let last = candidates.pop().unwrap_or_else(|| Scalar::null().into());
    if candidates.is_empty() {
        return Ok(last);
    }
    let present = candidates.iter().map(|candidate| call.invoke("assumeNotNull", [candidate.clone()]));
    let values = present.chain([Ok(last)]).collect::<Result<_>>()?;
    crate::logic::choice(call, candidates.into_iter().map(|candidate| candidate.is_null().negated()).collect(), values)
}

/// The first argument, or the second where that is NULL.
/// Example: `ifNull(NULL, 'none')` gives `none`.
#[scalar(takes_nulls, any_case, aliases = "nvl")]
fn if_null(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    coalesce(call)
}

/// The first argument, or NULL where it equals the second.
/// Example: `nullIf(1, 1) IS NULL` gives `1`.
#[scalar(takes_nulls, any_case)]
fn null_if(call: &Call) -> Result<Expr> {
    let is_equal = call.invoke("equals", call.arguments().to_vec())?;
    Expr::conditional(vec![(is_equal, Scalar::null().into())], call.argument(0)?)
}

/// The value in a type that cannot hold NULL, which becomes the type's default.
/// Example: `toTypeName(assumeNotNull(toNullable(1)))` gives `UInt8`.
#[scalar(takes_nulls)]
fn assume_not_null(call: &Call) -> Result<Expr> {
    let value = only(call)?;
    if !value.data_type().is_nullable() || value.data_type().is_mixed() {
        return Ok(value);
    }
    let plain = value.data_type().value_type().clone();
    let result =
        if matches!(value.data_type(), DataType::LowCardinality(_)) { plain.low_cardinality() } else { plain.clone() };
    let kernel = Kernel::new(result, move |args| {
        if plain.is_nothing() {
            bail!(IllegalColumn, "NULL has no value that could be assumed");
        }
        let nullable = args.flat(0).as_nullable();
        Ok(choose(&nullable.valid, &nullable.values, &plain.default_column(args.rows())))
    });
    Ok(kernel.can_fail(value.data_type().is_nothing()).taking_nulls().call(call.name(), vec![value]))
}

/// The value in a type that can hold NULL.
/// Example: `toTypeName(toNullable(1))` gives `Nullable(UInt8)`.
#[scalar(takes_nulls)]
fn to_nullable(call: &Call) -> Result<Expr> {
    let value = only(call)?;
    let nullable = value.data_type().nullable();
    if !nullable.is_nullable() {
        return Err(call.wrong_type(0, "of a type that can be Nullable"));
    }
    value.cast(&nullable)
}

/// The first argument that is neither NULL nor the default of its type.
/// Example: `firstNonDefault(NULL, 0, 5)` gives `5`.
#[scalar(takes_nulls)]
fn first_non_default(call: &Call) -> Result<Expr> {
    call.expect_count(1..)?;
    let result = column::common_type(call.types())?;
    let default = Expr::from(Scalar::new(result.default_value(), result.clone()));
    let branch = |value: &Expr| {
        let own = Scalar::new(value.data_type().default_value(), value.data_type().plain());
        let is_default = value.clone().cast(&own.data_type)?.is_same_as(own.into());
        Ok((is_default.negated(), value.clone().cast(&result)?))
    };
    Expr::conditional(call.arguments().iter().map(branch).collect::<Result<_>>()?, default)
}
