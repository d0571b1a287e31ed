//! A result as a table that fits the terminal. Only its first and last rows are kept, however long it is.

mod description;
mod fit;
mod summary;

use std::io::{self, Write};

use base::FormatSettings;
use base::readable::{digits, harmless, shortened};
use column::{Chunk, Column, DataType, Field, Header};
use comfy_table::{Attribute, Cell, CellAlignment, ContentLineStyle, LineStyle, TableStyle};
pub use description::Description;
use fit::WidthRange;
use formats::{Summary, Writer};
pub use summary::DataSummary;
use text::{JsonSpelling, Printer, Style};
use unicode_width::UnicodeWidthStr;

use crate::style::{dimmed, has_colour};

/// Text is cut to make more columns fit, but not to less than this width.
const MIN_TEXT_WIDTH: usize = 14;
/// How tall a result may get by being drawn in several parts.
const MAX_LINES: usize = 60;
/// The lines of a table besides its rows: three rules, the names and the types.
const FRAME_LINES: usize = 5;
/// No cell is wider, even in a pager.
const MAX_CELL_WIDTH: usize = 1000;

const LOOK: TableStyle = TableStyle::new()
    .top_border(LineStyle::new('┌', '─', '┬', '┐'))
    .content_lines(ContentLineStyle::new('│', '│', '│'))
    .bottom_border(LineStyle::new('└', '─', '┴', '┘'));

/// `None` is NULL.
type Row = Vec<Option<String>>;

pub struct Table {
    header: Header,
    width: usize,
    /// How many rows are shown from the start, and from the end.
    head: usize,
    tail: usize,
    first: Vec<Row>,
    /// Rows become text only when they are drawn, so a long result costs no more than reading it.
    last: Vec<Chunk>,
    rows_after_first: usize,
    has_drawn: bool,
}

impl Table {
    pub fn new(header: &Header, width: usize, rows: usize) -> Self {
        let header = header.clone();
        let (head, tail) = (rows.div_ceil(2), rows / 2);
        Self { header, width, head, tail, first: Vec::new(), last: Vec::new(), rows_after_first: 0, has_drawn: false }
    }

    fn rows(&self, chunk: &Chunk) -> Vec<Row> {
        let columns = self.header.iter().zip(&chunk.columns);
        let printers =
            Vec::from_iter(columns.map(|(field, column)| (printer(&field.data_type, column), column.validity())));
        let cell = |row: usize, (printer, valid): &(Printer, Option<column::Mask>)| {
            let mut bytes = Vec::new();
            printer.print(row, &mut bytes);
            bytes.truncate(8 * MAX_CELL_WIDTH);
            valid.as_ref().is_none_or(|valid| valid.get(row)).then(|| harmless(&String::from_utf8_lossy(&bytes)))
        };
        (0..chunk.rows).map(|row| printers.iter().map(|printer| cell(row, printer)).collect()).collect()
    }

    fn draw_held_rows(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let last = Vec::from_iter(std::mem::take(&mut self.last).iter().flat_map(|chunk| self.rows(chunk)));
        let last = &last[last.len().saturating_sub(self.tail)..];
        let first = std::mem::take(&mut self.first);
        let left_out = std::mem::take(&mut self.rows_after_first) - last.len();
        self.has_drawn = true;
        self.draw(&first, left_out, last, out)
    }

    fn draw(&self, first: &[Row], left_out: usize, last: &[Row], out: &mut dyn Write) -> io::Result<()> {
        let ranges =
            Vec::from_iter((0..self.header.len()).map(|column| self.width_range(column, first.iter().chain(last))));
        // If a short result is too wide, its other columns follow in further tables below. A long one leaves them out.
        let pages = fit::pages(&ranges, self.width, !is_number(&self.header[0]));
        let is_short = left_out == 0 && pages.len() * (first.len() + last.len() + FRAME_LINES) <= MAX_LINES;
        let pages = if is_short { pages } else { vec![(0..ranges.len()).collect()] };

        let mut lines = Vec::new();
        let mut hidden = 0;
        for page in pages {
            let widths = fit::widths(&Vec::from_iter(page.iter().map(|&column| ranges[column])), self.width);
            hidden += widths.iter().filter(|width| width.is_none()).count();
            let mut columns =
                Vec::from_iter(page.into_iter().zip(widths).map(|(column, width)| Some((column, width?))));
            columns.dedup();
            lines.extend(self.lines(&columns, first, left_out > 0, last));
        }
        let missing = [(left_out, "row"), (hidden, "column")].into_iter().filter(|(count, _)| *count > 0);
        let missing = Vec::from_iter(missing.map(|(count, noun)| counted(count as u64, noun)));
        lines.extend((!missing.is_empty()).then(|| dimmed(&format!("{} not shown", missing.join(" and ")))));
        out.write_all((lines.join("\n") + "\n").as_bytes())
    }

