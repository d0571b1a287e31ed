//! Writing dates and times in a layout.

use std::collections::HashMap;
use std::slice::ChunksMut;

use base::{Result, bail};
use column::kernels::min_max_of;
use column::simd::collect;
use column::time::Zone;
use column::{Buffer, DataType, Scalar, Strings, power_of_ten};
use expr::function::limits::check_size;
use expr::function::row::write_texts;
use expr::{Call, Expr, Function, Kernel, scalar};
use text::{MONTH_NAMES, WEEKDAY_NAMES, write_number};

use super::clock::Clock;
use super::moments::Moments;
use super::pattern::{Field, Piece, pieces_of};
use crate::binding::only;
use crate::loops::map;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    DATE_NAME, MONTH_NAME;
    /// Writes a date or time in a layout of MySQL's, perhaps in a named zone.
    /// Example: `formatDateTime(toDateTime('2024-03-09 13:47:05'), '%a %e %b %Y, %H:%i')` gives `Sat 9 Mar 2024, 13:47`.
    "formatDateTime" => kernel(format).aliases("DATE_FORMAT");
    /// Like `formatDateTime`, in a layout of Joda's.
    /// Example: `formatDateTimeInJodaSyntax(toDate('2024-03-09'), 'd MMMM yy')` gives `9 March 24`.
    "formatDateTimeInJodaSyntax" => kernel(format).aliases("FORMAT_DATETIME");
    /// The time of a Unix time, or with a layout its text.
    /// Example: `fromUnixTimestamp(86400, '%F', 'UTC')` gives `1970-01-02`.
    "fromUnixTimestamp" => rewrite(|call| from_unix(call, "formatDateTime")).aliases("FROM_UNIXTIME");
    /// Like `fromUnixTimestamp`, with a layout of Joda's.
    /// Example: `fromUnixTimestampInJodaSyntax(86400, 'yyyy-DDD', 'UTC')` gives `1970-002`.
    "fromUnixTimestampInJodaSyntax" => rewrite(|call| from_unix(call, "formatDateTimeInJodaSyntax"));
};

fn from_unix(call: &Call, format: &str) -> Result<Expr> {
    let given = call.expect(0, "an integer, date or time", |given| given.is_integer() || given.is_date_or_time())?;
    let is_long = given.is_integer() && given.primitive().is_some_and(|stored| stored.bytes() == 8);
    let time = if is_long && call.count() > 1 {
        call.invoke("fromUnixTimestamp64Second", [call.argument(0)?])?
    } else if given.is_integer() || call.count() == 1 {
        call.invoke("toDateTime", [call.argument(0)?])?
    } else {
        call.argument(0)?
    };
    if call.count() == 1 { Ok(time) } else { call.invoke(format, [&[time], &call.arguments()[1..]].concat()) }
}

fn format(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=3)?;
    writing(call, 0, pieces_of(call, call.constant_text(1)?.as_bytes())?)
}

/// A kernel that writes the argument at `index`, in the zone that a third argument names, which may vary by row.
fn writing(call: &Call, index: usize, pieces: Vec<Piece>) -> Result<Kernel> {
    call.expect_each(2.., "a string", DataType::is_string)?;
    let has_zones = call.count() == 3 && call.constant(2).is_none();
    let clock = Clock::of(call, index, if has_zones { 3 } else { 2 })?;
    Ok(Kernel::new(DataType::String, move |args| {
        let instants = clock.instants(args.flat(index));
        let has_fractions = pieces.iter().any(|piece| matches!(piece, Piece::Fraction(_)));
        let fractions = if has_fractions { clock.nanoseconds(args.flat(index)) } else { Vec::new() };
        check_size(pieces.len() * args.rows())?;
        let named = |row| Zone::named(&String::from_utf8_lossy(args.strings(2).get(row))).map(Zone::rules);
        let zones = (0..if has_zones { args.rows() } else { 0 }).map(named).collect::<Result<Vec<_>>>()?;
        let rules_of = |row: usize| zones.get(row).copied().unwrap_or(clock.rules);
        let moments = match clock.rules.fixed_offset() {
            Some(0) if !has_zones => Moments::new(&instants),
            _ => Moments::new(&collect(instants.len(), |row| rules_of(row).to_local(instants[row]))),
        };
        let mut fields = HashMap::new();
        for field in pieces.iter().filter_map(|piece| piece.field()) {
            fields.entry(field).or_insert_with(|| moments.numbers(field));
        }
        let with_numbers = |&piece: &Piece| (piece, piece.field().map_or(&[][..], |field| &fields[&field]));
        let pieces = Vec::from_iter(pieces.iter().map(with_numbers));
        if let Some(texts) = of_one_length(&pieces, args.rows()) {
            return Ok(texts.into());
        }
        write_texts(args.rows(), |row, out| {
            let rules = rules_of(row);
            for &(piece, numbers) in &pieces {
                match piece {
                    Piece::Literal(byte) => out.push(byte),
                    Piece::Number(_, width, filler) => write_padded(numbers[row].into(), width, filler, out),
                    Piece::Name(field, length) => out.extend(name(field, numbers[row]).iter().take(length)),
                    Piece::HalfOfDay => out.extend(half_of_day(numbers[row])),
                    Piece::Fraction(places) => {
                        write_padded(fractions[row] / power_of_ten(9 - places as u8) as i64, places, b'0', out)
                    }
                    Piece::Offset => {
                        let minutes = rules.offset_at(instants[row]) / 60;
                        out.push(if minutes < 0 { b'-' } else { b'+' });
                        write_padded(minutes.abs() / 60 * 100 + minutes.abs() % 60, 4, b'0', out);
                    }
                    Piece::ZoneName => out.extend(rules.name().bytes()),
                }
            }
        })
    }))
}

