//! What a statement has read of the lasting directory, so that its commit can check that all of it still stands.
//!
//! A statement that passes the check might as well have run whole at the moment of its commit, so statements are
//! serializable in the order of their commits. One that fails it runs again.

use std::cell::RefCell;
use std::collections::HashSet;

use base::{Result, error};
use mergetree::{Commit, Manifest, TableEntry};

use super::{Key, Stored, views_of};
use crate::execution::Execution;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Read {
    /// What a name stands for, or that it is free.
    Name(Key),
    /// A merge does not count as a change of the rows, since it may happen at any time.
    Rows {
        table: Key,
        merges_combine: bool,
    },
    /// Which materialized views take the new rows of a table.
    Views(Key),
    /// Which tables there are.
    Listing,
    Function(String),
}

#[derive(Default)]
pub struct Reads(RefCell<HashSet<Read>>);

fn entry<'a>(manifest: &'a Manifest, key: &Key) -> Option<&'a TableEntry> {
    manifest.tables.get(&key.pair()).filter(|entry| !entry.is_detached)
}

impl Read {
    fn stands(&self, then: &Manifest, now: &Manifest) -> Result<bool> {
        fn identity(entry: &TableEntry) -> (u64, &str, &[u32]) {
            (entry.id, &entry.definition, &entry.column_ids)
        }
        fn listing(manifest: &Manifest) -> impl Iterator<Item = (&(String, String), bool)> {
            manifest.tables.iter().map(|(name, entry)| (name, entry.is_detached))
        }
        Ok(match self {
            Self::Name(key) => entry(then, key).map(identity) == entry(now, key).map(identity),
            Self::Rows { table, merges_combine } => entry(then, table)
                .zip(entry(now, table))
                .is_some_and(|(then, now)| now.is_merged_from(then) && (*merges_combine || now.rows() == then.rows())),
            Self::Views(table) => then == now || views_of(then, table)? == views_of(now, table)?,
            Self::Listing => listing(then).eq(listing(now)),
            Self::Function(name) => then.functions.get(name) == now.functions.get(name),
        })
    }

    fn subject(&self) -> String {
        match self {
            Self::Name(key) => format!("`{key}`"),
            Self::Rows { table, .. } => format!("the rows of `{table}`"),
            Self::Views(table) => format!("the materialized views of `{table}`"),
            Self::Listing => "the list of tables".into(),
            Self::Function(name) => format!("the function `{name}`"),
        }
    }
}

impl Execution<'_> {
    pub fn note(&self, read: Read) {
        if let Some(reads) = self.reads {
            reads.0.borrow_mut().insert(read);
        }
    }

    pub fn note_rows(&self, table: &Stored) {
        if self.reads.is_some() && !table.key.is_temporary() {
            let merges_combine = !table.definition.family().0.is_empty() || table.definition.has_unique_keys();
            self.note(Read::Rows { table: table.key.clone(), merges_combine });
            self.expect_to_run_again();
        }
    }

    /// Keeps standard input, for a statement that a mere INSERT of another process would start again.
    pub fn expect_to_run_again(&self) {
        self.session.stdin.iter().for_each(|stdin| stdin.expect_rereading());
    }

    /// For planning a query whose columns are wanted, and none of its rows.
    pub fn without_reads(&self) -> Self {
        Self { reads: None, ..self.clone() }
    }

    /// Fails if what the statement has read is not so in the newest manifest of the directory that it writes to.
    pub fn check_reads(&self, is_temporary: bool, now: &Manifest) -> Result<()> {
        // No other process can see a temporary table, or the moment at which it changed.
        let Some(reads) = self.reads.filter(|_| !is_temporary) else { return Ok(()) };
        for read in reads.0.borrow().iter() {
            if !read.stands(self.snapshot(false)?.manifest(), now)? {
                return Err(error!(SerializationError, "another process changed {} meanwhile", read.subject()));
            }
        }
        Ok(())
    }

    /// See [`mergetree::Directory::commit`].
    pub fn commit(&self, is_temporary: bool, change: impl FnOnce(&mut Commit) -> Result<()>) -> Result<()> {
        let directory = self.session.catalog.writable(is_temporary);
        directory.commit(|commit| self.check_reads(is_temporary, &commit.manifest).and_then(|()| change(commit)))
    }
}
