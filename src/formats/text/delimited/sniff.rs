//! Learning the delimiter, the line ending and the title of a file from its first bytes.

use std::ops::Range;

use super::Dialect;
use super::fields::{Cell, Grid};
use crate::registry::Escaping;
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

/// Databases write TSV with backslash escapes. Spreadsheets, R and pandas leave backslashes alone and use quotes, which
/// shows in quoted names, in quotes that guard something, or in a backslash that begins no escape, as in `C:\Users`.
pub(super) fn tab_escaping(head: &[u8], quoted: Dialect) -> Escaping {
    let rows = first_rows(head, quoted.newline);
    let grid = Grid::new(&rows, quoted);
    let cells = |row: Range<usize>| row.map(|field| grid.cell(field, true));
    let has_quoted_names = grid.rows().next().is_some_and(|row| row.len() > 1 && cells(row).all(|cell| cell.is_quoted));
    let is_guarded = |cell: Cell| {
        let text = &grid.data[cell.range];
        let has_lone_quote = text.chunk_by(u8::eq).any(|run| run[0] == b'"' && run.len() % 2 == 1);
        cell.is_quoted && !has_lone_quote && text.iter().any(|byte| b"\t\n\"".contains(byte))
    };
    let (width, share) = usual_width(&grid);
    let is_sound = width > 1 && share == 100 && !grid.rows().flat_map(cells).any(|cell| cell.is_broken);
    if has_quoted_names || (is_sound && grid.rows().flat_map(cells).any(is_guarded)) {
        Escaping::Quotes
    } else if has_bare_backslash(&rows) {
        Escaping::None
    } else {
        Escaping::Backslashes
    }
}

fn has_bare_backslash(mut text: &[u8]) -> bool {
    while let Some(at) = memchr::memchr(b'\\', text).filter(|at| at + 1 < text.len()) {
        let is_bare = match (text[at + 1], &text[at + 2..]) {
            // NULL is a field of its own.
            (b'N', rest) => rest.first().is_some_and(u8::is_ascii_alphanumeric),
            (b'x', rest) => !rest.iter().take(2).all(u8::is_ascii_hexdigit),
            (letter, _) => letter.is_ascii_alphanumeric() && !b"abefnrtvZ0".contains(&letter),
        };
        if is_bare {
            return true;
        }
        text = &text[at + 2..];
    }
    false
}

/// Whether all rows, but for a header, have an empty field after their last column.
pub(super) fn has_final_delimiters(grid: &Grid, width: usize) -> bool {
    let rows = Vec::from_iter(grid.rows().filter(|row| !grid.is_blank(row)).take(SNIFFED_ROWS));
    let data = &rows[usize::from(rows.len() > 1)..];
    !data.is_empty() && data.iter().all(|row| row.len() == width + 1 && grid.raw(row.end - 1).is_empty())
}

/// Whether a table of several columns has every value in quotes.
pub(super) fn quotes_all(grid: &Grid) -> bool {
    let mut cells = grid.rows().take(SNIFFED_ROWS).flatten().map(|field| grid.cell(field, true));
    usual_width(grid).0 > 1 && cells.all(|cell| cell.is_quoted || cell.range.is_empty())
}

/// The bytes above the header, provided that a full row of names follows them. A row of a title has at most one
/// cell. If the names stand above a number or a date, it may also be a `#` comment, or short or half empty.
pub(super) fn title(head: &[u8], dialect: Dialect) -> usize {
    let rows = first_rows(head, dialect.newline);
    let grid = Grid::new(&rows, dialect);
    let (width, rows) = (usual_width(&grid).0, Vec::from_iter(grid.rows().take(SNIFFED_ROWS)));
    let are_names = |row: &Range<usize>| grid.texts(row.clone()).iter().all(|text| kinds::is_name(text));
    let filled = |row: Range<usize>| row.filter(|&field| !grid.cell(field, true).range.is_empty()).count();
    let header_below = |is_title: &dyn Fn(&Range<usize>) -> bool| {
        rows.iter()
            .position(|row| !is_title(row))
            .filter(|&at| at > 0 && rows[at].len() == width && are_names(&rows[at]))
    };
    let is_comment = |row: &Range<usize>| grid.line(row).starts_with(b"# ");
    let is_sparse = |row: &Range<usize>| row.len() < width || 2 * filled(row.clone()) <= width;
    let is_above_values = |&at: &usize| rows.get(at + 1).is_some_and(|next| !are_names(next));
    // A header may itself begin like a comment.
    let below_sparse_rows = header_below(&|row| is_comment(row) || is_sparse(row)).or_else(|| header_below(&is_sparse));
    let below_lone_cells = || header_below(&|row| filled(row.start + 1..row.end) == 0).filter(|_| are_names(&rows[0]));
    below_sparse_rows.filter(is_above_values).or_else(below_lone_cells).map_or(0, |at| grid.offset(rows[at].start))
}
