//! The manifests of an Iceberg snapshot, which are Avro files with a row for each file of data or deletes.

use base::Result;
use column::{DataType, Scalar, Value};
use serde_json::Value as Json;

use super::metadata::Metadata;
use crate::lake::columns::LakeColumn;
use crate::lake::records::{Record, elements};
use crate::lake::{Folder, Statistics, lacks, unsupported};
use crate::parallel::map_in_parallel;

/// The status of an entry that only records that its file has left the table.
const DELETED: i64 = 2;
const DATA: i64 = 0;
const POSITION_DELETES: i64 = 1;
const EQUALITY_DELETES: i64 = 2;
/// The field id of the `file_path` column of position deletes.
const FILE_PATH_ID: i32 = 2_147_483_546;

/// A file that is part of a snapshot.
pub(super) struct Entry {
    pub uri: String,
    pub content: Content,
    /// Orders the commits, and so tells which deletes are newer than which rows.
    pub sequence: i64,
    pub partition: Partition,
    pub rows: Option<u64>,
    pub bounds: BinaryBounds,
    /// The only data file that these deletes apply to, if there is just one.
    pub target: Option<String>,
}

pub(super) enum Content {
    Data,
    Positions,
    Vector { offset: u64 },
    Equality { ids: Vec<i32> },
}

pub(super) struct Partition {
    pub spec: i64,
    pub values: Vec<Scalar>,
}

struct Manifest {
    uri: String,
    spec: i64,
    /// That of the entries which give none.
    sequence: i64,
}

pub(super) fn entries(folder: Folder, metadata: &Metadata, snapshot: &Json) -> Result<Vec<Entry>> {
    let read = |manifest: &Manifest| {
        let mut entries = Vec::new();
        folder.read_avro(&metadata.path(&manifest.uri)?, |row| {
            if row.integer("status").ok_or_else(|| lacks("status"))? != DELETED {
                entries.push(Entry::new(row, manifest)?);
            }
            Ok(())
        })?;
        Ok(entries)
    };
    let entries =
        map_in_parallel(manifests(folder, metadata, snapshot)?.iter().collect(), folder.store.is_remote(), read);
    let entries = entries.into_iter().collect::<Result<Vec<_>>>()?;
    let mut entries = Vec::from_iter(entries.into_iter().flatten());
    check_totals(&entries, &snapshot["summary"])?;
    entries.sort_by_key(|entry| entry.sequence);
    Ok(entries)
}

fn manifests(folder: Folder, metadata: &Metadata, snapshot: &Json) -> Result<Vec<Manifest>> {
    let Some(list) = snapshot["manifest-list"].as_str() else {
        let is_inline = !elements(&snapshot["manifests"]).is_empty();
        return Err(if is_inline { unsupported("a snapshot without a manifest list") } else { lacks("manifest-list") });
    };
    let path = metadata.path(list)?;
    let mut manifests = Vec::new();
    folder.read_avro(&path, |row| {
        refuse_encrypted(row)?;
        let uri = row.text("manifest_path")?;
        // Avro has no mark for its end, so a file that is cut between two blocks would pass for whole.
        let size = folder.open(&metadata.path(uri)?)?.size();
        if size.zip(row.integer("manifest_length")).is_some_and(|(size, listed)| (size as i64) < listed) {
            base::bail!(IncorrectData, "the manifest `{uri}` is cut short");
        }
        let spec = row.integer("partition_spec_id").ok_or_else(|| lacks("partition_spec_id"))?;
        manifests.push(Manifest { uri: uri.into(), spec, sequence: row.integer("sequence_number").unwrap_or(0) });
        Ok(())
    })?;
    Ok(manifests)
}

/// A manifest list that is cut short after its header would make the table seem empty.
fn check_totals(entries: &[Entry], summary: &Json) -> Result<()> {
    let added_files = summary["added-data-files"].as_str().and_then(|count| count.parse::<usize>().ok());
    if entries.is_empty() && added_files.is_some_and(|count| count > 0) { Err(lacks("manifest-list")) } else { Ok(()) }
}

fn refuse_encrypted(file: Record) -> Result<()> {
    match file.get("key_metadata").value.as_bytes() {
        Some([_, ..]) => Err(unsupported("encryption")),
        _ => Ok(()),
    }
}

