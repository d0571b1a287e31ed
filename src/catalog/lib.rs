//! The tables, views, dictionaries, databases and functions that statements have made.
//!
//! A [`Catalog`] keeps each as the text of its CREATE statement, in the manifest of a data directory. A statement looks
//! names up through a [`Transaction`], which sees one snapshot, and parses only the [`Definition`]s that it names. The
//! [`Compiler`] binds the expressions in a definition: defaults, keys, indexes and TTL.
//!
//! The public modules each serve one step in the life of a definition, or one kind of table.

pub mod buffer_engine;
mod compiler;
mod definition;
pub mod dictionary;
pub mod guards;
pub mod inline;
mod key;
pub mod lookups;
mod memory;
pub mod merge_engine;
pub mod open;
mod reads;
mod references;
pub mod remote;
pub mod sqlite;
mod store;
mod transaction;
pub mod validate;

pub use compiler::{Compiler, converted_in_range, key_parts, nested_name, structure};
pub use definition::{Definition, Kind, TableEngine, next_refresh, query_for_insert, table_settings};
pub use key::{DEFAULT_DATABASE, Key, SYSTEM_DATABASE, Scope, TableId};
pub use memory::MemoryTables;
pub use reads::{Read, Reads};
pub use references::{has_parameters, reads_one_source};
pub use store::{Catalog, CatalogSnapshot, Catalogs};
pub use transaction::{Snapshots, Stored, Transaction, expect_database, has_database, unknown_table};
