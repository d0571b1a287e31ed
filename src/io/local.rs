//! The files and pipes of this machine.

use std::collections::btree_map::{self, BTreeMap};
use std::fs::{DirEntry, File, FileType, Metadata};
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::access::locate;
use base::{Code, Error, Result};
use parking_lot::Mutex;

use crate::glob::{self, Matches};
use crate::{Blob, ByteSource, Entry, Feed, Kind, Origin, Reader, Store, WaitPolicy};

/// It has only the files that the statement [may reach](base::access).
pub struct LocalStore;

impl LocalStore {
    pub fn kind_at(path: &Path) -> Option<Kind> {
        locate(path).ok()?.metadata().ok().map(|metadata| kind_of(metadata.file_type()))
    }
}

impl Store for LocalStore {
    fn kind(&self, path: &Path) -> Result<Option<Kind>> {
        Ok(Self::kind_at(path))
    }

    fn find(&self, pattern: &str) -> Result<Matches> {
        glob::expand(self, pattern)
    }

    fn list(&self, path: &Path) -> Result<Vec<Entry>> {
        let folder = Path::new(".").join(locate(path)?);
        if !folder.is_dir() {
            return Ok(Vec::new());
        }
        let entry = |found: io::Result<DirEntry>| {
            let found = found?;
            let file_type = found.file_type()?;
            let is_link = file_type.is_symlink();
            let kind = if is_link { Self::kind_at(&found.path()).unwrap_or(Kind::Other) } else { kind_of(file_type) };
            Ok(Entry { name: found.file_name(), kind, is_link })
        };
        let failed = |cause| Error::io(Code::CannotOpenFile, format_args!("cannot list `{}`", path.display()), cause);
        let mut entries: Vec<_> = folder.read_dir().and_then(|found| found.map(entry).collect()).map_err(failed)?;
        entries.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(entries)
    }

    fn open(&self, path: &Path) -> Result<Origin> {
        let located = locate(path)?;
        let metadata = located.metadata().map_err(|cause| cannot_open(path, cause))?;
        origin_of(path, &metadata, open_source(&located, &metadata))
    }
}

fn open_source(path: &Path, metadata: &Metadata) -> io::Result<Arc<dyn ByteSource>> {
    match metadata.len() {
        size @ 1.. if metadata.is_file() => Ok(Arc::new(NamedFile { path: path.into(), size })),
        _ => File::open(path).and_then(source_of),
    }
}

fn origin_of(path: &Path, metadata: &Metadata, source: io::Result<Arc<dyn ByteSource>>) -> Result<Origin> {
    let source = source.map_err(|cause| cannot_open(path, cause))?;
    let mut origin = Origin::new(format!("`{}`", path.display()), path.into(), source);
    origin.modified = metadata.modified().ok();
    origin.is_empty_file = metadata.len() == 0;
    Ok(origin)
}

fn kind_of(file_type: FileType) -> Kind {
    match file_type {
        _ if file_type.is_file() => Kind::File,
        _ if file_type.is_dir() => Kind::Folder,
        _ => Kind::Other,
    }
}

/// Suggests a file of the same folder, if the name may be misspelt.
fn cannot_open(path: &Path, cause: io::Error) -> Error {
    let is_missing = cause.kind() == io::ErrorKind::NotFound;
    let error = Error::io(Code::CannotOpenFile, format_args!("cannot open `{}`", path.display()), cause);
    let (true, Some(folder), Some(name)) = (is_missing, path.parent(), path.file_name()) else { return error };
    let neighbours = LocalStore.list(folder).into_iter().flatten();
    error.suggest(&name.to_string_lossy(), neighbours.filter_map(|entry| entry.name.into_string().ok()))
}

/// What is left to read of an open file, pipe or device.
pub(crate) fn source_of(mut file: File) -> io::Result<Arc<dyn ByteSource>> {
    let metadata = file.metadata()?;
    // The files of `/proc` claim to be empty.
    if !metadata.is_file() || metadata.len() == 0 {
        return Ok(Feed::start(file));
    }
    let start = file.stream_position()?.min(metadata.len());
    Ok(Arc::new(Blob::new(Arc::new(OpenFile { file, size: metadata.len() }), start..metadata.len())))
}

/// The pipes that one statement has opened by a name, under their device and inode. To open one again, as a statement
/// that starts anew does, would give only what the first reader had left. The next statement may find another writer.
#[derive(Default)]
pub struct NamedPipes(Mutex<BTreeMap<(u64, u64), Arc<dyn ByteSource>>>);

impl NamedPipes {
    /// Opens any local file, and a pipe only the first time.
    pub fn open(&self, path: &Path) -> Result<Origin> {
        let located = locate(path)?;
        let metadata = located.metadata().map_err(|cause| cannot_open(path, cause))?;
        let source = match metadata.file_type().is_fifo() {
            true => self.pipe(&located, &metadata),
            false => open_source(&located, &metadata),
        };
        origin_of(path, &metadata, source)
    }

    fn pipe(&self, path: &Path, metadata: &Metadata) -> io::Result<Arc<dyn ByteSource>> {
        match self.0.lock().entry((metadata.dev(), metadata.ino())) {
            btree_map::Entry::Occupied(open) => Ok(open.get().clone()),
            btree_map::Entry::Vacant(place) => Ok(place.insert(open_source(path, metadata)?).clone()),
        }
    }
}

/// A file that is opened anew for each reading, since a glob may match more than can be open at once.
struct NamedFile {
    path: PathBuf,
    size: u64,
}

impl NamedFile {
    fn open(&self) -> io::Result<Arc<OpenFile>> {
        let file = File::open(&self.path).map_err(|cause| io::Error::other(cannot_open(&self.path, cause)))?;
        Ok(Arc::new(OpenFile { file, size: self.size }))
    }
}

impl ByteSource for NamedFile {
    fn size(&self) -> Option<u64> {
        Some(self.size)
    }

    fn stream(self: Arc<Self>, range: Range<u64>, wait_policy: &WaitPolicy) -> io::Result<Reader> {
        self.open()?.stream(range, wait_policy)
    }

    fn keep_open(&self) -> io::Result<Option<Arc<dyn ByteSource>>> {
        Ok(Some(self.open()?))
    }
}

/// A file is read and not mapped, since another program may truncate it, which raises SIGBUS in a process that maps it.
pub(crate) struct OpenFile {
    pub file: File,
    /// As it was when the file was found. What is added later is not read.
    pub size: u64,
}

impl ByteSource for OpenFile {
    fn size(&self) -> Option<u64> {
        Some(self.size)
    }

    fn stream(self: Arc<Self>, range: Range<u64>, _: &WaitPolicy) -> io::Result<Reader> {
        Ok(Box::new(FileStream { rest: range.start..range.end.min(self.size), source: self }))
    }

    fn read_at(self: Arc<Self>, start: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(buffer, start)
    }
}

/// Leaves the file's own position alone, so that there can be many.
struct FileStream {
    source: Arc<OpenFile>,
    rest: Range<u64>,
}

impl Read for FileStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.rest.end.saturating_sub(self.rest.start).min(buffer.len() as u64) as usize;
        let read = self.source.file.read_at(&mut buffer[..len], self.rest.start)?;
        self.rest.start += read as u64;
        Ok(read)
    }
}
