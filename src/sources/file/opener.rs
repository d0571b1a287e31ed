//! Learning the format and the columns of each file.

use std::io::Read;
use std::sync::Arc;

use base::settings::NameMatching;
use base::{FormatSettings, Result, bail};
use column::{DataType, Field, Header, Scalar, Value};
use formats::{Evidence, Format, FormatChoice, OpenOptions, ParquetFile, RowSchema, in_declared_case};
use granula_io::{Feed, Origin};

use super::agree::{Opened, agree, stored_columns};
use super::columns::{self, ColumnSource, Nulls};
use super::parquet::ParquetFragment;
use super::rows::RowFile;
use super::unite::{StoredColumn, United, unrelated_files};
use super::{Content, FileTable, Input, ReadOptions};
use crate::parallel::map_in_parallel;
use table::Fragment;

const MAX_OPEN_FILES: usize = 64;

/// How much of a file is read to recognize its format.
const HEAD_BYTES: usize = 4096;

pub(super) struct Opener<'a> {
    pub input: Input,
    pub options: ReadOptions,
    pub settings: &'a FormatSettings,
}

/// The columns of the table.
struct Columns {
    header: Header,
    /// How many of them `*` stands for.
    visible: usize,
    /// The positions of the hidden columns that are another spelling of a name, each with that of the first spelling.
    aliases: Vec<(usize, usize)>,
}

impl Columns {
    fn sources<'a>(
        &self,
        stored: impl IntoIterator<Item = (usize, &'a Field)>,
        origin: &Origin,
    ) -> Result<Vec<ColumnSource>> {
        let mut sources = columns::sources(&self.header, stored, origin)?;
        self.aliases.iter().for_each(|&(alias, column)| sources[alias] = sources[column].clone());
        Ok(sources)
    }
}

fn are_remote(origins: &[Origin]) -> bool {
    origins.first().is_some_and(|origin| origin.is_remote)
}

