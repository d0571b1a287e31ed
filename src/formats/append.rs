//! Adding rows to a file that has some: they follow its layout, or are refused.

use std::io::{self, Cursor, Read, Write};
use std::sync::Arc;

use base::{FormatSettings, Result, bail};
use column::{Chunk, Field, Header, common_type};

use crate::read::Input;
use crate::registry::{Escaping, Family, Heading};
use crate::write::csv_columns;
use crate::{
    Compression, DelimitedLayout, Encoder, Format, FormatChoice, OpenOptions, Summary, Writer, in_declared_case,
    read_failure,
};

/// How much of a file tells its kind and its line ends, and how many rows tell its layout.
const HEAD_BYTES: u64 = 64 << 10;
const SAMPLED_ROWS: u64 = 1000;

/// How to write rows that go on from those of a file.
#[derive(PartialEq, Eq)]
pub struct Continuation {
    format: &'static Format,
    delimiter: u8,
    pub is_crlf: bool,
    /// For each column of the file, the position of the new rows' column.
    order: Vec<usize>,
}

impl Continuation {
    /// For a file that was written just as these rows would be.
    pub fn plain(format: &'static Format, header: &Header, settings: &FormatSettings) -> Self {
        let is_crlf = match format.is_tab_separated() {
            true => settings.output_format_tsv_crlf_end_of_line,
            false => settings.output_format_csv_crlf_end_of_line,
        };
        let delimiter = settings.format_csv_delimiter.unwrap_or(b',');
        Self { format: format.without_heading(), delimiter, is_crlf, order: (0..header.len()).collect() }
    }

