//! Dates and times.

mod clock;
pub mod compose;
pub mod format;
pub mod make;
mod moments;
pub mod of_day;
pub mod parse;
pub mod parts;
mod pattern;
pub mod shift;
pub mod spans;
pub mod truncate;
pub mod windows;

use base::{Result, error};
use column::DataType;
use column::time::{IntervalUnit, Zone};
use expr::Call;

/// The zone that an optional argument names.
pub fn zone_argument(call: &Call, index: usize) -> Result<Option<Zone>> {
    if index >= call.count() {
        return Ok(None);
    }
    let name = call.constant_text(index)?;
    if name.is_empty() { Ok(None) } else { Zone::named(&name).map(Some) }
}

/// A time's type in another zone. Any other type stays as it is.
pub fn in_zone(data_type: &DataType, zone: Option<Zone>) -> DataType {
    match (data_type, zone) {
        (DataType::DateTime(_), Some(zone)) => DataType::DateTime(zone),
        (DataType::DateTime64(scale, _), Some(zone)) => DataType::DateTime64(*scale, zone),
        _ => data_type.clone(),
    }
}

/// The decimal places of a second that a unit needs.
fn places(unit: IntervalUnit) -> u8 {
    [9, 6, 3].get(unit as usize).copied().unwrap_or(0)
}

/// The unit that a constant argument names, such as `'day'` or `'days'`.
fn unit_argument(call: &Call, index: usize) -> Result<IntervalUnit> {
    const SHORT: [&str; 11] =
        ["ns", "us u mcs", "ms", "ss s", "mi n", "hh h", "dd d", "wk ww", "mm m", "qq q", "yy yyyy"];
    let name = call.constant_text(index)?.to_lowercase();
    let short =
        || IntervalUnit::ALL.into_iter().find(|&unit| SHORT[unit as usize].split(' ').any(|short| short == name));
    let unit = IntervalUnit::from_name(name.trim_end_matches('s')).or_else(short);
    unit.ok_or_else(|| error!(BadArguments, "`{name}` is not a unit of time, such as 'day'"))
}
