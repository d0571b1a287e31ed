//! What a piece of text looks like, and the narrowest type that holds all that a column has shown.

use base::FormatSettings;
use base::settings::DateTimeInput;
use column::DataType;
use column::text::{DateTimeText, parse_exact, parse_float};
use column::time::{SECONDS_PER_DAY, Zone};

use super::local;

/// A set of the constants below.
pub(super) type Kinds = u32;

pub(super) const TEXT: Kinds = 1;
pub(super) const BOOL: Kinds = 1 << 1;
/// An integer, with the next three saying more about it.
pub(super) const INTEGER: Kinds = 1 << 2;
pub(super) const NEGATIVE: Kinds = 1 << 3;
/// Too long for a float to hold exactly.
const LONG: Kinds = 1 << 4;
/// Too long for `Int64`.
const HUGE: Kinds = 1 << 5;
pub(super) const FLOAT: Kinds = 1 << 6;
const EXPONENT: Kinds = 1 << 7;
/// A number whose leading zeros, or the plus of a phone number, would be lost.
pub(super) const CODE: Kinds = 1 << 8;
/// `NA` and its kin.
pub(super) const MISSING: Kinds = 1 << 9;
const DATE: Kinds = 1 << 10;
const TIME: Kinds = 1 << 11;
/// A fraction of a second, or a year that `DateTime` lacks.
const FINE_TIME: Kinds = 1 << 12;
/// A time that names its distance from UTC.
const OFFSET: Kinds = 1 << 13;
pub(super) const DAY_FIRST: Kinds = 1 << 14;
pub(super) const MONTH_FIRST: Kinds = 1 << 15;
/// Like `03/04/2024`.
pub(super) const EITHER_FIRST: Kinds = 1 << 16;
/// Like `3 Apr 2024`.
pub(super) const NAMED_MONTH: Kinds = 1 << 17;
pub(super) const DECIMAL_COMMA: Kinds = 1 << 18;
/// Like `1,234`.
pub(super) const COMMA_OR_THOUSANDS: Kinds = 1 << 19;
/// Like `1.234`, which is a plain float unless its column has decimal commas.
pub(super) const POINT_OR_THOUSANDS: Kinds = 1 << 20;
/// Like `1,234,567` and `1,234.5`.
pub(super) const COMMA_GROUPS: Kinds = 1 << 21;
pub(super) const POINT_GROUPS: Kinds = 1 << 22;
/// Like `1 234 567`, which may also be a phone number.
pub(super) const SPACED: Kinds = 1 << 23;
/// With the minus sign of a typesetter.
pub(super) const TYPESET: Kinds = 1 << 24;
/// Like `31.12.2024`.
pub(super) const DOTTED: Kinds = 1 << 25;
/// A day that `Date` lacks, and one that `DateTime64(9)` lacks too.
const FAR_DATE: Kinds = 1 << 26;
const FARTHEST_DATE: Kinds = 1 << 27;
/// Digits around a letter, which are more likely a name, such as `2310009E13`.
const BARE_EXPONENT: Kinds = 1 << 28;

pub(super) const NO_VALUE: Kinds = TEXT | MISSING;
const NUMBER: Kinds = INTEGER | NEGATIVE | LONG | HUGE | FLOAT | POINT_OR_THOUSANDS | EXPONENT | CODE;
const MOMENT: Kinds = DATE | FAR_DATE | TIME | FINE_TIME | OFFSET;
pub(super) const LOCAL_DATE: Kinds = DAY_FIRST | MONTH_FIRST | EITHER_FIRST | NAMED_MONTH | DOTTED;
pub(super) const LOCAL_NUMBER: Kinds =
    DECIMAL_COMMA | COMMA_OR_THOUSANDS | COMMA_GROUPS | POINT_GROUPS | SPACED | TYPESET;
pub(super) const LOCAL: Kinds = LOCAL_NUMBER | LOCAL_DATE;

/// What one input may be taken to hold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    /// Kinds that count as text.
    pub ruled_out: Kinds,
    /// Kinds that a number may also be.
    pub numeric: Kinds,
    /// `None` means only where a NULL was seen.
    pub is_nullable: Option<bool>,
    /// How `03/04/2024` is read if no other date shows the order. With 0 it is text.
    pub assumed_order: Kinds,
    /// Whether the rules are ours for what people save, and not ClickHouse's.
    pub is_for_files: bool,
    pub finds_numbers_in_strings: bool,
    pub prefers_fine_times: bool,
    pub reports_late_keys: bool,
    pub infers_integers: bool,
}

