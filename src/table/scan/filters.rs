//! Reading a batch of rows through a chain of filters.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use base::Result;
use column::{Chunk, Column, Mask};
use expr::{ColumnId, Evaluator, Expr};

use crate::{ColumnCursor, Fragment, ScanRequest};

/// The cost of evaluating a condition for a row, counted as so many stored bytes.
const EVALUATION_COST: f64 = 0.1;
/// Below this cost, strings are stored as short codes, and comparing them is as cheap as comparing numbers.
const SHORT_CODES_COST: f64 = 1.5;
/// A runtime filter is dropped once it has seen this many rows, and kept more than this share of them.
const TRIAL_ROWS: f64 = 100_000.0;
const UNSELECTIVE_SHARE: f64 = 0.8;
/// With fewer than one row in this many left, a batch is narrowed even before a cheap filter.
const SPARSE_BATCH: usize = 32;

/// One lane's copy of a condition, with how many rows it has seen and kept.
pub(super) struct Filter {
    pub condition: Expr,
    columns: Vec<usize>,
    evaluator: Evaluator,
    /// Stored bytes for each row.
    cost: f64,
    /// Whether testing rows that have already failed costs less than removing them first.
    is_cheap: bool,
    rows_in: f64,
    rows_out: f64,
}

impl Filter {
    pub fn new(condition: Expr, fragment: &dyn Fragment) -> Result<Self> {
        let ids = Vec::from_iter(condition.columns());
        let columns = Vec::from_iter(ids.iter().map(|id: &ColumnId| id.index()));
        let bytes: u64 = columns.iter().map(|&column| fragment.column_bytes(column)).sum();
        let evaluator = Evaluator::new(std::slice::from_ref(&condition), &ids)?;
        let cost = EVALUATION_COST + bytes as f64 / fragment.rows().max(1) as f64;
        let mut is_cheap = !condition.can_fail();
        condition.walk(|part| {
            let is_simple =
                part.operation().is_none() || part.as_comparison().is_some() || matches!(part.name(), "and" | "or");
            is_cheap &= is_simple && (cost < SHORT_CODES_COST || part.data_type().value_type().primitive().is_some());
        });
        // Until it has seen rows, it is assumed to keep half.
        Ok(Self { condition, columns, evaluator, cost, is_cheap, rows_in: 2.0, rows_out: 1.0 })
    }

    /// Whether it has seen many rows and removed few.
    pub fn is_unselective(&self) -> bool {
        self.rows_in > TRIAL_ROWS && self.rows_out > UNSELECTIVE_SHARE * self.rows_in
    }

    /// The cost of each row that it removes; the lowest goes first. One that can fail goes last, since any
    /// that was written before it may be there to guard it.
    pub fn rank(&self) -> f64 {
        if self.condition.can_fail() {
            f64::INFINITY
        } else {
            self.cost * self.rows_in / (self.rows_in - self.rows_out)
        }
    }
}

/// The open cursors of one segment.
pub(super) struct SegmentReader {
    pub fragment: Arc<dyn Fragment>,
    segment: usize,
    first_row: usize,
    first_row_id: u64,
    cursors: HashMap<usize, Box<dyn ColumnCursor>>,
    /// About how many bytes of values it has read, since this was last taken.
    pub bytes_read: u64,
    /// The wanted columns of a remote fragment, once some row has passed the filters.
    pub fetched: Option<formats::Prefetched>,
}

/// A row id has the fragment's position above this many bits of the row's.
pub(super) const ROW_BITS: u32 = 40;

impl SegmentReader {
    pub fn new(fragments: &[Arc<dyn Fragment>], position: usize, segment: usize) -> Self {
        let fragment = fragments[position].clone();
        let first_row = fragment.granule_starts()[fragment.segment_granules(segment).start];
        Self {
            fragment,
            segment,
            first_row,
            first_row_id: (position as u64) << ROW_BITS,
            cursors: HashMap::new(),
            bytes_read: 0,
            fetched: None,
        }
    }

    /// `rows` are counted from the start of the fragment.
    pub fn read_column(&mut self, column: usize, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        if column == ScanRequest::ROW_ID {
            let id = |row: usize| self.first_row_id + (rows.start + row) as u64;
            return Ok(selection
                .map_or_else(|| (0..rows.len()).map(id).collect(), |selection| selection.ones().map(id).collect()));
        }
        let cursor = match self.cursors.entry(column) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(place) => place.insert(self.fragment.open(self.segment, column)?),
        };
        self.bytes_read += self.fragment.column_bytes(column) * rows.len() as u64 / self.fragment.rows() as u64;
        cursor.read(rows.start - self.first_row..rows.end - self.first_row, selection)
    }

    /// The `wanted` columns of those `rows` that pass all `filters`.
    pub fn read(&mut self, rows: Range<usize>, filters: &mut [&mut Filter], wanted: &[usize]) -> Result<Chunk> {
        let mut batch = Batch { count: rows.len(), rows, selection: None, loaded: HashMap::new() };
        // A bit for each row that the batch has been narrowed to.
        let mut kept = Mask::filled(batch.count, true);
        for index in 0..filters.len() {
            let rows_in = kept.count();
            if !filters[index].is_cheap || rows_in < kept.len() / SPARSE_BATCH {
                let later = &filters[index..];
                batch.narrow(kept, |column| {
                    wanted.contains(column) || later.iter().any(|filter| filter.columns.contains(column))
                });
                kept = Mask::filled(rows_in, true);
            }
            let chunk = batch.read(self, &filters[index].columns)?;
            kept = kept.and(&filters[index].evaluator.test(&chunk)?);
            filters[index].rows_in += rows_in as f64;
            filters[index].rows_out += kept.count() as f64;
            if !kept.any() {
                return Ok(Chunk::default());
            }
        }
        batch.narrow(kept, |column| wanted.contains(column));
        self.prefetch(wanted);
        batch.read(self, wanted)
    }

    pub fn prefetch(&mut self, columns: &[usize]) {
        if self.fetched.is_none() {
            self.fetched = self.fragment.prefetch(self.segment, columns);
        }
    }
}

struct Batch {
    rows: Range<usize>,
    /// The rows that are left, unless all are.
    selection: Option<Mask>,
    count: usize,
    /// The columns that have been read, at the rows that are left.
    loaded: HashMap<usize, Column>,
}

impl Batch {
    fn read(&mut self, reader: &mut SegmentReader, columns: &[usize]) -> Result<Chunk> {
        let mut read = |column: usize| match self.loaded.entry(column) {
            Entry::Occupied(loaded) => Ok(loaded.get().clone()),
            Entry::Vacant(place) => {
                Ok(place.insert(reader.read_column(column, self.rows.clone(), self.selection.as_ref())?).clone())
            }
        };
        Ok(Chunk::new(columns.iter().map(|&column| read(column)).collect::<Result<_>>()?, self.count))
    }

    fn narrow(&mut self, kept: Mask, is_needed: impl Fn(&usize) -> bool) {
        if !kept.all() {
            self.loaded.retain(|column, _| is_needed(column));
            self.loaded.values_mut().for_each(|column| *column = column.filter(&kept));
            self.count = kept.count();
            self.selection = Some(self.selection.as_ref().map_or(kept.clone(), |selection| selection.narrow(&kept)));
        }
    }
}
