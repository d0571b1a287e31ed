//! Quantizing `BFloat16` values to one byte, and the functions that do not take the type.

use std::sync::LazyLock;

use base::{Result, bail};
use column::{Column, DataType, bfloat16};
use expr::{Call, Expr, Function, Kernel, scalar};

use super::distributions::{normal_below, normal_quantile};

pub const FUNCTIONS: &[Function] = &[QUANTIZE, DEQUANTIZE];

/// Refuses the functions of a value's bits that would see those of a `Float32`.
pub fn overload(call: &Call) -> Result<Option<Expr>> {
    if !call.types().contains(&DataType::BFloat16) {
        return Ok(None);
    }
    if ["bit", "byteSwap", "javaHash", "hiveHash", "iceberg"].iter().any(|prefix| call.name().starts_with(prefix)) {
        bail!(NotImplemented, "function {} is not implemented for BFloat16", call.name());
    }
    Ok(None)
}

/// The cells for each sign.
const CELLS: usize = 128;

/// Lloyd's algorithm is far from converging after these. Stored codes and ClickHouse's depend on the very number.
const ITERATIONS: usize = 300;

/// The positive half of a Lloyd-Max quantizer for the standard normal distribution.
struct Quantizer {
    /// The mean of each cell.
    levels: Vec<f64>,
    /// Where one cell ends and the next begins.
    thresholds: Vec<f64>,
}

static QUANTIZER: LazyLock<Quantizer> = LazyLock::new(|| {
    let equally_likely = (0..CELLS).map(|cell| normal_quantile(0.5 + (cell as f64 + 0.5) / (2 * CELLS) as f64));
    (0..ITERATIONS).fold(Quantizer::new(equally_likely.collect()), |quantizer, _| quantizer.improved())
});

impl Quantizer {
    fn new(levels: Vec<f64>) -> Self {
        let thresholds = levels.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        Self { levels, thresholds }
    }

    /// Moves each level to the mean of its cell.
    fn improved(&self) -> Self {
        let density = |z: f64| libm::exp(-z * z / 2.0) / std::f64::consts::TAU.sqrt();
        let mean = |low: f64, high: f64| (density(low) - density(high)) / (normal_below(-low) - normal_below(-high));
        let ends = [&[0.0], &self.thresholds[..], &[f64::INFINITY]].concat();
        Self::new(ends.windows(2).map(|cell| mean(cell[0], cell[1])).collect())
    }

    fn code(&self, value: f32) -> i8 {
        let cell = self.thresholds.partition_point(|&threshold| threshold <= f64::from(value.abs())) as i8;
        if value.is_sign_negative() && !value.is_nan() { !cell } else { cell }
    }

    fn level(&self, code: i8) -> f32 {
        let level = if code < 0 { -self.levels[!code as usize] } else { self.levels[code as usize] };
        bfloat16::truncate(level as f32)
    }
}

/// A kernel that converts values of the type `from`, or the elements of arrays of them.
fn elementwise(call: &Call, from: DataType, to: DataType, convert: fn(&Column) -> Column) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let array = DataType::array(from.clone());
    let given = call.expect(0, format_args!("{from} or {array}"), |given| *given == from || *given == array)?;
    let kernel = match *given == array {
        true => {
            Kernel::new(DataType::array(to), move |args| Ok(args.lists(0).with_values(convert(&args.lists(0).values))))
        }
        false => Kernel::new(to, move |args| Ok(convert(args.flat(0)))),
    };
    Ok(kernel.can_fail(false))
}

/// The nearest of 256 levels that suit the standard normal distribution, for a `BFloat16` or an array of them.
/// Example: `quantizeBFloat16ToInt8(toBFloat16(1))` gives `86`.
#[scalar(name = "quantizeBFloat16ToInt8")]
fn quantize(call: &Call) -> Result<Kernel> {
    elementwise(call, DataType::BFloat16, DataType::INT8, |values| {
        values.values().iter().map(|&value| QUANTIZER.code(value)).collect()
    })
}

/// The level that a result of `quantizeBFloat16ToInt8` stands for.
/// Example: `dequantizeInt8ToBFloat16(toInt8(86))` gives `1`.
#[scalar(name = "dequantizeInt8ToBFloat16")]
fn dequantize(call: &Call) -> Result<Kernel> {
    elementwise(call, DataType::INT8, DataType::BFloat16, |codes| {
        codes.values().iter().map(|&code| QUANTIZER.level(code)).collect()
    })
}
