//! One interpreter for each kind of statement.

mod alter;
mod backup;
mod check;
mod create;
mod database;
mod describe;
mod explain;
mod file_engine;
mod function;
mod insert;
mod kill;
mod old_engine_syntax;
mod optimize;
mod recover;
mod refresh;
mod remove;
mod rename;
mod rollup;
mod show;
mod subcolumns;
mod summarize;
mod system;

use base::{Result, bail};
pub use describe::COLUMNS as DESCRIBE_COLUMNS;
pub use insert::read_data;
pub use summarize::COLUMNS as SUMMARIZE_COLUMNS;
use syntax::ast::Statement;

use crate::execution::Execution;
use crate::output::Rows;

/// Does what the statement says. If it has a result, that has not begun to run.
pub fn interpret(execution: &Execution, statement: &Statement) -> Result<Option<Rows>> {
    match statement {
        Statement::Query(query) => {
            let mut plan = execution.planner().plan_result(query)?;
            let before_limit = execution.counts_before_limit.then(|| plan.count_rows_before_limit()).flatten();
            return Ok(Some(Rows { before_limit, ..Rows::of_plan(plan)? }));
        }
        Statement::Explain(explain) => return explain::interpret(execution, explain).map(Some),
        Statement::Describe(source) => return describe::interpret(execution, source).map(Some),
        Statement::Summarize(source) => return summarize::interpret(execution, source).map(Some),
        Statement::Show(show) => return show::interpret(execution, show).map(Some),
        Statement::Exists { kind, name } => return show::exists(execution, *kind, name).map(Some),
        Statement::Check { table, partition } => {
            return check::interpret(execution, table, partition.as_ref()).map(Some);
        }
        Statement::KillQuery { filter, mode } => return kill::interpret(execution, filter, *mode).map(Some),
        Statement::RecoverTables => return recover::interpret(execution).map(Some),
        Statement::Backup(backup) => return backup::backup(execution, backup).map(Some),
        Statement::Restore(backup) => return backup::restore(execution, backup).map(Some),
        Statement::Alter(alter) => alter::interpret(&execution.without_breaks(), alter)?,
        Statement::System(command) => system::interpret(execution, command)?,
        Statement::Insert(insert) => insert::interpret(execution, insert)?,
        Statement::CreateTable(table) => create::table(&execution.without_breaks(), table)?,
        Statement::CreateView(view) => create::view(&execution.without_breaks(), view)?,
        Statement::CreateDictionary(dictionary) => create::dictionary(execution, dictionary)?,
        Statement::CreateDatabase(database) => database::create(execution, database)?,
        Statement::CreateFunction(function) => function::create(execution, function)?,
        Statement::Remove(remove) => remove::interpret(execution, remove)?,
        Statement::DropDatabase { name, if_exists } => database::drop(execution, name, *if_exists)?,
        Statement::DropFunction { name, if_exists } => function::drop(execution, name, *if_exists)?,
        Statement::Attach { table, if_not_exists } => remove::attach(execution, table, *if_not_exists)?,
        Statement::RenameTables { pairs, if_exists } => rename::rename(execution, pairs, *if_exists)?,
        Statement::RenameDatabase { from, to } => database::rename(execution, from, to)?,
        Statement::Exchange(pairs) => rename::exchange(execution, pairs)?,
        Statement::Optimize(optimize) => optimize::interpret(&execution.without_breaks(), optimize)?,
        Statement::Use(_) | Statement::Set(_) => {
            bail!(IncorrectQuery, "USE and SET cannot stand inside another statement")
        }
    }
    Ok(None)
}
