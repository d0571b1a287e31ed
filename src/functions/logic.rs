//! Logical operators and conditionals. None raises an error from a branch that is not taken.

use base::{Result, bail};
use column::{DataType, Scalar};
use expr::{Call, Expr, Function, Kernel, scalar};

pub const FUNCTIONS: &[Function] = &[AND, OR, NOT, XOR, IF, MULTI_IF, CASE_WITH_EXPRESSION];

fn conditions(call: &Call) -> Result<Vec<Expr>> {
    call.arguments().iter().map(|argument| argument.expect_condition().map(|()| argument.clone())).collect()
}

/// The AND operator: false if any argument is, or else NULL if any is.
/// Example: `and(1, NULL, 0)` gives `0`.
#[scalar(takes_nulls, any_case)]
fn and(call: &Call) -> Result<Expr> {
    call.expect_count(2..)?;
    conditions(call).map(Expr::and)
}

/// The OR operator: true if any argument is, or else NULL if any is.
/// Example: `or(0, NULL, 2)` gives `1`.
#[scalar(takes_nulls, any_case)]
fn or(call: &Call) -> Result<Expr> {
    call.expect_count(2..)?;
    conditions(call).map(Expr::or)
}

/// The NOT operator.
/// Example: `not(5)` gives `0`.
#[scalar(any_case)]
fn not(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    Ok(conditions(call)?.remove(0).negated())
}

/// Tells whether an odd number of the arguments are true.
/// Example: `xor(1, 2, 0)` gives `0`.
#[scalar]
fn xor(call: &Call) -> Result<Kernel> {
    call.expect_count(2..)?;
    conditions(call)?;
    let result = if call.types().contains(&DataType::Bool) { DataType::Bool } else { DataType::UINT8 };
    let kernel = Kernel::new(result, |args| {
        Ok(args.columns()[1..].iter().fold(args.truth(0), |odd, next| odd.xor(&next.truth())).into())
    });
    Ok(kernel.can_fail(false))
}

/// The second argument where the first is true, and the third where it is false or NULL.
/// Example: `if(1 > 2, 'yes', 'no')` gives `no`.
#[scalar(takes_nulls, any_case)]
fn r#if(call: &Call) -> Result<Expr> {
    call.expect_count(3..=3)?;
    let [then, otherwise] = [1, 2].map(|index| call.types()[index].value_type());
    if then == otherwise || !then.is_string() || !otherwise.is_string() {
        return multi_if(call);
    }
    // Unlike a cast, this keeps the zero bytes that a FixedString ends in.
    let whole = |index: usize| match call.types()[index].value_type() {
        DataType::FixedString(_) => call.invoke("concat", [call.argument(index)?, Scalar::string("").into()]),
        _ => call.argument(index),
    };
    call.invoke("multiIf", [call.argument(0)?, whole(1)?, whole(2)?])
}

/// Takes conditions and their values in turn, and gives the value of the first that holds, or else the last argument.
/// Example: `multiIf(0, 'a', 1, 'b', 'c')` gives `b`.
#[scalar(takes_nulls, aliases = "caseWithoutExpression caseWithoutExpr")]
fn multi_if(call: &Call) -> Result<Expr> {
    branches(call, call.arguments(), Ok)
}

/// `CASE x WHEN a THEN b ... ELSE c END`, with the arguments in that order.
/// Example: `caseWithExpression(2, 1, 'one', 2, 'two', 'many')` gives `two`.
#[scalar(takes_nulls, aliases = "caseWithExpr")]
fn case_with_expression(call: &Call) -> Result<Expr> {
    let subject = call.argument(0)?;
    branches(call, &call.arguments()[1..], |case| {
        call.invoke(
            if case.data_type().is_nullable() { "isNotDistinctFrom" } else { "equals" },
            [subject.clone(), case],
        )
    })
}

fn branches(call: &Call, arguments: &[Expr], test: impl Fn(Expr) -> Result<Expr>) -> Result<Expr> {
    let (pairs @ [_, ..], [otherwise]) = arguments.as_chunks::<2>() else {
        bail!(
            NumberOfArgumentsDoesntMatch,
            "function {} takes pairs of a case and its value, and one more value",
            call.name()
        );
    };
    let conditions = pairs.iter().map(|[case, _]| test(case.clone())).collect::<Result<_>>()?;
    choice(call, conditions, pairs.iter().map(|[_, value]| value).chain([otherwise]).cloned().collect())
}

/// The value of the first condition that holds, or else the one further value. They need have no common type.
pub fn choice(call: &Call, conditions: Vec<Expr>, values: Vec<Expr>) -> Result<Expr> {
    let mut values = Expr::generalized(values, call.settings)?;
    let otherwise = values.remove(conditions.len());
    Expr::conditional(conditions.into_iter().zip(values).collect(), otherwise)
}
