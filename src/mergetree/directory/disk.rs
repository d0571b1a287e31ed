//! Every change that is made to a data directory, behind a trait so that tests can make any one of them fail, and can
//! choose the order in which writers take their turns.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

pub trait FileSystem: Send + Sync {
    /// Waits for the exclusive lock on a folder, which lasts as long as the file.
    fn lock(&self, path: &Path) -> io::Result<File> {
        File::open(path).and_then(|folder| folder.lock().map(|()| folder))
    }

    /// Also makes its parents. One that exists is no error.
    fn create_folder(&self, path: &Path) -> io::Result<()>;

    /// Makes the file if need be.
    fn write(&self, path: &Path, offset: u64, bytes: &[u8]) -> io::Result<()>;

    /// Makes a file's bytes, or a folder's names, outlast a loss of power.
    fn sync(&self, path: &Path) -> io::Result<()>;

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Gives a file a second name.
    fn link(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Removes a file, or a folder with all that is in it.
    fn remove(&self, path: &Path) -> io::Result<()>;
}

pub struct Disk {
    /// Whether syncing is worth its time.
    pub is_durable: bool,
}

impl FileSystem for Disk {
    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn write(&self, path: &Path, offset: u64, bytes: &[u8]) -> io::Result<()> {
        File::options().write(true).create(true).truncate(false).open(path)?.write_all_at(bytes, offset)
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        if self.is_durable { File::open(path)?.sync_all() } else { Ok(()) }
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn link(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::hard_link(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        if fs::symlink_metadata(path)?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    }
}
