//! A list of all values of a group, in no order.
//!
//! One vector would be copied whenever it grows or is merged, and touching fresh memory is what an exact quantile
//! spends most of its time on. Full runs stay where they are, and a merge shares them.

use std::sync::Arc;

use base::Result;
use column::Native;
use column::binary::write_varint;
use expr::aggregate::State;

use super::Sketch;

const RUN_LENGTH: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Runs<K> {
    full: Vec<Arc<Vec<K>>>,
    growing: Vec<K>,
}

impl<K> Runs<K> {
    pub(super) fn iter(&self) -> impl Iterator<Item = &[K]> + Clone {
        self.full.iter().map(|run| &run[..]).chain([&self.growing[..]])
    }

    #[inline(always)]
    fn room_for(&mut self, count: usize) -> &mut Vec<K> {
        if self.growing.len() + count > RUN_LENGTH {
            self.full.push(Arc::new(std::mem::replace(&mut self.growing, Vec::with_capacity(RUN_LENGTH))));
        }
        &mut self.growing
    }
}

impl<K: Native + State> Sketch for Runs<K> {
    #[inline(always)]
    fn add(&mut self, key: i128, _: u64) {
        self.room_for(1).push(K::from_i128(key));
    }

    #[inline(always)]
    fn add_all(&mut self, keys: impl Iterator<Item = i128>) {
        self.room_for(keys.size_hint().0).extend(keys.map(K::from_i128));
    }

    fn merge(&mut self, other: &Self) {
        self.full.extend_from_slice(&other.full);
        self.room_for(other.growing.len()).extend_from_slice(&other.growing);
    }
}

/// It is saved as one `Vec` of the values.
impl<K: State> State for Runs<K> {
    fn save(&self, out: &mut Vec<u8>) {
        write_varint(self.iter().map(<[K]>::len).sum::<usize>() as u64, out);
        self.iter().flatten().for_each(|key| key.save(out));
    }

    fn load(input: &mut &[u8]) -> Result<Self> {
        Ok(Self { full: Vec::new(), growing: Vec::load(input)? })
    }

    fn heap_size(&self) -> usize {
        self.full.iter().map(|run| run.heap_size()).sum::<usize>() + self.growing.heap_size()
    }
}
