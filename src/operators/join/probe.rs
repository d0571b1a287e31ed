//! Matching the left side of a join against the table.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use base::{Result, bail};
use column::kernels::{Comparison, RowComparator, SortOrder, filter_slice};
use column::{Chunk, Mask};
use expr::Evaluator;
use pipeline::Expand;

use super::build::JoinTable;
use super::{Matches, Picks, Shared};
use crate::CHUNK_ROWS;

pub(super) struct Joining {
    shared: Arc<Shared>,
    condition: Option<Evaluator>,
    left: Chunk,
    candidates: VecDeque<(u32, Range<u32>)>,
    /// The left rows before this one have been given, or passed over for good.
    settled: u32,
    /// The last left row that found a match.
    last_matched: Option<u32>,
    /// The right rows that are yet to be looked through for those without a match.
    unmatched_right: Range<usize>,
}

/// Positions of a left and a right row, in order of the left.
#[derive(Default)]
struct Pairs {
    left: Vec<u32>,
    right: Vec<u32>,
}

impl Pairs {
    fn filter(&self, kept: &Mask) -> Self {
        Self { left: filter_slice(&self.left, kept), right: filter_slice(&self.right, kept) }
    }

    fn columns(&self, picks: &Picks, left: &Chunk, table: &JoinTable) -> Chunk {
        let is_identity = self.left.len() == left.rows && self.left.iter().copied().eq(0..left.rows as u32);
        let lefts = picks.left.iter().map(|&column| &left.columns[column]);
        let lefts = lefts.map(|column| if is_identity { column.clone() } else { column.take(&self.left) });
        Chunk::new(
            lefts.chain(picks.right.iter().map(|&column| table.rows.columns[column].take(&self.right))).collect(),
            self.left.len(),
        )
    }
}

impl Joining {
    pub fn new(shared: Arc<Shared>) -> Self {
        let condition = shared.join.condition.as_ref().map(|condition| condition.0.clone());
        Self {
            shared,
            condition,
            left: Chunk::default(),
            candidates: VecDeque::new(),
            settled: 0,
            last_matched: None,
            unmatched_right: 0..0,
        }
    }

    /// Narrows each row's candidates, which are sorted by the ASOF column, to the nearest that qualifies.
    fn keep_nearest(&mut self, table: &JoinTable, (left, comparison, right): (usize, Comparison, usize)) {
        let (lefts, rights) = (self.left.columns[left].without_nulls(), table.rows.columns[right].without_nulls());
        let comparator = RowComparator::new([(&lefts, &rights, SortOrder::ASCENDING)]);
        let looks_back = matches!(comparison, Comparison::Greater | Comparison::GreaterOrEquals);
        self.candidates.retain_mut(|(row, range)| {
            let qualifies = |&right: &u32| comparison.holds(comparator.compare(*row as usize, right as usize));
            let rows = &table.by_key[range.start as usize..range.end as usize];
            let edge = range.start + rows.partition_point(|right| qualifies(right) == looks_back) as u32;
            *range =
                if looks_back { edge.saturating_sub(1).max(range.start)..edge } else { edge..range.end.min(edge + 1) };
            !Range::is_empty(range)
        });
    }

    /// The next chunk's worth of candidate pairs.
    fn next_pairs(&mut self, table: &JoinTable) -> Pairs {
        let kind = self.shared.join.kind;
        let one_is_enough =
            self.condition.is_none() && kind.left.matches == Matches::First && !kind.right.keeps_unmatched;
        let most = if one_is_enough { 1 } else { u32::MAX };
        let mut pairs =
            Pairs { left: Vec::with_capacity(self.candidates.len()), right: Vec::with_capacity(self.candidates.len()) };
        while let (Some((row, range)), room @ 1..) =
            (self.candidates.front_mut(), (CHUNK_ROWS - pairs.left.len()) as u32)
        {
            let count = (range.end - range.start).min(room).min(most);
            for position in range.start..range.start + count {
                pairs.left.push(*row);
                pairs.right.push(table.by_key[position as usize]);
            }
            range.start += count;
            if one_is_enough || range.start == range.end {
                self.candidates.pop_front();
            }
        }
        pairs
    }

