//! One interpreter for each kind of statement.

mod explain;

use base::{Result, bail};
use syntax::ast::Statement;

use crate::execution::Execution;
use crate::output::Rows;

/// Does what the statement says. If it has a result, that has not begun to run.
pub fn interpret(execution: &Execution, statement: &Statement) -> Result<Option<Rows>> {
    match statement {
        Statement::Query(query) => Rows::of_plan(execution.planner().plan(query)?).map(Some),
        Statement::Explain(explain) => explain::interpret(execution, explain).map(Some),
        _ => bail!(NotImplemented, "this kind of statement is not implemented"),
    }
}
