//! KILL QUERY.

use std::sync::Arc;

use base::Result;
use expr::{ColumnId, Evaluator};
use syntax::ast::{self, KillMode};

use crate::execution::Execution;
use crate::output::Rows;
use crate::system::{self, Listing, row};

/// Gives a row for each statement that meets the filter, other than this one.
pub fn interpret(execution: &Execution, filter: &ast::Expr, mode: KillMode) -> Result<Rows> {
    let list = &execution.session.engine.processes;
    let mut others = list.running();
    others.retain(|process| !Arc::ptr_eq(process, &execution.running.process));
    let (header, chunk) = system::processes(&others).into_chunk()?;
    let condition = execution.compiler().bind(filter, &header)?;
    condition.expect_condition().map_err(|error| error.at(filter.span))?;
    let matches = Evaluator::new(&[condition], &ColumnId::positions(header.len()))?.test(&chunk)?;
    let chosen = Vec::from_iter(matches.ones().map(|row| &others[row]));

    if mode != KillMode::Test {
        chosen.iter().for_each(|process| process.cancellation.cancel());
    }
    if mode == KillMode::Sync {
        chosen.iter().try_for_each(|process| list.wait_for_end(process, &execution.context))?;
    }
    let status = match mode {
        KillMode::Async => "waiting",
        KillMode::Sync => "finished",
        KillMode::Test => "unknown_status",
    };
    let rows = chosen.iter().map(|process| row![status, process.id, process.user, process.text]);
    Listing("kill_status String, query_id String, user String, query String", rows.collect()).into_rows()
}
