//! PromQL's functions over a window of samples. Each is an aggregate that gives its value at every point of a grid.

use base::Result;
use column::{DataType, Value};
use expr::aggregate::AggregateCall;
use expr::{Aggregate, AggregateFunction, aggregate};

use super::grid::{Grid, Window, on_grid};
use super::samples::{Sample, SampleForm};

/// Each row has the middle of a name, the result for two windows of an example, a description, and what computes it.
macro_rules! windows {
    ($($declared:ident),+; $($name:literal $gives:literal $about:literal => $bind:ident($($compute:expr)?);)+) => {
        pub const FUNCTIONS: &[AggregateFunction] = &[$($declared,)+ $(crate::table::aggregate(
            concat!("timeSeries", $name, "ToGrid"),
            concat!(
                "Like `timeSeriesLastToGrid`, with ", $about, ".\nExample: `timeSeries", $name,
                "ToGrid(20, 30, 10, 20)([10, 20, 30]::Array(UInt32), [5., 7., 1.])` gives `", $gives, "`."
            ),
            |call| $bind(call $(, $compute)?),
        ).never_null()),+];
    };
}

windows! {
    TIME_SERIES_LAST_TO_GRID, TIME_SERIES_QUANTILE_TO_GRID, TIME_SERIES_PREDICT_LINEAR_TO_GRID,
    TIME_SERIES_LINEAR_REGRESSION_TO_GRID;
    "First" "[5,7]" "the earliest value" => value_of(|window| window.samples[0]);
    "Min" "[5,1]" "the least value" => value_of(least);
    "Max" "[7,7]" "the greatest value" => value_of(greatest);
    "TimestampOfFirst" "[10,20]" "the time of the earliest value" => time_of(|window| window.samples[0]);
    "TimestampOfLast" "[20,30]" "the time of the latest value" => time_of(last);
    "TimestampOfMin" "[10,30]" "the last time of the least value" => time_of(least);
    "TimestampOfMax" "[20,20]" "the last time of the greatest value" => time_of(greatest);
    "Present" "[1,1]" "1 where there are samples" => presence();
    "Count" "[2,2]" "the number of samples" => count(|samples| samples.len());
    "Changes" "[1,1]" "the number of changes in value" => count(|samples| {
        steps(samples).filter(|&(from, to)| from != to && !(from.is_nan() && to.is_nan())).count()
    });
    "Resets" "[0,1]" "the number of falls in value" => count(|samples| resets(samples).count());
    "Sum" "[12,8]" "the sum" => float(|window| Some(sum(values(window.samples))));
    "Avg" "[6,4]" "the mean" => float(|window| Some(mean(values(window.samples))));
    "Stdvar" "[1,9]" "the variance of the population" => float(|window| Some(variance(window.samples)));
    "Stddev" "[1,3]" "its standard deviation" => float(|window| Some(variance(window.samples).sqrt()));
    "Mad" "[1,3]" "the median of the distances from the median" => float(median_deviation);
    "Delta" "[4,-12]" "the change of a gauge, extrapolated to the whole window" => float(|window| {
        extrapolation(&window, false).map(|(change, factor)| change * factor)
    });
    "Increase" "[4,2]" "the extrapolated growth of a counter, which falls only when it is reset" => float(|window| {
        extrapolation(&window, true).map(|(change, factor)| change * factor)
    });
    "Rate" "[0.2,0.1]" "the extrapolated growth of a counter for each second" => float(|window| {
        let (change, factor) = extrapolation(&window, true)?;
        Some(change * (factor * window.grid.ticks_per_second() / window.grid.window as f64))
    });
    "InstantDelta" "[2,-6]" "the change between the last two samples" => float(|window| {
        window.samples.last_chunk().map(|[before, last]| last.value - before.value)
    });
    "InstantRate" "[0.2,0.1]" "the growth of a counter for each second between the last two samples" => float(|window| {
        let [before, last] = window.samples.last_chunk()?;
        let growth = if last.value < before.value { last.value } else { last.value - before.value };
        Some(growth * window.grid.ticks_per_second() / (window.grid.ticks(last) - window.grid.ticks(before)) as f64)
    });
    "Deriv" "[0.2,-0.6]" "the slope for each second of the line that fits best" => float(|window| {
        Line::fit(&window).map(|line| line.slope)
    });
}

