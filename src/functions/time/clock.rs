//! Reading a column of any date or time type off the clock of its zone.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use base::Result;
use column::time::{SECONDS_PER_DAY, ZoneRules};
use column::{Column, DataType, Primitive, power_of_ten};
use expr::Call;

use super::zone_argument;
use crate::divisor::Divisor;
use crate::loops::{map, widen};

#[derive(Clone, Copy)]
pub struct Clock {
    pub rules: &'static ZoneRules,
    /// The ticks in a second, or `None` for a date.
    pub per_second: Option<i64>,
}

impl Clock {
    /// The clock of an argument, in the zone that an optional other argument names.
    pub fn of(call: &Call, index: usize, zone_index: usize) -> Result<Self> {
        let given = call.expect(index, "a date or time", DataType::is_date_or_time)?;
        let named = zone_argument(call, zone_index)?;
        if named.is_none() && zone_index < call.count() && call.name().starts_with("to") && given.zone().is_some() {
            return Err(call.wrong_type(zone_index, "the name of a time zone, which is not empty"));
        }
        let rules = named.or(given.zone()).unwrap_or_default().rules();
        Ok(Self { rules, per_second: given.zone().map(|_| power_of_ten(given.scale()) as i64) })
    }

    /// Whether the zone has been whole hours off UTC since 1970, as far as a look every few weeks can tell.
    pub fn keeps_whole_hours(self) -> bool {
        let mut offsets = (0..1 << 32).step_by(1 << 22).map(|instant| self.rules.offset_at(instant));
        self.rules.fixed_offset().map_or_else(|| offsets.all(|offset| offset % 3600 == 0), |offset| offset % 3600 == 0)
    }

    /// Unix times in whole seconds.
    pub fn instants(self, column: &Column) -> Vec<i64> {
        let mut values = widen(column);
        match self.per_second {
            Some(1) => {}
            Some(per_second) => values = floor_quotients(&values, per_second),
            None => values.iter_mut().for_each(|day| *day = self.rules.start_of_day(*day)),
        }
        values
    }

    /// Seconds since the clock showed the start of 1970.
    pub fn local_seconds(self, column: &Column) -> Vec<i64> {
        if self.per_second.is_none() {
            return map(&widen(column), |day: i64| day * SECONDS_PER_DAY);
        }
        let mut values = self.instants(column);
        if self.rules.fixed_offset() != Some(0) {
            values.iter_mut().for_each(|instant| *instant = self.rules.to_local(*instant));
        }
        values
    }

    /// Days since the clock showed the start of 1970.
    pub fn days(self, column: &Column) -> Vec<i64> {
        match column.primitive() {
            _ if self.per_second.is_none() => widen(column),
            Some(Primitive::UInt32) => map(&self.rules.days(column.values()), i64::from),
            _ => floor_quotients(&self.local_seconds(column), SECONDS_PER_DAY),
        }
    }

    /// The fraction of each row's second.
    pub fn nanoseconds(self, column: &Column) -> Vec<i64> {
        let Some(per_second @ 2..) = self.per_second else { return vec![0; column.len()] };
        widen(column).into_iter().map(|ticks| ticks.rem_euclid(per_second) * (1_000_000_000 / per_second)).collect()
    }
}

/// Divides by a positive number, and rounds down.
pub fn floor_quotients(values: &[i64], divisor: i64) -> Vec<i64> {
    let Some(divisor) = Divisor::new(divisor as u64) else { return values.to_vec() };
    map(values, move |value: i64| {
        // To flip the bits before and after rounds a negative quotient down.
        let sign = value >> 63;
        divisor.quotient::<i64>((value ^ sign) as u64) as i64 ^ sign
    })
}

/// A function of a day, which is computed once for each day rather than for each row.
pub struct ByDay {
    of_day: Box<dyn Fn(i64) -> i64 + Send + Sync>,
    /// For all days of a `Date`. It is made once as many days have been computed in other ways.
    all: OnceLock<Vec<i64>>,
    computed_days: AtomicUsize,
}

impl ByDay {
    const DATES: Range<i64> = 0..1 << 16;

    pub fn new(of_day: impl Fn(i64) -> i64 + Send + Sync + 'static) -> Self {
        Self { of_day: Box::new(of_day), all: OnceLock::new(), computed_days: AtomicUsize::new(0) }
    }

    pub fn apply(&self, mut days: Vec<i64>) -> Vec<i64> {
        let Some((least, greatest)) = column::kernels::min_max_of(&days) else { return days };
        let table_of = |days: Range<i64>| Vec::from_iter(days.map(&self.of_day));
        let are_dates = Self::DATES.contains(&least) && Self::DATES.contains(&greatest);
        let span = greatest.abs_diff(least) as usize;
        let computed_days = self.computed_days.fetch_add(span.min(days.len()), Relaxed);
        let (first, table) = match span {
            _ if are_dates && computed_days >= Self::DATES.end as usize => {
                (0, self.all.get_or_init(|| table_of(Self::DATES)))
            }
            span if span < days.len() => (least, &table_of(least..greatest + 1)),
            _ => return days.into_iter().map(&self.of_day).collect(),
        };
        days.iter_mut().for_each(|day| *day = table[(*day - first) as usize]);
        days
    }
}
