//! Reading dates and times, in a layout or in whatever spelling they have.

use std::ops::RangeInclusive;

use base::{Result, bail};
use column::time::{Civil, Date, Zone};
use column::{Column, DataType, MaskBuilder, Primitive, power_of_ten};
use expr::{Call, Function, Kernel};
use text::{DateTimeText, MONTH_NAMES, WEEKDAY_NAMES, parse_best_effort, parse_exact};

use super::parts::weekday;
use super::pattern::{Field, Piece, pieces_of};
use super::{in_zone, zone_argument};
use crate::loops::narrow;

/// Declares each reader in three forms, for the three things that it can do with other text.
macro_rules! readers {
    ($($name:literal $bind:ident $about:literal $text:literal $more:literal $fraction:literal $aliases:literal $or_null:literal;)+) => {
        pub const FUNCTIONS: &[Function] = &[$(
            crate::table::kernel(
                $name,
                concat!($about, "\nExample: `", $name, "('", $text, "'", $more, ")` gives `2024-03-09 13:47:00", $fraction, "`."),
                $bind,
            ).aliases($aliases),
            crate::table::kernel(
                concat!($name, "OrNull"),
                concat!("Like `", $name, "`, or else NULL.\nExample: `", $name, "OrNull('?'", $more, ") IS NULL` gives `1`."),
                $bind,
            ).aliases($or_null),
            crate::table::kernel(
                concat!($name, "OrZero"),
                concat!("Like `", $name, "`, or else zero.\nExample: `toYear(", $name, "OrZero('?'", $more, "))` gives `1970`."),
                $bind,
            ),
        )+];
    };
}

readers! {
    "parseDateTime" in_layout "Reads a time in a layout of MySQL's, perhaps in a named zone."
        "9.3.2024 13:47" ", '%e.%c.%Y %H:%i'" "" "TO_UNIXTIME" "str_to_date";
    "parseDateTime64" in_layout "Like `parseDateTime`, with six decimal places."
        "2024-03-09 13:47" ", '%F %R'" ".000000" "" "";
    "parseDateTimeInJodaSyntax" in_layout "Like `parseDateTime`, in a layout of Joda's."
        "9.3.24 1347" ", 'd.M.yy HHmm'" "" "" "";
    "parseDateTime64InJodaSyntax" in_layout "Like `parseDateTimeInJodaSyntax`, with a decimal place for each `S`."
        "9.3.24 13:47 5" ", 'd.M.yy H:m S'" ".5" "" "";
    "parseDateTimeBestEffort" best_effort "Reads a time in any common spelling, perhaps in a named zone."
        "9 Mar 2024, 1:47 pm" "" "" "" "";
    "parseDateTime32BestEffort" best_effort "The same as `parseDateTimeBestEffort`." "09/03/2024 13:47" "" "" "" "";
    "parseDateTimeBestEffortUS" best_effort "Like `parseDateTimeBestEffort`, with the month before the day."
        "03/09/2024 13:47" "" "" "" "";
    "parseDateTime64BestEffort" best_effort "Like `parseDateTimeBestEffort`, with three or so many decimal places."
        "2024-03-09T13:47:00.25" ", 2" ".25" "" "";
    "parseDateTime64BestEffortUS" best_effort "Like `parseDateTime64BestEffort`, with the month before the day."
        "03/09/2024 13:47" "" ".000" "" "";
}

fn reading(
    call: &Call,
    result: DataType,
    read: impl Fn(&[u8]) -> Option<DateTimeText> + Send + Sync + 'static,
) -> Result<Kernel> {
    call.expect(0, "a string", DataType::is_string)?;
    let or_null = call.name().ends_with("OrNull");
    let or_zero = call.name().ends_with("OrZero");
    let rules = result.zone().unwrap_or_default().rules();
    let scale = result.scale();
    let primitive = result.primitive().unwrap_or(Primitive::Int64);
    let is_strict = !call.name().contains("BestEffort");
    let kernel = Kernel::new(if or_null { result.nullable() } else { result }, move |args| {
        let (least, greatest) = (primitive.range().0 as i64, primitive.range().1 as i64);
        let mut ticks = Vec::with_capacity(args.rows());
        let mut valid = MaskBuilder::default();
        for text in args.strings(0).iter() {
            let time = read(text).and_then(|time| time.to_ticks(scale, rules));
            let time = time.filter(|time| !(is_strict || or_null) || (least..=greatest).contains(time));
            if time.is_none() && !or_null && !or_zero {
                bail!(CannotParseDatetime, "cannot read `{:.100}` as a time", String::from_utf8_lossy(text));
            }
            ticks.push(time.unwrap_or(0).clamp(least, greatest));
            valid.push(time.is_some());
        }
        Ok(if or_null { Column::nullable(narrow(ticks, primitive), valid.finish()) } else { narrow(ticks, primitive) })
    });
    Ok(kernel.casting([DataType::String]).can_fail(!or_null && !or_zero))
}

