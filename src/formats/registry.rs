//! The table of formats.

use std::path::Path;

use base::{Result, error};

use crate::Compression;
use crate::binary::tagged::Encoding;
use crate::write::Grid;

/// The rows that stand above the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Heading {
    None,
    Names,
    NamesAndTypes,
}

/// How a field of a delimited format protects its special characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Escaping {
    /// Double quotes, as in CSV.
    Quotes,
    /// Backslashes, as in TSV.
    Backslashes,
    None,
}

/// Whether JSON gives values as what they are, or all as strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JsonValues {
    Typed,
    Strings,
}

/// The JSON formats that are one object or array of columns, or of rows with names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Columnar {
    Named,
    Compact,
    WithMetadata,
    NamedRows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Delimited(Escaping, Heading),
    JsonObjects(JsonValues),
    JsonArrays(JsonValues, Heading),
    JsonDocument { values: JsonValues, is_compact: bool },
    JsonColumns(Columnar),
    JsonEvents { values: JsonValues, is_compact: bool },
    PrettyJsonObjects,
    JsonAsString,
    JsonAsObject,
    Values,
    Tskv,
    Lines,
    HeadedLines(Heading),
    Regexp,
    Custom { heading: Heading, ignores_spaces: bool },
    Template { ignores_spaces: bool },
    MySqlDump,
    Form,
    Prometheus,
    Xml,
    Tagged(Encoding),
    Npy,
    Blob,
    One,
    RowBinary(Heading),
    RowBinaryWithDefaults(Heading),
    Native,
    Arrow { is_stream: bool },
    Parquet,
    ParquetMetadata,
    Orc,
    Avro,
    Workbook { can_be_written: bool },
    Pretty { grid: Grid, may_paint: bool, is_one_table: bool },
    Vertical,
    Chart,
    Svg,
    Markdown,
    SqlInsert,
    Null,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Format {
    /// The name, and then its aliases.
    pub names: &'static [&'static str],
    pub extensions: &'static [&'static str],
    pub(crate) family: Family,
}

const fn format(names: &'static [&'static str], extensions: &'static [&'static str], family: Family) -> Format {
    Format { names, extensions, family }
}

