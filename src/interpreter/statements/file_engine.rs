//! `ENGINE = File(format[, path[, compression]])`.

use base::{Result, bail};
use column::Scalar;
use formats::Format;
use syntax::ast::{self, TableSource};

use crate::catalog::Definition;
use crate::execution::Execution;

/// The call of `file` that a table with a path stands for. The columns come from the file if `schema` has none.
/// A table without a path keeps its rows in the data directory, as a Log table does.
pub fn function(
    execution: &Execution,
    storage: &ast::Storage,
    schema: &mut ast::Schema,
) -> Result<Option<ast::TableFunction>> {
    let Some(engine) = storage.engine.as_ref().filter(|engine| engine.name.text == "File") else { return Ok(None) };
    let name = ast::TableName { database: None, table: ast::Name::new("file") };
    let mut function =
        ast::TableFunction { name, arguments: engine.arguments.clone(), settings: storage.settings.clone() };
    let arguments =
        Vec::from_iter(execution.planner().table_function_arguments(&function)?.iter().map(Scalar::to_text));
    let (format, path, compression) = match &arguments[..] {
        [format] => return Format::by_name(format).map(|_| None),
        [format, path, rest @ ..] if rest.len() <= 1 => (format, path, rest.first().map_or("auto", String::as_str)),
        _ => bail!(NumberOfArgumentsDoesntMatch, "File takes a format, and perhaps a path and a compression"),
    };
    if format != "auto" {
        Format::by_name(format)?;
    }
    let path = std::path::absolute(path).map_or(path.clone(), |path| path.display().to_string());
    let columns = schema.columns.iter().filter_map(|column| {
        let default = column.default.as_ref().map_or_else(String::new, |default| format!(" DEFAULT {}", default.value));
        Some(format!("{} {}{default}", syntax::backquote(&column.name.text), column.data_type.as_ref()?.text))
    });
    let structure =
        Some(Vec::from_iter(columns).join(", ")).filter(|text| !text.is_empty()).unwrap_or_else(|| "auto".into());
    function.arguments = [&path, format, &structure, compression]
        .map(|text| ast::Expr::string(text.to_owned(), engine.name.span))
        .into();
    if schema.columns.is_empty() {
        schema.columns =
            Definition::columns_like(execution.select_all(TableSource::Function(function.clone()))?.header());
    }
    Ok(Some(function))
}
