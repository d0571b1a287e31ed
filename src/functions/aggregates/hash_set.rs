//! A set of numbers that are already well mixed, for counting distinct values.
//!
//! Unlike a `hashbrown` table, it allocates nothing for a single key, and is quicker once it outgrows the cache, where
//! counting is slowest. Inserting 8 million random keys took 33 ns each here and 42 ns in `hashbrown` 0.17 if they were
//! drawn from 4 million, but 8.4 and 5.8 ns if from 100,000, and 6.5 and 2.2 ns if from 1,000 (the best user CPU time
//! of five runs).

use base::Result;
use column::Native;
use column::binary::{read_varint, write_varint};
use expr::aggregate::State;

/// Open addressing with linear probing. A key's top bits pick its slot, and zero marks an empty one.
#[derive(Clone, Default)]
pub struct HashSet<K> {
    slots: Box<[K]>,
    len: usize,
    /// The first key that is not zero, while there are no slots. Most sets of a large GROUP BY have no other.
    only: K,
    has_zero: bool,
}

impl<K: Native> HashSet<K> {
    pub fn len(&self) -> usize {
        self.len + usize::from(self.has_zero)
    }

    pub fn keys(&self) -> impl Iterator<Item = K> {
        // Whether a slot is filled cannot be foreseen, so a block of them is asked without a branch.
        let stored = self.slots.chunks(64).flat_map(|block| {
            let mut filled = block.iter().rfold(0u64, |filled, &key| filled << 1 | u64::from(key != K::default()));
            std::iter::from_fn(move || {
                let key = *block.get(filled.trailing_zeros() as usize)?;
                filled &= filled - 1;
                Some(key)
            })
        });
        let only = Some(self.only).filter(|&key| key != K::default());
        self.has_zero.then(K::default).into_iter().chain(stored).chain(only)
    }

    #[inline(always)]
    fn home_slot(&self, key: K) -> usize {
        let top = (key.to_i128() as u64) << (64 - 8 * size_of::<K>().min(8));
        (top >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    #[inline(always)]
    pub fn insert(&mut self, key: K) {
        if key == K::default() {
            self.has_zero = true;
        } else if 2 * self.len < self.slots.len() {
            self.place(key);
        } else if self.len == 0 || key == self.only {
            self.only = key;
            self.len = 1;
        } else {
            self.reserve(self.len + 1);
            self.place(key);
        }
    }

    #[inline(always)]
    fn place(&mut self, key: K) {
        let mut slot = self.home_slot(key);
        while self.slots[slot] != key && self.slots[slot] != K::default() {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        self.len += usize::from(self.slots[slot] != key);
        self.slots[slot] = key;
    }

    /// Reading the slots of a batch first lets its cache misses overlap.
    pub fn insert_all(&mut self, keys: &[K]) {
        const CACHED_SLOTS: usize = 1 << 15;
        const BATCH: usize = 32;
        for batch in keys.chunks(BATCH) {
            if self.slots.len() > CACHED_SLOTS {
                std::hint::black_box(batch.iter().filter(|&&key| self.slots[self.home_slot(key)] == key).count());
            }
            batch.iter().for_each(|&key| self.insert(key));
        }
    }

    #[inline(never)]
    fn reserve(&mut self, keys: usize) {
        if keys > 1 && 2 * keys > self.slots.len() {
            let slots = vec![K::default(); (2 * keys).next_power_of_two().max(8)].into();
            let old = std::mem::replace(self, Self { slots, has_zero: self.has_zero, ..Self::default() });
            old.keys().filter(|&key| key != K::default()).for_each(|key| self.place(key));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        // The keys come in the order of their slots, and would pile up in a table that could not hold them all.
        self.reserve(self.len + other.len - usize::from(other.len == 1));
        other.keys().for_each(|key| self.insert(key));
    }

    pub fn retain(&mut self, keep: impl Fn(K) -> bool) {
        let slots = vec![K::default(); self.slots.len()].into();
        let old = std::mem::replace(self, Self { slots, ..Self::default() });
        old.keys().filter(|&key| keep(key)).for_each(|key| self.insert(key));
    }
}

impl<K: Native + State> State for HashSet<K> {
    fn save(&self, out: &mut Vec<u8>) {
        write_varint(self.len() as u64, out);
        self.keys().for_each(|key| key.save(out));
    }

    fn load(input: &mut &[u8]) -> Result<Self> {
        let mut set = Self::default();
        let count = read_varint(input)? as usize;
        set.reserve(count.min(input.len() / size_of::<K>()));
        for _ in 0..count {
            set.insert(K::load(input)?);
        }
        Ok(set)
    }

    fn heap_size(&self) -> usize {
        size_of_val(&*self.slots)
    }
}
