//! PromQL's `topk`, `bottomk` and `limitk`: which series are among the first k at each point of a grid.

use std::collections::BTreeMap;

use base::{Result, bail};
use column::{Column, DataType, Nullable};
use expr::aggregate::{Accumulator, AggregateCall, Groups};
use expr::function::limits::check_length;
use expr::{Aggregate, AggregateFunction, Args, State};

use super::Uniform;
use crate::arrays::offsets_of;
use crate::binding::is_unsigned;
use crate::table::table;

pub const FUNCTIONS: &[AggregateFunction] = table! {
    /// The key of each series that is among the k greatest somewhere, with a 1 for each point at which it is. The
    /// arguments are k, a series' key and its array of values. The lower key wins a tie.
    /// Example: `timeSeriesTopKMasks(1, number, [number / 1, -number / 1]) FROM numbers(3)` gives `[(0,[0,1]),(2,[1,0])]`.
    "timeSeriesTopKMasks" => aggregate(|call| bind(call, Order::Greatest)).never_null();
    /// Like `timeSeriesTopKMasks`, for the least values.
    /// Example: `timeSeriesBottomKMasks(1, number, [number / 1]) FROM numbers(3)` gives `[(0,[1])]`.
    "timeSeriesBottomKMasks" => aggregate(|call| bind(call, Order::Least)).never_null();
    /// Like `timeSeriesTopKMasks`, by the least sampling keys, which come before the values.
    /// Example: `timeSeriesLimitKMasks(1, number, toUInt64(9 - number), [0.5]) FROM numbers(3)` gives `[(2,[1])]`.
    "timeSeriesLimitKMasks" => aggregate(|call| bind(call, Order::BySamplingKey)).never_null();
};

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Greatest,
    Least,
    BySamplingKey,
}

/// A series' rank at one point, and its key. The least are picked.
type Candidate = (u64, u64);

#[derive(Default, State)]
struct Contest {
    /// k for each point.
    limits: Uniform,
    candidates: Vec<Vec<Candidate>>,
}

impl Contest {
    /// Candidates are thinned out only now and then, so that each costs a constant time.
    fn offer(&mut self, point: usize, candidate: Candidate) {
        let limits = self.limits.numbers.as_deref().unwrap_or_default();
        self.candidates.resize_with(limits.len(), Vec::new);
        if let Some(candidates) = self.candidates.get_mut(point) {
            let limit = limits[point] as usize;
            candidates.push(candidate);
            if candidates.len() / 2 > limit {
                keep_least(candidates, limit);
            }
        }
    }
}

fn keep_least(candidates: &mut Vec<Candidate>, limit: usize) {
    if candidates.len() > limit {
        candidates.select_nth_unstable(limit);
        candidates.truncate(limit);
    }
}

/// An integer in the order of the floats, with NaN last.
fn rank(value: f64) -> u64 {
    match (value + 0.0).to_bits() {
        _ if value.is_nan() => u64::MAX,
        bits if value < 0.0 => !bits,
        bits => bits | 1 << 63,
    }
}

impl Accumulator for Order {
    type State = Contest;

    fn add(&self, contests: &mut [Contest], groups: Groups, args: &Args) -> Result<()> {
        let series = args.lists(args.columns().len() - 1);
        let Nullable { values, valid } = series.values.as_nullable();
        let keys = args.numbers::<u64>(1);
        for (row, range) in series.ranges().enumerate() {
            let contest = &mut contests[groups.of_row(row) as usize];
            match args.flat(0) {
                Column::Lists(limits) if limits.range(row).len() != range.len() => {
                    bail!(BadArguments, "an array of k needs one for each of the {} values", range.len())
                }
                Column::Lists(limits) => {
                    contest.limits.observe(limits.values.values()[limits.range(row)].iter().copied())
                }
                limits => contest.limits.observe(std::iter::repeat_n(limits.values()[row], range.len())),
            }
            for (point, element) in range.enumerate().filter(|&(_, element)| valid.get(element)) {
                let rank = match self {
                    Self::Greatest => rank(-values.values::<f64>()[element]),
                    Self::Least => rank(values.values()[element]),
                    Self::BySamplingKey => args.numbers(2)[row],
                };
                contest.offer(point, (rank, keys[row]));
            }
        }
        Ok(())
    }

    fn merge(&self, contest: &mut Contest, other: &Contest) {
        contest.limits.merge(&other.limits);
        for (point, candidates) in other.candidates.iter().enumerate() {
            candidates.iter().for_each(|&candidate| contest.offer(point, candidate));
        }
    }

    fn finish(&self, contests: &[Contest]) -> Result<Column> {
        let mut counts = Vec::new();
        let mut keys = Vec::new();
        let mut mask_offsets = vec![0];
        let mut marks = Vec::<u8>::new();
        for contest in contests {
            let limits = contest.limits.get("k and the number of values")?;
            let mut points_of_key = BTreeMap::<u64, Vec<usize>>::new();
            for (point, (mut candidates, &limit)) in contest.candidates.iter().cloned().zip(limits).enumerate() {
                keep_least(&mut candidates, limit as usize);
                candidates.into_iter().for_each(|(_, key)| points_of_key.entry(key).or_default().push(point));
            }
            counts.push(points_of_key.len());
            for (key, points) in points_of_key {
                let start = marks.len();
                mask_offsets.push(check_length(start + limits.len())?);
                marks.resize(start + limits.len(), 0);
                points.into_iter().for_each(|point| marks[start + point] = 1);
                keys.push(key);
            }
        }
        let count = keys.len();
        let masks = Column::tuples([keys.into(), Column::lists(mask_offsets, marks.into())], count);
        Ok(Column::lists(offsets_of(counts.into_iter())?, masks))
    }
}

fn bind(call: &AggregateCall, order: Order) -> Result<Aggregate> {
    let last = if order == Order::BySamplingKey { 3 } else { 2 };
    call.expect_counts(0..=0, last + 1..=last + 1)?;
    let is_limit = |given: &DataType| is_unsigned(given.element().unwrap_or(given));
    let mut types = vec![match call.expect(0, "an unsigned integer or an array of them", is_limit)? {
        DataType::Array(_) => DataType::array(DataType::FLOAT64),
        _ => DataType::FLOAT64,
    }];
    for index in 1..last {
        types.push(call.expect(index, "a UInt64", |given| *given == DataType::UINT64)?.clone());
    }
    call.expect(
        last,
        "an array of floats",
        |given| matches!(given, DataType::Array(value) if value.value_type().is_float()),
    )?;
    types.push(DataType::array(DataType::FLOAT64.nullable()));
    let mask = [("key".into(), DataType::UINT64), ("steps_mask".into(), DataType::array(DataType::UINT8))];
    call.aggregate(DataType::array(DataType::named_tuple(mask)), order).casting(types)
}
