//! Quantiles that are read off the weight of each distinct value. Some methods round the values first, which bounds
//! their number.

use base::{Result, bail};
use column::{Column, DataType, Value};
use expr::aggregate::AggregateCall;
use expr::cast::{CastMode, cast};
use expr::{Aggregate, Args};

use super::{Keys, Request, Sketch};
use crate::aggregates::counts::Counts;

impl Sketch for Counts<i128> {
    #[inline]
    fn add(&mut self, key: i128, weight: u64) {
        if weight > 0 {
            Counts::add(self, key, weight);
        }
    }

    fn merge(&mut self, other: &Self) {
        Counts::merge(self, other);
    }
}

/// The distinct values in order, of which there is at least one.
struct Distribution {
    keys: Keys,
    /// Each value's key, and its weight together with all before it.
    steps: Vec<(i128, f64)>,
}

impl Distribution {
    fn total(&self) -> f64 {
        self.steps[self.steps.len() - 1].1
    }

    /// The first value at which the weights add up to `weight`.
    fn reaching(&self, weight: f64) -> i128 {
        self.steps[self.steps.partition_point(|step| step.1 < weight).min(self.steps.len() - 1)].0
    }

    fn by_rank(&self, level: f64) -> Value {
        self.keys.value(self.reaching((level * self.total()).ceil()))
    }

    /// The share of all weight that lies below the middle of a value's own.
    fn middle(&self, index: usize) -> f64 {
        let before = index.checked_sub(1).map_or(0.0, |before| self.steps[before].1);
        (before + self.steps[index].1) / 2.0 / self.total()
    }
}

fn reading(request: &Request, element: DataType, rule: fn(&Distribution, f64) -> Value) -> Result<Aggregate> {
    let keys = request.keys;
    request.bind(element, move |counts: &Counts<i128>, levels| {
        let mut total = 0.0;
        let step = |(key, weight): (i128, u64)| {
            total += weight as f64;
            (key, total)
        };
        let distribution = Distribution { keys, steps: counts.sorted().into_iter().map(step).collect() };
        (total > 0.0).then(|| levels.iter().map(|&level| rule(&distribution, level)).collect())
    })
}

/// Like [`reading`], with each value rounded first. One that is rounded to NaN is left out.
fn rounding(
    request: Request,
    element: DataType,
    round: impl Fn(f64) -> f64 + Send + Sync + 'static,
    rule: fn(&Distribution, f64) -> Value,
) -> Result<Aggregate> {
    let given =
        request.call.expect(0, "an integer or a float", |given| !given.is_decimal() && given.scale() == 0)?.clone();
    let request = Request { given: DataType::FLOAT64, ..request.in_floats() };
    let types = [&[DataType::FLOAT64], &request.call.types()[1..]].concat();
    let call = request.call.with(request.call.name(), types);
    Ok(reading(&Request { call: &call, ..request }, element, rule)?.feeding(move |states, groups, args| {
        let mut columns = args.columns().to_vec();
        let floats = cast(args.flat(0), &given, &DataType::FLOAT64, CastMode::Plain)?;
        columns[0] = Column::from_iter(floats.values::<f64>().iter().map(|&value| round(value)));
        states.add(groups, &Args::new(columns, args.rows()))
    }))
}

pub(super) fn exact(call: &AggregateCall) -> Result<Aggregate> {
    let request = Request::new(call, 0)?;
    reading(&request, request.given.clone(), Distribution::by_rank)
}

pub(super) fn ranked(call: &AggregateCall) -> Result<Aggregate> {
    let request = Request::new(call, 1)?;
    call.count_parameter(0)?;
    reading(&request, request.given.clone(), Distribution::by_rank)
}

pub(super) fn interpolated(call: &AggregateCall) -> Result<Aggregate> {
    let request = Request::new(call, 0)?;
    reading(&request, request.between(DataType::FLOAT64), |all, level| {
        let position = level * (all.total() - 1.0);
        let [low, high] = [1.0, 2.0].map(|rank| all.reaching(position.floor() + rank));
        if low == high { all.keys.value(low) } else { all.keys.between(low, high, position.fract()) }
    })
}

pub(super) fn between_middles(call: &AggregateCall) -> Result<Aggregate> {
    let request = Request::new(call, 0)?;
    reading(&request, request.given.clone(), |all, level| {
        let last = all.steps.len() - 1;
        match (0..=last).find(|&index| all.middle(index) > level) {
            None => all.keys.value(all.steps[last].0),
            Some(0) => all.keys.value(all.steps[0].0),
            Some(next) => {
                let [low, high] = [next - 1, next].map(|index| all.keys.float(all.steps[index].0));
                let share = (level - all.middle(next - 1)) / (all.middle(next) - all.middle(next - 1));
                Value::Float(low + (high - low) * share)
            }
        }
    })
}

pub(super) fn brain_float(call: &AggregateCall) -> Result<Aggregate> {
    let request = Request::new(call, 0)?;
    let element = request.between(DataType::FLOAT64);
    let round = |value: f64| f32::from_bits((value as f32).to_bits() & 0xffff_0000).into();
    rounding(request, element, round, Distribution::by_rank)
}

/// DDSketch: the buckets grow by a constant factor, and one value within the error of all others stands for each.
pub(super) fn logarithmic(call: &AggregateCall) -> Result<Aggregate> {
    let request = Request::new(call, 1)?;
    let Some(error @ 1e-6..1.0) = call.number_parameter(0)? else {
        bail!(BadArguments, "the relative error of {} must be from 0.000001 to below 1", call.name());
    };
    let growth = (1.0 + error) / (1.0 - error);
    let round = move |value: f64| (growth.powf(value.abs().log(growth).floor()) * (1.0 + error)).copysign(value);
    rounding(request, DataType::FLOAT64, round, |all, level| {
        all.keys.value(all.reaching((level * (all.total() - 1.0)).floor() + 1.0))
    })
}
