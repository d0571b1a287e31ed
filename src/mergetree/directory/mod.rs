//! The data directory, which several processes may share.
//!
//! ```text
//! manifest                 the root: databases, functions, and which manifest each table has
//! tables/N.index           the same for most tables, once there are many
//! tables/N.table           one table's definition and parts
//! parts/N.part             rows
//! staging/N.writing/       parts that are being written; locked by their writer
//! retired/N.manifest       the newest root, and earlier ones for as long as a reader has them locked
//! ```
//!
//! Only the root is ever replaced. A statement takes effect at one instant, when its root is renamed into place. Writers
//! take turns by a lock on the directory itself, which covers only that commit, unless a writer
//! [holds it](Directory::lock_for_writing) for longer. Readers wait for nobody.

mod backup;
mod commit;
mod disk;
mod entry;
mod events;
mod folder;
mod group;
mod layout;
mod listing;
mod manifest;
mod publish;
mod recover;
mod sealed;
mod snapshot;
mod staging;
mod sweep;
mod tables;

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

pub use backup::{BackupFile, BackupManifest, BaseBackup};
use base::Result;
pub use commit::Commit;
pub use disk::{Disk, FileSystem};
pub use entry::{InsertMark, PartInfo, ProjectionPart, TableEntry};
pub use events::{Event, EventKind};
use folder::Folder;
use group::Committer;
pub use listing::{Listing, TableName, Tagger};
pub use manifest::Manifest;
use parking_lot::Mutex;
pub use recover::RootRecovery;
pub use snapshot::Snapshot;
pub use staging::{StagedPart, Staging};
use tempfile::TempDir;

use crate::activity::Activity;

/// Nothing on disk is touched until it is needed. Any number of threads may use it at once.
pub struct Directory {
    /// `None` while a temporary directory has not been made.
    folder: Mutex<Option<Arc<Folder>>>,
    tagger: Tagger,
    pub(crate) committer: Committer,
    pub activity: Activity,
}

/// Keeps other threads and processes from writing until it is dropped.
pub struct WriteLock {
    folder: Arc<Folder>,
    _lock: Option<File>,
}

impl WriteLock {
    /// Makes sure that the root manifest can be read, and is the newest.
    pub fn recover_root(&self) -> Result<RootRecovery> {
        recover::recover_root(&self.folder)
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        *self.folder.holder.lock() = None;
    }
}

impl Directory {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self::on(Box::new(Disk { is_durable: true }), path.into())
    }

    pub fn on(disk: Box<dyn FileSystem>, path: PathBuf) -> Self {
        let directory = Self::temporary();
        *directory.folder.lock() = Some(Arc::new(Folder::new(&path, disk, directory.tagger, None)));
        directory
    }

    /// A directory that is made on first need, never synced, and removed when it is dropped.
    pub fn temporary() -> Self {
        Self {
            folder: Mutex::default(),
            tagger: |_| Vec::new(),
            committer: Committer::default(),
            activity: Activity::default(),
        }
    }

    /// Says how definitions are [tagged](Manifest::tagged). It must come before any use.
    pub fn with_tagger(mut self, tagger: Tagger) -> Self {
        if let Some(folder) = self.folder.get_mut() {
            Arc::get_mut(folder).expect("a directory that is not in use").tagger = tagger;
        }
        Self { tagger, ..self }
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        let folder = self.folder.lock().clone();
        folder.map_or_else(|| Ok(Snapshot::default()), Snapshot::take)
    }

    /// Lets `change` edit the newest manifest, and makes the result durable. It runs with the directory locked, so
    /// it must not wait for anything. If it fails, nothing has changed.
    pub fn commit(&self, change: impl FnOnce(&mut Commit) -> Result<()>) -> Result<()> {
        let mut change = Some(change);
        self.committer.commit(&*self.writable()?, &mut |commit| change.take().map_or(Ok(()), |change| change(commit)))
    }

    /// Locks the directory for a whole statement, whose commit then cannot lose a race. The statement must commit on
    /// this thread.
    pub fn lock_for_writing(&self) -> Result<WriteLock> {
        let folder = self.writable()?;
        let lock = folder.lock()?;
        *folder.holder.lock() = Some(thread::current().id());
        Ok(WriteLock { folder, _lock: lock })
    }

    /// Whether this thread holds the [write lock](Self::lock_for_writing), and so must not wait for another writer.
    pub fn holds_write_lock(&self) -> bool {
        self.folder.lock().as_ref().is_some_and(|folder| folder.holds_write_lock())
    }

    /// Removes the files that commits have replaced, unless a snapshot still has them. What cannot be removed now is no
    /// fault of anyone's statement, and a later sweep tries again.
    pub fn sweep(&self) {
        let folder = self.folder.lock().clone();
        if let (Some(folder), Ok(snapshot)) = (folder, self.snapshot()) {
            let _ = sweep::sweep(&folder, snapshot.manifest());
        }
    }

    /// Whether a part is left to be removed, or so many manifests that even a statement in a hurry should [sweep](Self::sweep).
    pub fn has_much_garbage(&self) -> bool {
        const MAX_FILES: usize = 64;
        let Ok(snapshot) = self.snapshot() else { return false };
        let Manifest { garbage, directory, .. } = snapshot.manifest();
        let mut parts = garbage.iter().filter(|file| file.kind == layout::FileKind::Part);
        garbage.len() > MAX_FILES || parts.any(|part| part.kind.path(directory, part.number).exists())
    }

    /// Makes a place for new parts.
    pub fn stage(&self) -> Result<Arc<Staging>> {
        Staging::new(self.writable()?).map(Arc::new)
    }

    fn writable(&self) -> Result<Arc<Folder>> {
        let mut slot = self.folder.lock();
        if let Some(folder) = &*slot {
            return Ok(folder.clone());
        }
        let failed = |cause| layout::failed("create a folder in", &std::env::temp_dir())(cause);
        let temporary = TempDir::with_prefix("granula-").map_err(failed)?;
        let path = temporary.path().to_owned();
        let folder = Folder::new(&path, Box::new(Disk { is_durable: false }), self.tagger, Some(temporary));
        Ok(slot.insert(Arc::new(folder)).clone())
    }
}
