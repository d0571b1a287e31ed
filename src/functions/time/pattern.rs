//! The layouts in which dates and times are written and read: MySQL's `%Y-%m-%d` and Joda's `yyyy-MM-dd`.

use base::{Result, bail};
use expr::Call;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Field {
    Century,
    Year,
    YearOfCentury,
    WeekYear,
    WeekYearOfCentury,
    Quarter,
    Month,
    Week,
    DayOfYear,
    Day,
    /// Monday is 1.
    Weekday,
    /// Sunday is 0.
    WeekdayFromSunday,
    /// The hour among 24 or 12, where the first is called 0 or else by the count.
    Hour {
        of: i64,
        from_zero: bool,
    },
    Minute,
    Second,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Piece {
    Literal(u8),
    /// A number of at least this many digits, which are filled up with this byte.
    Number(Field, usize, u8),
    /// The English name of a month or weekday, cut to this length.
    Name(Field, usize),
    HalfOfDay,
    Fraction(usize),
    Offset,
    ZoneName,
}

impl Piece {
    /// The field that it is written from.
    pub fn field(self) -> Option<Field> {
        match self {
            Self::Number(field, ..) | Self::Name(field, _) => Some(field),
            Self::HalfOfDay => Some(HOUR_OF_DAY),
            _ => None,
        }
    }
}

const HOUR_OF_DAY: Field = Field::Hour { of: 24, from_zero: true };
const HOUR_OF_CLOCK: Field = Field::Hour { of: 12, from_zero: false };

/// The pieces of a layout, in the syntax that the function's name tells.
pub fn pieces_of(call: &Call, layout: &[u8]) -> Result<Vec<Piece>> {
    if call.name().contains("Joda") { joda(layout) } else { mysql(layout, call) }
}

/// How many digits `%f` has.
fn fraction_digits(call: &Call) -> usize {
    let is_single = call.settings.formatdatetime_f_prints_single_zero;
    let follows_type = is_single || call.settings.formatdatetime_f_prints_scale_number_of_digits;
    match call.types()[0].scale() {
        _ if !follows_type || !call.types()[0].is_date_or_time() => 6,
        0 if is_single => 1,
        0 => 6,
        scale => scale.into(),
    }
}

fn mysql(mut layout: &[u8], call: &Call) -> Result<Vec<Piece>> {
    let settings = call.settings;
    let is_writing = call.types()[0].is_date_or_time();
    let drops_zeros = is_writing && settings.formatdatetime_format_without_leading_zeros;
    let pads_day = match is_writing {
        true => settings.formatdatetime_e_with_space_padding,
        false => settings.parsedatetime_e_requires_space_padding,
    };
    let mut pieces = Vec::new();
    let padded = |field| Piece::Number(field, 2, b'0');
    while let Some(&byte) = layout.split_off_first() {
        if byte != b'%' {
            pieces.push(Piece::Literal(byte));
            continue;
        }
        let Some(&letter) = layout.split_off_first() else { bail!(BadArguments, "a layout cannot end in `%`") };
        let shorthand =
            [(b'D', "%m/%d/%y"), (b'F', "%Y-%m-%d"), (b'r', "%h:%i %p"), (b'R', "%H:%i"), (b'T', "%H:%i:%s")];
        if let Some((_, long)) = shorthand.into_iter().find(|short| short.0 == letter) {
            pieces.extend(mysql(long.as_bytes(), call)?);
            continue;
        }
        pieces.push(match letter {
            b'a' => Piece::Name(Field::Weekday, 3),
            b'b' => Piece::Name(Field::Month, 3),
            b'c' if drops_zeros => Piece::Number(Field::Month, 1, b'0'),
            b'k' if drops_zeros => Piece::Number(HOUR_OF_DAY, 1, b'0'),
            b'l' if drops_zeros => Piece::Number(HOUR_OF_CLOCK, 1, b'0'),
            b'c' | b'm' => padded(Field::Month),
            b'C' => padded(Field::Century),
            b'd' => padded(Field::Day),
            b'e' => Piece::Number(Field::Day, 1 + usize::from(pads_day), b' '),
            b'f' => Piece::Fraction(fraction_digits(call)),
            b'g' => padded(Field::WeekYearOfCentury),
            b'G' => Piece::Number(Field::WeekYear, 4, b'0'),
            b'h' | b'I' | b'l' => padded(HOUR_OF_CLOCK),
            b'H' | b'k' => padded(HOUR_OF_DAY),
            b'M' if settings.formatdatetime_parsedatetime_m_is_month_name => Piece::Name(Field::Month, usize::MAX),
            b'i' | b'M' => padded(Field::Minute),
            b'j' => Piece::Number(Field::DayOfYear, 3, b'0'),
            b'n' => Piece::Literal(b'\n'),
            b'p' => Piece::HalfOfDay,
            b'Q' => Piece::Number(Field::Quarter, 1, b'0'),
            b's' | b'S' => padded(Field::Second),
            b't' => Piece::Literal(b'\t'),
            b'u' => Piece::Number(Field::Weekday, 1, b'0'),
            b'V' => padded(Field::Week),
            b'w' => Piece::Number(Field::WeekdayFromSunday, 1, b'0'),
            b'W' => Piece::Name(Field::Weekday, usize::MAX),
            b'y' => padded(Field::YearOfCentury),
            b'Y' => Piece::Number(Field::Year, 4, b'0'),
            b'z' => Piece::Offset,
            b'%' => Piece::Literal(b'%'),
            _ => bail!(BadArguments, "`%{}` means nothing in the layout of a time", letter.escape_ascii()),
        });
    }
    Ok(pieces)
}

fn joda(layout: &[u8]) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut is_quoted = false;
    for run in layout.chunk_by(u8::eq) {
        let letter = run[0];
        let count = run.len();
        if letter == b'\'' || is_quoted || !letter.is_ascii_alphabetic() {
            pieces.extend(vec![Piece::Literal(letter); if letter == b'\'' { count / 2 } else { count }]);
            is_quoted ^= letter == b'\'' && count % 2 == 1;
            continue;
        }
        let number = |field| Piece::Number(field, count, b'0');
        let name = |field| Piece::Name(field, if count > 3 { usize::MAX } else { 3 });
        pieces.push(match letter {
            b'G' => {
                pieces.extend(if count > 3 { "Anno Domini" } else { "AD" }.bytes().map(Piece::Literal));
                continue;
            }
            b'C' => number(Field::Century),
            b'y' | b'Y' => number(if count == 2 { Field::YearOfCentury } else { Field::Year }),
            b'x' => number(if count == 2 { Field::WeekYearOfCentury } else { Field::WeekYear }),
            b'w' => number(Field::Week),
            b'e' => number(Field::Weekday),
            b'E' => name(Field::Weekday),
            b'D' => number(Field::DayOfYear),
            b'M' if count > 2 => name(Field::Month),
            b'M' => number(Field::Month),
            b'd' => number(Field::Day),
            b'a' => Piece::HalfOfDay,
            b'K' => number(Field::Hour { of: 12, from_zero: true }),
            b'h' => number(HOUR_OF_CLOCK),
            b'H' => number(HOUR_OF_DAY),
            b'k' => number(Field::Hour { of: 24, from_zero: false }),
            b'm' => number(Field::Minute),
            b's' => number(Field::Second),
            b'S' => Piece::Fraction(count.min(9)),
            b'z' => Piece::ZoneName,
            b'Z' => Piece::Offset,
            _ => bail!(BadArguments, "`{}` means nothing in the layout of a time; quote it", char::from(letter)),
        });
    }
    if is_quoted {
        bail!(BadArguments, "a quote in the layout of a time is not closed");
    }
    Ok(pieces)
}