/// The latest value at each point of a grid, or NULL. The parameters are the start, the end, the step, and the length of
/// the window before each point in which samples count. The arguments are those of `timeSeriesGroupArray`.
/// Example: `timeSeriesLastToGrid(10, 40, 10, 15)([8, 19]::Array(UInt32), [1., 2.])` gives `[1,2,2,NULL]`.
#[aggregate(never_null, aliases = "timeSeriesResampleToGridWithStaleness")]
fn time_series_last_to_grid(call: &AggregateCall) -> Result<Aggregate> {
    value_of(call, last)
}

/// Like `timeSeriesLastToGrid`, with the quantile at the level in a last argument, which may be an array for all points.
/// Example: `timeSeriesQuantileToGrid(20, 20, 0, 20)([10, 20]::Array(UInt32), [5., 7.], 0.25)` gives `[5.5]`.
#[aggregate(never_null)]
fn time_series_quantile_to_grid(call: &AggregateCall) -> Result<Aggregate> {
    let form = SampleForm::of(call, 4, 1)?;
    let grid = Grid::new(call, &form.time)?;
    let is_level = |given: &DataType| given.element().unwrap_or(given).is_number();
    let level = match call.expect(form.arguments, "a number or an array of numbers", is_level)? {
        DataType::Array(_) => DataType::array(DataType::FLOAT64),
        _ => DataType::FLOAT64,
    };
    let types = [&call.types()[..form.arguments], &[level]].concat();
    let compute = |window: Window| {
        window.scratch.clear();
        window.scratch.extend(values(window.samples));
        Some(Value::Float(quantile(window.scratch, window.level)))
    };
    on_grid(call, form, grid, DataType::FLOAT64.nullable(), compute).casting(types)
}

/// Like `timeSeriesLastToGrid`, with the value that the best line has a fifth parameter's seconds after the point.
/// Example: `timeSeriesPredictLinearToGrid(20, 20, 0, 20, 10)([10, 20]::Array(UInt32), [5., 7.])` gives `[9]`.
#[aggregate(never_null)]
fn time_series_predict_linear_to_grid(call: &AggregateCall) -> Result<Aggregate> {
    let form = SampleForm::of(call, 5, 0)?;
    let grid = Grid::new(call, &form.time)?;
    let seconds = grid.seconds(call, 4)?;
    Ok(on_grid(call, form, grid, DataType::FLOAT64.nullable(), move |window| {
        Line::fit(&window).map(|line| Value::Float(line.intercept + line.slope * seconds))
    }))
}

/// Like `timeSeriesLastToGrid`, with the `intercept` at the point and the `slope` of the line that fits best.
/// Example: `timeSeriesLinearRegressionToGrid(20, 20, 0, 20)([10, 20]::Array(UInt32), [5., 7.])` gives `[(7,0.2)]`.
#[aggregate(never_null)]
fn time_series_linear_regression_to_grid(call: &AggregateCall) -> Result<Aggregate> {
    let line_type =
        DataType::named_tuple(["intercept", "slope"].map(|name| (name.into(), DataType::FLOAT64.nullable())));
    bind(
        call,
        |_| line_type,
        |window| {
            Line::fit(&window).map(|line| Value::Tuple(vec![Value::Float(line.intercept), Value::Float(line.slope)]))
        },
    )
}

fn bind(
    call: &AggregateCall,
    element: impl FnOnce(&SampleForm) -> DataType,
    compute: impl Fn(Window) -> Option<Value> + Send + Sync + 'static,
) -> Result<Aggregate> {
    let form = SampleForm::of(call, 4, 0)?;
    let grid = Grid::new(call, &form.time)?;
    let element = element(&form);
    Ok(on_grid(call, form, grid, element, compute))
}

fn value_of(call: &AggregateCall, pick: fn(Window) -> Sample) -> Result<Aggregate> {
    bind(call, |form| form.value.nullable(), move |window| Some(Value::Float(pick(window).value)))
}

fn time_of(call: &AggregateCall, pick: fn(Window) -> Sample) -> Result<Aggregate> {
    bind(call, |form| form.time.nullable(), move |window| Some(Value::Int(pick(window).time.into())))
}

fn presence(call: &AggregateCall) -> Result<Aggregate> {
    bind(call, |_| DataType::UINT8.nullable(), |_| Some(Value::Int(1)))
}

fn count(call: &AggregateCall, count: fn(&[Sample]) -> usize) -> Result<Aggregate> {
    bind(call, |_| DataType::UINT64.nullable(), move |window| Some(Value::Int(count(window.samples) as i128)))
}

fn float(call: &AggregateCall, compute: fn(Window) -> Option<f64>) -> Result<Aggregate> {
    bind(call, |_| DataType::FLOAT64.nullable(), move |window| compute(window).map(Value::Float))
}

