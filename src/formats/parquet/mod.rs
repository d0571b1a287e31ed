//! Parquet.

mod read;
mod write;

pub use read::{ParquetCursor, ParquetFile, ZoneBounds};
pub(crate) use write::ParquetWriter;
