//! Values as text, spelled as ClickHouse spells them.

mod address;
mod best_effort;
mod clock;
mod escape;
mod json;
mod mixed;
mod number;
mod print;
mod read;
mod time;

pub use address::{parse_ipv4, parse_ipv6, parse_uuid, write_ipv4, write_ipv6, write_uuid};
pub use best_effort::{MONTH_NAMES, WEEKDAY_NAMES, parse_best_effort};
pub use clock::{most_clock_ticks, parse_clock, write_clock};
pub use escape::{Cursor, unescape, write_escaped, write_quoted};
pub use json::JsonSpelling;
pub(crate) use mixed::{in_reading_order, suits};
pub use number::{
    parse_bool, parse_decimal, parse_exact, parse_float, parse_wrapping, power_of_ten, short_digits, write_decimal,
    write_number,
};
pub(crate) use number::{scaled_digits, split_sign, write_with_point};
pub use print::{Printer, Style};
pub use read::Reader;
pub use time::{DateTimeText, parse_date, write_date, write_date_time};
