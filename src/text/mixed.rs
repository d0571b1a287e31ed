//! Reading text into a `Variant`, which tries its types in turn, or a `Dynamic`, which infers one.

use column::mixed::tag_one;
use column::{ColumnBuilder, DataType, Mixed, Value, int256};

use crate::json::{Inference, merge, settle};
use crate::{Cursor, DateTimeText, Reader};

/// A literal that is nested more deeply has no type.
const MAX_DEPTH: usize = 64;

pub(super) enum MixedReader {
    Variant(Vec<(DataType, Reader)>),
    Dynamic(Inference),
}

impl MixedReader {
    pub fn new(data_type: &DataType) -> Self {
        match data_type.alternatives() {
            [] => Self::Dynamic(Inference::of_session(None)),
            types => {
                Self::Variant(in_reading_order(types).map(|held| (held.clone(), Reader::lossless(held))).collect())
            }
        }
    }

    /// In text that `was_quoted`, a `Dynamic` finds no number or truth value.
    pub fn read(&self, text: &[u8], was_quoted: bool, builder: &mut ColumnBuilder) -> bool {
        let read = |data_type: &DataType, reader: &Reader| tag_one(data_type, |builder| reader.read(text, builder));
        let tagged = match self {
            Self::Variant(_)
                if text.eq_ignore_ascii_case(b"NULL") && matches!(builder, ColumnBuilder::Nullable(..)) =>
            {
                Some(Value::Null)
            }
            Self::Variant(types) => {
                types.iter().filter(|(held, _)| suits(held, text)).find_map(|(held, reader)| read(held, reader))
            }
            Self::Dynamic(inference) => {
                let inferred = match text {
                    [b'[' | b'(' | b'{', ..] => of_literal(inference, &mut Cursor::new(text), 0),
                    _ if was_quoted => Some(inference.of_text(text)),
                    _ => Inference::of_word(text).or_else(|| Some(inference.of_text(text))),
                };
                let mut candidates =
                    inferred.map(|inferred| settle(&inferred, false)).into_iter().chain([DataType::String]);
                candidates.find_map(|data_type| read(&data_type, &Reader::new(&data_type)))
            }
        };
        tagged.map(|tagged| builder.push(&tagged)).is_some()
    }

    /// The tagged value of the literal that comes next, which is not NULL.
    pub fn read_quoted(&self, cursor: &mut Cursor) -> Option<Value> {
        let start = cursor.clone();
        let mut read = |data_type: &DataType, reader: &Reader| {
            *cursor = start.clone();
            tag_one(data_type, |builder| reader.read_quoted(cursor, builder))
        };
        match self {
            Self::Variant(types) => {
                let quoted = start.clone().quoted(b'\'');
                let word = start.clone().word();
                let is_candidate = |held: &DataType| match (&quoted, held.unwrapped()) {
                    (Some(text), DataType::Bool) => text.len() > 1 && suits(held, text),
                    (Some(text), held) => !held.is_any_number() && suits(held, text),
                    (None, held) => word.is_empty() || held.is_any_number() && suits(held, word),
                };
                types.iter().filter(|(held, _)| is_candidate(held)).find_map(|(held, reader)| read(held, reader))
            }
            Self::Dynamic(inference) => {
                let data_type = settle(&of_literal(inference, &mut start.clone(), 0)?, false);
                read(&data_type, &Reader::new(&data_type))
            }
        }
    }
}

/// The types of a `Variant` in the order to try them: the most restrictive first, and `String`, which takes all, last.
pub(crate) fn in_reading_order(types: &[DataType]) -> impl Iterator<Item = &DataType> {
    fn rank(data_type: &DataType) -> Vec<usize> {
        let data_type = data_type.value_type();
        let bytes = data_type.primitive().map_or(32, |primitive| primitive.bytes());
        let own = match (data_type, int256::Exact::of(data_type)) {
            (DataType::Bool | DataType::Enum(_) | DataType::Uuid | DataType::Ipv4 | DataType::Ipv6, _) => [1, bytes, 0],
            (_, Some(exact)) => [2 + usize::from(exact.is_decimal), bytes, usize::from(!exact.is_signed)],
            // It would take any number and lose most of its digits, so it comes even after `String`.
            (DataType::BFloat16, _) => [8, 0, 0],
            _ if data_type.is_float() => [4, bytes, 0],
            _ if data_type.is_date_or_time() || data_type.is_clock() => [5, bytes, usize::from(!data_type.is_date())],
            (DataType::FixedString(length), _) => [6, *length as usize, 0],
            (DataType::String | DataType::Mixed(_) | DataType::AggregateFunction(_), _) => [7, 0, 0],
            _ => [0; 3],
        };
        own.into_iter().chain(data_type.element().into_iter().chain(data_type.fields()).flat_map(rank)).collect()
    }
    let mut types = Vec::from_iter(types);
    types.sort_by_cached_key(|data_type| rank(data_type));
    types.into_iter()
}

/// Whether a `Variant` may try `text` as `data_type`. A reader would also take what it can hold only in part.
pub(crate) fn suits(data_type: &DataType, text: &[u8]) -> bool {
    let years =
        |first, last| DateTimeText::parse(text).is_some_and(|time| (first..=last).contains(&time.civil.date.year));
    match data_type.unwrapped() {
        DataType::Bool => matches!(text, b"true" | b"false" | b"1" | b"0"),
        DataType::Date => text.len() <= 10 && years(1970, 2148),
        DataType::Date32 => text.len() <= 10 && years(0, 9999),
        DataType::DateTime(_) => !text.contains(&b'.') && years(1970, 2105),
        DataType::DateTime64(..) => years(0, 9999),
        DataType::Time | DataType::Time64(_) => text.contains(&b':'),
        DataType::AggregateFunction(_) => false,
        _ => true,
    }
}

/// The type of the SQL literal that comes next, not yet settled.
fn of_literal(inference: &Inference, cursor: &mut Cursor, depth: usize) -> Option<DataType> {
    let (open, close) = match *cursor.rest().first()? {
        b'\'' => return cursor.quoted(b'\'').map(|text| inference.of_text(&text)),
        open @ (b'[' | b'{') if depth < MAX_DEPTH => (open, open + 2),
        b'(' if depth < MAX_DEPTH => (b'(', b')'),
        _ => match cursor.word() {
            null if null.eq_ignore_ascii_case(b"NULL") => return Some(DataType::Nothing.nullable()),
            word => return Inference::of_word(word),
        },
    };
    cursor.accept(open);
    let mut parts = Vec::new();
    while !cursor.accept(close) {
        let separator = if open == b'{' && parts.len() % 2 == 1 { b':' } else { b',' };
        (parts.is_empty() || cursor.accept(separator)).then_some(())?;
        parts.push(of_literal(inference, cursor, depth + 1)?);
    }
    let of_all = |first: usize, step: usize| {
        let merged = parts.iter().skip(first).step_by(step).try_fold(DataType::Nothing, |all, part| merge(&all, part));
        merged.unwrap_or_else(|| DataType::dynamic(Mixed::MAX_TYPES))
    };
    match open {
        b'[' => Some(DataType::array(of_all(0, 1))),
        b'{' => Some(of_all(0, 2)).filter(|key| !key.is_nullable()).map(|key| DataType::map(key, of_all(1, 2))),
        _ => Some(DataType::tuple(parts)),
    }
}
