//! The result of SUMMARIZE, which gives up its rules and then its least needed columns to fit in one table.

use std::io::{self, Write};

use base::readable::{digits, harmless, shortened};
use column::{Chunk, Header, Value};
use comfy_table::{Attribute, Cell, CellAlignment, ContentLineStyle, LineStyle, TableStyle};
use formats::{Summary, Writer};
use interpreter::SUMMARIZE_COLUMNS;
use unicode_width::UnicodeWidthStr;

use super::{MIN_TEXT_WIDTH, frame, with_rule};
use crate::style::dimmed;

/// Room for a date, with the time of day below it.
const NARROW_VALUE: usize = 10;

const WITHOUT_RULES: TableStyle = TableStyle::new()
    .top_border(LineStyle::new('┌', '─', '─', '┐'))
    .content_lines(ContentLineStyle::new('│', ' ', '│'))
    .bottom_border(LineStyle::new('└', '─', '─', '┘'));

struct Layout {
    has_rules: bool,
    name_width: usize,
    value_width: usize,
    left_out: &'static [&'static str],
}

const WIDE: Layout = Layout { has_rules: true, name_width: 40, value_width: 30, left_out: &[] };
const NARROW: Layout = Layout { has_rules: false, value_width: NARROW_VALUE, ..WIDE };

/// The first that fits is used, or else the last.
const LAYOUTS: [Layout; 8] = [
    WIDE,
    Layout { value_width: NARROW_VALUE, ..WIDE },
    NARROW,
    Layout { left_out: &["q25", "q75"], ..NARROW },
    Layout { left_out: &["q25", "median", "q75"], ..NARROW },
    Layout { left_out: &["q25", "median", "q75"], name_width: MIN_TEXT_WIDTH, ..NARROW },
    Layout { left_out: &["type", "q25", "median", "q75"], name_width: MIN_TEXT_WIDTH, ..NARROW },
    Layout { left_out: &["type", "q25", "median", "q75", "histogram"], name_width: MIN_TEXT_WIDTH, ..NARROW },
];

pub struct DataSummary {
    width: usize,
    /// NULL is empty.
    rows: Vec<Vec<String>>,
}

impl DataSummary {
    pub fn suits(header: &Header) -> bool {
        header.iter().map(|field| &field.name).eq(SUMMARIZE_COLUMNS)
    }

    pub fn new(width: usize) -> Self {
        Self { width, rows: Vec::new() }
    }

    fn lines(&self, layout: &Layout) -> Vec<String> {
        let columns = || SUMMARIZE_COLUMNS.into_iter().enumerate().filter(|(_, name)| !layout.left_out.contains(name));
        let aligned = |name: &str, cell: Cell| match name {
            "column" | "type" | "histogram" => cell,
            _ => cell.set_alignment(CellAlignment::Right),
        };
        let text = |row: &[String], column: usize, name: &str| match name {
            "column" => shortened(&row[column], layout.name_width),
            "type" => shortened(&row[column], layout.value_width),
            "nulls" | "distinct" | "histogram" => row[column].clone(),
            _ => fitted(&row[column], &row[1], layout.value_width),
        };
        let mut table = frame();
        table.add_row(columns().map(|(_, name)| aligned(name, Cell::new(name).add_attribute(Attribute::Bold))));
        for row in &self.rows {
            table.add_row(columns().map(|(column, name)| aligned(name, Cell::new(text(row, column, name)))));
        }
        if !layout.has_rules {
            table.load_style(WITHOUT_RULES);
            table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 0)));
        }
        with_rule(&table, 1)
    }
}

/// A value in about `width` cells. Text is cut, a time takes two lines, a float loses digits, and other numbers stay.
fn fitted(value: &str, data_type: &str, width: usize) -> String {
    let is = |kinds: &[&str]| kinds.iter().any(|kind| data_type.starts_with(kind));
    match value.parse::<f64>() {
        _ if value.width() <= width => value.into(),
        Ok(number) if is(&["Float"]) && (0.001..1e7).contains(&number.abs()) => {
            let whole_digits = value.find('.').unwrap_or(value.len());
            format!("{number:.*}", width.saturating_sub(whole_digits + 1))
        }
        Ok(number) if is(&["Float"]) => format!("{number:.3e}"),
        Ok(_) if is(&["Int", "UInt", "Decimal"]) => value.into(),
        _ if is(&["Date", "Time"]) => value.replacen(' ', "\n", 1),
        _ => shortened(value, width),
    }
}

impl Writer for DataSummary {
    fn write(&mut self, chunk: &Chunk, _: &mut dyn Write) -> io::Result<()> {
        let text = |value: Value| match value.as_int() {
            Some(count) => digits(count as u64),
            None => harmless(&String::from_utf8_lossy(value.as_bytes().unwrap_or_default())),
        };
        self.rows
            .extend((0..chunk.rows).map(|row| chunk.columns.iter().map(|column| text(column.value(row))).collect()));
        Ok(())
    }

    fn finish(&mut self, _: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let [wider @ .., narrowest] = &LAYOUTS;
        let layout = wider.iter().find(|layout| self.lines(layout)[0].width() <= self.width).unwrap_or(narrowest);
        let mut lines = self.lines(layout);
        if !layout.left_out.is_empty() {
            lines.push(dimmed(&format!(
                r"Not shown: {}. \G after the statement shows all.",
                layout.left_out.join(", ")
            )));
        }
        writeln!(out, "{}", lines.join("\n"))
    }
}
