//! Reading Parquet.
//!
//! The `parquet` crate parses the schema, and reads what is nested or rare. Flat columns in the usual encodings are
//! decoded here, so that strings stay in their pages and keep their dictionaries.
//!
//! The gain over the crate's Arrow reader (60.2) is not in decoding as such. On a million rows with Snappy pages, five
//! columns of numbers and strings took 0.7 to 1.4 times its time here, and uncompressed strings took 2.4 times. It is
//! in these three things:
//!
//! - Each page keeps the form that it has in the file, where the crate gives one form for all that a reader reads. With
//!   its string views, grouping 500 strings takes 23 ns a row, against 3.5 ns with a dictionary. With its dictionaries,
//!   decoding unique strings takes 74 ns a row, against 40 ns here.
//! - The footer is parsed only as far as it is used. For 100 columns in 100 row groups, opening takes 1.2 ms, against
//!   2.3.
//! - A scan chooses rows a chunk at a time, as its filters tighten. The crate takes them when its reader is built.
//!
//! Each figure is the best user CPU time of at least five runs, on files that DuckDB wrote, held in memory.

mod bounds;
mod cursor;
mod encodings;
mod field_ids;
mod footer;
mod general;
mod leaf;
mod metadata;
mod pages;
mod runs;
mod schema;
#[cfg(test)]
mod tests;
mod thrift;

use std::fmt::Display;
use std::sync::OnceLock;

use base::{Code, Error, Result, error};
use column::{Column, Field, Mask};
use cursor::Pages;
pub use cursor::ParquetCursor;
pub use field_ids::FieldId;
use footer::Footer;
pub(crate) use metadata::open_metadata;
use pages::FlatPages;
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use schema::Schema;

use crate::{Blob, Prefetched};

/// A longer row group is shared among threads.
const SEGMENT_ROWS: usize = 1 << 19;
/// The size of a granule where a page index gives bounds that are finer than a row group's.
const GRANULE_ROWS: usize = 1 << 14;

/// A file as *segments*, which threads can read apart, made of *granules*, which have bounds.
pub struct ParquetFile {
    name: String,
    blob: Blob,
    footer: Footer,
    schema: Schema,
    segments: Vec<Segment>,
    /// The first granule of each segment, and then the number of granules.
    pub segment_starts: Vec<usize>,
    /// The first row of each granule, and then the number of rows.
    pub granule_starts: Vec<usize>,
    has_page_granules: bool,
    general_metadata: OnceLock<Result<ArrowReaderMetadata>>,
}

struct Segment {
    group: usize,
    /// Counted from the start of the group.
    first_row: usize,
}

/// A row for each granule. The bounds of a granule without values mean nothing.
pub struct GranuleBounds {
    pub min: Column,
    pub max: Column,
    pub has_value: Mask,
    pub has_null: Mask,
}

impl ParquetFile {
    /// `name` is what errors call the file. The `structure` tells what bare bytes and numbers stand for.
    pub fn open(name: &str, blob: Blob, structure: &[Field]) -> Result<Self> {
        let in_file = |error: Error| error.context(format_args!("in {name}"));
        let footer = Footer::read(&blob).map_err(in_file)?;
        let schema = Schema::read(&footer, structure).map_err(in_file)?;
        let has_index = |group| footer.chunk(group, 0).is_ok_and(|chunk| chunk.column_index.1 > 0);
        let has_page_granules = footer.groups.first().is_some_and(has_index);
        let mut segments = Vec::new();
        let mut segment_starts = Vec::new();
        let mut granule_starts = Vec::new();
        let mut rows = 0;
        for (position, group) in footer.groups.iter().enumerate() {
            let segment_rows = group.rows.div_ceil(group.rows.div_ceil(SEGMENT_ROWS));
            for first_row in (0..group.rows).step_by(segment_rows) {
                let end = rows + segment_rows.min(group.rows - first_row);
                segments.push(Segment { group: position, first_row });
                segment_starts.push(granule_starts.len());
                granule_starts.extend((rows..end).step_by(if has_page_granules { GRANULE_ROWS } else { SEGMENT_ROWS }));
                rows = end;
            }
        }
        segment_starts.push(granule_starts.len());
        granule_starts.push(rows);
        let name = name.to_owned();
        let general_metadata = OnceLock::new();
        Ok(Self {
            name,
            blob,
            footer,
            schema,
            segments,
            segment_starts,
            granule_starts,
            has_page_granules,
            general_metadata,
        })
    }

    pub fn header(&self) -> &[Field] {
        &self.schema.fields
    }

    /// False for a column whose type is arbitrary, since its writer had only NULLs for it.
    pub fn has_values(&self, column: usize) -> bool {
        !self.schema.roots[column].is_null
    }

    /// About how many bytes a column has once its pages are decompressed, judging by the first row group.
    pub fn column_bytes(&self, column: usize) -> u64 {
        let Some(group) = self.footer.groups.first() else { return 0 };
        let chunks = self.schema.roots[column].leaves.clone().filter_map(|leaf| self.footer.chunk(group, leaf).ok());
        let bytes: f64 = chunks.map(|chunk| chunk.plain_bytes.min(1 << 32) as f64).sum();
        (bytes * self.granule_starts[self.granule_starts.len() - 1] as f64 / group.rows as f64) as u64
    }

    /// Begins to fetch some columns of a segment's row group. `None` unless the file is remote.
    pub fn prefetch(&self, segment: usize, columns: impl Iterator<Item = usize>) -> Option<Prefetched> {
        let group = &self.footer.groups[self.segments[segment].group];
        let leaves = columns.flat_map(|column| self.schema.roots[column].leaves.clone());
        self.blob.prefetch(leaves.filter_map(|leaf| Some(self.footer.chunk(group, leaf).ok()?.pages)))
    }

    pub fn cursor(&self, segment: usize, column: usize) -> Result<ParquetCursor> {
        let _fetched = self.prefetch(segment, [column].into_iter());
        let segment = &self.segments[segment];
        let Field { name, data_type } = self.schema.fields[column].clone();
        let error_context = format!("in column `{name}` of {}", self.name);
        let pages = self.pages_of(segment, column).map_err(|error| error.context(&error_context))?;
        Ok(ParquetCursor { pages, data_type, error_context, first_row: segment.first_row, current: None, _fetched })
    }

    fn pages_of(&self, segment: &Segment, column: usize) -> Result<Box<dyn Pages>> {
        let group = &self.footer.groups[segment.group];
        let root = &self.schema.roots[column];
        if let Some(leaf) = &root.flat
            && let Some(pages) =
                FlatPages::new(&self.blob, leaf, &self.footer.chunk(group, root.leaves.start)?, group.rows)
        {
            return Ok(Box::new(pages));
        }
        let metadata =
            self.general_metadata.get_or_init(|| general::metadata(&self.footer.bytes, self.schema.descriptor.clone()));
        let metadata = metadata.as_ref().map_err(Clone::clone)?;
        let data_type = self.schema.fields[column].data_type.clone();
        Ok(Box::new(general::Batches::new(
            &self.blob,
            metadata,
            (group.number, segment.first_row),
            (column, data_type),
        )?))
    }
}

fn damaged(part: &str) -> Error {
    error!(IncorrectData, "{part} is damaged")
}

fn refused(cause: impl Display) -> Error {
    error!(IncorrectData, "{cause}")
}

fn io_failure(cause: std::io::Error) -> Error {
    Error::io(Code::CannotReadFromFileDescriptor, "cannot read", cause)
}
