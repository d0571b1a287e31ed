//! Where definitions and rows are kept.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use base::Result;
use mergetree::{Commit, Directory, Snapshot, TableEntry};
use parking_lot::{Mutex, RwLock};

use crate::{Definition, Key, MemoryTables, Scope, TableId};

/// A data directory, with the rows of its Memory tables. Any number of threads may use it at once.
pub struct Catalog {
    pub directory: Directory,
    /// Changes only in a commit of the directory. Whoever needs both locks takes the directory's first.
    memory: RwLock<MemoryTables>,
    stopped_merges: Mutex<StoppedMerges>,
    /// Definitions by their text. Parsing one takes as long as the rest of a short query.
    parsed: RwLock<HashMap<String, Definition>>,
}

const MAX_PARSED: usize = 256;

/// What SYSTEM STOP MERGES and START MERGES have said.
#[derive(Default)]
struct StoppedMerges {
    by_table: HashMap<TableId, bool>,
    others: bool,
}

/// A catalog as it stood at one moment.
pub struct CatalogSnapshot {
    pub directory: Snapshot,
    pub memory: MemoryTables,
}

impl Catalog {
    pub fn new(directory: Directory) -> Self {
        let directory = directory.with_tagger(crate::definition::tags::tags_of);
        Self { directory, memory: RwLock::default(), stopped_merges: Mutex::default(), parsed: RwLock::default() }
    }

    pub(crate) fn definition(&self, entry: &TableEntry, key: &Key) -> Result<Definition> {
        if let Some(known) = self.parsed.read().get(&entry.definition) {
            return Ok(known.clone());
        }
        let definition = Definition::of_entry(entry, key)?;
        let mut parsed = self.parsed.write();
        if parsed.len() == MAX_PARSED {
            parsed.clear();
        }
        parsed.insert(entry.definition.clone(), definition.clone());
        Ok(definition)
    }

    pub fn snapshot(&self) -> Result<CatalogSnapshot> {
        let memory = self.memory.read();
        Ok(CatalogSnapshot { directory: self.directory.snapshot()?, memory: memory.clone() })
    }

    /// The newest rows. They stay so while the directory is locked.
    pub(crate) fn memory(&self) -> MemoryTables {
        self.memory.read().clone()
    }

    /// Like [`Directory::commit`], and changes the Memory tables in the same instant. A table that is dropped or
    /// detached loses its rows.
    pub(crate) fn commit(&self, change: impl FnOnce(&mut Commit, &mut MemoryTables) -> Result<()>) -> Result<()> {
        let mut pending = None;
        self.directory.commit(|commit| {
            let before = self.memory();
            let mut after = before.clone();
            change(commit, &mut after)?;
            after.keep_attached(&commit.manifest);
            if after.version() != before.version() {
                // Until the new rows are in place, nobody may take a snapshot of the new manifest.
                commit.publish_at_once();
                pending = Some((self.memory.write(), after));
            }
            Ok(())
        })?;
        if let Some((mut memory, after)) = pending {
            *memory = after;
        }
        Ok(())
    }

    /// With `None`, of all tables.
    pub fn set_merges_stopped(&self, table: Option<TableId>, is_stopped: bool) {
        let mut stopped = self.stopped_merges.lock();
        match table {
            Some(table) => _ = stopped.by_table.insert(table, is_stopped),
            None => *stopped = StoppedMerges { by_table: HashMap::new(), others: is_stopped },
        }
    }

    pub fn are_merges_stopped(&self, table: TableId) -> bool {
        let stopped = self.stopped_merges.lock();
        stopped.by_table.get(&table).copied().unwrap_or(stopped.others)
    }
}

/// The two catalogs that a session sees.
pub struct Catalogs {
    lasting: Arc<Catalog>,
    temporary: Arc<Catalog>,
    /// By scope, whether the directory may hold files that only the running statement needs.
    needs_sweep: [Cell<bool>; 2],
}

impl Catalogs {
    pub fn new(lasting: Arc<Catalog>) -> Self {
        Self { lasting, temporary: Arc::new(Catalog::new(Directory::temporary())), needs_sweep: Default::default() }
    }

    pub fn get(&self, scope: Scope) -> &Arc<Catalog> {
        match scope {
            Scope::Lasting => &self.lasting,
            Scope::Temporary => &self.temporary,
        }
    }

    /// The catalog, for a statement that may drop or replace parts.
    pub(crate) fn writable(&self, scope: Scope) -> &Catalog {
        self.needs_sweep[scope as usize].set(true);
        self.get(scope)
    }

    /// For a small INSERT, which has replaced only manifests. Removing a file can wait for the disk, so that is left to the
    /// next merge.
    pub fn put_off_sweep(&self) {
        self.needs_sweep[Scope::Lasting as usize].update(|is_due| is_due && self.lasting.directory.has_much_garbage());
    }

    /// Frees what a statement has dropped or replaced, which its own snapshot kept while it ran.
    pub fn sweep(&self) {
        for scope in Scope::BOTH {
            if self.needs_sweep[scope as usize].take() {
                self.get(scope).directory.sweep();
            }
        }
    }
}
