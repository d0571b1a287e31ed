//! Finding and replacing plain substrings.

use base::Result;
use column::{DataType, Strings, Value};
use expr::function::limits::check_size;
use expr::function::row::{Output, Parameter};
use expr::{Call, Expr, Function, Kernel, scalar};
use memchr::memmem::Finder;

use super::tape::Tape;
use super::{Prepared, character_count, character_offset, expect_strings, in_any_case, texts, units};
use crate::binding::integer;
use crate::conversion::convert;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    LOCATE, COUNT_SUBSTRINGS, COUNT_SUBSTRINGS_UTF8, HAS_SUBSEQUENCE, HAS_SUBSEQUENCE_UTF8;
    /// Tells whether a string or an array begins with another.
    /// Example: `startsWith('granula', 'gran')` gives `1`.
    "startsWith" => rewrite(|call| has_end(call, true)).aliases("starts_with");
    /// Like `startsWith`, but no character may be cut in two.
    /// Example: `startsWithUTF8('é', '\xC3')` gives `0`.
    "startsWithUTF8" => rewrite(|call| has_whole_characters(call, has_end(call, true)?));
    /// Like `endsWith`, but no character may be cut in two.
    /// Example: `endsWithUTF8('é', '\xA9')` gives `0`.
    "endsWithUTF8" => rewrite(|call| has_whole_characters(call, has_end(call, false)?));
    /// Tells whether a string or an array ends with another.
    /// Example: `endsWith([1, 2, 3], [2, 3])` gives `1`.
    "endsWith" => rewrite(|call| has_end(call, false)).aliases("ends_with");
    /// Where the second string first occurs in the first, from 1, or 0. A third argument says where to begin.
    /// Example: `position('hello', 'l')` gives `3`.
    "position" => kernel(|call| position(call, false)).any_case();
    /// Like `position`, in code points.
    /// Example: `positionUTF8('née', 'e')` gives `3`.
    "positionUTF8" => kernel(|call| position(call, true));
    /// Replaces the first occurrence of a substring.
    /// Example: `replaceOne('aa', 'a', 'b')` gives `ba`.
    "replaceOne" => kernel(|call| replace(call, 1));
    /// Replaces every occurrence of a substring.
    /// Example: `replaceAll('aa', 'a', 'b')` gives `bb`.
    "replaceAll" => kernel(|call| replace(call, usize::MAX)).aliases("replace");
};

/// Declares the forms of a function for any ASCII case and for any case at all.
macro_rules! in_any_case {
    ($($name:literal $needle:literal $gives:literal $aliases:literal;)+) => {
        pub const IN_ANY_CASE: &[Function] = &[$(
            crate::table::rewrite(
                concat!($name, "CaseInsensitive"),
                concat!("Like `", $name, "`, in any ASCII case.\nExample: `", $name, "CaseInsensitive('a', ", $needle, ")` gives `", $gives, "`."),
                in_any_case,
            ).aliases($aliases),
            crate::table::rewrite(
                concat!($name, "CaseInsensitiveUTF8"),
                concat!("Like `", $name, "UTF8`, in any case.\nExample: `", $name, "CaseInsensitiveUTF8('a', ", $needle, ")` gives `", $gives, "`."),
                in_any_case,
            ),
        )+];
    };
}

in_any_case! {
    "position" "'A'" "1" "instr";
    "startsWith" "'A'" "1" "";
    "endsWith" "'A'" "1" "";
    "countSubstrings" "'A'" "1" "";
    "hasSubsequence" "'A'" "1" "";
    "multiSearchAny" "['B', 'A']" "1" "";
    "multiSearchFirstIndex" "['B', 'A']" "2" "";
    "multiSearchFirstPosition" "['B', 'A']" "1" "";
    "multiSearchAllPositions" "['B', 'A']" "[0,1]" "";
}

fn finder(needle: &[u8]) -> Result<Finder<'static>> {
    Ok(Finder::new(needle).into_owned())
}

fn position(call: &Call, is_utf8: bool) -> Result<Kernel> {
    call.expect_count(2..=3)?;
    let casts = [<&[u8]>::accept(call, 0)?, <&[u8]>::accept(call, 1)?, DataType::UINT64];
    if call.count() == 3 {
        call.expect(2, "an integer", DataType::is_integer)?;
    }
    let kernel = Kernel::new(DataType::UINT64, move |args| {
        let haystacks = texts(args, 0);
        let needles = texts(args, 1);
        let mut prepared = Prepared(None);
        let starts = (args.columns().len() > 2).then(|| args.numbers::<u64>(2));
        let size = |text: &[u8]| if is_utf8 { character_count(text) } else { text.len() };
        let find = |row: usize| {
            let text = haystacks(row);
            let skipped = starts.map_or(0, |starts| starts[row].saturating_sub(1) as usize);
            if skipped > size(text) {
                return Ok(0);
            }
            let start = if is_utf8 { character_offset(text, skipped) } else { skipped };
            let found = prepared.get(needles(row), finder)?.find(&text[start..]);
            Ok(found.map_or(0, |found| size(&text[..start + found]) as u64 + 1))
        };
        (0..args.rows()).map(find).collect()
    });
    Ok(kernel.casting(casts).can_fail(false))
}

