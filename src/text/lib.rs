//! Values to and from text and JSON, spelled as ClickHouse spells them.
//!
//! A [`Printer`] writes the rows of a column of any type, and a [`Reader`] appends text to one. [`JsonSpelling`] and
//! [`json::Extractor`] do the same for JSON. Each looks at the type once, and then works a value at a time. The
//! functions beside them spell one kind of value.

mod address;
mod best_effort;
mod clock;
mod constant;
mod digits;
mod excerpt;
mod hex;
mod int256;
pub mod json;
mod json_spelling;
mod mixed;
mod number;
mod print;
mod read;
mod time;

pub use address::{parse_ipv4, parse_ipv6, parse_uuid, write_ipv4, write_ipv6, write_uuid};
pub use best_effort::{MONTH_NAMES, WEEKDAY_NAMES, parse_best_effort};
pub use clock::{max_clock_ticks, parse_clock, write_clock};
pub use column::literal::{Cursor, unescape, write_escaped, write_quoted};
pub use constant::ToText;
pub use digits::inline_digits;
pub use excerpt::excerpt;
pub use hex::{capital_digits, hex_value, spelled_bytes, write_hex};
pub use int256::write_int256;
pub use json_spelling::JsonSpelling;
pub(crate) use mixed::{in_reading_order, suits};
pub(crate) use number::split_sign;
pub use number::{
    parse_bool, parse_decimal, parse_exact, parse_float, parse_float_in_range, parse_wrapping, write_decimal,
    write_number,
};
pub use print::{Printer, Style};
pub use read::Reader;
pub use time::{DateTimeText, parse_date, write_date, write_date_time};
