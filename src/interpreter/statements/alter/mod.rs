//! ALTER TABLE, DELETE and UPDATE.
//!
//! The actions of a statement work on one [`Alteration`]: a new definition, and the new rows as expressions over the
//! old. That becomes one mutation and one commit, so no part is rewritten twice and no action shows without the rest.

mod attach;
mod columns;
mod elements;
mod partitions;
mod rows;

use std::sync::Arc;

use base::{Result, bail, error};
use catalog::{Definition, Kind, Stored, TableEngine, inline, validate};
use column::{Chunk, Field};
use expr::{ColumnId, Evaluator, Expr};
use mergetree::{Goal, LastMerge, Mutation, RowCounts, Schema, TableEntry, Work, merge_parts, virtual_columns};
use partitions::PartChange;
pub use partitions::{Selection, partition_id};
use pipeline::ChangedRows;
pub use rows::{Expired, expiry};
use syntax::ast::{self, AlterAction, Element, PartitionAction};

use crate::execution::Execution;

pub fn interpret(execution: &Execution, alter: &ast::Alter) -> Result<()> {
    let is_of_rows = |action: &AlterAction| {
        matches!(action, AlterAction::Update { .. } | AlterAction::Delete { .. } | AlterAction::Partition { .. })
    };
    let table = if alter.actions.iter().all(is_of_rows) {
        execution.transaction.owner_of_rows(&alter.table)?
    } else {
        execution.transaction.table(&alter.table)?
    };
    let is_derived = !matches!(table.definition.kind, Kind::Table | Kind::MaterializedView { .. });
    if is_derived && !alter.actions.iter().all(|action| changes_only_comment(action, &table.definition)) {
        let error = error!(NotImplemented, "only the comments of `{}` can be altered", table.key);
        return Err(error.at(alter.table.span()).with_hint("CREATE OR REPLACE gives it another definition"));
    }
    if !alter
        .actions
        .iter()
        .all(|action| matches!(action, AlterAction::ModifySettings(_) | AlterAction::ModifyComment(_)))
    {
        table.expect_writable()?;
    }
    execution.wait_for_merges(&table)?;
    match &alter.actions[..] {
        [AlterAction::Partition { partition, action }] if partitions::other_table(action).is_some() => {
            return partitions::transfer(execution, &table, partition, action);
        }
        [AlterAction::Partition { partition, action: PartitionAction::Attach }] => {
            return attach::attach(execution, &table, partition);
        }
        _ => {}
    }
    let mut alteration = Alteration::new(execution, &table);
    alter.actions.iter().try_for_each(|action| alteration.act(action))?;
    if !alter.actions.iter().any(|action| matches!(action, AlterAction::RenameColumn { .. })) {
        validate::expect_ttl_of_row(&execution.compiler(), &alteration.definition, Some(&table.definition))?;
    }
    if !alter.actions.iter().all(is_of_rows) {
        let definition = &mut alteration.definition;
        inline::inline_functions(&execution.compiler(), definition)?;
        execution.compiler().qualifier(table.key.is_temporary()).definition(definition)?;
        definition.settle_zone();
    }
    if table.definition.has_unique_keys() && !alteration.affected.is_empty() {
        drop_hidden_rows(execution, &table)?;
    }
    let counts = alteration.commit()?;
    let has = |is_wanted: fn(&AlterAction) -> bool| alter.actions.iter().any(is_wanted);
    execution.context.progress.set_changed_rows(ChangedRows {
        updated: has(|action| matches!(action, AlterAction::Update { .. })).then_some(counts.updated),
        deleted: has(|action| matches!(action, AlterAction::Delete { .. })).then_some(counts.deleted),
    });
    Ok(())
}

/// Until a merge, a Join or Set stores the rows that lost to another of their key. They would show if that one went.
fn drop_hidden_rows(execution: &Execution, table: &Stored) -> Result<()> {
    let goal = Goal::OnePart { partition: None, last_merge: LastMerge { is_forced: true, ..LastMerge::default() } };
    let directory = execution.transaction.writable(table.key.scope());
    merge_parts(directory, table.entry.id, &execution.compiler().schema(table)?, &goal, &Work::new(&execution.context))
}

