//! Values as bytes, and bytes as text.

pub mod bases;
pub mod curves;
pub mod digests;
pub mod hashes;
pub mod identifiers;
pub mod reinterpret;
pub mod sip;
