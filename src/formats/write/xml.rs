//! XML: one document with the columns' types, the rows, and figures about the query.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use base::FormatSettings;
use column::{Chunk, Column, DataType, Header};
use text::{Printer, Style};

use super::rows::{Layout, RowWriter};
use super::{Encoder, Summary, Writer, written};

pub(super) struct XmlDocument {
    header: Header,
    rows: RowWriter,
    /// `None` if statistics are not wanted.
    started: Option<Instant>,
}

impl XmlDocument {
    pub fn new(header: &Header, settings: &FormatSettings) -> Self {
        let mut rows = element(header, "row", 2);
        rows.prefix = written(|out| {
            out.extend(b"<?xml version='1.0' encoding='UTF-8' ?>\n<result>\n\t<meta>\n\t\t<columns>\n");
            for field in header.iter() {
                out.extend(b"\t\t\t<column>\n\t\t\t\t<name>");
                write_text(field.name.as_bytes(), out);
                out.extend(b"</name>\n\t\t\t\t<type>");
                write_text(field.data_type.to_string().as_bytes(), out);
                out.extend(b"</type>\n\t\t\t</column>\n");
            }
            out.extend(b"\t\t</columns>\n\t</meta>\n\t<data>\n");
        });
        rows.suffix = "\t</data>\n";
        let started = settings.output_format_write_statistics.then(Instant::now);
        Self { header: header.clone(), rows: RowWriter::new(rows), started }
    }
}

impl Writer for XmlDocument {
    fn encoder(&self) -> Option<Arc<dyn Encoder>> {
        self.rows.encoder()
    }

    fn write(&mut self, chunk: &Chunk, out: &mut dyn Write) -> io::Result<()> {
        self.rows.write(chunk, out)
    }

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        self.rows.finish(summary, out)?;
        let mut end = Vec::new();
        if let Some(totals) = &summary.totals {
            element(&self.header, "totals", 1).append_rows(totals, &mut end);
        }
        if let Some(extremes) = &summary.extremes {
            end.extend(b"\t<extremes>\n");
            element(&self.header, "min", 2).append_rows(&extremes.slice(0..1), &mut end);
            element(&self.header, "max", 2).append_rows(&extremes.slice(1..2), &mut end);
            end.extend(b"\t</extremes>\n");
        }
        writeln!(end, "\t<rows>{}</rows>", self.rows.rows)?;
        if let Some(rows) = summary.rows_before_limit {
            writeln!(end, "\t<rows_before_limit_at_least>{rows}</rows_before_limit_at_least>")?;
        }
        if let Some(started) = self.started {
            writeln!(end, "\t<statistics>\n\t\t<elapsed>{}</elapsed>", started.elapsed().as_secs_f64())?;
            writeln!(end, "\t\t<rows_read>{}</rows_read>", summary.rows_read)?;
            writeln!(end, "\t\t<bytes_read>{}</bytes_read>\n\t</statistics>", summary.bytes_read)?;
        }
        end.extend(b"</result>\n");
        out.write_all(&end)
    }
}

/// Each row is an element called `name`, this many tabs deep.
fn element(header: &Header, name: &str, depth: usize) -> Layout {
    let tabs = "\t".repeat(depth);
    let mut literals = Vec::new();
    let mut before = format!("{tabs}<{name}>\n");
    for field in header.iter() {
        let tag = if is_tag(&field.name) { &field.name } else { "field" };
        literals.push(format!("{before}{tabs}\t<{tag}>").into_bytes());
        before = format!("</{tag}>\n");
    }
    Layout::with_labels(header, literals, format!("{before}{tabs}</{name}>\n").into_bytes(), cell)
}

fn is_tag(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

pub(super) fn cell<'a>(data_type: &'a DataType, column: &'a Column) -> Printer<'a> {
    Printer::peel(data_type, column, &br"\N"[..].into(), &|data_type, column| match (data_type, column) {
        (DataType::Array(element), Column::Lists(lists)) => {
            let elements = tagged("elem", cell(element, &lists.values));
            tagged("array", Printer::from_fn(move |row, out| lists.range(row).for_each(|at| elements.print(at, out))))
        }
        (DataType::Map(entry), Column::Lists(lists)) => {
            let entries = tagged("elem", fields(["key", "value"].into_iter(), entry, &lists.values));
            tagged("map", Printer::from_fn(move |row, out| lists.range(row).for_each(|at| entries.print(at, out))))
        }
        (DataType::Tuple(_), _) => tagged("tuple", fields(std::iter::repeat("elem"), data_type, column)),
        _ if data_type.is_mixed() => Printer::mixed(column, cell),
        (DataType::String, Column::Strings(strings)) => Printer::from_fn(|row, out| write_text(strings.get(row), out)),
        (DataType::Number(_) | DataType::BFloat16, _) => Printer::new(data_type, column, Style::Raw),
        _ => {
            let plain = Printer::new(data_type, column, Style::Raw);
            Printer::from_fn(move |row, out| write_text(&plain.text(row), out))
        }
    })
}

fn fields<'a>(tags: impl Iterator<Item = &'static str>, tuple: &'a DataType, column: &'a Column) -> Printer<'a> {
    let fields = tuple.fields().iter().zip(&*column.as_tuples().fields);
    let cells = Vec::from_iter(tags.zip(fields).map(|(tag, (data_type, field))| tagged(tag, cell(data_type, field))));
    Printer::from_fn(move |row, out| cells.iter().for_each(|cell| cell.print(row, out)))
}

fn tagged<'a>(tag: &str, content: Printer<'a>) -> Printer<'a> {
    let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
    Printer::from_fn(move |row, out| {
        out.extend_from_slice(open.as_bytes());
        content.print(row, out);
        out.extend_from_slice(close.as_bytes());
    })
}

/// What no XML document may hold, even escaped, becomes U+FFFD.
fn write_text(text: &[u8], out: &mut Vec<u8>) {
    if text.iter().all(|byte| matches!(byte, b' '..=b'~') && !b"<&>".contains(byte)) {
        return out.extend_from_slice(text);
    }
    for letter in String::from_utf8_lossy(text).chars() {
        let mut buffer = [0; 4];
        let spelled = match letter {
            '<' => "&lt;",
            '&' => "&amp;",
            '>' if out.ends_with(b"]]") => "&gt;",
            // A parser would read it as LF.
            '\r' => "&#13;",
            '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}' => "\u{fffd}",
            _ => letter.encode_utf8(&mut buffer),
        };
        out.extend_from_slice(spelled.as_bytes());
    }
}
