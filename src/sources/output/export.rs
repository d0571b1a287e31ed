//! INSERT into a file, or into one file for each partition.

use std::collections::HashMap;
use std::path::Path;

use base::access::locate;
use base::memory::Share;
use base::{Code, Error, FormatSettings, Result, bail, error};
use column::keys::KeyIndex;
use column::{Chunk, Header, Scalar};
use expr::{ColumnId, Evaluator, Expr};
use formats::{Format, Summary, Writer};
use granula_io::web::{Bucket, Remote};
use pipeline::{Pipe, PullingExecutor, QueryContext};
use table::{TableWriter, WriteRequest};
use text::ToText;

use super::outfile::{Closed, Content, Outfile, OutfileMode, Target};
use super::{FormatSink, ResultSink, cannot_write, send_rows};
use crate::file::{ReadOptions, is_pattern};

const PLACEHOLDER: &str = "{_partition_id}";
/// What all partitions together may gather before the largest is written.
const GATHERED_BYTES: usize = 128 << 20;

/// The write side of `file()` and `s3()`.
pub struct Export {
    /// The bucket in which `path` is a key.
    bucket: Option<Bucket>,
    path: String,
    options: ReadOptions,
    structure: Option<String>,
    settings: FormatSettings,
    /// The files that are written in full, but not yet under their names.
    staged: Option<Vec<Closed>>,
}

impl TableWriter for Export {
    fn structure(&self) -> Option<&str> {
        self.structure.as_deref()
    }

    /// The arguments must not have named another format.
    fn choose_format(&mut self, format: &'static Format) -> Result<()> {
        match self.options.format.replace(format) {
            Some(other) if other != format => {
                bail!(BadArguments, "the file is to be {}, but FORMAT says {}", other.name(), format.name())
            }
            _ => Ok(()),
        }
    }

    fn write(&mut self, WriteRequest { rows, partition_key, context }: WriteRequest) -> Result<()> {
        if self.staged.is_some() {
            bail!(NotImplemented, "`{}` is a file, which one statement can write only once", self.path);
        }
        self.staged = Some(match (partition_key, self.path.contains(PLACEHOLDER)) {
            (Some(key), true) => self.write_partitions(rows, key, context)?,
            (None, false) => vec![self.write_whole(rows, context)?],
            _ => bail!(BadArguments, "PARTITION BY and a path with `{PLACEHOLDER}` in it need each other"),
        });
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.staged.into_iter().flatten().try_for_each(Closed::commit)
    }

    /// Empties the file, if there is one.
    fn truncate(&self) -> Result<()> {
        if self.bucket.is_some() {
            bail!(NotImplemented, "an object in S3 cannot be emptied; s3_truncate_on_insert = 1 replaces it");
        }
        let emptied = granula_io::LockedFile::open(&locate(Path::new(&self.path))?)
            .and_then(|file| file.map_or(Ok(()), |file| file.truncate()));
        emptied.map_err(|cause| cannot_write(&format!("`{}`", self.path), cause))
    }
}

impl Export {
    pub fn new(
        path: String,
        options: ReadOptions,
        structure: Option<String>,
        settings: &FormatSettings,
    ) -> Result<Self> {
        if options.container.is_some() {
            bail!(NotImplemented, "an SQLite database can be read but not written");
        }
        let (bucket, path) = match options.remote.clone().or_else(|| Remote::of_address(&path)) {
            Some(Remote::Bucket(identity)) => {
                Bucket::open(&path, identity, settings).map(|(bucket, key)| (Some(bucket), key))?
            }
            Some(Remote::Site(_)) => bail!(NotImplemented, "a file on a web server can be read but not written"),
            None => (None, path),
        };
        if is_pattern(&path.replace(PLACEHOLDER, "")) && (bucket.is_some() || !locate(Path::new(&path))?.is_file()) {
            bail!(BadArguments, "`{path}` is a pattern, which can be read but not written");
        }
        Ok(Self { bucket, path, options, structure, settings: settings.clone(), staged: None })
    }

