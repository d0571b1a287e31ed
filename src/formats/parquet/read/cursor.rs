//! Reading chosen rows of one column in one row group.

use std::ops::Range;

use base::{Error, Result};
use column::{Column, DataType, Mask};

/// The runs of rows in which a column is decoded.
pub(super) trait Pages: Send {
    /// The page that holds `row`, with its first row. Each call asks for a later page than the last.
    fn page_with(&mut self, row: usize, is_filtered: bool) -> Result<(usize, Column)>;
}

pub struct ParquetCursor {
    pub(super) pages: Box<dyn Pages>,
    pub(super) data_type: DataType,
    /// The column and the file, for errors.
    pub(super) error_context: String,
    /// The row of the group from which a caller counts.
    pub(super) first_row: usize,
    pub(super) current: Option<(usize, Column)>,
    /// The pages of a remote file, which would otherwise take a request each.
    pub(super) _fetched: Option<crate::Prefetched>,
}

impl ParquetCursor {
    /// The `rows`, or those of them that `selection` has a bit for. They come after those of the call before.
    pub fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        let rows = self.first_row + rows.start..self.first_row + rows.end;
        let mut parts = Vec::new();
        let mut next = rows.start;
        while let Some(row) = first_wanted(selection, next - rows.start, rows.len()).map(|row| rows.start + row) {
            let (start, page) = match self.current.take() {
                Some((start, page)) if row < start + page.len() => (start, page),
                _ => self.pages.page_with(row, selection.is_some()).map_err(|error| self.locate(error))?,
            };
            next = rows.end.min(start + page.len());
            let part = page.slice(row - start..next - start);
            parts.push(match selection {
                Some(selection) => part.filter(&selection.slice(row - rows.start..next - rows.start)),
                None => part,
            });
            self.current = Some((start, page));
        }
        let column = if parts.is_empty() { self.data_type.default_column(0) } else { Column::concat(&parts) };
        Ok(if self.data_type.value_type().is_string() { column } else { column.into_flat() })
    }

    fn locate(&self, error: Error) -> Error {
        error.context(&self.error_context)
    }
}

/// The first selected row from `start` on.
fn first_wanted(selection: Option<&Mask>, start: usize, len: usize) -> Option<usize> {
    let Some(selection) = selection.filter(|_| start < len) else { return (start < len).then_some(start) };
    let words = selection.words().iter().enumerate().skip(start / 64);
    let mut words = words
        .map(|(index, &word)| (index, if index == start / 64 { word >> (start % 64) << (start % 64) } else { word }));
    words.find(|(_, word)| *word != 0).map(|(index, word)| 64 * index + word.trailing_zeros() as usize)
}
