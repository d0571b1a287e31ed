//! Finding and replacing plain substrings.

use base::Result;
use column::{DataType, StringsBuilder};
use expr::{Call, Function, Kernel, scalar};
use memchr::memmem::Finder;

use super::{Prepared, character_count, character_offset, expect_strings, texts};
use crate::loops::check_size;
use crate::table::kernel;

pub const FUNCTIONS: &[Function] = &[
    STARTS_WITH,
    ENDS_WITH,
    kernel("position", "Where the second string first occurs in the first, from 1, or 0. A third argument says where to begin.\nExample: `position('hello', 'l')` gives `3`.", |call| position(call, false)).any_case(),
    kernel("positionUTF8", "Like `position`, in code points.\nExample: `positionUTF8('née', 'e')` gives `3`.", |call| position(call, true)),
    crate::table::rewrite("positionCaseInsensitive", "Like `position`, in any ASCII case.\nExample: `positionCaseInsensitive('Hello', 'h')` gives `1`.", |call| in_any_case(call, "position", "lower")).aliases("instr"),
    crate::table::rewrite("positionCaseInsensitiveUTF8", "Like `positionUTF8`, in any case.\nExample: `positionCaseInsensitiveUTF8('née', 'É')` gives `2`.", |call| in_any_case(call, "positionUTF8", "lowerUTF8")),
    kernel("replaceOne", "Replaces the first occurrence of a substring.\nExample: `replaceOne('aa', 'a', 'b')` gives `ba`.", |call| replace(call, 1)),
    kernel("replaceAll", "Replaces every occurrence of a substring.\nExample: `replaceAll('aa', 'a', 'b')` gives `bb`.", |call| replace(call, usize::MAX)).aliases("replace"),
];

/// Tells whether a string begins with another.
/// Example: `startsWith('granula', 'gran')` gives `1`.
#[scalar]
fn starts_with(text: &[u8], prefix: &[u8]) -> bool {
    text.starts_with(prefix)
}

/// Tells whether a string ends with another.
/// Example: `endsWith('granula', 'gran')` gives `0`.
#[scalar]
fn ends_with(text: &[u8], suffix: &[u8]) -> bool {
    text.ends_with(suffix)
}

fn finder(needle: &[u8]) -> Result<Finder<'static>> {
    Ok(Finder::new(needle).into_owned())
}

fn in_any_case(call: &Call, search: &str, lower: &str) -> Result<expr::Expr> {
    let lowered = [call.invoke(lower, [call.argument(0)?])?, call.invoke(lower, [call.argument(1)?])?];
    call.invoke(search, [&lowered, &call.arguments()[2..]].concat())
}

fn position(call: &Call, is_utf8: bool) -> Result<Kernel> {
    call.expect_count(2..=3)?;
    expect_strings(call, 2)?;
    if call.count() == 3 {
        call.expect(2, "an integer", DataType::is_integer)?;
    }
    let kernel = Kernel::new(DataType::UINT64, move |args| {
        let (haystacks, needles, mut prepared) = (texts(args, 0), texts(args, 1), Prepared(None));
        let starts = (args.columns().len() > 2).then(|| args.numbers::<u64>(2));
        let size = |text: &[u8]| if is_utf8 { character_count(text) } else { text.len() };
        let find = |row: usize| {
            let (text, skipped) = (haystacks(row), starts.map_or(0, |starts| starts[row].saturating_sub(1) as usize));
            if skipped > size(text) {
                return Ok(0);
            }
            let start = if is_utf8 { character_offset(text, skipped) } else { skipped };
            let found = prepared.get(needles(row), finder)?.find(&text[start..]);
            Ok(found.map_or(0, |found| size(&text[..start + found]) as u64 + 1))
        };
        (0..args.rows()).map(find).collect()
    });
    Ok(kernel.casting([call.types()[0].clone(), call.types()[1].clone(), DataType::UINT64]).can_fail(false))
}

fn replace(call: &Call, most: usize) -> Result<Kernel> {
    call.expect_count(3..=3)?;
    expect_strings(call, 3)?;
    Ok(Kernel::new(DataType::String, move |args| {
        let (needles, replacements, mut prepared) = (texts(args, 1), texts(args, 2), Prepared(None));
        let (mut results, mut added) = (StringsBuilder::with_capacity(args.rows(), 0), 0);
        for (row, text) in args.strings(0).iter().enumerate() {
            let (finder, mut done) = (prepared.get(needles(row), finder)?, 0);
            results.push_with(|out| -> Result<()> {
                for found in finder.find_iter(text).take(if needles(row).is_empty() { 0 } else { most }) {
                    added += replacements(row).len();
                    check_size(added)?;
                    out.extend_from_slice(&text[done..found]);
                    out.extend_from_slice(replacements(row));
                    done = found + needles(row).len();
                }
                out.extend_from_slice(&text[done..]);
                Ok(())
            })?;
        }
        Ok(results.finish().into())
    }))
}
