//! A binary form of values whose bytes sort as the values do. It is stored data, and must not change.
//!
//! The first byte tells the kind. That of an integer also tells its sign and how many bytes follow, so that a small
//! number is short whatever its type.

use crate::{Column, ColumnBuilder, Strings, Value, View};

/// Closes a list, and sorts before any further element.
pub const END: u8 = 0;
const TEXT: u8 = 1;
const FLOAT: u8 = 2;
/// Opens an array, a map or a tuple.
pub const LIST: u8 = 3;
const ZERO: u8 = 0x80;
pub const NULL: u8 = 0xff;

/// `bytes` are at most 64, big-endian and in two's complement.
#[inline]
pub fn write_integer(is_negative: bool, bytes: &[u8], out: &mut Vec<u8>) {
    let fill = if is_negative { 0xff } else { 0 };
    let digits = &bytes[bytes.iter().position(|&byte| byte != fill).unwrap_or(bytes.len())..];
    out.push((ZERO + digits.len() as u8) ^ fill);
    out.extend_from_slice(digits);
}

/// Writes what [`write_integer`] would, without a loop.
#[inline]
pub fn write_narrow(number: i128, out: &mut Vec<u8>) {
    let fill = number >> 127;
    let spare = (number ^ fill).leading_zeros() / 8;
    out.push((ZERO + 16 - spare as u8) ^ fill as u8);
    out.extend(number.unbounded_shl(8 * spare).to_be_bytes());
    out.truncate(out.len() - spare as usize);
}

/// The [view](crate::View) of what [`write_narrow`] writes, which is made without going through memory.
#[inline(always)]
pub fn short_view(number: i64) -> View {
    let fill = number >> 63;
    let spare = (number ^ fill).leading_zeros() / 8;
    let first = (ZERO + 8 - spare as u8) ^ fill as u8;
    let digits = (number as u64).unbounded_shl(8 * spare).swap_bytes();
    Strings::inline_view(9 - spare as usize, u64::from(first) | digits << 8, (digits >> 56) as u32)
}

/// What [`read_narrow`] gives for a string of at most nine bytes, from its view. An empty one is zero.
#[inline(always)]
pub fn read_short_view(view: View) -> i128 {
    let len = Strings::view_len(view) as u32;
    let fill = -i64::from(len > 0 && ((view >> 32) as u8) < ZERO);
    let bits = 8 * len.saturating_sub(1);
    let digits = view as u64 >> 40 | ((view >> 64) as u64) << 24;
    let low = digits.swap_bytes().unbounded_shr(64 - bits) | (fill as u64).unbounded_shl(bits);
    i128::from(fill) << 64 | i128::from(low)
}

/// Takes an integer. Gives the byte that extends its sign, and its significant bytes.
#[inline]
fn split_integer<'a>(input: &mut &'a [u8]) -> Option<(u8, &'a [u8])> {
    let first = *input.split_off_first()?;
    let fill = if first < ZERO { 0xff } else { 0 };
    Some((fill, input.split_off(..usize::from((first ^ fill) - ZERO))?))
}

#[inline]
pub fn read_integer<const N: usize>(input: &mut &[u8]) -> Option<[u8; N]> {
    let (fill, digits) = split_integer(input)?;
    let mut bytes = [fill; N];
    bytes[N.checked_sub(digits.len())?..].copy_from_slice(digits);
    Some(bytes)
}

/// Reads an integer of at most 16 bytes. One without a sign keeps its bits.
#[inline]
pub fn read_narrow(input: &mut &[u8]) -> Option<i128> {
    let (fill, digits) = split_integer(input).filter(|(_, digits)| digits.len() <= 16)?;
    Some(digits.iter().fold(i128::from(fill as i8), |number, &digit| number << 8 | i128::from(digit)))
}

/// A zero byte is followed by 255 within the text, and by 1 at its end.
pub fn write_text(text: &[u8], out: &mut Vec<u8>) {
    out.push(TEXT);
    let mut start = 0;
    for zero in memchr::memchr_iter(0, text) {
        out.extend_from_slice(&text[std::mem::replace(&mut start, zero + 1)..=zero]);
        out.push(0xff);
    }
    out.extend_from_slice(&text[start..]);
    out.extend([0, 1]);
}

fn read_text(input: &mut &[u8], out: &mut Vec<u8>) -> Option<()> {
    loop {
        let zero = memchr::memchr(0, input)?;
        out.extend_from_slice(input.split_off(..zero)?);
        match input.split_off(..2)? {
            [_, 0xff] => out.push(0),
            _ => return Some(()),
        }
    }
}

