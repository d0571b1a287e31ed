//! Handing a whole query to the one server that has all of its tables.

use std::sync::Arc;

use base::{Result, Settings};
use sources::{Call, RemoteCall, Source, TableFunction};
use syntax::ast::{self, ExprKind, Query, TableSource, WithItem};
use table::Table;

use crate::definition::walk::{Next, Node, Walk};
use crate::{Compiler, Kind, inline, references};

/// These tell of this session or this machine, and would give another answer there.
#[rustfmt::skip]
const LOCAL_FUNCTIONS: &[&str] = &[
    "current_database", "current_schema", "current_user", "currentDatabase", "currentUser", "database", "file", "getSetting",
    "hasColumnInTable", "query_id", "queryID", "schema", "session_user", "user", "view",
];

/// The result of `query`, if a server can compute it. `is_local` tells the names that the queries around it define.
pub fn open_query(
    compiler: &Compiler,
    query: &Query,
    settings: &Settings,
    is_local: &dyn Fn(&str) -> bool,
) -> Result<Option<Arc<dyn Table>>> {
    let with_queries = query
        .first_select()
        .with
        .iter()
        .filter_map(|item| if let WithItem::Query { query, .. } = item { Some(query) } else { None });
    if !with_queries
        .chain([query])
        .any(|query| first_source(query).is_some_and(|source| function_of(compiler, source).is_some()))
        || !has_plain_result(query)
    {
        return Ok(None);
    }
    let mut query = query.clone();
    // They are among `settings`, and a `limit` must not be applied twice.
    last_select(&mut query).settings.clear();
    inline::inline_functions_of_query(compiler, &mut query)?;

    let mut server = None::<RemoteCall>;
    let mut can_move = true;
    let mut visit = |node: Node, defined: &_| {
        match node {
            Node::Source(TableSource::Subquery(inner)) => can_move &= !has_totals(inner),
            Node::Source(source) if references::is_named_query(source, defined) => {}
            Node::Source(source) => {
                let is_shadowed =
                    matches!(source, TableSource::Table(name) if name.database.is_none() && is_local(&name.table.text));
                let call = function_of(compiler, source)
                    .filter(|_| !is_shadowed)
                    .and_then(|function| resolve(compiler, &function, settings));
                match call.filter(|call| call.is_beside(server.as_ref().unwrap_or(call))) {
                    Some(call) => {
                        *source = call.source.clone();
                        server = Some(call);
                    }
                    None => can_move = false,
                }
                return Ok(Next::Skip);
            }
            Node::Expr(expr) => {
                can_move &= match &expr.kind {
                    ExprKind::Parameter(_) => false,
                    ExprKind::Identifier(parts) => !is_local(&parts[0].text),
                    ExprKind::Call(call) => {
                        !LOCAL_FUNCTIONS.iter().any(|name| call.name.text.eq_ignore_ascii_case(name))
                    }
                    _ => true,
                };
                can_move &= !references::may_name_table(expr, defined);
            }
        }
        Ok(if can_move { Next::Descend } else { Next::Skip })
    };
    Walk::new(&mut visit).query(&mut query)?;
    server.filter(|_| can_move).map_or(Ok(None), |server| server.open_query(&query))
}

fn first_source(query: &Query) -> Option<&TableSource> {
    match &query.first_select().from.as_ref()?.first.source {
        TableSource::Subquery(inner) => first_source(inner),
        source => Some(source),
    }
}

fn last_select(query: &mut Query) -> &mut ast::Select {
    match query {
        Query::Select(select) => select,
        Query::SetOperation(operation) => last_select(operation.operands.last_mut().expect("two operands or more")),
    }
}

/// The call of `remote` that a source is, or that its table stands for.
fn function_of(compiler: &Compiler, source: &TableSource) -> Option<ast::TableFunction> {
    let is_remote = |function: &&ast::TableFunction| TableFunction::is_remote(&function.name.table.text);
    match source {
        TableSource::Function(function) => Some(function).filter(is_remote).cloned(),
        TableSource::Table(name) => {
            match &compiler.transaction.find(&compiler.transaction.key(name).ok()?).ok()??.definition.kind {
                Kind::Function(function) => Some(function).filter(is_remote).cloned(),
                _ => None,
            }
        }
        _ => None,
    }
}

/// A call that is wrong is left for binding to tell of.
fn resolve(compiler: &Compiler, function: &ast::TableFunction, settings: &Settings) -> Option<RemoteCall> {
    let arguments =
        compiler.planner.table_function_arguments(function).ok().filter(|_| function.settings.is_empty())?;
    match TableFunction::by_name(&function.name.table.text).ok()?.resolve(Call {
        arguments: &arguments,
        settings,
        destination: None,
    }) {
        Ok(Source::Remote(call)) => Some(*call),
        _ => None,
    }
}

fn has_totals(query: &Query) -> bool {
    match query {
        Query::Select(select) => select.with_totals,
        Query::SetOperation(operation) => operation.operands.iter().any(has_totals),
    }
}

/// Whether the result is just rows, and no two of its columns can have one name.
fn has_plain_result(query: &Query) -> bool {
    let columns = &query.first_select().columns;
    let name =
        |column: &ast::Expr| column.alias.as_ref().map_or_else(|| column.to_string(), |alias| alias.text.clone());
    let has_asterisk = columns.iter().any(|column| matches!(column.kind, ExprKind::Asterisk(_)));
    let may_be_among_all = |column: &&ast::Expr| {
        column.alias.is_some() || matches!(column.kind, ExprKind::Asterisk(_) | ExprKind::Identifier(_))
    };
    !has_totals(query)
        && std::collections::HashSet::<_>::from_iter(columns.iter().map(name)).len() == columns.len()
        && (!has_asterisk || columns.iter().filter(may_be_among_all).count() == 1)
}
