//! Bytes that can be read at any place, by several threads at once.

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use crate::web::Prefetched;
use crate::{ByteSource, Reader, WaitPolicy};

/// A range of a source that seeks.
#[derive(Clone)]
pub struct Blob {
    source: Arc<dyn ByteSource>,
    range: Range<u64>,
}

impl Blob {
    pub fn memory(bytes: Bytes) -> Self {
        Self { range: 0..bytes.len() as u64, source: Arc::new(bytes) }
    }

    pub(crate) fn new(source: Arc<dyn ByteSource>, range: Range<u64>) -> Self {
        Self { source, range }
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn read(&self, start: u64, len: usize) -> io::Result<Bytes> {
        self.check(start, len as u64)?;
        let mut bytes = vec![0; len];
        self.read_into(start, &mut bytes).map(|()| bytes.into())
    }

    pub fn read_into(&self, start: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.check(start, buffer.len() as u64)?;
        self.source.clone().read_at(self.range.start + start, buffer)
    }

    /// The bytes from `start` on.
    pub fn stream(&self, start: u64) -> io::Result<Reader> {
        self.source.clone().stream(self.within(start..u64::MAX), &WaitPolicy::default())
    }

    /// See [`ByteSource::prefetch`].
    pub fn prefetch(&self, ranges: impl IntoIterator<Item = Range<u64>>) -> Option<Prefetched> {
        // A local file is spared making the list.
        self.source.clone().prefetch(Vec::new())?;
        self.source.clone().prefetch(ranges.into_iter().map(|range| self.within(range)).collect())
    }

    pub(crate) fn slice(&self, range: Range<u64>) -> Self {
        Self::new(self.source.clone(), self.within(range))
    }

    /// See [`ByteSource::keep_open`].
    pub(crate) fn kept_open(&self) -> io::Result<Self> {
        Ok(Self::new(self.source.keep_open()?.unwrap_or_else(|| self.source.clone()), self.range.clone()))
    }

    fn check(&self, start: u64, len: u64) -> io::Result<()> {
        match start.checked_add(len) {
            Some(end) if end <= self.size() => Ok(()),
            _ => Err(io::Error::new(ErrorKind::UnexpectedEof, "the file points past its own end")),
        }
    }

    /// Where a range of the blob lies in its source.
    fn within(&self, range: Range<u64>) -> Range<u64> {
        let place = |offset: u64| self.range.start + offset.min(self.size());
        place(range.start)..place(range.end)
    }
}

impl ByteSource for Blob {
    fn size(&self) -> Option<u64> {
        Some(self.size())
    }

    fn stream(self: Arc<Self>, range: Range<u64>, wait_policy: &WaitPolicy) -> io::Result<Reader> {
        self.source.clone().stream(self.within(range), wait_policy)
    }

    fn read_at(self: Arc<Self>, start: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.read_into(start, buffer)
    }

    fn prefetch(self: Arc<Self>, ranges: Vec<Range<u64>>) -> Option<Prefetched> {
        Blob::prefetch(&self, ranges)
    }

    fn keep_open(&self) -> io::Result<Option<Arc<dyn ByteSource>>> {
        Ok(Some(Arc::new(self.kept_open()?)))
    }
}
