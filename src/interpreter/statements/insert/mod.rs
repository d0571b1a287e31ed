//! INSERT. This file finds the rows, and [`writes`] takes them to the table and its materialized views.

mod batch;
mod checks;
mod counting;
mod files;
mod repeats;
mod values;
mod writes;

use base::{Result, bail, error};
use catalog::{Stored, reads_one_source};
pub use files::read as read_data;
use syntax::ast::{self, DefaultKind, ExprKind, InsertSource, InsertTarget, TableSource};
pub use writes::{Writes, completed, function_writer};

use crate::execution::Execution;

pub fn interpret(execution: &Execution, insert: &ast::Insert) -> Result<()> {
    let execution = &if may_be_cut_short(execution, insert)? { execution.clone() } else { execution.without_breaks() };
    let name = match &insert.target {
        InsertTarget::Table(name) => name,
        InsertTarget::Function { function, partition_by } => {
            return files::into_function(execution, insert, function, partition_by.as_ref());
        }
    };
    let named = execution.transaction.table(name)?;
    let columns = listed_columns(execution, &named, &insert.columns)?;
    let table = execution.transaction.owner_of_rows(name)?;
    let in_owner = |&column: &usize| position(&table, &ast::Name::new(&named.definition.fields[column].name));
    let columns = if table.key == named.key { columns } else { columns.iter().map(in_owner).collect::<Result<_>>()? };
    let mut writes = Writes::new(execution, table.key.scope());
    let digest = repeats::Digest::of(execution, &table, &columns, &insert.source)?;
    writes.drop_if_repeated(digest.clone());
    match &insert.source {
        InsertSource::Query { query, format } => {
            let plan = files::plan(execution, query, format.as_ref(), Some(table.definition.fields_at(&columns)))?;
            writes.add_query(&table, &columns, plan)?;
        }
        source => {
            let rows = files::read(execution, &table.definition, &columns, source, digest.as_ref())?;
            let rows = counting::counted(rows, execution);
            if digest.is_none() && batch::suits(execution, &table) {
                return batch::insert(execution, &table, rows).map(|()| execution.session.catalogs.put_off_sweep());
            }
            writes.add_completed(&table, rows)?;
        }
    }
    writes.commit()
}

/// A `break` limit may end a query of one table or generator, which then inserts fewer rows. Were it to end a subquery
/// or a join, the rows would be wrong.
fn may_be_cut_short(execution: &Execution, insert: &ast::Insert) -> Result<bool> {
    let InsertSource::Query { query: query @ ast::Query::Select(select), .. } = &insert.source else {
        return Ok(false);
    };
    // The rows would take the place of a whole file, which may be the very one that they are from.
    let of_function =
        if let InsertTarget::Function { function, .. } = &insert.target { &function.settings[..] } else { &[] };
    if execution.settings.formats.engine_file_truncate_on_insert || !of_function.is_empty() {
        return Ok(false);
    }
    let is_view = match select.from.as_ref().map(|from| &from.first.source) {
        Some(TableSource::Table(name)) => execution
            .transaction
            .find(&execution.transaction.key(name)?)?
            .is_some_and(|table| table.definition.is_view()),
        Some(TableSource::Function(function)) => function.name.database.is_some() || has_assignments(function),
        _ => false,
    };
    Ok(!is_view && reads_one_source(query)?)
}

fn has_assignments(function: &ast::TableFunction) -> bool {
    function.arguments.iter().any(|argument| argument.arguments_of("equals").is_some())
}

pub fn position(table: &Stored, name: &ast::Name) -> Result<usize> {
    table.definition.position(&name.text).ok_or_else(|| {
        let error = error!(NoSuchColumnInTable, "the table `{}` has no column `{}`", table.key, name.text);
        error.at(name.span).suggest(&name.text, table.definition.fields.iter().map(|field| &field.name))
    })
}

/// The columns that some names and patterns stand for. A pattern picks among `usual`, and an empty list means them all.
pub fn named_columns(execution: &Execution, table: &Stored, list: &[ast::Expr], usual: &[usize]) -> Result<Vec<usize>> {
    let mut columns = if list.is_empty() { usual.to_vec() } else { Vec::new() };
    for item in list {
        let find = |text: String| position(table, &ast::Name { text, span: item.span });
        if let ExprKind::Identifier(parts) = &item.kind {
            columns.push(find(ast::dotted(parts))?);
            continue;
        }
        let select = ast::Select::of(vec![item.clone()], TableSource::Table(table.key.table_name()), item.span);
        for field in execution.without_reads().planner().plan(&select.into())?.header().iter() {
            columns.extend(Some(find(field.name.clone())?).filter(|column| usual.contains(column)));
        }
    }
    Ok(columns)
}

/// The columns that the rows of an INSERT have.
fn listed_columns(execution: &Execution, table: &Stored, list: &[ast::Expr]) -> Result<Vec<usize>> {
    let definition = &table.definition;
    let columns = named_columns(execution, table, list, &definition.ordinary())?;
    let mut is_listed = vec![false; definition.fields.len()];
    for &column in &columns {
        let name = &definition.fields[column].name;
        match definition.default_kind(column) {
            _ if std::mem::replace(&mut is_listed[column], true) => {
                bail!(DuplicateColumn, "the column `{name}` is listed twice")
            }
            Some(DefaultKind::Alias) => {
                bail!(NoSuchColumnInTable, "the column `{name}` is an ALIAS, and takes no values")
            }
            Some(DefaultKind::Materialized) if !execution.settings.insert_allow_materialized_columns => {
                bail!(IllegalColumn, "the column `{name}` is MATERIALIZED, and takes no values")
            }
            _ => {}
        }
    }
    Ok(columns)
}
