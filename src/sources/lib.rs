//! The tables that need no data directory: files, lakes, SQLite databases, other servers and generated rows.
//!
//! A query names them through the registry of [`TableFunction`]s. Rows leave for a file or a client through [`output`].

pub mod file;
mod functions;
mod generated;
mod lake;
pub mod output;
mod parallel;
mod remote;
mod sqlite;

pub use functions::{
    Call, FileCall, Source, TableFunction, hide_secrets, hide_secrets_at, take_identity, without_secrets_of,
};
pub use generated::{Numbers, Random};
pub use lake::Lake;
pub use remote::{RemoteCall, refuse_local_reads};
pub use sqlite::{SqliteFile, SqliteTable};
