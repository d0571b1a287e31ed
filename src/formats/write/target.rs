//! The format that the name of a file asks for.

use std::path::Path;

use base::{Result, error};
use granula_io::{is_archive_name, split_archive_path};

use crate::registry::Family;
use crate::{Compression, Format};

/// Names under which other programs expect what is not written here, each kind with what to use in its place.
#[rustfmt::skip]
const FOREIGN: &[(&[&str], &str)] = &[
    (&["xls", "xlsm", "xlsb", "xlt", "xltx", "ods", "fods", "numbers"], "name it `.xlsx`, which every spreadsheet opens"),
    (&["sqlite", "sqlite3", "db", "db3", "duckdb", "ddb", "mdb", "accdb", "dbf", "gpkg"], "name it `.parquet` or `.csv`, and import that"),
    (&["pdf", "doc", "docx", "odt", "rtf", "ppt", "pptx", "odp"], "name it `.md`, `.csv` or `.xlsx`"),
    (&["png", "jpg", "jpeg", "gif", "webp"], "name it `.svg` to get a chart"),
    (&["h5", "hdf", "hdf5", "nc", "pkl", "pickle", "npz", "mat", "rds", "rda", "rdata", "fst", "pb"], "name it `.parquet` or `.arrow`"),
    (&["sav", "zsav", "por", "dta", "sas7bdat", "xpt", "shp"], "name it `.csv` or `.xlsx`, and import that"),
];

impl Format {
    /// The format in which to write a file: the one that was `named`, or else that of its extension, if any.
    pub fn to_write(named: Option<&'static Self>, path: impl AsRef<Path>) -> Result<Option<&'static Self>> {
        let path = path.as_ref();
        let inner = path.file_stem().filter(|_| Compression::by_path(path).is_some()).map_or(path, Path::new);
        let extension = inner.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let refusal = |advice: &str| {
            let error = error!(
                FormatIsNotSuitableForOutput,
                "`{}` stands for a kind of file that cannot be written",
                path.display()
            );
            Err(error.with_hint(advice))
        };
        // RawBLOB gives the user's own bytes, which may well be an archive.
        let is_archive = is_archive_name(path) || is_archive_name(inner);
        let is_member =
            path.to_str().and_then(split_archive_path).is_some_and(|sides| is_archive_name(sides.0.as_ref()));
        if is_member || is_archive && named.is_none_or(|format| format.family != Family::Blob) {
            return refusal("one file is compressed by a name such as `a.csv.gz` or `a.csv.zst`");
        }
        match (named, FOREIGN.iter().find(|kind| kind.0.contains(&&*extension))) {
            (Some(named), _) => Ok(Some(named)),
            (None, Some((_, advice))) => refusal(advice),
            // A query that writes a `.sql` file mostly makes the statements itself, so the name asks for nothing.
            (None, None) => Ok(Self::by_path(path).filter(|format| format.family != Family::MySqlDump)),
        }
    }
}
