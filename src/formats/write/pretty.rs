//! Tables drawn for people to read.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use base::FormatSettings;
use base::settings::GridCharset;
use column::{Chunk, Field, Header};

use super::cells::{Cells, aligns_right, titles, width, width_from};
use super::paint::Paint;
use super::vertical::Vertical;
use super::{Summary, Writer};

/// A table is drawn once it has this many rows or has waited long enough. Later rows make another table.
const TABLE_ROWS: usize = 65536;
/// A few rows that are wider than this are shown as by Vertical.
const WIDE_TABLE: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grid {
    Full,
    Compact,
    Space,
}

pub(super) struct Pretty {
    grid: Grid,
    header: Header,
    titles: Vec<String>,
    /// How long rows may wait for more to join their table.
    patience: Duration,
    settings: FormatSettings,
    /// The rows that wait to be drawn, each with its number.
    waiting: Vec<(usize, Vec<String>)>,
    waiting_since: Instant,
    rows_seen: usize,
}

impl Pretty {
    pub fn new(grid: Grid, is_one_table: bool, header: &Header, settings: &FormatSettings) -> Self {
        let patience = match settings.output_format_pretty_squash_consecutive_ms {
            _ if is_one_table => Duration::MAX,
            0 => Duration::ZERO,
            _ => Duration::from_millis(settings.output_format_pretty_squash_max_wait_ms),
        };
        let titles = titles(header, settings);
        let (header, settings) = (header.clone(), settings.clone());
        Self {
            grid,
            header,
            titles,
            patience,
            settings,
            waiting: Vec::new(),
            waiting_since: Instant::now(),
            rows_seen: 0,
        }
    }

    fn draw_waiting(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let rows = std::mem::take(&mut self.waiting);
        if rows.is_empty() { Ok(()) } else { out.write_all(self.draw(&rows).as_bytes()) }
    }

    fn draw(&self, rows: &[(usize, Vec<String>)]) -> String {
        let last_number = rows.last().map_or(0, |row| row.0);
        let margin = if self.settings.output_format_pretty_row_numbers { last_number.to_string().len() + 2 } else { 0 };
        let most_padding = self.settings.output_format_pretty_max_column_pad_width as usize;
        let (mut starts, mut widths) = (vec![margin + if self.grid == Grid::Space { 1 } else { 2 }], Vec::new());
        for (column, title) in self.titles.iter().enumerate() {
            let lines = rows.iter().flat_map(|row| row.1[column].split('\n'));
            let widest = lines.map(|line| width_from(starts[column], line)).max().unwrap_or(0);
            widths.push(widest.min(most_padding).max(width(title)));
            starts.push(starts[column] + widths[column] + 3);
        }
        let has_lines = rows.iter().flat_map(|row| &row.1).any(|cell| cell.contains('\n'));
        let is_wide = has_lines || widths.iter().sum::<usize>() >= WIDE_TABLE;
        let is_whole = rows.len() == self.rows_seen && rows.len() <= 10;
        if self.settings.output_format_pretty_fallback_to_vertical && is_wide && is_whole && widths.len() >= 5 {
            let vertical = Vertical::new(&self.header, &self.settings);
            return rows.iter().map(|(number, cells)| vertical.numbered_row(*number, cells)).collect();
        }
        let mut table = Table {
            grid: self.grid,
            header: &self.header,
            titles: &self.titles,
            is_ascii: self.settings.output_format_pretty_grid_charset == GridCharset::Ascii,
            starts,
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
        let is_long = rows.len() as u64 >= self.settings.output_format_pretty_display_footer_column_names_min_rows;
        table.bottom(self.settings.output_format_pretty_display_footer_column_names && is_long);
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
            let is_due = self.waiting.len() >= TABLE_ROWS || self.waiting_since.elapsed() >= self.patience;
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
            let gap = if self.grid == Grid::Space { "\n" } else { "" };
            writeln!(out, "{gap}Showed {limit} out of {} rows.", self.rows_seen)?;
        }
        for (title, rows) in summary.further_rows() {
            let cells = Cells::new(&self.header, rows);
            write!(
                out,
                "\n{title}:\n{}",
                self.draw(&Vec::from_iter((0..rows.rows).map(|row| (row + 1, cells.row(row)))))
            )?;
        }
        Ok(())
    }
}

struct Table<'a> {
    grid: Grid,
    header: &'a [Field],
    titles: &'a [String],
    is_ascii: bool,
    /// Where in a line the text of each column begins.
    starts: Vec<usize>,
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
        if self.grid == Grid::Full {
            self.line(['├', '┼', '┤'], '─', false);
        }
        if has_gap {
            let width = self.widths.iter().map(|width| width + 3).sum::<usize>() + 1;
            let width = if self.grid == Grid::Space { width - 3 } else { width };
            let dashes = [self.drawn('─'), ' '].into_iter().cycle().take(width);
            self.text.extend(std::iter::repeat_n(' ', self.margin).chain(dashes).chain(['\n']));
            self.between_rows(false);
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
        for (column, title) in self.titles.iter().enumerate() {
            self.text.push_str(if column == 0 { " " } else { "   " });
            self.name(column, title, ' ');
        }
        self.text.push_str("\n\n");
    }

    fn drawn(&self, stroke: char) -> char {
        match stroke {
            _ if !self.is_ascii || stroke == ' ' => stroke,
            '─' | '━' => '-',
            '│' | '┃' => '|',
            _ => '+',
        }
    }

    fn line(&mut self, joints: [char; 3], fill: char, has_names: bool) {
        let ([left, between, right], fill) = (joints.map(|joint| self.drawn(joint)), self.drawn(fill));
        self.text.extend(std::iter::repeat_n(' ', self.margin));
        for (column, title) in self.titles.iter().enumerate() {
            self.text.extend([if column == 0 { left } else { between }, fill]);
            self.name(column, if has_names { title } else { "" }, fill);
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
        let cells = Vec::from_iter(cells.iter().map(|cell| Vec::from_iter(cell.split_inclusive('\n'))));
        let bar = &*self.drawn('│').to_string();
        let (edge, between) = if self.grid == Grid::Space { ("", " ") } else { (bar, bar) };
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0).max(1) {
            let label = if line == 0 && self.margin > 0 { format!("{number}. ") } else { String::new() };
            self.text.extend([" ".repeat(self.margin - label.len()), paint.grey(&label)]);
            for (column, lines) in cells.iter().enumerate() {
                self.text.push_str(if column == 0 { edge } else { between });
                let whole = lines.get(line).unwrap_or(&"");
                let text = whole.trim_end_matches('\n');
                self.text.push_str(&if (1..lines.len()).contains(&line) { paint.grey("↳") } else { " ".into() });
                self.padded(
                    column,
                    &paint.value(&self.header[column].data_type, text),
                    width_from(self.starts[column], text),
                    ' ',
                );
                self.text.push_str(&if whole.ends_with('\n') { paint.grey("↴") } else { " ".into() });
            }
            self.text.extend([edge, if line == 0 { &tip } else { "" }, "\n"]);
        }
    }

    fn name(&mut self, column: usize, name: &str, fill: char) {
        self.padded(column, &self.paint.bold(name), width(name), fill);
    }

    fn padded(&mut self, column: usize, text: &str, width: usize, fill: char) {
        let padding = std::iter::repeat_n(fill, self.widths[column].saturating_sub(width));
        match aligns_right(&self.header[column].data_type) {
            true => self.text.extend(padding.chain(text.chars())),
            false => self.text.extend(text.chars().chain(padding)),
        }
    }
}
