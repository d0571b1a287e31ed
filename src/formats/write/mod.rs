//! Writing a result, in two steps: chunks are encoded on any thread, and then joined in order.

mod cells;
mod chart;
mod json;
mod json_columns;
mod json_progress;
mod layouts;
mod open;
mod paint;
mod patterned;
mod pretty;
mod prometheus;
mod respell;
mod row_binary;
mod rows;
mod target;
mod vertical;
mod workbook;
mod xml;

use std::io::{self, Write};
use std::sync::Arc;

use base::Result;
use column::{Buffer, Chunk, Column, DataType, Field, Header, Strings};
pub(crate) use layouts::csv_columns;
pub(crate) use pretty::Grid;
pub(crate) use row_binary::binary_cell;

/// The part of writing that must see the rows in order.
pub trait Writer: Send {
    /// If there is one, every chunk goes through it on its way to [`Writer::write`].
    fn encoder(&self) -> Option<Arc<dyn Encoder>> {
        None
    }

    /// Takes a chunk that has rows.
    fn write(&mut self, chunk: &Chunk, out: &mut dyn Write) -> io::Result<()>;

    /// The input has gone quiet, so rows that were held back for the sake of their layout should be shown.
    fn pause(&mut self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()>;
}

/// The part of writing that looks at one chunk alone.
pub trait Encoder: Send + Sync {
    /// Appends the bytes of a chunk that has rows.
    fn append(&self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()>;

    /// For a format that stores rows in large groups: how many rows to gather into a chunk.
    fn group_rows(&self) -> Option<usize> {
        None
    }
}

impl dyn Encoder {
    /// The columns of an encoded chunk.
    pub fn header() -> Header {
        [Field::new("bytes", DataType::String), Field::new("rows", DataType::UINT64)].into()
    }

    /// Packs the bytes into a chunk of one row, so that they can travel through a pipeline.
    pub fn encode(&self, chunk: &Chunk) -> Result<Chunk> {
        let mut bytes = Vec::new();
        self.append(chunk, &mut bytes)?;
        let len = bytes.len();
        if u32::try_from(len).is_err() {
            let error = base::error!(TooLargeStringSize, "{} rows make more than 4 GiB of output", chunk.rows);
            return Err(error.with_hint("lower `max_block_size`"));
        }
        let bytes = Strings::from_ranges(Buffer::from_vec(bytes), std::iter::once(0..len));
        Ok(Chunk::new(vec![bytes.into(), Column::from(vec![chunk.rows as u64])], 1).with_sequence(chunk.sequence))
    }
}

/// The bytes in an encoded chunk, and the number of rows that they stand for.
pub fn unpack(encoded: &Chunk) -> (&[u8], u64) {
    (encoded.columns[0].as_strings().get(0), encoded.columns[1].values()[0])
}

/// What is known only once all rows are written.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The row of WITH TOTALS, not encoded.
    pub totals: Option<Chunk>,
    /// A row of least values and one of greatest.
    pub extremes: Option<Chunk>,
    /// The least number of rows that there would have been without LIMIT, if there is one.
    pub rows_before_limit: Option<u64>,
    pub rows_read: u64,
    pub bytes_read: u64,
}

impl Summary {
    /// The rows that follow the result, under their titles.
    pub fn further_rows(&self) -> impl Iterator<Item = (&'static str, &Chunk)> {
        [("Totals", &self.totals), ("Extremes", &self.extremes)]
            .into_iter()
            .filter_map(|(title, rows)| Some((title, rows.as_ref()?)))
    }
}

/// The Null format.
struct Discard;

impl Writer for Discard {
    fn write(&mut self, _: &Chunk, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self, _: &Summary, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

/// The bytes that `write` appends.
fn written(write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut out = Vec::new();
    write(&mut out);
    out
}
