//! Gathering chunks into large ones, for a format that stores rows in groups.

use base::Result;
use column::Chunk;
use pipeline::{Expand, Pipe};

/// A group ends early at this size, so that wide rows do not fill the memory.
const GROUP_BYTES: usize = 64 << 20;

/// One lane of chunks that have `rows` rows each, but for the last.
pub fn regroup(pipe: Pipe, rows: usize) -> Pipe {
    let header = pipe.header().clone();
    pipe.into_single_lane().add_expand(header, |_| Box::new(Squashing { rows: rows.max(1), ..Squashing::default() }))
}

#[derive(Default)]
struct Squashing {
    rows: usize,
    gathered: Vec<Chunk>,
    gathered_rows: usize,
    gathered_bytes: usize,
    has_ended: bool,
}

impl Expand for Squashing {
    fn name(&self) -> String {
        "SquashingTransform".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let chunk = chunk.compact();
        self.gathered_rows += chunk.rows;
        self.gathered_bytes += chunk.byte_size();
        self.gathered.push(chunk);
        Ok(())
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        let is_due = self.has_ended || self.gathered_rows >= self.rows || self.gathered_bytes >= GROUP_BYTES;
        if !is_due || self.gathered.is_empty() {
            return Ok(None);
        }
        let all = Chunk::concat(&std::mem::take(&mut self.gathered));
        let end = all.rows.min(self.rows);
        (self.gathered_rows, self.gathered_bytes) = (all.rows - end, 0);
        self.gathered.extend((end < all.rows).then(|| all.slice(end..all.rows)));
        Ok(Some(all.slice(0..end)))
    }

    fn end_input(&mut self) -> Result<()> {
        self.has_ended = true;
        Ok(())
    }
}
