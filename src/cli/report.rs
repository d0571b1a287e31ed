//! How an error looks.
//!
//! ```text
//! Code: 46. unknown function `lenght` (UNKNOWN_FUNCTION)
//!   at line 1, column 8
//!   SELECT lenght('abc')
//!          ^^^^^^
//!   hint: did you mean `length`?
//! ```

use std::io::{self, Write};

use base::{Error, Span};
use unicode_width::UnicodeWidthStr;

/// How many characters of a long line are shown on each side of the place.
const MARGIN: usize = 60;

/// The script in which a statement stands.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: Option<&'a str>,
    pub text: &'a [u8],
    /// Where the statement begins, which is what spans count from.
    pub offset: usize,
}

pub fn print(error: &Error, source: Option<Source>) {
    let mut lines = vec![harmless(&error.to_string())];
    lines.extend(error.span().zip(source).into_iter().flat_map(|(span, source)| place(span, source)));
    lines.extend(error.hint().map(|hint| format!("hint: {}", harmless(hint))));
    // With stderr gone there is nobody left to tell.
    let _ = io::stderr().write_all((lines.join("\n  ") + "\n").as_bytes());
}

/// Reports something that went wrong in the background.
pub fn warn(warning: &str) {
    let _ = writeln!(io::stderr(), "warning: {}", warning.replace(char::is_control, " "));
}

fn place(span: Span, Source { name, text, offset }: Source) -> [String; 3] {
    let (text, span) = interpreter::hide_secrets_at(text, Span::new(offset + span.start, offset + span.end));
    let (before, rest) = text.split_at(text.len().min(span.start));
    let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let rest = rest.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default();
    let (marked, after) = rest.split_at(rest.len().min(span.end.saturating_sub(span.start)));
    let [lead, marked, after] = [&before[line_start..], marked, after].map(String::from_utf8_lossy);

    let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
    let column = lead.chars().count() + 1;
    let file = name.map_or_else(String::new, |name| format!(" of {}", harmless(name)));
    let lead = match lead.char_indices().nth_back(MARGIN) {
        Some((cut, _)) => format!("…{}", harmless(&lead[cut..])),
        None => harmless(&lead),
    };
    let marked = first_characters(&marked);
    let after = first_characters(&after);
    [
        format!("at line {line}, column {column}{file}"),
        format!("{lead}{marked}{after}"),
        " ".repeat(lead.width()) + &"^".repeat(marked.width().max(1)),
    ]
}

fn first_characters(text: &str) -> String {
    text.char_indices().nth(MARGIN).map_or_else(|| harmless(text), |(cut, _)| harmless(&text[..cut]) + "…")
}

/// A tab is one space, so that the caret stands in the right place.
fn harmless(text: &str) -> String {
    base::readable::harmless(&text.replace('\t', " "))
}
