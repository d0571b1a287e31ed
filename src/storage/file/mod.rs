//! Files, pipes and inline data as tables.
//!
//! [`open`] turns an [`Input`] into origins of bytes, learns the columns of each, and unites them by name. Parquet
//! files become fragments for the shared [scan](crate::scan); all other formats are read from start to end.

mod columns;
mod feed;
mod function;
mod glob;
mod origin;
mod parquet;
mod rows;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::sync::Arc;

use base::{Cancellation, FormatSettings, Result, Settings, bail};
use column::{Field, Header};
use formats::{Compression, Format, OpenOptions, ParquetFile, RowSchema};
pub use function::{file_arguments, format_arguments};
pub use glob::is_pattern;
use origin::Origin;
pub use origin::Stdin;
use parquet::ParquetFragment;
use pipeline::Pipe;
use rayon::prelude::*;
use rows::RowFile;

use crate::{Fragment, ScanRequest, Table};

#[derive(Clone)]
pub enum Input {
    /// A file, a folder or a glob.
    Path(String),
    Stdin(Arc<Stdin>),
    /// The data of an INSERT or of `format()`, which is read by ClickHouse's rules, without sniffing.
    Bytes(bytes::Bytes),
}

/// What is left out is learned from the name of the input, and then from its content.
#[derive(Default, Clone)]
pub struct ReadOptions {
    pub format: Option<&'static Format>,
    /// These are the table's first columns, in this order.
    pub structure: Option<Vec<Field>>,
    pub compression: Option<String>,
    /// Ends the wait for a quiet pipe.
    pub cancellation: Cancellation,
    /// The query uses `c1` and its kin, so a first row of text above more text is data.
    pub names_by_position: bool,
}

pub fn open(input: Input, options: ReadOptions, settings: &Settings) -> Result<Arc<dyn Table>> {
    let mut origins = match &input {
        Input::Path(pattern) => glob::expand(pattern)?.into_iter().map(Origin::file).collect::<Result<_>>()?,
        Input::Stdin(stdin) => vec![stdin.origin()?],
        Input::Bytes(bytes) => vec![Origin::bytes(bytes.clone())],
    };
    if let (Input::Path(pattern), [], None) = (&input, &origins[..], &options.structure) {
        bail!(CannotExtractTableStructure, "no file matches `{pattern}`");
    }
    for origin in &mut origins {
        origin.compression = Compression::choose(options.compression.as_deref(), &origin.path)?;
    }
    Ok(Arc::new(Opener { input, options, settings: &settings.formats }.open(origins)?))
}

struct Opener<'a> {
    input: Input,
    options: ReadOptions,
    settings: &'a FormatSettings,
}

/// Keeps the order. One item is not worth starting the pool for.
fn map_in_parallel<T: Send, U: Send>(items: Vec<T>, map: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    if items.len() > 1 { items.into_par_iter().map(map).collect() } else { items.into_iter().map(map).collect() }
}

