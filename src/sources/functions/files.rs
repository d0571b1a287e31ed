//! The table functions that read files.

use base::{Result, bail};
use column::{DataType, Scalar, Value};
use formats::Format;
use granula_io::web::{Identity, Remote};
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

pub fn writer(FileCall { options, structure, .. }: FileCall, call: Call) -> Result<Box<dyn TableWriter>> {
    let path = call.arguments[0].to_text();
    Ok(Box::new(Export::new(path, options, structure, &call.settings.formats)?))
}

/// `url(address[, format[, structure[, compression]]][, headers(name = value, …)])`.
pub fn url(call: Call) -> Result<Source> {
    let (maps, arguments): (Vec<_>, Vec<_>) =
        call.arguments.iter().cloned().partition(|argument| matches!(argument.data_type, DataType::Map(_)));
    let mut headers = Vec::new();
    for entry in maps.iter().flat_map(|map| if let Value::List(entries) = &map.value { &entries[..] } else { &[] }) {
        match entry {
            Value::Tuple(pair) if let [Value::Bytes(name), Value::Bytes(value)] = &pair[..] => {
                headers.push((String::from_utf8_lossy(name).into(), String::from_utf8_lossy(value).into()));
            }
            _ => bail!(BadArguments, "the name and the value of a header must be strings"),
        }
    }
    match &texts(&arguments)?[..] {
        [address, rest @ ..] if rest.len() <= 3 => {
            let mut file = FileCall::new(Input::Path(address.clone()), rest.first(), rest.get(1), rest.get(2))?;
            file.options.remote = Remote::of_address(address).filter(|remote| matches!(remote, Remote::Bucket(_)));
            file.options.remote.get_or_insert(Remote::Site(headers));
            Ok(Source::file(file))
        }
        _ => bail!(
            NumberOfArgumentsDoesntMatch,
            "url takes an address, and perhaps a format, a structure, a compression and headers"
        ),
    }
}

/// Whether an argument of `s3` is its format, which ends the credentials.
pub(crate) fn is_format(text: &str) -> bool {
    text == "auto" || Format::by_name(text).is_ok()
}

/// Takes the credentials from the front of the arguments that follow an address in S3.
pub fn take_identity(arguments: &mut &[String]) -> Result<Identity> {
    let (identity, rest) = match *arguments {
        [word, rest @ ..] if word.eq_ignore_ascii_case("NOSIGN") => (Identity::Anonymous, rest),
        [id, secret, rest @ ..] if !is_format(id) => {
            let session_token = rest.first().filter(|text| !is_format(text)).cloned();
            // A token has hundreds of letters.
            if let Some(word) =
                session_token.as_ref().filter(|text| text.len() < 32 && text.starts_with(char::is_uppercase))
            {
                Format::by_name(word)?;
            }
            let rest = &rest[usize::from(session_token.is_some())..];
            match id.is_empty() {
                true => (Identity::OfEnvironment, rest),
                false => (Identity::Key { id: id.clone(), secret: secret.clone(), session_token }, rest),
            }
        }
        rest => (Identity::OfEnvironment, rest),
    };
    *arguments = rest;
    Ok(identity)
}

/// `s3(address[, NOSIGN | key, secret[, token]][, format[, structure[, compression]]])`.
pub fn s3(call: Call) -> Result<FileCall> {
    let texts = texts(call.arguments)?;
    let mut rest = texts.get(1..).unwrap_or_default();
    let identity = take_identity(&mut rest)?;
    let Some(address) = texts.first().filter(|_| rest.len() <= 3) else {
        bail!(
            NumberOfArgumentsDoesntMatch,
            "s3 takes an address, and perhaps a key and its secret, a format, a structure and a compression"
        );
    };
    let mut file = FileCall::new(Input::Path(address.clone()), rest.first(), rest.get(1), rest.get(2))?;
    file.options.remote = Some(Remote::Bucket(identity));
    Ok(file)
}

/// `deltaLake` or `iceberg`, with the arguments of `s3`.
pub fn lake_in_s3(lake: Lake, call: Call) -> Result<Source> {
    let mut file = s3(call)?;
    if let Some(format) = file.options.format.take().filter(|format| !format.is_parquet()) {
        bail!(NotImplemented, "the files of a lake can be read only if they are Parquet, not {}", format.name());
    }
    file.options.container = Some(Container::Lake(lake));
    Ok(Source::file(file))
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

pub(super) fn texts(arguments: &[Scalar]) -> Result<Vec<String>> {
    match arguments.iter().find(|argument| argument.value.as_bytes().is_none()) {
        Some(other) => bail!(BadArguments, "expected a string, not {}", other.to_literal()),
        None => Ok(arguments.iter().map(Scalar::to_text).collect()),
    }
}
