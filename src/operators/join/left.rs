//! The processor of a join's left side. It matches rows as they come or, if the right side was spilled, afterwards.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base::{Result, memory};
use column::Chunk;
use parking_lot::Mutex;
use pipeline::Expand;

use super::Input;
use super::probe::Probe;
use super::right::{RightSide, pool_buckets};
use super::sliced::{SlicedJoin, shortlist};
use super::table::JoinTable;
use crate::spill::{Bucket, Scatter};

pub(super) struct LeftSide {
    /// The last lane to end gives the right rows without a match, or joins the buckets.
    lanes_joining: AtomicUsize,
    buckets: Mutex<Vec<Bucket>>,
}

impl LeftSide {
    pub fn new(lanes: usize) -> Self {
        Self { lanes_joining: AtomicUsize::new(lanes), buckets: Mutex::default() }
    }
}

pub(super) struct Joining {
    left: Arc<LeftSide>,
    right: Arc<RightSide>,
    probe: Option<Probe>,
    scatter: Option<Scatter>,
    /// The left rows of the bucket whose right rows are in `probe`, and the pairs of buckets that wait.
    current: Option<Bucket>,
    pairs: Vec<(Bucket, Bucket)>,
    /// Pairs of buckets that cannot be made any smaller.
    shortlisted: Vec<(Bucket, Bucket)>,
    sliced: Option<SlicedJoin>,
}

impl Joining {
    pub fn new(left: Arc<LeftSide>, right: Arc<RightSide>) -> Self {
        Self {
            left,
            right,
            probe: None,
            scatter: None,
            current: None,
            pairs: Vec::new(),
            shortlisted: Vec::new(),
            sliced: None,
        }
    }

    /// `None` if the right side was spilled.
    fn whole_table(&mut self) -> Option<&mut Probe> {
        let table = self.right.table.get()?;
        Some(self.probe.get_or_insert_with(|| Probe::new(self.right.spec.clone(), table.clone())))
    }

    fn divide_or_begin(&mut self, left: Bucket, right: Bucket) -> Result<()> {
        let spec = &self.right.spec;
        (self.probe, self.sliced) = (None, None);
        if left.is_empty() && !spec.join.kind.right.keeps_unmatched {
            return Ok(());
        }
        if !memory::exceeds_share(right.table_bytes(), 2) {
            return self.begin_pair(left, right);
        }
        if right.needs_dealing(2) && !spec.join.keys.is_empty() {
            let lefts = left.deal_like(&right, &spec.hash(Input::Left))?;
            self.pairs.extend(lefts.into_iter().zip(right.deal(&spec.hash(Input::Right))?));
        } else if spec.join.nearest.is_some() {
            self.shortlisted = shortlist(spec, left, right)?;
        } else {
            self.sliced = Some(SlicedJoin::new(spec.clone(), left, right));
        }
        Ok(())
    }

    fn begin_pair(&mut self, left: Bucket, right: Bucket) -> Result<()> {
        // The last table goes before the next is built.
        self.probe = None;
        self.probe = Some(Probe::new(self.right.spec.clone(), JoinTable::load(&self.right.spec, right)?));
        self.current = Some(left);
        Ok(())
    }
}

impl Expand for Joining {
    fn name(&self) -> String {
        "JoiningTransform".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        if let Some(probe) = self.whole_table() {
            probe.begin(chunk);
            return Ok(());
        }
        match &mut self.scatter {
            Some(scatter) => scatter.add(chunk),
            none => none.insert(Scatter::new(self.right.spec.hash(Input::Left))?).add(chunk),
        }
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        if let Some(probe) = &mut self.probe {
            if let Some(joined) = probe.next_chunk()? {
                return Ok(Some(joined));
            }
            if let Some(mut bucket) = self.current.take() {
                match bucket.next_chunk()? {
                    Some(chunk) => {
                        probe.begin(chunk);
                        self.current = Some(bucket);
                    }
                    None => probe.end(),
                }
                return Ok(Some(Chunk::default()));
            }
        }
        if let Some(joined) = self.sliced.as_mut().map(SlicedJoin::next_chunk).transpose()?.flatten() {
            return Ok(Some(joined));
        }
        if let Some((left, right)) = self.shortlisted.pop() {
            self.begin_pair(left, right)?;
        } else if let Some((left, right)) = self.pairs.pop() {
            self.divide_or_begin(left, right)?;
        } else {
            return Ok(None);
        }
        Ok(Some(Chunk::default()))
    }

    fn end_input(&mut self) -> Result<()> {
        if let Some(buckets) = self.scatter.take().map(Scatter::finish).transpose()? {
            pool_buckets(&mut self.left.buckets.lock(), buckets);
        }
        if self.left.lanes_joining.fetch_sub(1, Ordering::AcqRel) > 1 {
            return Ok(());
        }
        if let Some(probe) = self.whole_table() {
            probe.end();
        }
        let lefts =
            std::mem::take(&mut *self.left.buckets.lock()).into_iter().chain(std::iter::repeat_with(Bucket::default));
        self.pairs = lefts.zip(self.right.take_buckets()).collect();
        Ok(())
    }
}
