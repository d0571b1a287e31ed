//! Matching left rows against a table.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use base::{Result, bail};
use column::kernels::{Comparison, RowComparator, SortOrder, filter_slice};
use column::{Chunk, Mask};
use expr::Evaluator;

use super::table::{Candidates, JoinTable};
use super::{Matches, Picks, Spec};
use crate::CHUNK_ROWS;

pub(super) struct Probe {
    spec: Arc<Spec>,
    table: Arc<JoinTable>,
    condition: Option<Evaluator>,
    left: Chunk,
    /// The left rows that have candidates, those, and how many of the rows have been paired with all of theirs.
    found: Vec<u32>,
    candidates: Candidates,
    paired: usize,
    /// See [`JoinTable::narrow_by_alternatives`].
    narrowed: Vec<u32>,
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
    fn filter(self, kept: &Mask) -> Self {
        if kept.all() {
            self
        } else {
            Self { left: filter_slice(&self.left, kept), right: filter_slice(&self.right, kept) }
        }
    }

    /// Whether each of `rows` left rows is in exactly one pair.
    fn has_each_once(&self, rows: usize) -> bool {
        self.left.len() == rows && self.left.iter().zip(0..).fold(true, |all, (&left, row)| all & (left == row))
    }

    fn columns(&self, picks: &Picks, left: &Chunk, table: &JoinTable) -> Chunk {
        let (lefts, is_identity) =
            (picks.left.iter().map(|&column| &left.columns[column]), self.has_each_once(left.rows));
        let lefts = lefts.map(|column| if is_identity { column.clone() } else { column.take(&self.left) });
        let rights = picks.right.iter().map(|&column| table.column(column).take(&self.right));
        Chunk::new(lefts.chain(rights).collect(), self.left.len())
    }
}

impl Probe {
    pub fn new(spec: Arc<Spec>, table: Arc<JoinTable>) -> Self {
        Self {
            condition: spec.join.condition.as_ref().map(|condition| condition.0.clone()),
            spec,
            table,
            left: Chunk::default(),
            found: Vec::new(),
            candidates: Candidates::One(Vec::new()),
            paired: 0,
            narrowed: Vec::new(),
            settled: 0,
            last_matched: None,
            unmatched_right: 0..0,
        }
    }

    /// Takes the next left rows.
    pub fn begin(&mut self, chunk: Chunk) {
        (self.found, self.candidates) = self.table.candidates(&chunk, &self.spec);
        (self.left, self.paired, self.settled, self.last_matched) = (chunk, 0, 0, None);
        if let Some(nearest) = self.spec.join.nearest {
            self.keep_nearest(nearest);
        }
        if let (Candidates::Many(ranges), [_, ..]) = (&mut self.candidates, &self.spec.alternatives[..]) {
            self.narrowed = self.table.narrow_by_alternatives(&self.left, &self.spec, ranges);
        }
    }

