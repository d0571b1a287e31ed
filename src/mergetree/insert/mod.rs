//! Turning a stream of rows into staged parts.
//!
//! ```text
//!                                          ┌─▶ MergeTreeSink
//! rows in order ─▶ MergeTreeSplit ─▶ Resize┤
//!                                          └─▶ MergeTreeSink
//! ```
//!
//! The split gathers blocks of rows, has each [sorted](block) by partition and key, and cuts those into segments. The sinks
//! sort the blocks, and gather and encode the segments, in parallel. If a partition's keys all sort after those of its last part, they are
//! appended to that part, so input that is already sorted becomes one part however long it is.

mod block;

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use base::memory::{self, Share};
use base::{Result, Settings};
use block::{Block, Run, Sorter};
use column::{Chunk, Header, shredded};
use expr::{ColumnId, Evaluator};
use parking_lot::Mutex;
use pipeline::{Expand, Pipe, QueryContext, Sink, Transform};

use crate::directory::Staging;
use crate::part::PartWriter;
use crate::projection::add_projections;
use crate::{Schema, StagedPart};

/// A block ends at whichever of these comes first.
const BLOCK_ROWS: usize = 1 << 20;
const BLOCK_BYTES: usize = 256 << 20;

/// Whether rows of this size must be written now. They are copied as they are sorted and encoded, so they may take
/// only a small part of the memory budget, and a smaller one where their source takes much.
pub fn is_full_block(bytes: usize) -> bool {
    bytes >= BLOCK_BYTES
        || Share::INSERT_BLOCK.is_exceeded_by(bytes)
        || Share::MIN_INSERT_BLOCK.is_exceeded_by(bytes) && !memory::has_room(0)
}

type Writers = Arc<Mutex<Vec<Arc<PartWriter>>>>;

/// Runs `rows`, which has the declared columns of `schema`. Nothing shows until the parts are
/// [added](crate::Commit::add_parts), and parts that are dropped leave nothing behind.
pub fn write_parts(
    staging: Arc<Staging>,
    schema: &Arc<Schema>,
    rows: Pipe,
    settings: &Settings,
    context: &QueryContext,
) -> Result<Vec<StagedPart>> {
    let writers = Writers::default();
    let combiner = schema.combiner.clone().filter(|_| settings.optimize_on_insert);
    let level = combiner.is_some().into();
    let split = Split {
        sorter: Sorter {
            schema: schema.clone(),
            combiner,
            max_partitions: settings.max_partitions_per_insert_block as usize,
        },
        staging,
        computed: Evaluator::new(&schema.computed, &ColumnId::positions(schema.declared().len()))?,
        lanes: settings.max_threads.get(),
        writers: writers.clone(),
        block: Vec::new(),
        block_rows: 0,
        block_bytes: 0,
        is_presorted: false,
        open_parts: HashMap::new(),
        unsorted: VecDeque::new(),
        tasks: VecDeque::new(),
        has_ended: false,
        segment_rows: schema.segment_rows(),
    };
    let mut split = Some(Box::new(split));
    shred(rows, schema)
        .into_single_lane()
        .add_expand(Header::default(), |_| split.take().expect("one lane"))
        .resize(settings.max_threads.get())
        .add_sinks(|_| Box::new(SegmentSink(writers.clone())))
        .execute(context)?;
    let mut parts =
        writers.lock().iter().filter_map(|writer| writer.finish().transpose()).collect::<Result<Vec<_>>>()?;
    parts.iter_mut().for_each(|part| part.info.level = level);
    parts.into_iter().map(|part| add_projections(part, schema, context)).collect()
}

/// Takes JSON and mixed values apart on every lane, while a chunk is in the cache. They are then sorted as columns.
fn shred(rows: Pipe, schema: &Schema) -> Pipe {
    let header: Header = schema.declared().iter().map(|column| column.field.clone()).collect();
    if !header.iter().any(|field| shredded::exists_for(&field.data_type)) {
        return rows;
    }
    rows.add_transform(header.clone(), |_| Box::new(Shred(header.clone())))
}

