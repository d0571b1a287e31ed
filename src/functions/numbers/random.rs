//! Random numbers and strings. Equal calls in one query give equal values, so each function takes one more
//! argument, of any value, that keeps two calls apart.

use base::{Result, bail, error};
use column::{DataType, Native, Scalar, Value};
use expr::function::limits::check_size;
use expr::function::row::write_texts;
use expr::{Call, Expr, Function, Kernel, scalar};
use fastrand::Rng;

use super::sampling::{binomial, chi_squared, exponential, gamma, normal, poisson};
use crate::table::table;

/// No count or degree of freedom is larger, so that a result fits its type.
const MAX_PARAMETER: f64 = 1e15;

pub const FUNCTIONS: &[Function] = table! {
    RAND_CONSTANT;
    /// A random UInt32.
    /// Example: `toTypeName(rand())` gives `UInt32`.
    "rand" => kernel(|call| draw(call, 0, |random, _| Ok(random.u32(..)))).volatile().takes_nulls().any_case().aliases("rand32");
    /// A random UInt64.
    /// Example: `toTypeName(rand64())` gives `UInt64`.
    "rand64" => kernel(|call| draw(call, 0, |random, _| Ok(random.u64(..)))).volatile().takes_nulls();
    /// A random float from 0 up to 1.
    /// Example: `floor(randCanonical())` gives `0`.
    "randCanonical" => kernel(|call| draw(call, 0, |random, _| Ok(random.f64()))).volatile().takes_nulls();
    /// A random float between two bounds.
    /// Example: `floor(randUniform(3, 4))` gives `3`.
    "randUniform" => kernel(|call| draw(call, 2, |random, [least, most]| Ok(least + (most - least) * random.f64()))).volatile();
    /// A random float of the normal distribution with a mean and a standard deviation.
    /// Example: `randNormal(5, 0)` gives `5`.
    "randNormal" => kernel(|call| draw(call, 2, |random, [mean, deviation]| Ok(mean + deviation * normal(random)))).volatile();
    /// e to the power of `randNormal`.
    /// Example: `randLogNormal(0, 0)` gives `1`.
    "randLogNormal" => rewrite(|call| call.invoke("exp", [call.forward("randNormal")?]));
    /// A random float of the exponential distribution with a rate.
    /// Example: `randExponential(2) >= 0` gives `1`.
    "randExponential" => kernel(|call| draw(call, 1, |random, [rate, _]| Ok(exponential(random) / rate))).volatile();
    /// A random float of the chi-squared distribution with so many degrees of freedom.
    /// Example: `randChiSquared(3) >= 0` gives `1`.
    "randChiSquared" => kernel(|call| draw(call, 1, |random, [freedom, _]| Ok(chi_squared(random, positive(freedom)?)))).volatile();
    /// A random float of Student's distribution with so many degrees of freedom.
    /// Example: `abs(randStudentT(1000)) < 20` gives `1`.
    "randStudentT" => kernel(|call| draw(call, 1, |random, [freedom, _]| {
        Ok(normal(random) / (chi_squared(random, positive(freedom)?) / freedom).sqrt())
    })).volatile();
    /// A random float of Fisher's distribution with two numbers of degrees of freedom.
    /// Example: `randFisherF(3, 4) >= 0` gives `1`.
    "randFisherF" => kernel(|call| draw(call, 2, |random, [first, second]| {
        Ok((chi_squared(random, positive(first)?) / first) / (chi_squared(random, positive(second)?) / second))
    })).volatile();
    /// The successes in so many trials, each with a chance.
    /// Example: `randBinomial(100, 1)` gives `100`.
    "randBinomial" => kernel(|call| draw(call, 2, |random, [trials, chance]| {
        Ok(binomial(random, amount(trials)? as u64, probability(chance)?))
    })).volatile();
    /// The failures before so many successes, where each trial succeeds with a chance.
    /// Example: `randNegativeBinomial(100, 1)` gives `0`.
    "randNegativeBinomial" => kernel(|call| draw(call, 2, |random, [successes, chance]| {
        let odds = (1.0 - probability(chance)?) / chance;
        amount(successes * odds)?;
        let mean = gamma(random, positive(successes)?) * odds;
        Ok(poisson(random, mean))
    })).volatile();
    /// A random count of Poisson's distribution with a mean.
    /// Example: `randPoisson(0)` gives `0`.
    "randPoisson" => kernel(|call| draw(call, 1, |random, [mean, _]| Ok(poisson(random, amount(mean)?)))).volatile();
    /// 1 with a given chance, and otherwise 0.
    /// Example: `randBernoulli(1)` gives `1`.
    "randBernoulli" => kernel(|call| draw(call, 1, |random, [chance, _]| Ok(u8::from(random.f64() < probability(chance)?)))).volatile();
    /// So many random bytes.
    /// Example: `length(randomString(5))` gives `5`.
    "randomString" => kernel(|call| text(call, |random, length, out| {
        let start = out.len();
        out.resize(start + length, 0);
        random.fill(&mut out[start..]);
    })).volatile();
    /// So many random printable ASCII characters.
    /// Example: `length(randomPrintableASCII(5))` gives `5`.
    "randomPrintableASCII" => kernel(|call| text(call, |random, length, out| {
        out.extend((0..length).map(|_| random.u8(b' '..=b'~')));
    })).volatile();
    /// So many random code points.
    /// Example: `lengthUTF8(randomStringUTF8(5))` gives `5`.
    "randomStringUTF8" => kernel(|call| text(call, |random, length, out| {
        out.extend(String::from_iter((0..length).map(|_| random.char(..))).bytes());
    })).volatile();
    /// A FixedString of so many random bytes.
    /// Example: `toTypeName(randomFixedString(5))` gives `FixedString(5)`.
    "randomFixedString" => rewrite(|call| call.invoke("toFixedString", [call.forward("randomString")?, call.argument(0)?]));
};

