//! Mathematical functions, which work in `Float64`.

use std::f64::consts;

use base::{Result, bail};
use column::DataType;
use expr::function::row::Output;
use expr::{Call, Expr, Function, Kernel, scalar};

use crate::binding::{integer, is_unsigned};
use crate::conversion::convert;
use crate::loops::map;
use crate::table::kernel;

macro_rules! unary {
    ($name:literal, $about:literal, $argument:literal, $gives:literal, $function:expr) => {
        kernel($name, concat!($about, "\nExample: `", $name, "(", $argument, ")` gives `", $gives, "`."), |call| {
            of_float(call, |values| values.iter().copied().map($function).collect())
        })
        .any_case()
    };
}

pub const FUNCTIONS: &[Function] = &[
    kernel("sqrt", "The square root.\nExample: `sqrt(9)` gives `3`.", |call| {
        of_float(call, |values| map(values, f64::sqrt)).map(|kernel| kernel.compiled_as(expr::Instruction::SquareRoot))
    })
    .any_case(),
    unary!("cbrt", "The cube root.", "8", "2", f64::cbrt),
    unary!("exp", "e to a power.", "0", "1", f64::exp),
    unary!("exp2", "2 to a power.", "3", "8", f64::exp2),
    unary!("exp10", "10 to a power.", "2", "100", power_of_ten),
    unary!("log", "The natural logarithm.", "1", "0", f64::ln).aliases("ln"),
    unary!("log2", "The binary logarithm.", "8", "3", f64::log2),
    unary!("log10", "The decimal logarithm.", "100", "2", f64::log10),
    unary!("log1p", "The natural logarithm of one more.", "0", "0", f64::ln_1p),
    unary!("sin", "The sine.", "0", "0", f64::sin),
    unary!("cos", "The cosine.", "0", "1", f64::cos),
    unary!("tan", "The tangent.", "0", "0", f64::tan),
    unary!("asin", "The inverse sine.", "0", "0", f64::asin),
    unary!("acos", "The inverse cosine.", "1", "0", f64::acos),
    unary!("atan", "The inverse tangent.", "0", "0", f64::atan),
    unary!("sinh", "The hyperbolic sine.", "0", "0", f64::sinh),
    unary!("cosh", "The hyperbolic cosine.", "0", "1", f64::cosh),
    unary!("tanh", "The hyperbolic tangent.", "0", "0", f64::tanh),
    unary!("asinh", "The inverse hyperbolic sine.", "0", "0", f64::asinh),
    unary!("acosh", "The inverse hyperbolic cosine.", "1", "0", f64::acosh),
    unary!("atanh", "The inverse hyperbolic tangent.", "0", "0", f64::atanh),
    unary!("degrees", "Radians as degrees.", "pi()", "180", f64::to_degrees),
    unary!("radians", "Degrees as radians.", "180", "3.141592653589793", f64::to_radians),
    unary!("erf", "The error function.", "0", "0", libm::erf),
    unary!("erfc", "One minus the error function.", "0", "1", libm::erfc),
    unary!("tgamma", "The gamma function.", "4", "6", libm::tgamma),
    unary!("lgamma", "The natural logarithm of the gamma function.", "1", "0", |x| if x < 0.0 && x.floor() == x {
        f64::NAN
    } else {
        libm::lgamma(x)
    }),
    unary!("sigmoid", "The logistic function.", "0", "0.5", |x: f64| 1.0 / (1.0 + (-x).exp())),
    PI,
    E,
    POW,
    ATAN2,
    HYPOT,
    SIGN,
    IS_NAN,
    IS_FINITE,
    IS_INFINITE,
    IF_NOT_FINITE,
    WIDTH_BUCKET,
];

fn of_float(call: &Call, function: fn(&[f64]) -> Vec<f64>) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "a number", DataType::is_any_number)?;
    Ok(Kernel::new(DataType::FLOAT64, move |args| Ok(function(args.numbers(0)).into()))
        .casting([DataType::FLOAT64])
        .can_fail(false))
}

