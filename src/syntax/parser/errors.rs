//! What the parser says when it cannot go on.

use base::{Error, Result, error};

use super::Parser;
use crate::token::{Token, TokenKind};

/// The keywords worth suggesting, completing and highlighting.
#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "ADD", "AFTER", "ALIAS", "ALL", "ALTER", "ANALYZE", "AND", "ANTI", "ANY", "APPEND", "APPLY", "ARRAY", "AS", "ASC",
    "ASOF", "ATTACH", "BETWEEN", "BY", "CASE", "CAST", "CHECK", "CLEAR", "CODEC", "COLLATE", "COLUMN", "COLUMNS",
    "COMMENT", "COMPRESSION", "CONSTRAINT", "CREATE", "CROSS", "CUBE", "CURRENT", "DATABASE", "DATABASES",
    "DEDUPLICATE", "DEFAULT", "DELETE", "DESC", "DESCRIBE", "DETACH", "DISTINCT", "DROP", "ELSE", "END", "ENGINE",
    "EPHEMERAL", "EXCEPT", "EXCHANGE", "EXISTS", "EXPLAIN", "FALSE", "FETCH", "FILL", "FILTER", "FINAL", "FIRST",
    "FOLLOWING", "FORMAT", "FROM", "FULL", "FUNCTION", "GRANULARITY", "GROUP", "GROUPING", "HAVING", "IF", "ILIKE",
    "IN", "INDEX", "INFILE", "INNER", "INSERT", "INTERPOLATE", "INTERSECT", "INTERVAL", "INTO", "IS", "JOIN", "KEY",
    "LAST", "LEFT", "LIKE", "LIMIT", "MATERIALIZE", "MATERIALIZED", "MODIFY", "NATURAL", "NOT", "NULL", "NULLS",
    "OFFSET", "ON", "OPTIMIZE", "OR", "ORDER", "OUTER", "OUTFILE", "OVER", "PARTITION", "PIPELINE", "PIVOT", "POPULATE",
    "PRECEDING", "PREWHERE", "PRIMARY", "PROJECTION", "QUALIFY", "RANGE", "RECURSIVE", "RENAME", "REPLACE", "RIGHT",
    "ROLLUP", "ROW", "ROWS", "SAMPLE", "SELECT", "SEMI", "SET", "SETS", "SETTINGS", "SHOW", "SUMMARIZE", "SYNTAX", "SYSTEM", "TABLE",
    "TABLES", "TEMPORARY", "THEN", "TIES", "TO", "TOP", "TOTALS", "TRUE", "TRUNCATE", "TTL", "TYPE", "UNBOUNDED",
    "UNION", "UNPIVOT", "UPDATE", "USE", "USING", "VALUES", "VIEW", "WHEN", "WHERE", "WINDOW", "WITH",
];

/// How much of a token a message quotes.
const QUOTED_BYTES: usize = 40;

impl Parser<'_> {
    /// The error for a next token that does not fit.
    pub(super) fn expected(&self, what: &str) -> Error {
        // A misspelt keyword passes for an alias, or for a column if it comes first, so the error is met a word later.
        let suspects = [self.bare_alias, Some(0)].into_iter().flatten().filter(|index| index + 1 == self.position);
        suspects
            .map(|index| unexpected(self.tokens[index], "a keyword"))
            .find(|error| error.hint().is_some() && !self.at_end())
            .unwrap_or_else(|| unexpected(self.peek(), what))
    }

    /// The error for valid ClickHouse that is outside what granula does.
    pub(super) fn unsupported(&self, what: &str) -> Error {
        let token = if self.at_end() { self.previous() } else { self.peek() };
        error!(NotImplemented, "{what} is not supported").at(token.span)
    }

    /// Fails with [`Self::unsupported`] if one of the phrases comes next.
    pub(super) fn refuse(&self, context: &str, phrases: &[&str]) -> Result<()> {
        match phrases.iter().find(|phrase| self.at(phrase)) {
            Some(phrase) => Err(self.unsupported(format!("{context} {phrase}").trim_start())),
            None => Ok(()),
        }
    }
}

fn unexpected(token: Token, expected: &str) -> Error {
    if token.kind == TokenKind::End {
        return error!(SyntaxError, "expected {expected}, but the text ends").at(token.span);
    }
    let shown = &token.text[..token.text.floor_char_boundary(QUOTED_BYTES)];
    let shown = shown.split(char::is_control).next().unwrap_or_default();
    let ellipsis = if shown.len() < token.text.len() { "…" } else { "" };
    let error = error!(SyntaxError, "expected {expected}, found `{shown}{ellipsis}`").at(token.span);
    let may_be_misspelt = token.kind == TokenKind::Word && token.text.len() > 2 && !token.is_any(KEYWORDS);
    if may_be_misspelt { error.suggest(token.text, KEYWORDS) } else { error }
}
