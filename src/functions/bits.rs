//! Operations on the bits of integers.

use base::{Result, bail};
use column::{DataType, Native, Primitive, with_integer, with_width};
use expr::{Args, Call, Function, Instruction, Kernel, scalar};

use crate::loops::{map, reinterpret, zip};
use crate::table::kernel;

/// A binder that combines the bits of two integers.
macro_rules! bitwise {
    ($combine:expr $(, $instruction:ident)?) => {
        |call| {
            let body = |args: &Args, primitive: Primitive| with_width!(primitive, T => Ok(reinterpret(zip::<T, T>(args, $combine), primitive)));
            binary(call, body)$(.map(|kernel| kernel.compiled_as(Instruction::$instruction)))?
        }
    };
}

pub const FUNCTIONS: &[Function] = &[
    kernel(
        "bitAnd",
        "The bits that both have.\nExample: `bitAnd(12, 10)` gives `8`.",
        bitwise!(|left, right| left & right, And),
    ),
    kernel(
        "bitOr",
        "The bits that either has.\nExample: `bitOr(12, 10)` gives `14`.",
        bitwise!(|left, right| left | right, Or),
    ),
    kernel(
        "bitXor",
        "The bits that only one has.\nExample: `bitXor(12, 10)` gives `6`.",
        bitwise!(|left, right| left ^ right, Xor),
    ),
    kernel(
        "bitRotateLeft",
        "Rotates bits left.\nExample: `bitRotateLeft(129, 1)` gives `3`.",
        bitwise!(|bits, by| bits.rotate_left(by.to_i128() as u32)),
    ),
    kernel(
        "bitRotateRight",
        "Rotates bits right.\nExample: `bitRotateRight(3, 1)` gives `129`.",
        bitwise!(|bits, by| bits.rotate_right(by.to_i128() as u32)),
    ),
    kernel("bitShiftLeft", "Shifts bits left.\nExample: `bitShiftLeft(200, 1)` gives `144`.", |call| shift(call, true)),
    kernel(
        "bitShiftRight",
        "Shifts bits right, keeping the sign.\nExample: `bitShiftRight(-8, 1)` gives `-4`.",
        |call| shift(call, false),
    ),
    BIT_NOT,
    BIT_COUNT,
    BIT_TEST,
];

fn integer(call: &Call, index: usize) -> Result<Primitive> {
    let given = call.expect(index, "an integer", |given| given.is_integer() || *given == DataType::Ipv4)?;
    Ok(given.primitive().unwrap_or(Primitive::UInt64))
}

/// Both sides are cast to the wider type, which is signed if either is.
fn binary(
    call: &Call,
    body: impl Fn(&Args, Primitive) -> Result<column::Column> + Send + Sync + 'static,
) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let (left, right) = (integer(call, 0)?, integer(call, 1)?);
    let primitive = Primitive::integer(left.is_signed() || right.is_signed(), left.bytes().max(right.bytes()));
    let kernel = Kernel::new(DataType::Number(primitive), move |args| body(args, primitive));
    Ok(kernel.casting(vec![DataType::Number(primitive); 2]).can_fail(false))
}

fn shift(call: &Call, is_left: bool) -> Result<Kernel> {
    let can_fail = integer(call, 1)?.is_signed();
    let kernel = binary(call, move |args, primitive| {
        with_integer!(primitive, T => {
            if can_fail && args.numbers::<T>(1).iter().any(|by| by.to_i128() < 0) {
                bail!(ArgumentOutOfBound, "bits cannot be shifted by a negative number of places");
            }
            Ok(zip(args, move |bits: T, by: T| match (0..T::BITS as T).contains(&by) {
                true if is_left => bits << by,
                true => bits >> by,
                false => 0,
            }).into())
        })
    });
    Ok(kernel?.can_fail(can_fail).compiled_as(if is_left { Instruction::ShiftLeft } else { Instruction::ShiftRight }))
}

/// Flips every bit.
/// Example: `bitNot(1)` gives `254`.
#[scalar]
fn bit_not(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let primitive = integer(call, 0)?;
    let kernel = Kernel::new(DataType::Number(primitive), move |args| {
        Ok(with_width!(primitive, T => reinterpret(map(args.flat(0).as_numbers().bits(), |bits: T| !bits), primitive)))
    });
    Ok(kernel.can_fail(false))
}

/// The number of bits that are set.
/// Example: `bitCount(-1)` gives `8`.
#[scalar]
fn bit_count(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "a number", DataType::is_number)?;
    let kernel = Kernel::new(DataType::UINT8, |args| {
        let numbers = args.flat(0).as_numbers();
        Ok(with_width!(numbers.primitive(), T => map(numbers.bits(), |bits: T| bits.count_ones() as u8).into()))
    });
    Ok(kernel.can_fail(false))
}

/// The bit at a position, counted from the lowest as 0.
/// Example: `bitTest(4, 2)` gives `1`.
#[scalar]
fn bit_test(bits: i128, position: i64) -> Result<bool> {
    if !(0..128).contains(&position) {
        bail!(ParameterOutOfBound, "there is no bit at position {position}");
    }
    Ok(bits >> position & 1 == 1)
}
