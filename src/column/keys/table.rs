//! The growing table that numbers packed keys.

use super::guesses::Guesses;
use super::packing::{KeyLayout, PackedKeys, hash_number, same_bytes};
use super::slots::Slots;
use crate::kernels::min_max_of;
use crate::simd::prefetch;
use crate::{Native, Primitive, Strings, StringsBuilder};

/// The number of a key that is not in the table.
pub const MISSING: u32 = u32::MAX;

/// Room is made a batch at a time, which keeps the check for it out of the loops.
const BATCH: usize = 1024;

/// Gives each distinct key the next number from zero.
#[derive(Debug)]
pub struct KeyTable {
    slots: Slots,
    keys: Keys,
    /// Takes the place of `slots` for as long as the keys lie close together.
    direct: Option<Direct>,
    /// Is asked before `slots`, while the keys are few and the rows many.
    guesses: Option<Guesses>,
    /// Whether few keys of the last batch were new.
    are_most_known: bool,
    /// How many keys are expected in all.
    expected: usize,
}

/// The distinct keys, by number.
#[derive(Debug)]
enum Keys {
    Words64(Vec<u64>),
    Words128(Vec<u128>),
    Strings(StringsBuilder, Vec<u64>),
}

impl KeyTable {
    pub fn new(layout: &KeyLayout) -> Self {
        let (keys, direct) = match layout.word() {
            Some(Primitive::UInt64) => (Keys::Words64(Vec::new()), Some(Direct::default())),
            Some(_) => (Keys::Words128(Vec::new()), None),
            None => (Keys::Strings(StringsBuilder::default(), Vec::new()), None),
        };
        Self { slots: Slots::for_keys(0), keys, direct, guesses: None, are_most_known: false, expected: 0 }
    }

