//! Readers and writers of data formats. This crate knows bytes and columns, but no files and no pipeline.
//!
//! A [`Format`] is a row of one table. Its [`Writer`] turns chunks into bytes, and leaves the costly part to an
//! [`Encoder`] that any thread may run.
//!
//! Rows are read in three steps. [`Format::open`] looks at the start of the input and settles a [`RowSchema`]. Its
//! [`Pieces`] then cut off runs of whole rows, which is cheap, and each [`Piece`] becomes columns on any thread.

mod append;
mod arrow;
mod binary;
mod contain;
mod interchange;
mod layout;
mod notice;
mod one;
mod open;
mod orc;
mod parquet;
mod read;
mod recognize;
mod registry;
mod snappy;
mod template;
mod text;
mod write;

pub use append::Continuation;
pub use binary::{BlockLayout, check_type, read_block, write_block};
pub use granula_io::web::Prefetched;
pub use granula_io::{Blob, Compression, Compressor, Effort, read_failure};
pub use layout::DelimitedLayout;
pub use notice::{Concern, Notice, Use};
pub use parquet::{FieldId, GranuleBounds, ParquetCursor, ParquetFile};
pub use read::{FormatChoice, OpenOptions, Piece, Pieces, RejectedRow, RowSchema, in_declared_case};
pub use registry::Format;
pub use text::{Evidence, column_keys};
pub use write::{Encoder, Summary, Writer, unpack};
