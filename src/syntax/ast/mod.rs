//! The syntax tree.
//!
//! It is small because spellings that mean the same share one tree: `a + 1` is the call `plus(a, 1)`, and `TOP 3` is
//! `LIMIT 3`. Spans take no part in comparing or hashing, so two trees are equal when they say the same thing.

mod alter;
mod backup;
mod create;
mod dictionary;
mod expr;
mod query;
mod reshape;
mod statement;
mod visit;

pub use alter::*;
pub use backup::*;
pub use create::*;
pub use dictionary::*;
pub use expr::*;
pub use query::*;
pub use reshape::*;
pub use statement::*;

use base::Span;

/// One identifier, with its quotes and escapes taken off.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    /// A name that does not come from the text, and so has no span.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), span: Span::default() }
    }
}

/// The parts of an identifier as one name, such as `nested.field`.
pub fn dotted(parts: &[Name]) -> String {
    Vec::from_iter(parts.iter().map(|part| part.text.as_str())).join(".")
}

/// `table` or `database.table`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TableName {
    pub database: Option<Name>,
    pub table: Name,
}

impl TableName {
    pub fn span(&self) -> Span {
        self.database.as_ref().unwrap_or(&self.table).span.to(self.table.span)
    }
}

/// A data type as text with ClickHouse's spacing, such as `Map(String, Nullable(Int8))`.
/// The parser finds only where a type ends; what it means is for the type system to say.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypeName {
    pub text: String,
    pub span: Span,
}

/// `name = value`, in SET, SETTINGS and the options of EXPLAIN.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    pub name: Name,
    /// Usually a literal; a bare word is read as a string, and a missing value as `true`. `None` stands for DEFAULT.
    pub value: Option<Expr>,
}
