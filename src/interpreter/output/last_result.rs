//! Keeping the result of a query, for `FROM _`.

use std::sync::Arc;

use base::memory::Share;
use base::{Result, error};
use column::{Chunk, Header};
use parking_lot::Mutex;
use pipeline::{Pipe, Transform};
use table::{ChunkTable, Table};

const MAX_BYTES: usize = 256_000_000;

#[derive(Clone)]
pub struct LastResult {
    header: Header,
    /// `None` once they have proved too large.
    chunks: Arc<Mutex<Option<Vec<Chunk>>>>,
    /// What has been kept through this clone.
    bytes: usize,
}

impl LastResult {
    pub fn new(header: Header) -> Self {
        Self { header, chunks: Arc::new(Mutex::new(Some(Vec::new()))), bytes: 0 }
    }

    /// The result is complete once the pipe has run.
    pub fn of(pipe: Pipe) -> (Pipe, Self) {
        let result = Self::new(pipe.header().clone());
        (pipe.into_single_lane().add_transform(result.header.clone(), |_| Box::new(result.clone())), result)
    }

    pub fn keep(&mut self, chunk: &Chunk) {
        let mut chunks = self.chunks.lock();
        if let Some(chunks) = &mut *chunks {
            let kept = chunk.compact();
            self.bytes += kept.byte_size();
            chunks.push(kept);
        }
        // Keeping the result must never be what makes a query run out of memory.
        chunks.take_if(|_| self.bytes > MAX_BYTES || Share::LAST_RESULT.is_exceeded_by(self.bytes));
    }

    pub fn table(&self) -> Result<Arc<dyn Table>> {
        let too_large = || {
            error!(UnknownTable, "the last result was not kept as `_`: it took more than {} MB", MAX_BYTES / 1_000_000)
                .with_hint("keep it with CREATE TABLE name AS SELECT …")
        };
        Ok(Arc::new(ChunkTable::new("Memory", self.header.clone(), self.chunks.lock().clone().ok_or_else(too_large)?)))
    }
}

impl Transform for LastResult {
    fn name(&self) -> String {
        "KeepingLastResult".into()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        self.keep(&chunk);
        Ok(chunk)
    }
}
