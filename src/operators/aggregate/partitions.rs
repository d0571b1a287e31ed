//! The shared partitions of an aggregation with many groups.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use base::Result;
use column::keys::PackedKeys;
use column::{Chunk, Column};
use parking_lot::Mutex;

use super::Spec;
use super::groups::{AllStates, GroupTable};

const COUNT: usize = 256;
/// A partition is merged late, while its table can be built and finished within the cache. But memory must
/// follow the groups and not the input, so it is merged early once this much waits, and twice its table's size.
const BACKLOG_BYTES: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Partitions {
    partitions: OnceLock<Vec<Mutex<Partition>>>,
    /// Where the search for a backlog goes on.
    cursor: AtomicUsize,
}

#[derive(Default)]
struct Partition {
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
        let (positions, ends) = counting_sort(&keys.partitions());
        let keys = keys.take(&positions).compact();
        let (payload_bytes, payload) = arrange(positions);
        let row_bytes = (keys.byte_size() + payload_bytes).div_ceil(keys.len().max(1));
        let run = Arc::new(Run { keys, payload });
        let partitions = self.partitions.get_or_init(|| (0..COUNT).map(|_| Mutex::default()).collect());
        let starts = [0].into_iter().chain(ends);
        for (partition, range) in partitions
            .iter()
            .zip(starts.zip(ends).map(|(start, end)| start..end))
            .filter(|(_, range)| !range.is_empty())
        {
            let mut partition = partition.lock();
            partition.backlog_bytes += row_bytes * range.len();
            partition.backlog.push((run.clone(), range));
        }
    }

    /// Merges the next few partitions that are due, so that no one call takes long.
    pub fn merge_backlog(&self, spec: &Spec) -> Result<()> {
        let Some(partitions) = self.partitions.get() else { return Ok(()) };
        for _ in 0..16 {
            let mut partition = partitions[self.cursor.fetch_add(1, Ordering::Relaxed) % COUNT].lock();
            if partition.backlog_bytes > BACKLOG_BYTES.max(2 * partition.table_bytes) {
                let table = std::mem::take(&mut *partition).merged(spec)?;
                (partition.table_bytes, partition.table) = (table.byte_size(), Some(table));
            }
        }
        Ok(())
    }

    /// All groups of one partition, or `None` past the last.
    pub fn finish(&self, index: usize, spec: &Spec) -> Result<Option<GroupTable>> {
        let partition = self.partitions.get().and_then(|partitions| partitions.get(index));
        partition.map(|partition| std::mem::take(&mut *partition.lock()).merged(spec)).transpose()
    }
}

impl Partition {
    fn merged(self, spec: &Spec) -> Result<GroupTable> {
        let keys: usize = self.backlog.iter().map(|(_, range)| range.len()).sum();
        let mut table = self.table.unwrap_or_else(|| GroupTable::with_capacity(spec, keys.min(super::LANE_GROUPS)));
        for (run, range) in self.backlog {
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

/// The rows in order of their partition, and where each partition's rows end.
fn counting_sort(partitions: &[u8]) -> (Vec<u32>, [usize; COUNT]) {
    let mut next = [0; COUNT];
    partitions.iter().for_each(|&partition| next[usize::from(partition)] += 1);
    let mut total = 0;
    next.iter_mut().for_each(|count| total += std::mem::replace(count, total));
    let mut positions = vec![0; partitions.len()];
    for (row, &partition) in partitions.iter().enumerate() {
        positions[next[usize::from(partition)]] = row as u32;
        next[usize::from(partition)] += 1;
    }
    (positions, next)
}
