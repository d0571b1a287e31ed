//! The aggregate functions, one family a file.

pub mod association;
pub mod bits;
pub mod buckets;
pub mod collect;
mod counts;
pub mod events;
pub mod frequent;
mod hash_set;
pub mod hyperloglog;
pub mod hypotheses;
pub mod intervals;
pub mod maps;
pub mod moments;
pub mod next_event;
pub mod pick;
pub mod plots;
pub mod quantiles;
pub mod ranks;
pub mod regression;
pub mod select;
pub mod series;
pub mod sum;
mod summary;
pub mod uniq;

use column::DataType;

fn is_condition(given: &DataType) -> bool {
    matches!(*given, DataType::UINT8 | DataType::Bool)
}
