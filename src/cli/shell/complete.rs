//! What Tab offers. The words before the cursor tell what kind of name is wanted, and the rest of the statement which
//! tables' columns.

use std::ops::Range;

use formats::Format;
use interpreter::Session;
use syntax::{KEYWORDS, Lexeme, Lexemes};

use super::commands::{COMMANDS, LIST_TABLES};
use super::help;

/// The words after which a table stands.
const BEFORE_TABLE: &[&str] = &["FROM", "JOIN", "INTO", "TABLE", "UPDATE", "DESCRIBE", "SUMMARIZE", "TRUNCATE", "VIEW"];

/// The significant lexemes of an input.
struct Words<'a> {
    text: &'a str,
    lexemes: Vec<(Lexeme, Range<usize>)>,
}

/// Where the word at the cursor starts, and what may take its place.
pub fn words(session: &Session, text: &str, cursor: usize) -> (usize, Vec<String>) {
    let before = &text[..cursor];
    if let Some((Lexeme::Unclosed, range)) = Lexemes::new(before.as_bytes(), 0).last() {
        let earlier = Words::of(&before[..range.start]);
        return match &before[range.start..=range.start] {
            "'" => paths(before, range.start + 1, "'"),
            quote @ ("\"" | "`") if earlier.is(earlier.lexemes.len().wrapping_sub(1), BEFORE_TABLE) => {
                paths(before, range.start + 1, quote)
            }
            _ => (cursor, Vec::new()),
        };
    }
    let start = before.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len();
    let (start, mut known) = match before.split_once(' ') {
        None if before.starts_with(['\\', '.']) => (0, vec![owned(COMMANDS.iter().flat_map(|command| command.names))]),
        Some((command @ (r"\i" | ".read" | ".open" | ".once" | r"\o" | ".output"), _)) => {
            return paths(before, command.len() + 1, "");
        }
        Some((r"\d" | ".schema", _)) => (start, vec![tables(session, "")]),
        Some((r"\c", _)) => (start, vec![ask(session, "SHOW DATABASES")]),
        Some((r"\h", _)) => (start, vec![functions(""), settings(session), formats(), types(), owned(KEYWORDS)]),
        Some((".mode", _)) => (start, vec![formats()]),
        _ => (start, Words::of(text).wanted_at(start, &before[start..], session)),
    };
    // Of several kinds of name, the first that has a match is the likeliest.
    let prefix = before[start..].to_lowercase();
    known
        .iter_mut()
        .for_each(|names| names.retain(|name| name.trim_start_matches('`').to_lowercase().starts_with(&prefix)));
    let mut names = known.into_iter().find(|names| !names.is_empty()).unwrap_or_default();
    names.sort();
    names.dedup();
    (start, names)
}

impl<'a> Words<'a> {
    fn of(text: &'a str) -> Self {
        let mut lexemes = Lexemes::new(text.as_bytes(), 0);
        Self { text, lexemes: std::iter::from_fn(|| lexemes.next_significant()).collect() }
    }

