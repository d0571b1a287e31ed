//! What the planner asks about names that a query does not define itself.

use std::sync::Arc;

use base::{Result, Settings};
use column::time::Zone;
use column::{Field, Scalar};
use expr::Expr;
use syntax::ast;
use table::Table;

pub trait Catalog {
    /// A table or view. With `is_final`, rows that a merge would combine are read as combined.
    fn relation(&self, name: &ast::TableName, is_final: bool, settings: &Settings) -> Result<Relation>;

    fn table_function(&self, name: &str, arguments: &[Scalar], is_final: bool, settings: &Settings)
    -> Result<Relation>;

    /// The result of a query, if another server has all its tables and can compute it. `is_outer` tells the names that the
    /// queries around it define.
    fn remote_query(
        &self,
        _query: &ast::Query,
        _settings: &Settings,
        _is_outer: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Arc<dyn Table>>> {
        Ok(None)
    }

    /// The SAMPLE BY of a table, and its number of rows.
    fn sampling_key(&self, source: &ast::TableSource) -> Result<(ast::Expr, u64)>;

    /// Whether a function, such as `dictGet`, reads the table that its first argument names.
    fn is_lookup(&self, function: &str) -> bool;

    fn lookup(&self, function: &str, arguments: Vec<Expr>) -> Result<Expr>;

    /// The result of an EXPLAIN or DESCRIBE that stands in FROM.
    fn statement_result(&self, statement: &ast::Statement, settings: &Settings) -> Result<Arc<dyn Table>>;

    /// The body of a function that CREATE FUNCTION made.
    fn function(&self, name: &str) -> Option<ast::Lambda>;

    /// The text that was given for `{name:Type}`.
    fn parameter(&self, name: &str) -> Option<String>;

    fn current_database(&self) -> String;

    /// The value of `queryID()`.
    fn query_id(&self) -> String;

    /// The seconds since the process began.
    fn uptime(&self) -> u32;
}

pub enum Relation {
    Table {
        table: Arc<dyn Table>,
        aliases: AliasColumns,
        text_indexes: Vec<TextIndex>,
    },
    View {
        query: ast::Query,
        /// The columns that the view was declared with, to which the query's are cast by name; or none.
        columns: Vec<Field>,
        /// The positions of those that `*` leaves out.
        hidden: Vec<usize>,
        /// The time zone that the view was created in.
        zone: Zone,
    },
}

/// The ALIAS columns of a table, which are not in its header.
#[derive(Clone, Default)]
pub struct AliasColumns {
    pub columns: Vec<(Field, ast::Expr)>,
    /// The time zone that the table was created in.
    pub zone: Zone,
}

pub struct TextIndex {
    pub key: ast::Expr,
    /// As the function `tokens` takes it.
    pub tokenizer: Option<String>,
    /// Whether it changes the text before cutting it, or the tokens afterwards.
    pub has_processor: bool,
}

impl From<Arc<dyn Table>> for Relation {
    fn from(table: Arc<dyn Table>) -> Self {
        Self::Table { table, aliases: AliasColumns::default(), text_indexes: Vec::new() }
    }
}
