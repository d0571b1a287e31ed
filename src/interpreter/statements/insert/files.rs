//! INSERT from data in some format, and into a file.

use base::{Result, bail};
use catalog::Definition;
use column::Field;
use formats::Format;
use pipeline::Pipe;
use planner::QueryPlan;
use sources::TableFunction;
use sources::file::{Input, ReadOptions};
use syntax::ast::{self, InsertSource, TableSource};
use table::{ScanRequest, WriteRequest};

use super::counting::counted;
use super::repeats::Digest;
use super::values;
use super::writes::{completed, function_writer};
use crate::execution::Execution;

/// Gives the stored columns of the table, from a `source` other than a query, which has the `listed` ones.
pub fn read(
    execution: &Execution,
    definition: &Definition,
    listed: &[usize],
    source: &InsertSource,
    digest: Option<&Digest>,
) -> Result<Pipe> {
    let watch = |given: Pipe| digest.into_iter().fold(given, |given, digest| digest.watch(given));
    if let (InsertSource::Data { format }, Some(data)) = (source, execution.running.text.data)
        && format.text.eq_ignore_ascii_case("Values")
    {
        return values::read(execution, definition, listed, data, watch);
    }
    let (input, options) = data_of(source, || execution.file_opener().data_of_insert(definition, listed))?;
    let table = execution.file_opener().open_with_defaults(input, options, definition, listed, &execution.settings)?;
    table.read_watched(ScanRequest::new((0..definition.stored_fields().len()).collect(), &execution.settings), watch)
}

fn data_of(source: &InsertSource, following: impl FnOnce() -> Result<Input>) -> Result<(Input, ReadOptions)> {
    let (input, format, compression) = match source {
        InsertSource::File { path, compression, format } => {
            (Input::Path(path.text.clone()), format.as_ref(), compression.as_ref())
        }
        InsertSource::Data { format } => (following()?, Some(format), None),
        InsertSource::Query { format, .. } => (following()?, format.as_ref(), None),
    };
    let format = format.map(named_format).transpose()?;
    let compression = compression.map(|method| method.text.clone());
    Ok((input, ReadOptions { format, compression, ..ReadOptions::default() }))
}

fn named_format(name: &ast::Name) -> Result<&'static Format> {
    Format::by_name(&name.text).map_err(|error| error.at(name.span))
}

/// Plans the query of an INSERT into the `destination` columns. `format` is that of the data for `input()`.
pub fn plan(
    execution: &Execution,
    query: &ast::Query,
    format: Option<&ast::Name>,
    destination: Option<Vec<Field>>,
) -> Result<QueryPlan> {
    let is_copy = matches!(query, ast::Query::Select(select) if copies_file(execution, select));
    execution.files.input_format.set(format.map(named_format).transpose()?);
    execution.files.destination.replace(destination.filter(|_| is_copy));
    let plan = execution.planner().plan(query);
    execution.files.destination.take();
    plan
}

/// Whether a query is just `SELECT *` of a source that can be told its columns, with at most a LIMIT and SETTINGS.
fn copies_file(execution: &Execution, select: &ast::Select) -> bool {
    let Some(source) = select.from.as_ref().map(|from| &from.first.source) else { return false };
    let is_file = match source {
        TableSource::Function(function) => {
            TableFunction::by_name(&function.name.table.text).is_ok_and(|function| function.takes_columns)
        }
        TableSource::Table(name) => execution.session.input.as_ref().is_some_and(|input| input.name == name.table.text),
        other => matches!(other, TableSource::File(_)),
    };
    let plain = || ast::Select::all_of(source.clone(), select.span);
    is_file && *select == ast::Select { settings: select.settings.clone(), limit: select.limit.clone(), ..plain() }
}

pub fn into_function(
    execution: &Execution,
    insert: &ast::Insert,
    function: &ast::TableFunction,
    partition_by: Option<&ast::Expr>,
) -> Result<()> {
    let Some(mut writer) = function_writer(execution, function)? else {
        bail!(NotImplemented, "rows cannot be inserted into the table function `{}`", function.name.table.text);
    };
    let names = Vec::from_iter(insert.columns.iter().filter_map(ast::Expr::as_dotted_name));
    let may_omit_values = match &insert.source {
        InsertSource::Data { format } => !format.text.eq_ignore_ascii_case("Values"),
        source => matches!(source, InsertSource::File { .. }),
    };
    writer.choose_columns(&names, may_omit_values)?;
    let rows = function_rows(execution, insert, writer.structure(), function)?;
    // Where the query calls `input()`, the clause is about the data that comes in.
    if let InsertSource::Query { format: Some(name), .. } = &insert.source
        && !execution.files.has_read_input.get()
    {
        writer.choose_format(named_format(name)?).map_err(|error| error.at(name.span))?;
    }
    let as_text = |key: &ast::Expr| ast::Expr::call("toString", vec![key.clone()], key.span);
    let partition_key = partition_by.map(|key| execution.compiler().bind(&as_text(key), rows.header())).transpose()?;
    let rows = counted(rows, execution);
    writer.write(WriteRequest { rows, partition_key, context: &execution.context })?;
    writer.commit()
}

/// Without a structure, the columns are those of the query, or else those that the file has already.
fn function_rows(
    execution: &Execution,
    insert: &ast::Insert,
    structure: Option<&str>,
    function: &ast::TableFunction,
) -> Result<Pipe> {
    let definition = match (structure, &insert.source) {
        (Some(text), _) => execution.file_opener().structure(text)?,
        (None, InsertSource::Query { query, format }) if insert.columns.is_empty() => {
            return plan(execution, query, format.as_ref(), None)?.into_pipe();
        }
        (None, _) => {
            let file = execution.select_all(TableSource::Function(function.clone()))?;
            Definition::of_columns(Definition::columns_like(file.header()))?
        }
    };
    let position = |column: &ast::Expr| {
        let unknown = || base::error!(NoSuchColumnInTable, "the file has no column `{column}`").at(column.span);
        column.as_dotted_name().and_then(|name| definition.position(&name)).ok_or_else(unknown)
    };
    let listed = if insert.columns.is_empty() {
        definition.ordinary()
    } else {
        insert.columns.iter().map(position).collect::<Result<_>>()?
    };
    let InsertSource::Query { query, format } = &insert.source else {
        return read(execution, &definition, &listed, &insert.source, None);
    };
    let rows = plan(execution, query, format.as_ref(), Some(definition.fields_at(&listed)))?.into_pipe()?;
    if rows.header().len() != listed.len() {
        bail!(
            NumberOfColumnsDoesntMatch,
            "the query gives {} columns, and the file takes {}",
            rows.header().len(),
            listed.len()
        );
    }
    let places = Vec::from_iter(listed.into_iter().map(Some));
    completed(execution, &definition, &places, rows, execution.settings.insert_null_as_default)
}
