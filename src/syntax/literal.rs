//! The values of numbers and of quoted text.

use crate::ast::Literal;
use crate::lexeme::{heredoc_tag, run};

/// The radix of a number, and the length of the prefix that gives it.
fn radix_of(text: &[u8]) -> (u32, usize) {
    match text {
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        _ => (10, 0),
    }
}

/// The length of the number at the start of `text`.
pub fn number_length(text: &[u8]) -> usize {
    let skip_digits = |start: usize, radix: u32| {
        let is_digit = |position: usize| text.get(position).is_some_and(|&byte| char::from(byte).is_digit(radix));
        let mut end = start;
        while is_digit(end) || (end > start && text.get(end) == Some(&b'_') && is_digit(end + 1)) {
            end += 1;
        }
        end
    };
    let (radix, prefix) = radix_of(text);
    let mut end = skip_digits(prefix, radix);
    if text.get(end) == Some(&b'.') {
        end = skip_digits(end + 1, radix);
    }
    if text.get(end).is_some_and(|byte| byte.eq_ignore_ascii_case(if radix == 16 { &b'p' } else { &b'e' })) {
        let exponent = end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-')));
        if text.get(exponent).is_some_and(u8::is_ascii_digit) {
            end = skip_digits(exponent, 10);
        }
    }
    end
}

/// The value of a number token, or of `inf` or `nan`.
pub fn number(text: &str, negative: bool) -> Option<Literal> {
    if text.contains('_') {
        return number(&text.replace('_', ""), negative);
    }
    let (radix, prefix) = radix_of(text.as_bytes());
    let digits = &text[prefix..];
    if let Ok(magnitude) = u64::from_str_radix(digits, radix) {
        let value = if negative { -i128::from(magnitude) } else { i128::from(magnitude) };
        if value >= i128::from(i64::MIN) {
            return Some(Literal::Integer(value));
        }
    }
    let magnitude = if radix == 10 { digits.parse().ok()? } else { binary_float(digits, radix)? };
    Some(Literal::Float(if negative && !f64::is_nan(magnitude) { -magnitude } else { magnitude }))
}

/// Reads the `1.8p3` of `0x1.8p3`.
fn binary_float(text: &str, radix: u32) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut value = 0.0;
    for digit in whole.chars().chain(fraction.chars()) {
        value = value * f64::from(radix) + f64::from(digit.to_digit(radix)?);
    }
    let scale = f64::from(exponent.parse::<i32>().ok()?) - fraction.len() as f64 * f64::from(radix.ilog2());
    Some(if value == 0.0 { value } else { value * scale.exp2() })
}

/// The bytes of `x'4142'` or `b'01000001'`, given the digits. The first byte may have fewer digits than the rest.
pub fn digit_string(digits: &[u8], radix: u32) -> Option<Vec<u8>> {
    let byte = |digits: &[u8]| {
        digits.iter().try_fold(0, |value, &digit| Some(value * radix + char::from(digit).to_digit(radix)?))
    };
    digits.rchunks((8 / radix.ilog2()) as usize).rev().map(|digits| u8::try_from(byte(digits)?).ok()).collect()
}

/// What a string or a quoted name stands for. `None` if a `\x` lacks its two digits.
pub fn unquote(text: &str) -> Option<Vec<u8>> {
    let text = text.as_bytes();
    let quote = text[0];
    if !matches!(quote, b'\'' | b'"' | b'`') {
        // Heredocs and curly quotes have no escapes.
        let mark = heredoc_tag(text).map_or('‘'.len_utf8(), <[u8]>::len);
        return Some(text[mark..text.len() - mark].to_vec());
    }
    let mut rest = &text[1..text.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (plain, escape) = rest.split_at(run(rest, |byte| byte != quote && byte != b'\\'));
        bytes.extend(plain);
        rest = match escape {
            [] | [_] => return Some(bytes),
            [b'\\', b'x', tail @ ..] => {
                bytes.extend(digit_string(tail.get(..2)?, 16)?);
                &tail[2..]
            }
            [b'\\', b'N', tail @ ..] => tail,
            [_, letter, tail @ ..] => {
                match unescape(*letter) {
                    Some(byte) => bytes.push(byte),
                    // Keeping the backslash lets patterns be written as `'\d+'` and `'100\%'`.
                    None => bytes.extend([b'\\', *letter]),
                }
                tail
            }
        };
    }
}

fn unescape(letter: u8) -> Option<u8> {
    Some(match letter {
        b'0' => 0,
        b'a' => 0x07,
        b'b' => 0x08,
        b'e' => 0x1B,
        b'f' => 0x0C,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0B,
        b'\\' | b'\'' | b'"' | b'`' | b'/' | b'=' | ..=0x1F => letter,
        _ => return None,
    })
}
