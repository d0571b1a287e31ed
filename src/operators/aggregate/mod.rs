//! GROUP BY, hash-partitioned so that every table is small and all cores finish it.
//!
//! ```text
//! lane ─▶ own table ── full ──▶ ┌ partition 0   ┐ ─▶ any lane merges a whole
//! lane ─▶ own table ── full ──▶ │ ...           │    partition, and gives its groups
//!    └──── does not shrink ───▶ └ partition 255 ┘
//! ```
//!
//! Each lane aggregates into a table that stays in the cache. When that is full, its groups are dealt to shared
//! partitions by hash and it starts afresh. If it had barely fewer groups than rows, the lane deals out rows as they
//! come for a while. With few groups none of this happens, and the lanes' tables are simply merged. When memory
//! is short, the partitions go to disk, and are read back one at a time.

mod first_keys;
mod groups;
mod partitions;
mod totals;

use std::sync::Arc;

use base::{Result, memory};
use column::keys::{KeyLayout, Representatives};
use column::{Chunk, Header};
use expr::Aggregate;
pub use first_keys::first_keys;
use groups::GroupTable;
use parking_lot::Mutex;
use partitions::Partitions;
use pipeline::{Accumulate, Pipe, ReadProgress, Source};
pub use totals::Totals;

use crate::{CHUNK_ROWS, types_at};

/// The most groups in a lane's own table.
const LANE_GROUPS: usize = 1 << 17;

/// An aggregate function, and the positions of its arguments.
#[derive(Clone)]
pub struct AggregateCall {
    pub function: Aggregate,
    pub arguments: Vec<usize>,
}

/// Gives the keys and then the aggregates, on `lanes` lanes. Without keys there is exactly one row.
pub fn aggregate(
    mut pipe: Pipe,
    header: Header,
    keys: Vec<usize>,
    calls: Vec<AggregateCall>,
    totals: Option<Totals>,
    lanes: usize,
) -> Pipe {
    let lanes = if keys.is_empty() || totals.is_some() { 1 } else { lanes.min(pipe.lanes()) };
    if pipe.is_ordered() && calls.iter().any(|call| call.function.is_order_sensitive) {
        pipe = pipe.into_single_lane();
    }
    let spec = Spec { layout: KeyLayout::new(&types_at(pipe.header(), &keys)), keys, calls, lanes };
    let shared = Arc::new(Shared { spec, partitions: Partitions::default(), lane_tables: Mutex::default() });
    let consume = |_| {
        Box::new(Aggregating {
            table: GroupTable::new(&shared.spec),
            shared: shared.clone(),
            rows_in_table: 0,
            rows_to_deal: 0,
        }) as _
    };
    let produce = |_| Box::new(Converting { shared: shared.clone(), totals: totals.clone(), ready: Vec::new() }) as _;
    pipe.add_accumulate(header.clone(), consume).resize(lanes).add_gated_sources(header, produce).ordered(false)
}

struct Spec {
    keys: Vec<usize>,
    layout: KeyLayout,
    calls: Vec<AggregateCall>,
    /// How many finish partitions at once.
    lanes: usize,
}

struct Shared {
    spec: Spec,
    partitions: Partitions,
    /// What the lanes held when their input ended.
    lane_tables: Mutex<Vec<GroupTable>>,
}

impl Shared {
    /// A table of groups that no other table has, or `None` when all have been taken.
    fn take_table(&self) -> Result<Option<GroupTable>> {
        let mut lane_tables = self.lane_tables.lock();
        if !self.partitions.is_in_use() {
            let mut tables = lane_tables.drain(..);
            return tables.next().map(|first| tables.try_fold(first, GroupTable::absorb)).transpose();
        }
        lane_tables.drain(..).for_each(|table| self.partitions.add_groups(table));
        drop(lane_tables);
        self.partitions.next_table(&self.spec)
    }
}

/// The first phase, on one lane.
struct Aggregating {
    shared: Arc<Shared>,
    table: GroupTable,
    rows_in_table: usize,
    /// How many more rows to deal out before the lane's own table is tried again.
    rows_to_deal: usize,
}

impl Accumulate for Aggregating {
    fn name(&self) -> String {
        "AggregatingTransform".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let Shared { spec, partitions, .. } = &*self.shared;
        if spec.keys.is_empty() {
            return self.table.add_to_only_group(spec, &chunk);
        }
        if self.rows_to_deal > 0 {
            self.rows_to_deal = self.rows_to_deal.saturating_sub(chunk.rows);
            partitions.add_rows(spec, &chunk);
        } else {
            let distinct = Representatives::find(&chunk.select(&spec.keys), chunk.rows);
            let groups = self.table.groups_of(&spec.layout.pack(&distinct.columns, distinct.rows));
            self.table.add(spec, &distinct.spread(groups), &chunk)?;
            self.rows_in_table += chunk.rows;
        }
        if self.table.len() > LANE_GROUPS || memory::exceeds_share(self.table.byte_size(), 8 * spec.lanes.max(2)) {
            let has_shrunk = 3 * self.table.len() < 2 * std::mem::take(&mut self.rows_in_table);
            self.rows_to_deal = if has_shrunk { 0 } else { 16 * LANE_GROUPS };
            let fresh = GroupTable::with_capacity(spec, if has_shrunk { self.table.len() } else { 0 });
            partitions.add_groups(std::mem::replace(&mut self.table, fresh));
        }
        Ok(())
    }

    fn do_chore(&mut self) -> Result<bool> {
        self.shared.partitions.tidy(&self.shared.spec)
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        let table = std::mem::replace(&mut self.table, GroupTable::new(&self.shared.spec));
        if self.shared.partitions.is_in_use() {
            self.shared.partitions.add_groups(table);
        } else {
            self.shared.lane_tables.lock().push(table);
        }
        Ok(None)
    }
}

/// The second phase, on one lane.
struct Converting {
    shared: Arc<Shared>,
    totals: Option<Totals>,
    /// Finished rows, the next chunk last.
    ready: Vec<Chunk>,
}

impl Source for Converting {
    fn name(&self) -> String {
        "ConvertingAggregatedToChunksTransform".into()
    }

    fn read(&mut self, _: &mut ReadProgress) -> Result<Option<Chunk>> {
        if self.ready.is_empty() {
            let rows = match self.totals.take() {
                Some(totals) => totals.finish_all(&self.shared)?,
                None => match self.shared.take_table()? {
                    Some(table) => table.finish(&self.shared.spec)?.0,
                    None => return Ok(None),
                },
            };
            self.ready = (0..rows.rows)
                .step_by(CHUNK_ROWS)
                .rev()
                .map(|start| rows.slice(start..rows.rows.min(start + CHUNK_ROWS)))
                .collect();
        }
        Ok(Some(self.ready.pop().unwrap_or_default()))
    }
}
