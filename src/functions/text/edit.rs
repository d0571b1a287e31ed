//! Padding, reversing and overwriting strings, and changing their letters.

use base::{Result, bail};
use column::{DataType, Scalar, Strings};
use expr::function::limits::check_size;
use expr::function::row::write_texts;
use expr::{Call, Expr, Function, Kernel, scalar};

use super::basic::recase;
use super::{character_count, character_offset, expect_strings, texts, units};
use crate::arithmetic::elementwise::elements;
use crate::binding::only;
use crate::conversion::convert;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    SPACE, REVERSE, REVERSE_UTF8, REVERSE_BY_SEPARATOR, OVERLAY, OVERLAY_UTF8, TRANSLATE, TRANSLATE_UTF8, INITCAP,
    INITCAP_UTF8, TO_VALID_UTF8, APPEND_TRAILING_CHAR_IF_ABSENT, REGEXP_QUOTE_META, SOUNDEX, NATURAL_SORT_KEY;
    /// Cuts a string to a length in bytes, or fills it up on the left with spaces or a third argument.
    /// Example: `leftPad('7', 3, '0')` gives `007`.
    "leftPad" => kernel(|call| pad(call, true, false)).aliases("lpad");
    /// Like `leftPad`, on the right.
    /// Example: `rightPad('7', 4, 'ab')` gives `7aba`.
    "rightPad" => kernel(|call| pad(call, false, false)).aliases("rpad");
    /// Like `leftPad`, in code points.
    /// Example: `leftPadUTF8('é', 3, '·')` gives `··é`.
    "leftPadUTF8" => kernel(|call| pad(call, true, true));
    /// Like `rightPad`, in code points.
    /// Example: `rightPadUTF8('née', 2)` gives `né`.
    "rightPadUTF8" => kernel(|call| pad(call, false, true));
};

fn pad(call: &Call, is_left: bool, is_utf8: bool) -> Result<Kernel> {
    call.expect_count(2..=3)?;
    expect_strings(call, 1)?;
    call.expect(1, "an integer", DataType::is_integer)?;
    let filler = if call.count() == 3 {
        call.expect(2, "a string", DataType::is_string).and(call.expect_constant(2))?
    } else {
        Scalar::string(" ")
    };
    let filler = filler.value.as_bytes().filter(|filler| !filler.is_empty()).unwrap_or(b" ").to_vec();
    let kernel = Kernel::new(DataType::String, move |args| {
        let texts = texts(args, 0);
        let lengths = args.numbers::<i64>(1);
        if let Some(negative) = lengths.iter().find(|&&length| length < 0) {
            bail!(ArgumentOutOfBound, "a string cannot be padded to a length of {negative}");
        }
        check_size(lengths.iter().map(|&length| length as usize).fold(0, usize::saturating_add))?;
        if let (&[byte], false) = (&filler[..], is_utf8) {
            return Ok(padded_with_byte(texts, lengths, byte, is_left).into());
        }
        let filler_length = if is_utf8 { character_count(&filler).max(1) } else { filler.len() };
        let offset =
            |text: &[u8], index: usize| if is_utf8 { character_offset(text, index) } else { index.min(text.len()) };
        let padded = Strings::write(args.rows(), |row, out| {
            let length = lengths[row] as usize;
            let kept = &texts(row)[..offset(texts(row), length)];
            let missing = length - if is_utf8 { character_count(kept) } else { kept.len() };
            if !is_left {
                out.extend_from_slice(kept);
            }
            if let [byte] = filler[..] {
                out.resize(out.len() + missing, byte);
            } else {
                (0..missing / filler_length).for_each(|_| out.extend_from_slice(&filler));
                out.extend_from_slice(&filler[..offset(&filler, missing % filler_length)]);
            }
            if is_left {
                out.extend_from_slice(kept);
            }
        });
        Ok(padded.into())
    });
    Ok(kernel.casting([call.types()[0].clone(), DataType::INT64]))
}

/// All rows are filled at once, and then each text is copied into its place.
fn padded_with_byte<'a>(texts: impl Fn(usize) -> &'a [u8], lengths: &[i64], byte: u8, is_left: bool) -> Strings {
    let mut data = vec![byte; lengths.iter().sum::<i64>() as usize];
    let mut end = 0;
    let ranges = Vec::from_iter(lengths.iter().enumerate().map(|(row, &length)| {
        let start = end;
        end += length as usize;
        let text = texts(row);
        let kept = text.len().min(length as usize);
        data[if is_left { end - kept } else { start }..][..kept].copy_from_slice(&text[..kept]);
        start..end
    }));
    Strings::from_ranges(column::Buffer::from_vec(data), ranges)
}

