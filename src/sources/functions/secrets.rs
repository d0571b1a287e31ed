//! Keeping the secrets of a statement out of all that shows its text. This goes by lexemes, and not by a syntax tree,
//! since a statement that does not parse is shown too.

use std::borrow::Cow;
use std::ops::Range;

use base::{Error, Span};
use syntax::{Lexeme, Lexemes};

use super::files::is_format;

const HIDDEN: &str = "[HIDDEN]";
/// The table functions and engines whose arguments are those of `s3`.
const OF_BUCKETS: [&str; 6] = ["s3", "gcs", "deltaLake", "deltaLakeS3", "iceberg", "icebergS3"];
/// The functions whose arguments after the first hold a key, and perhaps a plain text.
#[rustfmt::skip]
const OF_CIPHERS: [&str; 10] = [
    "aes_decrypt_mysql", "aes_encrypt_mysql", "decrypt", "encrypt", "HMAC", "ipcryptDecrypt", "ipcryptEncrypt",
    "ipcryptPrefixDecrypt", "ipcryptPrefixEncrypt", "tryDecrypt",
];
/// A parameter of an address is secret if its name holds one of these.
const SECRET_WORDS: [&str; 8] = ["sig", "token", "key", "secret", "pass", "credential", "auth", "code"];
/// A shorter secret would be found in the words of a message.
const MIN_BYTES_IN_MESSAGE: usize = 4;

pub fn hide_secrets(sql: &str) -> Cow<'_, str> {
    match hide_secrets_at(sql.as_bytes(), Span::default()).0 {
        Cow::Borrowed(_) => sql.into(),
        Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
    }
}

/// Also tells where `span` is afterwards.
pub fn hide_secrets_at(sql: &[u8], span: Span) -> (Cow<'_, [u8]>, Span) {
    let mut text = Cow::from(sql);
    let mut places = [span.start, span.end];
    for secret in secrets(sql).into_iter().rev() {
        for place in places.iter_mut().filter(|place| **place > secret.start) {
            *place = secret.start + HIDDEN.len() + place.saturating_sub(secret.end);
        }
        text.to_mut().splice(secret, HIDDEN.bytes());
    }
    (text, Span::new(places[0], places[1]))
}

/// An error of a statement, whose message may quote a token of it.
pub fn without_secrets_of(sql: &[u8], error: Error) -> Error {
    let long = secrets(sql).into_iter().filter(|secret| secret.len() >= MIN_BYTES_IN_MESSAGE);
    long.fold(error, |error, secret| error.replacing(&String::from_utf8_lossy(&sql[secret]), HIDDEN))
}

/// A call whose closing bracket has not come yet.
struct OpenCall<'a> {
    name: &'a [u8],
    /// The lexemes of each argument, other than those within brackets.
    arguments: Vec<Vec<(Lexeme, Range<usize>)>>,
}

/// In order, and apart from each other.
fn secrets(sql: &[u8]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut calls = Vec::<OpenCall>::new();
    let mut lexemes = Lexemes::new(sql, 0);
    let mut word = &b""[..];
    let mut last_text_end = 0;
    while let Some((lexeme, range)) = lexemes.next_significant() {
        if matches!(lexeme, Lexeme::String | Lexeme::QuotedName | Lexeme::Unclosed) {
            let text = inside(sql, (lexeme, range.clone()));
            // An address may end just where its secret begins, as in `'…?token=' || 'secret'`.
            let goes_on = found.last().is_some_and(|last: &Range<usize>| last.is_empty() && last.end == last_text_end);
            found.extend((goes_on || holds_statement_with_secrets(&sql[text.clone()])).then(|| text.clone()));
            last_text_end = text.end;
            found.extend(in_address(sql, text));
        }
        match (lexeme, calls.last_mut()) {
            (Lexeme::Byte(b')'), _) => calls.pop().iter().for_each(|call| call.add_secrets(sql, &mut found)),
            (Lexeme::Byte(b','), Some(call)) => call.arguments.extend(call.has_secrets().then(Vec::new)),
            (_, Some(call)) if call.has_secrets() => {
                call.arguments.iter_mut().rev().take(1).for_each(|last| last.push((lexeme, range.clone())))
            }
            _ => {}
        }
        if lexeme == Lexeme::Byte(b'(') {
            calls.push(OpenCall { name: word, arguments: vec![Vec::new()] });
        }
        word = if lexeme == Lexeme::Word { &sql[range] } else { b"" };
    }
    calls.iter().for_each(|call| call.add_secrets(sql, &mut found));
    found.retain(|secret| !secret.is_empty());
    found.sort_by_key(|secret| secret.start);
    found.dedup_by(|next, merged| {
        let overlaps = next.start <= merged.end;
        merged.end = if overlaps { merged.end.max(next.end) } else { merged.end };
        overlaps
    });
    found
}