impl Rules {
    /// For formats that only programs write.
    pub fn strict(settings: &FormatSettings) -> Self {
        let dates = if settings.input_format_try_infer_dates { 0 } else { DATE | FAR_DATE | FARTHEST_DATE };
        let times = if settings.input_format_try_infer_datetimes { 0 } else { TIME | FINE_TIME };
        let (spellings, assumed_order) = match settings.date_time_input_format {
            DateTimeInput::Basic => (OFFSET | LOCAL_DATE, 0),
            DateTimeInput::BestEffort => (DOTTED, DAY_FIRST),
            DateTimeInput::MonthFirst => (DOTTED, MONTH_FIRST),
        };
        Self {
            ruled_out: MISSING | LOCAL_NUMBER | dates | times | spellings,
            numeric: EXPONENT,
            reports_late_keys: false,
            is_nullable: settings.schema_inference_make_columns_nullable.map(|number| number != 0),
            assumed_order,
            is_for_files: false,
            finds_numbers_in_strings: false,
            prefers_fine_times: settings.input_format_try_infer_datetimes_only_datetime64,
            infers_integers: settings.input_format_try_infer_integers,
        }
    }

    pub fn delimited(settings: &FormatSettings, sniffs: bool, is_csv: bool) -> Self {
        let finds_numbers_in_strings = is_csv && settings.input_format_csv_try_infer_numbers_from_strings;
        let strict = Self { finds_numbers_in_strings, ..Self::strict(settings) };
        let exponents = if settings.input_format_try_infer_exponent_floats { EXPONENT | BARE_EXPONENT } else { 0 };
        match sniffs {
            true => Self { numeric: EXPONENT | exponents, ..strict.for_files(MISSING | LOCAL) },
            false => Self { numeric: exponents | if is_csv { CODE } else { 0 }, ..strict },
        }
    }

    /// Allows more `spellings`, and takes the day to come first only where a date shows it.
    pub fn for_files(self, spellings: Kinds) -> Self {
        let assumed_order = self.assumed_order & MONTH_FIRST;
        Self { ruled_out: self.ruled_out & !spellings, assumed_order, is_for_files: true, ..self }
    }

    /// The type for a column that has shown `seen`, and all the kinds that it can hold without changing a value.
    pub fn settle(self, seen: Kinds) -> (DataType, Kinds) {
        let given = |sign: Kinds, kinds: Kinds| if seen & sign != 0 { kinds } else { 0 };
        let spaced = given(INTEGER | FLOAT | POINT_OR_THOUSANDS | DECIMAL_COMMA, SPACED);
        let whole = INTEGER | MISSING | TYPESET | spaced | self.numeric & !(EXPONENT | BARE_EXPONENT);
        let grouped = COMMA_GROUPS | given(COMMA_GROUPS | FLOAT, COMMA_OR_THOUSANDS);
        let local_date = match seen & (DAY_FIRST | MONTH_FIRST) {
            order @ (DAY_FIRST | MONTH_FIRST) => order | EITHER_FIRST,
            0 if self.assumed_order != 0 => self.assumed_order | EITHER_FIRST,
            _ => 0,
        };
        let comma = given(DECIMAL_COMMA, DECIMAL_COMMA | COMMA_OR_THOUSANDS | POINT_OR_THOUSANDS | POINT_GROUPS);
        let (integers, date) =
            (if self.infers_integers { !0 } else { 0 }, DATE | MISSING | NAMED_MONTH | DOTTED | local_date);
        let (day, far_day) = if self.is_for_files { (date, date | FAR_DATE | FARTHEST_DATE) } else { (DATE, 0) };
        let readings = [
            (DataType::Bool, BOOL),
            (DataType::INT64, (whole | NEGATIVE | LONG | grouped) & integers),
            (DataType::UINT64, (whole | LONG | HUGE) & integers),
            (DataType::FLOAT64, whole | NEGATIVE | FLOAT | POINT_OR_THOUSANDS | grouped | self.numeric),
            (DataType::FLOAT64, whole | NEGATIVE | comma),
            (DataType::Date, day),
            (DataType::Date32, far_day),
            (DataType::DateTime(Zone::SESSION), if self.prefers_fine_times { 0 } else { date | TIME | OFFSET }),
            (DataType::DateTime64(9, Zone::SESSION), date | MOMENT),
        ];
        let readings = readings.into_iter().map(|(data_type, held)| (data_type, held & !self.ruled_out));
        let mut fitting = readings.filter(|(_, held)| seen & !MISSING != 0 && seen & !held == 0);
        fitting.next().unwrap_or((DataType::String, !0))
    }

    /// What to tell of a column that stays text although it looks like dates or numbers.
    pub fn doubt(self, name: &str, seen: Kinds) -> Option<String> {
        let is_doubted = seen & TEXT == 0
            && seen & (LOCAL_DATE | COMMA_OR_THOUSANDS | DECIMAL_COMMA) & !self.ruled_out != 0
            && self.settle(seen).0 == DataType::String;
        let name = format!("`{name}`");
        is_doubted.then(|| match seen & LOCAL_DATE {
            0 => format!(
                "{name} is text, since its commas or points may part either thousands or decimals; \
                 for thousands, write toFloat64(replaceAll({name}, ',', ''))"
            ),
            _ => format!(
                "{name} is text, since its dates do not show whether the day or the month comes first; \
                 write parseDateTime({name}, '%d/%m/%Y'), or set date_time_input_format = 'best_effort_us'"
            ),
        })
    }

