//! The arithmetic operators. Both sides are cast to one type first, so there is a kernel for each type, and
//! none for each pair.

mod decimal;
mod division;
pub mod elementwise;
mod times;

use base::{Error, Result, error};
use column::{DataType, Native, Primitive, Scalar, with_integer, with_width};
use expr::{Call, Expr, Function, Instruction, Kernel, scalar};

use crate::binding::is_unsigned;
use crate::loops::{map, reinterpret, zip};

pub const FUNCTIONS: &[Function] = &[
    PLUS,
    MINUS,
    MULTIPLY,
    DIVIDE,
    NEGATE,
    ABS,
    division::INT_DIV,
    division::INT_DIV_OR_ZERO,
    division::MODULO,
    division::MODULO_LEGACY,
    division::MODULO_OR_ZERO,
    division::POSITIVE_MODULO,
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    Plus,
    Minus,
    Multiply,
    Divide,
}

impl Operator {
    fn instruction(self) -> Instruction {
        [Instruction::Add, Instruction::Subtract, Instruction::Multiply, Instruction::Divide][self as usize]
    }
}

/// The `+` operator. It adds numbers, or tuples and arrays of them, and moves a date or time forward.
/// Example: `plus(255, 1)` gives `256`.
/// Example: `toDate('2024-01-31') + INTERVAL 1 MONTH` gives `2024-02-29`.
#[scalar(aliases = "vectorSum")]
fn plus(call: &Call) -> Result<Expr> {
    apply(call, Operator::Plus)
}

/// The `-` operator. Between two dates it gives days, and between two times seconds.
/// Example: `minus(1, 3)` gives `-2`.
/// Example: `toDate('2024-03-01') - toDate('2024-02-01')` gives `29`.
#[scalar(aliases = "vectorDifference")]
fn minus(call: &Call) -> Result<Expr> {
    apply(call, Operator::Minus)
}

/// The `*` operator. Of two tuples it gives the dot product.
/// Example: `multiply(toDecimal32(1.5, 1), 3)` gives `4.5`.
/// Example: `(1, 2) * 3` gives `(3,6)`.
#[scalar(aliases = "tupleMultiplyByNumber")]
fn multiply(call: &Call) -> Result<Expr> {
    match call.types() {
        [DataType::Tuple(_), DataType::Tuple(_)] => call.forward("dotProduct"),
        _ => apply(call, Operator::Multiply),
    }
}

/// The `/` operator, which gives a float unless it divides decimals.
/// Example: `divide(7, 2)` gives `3.5`.
#[scalar(aliases = "tupleDivideByNumber")]
fn divide(call: &Call) -> Result<Expr> {
    apply(call, Operator::Divide)
}

fn apply(call: &Call, operator: Operator) -> Result<Expr> {
    call.expect_count(2..=2)?;
    let (left, right) = (&call.types()[0], &call.types()[1]);
    if call.types().iter().any(|side| matches!(side, DataType::AggregateFunction(_))) {
        return with_states(call, operator);
    }
    if matches!(operator, Operator::Plus | Operator::Minus)
        && let Some(result) = times::apply(call, operator)?
    {
        return Ok(result);
    }
    if let Some(result) = elementwise::apply(call)? {
        return Ok(result);
    }
    let (left_primitive, right_primitive) = operands(call)?;
    let has_float = left.is_float() || right.is_float();
    let kernel = if (left.is_decimal() || right.is_decimal()) && !has_float {
        decimal::kernel(operator, left, right)?
    } else if has_float || operator == Operator::Divide {
        floats(operator)
    } else {
        let is_signed = operator == Operator::Minus || left_primitive.is_signed() || right_primitive.is_signed();
        let result = Primitive::integer(is_signed, next_width(left_primitive.bytes().max(right_primitive.bytes())));
        integers(operator, result, DataType::Number(result))
    };
    let result = kernel.bind(call.name(), call.arguments().to_vec())?;
    // Floats widen as integers do, which only a `BFloat16` is narrow enough to show.
    let is_narrow = has_float && operator != Operator::Divide && left.width().max(right.width()) == Some(2);
    if is_narrow { crate::conversion::convert(result, &DataType::FLOAT32) } else { Ok(result) }
}

/// The sum of two states of an aggregate function merges them, and a multiple merges one with itself.
fn with_states(call: &Call, operator: Operator) -> Result<Expr> {
    let state = usize::from(call.types()[0].is_integer());
    let (DataType::AggregateFunction(stored), other) = (&call.types()[state], &call.types()[1 - state]) else {
        return Err(mismatch(call));
    };
    let states = match operator {
        Operator::Plus if call.types()[state] == *other => call.forward("array")?,
        Operator::Multiply if is_unsigned(other) => {
            call.invoke("arrayWithConstant", [call.argument(1 - state)?, call.argument(state)?])?
        }
        _ => return Err(mismatch(call)),
    };
    call.invoke("arrayReduce", [Scalar::string(format!("{}MergeState", stored.name)).into(), states])
}

