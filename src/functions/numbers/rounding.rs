//! Rounding to a number of decimal places, which may be negative, or to given steps.

use base::{Result, bail};
use column::{
    Column, ColumnBuilder, DataType, Native, Primitive, common_type, power_of_ten, with_integer, with_one_of,
};
use expr::{Args, Call, Expr, Function, Kernel, scalar};

use crate::divisor::Divisor;
use crate::loops::{map, optional_integers};
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    ROUND_DOWN, ROUND_DURATION, ROUND_AGE, ROUND_TO_EXP2;
    /// Rounds to the nearest. A tie goes to the even float, and otherwise away from zero.
    /// Example: `round(3.14159, 2)` gives `3.14`.
    "round" => kernel(|call| round(call, Direction::Nearest)).any_case();
    /// Rounds to the nearest, and a tie to the even.
    /// Example: `roundBankers(25, -1)` gives `20`.
    "roundBankers" => kernel(|call| round(call, Direction::Even));
    /// Rounds down.
    /// Example: `floor(-1.5)` gives `-2`.
    "floor" => kernel(|call| round(call, Direction::Down)).any_case();
    /// Rounds up.
    /// Example: `ceil(101, -1)` gives `110`.
    "ceil" => kernel(|call| round(call, Direction::Up)).any_case().aliases("ceiling");
    /// Rounds towards zero.
    /// Example: `trunc(-1.59, 1)` gives `-1.5`.
    "trunc" => kernel(|call| round(call, Direction::Inward)).any_case().aliases("truncate");
};

#[derive(Clone, Copy)]
enum Direction {
    Nearest,
    Even,
    Down,
    Up,
    Inward,
}

impl Direction {
    #[inline(always)]
    fn float(self, number: f64) -> f64 {
        match self {
            Self::Nearest | Self::Even => number.round_ties_even(),
            Self::Down => number.floor(),
            Self::Up => number.ceil(),
            Self::Inward => number.trunc(),
        }
    }

    /// Makes the last `digits` digits zero.
    fn integer(self, number: i128, digits: i64) -> i128 {
        if digits > 38 {
            return 0;
        }
        let unit = power_of_ten(digits as u8);
        let below = number.div_euclid(unit);
        let rest = number.rem_euclid(unit);
        let goes_up = match self {
            Self::Nearest | Self::Even if rest != unit - rest => rest > unit - rest,
            Self::Nearest => number > 0,
            Self::Even => below % 2 != 0,
            Self::Down => false,
            Self::Up => rest > 0,
            Self::Inward => rest > 0 && number < 0,
        };
        (below + i128::from(goes_up)).wrapping_mul(unit)
    }
}

fn round(call: &Call, direction: Direction) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    let result = call.expect(0, "a number", DataType::is_number)?.clone();
    if call.count() == 2 {
        call.expect(1, "an integer", DataType::is_integer)?;
    }
    let scale = i64::from(result.scale());
    let kernel = Kernel::new(result.clone(), move |args| {
        Ok(match args.flat(0).as_numbers().primitive() {
            Primitive::Float32 => floats::<f32>(args, direction),
            Primitive::Float64 => floats::<f64>(args, direction),
            _ if let Some(rounded) = to_constant_unit(args, scale, direction) => rounded,
            integer => with_integer!(integer, T => {
                // Past the end of its type a signed number wraps, and an unsigned one goes down instead.
                let fits = |rounded: i128| integer.is_signed() || T::from_i128(rounded).to_i128() == rounded;
                // Zero is the only multiple of a greater power of ten that the type holds.
                let max_digits = i64::from(integer.range().1.ilog10());
                let round = |(&number, places): (&T, i64)| match scale - places {
                    digits if digits > max_digits => T::default(),
                    digits @ 1.. => T::from_i128(match direction.integer(number.to_i128(), digits) {
                        rounded if fits(rounded) => rounded,
                        _ => Direction::Down.integer(number.to_i128(), digits),
                    }),
                    _ => number,
                };
                args.numbers(0).iter().zip(places(args)).map(round).collect()
            }),
        })
    });
    Ok(kernel.casting([result, DataType::INT64]).can_fail(false))
}

/// The usual case for integers and decimals: at most 64 bits, and the same places in each row.
fn to_constant_unit(args: &Args, scale: i64, direction: Direction) -> Option<Column> {
    let digits = match scale - constant_places(args)? {
        ..=0 => return Some(args.flat(0).clone()),
        digits => u32::try_from(digits).ok()?,
    };
    let primitive = args.flat(0).primitive().filter(|primitive| primitive.bytes() <= 8)?;
    let divisor = Divisor::new(10u64.checked_pow(digits).filter(|&unit| i128::from(unit) <= primitive.range().1)?)?;
    let unit = divisor.value;
    // A magnitude goes up if its rest is above this. To round to the even, an odd quotient adds one to the rest.
    let (of_positive, of_negative) = match direction {
        Direction::Nearest => (unit / 2 - 1, unit / 2 - 1),
        Direction::Even => (unit / 2, unit / 2),
        Direction::Down => (unit, 0),
        Direction::Up => (0, unit),
        Direction::Inward => (unit, unit),
    };
    let odd_bit = u64::from(matches!(direction, Direction::Even));
    Some(with_one_of!(primitive, T => map(args.numbers(0), move |number: T| {
        let is_negative = number.to_i128() < 0;
        let magnitude = number.to_i128().unsigned_abs() as u64;
        let quotient = divisor.quotient::<T>(magnitude);
        let below = quotient.wrapping_mul(unit);
        let rest = magnitude.wrapping_sub(below).wrapping_add(quotient & odd_bit);
        let has_room = T::PRIMITIVE.is_signed() || below <= (T::MAX.to_i128() as u64).wrapping_sub(unit);
        let goes_up = has_room && rest > if is_negative { of_negative } else { of_positive };
        let rounded = below.wrapping_add(if goes_up { unit } else { 0 }) as T;
        if is_negative { rounded.wrapping_neg() } else { rounded }
    }).into(); UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64, Int8 i8, Int16 i16, Int32 i32, Int64 i64; otherwise))
}

