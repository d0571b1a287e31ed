//! Scalar functions of grids and of arrays of samples, and Prometheus's spellings.

use std::io::Write;

use base::{Result, bail};
use column::{Column, DataType, Mask, Primitive, power_of_ten};
use expr::{Args, Call, Function, Kernel, scalar};

use super::grid::count_points;
use super::is_timestamp;
use crate::arrays::{gather, offsets_of, ranges, stored_elements};
use crate::loops::{narrow, widen};

pub const FUNCTIONS: &[Function] = &[
    TIME_SERIES_RANGE,
    TIME_SERIES_FROM_GRID,
    TIME_SERIES_SLICE_SORTED_ARRAY,
    TIME_SERIES_METRIC_TYPE_TO_SUFFIXES,
    TIME_SERIES_PROMETHEUS_VALUE_TO_STRING,
];

/// The grids that a start, an end and a step in the first three arguments describe.
struct Grids {
    time: DataType,
    /// What each argument is multiplied by, to be in the units of `time`.
    factors: [i128; 3],
}

impl Grids {
    fn new(call: &Call) -> Result<Self> {
        call.expect_each(..2, "a DateTime, DateTime64 or UInt32", is_timestamp)?;
        let is_step = |given: &DataType| {
            (given.is_integer() || given.is_decimal()) && given.primitive().is_some_and(|step| step.bytes() <= 8)
        };
        call.expect(2, "an integer or a decimal of up to 64 bits", is_step)?;
        let types = &call.types()[..3];
        let scale = types.iter().map(DataType::scale).max().unwrap_or(0);
        let is_fine = types.iter().any(|given| given.is_decimal() || matches!(given, DataType::DateTime64(..)));
        let time = match types.iter().find_map(DataType::zone) {
            _ if scale > 9 => bail!(ArgumentOutOfBound, "the step of a grid can have at most 9 decimal places"),
            zone if is_fine => DataType::DateTime64(scale, zone.unwrap_or_default()),
            Some(zone) => DataType::DateTime(zone),
            None => DataType::UINT32,
        };
        Ok(Self { time, factors: std::array::from_fn(|index| power_of_ten(scale - types[index].scale())) })
    }

    /// The array of points for each row.
    fn points(&self, args: &Args) -> Result<Column> {
        let columns = [0, 1, 2].map(|index| widen(args.flat(index)));
        let grid = |row: usize| [0, 1, 2].map(|index| i128::from(columns[index][row]) * self.factors[index]);
        let counts =
            (0..args.rows()).map(grid).map(|[start, end, step]| match (i64::try_from(start), i64::try_from(end)) {
                (Ok(_), Ok(_)) => count_points(start, end, step),
                _ => bail!(DecimalOverflow, "the ends of a grid do not fit into {}", self.time),
            });
        let counts = counts.collect::<Result<Vec<_>>>()?;
        let offsets = offsets_of(counts.iter().copied())?;
        let mut points = Vec::new();
        for ([start, _, step], count) in (0..args.rows()).map(grid).zip(counts) {
            points.extend((0..count).map(|index| (start + step * index as i128) as i64));
        }
        Ok(Column::lists(offsets, narrow(points, self.time.primitive().unwrap_or(Primitive::Int64))))
    }
}

/// The times from a start up to and including an end, at a step of seconds.
/// Example: `timeSeriesRange(toUInt32(10), toUInt32(30), 10)` gives `[10,20,30]`.
#[scalar]
fn time_series_range(call: &Call) -> Result<Kernel> {
    call.expect_count(3..=3)?;
    let grids = Grids::new(call)?;
    Ok(Kernel::new(DataType::array(grids.time.clone()), move |args| grids.points(args)))
}

/// Pairs the times of `timeSeriesRange` with an array of as many values, and leaves out the NULLs.
/// Example: `timeSeriesFromGrid(toUInt32(10), toUInt32(30), 10, [1., NULL, 3.])` gives `[(10,1),(30,3)]`.
#[scalar]
fn time_series_from_grid(call: &Call) -> Result<Kernel> {
    call.expect_count(4..=4)?;
    let grids = Grids::new(call)?;
    let sample = DataType::tuple([grids.time.clone(), call.expect_array(3)?.value_type().clone()]);
    Ok(Kernel::new(DataType::array(sample), move |args| {
        let points = grids.points(args)?;
        let (points, values) = (points.as_lists(), args.lists(3));
        if points.offsets != values.offsets {
            bail!(BadArguments, "an array needs one value for each point of its grid");
        }
        let count = values.values.len();
        let valid = values.values.validity().unwrap_or_else(|| Mask::filled(count, true));
        let samples = Column::tuples([(*points.values).clone(), values.values.without_nulls()], count);
        gather(&samples, args.rows(), &mut |row, kept| {
            kept.extend(values.range(row).filter(|&element| valid.get(element)).map(|element| element as u32));
            Ok(())
        })
    }))
}

/// The samples of an array, which is sorted by time, that lie from one time up to and including another.
/// Example: `timeSeriesSliceSortedArray([(1, 5), (2, 6), (3, 7)]::Array(Tuple(UInt32, Float64)), 2, 9)` gives `[(2,6),(3,7)]`.
#[scalar]
fn time_series_slice_sorted_array(call: &Call) -> Result<Kernel> {
    call.expect_count(3..=3)?;
    let time = match call.expect_array(0)?.fields() {
        [time, value] if is_timestamp(time) && value.is_float() => time.clone(),
        _ => return Err(call.wrong_type(0, "an array of pairs of a time and a float")),
    };
    call.expect_each(1.., "a time or a number", |given| is_timestamp(given) || given.is_number())?;
    let samples = call.types()[0].clone();
    let kernel = Kernel::new(samples.clone(), |args| {
        let range = ranges(args, 0);
        let samples = stored_elements(args, 0);
        let times = widen(&samples.as_tuples().fields[0]);
        let [least, greatest] = [1, 2].map(|index| widen(args.flat(index)));
        gather(samples, args.rows(), &mut |row, kept| {
            let own = &times[range(row)];
            let within =
                own.partition_point(|&time| time < least[row])..own.partition_point(|&time| time <= greatest[row]);
            kept.extend(within.map(|index| (range(row).start + index) as u32));
            Ok(())
        })
    });
    Ok(kernel.casting([samples, time.clone(), time]))
}

/// What follows the name of a metric in the names of its series, by the metric's type in Prometheus.
/// Example: `timeSeriesMetricTypeToSuffixes('counter')` gives `['','_total']`.
#[scalar]
fn time_series_metric_type_to_suffixes(metric_type: &[u8]) -> Vec<&'static [u8]> {
    match metric_type {
        b"counter" => vec![b"", b"_total"],
        b"histogram" => vec![b"_bucket", b"_count", b"_sum"],
        b"gaugehistogram" => vec![b"_bucket", b"_gcount", b"_gsum"],
        b"summary" => vec![b"", b"_count", b"_sum"],
        b"info" => vec![b"", b"_info"],
        _ => vec![b""],
    }
}

/// A float as Prometheus writes it in a tag, which is never with an exponent.
/// Example: `timeSeriesPrometheusValueToString(1e-7)` gives `0.0000001`.
#[scalar]
fn time_series_prometheus_value_to_string(value: f64, out: &mut Vec<u8>) {
    match value {
        f64::INFINITY => out.extend_from_slice(b"+Inf"),
        f64::NEG_INFINITY => out.extend_from_slice(b"-Inf"),
        _ => write!(out, "{value}").expect("a vector takes any bytes"),
    }
}