/// As the QUERY of a dictionary may.
fn holds_statement_with_secrets(text: &[u8]) -> bool {
    let has_quotes = text.contains(&b'(') && text.contains(&b'\'');
    has_quotes && {
        let unescaped = String::from_utf8_lossy(text).replace("''", "'").replace("\\'", "'");
        // Each level of quoting must have doubled the quotes, which bounds the depth.
        2 * unescaped.matches('\'').count() <= text.iter().filter(|byte| b"'\\".contains(byte)).count()
            && !secrets(unescaped.as_bytes()).is_empty()
    }
}

/// What a lexeme holds between its quotes, if it has plain ones.
fn inside(sql: &[u8], (lexeme, range): (Lexeme, Range<usize>)) -> Range<usize> {
    match (lexeme, sql[range.start]) {
        (Lexeme::Unclosed, _) => range.start + 1..range.end,
        (_, b'\'' | b'"' | b'`') => range.start + 1..range.end - 1,
        _ => range,
    }
}

impl OpenCall<'_> {
    fn is(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name.eq_ignore_ascii_case(name.as_bytes()))
    }

    fn has_secrets(&self) -> bool {
        self.is(&OF_BUCKETS) || self.is(&OF_CIPHERS) || self.is(&["remote", "remoteSecure", "headers", "s3Cluster"])
    }

    fn add_secrets(&self, sql: &[u8], found: &mut Vec<Range<usize>>) {
        let argument = |position: usize| self.arguments.get(position).map_or(&[][..], Vec::as_slice);
        let text = |position| {
            argument(position)
                .first()
                .map(|first| String::from_utf8_lossy(&sql[inside(sql, first.clone())]))
                .unwrap_or_default()
        };
        // What follows a missing comma is hidden too, since that is where a secret has slipped to.
        let after_missing_comma = |position: usize| {
            let is_text = |(lexeme, _): &(Lexeme, _)| !matches!(lexeme, Lexeme::Byte(_));
            argument(position).windows(2).filter(move |pair| pair.iter().all(is_text)).map(|pair| &pair[1])
        };
        let mut hidden = Vec::from_iter((0..self.arguments.len()).flat_map(after_missing_comma));
        let mut positions = if self.is(&["headers"]) {
            hidden.extend(self.arguments.iter().flat_map(|pair| pair.iter().skip(2)));
            0..0
        } else if self.is(&OF_CIPHERS) {
            1..self.arguments.len()
        } else if self.is(&["s3Cluster"]) {
            3..5
        } else if !self.is(&OF_BUCKETS) {
            let is_whole_name =
                text(1).contains('.') || argument(1).get(1).is_some_and(|next| next.0 == Lexeme::Byte(b'.'));
            let is_function = argument(1).len() > 1 && !text(1).eq_ignore_ascii_case("currentDatabase");
            (if is_whole_name || is_function { 3 } else { 4 })..self.arguments.len()
        } else if is_format(&text(1)) || text(1).eq_ignore_ascii_case("NOSIGN") {
            0..0
        } else {
            2..if is_format(&text(3)) { 3 } else { 4 }
        };
        hidden.retain(|lexeme| !matches!(lexeme.0, Lexeme::Byte(_)));
        found.extend(hidden.into_iter().map(|lexeme| inside(sql, lexeme.clone())));
        for whole in positions.by_ref().map(argument) {
            match whole {
                // A parameter, as in `{password:String}`, shows nothing.
                [] | [(Lexeme::Byte(b'{'), _), ..] => {}
                // Nor does the name of a column.
                [(Lexeme::Word, _)] if self.is(&OF_CIPHERS) => {}
                [only] => found.push(inside(sql, only.clone())),
                [first, ..] => found.push(first.1.start..end_of_argument(sql, first.1.start)),
            }
        }
    }
}

