//! The arguments of the table functions `file` and `format`.

use base::{Result, bail};
use column::Scalar;
use formats::Format;

use super::{Input, ReadOptions};

/// What to read, how, and the text of its structure.
type FileCall = (Input, ReadOptions, Option<String>);

/// `file(path[, format[, structure[, compression]]])`. Any but the first may be `auto`.
pub fn file_arguments(arguments: &[Scalar]) -> Result<FileCall> {
    let texts = texts(arguments)?;
    let (path, format, structure, compression) = match &texts[..] {
        [path, rest @ ..] if rest.len() <= 3 => (path, rest.first(), rest.get(1), rest.get(2)),
        _ => bail!(
            NumberOfArgumentsDoesntMatch,
            "file takes a path, and perhaps a format, a structure and a compression"
        ),
    };
    call(Input::Path(path.clone()), format, structure, compression)
}

/// `format([format, [structure,]] data)`.
pub fn format_arguments(arguments: &[Scalar]) -> Result<FileCall> {
    match arguments.split_last().map(|(data, rest)| (data.value.as_bytes(), rest)) {
        Some((Some(data), rest)) if rest.len() <= 2 => {
            let texts = texts(rest)?;
            call(Input::Bytes(data.to_vec().into()), texts.first(), texts.get(1), None)
        }
        Some((None, _)) => bail!(BadArguments, "the data of format must be a string"),
        _ => bail!(NumberOfArgumentsDoesntMatch, "format takes a format, perhaps a structure, and the data"),
    }
}

fn texts(arguments: &[Scalar]) -> Result<Vec<String>> {
    match arguments.iter().find(|argument| argument.value.as_bytes().is_none()) {
        Some(other) => bail!(BadArguments, "expected a string, not {other}"),
        None => Ok(arguments.iter().map(Scalar::to_text).collect()),
    }
}

fn call(
    input: Input,
    format: Option<&String>,
    structure: Option<&String>,
    compression: Option<&String>,
) -> Result<FileCall> {
    let is_given = |text: &&String| *text != "auto";
    let format = format.filter(is_given).map(|name| Format::by_name(name)).transpose()?;
    let options = ReadOptions { format, compression: compression.cloned(), ..ReadOptions::default() };
    Ok((input, options, structure.filter(is_given).cloned()))
}
