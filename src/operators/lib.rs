//! The relational operators. Each is a function that continues a [`Pipe`](pipeline::Pipe) with its processors.
//!
//! They know columns by position and nothing of SQL: the planner has already computed every key and argument
//! into a column, or hands over a compiled [`Evaluator`](expr::Evaluator).

pub mod aggregate;
mod array_join;
mod distinct;
mod expression;
pub mod fill;
pub mod join;
mod limit;
mod regroup;
mod set;
pub mod sort;
pub mod window;

pub use array_join::array_join;
pub use distinct::{distinct, limit_by};
pub use expression::{filter, project, replicate};
pub use limit::{Amount, limit};
pub use regroup::regroup;
pub use set::fill_set;

use column::{DataType, Field};

/// The most rows in a chunk that an operator makes.
const CHUNK_ROWS: usize = 65_536;

fn types_at(header: &[Field], positions: &[usize]) -> Vec<DataType> {
    positions.iter().map(|&position| header[position].data_type.clone()).collect()
}
