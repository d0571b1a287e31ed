//! The rows that a statement adds, from the first chunk until they are committed together.

use std::sync::Arc;

use base::{Result, Settings, bail};
use catalog::MemoryTables;
use catalog::{Definition, Key, Kind, Stored, TableEngine, buffer_engine, query_for_insert, reads_one_source};
use catalog::{Scope, TableId};
use column::Chunk;
use expr::{ColumnId, Evaluator, Expr};
use mergetree::{Commit, Schema, StagedPart, Staging, is_full_block, write_parts};
use pipeline::{Pipe, PullingExecutor};
use planner::QueryPlan;
use sources::{Call, TableFunction};
use syntax::ast;
use table::{NullWriter, ScanRequest, TableWriter, WriteRequest};

use super::checks::checked;
use super::counting::counted;
use super::repeats::{self, Digest};
use crate::execution::Execution;
use crate::statements::optimize::plan_merges;

/// Materialized views are given blocks of about this many rows, unless those would take too much memory.
const BLOCK_ROWS: usize = 1 << 20;

pub struct Writes<'a> {
    execution: Execution<'a>,
    scope: Scope,
    staging: Option<Arc<Staging>>,
    targets: Vec<Target>,
    /// The tables whose views are running, the innermost last.
    sources: Vec<Key>,
    /// What tells whether an INSERT has come before.
    digest: Option<Digest>,
    /// The table whose old rows go in the same commit. Its materialized views are given nothing.
    replaced: Option<Key>,
}

/// The id of a table that is being created, until its commit gives it one.
const NEW_TABLE: TableId = 0;

struct Target {
    table: Stored,
    rows: NewRows,
}

/// What a table has been given so far.
enum NewRows {
    Parts {
        schema: Arc<Schema>,
        parts: Vec<StagedPart>,
    },
    Memory(Vec<Chunk>),
    /// The table keeps its rows outside the catalog, so they are committed after it.
    Outside(Box<dyn TableWriter>),
}

impl<'a> Writes<'a> {
    pub fn new(execution: &Execution<'a>, scope: Scope) -> Self {
        Self {
            execution: execution.clone(),
            scope,
            staging: None,
            targets: Vec::new(),
            sources: Vec::new(),
            digest: None,
            replaced: None,
        }
    }

    pub(super) fn drop_if_repeated(&mut self, digest: Option<Digest>) {
        self.digest = digest;
    }

    pub fn replace_rows_of(&mut self, table: Key) {
        self.replaced = Some(table);
    }

    /// Adds the result of a query, which has the given `columns` of the table.
    pub fn add_query(&mut self, table: &Stored, columns: &[usize], plan: QueryPlan) -> Result<()> {
        let given = plan.header().len();
        let wanted = columns.len();
        if given != wanted {
            bail!(NumberOfColumnsDoesntMatch, "the query gives {given} columns, and the table takes {wanted}");
        }
        let places = Vec::from_iter(columns.iter().copied().map(Some));
        let mut rows = counted(plan.into_pipe()?, &self.execution);
        if let Some(digest) = &self.digest {
            rows = digest.watch(rows);
        }
        self.add(table, &places, rows)
    }

    /// Adds the result of a materialized view's query, whose columns go by name.
    pub fn add_to_view(&mut self, view: &Stored, plan: QueryPlan) -> Result<()> {
        let table = match &view.definition.kind {
            Kind::MaterializedView { to: Some(target), .. } => &self.execution.transaction.owner_of_rows(target)?,
            _ => view,
        };
        let places = Vec::from_iter(plan.header().iter().map(|field| table.definition.position(&field.name)));
        // A value that changes its type on the way does so in the view's zone.
        let _zone = view.definition.zone()?.pin();
        self.add(table, &places, plan.into_pipe()?)
    }

    fn has_lost_its_table(&self, view: &Stored) -> bool {
        let Kind::MaterializedView { to: Some(target), .. } = &view.definition.kind else { return false };
        self.execution.transaction.table(target).is_err_and(|error| error.code() == base::Code::UnknownTable)
    }

    fn add(&mut self, table: &Stored, places: &[Option<usize>], rows: Pipe) -> Result<()> {
        let nulls_are_defaults = self.execution.settings.insert_null_as_default;
        self.add_completed(table, completed(&self.execution, &table.definition, places, rows, nulls_are_defaults)?)
    }

