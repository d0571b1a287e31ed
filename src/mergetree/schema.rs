//! What the engine must know of a table, in compiled form.

use column::kernels::{RowComparator, SortOrder, sort_permutation};
use column::{Chunk, Column, Field};
use expr::Expr;

use crate::Codec;
use crate::part::MAX_SEGMENT_ROWS;

#[derive(Clone, Debug)]
pub struct StoredColumn {
    /// Names the column in parts. It outlasts a change of name or position, and is never used again.
    pub id: u32,
    pub field: Field,
    pub codec: Codec,
    /// Whether `*` leaves it out.
    pub is_hidden: bool,
}

#[derive(Clone, Debug)]
pub struct Schema {
    /// The text that this was compiled from. Each part keeps a copy, and a commit checks that it still stands.
    pub(crate) definition: String,
    /// The declared columns, and then one for each of `computed`.
    pub(crate) columns: Vec<StoredColumn>,
    /// The key expressions that are not plain columns. They are stored too, so they have bounds to prune by and a
    /// merge computes nothing.
    pub(crate) computed: Vec<Expr>,
    pub(crate) partition_key: Vec<usize>,
    pub(crate) sorting_key: Vec<(usize, SortOrder)>,
    pub(crate) granule_rows: usize,
}

impl Schema {
    /// Declared columns have ids below this.
    const FIRST_COMPUTED_ID: u32 = 1 << 30;

    /// Keys name `columns` by position. Without a sorting key, rows keep the order in which they were inserted.
    pub fn new(
        definition: String,
        columns: Vec<StoredColumn>,
        partition_key: &[Expr],
        sorting_key: &[(Expr, SortOrder)],
        index_granularity: usize,
    ) -> Self {
        let granule_rows = index_granularity.clamp(1, MAX_SEGMENT_ROWS);
        let mut schema = Self {
            definition,
            columns,
            computed: Vec::new(),
            partition_key: Vec::new(),
            sorting_key: Vec::new(),
            granule_rows,
        };
        schema.partition_key = partition_key.iter().map(|key| schema.store(key)).collect();
        schema.sorting_key = sorting_key.iter().map(|(key, order)| (schema.store(key), *order)).collect();
        schema
    }

    /// The position of the column that holds the values of `key`.
    fn store(&mut self, key: &Expr) -> usize {
        if let Some(column) = key.as_column() {
            return column.index();
        }
        let (id, field) =
            (Self::FIRST_COMPUTED_ID + self.computed.len() as u32, Field::new("", key.data_type().clone()));
        self.columns.push(StoredColumn { id, field, codec: Codec::None, is_hidden: true });
        self.computed.push(key.clone());
        self.columns.len() - 1
    }

    pub(crate) fn declared(&self) -> &[StoredColumn] {
        &self.columns[..self.columns.len() - self.computed.len()]
    }

    /// The rows of a full segment, which is a whole number of granules.
    pub(crate) fn segment_rows(&self) -> usize {
        MAX_SEGMENT_ROWS / self.granule_rows * self.granule_rows
    }

    pub(crate) fn key_positions(&self) -> Vec<usize> {
        self.sorting_key.iter().map(|key| key.0).collect()
    }

    /// Compares rows of two lists of key columns, as far as the shorter goes.
    pub(crate) fn key_comparator<'a>(&self, left: &'a [Column], right: &'a [Column]) -> RowComparator<'a> {
        RowComparator::new(
            left.iter().zip(right).zip(&self.sorting_key).map(|((left, right), key)| (left, right, key.1)),
        )
    }

    /// The positions of the rows of `keys` in order. Rows that tie keep theirs.
    pub(crate) fn sort(&self, keys: &Chunk) -> Vec<u32> {
        let ordered = Vec::from_iter(keys.columns.iter().zip(&self.sorting_key).map(|(column, key)| (column, key.1)));
        sort_permutation(&ordered, keys.rows, usize::MAX)
    }
}
