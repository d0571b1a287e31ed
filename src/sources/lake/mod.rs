//! Delta and Iceberg tables, which are folders of Parquet files with a log that says which of them count.
//!
//! Each kind's log is read into a [`Snapshot`]: the columns, and the data files with their partition values,
//! statistics and deletes. From there on both kinds are handled alike. A [`LakeTable`] opens only the files that a
//! query's filters leave, and gives them to the shared [scan](::table::scan) as fragments.

mod columns;
mod deletes;
mod delta;
mod fragment;
mod guard;
mod iceberg;
mod records;
mod table;

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use base::{Cancellation, Error, FormatSettings, Result, bail, error};
use column::Value;
use columns::LakeColumn;
use deletes::Deletes;
use granula_io::{Kind, Store};
pub(crate) use guard::refuse_stale_files;
pub(crate) use table::LakeTable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lake {
    Delta,
    Iceberg,
}

/// A table's folder, and how to read what is in it.
#[derive(Clone, Copy)]
struct Folder<'a> {
    store: &'a dyn Store,
    root: &'a Path,
    cancellation: &'a Cancellation,
}

/// One version of a table.
struct Snapshot {
    columns: Vec<LakeColumn>,
    files: Vec<DataFile>,
}

struct DataFile {
    path: PathBuf,
    /// As the log gives it, deleted rows included.
    rows: Option<u64>,
    /// The positions of the columns that have one value in the whole file, with that value.
    partition: Vec<(usize, Value)>,
    statistics: Box<dyn Statistics>,
    deletes: Deletes,
}

/// What the log says of the values in a data file.
trait Statistics: Send + Sync {
    /// No value is below the first or above the second.
    fn range(&self, column: &LakeColumn) -> Option<(Value, Value)>;
}

impl Lake {
    /// The kind of table that a folder holds, if any.
    pub(crate) fn of_folder(store: &dyn Store, root: &Path) -> Result<Option<Self>> {
        let has_folder = |name: &str| store.kind(&root.join(name)).map(|kind| kind == Some(Kind::Folder));
        if has_folder(delta::LOG_FOLDER)? {
            return Ok(Some(Self::Delta));
        }
        if has_folder(iceberg::METADATA_FOLDER)? && !iceberg::metadata_files(store, root)?.is_empty() {
            return Ok(Some(Self::Iceberg));
        }
        if has_folder(".hoodie")? {
            bail!(NotImplemented, "`{}` is a Hudi table, which cannot be read", root.display());
        }
        Ok(None)
    }

    /// The table function that reads this kind.
    pub const fn function(self) -> &'static str {
        match self {
            Self::Delta => "deltaLakeLocal",
            Self::Iceberg => "icebergLocal",
        }
    }

    fn snapshot(self, folder: Folder, settings: &FormatSettings) -> Result<Snapshot> {
        let snapshot = match self {
            Self::Delta => delta::snapshot(folder, settings),
            Self::Iceberg => iceberg::snapshot(folder, settings),
        };
        snapshot.map_err(|error| error.context(format_args!("in the {self} table `{}`", folder.root.display())))
    }
}

impl Display for Lake {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

impl Snapshot {
    /// The files all of whose rows are rows of the table.
    fn intact_files(self) -> HashSet<PathBuf> {
        self.files.into_iter().filter(|file| file.deletes.is_empty()).map(|file| file.path).collect()
    }
}

impl Folder<'_> {
    /// To be called for each file that is read, since a log may have any number.
    fn check_limits(&self) -> Result<()> {
        self.cancellation.check()?;
        base::watch::check_time()?;
        base::memory::check()
    }
}

/// A URI's scheme, and the rest. `file:/a` and `file:///a` both leave `/a`.
fn split_scheme(uri: &str) -> (Option<&str>, &str) {
    let is_scheme = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    match uri.split_once(':') {
        Some((scheme, rest)) if is_scheme(scheme) && rest.starts_with('/') => {
            (Some(scheme), rest.strip_prefix("//").unwrap_or(rest))
        }
        _ => (None, uri),
    }
}

/// The path of a file that a log names by a URI, or from the table's folder.
fn local_path(root: &Path, uri: &str) -> Result<PathBuf> {
    match split_scheme(uri) {
        (None | Some("file"), path) => Ok(root.join(path)),
        _ => bail!(NotImplemented, "the file `{uri}` is not in the place where the table is"),
    }
}

fn lacks(what: &str) -> Error {
    error!(IncorrectData, "`{what}` is missing or damaged")
}

fn unsupported(feature: impl Display) -> Error {
    error!(NotImplemented, "{feature} is not supported")
}
