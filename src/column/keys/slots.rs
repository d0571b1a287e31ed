//! Open addressing with linear probing, which the growing table and the shared one have in common.
//!
//! An empty slot is zero. A filled one has the high half of a hash in its upper 32 bits, and the key's number plus one
//! in the lower. The hash's top bits pick the slot, so a table grows without looking at a key, and the other bits avoid
//! nearly every comparison of unequal keys.
//!
//! Unlike `hashbrown`, this can prefetch the slots of a batch, and several threads can fill it at once. That pays for
//! strings and for large tables, where a query's time goes; `hashbrown` is quicker for integers that fit the cache.
//! These are the nanoseconds for a row, here and with `hashbrown` 0.17, over 8 million random rows in chunks of 8,192,
//! as the best user CPU time of at least three runs:
//!
//! | Distinct keys                | 1,000     | 100,000   | 4 million  |
//! |------------------------------|-----------|-----------|------------|
//! | Grouping strings of 28 bytes | 23 / 19   | 98 / 209  | 172 / 352  |
//! | Grouping integers            | 4.8 / 3.3 | 11 / 8.0  | 51 / 51    |
//! | Probing for integers         | 5.0 / 2.8 | 8.2 / 6.5 | 39 / 45    |

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::simd::prefetch;

const HASH_HALF: u64 = !0 << 32;

/// A table of up to this many slots stays in the cache, and gains nothing from prefetching.
const CACHED_SLOTS: usize = 1 << 15;
/// How many keys ahead a slot is fetched.
const LOOKAHEAD: usize = 16;

#[derive(Debug)]
pub(super) struct Slots {
    slots: Vec<AtomicU64>,
    shift: u32,
}

impl Slots {
    pub fn for_keys(keys: usize) -> Self {
        let count = Self::needed(keys).next_power_of_two();
        Self { slots: (0..count).map(|_| AtomicU64::new(0)).collect(), shift: 64 - count.ilog2() }
    }

    /// A small table is kept sparser, since a collision costs more than its memory does.
    fn needed(keys: usize) -> usize {
        const MAX_SPARSE_SLOTS: usize = 1 << 16;
        (2 * keys).max((4 * keys).clamp(2, MAX_SPARSE_SLOTS))
    }

    pub fn byte_size(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    pub fn reserve(&mut self, keys: usize) {
        if Self::needed(keys) > self.slots.len() {
            let old = std::mem::replace(self, Self::for_keys(keys));
            for entry in old.slots.into_iter().map(AtomicU64::into_inner).filter(|&entry| entry != 0) {
                if let Err(slot) = self.probe(entry, |_| false) {
                    self.slots[slot].store(entry, Relaxed);
                }
            }
        }
    }

    /// Calls `visit` with each position and hash, while the slots of later ones are on their way from memory.
    #[inline(always)]
    pub fn for_each(&self, hashes: &[u64], mut visit: impl FnMut(usize, u64)) {
        let is_large = self.slots.len() > CACHED_SLOTS;
        for (index, &hash) in hashes.iter().enumerate() {
            if is_large && let Some(later) = hashes.get(index + LOOKAHEAD) {
                prefetch(&self.slots, (later >> self.shift) as usize);
            }
            visit(index, hash);
        }
    }

    /// The number that a later hash is likely to find, so that its key can be fetched too. Its slot has arrived by now.
    #[inline(always)]
    pub fn upcoming(&self, hashes: &[u64], index: usize) -> Option<usize> {
        let later = hashes.get(index + LOOKAHEAD / 2).filter(|_| self.slots.len() > CACHED_SLOTS)?;
        Some((self.slots[(later >> self.shift) as usize].load(Relaxed) as u32).saturating_sub(1) as usize)
    }

    /// The number that a hash most likely has: that of its own slot, or else of the next. It does not branch, so the
    /// loads of many guesses overlap.
    #[inline(always)]
    pub fn guess(&self, hash: u64) -> u32 {
        let slot = (hash >> self.shift) as usize;
        let [own, next] = [slot, (slot + 1) & (self.slots.len() - 1)].map(|slot| self.slots[slot].load(Relaxed));
        (std::hint::select_unpredictable((own ^ hash) & HASH_HALF == 0, own, next) as u32).wrapping_sub(1)
    }

    /// The number of the key with this hash that `is_key` accepts, or else the empty slot where it belongs.
    #[inline(always)]
    pub fn probe(&self, hash: u64, is_key: impl Fn(usize) -> bool) -> Result<u32, usize> {
        let mut slot = (hash >> self.shift) as usize;
        loop {
            let entry = self.slots[slot].load(Relaxed);
            if entry == 0 {
                return Err(slot);
            }
            let number = (entry as u32).wrapping_sub(1);
            if (entry ^ hash) & HASH_HALF == 0 && is_key(number as usize) {
                return Ok(number);
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
    }

    /// For a table that only one thread writes to.
    #[inline(always)]
    pub fn fill(&self, slot: usize, hash: u64, number: usize) -> u32 {
        self.slots[slot].store(entry(hash, number), Relaxed);
        number as u32
    }

    /// False if another thread was first.
    #[inline(always)]
    pub fn claim(&self, slot: usize, hash: u64, number: usize) -> bool {
        self.slots[slot].compare_exchange(0, entry(hash, number), Relaxed, Relaxed).is_ok()
    }
}

#[inline(always)]
fn entry(hash: u64, number: usize) -> u64 {
    hash & HASH_HALF | (number as u64 + 1)
}
