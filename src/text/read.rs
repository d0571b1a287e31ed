//! Reading text into a column of any type.

use std::collections::HashMap;

use arrow_buffer::MutableBuffer;
use column::time::{SECONDS_PER_DAY, ZoneRules};
use column::{ColumnBuilder, DataType, Native, Value, bfloat16, int256, power_of_ten, with_integer, with_primitive};
use foldhash::fast::FixedState;

use super::mixed::MixedReader;
use crate::int256::parse_int256;
use crate::json::Extractor;
use crate::*;

type ReadValue = Box<dyn Fn(&[u8], &mut ColumnBuilder) -> Option<()> + Send + Sync>;

/// Reads values of one type, which is looked at only once. It undoes what a [`Printer`] does.
pub struct Reader {
    kind: Kind,
    default: Value,
    needs_quotes: bool,
}

enum Kind {
    Simple(ReadValue),
    /// Where text would stand in quotes, a number without them counts seconds, however short it is.
    Time {
        text: ReadValue,
        seconds: ReadValue,
    },
    Nullable(Box<Reader>),
    Array(Box<Reader>),
    Map(Vec<Reader>),
    Tuple(Vec<Reader>),
    Mixed(MixedReader),
}

/// What becomes of text that its type cannot hold whole.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Inferred,
    Lossless,
    Checked,
    Wrapping,
}

impl Reader {
    /// A reader that refuses an integer, date or time beyond the range of its type.
    pub fn new(data_type: &DataType) -> Self {
        Self::build(data_type, Mode::Checked)
    }

    /// A reader that also refuses a date or time which it would have to cut short.
    pub fn lossless(data_type: &DataType) -> Self {
        Self::build(data_type, Mode::Lossless)
    }

    /// A reader for a type that was guessed from other values. It also refuses a number that would lose its leading
    /// zeros, and an integer that a float would round.
    pub fn inferred(data_type: &DataType) -> Self {
        Self::build(data_type, Mode::Inferred)
    }

    /// A reader that lets an integer wrap around, and takes a time in any spelling, as a cast does.
    pub fn wrapping(data_type: &DataType) -> Self {
        Self::build(data_type, Mode::Wrapping)
    }

    fn build(data_type: &DataType, mode: Mode) -> Self {
        let reader = |data_type: &DataType| Self::build(data_type, mode);
        let kind = match data_type.unwrapped() {
            mixed if mixed.is_mixed() => Kind::Mixed(MixedReader::new(mixed)),
            DataType::Nullable(inner) => Kind::Nullable(Box::new(reader(inner))),
            DataType::Array(element) => Kind::Array(Box::new(reader(element))),
            DataType::Map(entry) => Kind::Map(entry.fields().iter().map(reader).collect()),
            DataType::Tuple(tuple) => Kind::Tuple(tuple.types.iter().map(reader).collect()),
            time @ DataType::DateTime(_) => {
                let seconds = number(|text| u32::try_from(parse_decimal(text, 38, 0)?).ok());
                Kind::Time { text: simple(time, mode), seconds }
            }
            time @ &DataType::DateTime64(scale, _) => {
                let seconds = number(move |text| i64::try_from(parse_decimal(text, 10 + scale, scale)?).ok());
                Kind::Time { text: simple(time, mode), seconds }
            }
            clock if clock.is_clock() => {
                let scale = clock.scale();
                let most = i128::from(max_clock_ticks(clock.scale()));
                let seconds = move |text: &[u8], builder: &mut ColumnBuilder| {
                    parse_decimal(text, 38, scale).map(|ticks| builder.push(&Value::Int(ticks.clamp(-most, most))))
                };
                Kind::Time { text: simple(clock, mode), seconds: Box::new(seconds) }
            }
            other => Kind::Simple(simple(other, mode)),
        };
        let needs_quotes = data_type.primitive().is_none() && !data_type.unwrapped().is_256_bit();
        Self { kind, default: data_type.default_value(), needs_quotes }
    }