/// Numbers from the operating system's generator, for identifiers that must not collide with another process's.
pub fn random_words<T: Native>(count: usize) -> Result<Vec<T>> {
    let mut words = vec![T::default(); count];
    getrandom::fill(bytemuck::cast_slice_mut(&mut words))
        .map_err(|cause| error!(CannotReadAllData, "no random numbers: {cause}"))?;
    Ok(words)
}

fn probability(chance: f64) -> Result<f64> {
    if (0.0..=1.0).contains(&chance) { Ok(chance) } else { bail!(BadArguments, "a chance lies between 0 and 1") }
}

fn amount(number: f64) -> Result<f64> {
    match number {
        0.0..=MAX_PARAMETER => Ok(number),
        _ => bail!(
            BadArguments,
            "the size of a distribution lies between 0 and {MAX_PARAMETER:e}, and {number} does not"
        ),
    }
}

fn positive(number: f64) -> Result<f64> {
    if amount(number)? > 0.0 {
        Ok(number)
    } else {
        bail!(BadArguments, "this parameter of a distribution must be above 0")
    }
}

/// A kernel with `count` constant parameters.
fn draw<T: Native>(
    call: &Call,
    count: usize,
    draw: impl Fn(&mut Rng, [f64; 2]) -> Result<T> + Send + Sync + 'static,
) -> Result<Kernel> {
    call.expect_count(count..=count + 1)?;
    let mut parameters = [0.0; 2];
    for (index, parameter) in parameters[..count].iter_mut().enumerate() {
        call.expect(index, "a number", |given| given.is_integer() || given.is_float())?;
        *parameter = call.expect_constant(index)?.value.as_float().unwrap_or(0.0);
    }
    draw(&mut Rng::new(), parameters)?;
    let kernel = Kernel::new(DataType::Number(T::PRIMITIVE), move |args| {
        let mut random = Rng::new();
        Ok((0..args.rows()).map(|_| draw(&mut random, parameters).unwrap_or_default()).collect())
    });
    Ok(kernel.can_fail(false))
}

fn text(call: &Call, append: impl Fn(&mut Rng, usize, &mut Vec<u8>) + Send + Sync + 'static) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    call.expect(0, "a number", DataType::is_number)?;
    let kernel = Kernel::new(DataType::String, move |args| {
        let lengths = args.numbers::<u64>(0);
        let mut random = Rng::new();
        check_size(lengths.iter().map(|&length| length as usize).fold(0, usize::saturating_add))?;
        write_texts(args.rows(), |row, out| append(&mut random, lengths[row] as usize, out))
    });
    Ok(kernel.casting([DataType::UINT64]))
}

/// A random UInt32 that is the same in every row.
/// Example: `uniqExact(randConstant()) FROM numbers(9)` gives `1`.
#[scalar(takes_nulls)]
fn rand_constant(call: &Call) -> Result<Expr> {
    call.expect_count(0..=1)?;
    Ok(Scalar::new(Value::Int(fastrand::u32(..).into()), DataType::UINT32).into())
}
