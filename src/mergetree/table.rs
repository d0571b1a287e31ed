//! A MergeTree table as a query sees it: each part is a fragment for the shared scan.

use std::ops::Range;
use std::sync::Arc;

use base::Result;
use column::{Column, DataType, Field, Header, Mask, Scalar};
use expr::Expr;
use storage::{Bounds, ColumnCursor, Fragment, Table};

use crate::part::{Part, Sketch};
use crate::{PartInfo, Schema, Snapshot, index};

/// Come after the declared columns, in this order.
const VIRTUAL_COLUMNS: [&str; 2] = ["_part", "_partition_id"];

pub struct MergeTree {
    schema: Arc<Schema>,
    header: Header,
    parts: Vec<Arc<Part>>,
    fragments: Vec<Arc<dyn Fragment>>,
}

impl MergeTree {
    /// The `parts` that `snapshot` lists for a table. They stay readable for as long as this or a scan of it lives.
    pub fn open(snapshot: &Snapshot, parts: &[PartInfo], schema: Arc<Schema>) -> Result<Self> {
        let open = |info| Part::open(snapshot, info, schema.clone()).map(Arc::new);
        let parts: Vec<_> = parts.iter().map(open).collect::<Result<_>>()?;
        let declared = schema.declared().iter().map(|column| column.field.clone());
        let virtuals = VIRTUAL_COLUMNS.map(|name| Field::new(name, DataType::String.low_cardinality()));
        let fragments = parts.iter().map(|part| part.clone() as _).collect();
        Ok(Self { header: declared.chain(virtuals).collect(), schema, parts, fragments })
    }

    /// The stored size of a declared column.
    pub fn column_bytes(&self, column: usize) -> u64 {
        self.parts.iter().map(|part| Part::column_bytes(part, column)).sum()
    }
}

impl Table for MergeTree {
    fn engine(&self) -> &str {
        "MergeTree"
    }

    fn header(&self) -> Header {
        self.header.clone()
    }

    fn is_hidden(&self, column: usize) -> bool {
        self.schema.declared().get(column).is_none_or(|column| column.is_hidden)
    }

    fn fragments(&self) -> Option<&[Arc<dyn Fragment>]> {
        Some(&self.fragments)
    }

    fn estimated_distinct(&self, column: usize) -> Option<u64> {
        self.schema.declared().get(column)?;
        let mut all = Sketch::default();
        for part in &self.parts {
            all.merge(&part.sketch(column).ok()?);
        }
        Some(all.estimate())
    }
}

impl Part {
    /// The value that a virtual column has in every row.
    fn virtual_value(&self, column: usize) -> Option<Scalar> {
        let index = column.checked_sub(self.schema.declared().len())?;
        Some(Scalar::string(if index == 0 { self.info.name() } else { self.info.partition.id.clone() }))
    }
}

impl Fragment for Part {
    fn zone_starts(&self) -> &[usize] {
        &self.granule_starts
    }

    fn stripe_starts(&self) -> &[usize] {
        &self.segment_starts
    }

    fn bounds(&self, column: usize) -> Result<Option<Bounds>> {
        let Some(value) = self.virtual_value(column) else { return Ok(Part::bounds(self, column)?.cloned()) };
        let zones = self.granule_starts.len() - 1;
        let (min, has_value) = (value.to_column(zones).into_flat(), Mask::filled(zones, true));
        Ok(Some(Bounds { max: min.clone(), min, has_null: has_value.not(), has_value }))
    }

    fn candidate_zones(&self, filters: &[Expr]) -> Result<Mask> {
        index::candidate_granules(self, filters)
    }

    fn column_bytes(&self, column: usize) -> u64 {
        if column < self.schema.declared().len() { Part::column_bytes(self, column) } else { 0 }
    }

    fn open(&self, stripe: usize, column: usize) -> Result<Box<dyn ColumnCursor>> {
        match self.virtual_value(column) {
            Some(value) => Ok(Box::new(Repeated(value))),
            None => self.cursor(stripe, column),
        }
    }
}

struct Repeated(Scalar);

impl ColumnCursor for Repeated {
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        Ok(self.0.to_column(selection.map_or(rows.len(), Mask::count)))
    }
}
