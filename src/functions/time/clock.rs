//! Reading a column of any date or time type off the clock of its zone.

use base::Result;
use column::text::power_of_ten;
use column::time::{SECONDS_PER_DAY, ZoneRules};
use column::{Column, DataType};
use expr::Call;

use super::zone_argument;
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

    /// Unix times in whole seconds.
    pub fn instants(self, column: &Column) -> Vec<i64> {
        let mut values = widen(column);
        match self.per_second {
            Some(1) => {}
            Some(per_second) => values.iter_mut().for_each(|ticks| *ticks = ticks.div_euclid(per_second)),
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

    /// What `of_day` gives for each row's day. Rows span few days as a rule, so it is asked once for each of those.
    pub fn by_day(self, column: &Column, of_day: &dyn Fn(i64) -> i64) -> Vec<i64> {
        let mut days = if self.per_second.is_none() { widen(column) } else { self.local_seconds(column) };
        if self.per_second.is_some() {
            days.iter_mut().for_each(|seconds| *seconds = seconds.div_euclid(SECONDS_PER_DAY));
        }
        match column::kernels::min_max_of(&days) {
            Some((first, last)) if ((last - first) as usize) < days.len() / 2 => {
                let table = Vec::from_iter((first..=last).map(of_day));
                days.iter_mut().for_each(|day| *day = table[(*day - first) as usize]);
            }
            _ => days.iter_mut().for_each(|day| *day = of_day(*day)),
        }
        days
    }

    /// The fraction of each row's second.
    pub fn nanoseconds(self, column: &Column) -> Vec<i64> {
        let per_second = self.per_second.unwrap_or(1);
        widen(column).into_iter().map(|ticks| ticks.rem_euclid(per_second) * (1_000_000_000 / per_second)).collect()
    }
}
