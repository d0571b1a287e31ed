//! Files, pipes and inline data as tables.
//!
//! [`FileTable::open`] turns an [`Input`] into origins of bytes, learns the columns of each, and unites them by name. Parquet
//! files become fragments for the shared [scan](table::scan); all other formats are read from start to end.

mod agree;
mod columns;
mod container;
mod declared;
mod defaults;
mod find;
mod opener;
mod parquet;
mod place;
mod rows;
mod stamp;
#[cfg(test)]
mod tests;
mod unite;

use std::collections::HashMap;
use std::sync::Arc;

use base::{Cancellation, Result, Settings};
use column::{Field, Header};
pub(crate) use columns::{ROW_NUMBER, virtual_columns, virtual_value};
pub use container::Container;
use formats::{Concern, Format, Notice, RowSchema, Use};
pub use granula_io::glob::is_pattern;
pub use granula_io::web::Remote;
pub use granula_io::{NamedPipes, Origin, Stdin};
use opener::Opener;
use parking_lot::Mutex;
use pipeline::Pipe;
use rows::RowFile;
pub use stamp::Stamp;

use table::{Fragment, ScanRequest, Table};

#[derive(Clone)]
pub enum Input {
    /// A file, a folder or a glob, here or at an address.
    Path(String),
    Stdin(Arc<Stdin>),
    /// The data of an INSERT or of `format()`, which is read by ClickHouse's rules, without sniffing.
    Data(Origin),
}

/// What is left out is learned from the name of the input, and then from its content.
#[derive(Default, Clone)]
pub struct ReadOptions {
    pub format: Option<&'static Format>,
    /// What the path holds, if it is not to be read as files of a format.
    pub container: Option<Container>,
    /// What the path is an address of. Without it, its scheme tells.
    pub remote: Option<Remote>,
    /// These are the table's first columns, in this order.
    pub structure: Option<Vec<Field>>,
    /// The structure comes from the target of an INSERT and not from the user, so the file is sniffed as if there were
    /// none.
    pub is_structure_borrowed: bool,
    pub compression: Option<String>,
    /// Ends the wait for a quiet pipe.
    pub cancellation: Cancellation,
    /// Those that the statement has opened so far.
    pub pipes: Arc<NamedPipes>,
    /// Columns that the statement names, and that were not found. They settle whether a first row is a header.
    pub named: Vec<String>,
    /// Types are inferred from all rows, or from as many as are kept of a pipe.
    pub infers_from_all: bool,
    /// The structure is followed by a `UInt8` for each of its columns, which marks the rows that give it no value.
    pub marks_omissions: bool,
}

pub struct FileTable {
    header: Header,
    visible: usize,
    content: Content,
    /// The name or glob by which plain files were found.
    pattern: Option<String>,
    /// What the user should hear of the files as a whole.
    notices: Vec<String>,
    /// The most demanding use of each column that has been used, by its name in lower case.
    uses: Mutex<HashMap<String, Use>>,
    cancellation: Cancellation,
}

enum Content {
    Rows(Vec<Arc<RowFile>>),
    Columns(Vec<Arc<dyn Fragment>>),
    Contained(container::Contained),
}

impl FileTable {
    fn new(header: Header, visible: usize, content: Content, notices: Vec<String>, options: &ReadOptions) -> Self {
        Self {
            header,
            visible,
            content,
            pattern: None,
            notices,
            uses: Mutex::default(),
            cancellation: options.cancellation.clone(),
        }
    }

    pub fn open(input: Input, options: ReadOptions, settings: &Settings) -> Result<Self> {
        let (store, input) = place::locate(input, &options, &settings.formats)?;
        if let Some(table) = container::open(&store, &input, &options, &settings.formats)? {
            return Ok(table);
        }
        let found = find::find(&*store, &input, &options, settings)?;
        let pattern =
            if let (Input::Path(pattern), false) = (&input, store.is_remote()) { Some(pattern.clone()) } else { None };
        let mut table = Opener { input, options, settings: &settings.formats }.open(found.origins)?;
        table.notices.extend(found.notices);
        Ok(Self { pattern, ..table })
    }

    /// What will tell whether the files have changed `since` they were first looked at. `None` if nothing can.
    pub fn stamp(&self, since: std::time::SystemTime) -> Option<Stamp> {
        Stamp::take(self.pattern.as_ref()?, since)
    }

