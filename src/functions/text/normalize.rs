//! Queries with placeholders for their literals, so that the statements in a log can be grouped by their shape.

use base::Result;
use column::DataType;
use expr::{Call, Function, Kernel, scalar};
use syntax::{Lexeme, Lexemes};

use crate::encoding::sip::sip64;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    NORMALIZE_QUERY, NORMALIZE_QUERY_KEEP_NAMES, NORMALIZED_QUERY_HASH_UNORDERED;
    /// A hash that is the same for queries that differ only in literals, generated names and white space.
    /// Example: `normalizedQueryHash('SELECT 1') = normalizedQueryHash('SELECT  2')` gives `1`.
    "normalizedQueryHash" => kernel(|call| hash(call, HASHED));
    /// Like `normalizedQueryHash`, and all names count.
    /// Example: `normalizedQueryHashKeepNames('SELECT a123') = normalizedQueryHashKeepNames('SELECT a456')` gives `0`.
    "normalizedQueryHashKeepNames" => kernel(|call| hash(call, Style { generated_name: None, ..HASHED }));
};

/// What is put in place of the parts of a query that vary.
#[derive(Clone, Copy)]
struct Style {
    literal: &'static [u8],
    /// Stands for all but the first of a list of literals.
    more_literals: &'static [u8],
    generated_name: Option<&'static [u8]>,
    /// Text for people keeps single spaces, and takes the signs within a list for parts of its numbers.
    is_for_reading: bool,
    stops_at_mistake: bool,
}

const SHOWN: Style = Style {
    literal: b"?",
    more_literals: b"..",
    generated_name: Some(b"`?`"),
    is_for_reading: true,
    stops_at_mistake: true,
};

const HASHED: Style =
    Style { literal: b"\0", more_literals: b"\0", generated_name: Some(b"\x01"), is_for_reading: false, ..SHOWN };

/// The query with `?` for each literal, `?..` for a list of them, and a placeholder for each name that looks generated.
/// Example: `normalizeQuery('SELECT x FROM t2024 WHERE x IN (1, 2)') LIKE '%FROM _?_ WHERE x IN (?..)'` gives `1`.
#[scalar]
fn normalize_query(query: &[u8], out: &mut Vec<u8>) {
    normalize(query, SHOWN, |piece| append(out, piece));
}

/// Like `normalizeQuery`, and keeps all names.
/// Example: `normalizeQueryKeepNames('SELECT 1 AS a123')` gives `SELECT ? AS a123`.
#[scalar]
fn normalize_query_keep_names(query: &[u8], out: &mut Vec<u8>) {
    normalize(query, Style { generated_name: None, ..SHOWN }, |piece| append(out, piece));
}

/// Like `normalizedQueryHash`, whatever the order of the tokens.
/// Example: `normalizedQueryHashUnordered('SELECT a, b') = normalizedQueryHashUnordered('SELECT b, a')` gives `1`.
#[scalar]
fn normalized_query_hash_unordered(query: &[u8]) -> u64 {
    let mut sum = 0_u64;
    normalize(query, Style { stops_at_mistake: false, ..HASHED }, |piece| sum = sum.wrapping_add(sip64(piece)));
    sum
}

fn hash(call: &Call, style: Style) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    super::expect_strings(call, 1)?;
    let kernel = Kernel::new(DataType::UINT64, move |args| {
        let mut normalized = Vec::new();
        let hash = |query| {
            normalized.clear();
            normalize(query, style, |piece| append(&mut normalized, piece));
            sip64(&normalized)
        };
        Ok(args.strings(0).iter().map(hash).collect())
    });
    Ok(kernel.can_fail(false))
}

/// Most pieces are one byte, which needs no call to copy it.
#[inline(always)]
fn append(out: &mut Vec<u8>, piece: &[u8]) {
    if let [byte] = piece { out.push(*byte) } else { out.extend_from_slice(piece) }
}

/// A run of literals, with what has come after the last of them.
#[derive(Default)]
struct List {
    literals: usize,
    has_comma: bool,
    has_space: bool,
}

/// Hands each piece of the normalized query to `emit`.
fn normalize(query: &[u8], style: Style, mut emit: impl FnMut(&[u8])) {
    let mut list = List::default();
    let mut follows_space = true;
    let mut tokens = tokens(query);
    loop {
        let (kind, token) = tokens.next().unwrap_or((Kind::End, &[]));
        let is_new_space = !std::mem::replace(&mut follows_space, kind == Kind::Space) && style.is_for_reading;
        match (kind, token) {
            (Kind::Space, _) if !is_new_space => {}
            (Kind::Space, _) if list.literals > 0 => list.has_space = true,
            (Kind::Space, _) => emit(b" "),
            (Kind::Literal, _) => {
                if list.literals == 0 {
                    emit(style.literal);
                }
                list = List { literals: list.literals + 1, ..List::default() };
            }
            (_, b",") if list.literals > 0 => list.has_comma = true,
            (_, b"+" | b"-") if list.has_comma && style.is_for_reading => {}
            _ => {
                let List { literals, has_comma, has_space } = std::mem::take(&mut list);
                if literals > 0 {
                    let pending = [(literals > 1, style.more_literals), (has_comma, b","), (has_space, b" ")];
                    pending.into_iter().filter(|piece| piece.0).for_each(|piece| emit(piece.1));
                }
                match (kind, style.generated_name) {
                    (Kind::End, _) => return,
                    (Kind::Mistake, _) if style.stops_at_mistake => return,
                    (Kind::Name, Some(placeholder)) if looks_generated(token) => emit(placeholder),
                    _ => emit(token),
                }
            }
        }
    }
}