fn best_effort(call: &Call) -> Result<Kernel> {
    let has_scale = call.types().get(1).is_some_and(DataType::is_integer) && !call.name().contains("32");
    let zone_index = 1 + usize::from(has_scale);
    let is_precise = call.name().contains("64");
    call.expect_count(1..=zone_index + 1)?;
    let result = match has_scale.then(|| call.constant_integer(1)).transpose()? {
        None | Some(0) if !is_precise => DataType::DateTime(Zone::SESSION),
        scale => DataType::parse(&format!("DateTime64({})", scale.unwrap_or(3)))?,
    };
    let month_first = call.name().contains("US");
    reading(call, in_zone(&result, zone_argument(call, zone_index)?), move |text| parse_best_effort(text, month_first))
}

fn in_layout(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=3)?;
    let is_joda = call.name().contains("Joda");
    let usual = match (is_joda, call.name().contains("64")) {
        (true, _) => "yyyy-MM-dd HH:mm:ss",
        (false, true) => "%Y-%m-%d %H:%i:%s.%f",
        (false, false) => "%Y-%m-%d %H:%i:%s",
    };
    let pieces = pieces_of(call, if call.count() > 1 { call.constant_text(1)? } else { usual.to_owned() }.as_bytes())?;
    let places =
        pieces.iter().find_map(|piece| if let Piece::Fraction(places) = piece { Some(*places as u8) } else { None });
    let zone = zone_argument(call, 2)?.map_or_else(|| Zone::named(Zone::SESSION.rules().name()), Ok)?;
    let result = match call.name().contains("64") {
        true => DataType::DateTime64(if is_joda { places.unwrap_or(0) } else { 6 }, zone),
        false => DataType::DateTime(zone),
    };
    // In the usual layout, the point and the fraction may be left out.
    let required = if call.count() == 1 && places.is_some() { pieces.len() - 2 } else { pieces.len() };
    reading(call, result, move |text| {
        let shorter = || Fields::read(text, Some(&pieces[..required]).filter(|_| required < pieces.len())?);
        Fields::read(text, &pieces).or_else(shorter)?.resolve()
    })
}

/// The fields that have been read from a text.
#[derive(Default)]
struct Fields {
    year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    day_of_year: Option<i64>,
    week_year: Option<i64>,
    week: Option<i64>,
    weekday: Option<i64>,
    /// The hour, and whether it is on a clock of 12 or of 24 hours.
    hour: (i64, i64),
    minute: i64,
    second: i64,
    nanoseconds: i64,
    is_afternoon: bool,
    offset: Option<i32>,
    zone: Option<Zone>,
}

/// Takes from one to `max_digits` digits, and tells how many there were.
fn digits(text: &mut &[u8], max_digits: usize) -> Option<(i64, usize)> {
    let digits =
        text.split_off(..text.iter().take(max_digits.min(18)).take_while(|byte| byte.is_ascii_digit()).count())?;
    Some((parse_exact(digits).filter(|_| !digits.is_empty())?, digits.len()))
}

/// Takes one of `words`, cut to `length`, and gives its number from 1.
fn word(text: &mut &[u8], words: &[&str], length: usize) -> Option<i64> {
    let cut = words.iter().map(|word| &word.as_bytes()[..word.len().min(length)]);
    let (word, number) =
        cut.zip(1..).find(|(word, _)| text.get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word)))?;
    text.split_off(..word.len()).map(|_| number)
}

