//! BACKUP.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind};
use std::path::Path;

use base::{Code, Error, Result, Settings, error};
use catalog::{DEFAULT_DATABASE, Key, SYSTEM_DATABASE, Scope, Stored, TableEngine, expect_database, unknown_table};
use engine::{BackupRecord, new_query_id};
use granula_io::{TreeWriter, folder_of};
use mergetree::{BackupFile, BackupManifest, BaseBackup, MergeTree, PartInfo, TableEntry, write_parts};
use syntax::ast::BackupItem;
use table::ScanRequest;

use super::options::{Options, Place};
use super::reader::{BackupReader, MANIFEST, Summed, file_name};
use super::selection::Selection;
use crate::execution::Execution;

const BUFFER_BYTES: usize = 1 << 20;

pub fn write(execution: &Execution, items: &[BackupItem], options: &Options, record: &mut BackupRecord) -> Result<()> {
    let transaction = execution.transaction;
    let source = transaction.manifest()?;
    let default = DEFAULT_DATABASE.to_owned();
    let databases = Vec::from_iter(source.databases.keys().chain([&default]));
    let tables = Vec::from_iter(source.listings().map(|((database, name), _)| Key::new(database, name)));
    let selection = Selection::of(&transaction, items, &databases, &tables)?;

    let open_chain = |place| BackupReader::open_chain(place, None, &execution.context.cancellation);
    let bases = options.base.as_ref().map_or(Ok(Vec::new()), open_chain)?;
    let path = &options.place.path;
    let tree = options
        .place
        .bucket
        .as_ref()
        .map_or_else(|| TreeWriter::create(path), |bucket| TreeWriter::create_in(bucket, path));
    let mut writer = BackupWriter {
        execution,
        path,
        tree: tree.map_err(|cause| failure(path, cause))?,
        manifest: BackupManifest {
            id: new_query_id(),
            base: bases.first().map(|base| link_to(base, &options.place)),
            ..BackupManifest::default()
        },
        bases,
        record,
    };
    for (to, from) in selection.databases.iter().filter(|(_, from)| *from != SYSTEM_DATABASE) {
        expect_database(source, from)?;
        let plain = || format!("CREATE DATABASE {}", syntax::backquote(to));
        writer.manifest.databases.insert(to.clone(), source.databases.get(from).cloned().unwrap_or_else(plain));
    }
    if selection.has_functions {
        writer.manifest.functions.clone_from(&source.functions);
    }
    for (to, from) in &selection.tables {
        let mut entry = source.table(&from.pair())?.ok_or_else(|| unknown_table(source, from))?.clone();
        if options.is_structure_only {
            entry.remove_all_rows();
        } else {
            writer.add_rows(from, &mut entry)?;
        }
        writer.manifest.tables.insert(to.clone(), selection.renamed(&entry, from, &Key::new(&to.0, &to.1))?);
    }
    writer.finish()
}

/// A base in the same folder goes by its name alone, so that the two can be moved together.
fn link_to(base: &BackupReader, place: &Place) -> BaseBackup {
    let [own, of_base] = [place, &base.place].map(|Place { bucket, path }| match bucket {
        Some(_) => Path::new("/").join(path),
        None => std::path::absolute(path).unwrap_or_else(|_| path.into()),
    });
    let path = of_base.strip_prefix(folder_of(&own)).unwrap_or(&of_base);
    BaseBackup { id: base.manifest.id.clone(), path: path.display().to_string() }
}

struct BackupWriter<'a> {
    execution: &'a Execution<'a>,
    path: &'a Path,
    tree: TreeWriter,
    manifest: BackupManifest,
    /// The newest first.
    bases: Vec<BackupReader>,
    record: &'a mut BackupRecord,
}

