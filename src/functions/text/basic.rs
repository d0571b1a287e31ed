//! Joining, repeating and measuring strings, and changing their case.

use base::Result;
use column::{Column, DataType, Mask, Scalar, Strings};
use expr::function::limits::check_size;
use expr::{Call, Expr, Function, Kernel, scalar};

use super::tape::Tape;
use super::{character_count, expect_strings};
use crate::binding::only;
use crate::conversion::convert;

pub const FUNCTIONS: &[Function] = &[
    CONCAT,
    CONCAT_ASSUME_INJECTIVE,
    EMPTY,
    NOT_EMPTY,
    LENGTH_UTF8,
    LOWER,
    UPPER,
    LOWER_UTF8,
    UPPER_UTF8,
    REPEAT,
    ASCII,
    IS_VALID_UTF8,
    IS_VALID_ASCII,
    VISIBLE_WIDTH,
];

/// Joins values as text, or arrays into one; the `||` operator.
/// Example: `concat('a', 1, [2])` gives `a1[2]`.
#[scalar(any_case)]
fn concat(call: &Call) -> Result<Expr> {
    if call.count() > 0 && call.types().iter().all(|given| matches!(given, DataType::Array(_))) {
        return call.invoke("arrayConcat", call.arguments().to_vec());
    }
    if call.count() > 0 && call.types().iter().all(|given| matches!(given, DataType::Map(_))) {
        return call.forward("mapConcat");
    }
    if call.count() > 0 && call.types().iter().all(|given| matches!(given, DataType::Tuple(_))) {
        return call.forward("tupleConcat");
    }
    concat_assume_injective(call)
}

/// Like `concat`, but joins the text of arrays, maps and tuples too.
/// Example: `concatAssumeInjective([1], [2])` gives `[1][2]`.
#[scalar(any_case)]
fn concat_assume_injective(call: &Call) -> Result<Expr> {
    let as_text = |piece: &Expr| {
        if piece.data_type().value_type().is_string() {
            Ok(piece.clone())
        } else {
            convert(piece.clone(), &DataType::String)
        }
    };
    let kernel = Kernel::new(DataType::String, |args| Ok(Tape::of(args.columns(), args.rows())?.into_strings().into()));
    kernel.bind(call.name(), call.arguments().iter().map(as_text).collect::<Result<_>>()?)
}

/// Tells whether a string, array or map has nothing in it, or a FixedString, UUID or address only zeros.
/// Example: `empty('')` gives `1`.
#[scalar]
fn empty(call: &Call) -> Result<Expr> {
    let value = only(call)?;
    let given = &call.types()[0];
    if given.element().is_some() {
        let kernel = Kernel::new(DataType::UINT8, |args| {
            Ok(Mask::from_iter(args.lists(0).ranges().map(|range| range.is_empty())).into())
        });
        return kernel.can_fail(false).bind("empty", vec![value]);
    }
    call.expect(0, "a string, an array or a map", |given| {
        given.is_string() || matches!(given, DataType::Uuid | DataType::Ipv4 | DataType::Ipv6)
    })?;
    call.invoke("equals", [value, Scalar::new(given.default_value(), given.clone()).into()])
}

/// The opposite of `empty`.
/// Example: `notEmpty([0])` gives `1`.
#[scalar]
fn not_empty(call: &Call) -> Result<Expr> {
    empty(call).map(Expr::negated)
}

/// The number of code points.
/// Example: `lengthUTF8('née')` gives `3`.
#[scalar(name = "lengthUTF8", aliases = "CHAR_LENGTH CHARACTER_LENGTH")]
fn length_utf8(text: &[u8]) -> u64 {
    character_count(text) as u64
}

/// Makes ASCII letters small.
/// Example: `lower('ÉA')` gives `Éa`.
#[scalar(any_case, aliases = "lcase")]
fn lower(call: &Call) -> Result<Kernel> {
    recase(call, |strings| strings.map_bytes(|byte| byte.to_ascii_lowercase()).into())
}

/// Makes ASCII letters capital.
/// Example: `upper('éa')` gives `éA`.
#[scalar(any_case, aliases = "ucase")]
fn upper(call: &Call) -> Result<Kernel> {
    recase(call, |strings| strings.map_bytes(|byte| byte.to_ascii_uppercase()).into())
}

pub(super) fn recase(call: &Call, change: fn(&Strings) -> Column) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    expect_strings(call, 1)?;
    Ok(Kernel::new(call.types()[0].clone(), move |args| Ok(change(args.strings(0)))).can_fail(false))
}

/// Bytes that are not UTF-8 stay as they are.
fn each_valid_run(text: &[u8], out: &mut Vec<u8>, change: fn(&str) -> String) {
    for run in text.utf8_chunks() {
        out.extend_from_slice(change(run.valid()).as_bytes());
        out.extend_from_slice(run.invalid());
    }
}

/// Makes all letters small.
/// Example: `lowerUTF8('ÉA')` gives `éa`.
#[scalar(name = "lowerUTF8")]
fn lower_utf8(text: &[u8], out: &mut Vec<u8>) {
    each_valid_run(text, out, str::to_lowercase)
}

/// Makes all letters capital.
/// Example: `upperUTF8('éa')` gives `ÉA`.
#[scalar(name = "upperUTF8")]
fn upper_utf8(text: &[u8], out: &mut Vec<u8>) {
    each_valid_run(text, out, str::to_uppercase)
}

/// Repeats a string.
/// Example: `repeat('ab', 3)` gives `ababab`.
#[scalar(any_case)]
fn repeat(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    expect_strings(call, 1)?;
    call.expect(1, "an integer", DataType::is_integer)?;
    let kernel = Kernel::new(DataType::String, |args| {
        let rows = args.strings(0).iter().zip(args.numbers::<i64>(1).iter().map(|&count| count.max(0) as usize));
        check_size(rows.clone().map(|(text, count)| text.len().saturating_mul(count)).fold(0, usize::saturating_add))?;
        Ok(Strings::from_iter(rows.map(|(text, count)| text.repeat(count))).into())
    });
    Ok(kernel.casting([DataType::String, DataType::INT64]))
}

/// The first byte, or 0 of an empty string.
/// Example: `ascii('A')` gives `65`.
#[scalar(any_case)]
fn ascii(text: &[u8]) -> i32 {
    text.first().map_or(0, |&byte| byte.into())
}

/// Tells whether the bytes are UTF-8.
/// Example: `isValidUTF8('é')` gives `1`.
#[scalar(name = "isValidUTF8")]
fn is_valid_utf8(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok()
}

/// Tells whether all bytes are ASCII.
/// Example: `isValidASCII('é')` gives `0`.
#[scalar(name = "isValidASCII", aliases = "isASCII")]
fn is_valid_ascii(text: &[u8]) -> bool {
    text.is_ascii()
}

/// The number of columns that a value takes in a terminal.
/// Example: `visibleWidth([1, 20])` gives `6`.
#[scalar(takes_nulls)]
fn visible_width(call: &Call) -> Result<Expr> {
    let text = call.invoke("ifNull", [call.invoke("toString", [only(call)?])?, Scalar::string("ᴺᵁᴸᴸ").into()])?;
    if !call.settings.function_visible_width_behavior {
        return call.invoke("lengthUTF8", [text]);
    }
    let width = |text: &[u8]| unicode_width::UnicodeWidthStr::width(&*String::from_utf8_lossy(text)) as u64;
    let kernel = Kernel::new(DataType::UINT64, move |args| Ok(args.strings(0).iter().map(width).collect()));
    kernel.can_fail(false).bind(call.name(), vec![text])
}