/// A string of so many spaces.
/// Example: `length(space(3))` gives `3`.
#[scalar(any_case)]
fn space(call: &Call) -> Result<Expr> {
    call.invoke("repeat", [Scalar::string(" ").into(), only(call)?])
}

/// Reverses the bytes of a string, or the elements of an array or tuple.
/// Example: `reverse('abc')` gives `cba`.
#[scalar(any_case)]
fn reverse(call: &Call) -> Result<Expr> {
    let value = only(call)?;
    match &call.types()[0] {
        DataType::Array(_) => call.forward("arrayReverse"),
        DataType::Tuple(tuple) => {
            let reversed = call.invoke("tuple", elements(call, &value)?.into_iter().rev())?;
            let named = DataType::named_tuple(tuple.names.iter().cloned().zip(tuple.types.iter().cloned()).rev());
            if tuple.names.is_empty() { Ok(reversed) } else { convert(reversed, &named) }
        }
        text if text.is_string() => call.bind(Kernel::new(text.clone(), |args| {
            write_texts(args.rows(), |row, out| out.extend(args.strings(0).get(row).iter().rev()))
        })),
        _ => Err(call.wrong_type(0, "a string, an array or a tuple")),
    }
}

/// Reverses the code points of a string.
/// Example: `reverseUTF8('né')` gives `én`.
#[scalar(name = "reverseUTF8")]
fn reverse_utf8(text: &[u8], out: &mut Vec<u8>) {
    out.extend(units(text, true).rev().flatten());
}

/// Reverses the order of the pieces between dots, or between a given separator.
/// Example: `reverseBySeparator('a.b.c')` gives `c.b.a`.
#[scalar]
fn reverse_by_separator(text: &[u8], separator: Option<&[u8]>, out: &mut Vec<u8>) {
    let separator = separator.unwrap_or(b".");
    let mut end = text.len();
    for found in memchr::memmem::rfind_iter(text, separator) {
        out.extend(text[found + separator.len()..end].iter().chain(separator));
        end = found;
    }
    out.extend_from_slice(&text[..end]);
}

fn overwrite(text: &[u8], new: &[u8], position: i64, length: Option<i64>, is_utf8: bool, out: &mut Vec<u8>) {
    let size = |text: &[u8]| if is_utf8 { character_count(text) } else { text.len() } as i64;
    let start = if position > 0 { position - 1 } else { size(text) + position }.max(0);
    let end = start.saturating_add(length.filter(|&length| length >= 0).unwrap_or(size(new)));
    let offset = |index: usize| if is_utf8 { character_offset(text, index) } else { index.min(text.len()) };
    [&text[..offset(start as usize)], new, &text[offset(end as usize)..]]
        .iter()
        .for_each(|piece| out.extend_from_slice(piece));
}

/// Writes one string over another at a position, in place of as many bytes or of a given number.
/// Example: `overlay('abcdef', 'X', 2, 3)` gives `aXef`.
#[scalar(any_case)]
fn overlay(text: &[u8], new: &[u8], position: i64, length: Option<i64>, out: &mut Vec<u8>) {
    overwrite(text, new, position, length, false, out);
}

/// Like `overlay`, in code points.
/// Example: `overlayUTF8('née', 'u', 2)` gives `nue`.
#[scalar(name = "overlayUTF8")]
fn overlay_utf8(text: &[u8], new: &[u8], position: i64, length: Option<i64>, out: &mut Vec<u8>) {
    overwrite(text, new, position, length, true, out);
}

/// Replaces each byte of the second argument by the one in its place in the third, or drops it if there is none.
/// Example: `translate('a-b_c', '-_', '+')` gives `a+bc`.
#[scalar]
fn translate(text: &[u8], from: &[u8], to: &[u8], out: &mut Vec<u8>) -> Result<()> {
    if !from.is_ascii() || !to.is_ascii() {
        bail!(BadArguments, "function translate takes ASCII letters; translateUTF8 takes any");
    }
    if to.len() > from.len() {
        bail!(BadArguments, "there are more replacements than letters to replace");
    }
    let replaced =
        |&byte: &u8| from.iter().position(|&known| known == byte).map_or(Some(byte), |at| to.get(at).copied());
    out.extend(text.iter().filter_map(replaced));
    Ok(())
}

