//! The calendar and time zones.

mod calendar;
mod interval;
mod zone;

pub use calendar::{Civil, Date, SECONDS_PER_DAY, days_in_month};
pub use interval::IntervalUnit;
pub use zone::{Zone, ZoneRules};
