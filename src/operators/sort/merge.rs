//! Merging sorted runs on several lanes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base::Result;
use column::kernels::{RowComparator, sort_permutation};
use column::{Chunk, Column, Sequence};
use pipeline::{ReadProgress, Source};

use super::{Shared, SortKey, sorted};
use crate::CHUNK_ROWS;

/// Every this many rows of a run, one is a candidate for a cut.
const SAMPLE_STEP: usize = 1024;

pub(super) struct Merge {
    runs: Vec<Chunk>,
    /// The run and row at which each piece but the first begins.
    cuts: Vec<(usize, usize)>,
    next: AtomicUsize,
}

impl Merge {
    fn new(runs: Vec<Chunk>, keys: &[SortKey]) -> Self {
        let sampled_rows = |run: &Chunk| Vec::from_iter((0..run.rows as u32).step_by(SAMPLE_STEP));
        let mut cuts = Vec::new();
        if runs.iter().map(|run| run.rows).sum::<usize>() > CHUNK_ROWS {
            let places = Vec::from_iter(
                runs.iter()
                    .enumerate()
                    .flat_map(|(index, run)| sampled_rows(run).into_iter().map(move |row| (index, row as usize))),
            );
            let sample = |key: usize| {
                Column::concat(&Vec::from_iter(runs.iter().map(|run| run.columns[key].take(&sampled_rows(run)))))
            };
            let samples = Vec::from_iter(keys.iter().map(|&(key, _)| sample(key)));
            let order = sort_permutation(
                &Vec::from_iter(samples.iter().zip(keys.iter().map(|key| key.1))),
                places.len(),
                usize::MAX,
            );
            cuts.extend(
                order.into_iter().step_by(CHUNK_ROWS / SAMPLE_STEP).skip(1).map(|sample| places[sample as usize]),
            );
        }
        Self { runs, cuts, next: AtomicUsize::new(0) }
    }

    /// How many rows of a run come before a piece. Ties go to the earlier run, so that many equal keys still
    /// make pieces of the usual size.
    fn rows_before(&self, piece: usize, run: usize, keys: &[SortKey]) -> usize {
        let Some(cut) = piece.checked_sub(1) else { return 0 };
        let Some(&(cut_run, cut_row)) = self.cuts.get(cut) else { return self.runs[run].rows };
        let pairs =
            keys.iter().map(|&(key, order)| (&self.runs[run].columns[key], &self.runs[cut_run].columns[key], order));
        let comparator = RowComparator::new(pairs);
        let (mut low, mut high) = (0, self.runs[run].rows);
        while low < high {
            let row = low.midpoint(high);
            if comparator.compare(row, cut_row).then((run, row).cmp(&(cut_run, cut_row))).is_lt() {
                low = row + 1
            } else {
                high = row
            }
        }
        low
    }
}

pub(super) struct MergeSource(pub Arc<Shared>);

impl Source for MergeSource {
    fn name(&self) -> String {
        "MergingSortedTransform".into()
    }

    fn read(&mut self, _: &mut ReadProgress) -> Result<Option<Chunk>> {
        let Shared { keys, limit, runs, merge, .. } = &*self.0;
        let merge = merge.get_or_init(|| Merge::new(std::mem::take(&mut runs.lock()), keys));
        let piece = merge.next.fetch_add(1, Ordering::Relaxed);
        if piece > merge.cuts.len() || merge.runs.is_empty() {
            return Ok(None);
        }
        let slice = |(index, run): (usize, &Chunk)| {
            run.slice(merge.rows_before(piece, index, keys)..merge.rows_before(piece + 1, index, keys))
        };
        let slices = Vec::from_iter(merge.runs.iter().enumerate().map(slice));
        let rows = if let [only] = &slices[..] { only.clone() } else { sorted(&Chunk::concat(&slices), keys, *limit) };
        Ok(Some(rows.with_sequence(Sequence::whole(piece as u64))))
    }
}
