//! The scan of tables that are stored by column.
//!
//! ```text
//! fragment      a MergeTree part, or a Parquet file
//! └ segment     what one lane takes at a time; in Parquet, a row group
//!   └ granule   what has bounds, and can be skipped; in Parquet, the whole row group
//! ```
//!
//! Granules whose [`Bounds`] rule out a filter are never read. In the others the filters run one after another,
//! each reading its columns only at the rows that are left, and the wanted columns are read last. ClickHouse
//! calls this PREWHERE.

mod ahead;
mod coverage;
mod fetch;
mod filters;
mod lengths;
mod mixed;
mod monotonic;
mod order;
mod prune;
mod sample;
mod source;

use std::ops::Range;

use base::Result;
use column::{Column, Mask, Scalar};
pub use coverage::{Coverage, coverage};
use expr::Expr;
pub use fetch::fetch;
use formats::Prefetched;
pub use lengths::WithLengths;
pub use prune::{Bounds, Possibility, like_literals, possibility};
pub use sample::estimate_rows;
pub use source::read;

/// An immutable run of rows whose columns can be read separately.
pub trait Fragment: Send + Sync {
    /// The first row of each granule, and then the number of rows.
    fn granule_starts(&self) -> &[usize];

    /// The first granule of each segment, and then the number of granules.
    fn segment_starts(&self) -> &[usize];

    /// The bounds of a column in each granule, if they are known. Those of a `Variant` or `Dynamic` are tagged values,
    /// all of one type.
    fn bounds(&self, column: usize) -> Result<Option<Bounds>>;

    /// The granules that the fragment's own indexes cannot rule out.
    fn candidate_granules(&self, _filters: &[Expr]) -> Result<Mask> {
        Ok(Mask::filled(self.granule_starts().len() - 1, true))
    }

    /// The stored size of a column, which is taken as the cost of reading it.
    fn column_bytes(&self, column: usize) -> u64;

    fn open(&self, segment: usize, column: usize) -> Result<Box<dyn ColumnCursor>>;

    /// Begins to fetch some columns of a segment. `None` unless the fragment is remote.
    fn prefetch(&self, _segment: usize, _columns: &[usize]) -> Option<Prefetched> {
        None
    }

    fn rows(&self) -> usize {
        self.granule_starts().last().copied().unwrap_or(0)
    }

    fn segment_granules(&self, segment: usize) -> Range<usize> {
        self.segment_starts()[segment]..self.segment_starts()[segment + 1]
    }
}

/// Reads one column of one segment.
pub trait ColumnCursor: Send {
    /// The `rows`, counted from the start of the segment, or those of them that `selection` has a bit for.
    /// Each call's rows come after those of the call before, perhaps with a gap.
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column>;

    /// Reads a column of strings as `UInt64` lengths, for a cursor that can then skip their bytes.
    fn read_lengths(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        let lengths = |texts: &Column| texts.as_strings().lengths().map(|len| len as u64).collect();
        Ok(self.read(rows, selection)?.map_stored(lengths))
    }
}

/// A column that has one value in all rows.
impl ColumnCursor for Scalar {
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        Ok(self.to_column(selection.map_or(rows.len(), Mask::count)))
    }
}
