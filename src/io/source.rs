//! The one trait behind which all bytes are read.

use std::any::Any;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use base::Cancellation;
use bytes::{Buf, Bytes};

use crate::web::Prefetched;

pub type Reader = Box<dyn Read + Send>;

/// The bytes of a file, a pipe, a buffer or a member of an archive. Any number of threads may read them at once.
pub trait ByteSource: Any + Send + Sync {
    /// `None` for a pipe.
    fn size(&self) -> Option<u64>;

    /// The bytes of a range, or as many of them as there are. Unless the source [seeks](Self::seeks), the range
    /// starts at 0.
    fn stream(self: Arc<Self>, range: Range<u64>, wait_policy: &WaitPolicy) -> io::Result<Reader>;

    /// Whether a range can be read without reading all that comes before it.
    fn seeks(&self) -> bool {
        true
    }

    /// Fills `buffer` from `start` on.
    fn read_at(self: Arc<Self>, start: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.stream(start..start + buffer.len() as u64, &WaitPolicy::default())?.read_exact(buffer)
    }

    /// Begins to fetch ranges that will be read. `None` unless the source is remote.
    fn prefetch(self: Arc<Self>, _ranges: Vec<Range<u64>>) -> Option<Prefetched> {
        None
    }

    /// The same bytes through a handle that stays open, if that makes many small reads cheaper.
    fn keep_open(&self) -> io::Result<Option<Arc<dyn ByteSource>>> {
        Ok(None)
    }
}

/// How long a stream waits for bytes that are not there yet. By default it waits for all of them.
#[derive(Clone, Default)]
pub struct WaitPolicy {
    /// Once it has given this many bytes, it returns `WouldBlock` instead of waiting.
    pub ends_after: Option<u64>,
    pub cancellation: Cancellation,
}

impl ByteSource for Bytes {
    fn size(&self) -> Option<u64> {
        Some(self.len() as u64)
    }

    fn stream(self: Arc<Self>, range: Range<u64>, _: &WaitPolicy) -> io::Result<Reader> {
        let end = range.end.min(self.len() as u64);
        Ok(Box::new(self.slice(range.start.min(end) as usize..end as usize).reader()))
    }
}
