//! The contract between an INSERT and a table.

use base::{Result, bail};
use expr::Expr;
use formats::Format;
use pipeline::{Pipe, PullingExecutor, QueryContext};

/// The write side of a table. It is opened apart from the [read side](crate::Table), since a file that is about to be
/// written need not exist, or have columns yet.
///
/// Nothing shows before [`commit`](Self::commit), and a writer that is dropped leaves nothing behind. The tables of the
/// data directory have no writer each: all that a statement gives them goes into one commit of the directory.
pub trait TableWriter {
    /// The columns that the table was declared with, as text. Without any, it takes those of the rows.
    fn structure(&self) -> Option<&str> {
        None
    }

    /// Follows a FORMAT clause that says how the rows are to be stored.
    fn choose_format(&mut self, format: &'static Format) -> Result<()> {
        bail!(BadArguments, "this table does not keep its rows in a format such as {}", format.name())
    }

    /// Is told the INSERT's list of columns, and whether a row of its data may leave a value out.
    fn choose_columns(&mut self, _names: &[String], _may_omit_values: bool) -> Result<()> {
        Ok(())
    }

    /// Runs the pipe to its end, and stages its rows.
    fn write(&mut self, request: WriteRequest) -> Result<()>;

    fn commit(self: Box<Self>) -> Result<()>;

    /// Removes all rows, at once.
    fn truncate(&self) -> Result<()> {
        bail!(NotImplemented, "this table has no rows of its own to remove")
    }
}

/// What an INSERT gives a table.
pub struct WriteRequest<'a> {
    pub rows: Pipe,
    /// PARTITION BY, as a text that is computed from the columns of `rows`.
    pub partition_key: Option<Expr>,
    pub context: &'a QueryContext,
}

impl<'a> WriteRequest<'a> {
    pub fn new(rows: Pipe, context: &'a QueryContext) -> Self {
        Self { rows, partition_key: None, context }
    }
}

/// Computes the rows and keeps none.
pub struct NullWriter;

impl TableWriter for NullWriter {
    fn write(&mut self, request: WriteRequest) -> Result<()> {
        let mut executor = PullingExecutor::new(request.rows, request.context);
        while executor.pull()?.is_some() {}
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