#[rustfmt::skip]
static FORMATS: &[Format] = {
    use {Escaping::{Backslashes, Quotes}, Family::*, Heading::{Names, NamesAndTypes}, JsonValues::*};
    &[
        format(&["TabSeparated", "TSV"], &["tsv", "tab"], Delimited(Backslashes, Heading::None)),
        format(&["TabSeparatedWithNames", "TSVWithNames"], &[], Delimited(Backslashes, Names)),
        format(&["TabSeparatedWithNamesAndTypes", "TSVWithNamesAndTypes"], &[], Delimited(Backslashes, NamesAndTypes)),
        format(&["TabSeparatedRaw", "TSVRaw", "Raw"], &[], Delimited(Escaping::None, Heading::None)),
        format(&["TabSeparatedRawWithNames", "TSVRawWithNames", "RawWithNames"], &[], Delimited(Escaping::None, Names)),
        format(&["TabSeparatedRawWithNamesAndTypes", "TSVRawWithNamesAndTypes", "RawWithNamesAndTypes"], &[], Delimited(Escaping::None, NamesAndTypes)),
        format(&["CSV"], &["csv"], Delimited(Quotes, Heading::None)),
        format(&["CSVWithNames"], &[], Delimited(Quotes, Names)),
        format(&["CSVWithNamesAndTypes"], &[], Delimited(Quotes, NamesAndTypes)),
        format(&["JSONEachRow", "JSONLines", "JSONL", "NDJSON"], &["jsonl", "ndjson"], JsonObjects(Typed)),
        format(&["PrettyJSONEachRow", "PrettyJSONLines", "PrettyNDJSON"], &[], PrettyJsonObjects),
        format(&["JSONStringsEachRow"], &[], JsonObjects(Strings)),
        format(&["JSONCompactEachRow"], &[], JsonArrays(Typed, Heading::None)),
        format(&["JSONCompactEachRowWithNames"], &[], JsonArrays(Typed, Names)),
        format(&["JSONCompactEachRowWithNamesAndTypes"], &[], JsonArrays(Typed, NamesAndTypes)),
        format(&["JSONCompactStringsEachRow"], &[], JsonArrays(Strings, Heading::None)),
        format(&["JSONCompactStringsEachRowWithNames"], &[], JsonArrays(Strings, Names)),
        format(&["JSONCompactStringsEachRowWithNamesAndTypes"], &[], JsonArrays(Strings, NamesAndTypes)),
        format(&["JSON"], &["json"], JsonDocument { values: Typed, is_compact: false }),
        format(&["JSONStrings"], &[], JsonDocument { values: Strings, is_compact: false }),
        format(&["JSONCompact"], &[], JsonDocument { values: Typed, is_compact: true }),
        format(&["JSONCompactStrings"], &[], JsonDocument { values: Strings, is_compact: true }),
        format(&["JSONColumns"], &[], JsonColumns(Columnar::Named)),
        format(&["JSONCompactColumns"], &[], JsonColumns(Columnar::Compact)),
        format(&["JSONColumnsWithMetadata"], &[], JsonColumns(Columnar::WithMetadata)),
        format(&["JSONObjectEachRow"], &[], JsonColumns(Columnar::NamedRows)),
        format(&["JSONEachRowWithProgress"], &[], JsonEvents { values: Typed, is_compact: false }),
        format(&["JSONStringsEachRowWithProgress"], &[], JsonEvents { values: Strings, is_compact: false }),
        format(&["JSONCompactEachRowWithProgress"], &[], JsonEvents { values: Typed, is_compact: true }),
        format(&["JSONCompactStringsEachRowWithProgress"], &[], JsonEvents { values: Strings, is_compact: true }),
        format(&["JSONAsString"], &[], JsonAsString),
        format(&["JSONAsObject"], &[], JsonAsObject),
        format(&["Values"], &[], Values),
        format(&["TSKV"], &[], Tskv),
        format(&["LineAsString"], &[], Lines),
        format(&["LineAsStringWithNames"], &[], HeadedLines(Names)),
        format(&["LineAsStringWithNamesAndTypes"], &[], HeadedLines(NamesAndTypes)),
        format(&["Regexp"], &[], Regexp),
        format(&["CustomSeparated"], &[], Custom { heading: Heading::None, ignores_spaces: false }),
        format(&["CustomSeparatedWithNames"], &[], Custom { heading: Names, ignores_spaces: false }),
        format(&["CustomSeparatedWithNamesAndTypes"], &[], Custom { heading: NamesAndTypes, ignores_spaces: false }),
        format(&["CustomSeparatedIgnoreSpaces"], &[], Custom { heading: Heading::None, ignores_spaces: true }),
        format(&["CustomSeparatedIgnoreSpacesWithNames"], &[], Custom { heading: Names, ignores_spaces: true }),
        format(&["CustomSeparatedIgnoreSpacesWithNamesAndTypes"], &[], Custom { heading: NamesAndTypes, ignores_spaces: true }),
        format(&["Template"], &[], Template { ignores_spaces: false }),
        format(&["TemplateIgnoreSpaces"], &[], Template { ignores_spaces: true }),
        format(&["MySQLDump"], &["sql"], MySqlDump),
        format(&["Form"], &[], Form),
        format(&["Prometheus"], &[], Prometheus),
        format(&["XML"], &[], Xml),
        format(&["MsgPack"], &["msgpk", "mpk"], Tagged(Encoding::MsgPack)),
        format(&["BSONEachRow"], &["bson"], Tagged(Encoding::Bson)),
        format(&["Npy"], &[], Npy),
        format(&["RawBLOB"], &[], Blob),
        format(&["One"], &[], One),
        format(&["RowBinary"], &["bin"], RowBinary(Heading::None)),
        format(&["RowBinaryWithNames"], &[], RowBinary(Names)),
        format(&["RowBinaryWithNamesAndTypes"], &[], RowBinary(NamesAndTypes)),
        format(&["RowBinaryWithDefaults"], &[], RowBinaryWithDefaults(Heading::None)),
        format(&["RowBinaryWithNamesAndTypesAndDefaults"], &[], RowBinaryWithDefaults(NamesAndTypes)),
        format(&["Native"], &[], Native),
        format(&["Arrow"], &["feather"], Arrow { is_stream: false }),
        format(&["ArrowStream"], &["arrows"], Arrow { is_stream: true }),
        format(&["Parquet"], &["parquet"], Parquet),
        format(&["ParquetMetadata"], &[], ParquetMetadata),
        format(&["ORC"], &[], Orc),
        format(&["Avro"], &[], Avro),
        format(&["XLSX"], &["xlsm"], Workbook { can_be_written: true }),
        format(&["XLS"], &[], Workbook { can_be_written: false }),
        format(&["XLSB"], &[], Workbook { can_be_written: false }),
        format(&["ODS"], &[], Workbook { can_be_written: false }),
        format(&["Pretty"], &[], Pretty { grid: Grid::Full, may_paint: true, is_one_table: false }),
        format(&["PrettyMonoBlock"], &[], Pretty { grid: Grid::Full, may_paint: true, is_one_table: true }),
        format(&["PrettyNoEscapes"], &[], Pretty { grid: Grid::Full, may_paint: false, is_one_table: false }),
        format(&["PrettyNoEscapesMonoBlock"], &[], Pretty { grid: Grid::Full, may_paint: false, is_one_table: true }),
        format(&["PrettyCompact"], &[], Pretty { grid: Grid::Compact, may_paint: true, is_one_table: false }),
        format(&["PrettyCompactMonoBlock"], &[], Pretty { grid: Grid::Compact, may_paint: true, is_one_table: true }),
        format(&["PrettyCompactNoEscapes"], &[], Pretty { grid: Grid::Compact, may_paint: false, is_one_table: false }),
        format(&["PrettyCompactNoEscapesMonoBlock"], &[], Pretty { grid: Grid::Compact, may_paint: false, is_one_table: true }),
        format(&["PrettySpace"], &[], Pretty { grid: Grid::Space, may_paint: true, is_one_table: false }),
        format(&["PrettySpaceMonoBlock"], &[], Pretty { grid: Grid::Space, may_paint: true, is_one_table: true }),
        format(&["PrettySpaceNoEscapes"], &[], Pretty { grid: Grid::Space, may_paint: false, is_one_table: false }),
        format(&["PrettySpaceNoEscapesMonoBlock"], &[], Pretty { grid: Grid::Space, may_paint: false, is_one_table: true }),
        format(&["Vertical"], &[], Vertical),
        format(&["Chart"], &[], Chart),
        format(&["SVG"], &["svg"], Svg),
        format(&["Markdown", "MD"], &["md"], Markdown),
        format(&["SQLInsert"], &[], SqlInsert),
        format(&["Null"], &[], Null),
    ]
};

