//! Readers and writers of data formats. This crate knows bytes and columns, but no files and no pipeline.
//!
//! A [`Format`] is a row of one table. Its [`Writer`] turns chunks into bytes, and leaves the costly part to an
//! [`Encoder`] that any thread may run.

mod compression;
mod parquet;
mod registry;
mod write;

pub use compression::{Compression, Compressor};
pub use registry::Format;
pub use write::{Encoder, Summary, Writer};