fn changes_only_comment(action: &AlterAction, definition: &Definition) -> bool {
    match action {
        AlterAction::ModifyColumn { column, position: None, .. } if !definition.is_dictionary() => {
            let bare = ast::ColumnDefinition::new(column.name.clone(), None);
            **column == ast::ColumnDefinition { comment: column.comment.clone(), ..bare }
        }
        action => matches!(action, AlterAction::ModifyComment(_)),
    }
}

/// Its expressions read the stored columns of the old table, and then the virtual ones.
struct Alteration<'a> {
    execution: &'a Execution<'a>,
    old: &'a Stored,
    definition: Definition,
    /// One for each column of `definition`.
    columns: Vec<ColumnState>,
    last_column_id: u32,
    /// Each holds of some rows that change or go.
    affected: Vec<Expr>,
    /// Those of them that come from an UPDATE.
    updated: Vec<Expr>,
    kept: Expr,
    /// A part in which this is true of no row goes whole.
    keeps_part: Expr,
    part_changes: Vec<PartChange>,
    /// The names of projections, and the parts that are to lose them.
    cleared_projections: Vec<(String, Selection)>,
    /// Whether a key is meant to look different afterwards.
    changes_keys: bool,
}

#[derive(Clone)]
struct ColumnState {
    id: u32,
    /// `None` stands for the default.
    value: Option<Expr>,
    /// Whether no action has given it other values, whatever its type has become.
    has_own_values: bool,
}

impl<'a> Alteration<'a> {
    fn new(execution: &'a Execution<'a>, old: &'a Stored) -> Self {
        let mut columns = Vec::from_iter(old.entry.column_ids.iter().map(|&id| ColumnState {
            id,
            value: None,
            has_own_values: true,
        }));
        for (column, position) in old.definition.stored().into_iter().zip(0..) {
            columns[column].value =
                Some(Expr::column(ColumnId(position), old.definition.fields[column].data_type.clone()));
        }
        Self {
            execution,
            old,
            definition: old.definition.clone(),
            columns,
            last_column_id: old.entry.last_column_id,
            affected: Vec::new(),
            updated: Vec::new(),
            kept: Expr::truth(true),
            keeps_part: Expr::truth(true),
            part_changes: Vec::new(),
            cleared_projections: Vec::new(),
            changes_keys: false,
        }
    }

    fn act(&mut self, action: &AlterAction) -> Result<()> {
        match action {
            AlterAction::AddColumn { column, if_not_exists, position } => {
                self.add_column(column, *if_not_exists, position.as_ref())
            }
            AlterAction::ModifyColumn { column, if_exists, position } => {
                self.modify_column(column, *if_exists, position.as_ref())
            }
            AlterAction::RemoveColumnProperty { name, if_exists, property } => {
                self.remove_property(name, *if_exists, *property)
            }
            AlterAction::RenameColumn { from, to, if_exists } => self.rename_column(from, to, *if_exists),
            AlterAction::Drop { element: Element::Column, name, if_exists } => self.drop_column(name, *if_exists),
            AlterAction::Clear { element: Element::Column, name, if_exists, partition } => {
                self.clear_column(name, *if_exists, partition.as_ref())
            }
            AlterAction::Materialize { element: Element::Column, name, if_exists, partition } => {
                self.materialize_column(name, *if_exists, partition.as_ref())
            }
            AlterAction::Update { assignments, partition, filter } => {
                self.update(assignments, partition.as_ref(), filter)
            }
            AlterAction::Delete { partition, filter } => {
                self.rows_where(partition.as_ref(), Some(filter)).and_then(|rows| self.delete(rows))
            }
            AlterAction::MaterializeTtl(_) if self.definition.rollups().next().is_some() => {
                bail!(NotImplemented, "only OPTIMIZE TABLE applies a TTL with GROUP BY")
            }
            AlterAction::MaterializeTtl(partition) => self.materialize_ttl(partition.as_ref()),
            AlterAction::Partition { partition, action } => self.change_parts(partition, action),
            // Deleted rows are gone at once, and leave no mask.
            AlterAction::ApplyDeletedMask(_) => Ok(()),
            other => self.change_element(other),
        }
    }

    /// The values of the stored columns, as the actions so far leave them.
    fn values(&self) -> Result<Vec<Expr>> {
        let given = |column: usize| self.columns[column].value.clone();
        self.execution.compiler().column_values(&self.definition, &given, &self.definition.stored())
    }

