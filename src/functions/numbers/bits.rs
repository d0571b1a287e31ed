//! Operations on the bits of integers.

use base::{Result, bail};
use column::{Column, DataType, Native, Primitive, Scalar, common_type, with_integer, with_width};
use expr::function::row::{Output, write_texts};
use expr::{Args, Call, Expr, Function, Instruction, Kernel, scalar};

use crate::arrays::map_each;
use crate::conversion::convert;
use crate::encoding::reinterpret::stored_bytes;
use crate::loops::{map, reinterpret, zip};
use crate::table::table;

/// A binder that combines the bits of two integers.
macro_rules! bitwise {
    ($combine:expr, $instruction:ident) => {
        |call| match call.data_type(0)?.is_string() {
            true => of_strings(call, $combine),
            false => (bitwise!($combine))(call).map(|kernel| kernel.compiled_as(Instruction::$instruction)),
        }
    };
    ($combine:expr) => {
        |call| binary(call, |args, primitive| with_width!(primitive, T => Ok(reinterpret(zip::<T, T>(args, $combine), primitive))))
    };
}

pub const FUNCTIONS: &[Function] = table! {
    BIT_NOT, BIT_COUNT, BIT_TEST, BIT_TEST_ALL, BIT_TEST_ANY, BIT_HAMMING_DISTANCE, BYTE_SWAP, BIT_POSITIONS_TO_ARRAY,
    BITMASK_TO_ARRAY, BITMASK_TO_LIST, BIT_SLICE;
    /// The bits that both have.
    /// Example: `bitAnd(12, 10)` gives `8`.
    "bitAnd" => kernel(bitwise!(|left, right| left & right, And)).aliases("bitwise_and");
    /// The bits that either has.
    /// Example: `bitOr(12, 10)` gives `14`.
    "bitOr" => kernel(bitwise!(|left, right| left | right, Or)).aliases("bitwise_or");
    /// The bits that only one has.
    /// Example: `bitXor(12, 10)` gives `6`.
    "bitXor" => kernel(bitwise!(|left, right| left ^ right, Xor)).aliases("bitwise_xor");
    /// Rotates bits left.
    /// Example: `bitRotateLeft(129, 1)` gives `3`.
    "bitRotateLeft" => kernel(bitwise!(|bits, by| bits.rotate_left(by.to_i128() as u32)));
    /// Rotates bits right.
    /// Example: `bitRotateRight(3, 1)` gives `129`.
    "bitRotateRight" => kernel(bitwise!(|bits, by| bits.rotate_right(by.to_i128() as u32)));
    /// Shifts bits left.
    /// Example: `bitShiftLeft(200, 1)` gives `144`.
    "bitShiftLeft" => kernel(|call| shift(call, true));
    /// Shifts bits right, keeping the sign.
    /// Example: `bitShiftRight(-8, 1)` gives `-4`.
    "bitShiftRight" => kernel(|call| shift(call, false));
};

fn integer(call: &Call, index: usize) -> Result<Primitive> {
    let given = call
        .expect(index, "an integer", |given| given.is_integer() || matches!(given, DataType::Ipv4 | DataType::Ipv6))?;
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
    if call.types()[0].is_string() {
        return shift_string(call, is_left);
    }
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

/// A String grows or shrinks by whole bytes, and a FixedString keeps its length.
fn shift_string(call: &Call, is_left: bool) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let given = call.types()[0].clone();
    let is_fixed = call.types()[0] != DataType::String;
    let kernel = Kernel::new(given.clone(), move |args| {
        write_texts(args.rows(), |row, out| {
            let text = args.strings(0).get(row);
            let by = args.numbers::<i64>(1)[row];
            let Ok(by) = usize::try_from(by) else {
                bail!(ArgumentOutOfBound, "bits cannot be shifted by a negative number of places");
            };
            let length = match (is_fixed, is_left) {
                (true, _) => text.len(),
                _ if by >= 8 * text.len() => 0,
                (_, true) => text.len() + by.div_ceil(8),
                (_, false) => text.len() - by / 8,
            };
            // Bytes are counted from the end, where the lowest bits are.
            let byte = |index: i128| {
                usize::try_from(index).ok().and_then(|index| text.iter().nth_back(index).copied()).unwrap_or(0)
            };
            out.extend((0..length as i128).rev().map(|index| {
                let lowest = 8 * index + if is_left { -(by as i128) } else { by as i128 };
                (u16::from_be_bytes([byte((lowest >> 3) + 1), byte(lowest >> 3)]) >> (lowest & 7)) as u8
            }));
            Ok(())
        })
    });
    Ok(kernel.casting([given, DataType::INT64]))
}

