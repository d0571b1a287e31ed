//! Joining a pair of buckets whose right rows do not fit in memory, and cannot be parted by their keys.
//!
//! The right rows are taken a slice at a time, and all left rows are read again for each slice. A flag for each left
//! row says whether an earlier slice had a match for it. A last round, with no right rows, gives those that never did.

use std::sync::Arc;

use base::Result;
use column::{Chunk, Mask};

use super::probe::{Probe, too_many_matches};
use super::table::JoinTable;
use super::{Matches, Spec};
use crate::spill::{Bucket, SpillFile};

/// A slice's table takes about this part of the budget.
const SLICE_SHARE: usize = 3;

pub(super) struct SlicedJoin {
    spec: Arc<Spec>,
    left: Bucket,
    /// The rows that no slice has had.
    right: Bucket,
    is_matched: Vec<bool>,
    round: Option<Round>,
    has_last_round: bool,
}

/// One pass over the left rows.
struct Round {
    probe: Probe,
    /// Whether rows that have a match are left out.
    skips_matched: bool,
    /// `None` once the probe has been told of the end.
    unread: Option<Bucket>,
    rows_read: usize,
    /// For each row that the probe has, its place among all left rows.
    places: Vec<usize>,
}

impl SlicedJoin {
    pub fn new(spec: Arc<Spec>, left: Bucket, right: Bucket) -> Self {
        let has_last_round = spec.join.kind.left.keeps_unmatched;
        Self { spec, is_matched: vec![false; left.rows()], left, right, round: None, has_last_round }
    }

    /// An empty chunk only hands control back.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let Some(round) = &mut self.round else {
            self.round = self.next_round()?;
            return Ok(self.round.as_ref().map(|_| Chunk::default()));
        };
        if let Some(joined) = round.probe.next_chunk()? {
            return Ok(Some(joined));
        }
        for row in round.probe.take_matched_left() {
            let was_matched = std::mem::replace(&mut self.is_matched[round.places[row as usize]], true);
            if was_matched && self.spec.join.kind.left.matches == Matches::AtMostOne {
                return Err(too_many_matches());
            }
        }
        match round.unread.as_mut().map(Bucket::next_chunk).transpose()? {
            Some(Some(chunk)) => round.begin(&chunk, &self.is_matched),
            Some(None) => {
                round.probe.end();
                round.unread = None;
            }
            None => self.round = None,
        }
        Ok(Some(Chunk::default()))
    }

    fn next_round(&mut self) -> Result<Option<Round>> {
        let is_last = self.right.is_empty();
        if is_last && !std::mem::take(&mut self.has_last_round) {
            return Ok(None);
        }
        let table = JoinTable::load(&self.spec, self.right.take_share(SLICE_SHARE))?;
        let new_probe = if is_last { Probe::new } else { Probe::of_slice };
        Ok(Some(Round {
            probe: new_probe(self.spec.clone(), table),
            skips_matched: is_last || self.spec.join.kind.left.matches == Matches::First,
            unread: Some(self.left.clone()),
            rows_read: 0,
            places: Vec::new(),
        }))
    }
}

impl Round {
    fn begin(&mut self, chunk: &Chunk, is_matched: &[bool]) {
        let first = self.rows_read;
        let is_wanted = Mask::from_fn(chunk.rows, |row| !(self.skips_matched && is_matched[first + row]));
        self.rows_read += chunk.rows;
        self.places = is_wanted.ones().map(|row| first + row).collect();
        self.probe.begin(chunk.filter(&is_wanted));
    }
}

/// For ASOF, where a later slice may have a nearer row. Gives the left rows in batches, each with the right rows that
/// are the nearest to one of them within some slice.
pub(super) fn shortlist(spec: &Arc<Spec>, mut left: Bucket, mut right: Bucket) -> Result<Vec<(Bucket, Bucket)>> {
    // A batch is shortlisted up to a row for each of its own from each slice, and all of those must fit.
    let slices = right.table_bytes().div_ceil(base::memory::limit() / SLICE_SHARE + 1);
    let batches = std::iter::from_fn(|| (!left.is_empty()).then(|| left.take_share(16 * slices)));
    let mut pairs = Vec::from_iter(batches.map(|batch| (batch, Bucket::default())));
    let file = SpillFile::new()?;
    while !right.is_empty() {
        let mut probe = Probe::new(spec.clone(), JoinTable::load(spec, right.take_share(SLICE_SHARE))?);
        for (batch, nearest) in &mut pairs {
            nearest.push(file.write(&probe.nearest_rows(Chunk::concat(&batch.clone().read_all()?)))?);
        }
    }
    Ok(pairs)
}
