//! Parts of strings. The results point into their arguments' bytes.

use std::ops::Range;

use base::Result;
use column::DataType;
use expr::{Call, Function, Kernel};

use super::{character_count, character_offset, expect_strings, texts};
use crate::loops::integers;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// The bytes from a position, which counts from 1 or back from -1, and perhaps of a length.
    /// Example: `substring('hello', 2, 3)` gives `ell`.
    "substring" => kernel(|call| cut(call, 3, false, middle)).any_case().aliases("substr mid byteSlice");
    /// Like `substring`, in code points.
    /// Example: `substringUTF8('née', 2)` gives `ée`.
    "substringUTF8" => kernel(|call| cut(call, 3, true, middle));
    /// The first bytes, or for a negative count all but the last.
    /// Example: `left('hello', 2)` gives `he`.
    "left" => kernel(|call| cut(call, 2, false, first)).any_case();
    /// Like `left`, in code points.
    /// Example: `leftUTF8('née', 2)` gives `né`.
    "leftUTF8" => kernel(|call| cut(call, 2, true, first));
    /// The last bytes, or for a negative count all but the first.
    /// Example: `right('hello', 2)` gives `lo`.
    "right" => kernel(|call| cut(call, 2, false, last)).any_case();
    /// Like `right`, in code points.
    /// Example: `rightUTF8('née', 2)` gives `ée`.
    "rightUTF8" => kernel(|call| cut(call, 2, true, last));
    /// Drops leading spaces, or the given bytes.
    /// Example: `trimLeft('007', '0')` gives `7`.
    "trimLeft" => kernel(trim::<true, false>).aliases("ltrim");
    /// Drops trailing spaces, or the given bytes.
    /// Example: `trimRight('700', '0')` gives `7`.
    "trimRight" => kernel(trim::<false, true>).aliases("rtrim");
    /// Drops spaces, or the given bytes, at both ends.
    /// Example: `trimBoth(' a ')` gives `a`.
    "trimBoth" => kernel(trim::<true, true>).aliases("trim");
};

/// The span to keep, given the string's length and the numeric arguments. It may reach outside the string.
trait Span: Fn(i64, i64, Option<i64>) -> Range<i64> + Send + Sync + 'static {}

impl<F: Fn(i64, i64, Option<i64>) -> Range<i64> + Send + Sync + 'static> Span for F {}

pub fn middle(size: i64, position: i64, length: Option<i64>) -> Range<i64> {
    let start = if position > 0 { position - 1 } else { size + position };
    start..length.map_or(size, |length| if length < 0 { size + length } else { start.saturating_add(length) })
}

fn first(size: i64, count: i64, _: Option<i64>) -> Range<i64> {
    0..if count < 0 { size + count } else { count }
}

fn last(size: i64, count: i64, _: Option<i64>) -> Range<i64> {
    (if count < 0 { count.saturating_neg() } else { size - count })..size
}

fn cut(call: &Call, max_arguments: usize, is_utf8: bool, span: impl Span) -> Result<Kernel> {
    call.expect_count(2..=max_arguments)?;
    let given = call.expect(0, "a string", |given| given.is_string() || matches!(given, DataType::Enum(_)))?;
    (1..call.count()).try_for_each(|index| call.expect(index, "a number", DataType::is_number).map(drop))?;
    let kernel = Kernel::new(DataType::String, move |args| {
        let positions = integers(args, 1);
        let lengths = (args.columns().len() > 2).then(|| integers(args, 2));
        let part = |row: usize, text: &[u8]| {
            let size = if is_utf8 { character_count(text) } else { text.len() } as i64;
            let span = span(size, positions(row), lengths.map(|lengths| lengths(row)));
            let offset = |index: i64| if is_utf8 { character_offset(text, index as usize) } else { index as usize };
            let start = span.start.clamp(0, size);
            offset(start)..offset(span.end.clamp(start, size))
        };
        Ok(args.strings(0).substrings(part).into())
    });
    let text = if given.is_string() { given.clone() } else { DataType::String };
    Ok(kernel.casting([text, DataType::INT64, DataType::INT64]).can_fail(false))
}

fn trim<const AT_START: bool, const AT_END: bool>(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    expect_strings(call, call.count())?;
    let kernel = Kernel::new(DataType::String, move |args| {
        let strings = args.strings(0);
        let has_bytes = args.columns().len() > 1;
        if has_bytes && args.constant(1).is_none() {
            let unwanted = texts(args, 1);
            let part = |row, text: &[u8]| trimmed(text, AT_START, AT_END, |byte| unwanted(row).contains(&byte));
            return Ok(strings.substrings(part).into());
        }
        let mut is_unwanted = [false; 256];
        (if has_bytes { texts(args, 1)(0) } else { b" " })
            .iter()
            .for_each(|&byte| is_unwanted[usize::from(byte)] = true);
        Ok(strings.substrings(|_, text| trimmed(text, AT_START, AT_END, |byte| is_unwanted[usize::from(byte)])).into())
    });
    Ok(kernel.can_fail(false))
}

#[inline]
fn trimmed(text: &[u8], at_start: bool, at_end: bool, is_unwanted: impl Fn(u8) -> bool) -> Range<usize> {
    let start = text.iter().take_while(|&&byte| at_start && is_unwanted(byte)).count();
    start..text.len() - text[start..].iter().rev().take_while(|&&byte| at_end && is_unwanted(byte)).count()
}
