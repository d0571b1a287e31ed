//! Window functions, over rows that are sorted by partition and order. Whole partitions are computed at once,
//! a column at a time.

mod frame;
mod functions;
mod segment_tree;

use base::Result;
use column::kernels::{RowComparator, SortOrder, equal_runs};
use column::{Chunk, Header};
use frame::Layout;
pub use frame::{Bound, Frame, FrameUnit};
pub use functions::{WindowCall, WindowFunction};
use pipeline::{Expand, Pipe};

use crate::sort::SortKey;

#[derive(Clone)]
pub struct Window {
    pub partition_by: Vec<usize>,
    pub order_by: Vec<SortKey>,
    pub calls: Vec<WindowCall>,
}

/// Appends a column for each call.
pub fn window(pipe: Pipe, header: Header, window: Window) -> Pipe {
    pipe.into_single_lane()
        .add_expand(header, |_| Box::new(Windowing { window: window.clone(), open: Vec::new(), complete: Vec::new() }))
}

struct Windowing {
    window: Window,
    /// The last partition so far, which may go on.
    open: Vec<Chunk>,
    complete: Vec<Chunk>,
}

impl Windowing {
    fn is_same_partition(&self, left: &Chunk, left_row: usize, right: &Chunk, right_row: usize) -> bool {
        let keys =
            self.window.partition_by.iter().map(|&key| (&left.columns[key], &right.columns[key], SortOrder::ASCENDING));
        RowComparator::new(keys).compare(left_row, right_row).is_eq()
    }
}

impl Expand for Windowing {
    fn name(&self) -> String {
        "WindowTransform".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let last_start = equal_runs(&chunk.select(&self.window.partition_by), chunk.rows).ones().last().unwrap_or(0);
        if last_start > 0 || self.open.first().is_some_and(|open| !self.is_same_partition(open, 0, &chunk, 0)) {
            self.complete = std::mem::take(&mut self.open);
            self.complete.push(chunk.slice(0..last_start));
        }
        self.open.push(chunk.slice(last_start..chunk.rows));
        Ok(())
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        let mut rows = Chunk::concat(&std::mem::take(&mut self.complete));
        if rows.is_empty() {
            return Ok(None);
        }
        let layout = Layout::new(&rows, &self.window);
        let results = self.window.calls.iter().map(|call| call.compute(&rows, &layout)).collect::<Result<Vec<_>>>()?;
        rows.columns.extend(results);
        Ok(Some(rows))
    }

    fn end_input(&mut self) -> Result<()> {
        self.complete = std::mem::take(&mut self.open);
        Ok(())
    }
}