impl Fields {
    fn read(mut text: &[u8], pieces: &[Piece]) -> Option<Self> {
        let mut fields = Self::default();
        let text = &mut text;
        for &piece in pieces {
            match piece {
                Piece::Literal(byte) => _ = text.split_off_first().filter(|own| own.eq_ignore_ascii_case(&byte))?,
                Piece::Number(field, 2, b' ') => {
                    let padded = text.split_off(..2)?;
                    fields.set(field, parse_exact(padded.strip_prefix(b" ").unwrap_or(padded))?)?;
                }
                Piece::Number(field, width, filler) => {
                    while filler == b' ' && text.first() == Some(&b' ') {
                        *text = &text[1..];
                    }
                    let max_digits = match field {
                        Field::Year | Field::WeekYear => 4,
                        Field::DayOfYear => 3,
                        Field::Weekday | Field::WeekdayFromSunday | Field::Quarter => 1,
                        _ => 2,
                    };
                    fields.set(field, digits(text, max_digits.max(width))?.0)?;
                }
                Piece::Name(Field::Month, length) => fields.month = Some(word(text, &MONTH_NAMES, length)?),
                Piece::Name(_, length) => fields.weekday = Some(word(text, &WEEKDAY_NAMES, length)?),
                Piece::HalfOfDay => fields.is_afternoon = word(text, &["AM", "PM"], 2)? == 2,
                Piece::Fraction(places) => {
                    fields.nanoseconds =
                        digits(text, places).map(|(number, count)| number * power_of_ten(9 - count as u8) as i64)?
                }
                Piece::Offset => {
                    let sign = 3 - 2 * word(text, &["+", "-"], 1)?;
                    let hours = digits(text, 2)?.0;
                    *text = text.strip_prefix(b":").unwrap_or(text);
                    fields.offset = Some((sign * (hours * 3600 + digits(text, 2)?.0 * 60)) as i32);
                }
                Piece::ZoneName => fields.zone = Some(Zone::named(str::from_utf8(std::mem::take(text)).ok()?).ok()?),
            }
        }
        text.is_empty().then_some(fields)
    }

    fn set(&mut self, field: Field, number: i64) -> Option<()> {
        let within = |range: RangeInclusive<i64>| range.contains(&number).then_some(number);
        let full_year = || number + if number < 70 { 2000 } else { 1900 };
        match field {
            Field::Century => self.year = Some(within(0..=99)? * 100),
            Field::Year => self.year = Some(within(0..=9999)?),
            Field::YearOfCentury => self.year = Some(full_year()),
            Field::WeekYear => self.week_year = Some(within(0..=9999)?),
            Field::WeekYearOfCentury => self.week_year = Some(full_year()),
            Field::Quarter => self.month = Some(3 * within(1..=4)? - 2),
            Field::Month => self.month = Some(within(1..=12)?),
            Field::Week => self.week = Some(within(1..=53)?),
            Field::DayOfYear => self.day_of_year = Some(within(1..=366)?),
            Field::Day => self.day = Some(within(1..=31)?),
            Field::Weekday => self.weekday = Some(within(1..=7)?),
            Field::WeekdayFromSunday => self.weekday = Some((within(0..=6)? + 6) % 7 + 1),
            Field::Hour { of, from_zero } => {
                self.hour = (within(if from_zero { 0..=of - 1 } else { 1..=of })? % of, of)
            }
            Field::Minute => self.minute = within(0..=59)?,
            Field::Second => self.second = within(0..=59)?,
        }
        Some(())
    }

    /// A date without a year is in 2000, which has every day. No date at all is the first of 1970.
    fn resolve(self) -> Option<DateTimeText> {
        let year = self.year.or(self.week_year).unwrap_or(if self.month.or(self.day).or(self.day_of_year).is_some() {
            2000
        } else {
            1970
        }) as i32;
        let date = if let Some(day) = self.day_of_year {
            Some(Date::from_days(Date::new(year, 1, 1).to_days() + day - 1)).filter(|date| date.year == year)?
        } else if self.day.is_none() && self.week_year.or(self.week).is_some() {
            let fourth = Date::new(self.week_year.or(self.year).unwrap_or(2000) as i32, 1, 4).to_days();
            Date::from_days(fourth - weekday(fourth) + 7 * (self.week.unwrap_or(1) - 1) + self.weekday.unwrap_or(1) - 1)
        } else {
            Some(Date::new(year, self.month.unwrap_or(1) as u8, self.day.unwrap_or(1) as u8))
                .filter(|date| date.is_valid())?
        };
        let hour = self.hour.0 + if self.hour.1 == 12 && self.is_afternoon { 12 } else { 0 };
        let civil = Civil { date, hour: hour as u8, minute: self.minute as u8, second: self.second as u8 };
        let of_zone = self.zone.map(|zone| (civil.to_seconds() - zone.rules().to_instant(civil.to_seconds())) as i32);
        Some(DateTimeText { civil, nanoseconds: self.nanoseconds as u32, offset: self.offset.or(of_zone) })
    }
}
