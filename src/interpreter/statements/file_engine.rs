//! The engines whose rows are in files outside the data directory. Such a table stands for a call of a table function.

use base::{Result, bail};
use catalog::{Definition, sqlite};
use column::Scalar;
use formats::Format;
use sources::Lake;
use syntax::ast::{self, TableSource};
use text::ToText;

use crate::execution::Execution;

/// The call that a table stands for. The columns come from the file if `schema` has none. A File table without a path
/// keeps its rows in the data directory, as a Log table does.
pub fn function(
    execution: &Execution,
    storage: &ast::Storage,
    schema: &mut ast::Schema,
) -> Result<Option<ast::TableFunction>> {
    let Some(engine) = &storage.engine else { return Ok(None) };
    let name = match &*engine.name.text {
        "File" => "file",
        "DeltaLakeLocal" => Lake::Delta.function(),
        "IcebergLocal" => Lake::Iceberg.function(),
        sqlite::ENGINE => "sqlite",
        "URL" => "url",
        "S3" => "s3",
        "DeltaLake" | "DeltaLakeS3" => "deltaLake",
        "Iceberg" | "IcebergS3" => "iceberg",
        _ => return Ok(None),
    };
    let structure = structure(schema);
    let (headers, others) =
        engine.arguments.iter().cloned().partition::<Vec<_>, _>(|argument| argument.arguments_of("headers").is_some());
    let arguments = match (name, &arguments(execution, &ast::Method { arguments: others, ..engine.clone() })?[..]) {
        ("url" | "s3" | "deltaLake" | "iceberg", all @ [_, after @ ..]) => {
            if storage.partition_by.is_some() {
                bail!(
                    NotImplemented,
                    "a {} table takes no PARTITION BY; INSERT INTO FUNCTION s3(…) does",
                    engine.name.text
                );
            }
            let mut rest = after;
            (name != "url").then(|| sources::take_identity(&mut rest)).transpose()?;
            let [format, compression] =
                [0, 1].map(|position| rest.get(position).map_or("auto", String::as_str).to_owned());
            if rest.len() > 2 {
                bail!(
                    NumberOfArgumentsDoesntMatch,
                    "{} takes an address, and perhaps a format and a compression",
                    engine.name.text
                );
            }
            (format != "auto").then(|| Format::by_name(&format)).transpose()?;
            [&all[..all.len() - rest.len()], &[format, structure, compression]].concat()
        }
        ("file", [format]) => return Format::by_name(format).map(|_| None),
        ("file", [format, path, rest @ ..]) if rest.len() <= 1 => {
            if format != "auto" {
                Format::by_name(format)?;
            }
            vec![absolute(path), format.clone(), structure, rest.first().map_or("auto", String::as_str).into()]
        }
        ("file", _) => bail!(NumberOfArgumentsDoesntMatch, "File takes a format, and perhaps a path and a compression"),
        ("sqlite", [path, table]) => vec![absolute(path), table.clone(), structure],
        ("sqlite", _) => bail!(NumberOfArgumentsDoesntMatch, "SQLite takes a path and a table"),
        (_, [path]) => vec![absolute(path), "auto".into(), structure],
        (_, [path, format]) => vec![absolute(path), format.clone(), structure],
        _ => bail!(NumberOfArgumentsDoesntMatch, "{} takes a path, and perhaps a format", engine.name.text),
    };
    let arguments =
        arguments.into_iter().map(|text| ast::Expr::string(text, engine.name.span)).chain(headers).collect();
    let function = call(name, arguments, storage.settings.clone());
    if schema.columns.is_empty() {
        schema.columns =
            Definition::columns_like(execution.select_all(TableSource::Function(function.clone()))?.header());
    }
    Ok(Some(function))
}

/// The values of an engine's arguments, as text.
pub fn arguments(execution: &Execution, engine: &ast::Method) -> Result<Vec<String>> {
    let function = call(&engine.name.text, engine.arguments.clone(), Vec::new());
    Ok(execution.planner().table_function_arguments(&function)?.iter().map(Scalar::to_text).collect())
}

/// A stored path must mean the same from any working folder.
pub fn absolute(path: &str) -> String {
    match sources::file::Remote::of_address(path) {
        Some(_) => path.into(),
        None => base::access::absolute(path.as_ref()).display().to_string(),
    }
}

fn call(name: &str, arguments: Vec<ast::Expr>, settings: Vec<ast::Setting>) -> ast::TableFunction {
    ast::TableFunction { name: ast::TableName { database: None, table: ast::Name::new(name) }, arguments, settings }
}

fn structure(schema: &ast::Schema) -> String {
    let columns = schema.columns.iter().filter_map(|column| {
        let default = column.default.as_ref().map_or_else(String::new, |default| format!(" DEFAULT {}", default.value));
        Some(format!("{} {}{default}", syntax::backquote(&column.name.text), column.data_type.as_ref()?.text))
    });
    Some(Vec::from_iter(columns).join(", ")).filter(|text| !text.is_empty()).unwrap_or_else(|| "auto".into())
}
