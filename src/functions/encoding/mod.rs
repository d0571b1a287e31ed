//! Values as bytes, and bytes as text.

pub mod bases;
pub mod curves;
pub mod digests;
mod farm;
pub mod hashes;
pub mod identifiers;
mod metro;
pub mod partitioning;
pub mod reinterpret;
pub mod row_hash;
pub mod shingles;
pub mod sip;
mod words;
