//! The hash table that numbers packed keys.

use crate::keys::PackedKeys;
use crate::keys::packing::hash_number;
use crate::{Native, Primitive, Strings, StringsBuilder};

/// The number of a key that is not in the table.
pub const MISSING: u32 = u32::MAX;

/// Gives each distinct key the next number from zero.
#[derive(Clone, Debug)]
pub struct KeyTable {
    slots: Slots,
    keys: Keys,
}

/// The distinct keys, by number.
#[derive(Clone, Debug)]
enum Keys {
    Narrow(Vec<u64>),
    Wide(Vec<u128>),
    Strings(StringsBuilder, Vec<u64>),
}

impl KeyTable {
    pub(super) fn new(word: Option<Primitive>) -> Self {
        let keys = match word {
            Some(Primitive::UInt64) => Keys::Narrow(Vec::new()),
            Some(_) => Keys::Wide(Vec::new()),
            None => Keys::Strings(StringsBuilder::default(), Vec::new()),
        };
        Self { slots: Slots::for_keys(0), keys }
    }

    pub fn len(&self) -> usize {
        match &self.keys {
            Keys::Narrow(keys) => keys.len(),
            Keys::Wide(keys) => keys.len(),
            Keys::Strings(keys, _) => keys.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn byte_size(&self) -> usize {
        8 * self.slots.slots.len()
            + match &self.keys {
                Keys::Narrow(keys) => size_of_val(&keys[..]),
                Keys::Wide(keys) => size_of_val(&keys[..]),
                Keys::Strings(keys, hashes) => keys.byte_size() + size_of_val(&hashes[..]),
            }
    }

    /// Makes room for this many keys in all, which saves growing step by step.
    pub fn reserve(&mut self, keys: usize) {
        self.slots.reserve(keys);
    }

    /// The number of each key, adding those that are new.
    pub fn insert(&mut self, packed: &PackedKeys) -> Vec<u32> {
        let mut numbers = vec![0; packed.len()];
        // Making room a batch at a time keeps the check for it out of the loops.
        for (batch, numbers) in numbers.chunks_mut(BATCH).enumerate() {
            self.slots.reserve(self.len() + numbers.len());
            let start = batch * BATCH;
            match &mut self.keys {
                Keys::Narrow(keys) => insert_words(&mut self.slots, keys, &packed.keys.values()[start..], numbers),
                Keys::Wide(keys) => insert_words(&mut self.slots, keys, &packed.keys.values()[start..], numbers),
                Keys::Strings(keys, hashes) => {
                    let strings = packed.keys.as_strings();
                    for (row, number) in (start..).zip(numbers) {
                        let hash = packed.string_hashes[row];
                        *number = self
                            .slots
                            .probe(hash, |known| same_string(keys, known, strings, row))
                            .unwrap_or_else(|slot| {
                                keys.push_row(strings, row);
                                hashes.push(hash);
                                self.slots.fill(slot, hash, keys.len() - 1)
                            });
                    }
                }
            }
        }
        numbers
    }

    /// The number of each key, or [`MISSING`].
    pub fn find(&self, packed: &PackedKeys) -> Vec<u32> {
        match &self.keys {
            Keys::Narrow(keys) => find_words(&self.slots, keys, packed.keys.values()),
            Keys::Wide(keys) => find_words(&self.slots, keys, packed.keys.values()),
            Keys::Strings(keys, _) => {
                let strings = packed.keys.as_strings();
                let find = |(row, &hash)| self.slots.probe(hash, |known| same_string(keys, known, strings, row));
                packed.string_hashes.iter().enumerate().map(|key| find(key).unwrap_or(MISSING)).collect()
            }
        }
    }

    /// The distinct keys, by number.
    pub fn into_keys(self) -> PackedKeys {
        let (keys, hashes) = match self.keys {
            Keys::Narrow(keys) => (keys.into(), Vec::new()),
            Keys::Wide(keys) => (keys.into(), Vec::new()),
            Keys::Strings(keys, hashes) => (keys.finish().into(), hashes),
        };
        PackedKeys { keys, string_hashes: hashes.into() }
    }
}

const BATCH: usize = 512;

fn insert_words<W: Native + Into<u128>>(slots: &mut Slots, keys: &mut Vec<W>, new: &[W], numbers: &mut [u32]) {
    for (&key, number) in new.iter().zip(numbers) {
        let hash = hash_number(key.into());
        *number = slots.probe(hash, |known| keys[known] == key).unwrap_or_else(|slot| {
            keys.push(key);
            slots.fill(slot, hash, keys.len() - 1)
        });
    }
}

fn find_words<W: Native + Into<u128>>(slots: &Slots, keys: &[W], wanted: &[W]) -> Vec<u32> {
    wanted
        .iter()
        .map(|&key| slots.probe(hash_number(key.into()), |known| keys[known] == key).unwrap_or(MISSING))
        .collect()
}

#[inline(always)]
fn same_string(keys: &StringsBuilder, known: usize, strings: &Strings, row: usize) -> bool {
    let view = strings.views()[row];
    if Strings::view_len(view) <= Strings::INLINE {
        keys.views()[known] == view
    } else {
        keys.get(known) == strings.get(row)
    }
}

/// Open addressing with linear probing. A slot is zero, or the high half of a hash above a key's number plus one.
///
/// The hash's top bits pick the slot, so the table grows without looking at a key, and the rest of the half
/// spares nearly every comparison of unequal keys.
#[derive(Clone, Debug)]
struct Slots {
    slots: Vec<u64>,
    shift: u32,
}

const HASH_HALF: u64 = !0 << 32;

impl Slots {
    fn for_keys(keys: usize) -> Self {
        let count = Self::needed(keys).next_power_of_two();
        Self { slots: vec![0; count], shift: 64 - count.ilog2() }
    }

    /// A small table is kept sparser, since a collision costs more than its memory does.
    fn needed(keys: usize) -> usize {
        (2 * keys).max((4 * keys).clamp(2, 1 << 16))
    }

    fn reserve(&mut self, keys: usize) {
        if Self::needed(keys) > self.slots.len() {
            let old = std::mem::replace(self, Self::for_keys(keys));
            for entry in old.slots.into_iter().filter(|&entry| entry != 0) {
                if let Err(slot) = self.probe(entry, |_| false) {
                    self.slots[slot] = entry;
                }
            }
        }
    }

    /// The number of the key with this hash that `is_key` accepts, or else the empty slot where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u64, is_key: impl Fn(usize) -> bool) -> Result<u32, usize> {
        let mut slot = (hash >> self.shift) as usize;
        loop {
            let entry = self.slots[slot];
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

    #[inline(always)]
    fn fill(&mut self, slot: usize, hash: u64, number: usize) -> u32 {
        self.slots[slot] = hash & HASH_HALF | (number as u64 + 1);
        number as u32
    }
}