    fn width_range<'a>(&self, column: usize, rows: impl Iterator<Item = &'a Row>) -> WidthRange {
        let field = &self.header[column];
        let cells = rows.map(|row| row[column].as_deref().unwrap_or("NULL").width()).max().unwrap_or(0);
        let name = harmless(&field.name).width();
        let data_type = type_name(&field.data_type).width();
        // A number, a date or a time that is cut would read as another.
        let value_type = field.data_type.value_type();
        let is_never_cut = is_number(field) || value_type.is_date_or_time() || value_type.is_clock();
        let min = if is_never_cut { cells.max(name.min(MIN_TEXT_WIDTH)) } else { cells.max(name).min(MIN_TEXT_WIDTH) };
        WidthRange { min: min.max(data_type.min(7)), max: cells.max(name).max(data_type).min(MAX_CELL_WIDTH) }
    }

    /// `columns` have their widths, and `None` stands for those that are left out.
    fn lines(&self, columns: &[Option<(usize, usize)>], first: &[Row], has_gap: bool, last: &[Row]) -> Vec<String> {
        let row = |cell: &dyn Fn(usize, usize) -> Cell| {
            let aligned = |(column, width)| match is_number(&self.header[column]) {
                true => cell(column, width).set_alignment(CellAlignment::Right),
                false => cell(column, width),
            };
            Vec::from_iter(columns.iter().map(|column| column.map_or_else(|| faint("…"), aligned)))
        };
        let values = |values: &Row| {
            row(&|column, width| {
                values[column].as_ref().map_or_else(|| faint("NULL"), |text| Cell::new(shortened(text, width)))
            })
        };
        let name = |column: usize, width| Cell::new(shortened(&harmless(&self.header[column].name), width));

        let mut table = frame();
        table.add_row(row(&|column, width| name(column, width).add_attribute(Attribute::Bold)));
        table.add_row(row(&|column, width| faint(&shortened(&type_name(&self.header[column].data_type), width))));
        table.add_rows(first.iter().map(values));
        table.add_rows(has_gap.then(|| row(&|_, _| faint("⋮"))));
        table.add_rows(last.iter().map(values));
        with_rule(&table, 2)
    }
}

fn frame() -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.load_style(LOOK).force_no_tty().style_text_only();
    if has_colour() {
        table.enforce_styling();
    }
    table
}

/// The library's header has one style throughout, so ours is plain rows with a rule put below them.
fn with_rule(table: &comfy_table::Table, header_rows: usize) -> Vec<String> {
    let mut lines = Vec::from_iter(table.lines());
    lines.insert(1 + header_rows, lines[0].replace('┌', "├").replace('┬', "┼").replace('┐', "┤"));
    lines
}

/// What holds a named tuple is shown as JSON, which has the names of its fields.
fn printer<'a>(data_type: &'a DataType, column: &'a Column) -> Printer<'a> {
    if !data_type.holds(&|part| matches!(part, DataType::Tuple(tuple) if !tuple.names.is_empty())) {
        return Printer::new(data_type, column, Style::Raw);
    }
    let settings = FormatSettings {
        output_format_json_escape_forward_slashes: false,
        output_format_json_quote_denormals: true,
        ..FormatSettings::default()
    };
    JsonSpelling::new(&settings).value(data_type, column)
}

/// Such as `1 row` or `1,200 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", digits(count), if count == 1 { "" } else { "s" })
}

fn faint(text: &str) -> Cell {
    Cell::new(text).add_attribute(Attribute::Dim)
}

fn is_number(field: &Field) -> bool {
    field.data_type.value_type().is_any_number() && *field.data_type.value_type() != DataType::Bool
}

/// Most columns of a file are Nullable, which would take more room than their values do.
fn type_name(data_type: &DataType) -> String {
    harmless(&format!("{}{}", data_type.value_type(), if data_type.is_nullable() { "?" } else { "" }))
}

impl Writer for Table {
    fn write(&mut self, chunk: &Chunk, _: &mut dyn Write) -> io::Result<()> {
        let taken = chunk.rows.min(self.head - self.first.len());
        self.first.extend(self.rows(&chunk.slice(0..taken)));
        self.rows_after_first += chunk.rows - taken;
        self.last.push(chunk.slice(chunk.rows.saturating_sub(self.tail).max(taken)..chunk.rows));
        while self.last[1..].iter().map(|chunk| chunk.rows).sum::<usize>() >= self.tail.max(1) {
            self.last.remove(0);
        }
        self.last.retain(|chunk| !chunk.is_empty());
        Ok(())
    }

    fn pause(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.first.is_empty() { Ok(()) } else { self.draw_held_rows(out) }
    }

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        if !self.has_drawn || !self.first.is_empty() {
            self.draw_held_rows(out)?;
        }
        summary.further_rows().try_for_each(|(title, rows)| {
            writeln!(out, "{title}:")?;
            self.draw(&self.rows(rows), 0, &[], out)
        })
    }
}

/// The result of EXPLAIN or SHOW CREATE, which is text with a layout of its own.
pub struct Lines;

impl Lines {
    pub fn suit(header: &Header) -> bool {
        matches!(&header[..], [Field { name, data_type: DataType::String }] if name == "explain" || name == "statement")
    }
}

impl Writer for Lines {
    fn write(&mut self, chunk: &Chunk, out: &mut dyn Write) -> io::Result<()> {
        let column = chunk.columns[0].flat();
        let texts = Vec::from_iter((0..chunk.rows).map(|row| String::from_utf8_lossy(column.as_strings().get(row))));
        texts.iter().flat_map(|text| text.split('\n')).try_for_each(|line| writeln!(out, "{}", harmless(line)))
    }

    fn finish(&mut self, _: &Summary, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}
