//! The executor, driven through its public interface by toy operators over a column of numbers.

mod explain;
mod random;
mod running;
mod toys;
