//! Whole quotients and remainders.

use base::{Result, bail};
use column::{Column, DataType, Native, Primitive, with_integer, with_one_of};
use expr::cast::{CastMode, cast};
use expr::{Args, Call, Expr, Instruction, Kernel, scalar};
use num_traits::{CheckedRem, PrimInt};

use super::{decimal, elementwise, next_width, operands};
use crate::conversion::convert;
use crate::divisor::Divisor;
use crate::loops::{map, reinterpret, zip, zip_checked};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Quotient,
    Remainder,
    PositiveRemainder,
}

/// Divides and drops the fraction; the `DIV` operator.
/// Example: `intDiv(-7, 2)` gives `-3`.
#[scalar(aliases = "tupleIntDivByNumber")]
fn int_div(call: &Call) -> Result<Expr> {
    divide(call, Part::Quotient, false)
}

/// Like `intDiv`, but gives 0 where that fails.
/// Example: `intDivOrZero(7, 0)` gives `0`.
#[scalar(aliases = "tupleIntDivOrZeroByNumber")]
fn int_div_or_zero(call: &Call) -> Result<Expr> {
    divide(call, Part::Quotient, true)
}

/// The `%` operator. The remainder has the sign of the dividend.
/// Example: `modulo(-7, 3)` gives `-1`.
#[scalar(aliases = "mod tupleModuloByNumber")]
fn modulo(call: &Call) -> Result<Expr> {
    divide(call, Part::Remainder, false)
}

/// Like `modulo`, but a remainder of integers is no wider than the divisor, and so may wrap around.
/// Example: `moduloLegacy(-150, 200)` gives `106`.
#[scalar]
fn modulo_legacy(call: &Call) -> Result<Expr> {
    let remainder = call.forward("modulo")?;
    if !call.types().iter().all(DataType::is_integer) {
        return Ok(remainder);
    }
    let (left, right) = operands(call)?;
    convert(remainder, &DataType::Number(Primitive::integer(left.is_signed() || right.is_signed(), right.bytes())))
}

/// Like `modulo`, but gives 0 where that fails.
/// Example: `moduloOrZero(7, 0)` gives `0`.
#[scalar]
fn modulo_or_zero(call: &Call) -> Result<Expr> {
    divide(call, Part::Remainder, true)
}

/// The remainder that is never negative.
/// Example: `positiveModulo(-7, 3)` gives `2`.
#[scalar(any_case, aliases = "pmod positive_modulo tuplePositiveModuloByNumber")]
fn positive_modulo(call: &Call) -> Result<Expr> {
    divide(call, Part::PositiveRemainder, false)
}

fn divide(call: &Call, part: Part, or_zero: bool) -> Result<Expr> {
    call.expect_count(2..=2)?;
    if let Some(result) = elementwise::apply(call)? {
        return Ok(result);
    }
    let (left_type, right_type) = (&call.types()[0], &call.types()[1]);
    let (left, right) = match (left_type.primitive(), right_type.primitive()) {
        (Some(left), Some(right))
            if part != Part::Quotient
                && left_type.is_date_or_time()
                && left_type.scale() == 0
                && (right_type.is_integer() || right_type.is_float()) =>
        {
            (left, right)
        }
        _ => operands(call)?,
    };
    let has_float = left.is_float() || right.is_float();
    let has_decimal = left_type.is_decimal() || right_type.is_decimal();
    let working = match () {
        _ if has_float => DataType::FLOAT64,
        _ if has_decimal => DataType::decimal_of_width(16, left_type.scale().max(right_type.scale())),
        _ => DataType::Number(working_integer(left, right, call.constant(1).and_then(|value| value.as_int()))),
    };
    let result = match part {
        Part::Quotient => {
            let bytes = left_type.width().unwrap_or(left.bytes());
            DataType::Number(Primitive::integer(left.is_signed() || right.is_signed(), bytes))
        }
        _ if has_float => DataType::FLOAT64,
        _ if has_decimal => decimal::result_type(left_type, right_type, working.scale())?,
        Part::Remainder if left.is_signed() => DataType::Number(Primitive::integer(true, next_width(right.bytes()))),
        _ => DataType::Number(Primitive::integer(false, right.bytes())),
    };
    let stored = |data_type: &DataType| data_type.primitive().unwrap_or(Primitive::Int128);
    let (from, to) = (stored(&working), stored(&result));
    let is_by_positive =
        !has_float && call.constant(1).and_then(|value| value.as_int()).is_some_and(|divisor| divisor > 0);
    let is_safe = or_zero || has_float && part != Part::Quotient || is_by_positive;
    let instruction = match part {
        Part::Quotient if is_by_positive => Some(Instruction::Divide),
        Part::Remainder if is_by_positive => Some(Instruction::Remainder),
        _ => None,
    };
    let kernel = Kernel::new(result, move |args| {
        let values = match from {
            Primitive::Float64 => floats(args, part, or_zero, to)?,
            _ => by_constant(args, part)
                .or_else(|| of_small_naturals(args, part, or_zero))
                .map_or_else(|| with_integer!(from, T => integers::<T>(args, part, or_zero)), Ok)?,
        };
        cast(&values, &DataType::Number(from), &DataType::Number(to), CastMode::Plain)
    });
    kernel
        .casting([working.clone(), working])
        .can_fail(!is_safe)
        .compiled_as(instruction)
        .bind(call.name(), call.arguments().to_vec())
}

