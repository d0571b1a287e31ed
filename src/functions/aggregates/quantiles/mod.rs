//! Quantiles. Each method has three functions: `quantileX(level)`, `quantilesX(levels)`, which gives an array, and
//! `medianX`. A method is a [`Sketch`] of the values and a rule that reads a level off it. NaN is left out.

mod digest;
mod exact;
mod runs;
mod sample;
mod timing;
mod weighted;

use base::{Result, bail};
use column::{Column, ColumnBuilder, DataType, Native, Primitive, Value, with_primitive};
use expr::aggregate::{Accumulator, AggregateCall, Groups, State};
use expr::{Aggregate, AggregateFunction, Args};

use crate::binding::is_unsigned;
use crate::table::aggregate;

/// Each row is a method's name, its binder and description, and for an example the parameters before the level, the
/// arguments after the value, and the result.
macro_rules! methods {
    ($($name:literal $bind:path, $about:literal $before:literal $after:literal $gives:literal;)+) => {
        pub const FUNCTIONS: &[AggregateFunction] = &[$(
            aggregate(
                concat!("quantile", $name),
                concat!($about, "\nExample: `quantile", $name, "(", $before, "0.5)(number", $after, ") FROM numbers(1, 4)` gives `", $gives, "`."),
                $bind,
            ).aliases(concat!("median", $name)),
            aggregate(
                concat!("quantiles", $name),
                concat!("`quantile", $name, "` at several levels.\nExample: `quantiles", $name, "(", $before, "0.5)(number", $after, ") FROM numbers(1, 4)` gives `[", $gives, "]`."),
                $bind,
            ).never_null(),
        )+];
    };
}

methods! {
    "" exact::sampled, "The quantile at a level, or else the median, between the values of a sample of 8,192." "" "" "2.5";
    "Deterministic" exact::deterministic, "Like `quantile`, with a sample that a second argument decides." "" ", number" "2.5";
    "Exact" exact::plain, "The value that the level's share of all values lies below." "" "" "3";
    "ExactLow" exact::low, "Like `quantileExact`, with the lower of two medians." "" "" "2";
    "ExactHigh" exact::plain, "Like `quantileExact`, with the higher of two medians." "" "" "3";
    "ExactInclusive" exact::inclusive, "The quantile as a spreadsheet's PERCENTILE.INC gives it." "" "" "2.5";
    "ExactExclusive" exact::exclusive, "The quantile as a spreadsheet's PERCENTILE.EXC gives it." "" "" "2.5";
    "ExactWeighted" weighted::exact, "The quantile of values that each count as often as a second argument says." "" ", number" "3";
    "ExactWeightedInterpolated" weighted::interpolated, "Like `quantileExactWeighted`, between two values." "" ", 1" "2.5";
    "InterpolatedWeighted" weighted::between_middles, "The quantile between the middles of the values' weights." "" ", 1" "2";
    "Timing" timing::bind, "The quantile of whole milliseconds, from 0 to at most 30,000." "" "" "3";
    "TimingWeighted" timing::bind, "Like `quantileTiming`, with a weight for each value." "" ", number" "3";
    "BFloat16" weighted::brain_float, "The quantile of values that are cut to 8 significant bits." "" "" "2";
    "BFloat16Weighted" weighted::brain_float, "Like `quantileBFloat16`, with a weight for each value." "" ", number" "3";
    "GK" weighted::ranked, "The quantile by rank. It is exact, whatever accuracy the first parameter asks for." "100, " "" "2";
    "DD" weighted::logarithmic, "The quantile within the relative error that the first parameter gives." "0.5, " "" "1.5";
    "TDigest" digest::bind, "The quantile that a t-digest estimates." "" "" "2";
    "TDigestWeighted" digest::bind, "Like `quantileTDigest`, with a weight for each value." "" ", 1" "2";
}

/// Turns the numbers of one type into integers in the same order, and back. They fit `i64` if the numbers have 64 bits.
#[derive(Clone, Copy)]
struct Keys(Primitive);

impl Keys {
    /// A float's bits are in its order once the magnitude of a negative one is flipped, which undoes itself.
    #[inline(always)]
    fn flip(bits: i64) -> i64 {
        bits ^ (bits >> 63 & i64::MAX)
    }

    #[inline(always)]
    fn of<T: Native>(number: T) -> i128 {
        match T::PRIMITIVE {
            Primitive::Float32 | Primitive::Float64 => Self::flip(number.to_f64().to_bits() as i64).into(),
            Primitive::UInt64 => number.to_i128() + i128::from(i64::MIN),
            Primitive::UInt128 => number.to_i128() ^ i128::MIN,
            _ => number.to_i128(),
        }
    }

    fn value(self, key: i128) -> Value {
        match self.0 {
            Primitive::Float32 | Primitive::Float64 => Value::Float(Self::of_float(key)),
            Primitive::UInt64 => Value::Int(key.wrapping_sub(i64::MIN.into())),
            Primitive::UInt128 => Value::from((key ^ i128::MIN) as u128),
            _ => Value::Int(key),
        }
    }

    /// The float that a key of a float stands for.
    #[inline(always)]
    fn of_float(key: i128) -> f64 {
        f64::from_bits(Self::flip(key as i64) as u64)
    }

    fn float(self, key: i128) -> f64 {
        self.value(key).as_float().unwrap_or(f64::NAN)
    }

