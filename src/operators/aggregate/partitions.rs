//! The shared partitions of an aggregation with many groups. They are also what spills.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use base::{Result, memory};
use column::keys::PackedKeys;
use column::{Chunk, Column};
use parking_lot::Mutex;

use super::Spec;
use super::groups::{AllStates, GroupTable};
use crate::deal;
use crate::spill::{Bucket, HashRows, SpillFile};

const COUNT: usize = 256;
/// A partition is merged late, while its table can be built and finished within the cache. But memory must
/// follow the groups and not the input, so it is merged early once this much waits, and twice its table's size.
const BACKLOG_BYTES: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Partitions {
    partitions: OnceLock<Vec<Mutex<Partition>>>,
    held_bytes: AtomicUsize,
    /// Where the search for a backlog goes on.
    cursor: AtomicUsize,
    /// How many partitions are yet to be spilled. They share their runs, so memory is freed only when all have been.
    left_to_spill: AtomicUsize,
    file: OnceLock<Result<Arc<SpillFile>>>,
    /// The next partition to finish, and pieces of those that were too large.
    next: AtomicUsize,
    pieces: Mutex<Vec<Bucket>>,
}

#[derive(Default)]
struct Partition {
    spilled: Bucket,
    table: Option<GroupTable>,
    table_bytes: usize,
    /// In order of arrival, which is the order of the rows if there is one lane.
    backlog: Vec<(Arc<Run>, Range<usize>)>,
    backlog_bytes: usize,
}

/// Keys in the order of their partitions, with what is to be added to their groups.
struct Run {
    keys: PackedKeys,
    payload: Payload,
}

enum Payload {
    Rows(Chunk),
    /// With the position of each key's states.
    States(AllStates, Vec<u32>),
}

impl Partitions {
    pub fn is_in_use(&self) -> bool {
        self.partitions.get().is_some()
    }

    pub fn add_rows(&self, spec: &Spec, rows: &Chunk) {
        let keys = spec.layout.pack(&rows.select(&spec.keys), rows.rows);
        self.add(&keys, |positions| {
            let is_argument = |position| spec.calls.iter().any(|call| call.arguments.contains(&position));
            let arrange = |(position, column): (usize, &Column)| match is_argument(position) {
                true => column.take(&positions).compact(),
                false => Column::tuples([], positions.len()),
            };
            let arguments = Chunk::new(rows.columns.iter().enumerate().map(arrange).collect(), rows.rows);
            (arguments.byte_size(), Payload::Rows(arguments))
        });
    }

    pub fn add_groups(&self, table: GroupTable) {
        let (keys, states) = table.into_parts();
        self.add(&keys, |positions| {
            (states.iter().map(|states| states.byte_size()).sum(), Payload::States(states, positions))
        });
    }

    /// `arrange` is given the keys' new order, and returns the payload after its size.
    fn add(&self, keys: &PackedKeys, arrange: impl FnOnce(Vec<u32>) -> (usize, Payload)) {
        let (positions, ranges) = deal(&keys.hashes(), |hash| hash as u8);
        let keys = keys.take(&positions).compact();
        let (payload_bytes, payload) = arrange(positions);
        let row_bytes = (keys.byte_size() + payload_bytes).div_ceil(keys.len().max(1));
        self.held_bytes.fetch_add(row_bytes * keys.len(), Relaxed);
        let run = Arc::new(Run { keys, payload });
        let partitions = self.partitions.get_or_init(|| (0..COUNT).map(|_| Mutex::default()).collect());
        for (partition, range) in partitions.iter().zip(ranges).filter(|(_, range)| !range.is_empty()) {
            let mut partition = partition.lock();
            partition.backlog_bytes += row_bytes * range.len();
            partition.backlog.push((run.clone(), range));
        }
    }

    /// Spills one partition if memory is short, or else merges the next few that are due. Tells whether more is to be
    /// done before further rows are added.
    pub fn tidy(&self, spec: &Spec) -> Result<bool> {
        let Some(partitions) = self.partitions.get() else { return Ok(false) };
        if !memory::has_room(0) && memory::exceeds_share(self.held_bytes.load(Relaxed), 16) {
            // If it fails, another lane has begun already.
            let _ = self.left_to_spill.compare_exchange(0, COUNT, Relaxed, Relaxed);
        }
        if let Ok(left) = self.left_to_spill.try_update(Relaxed, Relaxed, |left| left.checked_sub(1)) {
            return self.spill(&mut partitions[left - 1].lock(), spec).map(|()| left > 1);
        }
        for _ in 0..16 {
            let mut partition = partitions[self.cursor.fetch_add(1, Relaxed) % COUNT].lock();
            if partition.backlog_bytes > BACKLOG_BYTES.max(2 * partition.table_bytes) {
                let table = self.take_merged(&mut partition, spec)?;
                self.held_bytes.fetch_add(table.byte_size(), Relaxed);
                (partition.table_bytes, partition.table) = (table.byte_size(), Some(table));
            }
        }
        Ok(false)
    }

    /// Groups that no other call gives, or `None` when all have been given.
    pub fn next_table(&self, spec: &Spec) -> Result<Option<GroupTable>> {
        let piece = self.pieces.lock().pop();
        let mut bucket = match piece {
            Some(piece) => piece,
            None => {
                let partition = self.partitions.get().and_then(|all| all.get(self.next.fetch_add(1, Relaxed)));
                let Some(mut partition) = partition.map(Mutex::lock) else { return Ok(None) };
                if partition.spilled.is_empty() {
                    return self.take_merged(&mut partition, spec).map(Some);
                }
                self.spill(&mut partition, spec)?;
                std::mem::take(&mut partition.spilled)
            }
        };
        let mut table = GroupTable::new(spec);
        if bucket.needs_dealing(4 * spec.lanes) {
            let hash: HashRows = Arc::new(|saved| PackedKeys::new(saved.columns[0].clone()).hashes());
            let pieces = bucket.deal(&hash)?;
            self.pieces.lock().extend(pieces);
            return Ok(Some(table));
        }
        while let Some(saved) = bucket.next_chunk()? {
            table.load(&saved)?;
        }
        Ok(Some(table))
    }

    fn spill(&self, partition: &mut Partition, spec: &Spec) -> Result<()> {
        let file = self.file.get_or_init(SpillFile::new).clone()?;
        let saved = self.take_merged(partition, spec)?.save();
        if !saved.is_empty() {
            partition.spilled.push(file.write(&saved)?);
        }
        Ok(())
    }

    /// All that a partition holds in memory, as one table.
    fn take_merged(&self, partition: &mut Partition, spec: &Spec) -> Result<GroupTable> {
        let bytes = std::mem::take(&mut partition.table_bytes) + std::mem::take(&mut partition.backlog_bytes);
        self.held_bytes.fetch_sub(bytes, Relaxed);
        let keys: usize = partition.backlog.iter().map(|(_, range)| range.len()).sum();
        let new_table = || GroupTable::with_capacity(spec, keys.min(super::LANE_GROUPS));
        let mut table = partition.table.take().unwrap_or_else(new_table);
        for (run, range) in std::mem::take(&mut partition.backlog) {
            let keys = run.keys.slice(range.clone());
            match &run.payload {
                Payload::Rows(rows) => {
                    let groups = table.groups_of(&keys);
                    table.add(spec, &groups, &rows.slice(range))?;
                }
                Payload::States(states, positions) => table.merge(&keys, states, &positions[range])?,
            }
        }
        Ok(table)
    }
}
