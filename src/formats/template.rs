//! The templates of the Template format: text with placeholders such as `${name:CSV}`.

use std::io::Read;

use base::settings::EscapingRule;
use base::{Code, Error, FormatSettings, Result, bail, error};
use column::Field;
use text::Cursor;

const MAX_FILE_BYTES: u64 = 1 << 20;

pub(crate) struct Template {
    /// The text before each placeholder, and that after the last.
    pub literals: Vec<Vec<u8>>,
    pub placeholders: Vec<Placeholder>,
}

pub(crate) struct Placeholder {
    /// Empty for a field that is passed over.
    pub name: String,
    /// Whether the name stood in quotes, so that digits are no position.
    is_quoted: bool,
    pub rule: EscapingRule,
}

impl Template {
    pub fn of_row(settings: &FormatSettings) -> Result<Self> {
        let row =
            Self::load("format_template_row", &settings.format_template_row, &settings.format_template_row_format)?;
        let missing = || {
            let error =
                error!(InvalidTemplateFormat, "the Template format needs a template of a row, with a placeholder");
            error.with_hint("give one, as in SETTINGS format_template_row_format = '${name:Raw}: ${total:CSV}'")
        };
        let row = row.filter(|row| !row.placeholders.is_empty()).ok_or_else(missing)?;
        match row.placeholders.iter().find(|field| field.rule == EscapingRule::None && !field.name.is_empty()) {
            Some(Placeholder { name, .. }) => {
                bail!(InvalidTemplateFormat, "the placeholder `{name}` needs an escaping rule, as in `${{{name}:CSV}}`")
            }
            None => Ok(row),
        }
    }

    /// The template of all that stands around the rows, and the position of `${data}` among its placeholders.
    pub fn of_result(settings: &FormatSettings) -> Result<(Self, usize)> {
        let path = &settings.format_template_resultset;
        let text = &settings.format_template_resultset_format;
        let result =
            Self::load("format_template_resultset", path, text)?.map_or_else(|| Self::parse(b"${data}"), Ok)?;
        let positions = (0..result.placeholders.len()).filter(|&at| result.placeholders[at].name == "data");
        match Vec::from_iter(positions)[..] {
            [data] => Ok((result, data)),
            _ => bail!(InvalidTemplateFormat, "the template of the result must have `${{data}}`, and only once"),
        }
    }

    /// From the file that `setting` names, or from the text of its twin.
    fn load(setting: &str, path: &str, text: &str) -> Result<Option<Self>> {
        let mut bytes = text.as_bytes().to_vec();
        match (path, text) {
            ("", "") => return Ok(None),
            ("", _) => {}
            (_, "") => {
                let read = std::fs::File::open(base::access::locate(path.as_ref())?)
                    .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
                let failed =
                    |cause| Error::io(Code::CannotOpenFile, format_args!("cannot read the template `{path}`"), cause);
                if read.map_err(failed)? as u64 > MAX_FILE_BYTES {
                    bail!(InvalidTemplateFormat, "the template `{path}` is longer than 1 MiB");
                }
            }
            _ => bail!(InvalidTemplateFormat, "`{setting}` and `{setting}_format` cannot both be set"),
        }
        Self::parse(&bytes).map(Some).map_err(|error| error.context(format_args!("in `{setting}`")))
    }

    fn parse(mut text: &[u8]) -> Result<Self> {
        let mut literals = Vec::new();
        let mut placeholders = Vec::new();
        let mut literal = Vec::new();
        while let Some(dollar) = memchr::memchr(b'$', text) {
            literal.extend_from_slice(&text[..dollar]);
            text = match &text[dollar + 1..] {
                [b'$', rest @ ..] => {
                    literal.push(b'$');
                    rest
                }
                [b'{', rest @ ..] => {
                    let (placeholder, rest) = Placeholder::parse(rest)?;
                    placeholders.push(placeholder);
                    literals.push(std::mem::take(&mut literal));
                    rest
                }
                _ => bail!(InvalidTemplateFormat, "a `$` must begin `${{name:rule}}`, or be doubled"),
            };
        }
        literals.push([&literal, text].concat());
        Ok(Self { literals, placeholders })
    }
}

impl Placeholder {
    /// From after its opening brace. Gives the text after the closing one too.
    fn parse(text: &[u8]) -> Result<(Self, &[u8])> {
        let mut cursor = Cursor::new(text);
        let quoted = cursor.quoted(b'`').or_else(|| cursor.quoted(b'"'));
        let is_quoted = quoted.is_some();
        let name = quoted.unwrap_or_else(|| cursor.take_while(|byte| !b":}".contains(&byte)).to_vec());
        let rule = if cursor.accept(b':') { cursor.take_while(|byte| byte != b'}') } else { b"" };
        let Some(rest) = cursor.rest().strip_prefix(b"}") else {
            bail!(InvalidTemplateFormat, "a placeholder is never closed");
        };
        let rule = match &*String::from_utf8_lossy(rule) {
            "" => EscapingRule::None,
            rule => rule.parse().map_err(|known| error!(BadArguments, "an escaping rule is {known}, not `{rule}`"))?,
        };
        Ok((Self { name: String::from_utf8_lossy(&name).into_owned(), is_quoted, rule }, rest))
    }

    /// The position that it gives in place of a name, from 0.
    pub fn position(&self) -> Option<usize> {
        self.name.parse().ok().filter(|_| !self.is_quoted)
    }

    pub fn column(&self, header: &[Field]) -> Result<usize> {
        let by_name = || header.iter().position(|field| field.name == self.name);
        let unknown = || {
            let error = error!(NotFoundColumnInBlock, "the template names `{}`, which is not a column", self.name);
            error.suggest(&self.name, header.iter().map(|field| &field.name))
        };
        self.position().filter(|&position| position < header.len()).or_else(by_name).ok_or_else(unknown)
    }
}
