//! A lake keeps the files of its past versions, so a glob that reaches into one would bring deleted rows back.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base::{Cancellation, Error, FormatSettings, Result, error};
use formats::Format;
use granula_io::Store;

use super::{Folder, Lake, delta};

/// Refuses any Parquet file that lies in a lake and has rows which are not in the lake's current version. `resolve`
/// gives the whole path of a folder.
pub(crate) fn refuse_stale_files(
    store: &dyn Store,
    files: &[PathBuf],
    resolve: impl Fn(&Path) -> PathBuf,
    cancellation: &Cancellation,
) -> Result<()> {
    let is_data = |path: &&PathBuf| {
        let is_about_the_table = path.iter().any(|step| step == delta::LOG_FOLDER || step == "_change_data");
        Format::by_path(path).is_some_and(Format::is_parquet) && !is_about_the_table
    };
    let mut folders = HashMap::new();
    let mut kinds = HashMap::new();
    let mut snapshots = HashMap::new();
    for path in files.iter().filter(is_data) {
        let parent = path.parent().unwrap_or(path);
        let folder: &PathBuf = folders.entry(parent).or_insert_with(|| resolve(parent));
        // Each look costs requests there, and partitions are many.
        let is_partition = |root: &Path| root.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b'='));
        for root in folder.ancestors().filter(|root| !(store.is_remote() && is_partition(root))) {
            let kind = kinds.entry(root.to_owned()).or_insert_with(|| Lake::of_folder(store, root));
            let Some(lake) = kind.clone()? else { continue };
            let intact = snapshots.entry(root.to_owned()).or_insert_with(|| {
                let snapshot = lake.snapshot(Folder { store, root, cancellation }, &FormatSettings::default());
                snapshot.map(super::Snapshot::intact_files)
            });
            if !intact.as_ref().map_err(Error::clone)?.contains(&folder.join(path.file_name().unwrap_or_default())) {
                return Err(stale(path, lake, root, store.is_remote()));
            }
            break;
        }
    }
    Ok(())
}

fn stale(path: &Path, lake: Lake, root: &Path, is_remote: bool) -> Error {
    let path = path.display();
    let root = root.display();
    let function = lake.function();
    let function = if is_remote { function.trim_end_matches("Local") } else { function };
    error!(BadArguments, "`{path}` has rows that are not in the current version of the {lake} table `{root}`")
        .with_hint(format!("{function}(folder) reads the table, and the name of one file reads that file as it is"))
}
