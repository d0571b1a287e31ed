//! The range of an axis, and ticks at round numbers or times.

use base::readable::digits;
use column::time::{Civil, Date, SECONDS_PER_DAY, ZoneRules};

/// What the values along an axis are.
#[derive(Clone, Copy)]
pub enum Scale {
    Integers,
    Fractions,
    /// Days, as the Unix time of their start in UTC.
    Dates,
    Instants(&'static ZoneRules),
}

pub struct Axis {
    low: f64,
    high: f64,
    pub ticks: Vec<Tick>,
}

pub struct Tick {
    pub value: f64,
    pub label: String,
}

const DAY: i64 = SECONDS_PER_DAY;
const SECOND_STEPS: [i64; 16] =
    [1, 2, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, DAY, 2 * DAY, 7 * DAY, 14 * DAY];
const MONTH_STEPS: [i64; 13] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 12_000];

impl Axis {
    /// An axis that has room for all values, with about so many gaps between its ticks or fewer. There must be a value.
    pub fn covering(values: impl Iterator<Item = f64>, scale: Scale, gaps: usize) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let gaps = gaps.max(2) as f64;
        match scale {
            Scale::Integers | Scale::Fractions => Self::of_numbers(low, high, matches!(scale, Scale::Integers), gaps),
            Scale::Dates => Self::of_times(low, high, None, gaps),
            Scale::Instants(zone) => Self::of_times(low, high, Some(zone), gaps),
        }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        // The difference of two halves cannot overflow.
        let share = (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0);
        if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
    }

    /// Both ends are ticks.
    fn of_numbers(low: f64, high: f64, is_whole: bool, gaps: f64) -> Self {
        let margin = if low < high { 0.0 } else { (low.abs() / 10.0).max(1.0) };
        let [low, high] = [low - margin, high + margin].map(|end| end.clamp(f64::MIN, f64::MAX));
        let least_step = (high / gaps - low / gaps).max(if is_whole { 1.0 } else { f64::MIN_POSITIVE });
        let power = 10f64.powf(least_step.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= least_step);
        let step = step.unwrap_or(10.0 * power).min(f64::MAX);
        let first = (low / step).floor();
        let count = ((high / step).ceil() - first).clamp(1.0, gaps + 2.0) as usize;
        let values = (0..=count).map(|index| ((first + index as f64) * step).clamp(f64::MIN, f64::MAX));
        let ticks = Vec::from_iter(values.map(|value| Tick { value, label: exactly(value, step) }));
        Self { low: ticks[0].value, high: ticks[count].value, ticks }
    }

    /// The ticks lie between the ends, at round times of the zone's clocks. Dates have no zone.
    fn of_times(low: f64, high: f64, zone: Option<&ZoneRules>, gaps: f64) -> Self {
        let unit = if zone.is_some() { 1 } else { DAY };
        if let Some(zone) = zone.filter(|_| low < high && high - low < 2.0) {
            return Self::of_moments(low, high, zone, gaps);
        }
        let margin = if high - low < unit as f64 { unit as f64 } else { 0.0 };
        let [low, high] = [low - margin, high + margin];
        let [start, end] =
            [low.ceil(), high.floor()].map(|end| zone.map_or(end as i64, |zone| zone.to_local(end as i64)));
        let is_enough = |seconds: i64| seconds >= unit && seconds as f64 * gaps >= high - low;
        let times = match SECOND_STEPS.into_iter().find(|&step| is_enough(step)) {
            Some(step) => Vec::from_iter((start.div_euclid(step)..=end.div_euclid(step)).map(|index| index * step)),
            None => {
                let step = MONTH_STEPS.into_iter().find(|&months| is_enough(months * 31 * DAY));
                let step = step.unwrap_or(MONTH_STEPS[MONTH_STEPS.len() - 1]);
                let [first, last] = [start, end].map(|time| Civil::from_seconds(time).date);
                let [first, last] = [first, last].map(|date| i64::from(date.year) * 12 + i64::from(date.month) - 1);
                let start_of = |month: i64| Date::new(month.div_euclid(12) as i32, month.rem_euclid(12) as u8 + 1, 1);
                Vec::from_iter((first / step..=last / step).map(|index| start_of(index * step).to_days() * DAY))
            }
        };
        let times = Vec::from_iter(times.into_iter().filter(|time| (start..=end).contains(time)));
        let tick = |&time: &i64| {
            let Civil { date, hour, minute, second } = Civil::from_seconds(time);
            let label = match (hour, minute, second) {
                (0, 0, 0) => format!("{}-{:02}-{:02}", date.year, date.month, date.day),
                (_, _, 0) => format!("{hour:02}:{minute:02}"),
                _ => format!("{hour:02}:{minute:02}:{second:02}"),
            };
            Tick { value: zone.map_or(time, |zone| zone.first_instant(time)) as f64, label }
        };
        Self { low, high, ticks: times.iter().map(tick).collect() }
    }

    /// Times so close that their ticks are fractions of a second. A float tells them apart down to microseconds.
    fn of_moments(low: f64, high: f64, zone: &ZoneRules, gaps: f64) -> Self {
        const MICROSECONDS: i64 = 1_000_000;
        let origin = low.floor();
        let [start, end] = [low, high].map(|end| ((end - origin) * MICROSECONDS as f64).round());
        let offsets =
            Vec::from_iter(Self::of_numbers(start, end, true, gaps).ticks.iter().map(|tick| tick.value as i64));
        let decimals = 6 - (1..6).take_while(|&zeros| (offsets[1] - offsets[0]) % 10_i64.pow(zeros) == 0).count();
        let tick = |offset: i64| {
            let time = zone.to_local(origin as i64 + offset.div_euclid(MICROSECONDS));
            let Civil { hour, minute, second, .. } = Civil::from_seconds(time);
            let fraction = format!("{:06}", offset.rem_euclid(MICROSECONDS));
            let label = format!("{hour:02}:{minute:02}:{second:02}.{fraction:.decimals$}");
            Tick { value: origin + offset as f64 / MICROSECONDS as f64, label }
        };
        let ticks = Vec::from_iter(offsets.into_iter().map(tick));
        Self { low: ticks[0].value, high: ticks[ticks.len() - 1].value, ticks }
    }
}

/// A multiple of `step`, with the digits that tell it from the next.
fn exactly(number: f64, step: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if step < 1e-6 || size >= 1e15 => {
            let decimals = (size.log10().floor() - (step.log10() + 1e-9).floor()).clamp(2.0, 16.0) as usize;
            format!("{number:.decimals$e}")
        }
        // Smaller ones may be years.
        10_000.0.. if step >= 1.0 => rounded(number),
        _ => format!("{number:.decimals$}", decimals = (-step.log10() - 1e-9).ceil() as usize),
    }
}

/// A number with no more digits than a chart needs.
pub fn rounded(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if !(1e-4..1e15).contains(&size) => format!("{number:.2e}"),
        size @ 1000.0.. => format!("{}{}", if number < 0.0 { "-" } else { "" }, digits(size.round() as u64)),
        size => {
            let decimals = (3 - size.log10().floor() as i32) as usize;
            format!("{number:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
        }
    }
}
