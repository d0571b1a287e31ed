//! DISTINCT, which keeps the first row of each key.
//!
//! Rows come out as they come in. When memory is short, no more keys are remembered: rows with new keys go to disk
//! by hash, and come out at the end, a bucket at a time.

use std::sync::Arc;

use base::{Result, memory};
use column::keys::{KeyIndex, KeyLayout, MISSING};
use column::{Chunk, DataType, Mask};
use pipeline::{Expand, Pipe, Transform};

use crate::spill::{Bucket, HashRows, Scatter};
use crate::types_at;

/// Several lanes each drop their own repeats first, and stop after `limit` rows.
pub fn distinct(mut pipe: Pipe, keys: &[usize], limit: u64) -> Pipe {
    let (header, types) = (pipe.header().clone(), types_at(pipe.header(), keys));
    let seen = || Seen { keys: keys.to_vec(), types: types.clone(), index: KeyIndex::new(&types) };
    if pipe.lanes() > 1 {
        let make = |_| Box::new(Preliminary { seen: Some(seen()), limit, rows_seen: 0 }) as _;
        pipe = pipe.add_transform(header.clone(), make).end_step("Distinct").into_single_lane();
    }
    let make =
        |_| Distinct { seen: seen(), ready: None, scatter: None, current: Bucket::default(), buckets: Vec::new() };
    pipe.add_expand(header, |lane| Box::new(make(lane)))
}

struct Seen {
    keys: Vec<usize>,
    types: Vec<DataType>,
    index: KeyIndex,
}

impl Seen {
    fn keep_new(&mut self, chunk: &Chunk) -> Chunk {
        chunk.filter(&self.index.insert_new(&chunk.select(&self.keys), chunk.rows))
    }

    /// The table must be able to double.
    fn is_too_large(&self) -> bool {
        !memory::has_room(self.index.byte_size()) && memory::exceeds_share(self.index.byte_size(), 16)
    }

    fn hash(&self) -> HashRows {
        let (keys, layout) = (self.keys.clone(), KeyLayout::new(&self.types));
        Arc::new(move |rows| layout.pack(&rows.select(&keys), rows.rows).hashes())
    }
}

struct Preliminary {
    /// `None` once it has given up.
    seen: Option<Seen>,
    limit: u64,
    rows_seen: usize,
}

impl Transform for Preliminary {
    fn name(&self) -> String {
        "DistinctTransform".into()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        // Where most rows are new, a preliminary step would only do the final one's work twice.
        self.seen.take_if(|seen| seen.index.len() > (self.rows_seen / 2).max(1 << 17) || seen.is_too_large());
        self.rows_seen += chunk.rows;
        Ok(self.seen.as_mut().map(|seen| seen.keep_new(&chunk)).unwrap_or(chunk))
    }

    fn is_done(&self) -> bool {
        self.seen.as_ref().is_some_and(|seen| seen.index.len() as u64 >= self.limit)
    }
}

struct Distinct {
    seen: Seen,
    ready: Option<Chunk>,
    scatter: Option<Scatter>,
    /// The bucket that is being read back, and those that wait.
    current: Bucket,
    buckets: Vec<Bucket>,
}

impl Expand for Distinct {
    fn name(&self) -> String {
        "DistinctTransform".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        if let Some(scatter) = &mut self.scatter {
            let numbers = self.seen.index.find(&chunk.select(&self.seen.keys), chunk.rows);
            return scatter.add(chunk.filter(&Mask::from_fn(chunk.rows, |row| numbers[row] == MISSING)));
        }
        self.ready = Some(self.seen.keep_new(&chunk));
        self.scatter = self.seen.is_too_large().then(|| Scatter::new(self.seen.hash())).transpose()?;
        Ok(())
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        if let Some(chunk) = self.current.next_chunk()? {
            return Ok(Some(self.seen.keep_new(&chunk)));
        }
        let Some(bucket) = self.buckets.pop() else { return Ok(self.ready.take()) };
        self.seen.index = KeyIndex::new(&self.seen.types);
        match bucket.needs_dealing(2) {
            true => self.buckets.extend(bucket.deal(&self.seen.hash())?),
            false => self.current = bucket,
        }
        Ok(Some(Chunk::default()))
    }

    fn end_input(&mut self) -> Result<()> {
        self.buckets = self.scatter.take().map_or(Ok(Vec::new()), Scatter::finish)?;
        Ok(())
    }
}