struct Shred(Header);

impl Transform for Shred {
    fn name(&self) -> String {
        "MergeTreeShred".to_owned()
    }

    fn transform(&mut self, mut chunk: Chunk) -> Result<Chunk> {
        for (column, field) in chunk.columns.iter_mut().zip(&*self.0) {
            *column = shredded::shred(column, &field.data_type);
        }
        Ok(chunk)
    }
}

struct Split {
    sorter: Sorter,
    staging: Arc<Staging>,
    computed: Evaluator,
    lanes: usize,
    writers: Writers,
    block: Vec<Chunk>,
    block_rows: usize,
    block_bytes: usize,
    /// Whether the last block needed no sorting. While that lasts, a larger block than a segment gains nothing.
    is_presorted: bool,
    /// By partition id, the parts that end with a full segment.
    open_parts: HashMap<String, OpenPart>,
    /// The blocks that the sinks have been asked to sort, in their order.
    unsorted: VecDeque<Arc<Block>>,
    tasks: VecDeque<Task>,
    has_ended: bool,
    /// How many rows make a segment, given how large the rows of this block are.
    segment_rows: usize,
}

struct OpenPart {
    number: usize,
    segments: usize,
    last_key: Chunk,
}

/// What a sink is asked to do.
enum Task {
    Sort(Arc<Block>),
    Write(PendingSegment),
}

struct PendingSegment {
    block: Arc<[Chunk]>,
    rows: Vec<u32>,
    part: usize,
    number: usize,
}

impl Split {
    /// Makes a block of the first `rows` rows that have been gathered.
    fn cut_block(&mut self, rows: usize) {
        let gathered = std::mem::take(&mut self.block);
        let row_bytes = self.block_bytes / self.block_rows;
        let block =
            Arc::new(Block::new(self.sorter.clone(), slices(&gathered, 0..rows), row_bytes * rows, self.segment_rows));
        self.block = slices(&gathered, rows..self.block_rows);
        self.block_rows -= rows;
        self.block_bytes = row_bytes * self.block_rows;
        self.unsorted.push_back(block.clone());
        if self.unsorted.len() > 1 || !self.needs_oldest_block() {
            self.tasks.push_back(Task::Sort(block));
        }
    }

    /// A block for each lane may wait to be sorted, as far as memory allows.
    fn needs_oldest_block(&self) -> bool {
        let bytes: usize = self.unsorted.iter().map(|block| block.bytes).sum();
        self.has_ended
            || self.is_presorted
            || self.lanes == 1
            || self.unsorted.len() > self.lanes
            || bytes > self.lanes * BLOCK_BYTES / 2
            || Share::MIN_INSERT_BLOCK.is_exceeded_by(bytes)
    }

    fn add_run(&mut self, Run { partition, chunks: block, keys, rows, is_presorted }: Run, segment_rows: usize) {
        let Sorter { schema, combiner, .. } = &self.sorter;
        let can_extend = |open: &OpenPart| {
            let ordering = schema.key_comparator(&open.last_key.columns, &keys.columns).compare(0, rows[0] as usize);
            ordering.is_lt() || ordering.is_eq() && combiner.is_none()
        };
        let earlier = self.open_parts.remove(&partition.id);
        self.is_presorted = is_presorted && earlier.as_ref().is_none_or(can_extend);
        let mut part = earlier.filter(can_extend).unwrap_or_else(|| {
            let mut writers = self.writers.lock();
            writers.push(Arc::new(PartWriter::new(
                schema.clone(),
                self.staging.clone(),
                partition.clone(),
                schema.zone.clone(),
            )));
            OpenPart { number: writers.len() - 1, segments: 0, last_key: Chunk::default() }
        });
        for rows in rows.chunks(segment_rows) {
            let block = block.clone();
            let rows = rows.to_vec();
            self.tasks.push_back(Task::Write(PendingSegment { block, rows, part: part.number, number: part.segments }));
            part.segments += 1;
        }
        // A segment is also short where rows are so large that a block holds less than one.
        // A part stays open for the next block only if it does not end in a needlessly short segment.
        if rows.len() == keys.rows && combiner.is_none() || rows.len().is_multiple_of(segment_rows) {
            part.last_key = keys.take(&rows[rows.len() - 1..]).compact();
            self.open_parts.insert(partition.id, part);
        }
    }
}

