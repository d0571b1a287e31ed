//! The contract between the planner and a table.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use base::{Result, Settings, error};
use column::{DataType, Field, Header, Usage};
use expr::{Expr, RuntimeFilter};
use pipeline::Pipe;

use crate::{Fragment, OpenProjection, Subcolumn, Use, scan};

/// Rows that can be read, as they stood when the statement began.
pub trait Table: Any + Send + Sync {
    /// Such as `MergeTree`. EXPLAIN calls the step `ReadFromMergeTree`.
    fn engine(&self) -> &str;

    /// Every column that a query may name, virtual ones too.
    fn header(&self) -> Header;

    /// Whether `*` leaves the column out, as it does a virtual or MATERIALIZED one.
    fn is_hidden(&self, _column: usize) -> bool {
        false
    }

    /// Whether the column tells where a row is, as `_part` does, and is not one of the table's own.
    fn is_virtual(&self, column: usize) -> bool {
        self.is_hidden(column)
    }

    /// The columns whose inferred type is in doubt, such as those left as text because their values can be read in
    /// several ways.
    fn doubtful_columns(&self) -> Vec<usize> {
        Vec::new()
    }

    /// Is told what a query does with one of those columns.
    fn note_use(&self, _column: usize, _usage: Use) {}

    /// For a table that combines its rows as it reads them: the same table, but of the rows that meet `condition`.
    fn filtered_before_combining(&self, _condition: Expr) -> Option<Arc<dyn Table>> {
        None
    }

    /// The pieces of a table that is stored by column.
    fn fragments(&self) -> Option<&[Arc<dyn Fragment>]> {
        None
    }

    /// Whether it can read a path of a JSON column without the rest.
    fn has_subcolumns(&self) -> bool {
        false
    }

    /// For a table that can: the same table with these as further columns, which it can give no more of.
    fn with_subcolumns(&self, _subcolumns: Vec<Subcolumn>) -> Option<Arc<dyn Table>> {
        None
    }

    /// Whether its definition has any projection, even one that cannot be used yet.
    fn has_projections(&self) -> bool {
        false
    }

    /// Those that a query may read in its place.
    fn projections(&self) -> Vec<OpenProjection> {
        Vec::new()
    }

    /// For choosing the order of joins, so a guess will do.
    fn estimated_rows(&self) -> Option<u64> {
        Some(self.fragments()?.iter().map(|fragment| fragment.rows() as u64).sum())
    }

    /// About how many distinct values a column has, if that is cheap to tell.
    fn estimated_distinct(&self, _column: usize) -> Option<u64> {
        None
    }

    /// Lines that say how much each index would leave to be read under `filters`.
    fn explain_indexes(&self, _filters: &[Expr]) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// What EXPLAIN always tells of how it would answer a request, under labels.
    fn explain_request(&self, _request: &ScanRequest) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// Builds the sources, which read nothing until they run. A table with fragments needs no code here.
    fn read(&self, request: ScanRequest) -> Result<Pipe> {
        let fragments =
            self.fragments().ok_or_else(|| error!(NotImplemented, "a {} table cannot be read", self.engine()))?;
        scan::read(self.engine(), &self.header(), fragments, request)
    }
}

/// What a query wants of a table. Columns are named by their position in the table's header, in expressions too.
#[derive(Clone, Debug)]
pub struct ScanRequest {
    /// The columns to give, in this order. There may be none, and then only rows are counted.
    pub columns: Vec<usize>,
    /// How much is used of the columns that are not used whole. Any table may ignore it.
    pub usages: HashMap<usize, Usage>,
    /// Conditions that every row must meet. A table with fragments applies them exactly. Any other may use
    /// them to skip work, and the planner filters its rows afterwards.
    pub filters: Vec<Expr>,
    /// Conditions on single columns, which any table may ignore.
    pub runtime_filters: Vec<(usize, Arc<RuntimeFilter>)>,
    /// No more than this many of the rows that meet the filters will be used.
    pub limit: Option<u64>,
    /// Whether the order of the rows makes no difference to the query.
    pub takes_any_order: bool,
    /// The most lanes to read on.
    pub lanes: usize,
    /// The most rows in a chunk.
    pub chunk_rows: usize,
}

impl ScanRequest {
    /// A column that every table with fragments has: a `UInt64` for [`scan::fetch`] to find the row again by.
    pub const ROW_ID: usize = usize::MAX;
    const MAX_CHUNK_ROWS: u64 = 1 << 24;

    /// All rows of some columns.
    pub fn new(columns: Vec<usize>, settings: &Settings) -> Self {
        let lanes = settings.max_threads.get();
        let chunk_rows = settings.max_block_size.clamp(1, Self::MAX_CHUNK_ROWS) as usize;
        Self {
            columns,
            usages: HashMap::new(),
            filters: Vec::new(),
            runtime_filters: Vec::new(),
            limit: None,
            takes_any_order: false,
            lanes,
            chunk_rows,
        }
    }

    /// The header of the chunks that answer this request.
    pub fn header(&self, table: &[Field]) -> Header {
        let field =
            |&column: &usize| table.get(column).cloned().unwrap_or_else(|| Field::new("_row_id", DataType::UINT64));
        self.columns.iter().map(field).collect()
    }
}
