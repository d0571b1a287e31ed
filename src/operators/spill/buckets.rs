//! Rows on disk, dealt to buckets by hash so that equal keys can be brought back together.

use std::collections::VecDeque;
use std::sync::Arc;

use base::{Result, memory, watch};
use column::{Chunk, ScalarBuffer};

use super::{Block, SpillFile};
use crate::{CHUNK_ROWS, deal};

/// Gives the hash of each row's key.
pub type HashRows = Arc<dyn Fn(&Chunk) -> ScalarBuffer<u64> + Send + Sync>;

/// Each round of dealing uses this many more bits of the hash, above the lowest eight.
const BITS: u32 = 6;
/// Beyond this, the bits would be those that hash tables use.
const MOST_ROUNDS: u32 = 4;

#[derive(Clone, Default)]
pub struct Bucket {
    blocks: VecDeque<Block>,
    /// How often its rows have been dealt.
    rounds: u32,
}

impl Bucket {
    pub fn push(&mut self, block: Block) {
        self.blocks.push_back(block);
    }

    pub fn append(&mut self, mut other: Self) {
        self.blocks.append(&mut other.blocks);
        self.rounds = other.rounds;
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn rows(&self) -> usize {
        self.blocks.iter().map(|block| block.rows).sum()
    }

    /// About how much memory it takes to build a hash table of its rows.
    pub fn table_bytes(&self) -> usize {
        self.blocks.iter().map(table_bytes).sum()
    }

    /// Whether a hash table of its rows would take more than one `parts`-th of the budget, and dealing may help.
    pub fn needs_dealing(&self, parts: usize) -> bool {
        self.rounds < MOST_ROUNDS && memory::exceeds_share(self.table_bytes(), parts)
    }

    /// Takes as many of the first blocks as make a hash table within one `parts`-th of the budget, and at least one.
    pub fn take_share(&mut self, parts: usize) -> Self {
        let mut bytes = 0;
        let fitting = self.blocks.iter().take_while(|block| {
            bytes += table_bytes(block);
            !memory::exceeds_share(bytes, parts)
        });
        let count = fitting.count().max(1).min(self.blocks.len());
        Self { blocks: self.blocks.drain(..count).collect(), rounds: self.rounds }
    }

    pub fn read_all(mut self) -> Result<Vec<Chunk>> {
        let mut chunks = Vec::new();
        while let Some(chunk) = self.next_chunk()? {
            chunks.push(chunk);
            watch::check()?;
        }
        Ok(chunks)
    }

    /// Takes the next few blocks.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let (mut chunks, mut rows, mut bytes) = (Vec::new(), 0, 0);
        while rows < CHUNK_ROWS
            && !memory::exceeds_share(bytes, 64)
            && let Some(block) = self.blocks.pop_front()
        {
            (rows, bytes) = (rows + block.rows, bytes + block.bytes);
            chunks.push(block.read()?);
        }
        Ok((!chunks.is_empty()).then(|| Chunk::concat(&chunks)))
    }

    /// Deals its rows to smaller buckets.
    pub fn deal(mut self, hash: &HashRows) -> Result<Vec<Self>> {
        let mut scatter = Scatter { round: self.rounds, ..Scatter::new(hash.clone())? };
        let all_rows = self.rows();
        while let Some(chunk) = self.next_chunk()? {
            scatter.add(chunk)?;
            watch::check_time()?;
        }
        let mut buckets = scatter.finish()?;
        // Rows that all went the same way have one key, and no further round would part them.
        buckets.iter_mut().filter(|bucket| bucket.rows() == all_rows).for_each(|bucket| bucket.rounds = MOST_ROUNDS);
        Ok(buckets)
    }

    /// Deals the rows of the two sides of a join alike.
    pub fn deal_like(self, other: &Self, hash: &HashRows) -> Result<Vec<Self>> {
        Self { rounds: other.rounds, ..self }.deal(hash)
    }
}

fn table_bytes(block: &Block) -> usize {
    const TABLE_BYTES_A_ROW: usize = 48;
    2 * block.bytes + TABLE_BYTES_A_ROW * block.rows
}

/// Deals rows to buckets, in which they keep their order.
pub struct Scatter {
    hash: HashRows,
    round: u32,
    file: Arc<SpillFile>,
    buckets: Vec<Bucket>,
    /// Rows are gathered first, or the blocks would be tiny.
    waiting: Vec<Chunk>,
    waiting_bytes: usize,
}

impl Scatter {
    pub fn new(hash: HashRows) -> Result<Self> {
        let buckets = (0..1 << BITS).map(|_| Bucket::default()).collect();
        Ok(Self { hash, round: 0, file: SpillFile::new()?, buckets, waiting: Vec::new(), waiting_bytes: 0 })
    }

    pub fn add(&mut self, chunk: Chunk) -> Result<()> {
        const ENOUGH_BYTES: usize = 8 << 20;
        self.waiting_bytes += chunk.byte_size() + 12 * chunk.rows;
        self.waiting.push(chunk);
        if self.waiting_bytes > ENOUGH_BYTES || memory::exceeds_share(self.waiting_bytes, 32) {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn finish(mut self) -> Result<Vec<Bucket>> {
        self.flush()?;
        self.buckets.iter_mut().for_each(|bucket| bucket.rounds = self.round + 1);
        Ok(self.buckets)
    }

    fn flush(&mut self) -> Result<()> {
        let rows = Chunk::concat(&std::mem::take(&mut self.waiting));
        self.waiting_bytes = 0;
        if rows.is_empty() {
            return Ok(());
        }
        let shift = 8 + BITS * self.round;
        let (positions, ranges) = deal(&(self.hash)(&rows), |hash| (hash >> shift) as u8 % (1 << BITS));
        for (bucket, range) in self.buckets.iter_mut().zip(ranges).filter(|(_, range)| !range.is_empty()) {
            bucket.push(self.file.write(&rows.take(&positions[range]))?);
        }
        Ok(())
    }
}
