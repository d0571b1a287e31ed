//! DISTINCT and LIMIT BY, which keep the first rows of each key.

use std::ops::Range;

use base::Result;
use column::keys::KeyIndex;
use column::{Chunk, Mask};
use pipeline::{Pipe, Transform};

use crate::types_at;

/// Keeps the first row of each key. Several lanes each drop their own repeats first. Stops after `limit` rows.
pub fn distinct(mut pipe: Pipe, keys: &[usize], limit: u64) -> Pipe {
    let (header, index) = (pipe.header().clone(), KeyIndex::new(&types_at(pipe.header(), keys)));
    let make = |is_preliminary| {
        Box::new(Distinct { keys: keys.to_vec(), index: index.clone(), limit, is_preliminary, rows_seen: 0 })
    };
    if pipe.lanes() > 1 {
        pipe = pipe.add_transform(header.clone(), |_| make(true)).end_step("Distinct").into_single_lane();
    }
    pipe.add_transform(header, |_| make(false))
}

struct Distinct {
    keys: Vec<usize>,
    index: KeyIndex,
    limit: u64,
    is_preliminary: bool,
    rows_seen: usize,
}

impl Transform for Distinct {
    fn name(&self) -> String {
        "DistinctTransform".into()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        // Where most rows are new, a preliminary step would only do the final one's work twice.
        if self.is_preliminary && self.index.len() > (self.rows_seen / 2).max(1 << 17) {
            return Ok(chunk);
        }
        self.rows_seen += chunk.rows;
        Ok(chunk.filter(&self.index.insert_new(&chunk.select(&self.keys), chunk.rows)))
    }

    fn is_done(&self) -> bool {
        self.index.len() as u64 >= self.limit
    }
}

/// Of the rows of each key, keeps those whose place among them is in `places`.
pub fn limit_by(pipe: Pipe, keys: &[usize], places: Range<u64>) -> Pipe {
    let (header, index) = (pipe.header().clone(), KeyIndex::new(&types_at(pipe.header(), keys)));
    let make = |_| {
        Box::new(LimitBy { keys: keys.to_vec(), index: index.clone(), counts: Vec::new(), places: places.clone() }) as _
    };
    pipe.into_single_lane().add_transform(header, make)
}

struct LimitBy {
    keys: Vec<usize>,
    index: KeyIndex,
    counts: Vec<u64>,
    places: Range<u64>,
}

impl Transform for LimitBy {
    fn name(&self) -> String {
        "LimitByTransform".into()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let numbers = self.index.insert(&chunk.select(&self.keys), chunk.rows);
        self.counts.resize(self.index.len(), 0);
        Ok(chunk.filter(&Mask::from_fn(chunk.rows, |row| {
            let count = &mut self.counts[numbers[row] as usize];
            *count += 1;
            self.places.contains(&(*count - 1))
        })))
    }
}
