//! A regular grid of times, and the aggregate that computes a value from the window of samples before each point.

use base::{Result, bail, watch};
use column::time::Zone;
use column::{Column, ColumnBuilder, DataType, Scalar, Value, power_of_ten};
use expr::aggregate::{Accumulator, AggregateCall, Groups};
use expr::{Aggregate, Args, Expr, State};
use text::ToText;

use super::Uniform;
use super::samples::{Sample, SampleForm, put_in_order};
use crate::arrays::offsets_of;

const MAX_POINTS: i128 = (1 << 24) - 1;

/// Times and durations are in ticks, which are milliseconds unless a parameter or the samples are finer.
pub struct Grid {
    start: i128,
    step: i128,
    points: usize,
    /// A window is open at its start, and closed at its point.
    pub window: i128,
    scale: u8,
    /// The ticks in one unit of the samples' times.
    sample_unit: i128,
}

/// The number of points from `start` up to and including `end`.
pub fn count_points(start: i128, end: i128, step: i128) -> Result<usize> {
    match end - start {
        ..0 => bail!(BadArguments, "a grid cannot end before its start"),
        0 => Ok(1),
        _ if step <= 0 => bail!(BadArguments, "the step of a grid must be positive"),
        length if length / step >= MAX_POINTS => bail!(BadArguments, "a grid can have at most {MAX_POINTS} points"),
        length => Ok((length / step) as usize + 1),
    }
}

impl Grid {
    /// From the first four parameters: start, end, step and window.
    pub fn new(call: &AggregateCall, time: &DataType) -> Result<Self> {
        let scales = call.parameters().iter().map(|given| given.data_type.value_type().scale());
        let scale = scales.fold(time.scale(), u8::max).clamp(3, 9);
        let ticks = |index| parameter_ticks(call, index, scale);
        let (start, step, window) = (ticks(0)?, ticks(2)?, ticks(3)?);
        if window < 0 {
            bail!(BadArguments, "the window of a grid cannot be negative");
        }
        let points = count_points(start, ticks(1)?, step)?;
        Ok(Self { start, step, points, window, scale, sample_unit: power_of_ten(scale - time.scale()) })
    }

    pub fn ticks_per_second(&self) -> f64 {
        power_of_ten(self.scale) as f64
    }

    /// A further parameter that is a duration, in seconds.
    pub fn seconds(&self, call: &AggregateCall, index: usize) -> Result<f64> {
        Ok(parameter_ticks(call, index, self.scale)? as f64 / self.ticks_per_second())
    }

    pub fn ticks(&self, sample: &Sample) -> i128 {
        i128::from(sample.time) * self.sample_unit
    }

    fn point(&self, index: usize) -> i128 {
        self.start + self.step * index as i128
    }

    fn covers(&self, sample: &Sample) -> bool {
        (self.start - self.window + 1..=self.point(self.points - 1)).contains(&self.ticks(sample))
    }
}

/// A parameter is a time or a number of seconds, or the text of a time, a number or a duration such as `1m`.
fn parameter_ticks(call: &AggregateCall, index: usize, scale: u8) -> Result<i128> {
    let ticks = |given: &Scalar| {
        let mut given = Expr::from(given.clone());
        if let Some(text) = given.constant_value().and_then(Value::as_bytes) {
            given = match text::parse_float(text) {
                Some(seconds) => Scalar::float(seconds).into(),
                None if index < 2 => given.cast(&DataType::DateTime64(scale, Zone::SESSION))?,
                None => call.registry.call("parseTimeDelta", vec![given], call.settings)?,
            };
        }
        let Scalar { value, data_type } = given.evaluate()?;
        let ticks = match (value, data_type.value_type()) {
            (Value::Float(seconds), _) if seconds.is_finite() => {
                Some((seconds * power_of_ten(scale) as f64).round() as i128)
            }
            (Value::Int(units), own) if own.is_number() || own.zone().is_some() => {
                units.checked_mul(power_of_ten(scale)).map(|scaled| scaled / power_of_ten(own.scale()))
            }
            _ => bail!(IllegalTypeOfArgument, "parameter {} of {} must be a time or a number", index + 1, call.name()),
        };
        match ticks.map(i64::try_from) {
            Some(Ok(ticks)) => Ok(i128::from(ticks)),
            _ => bail!(BadArguments, "parameter {} of {} is out of range", index + 1, call.name()),
        }
    };
    let given = &call.parameters()[index];
    // The type of a state keeps a time as its text, without its zone.
    if call.keeps_states
        && given.data_type.zone().is_some()
        && ticks(&Scalar::string(given.to_text()))? != ticks(given)?
    {
        bail!(NotImplemented, "a state cannot keep a grid in another time zone; give its ends in Unix time");
    }
    ticks(given)
}