    /// Looks at the start of `existing`, which is decompressed. `is_declared` says that whoever reads the file is told
    /// the columns of `header`, and does not infer them.
    pub fn of(
        mut existing: Input,
        name: &str,
        format: &'static Format,
        header: &Header,
        is_declared: bool,
        settings: &FormatSettings,
    ) -> Result<Self> {
        if !format.can_append() {
            bail!(CannotAppendToFile, "a file in the format {} cannot be appended to", format.name());
        }
        if matches!(format.family, Family::Custom { .. }) && !has_plain_lines(settings) {
            bail!(
                CannotAppendToFile,
                "{} can be appended to only where each row is a line and nothing else is",
                format.name()
            );
        }
        let mut head = Vec::new();
        existing.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|cause| read_failure(name, cause))?;
        if let Some(what) = obstacle(format, &head) {
            bail!(CannotAppendToFile, "{name} is {what}, so {} cannot be appended to it", format.name());
        }
        if format.is_lines()
            && crate::text::stated_encoding(settings)?.is_some_and(|stated| stated != encoding_rs::UTF_8)
        {
            bail!(CannotAppendToFile, "input_format_encoding says that {name} is not UTF-8, and the new rows would be");
        }
        // Without their types, the names are all that can be checked.
        if format.family == Family::RowBinary(Heading::Names)
            && format.to_bytes(header, &[], settings)?.iter().zip(&head).any(|(new, old)| new != old)
        {
            bail!(CannotAppendToFile, "the columns of {name} have other names than the new rows");
        }
        let mut continuation = Self::plain(format, header, settings);
        let is_positional = matches!(
            format.family,
            Family::Delimited(..)
                | Family::JsonArrays(..)
                | Family::Custom { .. }
                | Family::Native
                | Family::RowBinary(Heading::NamesAndTypes)
        );
        if !is_positional || head.trim_ascii().is_empty() {
            return Ok(continuation);
        }
        let sampling =
            FormatSettings { input_format_max_rows_to_read_for_schema_inference: SAMPLED_ROWS, ..settings.clone() };
        let is_delimited = matches!(format.family, Family::Delimited(..));
        let options = OpenOptions {
            structure: (is_declared && is_delimited).then_some(header),
            format_choice: if is_declared { FormatChoice::Named } else { FormatChoice::ByExtension },
            ..OpenOptions::saved(name, &sampling)
        };
        let is_crlf = head.split(|&byte| byte == b'\n').rev().nth(1).is_some_and(|line| line.ends_with(b"\r"));
        let schema = format.open(Box::new(Cursor::new(head).chain(existing)), options);
        let schema = schema.map_err(|error| error.context("nothing is appended to a file that cannot be read"))?;
        match schema.delimited_layout() {
            Some(layout) => continuation.follow(layout, name, header, is_crlf)?,
            None if schema.header().len() != header.len() => {
                return Err(other_width(name, schema.header().len(), header.len()));
            }
            None if format.is_binary() && schema.header() != header => {
                bail!(CannotAppendToFile, "the columns of {name} have other names or types than the new rows")
            }
            None if let Family::JsonArrays(_, heading) | Family::Custom { heading, .. } = format.family
                && heading != Heading::None =>
            {
                let names = Vec::from_iter(schema.header().iter().map(|field| field.name.clone()));
                continuation.match_names(&names, false, name, header, header)?;
            }
            None => {}
        }
        if let Family::Delimited(_, Heading::NamesAndTypes) | Family::JsonArrays(_, Heading::NamesAndTypes) =
            format.family
        {
            for (Field { name: column, data_type }, &given) in schema.header().iter().zip(&continuation.order) {
                let given = &header[given].data_type;
                let holds = common_type([data_type, given]).is_ok_and(|common| common.plain() == data_type.plain());
                if !holds && options.structure.is_none() && !data_type.is_string() {
                    bail!(
                        CannotAppendToFile,
                        "{name} says that `{column}` is {data_type}, and the new rows have {given}"
                    );
                }
            }
        }
        Ok(continuation)
    }

    fn follow(&mut self, layout: &DelimitedLayout, name: &str, header: &Header, is_crlf: bool) -> Result<()> {
        let has_fractions =
            header.iter().any(|field| field.data_type.holds(&|part| part.is_float() || part.is_decimal()));
        let unwritable = match layout {
            DelimitedLayout { is_rewritten: true, .. } => {
                Some("ends its lines with CR alone, has quotes behind backslashes or lines its columns up with spaces")
            }
            DelimitedLayout { has_footer: true, .. } => Some("ends in a total or in notes"),
            DelimitedLayout { has_final_delimiters: true, .. } => Some("ends its rows with a delimiter"),
            DelimitedLayout { has_decimal_commas: true, .. } if has_fractions => Some("has decimal commas"),
            DelimitedLayout { escaping: Escaping::None, .. }
                if self.format.family != Family::Delimited(Escaping::None, Heading::None) =>
            {
                Some("has backslashes that are no escapes")
            }
            _ => None,
        };
        if let Some(trait_of_file) = unwritable {
            bail!(CannotAppendToFile, "{name} {trait_of_file}, and the new rows would not");
        }
        if layout.escaping == Escaping::Quotes {
            self.format = Format::by_name("CSV")?;
            self.delimiter = layout.delimiter;
        }
        self.is_crlf = is_crlf;

        let is_split = layout.escaping == Escaping::Quotes;
        let fields = Vec::from_iter(
            header.iter().flat_map(|field| if is_split { csv_columns(field) } else { vec![field.clone()] }),
        );
        if let Some(width) = layout.width.filter(|&width| width != fields.len()) {
            return Err(other_width(name, width, fields.len()));
        }
        self.match_names(&layout.names, layout.are_names_guessed, name, header, &fields)
    }

    /// Columns go by position, unless the `names` of the file say otherwise. `fields` are what `header` is written as.
    fn match_names(
        &mut self,
        names: &[String],
        are_guessed: bool,
        name: &str,
        header: &Header,
        fields: &[Field],
    ) -> Result<()> {
        let named = |name: &String| fields.iter().position(|field| field.name == *name);
        let positions = Vec::from_iter(in_declared_case(names, fields).iter().map(named));
        if positions.iter().enumerate().all(|(column, position)| position.is_none_or(|position| position == column)) {
            return Ok(());
        }
        let is_permutation =
            (0..header.len()).all(|column| positions.contains(&Some(column))) && positions.len() == header.len();
        if are_guessed && !is_permutation {
            return Ok(());
        } else if are_guessed {
            bail!(
                CannotAppendToFile,
                "the first row of {name} is either data or a header with the columns in another order"
            );
        } else if !is_permutation {
            bail!(
                CannotAppendToFile,
                "{name} has the columns {}, and the new rows have some of them in other places",
                names.join(", ")
            );
        }
        self.order = positions.into_iter().flatten().collect();
        Ok(())
    }

    pub fn writer(&self, header: &Header, settings: &FormatSettings) -> Result<Box<dyn Writer>> {
        let settings = FormatSettings {
            format_csv_delimiter: Some(self.delimiter),
            output_format_csv_crlf_end_of_line: self.is_crlf,
            output_format_tsv_crlf_end_of_line: self.is_crlf,
            ..settings.clone()
        };
        let fields = self.order.iter().map(|&column| Field::clone(&header[column]));
        let writer = self.format.writer(&fields.collect(), &settings)?;
        Ok(if self.order.is_sorted() { writer } else { Box::new(Reordered(writer, self.order.clone())) })
    }
}

