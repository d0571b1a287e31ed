//! Stepping through JSON text.

use std::borrow::Cow;
use std::ops::Range;

use base::{Error, Result, error};
use column::vectorize;
use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use crate::text::cutter::string_end;
use crate::text::{excerpt, running_parity};

pub(super) struct Tokens<'a> {
    pub data: &'a [u8],
    pub at: usize,
}

/// The place of a string's text, between its quotes.
pub(super) struct Text {
    pub range: Range<usize>,
    pub has_escapes: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self { data, at: 0 }
    }

    /// The next byte that is not white space, or 0 at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.data.get(self.at) {
                Some(b' ' | b'\n' | b'\t' | b'\r') => self.at += 1,
                other => return other.copied().unwrap_or(0),
            }
        }
    }

    #[inline(always)]
    pub fn accept(&mut self, symbol: u8) -> bool {
        let is_next = self.peek() == symbol;
        self.at += usize::from(is_next);
        is_next
    }

    #[inline(always)]
    pub fn expect(&mut self, symbol: u8) -> Result<()> {
        if self.accept(symbol) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(symbol)))) }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        match self.data[self.at..].split(|&byte| byte == b'\n').next() {
            Some(rest @ [_, ..]) => error!(CannotParseInputAssertionFailed, "expected {what} before {}", excerpt(rest)),
            _ => error!(CannotParseInputAssertionFailed, "expected {what}, but the input ends"),
        }
    }

    /// Steps over what may stand between rows, and says whether another row comes.
    #[inline]
    pub fn has_row(&mut self) -> bool {
        while self.accept(b',') || self.accept(b';') {}
        self.at < self.data.len()
    }

    /// Calls `item` at each item of an array or object.
    #[inline(always)]
    pub fn items(&mut self, [open, close]: [u8; 2], mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(open)?;
        while !self.accept(close) {
            item(self)?;
            if !self.accept(b',') {
                return self.expect(close);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn string(&mut self) -> Result<Text> {
        self.expect(b'"')?;
        let start = self.at;
        // Most strings are short and plain: look for a quote or backslash in eight bytes at a time.
        let mut end = start;
        while let Some(bytes) = self.data[end..].first_chunk() {
            const EACH: u64 = u64::MAX / 255;
            let word = u64::from_le_bytes(*bytes);
            let equal = |byte: u8| (word ^ (EACH * u64::from(byte))).wrapping_sub(EACH) & !word & (EACH * 0x80);
            let found = equal(b'"') | equal(b'\\');
            end += found.trailing_zeros() as usize / 8;
            if found != 0 {
                break;
            }
        }
        let is_plain = self.data.get(end) == Some(&b'"');
        if !is_plain {
            end = string_end(b'"', self.data, end)
                .ok_or_else(|| error!(CannotParseQuotedString, "a quote is never closed"))?;
        }
        self.at = end + 1;
        Ok(Text { range: start..end, has_escapes: !is_plain })
    }

    #[inline]
    pub fn text(&self, text: &Text) -> Cow<'a, [u8]> {
        let raw = &self.data[text.range.clone()];
        if !text.has_escapes {
            return Cow::Borrowed(raw);
        }
        let mut decoded = Vec::with_capacity(raw.len());
        unescape(raw, &mut decoded);
        Cow::Owned(decoded)
    }

    /// A member's name and the colon after it.
    #[inline]
    pub fn key(&mut self) -> Result<Cow<'a, [u8]>> {
        let key = self.string()?;
        self.expect(b':').map(|()| self.text(&key))
    }

    /// A number, `true`, `false` or `null`, not yet checked.
    #[inline(always)]
    pub fn word(&mut self) -> Result<Range<usize>> {
        let start = self.at;
        let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        self.at += self.data[start..].iter().take_while(belongs).count();
        if self.at > start { Ok(start..self.at) } else { Err(self.expected("a value")) }
    }

    /// Steps over a value of any depth, and gives its place.
    #[inline]
    pub fn skip_value(&mut self) -> Result<Range<usize>> {
        let is_nested = matches!(self.peek(), b'{' | b'[');
        let (start, mut depth) = (self.at, 0usize);
        if is_nested && let Some(len) = plain_nested_len(&self.data[start..]) {
            self.at += len;
            return Ok(start..self.at);
        }
        loop {
            match self.peek() {
                b'"' => _ = self.string()?,
                b'{' | b'[' => (self.at, depth) = (self.at + 1, depth + 1),
                b'}' | b']' if depth > 0 => (self.at, depth) = (self.at + 1, depth - 1),
                b',' | b':' if depth > 0 => self.at += 1,
                _ => _ = self.word()?,
            }
            if depth == 0 {
                return Ok(start..self.at);
            }
        }
    }
}

/// The length of the object or array at the start, found 64 bytes at a time. `None` if an escaped quote or a line break
/// comes first, since a row that was cut off must not swallow the next.
fn plain_nested_len(data: &[u8]) -> Option<usize> {
    vectorize!(simd => {
        let (mut depth, mut inside_before, mut backslash_before) = (0usize, 0, 0);
        for (number, block) in data.as_chunks::<64>().0.iter().enumerate() {
            let bytes = u8x64::from_slice(simd, block);
            // With this bit set, square brackets are braces.
            let folded = bytes | 0x20;
            let (quotes, backslashes) = (bytes.simd_eq(b'"').to_bitmask(), bytes.simd_eq(b'\\').to_bitmask());
            let stops = bytes.simd_eq(b'\n').to_bitmask() | quotes & (backslashes << 1 | backslash_before);
            let (inside, opening) = (running_parity(quotes) ^ inside_before, folded.simd_eq(b'{').to_bitmask());
            let mut brackets = (opening | folded.simd_eq(b'}').to_bitmask()) & !inside & !stops & stops.wrapping_sub(1);
            while brackets != 0 {
                let at = brackets.trailing_zeros() as usize;
                depth = depth + 2 * (opening >> at & 1) as usize - 1;
                if depth == 0 {
                    return Some(64 * number + at + 1);
                }
                brackets &= brackets - 1;
            }
            if stops != 0 {
                break;
            }
            (inside_before, backslash_before) = ((inside as i64 >> 63) as u64, backslashes >> 63);
        }
        None
    })
}

/// Appends a string with its escapes decoded. An escape that means nothing stays as it is. Returns false if half of a
/// surrogate pair had to be replaced.
pub(super) fn unescape(mut text: &[u8], out: &mut Vec<u8>) -> bool {
    let mut is_sound = true;
    let unit = |text: &[u8]| {
        let digits = text.strip_prefix(br"\u")?.get(..4)?;
        digits.iter().try_fold(0, |unit: u16, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    while let Some(backslash) = memchr::memchr(b'\\', text) {
        out.extend_from_slice(&text[..backslash]);
        text = &text[backslash..];
        if let Some(first) = unit(text) {
            let units = [first].into_iter().chain(unit(&text[6..]));
            let letter = char::decode_utf16(units).next().and_then(Result::ok);
            is_sound &= letter.is_some();
            let letter = letter.unwrap_or(char::REPLACEMENT_CHARACTER);
            out.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
            text = &text[6 * letter.len_utf16()..];
        } else {
            let known = text.get(1).and_then(|letter| b"\"\\/bfnrt".iter().position(|known| known == letter));
            out.push(known.map_or(b'\\', |index| b"\"\\/\x08\x0c\n\r\t"[index]));
            text = &text[1 + usize::from(known.is_some())..];
        }
    }
    out.extend_from_slice(text);
    is_sound
}
