//! The fields of a column of times on the clock, each computed for all rows at once.

use column::time::{Date, SECONDS_PER_DAY};

use super::clock::floor_quotients;
use super::parts::{ISO_MODE, day_of_year, week, weekday};
use super::pattern::Field;
use crate::loops::map;

pub struct Moments {
    days: Vec<i32>,
    /// Since midnight.
    seconds: Vec<u32>,
}

impl Moments {
    /// From local seconds, which are held within the years that a date can have.
    pub fn new(locals: &[i64]) -> Self {
        let (first, last) = (Date::RANGE.0 * SECONDS_PER_DAY, (Date::RANGE.1 + 1) * SECONDS_PER_DAY - 1);
        let locals = map(locals, move |local: i64| local.max(first).min(last));
        let days = map(&floor_quotients(&locals, SECONDS_PER_DAY), |day: i64| day as i32);
        let since_midnight = |(&local, &day): (&i64, &i32)| {
            (local as u32).wrapping_sub((day as u32).wrapping_mul(SECONDS_PER_DAY as u32))
        };
        Self { seconds: locals.iter().zip(&days).map(since_midnight).collect(), days }
    }

    pub fn numbers(&self, field: Field) -> Vec<i32> {
        let date = |day: i32| Date::from_days(day.into());
        let of_day = |number: fn(i64) -> i64| self.days.iter().map(|&day| number(day.into()) as i32).collect();
        match field {
            Field::Century => map(&self.numbers(Field::Year), |year: i32| year / 100),
            Field::Year => map(&self.days, move |day| date(day).year),
            Field::YearOfCentury => map(&self.numbers(Field::Year), |year: i32| year % 100),
            Field::WeekYear => of_day(|day| week(day, ISO_MODE).0),
            Field::WeekYearOfCentury => of_day(|day| week(day, ISO_MODE).0 % 100),
            Field::Quarter => map(&self.numbers(Field::Month), |month: i32| (month + 2) / 3),
            Field::Month => map(&self.days, move |day| date(day).month.into()),
            Field::Week => of_day(|day| week(day, ISO_MODE).1),
            Field::DayOfYear => of_day(day_of_year),
            Field::Day => map(&self.days, move |day| date(day).day.into()),
            Field::Weekday => of_day(|day| weekday(day) + 1),
            Field::WeekdayFromSunday => of_day(|day| weekday(day + 1)),
            Field::Hour { of, from_zero } => map(&self.seconds, move |second: u32| {
                let (hour, of) = ((second / 3600) as i32, of as i32);
                let hour = if hour < of { hour } else { hour - of };
                if hour == 0 && !from_zero { of } else { hour }
            }),
            Field::Minute => map(&self.seconds, |second: u32| (second / 60 % 60) as i32),
            Field::Second => map(&self.seconds, |second: u32| (second % 60) as i32),
        }
    }
}
