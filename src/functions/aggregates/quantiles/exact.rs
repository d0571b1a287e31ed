//! Quantiles that are read off a list of the values, or of a sample of them.

use base::mixing::mix;
use base::{Result, bail};
use column::{DataType, Mask, Native, Value, vectorize};
use expr::Aggregate;
use expr::aggregate::AggregateCall;

use super::runs::Runs;
use super::sample::Sample;
use super::{Keys, Request};

/// The position among so many sorted values that a level stands for, from 0. A fraction lies between two values.
type Rule = fn(f64, f64) -> f64;

fn read<'a, K: Native + Ord>(
    runs: impl Iterator<Item = &'a [K]> + Clone,
    levels: &[f64],
    keys: Keys,
    rule: Rule,
) -> Option<Vec<Value>> {
    /// With more levels, copying all values once is quicker than a pass for each.
    const MAX_LEVELS_BY_SAMPLING: usize = 8;
    let count: usize = runs.clone().map(<[K]>::len).sum();
    let last = count.checked_sub(1)?;
    let mut copy = None;
    let joined = || {
        let mut all = Vec::with_capacity(count);
        runs.clone().for_each(|run| all.extend_from_slice(run));
        all
    };
    let quantile = |&level: &f64| {
        let position = rule(level, count as f64).clamp(0.0, last as f64);
        let mut near = if levels.len() <= MAX_LEVELS_BY_SAMPLING {
            near_rank(runs.clone(), count, position as usize)
        } else {
            None
        };
        let (candidates, rank) = match &mut near {
            Some((candidates, rank)) => (candidates, *rank),
            None => (copy.get_or_insert_with(joined), position as usize),
        };
        let (_, &mut low, above) = candidates.select_nth_unstable(rank);
        match (position.fract() > 0.0).then(|| above.iter().min()).flatten() {
            Some(high) => keys.between(low.to_i128(), high.to_i128(), position.fract()),
            None => keys.value(low.to_i128()),
        }
    };
    Some(levels.iter().map(quantile).collect())
}

/// Narrows many values down to a few that include those at `rank` and `rank + 1`, and gives the rank among them. After
/// Floyd and Rivest: a sample tells between which bounds to look, so one pass finds them and nothing else is copied.
fn near_rank<'a, K: Native + Ord>(
    runs: impl Iterator<Item = &'a [K]> + Clone,
    count: usize,
    rank: usize,
) -> Option<(Vec<K>, usize)> {
    const SAMPLE: usize = 1 << 14;
    const MARGIN: usize = 256;
    if count < 16 * SAMPLE {
        return None;
    }
    let mut sample = Vec::new();
    for run in runs.clone() {
        let draws = sample.len()..sample.len() + (run.len() * SAMPLE).div_ceil(count);
        sample.extend(draws.map(|draw| run[mix(draw as u64) as usize % run.len()]));
    }
    sample.sort_unstable();
    let middle = rank * sample.len() / count;
    let least = sample[middle.saturating_sub(MARGIN)];
    let greatest = sample[(middle + MARGIN).min(sample.len() - 1)];
    let mut below = 0;
    let mut near = Vec::new();
    for block in runs.flat_map(|run| run.chunks(4096)) {
        let is_near = vectorize!(simd => {
            below += block.iter().filter(|&&value| value < least).count();
            Mask::from_values(simd, block, |value| (least <= value) & (value <= greatest))
        });
        near.extend(is_near.ones().map(|index| block[index]));
    }
    let rank = rank.checked_sub(below).filter(|rank| rank + 1 < near.len())?;
    Some((near, rank))
}

fn of_all(request: Request, element: DataType, rule: Rule) -> Result<Aggregate> {
    let keys = request.keys;
    match keys.0.bytes() {
        ..=4 if keys.0.is_unsigned() => {
            request.bind(element, move |all: &Runs<u32>, levels| read(all.iter(), levels, keys, rule))
        }
        ..=8 => request.bind(element, move |all: &Runs<i64>, levels| read(all.iter(), levels, keys, rule)),
        _ => request.bind(element, move |all: &Runs<i128>, levels| read(all.iter(), levels, keys, rule)),
    }
}

fn picking(call: &AggregateCall, rule: Rule) -> Result<Aggregate> {
    of_all(Request::new(call, 0)?, call.types()[0].clone(), rule)
}

pub(super) fn plain(call: &AggregateCall) -> Result<Aggregate> {
    picking(call, |level, count| (level * count).floor())
}

pub(super) fn low(call: &AggregateCall) -> Result<Aggregate> {
    picking(call, |level, count| (level * if level == 0.5 { count - 1.0 } else { count }).floor())
}

fn from_first_to_last(level: f64, count: f64) -> f64 {
    level * (count - 1.0)
}

pub(super) fn inclusive(call: &AggregateCall) -> Result<Aggregate> {
    of_all(Request::new(call, 0)?.in_floats(), DataType::FLOAT64, from_first_to_last)
}

pub(super) fn exclusive(call: &AggregateCall) -> Result<Aggregate> {
    let request = Request::new(call, 0)?.in_floats();
    if request.levels.iter().any(|&level| level == 0.0 || level == 1.0) {
        bail!(BadArguments, "the levels of {} must be above 0 and below 1", call.name());
    }
    of_all(request, DataType::FLOAT64, |level, count| level * (count + 1.0) - 1.0)
}

fn of_sample<const IS_DETERMINED: bool>(call: &AggregateCall) -> Result<Aggregate> {
    fn with_keys<K: Native + Ord, const IS_DETERMINED: bool>(request: Request) -> Result<Aggregate> {
        let keys = request.keys;
        request.bind(request.between(DataType::FLOAT64), move |sample: &Sample<K, IS_DETERMINED>, levels| {
            read(std::iter::once(&sample.keys()[..]), levels, keys, from_first_to_last)
        })
    }
    let request = Request::new(call, 0)?;
    match request.keys.0.bytes() {
        ..=8 => with_keys::<i64, IS_DETERMINED>(request),
        _ => with_keys::<i128, IS_DETERMINED>(request),
    }
}

pub(super) fn sampled(call: &AggregateCall) -> Result<Aggregate> {
    of_sample::<false>(call)
}

pub(super) fn deterministic(call: &AggregateCall) -> Result<Aggregate> {
    of_sample::<true>(call)
}
