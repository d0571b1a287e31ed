//! The settings that a whole statement runs under.

use base::{Result, Settings};
use catalog::table_settings;
use planner::apply_settings;
use syntax::ast;

/// The session's `settings`, with the statement's own on top. Those at the end of its outermost query count as its own.
pub fn of_command(command: &ast::Command, mut settings: Settings) -> Result<Settings> {
    apply_settings(&mut settings, &command.settings)?;
    if let Some(storage) = created_storage(&command.statement) {
        let engine = storage.engine.as_ref().map_or("MergeTree", |engine| &engine.name.text);
        let own = storage.settings.iter().filter(|setting| table_settings::is_for_statement(engine, setting));
        apply_settings(&mut settings, &Vec::from_iter(own.cloned()))?;
    }
    if let Some(query) = outermost_query(&command.statement) {
        apply_settings(&mut settings, &query.last_select().settings)?;
    }
    Ok(settings)
}

fn created_storage(statement: &ast::Statement) -> Option<&ast::Storage> {
    match statement {
        ast::Statement::CreateTable(table) => Some(&table.storage),
        ast::Statement::CreateView(view) => Some(&view.materialized.as_ref()?.storage),
        _ => None,
    }
}

pub fn outermost_query(statement: &ast::Statement) -> Option<&ast::Query> {
    match statement {
        ast::Statement::Query(query) => Some(query),
        ast::Statement::Explain(explain) => outermost_query(&explain.statement),
        ast::Statement::CreateTable(table) => match &table.origin {
            Some(ast::TableOrigin::Query { query, .. }) => Some(query),
            _ => None,
        },
        ast::Statement::Insert(insert) => match &insert.source {
            ast::InsertSource::Query { query, .. } => Some(query),
            _ => None,
        },
        _ => None,
    }
}