fn end_of_argument(sql: &[u8], start: usize) -> usize {
    let mut depth = 0;
    for (lexeme, range) in Lexemes::new(sql, start) {
        match lexeme {
            Lexeme::Byte(b',' | b')' | b';') if depth == 0 => return range.start,
            Lexeme::Byte(b'(') => depth += 1,
            Lexeme::Byte(b')') => depth -= 1,
            _ => {}
        }
    }
    sql.len()
}

/// The password and the secret parameters of a text that is an address.
fn in_address(sql: &[u8], range: Range<usize>) -> Vec<Range<usize>> {
    let text = &sql[range.clone()];
    let schemes = [&b"http://"[..], b"https://"];
    let Some(scheme) =
        schemes.iter().find(|scheme| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)))
    else {
        return Vec::new();
    };
    let mut found = Vec::new();
    let start = range.start + scheme.len();
    let mut authority = sql[start..range.end].split(|&byte| byte == b'/').next().unwrap_or_default();
    // What follows a colon and is no port is a password, with a slash that should have been escaped.
    if authority
        .rsplit(|byte| b"@]".contains(byte))
        .next()
        .and_then(|host| host.split(|&byte| byte == b':').nth(1))
        .is_some_and(|port| !port.iter().all(u8::is_ascii_digit))
    {
        authority = &sql[start..range.end];
    }
    if let Some(at) = authority.iter().rposition(|&byte| byte == b'@') {
        // A user alone is a token.
        found.push(
            start + authority[..at].iter().position(|&byte| byte == b':').map_or(0, |colon| colon + 1)..start + at,
        );
    }
    let mut next = range.start;
    for (number, parameter) in text.split(|byte| b"?&".contains(byte)).enumerate() {
        let name = parameter.split(|&byte| byte == b'=').next().unwrap_or_default();
        let lower = String::from_utf8_lossy(name).to_lowercase();
        if number > 0 && name.len() < parameter.len() && SECRET_WORDS.iter().any(|word| lower.contains(word)) {
            found.push(next + name.len() + 1..next + parameter.len());
        }
        next += parameter.len() + 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_just_the_secrets() {
        for (sql, shown) in [
            ("remote('h', db.t, 'me', 'pw')", "remote('h', db.t, 'me', '#')"),
            ("REMOTE('h', db, t, 'me', 'pw')", "REMOTE('h', db, t, 'me', '#')"),
            ("remote('h', 'db', 't', 'me')", "remote('h', 'db', 't', 'me')"),
            ("remote('h', numbers(1, 2), 'me', concat('p', 'w'))", "remote('h', numbers(1, 2), 'me', #)"),
            ("remote('h', db.t, 'me' 'pw')", "remote('h', db.t, 'me' '#')"),
            ("remote('h', db.t, 'me', 'pw", "remote('h', db.t, 'me', '#"),
            ("s3('s3://b/k', 'id', 'pw', 'CSV', 'a Int8')", "s3('s3://b/k', 'id', '#', 'CSV', 'a Int8')"),
            ("ENGINE = S3('s3://b/k', 'id', 'pw', 'token')", "ENGINE = S3('s3://b/k', 'id', '#', '#')"),
            ("QUERY 'FROM s3(''s3://b/k'', ''id'', ''pw'')'", "QUERY '#'"),
            ("url('http://h/a?token=' || 'pw', 'CSV')", "url('http://h/a?token=' || '#', 'CSV')"),
            ("FROM 'http://me:p/w@h/a'", "FROM 'http://me:#@h/a'"),
            ("s3('s3://b/k', CSV, 'a Int8')", "s3('s3://b/k', CSV, 'a Int8')"),
            (
                "url('https://me:pw@h/a?x=1&api_key=k', headers('A' = 'b'))",
                "url('https://me:#@h/a?x=1&api_key=#', headers('A' = '#'))",
            ),
        ] {
            assert_eq!(hide_secrets(sql), shown.replace('#', HIDDEN));
        }
    }
}
