//! Matching left rows against a table.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use base::{Error, Result, error, watch};
use column::kernels::{Comparison, RowComparator, SortOrder};
use column::{Chunk, Mask};
use expr::Evaluator;

use super::candidates::{MatchedRuns, Untried};
use super::pairs::Pairs;
use super::table::{Candidates, JoinTable};
use super::{JoinKind, Matches, Picks, Spec};
use crate::{CHUNK_ROWS, repeated_rows};

pub(super) struct Probe {
    spec: Arc<Spec>,
    /// The join's, unless the table has only a slice of the right rows.
    kind: JoinKind,
    table: Arc<JoinTable>,
    condition: Option<Evaluator>,
    matched_runs: Option<MatchedRuns>,
    left: Chunk,
    pending: Pending,
    /// The left rows before this one have been given, or passed over for good.
    settled: u32,
    /// The last left row that found a match.
    last_matched: Option<u32>,
    /// For a slice, the left rows that have found a match. Some may be listed twice.
    matched_left: Option<Vec<u32>>,
    /// The right rows that are yet to be looked through for those without a match.
    unmatched_right: Range<usize>,
}

/// The pairs of the current left rows that are still to come.
enum Pending {
    /// At most one for each left row.
    Unique(Pairs),
    /// With how many of the left rows have been paired with all of their candidates.
    Many(Untried, usize),
}

pub(super) fn too_many_matches() -> Error {
    error!(IncorrectResultOfScalarSubquery, "a scalar subquery gave more than one row")
}

impl Probe {
    pub fn new(spec: Arc<Spec>, table: Arc<JoinTable>) -> Self {
        let kind = spec.join.kind;
        // A right row that has its one match is of no more use, unless it decides what becomes of a left row.
        let skips_matched =
            table.has_common_key && kind.right.matches == Matches::First && kind.left == JoinKind::INNER.left;
        Self {
            condition: spec.join.condition.as_ref().map(|condition| condition.0.clone()),
            matched_runs: skips_matched.then(|| MatchedRuns::new(table.default_row as usize)),
            spec,
            kind,
            table,
            left: Chunk::default(),
            pending: Pending::Unique(Pairs::default()),
            settled: 0,
            last_matched: None,
            matched_left: None,
            unmatched_right: 0..0,
        }
    }

    /// For a table with only some of the right rows. A left row without a match is not given, since a later slice may
    /// have one; see [`Probe::take_matched_left`].
    pub fn of_slice(spec: Arc<Spec>, table: Arc<JoinTable>) -> Self {
        let mut probe = Self::new(spec, table);
        probe.kind.left.keeps_unmatched = false;
        probe.matched_left = Some(Vec::new());
        probe
    }

    /// The left rows that have found a match since the last call.
    pub fn take_matched_left(&mut self) -> Vec<u32> {
        let mut rows = self.matched_left.as_mut().map(std::mem::take).unwrap_or_default();
        rows.dedup();
        rows
    }

    /// Takes the next left rows.
    pub fn begin(&mut self, chunk: Chunk) {
        let (rows, candidates) = self.table.candidates(&chunk, &self.spec);
        self.left = chunk;
        (self.settled, self.last_matched) = (0, None);
        self.pending = match candidates {
            Candidates::One(right) => Pending::Unique(Pairs { left: rows, right }),
            Candidates::Many(ranges) => Pending::Many(self.narrow(Untried { rows, ranges, ..Untried::default() }), 0),
        };
    }

    /// For ASOF, the right rows that are the nearest to any of these left ones, in their order.
    pub fn nearest_rows(&mut self, chunk: Chunk) -> Chunk {
        self.begin(chunk);
        let mut rows = match &self.pending {
            Pending::Unique(pairs) => pairs.right.clone(),
            Pending::Many(untried, _) => {
                untried.ranges.iter().flat_map(|range| self.table.by_key(range)).copied().collect()
            }
        };
        rows.sort_unstable();
        rows.dedup();
        let columns = (0..self.spec.right_header.len()).map(|column| self.table.column(column).take(&rows));
        Chunk::new(columns.collect(), rows.len())
    }

    fn narrow(&self, mut untried: Untried) -> Untried {
        if let Some(nearest) = self.spec.join.nearest {
            self.keep_nearest(nearest, &mut untried);
        }
        if !self.spec.alternatives.is_empty() {
            untried.narrowed = self.table.narrow_by_alternatives(&self.left, &self.spec, &mut untried.ranges);
        }
        if let Some(index) = &self.table.range_index {
            untried.least_ranks = index.narrow(&self.left, &untried.rows, &mut untried.ranges);
        }
        untried
    }