/// An integer type that holds both sides.
fn working_integer(left: Primitive, right: Primitive, divisor: Option<i128>) -> Primitive {
    if divisor.is_some_and(|divisor| (left.range().0..=left.range().1).contains(&divisor)) {
        return left;
    }
    let is_signed = left.is_signed() || right.is_signed();
    let bytes = |side: Primitive| if is_signed && side.is_unsigned() { 2 * side.bytes() } else { side.bytes() };
    Primitive::integer(is_signed, bytes(left).max(bytes(right)))
}

fn floats(args: &Args, part: Part, or_zero: bool, result: Primitive) -> Result<Column> {
    let pairs = args.numbers::<f64>(0).iter().zip(args.numbers::<f64>(1));
    if part != Part::Quotient {
        let remainder = if part == Part::Remainder { float_remainder } else { f64::rem_euclid };
        return Ok(pairs.map(|(&left, &right)| remainder(left, right)).collect());
    }
    let allowed = result.range().0 as f64..=result.range().1 as f64;
    let quotient = |(left, right): (&f64, &f64)| match (left / right).trunc() {
        quotient if allowed.contains(&quotient) => Ok(quotient),
        _ if or_zero => Ok(0.0),
        _ => bail!(IllegalDivision, "the quotient of {left} and {right} is not an integer of type {result:?}"),
    };
    pairs.map(quotient).collect()
}

/// Rounds as ClickHouse does, as long as a float can hold the whole quotient. Beyond that only `%` has any right digit.
fn float_remainder(left: f64, right: f64) -> f64 {
    let quotient = (left / right).trunc();
    if quotient.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64 { left - quotient * right } else { left % right + 0.0 }
}

fn integers<T: Native + PrimInt + CheckedRem>(args: &Args, part: Part, or_zero: bool) -> Result<Column> {
    let divide = |(left, right): (&T, &T)| {
        let result = if part == Part::Quotient { left.checked_div(right) } else { left.checked_rem(right) };
        match result {
            Some(remainder) if part == Part::PositiveRemainder && remainder < T::zero() => {
                Ok(if *right < T::zero() { remainder - *right } else { remainder + *right })
            }
            Some(result) => Ok(result),
            None if or_zero => Ok(T::zero()),
            None if right.is_zero() => bail!(IllegalDivision, "division by zero"),
            None => bail!(IllegalDivision, "division of the least signed number by minus one"),
        }
    };
    args.numbers(0).iter().zip(args.numbers(1)).map(divide).collect()
}

/// Vector instructions divide only floats, which is exact for integers from zero to 2⁵¹. `None` if there are others.
fn of_small_naturals(args: &Args, part: Part, or_zero: bool) -> Option<Column> {
    fn divide<T: Native>(args: &Args, keeps_remainder: bool, or_zero: bool) -> Option<Vec<T>> {
        /// The low bits of a float that is a little above this are the integer by which it is so.
        const BIAS: f64 = (1u64 << 52) as f64;
        let float = |number: u64| f64::from_bits(number | BIAS.to_bits()) - BIAS;
        let (results, has_others) = zip_checked(args, move |left: T, right: T| {
            let (left, right) = (left.to_i128() as u64, right.to_i128() as u64);
            let quotient = (float(left) / float(right)).floor();
            let result = if keeps_remainder { float(left) - quotient * float(right) } else { quotient };
            let result = if right == 0 { 0 } else { (result + BIAS).to_bits() ^ BIAS.to_bits() };
            (T::from_i128(result.into()), ((left | right) >> 51 != 0) | (right == 0) & !or_zero)
        });
        (!has_others).then_some(results)
    }
    let primitive = args.column(0).primitive()?;
    let keeps_remainder = part != Part::Quotient;
    match primitive.bytes() {
        4 if primitive.is_signed() => divide::<i32>(args, keeps_remainder, or_zero).map(Column::from),
        4 => divide::<u32>(args, keeps_remainder, or_zero).map(Column::from),
        8 => divide::<u64>(args, keeps_remainder, or_zero).map(|results| reinterpret(results, primitive)),
        _ => None,
    }
}

/// Divides by a constant above one, without a division for each row.
fn by_constant(args: &Args, part: Part) -> Option<Column> {
    let primitive = args.column(0).primitive().filter(|primitive| primitive.bytes() <= 8)?;
    let divisor = Divisor::new(args.constant(1)?.value(0).as_int()?.try_into().ok()?)?;
    if part == Part::PositiveRemainder && primitive.is_signed() {
        return None;
    }
    if part != Part::Quotient && primitive == Primitive::UInt64 && divisor.value.is_power_of_two() {
        return Some(zip(args, |value: u64, divisor| value & (divisor - 1)).into());
    }
    let keeps_remainder = part != Part::Quotient;
    Some(with_one_of!(primitive, T => map(args.numbers(0), move |value: T| {
        let magnitude = Native::to_i128(value).unsigned_abs() as u64;
        let quotient = divisor.quotient::<T>(magnitude) as T;
        let remainder = (magnitude as T).wrapping_sub(quotient.wrapping_mul(divisor.value as T));
        let result = if keeps_remainder { remainder } else { quotient };
        if Native::to_i128(value) < 0 { result.wrapping_neg() } else { result }
    }).into(); UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64, Int8 i8, Int16 i16, Int32 i32, Int64 i64; otherwise))
}
