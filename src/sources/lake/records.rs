//! Reading the files that a log is made of: JSON, Avro and Parquet.

use std::io::Read;
use std::path::Path;
use std::task::Poll;

use base::{FormatSettings, Result, bail, error};
use column::time::Zone;
use column::{Chunk, Column, DataType, Field, Value};
use formats::{Format, OpenOptions, ParquetFile};
use granula_io::{Compression, Origin};
use serde_json::Value as Json;

use super::{Folder, lacks};

const MAX_JSON_BYTES: u64 = 512 << 20;
const BATCH_ROWS: usize = 8192;

impl Folder<'_> {
    pub(super) fn open(&self, path: &Path) -> Result<Origin> {
        self.check_limits()?;
        // A pipe or a device could keep the reader waiting for ever.
        if !self.store.is_remote() && self.store.kind(path)? == Some(granula_io::Kind::Other) {
            bail!(CannotOpenFile, "`{}` is not a file", path.display());
        }
        self.store.open(path)
    }

    /// The times in the `coarse` columns are read in microseconds. Spark stores them as INT96, and in nanoseconds they
    /// could not reach the year 9999.
    pub(super) fn open_parquet(&self, path: &Path, stays_open: bool, coarse: &[&str]) -> Result<(Origin, ParquetFile)> {
        let structure =
            Vec::from_iter(coarse.iter().map(|&name| Field::new(name, DataType::DateTime64(6, Zone::utc()))));
        let origin = self.open(path)?;
        let file = ParquetFile::open(&origin.name, origin.blob(stays_open, self.cancellation)?, &structure)?;
        Ok((origin, file))
    }

    pub(super) fn read_text(&self, path: &Path, compression: Option<Compression>) -> Result<Vec<u8>> {
        let mut origin = self.open(path)?;
        origin.compression = compression;
        let mut text = Vec::new();
        let bytes = origin.stream(true, self.cancellation)?.bytes;
        bytes.take(MAX_JSON_BYTES + 1).read_to_end(&mut text).map_err(|cause| origin.failure(cause))?;
        if text.len() as u64 > MAX_JSON_BYTES {
            bail!(TooManyBytes, "{} has more than {} MiB", origin.name, MAX_JSON_BYTES >> 20);
        }
        Ok(text)
    }

    /// Visits each of the JSON documents in a file.
    pub(super) fn read_json(
        &self,
        path: &Path,
        compression: Option<Compression>,
        mut visit: impl FnMut(Json) -> Result<()>,
    ) -> Result<()> {
        let text = self.read_text(path, compression)?;
        for document in serde_json::Deserializer::from_slice(&text).into_iter() {
            let document = document.map_err(|cause| error!(IncorrectData, "the JSON is damaged: {cause}"));
            document.and_then(&mut visit).map_err(|error| in_file(error, path))?;
        }
        Ok(())
    }

    /// Visits each row of an Avro file.
    pub(super) fn read_avro(&self, path: &Path, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
        let origin = self.open(path)?;
        let settings = FormatSettings::default();
        let stream = || origin.stream(true, self.cancellation).map(|stream| stream.bytes);
        let schema = Format::by_name("Avro")?.open(stream()?, OpenOptions::plain(&origin.name, &settings))?;
        let fields = schema.header().iter().map(|field| (field.name.clone(), field.data_type.clone()));
        let data_type = DataType::named_tuple(fields);
        let mut pieces = schema.read(stream()?, (0..data_type.fields().len()).collect())?;
        while let Poll::Ready(Some(piece)) = pieces.next_piece()? {
            self.check_limits()?;
            let chunk = piece()?;
            for row in 0..chunk.rows {
                let value = Value::Tuple(chunk.columns.iter().map(|column| column.value(row)).collect());
                visit(Record { value: &value, data_type: &data_type }).map_err(|error| in_file(error, path))?;
            }
        }
        Ok(())
    }

    /// Visits some columns of a Parquet file, a batch of rows at a time.
    pub(super) fn read_parquet(
        &self,
        file: &ParquetFile,
        columns: &[usize],
        mut visit: impl FnMut(Chunk) -> Result<()>,
    ) -> Result<()> {
        for (segment, granules) in file.segment_starts.windows(2).enumerate() {
            let rows = file.granule_starts[granules[1]] - file.granule_starts[granules[0]];
            let mut cursors = columns.iter().map(|&column| file.cursor(segment, column)).collect::<Result<Vec<_>>>()?;
            for start in (0..rows).step_by(BATCH_ROWS) {
                self.check_limits()?;
                let batch = start..rows.min(start + BATCH_ROWS);
                let columns = cursors.iter_mut().map(|cursor| cursor.read(batch.clone(), None).map(Column::into_flat));
                visit(Chunk::new(columns.collect::<Result<_>>()?, batch.len()))?;
            }
        }
        Ok(())
    }
}

pub(super) fn in_file(error: base::Error, path: &Path) -> base::Error {
    error.context(format_args!("in `{}`", path.display()))
}

pub(super) fn position_of(header: &[Field], name: &str) -> Option<usize> {
    header.iter().position(|field| field.name == name)
}

pub(super) fn text<'a>(object: &'a Json, key: &str) -> Result<&'a str> {
    object[key].as_str().ok_or_else(|| lacks(key))
}

/// None if there is no array.
pub(super) fn elements(array: &Json) -> &[Json] {
    array.as_array().map_or(&[], Vec::as_slice)
}

/// A value of Avro or Parquet, whose fields can be had by name. As with JSON, one that is not there is NULL.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub value: &'a Value,
    pub data_type: &'a DataType,
}

impl<'a> Record<'a> {
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> {
        let names = if let DataType::Tuple(tuple) = self.data_type.value_type() { &tuple.names[..] } else { &[] };
        let values = self.value.elements().iter().zip(self.data_type.value_type().fields());
        names.iter().map(String::as_str).zip(values.map(|(value, data_type)| Self { value, data_type }))
    }

    pub fn get(self, name: &str) -> Self {
        let field = self.fields().find(|field| field.0 == name);
        field.map_or(Self { value: &Value::Null, data_type: &DataType::Nothing }, |field| field.1)
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        let data_type = self.data_type.value_type().stored_element().unwrap_or(&DataType::Nothing);
        self.value.elements().iter().map(move |value| Self { value, data_type })
    }

    pub fn integer(self, name: &str) -> Option<i64> {
        self.get(name).value.as_int()?.try_into().ok()
    }

    pub fn text(self, name: &str) -> Result<&'a str> {
        self.get(name).value.as_bytes().and_then(|bytes| str::from_utf8(bytes).ok()).ok_or_else(|| lacks(name))
    }

    /// Keeps integers, text, lists, maps and structs, which is all that a log's actions are made of.
    pub fn to_json(self) -> Json {
        let key = |value: &Value| String::from_utf8_lossy(value.as_bytes().unwrap_or_default()).into_owned();
        match (self.value, self.data_type.value_type()) {
            (Value::Int(number), _) => i64::try_from(*number).map_or(Json::Null, Json::from),
            (Value::Bytes(_), _) => key(self.value).into(),
            (Value::Tuple(_), _) => self.fields().map(|(name, field)| (name, field.to_json())).collect(),
            (Value::List(entries), DataType::Map(entry)) => {
                let pair = |pair: &'a Value| match (pair.elements(), entry.fields()) {
                    ([name, value], [_, data_type]) => Some((key(name), Self { value, data_type }.to_json())),
                    _ => None,
                };
                entries.iter().filter_map(pair).collect()
            }
            (Value::List(_), _) => self.elements().map(Self::to_json).collect(),
            _ => Json::Null,
        }
    }
}