impl Format {
    pub fn all() -> &'static [Self] {
        FORMATS
    }

    /// Finds a format by its name or an alias, in any case.
    pub fn by_name(name: &str) -> Result<&'static Self> {
        let unknown = || {
            error!(UnknownFormat, "unknown format `{name}`").suggest(name, FORMATS.iter().flat_map(|known| known.names))
        };
        FORMATS.iter().find(|format| contains(format.names, name)).ok_or_else(unknown)
    }

    /// The format that a file's extension stands for, looking past that of its compression.
    pub fn by_path(path: impl AsRef<Path>) -> Option<&'static Self> {
        let path = path.as_ref();
        let path = if Compression::by_path(path).is_some() { Path::new(path.file_stem()?) } else { path };
        // A `.one` is a notebook of OneNote.
        let extension = path.extension()?.to_str().filter(|extension| !extension.eq_ignore_ascii_case("one"))?;
        let by_extension = FORMATS.iter().find(|format| contains(format.extensions, extension));
        by_extension.or_else(|| FORMATS.iter().find(|format| contains(format.names, extension)))
    }

    /// False if its extension is also given to other files. Many programs call their text or HTML `.xls`.
    pub fn is_extension_reliable(&self) -> bool {
        self.name() != "XLS"
    }

    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    pub fn is_parquet(&self) -> bool {
        self.family == Family::Parquet
    }

    pub fn can_be_read(&self) -> bool {
        !matches!(
            self.family,
            Family::Pretty { .. }
                | Family::Vertical
                | Family::Chart
                | Family::Svg
                | Family::Markdown
                | Family::SqlInsert
                | Family::HeadedLines(_)
                | Family::JsonEvents { .. }
                | Family::Xml
                | Family::Prometheus
                | Family::Null
        )
    }

    pub fn can_be_written(&self) -> bool {
        !matches!(
            self.family,
            Family::One
                | Family::JsonAsString
                | Family::JsonAsObject
                | Family::RowBinaryWithDefaults(_)
                | Family::Workbook { can_be_written: false }
                | Family::Regexp
                | Family::MySqlDump
                | Family::Form
                | Family::ParquetMetadata
                | Family::Custom { ignores_spaces: true, .. }
                | Family::Template { ignores_spaces: true }
        )
    }

    /// Whether it can tell how many rows there were before a LIMIT.
    pub fn tells_rows_before_limit(&self) -> bool {
        matches!(
            self.family,
            Family::JsonDocument { .. }
                | Family::JsonColumns(Columnar::WithMetadata)
                | Family::JsonEvents { .. }
                | Family::Xml
                | Family::Template { .. }
        )
    }

    pub fn is_tab_separated(&self) -> bool {
        matches!(self.family, Family::Delimited(Escaping::Backslashes | Escaping::None, _))
    }

    /// Whether the bytes would garble a terminal.
    pub fn is_binary(&self) -> bool {
        matches!(
            self.family,
            Family::Parquet
                | Family::ParquetMetadata
                | Family::Orc
                | Family::RowBinary(_)
                | Family::RowBinaryWithDefaults(_)
                | Family::Native
                | Family::Tagged(_)
                | Family::Npy
                | Family::Workbook { .. }
                | Family::Avro
                | Family::Arrow { .. }
        )
    }

    /// Whether it is text in which a row begins on a new line, or may.
    pub fn is_lines(&self) -> bool {
        !self.is_binary() && !matches!(self.family, Family::Blob | Family::Null)
    }

    /// Whether a whole row can end in this byte. A file that ends otherwise was cut short.
    pub fn may_end_in(&self, byte: u8) -> bool {
        let is_json =
            matches!(self.family, Family::JsonObjects(_) | Family::PrettyJsonObjects | Family::JsonArrays(..));
        !is_json || byte.is_ascii_whitespace() || b"}]".contains(&byte)
    }

    /// The value of HTTP's `Content-Type`.
    pub fn media_type(&self) -> &'static str {
        match self.family {
            Family::Delimited(Escaping::Quotes, Heading::None) => "text/csv; charset=UTF-8; header=absent",
            Family::Delimited(Escaping::Quotes, _) => "text/csv; charset=UTF-8; header=present",
            Family::Delimited(..) => "text/tab-separated-values; charset=UTF-8",
            Family::JsonDocument { .. } | Family::JsonColumns(_) => "application/json; charset=UTF-8",
            Family::JsonObjects(_) | Family::JsonArrays(..) | Family::JsonEvents { .. } => {
                "application/x-ndjson; charset=UTF-8"
            }
            Family::Xml => "application/xml; charset=UTF-8",
            Family::Svg => "image/svg+xml",
            Family::Markdown => "text/markdown; charset=UTF-8",
            _ if self.is_binary() => "application/octet-stream",
            _ => "text/plain; charset=UTF-8",
        }
    }

    /// Whether it can use colours, and then lets no other escape sequence through.
    pub fn may_paint(&self) -> bool {
        matches!(self.family, Family::Pretty { may_paint: true, .. } | Family::Vertical | Family::Chart)
    }

    /// Whether its reader must be given an input that waits, and never says `WouldBlock`.
    pub fn needs_blocking_input(&self) -> bool {
        self.is_binary() || matches!(self.family, Family::JsonColumns(_))
    }

    /// Whether a file stays sound when a second output is added to its end.
    pub fn can_append(&self) -> bool {
        !matches!(
            self.family,
            Family::Parquet
                | Family::Orc
                | Family::Avro
                | Family::Arrow { .. }
                | Family::JsonDocument { .. }
                | Family::Xml
                | Family::Svg
                | Family::Template { .. }
                | Family::Npy
                | Family::Workbook { .. }
                | Family::JsonColumns(_)
        )
    }

    /// The format in which to add rows to a file that has its heading already.
    pub fn without_heading(&'static self) -> &'static Self {
        let family = match self.family {
            Family::Delimited(escaping, _) => Family::Delimited(escaping, Heading::None),
            Family::JsonArrays(values, _) => Family::JsonArrays(values, Heading::None),
            Family::RowBinary(_) => Family::RowBinary(Heading::None),
            Family::HeadedLines(_) => Family::Lines,
            Family::Custom { ignores_spaces, .. } => Family::Custom { heading: Heading::None, ignores_spaces },
            other => other,
        };
        FORMATS.iter().find(|format| format.family == family).unwrap_or(self)
    }
}

fn contains(names: &[&str], name: &str) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_formats_by_name_and_path() {
        assert_eq!(Format::by_name("tsvraw").unwrap().name(), "TabSeparatedRaw");
        assert_eq!(Format::by_name("Parqet").unwrap_err().hint(), Some("did you mean `Parquet`?"));
        let names = ["a.b/c.CSV.gz", "x.ndjson", "x.gz", "csv"].map(|path| Format::by_path(path).map(Format::name));
        assert_eq!(names, [Some("CSV"), Some("JSONEachRow"), None, None]);
    }
}
