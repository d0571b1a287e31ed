//! A table with one more column, which has the lengths of another's strings.

use std::ops::Range;
use std::sync::Arc;

use base::Result;
use column::{Column, DataType, Field, Header, Mask};
use expr::Expr;

use super::{Bounds, ColumnCursor, Fragment};
use crate::Table;

pub struct WithLengths {
    table: Arc<dyn Table>,
    header: Header,
    fragments: Vec<Arc<dyn Fragment>>,
}

impl WithLengths {
    /// `table` has fragments, and `text` is a `String` column.
    pub fn new(table: Arc<dyn Table>, text: usize) -> Self {
        let columns = table.header();
        let length = Field::new(format!("{}.size", columns[text].name), DataType::UINT64);
        let wrap =
            |inner: &Arc<dyn Fragment>| Arc::new(Extended { inner: inner.clone(), text, length: columns.len() }) as _;
        let fragments = table.fragments().unwrap_or_default().iter().map(wrap).collect();
        Self { header: columns.iter().cloned().chain([length]).collect(), fragments, table }
    }
}

impl Table for WithLengths {
    fn engine(&self) -> &str {
        self.table.engine()
    }

    fn header(&self) -> Header {
        self.header.clone()
    }

    fn fragments(&self) -> Option<&[Arc<dyn Fragment>]> {
        Some(&self.fragments)
    }
}

struct Extended {
    inner: Arc<dyn Fragment>,
    text: usize,
    length: usize,
}

impl Fragment for Extended {
    fn granule_starts(&self) -> &[usize] {
        self.inner.granule_starts()
    }

    fn segment_starts(&self) -> &[usize] {
        self.inner.segment_starts()
    }

    fn prefetch(&self, segment: usize, columns: &[usize]) -> Option<formats::Prefetched> {
        let stored = columns.iter().map(|&column| if column == self.length { self.text } else { column });
        self.inner.prefetch(segment, &Vec::from_iter(stored))
    }

    fn bounds(&self, column: usize) -> Result<Option<Bounds>> {
        if column == self.length { Ok(None) } else { self.inner.bounds(column) }
    }

    fn candidate_granules(&self, filters: &[Expr]) -> Result<Mask> {
        let is_known = |filter: &&Expr| filter.columns().iter().all(|id| id.index() != self.length);
        self.inner.candidate_granules(&Vec::from_iter(filters.iter().filter(is_known).cloned()))
    }

    fn column_bytes(&self, column: usize) -> u64 {
        self.inner.column_bytes(if column == self.length { self.text } else { column })
    }

    fn open(&self, segment: usize, column: usize) -> Result<Box<dyn ColumnCursor>> {
        match column == self.length {
            true => Ok(Box::new(Lengths(self.inner.open(segment, self.text)?))),
            false => self.inner.open(segment, column),
        }
    }
}

struct Lengths(Box<dyn ColumnCursor>);

impl ColumnCursor for Lengths {
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        self.0.read_lengths(rows, selection)
    }
}
