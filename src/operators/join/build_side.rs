//! The processors of a join's build side, which gather its rows and then build the table.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use base::Result;
use base::memory::{self, Share};
use column::Chunk;
use parking_lot::Mutex;
use pipeline::{Accumulate, ReadProgress, Source};

use super::table::{BuildRows, JoinTable, TableBuilder};
use super::{Input, Spec};
use crate::CHUNK_ROWS;
use crate::spill::{Bucket, Scatter};

pub(super) struct BuildSide {
    pub spec: Arc<Spec>,
    gathered: Mutex<Gathered>,
    rows: Mutex<Option<Arc<BuildRows>>>,
    builder: Mutex<Option<Arc<TableBuilder>>>,
    next_row: AtomicUsize,
    /// For each run of rows that has been inserted: its first row, and the key number of each of its rows.
    numbers: Mutex<Vec<(usize, Vec<u32>)>>,
    lanes_building: AtomicUsize,
    /// Stays empty if the rows were spilled.
    pub table: OnceLock<Arc<JoinTable>>,
}

#[derive(Default)]
struct Gathered {
    chunks: VecDeque<Chunk>,
    /// What building the table will need besides the chunks.
    bytes_to_come: usize,
    has_spilled: bool,
    buckets: Vec<Bucket>,
}

impl BuildSide {
    pub fn new(spec: Arc<Spec>, lanes: usize) -> Self {
        Self {
            spec,
            gathered: Mutex::default(),
            rows: Mutex::default(),
            builder: Mutex::default(),
            next_row: AtomicUsize::new(0),
            numbers: Mutex::default(),
            lanes_building: AtomicUsize::new(lanes),
            table: OnceLock::new(),
        }
    }

    pub fn take_buckets(&self) -> Vec<Bucket> {
        std::mem::take(&mut self.gathered.lock().buckets)
    }
}

/// Adds one lane's buckets to those of the others.
pub(super) fn pool_buckets(pool: &mut Vec<Bucket>, buckets: Vec<Bucket>) {
    pool.resize_with(buckets.len(), Bucket::default);
    pool.iter_mut().zip(buckets).for_each(|(pooled, bucket)| pooled.append(bucket));
}

pub(super) struct Gathering {
    side: Arc<BuildSide>,
    scatter: Option<Scatter>,
}

impl Gathering {
    pub fn new(side: Arc<BuildSide>) -> Self {
        Self { side, scatter: None }
    }
}

impl Accumulate for Gathering {
    fn name(&self) -> String {
        "FillingRightJoinSide".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        const TABLE_BYTES_PER_ROW: usize = 32;
        let chunk = chunk.compact();
        let mut gathered = self.side.gathered.lock();
        // An index for inequalities takes about as much again as the hash table.
        let row_bytes = TABLE_BYTES_PER_ROW * (1 + self.side.spec.join.inequalities.len().min(1));
        gathered.bytes_to_come += chunk.byte_size() / 2 + row_bytes * chunk.rows;
        gathered.chunks.push_back(chunk);
        let is_too_large =
            Share::MIN_JOIN_SPILL.is_exceeded_by(gathered.bytes_to_come) && !memory::has_room(gathered.bytes_to_come);
        gathered.has_spilled |= is_too_large;
        Ok(())
    }

    fn reclaim_memory(&mut self) -> Result<bool> {
        let mut gathered = self.side.gathered.lock();
        let Some(chunk) = gathered.has_spilled.then(|| gathered.chunks.pop_front()).flatten() else { return Ok(false) };
        drop(gathered);
        let scatter = match &mut self.scatter {
            Some(scatter) => scatter,
            none => none.insert(Scatter::new(self.side.spec.hash(Input::Build))?),
        };
        scatter.add(chunk).map(|()| true)
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        if let Some(buckets) = self.scatter.take().map(Scatter::finish).transpose()? {
            pool_buckets(&mut self.side.gathered.lock().buckets, buckets);
        }
        Ok(None)
    }
}

/// Each lane joins some columns and inserts some runs of rows, and the last to be done completes the table.
pub(super) struct Building(pub Arc<BuildSide>);

impl Source for Building {
    fn name(&self) -> String {
        "BuildingJoinTable".into()
    }

    fn read(&mut self, _: &mut ReadProgress) -> Result<Option<Chunk>> {
        let BuildSide { spec, gathered, rows: rows_slot, builder: slot, next_row, numbers, lanes_building, table } =
            &*self.0;
        if gathered.lock().has_spilled {
            return Ok(None);
        }
        let prepare = || {
            let mut chunks = Vec::from(std::mem::take(&mut gathered.lock().chunks));
            // In their source's order, the matches of a row come out alike at any number of threads.
            chunks.sort_by_key(|chunk| chunk.sequence.number);
            Arc::new(BuildRows::new(spec, chunks))
        };
        let rows = rows_slot.lock().get_or_insert_with(prepare).clone();
        if rows.join_next_column() {
            return Ok(Some(Chunk::default()));
        }
        let builder = slot.lock().get_or_insert_with(|| Arc::new(TableBuilder::new(spec, &rows))).clone();
        let start = next_row.fetch_add(CHUNK_ROWS, Ordering::Relaxed);
        if start < builder.keys.rows {
            let inserted = builder.lookup.insert(start..builder.keys.rows.min(start + CHUNK_ROWS));
            numbers.lock().push((start, inserted));
            return Ok(Some(Chunk::default()));
        }
        if lanes_building.fetch_sub(1, Ordering::AcqRel) == 1 {
            let mut runs = std::mem::take(&mut *numbers.lock());
            runs.sort_by_key(|run| run.0);
            let numbers = Vec::from_iter(runs.into_iter().map(|run| run.1)).concat();
            table.get_or_init(|| Arc::new(builder.finish(spec, &numbers)));
            builder.publish_keys(spec);
            (*rows_slot.lock(), *slot.lock()) = (None, None);
        }
        Ok(None)
    }
}
