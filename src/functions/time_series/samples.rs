//! Collecting samples. They come as a time and a value, as an array of each, or as one array of pairs.

use base::{Result, bail};
use column::{Column, DataType, Primitive};
use expr::aggregate::{Accumulator, AggregateCall, Groups};
use expr::{Aggregate, AggregateFunction, Args, State};

use super::is_timestamp;
use crate::arrays::offsets_of;
use crate::loops::{map, narrow, widen};
use crate::table::table;

pub const FUNCTIONS: &[AggregateFunction] = table! {
    /// The samples in the order of their times. Of those at one time, the greatest counts.
    /// Example: `timeSeriesGroupArray([9, 5, 9]::Array(UInt32), [1., 2., 3.])` gives `[(5,2),(9,3)]`.
    "timeSeriesGroupArray" => aggregate(|call| collect(call, false)).never_null();
    /// The two latest samples, the latest first.
    /// Example: `timeSeriesLastTwoSamples(toUInt32(number), number / 2) FROM numbers(5)` gives `[(4,2),(3,1.5)]`.
    "timeSeriesLastTwoSamples" => aggregate(|call| collect(call, true)).never_null();
};

#[derive(Clone, Copy, State)]
pub struct Sample {
    /// As it is stored in its column.
    pub time: i64,
    pub value: f64,
}

/// Sorts samples by time, and keeps the greatest at each. NaN loses to any number.
pub fn put_in_order(samples: &mut Vec<Sample>) {
    samples.sort_by_key(|sample| sample.time);
    samples.dedup_by(|later, kept| {
        let is_repeat = later.time == kept.time;
        if is_repeat {
            kept.value = kept.value.max(later.value);
        }
        is_repeat
    });
}

/// How the leading arguments of a call hold samples.
#[derive(Clone)]
pub struct SampleForm {
    pub time: DataType,
    pub value: DataType,
    pub arguments: usize,
}

impl SampleForm {
    /// The call has `further` arguments after the samples. Where there is no grid, a time may be a signed offset.
    pub fn of(call: &AggregateCall, parameters: usize, further: usize) -> Result<Self> {
        call.expect_counts(parameters..=parameters, 1 + further..=2 + further)?;
        let arguments = call.types().len() - further;
        let pair = match &call.types()[..arguments] {
            [DataType::Array(pair)] => pair.fields().to_vec(),
            [DataType::Array(time), DataType::Array(value)] => vec![(**time).clone(), (**value).clone()],
            other => other.to_vec(),
        };
        let is_offset = |time: &DataType| {
            parameters == 0
                && matches!(time.primitive(), Some(Primitive::Int16 | Primitive::Int32 | Primitive::Int64))
                && time.is_integer()
        };
        match <[DataType; 2]>::try_from(pair) {
            Ok([time, value]) if (is_timestamp(&time) || is_offset(&time)) && value.is_float() => {
                Ok(Self { time, value, arguments })
            }
            _ => bail!(
                IllegalTypeOfArgument,
                "aggregate function {} takes a time and a float, an array of each, or an array of such pairs",
                call.name()
            ),
        }
    }

    /// Calls `add` with each sample and its row.
    #[inline]
    pub fn each(&self, args: &Args, mut add: impl FnMut(usize, Sample)) -> Result<()> {
        let (lists, times, values) = match args.flat(0) {
            Column::Lists(lists) if self.arguments == 1 => {
                let fields = &lists.values.as_tuples().fields;
                (Some(lists), &fields[0], &fields[1])
            }
            Column::Lists(lists) if lists.offsets != args.lists(1).offsets => {
                bail!(BadArguments, "the arrays of times and of values differ in length")
            }
            Column::Lists(lists) => (Some(lists), &*lists.values, &*args.lists(1).values),
            times => (None, times, args.flat(1)),
        };
        let times = widen(times);
        let values = floats(values);
        for row in 0..args.rows() {
            for index in lists.map_or(row..row + 1, |lists| lists.range(row)) {
                add(row, Sample { time: times[index], value: values[index] });
            }
        }
        Ok(())
    }
}

fn floats(column: &Column) -> Vec<f64> {
    match column.primitive() {
        Some(Primitive::Float32) => map(column.values::<f32>(), f64::from),
        _ => column.values().to_vec(),
    }
}

struct Collector {
    form: SampleForm,
    keeps_last_two: bool,
}

impl Collector {
    /// Drops what can no longer be in the result.
    fn prune(&self, samples: &mut Vec<Sample>) {
        if self.keeps_last_two && samples.len() > 2 {
            put_in_order(samples);
            samples.drain(..samples.len().saturating_sub(2));
        }
    }
}

impl Accumulator for Collector {
    type State = Vec<Sample>;

    fn add(&self, states: &mut [Vec<Sample>], groups: Groups, args: &Args) -> Result<()> {
        self.form.each(args, |row, sample| {
            let samples = &mut states[groups.of_row(row) as usize];
            samples.push(sample);
            self.prune(samples);
        })
    }

    fn merge(&self, samples: &mut Vec<Sample>, other: &Vec<Sample>) {
        samples.extend(other);
        self.prune(samples);
    }

    fn finish(&self, states: &[Vec<Sample>]) -> Result<Column> {
        let mut series = states.to_vec();
        for samples in &mut series {
            put_in_order(samples);
            if self.keeps_last_two {
                samples.reverse();
            }
        }
        let offsets = offsets_of(series.iter().map(Vec::len))?;
        let (times, values): (Vec<_>, Vec<_>) =
            series.iter().flatten().map(|sample| (sample.time, sample.value)).unzip();
        let count = times.len();
        let times = narrow(times, self.form.time.primitive().unwrap_or(Primitive::Int64));
        let values = if self.form.value == DataType::FLOAT32 {
            map(&values, |value| value as f32).into()
        } else {
            values.into()
        };
        Ok(Column::lists(offsets, Column::tuples([times, values], count)))
    }
}

fn collect(call: &AggregateCall, keeps_last_two: bool) -> Result<Aggregate> {
    let form = SampleForm::of(call, 0, 0)?;
    let result = DataType::array(DataType::tuple([form.time.clone(), form.value.clone()]));
    Ok(call.aggregate(result, Collector { form, keeps_last_two }))
}
