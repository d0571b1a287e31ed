//! What a statement has read of the lasting catalog, so that its commit can check that all of it still stands.
//!
//! A statement that passes the check might as well have run whole at the moment of its commit, so statements are
//! serializable in the order of their commits. One that fails it runs again.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use base::{Result, error};
use mergetree::{Manifest, TableEntry};

use crate::definition::views_of;
use crate::{CatalogSnapshot, Key, MemoryTables};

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
pub struct Reads {
    noted: RefCell<HashSet<Read>>,
    on_conflict_likely: Option<Box<dyn Fn()>>,
}

impl Reads {
    /// `listener` is called as soon as a mere INSERT by someone else would make the statement run again.
    pub fn telling(listener: impl Fn() + 'static) -> Self {
        Self { noted: RefCell::default(), on_conflict_likely: Some(Box::new(listener)) }
    }

    /// Whether the rows of any table are among them.
    pub fn has_rows(&self) -> bool {
        self.noted.borrow().iter().any(|read| matches!(read, Read::Rows { .. }))
    }

    pub fn into_noted(self) -> HashSet<Read> {
        self.noted.into_inner()
    }

    pub(crate) fn add(&self, read: Read) {
        if matches!(read, Read::Rows { .. }) {
            self.expect_conflict();
        }
        self.noted.borrow_mut().insert(read);
    }

    pub(crate) fn expect_conflict(&self) {
        self.on_conflict_likely.iter().for_each(|listener| listener());
    }

    /// Fails if something that was read `then` is not so in the newest manifest and Memory tables.
    pub(crate) fn check(&self, then: &CatalogSnapshot, now: &Manifest, memory: &MemoryTables) -> Result<()> {
        for read in self.noted.borrow().iter() {
            if !read.stands(then, now, memory)? {
                return Err(error!(SerializationError, "another statement changed {} meanwhile", read.subject()));
            }
        }
        Ok(())
    }
}

impl Read {
    /// A digest of what it finds in a snapshot. This one is strict: a merge changes it too.
    pub fn digest(&self, snapshot: &CatalogSnapshot) -> u64 {
        let manifest = snapshot.directory.manifest();
        let mut hasher = DefaultHasher::new();
        match self {
            Self::Name(key) => entry(manifest, key).ok().flatten().map(identity).hash(&mut hasher),
            Self::Rows { table, .. } => {
                if let Ok(Some(entry)) = entry(manifest, table) {
                    entry.parts.iter().for_each(|part| (part.file, part.time, part.bytes).hash(&mut hasher));
                    snapshot.memory.version_of(entry.id).hash(&mut hasher);
                }
            }
            Self::Views(_) => manifest.generation.hash(&mut hasher),
            Self::Listing => listing(manifest).for_each(|table| table.hash(&mut hasher)),
            Self::Function(name) => manifest.functions.get(name).hash(&mut hasher),
        }
        hasher.finish()
    }

    fn stands(&self, snapshot: &CatalogSnapshot, now: &Manifest, memory: &MemoryTables) -> Result<bool> {
        let then = snapshot.directory.manifest();
        Ok(match self {
            Self::Name(key) => entry(then, key)?.map(identity) == entry(now, key)?.map(identity),
            Self::Rows { table, merges_combine } => {
                let (Some(then), Some(now)) = (entry(then, table)?, entry(now, table)?) else { return Ok(false) };
                now.is_merged_from(then)
                    && (*merges_combine || now.rows() == then.rows())
                    && snapshot.memory.version_of(then.id) == memory.version_of(now.id)
            }
            Self::Views(table) => views_of(then, table)? == views_of(now, table)?,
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

fn entry<'a>(manifest: &'a Manifest, key: &Key) -> Result<Option<&'a TableEntry>> {
    Ok(manifest.table(&key.pair())?.filter(|entry| !entry.is_detached))
}

fn identity(entry: &TableEntry) -> (u64, &str, &[u32]) {
    (entry.id, &entry.definition, &entry.column_ids)
}

fn listing(manifest: &Manifest) -> impl Iterator<Item = (&(String, String), bool)> {
    manifest.listings().map(|(name, listing)| (name, listing.is_detached()))
}
