//! The library of scalar and aggregate functions, one family a file. [`expr::function`] and [`mod@expr::aggregate`]
//! say how one is written.

mod administration;
mod aggregates;
mod arithmetic;
mod arrays;
mod binding;
mod bitmaps;
mod comparison;
mod containers;
mod conversion;
mod divisor;
mod dynamic;
mod encoding;
mod encryption;
mod geometry;
mod h3;
mod indexed_vectors;
mod int256;
mod introspection;
mod json;
mod logic;
mod loops;
mod nulls;
mod numbers;
mod table;
mod text;
mod time;
mod time_series;
mod web;

use std::sync::LazyLock;

use base::Result;
use expr::{AggregateFunction, Call, Expr, Function, Registry};
pub use geometry::Regions;

/// The scalar functions, under the headings of the manual.
pub const FAMILIES: &[(&str, &[&[Function]])] = &[
    ("Operators and conditions", &[arithmetic::FUNCTIONS, comparison::FUNCTIONS, logic::FUNCTIONS, nulls::FUNCTIONS]),
    ("Conversions", &[conversion::FUNCTIONS, conversion::named::FUNCTIONS, conversion::named::OTHERS]),
    (
        "Numbers",
        &[
            numbers::bfloat16::FUNCTIONS,
            numbers::bits::FUNCTIONS,
            numbers::colors::FUNCTIONS,
            numbers::distributions::FUNCTIONS,
            numbers::durations::FUNCTIONS,
            numbers::extremes::FUNCTIONS,
            numbers::finance::FUNCTIONS,
            numbers::geo::FUNCTIONS,
            numbers::integers::FUNCTIONS,
            numbers::math::FUNCTIONS,
            numbers::random::FUNCTIONS,
            numbers::readable::FUNCTIONS,
            numbers::rounding::FUNCTIONS,
        ],
    ),
    (
        "Strings",
        &[
            text::basic::FUNCTIONS,
            text::collation::FUNCTIONS,
            text::cut::FUNCTIONS,
            text::edit::FUNCTIONS,
            text::groups::FUNCTIONS,
            text::key_values::FUNCTIONS,
            text::like::FUNCTIONS,
            text::multi::FUNCTIONS,
            text::normalize::FUNCTIONS,
            text::printf::FUNCTIONS,
            text::regexp::FUNCTIONS,
            text::search::FUNCTIONS,
            text::search::IN_ANY_CASE,
            text::similarity::FUNCTIONS,
            text::sparse_grams::FUNCTIONS,
            text::split::FUNCTIONS,
            text::template::FUNCTIONS,
            text::tokens::FUNCTIONS,
            text::unicode::FUNCTIONS,
        ],
    ),
    (
        "Dates and times",
        &[
            time::compose::FUNCTIONS,
            time::format::FUNCTIONS,
            time::make::FUNCTIONS,
            time::parse::FUNCTIONS,
            time::parts::FUNCTIONS,
            time::shift::FUNCTIONS,
            time::spans::FUNCTIONS,
            time::truncate::STARTS,
            time::truncate::FUNCTIONS,
            time::windows::FUNCTIONS,
        ],
    ),
    (
        "Arrays, maps and tuples",
        &[
            containers::FUNCTIONS,
            arrays::centroids::FUNCTIONS,
            arrays::distance::METRICS,
            arrays::distance::FUNCTIONS,
            arrays::lambdas::FUNCTIONS,
            arrays::make::EMPTY_ARRAYS,
            arrays::make::FUNCTIONS,
            arrays::maps::FUNCTIONS,
            arrays::numeric::FUNCTIONS,
            arrays::packing::FUNCTIONS,
            arrays::reduce::FUNCTIONS,
            arrays::reshape::FUNCTIONS,
            arrays::scores::FUNCTIONS,
            arrays::search::FUNCTIONS,
            arrays::selections::FUNCTIONS,
            arrays::sets::FUNCTIONS,
            arrays::sort::FUNCTIONS,
            arrays::tuples::FUNCTIONS,
        ],
    ),
    ("Time series", &[time_series::arrays::FUNCTIONS, time_series::seasons::FUNCTIONS, time_series::tags::FUNCTIONS]),
    ("Bitmaps", &[bitmaps::FUNCTIONS]),
    ("Indexed vectors", &[indexed_vectors::FUNCTIONS, indexed_vectors::pointwise::FUNCTIONS]),
    (
        "Geometry",
        &[
            geometry::containment::FUNCTIONS,
            geometry::measures::FUNCTIONS,
            geometry::overlay::FUNCTIONS,
            geometry::read::FUNCTIONS,
            geometry::relations::FUNCTIONS,
            geometry::tiles::FUNCTIONS,
            geometry::utm::FUNCTIONS,
            geometry::write::FUNCTIONS,
        ],
    ),
    ("The H3 grid", &[h3::cells::FUNCTIONS, h3::edges::FUNCTIONS, h3::measures::FUNCTIONS, h3::regions::FUNCTIONS]),
    (
        "JSON",
        &[
            json::edit::FUNCTIONS,
            json::extract::EXTRACTORS,
            json::extract::FUNCTIONS,
            json::path::FUNCTIONS,
            json::simple::FUNCTIONS,
        ],
    ),
    ("Variant, Dynamic and the JSON type", &[dynamic::FUNCTIONS]),
    (
        "URLs, addresses and markup",
        &[web::addresses::FUNCTIONS, web::markup::FUNCTIONS, web::parameters::FUNCTIONS, web::urls::FUNCTIONS],
    ),
    (
        "Encodings and hashes",
        &[
            encoding::bases::BASES,
            encoding::bases::FUNCTIONS,
            encoding::curves::FUNCTIONS,
            encoding::digests::DIGESTS,
            encoding::digests::FUNCTIONS,
            encoding::hashes::FUNCTIONS,
            encoding::identifiers::FUNCTIONS,
            encoding::partitioning::FUNCTIONS,
            encoding::reinterpret::NAMED,
            encoding::reinterpret::FUNCTIONS,
            encoding::shingles::FUNCTIONS,
        ],
    ),
    ("Encryption", &[encryption::FUNCTIONS, encryption::addresses::FUNCTIONS]),
    ("Other functions", &[aggregates::regression::SCALARS, administration::FUNCTIONS, introspection::FUNCTIONS]),
];