/// What the two sides are stored as, if they are numbers.
fn operands(call: &Call) -> Result<(Primitive, Primitive)> {
    let number = |side: &DataType| side.primitive().filter(|_| side.is_number() || *side == DataType::Ipv4);
    number(&call.types()[0]).zip(number(&call.types()[1])).ok_or_else(|| mismatch(call))
}

fn mismatch(call: &Call) -> Error {
    let (left, right) = (&call.types()[0], &call.types()[1]);
    error!(IllegalTypeOfArgument, "function {} cannot be applied to {left} and {right}", call.name())
}

/// A result is twice as wide as its operands, up to 64 bits.
fn next_width(bytes: usize) -> usize {
    if bytes < 8 { 2 * bytes } else { bytes }
}

fn floats(operator: Operator) -> Kernel {
    let kernel = Kernel::new(DataType::FLOAT64, move |args| {
        Ok(match operator {
            Operator::Plus => zip(args, |left: f64, right| left + right).into(),
            Operator::Minus => zip(args, |left: f64, right| left - right).into(),
            Operator::Multiply => zip(args, |left: f64, right| left * right).into(),
            Operator::Divide => zip(args, |left: f64, right| left / right).into(),
        })
    });
    kernel.casting([DataType::FLOAT64, DataType::FLOAT64]).can_fail(false).compiled_as(operator.instruction())
}

/// Integers wrap around, which gives the same bits with a sign as without.
fn integers(operator: Operator, primitive: Primitive, result: DataType) -> Kernel {
    let kernel = Kernel::new(result, move |args| {
        Ok(with_width!(primitive, T => match operator {
            Operator::Plus => reinterpret(zip(args, T::wrapping_add), primitive),
            Operator::Minus => reinterpret(zip(args, T::wrapping_sub), primitive),
            _ => reinterpret(zip(args, T::wrapping_mul), primitive),
        }))
    });
    kernel
        .casting([DataType::Number(primitive), DataType::Number(primitive)])
        .can_fail(false)
        .compiled_as(operator.instruction())
}

/// The unary `-` operator.
/// Example: `negate(5)` gives `-5`.
#[scalar(aliases = "tupleNegate")]
fn negate(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    if let Some(result) = elementwise::apply(call)? {
        return Ok(result);
    }
    let given = call.expect(0, "a number", |given| given.is_number() || matches!(given, DataType::Interval(_)))?;
    let result = match given.primitive() {
        Some(unsigned) if unsigned.is_unsigned() => {
            DataType::Number(Primitive::integer(true, next_width(unsigned.bytes())))
        }
        _ => given.clone(),
    };
    let kernel = Kernel::new(result.clone(), |args| {
        let numbers = args.flat(0).as_numbers();
        Ok(match numbers.primitive() {
            Primitive::Float32 => map(numbers.values(), |value: f32| -value).into(),
            Primitive::Float64 => map(numbers.values(), |value: f64| -value).into(),
            integer => with_width!(integer, T => reinterpret(map(numbers.bits(), T::wrapping_neg), integer)),
        })
    });
    kernel.casting([result]).can_fail(false).bind(call.name(), call.arguments().to_vec())
}

/// The magnitude of a number. That of an integer is unsigned, so it always fits.
/// Example: `abs(-128)` gives `128`.
#[scalar(any_case)]
fn abs(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let given = call.expect(0, "a number", DataType::is_number)?;
    let result = match given.primitive() {
        Some(integer) if given.is_integer() => DataType::Number(Primitive::integer(false, integer.bytes())),
        _ => given.clone(),
    };
    let stored = result.primitive();
    let kernel = Kernel::new(result, move |args| {
        let numbers = args.flat(0).as_numbers();
        Ok(match numbers.primitive() {
            Primitive::Float32 => map(numbers.values(), f32::abs).into(),
            Primitive::Float64 => map(numbers.values(), f64::abs).into(),
            unsigned if unsigned.is_unsigned() => args.flat(0).clone(),
            signed => with_integer!(signed, T => {
                let magnitudes = map(numbers.values(), |value: T| T::from_i128(value.to_i128().wrapping_abs()));
                reinterpret(magnitudes, stored.unwrap_or(signed))
            }),
        })
    });
    Ok(kernel.can_fail(false))
}
