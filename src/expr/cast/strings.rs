//! Casts to and from strings.

use column::{Column, ColumnBuilder, DataType, Mask, Strings, with_integer};
use text::{Printer, Reader, Style, inline_digits};

use super::Converted;

/// A `FixedString` without the zero bytes that it ends in.
#[inline]
pub fn unpadded(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

pub(super) fn print(column: &Column, from: &DataType) -> Column {
    if let DataType::FixedString(_) = from {
        return column.as_strings().substrings(|_, text| 0..unpadded(text).len()).into();
    }
    if let (DataType::Number(primitive), Column::Numbers(_)) = (from, column)
        && from.is_integer()
        && let Some(texts) = with_integer!(*primitive, T => inline_digits(column.values::<T>()))
    {
        return texts.into();
    }
    let printer = Printer::new(from, column, Style::Raw);
    Strings::write(column.len(), |row, out| printer.print(row, out)).into()
}

pub(super) fn read(column: &Column, from: &DataType, to: &DataType, exact: bool) -> Converted {
    let strings = match (from, to) {
        (DataType::FixedString(16), DataType::Ipv6) => {
            let address = |bytes: &[u8]| bytes.try_into().map_or(0, u128::from_be_bytes);
            return Column::from_iter(column.as_strings().iter().map(address)).into();
        }
        (DataType::FixedString(_), _) => &print(column, from),
        _ => column,
    };
    // As in arithmetic, only the width that a decimal is stored in bounds its digits.
    let widest =
        to.primitive().filter(|_| to.is_decimal()).map(|stored| DataType::decimal_of_width(stored.bytes(), to.scale()));
    let to = widest.as_ref().unwrap_or(to);
    let reader = if exact { Reader::new(to) } else { Reader::wrapping(to) };
    let mut values = ColumnBuilder::new(to);
    let failed = Mask::from_iter(strings.as_strings().iter().map(|text| {
        let has_failed = !reader.read(text, &mut values);
        if has_failed {
            reader.read_default(&mut values);
        }
        has_failed
    }));
    Converted::partly(values.finish(), failed)
}