impl BackupWriter<'_> {
    fn add_rows(&mut self, key: &Key, entry: &mut TableEntry) -> Result<()> {
        let transaction = self.execution.transaction;
        // A table that is detached is copied as it is.
        match transaction.find(key)? {
            Some(table) if table.definition.engine()? == Some(TableEngine::Memory) => {
                return self.add_memory_rows(&table, entry);
            }
            Some(table) if table.definition.has_parts() => self.expect_whole(&table)?,
            _ => {}
        }
        let snapshot = &transaction.snapshot(Scope::Lasting)?.directory;
        for part in entry.parts.iter().chain(&entry.detached_parts) {
            let mut with_projections =
                [part].into_iter().chain(part.projections.iter().map(|projection| &projection.part));
            with_projections.try_for_each(|part| self.add_file(part, &snapshot.part_path(part)))?;
        }
        Ok(())
    }

    /// Damage that is copied would be found only when the backup is needed.
    fn expect_whole(&self, table: &Stored) -> Result<()> {
        let schema = self.execution.compiler().schema(table)?;
        for part in table.entry.parts.iter().filter(|part| self.in_base(part).is_none()) {
            self.execution.context.check()?;
            MergeTree::open(&table.snapshot, std::slice::from_ref(part), schema.clone())?.check()?;
        }
        Ok(())
    }

    fn add_memory_rows(&mut self, table: &Stored, entry: &mut TableEntry) -> Result<()> {
        let execution = self.execution;
        let chunks = execution.transaction.memory_chunks(table)?;
        if chunks.is_empty() {
            return Ok(());
        }
        let settings = Settings::default();
        let rows = table.definition.table_of("Memory", chunks, &settings);
        let rows = rows.read(ScanRequest::new((0..rows.header().len()).collect(), &settings))?;
        // The lasting directory may be read-only.
        let staging = execution.session.catalogs.get(Scope::Temporary).directory.stage()?;
        let schema = execution.compiler().schema(table)?;
        for part in write_parts(staging, &schema, rows, &settings, &execution.context.without_read_limits())? {
            self.add_file(part.info(), part.path())?;
            entry.add_part(part.info().clone());
        }
        Ok(())
    }

    /// A restore looks in the first base that lists the file. If that has lost it, the part is copied again.
    fn in_base(&self, part: &PartInfo) -> Option<&BackupFile> {
        let base = self.bases.iter().find(|base| base.has_own_copy(part)).filter(|base| base.has_kept(part))?;
        base.manifest.files.get(&part.content())
    }

    fn add_file(&mut self, part: &PartInfo, path: &Path) -> Result<()> {
        self.record.total.add(part.bytes);
        let file = match self.in_base(part) {
            _ if self.manifest.files.contains_key(&part.content()) => return Ok(()),
            Some(file) => BackupFile { is_in_base: true, ..*file },
            None => {
                let cannot_read =
                    |cause| Error::io(Code::CannotOpenFile, format_args!("cannot read `{}`", path.display()), cause);
                let file = File::open(path).map_err(cannot_read)?;
                if file.metadata().map_err(cannot_read)?.len() != part.bytes {
                    return Err(error!(CorruptedData, "the part `{}` is damaged: it has another size", path.display()));
                }
                let mut bytes = BufReader::with_capacity(BUFFER_BYTES, Summed::new(file));
                self.tree.add(&file_name(part), part.bytes, &mut bytes).map_err(|cause| failure(self.path, cause))?;
                self.record.copied.add(part.bytes);
                BackupFile { checksum: bytes.get_ref().checksum(), is_in_base: false }
            }
        };
        self.manifest.files.insert(part.content(), file);
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        let bytes = self.manifest.to_bytes();
        let added = self.tree.add(MANIFEST, bytes.len() as u64, &mut &bytes[..]);
        added.and_then(|()| self.tree.commit()).map_err(|cause| failure(self.path, cause))
    }
}

fn failure(path: &Path, cause: io::Error) -> Error {
    match cause.kind() {
        ErrorKind::AlreadyExists => error!(BackupAlreadyExists, "`{}` exists already", path.display())
            .with_hint("a backup never replaces anything; give it a new name"),
        _ => Error::io(Code::CannotWriteToFileDescriptor, format_args!("cannot write `{}`", path.display()), cause),
    }
}