    /// Appends the value that all of `text` spells in [`Style::Raw`], which is never NULL. If there is none,
    /// appends nothing and returns false.
    #[inline]
    pub fn read(&self, text: &[u8], builder: &mut ColumnBuilder) -> bool {
        match (&self.kind, &mut *builder) {
            (Kind::Simple(read) | Kind::Time { text: read, .. }, _) => read(text, builder).is_some(),
            (Kind::Nullable(inner), ColumnBuilder::Nullable(values, valid)) => {
                inner.read(text, values).then(|| valid.push(true)).is_some()
            }
            (Kind::Mixed(mixed), _) => mixed.read(text, false, builder),
            _ => {
                let mut cursor = Cursor::new(text);
                let rows = builder.len();
                let is_whole = self.read_quoted(&mut cursor, builder) && cursor.is_at_end();
                builder.truncate(rows + usize::from(is_whole));
                is_whole
            }
        }
    }

    /// Like [`Reader::read`], for text whose quotes a format has taken off. They keep a `Dynamic` from seeing a number.
    pub fn read_from_quotes(&self, text: &[u8], builder: &mut ColumnBuilder) -> bool {
        match &self.kind {
            Kind::Mixed(mixed) => mixed.read(text, true, builder),
            _ => self.read(text, builder),
        }
    }

    /// Appends the type's default value.
    pub fn read_default(&self, builder: &mut ColumnBuilder) {
        builder.push(&self.default);
    }

    /// Appends the value that comes next in [`Style::Quoted`]. After a failure the builder must be truncated.
    pub fn read_quoted(&self, cursor: &mut Cursor, builder: &mut ColumnBuilder) -> bool {
        let mut ahead = cursor.clone();
        if ahead.take_while(|byte| byte.is_ascii_alphanumeric()).eq_ignore_ascii_case(b"NULL") {
            *cursor = ahead;
            self.read_default(builder);
            return true;
        }
        match (&self.kind, &mut *builder) {
            (Kind::Simple(read) | Kind::Time { text: read, .. }, _) => {
                match cursor.quoted(b'\'').or_else(|| cursor.quoted(b'"')) {
                    Some(text) => read(&text, builder).is_some(),
                    None => {
                        let word = cursor.word();
                        if let Kind::Time { seconds, .. } = &self.kind
                            && seconds(word, builder).is_some()
                        {
                            return true;
                        }
                        !word.is_empty() && !self.needs_quotes && read(word, builder).is_some()
                    }
                }
            }
            (Kind::Nullable(inner), ColumnBuilder::Nullable(values, valid)) => {
                valid.push(true);
                inner.read_quoted(cursor, values)
            }
            (Kind::Array(element), ColumnBuilder::Lists(elements, offsets)) => {
                let is_whole = read_list(cursor, *b"[]", |cursor| element.read_quoted(cursor, elements));
                offsets.push(elements.len() as u32);
                is_whole
            }
            (Kind::Map(entry), ColumnBuilder::Lists(entries, offsets)) => {
                let is_whole = read_list(cursor, *b"{}", |cursor| read_fields(entry, b':', cursor, entries));
                offsets.push(entries.len() as u32);
                is_whole
            }
            (Kind::Mixed(mixed), _) => mixed.read_quoted(cursor).map(|tagged| builder.push(&tagged)).is_some(),
            (Kind::Tuple(fields), _) => {
                let has_fields = cursor.accept(b'(') && read_fields(fields, b',', cursor, builder);
                cursor.accept(b',');
                has_fields && cursor.accept(b')')
            }
            _ => false,
        }
    }
}

fn read_list(cursor: &mut Cursor, [open, close]: [u8; 2], mut read_item: impl FnMut(&mut Cursor) -> bool) -> bool {
    if !cursor.accept(open) {
        return false;
    }
    while !cursor.accept(close) {
        if !read_item(cursor) {
            return false;
        }
        if !cursor.accept(b',') {
            return cursor.accept(close);
        }
    }
    true
}

fn read_fields(readers: &[Reader], separator: u8, cursor: &mut Cursor, builder: &mut ColumnBuilder) -> bool {
    let ColumnBuilder::Tuples(fields, rows) = builder else { return false };
    *rows += 1;
    let mut fields = readers.iter().zip(fields).enumerate();
    fields.all(|(index, (reader, field))| (index == 0 || cursor.accept(separator)) && reader.read_quoted(cursor, field))
}