/// The ratio of a circle's circumference to its diameter.
/// Example: `pi()` gives `3.141592653589793`.
#[scalar(any_case)]
fn pi() -> f64 {
    consts::PI
}

/// The base of natural logarithms.
/// Example: `e()` gives `2.718281828459045`.
#[scalar]
fn e() -> f64 {
    consts::E
}

/// A number to a power.
/// Example: `pow(2, 10)` gives `1024`.
#[scalar(any_case, aliases = "power")]
fn pow(base: f64, exponent: f64) -> f64 {
    base.powf(exponent)
}

/// The angle of the point (x, y), given y first.
/// Example: `atan2(0, 1)` gives `0`.
#[scalar(any_case)]
fn atan2(y: f64, x: f64) -> f64 {
    y.atan2(x)
}

/// The hypotenuse of a right triangle.
/// Example: `hypot(3, 4)` gives `5`.
#[scalar(any_case)]
fn hypot(x: f64, y: f64) -> f64 {
    x.hypot(y)
}

/// -1, 0 or 1.
/// Example: `sign(-2.5)` gives `-1`.
#[scalar(any_case)]
fn sign(number: f64) -> i8 {
    if number < 0.0 { -1 } else { (number != 0.0).into() }
}

/// Tells whether a float is not a number.
/// Example: `isNaN(0 / 0)` gives `1`.
#[scalar(name = "isNaN", aliases = "is_nan")]
fn is_nan(number: f64) -> bool {
    number.is_nan()
}

/// Tells whether a float is neither infinite nor NaN.
/// Example: `isFinite(1 / 0)` gives `0`.
#[scalar(aliases = "is_finite")]
fn is_finite(number: f64) -> bool {
    number.is_finite()
}

/// Tells whether a float is infinite.
/// Example: `isInfinite(1 / 0)` gives `1`.
#[scalar(aliases = "is_infinite")]
fn is_infinite(number: f64) -> bool {
    number.is_infinite()
}

/// The first argument, or the second where that is infinite or NaN.
/// Example: `ifNotFinite(1 / 0, 5)` gives `5`.
#[scalar(takes_nulls)]
fn if_not_finite(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    call.invoke("if", [call.invoke("isFinite", [call.argument(0)?])?, call.argument(0)?, call.argument(1)?])
}

/// Which of so many equal buckets between two bounds a number is in: 0 below them, and one more than all above.
/// Example: `widthBucket(35, 0, 100, 10)` gives `4`.
#[scalar(aliases = "width_bucket")]
fn width_bucket(call: &Call) -> Result<Expr> {
    call.expect_count(4..=4)?;
    call.expect_each(..3, "a number", DataType::is_number)?;
    call.expect(3, "an unsigned integer", is_unsigned)?;
    let kernel = Kernel::new(DataType::UINT64, |args| {
        Result::<u64>::collect(args.rows(), |row| {
            let [number, first, last, count] = [0, 1, 2, 3].map(|index| args.numbers::<f64>(index)[row]);
            if count == 0.0 || number.is_nan() || !first.is_finite() || !last.is_finite() {
                bail!(BadArguments, "function widthBucket needs a number, finite bounds and at least one bucket");
            }
            Ok(match () {
                _ if number < first || first >= last => 0,
                _ if number >= last => (count as u64).saturating_add(1),
                _ => (count * ((number - first) / (last - first)) + 1.0) as u64,
            })
        })
    });
    let result = call.invoke("plus", [call.argument(3)?, integer(1)])?.data_type().value_type().clone();
    convert(call.bind(kernel.casting(vec![DataType::FLOAT64; 4]))?, &result)
}

/// A whole power is the float that its literal is, which the maths library misses beyond the 22nd.
fn power_of_ten(exponent: f64) -> f64 {
    let is_large_and_whole = exponent.abs() > 15.0 && exponent.fract() == 0.0;
    let literal = is_large_and_whole.then(|| format!("1e{exponent}").parse().ok()).flatten();
    literal.unwrap_or_else(|| 10f64.powf(exponent))
}