fn last(window: Window) -> Sample {
    window.samples[window.samples.len() - 1]
}

fn least(window: Window) -> Sample {
    extreme(window.samples, f64::le)
}

fn greatest(window: Window) -> Sample {
    extreme(window.samples, f64::ge)
}

/// It is NaN only if all are.
fn extreme(samples: &[Sample], wins: fn(&f64, &f64) -> bool) -> Sample {
    samples
        .iter()
        .fold(samples[0], |best, &next| if best.value.is_nan() || wins(&next.value, &best.value) { next } else { best })
}

fn values(samples: &[Sample]) -> impl ExactSizeIterator<Item = f64> {
    samples.iter().map(|sample| sample.value)
}

/// Each value with the next.
fn steps(samples: &[Sample]) -> impl Iterator<Item = (f64, f64)> {
    values(samples).zip(values(&samples[1..]))
}

/// The values that a counter had before each fall.
fn resets(samples: &[Sample]) -> impl Iterator<Item = f64> {
    steps(samples).filter(|(from, to)| to < from).map(|(from, _)| from)
}

/// Neumaier's compensated sum, as Prometheus has it.
fn sum(values: impl Iterator<Item = f64>) -> f64 {
    let (total, lost) = values.fold((0.0_f64, 0.0), |(total, lost), value| {
        let (large, small) = if total.abs() >= value.abs() { (total, value) } else { (value, total) };
        (large + small, lost + (large - (large + small) + small))
    });
    if total.is_finite() { total + lost } else { total }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len();
    sum(values) / count as f64
}

fn variance(samples: &[Sample]) -> f64 {
    let center = mean(values(samples));
    mean(values(samples).map(|value| (value - center).powi(2)))
}

/// Between the two nearest values. NaN counts as the least.
fn quantile(values: &mut [f64], level: f64) -> f64 {
    if !(0.0..=1.0).contains(&level) {
        return level * f64::INFINITY;
    }
    let order = |left: &f64, right: &f64| left.partial_cmp(right).unwrap_or(right.is_nan().cmp(&left.is_nan()));
    let rank = level * (values.len() - 1) as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(rank as usize, order);
    match above.iter().copied().min_by(order) {
        Some(high) if rank.fract() > 0.0 => low * (1.0 - rank.fract()) + high * rank.fract(),
        _ => low,
    }
}

fn median_deviation(Window { samples, scratch, .. }: Window) -> Option<f64> {
    if values(samples).any(f64::is_nan) {
        return Some(f64::NAN);
    }
    scratch.clear();
    scratch.extend(values(samples));
    let median = quantile(scratch, 0.5);
    scratch.iter_mut().for_each(|value| *value = (*value - median).abs());
    Some(quantile(scratch, 0.5))
}

/// The change from the first sample to the last, and the factor by which Prometheus stretches it over the window.
fn extrapolation(Window { samples, grid, point, .. }: &Window, is_counter: bool) -> Option<(f64, f64)> {
    let [first, .., last] = samples else { return None };
    let change = last.value - first.value + if is_counter { resets(samples).sum() } else { 0.0 };
    let sampled = (grid.ticks(last) - grid.ticks(first)) as f64;
    let spacing = sampled / (samples.len() - 1) as f64;
    // A series that stays far from an edge of the window is taken to begin or end half a step beyond its samples.
    let reach = |gap: i128| if gap as f64 >= spacing * 1.1 { spacing / 2.0 } else { gap as f64 };
    let mut before = reach(grid.ticks(first) - (point - grid.window));
    if is_counter && change > 0.0 && first.value >= 0.0 {
        // A counter has not been below zero.
        before = before.min(sampled * (first.value / change));
    }
    Some((change, (sampled + before + reach(point - grid.ticks(last))) / sampled))
}

/// The line of least squares, over the seconds since the window's point.
struct Line {
    intercept: f64,
    slope: f64,
}

impl Line {
    fn fit(Window { samples, grid, point, .. }: &Window) -> Option<Self> {
        let seconds = || samples.iter().map(|sample| (grid.ticks(sample) - point) as f64 / grid.ticks_per_second());
        let mean_time = mean(seconds());
        let mean_value = mean(values(samples));
        let covariance =
            sum(seconds().zip(values(samples)).map(|(time, value)| (time - mean_time) * (value - mean_value)));
        let slope = covariance / sum(seconds().map(|time| (time - mean_time).powi(2)));
        (samples.len() > 1).then_some(Self { intercept: mean_value - slope * mean_time, slope })
    }
}
