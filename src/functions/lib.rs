//! The library of scalar and aggregate functions, one family a file. [`expr::function`] and [`expr::aggregate`]
//! say how one is written.

mod aggregates;
mod arithmetic;
mod bits;
mod comparison;
mod containers;
mod conversion;
mod introspection;
mod logic;
mod loops;
mod math;
mod nulls;
mod rounding;
mod table;
mod text;
mod time;

use std::sync::LazyLock;

use expr::{AggregateFunction, Function, Registry};

const SCALARS: &[&[Function]] = &[
    arithmetic::FUNCTIONS,
    bits::FUNCTIONS,
    comparison::FUNCTIONS,
    containers::FUNCTIONS,
    conversion::FUNCTIONS,
    conversion::named::FUNCTIONS,
    conversion::named::OTHERS,
    introspection::FUNCTIONS,
    logic::FUNCTIONS,
    math::FUNCTIONS,
    nulls::FUNCTIONS,
    rounding::FUNCTIONS,
    text::basic::FUNCTIONS,
    text::cut::FUNCTIONS,
    text::like::FUNCTIONS,
    text::regexp::FUNCTIONS,
    text::search::FUNCTIONS,
    time::make::FUNCTIONS,
    time::parts::FUNCTIONS,
    time::shift::FUNCTIONS,
    time::truncate::FUNCTIONS,
];

const AGGREGATES: &[&[AggregateFunction]] = &[
    aggregates::collect::FUNCTIONS,
    aggregates::pick::FUNCTIONS,
    aggregates::sum::FUNCTIONS,
    aggregates::uniq::FUNCTIONS,
];

/// Every function there is.
pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| Registry::new(SCALARS, AGGREGATES));
    &REGISTRY
}
