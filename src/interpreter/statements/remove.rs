//! DROP, DETACH, ATTACH and TRUNCATE of tables and views.

use base::{Result, error};
use syntax::ast::{self, ObjectKind, RemoveAction};

use crate::catalog::{Key, Stored, TableId, unknown_table};
use crate::execution::Execution;

pub fn interpret(execution: &Execution, remove: &ast::Remove) -> Result<()> {
    let mut doomed = Vec::new();
    for name in &remove.tables {
        doomed.extend(find(execution, remove, name).map_err(|error| error.at(name.span()))?);
    }
    let catalog = &execution.session.catalog;
    for is_temporary in [false, true] {
        let tables = Vec::from_iter(doomed.iter().filter(|table| table.id().is_temporary == is_temporary));
        if tables.is_empty() {
            continue;
        }
        catalog.commit(is_temporary, |commit| {
            let is_named = |id: u64| tables.iter().any(|table| table.entry.id == id);
            commit.manifest.tables.retain(|_, entry| {
                match remove.action {
                    _ if !is_named(entry.id) => {}
                    RemoveAction::Drop => return false,
                    RemoveAction::Detach => entry.is_detached = true,
                    RemoveAction::Truncate => entry.parts.clear(),
                }
                true
            });
            Ok(())
        })?;
        tables.iter().for_each(|table| catalog.memory.clear(table.id()));
    }
    Ok(())
}

fn find(execution: &Execution, remove: &ast::Remove, name: &ast::TableName) -> Result<Option<Stored>> {
    let key =
        if remove.kind == ObjectKind::TemporaryTable { Key::new("", &name.table.text) } else { execution.key(name)? };
    let Some(table) = execution.find(&key)? else {
        return if remove.if_exists {
            Ok(None)
        } else {
            Err(unknown_table(execution.snapshot(false)?.manifest(), &key))
        };
    };
    if remove.kind == ObjectKind::View && !table.definition.is_view() {
        return Err(error!(IncorrectQuery, "`{key}` is not a view"));
    }
    if remove.kind == ObjectKind::Dictionary && !table.definition.is_dictionary() {
        return Err(error!(IncorrectQuery, "`{key}` is not a dictionary"));
    }
    if remove.action == RemoveAction::Truncate && table.definition.is_dictionary() {
        return Err(error!(IncorrectQuery, "the dictionary `{key}` has no rows of its own"));
    }
    if remove.if_empty && !(table.entry.parts.is_empty() && execution.session.catalog.memory.chunks(&table)?.is_empty())
    {
        return Err(error!(TableNotEmpty, "the table `{key}` has rows"));
    }
    Ok(Some(table))
}

pub fn attach(execution: &Execution, name: &ast::TableName, if_not_exists: bool) -> Result<()> {
    let key = execution.lasting_key(name);
    let outcome = execution.session.catalog.commit(false, |commit| match commit.manifest.tables.get_mut(&key.pair()) {
        Some(entry) if entry.is_detached || if_not_exists => {
            entry.is_detached = false;
            Ok(())
        }
        Some(_) => Err(error!(TableAlreadyExists, "the table `{key}` is not detached")),
        None => Err(unknown_table(&commit.manifest, &key)),
    });
    outcome.map_err(|error| error.at(name.span()))
}

pub fn forget_rows(execution: &Execution, numbers: impl IntoIterator<Item = u64>) {
    numbers
        .into_iter()
        .for_each(|number| execution.session.catalog.memory.clear(TableId { is_temporary: false, number }));
}
