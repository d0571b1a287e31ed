//! SYSTEM.

use base::{Result, bail};
use syntax::ast::{System, TableName};

use crate::execution::Execution;

pub fn interpret(execution: &Execution, command: &System) -> Result<()> {
    match command {
        System::StopMerges(table) => stop_merges(execution, table.as_ref(), true),
        System::StartMerges(table) => stop_merges(execution, table.as_ref(), false),
        System::ReloadDictionary(Some(name)) => reload_dictionary(execution, name),
        // Nothing is cached from one statement to the next, and the logs are always up to date.
        System::ReloadDictionary(None) | System::FlushLogs | System::DropCache(_) => Ok(()),
    }
}

/// Without a name, of all tables. As in ClickHouse, a table that is not there is passed over.
fn stop_merges(execution: &Execution, name: Option<&TableName>, is_stopped: bool) -> Result<()> {
    let merges = &execution.session.catalog.merges;
    match name {
        None => merges.set_stopped(None, is_stopped),
        Some(name) if let Some(table) = execution.find(&execution.key(name)?)? => {
            merges.set_stopped(Some(table.id()), is_stopped)
        }
        Some(_) => {}
    }
    Ok(())
}

/// Each statement reads a dictionary afresh, so this only shows that it can be read.
fn reload_dictionary(execution: &Execution, name: &TableName) -> Result<()> {
    let name = if name.database.is_some() { name.clone() } else { execution.quoted_name(&name.table.text)? };
    let table = execution.table(&name)?;
    if !table.definition.is_dictionary() {
        bail!(BadArguments, "`{}` is not a dictionary", table.key);
    }
    execution.lookups.load(execution, &table).map(drop)
}
