//! Asking for merges: by OPTIMIZE, and after an INSERT.

use std::sync::Arc;
use std::time::SystemTime;

use base::{Result, bail};
use catalog::{Stored, TableEngine};
use engine::MergeJob;
use mergetree::{Goal, LastMerge, Mutation, Schema, Work, is_crowded, merge_parts, needs_merging};
use syntax::ast;

use super::alter::{Expired, expiry, partition_id};
use super::insert::named_columns;
use crate::execution::{DueMerge, Execution};

/// The default of `merge_with_ttl_timeout`. Unless OPTIMIZE asks, a part is rewritten for its TTL no more than once in
/// this many seconds.
const TTL_INTERVAL: u64 = 4 * 3600;

/// For a table whose entry has the parts that an INSERT has just left.
pub fn plan_merges(execution: &Execution, table: &Stored, schema: Arc<Schema>) {
    let catalog = execution.session.catalogs.get(table.key.scope());
    let parts = &table.entry.parts;
    let interval = table.definition.number_setting("merge_with_ttl_timeout").unwrap_or(TTL_INTERVAL);
    let written_before = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |now| (now.as_secs() + 1).saturating_sub(interval));
    let is_due = parts.iter().any(|part| part.time < written_before);
    let expiry = is_due.then(|| expiry(execution, table, None, Expired::by_settings(&table.definition)));
    let expiry = expiry.and_then(Result::ok).flatten().map(|expiry| Mutation { written_before, ..expiry });
    if (expiry.is_some() || needs_merging(parts)) && !catalog.are_merges_stopped(table.entry.id) {
        let context = execution.session.engine.background_context(&execution.context);
        let job = MergeJob {
            catalog: catalog.clone(),
            table: table.entry.id,
            key: table.key.clone(),
            schema,
            expiry,
            context,
        };
        execution.running.due_merges.borrow_mut().push(DueMerge { job, is_urgent: is_crowded(parts) });
    }
}

pub fn interpret(execution: &Execution, optimize: &ast::Optimize) -> Result<()> {
    let table = execution.transaction.owner_of_rows(&optimize.table)?;
    if table.definition.engine()? == Some(TableEngine::Buffer) {
        // This asks for its rows to be written, as they all are already.
        return Ok(());
    } else if !table.definition.has_parts() {
        bail!(NotImplemented, "a {} table has no parts to merge", table.definition.engine_name());
    } else if execution.session.catalogs.get(table.key.scope()).are_merges_stopped(table.entry.id) {
        bail!(Aborted, "the merges of `{}` are stopped", table.key);
    } else if optimize.cleanup && !matches!(table.definition.family(), ("Replacing", [_, _])) {
        bail!(BadArguments, "CLEANUP needs a ReplacingMergeTree with a column that marks deleted rows");
    }
    table.expect_writable()?;
    execution.wait_for_merges(&table)?;
    let schema = execution.compiler().schema(&table)?;
    let work = Work::new(&execution.context);
    let deduplicates =
        optimize.deduplicate.as_ref().map(|list| compared_columns(execution, &table, &schema, list)).transpose()?;
    let is_forced = optimize.is_final || optimize.cleanup || deduplicates.is_some() || optimize.partition.is_some();
    let last_merge = LastMerge { is_forced, drops_deleted_rows: optimize.cleanup, deduplicates };
    let partition = partition_id(execution, &table, optimize.partition.as_ref())?;
    let parts = table.entry.parts.iter().filter(|part| partition.as_ref().is_none_or(|id| *id == part.partition.id));
    let has_neighbours = parts.clone().zip(parts.skip(1)).any(|(left, right)| left.partition.id == right.partition.id);
    if execution.settings.optimize_throw_if_noop && !optimize.is_final && !has_neighbours {
        bail!(CannotAssignOptimize, "`{}` has no parts to merge, and `optimize_throw_if_noop` is on", table.key);
    }
    let goal = Goal::OnePart { partition: partition.clone(), last_merge };
    let directory = execution.transaction.writable(table.key.scope());
    merge_parts(directory, table.entry.id, &schema, &goal, &work)?;
    super::rollup::apply(execution, &table, partition.as_deref())?;
    let expired = if optimize.is_final { Expired::Rows } else { Expired::by_settings(&table.definition) };
    let expiry = expiry(execution, &table, optimize.partition.as_ref(), expired)?;
    expiry.map_or(Ok(()), |expiry| expiry.apply(directory, table.entry.id, &work, &|_| Ok(()), &|_| Ok(())).map(drop))
}

/// The stored columns that DEDUPLICATE BY names.
fn compared_columns(execution: &Execution, table: &Stored, schema: &Schema, list: &[ast::Expr]) -> Result<Vec<usize>> {
    let stored = table.definition.stored();
    let mut columns = Vec::new();
    for column in named_columns(execution, table, list, &stored)? {
        match stored.binary_search(&column) {
            Ok(position) => columns.push(position),
            Err(_) => bail!(NoSuchColumnInTable, "the column `{}` is not stored", table.definition.fields[column].name),
        }
    }
    let keys = [schema.partition_expressions(), schema.sorting_expressions()].concat();
    if let Some(id) = keys.iter().flat_map(|key| key.columns()).find(|id| !columns.contains(&id.index())) {
        bail!(
            ThereIsNoColumn,
            "DEDUPLICATE BY must name `{}`, which is part of a key",
            table.definition.fields[stored[id.index()]].name
        );
    }
    Ok(columns)
}
