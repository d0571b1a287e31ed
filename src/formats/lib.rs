//! Readers and writers of data formats. This crate knows bytes and columns, but no files and no pipeline.
//!
//! A [`Format`] is a row of one table. Its [`Writer`] turns chunks into bytes, and leaves the costly part to an
//! [`Encoder`] that any thread may run.
//!
//! Text is read in three steps. [`Format::open_text`] looks at the start of the input and settles a [`TextSchema`].
//! A [`Cutter`] then hands out numbered blocks of whole rows, which is cheap, and a [`Parser`] turns any block into
//! columns on any thread.

mod compression;
mod parquet;
mod registry;
mod text;
mod write;

pub use compression::{Compression, Compressor};
pub use registry::Format;
pub use text::{Block, Cutter, Parser, TextOptions, TextSchema};
pub use write::{Encoder, Summary, Writer};
