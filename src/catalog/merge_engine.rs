//! The Merge engine and `merge()`, which read all the tables whose names match a pattern as one UNION ALL.

use base::{Result, Span, bail};
use column::time::Zone;
use column::{DataType, Field, common_type};
use planner::Relation;
use syntax::ast::{self, DefaultKind, TableSource};
use text::ToText;

use crate::Compiler;
use crate::open::sample_factor;
use crate::{Definition, Key, Read, Stored, TableEngine, expect_database};

fn text(value: &str) -> ast::Expr {
    ast::Expr::string(value, Span::default())
}

fn call(name: &str, arguments: impl Into<Vec<ast::Expr>>) -> ast::Expr {
    ast::Expr::call(name, arguments.into(), Span::default())
}

/// The engine's arguments as they are stored: a database, or `REGEXP` of a pattern for several, and a pattern.
pub fn merge_arguments(compiler: &Compiler, written: &[ast::Expr]) -> Result<Vec<ast::Expr>> {
    let constant = |argument: &ast::Expr| match argument.as_name() {
        Some(name) => Ok(text(&name.text)),
        None => compiler.planner.constant(argument).map(|value| text(&value.to_text())),
    };
    let [database, tables] = written else {
        bail!(NumberOfArgumentsDoesntMatch, "the engine Merge takes a database and a regular expression")
    };
    let database = match database.as_call().filter(|call| call.name.text.eq_ignore_ascii_case("REGEXP")) {
        Some(ast::Call { arguments, .. }) if let [pattern] = &arguments[..] => call("REGEXP", [constant(pattern)?]),
        _ => Some(constant(database)?).filter(|name| *name != text("")).unwrap_or(text(compiler.transaction.database)),
    };
    Ok(vec![database, constant(tables)?])
}

/// The tables that some [arguments](merge_arguments) match, except `own`.
pub fn matching_tables(compiler: &Compiler, arguments: &[ast::Expr], own: Option<&Key>) -> Result<Vec<Stored>> {
    let [databases, tables] = arguments else { bail!(CorruptedData, "the engine Merge has lost its arguments") };
    let manifest = compiler.transaction.manifest()?;
    let matches = |name: &str, pattern: &ast::Expr| {
        compiler.planner.constant(&call("match", [text(name), pattern.clone()])).map(|found| found.value.is_true())
    };
    let named = Some(planner::setting_text(databases)).filter(|name| !name.is_empty());
    let named = named.unwrap_or(compiler.transaction.database.into());
    let pattern = databases.arguments_of("REGEXP");
    if pattern.is_none() {
        expect_database(manifest, &named)?;
    }
    compiler.transaction.note(Read::Listing);
    let is_in_database = |database: &str| match pattern {
        Some([pattern]) => matches(database, pattern),
        _ => Ok(database == named),
    };
    let is_wanted = |key: &Key| -> Result<bool> {
        Ok(is_in_database(&key.database)? && own != Some(key) && matches(&key.name, tables)?)
    };
    let mut found = Vec::new();
    for key in manifest.listings().map(|((database, name), _)| Key::new(database, name)) {
        if is_wanted(&key)? {
            found.extend(compiler.transaction.find(&key)?);
        }
    }
    for database in manifest.databases.keys() {
        if is_in_database(database)? {
            found.extend(crate::sqlite::tables_of(compiler, database, is_wanted)?);
        }
    }
    Ok(found)
}

/// A Buffer is read as a Merge of its destination alone. `None` for a table of any other engine.
pub fn merged_tables(compiler: &Compiler, table: &Stored) -> Result<Option<Vec<Stored>>> {
    if table.definition.engine()? == Some(TableEngine::Buffer) {
        return Ok(crate::buffer_engine::destination(compiler, table)?.map(|destination| vec![destination]));
    }
    let is_merge = table.definition.engine()? == Some(TableEngine::Merge);
    is_merge.then(|| matching_tables(compiler, table.definition.engine_arguments(), Some(&table.key))).transpose()
}

/// The tables that `merge(database, pattern)` reads.
pub fn tables_of_function(compiler: &Compiler, database: &str, pattern: &str) -> Result<Vec<Stored>> {
    matching_tables(compiler, &[text(database), text(pattern)], None)
}