    fn write_whole(&self, rows: Pipe, context: &QueryContext) -> Result<Closed> {
        let (mut file, writer) = self.create(&self.path, rows.header(), context)?;
        let mut sink = FormatSink::new(writer, file.stream(), format!("`{}`", self.path));
        send_rows(rows, &mut sink, context)?;
        let read = context.progress.snapshot();
        sink.end(&Summary { rows_read: read.rows, bytes_read: read.bytes, ..Summary::default() })?;
        file.close(&self.path)
    }

    fn create(&self, path: &str, header: &Header, context: &QueryContext) -> Result<Output> {
        let unknown = || {
            error!(CannotDetectFormat, "the name `{path}` tells no format")
                .with_hint("give one, as in file('a.txt', CSV)")
        };
        let format = Format::to_write(self.options.format, path)?.ok_or_else(unknown)?;
        let settings = &self.settings;
        let content = Content { format, header, is_declared: self.structure.is_some(), settings };
        let compression = self.options.compression.as_deref();
        if let bucket @ Some(_) = self.bucket.as_ref() {
            let mode = if settings.s3_truncate_on_insert { OutfileMode::Truncate } else { OutfileMode::Refuse };
            let created = Outfile::create(Target { path, mode, compression, level: None, bucket }, content);
            return created.map_err(|error| match error.code() {
                Code::FileAlreadyExists => error.with_hint("SETTINGS s3_truncate_on_insert = 1 replaces it"),
                _ => error,
            });
        }
        let mode = if settings.engine_file_truncate_on_insert { OutfileMode::Truncate } else { OutfileMode::Append };
        let is_numbered =
            settings.engine_file_allow_create_multiple_files && mode == OutfileMode::Append && !format.can_append();
        let path = &if is_numbered { unused_path(path) } else { path.to_owned() };
        let target = Target { path, mode, compression, level: None, bucket: None };
        let folder = locate(Path::new(path))?.parent().map_or(Ok(()), std::fs::create_dir_all);
        folder.map_err(|cause| Error::io(Code::CannotOpenFile, format_args!("cannot create `{path}`"), cause))?;
        let (file, writer) = Outfile::create(target, content).map_err(|error| match error.code() {
            Code::CannotAppendToFile => error.with_hint("SETTINGS engine_file_truncate_on_insert = 1 replaces it"),
            _ => error,
        })?;
        if file.is_stream() {
            context.progress.note_sent_output();
        }
        Ok((file, writer))
    }

    fn write_partitions(&self, rows: Pipe, key: Expr, context: &QueryContext) -> Result<Vec<Closed>> {
        let header = rows.header().clone();
        let key_type = key.data_type().clone();
        let mut key = Evaluator::new(&[key], &ColumnId::positions(header.len()))?;
        let mut index = KeyIndex::new(std::slice::from_ref(&key_type));
        let create = |path: &str| self.create(path, &header, context);
        let mut executor = PullingExecutor::new(rows, context);
        let mut partitions = Vec::<Partition>::new();
        while let Some(chunk) = executor.pull()? {
            let keys = key.evaluate(&chunk)?;
            let mut positions = HashMap::<usize, Vec<u32>>::new();
            for (row, number) in index.insert(&keys, chunk.rows).into_iter().enumerate() {
                if number as usize == partitions.len() {
                    let path = self.path_of(&Scalar::new(keys[0].value(row), key_type.clone()))?;
                    partitions.push(Partition { path, ..Partition::default() });
                }
                positions.entry(number as usize).or_default().push(row as u32);
            }
            for (number, positions) in positions {
                let partition = &mut partitions[number];
                partition.add(chunk.take(&positions).compact());
                if partition.rows >= self.settings.output_format_parquet_row_group_size {
                    partition.flush(create)?;
                }
            }
            while partitions.iter().map(|partition| partition.bytes).sum::<usize>()
                > Share::EXPORT_BUFFERS.cap(GATHERED_BYTES)
            {
                let largest = partitions.iter_mut().max_by_key(|partition| partition.bytes);
                largest.map_or(Ok(()), |partition| partition.flush(create))?;
            }
        }
        partitions.into_iter().map(|partition| partition.finish(create)).collect()
    }

