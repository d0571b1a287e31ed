//! Where parts are written before they are committed.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base::Result;

use super::{Folder, PartInfo, STAGING, failed};

/// A folder that is locked for as long as its writer lives, and removed when that is done.
pub struct Staging {
    folder: Arc<Folder>,
    path: PathBuf,
    files: AtomicU64,
    _lock: File,
}

/// A whole, synced part that no table has yet. Dropping it removes it.
pub struct StagedPart {
    pub(crate) info: PartInfo,
    pub(crate) path: PathBuf,
    pub(crate) _staging: Arc<Staging>,
}

impl Staging {
    pub(super) fn new(folder: Arc<Folder>) -> Result<Self> {
        // Without the directory's lock, another writer could sweep the folder away before it is locked.
        let _directory_lock = folder.lock()?;
        folder.sweep_staging();
        let mut paths = (0u64..).map(|number| folder.path.join(STAGING).join(format!("{number}.writing")));
        let path = paths.find(|path| !path.exists()).expect("an unused number");
        folder.disk.create_folder(&path).map_err(failed("create", &path))?;
        let lock = File::open(&path).and_then(|lock| lock.lock().map(|()| lock)).map_err(failed("lock", &path))?;
        Ok(Self { folder, path, files: AtomicU64::new(0), _lock: lock })
    }

    pub fn new_file(&self) -> PathBuf {
        self.path.join(self.files.fetch_add(1, Ordering::Relaxed).to_string())
    }

    pub fn write(&self, path: &Path, offset: u64, bytes: &[u8]) -> Result<()> {
        self.folder.disk.write(path, offset, bytes).map_err(failed("write", path))
    }

    pub fn sync(&self, path: &Path) -> Result<()> {
        self.folder.sync(path)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // What cannot be removed now is swept up by a later writer.
        let _ = self.folder.disk.remove(&self.path);
    }
}
