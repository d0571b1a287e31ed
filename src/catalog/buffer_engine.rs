//! The Buffer engine. ClickHouse's holds rows in memory for a while, and loses them if the process dies. This one holds
//! none: an INSERT is committed to the destination before it returns, and a query reads the destination.

use base::{Result, Span, bail};
use syntax::ast;
use text::ToText;

use crate::{Compiler, Key, Stored, TableEngine};

/// The engine's arguments as they are stored: the database and the name of the destination, and then the thresholds,
/// which have no effect.
pub fn arguments(compiler: &Compiler, written: &[ast::Expr]) -> Result<Vec<ast::Expr>> {
    let ([database, table, thresholds @ ..], 9..=12) = (written, written.len()) else {
        bail!(NumberOfArgumentsDoesntMatch, "the engine Buffer takes a database, a table, and from 7 to 10 numbers")
    };
    let name = |argument: &ast::Expr| match argument.as_name() {
        Some(name) => Ok(name.text.clone()),
        None => compiler.planner.constant(argument).map(|value| value.to_text()),
    };
    let database =
        Some(name(database)?).filter(|name| !name.is_empty()).unwrap_or(compiler.transaction.database.into());
    let table = name(table)?;
    if table.is_empty() {
        bail!(BadArguments, "a Buffer without a destination would lose its rows; the engine Null does that");
    }
    let names = [database, table].map(|name| ast::Expr::string(name, Span::default()));
    Ok([&names, thresholds].concat())
}

/// The table that some [`arguments`] name.
pub fn named_table(compiler: &Compiler, arguments: &[ast::Expr]) -> Result<Stored> {
    let [database, table, ..] = arguments else { bail!(CorruptedData, "the engine Buffer has lost its arguments") };
    let key = Key::new(&planner::setting_text(database), &planner::setting_text(table));
    compiler.transaction.owner_of_rows(&key.table_name()).map_err(|error| error.without_span())
}

/// `None` for a table of another engine.
pub fn destination(compiler: &Compiler, table: &Stored) -> Result<Option<Stored>> {
    let mut chain = vec![table.clone()];
    while let Some(last) = chain.last()
        && last.definition.engine()? == Some(TableEngine::Buffer)
    {
        let next = named_table(compiler, last.definition.engine_arguments())?;
        if chain.iter().any(|earlier| earlier.key == next.key) {
            bail!(TooDeepRecursion, "the Buffer `{}` writes to itself", next.key);
        }
        chain.push(next);
    }
    Ok(chain.into_iter().nth(1))
}

/// For each stored column of a Buffer, the column of its destination that takes the values.
pub fn places(buffer: &Stored, destination: &Stored) -> Result<Vec<Option<usize>>> {
    let mut places = Vec::new();
    for field in buffer.definition.stored_fields() {
        let place = destination.definition.position(&field.name);
        if place.is_none_or(|column| destination.definition.default_kind(column) == Some(ast::DefaultKind::Alias)) {
            let (name, key) = (field.name, &destination.key);
            bail!(NoSuchColumnInTable, "the Buffer `{}` has a column `{name}`, which `{key}` would lose", buffer.key);
        }
        places.push(place);
    }
    Ok(places)
}