    /// No more left rows will come, on any lane.
    pub fn end(&mut self) {
        if self.kind.right.keeps_unmatched {
            self.unmatched_right = 0..self.table.matched.len();
        }
    }

    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        if self.settled as usize == self.left.rows {
            return Ok(self.next_unmatched_right());
        }
        let matches = self.next_matches()?;
        let mut pairs = self.limit_matches(matches)?;
        let end = match &self.pending {
            Pending::Many(untried, paired) if *paired < untried.rows.len() => untried.rows[*paired],
            _ => self.left.rows as u32,
        };
        let last_matched = pairs.left.last().copied().or(self.last_matched);
        if self.kind.left.keeps_unmatched {
            pairs = self.with_unmatched(pairs, end);
        } else if !self.kind.gives_matches {
            pairs = Pairs::default();
        }
        (self.settled, self.last_matched) = (end, last_matched);
        Ok(Some(pairs.columns(&self.spec.join.output, &self.left, &self.table)))
    }

    /// Narrows each row's candidates, which are sorted by the ASOF column, to the nearest that qualifies.
    fn keep_nearest(&self, (left, comparison, right): (usize, Comparison, usize), untried: &mut Untried) {
        let (lefts, rights) = (self.left.columns[left].without_nulls(), self.table.column(right).without_nulls());
        let comparator = RowComparator::new([(&lefts, &rights, SortOrder::ASCENDING)]);
        let looks_back = matches!(comparison, Comparison::Greater | Comparison::GreaterOrEquals);
        for (&row, range) in untried.rows.iter().zip(&mut untried.ranges) {
            let qualifies = |&right: &u32| comparison.holds(comparator.compare(row as usize, right as usize));
            let edge =
                range.start + self.table.by_key(range).partition_point(|right| qualifies(right) == looks_back) as u32;
            *range =
                if looks_back { edge.saturating_sub(1).max(range.start)..edge } else { edge..range.end.min(edge + 1) };
        }
    }

    /// The matches among the next chunk's worth of candidates.
    fn next_matches(&mut self) -> Result<Pairs> {
        let (untried, paired) = match &mut self.pending {
            Pending::Unique(pairs) => {
                let pairs = std::mem::take(pairs);
                return self.meeting_condition(pairs);
            }
            Pending::Many(untried, _) if self.kind.left.matches == Matches::First => {
                let untried = std::mem::take(untried);
                self.pending = Pending::Unique(Pairs::default());
                return self.first_matches(untried);
            }
            Pending::Many(untried, paired) => (untried, paired),
        };
        let mut pairs = Pairs::with_capacity(untried.rows.len());
        let Picks { left, right } = &self.spec.join.output;
        let lefts = left.iter().map(|&column| &self.left.columns[column]);
        let most = repeated_rows(lefts.chain(right.iter().map(|&column| self.table.column(column))));
        while *paired < untried.rows.len() && pairs.len() < most {
            untried.take(*paired, most - pairs.len(), &self.table, self.matched_runs.as_mut(), &mut pairs);
            *paired += usize::from(untried.ranges[*paired].is_empty());
        }
        self.meeting_condition(pairs)
    }

    fn meeting_condition(&mut self, pairs: Pairs) -> Result<Pairs> {
        let (Some(condition), Some((_, picks))) = (&mut self.condition, &self.spec.join.condition) else {
            return Ok(pairs);
        };
        let holds = condition.test(&pairs.columns(picks, &self.left, &self.table))?;
        Ok(pairs.filter(&holds))
    }

    /// The first match of each left row. The rows that have none yet try more candidates in each round, so no row
    /// tries many more than it needs, and the condition still sees whole columns.
    fn first_matches(&mut self, mut untried: Untried) -> Result<Pairs> {
        const NONE: u32 = u32::MAX;
        if self.condition.is_none() {
            let mut pairs = Pairs::with_capacity(untried.rows.len());
            (0..untried.rows.len()).for_each(|index| untried.take(index, 1, &self.table, None, &mut pairs));
            return Ok(pairs);
        }
        let mut first = vec![NONE; self.left.rows];
        let mut searching = Vec::from_iter(0..untried.rows.len());
        let mut quota = 2;
        while !searching.is_empty() {
            let mut waiting = searching.iter().peekable();
            while waiting.peek().is_some() {
                let mut pairs = Pairs::with_capacity(CHUNK_ROWS.min(quota * waiting.len()));
                while let Some(&index) = waiting.next_if(|_| pairs.len() < CHUNK_ROWS) {
                    untried.take(index, quota, &self.table, None, &mut pairs);
                }
                let matches = self.meeting_condition(pairs)?;
                matches.left.iter().zip(matches.right).rev().for_each(|(&left, right)| first[left as usize] = right);
                watch::check_time()?;
            }
            searching.retain(|&index| first[untried.rows[index] as usize] == NONE && !untried.ranges[index].is_empty());
            quota = CHUNK_ROWS.min(4 * quota);
        }
        let is_matched = Mask::from_fn(first.len(), |row| first[row] != NONE);
        Ok(Pairs { left: (0..first.len() as u32).collect(), right: first }.filter(&is_matched))
    }

    /// Drops the pairs that come after a right row's first, where the kind of join says so, and notes who was matched.
    fn limit_matches(&mut self, mut pairs: Pairs) -> Result<Pairs> {
        let kind = self.kind;
        let is_repeated = |before: &[u32]| before[0] == before[1];
        if kind.left.matches == Matches::AtMostOne
            && matches!(self.pending, Pending::Many(..))
            && (pairs.left.windows(2).any(is_repeated)
                || pairs.left.first().is_some_and(|&row| Some(row) == self.last_matched))
        {
            return Err(too_many_matches());
        }
        if let Some(matched) = &mut self.matched_left {
            matched.extend(pairs.left.chunk_by(u32::eq).map(|run| run[0]));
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
        let gives_matches = self.kind.gives_matches;
        let mut next = self.settled.max(self.last_matched.map_or(0, |row| row + 1));
        if gives_matches && matches!(self.pending, Pending::Unique(_)) {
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
                pairs.push(left, right);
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