impl Opener<'_> {
    fn open(&self, mut origins: Vec<Origin>) -> Result<FileTable> {
        // Marker files such as `_SUCCESS`, and the exports of quiet days, hold no rows in any format.
        if origins.len() > 1 && origins.iter().any(|origin| !is_empty_file(origin)) {
            origins.retain(|origin| !is_empty_file(origin));
        }
        let formats: Vec<&Format> = origins.iter().map(|origin| self.format(origin)).collect::<Result<_>>()?;
        match formats.iter().position(|format| format.is_parquet() != formats[0].is_parquet()) {
            Some(other) => bail!(
                BadArguments,
                "{} and {} are in formats that cannot be read together",
                origins[0].name,
                origins[other].name
            ),
            None if formats.first().is_some_and(|format| format.is_parquet()) => self.open_parquet(origins),
            None => self.open_rows(origins.into_iter().zip(formats).collect()),
        }
    }

    fn open_parquet(&self, origins: Vec<Origin>) -> Result<FileTable> {
        let structure = self.options.structure.as_deref().unwrap_or_default();
        let open =
            |origin: &Origin| ParquetFile::open(&origin.name, origin.blob(&self.options.cancellation)?, structure);
        let files: Vec<_> = map_in_parallel(origins.iter().collect(), open).into_iter().collect::<Result<_>>()?;
        let stored =
            files.iter().map(|file| file.header().iter().map(|field| (field, Some(&field.data_type))).collect());
        let (header, visible) = self.header(&Vec::from_iter(stored), origins.iter());
        let mut fragments: Vec<Arc<dyn Fragment>> = Vec::new();
        for (file, origin) in files.into_iter().zip(&origins) {
            let places = columns::places(&header, file.header().iter().enumerate(), origin)?;
            fragments.push(Arc::new(ParquetFragment::new(file, places)));
        }
        fragments.retain(|fragment| fragment.rows() > 0);
        let content = Content::Columns(fragments);
        Ok(FileTable { header, visible, content, cancellation: self.options.cancellation.clone() })
    }

    fn format(&self, origin: &Origin) -> Result<&'static Format> {
        if let Some(format) = self.options.format.or_else(|| Format::by_path(&origin.path)) {
            return Ok(format);
        }
        // One read, since a slow pipe may never fill the buffer.
        let mut head = vec![0; 4096];
        let len = origin.stream(true, &self.options.cancellation)?.bytes.read(&mut head);
        Ok(Format::by_content(&head[..len.map_err(|cause| origin.failure(cause))?]))
    }

    fn schema(&self, origin: &Origin, format: &Format, as_text: &[&str]) -> Result<Arc<dyn RowSchema>> {
        let sniffs = !matches!(self.input, Input::Bytes(_));
        // Our own output is TSV without a header.
        let is_piped_tsv = origin.feed().is_some() && format.is_tab_separated();
        if let Some(feed) = origin.feed()
            && self.settings.input_format_max_bytes_to_read_for_schema_inference > feed::KEPT_BYTES * 3 / 4
        {
            feed.keep_all();
        }
        let options = OpenOptions {
            name: &origin.name,
            structure: self.options.structure.as_deref(),
            as_text,
            settings: self.settings,
            sniffs,
            guesses_header: sniffs && !is_piped_tsv && !self.options.names_by_position,
        };
        format.open(origin.stream(format.is_binary(), &self.options.cancellation)?.bytes, options)
    }

    fn open_rows(&self, files: Vec<(Origin, &Format)>) -> Result<FileTable> {
        let files = map_in_parallel(files, |(origin, format)| (self.schema(&origin, format, &[]), origin, format));
        if files.iter().all(|file| file.0.is_err())
            && let Some((Err(error), ..)) = files.first()
        {
            return Err(error.clone());
        }
        let stored = files.iter().filter_map(|file| file.0.as_ref().ok()).map(|schema| {
            let fields = schema.header().iter().enumerate();
            fields.map(|(position, field)| (field, schema.has_values(position).then_some(&field.data_type))).collect()
        });
        let (header, visible) = self.header(&Vec::from_iter(stored), files.iter().map(|file| &file.1));
        let files = map_in_parallel(files, |(schema, origin, format)| {
            // What is text in the table is read as text, or `1.50` would come out as `1.5`.
            let schema = schema.and_then(|schema| {
                let is_text = |field: &Field| field.data_type.value_type().is_string();
                let turns_to_text = |field: &&Field| header.iter().any(|to| to.name == field.name && is_text(to));
                let changed = schema.header().iter().filter(|field| !is_text(field)).filter(turns_to_text);
                match Vec::from_iter(changed.map(|field| &*field.name))[..] {
                    [] => Ok(schema.clone()),
                    ref names => self.schema(&origin, format, names),
                }
            });
            let stored = schema.as_ref().map_or(&header[..0], |schema| schema.header());
            let is_provided =
                |(position, _): &(usize, _)| schema.as_ref().is_ok_and(|schema| schema.provides(*position));
            let mut places = columns::places(&header, stored.iter().enumerate().filter(is_provided), &origin)?;
            if schema.is_err() {
                places = columns::places(&header, self.unknown_columns(&header[..visible], &origin), &origin)?;
            }
            Ok(Arc::new(RowFile { origin, schema, waits: format.is_binary(), places }))
        });
        let content = Content::Rows(files.into_iter().collect::<Result<_>>()?);
        Ok(FileTable { header, visible, content, cancellation: self.options.cancellation.clone() })
    }

    /// The columns that a file which cannot be opened must be assumed to have.
    fn unknown_columns<'a>(&self, header: &'a [Field], origin: &Origin) -> Vec<(usize, &'a Field)> {
        let keys = columns::partition_columns([origin.path.as_path()].into_iter());
        header.iter().enumerate().filter(|(_, field)| keys.iter().all(|key| key.name != field.name)).collect()
    }

    /// The table's columns, and how many of them `*` stands for.
    fn header<'a>(
        &self,
        stored: &[Vec<(&Field, Option<&column::DataType>)>],
        origins: impl Iterator<Item = &'a Origin> + Clone,
    ) -> (Header, usize) {
        let mut fields = self.options.structure.clone().unwrap_or_else(|| columns::unite(stored));
        let mut visible = fields.len();
        let mut add = |more: Vec<Field>| {
            let new = Vec::from_iter(more.into_iter().filter(|new| fields.iter().all(|field| field.name != new.name)));
            fields.extend(new);
            fields.len()
        };
        if let Input::Path(_) = self.input {
            {
                let with_keys = add(columns::partition_columns(origins.map(|origin| origin.path.as_path())));
                visible = if self.options.structure.is_none() { with_keys } else { visible };
            }
            add(columns::virtual_columns().into());
        }
        (fields.into(), visible)
    }
}

