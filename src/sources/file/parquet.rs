//! A Parquet file as a fragment of a table.

use std::ops::Range;
use std::sync::OnceLock;

use base::Result;
use column::kernels::Comparison;
use column::{Column, Mask, Scalar};
use expr::{Expr, Operation};
use formats::{ParquetCursor, ParquetFile};

use super::columns::{ColumnSource, Stored};
use table::{Bounds, ColumnCursor, Fragment};

/// Looking up more values than this in Bloom filters costs more than it is likely to save.
const MAX_PROBES: usize = 100;

pub(super) struct ParquetFragment {
    file: ParquetFile,
    sources: Vec<ColumnSource>,
    /// The column that counts the rows from 0.
    row_number: Option<usize>,
    bounds: Vec<OnceLock<Option<Bounds>>>,
    bytes: Vec<OnceLock<u64>>,
}

impl ParquetFragment {
    pub fn new(file: ParquetFile, sources: Vec<ColumnSource>, row_number: Option<usize>) -> Self {
        let bounds = vec![OnceLock::new(); sources.len()];
        let bytes = vec![OnceLock::new(); sources.len()];
        Self { file, sources, row_number, bounds, bytes }
    }

    fn find_bounds(&self, column: usize) -> Option<Bounds> {
        match &self.sources[column] {
            _ if self.row_number == Some(column) => None,
            ColumnSource::Stored(stored) => {
                let bounds = stored.keeps_values().then(|| self.file.bounds(stored.position))??;
                Some(Bounds {
                    min: bounds.min,
                    max: bounds.max,
                    has_value: bounds.has_value,
                    has_null: bounds.has_null,
                })
            }
            ColumnSource::Constant(value) => {
                let granules = self.file.granule_starts.len() - 1;
                let is_null = value.value.is_null();
                let bound = value.to_column(granules).without_nulls().into_flat();
                let has_null = Mask::filled(granules, is_null);
                Some(Bounds { min: bound.clone(), max: bound, has_value: has_null.not(), has_null })
            }
        }
    }

    /// For `column = constant` and `column IN set`, the granules that Bloom filters leave.
    fn probe(&self, filter: &Expr) -> Option<Mask> {
        let (column, values) = match (filter.as_comparison(), filter.operation(), filter.arguments()) {
            (Some((Comparison::Equals, column, value)), ..) => (column, value.as_constant()?.to_column(1)),
            (_, Some(Operation::In(set)), [column]) if !set.matches_nulls() => {
                (column, set.sorted()?.columns[0].clone())
            }
            _ => return None,
        };
        match &self.sources[column.as_column()?.index()] {
            ColumnSource::Stored(stored) if stored.keeps_values() && values.len() <= MAX_PROBES => {
                Some(self.file.granules_that_may_hold(stored.position, &values))
            }
            _ => None,
        }
    }
}

impl Fragment for ParquetFragment {
    fn granule_starts(&self) -> &[usize] {
        &self.file.granule_starts
    }

    fn segment_starts(&self) -> &[usize] {
        &self.file.segment_starts
    }

    fn bounds(&self, column: usize) -> Result<Option<Bounds>> {
        Ok(self.bounds[column].get_or_init(|| self.find_bounds(column)).clone())
    }

    fn candidate_granules(&self, filters: &[Expr]) -> Result<Mask> {
        let all = Mask::filled(self.file.granule_starts.len() - 1, true);
        Ok(filters.iter().filter_map(|filter| self.probe(filter)).fold(all, |granules, left| granules.and(&left)))
    }

    fn column_bytes(&self, column: usize) -> u64 {
        let ColumnSource::Stored(stored) = &self.sources[column] else { return 0 };
        *self.bytes[column].get_or_init(|| self.file.column_bytes(stored.position))
    }

    fn prefetch(&self, segment: usize, columns: &[usize]) -> Option<formats::Prefetched> {
        let stored = |&column: &usize| match self.sources.get(column)? {
            ColumnSource::Stored(stored) => Some(stored.position),
            ColumnSource::Constant(_) => None,
        };
        self.file.prefetch(segment, columns.iter().filter_map(stored))
    }

    fn open(&self, segment: usize, column: usize) -> Result<Box<dyn ColumnCursor>> {
        Ok(match &self.sources[column] {
            _ if self.row_number == Some(column) => {
                Box::new(RowNumbers(self.file.granule_starts[self.file.segment_starts[segment]]))
            }
            ColumnSource::Stored(stored) => {
                Box::new(StoredCursor { cursor: self.file.cursor(segment, stored.position)?, stored: stored.clone() })
            }
            ColumnSource::Constant(value) => Box::new(ConstantCursor(value.clone())),
        })
    }
}

struct StoredCursor {
    cursor: ParquetCursor,
    stored: Stored,
}

impl ColumnCursor for StoredCursor {
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        self.stored.convert(self.cursor.read(rows, selection)?)
    }
}

/// Holds the number of the segment's first row.
struct RowNumbers(usize);

impl ColumnCursor for RowNumbers {
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        let numbers = Column::from_iter(rows.map(|row| (self.0 + row) as i64)).to_nullable();
        Ok(selection.map_or_else(|| numbers.clone(), |selection| numbers.filter(selection)))
    }
}

struct ConstantCursor(Scalar);

impl ColumnCursor for ConstantCursor {
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        Ok(self.0.to_column(selection.map_or(rows.len(), Mask::count)))
    }
}
