//! Time zones. `jiff` knows their rules; a table of each zone's changes makes them quick to apply to a column.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use base::{Result, error};
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::Locale;
use crate::time::SECONDS_PER_DAY;

/// The zone of a `DateTime` type: a named one, or by default that of the session.
#[derive(Clone, Copy, Debug, Default)]
pub struct Zone(Option<&'static ZoneRules>);

/// Every zone that was asked for, by name. There are only a few hundred, so they are never freed.
static LOADED: Mutex<BTreeMap<String, &'static ZoneRules>> = Mutex::new(BTreeMap::new());
static MACHINE: LazyLock<&ZoneRules> = LazyLock::new(|| {
    let zone = TimeZone::system();
    let name = zone.iana_name().map(String::from).or_else(machine_posix_rule);
    ZoneRules::load(name.as_deref().unwrap_or("UTC"), zone)
});

thread_local! {
    /// See [`Zone::pin`].
    static PINNED: Cell<Zone> = const { Cell::new(Zone::SESSION) };
}

/// What stands for the name of a machine's zone that has none, such as `JST-9`: the value of `TZ`, or the rule for
/// future times that is the last line of a zone's file.
fn machine_posix_rule() -> Option<String> {
    let variable = std::env::var("TZ").ok();
    let last_line = || {
        let bytes = std::fs::read(variable.as_deref().map_or("/etc/localtime", |path| path.trim_start_matches(':')));
        String::from_utf8_lossy(&bytes.ok()?).lines().next_back().map(String::from)
    };
    let is_rule = |text: &String| TimeZone::posix(text).is_ok();
    variable.clone().filter(is_rule).or_else(|| last_line().filter(is_rule)).filter(|rule| rule != "UTC0")
}

/// The offset of a zone that is named as in `Fixed/UTC+05:30:00`. Only whole minutes are taken, to keep them few.
fn fixed_offset(name: &str) -> Option<Offset> {
    let (sign, clock) = name.strip_prefix("Fixed/UTC")?.split_at_checked(1)?;
    let clock: jiff::civil::Time = clock.parse().ok().filter(|_| clock.len() == 8 && clock.ends_with(":00"))?;
    let seconds = 3600 * i32::from(clock.hour()) + 60 * i32::from(clock.minute());
    match sign {
        "+" => Offset::from_seconds(seconds).ok(),
        "-" => Offset::from_seconds(-seconds).ok(),
        _ => None,
    }
}

/// Puts back the zone that was pinned before, when it is dropped.
#[must_use]
pub struct Pin(Zone);

impl Drop for Pin {
    fn drop(&mut self) {
        PINNED.set(self.0);
    }
}

impl Zone {
    pub const SESSION: Self = Self(None);

    pub fn named(name: &str) -> Result<Self> {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rules) = loaded.get(name) {
            return Ok(Self(Some(rules)));
        }
        let zone = match fixed_offset(name) {
            Some(offset) => Ok(TimeZone::fixed(offset)),
            None if name == "UTC" => Ok(TimeZone::UTC),
            None => TimeZone::get(name),
        };
        if zone.is_err() && MACHINE.name == name {
            return Ok(Self(Some(*MACHINE)));
        }
        let zone = zone.map_err(|_| {
            let known = jiff::tz::db().available().map(|known| known.as_str().to_owned());
            error!(BadArguments, "unknown time zone `{name}`").suggest(name, known)
        })?;
        Ok(Self(Some(loaded.entry(name.to_owned()).or_insert(ZoneRules::load(name, zone)))))
    }

    /// The name under which a definition keeps this zone. One that is UTC by another name needs no database.
    pub fn stored_name(self) -> &'static str {
        let rules = self.rules();
        if rules.fixed_offset() == Some(0) { "UTC" } else { rules.name() }
    }

    /// The zone with this [stored name](Self::stored_name). Unlike a name in SQL, it may be a POSIX rule. There
    /// `UTC+3` is three hours behind, which no user would expect.
    pub fn stored(name: &str) -> Result<Self> {
        static RULES: Mutex<BTreeMap<String, &'static ZoneRules>> = Mutex::new(BTreeMap::new());
        let Ok(zone) = TimeZone::posix(name) else { return Self::named(name) };
        let mut known = RULES.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Self(Some(known.entry(name.to_owned()).or_insert_with(|| ZoneRules::load(name, zone)))))
    }

    /// Makes [`Zone::SESSION`] stand for this zone on this thread, while the result lives. A stored expression is
    /// bound so, in the zone that it was created in, and each of its calls pins that zone again while it runs.
    pub fn pin(self) -> Pin {
        Pin(PINNED.replace(self))
    }

    /// The zone that is pinned, unless its clocks are the session's. Then a query may use what a table's key holds.
    pub fn pinned() -> Self {
        let differs = |pinned: &&ZoneRules| {
            let session = Self::session_rules();
            pinned.offsets != session.offsets || pinned.changes != session.changes
        };
        Self(PINNED.get().0.filter(differs))
    }

    pub fn utc() -> Self {
        Self::named("UTC").expect("UTC needs no database")
    }

    /// The name, unless this is the session's zone.
    pub fn name(self) -> Option<&'static str> {
        self.0.map(ZoneRules::name)
    }

    /// Call it once for a column, not for each row.
    pub fn rules(self) -> &'static ZoneRules {
        self.0.or_else(|| PINNED.get().0).unwrap_or_else(Self::session_rules)
    }

    fn session_rules() -> &'static ZoneRules {
        Locale::current().zone.and_then(|zone| zone.0).unwrap_or_else(|| *MACHINE)
    }
}

