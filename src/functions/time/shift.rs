//! Moving dates and times by intervals.

use base::{Result, bail};
use column::simd::collect;
use column::time::{Date, IntervalUnit, SECONDS_PER_DAY, Zone};
use column::{DataType, Primitive, Value, power_of_ten, vectorize, with_width};
use expr::{Call, Expr, Function, Kernel};

use super::clock::{ByDay, Clock};
use super::{in_zone, places, zone_argument};
use crate::conversion::convert;
use crate::loops::{map, narrow, reinterpret, widen};
use crate::table::rewrite;

/// Declares three functions for each unit, given a moment and those one unit after and before it.
macro_rules! units {
    ($($unit:ident $moment:literal $after:literal $before:literal;)+) => {
        pub const FUNCTIONS: &[Function] = &[$(
            rewrite(
                concat!("add", stringify!($unit), "s"),
                concat!("Moves a date or time forward.\nExample: `add", stringify!($unit), "s(", $moment, ", 1)` gives `", $after, "`."),
                |call| add(call, IntervalUnit::$unit, false),
            ),
            rewrite(
                concat!("subtract", stringify!($unit), "s"),
                concat!("Moves a date or time back.\nExample: `subtract", stringify!($unit), "s(", $moment, ", 1)` gives `", $before, "`."),
                |call| add(call, IntervalUnit::$unit, true),
            ),
            rewrite(
                concat!("toInterval", stringify!($unit)),
                concat!("Makes an interval.\nExample: `", $moment, " + toInterval", stringify!($unit), "(1)` gives `", $after, "`."),
                |call| call.expect_count(1..=1).and_then(|()| convert(call.argument(0)?, &DataType::Interval(IntervalUnit::$unit))),
            ),
        )+];

        /// The names of the functions that move forward and back.
        fn names(unit: IntervalUnit) -> [&'static str; 2] {
            match unit {
                $(IntervalUnit::$unit => [concat!("add", stringify!($unit), "s"), concat!("subtract", stringify!($unit), "s")],)+
            }
        }
    };
}

units! {
    Nanosecond "toDateTime(60, 'UTC')" "1970-01-01 00:01:00.000000001" "1970-01-01 00:00:59.999999999";
    Microsecond "toDateTime(60, 'UTC')" "1970-01-01 00:01:00.000001" "1970-01-01 00:00:59.999999";
    Millisecond "toDateTime(60, 'UTC')" "1970-01-01 00:01:00.001" "1970-01-01 00:00:59.999";
    Second "toDate('2024-03-31')" "2024-03-31 00:00:01" "2024-03-30 23:59:59";
    Minute "toDate('2024-03-31')" "2024-03-31 00:01:00" "2024-03-30 23:59:00";
    Hour "toDate('2024-01-31')" "2024-01-31 01:00:00" "2024-01-30 23:00:00";
    Day "toDate('2024-03-31')" "2024-04-01" "2024-03-30";
    Week "toDate('2024-03-31')" "2024-04-07" "2024-03-24";
    Month "toDate('2024-03-31')" "2024-04-30" "2024-02-29";
    Quarter "toDate('2024-03-31')" "2024-06-30" "2023-12-31";
    Year "toDate('2024-02-29')" "2025-02-28" "2023-02-28";
}

fn add(call: &Call, unit: IntervalUnit, is_backward: bool) -> Result<Expr> {
    call.expect_count(2..=3)?;
    let given =
        call.expect(0, "a date or time", |given| given.is_date_or_time() || given.is_clock() || given.is_string())?;
    call.expect(1, "a number", DataType::is_number)?;
    if given.is_clock() {
        call.expect_count(2..=2)?;
        let interval = convert(call.argument(1)?, &DataType::Interval(unit))?;
        return call.invoke(if is_backward { "minus" } else { "plus" }, [call.argument(0)?, interval]);
    }
    shift(call.argument(0)?, call.argument(1)?, unit, is_backward, zone_argument(call, 2)?)
}