    /// What some columns would be if they all took their defaults.
    fn defaults_of(&self, columns: &[usize]) -> Result<Vec<Expr>> {
        let given = |column: usize| self.columns[column].value.clone().filter(|_| !columns.contains(&column));
        self.execution.compiler().column_values(&self.definition, &given, columns)
    }

    fn default_of(&self, column: usize) -> Result<Expr> {
        Ok(self.defaults_of(&[column])?.remove(0))
    }

    /// Binds an expression of the table as the actions so far leave it.
    fn bind(&self, expression: &ast::Expr) -> Result<Expr> {
        let mut fields = self.definition.stored_fields();
        let mut values = self.values()?;
        let virtuals = virtual_columns().into_iter().filter(|_| self.definition.has_parts());
        for (field, position) in virtuals.zip(self.old.definition.stored().len()..) {
            values.push(Expr::column(ColumnId(position as u32), field.data_type.clone()));
            fields.push(field);
        }
        let planner = self.execution.planner();
        let bound =
            planner.expressions(&[self.unqualified(expression)], &fields, &self.definition.aliases()?)?.remove(0);
        Ok(bound.replace(&mut |part| values.get(part.as_column()?.index()).cloned()))
    }

    /// Drops the table's own name from `table.column`.
    fn unqualified(&self, expression: &ast::Expr) -> ast::Expr {
        let mut expression = expression.clone();
        let mut pending = vec![&mut expression];
        while let Some(part) = pending.pop() {
            if let ast::ExprKind::Identifier(names) = &mut part.kind {
                for qualifier in [&self.old.key.database, &self.old.key.name] {
                    if names.len() > 1 && names[0].text == *qualifier && self.columns_named(qualifier).is_empty() {
                        names.remove(0);
                    }
                }
            }
            pending.extend(part.children_mut());
        }
        expression
    }

    fn altered(&self) -> Stored {
        let definition = self.definition.clone();
        let key = self.old.key.clone();
        let column_ids = self.columns.iter().map(|column| column.id).collect();
        let last_column_id = self.last_column_id;
        let entry =
            TableEntry { definition: definition.text(&key), column_ids, last_column_id, ..self.old.entry.clone() };
        Stored { key, entry, definition, snapshot: self.old.snapshot.clone() }
    }

    fn mutation(&self, new: &Stored) -> Result<Mutation> {
        let from = self.execution.compiler().schema(self.old)?;
        let to = self.execution.compiler().schema(new)?;
        if !self.changes_keys && keys_by_id(&from, self.old) != keys_by_id(&to, new) {
            bail!(AlterOfColumnIsForbidden, "this would change a key of `{}`", new.key);
        }
        Ok(Mutation {
            affected: Expr::or(self.affected.clone()),
            updated: Expr::or(self.updated.clone()),
            kept: self.kept.clone(),
            keeps_part: self.keeps_part.clone(),
            retyped: self.retyped(),
            ..Mutation::new(from, to, self.values()?)
        })
    }

    /// See [`Mutation::retyped`].
    fn retyped(&self) -> Vec<u32> {
        let old_type = |id: u32| {
            let position = self.old.entry.column_ids.iter().position(|old| *old == id)?;
            Some(&self.old.definition.fields[position].data_type)
        };
        let columns = self.columns.iter().zip(&self.definition.fields);
        let retyped =
            columns.filter(|(state, field)| state.has_own_values && old_type(state.id) != Some(&field.data_type));
        retyped.map(|(state, _)| state.id).collect()
    }