/// The usual layouts give each row the same length. They are copied whole, and then filled in one piece at a time.
fn of_one_length(pieces: &[(Piece, &[i32])], rows: usize) -> Option<Strings> {
    let mut template = Vec::new();
    let mut gaps = Vec::new();
    for &(piece, numbers) in pieces {
        let fits = |width| min_max_of(numbers).is_some_and(|(least, most)| least >= 0 && most < 10i32.pow(width));
        let len = match piece {
            Piece::Literal(byte) => {
                template.push(byte);
                continue;
            }
            Piece::Number(_, width @ (2 | 4), b'0') if fits(width as u32) => width,
            Piece::Name(_, 3) => 3,
            Piece::HalfOfDay => 2,
            _ => return None,
        };
        gaps.push((template.len(), piece, numbers));
        template.resize(template.len() + len, b'0');
    }
    let len = Some(template.len()).filter(|&len| len > 0 && check_size(len * rows).is_ok())?;
    let mut data = template.repeat(rows);
    let pair = |number: u16| u16::from_le_bytes([b'0'; 2]) + number / 10 + ((number % 10) << 8);
    for (start, piece, numbers) in gaps {
        let gaps = data[start..].chunks_mut(len);
        match piece {
            Piece::Number(_, 2, _) => {
                fill(gaps, &map(numbers, move |number: i32| pair(number as u16)), u16::to_le_bytes)
            }
            Piece::Number(..) => {
                let four = move |number: i32| {
                    u32::from(pair(number as u16 / 100)) | u32::from(pair(number as u16 % 100)) << 16
                };
                fill(gaps, &map(numbers, four), u32::to_le_bytes)
            }
            Piece::Name(field, _) => fill(gaps, numbers, |number| [0, 1, 2].map(|at| name(field, number)[at])),
            _ => fill(gaps, numbers, half_of_day),
        }
    }
    Some(Strings::from_ranges(Buffer::from_vec(data), (0..rows).map(|row| row * len..(row + 1) * len)))
}

fn fill<T: Copy, const N: usize>(gaps: ChunksMut<u8>, values: &[T], text: impl Fn(T) -> [u8; N]) {
    gaps.zip(values).for_each(|(gap, &value)| gap[..N].copy_from_slice(&text(value)));
}

fn name(field: Field, number: i32) -> &'static [u8] {
    let names = if field == Field::Month { &MONTH_NAMES[..] } else { &WEEKDAY_NAMES };
    names[number as usize - 1].as_bytes()
}

fn half_of_day(hour: i32) -> [u8; 2] {
    [if hour < 12 { b'A' } else { b'P' }, b'M']
}

#[inline]
fn write_padded(number: i64, width: usize, filler: u8, out: &mut Vec<u8>) {
    if let (0..100, 2, b'0') = (number, width, filler) {
        return out.extend([b'0' + number as u8 / 10, b'0' + number as u8 % 10]);
    }
    out.extend(std::iter::repeat_n(filler, width.saturating_sub(number.max(1).ilog10() as usize + 1)));
    write_number(number, out);
}

/// The named part of a date or time as text, with names for months and weekdays.
/// Example: `dateName('weekday', toDate('2024-03-09'))` gives `Saturday`.
#[scalar(any_case)]
fn date_name(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=3)?;
    let number = |field| Piece::Number(field, 1, b'0');
    let piece = match call.constant_text(0)?.to_lowercase().as_str() {
        "year" => number(Field::Year),
        "quarter" => number(Field::Quarter),
        "month" => Piece::Name(Field::Month, usize::MAX),
        "week" => number(Field::Week),
        "dayofyear" => number(Field::DayOfYear),
        "day" => number(Field::Day),
        "weekday" => Piece::Name(Field::Weekday, usize::MAX),
        "hour" => number(Field::Hour { of: 24, from_zero: true }),
        "minute" => number(Field::Minute),
        "second" => number(Field::Second),
        other => bail!(BadArguments, "`{other}` is not a part of a date, such as 'month'"),
    };
    writing(call, 1, vec![piece])
}

/// The name of the month.
/// Example: `monthName(toDate('2024-03-09'))` gives `March`.
#[scalar(any_case)]
fn month_name(call: &Call) -> Result<Expr> {
    call.invoke("dateName", [Scalar::string("month").into(), only(call)?])
}
