//! SUMMARIZE: a row about each column, from one pass over the data.
//!
//! Counts and extremes come from all rows. Quartiles and histograms come from a random sample, which is all rows if
//! there are no more than [`MAX_SAMPLED`].

use std::sync::Arc;

use base::{Result, error};
use column::{Chunk, DataType, Field, Scalar, Value};
use operators::aggregate::{AggregateCall, Aggregation, aggregate};
use parking_lot::Mutex;
use pipeline::{PullingExecutor, Transform};
use syntax::ast::TableSource;
use text::ToText;

use crate::execution::Execution;
use crate::output::Rows;
use crate::system::{Listing, row};

pub const COLUMNS: [&str; 10] =
    ["column", "type", "nulls", "distinct", "min", "q25", "median", "q75", "max", "histogram"];

const MAX_SAMPLED: usize = 40_000;
const BARS: usize = 10;
const AGGREGATES: [&str; 4] = ["count", "uniq", "min", "max"];

pub fn interpret(execution: &Execution, source: &TableSource) -> Result<Rows> {
    let pipe = execution.select_all(source.clone())?.into_pipe()?;
    let header = pipe.header().clone();
    let sample = Arc::new(Mutex::new(Sample::of(&header)));
    let pipe = pipe.add_transform(header.clone(), |_| Box::new(Sampling(sample.clone())));

    // A type that has no order, say, goes without the aggregates that need one.
    let mut calls = Vec::new();
    let mut places = Vec::new();
    for (position, field) in header.iter().enumerate() {
        places.push(AGGREGATES.map(|name| {
            let types = vec![field.data_type.clone()];
            let function = functions::registry().bind_aggregate(name, Vec::new(), types, &execution.settings).ok()?;
            calls.push(AggregateCall { function, arguments: vec![position] });
            Some(calls.len() - 1)
        }));
    }
    let results = calls.iter().map(|call| Field::new("", call.function.result.clone())).collect();
    let all = Aggregation { keys: Vec::new(), calls, gives_keys: false, totals: None, cutoff: None };
    let pipe = aggregate(pipe, results, all, execution.settings.max_threads.get());
    let results = PullingExecutor::new(pipe, &execution.context).pull()?;
    let results = results.ok_or_else(|| error!(LogicalError, "an aggregation gave no row"))?;

    let sample = sample.lock();
    let describe = |((field, places), sampled): ((&Field, [Option<usize>; 4]), &column::Column)| {
        let [count, distinct, min, max] = places.map(|place| Some(results.columns[place?].value(0)));
        let [count, distinct] = [count, distinct].map(|number| Some(number?.as_int()? as u64));
        let mut values = Vec::from_iter((0..sampled.len()).map(|row| sampled.value(row)));
        values.retain(|value| !value.is_null() && !value.as_float().is_some_and(f64::is_nan));
        values.sort_by(|left, right| left.partial_cmp(right).unwrap_or(std::cmp::Ordering::Equal));
        let data_type = field.data_type.value_type();
        let text = |value: Option<Value>| {
            let value = value.filter(|value| !value.is_null() && count != Some(0))?;
            Some(Scalar::new(value, data_type.clone()).to_text())
        };
        let quartile =
            |quarter: usize| text(values.get(values.len() * quarter / 4).filter(|_| is_measure(data_type)).cloned());
        let nulls = count.map(|count| sample.seen - count);
        let [min, max, histogram] = [text(min), text(max), Some(histogram(&values, data_type))];
        row![
            field.name,
            data_type.to_string(),
            nulls,
            distinct,
            min,
            quartile(1),
            quartile(2),
            quartile(3),
            max,
            histogram
        ]
    };
    Listing(
        "column String, type String, nulls Nullable(UInt64), distinct Nullable(UInt64), min Nullable(String), \
         q25 Nullable(String), median Nullable(String), q75 Nullable(String), max Nullable(String), histogram String",
        header.iter().zip(places).zip(&sample.rows.columns).map(describe).collect(),
    )
    .into_rows()
}

fn is_measure(data_type: &DataType) -> bool {
    *data_type != DataType::Bool && data_type.is_number() || data_type.is_date_or_time()
}

/// For numbers and times, the rows in equal ranges from the least to the greatest. For anything else, the rows of the
/// commonest values.
fn histogram(sorted: &[Value], data_type: &DataType) -> String {
    let numbers = Vec::from_iter(sorted.iter().filter_map(Value::as_float).filter(|number| number.is_finite()));
    let counts = match (numbers.first(), numbers.last()) {
        (Some(least), Some(greatest)) if is_measure(data_type) && least < greatest => {
            // A few whole numbers each get a bar of their own, so that none stays empty by accident.
            let range = greatest - least + if data_type.is_float() { 0.0 } else { 1.0 };
            let bars = if !data_type.is_float() && range < 1.5 * BARS as f64 { range as usize } else { BARS };
            let mut counts = vec![0; bars];
            numbers
                .iter()
                .for_each(|number| counts[(((number - least) / range * bars as f64) as usize).min(bars - 1)] += 1);
            counts
        }
        _ => {
            let mut counts = Vec::from_iter(sorted.chunk_by(|left, right| left == right).map(<[Value]>::len));
            counts.sort_by_key(|&count| std::cmp::Reverse(count));
            counts.truncate(BARS);
            counts
        }
    };
    let highest = counts.iter().copied().max().unwrap_or(1);
    counts.iter().map(|count| [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(count * 8).div_ceil(highest)]).collect()
}

/// Keeps each row with the same chance, which it halves whenever it has too many.
struct Sample {
    rows: Chunk,
    seen: u64,
    chance: f64,
    random: fastrand::Rng,
}

impl Sample {
    fn of(header: &[Field]) -> Self {
        Self { rows: Chunk::empty(header), seen: 0, chance: 1.0, random: fastrand::Rng::with_seed(0) }
    }

    fn add(&mut self, chunk: &Chunk) {
        self.seen += chunk.rows as u64;
        let picked = self.pick(chunk, self.chance).compact();
        self.rows = Chunk::concat(&[self.rows.clone(), picked]);
        while self.rows.rows > MAX_SAMPLED {
            self.chance /= 2.0;
            self.rows = self.pick(&self.rows.clone(), 0.5);
        }
    }

    fn pick(&mut self, chunk: &Chunk, chance: f64) -> Chunk {
        chunk.take(&Vec::from_iter((0..chunk.rows as u32).filter(|_| self.random.f64() < chance)))
    }
}

struct Sampling(Arc<Mutex<Sample>>);

impl Transform for Sampling {
    fn name(&self) -> String {
        "SamplingTransform".into()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        self.0.lock().add(&chunk);
        Ok(chunk)
    }
}
