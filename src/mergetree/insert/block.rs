//! Sorting one block of an INSERT and splitting it by partition, which any lane may do.

use std::sync::Arc;

use base::{Result, error};
use column::Chunk;
use column::keys::KeyIndex;
use parking_lot::Mutex;

use crate::merge::{Candidates, Combiner, Occasion};
use crate::{Partition, Schema};

#[derive(Clone)]
pub(super) struct Sorter {
    pub schema: Arc<Schema>,
    pub combiner: Option<Combiner>,
    pub max_partitions: usize,
}

pub(super) struct Block {
    sorter: Sorter,
    /// The rows as they came, until they are sorted, and then the outcome.
    state: Mutex<(Vec<Chunk>, Result<Vec<Run>>)>,
    pub bytes: usize,
    /// How many rows make a segment, given how large these are.
    pub segment_rows: usize,
}

/// The rows of one partition in a block.
pub(super) struct Run {
    pub partition: Partition,
    /// One chunk, unless the rows are in order already.
    pub chunks: Arc<[Chunk]>,
    pub keys: Chunk,
    /// Their positions, in the order of their keys.
    pub rows: Vec<u32>,
    /// Whether they are the whole block as it came.
    pub is_presorted: bool,
}

impl Block {
    pub fn new(sorter: Sorter, chunks: Vec<Chunk>, bytes: usize, segment_rows: usize) -> Self {
        Self { sorter, state: Mutex::new((chunks, Ok(Vec::new()))), bytes, segment_rows }
    }

    /// Does nothing if another lane has done it, or is at it.
    pub fn try_to_sort(&self) {
        if let Some(mut state) = self.state.try_lock() {
            self.sort(&mut state);
        }
    }

    pub fn take_runs(&self) -> Result<Vec<Run>> {
        let mut state = self.state.lock();
        self.sort(&mut state);
        std::mem::replace(&mut state.1, Ok(Vec::new()))
    }

    fn sort(&self, (chunks, runs): &mut (Vec<Chunk>, Result<Vec<Run>>)) {
        if !chunks.is_empty() {
            *runs = self.sorter.runs(std::mem::take(chunks));
        }
    }
}

impl Sorter {
    fn runs(&self, block: Vec<Chunk>) -> Result<Vec<Run>> {
        let select = |positions: &[usize]| {
            Chunk::concat(&Vec::from_iter(block.iter().map(|chunk| Chunk::new(chunk.select(positions), chunk.rows))))
        };
        let keys = select(&self.schema.key_positions());
        let order = self.schema.sort(&keys);
        let partitions = self.split_by_partition(&select(&self.schema.partition_key), order)?;
        let is_presorted = self.combiner.is_none() && matches!(&partitions[..], [(_, rows)] if rows.is_sorted());
        let chunks: Arc<[Chunk]> = if is_presorted { block.into() } else { [Chunk::concat(&{ block })].into() };
        let run = |(partition, rows)| {
            let run = Run { partition, chunks: chunks.clone(), keys: keys.clone(), rows, is_presorted };
            self.combiner.iter().try_fold(run, |run, combiner| self.combined(combiner, run))
        };
        partitions.into_iter().map(run).collect()
    }

    /// Divides the rows in `order` by the value of `key`. Partitions come in the order in which the input has them.
    fn split_by_partition(&self, key: &Chunk, order: Vec<u32>) -> Result<Vec<(Partition, Vec<u32>)>> {
        if key.columns.is_empty() {
            return Ok(vec![(Partition::of_row(&[], &[], 0), order)]);
        }
        let type_at = |&position: &usize| self.schema.columns[position].field.data_type.clone();
        let types = Vec::from_iter(self.schema.partition_key.iter().map(type_at));
        let mut index = KeyIndex::new(&types);
        let numbers = index.insert(&key.columns, key.rows);
        let count = index.len();
        let limit = self.max_partitions;
        if limit > 0 && count > limit {
            let error =
                error!(TooManyParts, "one block of the INSERT has {count} partitions, and the limit is {limit}");
            return Err(error.with_hint("partition more coarsely, or raise `max_partitions_per_insert_block`"));
        }
        let values = index.into_columns();
        let mut partitions =
            Vec::from_iter((0..count).map(|row| (Partition::of_row(&values, &types, row), Vec::new())));
        order.into_iter().for_each(|row| partitions[numbers[row as usize] as usize].1.push(row));
        Ok(partitions)
    }

    fn combined(&self, combiner: &Combiner, run: Run) -> Result<Run> {
        let block = &run.chunks[0];
        let column_at = |position: usize| Ok(block.columns[position].clone());
        let candidates = Candidates { schema: &self.schema, keys: &run.keys, order: &run.rows, column_at: &column_at };
        let combined = combiner.combine(&candidates, Occasion::Merge, &|_| true)?;
        let columns =
            (0..block.columns.len()).map(|position| combined.column(position, 0..combined.rows(), &column_at));
        let rows = Chunk::new(columns.collect::<Result<_>>()?, combined.rows());
        let keys = Chunk::new(rows.select(&self.schema.key_positions()), rows.rows);
        Ok(Run {
            partition: run.partition.clone(),
            rows: (0..keys.rows as u32).collect(),
            keys,
            chunks: [rows].into(),
            is_presorted: false,
        })
    }
}