    /// Empty where there is none.
    fn at(&self, index: usize) -> &'a str {
        self.lexemes.get(index).and_then(|(_, range)| self.text.get(range.clone())).unwrap_or_default()
    }

    fn is(&self, index: usize, words: &[&str]) -> bool {
        words.iter().any(|word| word.eq_ignore_ascii_case(self.at(index)))
    }

    fn wanted_at(&self, start: usize, typed: &str, session: &Session) -> Vec<Vec<String>> {
        let is_lower = !typed.is_empty() && !typed.contains(char::is_uppercase);
        let keywords =
            Vec::from_iter(KEYWORDS.iter().map(|word| if is_lower { word.to_lowercase() } else { word.to_string() }));
        let Some(last) = self.lexemes.iter().rposition(|(_, range)| range.end <= start) else {
            return vec![keywords, functions("(")];
        };
        let is_in_settings =
            (0..=last).any(|index| self.is(index, &["SETTINGS"]) || index == 0 && self.is(0, &["SET"]));
        let ends_value = matches!(self.lexemes[last].0, Lexeme::String | Lexeme::QuotedName | Lexeme::Byte(b')'))
            || self.lexemes[last].0 == Lexeme::Word && !self.is(last, KEYWORDS)
            || self.at(last) == "*" && self.is(last.wrapping_sub(1), &["SELECT", ",", "."]);
        match self.at(last).to_uppercase().as_str() {
            "FORMAT" => vec![formats()],
            ":" | "::" => vec![types()],
            "SETTINGS" | "SET" | "," if is_in_settings => vec![settings(session)],
            "USE" | "DATABASE" => vec![ask(session, "SHOW DATABASES")],
            "=" if self.is(last.wrapping_sub(1), &["ENGINE"]) => {
                vec![ask(session, "SELECT name FROM system.table_engines")]
            }
            "." if self.is(last.wrapping_sub(2), BEFORE_TABLE) => vec![tables(session, self.at(last - 1))],
            "." => vec![self.columns(session, Some(self.at(last.wrapping_sub(1)))), self.members(session, last)],
            _ if self.is(last, BEFORE_TABLE) || last == 0 && self.is(0, &["DESC"]) => {
                let databases = ask(session, "SHOW DATABASES").into_iter().map(|name| name + ".");
                vec![
                    tables(session, ""),
                    databases.chain(sources::TableFunction::names().map(|name| format!("{name}("))).collect(),
                    keywords,
                ]
            }
            _ if ends_value || self.is(last, &["GROUP", "ORDER", ";"]) => vec![keywords, types()],
            _ => vec![self.columns(session, None), [functions("("), keywords].concat(), types(), combined_aggregates()],
        }
    }

    /// The tables and files that the input names, each with the two words that may stand for it.
    fn sources(&self) -> impl Iterator<Item = (&'a str, [&'a str; 2])> {
        (1..self.lexemes.len()).filter(|&index| self.is(index - 1, BEFORE_TABLE)).map(|first| {
            let last = self.end_of_table(first);
            let alias = self.at(last + 1 + usize::from(self.is(last + 1, &["AS"])));
            let source = self.text.get(self.lexemes[first].1.start..self.lexemes[last].1.end).unwrap_or_default();
            (source, [alias, self.at(last)])
        })
    }

    /// The columns of all sources, or of just the one that goes by a name.
    fn columns(&self, session: &Session, qualifier: Option<&str>) -> Vec<String> {
        let sources = self.sources().filter(|(_, names)| qualifier.is_none_or(|name| names.contains(&name)));
        sources.flat_map(|(source, _)| ask(session, &format!("DESCRIBE TABLE {source}"))).collect()
    }

    /// The fields of the tuple, or the keys of the JSON object, that stands before a dot. The first rows show them.
    fn members(&self, session: &Session, dot: usize) -> Vec<String> {
        const ROWS: usize = 1000;
        let dots = (1..=dot).rev().step_by(2).take_while(|&index| self.at(index) == ".");
        let mut path = Vec::from_iter(dots.map(|index| self.at(index - 1)));
        path.reverse();
        let members = |(source, names): (&str, [&str; 2])| {
            let is_qualified = path.len() > 1 && names.contains(&path[0]);
            let Some((column, keys)) = path[usize::from(is_qualified)..].split_first() else { return Vec::new() };
            let keys =
                String::from_iter(keys.iter().map(|key| format!(", {}", syntax::quote_string(key.trim_matches('`')))));
            let values = format!("SELECT ifNull(toJSONString({column}), '') AS text FROM {source} LIMIT {ROWS}");
            ask(session, &format!("SELECT DISTINCT arrayJoin(JSONExtractKeys(text{keys})) FROM ({values})"))
        };
        self.sources().flat_map(members).collect()
    }

    /// The last lexeme of `t`, `db.t`, `'a.csv'`, `file(…)` or `(SELECT …)`.
    fn end_of_table(&self, first: usize) -> usize {
        let name = if self.at(first + 1) == "." && first + 2 < self.lexemes.len() { first + 2 } else { first };
        let is_call = self.at(name + 1) == "(" && !self.is(first - 1, &["INTO", "TABLE"]);
        let open = if self.at(name) == "(" {
            name
        } else if is_call {
            name + 1
        } else {
            return name;
        };
        let mut depth = 0;
        let closes = |&index: &usize| {
            depth += i32::from(self.at(index) == "(") - i32::from(self.at(index) == ")");
            depth == 0
        };
        (open..self.lexemes.len()).find(closes).unwrap_or(name)
    }
}

fn owned(names: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    names.into_iter().map(|name| name.to_string()).collect()
}

/// Names as SQL must spell them. What cannot be found out is not offered.
fn ask(session: &Session, sql: &str) -> Vec<String> {
    let names = session.ask(sql).unwrap_or_default();
    names.iter().map(|name| syntax::quote_identifier(name)).collect()
}

fn tables(session: &Session, database: &str) -> Vec<String> {
    ask(session, &if database.is_empty() { LIST_TABLES.into() } else { format!("SHOW TABLES FROM {database}") })
}

fn functions(suffix: &str) -> Vec<String> {
    help::abouts().flat_map(|about| about.names()).map(|name| format!("{name}{suffix}")).collect()
}

/// Each aggregate with each combinator, as in `sumIf`.
fn combined_aggregates() -> Vec<String> {
    let combined = |name| functions::registry().combinators().map(move |suffix| format!("{name}{suffix}("));
    functions::registry().aggregates().iter().flat_map(|aggregate| combined(aggregate.about.name)).collect()
}

fn types() -> Vec<String> {
    owned(column::DataType::families())
}

fn settings(session: &Session) -> Vec<String> {
    owned(session.settings.describe().iter().map(|setting| setting.name))
}

fn formats() -> Vec<String> {
    owned(Format::all().iter().flat_map(|format| format.names))
}

/// The files and folders that the path from `start` on may be. The name of a file ends in `quote`.
fn paths(before: &str, start: usize, quote: &str) -> (usize, Vec<String>) {
    let (folder, prefix) = before[start..].split_at(before[start..].rfind('/').map_or(0, |slash| slash + 1));
    let place = base::access::locate(std::path::Path::new(if folder.is_empty() { "." } else { folder }));
    let entries = place.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let mut names = Vec::from_iter(entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok().filter(|name| name.starts_with(prefix))?;
        let is_hidden = name.starts_with('.') && prefix.is_empty();
        let quoted = syntax::quote_string(&name);
        let name = if quote == "'" { &quoted[1..quoted.len() - 1] } else { &name };
        (!is_hidden).then(|| format!("{name}{}", if entry.path().is_dir() { "/" } else { quote }))
    }));
    names.sort();
    (start + folder.len(), names)
}
