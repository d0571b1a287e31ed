//! The registry of table functions, which stand for a table in FROM or in INSERT INTO FUNCTION.
//!
//! A function only reads its arguments, and says which [`Source`] they name. It cannot open every kind itself: a file's
//! defaults need the planner, and `merge` needs the catalog.

mod files;
mod generated;
mod secrets;

use std::sync::Arc;

use base::{Result, Settings, bail, error};
use column::{Field, Scalar};
pub use files::{FileCall, take_identity};
pub use secrets::{hide_secrets, hide_secrets_at, without_secrets_of};
use table::{NullWriter, Table, TableWriter};
use text::ToText;

use crate::{Lake, RemoteCall};

const FUNCTIONS: &[TableFunction] = &[
    TableFunction::new("deltaLake", |call| files::lake_in_s3(Lake::Delta, call)),
    TableFunction::new("deltaLakeLocal", |call| files::lake(Lake::Delta, call)),
    TableFunction::new("deltaLakeS3", |call| files::lake_in_s3(Lake::Delta, call)),
    TableFunction::new(TableFunction::DICTIONARY, dictionary).in_exact_case(),
    TableFunction::new("file", |call| files::file(call).map(Source::file))
        .taking_columns()
        .writing(|call| files::writer(files::file(call)?, call)),
    TableFunction::new("format", files::format).taking_columns(),
    TableFunction::in_bucket("gcs"),
    TableFunction::new("generateRandom", generated::random).taking_columns(),
    TableFunction::new("generateSeries", generated::generate_series),
    TableFunction::new("generate_series", generated::generate_series),
    TableFunction::new("iceberg", |call| files::lake_in_s3(Lake::Iceberg, call)),
    TableFunction::new("icebergLocal", |call| files::lake(Lake::Iceberg, call)),
    TableFunction::new("icebergS3", |call| files::lake_in_s3(Lake::Iceberg, call)),
    TableFunction::new("input", files::input).taking_columns(),
    TableFunction::new(TableFunction::MERGE, merge).in_exact_case(),
    TableFunction::new("null", generated::null).writing(|_| Ok(Box::new(NullWriter))),
    TableFunction::new("numbers", |call| generated::numbers(call.arguments).map(Source::of)),
    TableFunction::new("numbers_mt", |call| Ok(Source::of(generated::numbers(call.arguments)?.unordered(true)))),
    TableFunction::new("remote", |call| remote(call, false).map(Source::Remote))
        .writing(|call| remote(call, false)?.writer()),
    TableFunction::new("remoteSecure", |call| remote(call, true).map(Source::Remote))
        .writing(|call| remote(call, true)?.writer()),
    TableFunction::in_bucket("s3"),
    TableFunction::new("sqlite", files::sqlite),
    TableFunction::new("url", files::url).taking_columns(),
    TableFunction::new("values", generated::values),
    TableFunction::new("zeros", |call| generated::zeros(call.arguments).map(Source::of)),
    TableFunction::new("zeros_mt", |call| Ok(Source::of(generated::zeros(call.arguments)?.unordered(true)))),
];

/// What a table function is given.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub arguments: &'a [Scalar],
    pub settings: &'a Settings,
    /// The columns of the table that an INSERT copies all of the function's rows to.
    pub destination: Option<&'a [Field]>,
}

/// What a call of a table function names.
pub enum Source {
    Table(Arc<dyn Table>),
    File(Box<FileCall>),
    /// The data that follows the INSERT, with the text of its structure.
    InsertedData(Option<String>),
    /// The tables whose names match a regular expression. An empty database is the current one.
    MatchingTables {
        database: String,
        pattern: String,
    },
    Dictionary(String),
    Remote(Box<RemoteCall>),
}

impl Source {
    fn file(call: FileCall) -> Self {
        Self::File(Box::new(call))
    }

    fn of(table: impl Table) -> Self {
        Self::Table(Arc::new(table))
    }
}

type Resolve = fn(Call) -> Result<Source>;
type OpenWriter = fn(Call) -> Result<Box<dyn TableWriter>>;

pub struct TableFunction {
    pub name: &'static str,
    /// Whether it takes the columns of the [destination](Call::destination), if it is given none.
    pub takes_columns: bool,
    /// `None` if rows cannot be inserted into it.
    pub open_writer: Option<OpenWriter>,
    is_any_case: bool,
    resolve: Resolve,
}

impl TableFunction {
    /// These two name tables of the catalog, so a stored definition must spell out their database.
    pub const DICTIONARY: &str = "dictionary";
    pub const MERGE: &str = "merge";

    const fn new(name: &'static str, resolve: Resolve) -> Self {
        Self { name, takes_columns: false, is_any_case: true, resolve, open_writer: None }
    }

    const fn in_bucket(name: &'static str) -> Self {
        Self::new(name, |call| files::s3(call).map(Source::file))
            .taking_columns()
            .writing(|call| files::writer(files::s3(call)?, call))
    }

    const fn in_exact_case(self) -> Self {
        Self { is_any_case: false, ..self }
    }

    const fn taking_columns(self) -> Self {
        Self { takes_columns: true, ..self }
    }

    const fn writing(self, open_writer: OpenWriter) -> Self {
        Self { open_writer: Some(open_writer), ..self }
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        FUNCTIONS.iter().map(|function| function.name)
    }

    pub fn is_remote(name: &str) -> bool {
        ["remote", "remoteSecure"].iter().any(|known| known.eq_ignore_ascii_case(name))
    }

    pub fn by_name(name: &str) -> Result<&'static Self> {
        let is_named = |known: &&Self| known.name == name || known.is_any_case && known.name.eq_ignore_ascii_case(name);
        let unknown = || error!(UnknownFunction, "unknown table function `{name}`").suggest(name, Self::names());
        FUNCTIONS.iter().find(is_named).ok_or_else(unknown)
    }

    pub fn resolve(&self, call: Call) -> Result<Source> {
        (self.resolve)(call)
    }
}

/// `merge([database,] pattern)`.
fn merge(call: Call) -> Result<Source> {
    let (database, pattern) = match call.arguments {
        [pattern] => (String::new(), pattern),
        [database, pattern] => (database.to_text(), pattern),
        _ => bail!(NumberOfArgumentsDoesntMatch, "merge takes perhaps a database, and a regular expression"),
    };
    Ok(Source::MatchingTables { database, pattern: pattern.to_text() })
}

fn remote(call: Call, is_secure: bool) -> Result<Box<RemoteCall>> {
    RemoteCall::new(&files::texts(call.arguments)?, is_secure, call.settings).map(Box::new)
}

/// `dictionary(name)`.
fn dictionary(call: Call) -> Result<Source> {
    match call.arguments {
        [name] => Ok(Source::Dictionary(name.to_text())),
        _ => bail!(NumberOfArgumentsDoesntMatch, "dictionary takes the name of a dictionary"),
    }
}
