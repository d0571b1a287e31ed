//! What the names in a query stand for.

use std::sync::Arc;

use base::{Result, Settings, error};
use column::Scalar;
use planner::{Catalog, Relation};
use storage::Table;
use syntax::ast;

use crate::catalog::SYSTEM_DATABASE;
use crate::execution::Execution;
use crate::{statements, system};

impl Catalog for Execution<'_> {
    fn relation(&self, name: &ast::TableName, is_final: bool, settings: &Settings) -> Result<Relation> {
        if let Some(table) = self.input_table(name, settings)? {
            return Ok(table.into());
        }
        let key = self.key(name)?;
        if key.database == SYSTEM_DATABASE {
            return system::open(self, &key.name).map(Relation::from);
        }
        let table = self.table(name)?;
        match self.inserted.as_ref().filter(|(source, _)| *source == key) {
            Some((_, rows)) => Ok(Relation::Table { table: rows.clone(), aliases: table.definition.aliases() }),
            None => self.open(&table, is_final, settings).map_err(|error| error.without_span()),
        }
    }

    fn table_function(&self, name: &str, arguments: &[Scalar], settings: &Settings) -> Result<Arc<dyn Table>> {
        self.file_function(name, arguments, settings)?
            .map_or_else(|| storage::table_function(name, arguments, settings), Ok)
    }

    fn statement_result(&self, statement: &ast::Statement, settings: &Settings) -> Result<Arc<dyn Table>> {
        let execution = Execution { settings: settings.clone(), ..self.clone() };
        let rows = statements::interpret(&execution, statement)?;
        rows.ok_or_else(|| error!(LogicalError, "the statement has no result"))?.into_table(&self.options)
    }

    fn function(&self, name: &str) -> Option<ast::Lambda> {
        let definition = self.snapshot(false).ok()?.manifest().functions.get(name)?;
        match syntax::parse_statement(definition).ok()?.statement {
            ast::Statement::CreateFunction(function) => Some(function.lambda),
            _ => None,
        }
    }

    fn parameter(&self, name: &str) -> Option<String> {
        self.session.parameters.get(name).cloned()
    }

    fn current_database(&self) -> String {
        self.session.database.clone()
    }
}