impl PartialEq for Zone {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Zone {}

impl Hash for Zone {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

#[derive(Debug)]
pub struct ZoneRules {
    name: String,
    zone: TimeZone,
    /// The instants at which the offset changes, up to [`ZoneRules::TABLE_END`].
    changes: Vec<i64>,
    /// The offset before each change, and then after the last.
    offsets: Vec<i32>,
    /// For each stretch of a few weeks from 1970 on, unless it has several changes.
    stretches: Vec<Option<Stretch>>,
}

/// The offsets before a change and from it on. Where nothing changes, they are equal.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    change: u32,
    before: i32,
    after: i32,
}

impl ZoneRules {
    /// Just past the last `DateTime`.
    const TABLE_END: i64 = 1 << 32;
    const STRETCH_BITS: u32 = 21;

    fn load(name: &str, zone: TimeZone) -> &'static Self {
        let mut changes = Vec::new();
        let mut offsets = vec![zone.to_offset(Timestamp::MIN).seconds()];
        for change in
            zone.following(Timestamp::MIN).take_while(|change| change.timestamp().as_second() < Self::TABLE_END)
        {
            changes.push(change.timestamp().as_second());
            offsets.push(change.offset().seconds());
        }
        let starts = (0..Self::TABLE_END).step_by(1 << Self::STRETCH_BITS);
        let stretch = |start: i64| {
            let [first, end] =
                [start, start + (1 << Self::STRETCH_BITS)].map(|at| changes.partition_point(|&change| change < at));
            let change = changes.get(first).map_or(0, |&change| change as u32);
            (end - first <= 1).then(|| Stretch { change, before: offsets[first], after: offsets[end] })
        };
        let stretches = starts.map(stretch).collect();
        Box::leak(Box::new(Self { name: name.to_owned(), zone, changes, offsets, stretches }))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The offset of a zone that never changes it, which lets a loop skip the lookup.
    #[inline]
    pub fn fixed_offset(&self) -> Option<i64> {
        self.changes.is_empty().then(|| self.offsets[0].into())
    }

    /// How many seconds the zone's clocks are ahead of UTC at a Unix time.
    #[inline]
    pub fn offset_at(&self, instant: i64) -> i64 {
        let Some(Some(stretch)) = self.stretches.get((instant >> Self::STRETCH_BITS) as usize) else {
            return self.offset_outside_stretches(instant).into();
        };
        std::hint::select_unpredictable((instant as u32) < stretch.change, stretch.before, stretch.after).into()
    }

    #[inline(never)]
    fn offset_outside_stretches(&self, instant: i64) -> i32 {
        if instant >= Self::TABLE_END && !self.changes.is_empty() {
            return self.zone.to_offset(Timestamp::from_second(instant).unwrap_or(Timestamp::MAX)).seconds();
        }
        self.offsets[self.changes.partition_point(|&change| change <= instant)]
    }

    /// The day on this zone's clocks at each `DateTime`.
    pub fn days(&self, instants: &[u32]) -> Vec<i32> {
        // Everything stays within 32 bits, which vector instructions can divide.
        const DAY: u32 = SECONDS_PER_DAY as u32;
        let Some(offset) = self.fixed_offset() else {
            let offsets = crate::simd::collect(instants.len(), |row| self.offset_at(instants[row].into()) as u32);
            let offsets = &offsets[..instants.len()];
            // No clock is a whole day behind, so with one added the division needs no sign.
            let day = move |row: usize| {
                (instants[row] / DAY + (instants[row] % DAY + DAY).wrapping_add(offsets[row]) / DAY) as i32 - 1
            };
            return crate::vectorize!(_ => crate::simd::collect(instants.len(), day));
        };
        let days = offset.div_euclid(SECONDS_PER_DAY) as i32;
        let seconds = offset.rem_euclid(SECONDS_PER_DAY) as u32;
        let day =
            move |row: usize| (instants[row] / DAY) as i32 + days + i32::from(instants[row] % DAY + seconds >= DAY);
        crate::vectorize!(_ => crate::simd::collect(instants.len(), day))
    }

    /// Unix time to local seconds.
    #[inline]
    pub fn to_local(&self, instant: i64) -> i64 {
        instant.wrapping_add(self.offset_at(instant))
    }

    /// Local seconds to Unix time. Of a time that the clocks skip or show twice, this is the earlier reading.
    #[inline]
    pub fn to_instant(&self, local: i64) -> i64 {
        if let Some(offset) = self.fixed_offset() {
            return local.wrapping_sub(offset);
        }
        let [before, after] = [-SECONDS_PER_DAY, SECONDS_PER_DAY].map(|day| self.offset_at(local.saturating_add(day)));
        let still_before = before == after || self.offset_at(local.wrapping_sub(before)) == before;
        local.wrapping_sub(if still_before { before } else { after })
    }

    /// The first instant of a day, which is not midnight where the clocks skip that.
    #[inline]
    pub fn start_of_day(&self, days: i64) -> i64 {
        self.first_instant(days.wrapping_mul(SECONDS_PER_DAY))
    }

    /// Like [`ZoneRules::to_instant`], but a time that the clocks skip is moved on by the gap.
    #[inline]
    pub fn first_instant(&self, local: i64) -> i64 {
        let instant = self.to_instant(local);
        instant.wrapping_add(local.wrapping_sub(self.to_local(instant)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_earlier_reading_of_skipped_and_repeated_times() {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let rules = ZoneRules::load("Central", zone.clone());
        for local in (1_609_459_200..1_640_995_200).step_by(1800) {
            let civil = jiff::tz::Offset::UTC.to_datetime(Timestamp::from_second(local).unwrap());
            assert_eq!(rules.to_instant(local), zone.to_ambiguous_timestamp(civil).earlier().unwrap().as_second());
        }
    }
}