fn replace(call: &Call, limit: usize) -> Result<Kernel> {
    call.expect_count(3..=3)?;
    expect_strings(call, 3)?;
    Ok(Kernel::new(DataType::String, move |args| {
        let needles = texts(args, 1);
        let replacements = texts(args, 2);
        let mut prepared = Prepared(None);
        if limit > 1 && args.constant(1).and(args.constant(2)).is_some() && !needles(0).is_empty() {
            let tape = Tape::of(&args.columns()[..1], args.rows())?;
            return Ok(tape.replace(needles(0), replacements(0))?.into_strings().into());
        }
        let haystacks = args.strings(0);
        let mut added = 0;
        let replaced = Strings::try_write(args.rows(), |row, out| -> Result<()> {
            let text = haystacks.get(row);
            let finder = prepared.get(needles(row), finder)?;
            let mut done = 0;
            for found in finder.find_iter(text).take(if needles(row).is_empty() { 0 } else { limit }) {
                added += replacements(row).len();
                check_size(added)?;
                out.extend_from_slice(&text[done..found]);
                out.extend_from_slice(replacements(row));
                done = found + needles(row).len();
            }
            out.extend_from_slice(&text[done..]);
            Ok(())
        });
        Ok(replaced?.into())
    }))
}

/// `position`, with the first two arguments in MySQL's order.
/// Example: `locate('l', 'hello')` gives `3`.
#[scalar(any_case)]
fn locate(call: &Call) -> Result<Expr> {
    call.expect_count(2..=3)?;
    let mut arguments = call.arguments().to_vec();
    arguments.swap(0, usize::from(call.settings.function_locate_has_mysql_compatible_argument_order));
    call.invoke("position", arguments)
}

fn count_from(text: &[u8], needle: &[u8], start: usize) -> u64 {
    if needle.is_empty() { 0 } else { memchr::memmem::find_iter(&text[start.min(text.len())..], needle).count() as u64 }
}

/// How often the second string occurs in the first without overlap. A third argument says where to begin.
/// Example: `countSubstrings('aaaaa', 'aa')` gives `2`.
#[scalar]
fn count_substrings(text: &[u8], needle: &[u8], start: Option<u64>) -> u64 {
    count_from(text, needle, start.unwrap_or(0).saturating_sub(1) as usize)
}

/// Like `countSubstrings`, with the start in code points.
/// Example: `countSubstringsUTF8('ééé', 'é', 2)` gives `2`.
#[scalar(name = "countSubstringsUTF8")]
fn count_substrings_utf8(text: &[u8], needle: &[u8], start: Option<u64>) -> u64 {
    count_from(text, needle, character_offset(text, start.unwrap_or(0).saturating_sub(1) as usize))
}

/// Tells whether the bytes of the second string occur in the first in their order.
/// Example: `hasSubsequence('granula', 'gnl')` gives `1`.
#[scalar(any_case)]
fn has_subsequence(text: &[u8], wanted: &[u8]) -> bool {
    let mut rest = text.iter();
    wanted.iter().all(|byte| rest.any(|own| own == byte))
}

/// Like `hasSubsequence`, in code points.
/// Example: `hasSubsequenceUTF8('née', 'ée')` gives `1`.
#[scalar(name = "hasSubsequenceUTF8", any_case)]
fn has_subsequence_utf8(text: &[u8], wanted: &[u8]) -> bool {
    let mut rest = units(text, true);
    units(wanted, true).all(|letter| rest.any(|own| own == letter))
}

/// Makes `has_end` false where the second argument is only a part of the characters that it matches.
fn has_whole_characters(call: &Call, has_end: Expr) -> Result<Expr> {
    let (text, end) = (call.argument(0)?, call.argument(1)?);
    if !call.types()[1].is_string()
        || end.constant_value().and_then(Value::as_bytes).is_some_and(|end| str::from_utf8(end).is_ok())
    {
        return Ok(has_end);
    }
    let is_cut = Expr::and([call.invoke("isValidUTF8", [end])?.negated(), call.invoke("isValidUTF8", [text])?]);
    Ok(Expr::and([has_end, is_cut.negated()]))
}

fn has_end(call: &Call, is_start: bool) -> Result<Expr> {
    call.expect_count(2..=2)?;
    if call.types().iter().all(|given| matches!(given, DataType::Array(_))) {
        let length = convert(call.invoke("length", [call.argument(1)?])?, &DataType::INT64)?;
        let position = if is_start { integer(1) } else { call.invoke("negate", [length.clone()])? };
        return call.invoke(
            "hasSubstr",
            [call.invoke("arraySlice", [call.argument(0)?, position, length])?, call.argument(1)?],
        );
    }
    expect_strings(call, 2)?;
    let kernel = Kernel::new(DataType::UINT8, move |args| {
        let all = texts(args, 0);
        let ends = texts(args, 1);
        match is_start {
            true => bool::collect(args.rows(), |row| all(row).starts_with(ends(row))),
            false => bool::collect(args.rows(), |row| all(row).ends_with(ends(row))),
        }
    });
    call.bind(kernel.can_fail(false))
}
