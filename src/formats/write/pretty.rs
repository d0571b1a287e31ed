//! Tables drawn for people to read.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use base::FormatSettings;
use column::text::{Printer, Style};
use column::{Chunk, Column, DataType, Field, Header};
use unicode_width::UnicodeWidthStr;

use super::paint::Paint;
use super::{Summary, Vertical, Writer, written};

/// A table is drawn once it has this many rows or has waited this long. Later rows make another table.
const TABLE_ROWS: usize = 65536;
const TABLE_WAIT: Duration = Duration::from_secs(1);
const FOOTER_FROM_ROWS: usize = 50;
/// A longer value does not widen its column.
const MOST_PADDING: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grid {
    Full,
    Compact,
    Space,
}

pub(crate) struct Pretty {
    grid: Grid,
    header: Header,
    settings: FormatSettings,
    /// The rows that wait to be drawn, each with its number.
    waiting: Vec<(usize, Vec<String>)>,
    waiting_since: Instant,
    rows_seen: usize,
}

impl Pretty {
    pub fn new(grid: Grid, header: &Header, settings: &FormatSettings) -> Self {
        let (header, settings) = (header.clone(), settings.clone());
        Self { grid, header, settings, waiting: Vec::new(), waiting_since: Instant::now(), rows_seen: 0 }
    }

    fn draw_waiting(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let rows = std::mem::take(&mut self.waiting);
        if rows.is_empty() { Ok(()) } else { out.write_all(self.draw(&rows).as_bytes()) }
    }

    fn draw(&self, rows: &[(usize, Vec<String>)]) -> String {
        let widest = |column: usize| {
            let lines = rows.iter().flat_map(|row| row.1[column].split('\n'));
            lines.map(|line| width(line).min(MOST_PADDING)).max().unwrap_or(0).max(width(&self.header[column].name))
        };
        let widths = Vec::from_iter((0..self.header.len()).map(widest));
        let has_lines = rows.iter().flat_map(|row| &row.1).any(|cell| cell.contains('\n'));
        let is_wide = has_lines || widths.iter().sum::<usize>() >= MOST_PADDING;
        let is_whole = rows.len() == self.rows_seen && rows.len() <= 10;
        if self.settings.output_format_pretty_fallback_to_vertical && is_wide && is_whole && widths.len() >= 5 {
            let vertical = Vertical::new(&self.header, &self.settings);
            return rows.iter().map(|(number, cells)| vertical.numbered_row(*number, cells)).collect();
        }
        let last_number = rows.last().map_or(0, |row| row.0);
        let margin = if self.settings.output_format_pretty_row_numbers { last_number.to_string().len() + 2 } else { 0 };
        let mut table = Table {
            grid: self.grid,
            header: &self.header,
            widths,
            margin,
            paint: Paint::new(&self.settings),
            text: String::new(),
        };
        table.top();
        for (index, (number, cells)) in rows.iter().enumerate() {
            if index > 0 {
                table.between_rows(rows[index - 1].0 + 1 != *number);
            }
            table.row(*number, cells);
        }
        table.bottom(self.settings.output_format_pretty_display_footer_column_names && rows.len() >= FOOTER_FROM_ROWS);
        table.text
    }
}

impl Writer for Pretty {
    fn write(&mut self, chunk: &Chunk, out: &mut dyn Write) -> io::Result<()> {
        if self.waiting.is_empty() {
            self.waiting_since = Instant::now();
        }
        let (cells, first) = (Cells::new(&self.header, chunk), self.rows_seen);
        let numbered = |row: usize| (first + row + 1, cells.row(row));
        self.rows_seen += chunk.rows;
        let limit = self.settings.output_format_pretty_max_rows as usize;
        if limit == 0 {
            self.waiting.extend((0..chunk.rows).map(numbered));
            drop(cells);
            let is_due = self.waiting.len() >= TABLE_ROWS || self.waiting_since.elapsed() >= TABLE_WAIT;
            return if is_due { self.draw_waiting(out) } else { Ok(()) };
        }
        let (head, tail) = (limit.div_ceil(2), limit / 2);
        self.waiting.extend((0..chunk.rows).filter(|row| first + row < head || chunk.rows - row <= tail).map(numbered));
        self.waiting.retain(|row| row.0 <= head || self.rows_seen - row.0 < tail);
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        self.draw_waiting(out)?;
        let limit = self.settings.output_format_pretty_max_rows as usize;
        if (1..self.rows_seen).contains(&limit) {
            writeln!(out, "Showed {limit} out of {} rows.", self.rows_seen)?;
        }
        match &summary.totals {
            Some(totals) => write!(out, "\nTotals:\n{}", self.draw(&[(1, Cells::new(&self.header, totals).row(0))])),
            None => Ok(()),
        }
    }
}

struct Table<'a> {
    grid: Grid,
    header: &'a [Field],
    widths: Vec<usize>,
    /// The room for row numbers.
    margin: usize,
    paint: Paint,
    text: String,
}

