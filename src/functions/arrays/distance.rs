//! Norms and distances of vectors, which are arrays or tuples of numbers.

use base::{Result, bail};
use column::{Column, DataType, Native, common_type, vectorize};
use expr::{Args, Call, Expr, Function, Kernel, scalar};

use super::tuples::add_up;
use super::{element_of, element_types, ranges, stored_elements};
use crate::arithmetic::elementwise::elements;
use crate::conversion::convert;

/// Declares the norm, the distance and perhaps the normalized vector of each metric, with their results for samples.
macro_rules! metrics {
    ($($name:literal $metric:ident $about:literal $more:literal $norm:literal $($normalized:literal)?;)+) => {
        pub const METRICS: &[Function] = &[$(
            crate::table::rewrite(
                concat!($name, "Norm"),
                concat!($about, "\nExample: `", $name, "Norm([3, -4]", $more, ")` gives `", $norm, "`."),
                |call| measure(call, Metric::$metric, 1),
            ).aliases(concat!("norm", $name)),
            crate::table::rewrite(
                concat!($name, "Distance"),
                concat!("`", $name, "Norm` of a difference.\nExample: `", $name, "Distance([4, 1], [1, 5]", $more, ")` gives `", $norm, "`."),
                |call| measure(call, Metric::$metric, 2),
            ).aliases(concat!("distance", $name)),
            $(crate::table::rewrite(
                concat!($name, "Normalize"),
                concat!("Divides a vector by its `", $name, "Norm`.\nExample: `", $name, "Normalize((0, 2)", $more, ")` gives `", $normalized, "`."),
                |call| normalize(call, call.forward(concat!($name, "Norm"))?),
            ).aliases(concat!("normalize", $name)),)?
        )+];
    };
}

metrics! {
    "L1" Manhattan "The sum of the magnitudes." "" "7" "(0,1)";
    "L2" Euclidean "The Euclidean length." "" "5" "(0,1)";
    "L2Squared" Squared "The sum of the squares." "" "25";
    "Linf" Greatest "The greatest magnitude." "" "4" "(0,1)";
    "Lp" Power "The p-norm, for a last argument p of at least 1." ", 2" "5" "(0,1)";
}

pub const FUNCTIONS: &[Function] = &[COSINE_DISTANCE, DOT_PRODUCT];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Metric {
    Manhattan,
    Euclidean,
    Squared,
    Greatest,
    Power,
    Cosine,
    Product,
}

/// Sums `term` over pairs of coordinates, in lanes that vector instructions can take.
#[inline(always)]
fn total<T: Native>(left: &[T], right: &[T], term: impl Fn(f64, f64) -> f64) -> f64 {
    let term = |left: T, right: T| term(left.to_f64(), right.to_f64());
    let (left_blocks, left_rest) = left.as_chunks::<8>();
    let (right_blocks, right_rest) = right.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for (left, right) in left_blocks.iter().zip(right_blocks) {
        (0..8).for_each(|lane| lanes[lane] += term(left[lane], right[lane]));
    }
    left_rest.iter().zip(right_rest).fold(lanes.iter().sum(), |sum, (&left, &right)| sum + term(left, right))
}

impl Metric {
    #[inline(always)]
    fn between<T: Native>(self, left: &[T], right: &[T], power: f64) -> f64 {
        let product = |x: f64, y: f64| x * y;
        let square = |x: f64, y: f64| (x - y) * (x - y);
        match self {
            Self::Manhattan => total(left, right, |x, y| (x - y).abs()),
            Self::Euclidean => total(left, right, square).sqrt(),
            Self::Squared => total(left, right, square),
            Self::Greatest => {
                left.iter().zip(right).fold(0.0, |most, (x, y)| most.max((x.to_f64() - y.to_f64()).abs()))
            }
            Self::Power => total(left, right, |x, y| (x - y).abs().powf(power)).powf(power.recip()),
            Self::Cosine => {
                1.0 - total(left, right, product) / (total(left, left, product) * total(right, right, product)).sqrt()
            }
            Self::Product => total(left, right, product),
        }
    }

    /// One vector alone is measured from zero.
    fn of_rows<T: Native>(self, args: &Args, count: usize, power: f64) -> Result<Column> {
        let vector = |index, row| &stored_elements(args, index).values::<T>()[ranges(args, index)(row)];
        let mut zeros = Vec::new();
        let mut measures = Vec::with_capacity(args.rows());
        vectorize!(_ => {
            for row in 0..args.rows() {
                zeros.resize(if count == 1 { vector(0, row).len() } else { 0 }, T::default());
                let (left, right) = (vector(0, row), if count == 1 { &zeros } else { vector(1, row) });
                if left.len() != right.len() {
                    bail!(SizesOfArraysDontMatch, "one vector has {} coordinates and the other {}", left.len(), right.len());
                }
                measures.push(self.between(left, right, power));
            }
            Ok(())
        })?;
        Ok(measures.into())
    }
}

