//! Quantiles of whole milliseconds. Like ClickHouse's, they are exact for a few values and read off a histogram for more.

use base::Result;
use column::{DataType, Value};
use expr::Aggregate;
use expr::aggregate::{AggregateCall, State};

use super::{Keys, Request, Sketch};
use crate::encoding::hashes::wang_hash;

/// Longer times count as this.
const LONGEST: u16 = 30_000;
/// Below this each millisecond has a bucket of its own.
const FIRST_WIDE: u16 = 1024;
const WIDTH: u16 = 16;

const fn bucket_of(time: u16) -> usize {
    (if time < FIRST_WIDE { time } else { FIRST_WIDE + (time - FIRST_WIDE) / WIDTH }) as usize
}

fn start_of(bucket: u16) -> u16 {
    if bucket < FIRST_WIDE { bucket } else { FIRST_WIDE + (bucket - FIRST_WIDE) * WIDTH }
}

/// What stands for a bucket: for a wide one a time near its start, which a hash picks.
fn representative(start: u16) -> u16 {
    match start {
        FIRST_WIDE..LONGEST => {
            let offset = wang_hash(((start - FIRST_WIDE) / WIDTH).into()) % u32::from(WIDTH);
            start + offset as u16 - WIDTH / 2
        }
        _ => start,
    }
}

/// One of the two is empty.
#[derive(Default)]
struct Timings<const MAX_EXACT: u64> {
    /// A time is repeated as often as it weighs.
    exact: Vec<u16>,
    /// The weight in each bucket.
    histogram: Vec<u64>,
}

impl<const MAX_EXACT: u64> Timings<MAX_EXACT> {
    #[inline(always)]
    fn insert(&mut self, time: u16, weight: u64) {
        match self.histogram.get_mut(bucket_of(time)) {
            Some(held) => *held = held.saturating_add(weight),
            None => self.insert_exact(time, weight),
        }
    }

    fn insert_exact(&mut self, time: u16, weight: u64) {
        if weight <= MAX_EXACT - self.exact.len() as u64 {
            return self.exact.extend(std::iter::repeat_n(time, weight as usize));
        }
        self.histogram = vec![0; bucket_of(LONGEST) + 1];
        self.histogram[bucket_of(time)] = weight;
        std::mem::take(&mut self.exact).into_iter().for_each(|time| self.insert(time, 1));
    }

    /// Each time, or the start of each bucket, with its weight. They are in order.
    fn weights(&self) -> Vec<(u16, u64)> {
        let mut sorted = self.exact.clone();
        sorted.sort_unstable();
        let exact = sorted.chunk_by(u16::eq).map(|run| (run[0], run.len() as u64));
        let filled = self.histogram.iter().zip(0..).filter(|(weight, _)| **weight > 0);
        exact.chain(filled.map(|(&weight, bucket)| (start_of(bucket), weight))).collect()
    }

    fn read(&self, levels: &[f64]) -> Option<Vec<Value>> {
        let mut total = 0.0;
        let steps = Vec::from_iter(self.weights().into_iter().map(|(time, weight)| {
            total += weight as f64;
            (time, total)
        }));
        let last = steps.len().checked_sub(1)?;
        let reaching = |weight: f64| steps[steps.partition_point(|step| step.1 < weight).min(last)].0;
        let time_at = |level: &f64| match self.histogram.is_empty() {
            true => reaching((level * total).floor() + 1.0),
            false => representative(reaching((level * total).ceil())),
        };
        Some(levels.iter().map(time_at).map(|time| Value::Float(time.into())).collect())
    }
}

impl<const MAX_EXACT: u64> Sketch for Timings<MAX_EXACT> {
    #[inline(always)]
    fn add(&mut self, key: i128, weight: u64) {
        let time = Keys::of_float(key);
        if time >= 0.0 {
            self.insert(time.min(LONGEST.into()) as u16, weight);
        }
    }

    fn merge(&mut self, other: &Self) {
        match other.histogram.is_empty() {
            true => other.exact.iter().for_each(|&time| self.insert(time, 1)),
            false => other.weights().into_iter().for_each(|(time, weight)| self.insert(time, weight)),
        }
    }
}

/// The stored form is that of all weighted quantiles: the key of each value as a float, and its weight.
impl<const MAX_EXACT: u64> State for Timings<MAX_EXACT> {
    fn save(&self, out: &mut Vec<u8>) {
        Vec::from_iter(self.weights().into_iter().map(|(time, weight)| (Keys::of(f64::from(time)), weight))).save(out);
    }

    fn load(input: &mut &[u8]) -> Result<Self> {
        let mut timings = Self::default();
        Vec::<(i128, u64)>::load(input)?.into_iter().for_each(|(key, weight)| timings.add(key, weight));
        Ok(timings)
    }

    fn heap_size(&self) -> usize {
        self.exact.capacity() * size_of::<u16>() + self.histogram.capacity() * size_of::<u64>()
    }
}

pub(super) fn bind(call: &AggregateCall) -> Result<Aggregate> {
    let request = Request::new(call, 0)?.in_floats();
    call.expect(0, "an integer or a float", |given| !given.is_decimal() && given.scale() == 0)?;
    match call.name().contains("Weighted") {
        true => request.bind(DataType::FLOAT32, Timings::<31>::read),
        false => request.bind(DataType::FLOAT32, Timings::<5672>::read),
    }
}
