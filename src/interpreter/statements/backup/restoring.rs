//! RESTORE. All files are staged and verified first, and one commit then adds everything or nothing.

use std::sync::Arc;

use base::{Error, Result, Settings, bail, error};
use catalog::{Definition, Key, Kind, MemoryTables, Scope, Stored, TableEngine, has_database};
use column::Chunk;
use engine::BackupRecord;
use mergetree::{BackupManifest, Commit, Manifest, MergeTree, PartInfo, Snapshot, StagedPart, TableEntry};
use pipeline::PullingExecutor;
use syntax::ast::{BackupItem, IfExists};
use table::{ScanRequest, Table};

use super::options::Options;
use super::reader::{BackupReader, file_name};
use super::selection::Selection;
use crate::execution::Execution;
use crate::statements::create::is_wanted;

/// A table of the backup, under the name that it gets.
struct Restored {
    table: Stored,
    /// The staged copies of the entry's parts, and of its detached ones.
    parts: Vec<StagedPart>,
    detached_parts: Vec<StagedPart>,
    /// For a Memory table, in place of parts.
    chunks: Vec<Chunk>,
}

pub fn restore(
    execution: &Execution,
    items: &[BackupItem],
    options: &Options,
    record: &mut BackupRecord,
) -> Result<()> {
    let chain = BackupReader::open_chain(&options.place, options.base.as_ref(), &execution.context.cancellation)?;
    let backup = &chain[0].manifest;
    let tables = Vec::from_iter(backup.tables.keys().map(|(database, name)| Key::new(database, name)));
    let mut databases = Vec::from_iter(backup.databases.keys().chain(tables.iter().map(|table| &table.database)));
    databases.sort_unstable();
    databases.dedup();
    let selection = Selection::of(&execution.transaction, items, &databases, &tables)?;
    if let Some(missing) = selection.databases.values().find(|name| !databases.contains(name)) {
        return Err(error!(BackupEntryNotFound, "the backup has no database `{missing}`").suggest(missing, databases));
    }

    let mut restored = Vec::new();
    for (to, from) in &selection.tables {
        let key = Key::new(&to.0, &to.1);
        let missing = || {
            error!(BackupEntryNotFound, "the backup has no table `{from}`")
                .suggest(&from.to_string(), tables.iter().map(Key::to_string))
        };
        let mut entry = selection.renamed(backup.tables.get(&from.pair()).ok_or_else(missing)?, from, &key)?;
        if options.is_structure_only {
            entry.remove_all_rows();
        }
        let mut table =
            Stored { definition: Definition::of_entry(&entry, &key)?, key, entry, snapshot: Snapshot::default() };
        expect_no_twin(execution, from, &table)?;
        let existing = execution.transaction.find(&table.key)?;
        table.entry.id = existing.as_ref().map_or(0, |existing| existing.entry.id);
        // This is checked again in the commit, but should not have to wait for all the copying.
        if let Some(existing) = existing {
            expect_room(&existing.entry, execution.transaction.has_rows(&existing)?, &table, options)?;
        }
        restored.push(table);
    }
    let restored =
        restored.into_iter().map(|table| stage(execution, table, &chain, record)).collect::<Result<Vec<_>>>()?;

    execution.transaction.commit_with_memory(Scope::Lasting, |commit, memory| {
        add_definitions(&mut commit.manifest, backup, &selection)?;
        restored.into_iter().try_for_each(|table| add_table(commit, memory, table, options))
    })
}

/// A second view that writes to the same table would double its new rows, or replace them with old ones.
fn expect_no_twin(execution: &Execution, original: &Key, restored: &Stored) -> Result<()> {
    let target_of = |view: &Stored| match &view.definition.kind {
        Kind::MaterializedView { to: Some(target), .. } => Some(execution.transaction.lasting_key(target)),
        _ => None,
    };
    let Some(target) = target_of(restored).filter(|_| *original != restored.key) else { return Ok(()) };
    if execution.transaction.find(original)?.is_some_and(|view| target_of(&view).as_ref() == Some(&target)) {
        let error = error!(CannotRestoreTable, "`{}` would write to `{target}`, as `{original}` does", restored.key);
        return Err(error.with_hint(format!("leave the view out; its rows are those of `{target}`")));
    }
    Ok(())
}

