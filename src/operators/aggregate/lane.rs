//! The first phase of an aggregation, on one lane.

use std::sync::Arc;

use base::Result;
use base::memory::Share;
use column::Chunk;
use column::keys::Representatives;
use expr::aggregate::Groups;
use pipeline::Accumulate;

use super::Shared;
use super::bitmap::KeyBitmap;
use super::groups::GroupTable;

/// A table of this many groups is still in the cache.
const CACHED_GROUPS: usize = 1 << 17;
/// A table in which at least half of the lookups find their key may grow to this many.
const MAX_GROUPS: usize = 1 << 19;
/// With more groups, lanes finish sooner by way of the partitions than by merging their tables.
const FEW_GROUPS: usize = 1 << 15;
/// For how many rows a table that did not reduce its input is bypassed the first time.
const FIRST_BYPASS_ROWS: usize = 16 * CACHED_GROUPS;

pub(super) struct Aggregating {
    shared: Arc<Shared>,
    table: GroupTable,
    bitmap: KeyBitmap,
    /// How many keys have been looked up in `table`.
    lookups: usize,
    /// How many more rows go straight to the partitions before the lane's own table is tried again.
    rows_to_bypass: usize,
    /// How long the next bypass will be.
    next_bypass: usize,
}

impl Aggregating {
    pub fn new(shared: Arc<Shared>) -> Self {
        let table = GroupTable::new(&shared.spec, 0);
        Self {
            shared,
            table,
            bitmap: KeyBitmap::default(),
            lookups: 0,
            rows_to_bypass: 0,
            next_bypass: FIRST_BYPASS_ROWS,
        }
    }

    /// Scatters the table's groups to the partitions, and starts a new table.
    fn flush(&mut self) -> Result<()> {
        let Shared { spec, partitions, .. } = &*self.shared;
        let has_shrunk = 2 * self.table.len() < std::mem::take(&mut self.lookups);
        // Most keys were new, so pre-aggregating only costs time. Bypass it for a while, twice as long each time.
        if !has_shrunk {
            self.rows_to_bypass = self.next_bypass;
            self.next_bypass = self.next_bypass.saturating_mul(2);
        }
        let fresh = GroupTable::new(spec, if has_shrunk { self.table.len() } else { 0 });
        partitions.add_groups(spec, std::mem::replace(&mut self.table, fresh).into_list())
    }
}

impl Accumulate for Aggregating {
    fn name(&self) -> String {
        "AggregatingTransform".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let Shared { spec, partitions, .. } = &*self.shared;
        if spec.keys.is_empty() {
            return self.table.states.add(spec, Groups::One(0), &chunk);
        }
        let distinct = Representatives::find(&chunk.select(&spec.keys), chunk.rows);
        // Without aggregates only the set of keys is wanted, and a bitmap holds many small integers best.
        let is_large_set = spec.calls.is_empty() && partitions.is_in_use() && spec.layout.is_narrow();
        if is_large_set && self.bitmap.insert(&spec.layout.pack(&distinct.columns, distinct.rows)) {
            return Ok(());
        }
        if self.rows_to_bypass > 0 {
            self.rows_to_bypass = self.rows_to_bypass.saturating_sub(distinct.rows);
            return partitions.add_rows(spec, &chunk, distinct);
        }
        let groups_before = self.table.len();
        let lookups = distinct.rows;
        let groups = self.table.groups_of(&spec.layout.pack(&distinct.columns, lookups));
        self.table.states.add(spec, Groups::Each(&distinct.spread(groups)), &chunk)?;
        self.lookups += lookups;
        let new_groups = self.table.len() - groups_before;
        let max_groups = if 2 * new_groups <= lookups { MAX_GROUPS } else { CACHED_GROUPS };
        let share = Share::PRE_AGGREGATION.divided_among(spec.lanes.max(2));
        let is_full = self.table.len() > max_groups || share.is_exceeded_by(self.table.byte_size());
        if is_full { self.flush() } else { Ok(()) }
    }

    fn reclaim_memory(&mut self) -> Result<bool> {
        self.shared.partitions.spill_or_merge(&self.shared.spec)
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        let Shared { spec, partitions, lane_tables, bitmap, .. } = &*self.shared;
        bitmap.write().absorb(std::mem::take(&mut self.bitmap));
        let table = std::mem::replace(&mut self.table, GroupTable::new(spec, 0));
        match partitions.is_in_use() || table.len() > FEW_GROUPS && spec.lanes > 1 {
            true => partitions.add_groups(spec, table.into_list())?,
            false => lane_tables.lock().push(table),
        }
        Ok(None)
    }
}
