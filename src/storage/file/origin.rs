//! Where the bytes of one file come from.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use base::{Cancellation, Code, Error, Result};
use formats::{Blob, Compression};
use parking_lot::Mutex;

use super::feed::Feed;

/// The standard input of the process. Nothing touches it until a query reads it.
#[derive(Default)]
pub struct Stdin {
    supply: OnceLock<Result<Supply>>,
    is_reread: AtomicBool,
}

impl Stdin {
    /// Says that it may be read more than once, so that a long pipe must be spooled to a temporary file.
    pub fn expect_rereading(&self) {
        self.is_reread.store(true, Relaxed);
        if let Some(Ok(Supply::Pipe(feed))) = self.supply.get() {
            feed.keep_all();
        }
    }

    /// Whether it is redirected from a file that is not empty.
    pub fn is_filled_file(&self) -> bool {
        Self::file().and_then(|file| file.metadata()).is_ok_and(|about| about.is_file() && about.len() > 0)
    }

    /// Waits for the first byte, or the end.
    pub fn is_empty(&self, cancellation: &Cancellation) -> Result<bool> {
        let origin = self.origin()?;
        let len = origin.stream(true, cancellation)?.bytes.read(&mut [0]);
        len.map(|len| len == 0).map_err(|cause| origin.failure(cause))
    }

    fn file() -> io::Result<File> {
        io::stdin().as_fd().try_clone_to_owned().map(File::from)
    }

    pub(super) fn origin(&self) -> Result<Origin> {
        let failed = |cause| Error::io(Code::CannotReadFromFileDescriptor, "cannot read standard input", cause);
        let supply = self.supply.get_or_init(|| Self::file().and_then(Supply::of).map_err(failed)).clone()?;
        let path = match &supply {
            Supply::Pipe(feed) if self.is_reread.load(Relaxed) => {
                feed.keep_all();
                PathBuf::new()
            }
            Supply::Pipe(_) => PathBuf::new(),
            _ => std::fs::read_link("/dev/fd/0").unwrap_or_default(),
        };
        Ok(Origin { name: "standard input".into(), path, supply, compression: None })
    }
}

#[derive(Clone)]
enum Supply {
    /// A file that is opened anew for each reading, since a glob may match more than can be open at once.
    Named {
        size: u64,
    },
    Open(Blob),
    Pipe(Arc<Feed>),
}

impl Supply {
    fn of(mut file: File) -> io::Result<Self> {
        let about = file.metadata()?;
        // The files of `/proc` claim to be empty.
        if !about.is_file() || about.len() == 0 {
            return Ok(Self::Pipe(Feed::start(file)));
        }
        let start = file.stream_position()?.min(about.len());
        Ok(Self::Open(Blob::File(Arc::new(file), start..about.len())))
    }
}

/// The pipes that the statement has opened by a name, under their device and inode. To open one again, as a statement
/// that starts anew does, would give only what the first reader had left.
static NAMED_PIPES: Mutex<BTreeMap<(u64, u64), Supply>> = Mutex::new(BTreeMap::new());

fn named_pipe(path: &Path, identity: (u64, u64)) -> io::Result<Supply> {
    match NAMED_PIPES.lock().entry(identity) {
        Entry::Occupied(open) => Ok(open.get().clone()),
        Entry::Vacant(place) => Ok(place.insert(Supply::of(File::open(path)?)?).clone()),
    }
}

/// To be called after each statement, since the next may find another writer at the same pipe.
pub fn forget_named_pipes() {
    NAMED_PIPES.lock().clear();
}

pub(super) struct Origin {
    /// What messages call it.
    pub name: String,
    /// Empty if it has none.
    pub path: PathBuf,
    pub compression: Option<Compression>,
    supply: Supply,
}

/// One reading of an origin.
pub(super) struct Stream {
    pub bytes: Box<dyn Read + Send>,
    /// How many bytes have been taken from the origin, before they are decompressed.
    pub position: Arc<AtomicU64>,
}

