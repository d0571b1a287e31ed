//! Cutting a long partition into pieces that can be computed apart, so that it need not fit in memory.
//!
//! ```text
//! ──── before ────┬ margin ┬──── own rows ────┬ margin ┬──── after ────
//!   a state       └──────────── the batch ─────────────┘   a state
//! ```
//!
//! The margins serve frames of a bounded number of rows, and the states serve unbounded ones. A piece leaves at once
//! unless a call must see the partition's end. Then it waits, on disk if memory is short.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use base::{Result, memory};
use column::Chunk;
use column::kernels::equal_runs;
use expr::Args;
use expr::aggregate::{Groups, States};

use super::{Bound, Window, WindowCall, WindowFunction};
use crate::spill::{Block, SpillFile};

const PIECE_ROWS: usize = 1 << 15;

/// One state for each call that needs one.
type CallStates = Vec<Option<Box<dyn States>>>;

/// What a batch's calls need to know of the rest of its partition.
pub(super) struct Outside {
    /// The rows that results are wanted for.
    pub own: Range<usize>,
    /// Counted from the ends of the batch.
    pub rows_before: u64,
    pub rows_after: u64,
    /// Runs of peers, counted from the first own row.
    pub runs_before: u64,
    before: CallStates,
    after: CallStates,
}

/// For one call, the states of the rows before and after a batch, where its frames reach those.
pub(super) struct OutsideStates<'a> {
    pub before: Option<&'a dyn States>,
    pub after: Option<&'a dyn States>,
}

impl Outside {
    pub fn nothing(rows: usize) -> Self {
        Self { own: 0..rows, rows_before: 0, rows_after: 0, runs_before: 0, before: Vec::new(), after: Vec::new() }
    }

    pub fn states(&self, call: usize) -> OutsideStates<'_> {
        let [before, after] = [&self.before, &self.after].map(|states| states.get(call).and_then(Option::as_deref));
        OutsideStates { before, after }
    }
}

pub(super) struct Batch {
    rows: Held,
    outside: Outside,
}

enum Held {
    InMemory(Chunk),
    OnDisk(Block),
}

impl Batch {
    pub fn whole(rows: Chunk) -> Self {
        Self { outside: Outside::nothing(rows.rows), rows: Held::InMemory(rows) }
    }

    pub fn into_chunk(self) -> Result<Chunk> {
        let rows = match self.rows {
            Held::InMemory(rows) => rows,
            Held::OnDisk(block) => block.read()?,
        };
        Ok(Chunk { note: Some(Arc::new(self.outside)), ..rows })
    }
}

/// A partition whose rows are still coming.
pub(super) struct Partition {
    window: Arc<Window>,
    /// How wide the margins are; `None` if no width would do.
    margin: Option<usize>,
    /// The margin before the next piece, and then the rows that are in no piece yet.
    pending: Vec<Chunk>,
    pending_rows: usize,
    /// Raised whenever no cut could be made, so that a long run of peers is not searched over and over.
    cut_at: usize,
    /// Describes the next piece, as far as that is known.
    next: Outside,
    /// Pieces that wait for the end, each with the states of the rows that only it and later ones have.
    waiting: Vec<(Batch, CallStates)>,
    file: Option<Arc<SpillFile>>,
}

impl Partition {
    pub fn new(window: Arc<Window>) -> Self {
        let margin = window.calls.iter().try_fold(0, |widest, call| Some(call.margin()?.max(widest)));
        let (pending, waiting, cut_at) =
            (Vec::new(), Vec::new(), PIECE_ROWS.saturating_add(margin.unwrap_or(0).saturating_mul(4)));
        Self { window, margin, pending, pending_rows: 0, cut_at, next: Outside::nothing(0), waiting, file: None }
    }

