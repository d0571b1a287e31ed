//! Loops over whole columns that depend only on their layout.

mod compare;
mod extremes;
mod filter;
mod gather;
mod order;
mod radix;
mod sort;

pub use compare::{Comparison, compare};
pub use extremes::{min_max, min_max_of};
pub use filter::filter_slice;
pub use gather::{choose, interleave};
pub use order::{RowComparator, SortOrder};
pub use sort::{equal_runs, sort_permutation, sort_within};