/// The metric between `count` vectors.
fn measure(call: &Call, metric: Metric, count: usize) -> Result<Expr> {
    let expected = count + usize::from(metric == Metric::Power);
    call.expect_count(expected..=expected)?;
    let power = if metric == Metric::Power { call.expect_constant(count)?.value.as_float() } else { Some(1.0) };
    let Some(power @ 1.0..f64::INFINITY) = power else {
        bail!(ArgumentOutOfBound, "the last argument of {} must be a number of at least 1", call.name());
    };
    // These keep to integers, if tuples have them.
    if matches!(metric, Metric::Manhattan | Metric::Squared)
        && call.types().iter().all(|given| !given.fields().is_empty())
    {
        let vector = if count == 1 { call.argument(0)? } else { call.forward("tupleMinus")? };
        let term = |field: Expr| match metric {
            Metric::Manhattan => call.invoke("abs", [field]),
            _ => call.invoke("multiply", [field.clone(), field]),
        };
        return add_up(call, elements(call, &vector)?.into_iter().map(term).collect::<Result<_>>()?);
    }
    let mut arguments = call.arguments().to_vec();
    let mut coordinates = Vec::new();
    for (index, vector) in arguments[..count].iter_mut().enumerate() {
        match &call.types()[index] {
            DataType::Array(element) if element.is_number() || **element == DataType::Nothing => {
                coordinates.push(&**element)
            }
            DataType::Tuple(tuple) if tuple.types.iter().all(|field| field.value_type().is_number()) => {
                let floats = elements(call, vector)?.into_iter().map(|field| field.cast(&DataType::FLOAT64));
                *vector = call.invoke("array", floats.collect::<Result<Vec<_>>>()?)?;
            }
            _ => return Err(call.wrong_type(index, "an array or tuple of numbers")),
        }
    }
    // A wider copy of many long vectors would cost more than measuring them.
    let is_narrow = |given: &DataType| matches!(*given, DataType::FLOAT32 | DataType::BFloat16);
    let are_narrow = coordinates.len() == count && coordinates.iter().copied().all(is_narrow);
    let kernel = Kernel::new(DataType::FLOAT64, move |args| match are_narrow {
        true => metric.of_rows::<f32>(args, count, power),
        false => metric.of_rows::<f64>(args, count, power),
    });
    let vectors = DataType::array(if are_narrow { DataType::FLOAT32 } else { DataType::FLOAT64 });
    let measured = kernel.casting(vec![vectors; count]).bind(call.name(), arguments)?;
    // The product of a `BFloat16` and a `Float32` is a `Float64`.
    let is_widened = metric == Metric::Product && are_narrow && coordinates[0] != coordinates[1];
    if !is_widened && common_type(coordinates).is_ok_and(|common| is_narrow(&common)) {
        convert(measured, &DataType::FLOAT32)
    } else {
        Ok(measured)
    }
}

/// An array whose norm is a `Float32` gets elements of that type.
fn normalize(call: &Call, norm: Expr) -> Result<Expr> {
    let is_narrow = call.types()[0].element().is_some() && *norm.data_type() == DataType::FLOAT32;
    let normalized = call.invoke("divide", [call.argument(0)?, norm])?;
    if is_narrow { convert(normalized, &DataType::array(DataType::FLOAT32)) } else { Ok(normalized) }
}

/// One minus the cosine of the angle between two vectors.
/// Example: `cosineDistance([1, 0], [0, 2])` gives `1`.
#[scalar(aliases = "distanceCosine")]
fn cosine_distance(call: &Call) -> Result<Expr> {
    measure(call, Metric::Cosine, 2)
}

/// The sum of the products of the coordinates of two vectors.
/// Example: `dotProduct([1, 2], [3, 4])` gives `11`.
#[scalar(aliases = "scalarProduct arrayDotProduct")]
fn dot_product(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    if call.types().iter().all(|given| matches!(given, DataType::Tuple(_))) {
        return add_up(call, elements(call, &call.forward("tupleMultiply")?)?);
    }
    if element_types(call)?.iter().any(DataType::is_float) {
        return measure(call, Metric::Product, 2);
    }
    let products = call.forward("multiply")?;
    call.invoke("arraySum", [products.clone()])?.cast(&element_of(&products))
}
