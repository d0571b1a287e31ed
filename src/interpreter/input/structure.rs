//! The structure of a file, which may be written like the columns of a table: with defaults, and with Nested.

use std::sync::Arc;

use base::{Result, Settings};
use column::{Header, parse_structure};
use expr::{ColumnId, Evaluator, Expr};
use pipeline::Pipe;
use storage::file::{FileTable, Input, ReadOptions};
use storage::{ScanRequest, Table};

use crate::catalog::Definition;
use crate::execution::Execution;

impl Execution<'_> {
    pub fn structure(&self, text: &str) -> Result<Definition> {
        let columns = match parse_structure(text) {
            Ok(fields) if !text.contains("Nested") => Definition::columns_like(&fields),
            plain => {
                let written = syntax::parse_columns(text).map_err(|error| plain.err().unwrap_or(error));
                written.and_then(|written| self.declare_columns(&written, &[])).map_err(|error| error.without_span())?
            }
        };
        Definition::of_columns(columns)
    }

    /// Opens an input whose columns are those of `structure`, or else are inferred.
    pub fn open_with_structure(
        &self,
        input: Input,
        options: ReadOptions,
        structure: Option<&str>,
        settings: &Settings,
    ) -> Result<Arc<dyn Table>> {
        let Some(text) = structure else { return Ok(self.open_file(input, options, settings)?) };
        let definition = self.structure(text)?;
        let listed = definition.ordinary();
        let has_defaults = (0..definition.fields.len()).any(|column| definition.default_kind(column).is_some());
        let options =
            ReadOptions { structure: Some(definition.fields_at(&listed)), marks_omissions: has_defaults, ..options };
        let file = self.open_file(input, options, settings)?;
        Ok(if has_defaults { Arc::new(self.with_defaults(file, &definition, &listed)?) } else { file })
    }

    /// `file` has the `listed` columns of `definition`, and marks where it leaves them out.
    pub fn with_defaults(
        &self,
        file: Arc<FileTable>,
        definition: &Definition,
        listed: &[usize],
    ) -> Result<WithDefaults> {
        let header = file.header();
        let read = |column: usize| Expr::column(ColumnId(column as u32), header[column].data_type.clone());
        let given = listed.iter().enumerate().map(|(position, &column)| {
            let has_default = definition.default_kind(column).is_some()
                && self.settings.formats.input_format_defaults_for_omitted_fields;
            (column, read(position), has_default.then(|| read(listed.len() + position)))
        });
        let (mut values, mut fields) =
            (self.complete_columns(definition, given.collect())?, definition.stored_fields());
        let visible = fields.len();
        for column in 2 * listed.len()..header.len() {
            values.push(read(column));
            fields.push(header[column].clone());
        }
        Ok(WithDefaults { file, header: fields.into(), visible, values })
    }
}

/// A file whose omitted values are filled in. Its virtual columns follow the stored ones of its structure.
pub struct WithDefaults {
    file: Arc<FileTable>,
    header: Header,
    visible: usize,
    /// Each column, in terms of those of the file.
    values: Vec<Expr>,
}

impl Table for WithDefaults {
    fn engine(&self) -> &str {
        self.file.engine()
    }

    fn header(&self) -> Header {
        self.header.clone()
    }

    fn is_hidden(&self, column: usize) -> bool {
        column >= self.visible
    }

    fn estimated_rows(&self) -> Option<u64> {
        self.file.estimated_rows()
    }

    fn read(&self, request: ScanRequest) -> Result<Pipe> {
        let (header, values) = (
            request.header(&self.header),
            Vec::from_iter(request.columns.iter().map(|&column| self.values[column].clone())),
        );
        let used = Vec::from_iter(std::collections::BTreeSet::from_iter(values.iter().flat_map(Expr::columns)));
        let columns = used.iter().map(|id| id.index()).collect();
        let rows = self.file.read(ScanRequest {
            columns,
            usages: Default::default(),
            filters: Vec::new(),
            runtime_filters: Vec::new(),
            limit: None,
            ..request
        })?;
        Ok(operators::project(rows, header, Evaluator::new(&values, &used)?))
    }
}
