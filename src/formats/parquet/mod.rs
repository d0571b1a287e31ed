//! Parquet.

mod to_arrow;
mod write;

pub(crate) use write::ParquetWriter;
