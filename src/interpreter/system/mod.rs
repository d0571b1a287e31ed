//! The tables of the database `system`, which are made when a query names them.

mod listing;
mod parts;
mod processes;
mod program;
mod projections;
mod standard;
mod tables;
mod upkeep;

use std::sync::Arc;

use base::{Result, error};
use catalog::Compiler;
use engine::Engine;
pub(crate) use listing::row;
pub use listing::{Cell, Listing};
pub use processes::processes;
use processes::{finished, running};
pub use program::all_functions;
use sources::Numbers;
pub use standard::standard_view;
use table::{ChunkTable, Table};
pub use tables::database;

/// Where the rows of a table come from.
#[derive(Clone, Copy)]
enum Origin {
    /// They are the same in every statement.
    Constant(fn() -> Result<Arc<dyn Table>>),
    /// From the catalog and the settings, as the statement sees them.
    Statement(fn(&Compiler) -> Result<Listing>),
    /// Likewise, but only as far as the query needs them.
    OnDemand(fn(&Compiler) -> Result<Arc<dyn Table>>),
    /// From the state of the process too.
    Engine(fn(&Compiler, &Engine) -> Result<Listing>),
}

const TABLES: &[(&str, Origin)] = &[
    ("backups", Origin::Engine(upkeep::backups)),
    ("columns", Origin::Statement(tables::columns)),
    ("data_skipping_indices", Origin::Statement(tables::skip_indexes)),
    ("databases", Origin::Statement(tables::databases)),
    ("detached_parts", Origin::OnDemand(|compiler| parts::Parts::open(compiler, |entry| &entry.detached_parts))),
    ("detached_tables", Origin::Statement(tables::detached_tables)),
    ("dictionaries", Origin::Engine(tables::dictionaries)),
    ("formats", Origin::Constant(|| program::formats().into_table())),
    ("functions", Origin::Statement(program::functions)),
    ("merges", Origin::Statement(parts::merges)),
    ("mutations", Origin::Constant(|| parts::mutations().into_table())),
    ("numbers", Origin::Constant(|| Ok(Arc::new(Numbers::new(0, Numbers::ENDLESS, 1))))),
    ("numbers_mt", Origin::Constant(|| Ok(Arc::new(Numbers::new(0, Numbers::ENDLESS, 1).unordered(true))))),
    ("one", Origin::Constant(|| Ok(Arc::new(ChunkTable::one())))),
    ("part_log", Origin::Statement(parts::log)),
    ("parts", Origin::OnDemand(|compiler| parts::Parts::open(compiler, |entry| &entry.parts))),
    ("parts_columns", Origin::Statement(parts::columns)),
    ("primary_keys", Origin::Statement(tables::primary_keys)),
    ("processes", Origin::Engine(|compiler, engine| Ok(processes(&running(compiler, engine))))),
    (
        "processors_profile_log",
        Origin::Engine(|compiler, engine| Ok(processes::processors(&finished(compiler, engine)))),
    ),
    ("projection_parts", Origin::Statement(projections::parts)),
    ("projections", Origin::Statement(projections::projections)),
    ("query_log", Origin::Engine(|compiler, engine| Ok(processes::queries(&finished(compiler, engine))))),
    ("settings", Origin::Statement(|compiler| Ok(program::settings(compiler)))),
    ("table_engines", Origin::Constant(|| program::engines().into_table())),
    ("table_functions", Origin::Constant(|| program::table_functions().into_table())),
    ("tables", Origin::Statement(|compiler| tables::tables(compiler, names()))),
    ("view_refreshes", Origin::Engine(upkeep::view_refreshes)),
    ("zeros", Origin::Constant(|| Ok(Arc::new(Numbers::zeros(Numbers::ENDLESS))))),
    ("zeros_mt", Origin::Constant(|| Ok(Arc::new(Numbers::zeros(Numbers::ENDLESS).unordered(true))))),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    TABLES.iter().map(|table| table.0)
}

pub fn is_constant(name: &str) -> bool {
    matches!(origin(name), Ok(Origin::Constant(_)))
}

pub fn open(compiler: &Compiler, engine: &Engine, name: &str) -> Result<Arc<dyn Table>> {
    match origin(name)? {
        Origin::Constant(open) => open(),
        Origin::Statement(list) => list(compiler)?.into_table(),
        Origin::OnDemand(open) => open(compiler),
        Origin::Engine(list) => list(compiler, engine)?.into_table(),
    }
}

fn origin(name: &str) -> Result<Origin> {
    let unknown = || error!(UnknownTable, "unknown table `system.{name}`").suggest(name, names());
    TABLES.iter().find(|table| table.0 == name).map(|table| table.1).ok_or_else(unknown)
}
