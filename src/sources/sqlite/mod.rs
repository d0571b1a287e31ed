//! The tables and views of an SQLite file, which is only ever opened for reading.
//!
//! SQLite lets any column hold any kind of value. So a column's type is the narrowest that holds both what it is
//! declared as and what its first rows have, and a later value that does not fit is an error, as in a text file.

mod columns;
mod source;

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};

use base::access::locate;
use base::{Cancellation, Code, Error, Result, bail, error};
use column::Header;
use granula_io::{Kind, LocalStore, Store};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use pipeline::Pipe;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use source::SqliteSource;

use table::{ScanRequest, Table};

const MAGIC: &[u8; 16] = b"SQLite format 3\0";
/// How many steps SQLite takes between two checks for cancellation.
const STEPS_BETWEEN_CHECKS: i32 = 10_000;

/// Whether a file begins as a database does.
pub(crate) fn is_database(path: &Path) -> bool {
    let mut head = [0; MAGIC.len()];
    let is_file = LocalStore::kind_at(path) == Some(Kind::File);
    let mut read = |path: &Path| std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut head));
    is_file && locate(path).is_ok_and(|path| read(&path).is_ok()) && head == *MAGIC
}

pub struct SqliteFile {
    path: PathBuf,
    connection: Connection,
    cancellation: Cancellation,
}

impl SqliteFile {
    pub fn open(path: &Path, cancellation: &Cancellation) -> Result<Self> {
        let path = &*locate(path)?;
        if LocalStore::kind_at(path).is_none() {
            // For the error that suggests another name.
            LocalStore.open(path)?;
        }
        // A database that nothing has been written to is an empty file.
        if !is_database(path) && !path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0) {
            bail!(SqliteEngineError, "`{}` is not an SQLite database, or is an encrypted one", path.display());
        }
        let mut connection = connect(path).map_err(|cause| failure(path, cause))?;
        let watched = cancellation.clone();
        let must_stop = move || watched.check().and_then(|()| base::watch::check_time()).is_err();
        connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(must_stop)).map_err(|cause| failure(path, cause))?;
        Ok(Self { path: path.into(), connection, cancellation: cancellation.clone() })
    }

    /// The tables in the order of their creation, and then the views.
    pub fn table_names(&self) -> Result<Vec<String>> {
        const QUERY: &str = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') \
            AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY type, rowid";
        let names = || self.connection.prepare(QUERY)?.query_map([], |row| row.get(0))?.collect();
        self.checked(names())
    }

    /// Types are inferred from the first `sample_rows`. The columns that are named `as_text` are strings anyway.
    pub fn table(&self, name: &str, sample_rows: u64, as_text: &[&str]) -> Result<SqliteTable> {
        let mut columns = self.checked(columns::declared(&self.connection, name))?;
        if columns.is_empty() {
            let error = error!(UnknownTable, "`{}` has no table `{name}`", self.path.display());
            return Err(error.suggest(name, self.table_names()?));
        }
        columns.iter_mut().filter(|column| as_text.contains(&&*column.name)).for_each(columns::Declared::make_text);
        let (header, is_sampled) = self.checked(columns::infer(&self.connection, name, &columns, sample_rows))?;
        let cancellation = self.cancellation.clone();
        Ok(SqliteTable { path: self.path.clone(), name: name.into(), header, is_sampled, cancellation })
    }

    /// A statement that was stopped fails with the reason for that.
    fn checked<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        outcome.or_else(|cause| {
            self.cancellation.check()?;
            base::watch::check_time()?;
            Err(failure(&self.path, cause))
        })
    }
}

/// A database in WAL mode is read with the help of two files beside it, which cannot be made in a read-only folder. If
/// no log is there, no writer has it open either, and the database is read without them.
fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let open = |options: &str| {
        let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(format!("file:{path}{options}"), flags)?;
        connection.query_row("PRAGMA schema_version", [], |_| Ok(()))?;
        Ok(connection)
    };
    let has_log = || {
        let whole = path.canonicalize().unwrap_or_else(|_| path.into()).into_os_string();
        ["-wal", "-journal"]
            .iter()
            .any(|ending| Path::new(&[&*whole, OsStr::new(ending)].join(OsStr::new(""))).exists())
    };
    open("").or_else(|cause: rusqlite::Error| match cause.sqlite_error_code() {
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) if !has_log() => open("?immutable=1"),
        _ => Err(cause),
    })
}

fn failure(path: &Path, cause: rusqlite::Error) -> Error {
    Error::new(Code::SqliteEngineError, format!("cannot read `{}`: {cause}", path.display()))
}

#[derive(Clone)]
pub struct SqliteTable {
    path: PathBuf,
    name: String,
    header: Header,
    /// Whether there are rows that the types were not inferred from.
    pub(crate) is_sampled: bool,
    cancellation: Cancellation,
}

impl Table for SqliteTable {
    fn engine(&self) -> &str {
        "SQLite"
    }

    fn header(&self) -> Header {
        self.header.clone()
    }

    fn read(&self, request: ScanRequest) -> Result<Pipe> {
        let header = request.header(&self.header);
        let source = SqliteSource::new(self.clone(), header.clone(), request.chunk_rows);
        Ok(Pipe::from_sources(header, vec![Box::new(source)]).ordered(true))
    }
}

/// The query for some columns of all rows, in the table's own order whichever columns they are.
fn select<'a>(table: &str, columns: impl IntoIterator<Item = &'a str>) -> String {
    // Without its table, a quoted name that no column has would be taken for a string.
    let names = Vec::from_iter(columns.into_iter().map(|name| format!("t.{}", quoted(name))));
    let list = if names.is_empty() { "NULL".into() } else { names.join(", ") };
    format!("SELECT {list} FROM main.{} AS t NOT INDEXED", quoted(table))
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