    /// A value is text, and never a step to another folder.
    fn path_of(&self, key: &Scalar) -> Result<String> {
        let is_text = key.value.as_bytes().is_some_and(|bytes| str::from_utf8(bytes).is_ok());
        let text = if key.value.is_null() { "NULL".into() } else { key.to_text() };
        let changes_folder =
            |step: &str| step.contains(PLACEHOLDER) && ["", ".", ".."].contains(&&*step.replace(PLACEHOLDER, &text));
        if text.contains(['/', '\0']) || self.path.split('/').any(changes_folder) || !(is_text || key.value.is_null()) {
            let error =
                error!(InvalidPartitionValue, "the partition {} cannot be part of a file's name", key.to_literal());
            return Err(error.with_hint("change such values in PARTITION BY, for example with replaceAll or hex"));
        }
        // The value in a folder `key=value` is unescaped when it is read.
        let escaped = self.path.replace(&format!("={PLACEHOLDER}/"), &format!("={}/", text.replace('%', "%25")));
        Ok(escaped.replace(PLACEHOLDER, &text))
    }
}

/// The first of `a.csv.gz`, `a.1.csv.gz`, `a.2.csv.gz` and so on that names no file.
fn unused_path(path: &str) -> String {
    let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
    let (stem, extensions) = path.split_at(path[name_start..].find('.').map_or(path.len(), |dot| name_start + dot));
    let mut path = path.to_owned();
    let mut number = 0;
    while locate(Path::new(&path)).is_ok_and(|path| path.exists()) {
        number += 1;
        path = format!("{stem}.{number}{extensions}");
    }
    path
}

type Output = (Outfile, Box<dyn Writer>);

#[derive(Default)]
struct Partition {
    path: String,
    /// Made when it is first needed, so that many small partitions do not each hold a compressor.
    output: Option<Output>,
    /// What waits to fill a row group, with its size.
    gathered: Vec<Chunk>,
    rows: u64,
    bytes: usize,
}

impl Partition {
    fn add(&mut self, chunk: Chunk) {
        self.rows += chunk.rows as u64;
        self.bytes += chunk.byte_size();
        self.gathered.push(chunk);
    }

    fn flush(&mut self, create: impl Fn(&str) -> Result<Output>) -> Result<()> {
        self.output = Some(self.write_gathered(create)?);
        Ok(())
    }

    fn finish(mut self, create: impl Fn(&str) -> Result<Output>) -> Result<Closed> {
        let (mut file, mut writer) = self.write_gathered(create)?;
        writer.finish(&Summary::default(), file.stream()).map_err(|cause| self.failure(cause))?;
        file.close(&self.path)
    }

    fn write_gathered(&mut self, create: impl Fn(&str) -> Result<Output>) -> Result<Output> {
        let (mut file, mut writer) = self.output.take().map_or_else(|| create(&self.path), Ok)?;
        let chunk = Chunk::concat(&std::mem::take(&mut self.gathered));
        self.rows = 0;
        self.bytes = 0;
        if !chunk.is_empty() {
            let chunk = writer.encoder().map_or_else(|| Ok(chunk.clone()), |encoder| encoder.encode(&chunk))?;
            writer.write(&chunk, file.stream()).map_err(|cause| self.failure(cause))?;
        }
        Ok((file, writer))
    }

    fn failure(&self, cause: std::io::Error) -> Error {
        cannot_write(&format!("`{}`", self.path), cause)
    }
}
