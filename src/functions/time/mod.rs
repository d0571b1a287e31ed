//! Dates and times.

mod clock;
pub mod compose;
pub mod durations;
pub mod format;
pub mod make;
pub mod parse;
pub mod parts;
mod pattern;
pub mod shift;
pub mod spans;
pub mod truncate;
pub mod windows;

use base::Result;
use column::DataType;
use column::time::Zone;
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
