//! One statement's dealings with the catalog: finding things by name in one snapshot, and committing its changes.

use std::cell::OnceCell;

use base::{Error, Result, error};
use column::Chunk;
use mergetree::{Commit, Directory, Listing, Manifest, PartOrigin, Snapshot, TableEntry, TableName};
use syntax::ast;

use crate::definition::views_of;
use crate::{
    CatalogSnapshot, Catalogs, DEFAULT_DATABASE, Definition, Key, Kind, MemoryTables, Read, Reads, SYSTEM_DATABASE,
    Scope, sqlite,
};

#[derive(Clone, Copy)]
pub struct Transaction<'a> {
    pub catalogs: &'a Catalogs,
    pub snapshots: &'a Snapshots,
    /// The current one.
    pub database: &'a str,
    /// `None` where no commit depends on what is read.
    pub reads: Option<&'a Reads>,
}

/// By scope, each catalog as it stood when a statement first looked at it.
#[derive(Default)]
pub struct Snapshots([OnceCell<Result<CatalogSnapshot>>; 2]);

/// A table or view that was found.
#[derive(Clone)]
pub struct Stored {
    pub key: Key,
    pub entry: TableEntry,
    pub definition: Definition,
    pub snapshot: Snapshot,
}

/// Finding things.
impl<'a> Transaction<'a> {
    pub fn snapshot(&self, scope: Scope) -> Result<&'a CatalogSnapshot> {
        let take = || self.catalogs.get(scope).snapshot();
        self.snapshots.0[scope as usize].get_or_init(take).as_ref().map_err(Clone::clone)
    }

    pub fn manifest_of(&self, scope: Scope) -> Result<&'a Manifest> {
        Ok(self.snapshot(scope)?.directory.manifest())
    }

    /// That of the lasting catalog, which has all databases and functions.
    pub fn manifest(&self) -> Result<&'a Manifest> {
        self.manifest_of(Scope::Lasting)
    }

    /// What a name means for a table that is not temporary.
    pub fn lasting_key(&self, name: &ast::TableName) -> Key {
        Key::new(name.database.as_ref().map_or(self.database, |database| &database.text), &name.table.text)
    }

    /// What a name means. A temporary table hides a lasting one.
    pub fn key(&self, name: &ast::TableName) -> Result<Key> {
        let temporary = Key::new("", &name.table.text);
        let is_temporary =
            name.database.is_none() && self.manifest_of(Scope::Temporary)?.listing(&temporary.pair()).is_some();
        Ok(if is_temporary { temporary } else { self.lasting_key(name) })
    }

    /// Like [`key`](Self::key), where the statement may have said TEMPORARY.
    pub fn key_of_kind(&self, kind: ast::ObjectKind, name: &ast::TableName) -> Result<Key> {
        if kind == ast::ObjectKind::TemporaryTable { Ok(Key::new("", &name.table.text)) } else { self.key(name) }
    }

    pub fn find(&self, key: &Key) -> Result<Option<Stored>> {
        let snapshot = &self.snapshot(key.scope())?.directory;
        self.note(Read::Name(key.clone()));
        let Some(entry) = snapshot.manifest().table(&key.pair())?.filter(|entry| !entry.is_detached) else {
            return Ok(None);
        };
        let mut definition = self.catalogs.get(key.scope()).definition(entry, key)?;
        // A definition that names no zone has that of the keys which are stored already.
        if let (None, Some(oldest)) = (&definition.zone_name, entry.parts.iter().min_by_key(|part| part.first_block))
            && definition.computes()
        {
            definition.zone_name = PartOrigin::read(snapshot, oldest).ok().and_then(|origin| origin.zone);
        }
        if entry.column_ids.len() != definition.fields.len() {
            return Err(error!(CorruptedData, "the manifest does not list the columns that `{key}` is defined with"));
        }
        Ok(Some(Stored { key: key.clone(), entry: entry.clone(), definition, snapshot: snapshot.clone() }))
    }

    pub fn table(&self, name: &ast::TableName) -> Result<Stored> {
        let key = self.key(name)?;
        match self.find(&key)? {
            Some(table) => Ok(table),
            None => Err(unknown_table(self.manifest()?, &key).at(name.span())),
        }
    }

    /// A name that was given as a string, such as `'sales.regions'`. A dot may also be part of a table's own name.
    pub fn quoted_name(&self, text: &str) -> Result<ast::TableName> {
        let whole = ast::TableName { database: None, table: ast::Name::new(text) };
        Ok(match text.split_once('.') {
            Some((database, table)) if self.find(&self.key(&whole)?)?.is_none() => {
                Key::new(database, table).table_name()
            }
            _ => whole,
        })
    }

    /// The table that has the rows which go by a name: a materialized view with TO has none of its own.
    pub fn owner_of_rows(&self, name: &ast::TableName) -> Result<Stored> {
        let mut table = self.table(name)?;
        let mut seen = Vec::new();
        while let Kind::MaterializedView { to: Some(target), .. } = &table.definition.kind {
            if seen.contains(&table.key) {
                return Err(error!(TooDeepRecursion, "the view `{}` writes to itself", table.key).at(name.span()));
            }
            seen.push(table.key.clone());
            table = self.table(target).map_err(|error| error.without_span().at(name.span()))?;
        }
        Ok(table)
    }

    /// The materialized views that are given the new rows of a table.
    pub fn views_of(&self, table: &Stored) -> Result<Vec<Stored>> {
        self.note(Read::Views(table.key.clone()));
        let keys = views_of(table.snapshot.manifest(), &table.key)?;
        keys.iter().filter_map(|key| self.find(key).transpose()).collect()
    }

    /// Found without reading any definition.
    pub fn has_refreshable_views(&self) -> Result<bool> {
        Ok(!self.manifest()?.tagged(crate::definition::tags::REFRESHED).is_empty())
    }

    /// The refreshable views, except any that is damaged.
    pub fn refreshable_views(&self) -> Result<Vec<Stored>> {
        let names = self.manifest()?.tagged(crate::definition::tags::REFRESHED);
        Ok(names.into_iter().filter_map(|name| self.find(&Key::new(&name.0, &name.1)).ok()?).collect())
    }

    /// The tables whose manifests cannot be read, each with the reason.
    pub fn damaged_tables(&self) -> Result<Vec<(Key, Error)>> {
        let manifest = self.manifest()?;
        let damage = |(name, _): (&TableName, _)| Some((Key::new(&name.0, &name.1), manifest.table(name).err()?));
        Ok(manifest.listings().filter_map(damage).collect())
    }

    /// Every table and view but the [damaged](Self::damaged_tables) ones, which must not hide the others.
    pub fn all_tables(&self) -> Result<Vec<Stored>> {
        let mut tables = Vec::new();
        for scope in Scope::BOTH {
            let manifest = self.manifest_of(scope)?;
            for (name, _) in manifest.listings().filter(|(name, _)| manifest.table(name).is_ok()) {
                tables.extend(self.find(&Key::new(&name.0, &name.1))?);
            }
        }
        // The system tables tell of their rows too.
        self.note(Read::Listing);
        tables.iter().for_each(|table| self.note_rows(table));
        Ok(tables)
    }

    /// The body of a function that CREATE FUNCTION made.
    pub fn function(&self, name: &str) -> Option<ast::Lambda> {
        let definition = self.manifest().ok()?.functions.get(name)?;
        self.note(Read::Function(name.into()));
        match syntax::parse_statement(definition).ok()?.statement {
            ast::Statement::CreateFunction(function) => Some(function.lambda),
            _ => None,
        }
    }

    /// The rows of a Memory table.
    pub fn memory_chunks(&self, table: &Stored) -> Result<Vec<Chunk>> {
        self.note_rows(table);
        self.snapshot(table.key.scope())?.memory.chunks(table)
    }

    pub fn has_rows(&self, table: &Stored) -> Result<bool> {
        Ok(!self.memory_chunks(table)?.is_empty() || !table.entry.parts.is_empty())
    }
}

