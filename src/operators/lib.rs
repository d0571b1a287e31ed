//! The relational operators. Each is a function that continues a [`Pipe`](pipeline::Pipe) with its processors.
//!
//! They know columns by position and nothing of SQL: the planner has already computed every key and argument
//! into a column, or hands over a compiled [`Evaluator`](expr::Evaluator).

pub mod aggregate;
mod array_join;
mod common_rows;
mod distinct;
mod expression;
pub mod fill;
pub mod join;
mod key_filter;
mod limit;
mod limit_by;
mod regroup;
mod set;
mod shards;
mod size_limit;
pub mod sort;
mod spill;
pub mod window;

use std::ops::Range;

pub use array_join::array_join;
pub use common_rows::CommonRows;
pub use distinct::distinct;
pub use expression::{filter, project, replicate};
pub use limit::{Amount, RowCount, limit};
pub use limit_by::limit_by;
pub use regroup::regroup;
pub use set::fill_set;
pub use size_limit::size_limit;

use base::memory::Share;
use column::{Column, DataType, Field};

/// The most rows in a chunk that an operator makes.
const CHUNK_ROWS: usize = 65_536;
/// The most elements of arrays that an operator makes at once by repeating rows.
const CHUNK_ELEMENTS: usize = 8 * CHUNK_ROWS;

/// How many rows to put in a chunk that repeats those of `columns`. The copies of a string share its bytes, but a later
/// operator may copy them apart, so long strings make for short chunks.
fn repeated_rows<'a>(columns: impl IntoIterator<Item = &'a Column>) -> usize {
    const CHUNK_TEXT_BYTES: usize = 64 << 20;
    const SAMPLED_ROWS: usize = 32;
    fn text_bytes(column: &Column) -> usize {
        match column {
            Column::Strings(strings) => {
                let sample = (0..strings.len()).step_by(strings.len().div_ceil(SAMPLED_ROWS).max(1));
                sample.clone().map(|row| strings.get(row).len()).sum::<usize>() / sample.len().max(1)
            }
            Column::Nullable(nullable) => text_bytes(&nullable.values),
            Column::Dictionary(dictionary) => text_bytes(&dictionary.entries),
            Column::Shredded(_) => column.byte_size() / column.len().max(1),
            _ => 0,
        }
    }
    let row_bytes = columns.into_iter().map(text_bytes).sum::<usize>().max(1);
    (Share::CHUNK_TEXT.cap(CHUNK_TEXT_BYTES.min(CHUNK_ROWS * row_bytes)) / row_bytes).max(1)
}

fn types_at(header: &[Field], positions: &[usize]) -> Vec<DataType> {
    positions.iter().map(|&position| header[position].data_type.clone()).collect()
}

/// A counting sort by the partition that each hash picks. Gives the rows' positions in that order, and the range of
/// them that each partition has.
fn radix_partition(hashes: &[u64], partition: impl Fn(u64) -> u8) -> (Vec<u32>, [Range<usize>; 256]) {
    let mut next = [0u32; 256];
    let mut total = 0;
    hashes.iter().for_each(|&hash| next[usize::from(partition(hash))] += 1);
    let ranges = std::array::from_fn(|index| {
        total += std::mem::replace(&mut next[index], total);
        next[index] as usize..total as usize
    });
    let mut positions = vec![0; hashes.len()];
    for (&hash, row) in hashes.iter().zip(0..) {
        let place = &mut next[usize::from(partition(hash))];
        positions[*place as usize] = row;
        *place += 1;
    }
    (positions, ranges)
}