impl Opener<'_> {
    pub fn open(&self, origins: Vec<Origin>) -> Result<FileTable> {
        let formats: Vec<_> = match are_remote(&origins) && self.options.format.is_none() {
            true => map_in_parallel(origins.iter().collect(), true, |origin| self.format(origin)).into_iter().collect(),
            false => origins.iter().map(|origin| self.format(origin)).collect::<Result<_>>(),
        }?;
        match formats.iter().position(|(format, _)| format.is_parquet() != formats[0].0.is_parquet()) {
            Some(other) => bail!(
                BadArguments,
                "{} and {} are in formats that cannot be read together",
                origins[0].name,
                origins[other].name
            ),
            None if formats.first().is_some_and(|(format, _)| format.is_parquet()) => self.open_parquet(origins),
            None => self.open_rows(origins, &formats),
        }
    }

    fn open_parquet(&self, origins: Vec<Origin>) -> Result<FileTable> {
        let structure = self.options.structure.as_deref().unwrap_or_default();
        let hints = match &self.settings.schema_inference_hints[..] {
            "" => Vec::new(),
            hints => column::parse_structure(hints)?,
        };
        let declared = self.options.structure.as_deref().unwrap_or(&hints);
        let stays_open = origins.len() <= MAX_OPEN_FILES;
        let open = |origin: &Origin| {
            ParquetFile::open(&origin.name, origin.blob(stays_open, &self.options.cancellation)?, declared)
        };
        let files: Vec<_> =
            map_in_parallel(origins.iter().collect(), are_remote(&origins), open).into_iter().collect::<Result<_>>()?;
        let mut stored = Vec::from_iter(files.iter().map(|file| {
            let fields = file.header().iter().cloned().enumerate();
            fields.map(|(position, field)| StoredColumn { field, has_values: file.has_values(position) }).collect()
        }));
        let columns = self.columns(&mut stored, origins.iter());
        let notices = self.unrelated_file_notices(&stored, &Vec::from_iter(&origins));
        let header = &columns.header;
        let row_number = (columns.visible..header.len()).find(|&column| header[column].name == columns::ROW_NUMBER);
        let mut fragments: Vec<Arc<dyn Fragment>> = Vec::new();
        for ((file, stored), origin) in files.into_iter().zip(stored).zip(&origins) {
            let mut stored = Vec::from_iter(stored.into_iter().map(|column| column.field));
            if self.settings.input_format_parquet_case_insensitive_column_matching {
                let names = in_declared_case(&Vec::from_iter(stored.iter().map(|field| field.name.clone())), structure);
                stored.iter_mut().zip(names).for_each(|(field, name)| field.name = name);
            }
            let is_read = |&(position, _): &(usize, &Field)| file.has_values(position) || !structure.is_empty();
            let mut sources = columns.sources(stored.iter().enumerate().filter(is_read), origin)?;
            if !self.settings.input_format_parquet_allow_missing_columns {
                self.refuse_missing_columns(&sources, origin)?;
            }
            self.mark_omissions(header, &mut sources, None, origin)?;
            fragments.push(Arc::new(ParquetFragment::new(file, sources, row_number)));
        }
        fragments.retain(|fragment| fragment.rows() > 0);
        Ok(FileTable::new(columns.header, columns.visible, Content::Columns(fragments), notices, &self.options))
    }

    fn format(&self, origin: &Origin) -> Result<(&'static Format, FormatChoice)> {
        if let Some(format) = self.options.format {
            return Ok((
                format,
                if self.options.is_structure_borrowed { FormatChoice::ByExtension } else { FormatChoice::Named },
            ));
        }
        if let Some(format) = Format::by_path(&origin.path).filter(|format| format.is_extension_reliable()) {
            return Ok((format, FormatChoice::ByExtension));
        }
        // One read, since a slow pipe may never fill the buffer.
        let mut head = vec![0; HEAD_BYTES];
        let len = origin.stream(true, &self.options.cancellation)?.bytes.read(&mut head);
        let format = Format::by_content(&head[..len.map_err(|cause| origin.failure(cause))?]);
        // Text that is to be one column is not split at commas or braces.
        let is_one_column = self.options.structure.as_ref().is_some_and(|structure| structure.len() == 1);
        let is_lines = is_one_column && matches!(self.input, Input::Stdin(_)) && !format.is_binary();
        Ok((if is_lines { Format::by_name("TSV")? } else { format }, FormatChoice::ByContent))
    }

    fn schema(
        &self,
        origin: &Origin,
        (format, format_choice): (&Format, FormatChoice),
        known: Option<&Evidence>,
    ) -> Opened {
        let sniffs = !matches!(self.input, Input::Data(_));
        // Our own output is TSV without a header.
        let is_piped_tsv = origin.feed().is_some() && !origin.is_remote && format.is_tab_separated();
        let mut settings = self.settings.clone();
        if self.options.infers_from_all {
            settings.input_format_max_rows_to_read_for_schema_inference = u64::MAX;
            if origin.feed().is_none() {
                settings.input_format_max_bytes_to_read_for_schema_inference = u64::MAX;
            }
        }
        // A sample this large may outgrow what a pipe keeps in memory, and it has to be read again.
        if let Some(feed) = origin.feed()
            && settings.input_format_max_bytes_to_read_for_schema_inference > Feed::KEPT_BYTES * 3 / 4
        {
            feed.keep_all();
        }
        let options = OpenOptions {
            name: &origin.name,
            structure: self.options.structure.as_deref(),
            known,
            named: &self.options.named,
            settings: &settings,
            format_choice,
            sniffs,
            guesses_header: sniffs && !is_piped_tsv,
            can_read_again: sniffs && origin.feed().is_none(),
        };
        if format.seeks() {
            return format.open_blob(origin.blob(false, &self.options.cancellation)?, options);
        }
        format.open(origin.stream(format.needs_blocking_input(), &self.options.cancellation)?.bytes, options)
    }

    fn open_rows(&self, origins: Vec<Origin>, formats: &[(&Format, FormatChoice)]) -> Result<FileTable> {
        let open = |index: usize, known: Option<&Evidence>| self.schema(&origins[index], formats[index], known);
        let mut schemas =
            map_in_parallel((0..origins.len()).collect(), are_remote(&origins), |index| open(index, None));
        if schemas.iter().all(Result::is_err)
            && let Some(Err(error)) = schemas.first()
        {
            return Err(error.clone());
        }
        if schemas.len() > 1 {
            agree(&mut schemas, |index, known| open(index, Some(known)));
        }

        let mut stored = Vec::from_iter(schemas.iter().filter_map(stored_columns));
        let columns = self.columns(&mut stored, origins.iter());
        let opened = origins.iter().zip(&schemas).filter(|(_, schema)| schema.is_ok());
        let notices = self.unrelated_file_notices(&stored, &Vec::from_iter(opened.map(|(origin, _)| origin)));
        let mut stored = stored.into_iter();
        let mut files = Vec::new();
        for ((origin, schema), (format, _)) in origins.into_iter().zip(schemas).zip(formats) {
            let sources = match &schema {
                Ok(schema) => {
                    let stored = stored.next().expect("there are columns for each file that is open");
                    let fields = stored.iter().map(|column| &column.field).enumerate();
                    let mut sources =
                        columns.sources(fields.filter(|&(position, _)| schema.provides(position)), &origin)?;
                    if !format.allows_missing_columns(self.settings) {
                        self.refuse_missing_columns(&sources, &origin)?;
                    }
                    self.mark_omissions(&columns.header, &mut sources, Some(&**schema), &origin)?;
                    sources
                }
                Err(_) => {
                    columns.sources(self.unknown_columns(&columns.header[..columns.visible], &origin), &origin)?
                }
            };
            files.push(Arc::new(RowFile { origin, schema, waits: format.needs_blocking_input(), sources }));
        }
        Ok(FileTable::new(columns.header, columns.visible, Content::Rows(files), notices, &self.options))
    }

    fn unrelated_file_notices(&self, stored: &[Vec<StoredColumn>], origins: &[&Origin]) -> Vec<String> {
        let tell = |index: usize| {
            format!(
                "{} has no column in common with the other files, so its rows have NULL in theirs.",
                origins[index].name
            )
        };
        unrelated_files(stored).filter(|_| self.options.structure.is_none()).map(tell).collect()
    }

    fn refuse_missing_columns(&self, sources: &[ColumnSource], origin: &Origin) -> Result<()> {
        let keys = columns::partition_columns([origin.path.as_path()].into_iter());
        for (field, source) in self.options.structure.iter().flatten().zip(sources) {
            if matches!(source, ColumnSource::Constant(_)) && keys.iter().all(|key| key.name != field.name) {
                bail!(ThereIsNoColumn, "{} has no column `{}`", origin.name, field.name);
            }
        }
        Ok(())
    }

    /// Refuses a file that has none of the declared columns, and finds sources for the marks of omitted values.
    fn mark_omissions(
        &self,
        header: &[Field],
        sources: &mut [ColumnSource],
        schema: Option<&dyn RowSchema>,
        origin: &Origin,
    ) -> Result<()> {
        let Some(structure) = &self.options.structure else { return Ok(()) };
        let count = structure.len();
        let has_own_columns = schema.is_none_or(|schema| schema.header()[..] != structure[..]);
        if has_own_columns && sources[..count].iter().all(|source| matches!(source, ColumnSource::Constant(_))) {
            bail!(ThereIsNoColumn, "{} has none of the columns, not even `{}`", origin.name, structure[0].name);
        }
        for source in sources.iter_mut() {
            if let ColumnSource::Stored(stored) = source {
                stored.is_declared = true;
                stored.nulls = if self.settings.input_format_null_as_default { Nulls::Defaults } else { Nulls::Errors };
            }
        }
        let keys = columns::partition_columns([origin.path.as_path()].into_iter());
        for column in (0..count).filter(|_| self.options.marks_omissions) {
            let mark = &header[count + column];
            let constant =
                |is_omitted: bool| ColumnSource::Constant(Scalar::new(Value::Int(is_omitted.into()), DataType::UINT8));
            sources[count + column] = match &sources[column] {
                ColumnSource::Stored(_) if schema.is_some_and(|schema| schema.marks_omissions()) => {
                    ColumnSource::stored(count + column, mark, mark)
                }
                ColumnSource::Stored(stored) => stored.omissions().unwrap_or_else(|| constant(false)),
                ColumnSource::Constant(_) => constant(keys.iter().all(|key| key.name != structure[column].name)),
            };
        }
        Ok(())
    }

    /// The columns that a file which cannot be opened must be assumed to have.
    fn unknown_columns<'a>(&self, header: &'a [Field], origin: &Origin) -> Vec<(usize, &'a Field)> {
        let keys = columns::partition_columns([origin.path.as_path()].into_iter());
        header.iter().enumerate().filter(|(_, field)| keys.iter().all(|key| key.name != field.name)).collect()
    }

    fn columns<'a>(
        &self,
        stored: &mut [Vec<StoredColumn>],
        origins: impl Iterator<Item = &'a Origin> + Clone,
    ) -> Columns {
        let United { mut fields, aliases } = match &self.options.structure {
            Some(structure) => United { fields: structure.clone(), aliases: Vec::new() },
            None => United::of(stored, self.settings.input_format_column_name_matching_mode != NameMatching::MatchCase),
        };
        let mut visible = fields.len();
        let mark = |field: &Field| Field::new(format!("{} is omitted", field.name), DataType::UINT8);
        fields.extend(Vec::from_iter(fields.iter().filter(|_| self.options.marks_omissions).map(mark)));
        let mut add = |more: Vec<Field>| {
            let new = Vec::from_iter(more.into_iter().filter(|new| fields.iter().all(|field| field.name != new.name)));
            fields.extend(new);
            fields.len()
        };
        if let Input::Path(_) = self.input {
            if self.settings.use_hive_partitioning {
                let with_keys = add(columns::partition_columns(origins.map(|origin| origin.path.as_path())));
                visible = if self.options.structure.is_none() { with_keys } else { visible };
            }
            add(columns::virtual_columns().into());
        }
        let add_alias = |(name, column): (String, usize)| {
            fields.push(Field::new(name, fields[column].data_type.clone()));
            (fields.len() - 1, column)
        };
        let aliases = aliases.into_iter().map(add_alias).collect();
        Columns { header: fields.into(), visible, aliases }
    }
}