/// Whether CustomSeparated has nothing around or between its rows, and ends each with its line.
fn has_plain_lines(settings: &FormatSettings) -> bool {
    settings.format_custom_row_after_delimiter.ends_with('\n')
        && settings.format_custom_row_between_delimiter.is_empty()
        && settings.format_custom_result_before_delimiter.is_empty()
        && settings.format_custom_result_after_delimiter.is_empty()
}

fn other_width(name: &str, found: usize, given: usize) -> base::Error {
    base::error!(CannotAppendToFile, "{name} has {found} columns, and the new rows have {given}")
}

/// What a file is, if rows in this format cannot follow its bytes.
fn obstacle(format: &Format, head: &[u8]) -> Option<&'static str> {
    let is_json_objects = matches!(format.family, Family::JsonObjects(_) | Family::PrettyJsonObjects);
    let text = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start();
    match Format::by_content(head) {
        // Binary rows may begin with any bytes, but hardly with the long mark of a format that has an end.
        found if !format.is_lines() => {
            let has_end = matches!(found.family, Family::Parquet | Family::Avro | Family::Arrow { is_stream: false });
            (has_end && format.is_binary()).then(|| found.name())
        }
        _ if Compression::by_content(head).is_some() => Some("compressed"),
        _ if head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff") => Some("in UTF-16"),
        _ if is_json_objects && text.starts_with(b"[") => Some("one JSON array"),
        _ if is_json_objects && is_json_document(text) => Some("one JSON document"),
        _ if is_json_objects && text.first().is_some_and(|&first| first != b'{') => Some("no JSON"),
        _ if matches!(format.family, Family::Delimited(Escaping::Quotes, _)) && text.starts_with(b"{\"") => {
            Some("JSON")
        }
        found if found.is_binary() || matches!(found.family, Family::Workbook { .. }) => Some(found.name()),
        _ => None,
    }
}

/// Whether it begins as the JSON format does, whose reader stops at the end of its `data`.
fn is_json_document(text: &[u8]) -> bool {
    let squeezed = Vec::from_iter(text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(16));
    squeezed.starts_with(br#"{"meta":[{"name""#)
}

/// Gives a writer or an encoder the columns in another order.
struct Reordered<T>(T, Vec<usize>);

impl<T> Reordered<T> {
    fn reorder(&self, chunk: &Chunk) -> Chunk {
        Chunk::new(chunk.select(&self.1), chunk.rows)
    }
}

impl Encoder for Reordered<Arc<dyn Encoder>> {
    fn append(&self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        self.0.append(&self.reorder(chunk), out)
    }
}

/// The writers of rows of text all have an encoder, so their own chunks are bytes already.
impl Writer for Reordered<Box<dyn Writer>> {
    fn encoder(&self) -> Option<Arc<dyn Encoder>> {
        Some(Arc::new(Reordered(self.0.encoder()?, self.1.clone())))
    }

    fn write(&mut self, chunk: &Chunk, out: &mut dyn Write) -> io::Result<()> {
        self.0.write(chunk, out)
    }

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let [totals, extremes] =
            [&summary.totals, &summary.extremes].map(|rows| rows.as_ref().map(|rows| self.reorder(rows)));
        self.0.finish(&Summary { totals, extremes, ..summary.clone() }, out)
    }
}