    /// The value at `share` of the way from one key to another.
    fn between(self, low: i128, high: i128, share: f64) -> Value {
        match self.value(low) {
            // A float cannot hold such an integer, as the nanoseconds of a time are, but can hold the step from it.
            Value::Int(start) if start.unsigned_abs() > 1 << f64::MANTISSA_DIGITS => {
                Value::Int(start.saturating_add_unsigned((high.abs_diff(low) as f64 * share) as u128))
            }
            _ => Value::Float(interpolate(self.float(low), self.float(high), share)),
        }
    }
}

/// What is kept of the values.
trait Sketch: State + Default {
    /// `weight` is the second argument, or 1.
    fn add(&mut self, key: i128, weight: u64);

    /// Takes integers, which all have the weight 1.
    #[inline(always)]
    fn add_all(&mut self, keys: impl Iterator<Item = i128>) {
        keys.for_each(|key| self.add(key, 1));
    }

    fn merge(&mut self, other: &Self);
}

/// The quantile at each level, or nothing if there are no values.
type Read<S> = dyn Fn(&S, &[f64]) -> Option<Vec<Value>> + Send + Sync;

struct Quantiles<S> {
    levels: Vec<f64>,
    element: DataType,
    is_array: bool,
    read: Box<Read<S>>,
}

impl<S: Sketch> Accumulator for Quantiles<S> {
    type State = S;

    fn add(&self, sketches: &mut [S], groups: Groups, args: &Args) -> Result<()> {
        let weights = (args.columns().len() > 1).then(|| args.numbers::<u64>(1));
        with_primitive!(args.flat(0).as_numbers().primitive(), T => {
            if let Groups::One(group) = groups && weights.is_none() && !T::PRIMITIVE.is_float() {
                sketches[group as usize].add_all(args.numbers::<T>(0).iter().map(|&number| Keys::of(number)));
                return Ok(());
            }
            groups.each(sketches, args.numbers::<T>(0).iter().enumerate(), |sketch, (row, &number)| {
                if !Native::is_nan(number) {
                    sketch.add(Keys::of(number), weights.map_or(1, |weights| weights[row]));
                }
            });
        });
        Ok(())
    }

    fn merge(&self, sketch: &mut S, other: &S) {
        sketch.merge(other);
    }

    fn finish(&self, sketches: &[S]) -> Result<Column> {
        let missing = if self.element.is_float() { Value::Float(f64::NAN) } else { self.element.default_value() };
        let read =
            |sketch| (self.read)(sketch, &self.levels).unwrap_or_else(|| vec![missing.clone(); self.levels.len()]);
        let values = ColumnBuilder::from_values(&self.element, sketches.iter().flat_map(read));
        let offsets = || crate::arrays::offsets_of(sketches.iter().map(|_| self.levels.len()));
        Ok(if self.is_array { Column::lists(offsets()?, values) } else { values })
    }
}

/// A call whose arguments and levels have been checked.
struct Request<'a> {
    call: &'a AggregateCall<'a>,
    levels: Vec<f64>,
    given: DataType,
    keys: Keys,
}

impl<'a> Request<'a> {
    /// The levels are the parameters from `first_level` on.
    fn new(call: &'a AggregateCall<'a>, first_level: usize) -> Result<Self> {
        let arguments = 1 + usize::from(call.name().contains("Weighted") || call.name().ends_with("Deterministic"));
        let parameters = match call.name().starts_with("quantiles") {
            true => first_level + 1..=usize::MAX,
            false => first_level..=first_level + 1,
        };
        call.expect_counts(parameters, arguments..=arguments)?;
        let given = call.expect(0, "a number, date or time", |given| given.is_number() || given.is_date_or_time())?;
        if arguments == 2 {
            call.expect(1, "an unsigned integer", is_unsigned)?;
        }
        let level = |index| match call.number_parameter(index)?.unwrap_or(0.5) {
            level @ 0.0..=1.0 => Ok(level),
            level => bail!(ParameterOutOfBound, "the level of a quantile must be from 0 to 1, not {level}"),
        };
        let levels = (first_level..call.parameters().len().max(first_level + 1)).map(level).collect::<Result<_>>()?;
        Ok(Self { call, levels, given: given.clone(), keys: Keys(given.primitive().unwrap_or(Primitive::Float64)) })
    }

    /// The type of a quantile that may lie between two values: `float`, unless they are decimals, dates or times.
    fn between(&self, float: DataType) -> DataType {
        if self.given.is_integer() || self.given.is_float() { float } else { self.given.clone() }
    }

    /// Asks for the values to be cast to floats, for a method that computes with them.
    fn in_floats(self) -> Self {
        Self { keys: Keys(Primitive::Float64), ..self }
    }

    fn bind<S: Sketch>(
        &self,
        element: DataType,
        read: impl Fn(&S, &[f64]) -> Option<Vec<Value>> + Send + Sync + 'static,
    ) -> Result<Aggregate> {
        let is_array = self.call.name().starts_with("quantiles");
        let result = if is_array { DataType::array(element.clone()) } else { element.clone() };
        let quantiles = Quantiles { levels: self.levels.clone(), element, is_array, read: Box::new(read) };
        let value = if self.given.primitive() == Some(self.keys.0) { self.given.clone() } else { DataType::FLOAT64 };
        self.call.aggregate(result, quantiles).casting([value, DataType::UINT64])
    }
}

/// The point at `share` of the way from `low` to `high`.
fn interpolate(low: f64, high: f64, share: f64) -> f64 {
    if share == 0.0 || low == high { low } else { low * (1.0 - share) + high * share }
}
