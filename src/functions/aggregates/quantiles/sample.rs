//! A fair sample of a group's values: those that drew the least random priorities. Any two merge into a fair one.

use base::Result;
use base::mixing::mix;
use column::Native;
use expr::aggregate::State;

use super::Sketch;

const SIZE: usize = 8192;

/// If it `IS_DETERMINED`, a value's priority follows from its weight.
#[derive(Clone, Default)]
pub(super) struct Sample<K, const IS_DETERMINED: bool> {
    /// Most groups never fill their sample, so the first keys draw no priorities until there are too many.
    first: Vec<K>,
    /// Each priority with its key.
    entries: Vec<(u64, K)>,
    /// How far below the greatest number a priority must be, since the sample was last cut back.
    margin: u64,
    seen: u64,
}

impl<K: Native + Ord, const IS_DETERMINED: bool> Sample<K, IS_DETERMINED> {
    #[inline(always)]
    fn offer(&mut self, entry: (u64, K)) {
        if entry.0 <= !self.margin {
            self.entries.push(entry);
            if self.entries.len() >= 2 * SIZE {
                self.margin = !self.entries.select_nth_unstable(SIZE).1.0;
                self.entries.truncate(SIZE);
            }
        }
    }

    #[inline(always)]
    fn draw(&mut self, key: K) {
        self.seen = self.seen.wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.offer((mix(self.seen ^ key.to_i128() as u64), key));
    }

    #[cold]
    fn draw_for_first(&mut self) {
        std::mem::take(&mut self.first).into_iter().for_each(|key| self.draw(key));
    }

    pub(super) fn keys(&self) -> Vec<K> {
        let mut entries = self.entries.clone();
        if entries.len() > SIZE {
            entries.select_nth_unstable(SIZE);
        }
        entries.into_iter().take(SIZE).map(|entry| entry.1).chain(self.first.iter().copied()).collect()
    }
}

impl<K: Native + Ord, const IS_DETERMINED: bool> Sketch for Sample<K, IS_DETERMINED> {
    #[inline(always)]
    fn add(&mut self, key: i128, weight: u64) {
        let key = K::from_i128(key);
        if IS_DETERMINED {
            self.offer((mix(weight), key));
        } else if self.entries.is_empty() {
            self.first.push(key);
            if self.first.len() > SIZE {
                self.draw_for_first();
            }
        } else {
            self.draw(key);
        }
    }

    fn merge(&mut self, other: &Self) {
        if !other.entries.is_empty() {
            self.seen = self.seen.wrapping_add(other.seen);
            self.draw_for_first();
            other.entries.iter().for_each(|&entry| self.offer(entry));
        }
        self.add_all(other.first.iter().map(|key| key.to_i128()));
    }
}

/// It is saved with a priority for each key, and with keys of 128 bits.
type Saved = (Vec<(u64, i128)>, (u64, u64));

impl<K: Native + Ord, const IS_DETERMINED: bool> State for Sample<K, IS_DETERMINED> {
    fn save(&self, out: &mut Vec<u8>) {
        let mut whole = self.clone();
        whole.draw_for_first();
        let entries = whole.entries.iter().map(|&(priority, key)| (priority, key.to_i128())).collect();
        Saved::save(&(entries, (whole.margin, whole.seen)), out);
    }

    fn load(input: &mut &[u8]) -> Result<Self> {
        let (entries, (margin, seen)) = Saved::load(input)?;
        let entries = entries.into_iter().map(|(priority, key)| (priority, K::from_i128(key))).collect();
        Ok(Self { first: Vec::new(), entries, margin, seen })
    }

    fn heap_size(&self) -> usize {
        self.first.capacity() * size_of::<K>() + self.entries.capacity() * size_of::<(u64, K)>()
    }
}
