//! The aggregate functions, one family a file.

pub mod collect;
mod hash_set;
pub mod pick;
pub mod sum;
pub mod uniq;