    /// Adds rows that have just the stored columns of the table.
    pub fn add_completed(&mut self, table: &Stored, rows: Pipe) -> Result<()> {
        let rows = checked(&self.execution, table, rows)?;
        let is_replaced = self.replaced.as_ref() == Some(&table.key);
        let mut views = if is_replaced { Vec::new() } else { self.execution.transaction.views_of(table)? };
        if self.execution.settings.ignore_materialized_views_with_dropped_target_table {
            views.retain(|view| !self.has_lost_its_table(view));
        }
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
                self.execution.transaction.expect_to_run_again();
            }
        }
        let mut executor = PullingExecutor::new(rows, &self.execution.context);
        // Whatever has been read reaches the table and its views whole.
        let context = self.execution.context.without_read_limits();
        let unlimited = Execution { context, ..self.execution.without_breaks() };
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

    fn store(&mut self, table: &Stored, rows: Pipe, execution: &Execution<'a>) -> Result<()> {
        if let Some(destination) = buffer_engine::destination(&execution.compiler(), table)? {
            let places = buffer_engine::places(table, &destination)?;
            let outer = std::mem::replace(&mut self.execution, execution.clone());
            let outcome = self.add(&destination, &places, rows);
            self.execution = outer;
            return outcome;
        }
        let Execution { session, settings, context, .. } = execution;
        // A table that is being created gets its first rows before it is closed to more.
        if table.entry.id != NEW_TABLE {
            table.expect_writable()?;
        }
        let position = self.targets.iter().position(|target| target.table.key == table.key);
        let position = position.unwrap_or(self.targets.len());
        if position == self.targets.len() {
            self.targets.push(Target { table: table.clone(), rows: NewRows::empty(&self.execution, table)? });
        }
        match &mut self.targets[position].rows {
            NewRows::Parts { schema, parts } => {
                let staging = match &self.staging {
                    Some(staging) => staging,
                    None => self.staging.insert(session.catalogs.get(self.scope).directory.stage()?),
                };
                parts.extend(write_parts(staging.clone(), schema, rows, settings, context)?);
            }
            NewRows::Memory(chunks) => {
                let mut executor = PullingExecutor::new(rows, context);
                while let Some(chunk) = executor.pull()? {
                    // A table's columns are not constants, whatever the query made of them.
                    let columns = chunk.columns.iter().map(|column| column.compact().into_flat());
                    chunks.push(Chunk::new(columns.collect(), chunk.rows));
                }
            }
            NewRows::Outside(writer) => writer.write(WriteRequest::new(rows, context))?,
        }
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        let changes_catalog = |target: &Target| match &target.rows {
            NewRows::Parts { parts, .. } => !parts.is_empty(),
            NewRows::Memory(chunks) => !chunks.is_empty(),
            NewRows::Outside(_) => false,
        };
        if self.targets.iter().any(changes_catalog) { self.commit_with(|_| Ok(Some(NEW_TABLE))) } else { self.finish() }
    }

    /// `create` comes first in the commit. It gives the id of the table that it has made, or `None` to call it all off.
    pub fn commit_with(mut self, create: impl FnOnce(&mut Commit) -> Result<Option<TableId>>) -> Result<()> {
        let transaction = self.execution.transaction;
        let mut repeated_rows = 0;
        transaction.commit_with_memory(self.scope, |commit, memory| {
            let Some(created) = create(commit)? else {
                self.targets.clear();
                return Ok(());
            };
            repeated_rows = self.drop_repeated(commit)?;
            for target in &mut self.targets {
                if target.table.entry.id == NEW_TABLE {
                    target.table.entry.id = created;
                }
                if self.replaced.as_ref() == Some(&target.table.key) {
                    target.remove_old_rows(commit, memory)?;
                }
                let digest = self.digest.as_ref().map(|digest| digest.value_for(&target.table));
                target.add_rows(commit, memory, digest, &self.execution.settings)?;
            }
            Ok(())
        })?;
        if repeated_rows > 0 {
            let notice = format!("This INSERT repeats an earlier one. Rows left out: {repeated_rows}.");
            self.execution.running.notices.borrow_mut().push(notice);
        }
        self.finish()
    }

    /// Drops what an earlier INSERT with this digest has brought already, and counts the rows.
    fn drop_repeated(&mut self, commit: &mut Commit) -> Result<u64> {
        let Some(digest) = &self.digest else { return Ok(0) };
        let is_named = |target: &Target| digest.is_into(&target.table);
        let checks_views = self.execution.settings.deduplicate_blocks_in_dependent_materialized_views;
        let has_window = |target: &Target| repeats::window(&target.table) > 0 && (checks_views || is_named(target));
        let mut of_named = 0;
        let mut of_views = 0;
        let mut has_new_rows = false;
        for target in &mut self.targets {
            let is_named = is_named(target);
            if has_window(target)
                && let NewRows::Parts { schema, parts } = &mut target.rows
            {
                let entry = commit.unchanged_table(target.table.entry.id, schema)?;
                let rows = repeats::drop_repeated(entry, digest.value_for(&target.table), parts);
                *(if is_named { &mut of_named } else { &mut of_views }) += rows;
                has_new_rows |= is_named && !parts.is_empty();
            }
        }
        if of_named == 0 {
            return Ok(of_views);
        }
        // The views have had these rows. If only some partitions are loaded again, a view's own window can tell which.
        self.targets.retain(|target| has_new_rows && has_window(target));
        Ok(of_named)
    }

    fn finish(self) -> Result<()> {
        for Target { table, rows } in self.targets {
            match rows {
                NewRows::Parts { schema, .. } => plan_merges(&self.execution, &table, schema),
                NewRows::Memory(_) => {}
                NewRows::Outside(writer) => writer.commit()?,
            }
        }
        Ok(())
    }
}

