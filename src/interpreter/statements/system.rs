//! SYSTEM.

use base::{Result, bail, error};
use catalog::{Scope, TableId};
use syntax::ast::{System, TableName};

use super::refresh::{self, find_view};
use crate::Ports;
use crate::execution::Execution;
use crate::resolve::load_dictionary;

pub fn interpret(execution: &Execution, command: &System) -> Result<()> {
    match command {
        System::StopMerges(table) => stop_merges(execution, table.as_ref(), true),
        System::StartMerges(table) => stop_merges(execution, table.as_ref(), false),
        System::ReloadDictionary(Some(name)) => reload_dictionary(execution, name),
        System::ReloadDictionary(None) => {
            // Each is loaded again when it is next used.
            execution.session.engine.dictionaries.forget(None);
            Ok(())
        }
        System::RefreshView { view, if_due } => refresh::refresh(execution, &find_view(execution, view)?, *if_due),
        System::WaitView(view) => refresh::wait(execution, &find_view(execution, view)?),
        System::CancelView(view) => {
            let status = execution.session.engine.refreshes.status(find_view(execution, view)?.entry.id);
            status.running.iter().for_each(|process| process.cancellation.cancel());
            Ok(())
        }
        System::StopViews(view) => stop_views(execution, view.as_ref(), true),
        System::StartViews(view) => stop_views(execution, view.as_ref(), false),
        System::StartListen(protocols) => protocols.iter().try_for_each(|&protocol| {
            let place = ports(execution)?.open(protocol)?;
            execution.running.notices.borrow_mut().push(format!("Listening on {place}."));
            Ok(())
        }),
        System::StopListen(protocols) => {
            ports(execution).map(|ports| protocols.iter().for_each(|&protocol| ports.close(protocol)))
        }
        // None of ClickHouse's caches exists here, and the logs are always up to date.
        System::FlushLogs | System::DropCache(_) => Ok(()),
    }
}

fn ports<'a>(execution: &Execution<'a>) -> Result<&'a dyn Ports> {
    execution
        .session
        .ports
        .as_deref()
        .ok_or_else(|| error!(AccessDenied, "a client cannot open or close the server's ports"))
}

/// Without a name, of all tables. As in ClickHouse, a table that is not there is passed over.
fn stop_merges(execution: &Execution, name: Option<&TableName>, is_stopped: bool) -> Result<()> {
    let stop = |scope: Scope, table: Option<TableId>| {
        let catalog = execution.session.catalogs.get(scope);
        catalog.set_merges_stopped(table, is_stopped);
        // No part may change once the statement has returned.
        execution.session.engine.merges.wait(catalog, table, &execution.context)
    };
    let Some(name) = name else { return Scope::BOTH.into_iter().try_for_each(|scope| stop(scope, None)) };
    match execution.transaction.find(&execution.transaction.key(name)?)? {
        Some(table) => stop(table.key.scope(), Some(table.entry.id)),
        None => Ok(()),
    }
}

fn stop_views(execution: &Execution, name: Option<&TableName>, is_stopped: bool) -> Result<()> {
    let view = name.map(|name| find_view(execution, name)).transpose()?;
    execution.session.engine.refreshes.set_stopped(view.map(|view| view.entry.id), is_stopped);
    Ok(())
}

fn reload_dictionary(execution: &Execution, name: &TableName) -> Result<()> {
    let transaction = execution.transaction;
    let name = if name.database.is_some() { name.clone() } else { transaction.quoted_name(&name.table.text)? };
    let table = transaction.table(&name)?;
    if !table.definition.is_dictionary() {
        bail!(BadArguments, "`{}` is not a dictionary", table.key);
    }
    execution.session.engine.dictionaries.forget(Some(&table.key));
    load_dictionary(execution, &table).map(drop)
}