const AGGREGATES: &[&[AggregateFunction]] = &[
    aggregates::association::FUNCTIONS,
    aggregates::bits::FUNCTIONS,
    aggregates::buckets::FUNCTIONS,
    aggregates::collect::FUNCTIONS,
    aggregates::events::FUNCTIONS,
    aggregates::frequent::FUNCTIONS,
    aggregates::hyperloglog::FUNCTIONS,
    aggregates::hypotheses::FUNCTIONS,
    aggregates::intervals::FUNCTIONS,
    aggregates::maps::FUNCTIONS,
    aggregates::moments::FUNCTIONS,
    aggregates::next_event::FUNCTIONS,
    aggregates::pick::FUNCTIONS,
    aggregates::plots::FUNCTIONS,
    aggregates::quantiles::FUNCTIONS,
    aggregates::ranks::FUNCTIONS,
    aggregates::regression::FUNCTIONS,
    aggregates::select::FUNCTIONS,
    aggregates::series::FUNCTIONS,
    aggregates::sum::FUNCTIONS,
    aggregates::uniq::FUNCTIONS,
    bitmaps::AGGREGATES,
    dynamic::aggregates::FUNCTIONS,
    dynamic::patches::FUNCTIONS,
    indexed_vectors::AGGREGATES,
    time_series::masks::FUNCTIONS,
    time_series::samples::FUNCTIONS,
    time_series::windows::FUNCTIONS,
];

/// The rarer types keep their part of each function in one place.
fn overload(call: &Call) -> Result<Option<Expr>> {
    let mut overloads =
        [numbers::bfloat16::overload, int256::overload, dynamic::overload, time::of_day::overload].into_iter();
    overloads.find_map(|overload| overload(call).transpose()).transpose()
}

/// Every function there is.
pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        let scalars = Vec::from_iter(FAMILIES.iter().flat_map(|family| family.1).copied());
        Registry::new(&scalars, AGGREGATES, overload)
    });
    &REGISTRY
}
