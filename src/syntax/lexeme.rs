//! Where quotes and comments begin and end. This works on bytes, since a script may hold binary data.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexeme {
    Space,
    Comment,
    /// A run of ASCII letters, digits, `_` and `$`.
    Word,
    /// In single quotes, or a heredoc.
    String,
    /// In double quotes or backquotes.
    QuotedName,
    /// A quote or comment that runs to the end of the text.
    Unclosed,
    /// Any other single byte.
    Byte(u8),
}

/// A lexeme, and the bytes that it covers.
pub type Located = (Lexeme, std::ops::Range<usize>);

/// The lexemes of `text` from `position` on.
#[derive(Clone)]
pub struct Lexemes<'a> {
    text: &'a [u8],
    position: usize,
}

impl<'a> Lexemes<'a> {
    #[inline]
    pub fn new(text: &'a [u8], position: usize) -> Self {
        Self { text, position }
    }

    /// The next lexeme that is neither space nor comment.
    pub fn next_significant(&mut self) -> Option<Located> {
        self.find(|(lexeme, _)| !matches!(lexeme, Lexeme::Space | Lexeme::Comment))
    }
}

impl Iterator for Lexemes<'_> {
    type Item = Located;

    #[inline]
    fn next(&mut self) -> Option<Located> {
        let start = self.position;
        let rest = &self.text[start..];
        let (lexeme, length) = match rest {
            [] => return None,
            [b' ' | b'\t'..=b'\r', ..] => (Lexeme::Space, Some(1)),
            // The byte order mark.
            [0xEF, 0xBB, 0xBF, ..] => (Lexeme::Space, Some(3)),
            [b'-', b'-', ..] | [b'/', b'/', ..] | [b'#', b' ' | b'!', ..] => {
                (Lexeme::Comment, Some(run(rest, |byte| byte != b'\n')))
            }
            [b'/', b'*', ..] => (Lexeme::Comment, block_comment(rest)),
            [b'\'', ..] => (Lexeme::String, quoted(rest)),
            [b'"' | b'`', ..] => (Lexeme::QuotedName, quoted(rest)),
            // The curly quotes that word processors put in.
            [0xE2, 0x80, 0x98, ..] => (Lexeme::String, enclosed(rest, 3, "’".as_bytes())),
            [0xE2, 0x80, 0x9C, ..] => (Lexeme::QuotedName, enclosed(rest, 3, "”".as_bytes())),
            _ if let Some(tag) = heredoc_tag(rest) => match (enclosed(rest, tag.len(), tag), run(rest, is_word_byte)) {
                // A name such as `$a$b$` only looks like the start of a string.
                (None, length) if length > tag.len() && rest[length - 1] == b'$' => (Lexeme::Word, Some(length)),
                (length, _) => (Lexeme::String, length),
            },
            [byte, ..] if is_word_byte(*byte) => (Lexeme::Word, Some(run(rest, is_word_byte))),
            [byte, ..] => (Lexeme::Byte(*byte), Some(1)),
        };
        self.position += length.unwrap_or(rest.len());
        Some((if length.is_some() { lexeme } else { Lexeme::Unclosed }, start..self.position))
    }
}

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// How many bytes at the start of `text` pass the test.
pub fn run(text: &[u8], test: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !test(byte)).unwrap_or(text.len())
}

/// The `$tag$` at the start of `text`.
#[inline]
pub fn heredoc_tag(text: &[u8]) -> Option<&[u8]> {
    let name = run(text.strip_prefix(b"$")?, |byte| byte != b'$' && is_word_byte(byte));
    text.get(..name + 2).filter(|tag| tag.ends_with(b"$"))
}

fn enclosed(text: &[u8], opening: usize, closing: &[u8]) -> Option<usize> {
    memchr::memmem::find(&text[opening..], closing).map(|inside| opening + inside + closing.len())
}

/// Within quotes, a quote is doubled or follows a backslash.
fn quoted(text: &[u8]) -> Option<usize> {
    let quote = text[0];
    let mut position = 1;
    loop {
        position += memchr::memchr2(quote, b'\\', text.get(position..)?)?;
        if text[position] == quote && text.get(position + 1) != Some(&quote) {
            return Some(position + 1);
        }
        position += 2;
    }
}

/// Block comments nest.
fn block_comment(text: &[u8]) -> Option<usize> {
    let mut position = 2;
    let mut depth = 1_usize;
    while depth > 0 {
        match text.get(position..position + 2)? {
            b"/*" => {
                depth += 1;
                position += 2;
            }
            b"*/" => {
                depth -= 1;
                position += 2;
            }
            _ => position += 1,
        }
    }
    Some(position)
}
