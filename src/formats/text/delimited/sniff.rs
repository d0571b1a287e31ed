//! Learning the delimiter, the line ending and the title of a file from its first bytes.

use std::ops::Range;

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

/// What seems to part the columns of a TSV file that has no tabs.
pub(super) fn other_delimiter(head: &[u8], dialect: Dialect) -> Option<u8> {
    let (delimiter, rows) = (delimiter(head, dialect), first_rows(head, dialect.newline));
    let (width, share) = usual_width(&Grid::new(&rows, Dialect { delimiter, ..dialect }));
    (!rows.contains(&b'\t') && width > 1 && share >= 90).then_some(delimiter)
}

/// Whether all fields of the first row are in quotes, as R and spreadsheets write TSV.
pub(super) fn has_quoted_names(head: &[u8], dialect: Dialect) -> bool {
    let rows = first_rows(head, dialect.newline);
    let grid = Grid::new(&rows, dialect);
    grid.rows().next().is_some_and(|mut row| row.len() > 1 && row.all(|field| grid.cell(field, true).is_quoted))
}

/// Whether a table of several columns has every value in quotes.
pub(super) fn quotes_all(grid: &Grid) -> bool {
    let mut cells = grid.rows().take(SNIFFED_ROWS).flatten().map(|field| grid.cell(field, true));
    usual_width(grid).0 > 1 && cells.all(|cell| cell.is_quoted || cell.range.is_empty())
}

/// The bytes above the header, provided that a full row of names follows them. A row of a title has at most one
/// cell. If the names stand above a number or a date, it may also be any row that is short or half empty.
pub(super) fn title(head: &[u8], dialect: Dialect) -> usize {
    let rows = first_rows(head, dialect.newline);
    let grid = Grid::new(&rows, dialect);
    let (width, rows) = (usual_width(&grid).0, Vec::from_iter(grid.rows().take(SNIFFED_ROWS)));
    let is_name = |text: &String| kinds::of_bare(text.as_bytes()) == kinds::TEXT;
    let are_names = |row: &Range<usize>| grid.texts(row.clone()).iter().all(is_name);
    let filled = |row: Range<usize>| row.filter(|&field| !grid.cell(field, true).range.is_empty()).count();
    let header_below = |is_title: &dyn Fn(&Range<usize>) -> bool| {
        rows.iter()
            .position(|row| !is_title(row))
            .filter(|&at| at > 0 && rows[at].len() == width && are_names(&rows[at]))
    };
    let below_sparse_rows = header_below(&|row| row.len() < width || 2 * filled(row.clone()) <= width);
    let is_above_values = |&at: &usize| rows.get(at + 1).is_some_and(|next| !are_names(next));
    let below_lone_cells = || header_below(&|row| filled(row.start + 1..row.end) == 0).filter(|_| are_names(&rows[0]));
    below_sparse_rows.filter(is_above_values).or_else(below_lone_cells).map_or(0, |at| grid.offset(rows[at].start))
}
