//! The result of a statement, before it has run.

use std::sync::Arc;

use base::{Result, Settings};
use column::{Chunk, Header, Scalar};
use pipeline::{Pipe, PullingExecutor, QueryContext};
use planner::{QueryPlan, TotalsRow};
use table::{ChunkTable, ScanRequest, Table};
use text::ToText;

use super::extremes::Extremes;

pub struct Rows {
    pub pipe: Pipe,
    pub totals: Option<TotalsRow>,
    pub extremes: Extremes,
    pub before_limit: Option<operators::RowCount>,
}

impl From<Pipe> for Rows {
    fn from(pipe: Pipe) -> Self {
        Self { pipe, totals: None, extremes: Extremes::default(), before_limit: None }
    }
}

impl Rows {
    pub fn of_plan(plan: QueryPlan) -> Result<Self> {
        Ok(Self { totals: plan.totals(), ..plan.into_pipe()?.into() })
    }

    pub fn of_chunk(header: Header, chunk: Chunk) -> Result<Self> {
        let request = ScanRequest::new((0..header.len()).collect(), &Settings::default());
        ChunkTable::new("Values", header, [chunk]).read(request).map(Self::from)
    }

    /// Runs the statement and keeps the text of its first column.
    pub fn first_column(self, context: &QueryContext) -> Result<Vec<String>> {
        let mut executor = PullingExecutor::new(self.pipe, context);
        let mut texts = Vec::new();
        while let Some(chunk) = executor.pull()? {
            let text = |row| Scalar::new(chunk.columns[0].value(row), executor.header()[0].data_type.clone()).to_text();
            texts.extend((0..chunk.rows).map(text));
        }
        Ok(texts)
    }

    /// Runs the statement and keeps its rows.
    pub fn into_chunks(self, context: &QueryContext) -> Result<Vec<Chunk>> {
        let mut executor = PullingExecutor::new(self.pipe, context);
        std::iter::from_fn(|| executor.pull().transpose()).collect()
    }

    pub fn into_table(self, context: &QueryContext) -> Result<Arc<dyn Table>> {
        let header = self.pipe.header().clone();
        Ok(Arc::new(ChunkTable::new("Values", header, self.into_chunks(context)?)))
    }
}