    fn row_files(&self) -> &[Arc<RowFile>] {
        if let Content::Rows(files) = &self.content { files } else { &[] }
    }

    fn schemas(&self) -> impl Iterator<Item = &Arc<dyn RowSchema>> {
        self.row_files().iter().filter_map(|file| file.schema.as_ref().ok())
    }

    pub fn is_pipe(&self) -> bool {
        self.row_files().iter().any(|file| file.origin.feed().is_some())
    }

    /// Whether types were inferred from only the first rows.
    pub fn is_sampled(&self) -> bool {
        matches!(&self.content, Content::Contained(contained) if contained.is_sampled)
            || self.schemas().any(|schema| schema.is_sampled())
    }

    /// Whether rows after the sample may have more columns.
    pub fn may_lack_columns(&self) -> bool {
        self.schemas().any(|schema| schema.is_sampled() && schema.names_each_value())
    }

    /// See [`RowSchema::notices`].
    pub fn notices(&self) -> Vec<Notice> {
        let own = self.notices.iter().cloned().map(Notice::from);
        own.chain(self.schemas().flat_map(|schema| schema.notices())).collect()
    }

    /// `None` if the column has not been read.
    pub fn use_of(&self, name: &str) -> Option<Use> {
        self.uses.lock().get(&name.to_lowercase()).copied()
    }

    /// See [`RowSchema::take_rejected_rows`].
    pub fn take_rejected_rows(&self) -> Vec<formats::RejectedRow> {
        self.schemas().flat_map(|schema| schema.take_rejected_rows()).collect()
    }

    /// Whether another guess about the first row of a file would give it a column of this name.
    pub fn could_have(&self, name: &str) -> bool {
        self.schemas().any(|schema| schema.other_names().iter().any(|other| other == name))
    }
}

impl Table for FileTable {
    fn engine(&self) -> &str {
        if let Content::Contained(contained) = &self.content { contained.table.engine() } else { "File" }
    }

    fn header(&self) -> Header {
        self.header.clone()
    }

    fn is_hidden(&self, column: usize) -> bool {
        column >= self.visible
    }

    fn doubtful_columns(&self) -> Vec<usize> {
        let name = |notice: Notice| {
            if let Concern::Column(name, _) = notice.concern { Some(name.to_lowercase()) } else { None }
        };
        let names = std::collections::HashSet::<_>::from_iter(self.notices().into_iter().filter_map(name));
        let is_doubtful =
            |&column: &usize| !names.is_empty() && names.contains(&self.header[column].name.to_lowercase());
        (0..self.header.len()).filter(is_doubtful).collect()
    }

    fn note_use(&self, column: usize, usage: Use) {
        let mut uses = self.uses.lock();
        let known = uses.entry(self.header[column].name.to_lowercase()).or_insert(usage);
        *known = usage.max(*known);
    }

    fn fragments(&self) -> Option<&[Arc<dyn Fragment>]> {
        if let Content::Columns(fragments) = &self.content { Some(fragments) } else { None }
    }

    fn estimated_rows(&self) -> Option<u64> {
        const ASSUMED_COMPRESSION_RATIO: u64 = 4;
        let rows = |file: &Arc<RowFile>| {
            let size =
                file.origin.size()? * if file.origin.compression.is_some() { ASSUMED_COMPRESSION_RATIO } else { 1 };
            Some(size / file.schema.as_ref().ok()?.row_bytes().max(1))
        };
        match &self.content {
            Content::Rows(files) => files.iter().map(rows).sum(),
            Content::Columns(fragments) => Some(fragments.iter().map(|fragment| fragment.rows() as u64).sum()),
            Content::Contained(contained) => contained.table.estimated_rows(),
        }
    }

    fn read(&self, request: ScanRequest) -> Result<Pipe> {
        match &self.content {
            Content::Rows(files) => {
                request.columns.iter().for_each(|&column| self.note_use(column, Use::Read));
                Ok(rows::read(&self.header, files, request, &self.cancellation))
            }
            Content::Columns(fragments) => table::scan::read("Parquet", &self.header, fragments, request),
            Content::Contained(contained) => contained.table.read(request),
        }
    }
}
