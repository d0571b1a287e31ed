//! Writing names and strings so that they read back as they were.

/// Words that would be misread where a name is meant.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "ALL", "AND", "AS", "BETWEEN", "CASE", "CUBE", "DISTINCT", "FALSE", "FROM", "IN", "INF", "INFINITY", "INTERVAL",
    "IS", "LIKE", "NAN", "NOT", "NULL", "OR", "RECURSIVE", "ROLLUP", "SELECT", "TABLE", "TOP", "TRUE", "VALUES", "WITH",
];

/// The name as it is, or in backquotes if it needs them.
pub fn quote_identifier(name: &str) -> String {
    let is_reserved = RESERVED.iter().any(|word| word.eq_ignore_ascii_case(name));
    if is_plain_word(name) && !is_reserved { name.to_owned() } else { backquote(name) }
}

/// The name in backquotes, needed or not.
pub fn backquote(name: &str) -> String {
    quote(name.as_bytes(), '`')
}

/// A string literal. Bytes that are not UTF-8 are written as `\xFF`.
pub fn quote_string(bytes: impl AsRef<[u8]>) -> String {
    quote(bytes.as_ref(), '\'')
}

pub fn is_plain_word(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn quote(bytes: &[u8], mark: char) -> String {
    let mut text = String::from(mark);
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\0' => text.push_str("\\0"),
                '\x08' => text.push_str("\\b"),
                '\x0C' => text.push_str("\\f"),
                '\n' => text.push_str("\\n"),
                '\r' => text.push_str("\\r"),
                '\t' => text.push_str("\\t"),
                _ if character == mark || character == '\\' => text.extend(['\\', character]),
                _ => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text.push(mark);
    text
}
