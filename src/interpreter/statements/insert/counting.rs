//! Counting the rows that a statement inserts, for its client to be told.

use base::Result;
use column::Chunk;
use pipeline::{Pipe, Progress, Transform, WriteProgress};

use crate::execution::Execution;

pub fn counted(rows: Pipe, execution: &Execution) -> Pipe {
    let header = rows.header().clone();
    rows.add_transform(header, |_| Box::new(Counting(execution.context.progress.clone())))
}

struct Counting(Progress);

impl Transform for Counting {
    fn name(&self) -> String {
        "CountingTransform".into()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        self.0.add_written(WriteProgress { rows: chunk.rows as u64, bytes: chunk.byte_size() as u64 });
        Ok(chunk)
    }
}
