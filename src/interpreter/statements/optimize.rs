//! OPTIMIZE.

use base::{Result, bail};
use mergetree::{Goal, merge_parts};
use syntax::ast;

use crate::execution::Execution;

pub fn interpret(execution: &Execution, optimize: &ast::Optimize) -> Result<()> {
    let table = execution.owner_of_rows(&optimize.table)?;
    if !table.definition.has_parts() || optimize.partition.is_some() || optimize.deduplicate.is_some() {
        bail!(NotImplemented, "this form of OPTIMIZE is not implemented");
    }
    let catalog = &execution.session.catalog;
    let (directory, lanes) = (catalog.directory(table.key.is_temporary()), execution.settings.max_threads.get());
    let goal = Goal::OnePart { partition: None };
    merge_parts(directory, table.entry.id, &execution.schema(&table)?, &goal, lanes, &execution.options)?;
    catalog.commit(table.key.is_temporary(), |_| Ok(()))
}