    /// No more left rows will come, on any lane.
    pub fn end(&mut self) {
        if self.spec.join.kind.right.keeps_unmatched {
            self.unmatched_right = 0..self.table.matched.len();
        }
    }

    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        if self.settled as usize == self.left.rows {
            return Ok(self.next_unmatched_right());
        }
        let mut pairs = self.next_pairs();
        let join = &self.spec.join;
        if let (Some(condition), Some((_, picks))) = (&mut self.condition, &join.condition) {
            let holds = condition.test(&pairs.columns(picks, &self.left, &self.table))?;
            pairs = pairs.filter(&holds);
        }
        pairs = self.limit_matches(pairs)?;
        let end = self.found.get(self.paired).map_or(self.left.rows as u32, |&row| row);
        let last_matched = pairs.left.last().copied().or(self.last_matched);
        if join.kind.left.keeps_unmatched {
            pairs = self.with_unmatched(pairs, end);
        } else if !join.kind.gives_matches {
            pairs = Pairs::default();
        }
        (self.settled, self.last_matched) = (end, last_matched);
        Ok(Some(pairs.columns(&join.output, &self.left, &self.table)))
    }

    /// Narrows each row's candidates, which are sorted by the ASOF column, to the nearest that qualifies.
    fn keep_nearest(&mut self, (left, comparison, right): (usize, Comparison, usize)) {
        let Candidates::Many(ranges) = &mut self.candidates else { return };
        let (lefts, rights) = (self.left.columns[left].without_nulls(), self.table.column(right).without_nulls());
        let comparator = RowComparator::new([(&lefts, &rights, SortOrder::ASCENDING)]);
        let looks_back = matches!(comparison, Comparison::Greater | Comparison::GreaterOrEquals);
        for (&row, range) in self.found.iter().zip(ranges) {
            let qualifies = |&right: &u32| comparison.holds(comparator.compare(row as usize, right as usize));
            let edge =
                range.start + self.table.by_key(range).partition_point(|right| qualifies(right) == looks_back) as u32;
            *range =
                if looks_back { edge.saturating_sub(1).max(range.start)..edge } else { edge..range.end.min(edge + 1) };
        }
    }

    /// The next chunk's worth of candidate pairs.
    fn next_pairs(&mut self) -> Pairs {
        let ranges = match &mut self.candidates {
            Candidates::One(right) => {
                return Pairs { left: std::mem::take(&mut self.found), right: std::mem::take(right) };
            }
            Candidates::Many(ranges) => ranges,
        };
        let kind = self.spec.join.kind;
        let one_is_enough =
            self.condition.is_none() && kind.left.matches == Matches::First && !kind.right.keeps_unmatched;
        let mut pairs = Pairs { left: Vec::with_capacity(ranges.len()), right: Vec::with_capacity(ranges.len()) };
        while let (Some(range), room @ 1..) = (ranges.get_mut(self.paired), CHUNK_ROWS - pairs.left.len()) {
            let rights = match range.start.checked_sub(self.table.default_row) {
                Some(start) => &self.narrowed[start as usize..][..range.len()],
                None => self.table.by_key(range),
            };
            let rights = &rights[..rights.len().min(if one_is_enough { 1 } else { room })];
            for &right in rights {
                pairs.left.push(self.found[self.paired]);
                pairs.right.push(right);
            }
            range.start += rights.len() as u32;
            self.paired += usize::from(one_is_enough || range.start == range.end);
        }
        pairs
    }

    /// Drops the pairs that come after a row's first, where the kind of join says so, and notes who was matched.
    fn limit_matches(&self, mut pairs: Pairs) -> Result<Pairs> {
        let kind = self.spec.join.kind;
        if kind.left.matches != Matches::All && matches!(self.candidates, Candidates::Many(_)) {
            let before = |index: usize| index.checked_sub(1).map(|before| pairs.left[before]).or(self.last_matched);
            let is_first = Mask::from_fn(pairs.left.len(), |index| before(index) != Some(pairs.left[index]));
            if kind.left.matches == Matches::AtMostOne && !is_first.all() {
                bail!(IncorrectResultOfScalarSubquery, "a scalar subquery gave more than one row");
            }
            pairs = pairs.filter(&is_first);
        }
        if !self.table.matched.is_empty() {
            let flag = |index: usize| &self.table.matched[pairs.right[index] as usize];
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
    fn with_unmatched(&self, matches: Pairs, end: u32) -> Pairs {
        let gives_matches = self.spec.join.kind.gives_matches;
        let mut next = self.settled.max(self.last_matched.map_or(0, |row| row + 1));
        if gives_matches && matches!(self.candidates, Candidates::One(_)) {
            let mut right = vec![self.table.default_row; end as usize];
            matches.left.iter().zip(matches.right).for_each(|(&left, matched)| right[left as usize] = matched);
            return Pairs { left: (0..end).collect(), right };
        }
        let mut pairs = Pairs::default();
        for (&left, right) in matches.left.iter().zip(matches.right.iter().map(Some)).chain([(&end, None)]) {
            pairs.left.extend(next..left);
            pairs.right.resize(pairs.left.len(), self.table.default_row);
            next = next.max(left + 1);
            if let Some(&right) = right.filter(|_| gives_matches) {
                pairs.left.push(left);
                pairs.right.push(right);
            }
        }
        pairs
    }

    fn next_unmatched_right(&mut self) -> Option<Chunk> {
        let rows = self.unmatched_right.by_ref().filter(|&row| !self.table.matched[row].load(Ordering::Relaxed));
        let rows = Vec::from_iter(rows.take(CHUNK_ROWS).map(|row| row as u32));
        if rows.is_empty() {
            return None;
        }
        let Picks { left, right } = &self.spec.join.output;
        let lefts = left.iter().map(|&column| self.spec.left_header[column].data_type.default_column(rows.len()));
        let rights = right.iter().map(|&column| self.table.column(column).take(&rows));
        Some(Chunk::new(lefts.chain(rights).collect(), rows.len()))
    }
}