fn is_empty_file(origin: &Origin) -> bool {
    origin.path.metadata().is_ok_and(|about| about.len() == 0)
}

struct FileTable {
    header: Header,
    visible: usize,
    content: Content,
    cancellation: Cancellation,
}

enum Content {
    Rows(Vec<Arc<RowFile>>),
    Columns(Vec<Arc<dyn Fragment>>),
}

impl Table for FileTable {
    fn engine(&self) -> &str {
        "File"
    }

    fn header(&self) -> Header {
        self.header.clone()
    }

    fn is_hidden(&self, column: usize) -> bool {
        column >= self.visible
    }

    fn fragments(&self) -> Option<&[Arc<dyn Fragment>]> {
        if let Content::Columns(fragments) = &self.content { Some(fragments) } else { None }
    }

    fn estimated_rows(&self) -> Option<u64> {
        let rows = |file: &Arc<RowFile>| {
            let size = file.origin.size()? * if file.origin.compression.is_some() { 4 } else { 1 };
            Some(size / file.schema.as_ref().ok()?.row_bytes().max(1))
        };
        match &self.content {
            Content::Rows(files) => files.iter().map(rows).sum(),
            Content::Columns(fragments) => Some(fragments.iter().map(|fragment| fragment.rows() as u64).sum()),
        }
    }

    fn notices(&self) -> Vec<String> {
        let Content::Rows(files) = &self.content else { return Vec::new() };
        files.iter().filter_map(|file| file.schema.as_ref().ok()).flat_map(|schema| schema.notices()).collect()
    }

    fn read(&self, request: ScanRequest) -> Result<Pipe> {
        match &self.content {
            Content::Rows(files) => Ok(rows::read(&self.header, files, request, &self.cancellation)),
            Content::Columns(fragments) => crate::scan::read("Parquet", &self.header, fragments, request),
        }
    }
}
