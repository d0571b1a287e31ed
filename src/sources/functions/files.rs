//! The table functions that read files.

use base::{Result, bail};
use column::Scalar;
use formats::Format;
use table::TableWriter;
use text::ToText;

use super::{Call, Source};
use crate::Lake;
use crate::file::{Container, Input, Origin, ReadOptions};
use crate::output::Export;

/// What to read, and how.
#[derive(Clone)]
pub struct FileCall {
    pub input: Input,
    pub options: ReadOptions,
    /// The columns as they were written. Without any, they are inferred.
    pub structure: Option<String>,
}

impl FileCall {
    fn new(
        input: Input,
        format: Option<&String>,
        structure: Option<&String>,
        compression: Option<&String>,
    ) -> Result<Self> {
        let is_given = |text: &&String| *text != "auto";
        let container = format.filter(|name| name.eq_ignore_ascii_case("SQLite")).map(|_| Container::Sqlite(None));
        let format =
            format.filter(is_given).filter(|_| container.is_none()).map(|name| Format::by_name(name)).transpose()?;
        let options = ReadOptions { format, container, compression: compression.cloned(), ..ReadOptions::default() };
        Ok(Self { input, options, structure: structure.filter(is_given).cloned() })
    }
}

/// `file(path[, format[, structure[, compression]]])`. Any but the first may be `auto`.
pub fn file(call: Call) -> Result<FileCall> {
    match &texts(call.arguments)?[..] {
        [path, rest @ ..] if rest.len() <= 3 => {
            FileCall::new(Input::Path(path.clone()), rest.first(), rest.get(1), rest.get(2))
        }
        _ => bail!(
            NumberOfArgumentsDoesntMatch,
            "file takes a path, and perhaps a format, a structure and a compression"
        ),
    }
}

pub fn file_writer(call: Call) -> Result<Box<dyn TableWriter>> {
    let FileCall { options, structure, .. } = file(call)?;
    let path = call.arguments[0].to_text();
    Ok(Box::new(Export::new(path, options, structure, &call.settings.formats)?))
}

/// `format([format, [structure,]] data)`.
pub fn format(call: Call) -> Result<Source> {
    match call.arguments.split_last().map(|(data, rest)| (data.value.as_bytes(), rest)) {
        Some((Some(data), rest)) if rest.len() <= 2 => {
            let texts = texts(rest)?;
            FileCall::new(Input::Data(Origin::bytes(data.to_vec().into())), texts.first(), texts.get(1), None)
                .map(Source::file)
        }
        Some((None, _)) => bail!(BadArguments, "the data of format must be a string"),
        _ => bail!(NumberOfArgumentsDoesntMatch, "format takes a format, perhaps a structure, and the data"),
    }
}

/// `input([structure])`.
pub fn input(call: Call) -> Result<Source> {
    if call.arguments.len() > 1 {
        bail!(BadArguments, "input takes only a structure");
    }
    Ok(Source::InsertedData(call.arguments.iter().map(Scalar::to_text).find(|text| text != "auto")))
}

/// `sqlite(path, table[, structure])`.
pub fn sqlite(call: Call) -> Result<Source> {
    match &texts(call.arguments)?[..] {
        [path, table, rest @ ..] if rest.len() <= 1 => {
            contained(Container::Sqlite(Some(table.clone())), path, rest.first())
        }
        _ => bail!(NumberOfArgumentsDoesntMatch, "sqlite takes a path, a table and perhaps a structure"),
    }
}

/// `deltaLakeLocal` or `icebergLocal(path[, format[, structure]])`.
pub fn lake(lake: Lake, call: Call) -> Result<Source> {
    match &texts(call.arguments)?[..] {
        [_, format, ..] if format != "auto" && !Format::by_name(format)?.is_parquet() => {
            bail!(NotImplemented, "the files of a lake can be read only if they are Parquet, not {format}")
        }
        [path, rest @ ..] if rest.len() <= 2 => contained(Container::Lake(lake), path, rest.get(1)),
        _ => bail!(
            NumberOfArgumentsDoesntMatch,
            "{} takes a path, and perhaps a format and a structure",
            lake.function()
        ),
    }
}

fn contained(container: Container, path: &str, structure: Option<&String>) -> Result<Source> {
    let mut file = FileCall::new(Input::Path(path.into()), None, structure, None)?;
    file.options.container = Some(container);
    Ok(Source::file(file))
}

fn texts(arguments: &[Scalar]) -> Result<Vec<String>> {
    match arguments.iter().find(|argument| argument.value.as_bytes().is_none()) {
        Some(other) => bail!(BadArguments, "expected a string, not {}", other.to_literal()),
        None => Ok(arguments.iter().map(Scalar::to_text).collect()),
    }
}
