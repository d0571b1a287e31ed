//! ORDER BY.
//!
//! Each lane sorts its input into runs. Then the runs are all cut at the same keys, and each lane merges the
//! slices between two cuts into one chunk, numbered so that the order can be restored. With a LIMIT, a lane keeps
//! only one run of its best rows.

mod cutoff;
mod merge;

use std::sync::{Arc, OnceLock};

use base::Result;
use column::Chunk;
use column::kernels::{SortOrder, sort_permutation};
use cutoff::Cutoff;
use expr::RuntimeFilter;
use merge::{Merge, MergeSource};
use parking_lot::Mutex;
use pipeline::{Accumulate, Pipe};

/// How many rows are sorted at once; that takes some tens of milliseconds.
const RUN_ROWS: usize = 1 << 18;

/// The position of a column, and its order.
pub type SortKey = (usize, SortOrder);

/// Gives at least the first `limit` rows in order. `cutoff` is told which values of the first key can still be
/// among them. Rows that tie keep their order if they come on one lane.
pub fn sort(pipe: Pipe, keys: Vec<SortKey>, limit: usize, cutoff: Arc<RuntimeFilter>) -> Pipe {
    let (header, lanes) = (pipe.header().clone(), if limit <= crate::CHUNK_ROWS { 1 } else { pipe.lanes() });
    let cutoff = Cutoff::new(&header[keys[0].0].data_type, &keys, cutoff);
    let shared = Arc::new(Shared { keys, limit, cutoff, runs: Mutex::default(), merge: OnceLock::new() });
    let pipe = pipe.add_accumulate(header.clone(), |_| {
        Box::new(Sorting { shared: shared.clone(), pending: Vec::new(), pending_rows: 0 })
    });
    pipe.resize(lanes).add_gated_sources(header, |_| Box::new(MergeSource(shared.clone()))).ordered(true)
}

/// The first `limit` rows of a chunk in order.
pub fn sorted(chunk: &Chunk, keys: &[SortKey], limit: usize) -> Chunk {
    let keys = Vec::from_iter(keys.iter().map(|&(column, order)| (&chunk.columns[column], order)));
    let positions = sort_permutation(&keys, chunk.rows, limit);
    if positions.len() == chunk.rows && positions.is_sorted() { chunk.clone() } else { chunk.take(&positions) }
}

struct Shared {
    keys: Vec<SortKey>,
    limit: usize,
    cutoff: Cutoff,
    runs: Mutex<Vec<Chunk>>,
    merge: OnceLock<Merge>,
}

struct Sorting {
    shared: Arc<Shared>,
    pending: Vec<Chunk>,
    pending_rows: usize,
}

impl Sorting {
    fn sort_pending(&mut self) -> Chunk {
        self.pending_rows = 0;
        sorted(&Chunk::concat(&std::mem::take(&mut self.pending)), &self.shared.keys, self.shared.limit).compact()
    }
}

impl Accumulate for Sorting {
    fn name(&self) -> String {
        "PartialSortingTransform".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let (limit, key) = (self.shared.limit, self.shared.keys[0].0);
        let mut chunk = self.shared.cutoff.apply(chunk, key);
        if chunk.rows > limit.saturating_mul(4) {
            chunk = sorted(&chunk, &self.shared.keys, limit);
        }
        self.pending_rows += chunk.rows;
        self.pending.extend((!chunk.is_empty()).then(|| chunk.compact()));
        if limit <= RUN_ROWS && self.pending_rows >= limit.max(1) {
            let best = self.sort_pending();
            self.shared.cutoff.tighten(best.columns[key].value(limit - 1));
            self.pending.push(best);
        } else if self.pending_rows >= RUN_ROWS {
            let run = self.sort_pending();
            self.shared.runs.lock().push(run);
        }
        Ok(())
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        if !self.pending.is_empty() {
            let run = self.sort_pending();
            self.shared.runs.lock().push(run);
        }
        Ok(None)
    }
}
