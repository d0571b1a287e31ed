//! The tables of the database `system`, which are made when a query names them.

mod listing;
mod log;
mod parts;
mod program;
mod tables;

use std::sync::Arc;

use base::{Result, error};
pub(crate) use listing::row;
pub use listing::{Cell, Listing};
pub use log::Log;
use storage::{ChunkTable, Numbers, Table};
pub use tables::database;

use crate::execution::Execution;

type Open = fn(&Execution) -> Result<Arc<dyn Table>>;

const TABLES: &[(&str, Open)] = &[
    ("columns", |execution| tables::columns(execution)?.into_table()),
    ("data_skipping_indices", |execution| tables::skip_indexes(execution)?.into_table()),
    ("databases", |execution| tables::databases(execution)?.into_table()),
    ("detached_parts", |execution| parts::parts(execution, |entry| &entry.detached_parts)?.into_table()),
    ("dictionaries", |execution| tables::dictionaries(execution)?.into_table()),
    ("formats", |_| program::formats().into_table()),
    ("functions", |execution| program::functions(execution)?.into_table()),
    ("mutations", |_| parts::mutations().into_table()),
    ("numbers", |_| Ok(Arc::new(Numbers::new(0, Numbers::ENDLESS, 1)))),
    ("numbers_mt", |_| Ok(Arc::new(Numbers::new(0, Numbers::ENDLESS, 1).unordered(true)))),
    ("one", |_| Ok(Arc::new(ChunkTable::one()))),
    ("part_log", |execution| parts::log(execution)?.into_table()),
    ("parts", |execution| parts::parts(execution, |entry| &entry.parts)?.into_table()),
    ("parts_columns", |execution| parts::columns(execution)?.into_table()),
    ("primary_keys", |execution| tables::primary_keys(execution)?.into_table()),
    ("processors_profile_log", |execution| execution.session.log.processors().into_table()),
    ("query_log", |execution| execution.session.log.queries().into_table()),
    ("settings", |execution| program::settings(execution).into_table()),
    ("table_engines", |_| program::engines().into_table()),
    ("tables", |execution| tables::tables(execution)?.into_table()),
    ("zeros", |_| Ok(Arc::new(Numbers::zeros(Numbers::ENDLESS)))),
    ("zeros_mt", |_| Ok(Arc::new(Numbers::zeros(Numbers::ENDLESS).unordered(true)))),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    TABLES.iter().map(|table| table.0)
}

pub fn open(execution: &Execution, name: &str) -> Result<Arc<dyn Table>> {
    let unknown = || error!(UnknownTable, "unknown table `system.{name}`").suggest(name, names());
    TABLES.iter().find(|table| table.0 == name).ok_or_else(unknown)?.1(execution)
}
