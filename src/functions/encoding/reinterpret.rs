//! Reading the bytes of a value, as they lie in memory, as another type.

use base::{Result, bail};
use column::{Column, ColumnBuilder, DataType, Numbers, Strings, bfloat16, int256};
use expr::cast::unpadded;
use expr::function::limits::check_size;
use expr::{Call, Function, Kernel, scalar};

use crate::arrays::offsets_of;

macro_rules! named {
    ($($type:literal $sample:literal $gives:literal),+) => {
        pub const NAMED: &[Function] = &[$(crate::table::kernel(
            concat!("reinterpretAs", $type),
            concat!("Reads a value's bytes as ", $type, ".\nExample: `reinterpretAs", $type, "(", $sample, ")` gives `", $gives, "`."),
            |call| call.expect_count(1..=1).and_then(|()| read_as(call, DataType::parse($type)?)),
        )),+];
    };
}

named! {
    "UInt8" "'a'" "97", "UInt16" "'a'" "97", "UInt32" "'a'" "97", "UInt64" "'a'" "97", "UInt128" "'a'" "97",
    "Int8" "255" "-1", "Int16" "255" "255", "Int32" "255" "255", "Int64" "255" "255", "Int128" "255" "255",
    "UInt256" "'a'" "97", "Int256" "255" "255", "BFloat16" "16256" "1",
    "Float32" "1065353216" "1", "Float64" "4607182418800017408" "1", "String" "26984" "hi", "Date" "'a'" "1970-04-08",
    "DateTime" "'a'" "1970-01-01 00:01:37", "UUID" "1" "00000000-0000-0001-0000-000000000000"
}

pub const FUNCTIONS: &[Function] = &[REINTERPRET_AS_NAMED, REINTERPRET_AS_FIXED_STRING];

/// The bytes of a row of a flat column of strings, numbers, or arrays of numbers.
#[inline]
pub fn stored_bytes(column: &Column, row: usize) -> &[u8] {
    let (numbers, range) = match column {
        Column::Strings(strings) => return strings.get(row),
        Column::Lists(lists) => (lists.values.as_numbers(), lists.range(row)),
        _ => (column.as_numbers(), row..row + 1),
    };
    let width = numbers.primitive().bytes();
    &numbers.buffer()[range.start * width..range.end * width]
}

/// A column in ClickHouse's layout, which differs from ours for IPv6 addresses, `BFloat16` and numbers of 256 bits.
pub fn in_memory_order(column: &Column, data_type: &DataType) -> Column {
    match data_type {
        DataType::Ipv6 => column.values::<u128>().iter().map(|address| address.swap_bytes()).collect(),
        DataType::Number256(_) => {
            Strings::from_iter((0..column.len()).map(|row| int256::to_bytes(int256::get(column, row)))).into()
        }
        DataType::BFloat16 => bfloat16::pack(column),
        DataType::Array(element) if **element == DataType::BFloat16 => {
            column.as_lists().with_values(bfloat16::pack(&column.as_lists().values))
        }
        _ => column.clone(),
    }
}

fn read_as(call: &Call, to: DataType) -> Result<Kernel> {
    let is_fixed = |given: &DataType| given.primitive().is_some();
    let has_bytes = |given: &DataType| {
        given.is_string()
            || given.is_256_bit()
            || is_fixed(given)
            || matches!(given, DataType::Array(held) if is_fixed(held))
    };
    let from = call.expect(0, "a number, a string or an array of numbers", has_bytes)?.clone();
    let is_named = matches!(to.element().unwrap_or(&to), DataType::Enum(_) | DataType::Nothing | DataType::Bool);
    if !has_bytes(&to) || is_named || from.element().is_some() && !to.is_string() {
        bail!(IllegalTypeOfArgument, "the bytes of {from} cannot be read as {to}");
    }
    Ok(Kernel::new(to.clone(), move |args| {
        let source = in_memory_order(args.flat(0), &from);
        let rows = (0..args.rows()).map(|row| stored_bytes(&source, row));
        let fitted = |width: usize| {
            let mut bytes = vec![0; width * args.rows()];
            for (slot, own) in bytes.chunks_mut(width).zip(rows.clone()) {
                slot[..own.len().min(width)].copy_from_slice(&own[..own.len().min(width)]);
            }
            bytes
        };
        Ok(match (&to, to.element().unwrap_or(&to).primitive()) {
            (DataType::Array(element), Some(primitive)) => {
                let width = element.width().unwrap_or(primitive.bytes());
                if rows.clone().any(|bytes| !bytes.len().is_multiple_of(width)) {
                    bail!(BadArguments, "the bytes are not a whole number of {element} values");
                }
                let offsets = offsets_of(rows.clone().map(|bytes| bytes.len() / width))?;
                let bytes = Vec::from_iter(rows).concat();
                let elements = match **element {
                    DataType::BFloat16 => bfloat16::from_bytes(&bytes),
                    _ => Numbers::from_bytes(primitive, &bytes).into(),
                };
                Column::lists(offsets, elements)
            }
            (DataType::BFloat16, _) => bfloat16::from_bytes(&fitted(2)),
            (_, Some(primitive)) => {
                in_memory_order(&Numbers::from_bytes(primitive, &fitted(primitive.bytes())).into(), &to)
            }
            (DataType::Number256(kind), _) => {
                let mut numbers = ColumnBuilder::new(&to);
                rows.for_each(|bytes| int256::push(kind.read_bytes(bytes), &mut numbers));
                numbers.finish()
            }
            (&DataType::FixedString(width), _) => {
                check_size(width as usize * args.rows())?;
                Strings::from_iter(fitted(width as usize).chunks(width as usize)).into()
            }
            _ if from == DataType::String => source.clone(),
            _ => Strings::from_iter(rows.map(unpadded)).into(),
        })
    }))
}

/// Reads a value's bytes as the named type. Bytes that are missing are zero, and those too many are dropped.
/// Example: `reinterpret(-1, 'UInt8')` gives `255`.
#[scalar(name = "reinterpret")]
fn reinterpret_as_named(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    read_as(call, DataType::parse(&call.constant_text(1)?)?)
}

/// The bytes of a value of fixed width.
/// Example: `hex(reinterpretAsFixedString(toUInt16(1)))` gives `0100`.
#[scalar]
fn reinterpret_as_fixed_string(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    match (&call.types()[0], call.types()[0].width()) {
        (fixed @ DataType::FixedString(_), _) => read_as(call, fixed.clone()),
        (DataType::Number256(_), _) => read_as(call, DataType::FixedString(32)),
        (_, Some(width)) => read_as(call, DataType::FixedString(width as u32)),
        _ => Err(call.wrong_type(0, "of a fixed width")),
    }
}
