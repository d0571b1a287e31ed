//! Parts of strings. The results point into their arguments' bytes.

use std::ops::Range;

use base::{Result, bail};
use column::{Column, DataType, Strings};
use expr::{Call, Function, Kernel};

use super::{character_count, character_offset, expect_strings, texts};
use crate::table::kernel;

pub const FUNCTIONS: &[Function] = &[
    kernel("substring", "The bytes from a position, which counts from 1 or back from -1, and perhaps of a length.\nExample: `substring('hello', 2, 3)` gives `ell`.", |call| cut(call, 3, false, middle)).any_case().aliases("substr mid byteSlice"),
    kernel("substringUTF8", "Like `substring`, in code points.\nExample: `substringUTF8('née', 2)` gives `ée`.", |call| cut(call, 3, true, middle)),
    kernel("left", "The first bytes, or for a negative count all but the last.\nExample: `left('hello', 2)` gives `he`.", |call| cut(call, 2, false, first)).any_case(),
    kernel("leftUTF8", "Like `left`, in code points.\nExample: `leftUTF8('née', 2)` gives `né`.", |call| cut(call, 2, true, first)),
    kernel("right", "The last bytes, or for a negative count all but the first.\nExample: `right('hello', 2)` gives `lo`.", |call| cut(call, 2, false, last)).any_case(),
    kernel("rightUTF8", "Like `right`, in code points.\nExample: `rightUTF8('née', 2)` gives `ée`.", |call| cut(call, 2, true, last)),
    kernel("trimLeft", "Drops leading spaces, or the given bytes.\nExample: `trimLeft('007', '0')` gives `7`.", |call| trim(call, true, false)).aliases("ltrim"),
    kernel("trimRight", "Drops trailing spaces, or the given bytes.\nExample: `trimRight('700', '0')` gives `7`.", |call| trim(call, false, true)).aliases("rtrim"),
    kernel("trimBoth", "Drops spaces, or the given bytes, at both ends.\nExample: `trimBoth(' a ')` gives `a`.", |call| trim(call, true, true)).aliases("trim"),
    kernel("splitByChar", "Splits the second argument at a byte, into at most a given number of pieces.\nExample: `splitByChar(',', 'a,b')[2]` gives `b`.", split),
    kernel("splitByString", "Splits the second argument at a string; an empty one splits it into bytes.\nExample: `splitByString(', ', 'a, b')[2]` gives `b`.", split),
];

/// The span to keep, given the string's length and the numeric arguments. It may reach outside the string.
type Span = fn(i64, i64, Option<i64>) -> Range<i64>;

fn middle(size: i64, position: i64, length: Option<i64>) -> Range<i64> {
    let start = if position > 0 { position - 1 } else { size + position };
    start..length.map_or(size, |length| if length < 0 { size + length } else { start.saturating_add(length) })
}

fn first(size: i64, count: i64, _: Option<i64>) -> Range<i64> {
    0..if count < 0 { size + count } else { count }
}

fn last(size: i64, count: i64, _: Option<i64>) -> Range<i64> {
    (if count < 0 { count.saturating_neg() } else { size - count })..size
}

fn cut(call: &Call, most_arguments: usize, is_utf8: bool, span: Span) -> Result<Kernel> {
    call.expect_count(2..=most_arguments)?;
    let given = call.expect(0, "a string", |given| given.is_string() || matches!(given, DataType::Enum(_)))?;
    (1..call.count()).try_for_each(|index| call.expect(index, "a number", DataType::is_number).map(drop))?;
    let kernel = Kernel::new(DataType::String, move |args| {
        let (positions, lengths) = (args.numbers::<i64>(1), (args.columns().len() > 2).then(|| args.numbers::<i64>(2)));
        let part = |row: usize, text: &[u8]| {
            let size = if is_utf8 { character_count(text) } else { text.len() } as i64;
            let span = span(size, positions[row], lengths.map(|lengths| lengths[row]));
            let offset = |index: i64| if is_utf8 { character_offset(text, index as usize) } else { index as usize };
            let start = span.start.clamp(0, size);
            offset(start)..offset(span.end.clamp(start, size))
        };
        Ok(args.strings(0).substrings(part).into())
    });
    let text = if given.is_string() { given.clone() } else { DataType::String };
    Ok(kernel.casting([text, DataType::INT64, DataType::INT64]).can_fail(false))
}

fn trim(call: &Call, at_start: bool, at_end: bool) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    expect_strings(call, call.count())?;
    let kernel = Kernel::new(DataType::String, move |args| {
        let given = (args.columns().len() > 1).then(|| texts(args, 1));
        let part = |row: usize, text: &[u8]| {
            let unwanted = given.as_ref().map_or(&b" "[..], |given| given(row));
            let start = text.iter().take_while(|byte| at_start && unwanted.contains(byte)).count();
            start..text.len() - text[start..].iter().rev().take_while(|byte| at_end && unwanted.contains(byte)).count()
        };
        Ok(args.strings(0).substrings(part).into())
    });
    Ok(kernel.can_fail(false))
}

/// An array for each string, of the parts that `find` appends for it.
pub fn pieces(strings: &Strings, mut find: impl FnMut(&[u8], &mut Vec<Range<usize>>)) -> Column {
    let (mut offsets, mut owners, mut ranges) = (vec![0], Vec::new(), Vec::new());
    for (text, &view) in strings.iter().zip(strings.views().iter()) {
        find(text, &mut ranges);
        owners.resize(ranges.len(), view);
        offsets.push(ranges.len() as u32);
    }
    Column::lists(offsets, strings.with_views(owners).substrings(|piece, _| ranges[piece].clone()).into())
}

fn split(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=3)?;
    expect_strings(call, 2)?;
    let separator = call.expect_constant(0)?.value.as_bytes().unwrap_or_default().to_vec();
    if call.name() == "splitByChar" && separator.len() != 1 {
        bail!(BadArguments, "the separator of splitByChar must be one byte");
    }
    let most = if call.count() == 3 { call.constant_integer(2)? } else { 0 };
    let most = usize::try_from(most).ok().filter(|&most| most > 0).unwrap_or(usize::MAX);
    let finder = memchr::memmem::Finder::new(&separator).into_owned();
    let kernel = Kernel::new(DataType::array(DataType::String), move |args| {
        Ok(pieces(args.strings(1), |text, ranges| {
            if separator.is_empty() {
                return ranges.extend((0..text.len()).take(most).map(|byte| byte..byte + 1));
            }
            let mut start = 0;
            let ends = finder.find_iter(text).chain([text.len()]).take(most);
            ranges.extend(ends.map(|end| std::mem::replace(&mut start, end + separator.len())..end));
        }))
    });
    Ok(kernel.can_fail(false))
}
