//! A tree of named files.

use std::ffi::OsString;
use std::path::Path;

use base::Result;

use crate::Origin;
use crate::glob::Matches;

/// The file system, an archive, a web server or a bucket. Globs and lakes find their files only through this.
pub trait Store: Send + Sync {
    /// `None` if nothing has that path.
    fn kind(&self, path: &Path) -> Result<Option<Kind>>;

    /// What a folder holds, sorted by name; nothing if it is no folder.
    fn list(&self, folder: &Path) -> Result<Vec<Entry>>;

    /// The files that a name, a folder or a [pattern](crate::glob) stands for.
    fn find(&self, pattern: &str) -> Result<Matches>;

    fn open(&self, path: &Path) -> Result<Origin>;

    /// Whether each of these calls waits for a network.
    fn is_remote(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    /// A pipe, a device or a link to nothing, which only its own name finds.
    Other,
}

pub struct Entry {
    pub name: OsString,
    /// Of what it leads to, if it is a link.
    pub kind: Kind,
    pub is_link: bool,
}
