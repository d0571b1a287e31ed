//! Cutting a script into statements. No grammar is involved, so a mistake in one statement never hides the next.

use base::{Result, Span, error};

use crate::lexeme::{Lexeme, Lexemes, run};

/// One statement of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatementText<'a> {
    /// Where `bytes` begin in the script.
    pub offset: usize,
    /// From the first token to the last, without the `;` and without inline data.
    pub bytes: &'a [u8],
    /// What follows the VALUES or `FORMAT name` of an INSERT, if anything does.
    pub data: Option<InlineData<'a>>,
    /// Whether the statement ended in `\G`, which asks for the Vertical format.
    pub vertical: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InlineData<'a> {
    /// Where `bytes` begin in the script.
    pub offset: usize,
    pub bytes: &'a [u8],
}

impl<'a> From<&'a str> for StatementText<'a> {
    fn from(sql: &'a str) -> Self {
        Self { offset: 0, bytes: sql.as_bytes(), data: None, vertical: false }
    }
}

impl<'a> StatementText<'a> {
    /// Whether its data, if it has any, is in the format Values.
    pub fn takes_values(&self) -> bool {
        self.bytes.last_chunk::<6>().is_some_and(|word| word.eq_ignore_ascii_case(b"VALUES"))
    }

    /// The text to parse.
    pub fn sql(&self) -> Result<&'a str> {
        str::from_utf8(self.bytes).map_err(|cause| {
            let position = cause.valid_up_to();
            let byte = self.bytes[position];
            error!(SyntaxError, "the statement is not valid UTF-8: it holds the byte 0x{byte:02X}")
                .at(Span::new(position, position + 1))
                .with_hint(format!("save the script as UTF-8, or write the byte in a string as \\x{byte:02X}"))
        })
    }
}

/// The statements of a script, found one at a time. Empty ones are left out.
pub fn split(script: &[u8]) -> Statements<'_> {
    Statements { script, position: 0 }
}

/// If the first statement is an INSERT that takes data, where that data begins. Unlike in a script, all that follows is
/// data, empty lines too.
pub fn data_start(request: &[u8]) -> Option<usize> {
    let mut lexemes = Lexemes::new(request, 0);
    let mut watcher = InsertWatcher::default();
    let end = loop {
        let (lexeme, range) = lexemes.next_significant().filter(|(lexeme, _)| *lexeme != Lexeme::Byte(b';'))?;
        if watcher.data_after(lexeme, &request[range.clone()]).is_some() {
            break range.end;
        } else if matches!(watcher.place, Place::Elsewhere) {
            return None;
        }
    };
    let line_end = end + run(&request[end..], |byte| matches!(byte, b' ' | b'\t' | b'\r'));
    Some(line_end + usize::from(request.get(line_end) == Some(&b'\n')))
}

/// All that follows an INSERT in a request, as its data. VALUES are SQL, and may end in a `;`.
pub fn as_whole<'a>(statement: &StatementText, data: InlineData<'a>) -> InlineData<'a> {
    match data.bytes.trim_ascii_end().strip_suffix(b";") {
        Some(bytes) if statement.takes_values() => InlineData { bytes, ..data },
        _ => data,
    }
}

/// The name in a closing `FORMAT name`, for a statement that cannot be parsed.
pub fn closing_format(statement: &[u8]) -> Option<&str> {
    let mut lexemes = Lexemes::new(statement, 0);
    let words = std::iter::from_fn(|| lexemes.next_significant()).map(|(_, range)| &statement[range]);
    let [keyword, name] = words.fold([&b""[..]; 2], |[_, last], word| [last, word]);
    str::from_utf8(name).ok().filter(|_| keyword.eq_ignore_ascii_case(b"FORMAT"))
}

/// Whether no bracket, quote or comment is left open, so that a shell need not ask for another line.
pub fn is_complete(script: &[u8]) -> bool {
    let is_closed = |text: &[u8]| {
        let mut depth = 0_usize;
        for (lexeme, _) in Lexemes::new(text, 0) {
            match lexeme {
                Lexeme::Unclosed => return false,
                _ => depth = depth_after(lexeme, depth),
            }
        }
        depth == 0
    };
    split(script).last().is_none_or(|last| {
        is_closed(last.bytes) && last.data.filter(|_| last.takes_values()).is_none_or(|data| is_closed(data.bytes))
    })
}

pub struct Statements<'a> {
    script: &'a [u8],
    position: usize,
}

impl<'a> Iterator for Statements<'a> {
    type Item = StatementText<'a>;

    fn next(&mut self) -> Option<StatementText<'a>> {
        loop {
            let (_, first) = Lexemes::new(self.script, self.position).next_significant()?;
            let statement = self.statement(first.start);
            if !statement.bytes.is_empty() {
                return Some(statement);
            }
        }
    }
}

