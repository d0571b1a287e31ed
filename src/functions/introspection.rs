//! Functions that tell of a value's type, or that serve to test queries.

use base::{Code, Error, Result};
use column::{DataType, Scalar};
use expr::{Call, Expr, Function, Kernel, scalar};

use crate::nulls::only;

pub const FUNCTIONS: &[Function] = &[
    TO_TYPE_NAME,
    MATERIALIZE,
    IDENTITY,
    IGNORE,
    IS_CONSTANT,
    DEFAULT_VALUE_OF_ARGUMENT_TYPE,
    DEFAULT_VALUE_OF_TYPE_NAME,
    THROW_IF,
];

/// The name of the argument's type.
/// Example: `toTypeName(256)` gives `UInt16`.
#[scalar(takes_nulls)]
fn to_type_name(call: &Call) -> Result<Expr> {
    Ok(Scalar::string(only(call)?.data_type().to_string()).into())
}

/// The argument as a full column, even if it is constant.
/// Example: `isConstant(materialize(1))` gives `0`.
#[scalar(takes_nulls, volatile)]
fn materialize(call: &Call) -> Result<Kernel> {
    Ok(Kernel::new(only(call)?.data_type().clone(), |args| Ok(args.flat(0).clone())).can_fail(false))
}

/// The argument, hidden from indexes.
/// Example: `identity(42)` gives `42`.
#[scalar(takes_nulls)]
fn identity(call: &Call) -> Result<Kernel> {
    Ok(Kernel::new(only(call)?.data_type().clone(), |args| Ok(args.column(0).clone())).can_fail(false))
}

/// Computes its arguments and gives 0.
/// Example: `ignore(1, 'a')` gives `0`.
#[scalar(takes_nulls)]
fn ignore(_: &Call) -> Result<Kernel> {
    Ok(Kernel::new(DataType::UINT8, |args| Ok(DataType::UINT8.default_column(args.rows()))).can_fail(false))
}

/// Tells whether the argument is known before any row is read.
/// Example: `isConstant(1 + 1)` gives `1`.
#[scalar(takes_nulls)]
fn is_constant(call: &Call) -> Result<Expr> {
    Ok(Expr::truth(only(call)?.as_constant().is_some()))
}

fn default_of(data_type: &DataType) -> Expr {
    Scalar::new(data_type.default_value(), data_type.clone()).into()
}

/// The default value of the argument's type.
/// Example: `defaultValueOfArgumentType(toDate('2024-03-09'))` gives `1970-01-01`.
#[scalar(takes_nulls)]
fn default_value_of_argument_type(call: &Call) -> Result<Expr> {
    Ok(default_of(only(call)?.data_type()))
}

/// The default value of the named type.
/// Example: `defaultValueOfTypeName('Array(Int8)')` gives `[]`.
#[scalar]
fn default_value_of_type_name(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    Ok(default_of(&DataType::parse(&call.constant_text(0)?)?))
}

/// Fails, with the message in the second argument, if the first is true in any row. Otherwise gives 0.
/// Example: `throwIf(1 > 2, 'impossible')` gives `0`.
#[scalar]
fn throw_if(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    call.argument(0)?.expect_condition()?;
    let message =
        if call.count() == 2 { call.constant_text(1)? } else { "the condition of throwIf is true".to_owned() };
    Ok(Kernel::new(DataType::UINT8, move |args| match args.truth(0) {
        holds if holds.any() => Err(Error::new(Code::FunctionThrowIfValueIsNonZero, &message)),
        never => Ok(never.into()),
    }))
}
