//! What the names in a query stand for.

use std::sync::Arc;

use base::{Result, Settings, error};
use column::Scalar;
use planner::{Catalog, Relation};
use storage::{ChunkTable, Numbers, Table};
use syntax::ast;

use crate::execution::Execution;
use crate::statements;

impl Catalog for Execution<'_> {
    fn relation(&self, name: &ast::TableName, _is_final: bool, _settings: &Settings) -> Result<Relation> {
        let database = name.database.as_ref().map_or(&self.session.database, |database| &database.text);
        let table: Arc<dyn Table> = match (database.as_str(), name.table.text.as_str()) {
            ("system", "one") => Arc::new(ChunkTable::one()),
            ("system", "numbers") => Arc::new(Numbers::new(0, Numbers::ENDLESS, 1)),
            ("system", "numbers_mt") => Arc::new(Numbers::new(0, Numbers::ENDLESS, 1).unordered(true)),
            ("system", "zeros") => Arc::new(Numbers::zeros(Numbers::ENDLESS)),
            ("system", "zeros_mt") => Arc::new(Numbers::zeros(Numbers::ENDLESS).unordered(true)),
            (_, table) => return Err(error!(UnknownTable, "unknown table `{table}`").at(name.span())),
        };
        Ok(table.into())
    }

    fn table_function(&self, name: &str, arguments: &[Scalar], settings: &Settings) -> Result<Arc<dyn Table>> {
        storage::table_function(name, arguments, settings)
    }

    fn statement_result(&self, statement: &ast::Statement, settings: &Settings) -> Result<Arc<dyn Table>> {
        let execution = Execution { settings: settings.clone(), options: self.options.clone(), ..*self };
        let rows = statements::interpret(&execution, statement)?;
        rows.ok_or_else(|| error!(LogicalError, "the statement has no result"))?.into_table(&self.options)
    }

    fn function(&self, _name: &str) -> Option<ast::Lambda> {
        None
    }

    fn parameter(&self, name: &str) -> Option<String> {
        self.session.parameters.get(name).cloned()
    }

    fn current_database(&self) -> String {
        self.session.database.clone()
    }
}
