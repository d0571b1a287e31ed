//! Bytes that can be read at any place, by several threads at once.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use bytes::{Buf, Bytes};

/// A file is read and not mapped, since another program may shorten it, and that kills whoever maps it.
#[derive(Clone, Debug)]
pub enum Blob {
    Memory(Bytes),
    File(Arc<File>, Range<u64>),
    /// A file of this size that is opened for each reading, since a glob may match more than can be open at once.
    Named(Arc<Path>, u64),
}

impl Blob {
    pub fn size(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File(_, range) => range.end - range.start,
            Self::Named(_, size) => *size,
        }
    }

    pub fn read(&self, start: u64, len: usize) -> io::Result<Bytes> {
        self.check(start, len)?;
        let mut bytes = vec![0; len];
        self.read_into(start, &mut bytes).map(|()| bytes.into())
    }

    pub fn read_into(&self, start: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.check(start, buffer.len())?;
        match self {
            Self::Memory(bytes) => (&bytes[start as usize..]).read_exact(buffer),
            Self::File(file, range) => file.read_exact_at(buffer, range.start + start),
            Self::Named(path, _) => File::open(path)?.read_exact_at(buffer, start),
        }
    }

    fn check(&self, start: u64, len: usize) -> io::Result<()> {
        match start.checked_add(len as u64) {
            Some(end) if end <= self.size() => Ok(()),
            _ => Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the file points past its own end")),
        }
    }

    /// The bytes from `start` on.
    pub fn stream(&self, start: u64) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Memory(bytes) => Box::new(bytes.slice(bytes.len().min(start as usize)..).reader()),
            Self::File(file, range) => Box::new(FileStream(file.clone(), range.start.saturating_add(start)..range.end)),
            Self::Named(path, size) => Box::new(FileStream(File::open(path)?.into(), start..*size)),
        })
    }
}

/// Leaves the file's own position alone, so that there can be many.
struct FileStream(Arc<File>, Range<u64>);

impl Read for FileStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(file, rest) = self;
        let len = rest.end.saturating_sub(rest.start).min(buffer.len() as u64) as usize;
        let read = file.read_at(&mut buffer[..len], rest.start)?;
        rest.start += read as u64;
        Ok(read)
    }
}
