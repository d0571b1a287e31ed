//! What the names in a query stand for: the planner asks, and the catalog, a file or a system table answers.

mod dictionaries;

use std::sync::Arc;

use base::{Result, Settings, bail, error};
use catalog::{SYSTEM_DATABASE, lookups, merge_engine, open, sqlite};
use column::Scalar;
pub use dictionaries::load_dictionary;
use expr::Expr;
use planner::{Catalog, Relation};
use sources::{Call, Source, TableFunction};
use syntax::ast;
use table::Table;

use crate::execution::Execution;
use crate::{ExternalTable, statements, system};

impl Catalog for Execution<'_> {
    fn relation(&self, name: &ast::TableName, is_final: bool, settings: &Settings) -> Result<Relation> {
        if let Some(table) = session_table(self, name, settings)? {
            return Ok(table.into());
        }
        let key = self.transaction.key(name)?;
        if key.database == SYSTEM_DATABASE {
            if !system::is_constant(&key.name) {
                self.lookups.note_unwatched_source();
            }
            return system::open(&self.compiler(), &self.session.engine, &key.name).map(Relation::from);
        }
        if let Some(view) = system::standard_view(self.transaction.manifest()?, &key) {
            return view;
        }
        if let Some(path) = sqlite::path(self.transaction.manifest()?, &key.database) {
            return self.table_function("sqlite", &[path, key.name].map(Scalar::string), is_final, settings);
        }
        let table = match self.transaction.table(name) {
            Err(error) if error.code() == base::Code::UnknownTable && is_file_name(&key.name) => {
                return self.table_function("file", &[Scalar::string(key.name)], is_final, settings);
            }
            table => table?,
        };
        match self.inserted.as_ref().filter(|(source, _)| *source == key) {
            Some((_, rows)) => Ok(Relation::Table {
                table: rows.clone(),
                aliases: table.definition.aliases()?,
                text_indexes: Vec::new(),
            }),
            None => open::relation(&self.compiler(), &table, is_final, settings).map_err(|error| error.without_span()),
        }
    }

    fn table_function(
        &self,
        name: &str,
        arguments: &[Scalar],
        is_final: bool,
        settings: &Settings,
    ) -> Result<Relation> {
        let destination = self.files.destination.borrow().clone();
        let call = Call { arguments, settings, destination: destination.as_deref() };
        match TableFunction::by_name(name)?.resolve(call)? {
            Source::MatchingTables { database, pattern } => {
                merge_engine::open_function(&self.compiler(), &database, &pattern, is_final)
            }
            Source::Remote(call) => {
                self.lookups.note_unwatched_source();
                call.open(is_final).map(Relation::from)
            }
            _ if is_final => {
                bail!(IllegalFinal, "the table function {name} has no rows to combine, and takes no FINAL")
            }
            Source::Table(table) => Ok(table.into()),
            Source::File(file) => self.file_opener().open_call(*file, settings).map(Relation::from),
            Source::InsertedData(structure) => self.file_opener().open_input(structure, settings).map(Relation::from),
            Source::Dictionary(name) => {
                let table = self.transaction.table(&self.transaction.quoted_name(&name)?)?;
                open::relation(&self.compiler(), &table, false, settings)
            }
        }
    }

    fn remote_query(
        &self,
        query: &ast::Query,
        settings: &Settings,
        is_outer: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Arc<dyn Table>>> {
        let is_local = |name: &str| is_outer(name) || self.session.request.tables.contains_key(name);
        let result = catalog::remote::open_query(&self.compiler(), query, settings, &is_local)?;
        Ok(result.inspect(|_| self.lookups.note_unwatched_source()))
    }

    fn sampling_key(&self, source: &ast::TableSource) -> Result<(ast::Expr, u64)> {
        let compiler = self.compiler();
        let tables = match source {
            ast::TableSource::Table(name) => {
                let table = self.transaction.owner_of_rows(name)?;
                merge_engine::merged_tables(&compiler, &table)?.unwrap_or_else(|| vec![table])
            }
            ast::TableSource::Function(written)
                if let Ok(function) = TableFunction::by_name(&written.name.table.text) =>
            {
                let arguments = compiler.planner.table_function_arguments(written)?;
                match function.resolve(Call { arguments: &arguments, settings: &self.settings, destination: None })? {
                    Source::MatchingTables { database, pattern } => {
                        merge_engine::tables_of_function(&compiler, &database, &pattern)?
                    }
                    _ => Vec::new(),
                }
            }
            _ => Vec::new(),
        };
        let key = tables.first().and_then(|first| first.definition.storage.sample_by.clone());
        let key = key.filter(|key| tables.iter().all(|table| table.definition.storage.sample_by.as_ref() == Some(key)));
        let rows = tables.iter().flat_map(|table| &table.entry.parts).map(|part| part.rows).sum();
        Ok((key.ok_or_else(|| error!(SamplingNotSupported, "only a table with SAMPLE BY can be sampled"))?, rows))
    }

    fn is_lookup(&self, function: &str) -> bool {
        lookups::is_function(function)
    }

    fn lookup(&self, function: &str, arguments: Vec<Expr>) -> Result<Expr> {
        lookups::bind(&self.compiler(), function, arguments, |table| load_dictionary(self, table))
    }

    fn statement_result(&self, statement: &ast::Statement, settings: &Settings) -> Result<Arc<dyn Table>> {
        self.lookups.note_unwatched_source();
        let execution = Execution { settings: settings.clone(), drawing_width: None, ..self.clone() };
        let rows = statements::interpret(&execution, statement)?;
        rows.ok_or_else(|| error!(LogicalError, "the statement has no result"))?.into_table(&self.context)
    }

    fn function(&self, name: &str) -> Option<ast::Lambda> {
        self.transaction.function(name)
    }

    fn parameter(&self, name: &str) -> Option<String> {
        self.session.parameters.get(name).cloned()
    }

    fn current_database(&self) -> String {
        self.session.database.clone()
    }

    fn query_id(&self) -> String {
        self.running.process.id.clone()
    }

    fn uptime(&self) -> u32 {
        self.session.engine.started.elapsed().as_secs() as u32
    }
}

/// Whether a name that no table has is taken for that of a file, as in ``FROM `sales.csv` ``.
fn is_file_name(name: &str) -> bool {
    name.contains('/') || formats::Format::by_path(name).is_some() || granula_io::is_archive_name(name.as_ref())
}

/// A table that came with the request. Otherwise the input table or the last result, unless the catalog has that name.
fn session_table(execution: &Execution, name: &ast::TableName, settings: &Settings) -> Result<Option<Arc<dyn Table>>> {
    let Execution { session, transaction, .. } = execution;
    let is_called = |text: &str| name.database.is_none() && name.table.text == text;
    match session.request.tables.get(&name.table.text).filter(|_| name.database.is_none()) {
        Some(ExternalTable::Blocks(table)) => return Ok(Some(table.clone())),
        Some(ExternalTable::File(file)) => {
            return execution.file_opener().open_call((**file).clone(), settings).map(Some);
        }
        None => {}
    }
    let is_free = || transaction.find(&transaction.key(name)?).map(|found| found.is_none());
    if let Some(input) = session.input.as_ref().filter(|input| is_called(&input.name))
        && is_free()?
    {
        return execution.file_opener().open_call(input.file.clone(), settings).map(Some);
    }
    match session.last_result.borrow().as_ref().filter(|_| is_called("_")) {
        Some(last) if is_free()? => last.table().map(Some),
        _ => Ok(None),
    }
}
