//! Opening a file as a table. Its structure may be written like the columns of a table: with defaults, and with Nested.

use std::sync::Arc;

use base::{Result, Settings, bail};
use catalog::{Compiler, Definition};
use column::{Field, parse_structure};
use sources::FileCall;
use sources::file::{FileTable, Input, Origin, ReadOptions, Stdin};
use syntax::InlineData;
use table::Table;

use super::files::Files;
use super::upload::Upload;
use super::with_defaults::WithDefaults;
use crate::output::RejectedFile;

pub struct FileOpener<'a> {
    pub files: &'a Files,
    pub compiler: Compiler<'a>,
    /// What follows an INSERT in the script.
    pub data: Option<InlineData<'a>>,
    pub upload: Option<&'a Upload>,
    pub stdin: Option<&'a Arc<Stdin>>,
}

impl FileOpener<'_> {
    pub fn open_call(&self, call: FileCall, settings: &Settings) -> Result<Arc<dyn Table>> {
        let FileCall { input, options, structure } = call;
        let Some(text) = structure else { return Ok(self.open(input, options, settings)?) };
        let definition = self.structure(&text)?;
        let listed = definition.ordinary();
        if (0..definition.fields.len()).any(|column| definition.default_kind(column).is_some()) {
            return Ok(Arc::new(self.open_with_defaults(input, options, &definition, &listed, settings)?));
        }
        let options = ReadOptions { structure: Some(definition.fields_at(&listed)), ..options };
        Ok(self.open(input, options, settings)?)
    }

    /// Gives the stored columns of `definition`, from an input that has the `listed` ones.
    pub fn open_with_defaults(
        &self,
        input: Input,
        options: ReadOptions,
        definition: &Definition,
        listed: &[usize],
        settings: &Settings,
    ) -> Result<WithDefaults> {
        let options = ReadOptions { structure: Some(definition.fields_at(listed)), marks_omissions: true, ..options };
        let file = self.open(input, options, settings)?;
        WithDefaults::new(&self.compiler, file, definition, listed)
    }

    /// The table function `input`.
    pub fn open_input(&self, structure: Option<String>, settings: &Settings) -> Result<Arc<dyn Table>> {
        let format @ Some(_) = self.files.input_format.get() else {
            bail!(BadArguments, "input takes a structure, and needs an INSERT that ends in FORMAT and data")
        };
        self.files.has_read_input.set(true);
        let options = ReadOptions { format, ..ReadOptions::default() };
        let definition =
            structure.as_deref().map_or_else(|| Definition::of_columns(Vec::new()), |text| self.structure(text))?;
        let input = self.data_of_insert(&definition, &definition.ordinary())?;
        self.open_call(FileCall { input, options, structure }, settings)
    }

    /// What follows an INSERT in the script or the request, or else standard input. It is to have the `listed` columns.
    pub fn data_of_insert(&self, definition: &Definition, listed: &[usize]) -> Result<Input> {
        match (self.data, self.upload, self.stdin) {
            (Some(data), ..) => Ok(Input::Data(Origin::bytes(data.bytes.to_vec().into()))),
            (_, Some(upload), _) => upload.origin(definition, listed).map(Input::Data),
            (.., Some(stdin)) => Ok(Input::Stdin(stdin.clone())),
            _ => bail!(NoDataToInsert, "no data follows the INSERT, and there is none on standard input"),
        }
    }

    pub fn structure(&self, text: &str) -> Result<Definition> {
        let columns = match parse_structure(text) {
            Ok(fields) if !text.contains("Nested") => Definition::columns_like(&fields),
            plain => {
                let written = syntax::parse_columns(text).map_err(|error| plain.err().unwrap_or(error));
                let declared = written.and_then(|written| self.compiler.declare_columns(&written, &[]));
                declared.map_err(|error| error.without_span())?
            }
        };
        Definition::of_columns(columns)
    }

    fn open(&self, input: Input, options: ReadOptions, settings: &Settings) -> Result<Arc<FileTable>> {
        let files = self.files;
        let options = ReadOptions {
            infers_from_all: files.lessons.infers_from_all,
            named: files.lessons.named.clone(),
            cancellation: self.compiler.planner.context.cancellation.clone(),
            pipes: files.pipes.clone(),
            ..options
        };
        let mut table = FileTable::open(input.clone(), options.clone(), settings);
        let destination = files.destination.take().filter(|_| options.structure.is_none());
        if let Some(destination) = destination.filter(|fields| table.as_ref().is_ok_and(|table| fills(table, fields))) {
            let options = ReadOptions { structure: Some(destination), is_structure_borrowed: true, ..options };
            table = FileTable::open(input, options, settings);
        }
        let table = Arc::new(table?);
        if files.rejected.borrow().is_none() {
            files.rejected.replace(RejectedFile::create(settings)?);
        }
        files.opened.borrow_mut().push(table.clone());
        Ok(table)
    }
}

/// Whether a file has all of a table's columns by name, or just as many without names. It is then read as the table's
/// types, and no digit of a decimal is lost on the way through a float.
fn fills(file: &FileTable, destination: &[Field]) -> bool {
    let header = file.header();
    let names =
        Vec::from_iter((0..header.len()).filter(|&column| !file.is_hidden(column)).map(|column| &header[column].name));
    let is_nameless =
        names.iter().zip(1..).all(|(name, number)| **name == format!("c{number}")) && file.fragments().is_none();
    destination.iter().all(|field| names.contains(&&field.name)) || (is_nameless && names.len() == destination.len())
}
