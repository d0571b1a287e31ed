//! Rounding to a number of decimal places, which may be negative. The result has the argument's type.

use base::Result;
use column::text::power_of_ten;
use column::{Column, DataType, Native, Primitive, with_integer};
use expr::{Call, Function, Kernel};

use crate::table::kernel;

pub const FUNCTIONS: &[Function] = &[
    kernel("round", "Rounds to the nearest. A tie goes to the even float, and otherwise away from zero.\nExample: `round(3.14159, 2)` gives `3.14`.", |call| round(call, Direction::Nearest)).any_case(),
    kernel("roundBankers", "Rounds to the nearest, and a tie to the even.\nExample: `roundBankers(25, -1)` gives `20`.", |call| round(call, Direction::Even)),
    kernel("floor", "Rounds down.\nExample: `floor(-1.5)` gives `-2`.", |call| round(call, Direction::Down)).any_case(),
    kernel("ceil", "Rounds up.\nExample: `ceil(101, -1)` gives `110`.", |call| round(call, Direction::Up)).any_case().aliases("ceiling"),
    kernel("trunc", "Rounds towards zero.\nExample: `trunc(-1.59, 1)` gives `-1.5`.", |call| round(call, Direction::Inward)).any_case().aliases("truncate"),
];

#[derive(Clone, Copy)]
enum Direction {
    Nearest,
    Even,
    Down,
    Up,
    Inward,
}

impl Direction {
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
        let (below, rest) = (number.div_euclid(unit), number.rem_euclid(unit));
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
        let given = (args.columns().len() == 2).then(|| args.numbers::<i64>(1));
        let places = (0..args.rows()).map(|row| given.map_or(0, |given| given[row].clamp(-308, 308)));
        Ok(match args.flat(0).as_numbers().primitive() {
            Primitive::Float32 => floats::<f32>(args.numbers(0), places, direction),
            Primitive::Float64 => floats::<f64>(args.numbers(0), places, direction),
            integer => with_integer!(integer, T => {
                let round = |(&number, places): (&T, i64)| match scale - places {
                    digits @ 1.. => T::from_i128(direction.integer(number.to_i128(), digits)),
                    _ => number,
                };
                args.numbers(0).iter().zip(places).map(round).collect()
            }),
        })
    });
    Ok(kernel.casting([result, DataType::INT64]).can_fail(false))
}

fn floats<T: Native>(numbers: &[T], places: impl Iterator<Item = i64>, direction: Direction) -> Column {
    let round = |(&number, places): (&T, i64)| {
        let unit = 10f64.powi(places.abs() as i32);
        let (up, down) = if places < 0 { (1.0, unit) } else { (unit, 1.0) };
        // Scaling in the float's own precision makes the `Float32` 2.55 a tie, as it is written.
        let scaled = T::from_f64(number.to_f64() * up / down).to_f64();
        if scaled.is_finite() { T::from_f64(direction.float(scaled) * down / up) } else { number }
    };
    numbers.iter().zip(places).map(round).collect()
}
