//! SQL text to syntax trees, and back.
//!
//! [`split`] cuts a script into statements and their inline data. [`parse_statement`] makes an [`ast::Command`] of
//! one, and [`parse_values`] reads the rows of VALUES data. `Display` prints a tree as SQL on one line, or with `{:#}`
//! on many; parsing either gives the same tree again, so schemas and views can be stored as text.

pub mod ast;
mod column_name;
mod lexeme;
mod literal;
mod outline;
mod parser;
mod printer;
mod quote;
mod script;
#[cfg(test)]
mod tests;
mod token;

pub use lexeme::{Lexeme, Lexemes};
pub use outline::outline;
pub use parser::{
    KEYWORDS, MAX_DEPTH, ValuesRows, parse_columns, parse_expression, parse_query, parse_statement,
    parse_statement_with, parse_values,
};
pub use quote::{backquote, quote_identifier, quote_string};
pub use script::{InlineData, StatementText, Statements, as_whole, closing_format, data_start, is_complete, split};
