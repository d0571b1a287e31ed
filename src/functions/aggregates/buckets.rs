//! Quantiles of a histogram as Prometheus keeps it: a row for each bucket, with its upper bound and the count up to there.

use std::collections::BTreeMap;

use base::{Result, bail};
use column::DataType;
use expr::aggregate::AggregateCall;
use expr::{Aggregate, AggregateFunction, State, aggregate};

use super::summary::{Summary, summarize};
use crate::binding::is_unsigned;

pub const FUNCTIONS: &[AggregateFunction] = &[QUANTILE_PROMETHEUS_HISTOGRAM, QUANTILES_PROMETHEUS_HISTOGRAM];

/// The count of each bound, by the bound's bits.
#[derive(Default, State)]
struct Buckets(BTreeMap<u64, f64>);

impl Summary<2> for Buckets {
    fn add(&mut self, [bound, count]: [f64; 2]) {
        if !bound.is_nan() {
            *self.0.entry((bound + 0.0).to_bits()).or_default() += count;
        }
    }

    fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(&bound, &count)| self.add([f64::from_bits(bound), count]));
    }
}

impl Buckets {
    /// Values are taken to be spread evenly within a bucket, and the first to begin at 0.
    fn quantile(&self, level: f64) -> f64 {
        let mut buckets = Vec::from_iter(self.0.iter().map(|(&bound, &count)| (f64::from_bits(bound), count)));
        buckets.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        let [finite @ .., (f64::INFINITY, total)] = &buckets[..] else { return f64::NAN };
        let position = total * level;
        let index = finite.partition_point(|bucket| bucket.1 < position);
        match (finite[..index].last(), finite.get(index)) {
            (None, None) => f64::NAN,
            (Some(&(highest, _)), None) => highest,
            (None, Some(&(bound @ ..=0.0, _))) => bound,
            (None, Some((bound, count))) => bound * (position / count),
            (Some((low, before)), Some((high, count))) => low + (high - low) * (position - before) / (count - before),
        }
    }
}

/// Checks a call, and gives its levels.
fn levels(call: &AggregateCall) -> Result<Vec<f64>> {
    call.expect(0, "a float", DataType::is_float)?;
    call.expect(1, "a float or an unsigned integer", |given| given.is_float() || is_unsigned(given))?;
    let level = |index| match call.number_parameter(index)?.unwrap_or(0.5) {
        level @ 0.0..=1.0 => Ok(level),
        level => bail!(ParameterOutOfBound, "the level of a quantile must be from 0 to 1, not {level}"),
    };
    (0..call.parameters().len().max(1)).map(level).collect()
}

/// PromQL's `histogram_quantile` of upper bounds and cumulative counts. It is NaN unless one bound is `inf`.
/// Example: `quantilePrometheusHistogram(0.25)([2, inf][number + 1], number + 1) FROM numbers(2)` gives `1`.
#[aggregate]
fn quantile_prometheus_histogram(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=1, 2..=2)?;
    let level = levels(call)?[0];
    Ok(summarize(call, move |buckets: &Buckets| buckets.quantile(level))?.converted(call.types()[0].clone()))
}

/// `quantilePrometheusHistogram` at several levels.
/// Example: `quantilesPrometheusHistogram(0.25, 1)([2, inf][number + 1], number + 1) FROM numbers(2)` gives `[1,2]`.
#[aggregate(never_null)]
fn quantiles_prometheus_histogram(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(1..=usize::MAX, 2..=2)?;
    let levels = levels(call)?;
    let quantiles = move |buckets: &Buckets| Vec::from_iter(levels.iter().map(|&level| buckets.quantile(level)));
    Ok(summarize(call, quantiles)?.converted(DataType::array(call.types()[0].clone())))
}
