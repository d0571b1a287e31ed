//! Reading columns late, for the few rows that a query has kept.

use std::sync::Arc;

use base::Result;
use column::{Chunk, Mask};

use super::ahead::Ahead;
use super::filters::{ROW_BITS, SegmentReader};
use crate::Fragment;

/// The rows with the given [row ids](crate::ScanRequest::ROW_ID), in that order.
pub fn fetch(fragments: &[Arc<dyn Fragment>], row_ids: &[u64], columns: &[usize]) -> Result<Chunk> {
    let mut sorted = row_ids.to_vec();
    sorted.sort_unstable();
    sorted.dedup();
    let row = |id: u64| (id % (1 << ROW_BITS)) as usize;
    let place = |id: u64| {
        let position = (id >> ROW_BITS) as usize;
        let granule = fragments[position].granule_starts().partition_point(|&start| start <= row(id)) - 1;
        (position, fragments[position].segment_starts().partition_point(|&start| start <= granule) - 1)
    };
    let runs = Vec::from_iter(sorted.chunk_by(|&left, &right| place(left) == place(right)));
    let mut ahead = Ahead::default();
    let mut chunks = Vec::new();
    for (number, ids) in runs.iter().enumerate() {
        let _fetched = ahead.take(number, runs.len(), |later| {
            let (position, segment) = place(runs[later][0]);
            fragments[position].prefetch(segment, columns)
        });
        let (position, segment) = place(ids[0]);
        let rows = row(ids[0])..row(ids[ids.len() - 1]) + 1;
        let selection = Mask::from_positions(rows.len(), ids.iter().map(|&id| row(id) - rows.start));
        let mut reader = SegmentReader::new(fragments, position, segment);
        let read = |&column: &usize| Ok(reader.read_column(column, rows.clone(), Some(&selection))?.compact());
        chunks.push(Chunk::new(columns.iter().map(read).collect::<Result<_>>()?, ids.len()));
    }
    let positions = Vec::from_iter(row_ids.iter().map(|id| sorted.partition_point(|known| known < id) as u32));
    Ok(Chunk::concat(&chunks).take(&positions))
}