impl Entry {
    fn new(row: Record, manifest: &Manifest) -> Result<Self> {
        let file = row.get("data_file");
        refuse_encrypted(file)?;
        let content = content(file)?;
        let bounds = BinaryBounds::new(file);
        let only_path = bounds.of(FILE_PATH_ID).filter(|(lower, upper)| lower == upper);
        let target = file.text("referenced_data_file").ok().or(only_path.and_then(|pair| str::from_utf8(pair.0).ok()));
        if matches!(content, Content::Vector { .. }) && target.is_none() {
            return Err(lacks("referenced_data_file"));
        }
        let value = |(_, field): (_, Record)| Scalar::new(field.value.clone(), field.data_type.value_type().clone());
        Ok(Self {
            uri: file.text("file_path")?.into(),
            content,
            sequence: row.integer("sequence_number").unwrap_or(manifest.sequence),
            partition: Partition { spec: manifest.spec, values: file.get("partition").fields().map(value).collect() },
            rows: file.integer("record_count").and_then(|rows| rows.try_into().ok()),
            target: target.map(String::from),
            bounds,
        })
    }
}

fn content(file: Record) -> Result<Content> {
    let format = file.text("file_format")?.to_ascii_uppercase();
    Ok(match (file.integer("content").unwrap_or(DATA), &*format) {
        (DATA, "PARQUET") => Content::Data,
        (POSITION_DELETES, "PARQUET") => Content::Positions,
        (POSITION_DELETES, "PUFFIN") => {
            Content::Vector { offset: file.integer("content_offset").ok_or_else(|| lacks("content_offset"))? as u64 }
        }
        (EQUALITY_DELETES, "PARQUET") => {
            let ids = Vec::from_iter(file.get("equality_ids").elements().filter_map(field_id));
            if ids.is_empty() {
                return Err(lacks("equality_ids"));
            }
            Content::Equality { ids }
        }
        (DATA..=EQUALITY_DELETES, _) => return Err(unsupported(format_args!("the file format {format}"))),
        (other, _) => return Err(unsupported(format_args!("the kind of content {other}"))),
    })
}

fn field_id(id: Record) -> Option<i32> {
    id.value.as_int()?.try_into().ok()
}

/// The lower and the upper bound of each column that has them, by field id.
pub(super) struct BinaryBounds([Vec<(i32, Box<[u8]>)>; 2]);

impl BinaryBounds {
    fn new(file: Record) -> Self {
        let bound = |pair: Record| Some((field_id(pair.get("key"))?, pair.get("value").value.as_bytes()?.into()));
        Self(["lower_bounds", "upper_bounds"].map(|side| file.get(side).elements().filter_map(bound).collect()))
    }

    fn of(&self, id: i32) -> Option<(&[u8], &[u8])> {
        let [lower, upper] = self.0.each_ref().map(|side| side.iter().find(|bound| bound.0 == id));
        Some((&lower?.1, &upper?.1))
    }
}

impl Statistics for BinaryBounds {
    fn range(&self, column: &LakeColumn) -> Option<(Value, Value)> {
        let (lower, upper) = self.of(column.id?)?;
        let data_type = column.data_type.value_type();
        decode(lower, data_type).zip(decode(upper, data_type))
    }
}

/// A bound has the width that its column had when the file was written.
fn decode(bytes: &[u8], data_type: &DataType) -> Option<Value> {
    let is_integer = data_type.is_integer() && *data_type != DataType::Bool;
    Some(match (data_type, bytes.len()) {
        (DataType::String, _) => Value::Bytes(bytes.into()),
        (DataType::Decimal { .. }, 1..=16) => {
            let sign = -i128::from(bytes[0] >> 7);
            Value::Int(bytes.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte)))
        }
        (_, 4) if is_integer || *data_type == DataType::Date32 => {
            Value::Int(i32::from_le_bytes(bytes.try_into().ok()?).into())
        }
        (DataType::DateTime64(..) | DataType::Number(column::Primitive::Int64), 8) => {
            Value::Int(i64::from_le_bytes(bytes.try_into().ok()?).into())
        }
        _ => return None,
    })
}