/// Moves a moment by `count` units. Days and longer units go by the clock on the wall, across summer time.
pub fn shift(moment: Expr, count: Expr, unit: IntervalUnit, is_backward: bool, zone: Option<Zone>) -> Result<Expr> {
    let places = places(unit);
    let result = match moment.data_type().value_type() {
        date if date.is_date() && places > 0 => bail!(IllegalTypeOfArgument, "a {date} cannot be moved by a {unit:?}"),
        DataType::Date if unit < IntervalUnit::Day => DataType::DateTime(Zone::SESSION),
        DataType::Date32 if unit < IntervalUnit::Day => DataType::DateTime64(3, Zone::SESSION),
        DataType::DateTime(zone) if places > 0 => DataType::DateTime64(places, *zone),
        DataType::DateTime64(scale, zone) => DataType::DateTime64(places.max(*scale), *zone),
        text if text.is_string() => DataType::DateTime64(places.max(3), Zone::SESSION),
        same => same.clone(),
    };
    let result = in_zone(&result, zone);
    // A day that begins before the first `DateTime` may be moved into their range, so its start must not be clamped.
    let moment = match (moment.data_type().value_type(), &result) {
        (DataType::Date, DataType::DateTime(zone)) => convert(moment.clone(), &DataType::DateTime64(0, *zone))?,
        _ => moment,
    };
    let per_second = power_of_ten(result.scale()) as i64;
    let primitive = result.primitive().unwrap_or(Primitive::Int64);
    let step = match unit {
        _ if unit.counts_months() => unit.length(),
        IntervalUnit::Day | IntervalUnit::Week => unit.length() / IntervalUnit::Day.length(),
        _ => unit.length() / (IntervalUnit::Second.length() / per_second),
    } * if is_backward { -1 } else { 1 };
    let clock =
        Clock { rules: result.zone().unwrap_or_default().rules(), per_second: result.zone().map(|_| per_second) };
    let months = count
        .constant_value()
        .and_then(Value::as_int)
        .filter(|_| count.data_type().is_integer() && unit.counts_months());
    let distances = months.map(|count| ByDay::new(move |day| add_months(day, (count as i64).wrapping_mul(step)) - day));
    // The ticks of a step, if each is as long as any other.
    let even_step = match clock.per_second.filter(|_| unit >= IntervalUnit::Day) {
        _ if unit.counts_months() => None,
        Some(per_second) => clock.rules.fixed_offset().map(|_| step * SECONDS_PER_DAY * per_second),
        None => Some(step),
    };
    let kernel = Kernel::new(result.clone(), move |args| {
        let column = args.flat(0);
        if let Some(step) = even_step {
            return Ok(with_width!(primitive, T => {
                let moments = column.as_numbers().bits::<T>();
                let moved = move |moment: T, count: i64| moment.wrapping_add((count as T).wrapping_mul(step as T));
                reinterpret(match args.constant(1).map(|count| count.values()[0]) {
                    Some(count) => map(moments, move |moment| moved(moment, count)),
                    None => {
                        let counts = &args.numbers(1)[..moments.len()];
                        vectorize!(_ => collect(moments.len(), move |row| moved(moments[row], counts[row])))
                    }
                }, primitive)
            }));
        }
        let mut moments = widen(column);
        let steps = || args.numbers::<i64>(1).iter().map(|count| count.wrapping_mul(step));
        // In days.
        let distances = match &distances {
            Some(distances) => distances.apply(clock.days(column)),
            None if unit.counts_months() => {
                let (days, months) = (&clock.days(column)[..], &Vec::from_iter(steps())[..]);
                let months = &months[..days.len()];
                vectorize!(_ => collect(days.len(), move |row| add_months(days[row], months[row]).wrapping_sub(days[row])))
            }
            None => steps().collect(),
        };
        let rows = moments.iter_mut().zip(distances);
        let rules = clock.rules;
        match clock.per_second {
            None => rows.for_each(|(moment, by)| *moment = moment.wrapping_add(by)),
            Some(_) if rules.fixed_offset().is_some() => rows
                .for_each(|(ticks, days)| *ticks = ticks.wrapping_add(days.wrapping_mul(SECONDS_PER_DAY * per_second))),
            // A time that stays on its day stays itself, even in the hour that the clocks show twice.
            Some(_) => rows.filter(|(_, days)| *days != 0).for_each(|(ticks, days)| {
                let seconds = if per_second == 1 { *ticks } else { ticks.div_euclid(per_second) };
                let moved = rules.to_local(seconds).wrapping_add(days.wrapping_mul(SECONDS_PER_DAY));
                *ticks = ticks.wrapping_add(rules.to_instant(moved).wrapping_sub(seconds).wrapping_mul(per_second));
            }),
        }
        if unit.counts_months() {
            let (least, greatest) = (primitive.range().0 as i64, primitive.range().1 as i64);
            moments = map(&moments, move |moment: i64| moment.max(least).min(greatest));
        }
        Ok(narrow(moments, primitive))
    });
    kernel
        .casting([result, DataType::INT64])
        .can_fail(false)
        .bind(names(unit)[usize::from(is_backward)], vec![moment, count])
}

/// A day that the month lacks becomes its last.
#[inline(always)]
pub fn add_months(day: i64, months: i64) -> i64 {
    /// December 9999, in months since the start of year 0.
    const LAST_MONTH: i32 = 9999 * 12 + 11;
    // All of it is in 32 bits and without a branch, so that a loop of it is vectorized.
    let date = Date::from_days(day);
    let by = months.max((-2 * LAST_MONTH).into()).min((2 * LAST_MONTH).into()) as i32;
    let months = (date.year * 12 + i32::from(date.month) - 1 + by).clamp(0, LAST_MONTH) as u32;
    // Years begin in March here, so that a leap day is the last of its year. They are counted from 400 years earlier.
    let first_day = |months: u32| {
        let (year, month) = ((months + 4798) / 12, (months + 4798) % 12);
        year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5
    };
    let moved = (first_day(months) + u32::from(date.day)).min(first_day(months + 1)) - 1;
    i64::from(moved as i32 - first_day(1970 * 12) as i32)
}

#[cfg(test)]
mod tests {
    use column::time::days_in_month;

    use super::*;

    #[test]
    fn a_day_moves_to_the_same_day_of_its_month_or_to_the_last() {
        for day in (-30_000..130_000).step_by(7) {
            let date = Date::from_days(day);
            for months in [-1201, -13, -1, 0, 1, 11, 12, 4801] {
                let count = date.year * 12 + i32::from(date.month) - 1 + months;
                let (year, month) = (count / 12, (count % 12) as u8 + 1);
                assert_eq!(
                    add_months(day, months.into()),
                    Date::new(year, month, date.day.min(days_in_month(year, month))).to_days()
                );
            }
        }
    }
}
