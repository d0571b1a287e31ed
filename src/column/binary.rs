//! A compact binary form of single values, which depends only on their layout.
//!
//! Numbers are little-endian. Strings and lists begin with their length as a variable-length integer, and
//! nullable values with a byte that is 1 for NULL. Equal values give equal bytes, so the form serves as a key.

use base::{Result, error};

use crate::{Column, ColumnBuilder};

pub fn write_value(column: &Column, row: usize, out: &mut Vec<u8>) {
    match column {
        Column::Numbers(numbers) => {
            let width = numbers.primitive().bytes();
            out.extend_from_slice(&numbers.buffer()[row * width..][..width]);
        }
        Column::Strings(strings) => write_bytes(strings.get(row), out),
        Column::Nullable(nullable) => {
            out.push(u8::from(!nullable.valid.get(row)));
            if nullable.valid.get(row) {
                write_value(&nullable.values, row, out);
            }
        }
        Column::Lists(lists) => {
            write_varint(lists.range(row).len() as u64, out);
            lists.range(row).for_each(|element| write_value(&lists.values, element, out));
        }
        Column::Tuples(tuples) => tuples.fields.iter().for_each(|field| write_value(field, row, out)),
        Column::Mask(mask) => out.push(mask.get(row).into()),
        Column::Constant(value, _) => write_value(value, 0, out),
        Column::Dictionary(dictionary) => write_value(&dictionary.entries, dictionary.codes[row] as usize, out),
        Column::Shredded(shredded) => write_value(shredded.flat(), row, out),
    }
}

/// Moves one value from the front of `input` into `builder`.
pub fn read_value(input: &mut &[u8], builder: &mut ColumnBuilder) -> Result<()> {
    match builder {
        ColumnBuilder::Numbers(primitive, buffer) => buffer.extend_from_slice(read_exact(input, primitive.bytes())?),
        ColumnBuilder::Strings(strings) => strings.push(read_bytes(input)?),
        ColumnBuilder::Nullable(values, valid) => {
            let is_valid = read_exact(input, 1)? == [0];
            valid.push(is_valid);
            if is_valid { read_value(input, values)? } else { values.push(&crate::Value::Null) }
        }
        ColumnBuilder::Lists(elements, offsets) => {
            let count =
                u32::try_from(read_varint(input)?).map_err(|_| error!(TooLargeArraySize, "an array is too long"))?;
            (0..count).try_for_each(|_| read_value(input, elements))?;
            offsets.push(elements.len() as u32);
        }
        ColumnBuilder::Tuples(fields, rows) => {
            fields.iter_mut().try_for_each(|field| read_value(input, field))?;
            *rows += 1;
        }
    }
    Ok(())
}

#[inline]
pub fn write_varint(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
pub fn read_varint(input: &mut &[u8]) -> Result<u64> {
    read_varint_with(|| Ok(read_exact(input, 1)?[0]))
}

/// Like [`read_varint`], from any source of bytes.
#[inline(always)]
pub fn read_varint_with(mut next_byte: impl FnMut() -> Result<u8>) -> Result<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = next_byte()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(error!(IncorrectData, "a variable-length integer is too long"))
}

#[inline]
pub fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_varint(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

#[inline]
pub fn read_bytes<'a>(input: &mut &'a [u8]) -> Result<&'a [u8]> {
    let len = read_varint(input)?;
    read_exact(input, len as usize)
}

#[inline]
pub fn read_exact<'a>(input: &mut &'a [u8], len: usize) -> Result<&'a [u8]> {
    input.split_off(..len).ok_or_else(|| error!(CannotReadAllData, "the data ends in the middle of a value"))
}
