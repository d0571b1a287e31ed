//! Under a LIMIT with no order, any groups will do. So only the rows of the first few keys need to be aggregated.

use std::sync::{Arc, OnceLock};

use base::Result;
use column::keys::{KeyIndex, KeyLookup};
use column::{Chunk, DataType, Mask};
use expr::RuntimeFilter;
use parking_lot::Mutex;
use pipeline::{Pipe, Transform};

use crate::key_filter::key_filter;
use crate::types_at;

/// Keeps all rows of `count` keys, and no others. `filter` is told the values that those have in their first column.
pub fn first_keys(pipe: Pipe, keys: &[usize], count: usize, filter: Arc<RuntimeFilter>) -> Pipe {
    let (header, types) = (pipe.header().clone(), types_at(pipe.header(), keys));
    let seen = Mutex::new(KeyIndex::new(&types));
    let shared = Arc::new(Shared { keys: keys.to_vec(), types, count, filter, seen, chosen: OnceLock::new() });
    pipe.add_transform(header, |_| Box::new(FirstKeys(shared.clone())))
}

struct Shared {
    keys: Vec<usize>,
    types: Vec<DataType>,
    count: usize,
    filter: Arc<RuntimeFilter>,
    seen: Mutex<KeyIndex>,
    chosen: OnceLock<KeyLookup>,
}

struct FirstKeys(Arc<Shared>);

impl Transform for FirstKeys {
    fn name(&self) -> String {
        "FirstKeysTransform".into()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let Shared { keys, types, count, filter, seen, chosen } = &*self.0;
        let (keys, mut seen) = (chunk.select(keys), seen.lock());
        if let Some(chosen) = chosen.get() {
            drop(seen);
            return Ok(chunk.filter(&chosen.contains(&keys, chunk.rows)));
        }
        let numbers = seen.insert(&keys, chunk.rows);
        if seen.len() >= *count {
            let all = std::mem::replace(&mut *seen, KeyIndex::new(types)).into_columns();
            let first = Vec::from_iter(all.iter().map(|column| column.slice(0..*count)));
            if !types[0].is_nullable() {
                filter.publish(key_filter(&first[0], None, &types[0]));
            }
            chosen.get_or_init(|| KeyLookup::of_rows(types, &first, *count));
        }
        Ok(chunk.filter(&Mask::from_fn(chunk.rows, |row| (numbers[row] as usize) < *count)))
    }
}
