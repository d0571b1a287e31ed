//! The unit in which rows move through a query.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use crate::{Column, ColumnBuilder, DataType, Mask};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub data_type: DataType,
}

impl Field {
    pub fn new(name: impl Into<String>, data_type: DataType) -> Self {
        Self { name: name.into(), data_type }
    }
}

/// The names and types of the columns in every chunk of a stream.
pub type Header = Arc<[Field]>;

/// Where a chunk stands in its source's order, so that the order can be restored after parallel work.
///
/// A source numbers its pieces from zero without gaps, and one lane sees rising numbers. A piece may become
/// several chunks, of which the last says so, or lose all its rows and travel on as an empty chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sequence {
    pub number: u64,
    pub is_last: bool,
}

impl Sequence {
    /// A piece that is one chunk.
    pub fn whole(number: u64) -> Self {
        Self { number, is_last: true }
    }
}

impl Default for Sequence {
    fn default() -> Self {
        Self::whole(0)
    }
}

/// Some rows, as columns of equal length. A chunk with no rows may also lack its columns.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub columns: Vec<Column>,
    /// Kept apart from the columns, since a query such as `count()` needs none.
    pub rows: usize,
    pub sequence: Sequence,
    /// A note from one processor to the next. No method carries it over to another chunk.
    pub note: Option<Arc<dyn Any + Send + Sync>>,
}

impl Chunk {
    pub fn new(columns: Vec<Column>, rows: usize) -> Self {
        debug_assert!(columns.iter().all(|column| column.len() == rows));
        Self { columns, rows, sequence: Sequence::default(), note: None }
    }

    /// No rows, with a column for each field.
    pub fn empty(header: &[Field]) -> Self {
        Self::new(header.iter().map(|field| ColumnBuilder::new(&field.data_type).finish()).collect(), 0)
    }

    pub fn with_sequence(self, sequence: Sequence) -> Self {
        Self { sequence, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub fn byte_size(&self) -> usize {
        self.columns.iter().map(Column::byte_size).sum()
    }

    /// The columns at the given positions.
    pub fn select(&self, positions: &[usize]) -> Vec<Column> {
        positions.iter().map(|&position| self.columns[position].clone()).collect()
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        self.map(range.len(), |column| column.slice(range.clone()))
    }

    pub fn filter(&self, mask: &Mask) -> Self {
        self.map(mask.count(), |column| column.filter(mask))
    }

    pub fn take(&self, positions: &[u32]) -> Self {
        self.map(positions.len(), |column| column.take(positions))
    }

    /// See [`Column::compact`].
    pub fn compact(&self) -> Self {
        self.map(self.rows, Column::compact)
    }

    /// The rows of all chunks, in order.
    pub fn concat(chunks: &[Chunk]) -> Self {
        let filled: Vec<&Chunk> = chunks.iter().filter(|chunk| !chunk.is_empty()).collect();
        let Some(first) = filled.first() else { return chunks.first().cloned().unwrap_or_default() };
        let column = |index: usize| Column::concat(filled.iter().map(|chunk| &chunk.columns[index]));
        Self::new((0..first.columns.len()).map(column).collect(), filled.iter().map(|chunk| chunk.rows).sum())
    }

    fn map(&self, rows: usize, change: impl FnMut(&Column) -> Column) -> Self {
        Self { columns: self.columns.iter().map(change).collect(), rows, sequence: self.sequence, note: None }
    }
}
