//! One file as a format sees it: named, and decompressed.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use base::{Cancellation, Code, Error, Result};

use crate::local::OpenFile;
use crate::web::Prefetched;
use crate::{Blob, ByteSource, Compression, Feed, Reader, WaitPolicy, archive};

/// How much is read into memory between two checks of the budget.
const STEP_BYTES: u64 = 4 << 20;

#[derive(Clone)]
pub struct Origin {
    /// What messages call it.
    pub name: String,
    /// The path from which its format and its partitions are inferred. Empty if it has none.
    pub path: PathBuf,
    pub compression: Option<Compression>,
    pub modified: Option<SystemTime>,
    /// Whether its folder lists it with a size of 0.
    pub is_empty_file: bool,
    pub is_remote: bool,
    pub(crate) membership: Option<Membership>,
    pub(crate) source: Arc<dyn ByteSource>,
    pub(crate) feed: Option<Arc<Feed>>,
}

/// What is particular to a member of an archive.
#[derive(Clone)]
pub(crate) struct Membership {
    pub archive: PathBuf,
    /// As the archive spells it, folders and all.
    pub name: String,
    /// Its share of what the archive may expand to, should it be compressed itself.
    pub max_bytes: u64,
}

/// One reading of an origin.
pub struct Stream {
    pub bytes: Reader,
    /// How many bytes have been taken from the origin, before they are decompressed.
    pub position: Arc<AtomicU64>,
}

impl Origin {
    pub(crate) fn new(name: String, path: PathBuf, source: Arc<dyn ByteSource>) -> Self {
        let feed = Feed::behind(&source);
        Self {
            name,
            path,
            compression: None,
            modified: None,
            is_empty_file: false,
            is_remote: false,
            membership: None,
            source,
            feed,
        }
    }

    pub fn bytes(bytes: bytes::Bytes) -> Self {
        Self::new("the inline data".into(), PathBuf::new(), Arc::new(bytes))
    }

    /// What arrives over a connection. A thread reads ahead in it, for as long as the origin has a clone.
    pub fn arriving(bytes: impl Read + Send + 'static) -> Self {
        Self::new("the data that was sent".into(), PathBuf::new(), Feed::start(bytes))
    }

    /// The value of `_path`.
    pub fn full_path(&self) -> Option<OsString> {
        let path = self.membership.as_ref().map_or(&self.path, |member| &member.archive);
        let whole = || if self.is_remote { path.clone() } else { base::access::absolute(path) };
        let mut full = (*path != PathBuf::new()).then(whole)?.into_os_string();
        if let Some(member) = &self.membership {
            full.push(format!("::{}", member.name));
        }
        Some(full)
    }

    /// The value of `_file`.
    pub fn file_name(&self) -> Option<&OsStr> {
        self.membership.as_ref().map_or(self.path.file_name(), |member| Some(member.name.as_ref()))
    }

    /// The stored size, which a pipe does not tell.
    pub fn size(&self) -> Option<u64> {
        self.source.size()
    }

    pub fn feed(&self) -> Option<&Arc<Feed>> {
        self.feed.as_ref()
    }

    /// See [`ByteSource::prefetch`]. The range is of the stored bytes.
    pub fn prefetch(&self, range: Range<u64>) -> Option<Prefetched> {
        self.source.clone().prefetch(vec![range])
    }

    /// The decompressed bytes, from the first. Unless it `waits`, a quiet pipe says `WouldBlock`.
    pub fn stream(&self, waits: bool, cancellation: &Cancellation) -> Result<Stream> {
        // Neither a decompressor nor the search for a byte order mark can be resumed.
        const BYTE_ORDER_MARK_BYTES: u64 = 3;
        let ends_after = (!waits && self.compression.is_none()).then_some(BYTE_ORDER_MARK_BYTES);
        let wait_policy = WaitPolicy { ends_after, cancellation: cancellation.clone() };
        let bytes = self.source.clone().stream(0..u64::MAX, &wait_policy).map_err(|cause| self.failure(cause))?;
        let position = Arc::<AtomicU64>::default();
        let mut bytes: Reader = Box::new(Counted { bytes, position: position.clone() });
        if let Some(compression) = self.compression {
            bytes = compression.decompress(bytes).map_err(|cause| self.failure(cause))?;
            if let Some(member) = &self.membership {
                bytes = archive::limited(bytes, member.max_bytes, archive::expands_too_far(&self.name));
            }
        }
        Ok(Stream { bytes, position })
    }

    /// The decompressed bytes for a format that seeks, which go to a temporary file if they must. Those of a member
    /// of an archive go to memory instead.
    pub fn blob(&self, stays_open: bool, cancellation: &Cancellation) -> Result<Blob> {
        let failed = |cause| self.failure(cause);
        if let Some(size) = self.size().filter(|_| self.source.seeks() && self.compression.is_none()) {
            let blob = Blob::new(self.source.clone(), 0..size);
            return if stays_open { blob.kept_open().map_err(failed) } else { Ok(blob) };
        }
        let mut bytes = self.stream(true, cancellation)?.bytes;
        if self.membership.is_some() {
            let mut whole = Vec::new();
            while bytes.by_ref().take(STEP_BYTES).read_to_end(&mut whole).map_err(failed)? > 0 {
                let checked = cancellation.check().and_then(|()| base::memory::check());
                checked.map_err(|error| error.context(format_args!("while {} is decompressed", self.name)))?;
            }
            whole.shrink_to_fit();
            return Ok(Blob::memory(whole.into()));
        }
        let mut file = tempfile::tempfile().map_err(failed)?;
        let size = io::copy(&mut bytes, &mut file).map_err(failed)?;
        Ok(Blob::new(Arc::new(OpenFile { file, size }), 0..size))
    }

    pub fn failure(&self, cause: io::Error) -> Error {
        read_failure(&self.name, cause)
    }
}

/// The error for an input that fails. `name` is what to call it.
pub fn read_failure(name: &str, cause: io::Error) -> Error {
    let is_damage = cause.raw_os_error().is_none() && cause.kind() != io::ErrorKind::NotSeekable;
    let code = if is_damage { Code::CannotDecompress } else { Code::CannotReadFromFileDescriptor };
    cause.downcast().unwrap_or_else(|cause| Error::io(code, format_args!("cannot read {name}"), cause))
}

struct Counted {
    bytes: Reader,
    position: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer).inspect(|&len| _ = self.position.fetch_add(len as u64, Relaxed))
    }
}
