//! A data file of a lake as a fragment. It has one column more than the table, which marks the rows that are not
//! deleted.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use base::{Result, bail};
use column::keys::KeyLookup;
use column::{Column, Field, Mask, Scalar, Value};
use formats::{ParquetCursor, ParquetFile};
use roaring::RoaringTreemap;

use super::columns::{self, ColumnSource, Conversion, LakeColumn};
use super::{DataFile, Folder};
use crate::file::virtual_value;
use table::{Bounds, ColumnCursor, Fragment};

pub(super) struct LakeFragment {
    file: ParquetFile,
    sources: Vec<ColumnSource>,
    bounds: Vec<OnceLock<Option<Bounds>>>,
    deleted_rows: Arc<RoaringTreemap>,
    /// Each with the sources of its key's columns.
    deleted_keys: Vec<(Arc<KeyLookup>, Vec<ColumnSource>)>,
}

impl LakeFragment {
    /// `header` has the `columns`, and then virtual ones.
    pub fn open(
        folder: Folder,
        data: &DataFile,
        columns: &[LakeColumn],
        header: &[Field],
        stays_open: bool,
    ) -> Result<Self> {
        let (origin, file) = folder.open_parquet(&data.path, stays_open, &columns::in_microseconds(columns))?;
        let in_file = |error: base::Error| error.context(format_args!("in {}", origin.name));
        let mut sources = columns::sources(columns, &file).map_err(in_file)?;
        for (column, value) in &data.partition {
            sources[*column] = ColumnSource::Constant(Scalar::new(value.clone(), columns[*column].data_type.clone()));
        }
        for field in &header[columns.len()..] {
            let value = virtual_value(&field.name, &origin).unwrap_or(Value::Null);
            sources.push(ColumnSource::Constant(Scalar::new(value, field.data_type.clone())));
        }

        let deleted_rows = data.deletes.read_positions(folder)?;
        let rows = file.granule_starts.last().copied().unwrap_or(0) as u64;
        if deleted_rows.max().is_some_and(|last| last >= rows) || data.rows.is_some_and(|listed| listed != rows) {
            bail!(IncorrectData, "{} does not have the rows that the table's log says it has", origin.name);
        }
        let mut deleted_keys = Vec::new();
        for deletes in &data.deletes.equalities {
            let source = |key: &LakeColumn| match columns.iter().position(|column| column.id == key.id) {
                Some(column) => Ok(sources[column].clone()),
                None => Ok(columns::sources(std::slice::from_ref(key), &file).map_err(in_file)?.remove(0)),
            };
            deleted_keys.push((deletes.keys(folder)?, deletes.columns.iter().map(source).collect::<Result<_>>()?));
        }
        let bounds = vec![OnceLock::new(); sources.len()];
        Ok(Self { file, sources, bounds, deleted_rows: Arc::new(deleted_rows), deleted_keys })
    }

    fn granules(&self) -> usize {
        self.file.granule_starts.len() - 1
    }

    fn find_bounds(&self, source: &ColumnSource) -> Option<Bounds> {
        match source {
            ColumnSource::Stored(position, conversion) => {
                let bounds = conversion.keeps_values().then(|| self.file.bounds(*position))??;
                Some(Bounds {
                    min: bounds.min,
                    max: bounds.max,
                    has_value: bounds.has_value,
                    has_null: bounds.has_null,
                })
            }
            ColumnSource::Constant(value) => Some(Bounds::of_constant(value, self.granules())),
        }
    }

    fn cursor(&self, segment: usize, source: &ColumnSource) -> Result<Box<dyn ColumnCursor>> {
        Ok(match source {
            ColumnSource::Stored(position, conversion) => {
                Box::new(Converted { cursor: self.file.cursor(segment, *position)?, conversion: conversion.clone() })
            }
            ColumnSource::Constant(value) => Box::new(value.clone()),
        })
    }

    fn live_rows(&self, segment: usize) -> Result<LiveRows> {
        let with_cursors = |(keys, sources): &(Arc<KeyLookup>, Vec<ColumnSource>)| {
            Ok((keys.clone(), sources.iter().map(|source| self.cursor(segment, source)).collect::<Result<_>>()?))
        };
        Ok(LiveRows {
            first_row: self.file.granule_starts[self.file.segment_starts[segment]],
            deleted_rows: self.deleted_rows.clone(),
            deleted_keys: self.deleted_keys.iter().map(with_cursors).collect::<Result<_>>()?,
        })
    }
}

impl Fragment for LakeFragment {
    fn granule_starts(&self) -> &[usize] {
        &self.file.granule_starts
    }

    fn segment_starts(&self) -> &[usize] {
        &self.file.segment_starts
    }

    fn bounds(&self, column: usize) -> Result<Option<Bounds>> {
        let Some(source) = self.sources.get(column) else {
            let is_intact = self.deleted_rows.is_empty() && self.deleted_keys.is_empty();
            return Ok(is_intact.then(|| Bounds::of_constant(&Scalar::integer(1), self.granules())));
        };
        Ok(self.bounds[column].get_or_init(|| self.find_bounds(source)).clone())
    }

    fn column_bytes(&self, column: usize) -> u64 {
        if let Some(ColumnSource::Stored(position, _)) = self.sources.get(column) {
            self.file.column_bytes(*position)
        } else {
            0
        }
    }

    fn prefetch(&self, segment: usize, columns: &[usize]) -> Option<formats::Prefetched> {
        let stored = |&column: &usize| match self.sources.get(column)? {
            ColumnSource::Stored(position, _) => Some(*position),
            ColumnSource::Constant(_) => None,
        };
        self.file.prefetch(segment, columns.iter().filter_map(stored))
    }

    fn open(&self, segment: usize, column: usize) -> Result<Box<dyn ColumnCursor>> {
        match self.sources.get(column) {
            Some(source) => self.cursor(segment, source),
            None => Ok(Box::new(self.live_rows(segment)?)),
        }
    }
}

struct Converted {
    cursor: ParquetCursor,
    conversion: Conversion,
}

impl ColumnCursor for Converted {
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        self.conversion.apply(&self.cursor.read(rows, selection)?)
    }
}

/// Gives 1 for each row of a segment that is not deleted.
struct LiveRows {
    first_row: usize,
    deleted_rows: Arc<RoaringTreemap>,
    deleted_keys: Vec<(Arc<KeyLookup>, KeyCursors)>,
}

/// A cursor for each column of a key.
type KeyCursors = Vec<Box<dyn ColumnCursor>>;

impl ColumnCursor for LiveRows {
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        let start = (self.first_row + rows.start) as u64;
        let mut positions = self.deleted_rows.iter();
        positions.advance_to(start);
        let positions = positions.map(|row| (row - start) as usize).take_while(|&row| row < rows.len());
        let deleted = Mask::from_positions(rows.len(), positions);
        let mut live = selection.map_or_else(|| deleted.not(), |selection| deleted.filter(selection).not());
        for (keys, cursors) in &mut self.deleted_keys {
            let columns = cursors.iter_mut().map(|cursor| cursor.read(rows.clone(), selection));
            live = live.and_not(&keys.contains(&columns.collect::<Result<Vec<_>>>()?, live.len()));
        }
        Ok(live.into())
    }
}
