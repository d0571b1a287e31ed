//! Lines and scattered points, in Braille cells of two by four dots.

use base::readable::shortened;

use super::axis::Axis;
use super::marks::Marks;
use super::panel::{Panel, Points};

/// About so many rows lie between the lowest tick and the highest.
const HEIGHT: usize = 14;
const GAPS_UP: usize = 6;
const COLUMNS_PER_TICK: usize = 16;
/// Without colours, a line has its symbol at most this often.
const COLUMNS_PER_SYMBOL: usize = 8;
/// The bit of each dot in a cell, by row and column.
const DOTS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

#[derive(Clone, Copy, Default)]
struct Cell {
    dots: u8,
    /// The last series that has passed, or the one whose symbol stands here.
    series: usize,
    is_symbol: bool,
}

/// Rows of cells, from the bottom up.
struct Canvas(Vec<Vec<Cell>>);

impl Canvas {
    fn dot(&mut self, (x, y): (f64, f64), series: usize, is_symbol: bool) {
        let [x, y] = [x, y].map(|place| place.round() as usize);
        let cell = &mut self.0[y / 4][x / 2];
        if is_symbol || !cell.is_symbol {
            *cell = Cell { dots: cell.dots | DOTS[3 - y % 4][x % 2], series, is_symbol };
        }
    }

    fn line(&mut self, from: (f64, f64), to: (f64, f64), series: usize) {
        let steps = (to.0 - from.0).max((to.1 - from.1).abs()).ceil().max(1.0);
        for share in (0..=steps as usize).map(|step| step as f64 / steps) {
            self.dot((from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share), series, false);
        }
    }
}

pub fn draw(panel: &Panel, points: &Points, width: usize, marks: Marks) -> Vec<String> {
    let [across, up] = points.axes(width / COLUMNS_PER_TICK, GAPS_UP);
    let gaps = up.ticks.len() - 1;
    let rows_per_gap = HEIGHT / gaps;
    let margin = up.ticks.iter().map(|tick| tick.label.len()).max().unwrap_or(0);
    let columns = width - margin - 2;

    let mut canvas = Canvas(vec![vec![Cell::default(); columns]; gaps * rows_per_gap + 1]);
    // A tick is level with the second dot of its row.
    let place = |&(x, y): &(f64, f64)| {
        (across.share(x) * (2 * columns - 1) as f64, up.share(y) * (4 * gaps * rows_per_gap) as f64 + 1.0)
    };
    let needs_symbols = !panel.legend.is_empty() && !marks.has_colour;
    for (series, values) in points.series.iter().enumerate() {
        let dots = Vec::from_iter(values.iter().map(place));
        let mut next_symbol = 0.0;
        for (index, &dot) in dots.iter().enumerate() {
            if points.are_joined && index > 0 {
                canvas.line(dots[index - 1], dot, series);
            }
            let is_symbol = needs_symbols && (!points.are_joined || dot.0 >= next_symbol);
            if is_symbol {
                next_symbol = dot.0 + 2.0 * COLUMNS_PER_SYMBOL as f64;
            }
            canvas.dot(dot, series, is_symbol);
        }
    }

    let text = |cell: &Cell| match char::from_u32(0x2800 + u32::from(cell.dots)).filter(|_| cell.dots != 0) {
        Some(_) if cell.is_symbol => Marks::symbol(cell.series).into(),
        Some(braille) => marks.painted(&braille.to_string(), cell.series),
        None => " ".into(),
    };
    let mut lines = vec![shortened(&panel.title, width)];
    for (row, cells) in canvas.0.iter().enumerate().rev() {
        let has_tick = row.is_multiple_of(rows_per_gap);
        let (label, axis) = if has_tick { (&*up.ticks[row / rows_per_gap].label, '┤') } else { ("", '│') };
        lines.push(format!("{label:>margin$} {axis}{}", String::from_iter(cells.iter().map(text))));
    }
    let (axis, labels) = lower_axis(&across, columns);
    let name = format!("{:^columns$}", shortened(&panel.against, columns));
    lines.extend([
        format!("{:margin$} └{axis}", ""),
        format!("{:margin$}  {labels}", ""),
        format!("{:margin$}  {name}", ""),
    ]);
    lines
}

/// The axis with its ticks, and their labels. A tick whose label has no room is left out.
fn lower_axis(across: &Axis, columns: usize) -> (String, String) {
    let mut axis = vec!['─'; columns];
    let mut labels = String::new();
    for tick in &across.ticks {
        let column = (across.share(tick.value) * (2 * columns - 1) as f64).round() as usize / 2;
        let start = column.saturating_sub(tick.label.len() / 2).min(columns.saturating_sub(tick.label.len()));
        if start > labels.len() || labels.is_empty() {
            axis[column] = '┬';
            labels = format!("{labels:start$}{}", tick.label);
        }
    }
    (axis.into_iter().collect(), labels)
}
