//! A table of keys that are all known before the first is looked up, as a join's and those of IN are.

use std::ops::Range;

use super::slots::Slots;
use super::{KeyLayout, MISSING, PackedKeys, Representatives};
use crate::kernels::{filter_slice, min_max};
use crate::{Column, DataType, Mask, Native, vectorize, with_one_of};

/// Gives equal rows one number, which is below the number of rows. NULL equals NULL.
pub struct KeyLookup {
    keys: Column,
    form: Form,
}

enum Form {
    /// A key's number is its rank.
    Dense(Bitmap),
    /// A key's number is a row that has it, so keys are never copied.
    Hashed { layout: KeyLayout, packed: PackedKeys, slots: Slots },
}

macro_rules! with_word {
    ($column:expr, $values:ident => $body:expr) => {{
        let column = Column::clone(&$column).into_flat();
        with_one_of!(column.as_numbers().primitive(), T => { let $values = column.values::<T>(); $body };
            UInt8 u8, Int8 i8, UInt16 u16, Int16 i16, UInt32 u32, Int32 i32, UInt64 u64, Int64 i64; otherwise)
    }};
}

impl KeyLookup {
    /// Every row must be [inserted](Self::insert) before anything is looked up.
    pub fn for_rows(types: &[DataType], columns: &[Column], rows: usize) -> Self {
        if let [column] = columns
            && let Some(bitmap) = Bitmap::new(column)
        {
            return Self { keys: column.clone(), form: Form::Dense(bitmap) };
        }
        let layout = KeyLayout::new(types);
        let packed = layout.pack(columns, rows);
        Self { keys: packed.keys.clone(), form: Form::Hashed { layout, packed, slots: Slots::for_keys(rows) } }
    }

    /// A table that is ready for [`contains`](Self::contains).
    pub fn of_rows(types: &[DataType], columns: &[Column], rows: usize) -> Self {
        let lookup = Self::for_rows(types, columns, rows);
        lookup.add(0..rows);
        lookup
    }

    /// Like [`insert`](Self::insert), where the numbers are not wanted.
    pub fn add(&self, rows: Range<usize>) {
        if let Form::Hashed { .. } = self.form {
            self.insert(rows);
        }
    }

    /// Adds some of the rows, and gives their numbers. Several threads may do so at once.
    pub fn insert(&self, rows: Range<usize>) -> Vec<u32> {
        let (packed, slots) = match &self.form {
            Form::Dense(bitmap) => return with_word!(self.keys.slice(rows), keys => bitmap.ranks(keys)),
            Form::Hashed { packed, slots, .. } => (packed, slots),
        };
        let mut numbers = vec![0; rows.len()];
        let hashes = packed.slice(rows.clone()).hashes();
        with_equality!(&self.keys, &self.keys, is_equal => slots.for_each(&hashes, |index, hash| {
            let row = rows.start + index;
            numbers[index] = loop {
                match slots.probe(hash, |known| is_equal(known, row)) {
                    Ok(number) => break number,
                    Err(slot) if slots.claim(slot, hash, row) => break row as u32,
                    Err(_) => {}
                }
            };
        }));
        numbers
    }

    pub fn contains(&self, columns: &[Column], rows: usize) -> Mask {
        match &self.form {
            Form::Dense(bitmap) => with_word!(columns[0], keys => bitmap.contains(keys)),
            Form::Hashed { .. } => self.find(columns, rows).0,
        }
    }

    /// The rows whose key is in the table, and for each of those its number.
    pub fn find(&self, columns: &[Column], rows: usize) -> (Mask, Vec<u32>) {
        let (layout, slots) = match &self.form {
            Form::Hashed { layout, slots, .. } => (layout, slots),
            Form::Dense(bitmap) => {
                let found = self.contains(columns, rows);
                let numbers = with_word!(columns[0].filter(&found), keys => bitmap.ranks(keys));
                return (found, numbers);
            }
        };
        let distinct = Representatives::find(columns, rows);
        let wanted = layout.pack(&distinct.columns, distinct.rows);
        let mut numbers = vec![0; distinct.rows];
        with_equality!(&self.keys, &wanted.keys, is_equal => slots.for_each(&wanted.hashes(), |row, hash| {
            numbers[row] = slots.probe(hash, |known| is_equal(known, row)).unwrap_or(MISSING);
        }));
        let numbers = distinct.spread(numbers);
        let found = vectorize!(simd => Mask::from_values(simd, &numbers, |number| number != MISSING));
        let numbers = if found.all() { numbers } else { filter_slice(&numbers, &found) };
        (found, numbers)
    }
}