impl<'a> Statements<'a> {
    fn statement(&mut self, offset: usize) -> StatementText<'a> {
        let script = self.script;
        let mut statement = StatementText { offset, bytes: &[], data: None, vertical: false };
        let mut lexemes = Lexemes::new(script, offset);
        let mut watcher = InsertWatcher::default();
        self.position = script.len();
        while let Some((lexeme, range)) = lexemes.next_significant() {
            statement.vertical = script[range.start..].starts_with(b"\\G");
            if statement.vertical || lexeme == Lexeme::Byte(b';') {
                self.position = range.end + usize::from(statement.vertical);
                break;
            }
            statement.bytes = &script[offset..range.end];
            if let Some(kind) = watcher.data_after(lexeme, &script[range.clone()]) {
                let data = match kind {
                    DataKind::Values => self.values(range.end),
                    DataKind::Raw => self.raw_data(range.end),
                };
                statement.data = Some(data).filter(|data| !data.bytes.is_empty());
                break;
            }
        }
        statement
    }

    /// VALUES are SQL, so they end at a `;` outside quotes.
    fn values(&mut self, from: usize) -> InlineData<'a> {
        let mut lexemes = Lexemes::new(self.script, from);
        let offset = lexemes.clone().next_significant().map_or(self.script.len(), |(_, range)| range.start);
        let semicolon = lexemes.find(|(lexeme, _)| *lexeme == Lexeme::Byte(b';'));
        self.position = semicolon.map_or(self.script.len(), |(_, range)| range.start);
        InlineData { offset, bytes: &self.script[offset..self.position] }
    }

    /// Other data begins on the same line or the next, and ends at an empty line.
    fn raw_data(&mut self, from: usize) -> InlineData<'a> {
        let mut offset = from + run(&self.script[from..], |byte| matches!(byte, b' ' | b'\t' | b'\r'));
        let rest = &self.script[offset..];
        let is_absent = rest.starts_with(b";") || matches!(rest.trim_ascii(), b"" | b";");
        let ends_data = |&newline: &usize| matches!(rest[newline + 1..], [b'\n', ..] | [b'\r', b'\n', ..]);
        let length = if is_absent {
            0
        } else {
            memchr::memchr_iter(b'\n', rest).find(ends_data).map_or(rest.len(), |newline| newline + 1)
        };
        self.position = offset + length;
        offset += usize::from(rest[..length].starts_with(b"\n"));
        InlineData { offset, bytes: &self.script[offset..self.position] }
    }
}

fn depth_after(lexeme: Lexeme, depth: usize) -> usize {
    match lexeme {
        Lexeme::Byte(b'(' | b'[' | b'{') => depth + 1,
        Lexeme::Byte(b')' | b']' | b'}') => depth.saturating_sub(1),
        _ => depth,
    }
}

enum DataKind {
    Values,
    Raw,
}

/// Follows a statement just closely enough to see where the data of an INSERT begins.
#[derive(Default)]
struct InsertWatcher<'a> {
    place: Place,
    depth: usize,
    previous: &'a [u8],
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    Start,
    /// In a WITH or EXPLAIN, which an INSERT may follow.
    Preamble,
    /// Between INSERT and what it inserts.
    Head,
    /// In the SELECT of an INSERT, which has data only if it calls `input()`.
    Query {
        reads_input: bool,
    },
    FormatName,
    /// In a statement that can have no data.
    Elsewhere,
}

impl<'a> InsertWatcher<'a> {
    /// Takes the next lexeme, and tells whether data follows it.
    fn data_after(&mut self, lexeme: Lexeme, text: &'a [u8]) -> Option<DataKind> {
        let previous = std::mem::replace(&mut self.previous, text);
        let is = |word: &str| text.eq_ignore_ascii_case(word.as_bytes());
        let follows = |word: &str| previous.eq_ignore_ascii_case(word.as_bytes());
        self.depth = depth_after(lexeme, self.depth);
        self.place = match self.place {
            Place::Elsewhere => return None,
            Place::Start if is("INSERT") => Place::Head,
            Place::Start if is("WITH") || is("EXPLAIN") => Place::Preamble,
            Place::Start => Place::Elsewhere,
            Place::Preamble if follows("INSERT") && is("INTO") => Place::Head,
            Place::FormatName if is("Values") => return Some(DataKind::Values),
            Place::FormatName if lexeme == Lexeme::Word => return Some(DataKind::Raw),
            Place::FormatName => Place::Elsewhere,
            Place::Query { .. } if follows("input") && is("(") => Place::Query { reads_input: true },
            // A table or a function may be called `values` or `format`.
            place if self.depth > 0 || ["INTO", "FUNCTION", "."].into_iter().any(follows) => place,
            Place::Head if is("VALUES") => return Some(DataKind::Values),
            Place::Head | Place::Query { reads_input: true } if is("FORMAT") => Place::FormatName,
            Place::Head if is("SELECT") || is("WITH") || is("FROM") => Place::Query { reads_input: false },
            place => place,
        };
        None
    }
}