pub fn open_function(compiler: &Compiler, database: &str, pattern: &str, is_final: bool) -> Result<Relation> {
    let tables = tables_of_function(compiler, database, pattern)?;
    union(&Definition::of_columns(Definition::columns_of_all(&tables)?)?, &tables, is_final)
}

impl Definition {
    /// Every column that one of the tables has, in a type that holds the values of all.
    pub fn columns_of_all(tables: &[Stored]) -> Result<Vec<ast::ColumnDefinition>> {
        if tables.is_empty() {
            bail!(CannotExtractTableStructure, "no table's name matches, so there are no columns to take");
        }
        let mut fields = Vec::<Field>::new();
        let mut defaults = Vec::new();
        for Stored { definition, .. } in tables {
            for (field, column) in definition.fields.iter().zip(&definition.schema.columns) {
                if let Some(known) = fields.iter_mut().find(|known| known.name == field.name) {
                    known.data_type = common_type([&known.data_type, &field.data_type])?;
                } else {
                    fields.push(field.clone());
                    defaults.push(column.default.clone());
                }
            }
        }
        let columns = Self::columns_like(&fields).into_iter().zip(defaults);
        Ok(columns.map(|(column, default)| ast::ColumnDefinition { default, ..column }).collect())
    }
}

/// The rows of all `tables`, with the columns of `definition` and then the virtual ones.
pub(crate) fn union(definition: &Definition, tables: &[Stored], is_final: bool) -> Result<Relation> {
    let declared =
        (0..definition.fields.len()).filter(|&column| definition.default_kind(column) != Some(DefaultKind::Ephemeral));
    let declared = Vec::from_iter(declared);
    let ordinary = definition.ordinary();
    let name = DataType::String.low_cardinality();
    let virtuals = [Field::new("_database", name.clone()), Field::new("_table", name), sample_factor().0];
    let mut columns = definition.fields_at(&declared);
    columns.extend(virtuals.into_iter().filter(|field| definition.position(&field.name).is_none()));

    let select = |table: Option<&Stored>| {
        let column = |field: &Field| {
            let typed = call("_CAST", [value(definition, table, field), text(&field.data_type.to_string())]);
            ast::Expr { alias: Some(ast::Name::new(&field.name)), ..typed }
        };
        let mut select = ast::Select { columns: columns.iter().map(column).collect(), ..ast::Select::default() };
        match table {
            Some(Stored { key, definition, .. }) => {
                let mut first = ast::TableExpr::new(TableSource::Table(key.table_name()), Span::default());
                first.is_final = is_final && !definition.family().0.is_empty();
                select.from = Some(ast::FromClause { first, steps: Vec::new() });
            }
            None => select.filter = Some(ast::Expr::literal(ast::Literal::Bool(false), Span::default())),
        }
        ast::Query::from(select)
    };
    let query = match tables {
        [] | [_] => select(tables.first()),
        _ => ast::Query::SetOperation(Box::new(ast::SetOperation {
            operator: ast::SetOperator::Union,
            quantifier: Some(ast::SetQuantifier::All),
            operands: tables.iter().map(Some).map(select).collect(),
            span: Span::default(),
        })),
    };
    let is_hidden = |&position: &usize| declared.get(position).is_none_or(|column| !ordinary.contains(column));
    Ok(Relation::View { query, hidden: (0..columns.len()).filter(is_hidden).collect(), columns, zone: Zone::SESSION })
}

/// What one table gives for a column. One that it lacks takes its default.
fn value(definition: &Definition, table: Option<&Stored>, field: &Field) -> ast::Expr {
    let declared = definition.position(&field.name).map(|column| &definition.schema.columns[column]);
    match (table, declared, &*field.name) {
        (Some(table), ..) if table.definition.position(&field.name).is_some() => {
            ast::Expr::identifier(ast::Name::new(&field.name))
        }
        (_, Some(ast::ColumnDefinition { default: Some(default), .. }), _) => default.value.clone(),
        (Some(table), None, "_database") => text(&table.key.database),
        (Some(table), None, "_table") => text(&table.key.name),
        (_, None, "_sample_factor") => sample_factor().1,
        _ => call("defaultValueOfTypeName", [text(&field.data_type.to_string())]),
    }
}