impl Origin {
    pub fn bytes(bytes: bytes::Bytes) -> Self {
        let supply = Supply::Open(Blob::Memory(bytes));
        Self { name: "the inline data".into(), path: PathBuf::new(), compression: None, supply }
    }

    pub fn file(path: PathBuf) -> Result<Self> {
        let supply = path.metadata().and_then(|about| match about.len() {
            size @ 1.. if about.is_file() => Ok(Supply::Named { size }),
            _ if about.file_type().is_fifo() => named_pipe(&path, (about.dev(), about.ino())),
            _ => File::open(&path).and_then(Supply::of),
        });
        let supply = supply.map_err(|cause| cannot_open(&path, cause))?;
        Ok(Self { name: format!("`{}`", path.display()), path, compression: None, supply })
    }

    /// The stored size, which a pipe does not tell.
    pub fn size(&self) -> Option<u64> {
        match &self.supply {
            Supply::Named { size } => Some(*size),
            Supply::Open(blob) => Some(blob.size()),
            Supply::Pipe(_) => None,
        }
    }

    pub fn feed(&self) -> Option<&Arc<Feed>> {
        if let Supply::Pipe(feed) = &self.supply { Some(feed) } else { None }
    }

    /// The decompressed bytes, from the first. Unless it `waits`, a quiet pipe says `WouldBlock`.
    pub fn stream(&self, waits: bool, cancellation: &Cancellation) -> Result<Stream> {
        let bytes = match &self.supply {
            Supply::Named { size } => Box::new(self.open()?.take(*size)),
            Supply::Open(blob) => blob.stream(0).map_err(|cause| self.failure(cause))?,
            Supply::Pipe(feed) => {
                // Neither a decompressor nor the search for a byte order mark can be resumed.
                let patient_bytes = if waits || self.compression.is_some() { u64::MAX } else { 3 };
                Box::new(feed.reader(patient_bytes, cancellation.clone()))
            }
        };
        let position = Arc::<AtomicU64>::default();
        let mut bytes: Box<dyn Read + Send> = Box::new(Counted(bytes, position.clone()));
        if let Some(compression) = self.compression {
            bytes = compression.decompress(bytes).map_err(|cause| self.failure(cause))?;
        }
        Ok(Stream { bytes, position })
    }

    /// The decompressed bytes for a format that seeks, which go to a temporary file if they must.
    pub fn blob(&self, stays_open: bool, cancellation: &Cancellation) -> Result<Blob> {
        match (&self.supply, self.compression) {
            (Supply::Named { size }, None) if !stays_open => Ok(Blob::Named(self.path.as_path().into(), *size)),
            (Supply::Named { size }, None) => Ok(Blob::File(Arc::new(self.open()?), 0..*size)),
            (Supply::Open(blob), None) => Ok(blob.clone()),
            _ => {
                let mut bytes = self.stream(true, cancellation)?.bytes;
                let spooled = tempfile::tempfile().and_then(|mut file| Ok((io::copy(&mut bytes, &mut file)?, file)));
                spooled.map(|(size, file)| Blob::File(Arc::new(file), 0..size)).map_err(|cause| self.failure(cause))
            }
        }
    }

    pub fn failure(&self, cause: io::Error) -> Error {
        formats::read_failure(&self.name, cause)
    }

    fn open(&self) -> Result<File> {
        File::open(&self.path).map_err(|cause| cannot_open(&self.path, cause))
    }
}

/// Suggests a file of the same folder, if the name may be misspelt.
fn cannot_open(path: &Path, cause: io::Error) -> Error {
    let is_missing = cause.kind() == io::ErrorKind::NotFound;
    let error = Error::io(Code::CannotOpenFile, format_args!("cannot open `{}`", path.display()), cause);
    let (true, Some(folder), Some(name)) = (is_missing, path.parent(), path.file_name()) else { return error };
    let neighbours = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    error.suggest(&name.to_string_lossy(), neighbours.filter_map(|entry| entry.file_name().into_string().ok()))
}

struct Counted(Box<dyn Read + Send>, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| _ = self.1.fetch_add(len as u64, Relaxed))
    }
}