/// Flips every bit.
/// Example: `bitNot(1)` gives `254`.
#[scalar]
fn bit_not(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    if call.types()[0].is_string() {
        return Ok(Kernel::new(call.types()[0].clone(), |args| {
            write_texts(args.rows(), |row, out| out.extend(args.strings(0).get(row).iter().map(|byte| !byte)))
        }));
    }
    let primitive = match call.types()[0].primitive() {
        Some(float) if float.is_float() => Primitive::integer(true, float.bytes()),
        _ => integer(call, 0)?,
    };
    let kernel = Kernel::new(DataType::Number(primitive), move |args| {
        let integers: &Column = match args.flat(0).primitive() {
            Some(Primitive::Float32) => &map(args.numbers(0), |float: f32| float as i32).into(),
            Some(Primitive::Float64) => &map(args.numbers(0), |float: f64| float as i64).into(),
            _ => args.flat(0),
        };
        Ok(with_width!(primitive, T => reinterpret(map(integers.as_numbers().bits(), |bits: T| !bits), primitive)))
    });
    Ok(kernel.can_fail(false))
}

/// The number of bits that are set.
/// Example: `bitCount(-1)` gives `8`.
#[scalar]
fn bit_count(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    if call.types()[0].is_string() {
        let count = |text: &[u8]| text.iter().map(|byte| u64::from(byte.count_ones())).sum::<u64>();
        return Ok(match call.types()[0] {
            DataType::FixedString(..8192) => Kernel::new(DataType::UINT16, move |args| {
                Ok(args.strings(0).iter().map(|text| count(text) as u16).collect())
            }),
            _ => Kernel::new(DataType::UINT64, move |args| Ok(args.strings(0).iter().map(count).collect())),
        });
    }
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
fn bit_test(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let width = 8 * integer(call, 0)?.bytes() as i64;
    integer(call, 1)?;
    let kernel = Kernel::new(DataType::UINT8, move |args| {
        let bits = args.numbers::<i128>(0);
        let positions = args.numbers::<i64>(1);
        if let Some(position) = positions.iter().find(|position| !(0..width).contains(position)) {
            bail!(ParameterOutOfBound, "a number of {width} bits has none at position {position}");
        }
        bool::collect(args.rows(), |row| bits[row] >> positions[row] & 1 == 1)
    });
    Ok(kernel.casting([DataType::Number(Primitive::Int128), DataType::INT64]))
}

/// Combines the bits by a function that, unlike AND and OR, gives NULL if any is.
fn test_each(call: &Call, combine: &str) -> Result<Expr> {
    call.expect_count(2..)?;
    let test = |position: &Expr| call.invoke("bitTest", [call.argument(0)?, position.clone()]);
    let first = test(&call.argument(1)?)?;
    call.arguments()[2..].iter().try_fold(first, |all, position| call.invoke(combine, [all, test(position)?]))
}

/// Tells whether the bits at all the given positions are set.
/// Example: `bitTestAll(5, 0, 2)` gives `1`.
#[scalar]
fn bit_test_all(call: &Call) -> Result<Expr> {
    test_each(call, "bitAnd")
}

/// Tells whether the bit at any of the given positions is set.
/// Example: `bitTestAny(5, 1, 3)` gives `0`.
#[scalar]
fn bit_test_any(call: &Call) -> Result<Expr> {
    test_each(call, "bitOr")
}

/// The number of bits in which two integers or strings differ.
/// Example: `bitHammingDistance(5, 6)` gives `2`.
#[scalar]
fn bit_hamming_distance(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    if call.types() == [DataType::String, DataType::String] {
        // The shorter string goes on with zero bytes.
        let kernel = Kernel::new(DataType::UINT64, |args| {
            let distance = |(left, right): (&[u8], &[u8])| {
                let byte = |text: &[u8], at: usize| text.get(at).copied().unwrap_or(0);
                (0..left.len().max(right.len()))
                    .map(|at| u64::from((byte(left, at) ^ byte(right, at)).count_ones()))
                    .sum::<u64>()
            };
            Ok(args.strings(0).iter().zip(args.strings(1).iter()).map(distance).collect())
        });
        return call.bind(kernel.can_fail(false));
    }
    // A negative number has the bits that it would have in an Int64.
    let widened = |(side, given): (&Expr, &DataType)| match given.primitive() {
        Some(narrow) if given.is_integer() && narrow.bytes() < 8 => convert(side.clone(), &DataType::INT64),
        _ => Ok(side.clone()),
    };
    let sides = call.arguments().iter().zip(call.types()).map(widened).collect::<Result<Vec<_>>>()?;
    call.invoke("bitCount", [call.invoke("bitXor", sides)?])
}

/// Reverses the bytes of an integer.
/// Example: `byteSwap(258)` gives `513`.
#[scalar(any_case)]
fn byte_swap(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let primitive = integer(call, 0)?;
    let kernel = Kernel::new(DataType::Number(primitive), move |args| {
        Ok(with_width!(primitive, T => reinterpret(map(args.flat(0).as_numbers().bits(), T::swap_bytes), primitive)))
    });
    Ok(kernel.can_fail(false))
}

/// The positions of the bits that are set.
/// Example: `bitPositionsToArray(10)` gives `[1,3]`.
#[scalar]
fn bit_positions_to_array(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    integer(call, 0)?;
    Ok(Kernel::new(DataType::array(DataType::UINT64), |args| {
        Vec::<u64>::collect(args.rows(), |row| {
            let bytes = stored_bytes(args.flat(0), row);
            (0..8 * bytes.len()).filter(|bit| bytes[bit / 8] >> (bit % 8) & 1 == 1).map(|bit| bit as u64).collect()
        })
    }))
}

/// The powers of two that add up to an integer.
/// Example: `bitmaskToArray(10)` gives `[2,8]`.
#[scalar]
fn bitmask_to_array(call: &Call) -> Result<Expr> {
    let positions = call.forward("bitPositionsToArray")?;
    let one = Expr::truth(true).cast(&call.types()[0])?;
    map_each(call, &[positions], &|position| {
        call.invoke("bitShiftLeft", [one.clone(), position[0].clone().cast(&call.types()[0])?])
    })
}

/// Like `bitmaskToArray`, as text.
/// Example: `bitmaskToList(10)` gives `2,8`.
#[scalar]
fn bitmask_to_list(call: &Call) -> Result<Expr> {
    call.invoke("arrayStringConcat", [call.forward("bitmaskToArray")?, Scalar::string(",").into()])
}

/// Like `substring`, in bits. The last byte is filled up with zeros.
/// Example: `bin(bitSlice('a', 2, 3))` gives `11000000`.
#[scalar]
fn bit_slice(text: &[u8], position: i64, length: Option<i64>, out: &mut Vec<u8>) -> Result<()> {
    if position == 0 {
        bail!(ZeroArrayOrTupleIndex, "the bits of a string count from 1");
    }
    let size = 8 * text.len() as i64;
    let span = crate::text::cut::middle(size, position, length);
    let (start, end) = (span.start.clamp(0, size) as usize, span.end.clamp(0, size) as usize);
    let bit = |at: usize| if at < end { text[at / 8] >> (7 - at % 8) & 1 } else { 0 };
    out.extend((start..end).step_by(8).map(|first| (first..first + 8).fold(0, |byte, at| byte << 1 | bit(at))));
    Ok(())
}

/// Combines two strings of one length byte by byte.
fn of_strings(call: &Call, combine: fn(u8, u8) -> u8) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    call.expect(1, "a string", DataType::is_string)?;
    let result = common_type(call.types())?;
    Ok(Kernel::new(result, move |args| {
        write_texts(args.rows(), |row, out| {
            let (left, right) = (args.strings(0).get(row), args.strings(1).get(row));
            if left.len() != right.len() {
                bail!(
                    BadArguments,
                    "the bits of strings of {} and {} bytes cannot be combined",
                    left.len(),
                    right.len()
                );
            }
            out.extend(left.iter().zip(right).map(|(&left, &right)| combine(left, right)));
            Ok(())
        })
    }))
}