    /// Drops the pairs that come after a row's first, where the kind of join says so, and notes who was matched.
    fn limit_matches(&self, mut pairs: Pairs, table: &JoinTable) -> Result<Pairs> {
        let kind = self.shared.join.kind;
        if kind.left.matches != Matches::All {
            let before = |index: usize| index.checked_sub(1).map(|before| pairs.left[before]).or(self.last_matched);
            let is_first = Mask::from_fn(pairs.left.len(), |index| before(index) != Some(pairs.left[index]));
            if kind.left.matches == Matches::AtMostOne && !is_first.all() {
                bail!(IncorrectResultOfScalarSubquery, "a scalar subquery gave more than one row");
            }
            pairs = pairs.filter(&is_first);
        }
        if !table.matched.is_empty() {
            let flag = |index: usize| &table.matched[pairs.right[index] as usize];
            let is_first = Mask::from_fn(pairs.right.len(), |index| {
                !flag(index).load(Ordering::Relaxed) && !flag(index).swap(true, Ordering::Relaxed)
            });
            if kind.right.matches == Matches::First {
                pairs = pairs.filter(&is_first);
            }
        }
        Ok(pairs)
    }

    /// Puts each left row before `end` that has no match among the pairs, in its place.
    fn with_unmatched(&self, matches: &Pairs, end: u32, table: &JoinTable) -> Pairs {
        let mut pairs = Pairs::default();
        let mut next = self.settled.max(self.last_matched.map_or(0, |row| row + 1));
        let matches = matches.left.iter().zip(matches.right.iter().map(Some));
        for (&left, right) in matches.chain([(&end, None)]) {
            pairs.left.extend(next..left);
            pairs.right.resize(pairs.left.len(), table.default_row());
            next = next.max(left + 1);
            if let Some(&right) = right.filter(|_| self.shared.join.kind.gives_matches) {
                pairs.left.push(left);
                pairs.right.push(right);
            }
        }
        pairs
    }

    fn next_unmatched_right(&mut self, table: &JoinTable) -> Option<Chunk> {
        let rows = self.unmatched_right.by_ref().filter(|&row| !table.matched[row].load(Ordering::Relaxed));
        let rows = Vec::from_iter(rows.take(CHUNK_ROWS).map(|row| row as u32));
        let Picks { left, right } = &self.shared.join.output;
        let lefts = left.iter().map(|&column| self.shared.left_header[column].data_type.default_column(rows.len()));
        let columns = lefts.chain(right.iter().map(|&column| table.rows.columns[column].take(&rows)));
        (!rows.is_empty()).then(|| Chunk::new(columns.collect(), rows.len()))
    }
}

fn table(shared: &Shared) -> &JoinTable {
    shared.table.get().expect("the left side is gated by the right")
}

impl Expand for Joining {
    fn name(&self) -> String {
        "JoiningTransform".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let shared = self.shared.clone();
        self.candidates = table(&shared).candidates(&chunk, &shared).into();
        (self.left, self.settled, self.last_matched) = (chunk, 0, None);
        shared.join.nearest.into_iter().for_each(|nearest| self.keep_nearest(table(&shared), nearest));
        Ok(())
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        let shared = self.shared.clone();
        let (join, table) = (&shared.join, table(&shared));
        if self.settled as usize == self.left.rows {
            return Ok(self.next_unmatched_right(table));
        }
        let mut pairs = self.next_pairs(table);
        if let (Some(condition), Some((_, picks))) = (&mut self.condition, &join.condition) {
            pairs = pairs.filter(&condition.test(&pairs.columns(picks, &self.left, table))?);
        }
        pairs = self.limit_matches(pairs, table)?;
        let end = self.candidates.front().map_or(self.left.rows as u32, |candidate| candidate.0);
        let last_matched = pairs.left.last().copied().or(self.last_matched);
        if join.kind.left.keeps_unmatched {
            pairs = self.with_unmatched(&pairs, end, table);
        } else if !join.kind.gives_matches {
            pairs = Pairs::default();
        }
        (self.settled, self.last_matched) = (end, last_matched);
        Ok(Some(pairs.columns(&join.output, &self.left, table)))
    }

    fn end_input(&mut self) -> Result<()> {
        if self.shared.join.kind.right.keeps_unmatched && self.shared.lanes_joining.fetch_sub(1, Ordering::AcqRel) == 1
        {
            self.unmatched_right = 0..table(&self.shared).matched.len();
        }
        Ok(())
    }
}
