//! The first phase of an aggregation, on one lane.

use std::sync::Arc;

use base::{Result, memory};
use column::Chunk;
use column::keys::Representatives;
use expr::aggregate::Groups;
use pipeline::Accumulate;

use super::Shared;
use super::dense::DenseKeys;
use super::groups::GroupTable;

/// A table of this many groups is still in the cache.
const CACHED_GROUPS: usize = 1 << 17;
/// One that keeps finding its keys may grow to this many.
const MOST_GROUPS: usize = 1 << 19;
/// With more groups, lanes finish sooner by way of the partitions than by merging their tables.
const FEW_GROUPS: usize = 1 << 15;

pub(super) struct Aggregating {
    shared: Arc<Shared>,
    table: GroupTable,
    dense: DenseKeys,
    lookups: usize,
    /// How many more keys to deal out before the lane's own table is tried again, and how many the time after.
    keys_to_deal: usize,
    next_respite: usize,
}

impl Aggregating {
    pub fn new(shared: Arc<Shared>) -> Self {
        let table = GroupTable::new(&shared.spec, 0);
        Self {
            shared,
            table,
            dense: DenseKeys::default(),
            lookups: 0,
            keys_to_deal: 0,
            next_respite: 16 * CACHED_GROUPS,
        }
    }

    fn flush(&mut self) -> Result<()> {
        let Shared { spec, partitions, .. } = &*self.shared;
        let has_shrunk = 2 * self.table.len() < std::mem::take(&mut self.lookups);
        if !has_shrunk {
            (self.keys_to_deal, self.next_respite) = (self.next_respite, self.next_respite.saturating_mul(2));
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
        let is_large_set = spec.calls.is_empty() && partitions.is_in_use() && spec.layout.is_narrow();
        if is_large_set && self.dense.insert(&spec.layout.pack(&distinct.columns, distinct.rows)) {
            return Ok(());
        }
        if self.keys_to_deal > 0 {
            self.keys_to_deal = self.keys_to_deal.saturating_sub(distinct.rows);
            return partitions.add_rows(spec, &chunk, distinct);
        }
        let (before, lookups) = (self.table.len(), distinct.rows);
        let groups = self.table.groups_of(&spec.layout.pack(&distinct.columns, lookups));
        self.table.states.add(spec, Groups::Each(&distinct.spread(groups)), &chunk)?;
        self.lookups += lookups;
        let most = if 2 * (self.table.len() - before) <= lookups { MOST_GROUPS } else { CACHED_GROUPS };
        let is_full = self.table.len() > most || memory::exceeds_share(self.table.byte_size(), 8 * spec.lanes.max(2));
        if is_full { self.flush() } else { Ok(()) }
    }

    fn do_chore(&mut self) -> Result<bool> {
        self.shared.partitions.tidy(&self.shared.spec)
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        let Shared { spec, partitions, lane_tables, dense, .. } = &*self.shared;
        dense.write().absorb(std::mem::take(&mut self.dense));
        let table = std::mem::replace(&mut self.table, GroupTable::new(spec, 0));
        match partitions.is_in_use() || table.len() > FEW_GROUPS && spec.lanes > 1 {
            true => partitions.add_groups(spec, table.into_list())?,
            false => lane_tables.lock().push(table),
        }
        Ok(None)
    }
}
