//! Learning the delimiter, the line ending and the title of a file from its first bytes.

use super::Dialect;
use super::fields::Grid;
use crate::text::kinds;

const SNIFFED_BYTES: usize = 64 << 10;
const SNIFFED_ROWS: usize = 200;

pub(super) fn newline(head: &[u8]) -> u8 {
    let is_return_only = !head.contains(&b'\n') && head.split_last().is_some_and(|(_, rest)| rest.contains(&b'\r'));
    if is_return_only { b'\r' } else { b'\n' }
}

/// The start of `head`, with its last line ended if the input ends there.
fn first_rows(head: &[u8], newline: u8) -> Vec<u8> {
    let mut rows = head[..head.len().min(SNIFFED_BYTES)].to_vec();
    rows.extend((head.len() < SNIFFED_BYTES).then_some(newline));
    rows
}

/// The commonest number of fields in a row, and the share of rows that have it, in hundredths.
fn usual_width(grid: &Grid) -> (usize, usize) {
    let mut widths =
        Vec::from_iter(grid.rows().filter(|row| !grid.is_blank(row)).take(SNIFFED_ROWS).map(|row| row.len()));
    widths.sort_unstable();
    let commonest = widths.chunk_by(usize::eq).max_by_key(|run| run.len());
    commonest.map_or((0, 0), |run| (run[0], 100 * run.len() / widths.len()))
}

/// The delimiter that parts the most rows alike. A comma wins a tie, unless it only ever stands between digits.
pub(super) fn delimiter(head: &[u8], dialect: Dialect) -> u8 {
    let rows = first_rows(head, dialect.newline);
    let is_decimal = |bytes: &[u8]| bytes[1] != b',' || (bytes[0].is_ascii_digit() && bytes[2].is_ascii_digit());
    let candidates = if rows.windows(3).all(is_decimal) { *b",|\t;" } else { *b"|\t;," };
    let scored =
        candidates.map(|delimiter| (usual_width(&Grid::new(&rows, Dialect { delimiter, ..dialect })), delimiter));
    let best = scored.into_iter().filter(|&((width, share), _)| width > 1 && share >= 50).max_by_key(|found| found.0.1);
    best.map_or(b',', |found| found.1)
}

/// The bytes above the header: rows of at most one cell, provided that a row of names follows them.
pub(super) fn title(head: &[u8], dialect: Dialect) -> usize {
    let rows = first_rows(head, dialect.newline);
    let grid = Grid::new(&rows, dialect);
    let is_title =
        |row: &std::ops::Range<usize>| row.clone().skip(1).all(|field| grid.cell(field, true).range.is_empty());
    let Some(below) = grid.rows().take(SNIFFED_ROWS).find(|row| !is_title(row)) else { return 0 };
    let is_name = |text: &String| kinds::of_bare(text.as_bytes()) == kinds::TEXT;
    let has_text_above = grid.rows().next().is_some_and(|first| grid.texts(first).iter().all(is_name));
    let is_header = below.len() == usual_width(&grid).0 && grid.texts(below.clone()).iter().all(is_name);
    if has_text_above && is_header { grid.offset(below.start) } else { 0 }
}
