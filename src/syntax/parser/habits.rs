//! Statements in the spelling of DuckDB and PostgreSQL, whose errors show them as they are written here.

use base::{Error, Result, error};

use super::Parser;
use crate::ast::{Query, Select};
use crate::quote_string;

impl Parser<'_> {
    /// From just after the word COPY.
    pub(super) fn refuse_copy<T>(&mut self) -> Result<T> {
        let span = self.previous().span;
        let source = self.table_source()?;
        let is_export = self.choose(&[("TO", true), ("FROM", false)]).ok_or_else(|| self.expected("TO or FROM"))?;
        let path = self.string()?;
        let has_heading = path.to_ascii_lowercase().ends_with(".csv");
        let path = quote_string(path);
        let written = match source {
            _ if !is_export => format!("INSERT INTO{source} FROM INFILE {path}"),
            source => {
                let query = if let crate::ast::TableSource::Subquery(query) = source {
                    query
                } else {
                    Query::from(Select::all_of(source, span))
                };
                format!("{query} INTO OUTFILE {path}{}", if has_heading { " FORMAT CSVWithNames" } else { "" })
            }
        };
        let options =
            if self.at("(") || self.at("WITH") { ", and put its options into FORMAT and SETTINGS" } else { "" };
        Err(error!(SyntaxError, "there is no COPY").at(span).with_hint(format!("write {written}{options}")))
    }

    /// For a next word that is spelled `ours` here.
    pub(super) fn spelled_otherwise(&self, ours: &str) -> Error {
        /// A longer statement would bury the word.
        const MAX_SHOWN_BYTES: usize = 200;
        let word = self.peek();
        let whole = format!("{}{ours}{}", &self.text[..word.span.start], &self.text[word.span.end..]);
        let whole = whole.trim();
        let shown = if whole.len() <= MAX_SHOWN_BYTES && !whole.contains('\n') { whole } else { ours };
        error!(SyntaxError, "`{}` is spelled `{ours}` here", word.text)
            .at(word.span)
            .with_hint(format!("write {shown}"))
    }
}
