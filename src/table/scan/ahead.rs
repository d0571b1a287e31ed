//! Fetching the segments of remote fragments before their turn.

use std::collections::HashMap;

use base::memory::Share;
use formats::Prefetched;

const MAX_SEGMENTS: usize = 48;
const MAX_BYTES: usize = 192 << 20;

/// Segments go by their number in the order of reading.
#[derive(Default)]
pub(super) struct Ahead {
    /// The first that has not been asked for.
    next: usize,
    waiting: HashMap<usize, Prefetched>,
    waiting_bytes: u64,
}

impl Ahead {
    /// Gives a segment's bytes, and asks for as many of those before `end` as there is room for.
    pub fn take(
        &mut self,
        number: usize,
        end: usize,
        prefetch: impl Fn(usize) -> Option<Prefetched>,
    ) -> Option<Prefetched> {
        let max_bytes = Share::PREFETCHED.cap(MAX_BYTES) as u64;
        while self.next <= number
            || self.next < end && self.waiting.len() < MAX_SEGMENTS && self.waiting_bytes < max_bytes
        {
            let fetched = prefetch(self.next)?;
            self.waiting_bytes += fetched.bytes();
            self.waiting.insert(self.next, fetched);
            self.next += 1;
        }
        self.waiting.remove(&number).inspect(|fetched| self.waiting_bytes -= fetched.bytes())
    }
}
