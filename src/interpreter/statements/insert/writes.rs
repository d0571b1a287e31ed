//! The rows that a statement adds, from the first chunk until they are committed together.

use std::sync::Arc;

use base::{Result, bail};
use column::Chunk;
use expr::{ColumnId, Evaluator, Expr};
use mergetree::{Commit, Schema, StagedPart, Staging, Work, is_full_block, write_parts};
use pipeline::{Pipe, PullingExecutor};
use planner::QueryPlan;
use storage::ScanRequest;
use syntax::ast;

use super::checks::checked;
use crate::catalog::{Definition, Engine, Key, Kind, Stored, query_for_insert, reads_one_source};
use crate::execution::Execution;
use crate::output::{Export, Staged};
use crate::statements::optimize::plan_merges;

/// Materialized views are given blocks of about this many rows, unless those would take too much memory.
const BLOCK_ROWS: usize = 1 << 20;

pub struct Writes<'a> {
    execution: Execution<'a>,
    is_temporary: bool,
    staging: Option<Arc<Staging>>,
    targets: Vec<Target>,
    /// The tables that stand for a file, with their new rows.
    files: Vec<(Key, Staged)>,
    /// The tables whose views are running, the innermost last.
    sources: Vec<Key>,
}

/// The new rows of one table, as parts or as chunks. A table that is being created has the id 0.
struct Target {
    table: Stored,
    schema: Option<Arc<Schema>>,
    parts: Vec<StagedPart>,
    chunks: Vec<Chunk>,
}

impl<'a> Writes<'a> {
    pub fn new(execution: &Execution<'a>, is_temporary: bool) -> Self {
        let execution = execution.clone();
        Self { execution, is_temporary, staging: None, targets: Vec::new(), files: Vec::new(), sources: Vec::new() }
    }

    /// Adds the result of a query, which has the given `columns` of the table.
    pub fn add_query(&mut self, table: &Stored, columns: &[usize], plan: QueryPlan) -> Result<()> {
        let (given, wanted) = (plan.header().len(), columns.len());
        if given != wanted {
            bail!(NumberOfColumnsDoesntMatch, "the query gives {given} columns, and the table takes {wanted}");
        }
        let places = Vec::from_iter(columns.iter().copied().map(Some));
        self.add(table, &places, plan)
    }

    /// Adds the result of a materialized view's query, whose columns go by name.
    pub fn add_to_view(&mut self, view: &Stored, plan: QueryPlan) -> Result<()> {
        let table = match &view.definition.kind {
            Kind::MaterializedView { to: Some(target), .. } => &self.execution.owner_of_rows(target)?,
            _ => view,
        };
        let places = Vec::from_iter(plan.header().iter().map(|field| table.definition.position(&field.name)));
        // A value that changes its type on the way does so in the view's zone.
        let _zone = view.definition.zone()?.pin();
        self.add(table, &places, plan)
    }

    fn add(&mut self, table: &Stored, places: &[Option<usize>], plan: QueryPlan) -> Result<()> {
        let (rows, nulls_are_defaults) = (plan.into_pipe()?, self.execution.settings.insert_null_as_default);
        self.add_completed(table, completed(&self.execution, &table.definition, places, rows, nulls_are_defaults)?)
    }

    /// Adds rows that have just the stored columns of the table.
    pub fn add_completed(&mut self, table: &Stored, rows: Pipe) -> Result<()> {
        let (rows, views) = (checked(&self.execution, table, rows)?, self.execution.views_of(table)?);
        if views.is_empty() {
            return self.store(table, rows, &self.execution.clone());
        }
        if self.sources.contains(&table.key) {
            bail!(TooDeepRecursion, "materialized views lead from `{}` back to it", table.key);
        }
        self.sources.push(table.key.clone());
        let query_of = |view: &Stored| match &view.definition.kind {
            Kind::MaterializedView { query, .. } => query_for_insert(query, &table.key),
            _ => None,
        };
        let views = Vec::from_iter(views.iter().filter_map(|view| Some((view, query_of(view)?))));
        for (_, query) in &views {
            if !reads_one_source(query)? {
                self.execution.expect_to_run_again();
            }
        }
        let mut executor = PullingExecutor::new(rows, &self.execution.options);
        // Whatever has been read reaches the table and its views whole.
        let options = Work::new(&self.execution.options).options().clone();
        let unlimited = Execution { options, ..self.execution.without_breaks() };
        while let Some(block) = next_block(&mut executor)? {
            let block = table.definition.table_of("Values", block, &self.execution.settings);
            let request = ScanRequest::new((0..block.header().len()).collect(), &self.execution.settings);
            self.store(table, block.read(request)?, &unlimited)?;
            let execution = Execution { inserted: Some((table.key.clone(), block)), ..unlimited.clone() };
            for (view, query) in &views {
                self.run_view(view, query, &execution).map_err(|error| {
                    error.without_span().context(format!("in the materialized view `{}`", view.key))
                })?;
            }
        }
        self.sources.pop();
        Ok(())
    }