/// Like `translate`, in code points.
/// Example: `translateUTF8('née', 'é', 'e')` gives `nee`.
#[scalar(name = "translateUTF8")]
fn translate_utf8(text: &[u8], from: &[u8], to: &[u8], out: &mut Vec<u8>) -> Result<()> {
    if character_count(to) > character_count(from) {
        bail!(BadArguments, "there are more replacements than letters to replace");
    }
    for letter in units(text, !from.is_ascii()) {
        let place = units(from, true).position(|known| known == letter);
        out.extend_from_slice(place.map_or(letter, |place| units(to, true).nth(place).unwrap_or_default()));
    }
    Ok(())
}

/// Makes the first ASCII letter of each word capital, and the others small.
/// Example: `initcap('hello wORLD')` gives `Hello World`.
#[scalar(any_case)]
fn initcap(call: &Call) -> Result<Kernel> {
    recase(call, |strings| Strings::write(strings.len(), |row, out| capitalize(strings.get(row), out)).into())
}

fn capitalize(text: &[u8], out: &mut Vec<u8>) {
    let mut is_in_word = false;
    for byte in text {
        out.push(if is_in_word { byte.to_ascii_lowercase() } else { byte.to_ascii_uppercase() });
        is_in_word = byte.is_ascii_alphanumeric();
    }
}

/// Like `initcap`, for all letters.
/// Example: `initcapUTF8('école élÈve')` gives `École Élève`.
#[scalar(name = "initcapUTF8")]
fn initcap_utf8(text: &[u8]) -> String {
    let mut result = String::new();
    let mut is_in_word = false;
    for letter in String::from_utf8_lossy(text).chars() {
        if is_in_word {
            result.extend(letter.to_lowercase())
        } else if letter.to_uppercase().len() > 1 {
            // Such a letter as `ß` has no capital of its own.
            result.push(letter)
        } else {
            result.extend(letter.to_uppercase())
        }
        is_in_word = letter.is_alphanumeric();
    }
    result
}

/// Replaces each run of bytes that are not UTF-8 by one U+FFFD.
/// Example: `toValidUTF8(unhex('61FFFF62'))` gives `a�b`.
#[scalar(name = "toValidUTF8")]
fn to_valid_utf8(text: &[u8], out: &mut Vec<u8>) {
    for (index, run) in text.utf8_chunks().enumerate() {
        out.extend_from_slice(run.valid().as_bytes());
        if !run.invalid().is_empty() && (index == 0 || !run.valid().is_empty()) {
            out.extend_from_slice("\u{fffd}".as_bytes());
        }
    }
}

/// Adds a byte to a string that is not empty and does not end in it.
/// Example: `appendTrailingCharIfAbsent('a', '/')` gives `a/`.
#[scalar]
fn append_trailing_char_if_absent(text: &[u8], last: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let &[last] = last else { bail!(BadArguments, "the character to append must be one byte") };
    out.extend(text.iter().copied().chain(text.last().is_some_and(|&own| own != last).then_some(last)));
    Ok(())
}

/// Puts a backslash before each byte that means something in a regular expression.
/// Example: `length(regexpQuoteMeta('a.b'))` gives `4`.
#[scalar]
fn regexp_quote_meta(text: &[u8], out: &mut Vec<u8>) {
    for &byte in text {
        out.extend(b"\0\\|()^$.[]?*+{:-".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
    }
}

/// The Soundex code of an English name.
/// Example: `soundex('Robert')` gives `R163`.
#[scalar(any_case)]
fn soundex(text: &[u8], out: &mut Vec<u8>) {
    let code = |letter: u8| b"01230120022455012623010202"[usize::from(letter - b'A')];
    let mut letters = text.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_uppercase);
    let first = letters.next();
    let mut last = first.map_or(b'0', code);
    let digits = letters.map(code).filter(|&digit| std::mem::replace(&mut last, digit) != digit && digit != b'0');
    out.extend(first.into_iter().chain(digits).chain([b'0'; 4]).take(4));
}

/// A key that sorts runs of digits as numbers.
/// Example: `naturalSortKey('v9') < naturalSortKey('v10')` gives `1`.
#[scalar(aliases = "NATURAL_SORT_KEY")]
fn natural_sort_key(text: &[u8], out: &mut Vec<u8>) {
    for run in text.chunk_by(|left, right| left.is_ascii_digit() && right.is_ascii_digit()) {
        let zeros = run[..run.len() - 1].iter().take_while(|&&digit| digit == b'0').count();
        if run[0].is_ascii_digit() {
            // The number of digits comes first, itself in a form that sorts.
            let more = run.len() - zeros - 1;
            out.extend(std::iter::repeat_n(b'8', more / 8).chain([b'0' + (more % 8) as u8]));
        }
        out.extend_from_slice(&run[zeros..]);
    }
}
