//! Time zones. `jiff` knows their rules; a table of each zone's changes makes them quick to apply to a column.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use base::{Result, error};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::time::SECONDS_PER_DAY;

/// The zone of a `DateTime` type: a named one, or by default that of the session.
#[derive(Clone, Copy, Debug, Default)]
pub struct Zone(Option<&'static ZoneRules>);

/// Every zone that was asked for, by name. There are only a few hundred, so they are never freed.
static LOADED: Mutex<BTreeMap<String, &'static ZoneRules>> = Mutex::new(BTreeMap::new());
/// A process runs one statement at a time, so the session's zone can be the process's.
static SESSION: Mutex<Option<&'static ZoneRules>> = Mutex::new(None);

impl Zone {
    pub const SESSION: Self = Self(None);

    pub fn named(name: &str) -> Result<Self> {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rules) = loaded.get(name) {
            return Ok(Self(Some(rules)));
        }
        let zone = if name == "UTC" { Ok(TimeZone::UTC) } else { TimeZone::get(name) };
        let zone = zone.map_err(|_| {
            let known = jiff::tz::db().available().map(|known| known.as_str().to_owned());
            error!(BadArguments, "unknown time zone `{name}`").suggest(name, known)
        })?;
        Ok(Self(Some(loaded.entry(name.to_owned()).or_insert(ZoneRules::load(name, zone)))))
    }

    pub fn utc() -> Self {
        Self::named("UTC").expect("UTC needs no database")
    }

    /// Sets what [`Zone::SESSION`] stands for. An empty name means the machine's zone.
    pub fn set_session(name: &str) -> Result<()> {
        let rules = if name.is_empty() { None } else { Self::named(name)?.0 };
        *SESSION.lock().unwrap_or_else(PoisonError::into_inner) = rules;
        Ok(())
    }

    /// The name, unless this is the session's zone.
    pub fn name(self) -> Option<&'static str> {
        self.0.map(ZoneRules::name)
    }

    /// Takes a lock: call it once for a column, not for each row.
    pub fn rules(self) -> &'static ZoneRules {
        static MACHINE: std::sync::LazyLock<&ZoneRules> = std::sync::LazyLock::new(|| {
            let zone = TimeZone::system();
            ZoneRules::load(zone.clone().iana_name().unwrap_or("UTC"), zone)
        });
        self.0.or_else(|| *SESSION.lock().unwrap_or_else(PoisonError::into_inner)).unwrap_or_else(|| *MACHINE)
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
    /// For each stretch of a few weeks from 1970 on, how many changes come before it.
    changes_before: Vec<u16>,
}

impl ZoneRules {
    /// Just past the last `DateTime`.
    const TABLE_END: i64 = 1 << 32;
    const STRETCH_BITS: u32 = 21;

    fn load(name: &str, zone: TimeZone) -> &'static Self {
        let (mut changes, mut offsets) = (Vec::new(), vec![zone.to_offset(Timestamp::MIN).seconds()]);
        for change in
            zone.following(Timestamp::MIN).take_while(|change| change.timestamp().as_second() < Self::TABLE_END)
        {
            changes.push(change.timestamp().as_second());
            offsets.push(change.offset().seconds());
        }
        let starts = (0..Self::TABLE_END).step_by(1 << Self::STRETCH_BITS);
        let changes_before = starts.map(|start| changes.partition_point(|&change| change < start) as u16).collect();
        Box::leak(Box::new(Self { name: name.to_owned(), zone, changes, offsets, changes_before }))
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
        let Some(&before) = self.changes_before.get((instant >> Self::STRETCH_BITS) as usize) else {
            return self.offset_outside_stretches(instant).into();
        };
        let since = self.changes[before.into()..].iter().take_while(|&&change| change <= instant).count();
        self.offsets[usize::from(before) + since].into()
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
        let Some(offset) = self.fixed_offset() else {
            return instants
                .iter()
                .map(|&instant| self.to_local(instant.into()).div_euclid(SECONDS_PER_DAY) as i32)
                .collect();
        };
        // Everything stays within 32 bits, which vector instructions can divide.
        const DAY: u32 = SECONDS_PER_DAY as u32;
        let (days, seconds) = (offset.div_euclid(SECONDS_PER_DAY) as i32, offset.rem_euclid(SECONDS_PER_DAY) as u32);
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