    /// `execution` has the new rows of the view's source.
    fn run_view(&mut self, view: &Stored, query: &ast::Query, execution: &Execution<'a>) -> Result<()> {
        let plan = {
            let _zone = view.definition.zone()?.pin();
            execution.planner().plan(query)?
        };
        let outer = std::mem::replace(&mut self.execution, Execution { inserted: None, ..execution.clone() });
        let outcome = self.add_to_view(view, plan);
        self.execution = outer;
        outcome
    }

    fn store(&mut self, table: &Stored, rows: Pipe, execution: &Execution) -> Result<()> {
        let Execution { session, settings, options, .. } = execution;
        // A table that is being created gets its first rows before it is closed to more.
        if table.entry.id != 0 {
            table.expect_writable()?;
        }
        if let Kind::Function(function) = &table.definition.kind
            && let Some(export) = Export::of(function, execution)?
        {
            if self.files.iter().any(|file| file.0 == table.key) {
                bail!(NotImplemented, "`{}` is a file, which one statement can write only once", table.key);
            }
            self.files.push((table.key.clone(), export.write(rows, None, execution)?));
            return Ok(());
        }
        let Some(engine) = table.definition.engine()?.filter(|engine| engine.takes_rows()) else {
            bail!(NotImplemented, "`{}` is a {}, and takes no rows", table.key, table.definition.engine_name())
        };
        if self.targets.iter().all(|target| target.table.key != table.key) {
            let schema = engine.has_parts().then(|| self.execution.schema(table)).transpose()?;
            self.targets.push(Target { table: table.clone(), schema, parts: Vec::new(), chunks: Vec::new() });
        }
        let target = self.targets.iter_mut().find(|target| target.table.key == table.key).expect("a target");
        let Some(schema) = &target.schema else {
            let mut executor = PullingExecutor::new(rows, options);
            while let Some(chunk) = executor.pull()? {
                // A table's columns are not constants, whatever the query made of them.
                let kept = || {
                    Chunk::new(chunk.columns.iter().map(|column| column.compact().into_flat()).collect(), chunk.rows)
                };
                target.chunks.extend((engine == Engine::Memory).then(kept));
            }
            return Ok(());
        };
        let staging = match &self.staging {
            Some(staging) => staging,
            None => self.staging.insert(session.catalog.directory(self.is_temporary).stage()?),
        };
        target.parts.extend(write_parts(staging.clone(), schema, rows, settings, options)?);
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        if self.targets.iter().any(|target| !target.parts.is_empty()) {
            return self.commit_with(|_| Ok(Some(0)));
        }
        self.finish()
    }

    /// `create` comes first in the commit. It gives the id of the table that it has made, or `None` to call it all off.
    pub fn commit_with(mut self, create: impl FnOnce(&mut Commit) -> Result<Option<u64>>) -> Result<()> {
        self.execution.commit(self.is_temporary, |commit| {
            let Some(created) = create(commit)? else {
                self.targets.clear();
                self.files.clear();
                return Ok(());
            };
            for Target { table, schema, parts, .. } in &mut self.targets {
                table.entry.id = if table.entry.id == 0 { created } else { table.entry.id };
                if let Some(schema) = schema {
                    table.entry.parts.clone_from(&commit.standing_table(table.entry.id, schema)?.parts);
                    table.expect_room(&self.execution.settings)?;
                    commit.add_parts(table.entry.id, schema, std::mem::take(parts))?;
                    table.entry.parts.clone_from(&commit.standing_table(table.entry.id, schema)?.parts);
                }
            }
            Ok(())
        })?;
        self.finish()
    }

    fn finish(self) -> Result<()> {
        self.files.into_iter().try_for_each(|file| file.1.commit())?;
        for Target { table, schema, chunks, .. } in self.targets {
            match schema {
                Some(schema) => plan_merges(&self.execution, &table, schema),
                None => self.execution.session.catalog.memory.append(&table, chunks),
            }
        }
        Ok(())
    }
}

/// The stored columns of `definition`. `places` has the column that each one of `rows` goes to, if any. Where
/// `nulls_are_defaults`, a NULL that its column cannot hold stands for the default.
pub fn completed(
    execution: &Execution,
    definition: &Definition,
    places: &[Option<usize>],
    rows: Pipe,
    nulls_are_defaults: bool,
) -> Result<Pipe> {
    let ids = ColumnId::positions(places.len());
    let input = places.iter().zip(rows.header().iter()).zip(&ids).filter_map(|((&place, field), &id)| {
        let (column, value) = (place?, Expr::column(id, field.data_type.clone()));
        let may_default =
            nulls_are_defaults && field.data_type.is_nullable() && !definition.fields[column].data_type.is_nullable();
        Some((column, value.clone(), may_default.then(|| value.is_null())))
    });
    let values = Evaluator::new(&execution.complete_columns(definition, input.collect())?, &ids)?;
    Ok(operators::project(rows, definition.stored_fields().into(), values))
}

fn next_block(executor: &mut PullingExecutor) -> Result<Option<Vec<Chunk>>> {
    let (mut chunks, mut rows, mut bytes) = (Vec::new(), 0, 0);
    while rows < BLOCK_ROWS
        && !is_full_block(bytes)
        && let Some(chunk) = executor.pull()?
    {
        (rows, bytes) = (rows + chunk.rows, bytes + chunk.byte_size());
        chunks.push(chunk);
    }
    Ok(Some(chunks).filter(|_| rows > 0))
}