/// Evaluates `$body` with a closure that compares a row of one column of packed keys with a row of another.
macro_rules! with_equality {
    ($left:expr, $right:expr, $is_equal:ident => $body:expr) => {
        match $left.primitive() {
            Some(word) => $crate::with_one_of!(word, W => {
                let (lefts, rights) = ($left.values::<W>(), $right.values::<W>());
                let $is_equal = |left: usize, right: usize| lefts[left] == rights[right];
                $body
            }; UInt64 u64, UInt128 u128; otherwise),
            None => {
                let (lefts, rights) = ($left.as_strings(), $right.as_strings());
                let $is_equal = |left: usize, right: usize| match lefts.views()[left] {
                    view if $crate::Strings::view_len(view) <= $crate::Strings::INLINE => view == rights.views()[right],
                    _ => $crate::keys::packing::same_bytes(lefts.get(left), rights.get(right)),
                };
                $body
            }
        }
    };
}
pub(super) use with_equality;

/// A bit for each integer of a range, and before every 32 of them a count of those that are set.
struct Bitmap {
    first: u64,
    /// The last word is empty, and stands for all that lies outside the range.
    words: Vec<u32>,
    set_before: Vec<u32>,
}

impl Bitmap {
    /// This many bits a key take no more memory than a hash table does.
    const MAX_BITS_PER_KEY: i128 = 128;
    /// A bitmap of this many bits stays in the cache, however few are set.
    const CACHED_BITS: i128 = 1 << 23;
    /// But a handful of keys does not repay clearing all of that.
    const MAX_CACHED_BITS_PER_KEY: i128 = 1 << 17;
    const MAX_BITS: i128 = 1 << 31;

    fn new(column: &Column) -> Option<Self> {
        column.primitive().filter(|primitive| !primitive.is_float() && primitive.bytes() <= 8)?;
        let (first, last) = min_max(column).and_then(|(min, max)| min.as_int().zip(max.as_int()))?;
        let rows = column.len() as i128;
        if last - first
            >= (Self::MAX_BITS_PER_KEY * rows)
                .max(Self::CACHED_BITS.min(Self::MAX_CACHED_BITS_PER_KEY * rows))
                .min(Self::MAX_BITS)
        {
            return None;
        }
        let mut words = vec![0u32; (last - first) as usize / 32 + 2];
        let first = first as u64;
        with_word!(column, keys => for key in keys {
            let offset = (key.to_i128() as u64).wrapping_sub(first);
            words[offset as usize / 32] |= 1 << (offset % 32);
        });
        let mut set_before = vec![0; words.len()];
        vectorize!(_ => {
            let mut count = 0;
            for (before, word) in set_before.iter_mut().zip(&words) {
                *before = count;
                count += word.count_ones();
            }
        });
        Some(Self { first, words, set_before })
    }

    fn contains<T: Native>(&self, keys: &[T]) -> Mask {
        let first = self.first;
        // The bitmap's range lies within the keys' type, so a difference that wraps around lands beyond it.
        Mask::from_bitmap(&self.words, keys, move |key| match size_of::<T>() {
            ..=4 => (key.to_i128() as u32).wrapping_sub(first as u32),
            _ => (key.to_i128() as u64).wrapping_sub(first).min(u32::MAX.into()) as u32,
        })
    }

    /// All of the keys are in the bitmap.
    fn ranks<T: Native>(&self, keys: &[T]) -> Vec<u32> {
        let first = self.first;
        let words = &self.words[..];
        let set_before = &self.set_before[..];
        let mut ranks = vec![0; keys.len()];
        vectorize!(_ => {
            for (rank, key) in ranks.iter_mut().zip(keys) {
                let offset = (key.to_i128() as u64).wrapping_sub(first) as usize;
                *rank = set_before[offset / 32] + (words[offset / 32] & ((1 << (offset % 32)) - 1)).count_ones();
            }
        });
        ranks
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::testing::*;

    #[test]
    fn finds_what_a_map_of_values_finds() {
        for_each_seed(|random| {
            let types: Vec<_> = (0..random.usize(1..3)).map(|_| random_type(random)).collect();
            let [members, wanted] = [random.usize(..60), 300]
                .map(|rows| Vec::from_iter(types.iter().map(|data_type| random_column(random, data_type, rows))));
            let key = |columns: &[Column], row| Vec::from_iter(columns.iter().map(|column| column.value(row)));
            let rows = members[0].len();
            let mut expected = HashMap::new();
            let lookup = KeyLookup::for_rows(&types, &members, rows);
            for (row, number) in
                [lookup.insert(0..rows / 2), lookup.insert(rows / 2..rows)].concat().into_iter().enumerate()
            {
                assert_eq!(number, *expected.entry(key(&members, row)).or_insert(number));
            }
            assert_eq!(expected.len(), std::collections::HashSet::<&u32>::from_iter(expected.values()).len());
            let expected = Vec::from_iter((0..300).map(|row| expected.get(&key(&wanted, row)).copied()));
            let found = Mask::from_iter(expected.iter().map(Option::is_some));
            assert_eq!(lookup.contains(&wanted, 300), found);
            assert_eq!(lookup.find(&wanted, 300), (found, expected.into_iter().flatten().collect()), "{types:?}");
        });
    }
}