pub fn write_value(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.push(NULL),
        Value::Int(number) => write_narrow(*number, out),
        Value::Large(number) => write_integer(false, &number.to_be_bytes(), out),
        Value::Float(number) => {
            let bits = if number.is_nan() { 0x7ff8 << 48 } else { number.to_bits() };
            out.push(FLOAT);
            out.extend((if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }).to_be_bytes());
        }
        Value::Bytes(text) => write_text(text, out),
        Value::List(elements) | Value::Tuple(elements) => {
            out.push(LIST);
            elements.iter().for_each(|element| write_value(element, out));
            out.push(END);
        }
    }
}

/// Writes what [`write_value`] would, without copying strings or lists first.
pub fn write_row(column: &Column, row: usize, out: &mut Vec<u8>) {
    match column {
        Column::Strings(strings) => write_text(strings.get(row), out),
        Column::Nullable(nullable) if nullable.valid.get(row) => write_row(&nullable.values, row, out),
        Column::Lists(lists) => {
            out.push(LIST);
            lists.range(row).for_each(|element| write_row(&lists.values, element, out));
            out.push(END);
        }
        Column::Tuples(tuples) => {
            out.push(LIST);
            tuples.fields.iter().for_each(|field| write_row(field, row, out));
            out.push(END);
        }
        _ => write_value(&column.value(row), out),
    }
}

fn accept(input: &mut &[u8], byte: u8) -> Option<()> {
    input.strip_prefix(&[byte]).map(|rest| *input = rest)
}

/// Moves one value from the front of `input` into `builder`, which must be truncated after a failure.
pub fn read(input: &mut &[u8], builder: &mut ColumnBuilder) -> Option<()> {
    match builder {
        ColumnBuilder::Nullable(..) if accept(input, NULL).is_some() => builder.push(&Value::Null),
        ColumnBuilder::Nullable(values, valid) => {
            valid.push(true);
            read(input, values)?;
        }
        ColumnBuilder::Numbers(..) if accept(input, FLOAT).is_some() => {
            let bits = u64::from_be_bytes(input.split_off(..8)?.try_into().ok()?);
            builder.push(&Value::Float(f64::from_bits(if bits >> 63 == 1 { bits ^ 1 << 63 } else { !bits })));
        }
        ColumnBuilder::Numbers(..) => builder.push(&Value::Int(read_narrow(input)?)),
        ColumnBuilder::Strings(strings) => {
            accept(input, TEXT)?;
            strings.push_with(|out| read_text(input, out))?;
        }
        ColumnBuilder::Lists(elements, offsets) => {
            accept(input, LIST)?;
            while accept(input, END).is_none() {
                read(input, elements)?;
            }
            offsets.push(elements.len() as u32);
        }
        ColumnBuilder::Tuples(fields, rows) => {
            accept(input, LIST)?;
            fields.iter_mut().try_for_each(|field| read(input, field))?;
            *rows += 1;
            accept(input, END)?;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn narrow_integers_have_the_form_of_wide_ones() {
        let powers = (0..128).map(|bits| 1i128 << bits);
        for number in powers.flat_map(|power| [power, power.wrapping_sub(1)]).flat_map(|number| [number, !number]) {
            let mut narrow = Vec::new();
            let mut wide = Vec::new();
            write_narrow(number, &mut narrow);
            write_integer(number < 0, &number.to_be_bytes(), &mut wide);
            assert_eq!(narrow, wide);
            assert_eq!(read_narrow(&mut &narrow[..]), Some(number));
        }
    }

    #[test]
    fn bytes_read_back_and_sort_as_their_values() {
        for_each_seed(|random| {
            let data_type = random_type(random);
            let column = random_column(random, &data_type, 20);
            let mut builder = ColumnBuilder::new(&data_type);
            let mut rows = Vec::new();
            for row in 0..column.len() {
                let mut bytes = Vec::new();
                write_row(&column, row, &mut bytes);
                read(&mut &bytes[..], &mut builder).unwrap();
                rows.push((bytes, column.value(row)));
            }
            assert_eq!(values(&builder.finish()), values(&column));
            // The two zeros of a float are equal, but have different bytes.
            rows.retain(|(_, value)| !format!("{value:?}").contains("-0.0"));
            rows.sort_by(|left, right| left.0.cmp(&right.0));
            assert!(rows.is_sorted_by_key(|row| &row.1), "{data_type}");
        });
    }
}
