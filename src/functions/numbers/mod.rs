//! Functions of numbers, beside the operators.

pub mod bfloat16;
pub mod bits;
pub mod colors;
pub mod distributions;
pub mod durations;
pub mod extremes;
pub mod finance;
pub mod geo;
pub mod integers;
pub mod math;
pub mod random;
pub mod readable;
pub mod rounding;
mod sampling;
