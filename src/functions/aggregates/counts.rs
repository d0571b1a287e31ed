//! A state that tells how often each key has occurred.

use std::hash::Hash;

use base::Result;
use expr::aggregate::State;
use hashbrown::HashMap;

/// Most groups of a large aggregation have only a few keys, which a list holds better than a table.
const MAX_LISTED: usize = 8;

/// One of the two is empty.
pub struct Counts<K> {
    few: Vec<(K, u64)>,
    many: HashMap<K, u64>,
}

impl<K> Default for Counts<K> {
    fn default() -> Self {
        Self { few: Vec::new(), many: HashMap::new() }
    }
}

impl<K: Copy + Ord + Hash> Counts<K> {
    #[inline]
    pub fn add(&mut self, key: K, count: u64) {
        let held = match self.few.iter().position(|pair| pair.0 == key) {
            Some(position) => &mut self.few[position].1,
            None if self.many.is_empty() && self.few.len() < MAX_LISTED => return self.few.push((key, count)),
            None => {
                if !self.few.is_empty() {
                    self.many.extend(std::mem::take(&mut self.few));
                }
                self.many.entry(key).or_default()
            }
        };
        *held = held.saturating_add(count);
    }

    pub fn merge(&mut self, other: &Self) {
        other.pairs().for_each(|(key, count)| self.add(key, count));
    }

    pub fn pairs(&self) -> impl Iterator<Item = (K, u64)> {
        self.few.iter().copied().chain(self.many.iter().map(|(&key, &count)| (key, count)))
    }

    pub fn sorted(&self) -> Vec<(K, u64)> {
        let mut counts = Vec::from_iter(self.pairs());
        counts.sort_unstable();
        counts
    }
}

impl<K: Copy + Ord + Hash> FromIterator<(K, u64)> for Counts<K> {
    fn from_iter<I: IntoIterator<Item = (K, u64)>>(pairs: I) -> Self {
        let mut counts = Self::default();
        pairs.into_iter().for_each(|(key, count)| counts.add(key, count));
        counts
    }
}

impl<K: Copy + Ord + Hash + State> State for Counts<K> {
    fn save(&self, out: &mut Vec<u8>) {
        self.sorted().save(out);
    }

    fn load(input: &mut &[u8]) -> Result<Self> {
        Vec::<(K, u64)>::load(input).map(Self::from_iter)
    }

    fn heap_size(&self) -> usize {
        self.few.capacity() * size_of::<(K, u64)>() + self.many.allocation_size()
    }
}