impl Table<'_> {
    fn top(&mut self) {
        match self.grid {
            Grid::Full => self.boxed_names(['┏', '┳', '┓'], ['┡', '╇', '┩']),
            Grid::Compact => self.line(['┌', '┬', '┐'], '─', true),
            Grid::Space => self.spaced_names(),
        }
    }

    fn between_rows(&mut self, has_gap: bool) {
        if has_gap {
            let width = self.widths.iter().map(|width| width + 3).sum::<usize>() + 1;
            self.text.extend(std::iter::repeat_n(' ', self.margin).chain("─ ".chars().cycle().take(width)));
            self.text.push('\n');
        } else if self.grid == Grid::Full {
            self.line(['├', '┼', '┤'], '─', false);
        }
    }

    fn bottom(&mut self, has_names: bool) {
        match self.grid {
            Grid::Full if has_names => self.boxed_names(['┢', '╈', '┪'], ['┗', '┻', '┛']),
            Grid::Full | Grid::Compact => self.line(['└', '┴', '┘'], '─', has_names),
            Grid::Space if has_names => {
                self.text.push('\n');
                self.spaced_names();
            }
            Grid::Space => {}
        }
    }

    fn boxed_names(&mut self, above: [char; 3], below: [char; 3]) {
        self.line(above, '━', false);
        self.line(['┃'; 3], ' ', true);
        self.line(below, '━', false);
    }

    fn spaced_names(&mut self) {
        self.text.extend(std::iter::repeat_n(' ', self.margin));
        for (column, field) in self.header.iter().enumerate() {
            self.text.push_str(if column == 0 { " " } else { "   " });
            self.name(column, &field.name, ' ');
        }
        self.text.push_str("\n\n");
    }

    fn line(&mut self, [left, between, right]: [char; 3], fill: char, has_names: bool) {
        self.text.extend(std::iter::repeat_n(' ', self.margin));
        for (column, field) in self.header.iter().enumerate() {
            self.text.extend([if column == 0 { left } else { between }, fill]);
            self.name(column, if has_names { &field.name } else { "" }, fill);
            self.text.push(fill);
        }
        self.text.extend([right, '\n']);
    }

    /// A cell of several lines takes several lines of the table, with arrows where it breaks.
    fn row(&mut self, number: usize, cells: &[String]) {
        let paint = self.paint;
        let tip = self
            .header
            .last()
            .zip(cells.last())
            .map_or_else(String::new, |(field, cell)| paint.tip(&field.data_type, cell));
        let cells = Vec::from_iter(cells.iter().map(|cell| Vec::from_iter(cell.split('\n'))));
        let (edge, between) = if self.grid == Grid::Space { ("", " ") } else { ("│", "│") };
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let label = if line == 0 && self.margin > 0 { format!("{number}. ") } else { String::new() };
            self.text.extend([" ".repeat(self.margin - label.len()), paint.grey(&label)]);
            for (column, lines) in cells.iter().enumerate() {
                self.text.push_str(if column == 0 { edge } else { between });
                let text = lines.get(line).unwrap_or(&"");
                self.text.push_str(&if (1..lines.len()).contains(&line) { paint.grey("↳") } else { " ".into() });
                self.padded(column, &paint.value(&self.header[column].data_type, text), width(text), ' ');
                self.text.push_str(&if line + 1 < lines.len() { paint.grey("↴") } else { " ".into() });
            }
            self.text.extend([edge, if line == 0 { &tip } else { "" }, "\n"]);
        }
    }

    fn name(&mut self, column: usize, name: &str, fill: char) {
        let name = visible(name);
        self.padded(column, &self.paint.bold(&name), width(&name), fill);
    }

    fn padded(&mut self, column: usize, text: &str, width: usize, fill: char) {
        let padding = std::iter::repeat_n(fill, self.widths[column].saturating_sub(width));
        match aligns_right(&self.header[column].data_type) {
            true => self.text.extend(padding.chain(text.chars())),
            false => self.text.extend(text.chars().chain(padding)),
        }
    }
}

/// The texts of a chunk's values.
pub(super) struct Cells<'a>(Vec<Printer<'a>>);

impl<'a> Cells<'a> {
    pub fn new(header: &'a [Field], chunk: &'a Chunk) -> Self {
        Self(header.iter().zip(&chunk.columns).map(|(field, column)| plain_cell(&field.data_type, column)).collect())
    }

    pub fn row(&self, row: usize) -> Vec<String> {
        self.0.iter().map(|cell| visible(&String::from_utf8_lossy(&written(|out| cell.print(row, out))))).collect()
    }
}

pub(super) fn plain_cell<'a>(data_type: &'a DataType, column: &'a Column) -> Printer<'a> {
    Printer::peel(data_type, column, &"ᴺᵁᴸᴸ".as_bytes().into(), &|data_type, column| {
        Printer::new(data_type, column, Style::Raw)
    })
}

/// Replaces control characters by their pictures, so that a value cannot steer the terminal.
pub(super) fn visible(text: &str) -> String {
    let picture = |letter: char| match letter {
        '\n' | '\t' => letter,
        ..' ' => char::from_u32(0x2400 + letter as u32).unwrap_or(letter),
        '\x7f' => '␡',
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    text.chars().map(picture).collect()
}

/// The columns of a terminal that one line takes, with tab stops every eight.
pub(super) fn width(line: &str) -> usize {
    let mut pieces = line.split('\t');
    let first = pieces.next().map_or(0, UnicodeWidthStr::width);
    pieces.fold(first, |width, piece| (width / 8 + 1) * 8 + piece.width())
}

pub(super) fn aligns_right(data_type: &DataType) -> bool {
    match data_type.value_type() {
        DataType::Bool => false,
        other => other.is_number() || other.is_date_or_time() || matches!(other, DataType::Interval(_)),
    }
}