fn simple(data_type: &DataType, mode: Mode) -> ReadValue {
    let wraps = mode == Mode::Wrapping;
    let is_lossless = matches!(mode, Mode::Lossless | Mode::Inferred);
    if let DataType::Number256(kind) = *data_type {
        return Box::new(move |text, builder| {
            parse_int256(kind, text, wraps).map(|number| int256::push(number, builder))
        });
    }
    if let DataType::Json(_) = data_type {
        let extractor = Extractor::strict(data_type).ok();
        return Box::new(move |text, builder| extractor.as_ref()?.read_text(text, builder).ok());
    }
    let Some(primitive) = data_type.primitive() else {
        let fixed = if let DataType::FixedString(length) = *data_type { Some(length as usize) } else { None };
        return Box::new(move |text, builder| {
            let ColumnBuilder::Strings(strings) = builder else { return None };
            match fixed.map_or(Some(0), |length| length.checked_sub(text.len()))? {
                0 => strings.push(text),
                padding => {
                    strings.push_with(|out| out.extend(text.iter().copied().chain(std::iter::repeat_n(0, padding))))
                }
            }
            Some(())
        });
    };
    match data_type.clone() {
        DataType::Nothing => number(|_| None::<u8>),
        DataType::Bool => number(|text| parse_bool(text).map(u8::from)),
        DataType::Decimal { precision, scale } => {
            with_integer!(primitive, T => number(move |text| parse_decimal(text, precision, scale).map(T::from_i128)))
        }
        DataType::Date if is_lossless => number(|text| u16::try_from(parse_date(text)?).ok()),
        DataType::DateTime(zone) if is_lossless => {
            let zone = zone.rules();
            number(move |text| {
                let time = DateTimeText::parse(text).filter(|time| time.nanoseconds == 0)?;
                u32::try_from(time.to_ticks(0, zone)?).ok()
            })
        }
        DataType::Date32 if is_lossless => number(|text| parse_date(text).map(|days| days as i32)),
        DataType::Date if wraps => number(|text| read_days(text).map(|days| days.clamp(0, u16::MAX.into()) as u16)),
        DataType::Date => number(|text| u16::try_from(read_days(text)?).ok()),
        DataType::Date32 => number(|text| read_days(text).map(|days| days as i32)),
        DataType::DateTime(zone) => {
            let zone = zone.rules();
            // The first day in a zone east of UTC begins before the type does, and stands for "no time" all the same.
            let held = zone.to_instant(0).min(0)..=u32::MAX.into();
            number(move |text| {
                let seconds = read_ticks(text, 0, zone, wraps).filter(|seconds| wraps || held.contains(seconds))?;
                Some(seconds.clamp(0, u32::MAX.into()) as u32)
            })
        }
        DataType::DateTime64(scale, zone) => {
            let zone = zone.rules();
            number(move |text| read_ticks(text, scale, zone, wraps))
        }
        DataType::Time => {
            number(|text| parse_clock(text, 0).filter(|_| !text.contains(&b'.')).map(|seconds| seconds as i32))
        }
        DataType::Time64(scale) => number(move |text| parse_clock(text, scale)),
        DataType::Uuid => number(parse_uuid),
        DataType::Ipv4 => number(parse_ipv4),
        DataType::Ipv6 => number(parse_ipv6),
        DataType::Enum(enumeration) => {
            let members = enumeration.members.iter().map(|(name, number)| (name.clone().into_bytes(), *number));
            let by_name = HashMap::<_, _, FixedState>::from_iter(members);
            with_integer!(primitive, T => number(move |text| {
                let by_number = || parse_exact(text).filter(|&number| enumeration.name_of(number).is_some());
                by_name.get(text).copied().or_else(by_number).map(|number| T::from_i128(number.into()))
            }))
        }
        DataType::BFloat16 => number(|text| parse_float(text).map(bfloat16::truncate)),
        DataType::FLOAT64 if mode == Mode::Inferred => number(|text| {
            let is_whole = |float: &f64| parse_exact::<i128>(text).is_none_or(|integer| *float as i128 == integer);
            parse_float_in_range(text).filter(|float| is_whole(float) && !has_leading_zero(text))
        }),
        _ if mode == Mode::Inferred => {
            with_primitive!(primitive, T => number(|text| parse_exact::<T>(text).filter(|_| !has_leading_zero(text))))
        }
        _ if wraps => with_primitive!(primitive, T => number(parse_wrapping::<T>)),
        _ => with_primitive!(primitive, T => number(parse_exact::<T>)),
    }
}