/// No float has more digits than this on either side of its point.
const MAX_PLACES: i64 = 308;

fn constant_places(args: &Args) -> Option<i64> {
    let given = if args.columns().len() > 1 { args.constant(1)?.values::<i64>()[0] } else { 0 };
    Some(given.clamp(-MAX_PLACES, MAX_PLACES))
}

/// The decimal places for each row.
fn places(args: &Args) -> impl Iterator<Item = i64> {
    let given = optional_integers(args, 1);
    (0..args.rows()).map(move |row| given.map_or(0, |given| given[row].clamp(-MAX_PLACES, MAX_PLACES)))
}

fn floats<T: Native>(args: &Args, direction: Direction) -> Column {
    let to_places = move |places: i64| {
        let unit = 10f64.powi(places.abs() as i32);
        move |number: T| {
            // Scaling in the float's own precision makes the `Float32` 2.55 a tie, as it is written.
            let scaled = T::from_f64(if places < 0 { number.to_f64() / unit } else { number.to_f64() * unit }).to_f64();
            let whole = direction.float(scaled);
            if scaled.is_finite() { T::from_f64(if places < 0 { whole * unit } else { whole / unit }) } else { number }
        }
    };
    // A loop for each direction has no choice in it, and so is vectorized.
    if let Some(places @ 0..) = constant_places(args) {
        let unit = 10f64.powi(places as i32);
        let numbers = args.numbers::<T>(0);
        return match direction {
            Direction::Nearest | Direction::Even => to_fraction(numbers, unit, f64::round_ties_even),
            Direction::Down => to_fraction(numbers, unit, f64::floor),
            Direction::Up => to_fraction(numbers, unit, f64::ceil),
            Direction::Inward => to_fraction(numbers, unit, f64::trunc),
        };
    }
    if let Some(places) = constant_places(args) {
        return args.numbers(0).iter().copied().map(to_places(places)).collect();
    }
    args.numbers(0).iter().zip(places(args)).map(|(&number, places)| to_places(places)(number)).collect()
}

/// Rounds to multiples of one over `unit`.
fn to_fraction<T: Native>(numbers: &[T], unit: f64, whole: impl Fn(f64) -> f64 + Copy) -> Column {
    let round = move |number: T| {
        let scaled = T::from_f64(number.to_f64() * unit).to_f64();
        if scaled.is_finite() { T::from_f64(whole(scaled) / unit) } else { number }
    };
    if unit == 1.0 { map(numbers, move |number: T| T::from_f64(whole(number.to_f64()))) } else { map(numbers, round) }
        .into()
}

/// Rounds down to an element of a constant array, and at least to its least.
/// Example: `roundDown(7, [1, 5, 10])` gives `5`.
#[scalar]
fn round_down(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let result = common_type([call.expect(0, "a number", DataType::is_number)?, call.expect_array(1)?])?;
    let mut steps = Expr::from(call.expect_constant(1)?)
        .cast(&DataType::array(result.clone()))?
        .evaluate()?
        .value
        .elements()
        .to_vec();
    steps.sort();
    if steps.is_empty() || !result.is_number() {
        bail!(BadArguments, "function roundDown needs at least one number to round to");
    }
    let column = ColumnBuilder::from_values(&result, &steps);
    let kernel = Kernel::new(result.clone(), move |args| {
        let step = |row| steps.partition_point(|step| *step <= args.flat(0).value(row)).max(1) as u32 - 1;
        Ok(column.take(&Vec::from_iter((0..args.rows()).map(step))))
    });
    Ok(kernel.casting([result]).can_fail(false))
}

/// Rounds seconds down to one of the usual lengths of a visit.
/// Example: `roundDuration(100)` gives `60`.
#[scalar]
fn round_duration(seconds: f64) -> u16 {
    const STEPS: [u16; 15] = [1, 10, 30, 60, 120, 180, 240, 300, 600, 1200, 1800, 3600, 7200, 18000, 36000];
    STEPS.into_iter().rfind(|&step| f64::from(step) <= seconds || seconds.is_nan()).unwrap_or(0)
}

/// Rounds an age down to one of the usual brackets, where 17 stands for all minors.
/// Example: `roundAge(30)` gives `25`.
#[scalar]
fn round_age(years: f64) -> u8 {
    [18, 25, 35, 45, 55]
        .into_iter()
        .rfind(|&step| f64::from(step) <= years || years.is_nan())
        .unwrap_or(if years < 1.0 { 0 } else { 17 })
}

/// Rounds down to a power of two, or to 0.
/// Example: `roundToExp2(100)` gives `64`.
#[scalar]
fn round_to_exp2(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let result = call.expect(0, "a number", |given| given.is_integer() || given.is_float())?;
    let kernel = Kernel::new(result.clone(), |args| {
        Ok(match args.flat(0).as_numbers().primitive() {
            Primitive::Float32 => {
                map(args.numbers(0), |number: f32| f32::from_bits(number.to_bits() >> 23 << 23)).into()
            }
            Primitive::Float64 => {
                map(args.numbers(0), |number: f64| f64::from_bits(number.to_bits() >> 52 << 52)).into()
            }
            integer => with_integer!(integer, T => {
                args.numbers::<T>(0).iter().map(|number| number.checked_ilog2().map_or(0, |power| (1 as T) << power)).collect()
            }),
        })
    });
    Ok(kernel.can_fail(false))
}
