//! Writing a part, a segment at a time and from any number of threads.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base::Result;
use column::Column;
use parking_lot::Mutex;
use storage::Bounds;

use super::{ColumnEntry, Footer, MAGIC, Part, Place, Sketch, bounds, checksum};
use crate::directory::{PartInfo, StagedPart, Staging};
use crate::{Partition, Schema, encoding};

pub struct PartWriter {
    schema: Arc<Schema>,
    staging: Arc<Staging>,
    path: PathBuf,
    partition: Partition,
    /// The bytes of the file that have been handed out.
    len: AtomicU64,
    segments: Mutex<BTreeMap<usize, Segment>>,
    sketches: Vec<Mutex<Sketch>>,
}

/// What is remembered of a segment until the part's metadata is written.
struct Segment {
    rows: usize,
    /// The first and last row of each granule, for each column of the sorting key.
    keys: Vec<Column>,
    pieces: Vec<Place>,
    bounds: Vec<Option<Bounds>>,
}

/// Bytes that are written to the file together.
#[derive(Default)]
struct Batch(Vec<u8>);

impl Batch {
    /// The place is counted from `start`.
    fn add(&mut self, start: u64, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<Place> {
        let offset = self.0.len();
        write(&mut self.0)?;
        let bytes = &self.0[offset..];
        Ok(Place { offset: start + offset as u64, len: bytes.len() as u64, checksum: checksum(bytes) })
    }

    fn add_infallible(&mut self, start: u64, write: impl FnOnce(&mut Vec<u8>)) -> Result<Place> {
        self.add(start, |out| {
            write(out);
            Ok(())
        })
    }
}

impl PartWriter {
    pub fn new(schema: Arc<Schema>, staging: Arc<Staging>, partition: Partition) -> Self {
        let (path, sketches) = (staging.new_file(), schema.columns.iter().map(|_| Mutex::default()).collect());
        Self { schema, staging, path, partition, len: AtomicU64::new(0), segments: Mutex::default(), sketches }
    }

    /// Encodes the segment with the given number. Columns are asked for one at a time, so few need be in memory.
    pub fn write_segment(&self, number: usize, rows: usize, column_at: &dyn Fn(usize) -> Result<Column>) -> Result<()> {
        let (schema, mut batch) = (&self.schema, Batch::default());
        let granule_ends = |start: usize| [start as u32, rows.min(start + schema.granule_rows) as u32 - 1];
        let ends = Vec::from_iter((0..rows).step_by(schema.granule_rows).flat_map(granule_ends));
        let keys = vec![Column::tuples([], 0); schema.sorting_key.len()];
        let mut segment = Segment { rows, keys, pieces: Vec::new(), bounds: Vec::new() };
        for (position, stored) in schema.columns.iter().enumerate() {
            let (column, data_type) = (encoding::condense(&column_at(position)?), &stored.field.data_type);
            let mut encoded = Vec::new();
            encoding::encode(&column, &mut encoded)?;
            let piece = stored.codec.wrap(encoded)?;
            segment.pieces.push(batch.add_infallible(0, |out| out.extend_from_slice(&piece))?);
            let has_bounds = bounds::exist_for(data_type);
            segment.bounds.push(has_bounds.then(|| bounds::of_granules(&column, data_type, schema.granule_rows)));
            for (key, _) in segment.keys.iter_mut().zip(&schema.sorting_key).filter(|(_, key)| key.0 == position) {
                *key = column.take(&ends).into_flat().compact();
            }
            let mut sketch = Sketch::default();
            sketch.add(&column);
            self.add_sketch(position, &sketch);
        }
        self.append(number, segment, batch)
    }

    /// Takes a segment of another part without decoding it. The caller adds that part's sketches.
    pub fn copy_segment(&self, number: usize, part: &Part, from: usize) -> Result<()> {
        let (granules, mut batch) = (part.granules(from), Batch::default());
        let keys = part.primary_index()?.iter().map(|key| key.slice(2 * granules.start..2 * granules.end)).collect();
        let mut segment = Segment { rows: part.segment_rows(from).len(), keys, pieces: Vec::new(), bounds: Vec::new() };
        for position in 0..self.schema.columns.len() {
            let piece = part.piece(from, position)?;
            segment.pieces.push(batch.add_infallible(0, |out| out.extend_from_slice(&piece))?);
            segment.bounds.push(part.bounds(position)?.map(|bounds| bounds.slice(granules.clone())));
        }
        self.append(number, segment, batch)
    }

    pub fn add_sketch(&self, position: usize, sketch: &Sketch) {
        self.sketches[position].lock().merge(sketch);
    }

    fn append(&self, number: usize, mut segment: Segment, batch: Batch) -> Result<()> {
        let start = self.len.fetch_add(batch.0.len() as u64, Ordering::Relaxed);
        self.staging.write(&self.path, start, &batch.0)?;
        segment.pieces.iter_mut().for_each(|piece| piece.offset += start);
        self.segments.lock().insert(number, segment);
        Ok(())
    }

    /// Writes the metadata and syncs the file, once all segments, of which there must be one, are written.
    pub fn finish(&self) -> Result<StagedPart> {
        let segments = Vec::from_iter(std::mem::take(&mut *self.segments.lock()).into_values());
        let (start, mut batch) = (self.len.load(Ordering::Relaxed), Batch::default());
        let mut columns = Vec::new();
        for (position, stored) in self.schema.columns.iter().enumerate() {
            let pieces = || segments.iter().map(|segment| segment.pieces[position]);
            let bounds: Option<Vec<_>> = segments.iter().map(|segment| segment.bounds[position].as_ref()).collect();
            columns.push(ColumnEntry {
                id: stored.id,
                type_name: stored.field.data_type.to_string(),
                bytes: pieces().map(|piece| piece.len).sum(),
                pieces: batch.add_infallible(start, |out| pieces().for_each(|piece| piece.write(out)))?,
                bounds: batch.add(start, |out| bounds.map_or(Ok(()), |bounds| bounds::encode(&bounds, out)))?,
                sketch: batch.add_infallible(start, |out| self.sketches[position].lock().encode(out))?,
            });
        }
        let key = |index: usize| Column::concat(segments.iter().map(|segment| &segment.keys[index]));
        let mut keys = (0..self.schema.sorting_key.len()).map(key);
        let footer = Footer {
            granule_rows: self.schema.granule_rows,
            segments: segments.iter().map(|segment| segment.rows).collect(),
            primary_index: batch.add(start, |out| keys.try_for_each(|key| encoding::encode(&key, out)))?,
            definition: batch.add_infallible(start, |out| out.extend(self.schema.definition.bytes()))?,
            columns,
        };
        let place = batch.add_infallible(start, |out| footer.write(out))?;
        place.write(&mut batch.0);
        batch.0.extend(MAGIC);
        self.staging.write(&self.path, start, &batch.0)?;
        self.staging.sync(&self.path)?;
        let info = PartInfo {
            partition: self.partition.clone(),
            rows: footer.segments.iter().sum::<usize>() as u64,
            granules: footer.segments.iter().map(|rows| rows.div_ceil(footer.granule_rows) as u64).sum(),
            bytes: start + batch.0.len() as u64,
            footer: place,
            ..PartInfo::default()
        };
        Ok(StagedPart { info, path: self.path.clone(), _staging: self.staging.clone() })
    }
}