fn number<T: Native>(parse: impl Fn(&[u8]) -> Option<T> + Send + Sync + 'static) -> ReadValue {
    Box::new(move |text, builder| {
        let ColumnBuilder::Numbers(_, buffer) = builder else { return None };
        parse(text).map(|number| MutableBuffer::push(buffer, number))
    })
}

fn has_leading_zero(number: &[u8]) -> bool {
    matches!(split_sign(number).1, [b'0', b'0'..=b'9', ..])
}

/// A date, whose time of day is dropped if it has one.
fn read_days(text: &[u8]) -> Option<i64> {
    let with_time = || DateTimeText::parse(text).map(|parsed| parsed.civil.to_seconds().div_euclid(SECONDS_PER_DAY));
    if text.len() == "2024-03-09".len() { parse_date(text).or_else(with_time) } else { with_time() }
}

/// A date and time, or a Unix time. Thirteen digits or more count milliseconds or less.
fn read_ticks(text: &[u8], scale: u8, zone: &ZoneRules, in_any_spelling: bool) -> Option<i64> {
    let in_other_spelling = || in_any_spelling.then(|| parse_best_effort(text, false)).flatten();
    if let Some(parsed) = DateTimeText::parse(text).or_else(in_other_spelling) {
        return parsed.to_ticks(scale, zone);
    }
    let ticks = match text.iter().all(u8::is_ascii_digit).then_some(text.len()) {
        Some(digits @ (13 | 16 | 19)) => parse_decimal(text, 38, scale)? / power_of_ten(digits as u8 - 10),
        Some(..=4 | 11..) => return None,
        None if in_any_spelling && text.starts_with(b"-") => return None,
        _ => parse_decimal(text, 38, scale)?,
    };
    ticks.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use column::testing::*;

    #[test]
    fn reads_back_what_is_printed() {
        for_each_seed(|random| {
            let data_type = random_type(random);
            let column = random_column(random, &data_type, 20);
            let printer = Printer::new(&data_type, &column, Style::Quoted);
            let reader = Reader::new(&data_type);
            let mut builder = ColumnBuilder::new(&data_type);
            for row in 0..column.len() {
                let mut text = Vec::new();
                printer.print(row, &mut text);
                assert!(reader.read_quoted(&mut Cursor::new(&text), &mut builder));
            }
            assert_eq!(values(&builder.finish()), values(&column));
        });
    }

    #[test]
    fn reads_and_prints_special_types() {
        for (name, text, expected) in [
            ("DateTime64(3, 'UTC')", "1969-12-31T23:30:00.0509-00:15", Some("1969-12-31 23:45:00.050")),
            ("Array(DateTime('UTC'))", "[5]", Some("['1970-01-01 00:00:05']")),
            ("Array(DateTime64(1, 'UTC'))", "[1.5]", Some("['1970-01-01 00:00:01.5']")),
            ("Date", "2023-02-29", None),
            (
                "Map(IPv4, UUID)",
                "{'1.2.3.4': '000102030405060708090a0b0c0d0e0f'}",
                Some("{'1.2.3.4':'00010203-0405-0607-0809-0a0b0c0d0e0f'}"),
            ),
            ("Array(Tuple(Bool, Enum('a', 'b')))", "[(yes, 2)]", Some("[(true,'b')]")),
            ("Array(Tuple(Bool, Int8))", "[(yes, 2), (no", None),
        ] {
            let data_type = DataType::parse(name).unwrap();
            let mut builder = ColumnBuilder::new(&data_type);
            let was_read = Reader::new(&data_type).read(text.as_bytes(), &mut builder);
            let column = builder.finish();
            assert_eq!(column.len(), usize::from(was_read));
            assert_eq!(
                was_read.then(|| column::Scalar::new(column.value(0), data_type).to_text()).as_deref(),
                expected
            );
        }
    }
}