/// Noting what is read, and committing.
impl<'a> Transaction<'a> {
    pub fn note(&self, read: Read) {
        if let Some(reads) = self.reads {
            reads.add(read);
        }
    }

    pub fn note_rows(&self, table: &Stored) {
        if self.reads.is_some() && !table.key.is_temporary() {
            let merges_combine = !table.definition.family().0.is_empty() || table.definition.has_unique_keys();
            self.note(Read::Rows { table: table.key.clone(), merges_combine });
        }
    }

    /// Says that the rows of a table will be read later on. See [`Reads::telling`].
    pub fn expect_to_run_again(&self) {
        self.reads.into_iter().for_each(Reads::expect_conflict);
    }

    /// Fails if what the statement has read is not so in the newest manifest of the directory that it writes to.
    pub fn check_reads(&self, scope: Scope, now: &Manifest) -> Result<()> {
        match (self.reads, scope) {
            (Some(reads), Scope::Lasting) => {
                reads.check(self.snapshot(scope)?, now, &self.catalogs.get(scope).memory())
            }
            // No other session can see a temporary table, or the moment at which it changed.
            _ => Ok(()),
        }
    }

    /// The directory, for a statement that may drop or replace parts.
    pub fn writable(&self, scope: Scope) -> &'a Directory {
        &self.catalogs.writable(scope).directory
    }

    /// See [`Directory::commit`].
    pub fn commit(&self, scope: Scope, change: impl FnOnce(&mut Commit) -> Result<()>) -> Result<()> {
        self.commit_with_memory(scope, |commit, _| change(commit))
    }

    /// Like [`commit`](Self::commit), and changes the rows of Memory tables in the same instant.
    pub fn commit_with_memory(
        &self,
        scope: Scope,
        change: impl FnOnce(&mut Commit, &mut MemoryTables) -> Result<()>,
    ) -> Result<()> {
        self.catalogs.writable(scope).commit(|commit, memory| {
            self.check_reads(scope, &commit.manifest)?;
            change(commit, memory)
        })
    }
}

pub fn has_database(manifest: &Manifest, name: &str) -> bool {
    [DEFAULT_DATABASE, SYSTEM_DATABASE].contains(&name) || manifest.databases.contains_key(name)
}

pub fn expect_database(manifest: &Manifest, name: &str) -> Result<()> {
    if has_database(manifest, name) {
        return Ok(());
    }
    let known = manifest.databases.keys().map(String::as_str).chain([DEFAULT_DATABASE, SYSTEM_DATABASE]);
    Err(error!(UnknownDatabase, "unknown database `{name}`").suggest(name, known))
}

pub fn unknown_table(manifest: &Manifest, key: &Key) -> Error {
    if let (false, Err(error)) = (key.is_temporary(), expect_database(manifest, &key.database)) {
        return error;
    }
    if sqlite::path(manifest, &key.database).is_some() {
        return sqlite::read_only_database(&key.database);
    }
    let error = error!(UnknownTable, "unknown table `{key}`");
    if manifest.listing(&key.pair()).is_some_and(Listing::is_detached) {
        return error.with_hint("it is detached, and ATTACH TABLE brings it back");
    }
    let names = manifest.listings().map(|(name, _)| name);
    error.suggest(&key.name, names.filter(|known| known.0 == key.database).map(|known| &known.1))
}
