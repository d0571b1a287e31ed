//! Tables whose rows are computed.

mod numbers;

pub use numbers::Numbers;
