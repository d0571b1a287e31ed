//! The limits that a user may set on what an operator holds, such as `max_rows_in_join`.
//!
//! They are checked by a processor of their own beside that operator, so a query without limits pays nothing.

use std::sync::Arc;

use base::settings::{GroupByOverflowMode as Mode, Limited, SizeLimit};
use base::{Code, Result, error};
use column::keys::{KeyIndex, MISSING};
use column::{Chunk, Mask};
use parking_lot::Mutex;
use pipeline::{Pipe, Transform};

use crate::types_at;

/// Counts the distinct `keys` that come before a GROUP BY, a set or a join, and otherwise all rows. As in ClickHouse, the chunk
/// that passes the limit is kept whole.
pub fn size_limit(pipe: Pipe, keys: &[usize], limit: SizeLimit) -> Pipe {
    let header = pipe.header().clone();
    let counts_keys =
        matches!(limit.of, Limited::GroupBy | Limited::Set) || limit.of == Limited::Join && !keys.is_empty();
    let index = counts_keys.then(|| KeyIndex::new(&types_at(&header, keys)));
    let seen = Arc::new(Mutex::new(Seen { index, rows: 0, bytes: 0 }));
    // On one lane, the same rows are cut off each time.
    let pipe = if limit.mode == Mode::Throw { pipe } else { pipe.into_single_lane() };
    pipe.add_transform(header, |_| {
        Box::new(Checking { keys: keys.to_vec(), limit, seen: seen.clone(), is_full: false })
    })
}

/// What has passed on all lanes.
struct Seen {
    index: Option<KeyIndex>,
    rows: u64,
    bytes: u64,
}

struct Checking {
    keys: Vec<usize>,
    limit: SizeLimit,
    seen: Arc<Mutex<Seen>>,
    is_full: bool,
}

impl Checking {
    fn check(&mut self, unit: &str, seen: u64, most: u64) -> Result<()> {
        if most == 0 || seen < most {
            return Ok(());
        }
        let SizeLimit { of, mode, .. } = self.limit;
        if mode != Mode::Throw {
            // An aggregation may have just as many groups as its limit, and still take all their rows.
            self.is_full |= seen > most || of != Limited::GroupBy;
            return Ok(());
        }
        let code = match of {
            _ if seen == most => return Ok(()),
            Limited::GroupBy => Code::TooManyRows,
            Limited::Sort => Code::TooManyRowsOrBytes,
            Limited::Distinct | Limited::Join | Limited::Set => Code::SetSizeLimitExceeded,
        };
        let error = error!(TooManyRows, "there are {seen} {unit} or more, but max_{unit}_{} is {most}", of.suffix());
        Err(error.with_code(code))
    }
}

impl Transform for Checking {
    fn name(&self) -> String {
        "LimitsCheckingTransform".into()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let keys = chunk.select(&self.keys);
        let mut seen = self.seen.lock();
        let (rows, bytes) = match &mut seen.index {
            Some(index) if self.is_full => {
                let numbers = index.find(&keys, chunk.rows);
                return Ok(chunk.filter(&Mask::from_fn(chunk.rows, |row| numbers[row] != MISSING)));
            }
            Some(index) => {
                let new = Chunk::new(keys.clone(), chunk.rows).filter(&index.insert_new(&keys, chunk.rows));
                let held = if self.limit.of == Limited::Join { &chunk } else { &new };
                (new.rows, held.compact().byte_size())
            }
            None => (chunk.rows, if self.limit.bytes > 0 { chunk.compact().byte_size() } else { 0 }),
        };
        seen.rows += rows as u64;
        seen.bytes += bytes as u64;
        let Seen { rows, bytes, .. } = *seen;
        drop(seen);
        self.check("rows", rows, self.limit.rows)?;
        self.check("bytes", bytes, self.limit.bytes)?;
        Ok(chunk)
    }

    fn is_done(&self) -> bool {
        self.is_full && self.limit.mode == Mode::Break
    }
}