    pub fn add(&mut self, rows: Chunk, ready: &mut VecDeque<Batch>) -> Result<()> {
        self.pending_rows += rows.rows;
        self.pending.push(rows);
        let Some(margin) = self.margin.filter(|_| self.pending_rows >= self.cut_at) else { return Ok(()) };
        let rows = Chunk::concat(&std::mem::take(&mut self.pending));
        let (start, mut end, mut runs) = (self.next.own.start, rows.rows - margin - 1, 0);
        if self.window.calls.iter().any(WindowCall::needs_peers) {
            let keys = Vec::from_iter(self.window.order_by.iter().map(|key| rows.columns[key.0].slice(start..end + 1)));
            let run_starts = equal_runs(&keys, end + 1 - start);
            (end, runs) = (start + run_starts.ones().last().unwrap_or(0), run_starts.count() - 1);
        }
        if end <= start + margin {
            (self.cut_at, self.pending) = (2 * rows.rows, vec![rows]);
            return Ok(());
        }
        let before = self.states_of(&rows.slice(0..end - margin), &self.next.before, |call| &call.frame.start)?;
        let next = Outside {
            own: margin..margin,
            rows_before: self.next.rows_before + (end - margin) as u64,
            runs_before: self.next.runs_before + runs as u64,
            before,
            ..Outside::nothing(0)
        };
        let outside = Outside { own: start..end, ..std::mem::replace(&mut self.next, next) };
        self.pending = vec![rows.slice(end - margin..rows.rows).compact()];
        self.pending_rows = self.pending[0].rows;
        self.add_piece(rows.slice(0..end + margin), outside, ready)
    }

    pub fn end(mut self, ready: &mut VecDeque<Batch>) -> Result<()> {
        let rows = Chunk::concat(&self.pending);
        let (total, next) =
            (self.next.rows_before + rows.rows as u64, std::mem::replace(&mut self.next, Outside::nothing(0)));
        let outside = Outside { own: next.own.start..rows.rows, ..next };
        if self.waiting.is_empty() {
            ready.push_back(Batch { rows: Held::InMemory(rows), outside });
            return Ok(());
        }
        self.add_piece(rows, outside, ready)?;
        let (first, mut after) = (ready.len(), CallStates::new());
        for (mut batch, mut states) in std::mem::take(&mut self.waiting).into_iter().rev() {
            for (states, after) in states.iter_mut().flatten().zip(after.iter().flatten()) {
                states.merge(&[0], &**after, &[0])?;
            }
            let rows = match &batch.rows {
                Held::InMemory(rows) => rows.rows,
                Held::OnDisk(block) => block.rows,
            };
            batch.outside.rows_after = total - batch.outside.rows_before - rows as u64;
            batch.outside.after = std::mem::replace(&mut after, states);
            ready.push_back(batch);
        }
        ready.make_contiguous()[first..].reverse();
        Ok(())
    }

    fn add_piece(&mut self, rows: Chunk, outside: Outside, ready: &mut VecDeque<Batch>) -> Result<()> {
        if !self.window.calls.iter().any(WindowCall::needs_end) {
            ready.push_back(Batch { rows: Held::InMemory(rows), outside });
            return Ok(());
        }
        // The piece before this one reached a margin's width into its own rows.
        let states = self.states_of(&rows.slice(2 * outside.own.start..rows.rows), &[], |call| &call.frame.end)?;
        let rows = match (memory::has_room(0), &mut self.file) {
            (true, _) => Held::InMemory(rows.compact()),
            (false, Some(file)) => Held::OnDisk(file.write(&rows)?),
            (false, none) => Held::OnDisk(none.insert(SpillFile::new()?).write(&rows)?),
        };
        self.waiting.push((Batch { rows, outside }, states));
        Ok(())
    }

    /// For each aggregate whose `bound` is unbounded, the state of its `earlier` rows and then of `rows`.
    fn states_of(
        &self,
        rows: &Chunk,
        earlier: &[Option<Box<dyn States>>],
        bound: fn(&WindowCall) -> &Bound,
    ) -> Result<CallStates> {
        let state = |(index, call): (usize, &WindowCall)| {
            let (WindowFunction::Aggregate(aggregate), Bound::Unbounded) = (&call.function, bound(call)) else {
                return Ok(None);
            };
            let mut state = super::segment_tree::new_states(aggregate, 1);
            earlier.get(index).into_iter().flatten().try_for_each(|earlier| state.merge(&[0], &**earlier, &[0]))?;
            state.add(Groups::One(0), &Args::new(rows.select(&call.arguments), rows.rows)).map(|()| Some(state))
        };
        self.window.calls.iter().enumerate().map(state).collect()
    }
}
