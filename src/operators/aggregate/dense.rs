//! Distinct keys that are small numbers, as a bit for each. Nothing is hashed, and millions of them fit in the cache.

use base::memory;
use column::keys::PackedKeys;
use column::{Column, Mask, Primitive};

#[derive(Default)]
pub(super) struct DenseKeys {
    words: Vec<u64>,
}

impl DenseKeys {
    /// The bits of larger keys would be too far apart to gain from the cache.
    const MOST: u64 = 1 << 27;
    /// How many words are given out at a time.
    const SLICE: usize = 1 << 10;

    /// Adds all of the keys and returns true, unless some do not suit.
    pub fn insert(&mut self, packed: &PackedKeys) -> bool {
        let Some(keys) = words_of(packed) else { return false };
        let Some((_, greatest @ ..Self::MOST)) = column::kernels::min_max_of(keys) else { return false };
        if memory::exceeds_share(greatest as usize / 8, 64) {
            return false;
        }
        self.words.resize(self.words.len().max(greatest as usize / 64 + 1), 0);
        keys.iter().for_each(|&key| self.words[key as usize / 64] |= 1 << (key % 64));
        true
    }

    pub fn absorb(&mut self, other: Self) {
        self.words.resize(self.words.len().max(other.words.len()), 0);
        self.words.iter_mut().zip(other.words).for_each(|(word, other)| *word |= other);
    }

    /// Those of the keys that are not here.
    pub fn others(&self, packed: PackedKeys) -> PackedKeys {
        let Some(keys) = words_of(&packed).filter(|_| !self.words.is_empty()) else { return packed };
        let is_here = |key: u64| self.words.get(key as usize / 64).is_some_and(|word| word >> (key % 64) & 1 == 1);
        packed.take(&Mask::from_fn(keys.len(), |row| !is_here(keys[row])).positions())
    }

    /// The keys of the slice with this number, or `None` past the last.
    pub fn slice(&self, number: usize) -> Option<PackedKeys> {
        let (words, first) = (self.words.chunks(Self::SLICE).nth(number)?, (64 * Self::SLICE * number) as u64);
        let positions = Mask::from_words(words.to_vec(), 64 * words.len()).positions();
        Some(PackedKeys::new(Column::from_iter(positions.into_iter().map(|position| first + u64::from(position)))))
    }
}

fn words_of(packed: &PackedKeys) -> Option<&[u64]> {
    (packed.keys.primitive() == Some(Primitive::UInt64)).then(|| packed.keys.values())
}