impl Target {
    fn remove_old_rows(&self, commit: &mut Commit, memory: &mut MemoryTables) -> Result<()> {
        memory.clear(self.table.entry.id);
        if let NewRows::Parts { schema, .. } = &self.rows {
            let entry = commit.unchanged_table(self.table.entry.id, schema)?;
            entry.parts.clear();
            entry.forget_removed_inserts();
        }
        Ok(())
    }

    fn add_rows(
        &mut self,
        commit: &mut Commit,
        memory: &mut MemoryTables,
        digest: Option<u128>,
        settings: &Settings,
    ) -> Result<()> {
        let table = &mut self.table;
        let (schema, parts) = match &mut self.rows {
            NewRows::Parts { schema, parts } => (schema, std::mem::take(parts)),
            NewRows::Memory(chunks) => return memory.append(table, std::mem::take(chunks)),
            NewRows::Outside(_) => return Ok(()),
        };
        table.entry.clone_from(commit.unchanged_table(table.entry.id, schema)?);
        table.expect_room(settings)?;
        commit.add_parts(table.entry.id, schema, parts)?;
        let entry = commit.unchanged_table(table.entry.id, schema)?;
        if let (Some(digest), window @ 1..) = (digest, repeats::window(table)) {
            repeats::remember(entry, digest, table.entry.last_block, window);
        }
        // The merges are planned from these.
        table.entry.parts.clone_from(&entry.parts);
        Ok(())
    }
}

impl NewRows {
    fn empty(execution: &Execution, table: &Stored) -> Result<Self> {
        let definition = &table.definition;
        Ok(match (&definition.kind, definition.engine()?) {
            (Kind::Function(function), _) if let Some(writer) = function_writer(execution, function)? => {
                Self::Outside(writer)
            }
            _ if definition.has_parts() => {
                Self::Parts { schema: execution.compiler().schema(table)?, parts: Vec::new() }
            }
            (_, Some(TableEngine::Memory)) => Self::Memory(Vec::new()),
            (_, Some(TableEngine::Null)) => Self::Outside(Box::new(NullWriter)),
            _ => bail!(NotImplemented, "`{}` is a {}, and takes no rows", table.key, definition.engine_name()),
        })
    }
}

/// The write side of a table function, if it has one.
pub fn function_writer(execution: &Execution, written: &ast::TableFunction) -> Result<Option<Box<dyn TableWriter>>> {
    let function = TableFunction::by_name(&written.name.table.text).ok();
    let Some(open_writer) = function.and_then(|function| function.open_writer) else { return Ok(None) };
    let arguments = execution.planner().table_function_arguments(written)?;
    let mut settings = execution.settings.clone();
    planner::apply_settings(&mut settings, &written.settings)?;
    open_writer(Call { arguments: &arguments, settings: &settings, destination: None }).map(Some)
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
        let column = place?;
        let value = Expr::column(id, field.data_type.clone());
        let may_default =
            nulls_are_defaults && field.data_type.is_nullable() && !definition.fields[column].data_type.is_nullable();
        Some((column, value.clone(), may_default.then(|| value.is_null())))
    });
    let values = Evaluator::new(&execution.compiler().complete_columns(definition, input.collect())?, &ids)?;
    Ok(operators::project(rows, definition.stored_fields().into(), values))
}

fn next_block(executor: &mut PullingExecutor) -> Result<Option<Vec<Chunk>>> {
    let mut chunks = Vec::new();
    let mut rows = 0;
    let mut bytes = 0;
    while rows < BLOCK_ROWS
        && !is_full_block(bytes)
        && let Some(chunk) = executor.pull()?
    {
        rows += chunk.rows;
        bytes += chunk.byte_size();
        chunks.push(chunk);
    }
    Ok(Some(chunks).filter(|_| rows > 0))
}