    fn commit(self) -> Result<RowCounts> {
        let Self { execution, old, .. } = &self;
        let new = self.altered();
        validate::table(&execution.without_reads().compiler(), &new)?;
        self.expect_views_to_stand(&new)?;
        validate::expect_projections(&execution.compiler(), &new.definition, Some(&old.definition))?;
        let change = |entry: &mut TableEntry| {
            entry.definition = new.entry.definition.clone();
            entry.column_ids = new.entry.column_ids.clone();
            entry.last_column_id = entry.last_column_id.max(new.entry.last_column_id);
            self.part_changes.iter().try_for_each(|change| change.apply(execution, entry))
        };
        if new.definition.has_parts() {
            let directory = execution.transaction.writable(old.key.scope());
            let check = |now: &_| execution.transaction.check_reads(old.key.scope(), now);
            let mutation = self.mutation(&new)?;
            let change =
                |entry: &mut TableEntry| change(entry).map(|()| self.drop_projection_parts(entry, &mutation.to));
            return mutation.apply(directory, old.entry.id, &Work::new(&execution.context), &check, &change);
        }
        let mut counts = RowCounts::default();
        let is_in_memory = new.definition.engine()? == Some(TableEngine::Memory);
        let chunks = is_in_memory.then(|| self.rows_in_memory(&mut counts)).transpose()?;
        execution.transaction.commit_with_memory(old.key.scope(), |commit, memory| {
            let entry = commit.manifest.table_mut(&old.key.pair())?;
            change(entry.expect("a table that the commit has found unchanged"))?;
            memory.clear(old.entry.id);
            chunks.map_or(Ok(()), |chunks| memory.append(&new, chunks))
        })?;
        Ok(counts)
    }

    /// Takes from each part the projections that are cleared, and those that the table no longer has.
    fn drop_projection_parts(&self, entry: &mut TableEntry, schema: &Schema) {
        for part in entry.parts.iter_mut().chain(&mut entry.detached_parts) {
            let is_cleared =
                |name: &str| self.cleared_projections.iter().any(|(own, parts)| own == name && parts.has(part));
            let kept = Vec::from_iter(schema.projections.iter().filter(|projection| !is_cleared(&projection.name)));
            part.projections.retain(|stored| kept.iter().any(|projection| projection.signature == stored.signature));
        }
    }

    /// A materialized view that has lost a column would fail every INSERT from then on.
    fn expect_views_to_stand(&self, new: &Stored) -> Result<()> {
        let Self { execution, old, .. } = self;
        if old.entry.column_ids.iter().all(|id| new.entry.column_ids.contains(id)) {
            return Ok(());
        }
        for view in execution.transaction.views_of(old)? {
            let Kind::MaterializedView { query, .. } = &view.definition.kind else { continue };
            let can_read = |table: &Stored| {
                let no_rows = table.definition.table_of("Values", Vec::new(), &execution.settings);
                let execution = Execution { inserted: Some((table.key.clone(), no_rows)), ..execution.without_reads() };
                execution.planner().plan(query).is_ok()
            };
            if !can_read(new) && can_read(old) {
                bail!(
                    AlterOfColumnIsForbidden,
                    "the materialized view `{}` reads a column that would be gone",
                    view.key
                );
            }
        }
        Ok(())
    }

    fn rows_in_memory(&self, counts: &mut RowCounts) -> Result<Vec<Chunk>> {
        let ids = ColumnId::positions(self.old.definition.stored().len());
        let mut kept = Evaluator::new(std::slice::from_ref(&self.kept), &ids)?;
        let mut values = Evaluator::new(&self.values()?, &ids)?;
        let mut updated = Evaluator::new(&[Expr::or(self.updated.clone())], &ids)?;
        let mut chunks = Vec::new();
        for old in self.execution.transaction.memory_chunks(self.old)? {
            let chunk = old.filter(&kept.test(&old)?);
            counts.deleted += (old.rows - chunk.rows) as u64;
            if !chunk.is_empty() {
                counts.updated += updated.test(&chunk)?.count() as u64;
                chunks.push(Chunk::new(
                    values.evaluate(&chunk)?.into_iter().map(|column| column.into_flat()).collect(),
                    chunk.rows,
                ));
            }
        }
        Ok(chunks)
    }
}

/// The keys as text that a change of a column's name or position leaves alone.
fn keys_by_id(schema: &Arc<Schema>, table: &Stored) -> Vec<String> {
    let stored = table.definition.stored();
    let keys = [schema.partition_expressions(), schema.sorting_expressions()].concat();
    keys.iter().map(|key| key.describe(&|id| format!("#{}", table.entry.column_ids[stored[id.index()]]))).collect()
}

fn unknown_column(fields: &[Field], name: &ast::Name) -> base::Error {
    let error = error!(NotFoundColumnInBlock, "the table has no column `{}`", name.text).at(name.span);
    error.suggest(&name.text, fields.iter().map(|field| &field.name))
}