/// Whether a name has white space, more than two digits, or the length of a UUID.
fn looks_generated(name: &[u8]) -> bool {
    let digits = name.iter().filter(|byte| byte.is_ascii_digit()).count();
    name.len() >= 36 || digits > 2 || name.iter().any(u8::is_ascii_whitespace)
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Space,
    Literal,
    Name,
    /// An operator, a bracket, or the name of a function.
    Other,
    Mistake,
    End,
}

/// Unlike the parser's tokens, these can be made of any bytes.
fn tokens(query: &[u8]) -> impl Iterator<Item = (Kind, &[u8])> {
    let mut rest = query;
    let mut previous: (Kind, &[u8]) = (Kind::Space, b"");
    std::iter::from_fn(move || {
        let (lexeme, range) = Lexemes::new(rest, 0).next()?;
        // In `t.1.2` the dots pick elements, and belong to no number.
        let follows_value = matches!(previous, (Kind::Name | Kind::Literal, _) | (_, b")" | b"]"));
        let number = match rest {
            [b'0'..=b'9', ..] if previous.1 == b"." => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
            [b'0'..=b'9', ..] => number_length(rest),
            [b'.', b'0'..=b'9', ..] if !follows_value => number_length(rest),
            _ => 0,
        };
        let (kind, length) = match lexeme {
            _ if number >= range.end => (Kind::Literal, number),
            Lexeme::Space | Lexeme::Comment => (Kind::Space, range.end),
            Lexeme::String => (Kind::Literal, range.end),
            Lexeme::Word if let Some(length) = coded_string_length(rest) => (Kind::Literal, length),
            Lexeme::Word if rest.get(range.end) == Some(&b'(') => (Kind::Other, range.end),
            Lexeme::Word | Lexeme::QuotedName => (Kind::Name, range.end),
            Lexeme::Byte(_) if let Some(length) = operator_length(rest) => (Kind::Other, length),
            Lexeme::Byte(_) => (Kind::Mistake, super::units(rest, true).next().map_or(1, <[u8]>::len)),
            Lexeme::Unclosed => (Kind::Mistake, range.end),
        };
        let token = (kind, rest.split_off(..length)?);
        if kind != Kind::Space {
            previous = token;
        }
        Some(token)
    })
}

/// The length of the operator or bracket that `text` begins with.
#[inline]
fn operator_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'<', b'=', b'>', ..] => Some(3),
        [b'<' | b'>' | b'!' | b'=', b'=', ..] | [b'<' | b'-', b'>', ..] => Some(2),
        [first @ (b'|' | b':' | b'@'), second, ..] if first == second => Some(2),
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'.' | b'?' | b':' | b'@', ..] => Some(1),
        [b'*' | b'+' | b'-' | b'/' | b'%' | b'=' | b'<' | b'>' | b'^' | b'|', ..] => Some(1),
        _ => None,
    }
}

/// The length of a literal such as `x'41'` or `b'01'` that `text` begins with.
fn coded_string_length(text: &[u8]) -> Option<usize> {
    let [b'x' | b'X' | b'b' | b'B', b'\'', digits @ ..] = text else { return None };
    let count = digits.iter().position(|byte| !byte.is_ascii_hexdigit())?;
    (digits[count] == b'\'').then_some(count + 3)
}

/// The length of the number that `text` begins with, in base 2, 10 or 16.
fn number_length(text: &[u8]) -> usize {
    let (start, radix, exponent) = match text {
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => (2, 16, b'p'),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 10, b'e'),
        _ => (0, 10, b'e'),
    };
    let after_digits = |start: usize, radix| {
        start + text[start..].iter().take_while(|&&byte| byte == b'_' || char::from(byte).is_digit(radix)).count()
    };
    let mut end = after_digits(start, radix);
    if text.get(end) == Some(&b'.') {
        end = after_digits(end + 1, radix);
    }
    match &text[end..] {
        [letter, b'+' | b'-', _, ..] if letter.to_ascii_lowercase() == exponent => after_digits(end + 2, 10),
        [letter, _, ..] if letter.to_ascii_lowercase() == exponent => after_digits(end + 1, 10),
        _ => end,
    }
}