/// The slices of `chunks` that hold `rows`, counting from the start of the first chunk.
fn slices(chunks: &[Chunk], rows: Range<usize>) -> Vec<Chunk> {
    let mut slices = Vec::new();
    let mut start = 0;
    for chunk in chunks {
        let (from, to) = (rows.start.max(start), rows.end.min(start + chunk.rows));
        if from < to {
            slices.push(chunk.slice(from - start..to - start));
        }
        start += chunk.rows;
    }
    slices
}

impl Expand for Split {
    fn name(&self) -> String {
        "MergeTreeSplit".to_owned()
    }

    fn consume(&mut self, mut chunk: Chunk) -> Result<()> {
        let computed = self.computed.evaluate(&chunk)?;
        chunk.columns.extend(computed);
        self.block_rows += chunk.rows;
        // Sorting spells out constants and dictionaries.
        self.block_bytes += chunk.byte_size() + 8 * chunk.rows * chunk.columns.len();
        self.block.push(chunk);
        self.segment_rows = self.sorter.schema.segment_rows_of(self.block_bytes / self.block_rows.max(1));
        let segment_rows = self.segment_rows;
        if is_full_block(self.block_bytes)
            || self.block_rows >= if self.is_presorted { segment_rows } else { BLOCK_ROWS }
        {
            let whole_segments = self.block_rows / segment_rows * segment_rows;
            self.cut_block(if whole_segments > 0 { whole_segments } else { self.block_rows });
        }
        Ok(())
    }

    /// Each chunk has no columns, and a [`Task`] as its note.
    fn produce(&mut self) -> Result<Option<Chunk>> {
        while self.tasks.is_empty()
            && self.needs_oldest_block()
            && let Some(block) = self.unsorted.pop_front()
        {
            let runs = block.take_runs()?.into_iter().filter(|run| !run.rows.is_empty());
            runs.for_each(|run| self.add_run(run, block.segment_rows));
        }
        Ok(self.tasks.pop_front().map(|task| {
            let rows = if let Task::Write(segment) = &task { segment.rows.len() } else { 1 };
            Chunk { note: Some(Arc::new(task)), ..Chunk::new(Vec::new(), rows) }
        }))
    }

    fn end_input(&mut self) -> Result<()> {
        self.has_ended = true;
        if self.block_rows > 0 {
            self.cut_block(self.block_rows);
        }
        Ok(())
    }
}

struct SegmentSink(Writers);

impl Sink for SegmentSink {
    fn name(&self) -> String {
        "MergeTreeSink".to_owned()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let PendingSegment { block, rows, part, number } =
            match chunk.note.as_ref().and_then(|note| note.downcast_ref()).expect("a task") {
                Task::Sort(block) => {
                    block.try_to_sort();
                    return Ok(());
                }
                Task::Write(segment) => segment,
            };
        let first = rows[0] as usize;
        let chunk = if rows.iter().zip(first..).all(|(&row, expected)| row as usize == expected) {
            Chunk::concat(&slices(block, first..first + rows.len()))
        } else {
            block[0].take(rows)
        };
        let writer = self.0.lock()[*part].clone();
        writer.write_segment((*number, 0), chunk.rows, &|position| Ok(chunk.columns[position].clone()), None)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