    pub fn len(&self) -> usize {
        match &self.keys {
            Keys::Words64(keys) => keys.len(),
            Keys::Words128(keys) => keys.len(),
            Keys::Strings(keys, _) => keys.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn byte_size(&self) -> usize {
        let keys = match &self.keys {
            Keys::Words64(keys) => size_of_val(&keys[..]),
            Keys::Words128(keys) => size_of_val(&keys[..]),
            Keys::Strings(keys, hashes) => keys.byte_size() + size_of_val(&hashes[..]),
        };
        let direct = self.direct.as_ref().map_or(0, |direct| size_of_val(&direct.numbers[..]));
        keys + self.slots.byte_size() + direct + self.guesses.as_ref().map_or(0, Guesses::byte_size)
    }

    /// Makes room for this many keys in all, which saves growing step by step.
    pub fn reserve(&mut self, count: usize) {
        self.expected = count;
        match &mut self.keys {
            Keys::Words64(keys) => keys.reserve(count),
            Keys::Words128(keys) => keys.reserve(count),
            Keys::Strings(_, hashes) => hashes.reserve(count),
        }
    }

    /// The number of each key, adding those that are new.
    pub fn insert(&mut self, packed: &PackedKeys) -> Vec<u32> {
        let mut numbers = vec![0; packed.len()];
        if let (Some(direct), Keys::Words64(keys)) = (&mut self.direct, &mut self.keys) {
            if direct.cover(packed.keys.values(), self.expected.max(keys.len() + packed.len())) {
                direct.insert(keys, packed.keys.values(), &mut numbers);
                return numbers;
            }
            self.direct = None;
            self.slots.reserve(self.expected.max(keys.len()));
            let known = std::mem::replace(keys, Vec::with_capacity(keys.capacity()));
            known.chunks(BATCH).for_each(|known| insert_words(&self.slots, keys, known, &mut [0; BATCH]));
        }
        for (start, numbers) in (0..).step_by(BATCH).zip(numbers.chunks_mut(BATCH)) {
            let known = self.len();
            self.slots.reserve(self.expected.max(known + numbers.len()));
            if self.len() > Guesses::MAX_KEYS {
                self.guesses = None;
            } else if start >= Guesses::MIN_ROWS && self.len() < start / 2 && packed.keys.primitive().is_some() {
                self.guesses.get_or_insert_with(Guesses::new);
            }
            let slots = &self.slots;
            let guesses = self.guesses.as_mut();
            let rows = start..start + numbers.len();
            let checks_first = self.are_most_known && guesses.is_none();
            match &mut self.keys {
                Keys::Words64(keys) if checks_first => insert_few(slots, keys, &packed.keys.values()[rows], numbers),
                Keys::Words128(keys) if checks_first => insert_few(slots, keys, &packed.keys.values()[rows], numbers),
                Keys::Words64(keys) => insert_guessing(slots, guesses, keys, &packed.keys.values()[rows], numbers),
                Keys::Words128(keys) => insert_guessing(slots, guesses, keys, &packed.keys.values()[rows], numbers),
                Keys::Strings(keys, hashes) => {
                    let strings = packed.keys.as_strings();
                    let new_hashes = &packed.string_hashes[rows];
                    slots.for_each(new_hashes, |index, hash| {
                        slots.upcoming(new_hashes, index).into_iter().for_each(|known| prefetch(keys.views(), known));
                        let found = slots.probe(hash, |known| same_string(keys, known, strings, start + index));
                        numbers[index] = found.unwrap_or_else(|slot| {
                            keys.push_row(strings, start + index);
                            hashes.push(hash);
                            slots.fill(slot, hash, keys.len() - 1)
                        });
                    });
                }
            }
            self.are_most_known = self.len() - known < numbers.len() / 8;
        }
        numbers
    }

    /// The number of each key, or [`MISSING`].
    pub fn find(&self, packed: &PackedKeys) -> Vec<u32> {
        if let Some(direct) = &self.direct {
            return packed.keys.values().iter().map(|&key| direct.find(key)).collect();
        }
        let is_key = |known: usize, row: usize| match &self.keys {
            Keys::Words64(keys) => keys[known] == packed.keys.values()[row],
            Keys::Words128(keys) => keys[known] == packed.keys.values()[row],
            Keys::Strings(keys, _) => same_string(keys, known, packed.keys.as_strings(), row),
        };
        let mut numbers = vec![0; packed.len()];
        self.slots.for_each(&packed.hashes(), |row, hash| {
            numbers[row] = self.slots.probe(hash, |known| is_key(known, row)).unwrap_or(MISSING);
        });
        numbers
    }

    /// The distinct keys, by number.
    pub fn into_keys(self) -> PackedKeys {
        let (keys, hashes) = match self.keys {
            Keys::Words64(keys) => (keys.into(), Vec::new()),
            Keys::Words128(keys) => (keys.into(), Vec::new()),
            Keys::Strings(keys, hashes) => (keys.finish().into(), hashes),
        };
        PackedKeys { keys, string_hashes: hashes.into() }
    }
}

/// Like [`insert_words`], but probes only for the keys whose numbers were not guessed.
fn insert_guessing<W: Native + Into<u128>>(
    slots: &Slots,
    guesses: Option<&mut Guesses>,
    keys: &mut Vec<W>,
    new: &[W],
    numbers: &mut [u32],
) {
    let Some(guesses) = guesses else { return insert_words(slots, keys, new, numbers) };
    guesses.guess(new, numbers);
    for row in mend_guesses(slots, keys, new, numbers) {
        guesses.learn(new[row as usize].into(), numbers[row as usize]);
    }
}

/// Like [`insert_words`], and quicker where few keys are new.
fn insert_few<W: Native + Into<u128>>(slots: &Slots, keys: &mut Vec<W>, new: &[W], numbers: &mut [u32]) {
    let hashes = Vec::from_iter(new.iter().map(|&key| hash_number(key.into())));
    numbers.iter_mut().zip(hashes).for_each(|(number, hash)| *number = slots.guess(hash));
    mend_guesses(slots, keys, new, numbers);
}

/// Checks guessed `numbers` against the keys, and probes for those that are wrong. Gives their rows.
fn mend_guesses<W: Native + Into<u128>>(slots: &Slots, keys: &mut Vec<W>, new: &[W], numbers: &mut [u32]) -> Vec<u32> {
    let mut wrong = vec![0; new.len()];
    let mut count = 0;
    let known = if keys.is_empty() { &[W::default()] } else { &keys[..] };
    for ((&key, &number), row) in new.iter().zip(&*numbers).zip(0..) {
        let number = number as usize;
        wrong[count] = row;
        count += usize::from((known[number.min(known.len() - 1)] != key) | (number >= keys.len()));
    }
    wrong.truncate(count);
    let missed = Vec::from_iter(wrong.iter().map(|&row| new[row as usize]));
    let mut found = vec![0; missed.len()];
    insert_words(slots, keys, &missed, &mut found);
    wrong.iter().zip(found).for_each(|(&row, number)| numbers[row as usize] = number);
    wrong
}

/// At most a batch of keys.
fn insert_words<W: Native + Into<u128>>(slots: &Slots, keys: &mut Vec<W>, new: &[W], numbers: &mut [u32]) {
    let hashes = Vec::from_iter(new.iter().map(|&key| hash_number(key.into())));
    slots.for_each(&hashes, |index, hash| {
        slots.upcoming(&hashes, index).into_iter().for_each(|known| prefetch(keys, known));
        let key = new[index];
        numbers[index] = slots.probe(hash, |known| keys[known] == key).unwrap_or_else(|slot| {
            keys.push(key);
            slots.fill(slot, hash, keys.len() - 1)
        });
    });
}

#[inline(always)]
fn same_string(keys: &StringsBuilder, known: usize, strings: &Strings, row: usize) -> bool {
    let view = strings.views()[row];
    if Strings::view_len(view) <= Strings::INLINE {
        keys.views()[known] == view
    } else {
        same_bytes(keys.get(known), strings.get(row))
    }
}

/// An array with a place for every key of a range, which holds the key's number plus one.
#[derive(Debug, Default)]
struct Direct {
    first: u64,
    numbers: Vec<u32>,
}

impl Direct {
    /// Up to this many places for each key, clearing the array costs less than hashing saves.
    const MAX_PLACES_PER_KEY: u64 = 16;
    const MAX_PLACES: u64 = 1 << 22;

    /// Extends the range to include `new`, unless it would then be too sparse for `count` keys.
    fn cover(&mut self, new: &[u64], count: usize) -> bool {
        let Some((mut first, mut last)) = min_max_of(new) else { return true };
        let places = self.numbers.len() as u64;
        if places > 0 {
            (first, last) = (first.min(self.first), last.max(self.first + (places - 1)));
        }
        if last - first < places {
            return true;
        }
        if last - first >= Self::MAX_PLACES.min(Self::MAX_PLACES_PER_KEY * count as u64) {
            return false;
        }
        if places > 0 && first < self.first {
            // A margin keeps falling keys from moving the array over and over.
            first = first.saturating_sub(places / 4);
            self.numbers.splice(0..0, std::iter::repeat_n(0, (self.first - first) as usize));
        }
        self.numbers.resize((last - first) as usize + 1, 0);
        self.first = first;
        true
    }

    fn insert(&mut self, keys: &mut Vec<u64>, new: &[u64], numbers: &mut [u32]) {
        let first = self.first;
        let places = &mut self.numbers[..];
        for (&key, number) in new.iter().zip(numbers) {
            let place = &mut places[(key - first) as usize];
            if *place == 0 {
                keys.push(key);
                *place = keys.len() as u32;
            }
            *number = *place - 1;
        }
    }

    fn find(&self, key: u64) -> u32 {
        self.numbers.get(key.wrapping_sub(self.first) as usize).map_or(MISSING, |place| place.wrapping_sub(1))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::DataType;

    #[test]
    fn guesses_change_no_number() {
        let mut random = fastrand::Rng::with_seed(1);
        let layout = KeyLayout::new(&[DataType::UINT64]);
        let mut table = KeyTable::new(&layout);
        let mut expected = HashMap::new();
        for (distinct, is_guessing) in [(3, true), (4000, true), (40_000, false)] {
            let keys = Vec::from_iter((0..20_000).map(|_| hash_number(random.u128(..distinct))));
            let numbers = table.insert(&layout.pack(&[keys.clone().into()], keys.len()));
            for (key, number) in keys.into_iter().zip(numbers) {
                let next = expected.len() as u32;
                assert_eq!(number, *expected.entry(key).or_insert(next));
            }
            assert_eq!(table.guesses.is_some(), is_guessing);
        }
    }
}
