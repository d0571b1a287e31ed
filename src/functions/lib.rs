//! The library of scalar and aggregate functions, one family a file. [`expr::function`] and [`expr::aggregate`]
//! say how one is written.

mod aggregates;
mod arithmetic;
mod comparison;
mod containers;
mod conversion;
mod introspection;
mod logic;
mod loops;
mod nulls;
mod table;
mod time;

use std::sync::LazyLock;

use expr::{AggregateFunction, Function, Registry};

const SCALARS: &[&[Function]] = &[
    arithmetic::FUNCTIONS,
    comparison::FUNCTIONS,
    containers::FUNCTIONS,
    conversion::FUNCTIONS,
    introspection::FUNCTIONS,
    logic::FUNCTIONS,
    nulls::FUNCTIONS,
    time::shift::FUNCTIONS,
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
