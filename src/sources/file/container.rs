//! Paths that hold a table with types of its own, and are not read as files of a format: lakes and SQLite databases.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{FormatSettings, Result, bail};
use formats::Format;
use granula_io::{Archive, Kind, Store, glob, split_archive_path};

use super::declared::Declared;
use super::{Content, FileTable, Input, ReadOptions};
use crate::lake::{Lake, LakeTable};
use crate::sqlite::{self, SqliteFile};
use table::Table;

#[derive(Clone, Debug)]
pub enum Container {
    Lake(Lake),
    /// With the name of a table, unless a setting or the order of the tables is to choose.
    Sqlite(Option<String>),
}

pub(super) struct Contained {
    pub table: Arc<dyn Table>,
    pub is_sampled: bool,
}

/// `None` if the input is no container.
pub(super) fn open(
    store: &Arc<dyn Store>,
    input: &Input,
    options: &ReadOptions,
    settings: &FormatSettings,
) -> Result<Option<FileTable>> {
    let Input::Path(path) = input else {
        if options.container.is_some() {
            bail!(NotImplemented, "an SQLite database can be read only from a file");
        }
        return Ok(None);
    };
    let mut notices = Vec::new();
    let mut contained = match &options.container {
        Some(Container::Lake(lake)) => open_lake(*lake, store, path, options, settings)?,
        Some(Container::Sqlite(_)) if store.is_remote() => {
            bail!(NotImplemented, "an SQLite database can be read only from a file of this machine")
        }
        Some(Container::Sqlite(table)) => open_sqlite(Path::new(path), table.clone(), options, settings, &mut notices)?,
        None if !store.is_remote() && is_database(Path::new(path), options) => {
            open_sqlite(Path::new(path), None, options, settings, &mut notices)?
        }
        None => match find_lake(store, path, options, settings)? {
            Some(contained) => contained,
            None => return Ok(None),
        },
    };
    if let Some(structure) = &options.structure {
        contained.table = Arc::new(Declared::new(contained.table, structure, options.marks_omissions, path, settings)?);
    }
    let header = contained.table.header();
    let visible = (0..header.len()).take_while(|&column| !contained.table.is_hidden(column)).count();
    Ok(Some(FileTable::new(header, visible, Content::Contained(contained), notices, options)))
}

fn is_database(path: &Path, options: &ReadOptions) -> bool {
    options.format.or(Format::by_path(path)).is_none() && sqlite::is_database(path)
}

/// The lake of a bare folder.
fn find_lake(
    store: &Arc<dyn Store>,
    path: &str,
    options: &ReadOptions,
    settings: &FormatSettings,
) -> Result<Option<Contained>> {
    // Listing an archive may take a pass over it, so that is skipped if the path cannot mean a folder.
    let names_files = |(_, member): (&str, &str)| glob::is_pattern(member) || Path::new(member).extension().is_some();
    if !options.format.is_none_or(Format::is_parquet)
        || store.is_remote() && glob::is_pattern(path)
        || split_archive_path(path).is_some_and(names_files)
    {
        return Ok(None);
    }
    let (store, root) = store_of(store, path, options, settings)?;
    if store.kind(&root)? != Some(Kind::Folder) {
        return Ok(None);
    }
    Lake::of_folder(&*store, &root)?.map(|lake| read_log(lake, store, root, options, settings)).transpose()
}

fn open_lake(
    lake: Lake,
    store: &Arc<dyn Store>,
    path: &str,
    options: &ReadOptions,
    settings: &FormatSettings,
) -> Result<Contained> {
    let (store, root) = store_of(store, path.strip_prefix("file://").unwrap_or(path), options, settings)?;
    if store.kind(&root)? != Some(Kind::Folder) {
        bail!(FileDoesntExist, "there is no folder `{path}`");
    }
    read_log(lake, store, root, options, settings)
}

fn read_log(
    lake: Lake,
    store: Arc<dyn Store>,
    root: PathBuf,
    options: &ReadOptions,
    settings: &FormatSettings,
) -> Result<Contained> {
    let table = LakeTable::open(lake, store, root, settings, options.cancellation.clone())?;
    Ok(Contained { table: Arc::new(table), is_sampled: false })
}

/// A lake's folder may be in an archive.
fn store_of(
    store: &Arc<dyn Store>,
    path: &str,
    options: &ReadOptions,
    settings: &FormatSettings,
) -> Result<(Arc<dyn Store>, PathBuf)> {
    if let Some((archive, folder)) = split_archive_path(path).filter(|_| settings.allow_archive_path_syntax)
        && store.kind(Path::new(archive))? == Some(Kind::File)
        && let origin = options.open(&**store, Path::new(archive))?
        && let Some(archive) = Archive::open(&origin, &Arc::default(), &options.cancellation)?
    {
        return Ok((Arc::new(archive), folder.into()));
    }
    Ok((store.clone(), path.into()))
}

fn open_sqlite(
    path: &Path,
    name: Option<String>,
    options: &ReadOptions,
    settings: &FormatSettings,
    notices: &mut Vec<String>,
) -> Result<Contained> {
    let file = SqliteFile::open(path, &options.cancellation)?;
    let chosen = Some(settings.input_format_sqlite_table_name.clone()).filter(|name| !name.is_empty());
    let name = name.or(chosen).map_or_else(|| first_table(&file, path, notices), Ok)?;
    let sample_rows = match options.infers_from_all {
        true => u64::MAX,
        false => settings.input_format_max_rows_to_read_for_schema_inference,
    };
    let texts = options.structure.iter().flatten().filter(|field| {
        // A decimal is exact only if it is made from the digits of a float.
        field.data_type.value_type().is_string() || field.data_type.value_type().is_decimal()
    });
    let table = file.table(&name, sample_rows, &Vec::from_iter(texts.map(|field| &*field.name)))?;
    Ok(Contained { is_sampled: table.is_sampled, table: Arc::new(table) })
}

fn first_table(file: &SqliteFile, path: &Path, notices: &mut Vec<String>) -> Result<String> {
    let path = path.display();
    let names = file.table_names()?;
    let Some((first, others)) = names.split_first() else { bail!(UnknownTable, "`{path}` has no tables") };
    if !others.is_empty() {
        notices.push(format!(
            "The table `{first}` of `{path}` is read. It also has {}, which sqlite(path, table) reads.",
            super::find::listed(others)
        ));
    }
    Ok(first.clone())
}