    pub fn text_type(self) -> DataType {
        if self.is_nullable != Some(false) { DataType::String.nullable() } else { DataType::String }
    }

    /// What a type that was inferred from plain spellings can hold.
    pub fn held_by(self, data_type: &DataType) -> Kinds {
        let shown = [BOOL, INTEGER | NEGATIVE, INTEGER | HUGE, FLOAT, DATE, FAR_DATE, TIME, FINE_TIME];
        shown
            .map(|seen| self.settle(seen))
            .into_iter()
            .find(|reading| reading.0 == *data_type)
            .map_or(!0, |found| found.1)
    }
}

/// The kinds of a field that stands without quotes.
pub(super) fn of_bare(text: &[u8]) -> Kinds {
    let is_negative = text.starts_with(b"-");
    let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let (whole, rest) = unsigned.split_at(unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let code = if whole.len() > 1 && whole[0] == b'0' { CODE } else { 0 };
    match (whole.len(), rest) {
        (1..=15, []) if text[0] == b'+' && whole.len() >= 7 => INTEGER | CODE,
        (1..=15, []) => INTEGER | code | if is_negative { NEGATIVE } else { 0 },
        (16.., []) => match parse_exact::<i128>(text) {
            Some(number) if i64::try_from(number).is_ok() => {
                let long = if number.abs() > 1 << f64::MANTISSA_DIGITS { LONG } else { 0 };
                INTEGER | code | long | if is_negative { NEGATIVE } else { 0 }
            }
            Some(number) if u64::try_from(number).is_ok() => INTEGER | code | HUGE,
            _ => TEXT,
        },
        _ if parse_float::<f64>(text).is_some() => match rest {
            [b'e' | b'E', b'0'..=b'9', ..] => BARE_EXPONENT | code,
            [b'.' | b'e' | b'E', ..] if rest.iter().any(u8::is_ascii_alphabetic) => FLOAT | EXPONENT | code,
            [b'.', _, _, _] if (1..=3).contains(&whole.len()) && whole[0] != b'0' => POINT_OR_THOUSANDS,
            _ => FLOAT | code,
        },
        _ if text.eq_ignore_ascii_case(b"true") || text.eq_ignore_ascii_case(b"false") => BOOL,
        _ if ["NA", "N/A", "#N/A", "NULL"].iter().any(|marker| text.eq_ignore_ascii_case(marker.as_bytes())) => MISSING,
        _ => match of_quoted(text) {
            TEXT => local::number(text).unwrap_or(TEXT),
            date => date,
        },
    }
}

/// Whether it could be the name of a column: `Na` may well be, but `NA`, `1` and `true` are values.
pub(super) fn is_name(text: &str) -> bool {
    let kinds = of_bare(text.as_bytes());
    kinds & (TEXT | BARE_EXPONENT) != 0 || (kinds == MISSING && text.contains(char::is_lowercase))
}

/// The kinds of a number whose format says that it is one.
pub(super) fn of_number(text: &[u8]) -> Kinds {
    match of_bare(text) {
        kinds if kinds & !NUMBER == 0 => kinds,
        _ if text.iter().any(|byte| matches!(byte, b'e' | b'E')) && parse_float::<f64>(text).is_some() => FLOAT,
        _ => TEXT,
    }
}

/// The kinds of a string, which can only be a date or text.
pub(super) fn of_quoted(text: &[u8]) -> Kinds {
    if let Some((order, ..)) = local::date(text) {
        let iso = local::respell(text, if order == EITHER_FIRST { DAY_FIRST } else { order });
        return Some(of_quoted(&iso)).filter(|&kinds| kinds != TEXT).map_or(TEXT, |kinds| order | kinds);
    }
    // MySQL's "zero date" would come out as 1970-01-01.
    let may_be_date =
        (10..64).contains(&text.len()) && matches!(text[4], b'-' | b'/' | b'.') && !text.starts_with(b"0000");
    let Some(parsed) = may_be_date.then(|| DateTimeText::parse(text)).flatten() else { return TEXT };
    let (year, has_time) = (parsed.civil.date.year, text.len() > 10 || matches!(text[8], b' ' | b'T'));
    let seconds = parsed.civil.to_seconds() - i64::from(parsed.offset.unwrap_or(0));
    // East of Greenwich, the first hours of 1970 come before any `DateTime`.
    let is_since_epoch = || seconds >= SECONDS_PER_DAY || parsed.to_ticks(0, Zone::SESSION.rules()) >= Some(0);
    let offset = if parsed.offset.is_some() { OFFSET } else { 0 };
    offset
        | match year {
            1970..=2105 if !has_time => DATE,
            1700..=2261 if !has_time => FAR_DATE,
            1.. if !has_time => FARTHEST_DATE,
            1970..=2105 if is_since_epoch() && !text[10..].contains(&b'.') => TIME,
            1700..=2261 => FINE_TIME,
            _ => TEXT,
        }
}