/// The samples before one point, in the order of their times. There is at least one.
pub struct Window<'a> {
    pub samples: &'a [Sample],
    pub grid: &'a Grid,
    pub point: i128,
    /// The level of a quantile at this point.
    pub level: f64,
    /// Space that a function may use as it likes.
    pub scratch: &'a mut Vec<f64>,
}

#[derive(Default, State)]
struct Series {
    samples: Vec<Sample>,
    levels: Uniform,
}

type Compute = dyn Fn(Window) -> Option<Value> + Send + Sync;

struct OnGrid {
    form: SampleForm,
    grid: Grid,
    element: DataType,
    compute: Box<Compute>,
}

/// An array of what `compute` gives for each window. It has the default of `element`, NULL, where there is nothing.
pub fn on_grid(
    call: &AggregateCall,
    form: SampleForm,
    grid: Grid,
    element: DataType,
    compute: impl Fn(Window) -> Option<Value> + Send + Sync + 'static,
) -> Aggregate {
    call.aggregate(DataType::array(element.clone()), OnGrid { form, grid, element, compute: Box::new(compute) })
}

impl Accumulator for OnGrid {
    type State = Series;

    fn add(&self, states: &mut [Series], groups: Groups, args: &Args) -> Result<()> {
        let level_index = self.form.arguments;
        match (level_index < args.columns().len()).then(|| args.flat(level_index)) {
            Some(Column::Lists(lists)) if lists.ranges().any(|range| range.len() != self.grid.points) => {
                bail!(BadArguments, "an array of levels needs one for each of the {} points", self.grid.points)
            }
            Some(Column::Lists(lists)) => groups.each(states, lists.ranges(), |series, range| {
                series.levels.observe(lists.values.values()[range].iter().copied());
            }),
            Some(levels) => {
                groups.each(states, levels.values(), |series, &level| series.levels.observe([level].into_iter()))
            }
            None => {}
        }
        self.form.each(args, |row, sample| {
            if self.grid.covers(&sample) {
                states[groups.of_row(row) as usize].samples.push(sample);
            }
        })
    }

    fn merge(&self, series: &mut Series, other: &Series) {
        series.samples.extend(&other.samples);
        series.levels.merge(&other.levels);
    }

    fn finish(&self, states: &[Series]) -> Result<Column> {
        const SAMPLES_BETWEEN_CHECKS: usize = 1 << 16;
        let grid = &self.grid;
        let offsets = offsets_of(states.iter().map(|_| grid.points))?;
        let missing = self.element.default_value();
        let mut results = ColumnBuilder::new(&self.element);
        let (mut sorted, mut scratch) = (Vec::new(), Vec::new());
        let mut unchecked = 0;
        for series in states {
            let levels = series.levels.get("the level of a quantile")?;
            sorted.clone_from(&series.samples);
            put_in_order(&mut sorted);
            let (mut first, mut end) = (0, 0);
            for index in 0..grid.points {
                let point = grid.point(index);
                end += sorted[end..].iter().take_while(|sample| grid.ticks(sample) <= point).count();
                first +=
                    sorted[first..end].iter().take_while(|sample| grid.ticks(sample) <= point - grid.window).count();
                let level = levels.get(index).or(levels.first()).copied().unwrap_or(f64::NAN);
                let window = Window { samples: &sorted[first..end], grid, point, level, scratch: &mut scratch };
                results.push((first < end).then(|| (self.compute)(window)).flatten().as_ref().unwrap_or(&missing));
                unchecked += 1 + end - first;
                if unchecked > SAMPLES_BETWEEN_CHECKS {
                    unchecked = 0;
                    watch::check()?;
                }
            }
        }
        Ok(Column::lists(offsets, results.finish()))
    }
}