fn stage(execution: &Execution, table: Stored, chain: &[BackupReader], record: &mut BackupRecord) -> Result<Restored> {
    let mut restored = Restored { table, parts: Vec::new(), detached_parts: Vec::new(), chunks: Vec::new() };
    let entry = &restored.table.entry;
    if entry.files().next().is_none() {
        return Ok(restored);
    }
    let staging = execution.session.catalogs.get(Scope::Lasting).directory.stage()?;
    let mut copy = |part: &PartInfo, to: &std::path::Path| {
        let missing = || error!(BackupDamaged, "neither the backup nor its bases have the file `{}`", file_name(part));
        chain.iter().find(|backup| backup.has_own_copy(part)).ok_or_else(missing)?.copy(part, to)?;
        record.total.add(part.bytes);
        record.copied.add(part.bytes);
        Ok(())
    };
    let mut import =
        |parts: &[PartInfo]| parts.iter().map(|part| staging.import(part, &mut copy)).collect::<Result<Vec<_>>>();
    restored.parts = import(&entry.parts)?;
    restored.detached_parts = import(&entry.detached_parts)?;
    for part in restored.parts.iter_mut().chain(&mut restored.detached_parts) {
        part.relabel(entry.id, |definition| Ok(Definition::parse(definition)?.text(&restored.table.key)))?;
    }

    if restored.table.definition.engine()? == Some(TableEngine::Memory) {
        let parts = std::mem::take(&mut restored.parts);
        let columns = (0..restored.table.definition.stored().len()).collect();
        let rows = MergeTree::open_staged(&parts, execution.compiler().schema(&restored.table)?)?;
        let rows = rows.read(ScanRequest::new(columns, &Settings::default()))?;
        let mut executor = PullingExecutor::new(rows, &execution.context.without_read_limits());
        while let Some(chunk) = executor.pull()? {
            let columns = chunk.columns.iter().map(|column| column.compact().into_flat());
            restored.chunks.push(Chunk::new(columns.collect(), chunk.rows));
        }
    }
    Ok(restored)
}

/// Fails unless the table that has the name already may take the restored rows.
fn expect_room(existing: &TableEntry, has_rows: bool, restored: &Stored, options: &Options) -> Result<()> {
    let key = &restored.key;
    let refusal = |error: Error| {
        error.with_hint(format!("restore it under another name, as in RESTORE TABLE {key} AS {key}_restored"))
    };
    let definition = Definition::of_entry(existing, key)?;
    if existing.is_detached || definition.text(key) != restored.definition.text(key) {
        return Err(refusal(error!(CannotRestoreTable, "there is a table `{key}` with another definition")));
    }
    let has_parts = !existing.parts.is_empty() || !existing.detached_parts.is_empty();
    if restored.entry.files().next().is_none() || !has_rows && !has_parts {
        return Ok(());
    }
    restored.expect_writable()?;
    if !options.allows_rows {
        let error =
            error!(CannotRestoreTable, "the table `{key}` has rows; allow_non_empty_tables = 1 would add to them");
        return Err(refusal(error));
    }
    // Parts know their columns by id.
    if has_parts && existing.column_ids != restored.entry.column_ids {
        return Err(refusal(error!(
            CannotRestoreTable,
            "the columns of `{key}` have another history than in the backup"
        )));
    }
    Ok(())
}

fn add_definitions(manifest: &mut Manifest, backup: &BackupManifest, selection: &Selection) -> Result<()> {
    let whole = selection.databases.iter().map(|(to, from)| (to, backup.databases.get(from)));
    for (name, definition) in whole.chain(selection.tables.keys().map(|(database, _)| (database, None))) {
        if !has_database(manifest, name) {
            let definition =
                definition.cloned().unwrap_or_else(|| format!("CREATE DATABASE {}", syntax::backquote(name)));
            Arc::make_mut(&mut manifest.databases).insert(name.clone(), definition);
        }
    }
    for (name, definition) in backup.functions.iter().filter(|_| selection.has_functions) {
        if Arc::make_mut(&mut manifest.functions).entry(name.clone()).or_insert_with(|| definition.clone())
            != definition
        {
            bail!(FunctionAlreadyExists, "there is a function `{name}` with another definition than in the backup");
        }
    }
    Ok(())
}

fn add_table(commit: &mut Commit, memory: &mut MemoryTables, restored: Restored, options: &Options) -> Result<()> {
    let Restored { mut table, parts, detached_parts, chunks } = restored;
    let parts = Vec::from_iter(parts.into_iter().map(|part| commit.adopt(part)));
    let detached_parts = Vec::from_iter(detached_parts.into_iter().map(|part| commit.adopt(part)));
    let name = table.key.pair();
    let entry = match commit.manifest.table(&name)?.cloned() {
        None => {
            is_wanted(&commit.manifest, &table.key, IfExists::Fail)?;
            TableEntry { id: commit.new_table(String::new(), 0).id, parts, detached_parts, ..table.entry.clone() }
        }
        Some(mut entry) => {
            // The commit has checked that a Memory table has the rows which it had before.
            expect_room(&entry, false, &table, options)?;
            if entry.files().next().is_none() {
                entry.column_ids.clone_from(&table.entry.column_ids);
            }
            entry.last_column_id = entry.last_column_id.max(table.entry.last_column_id);
            parts.into_iter().for_each(|part| _ = entry.add_part(part));
            entry.detached_parts.extend(detached_parts);
            entry
        }
    };
    table.entry.id = entry.id;
    commit.manifest.insert(name, entry);
    if chunks.is_empty() { Ok(()) } else { memory.append(&table, chunks) }
}
