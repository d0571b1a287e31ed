//! Decoding the columns of one stripe. A column stores only the values that are present, and its children only
//! what belongs to those.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use base::memory::Share;
use base::{Result, bail, error};
use column::kernels::{interleave, min_max_of};
use column::time::{Zone, ZoneRules};
use column::{Buffer, Column, DataType, Dictionary, Mask, Numbers, Strings, mixed, power_of_ten, with_integer};

use super::messages::{Encoding, Kind, Layout, Role, Stripe, StripeFooter};
use super::runs::{Bits, Runs, varint_128};
use super::schema::Node;
use super::stream::{Stream, Streams};
use super::{EPOCH, MILLISECOND, damaged};
use crate::arrow::from_fixed_bytes;
use crate::interchange::{beyond_nanoseconds, from_nanoseconds, within_calendar};

/// Where the streams of a stripe lie, and how they are encoded.
pub(super) struct StripeIndex<'a> {
    file: &'a Streams,
    /// By column and role.
    streams: HashMap<(usize, i32), Range<u64>>,
    encodings: Vec<Encoding>,
    writer_zone: Option<String>,
    /// The streams that readers have been made for.
    opened: std::cell::RefCell<Vec<Range<u64>>>,
}

impl<'a> StripeIndex<'a> {
    pub fn read(file: &'a Streams, stripe: &Stripe) -> Result<Self> {
        let end = stripe.offset.saturating_add(stripe.index_bytes).saturating_add(stripe.data_bytes);
        let footer: StripeFooter = file.message(end, stripe.footer_bytes)?;
        let mut streams = HashMap::new();
        let mut offset = stripe.offset;
        for entry in footer.streams {
            let start = offset;
            offset = start.saturating_add(entry.bytes);
            streams.insert((entry.column as usize, entry.role), start..offset);
        }
        if offset > end {
            return Err(damaged("the footer of a stripe"));
        }
        Ok(Self {
            file,
            streams,
            encodings: footer.encodings,
            writer_zone: footer.writer_zone,
            opened: Default::default(),
        })
    }

    /// Begins to fetch the streams of the readers that have been made, if the file is remote.
    pub fn prefetch(&self) -> Option<crate::Prefetched> {
        self.file.blob.prefetch(self.opened.take())
    }

    fn open(&self, stored: Range<u64>) -> Stream {
        self.opened.borrow_mut().push(stored.clone());
        self.file.open(stored)
    }

    /// `None` if all values of the column are present.
    pub fn presence(&self, id: usize) -> Option<Bits> {
        let stored = self.streams.get(&(id, Role::Present as i32))?;
        Some(Bits::new(self.open(stored.clone())))
    }

    /// A writer may leave out a stream that is empty.
    fn stream(&self, id: usize, role: Role) -> Stream {
        self.open(self.streams.get(&(id, role as i32)).cloned().unwrap_or_default())
    }

    pub fn reader(&self, node: &Node) -> Result<ColumnReader> {
        let encoding = self.encodings.get(node.id).ok_or_else(|| damaged("the footer of a stripe"))?;
        let layout = Layout::try_from(encoding.layout).map_err(|_| damaged("the footer of a stripe"))?;
        let stream = |role| self.stream(node.id, role);
        let is_second_version = matches!(layout, Layout::DirectV2 | Layout::DictionaryV2);
        let signed = |role| Runs::integers(stream(role), is_second_version, true);
        let unsigned = |role| Runs::integers(stream(role), is_second_version, false);
        let texts =
            |role| Texts { lengths: unsigned(Role::Lengths), bytes: stream(role), is_padded: node.kind == Kind::Char };
        let children = node.children.iter().map(|child| self.reader(child)).collect::<Result<_>>()?;
        let values = match node.kind {
            Kind::Boolean => Values::Bits(Bits::new(stream(Role::Data))),
            Kind::Byte => Values::Bytes(Runs::bytes(stream(Role::Data))),
            Kind::Short | Kind::Int | Kind::Long | Kind::Date => Values::Integers(signed(Role::Data)),
            Kind::Float | Kind::Double => Values::Floats(stream(Role::Data)),
            Kind::String | Kind::Varchar | Kind::Char | Kind::Binary => match layout {
                Layout::Direct | Layout::DirectV2 => Values::Texts(texts(Role::Data)),
                Layout::Dictionary | Layout::DictionaryV2 => {
                    let size = check_count(encoding.dictionary_size().into())?;
                    let entries = texts(Role::Dictionary).take(size, node.data_type.value_type())?;
                    let entries = spread(entries, &Mask::from_positions(size + 1, [size]).not(), &node.data_type);
                    Values::Dictionary(unsigned(Role::Data), Arc::new(entries))
                }
            },
            Kind::Decimal => Values::Decimals { digits: stream(Role::Data), scales: signed(Role::Secondary) },
            Kind::Timestamp | Kind::Instant => {
                let zone = match self.writer_zone.as_deref().filter(|_| node.kind == Kind::Timestamp) {
                    None | Some("" | "GMT") => Zone::utc(),
                    Some(name) => Zone::named(name)?,
                };
                Values::Times { seconds: signed(Role::Data), fractions: unsigned(Role::Secondary), zone: zone.rules() }
            }
            Kind::List | Kind::Map => Values::Lists(unsigned(Role::Lengths), children),
            Kind::Struct => Values::Structs(children),
            Kind::Union => Values::Unions(Runs::bytes(stream(Role::Data)), children),
        };
        Ok(ColumnReader { data_type: node.data_type.clone(), presence: self.presence(node.id), values })
    }
}

pub(super) struct ColumnReader {
    pub data_type: DataType,
    presence: Option<Bits>,
    values: Values,
}

enum Values {
    Bits(Bits),
    Bytes(Runs<u8>),
    Integers(Runs<i64>),
    Floats(Stream),
    Texts(Texts),
    /// The codes, and the entries with a NULL after them.
    Dictionary(Runs<i64>, Arc<Column>),
    Decimals {
        digits: Stream,
        scales: Runs<i64>,
    },
    /// Seconds are counted from the start of 2015 in the writer's zone.
    Times {
        seconds: Runs<i64>,
        fractions: Runs<i64>,
        zone: &'static ZoneRules,
    },
    /// The lengths, and then the elements, or the keys and the values.
    Lists(Runs<i64>, Vec<ColumnReader>),
    Structs(Vec<ColumnReader>),
    /// The position of each value's type, and the values of each type.
    Unions(Runs<u8>, Vec<ColumnReader>),
}

impl ColumnReader {
    pub fn take(&mut self, rows: usize) -> Result<Column> {
        let present = self.presence.as_mut().map_or_else(|| Ok(Mask::filled(rows, true)), |bits| bits.take(rows))?;
        let count = present.count();
        let data_type = self.data_type.value_type();
        let values = match &mut self.values {
            Values::Bits(bits) => bits.take(count)?.to_bytes().into(),
            Values::Bytes(bytes) => bytes.take(count)?.into_iter().map(u8::cast_signed).collect(),
            Values::Integers(integers) => narrow(&integers.take(count)?, data_type)?,
            Values::Floats(stream) => {
                let primitive = data_type.primitive().expect("a float is a number");
                Numbers::from_bytes(primitive, stream.bytes(count * primitive.bytes())?).into()
            }
            Values::Texts(texts) => texts.take(count, data_type)?,
            Values::Dictionary(codes, entries) => return dictionary(&codes.take(count)?, entries, &present),
            Values::Decimals { digits, scales } => {
                narrow(&decimals(digits, &scales.take(count)?, data_type)?, data_type)?
            }
            Values::Times { seconds, fractions, zone } => {
                times(&seconds.take(count)?, &fractions.take(count)?, zone, data_type)?
            }
            Values::Lists(lengths, children) => lists(&lengths.take(count)?, children)?,
            Values::Structs(fields) => {
                let fields = fields.iter_mut().map(|field| field.take(count));
                Column::tuples(fields.collect::<Result<Vec<_>>>()?, count)
            }
            Values::Unions(tags, variants) => unions(&tags.take(count)?, variants, &self.data_type)?,
        };
        Ok(spread(values, &present, &self.data_type))
    }
}

/// Moves values apart to the rows that are `present`. The others are NULL, or empty where the type has no NULL.
pub(super) fn spread(values: Column, present: &Mask, data_type: &DataType) -> Column {
    let values = if data_type.is_nullable() { values.to_nullable() } else { values };
    if present.all() {
        values
    } else {
        interleave(present, &values.into_flat(), &data_type.default_column(1)).into_flat()
    }
}

/// A few stored bytes can stand for any number of values, and a decoded one takes up to 16 bytes.
fn check_count(count: u64) -> Result<usize> {
    if count > u32::MAX.into() || Share::WHOLE.is_exceeded_by(16 * count as usize) {
        bail!(MemoryLimitExceeded, "{count} values are too many to read at once");
    }
    Ok(count as usize)
}

fn narrow<Number: column::Native + Ord + Into<i128>>(values: &[Number], data_type: &DataType) -> Result<Column> {
    let primitive = data_type.primitive().expect("an integer, a date or a decimal");
    let (least, greatest) = primitive.range();
    if min_max_of(values).is_some_and(|(min, max)| min.into() < least || max.into() > greatest) {
        bail!(IncorrectData, "a value does not fit {data_type}");
    }
    Ok(with_integer!(primitive, T => values.iter().map(|&value| value.into() as T).collect()))
}

/// The running sums of lengths, from 0.
fn offsets(lengths: &[i64]) -> Result<Vec<u32>> {
    let mut offsets = Vec::with_capacity(lengths.len() + 1);
    let mut end = 0u32;
    offsets.push(end);
    for &length in lengths {
        let next = u32::try_from(length).ok().and_then(|length| end.checked_add(length));
        end = next.ok_or_else(|| error!(IncorrectData, "the lengths of a batch of rows add up to more than 4 GiB"))?;
        offsets.push(end);
    }
    Ok(offsets)
}

struct Texts {
    lengths: Runs<i64>,
    bytes: Stream,
    /// Whether spaces fill each value up to one length.
    is_padded: bool,
}

impl Texts {
    fn take(&mut self, count: usize, data_type: &DataType) -> Result<Column> {
        let offsets = offsets(&self.lengths.take(count)?)?;
        let bytes = Buffer::from(self.bytes.bytes(offsets[count] as usize)?);
        let strings = Strings::from_ranges(bytes, offsets.windows(2).map(|ends| ends[0] as usize..ends[1] as usize));
        if self.is_padded {
            let end = |text: &[u8]| text.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1);
            return Ok(strings.substrings(|_, text| 0..end(text)).into());
        }
        let is_misfit = data_type.is_256_bit() && strings.lengths().any(|len| len != 32);
        let converted = from_fixed_bytes(strings, data_type).filter(|_| !is_misfit);
        converted.ok_or_else(|| error!(IncorrectData, "a value does not have the bytes of {data_type}"))
    }
}

fn dictionary(stored: &[i64], entries: &Arc<Column>, present: &Mask) -> Result<Column> {
    let null = entries.len() - 1;
    if stored.iter().any(|&code| code as u64 >= null as u64) {
        return Err(damaged("a dictionary"));
    }
    let mut codes = vec![null as u32; present.len()];
    present.ones().zip(stored).for_each(|(row, &code)| codes[row] = code as u32);
    Ok(Column::Dictionary(Dictionary { codes: codes.into(), entries: entries.clone() }))
}

/// Each decimal is stored with a scale of its own.
fn decimals(digits: &mut Stream, scales: &[i64], data_type: &DataType) -> Result<Vec<i128>> {
    let scale = i64::from(data_type.scale());
    let rescale = |number: i128, stored_scale: i64| match scale.checked_sub(stored_scale)? {
        0 => Some(number),
        places @ 1..=38 => number.checked_mul(power_of_ten(places as u8)),
        places @ -38..0 => {
            let divisor = power_of_ten(-places as u8);
            (number % divisor == 0).then(|| number / divisor)
        }
        _ => None,
    };
    let decimal = |&stored_scale: &i64| {
        let number = rescale(digits.run(varint_128)?, stored_scale);
        number.ok_or_else(|| error!(IncorrectData, "a value does not fit {data_type}"))
    };
    scales.iter().map(decimal).collect()
}

/// What the writer's clock showed, as if that were UTC.
fn times(seconds: &[i64], fractions: &[i64], zone: &ZoneRules, data_type: &DataType) -> Result<Column> {
    let epoch = EPOCH - zone.offset_at(EPOCH);
    let scale = data_type.scale();
    let time = |(&seconds, &fraction): (&i64, &i64)| {
        // The low three bits tell how many zeros were cut off, less one.
        let zeros = if fraction & 7 == 0 { 0 } else { (fraction & 7) as u32 + 1 };
        let nanoseconds = (fraction >> 3).saturating_mul(10i64.pow(zeros));
        let instant = seconds.saturating_add(epoch);
        let instant = instant.saturating_sub((instant < 0 && nanoseconds >= MILLISECOND).into());
        from_nanoseconds(instant.saturating_add(zone.offset_at(instant)), nanoseconds, scale)
    };
    let ticks: Option<Column> = seconds.iter().zip(fractions).map(time).collect();
    Ok(within_calendar(ticks.ok_or_else(beyond_nanoseconds)?, data_type))
}

fn lists(lengths: &[i64], children: &mut [ColumnReader]) -> Result<Column> {
    let offsets = offsets(lengths)?;
    let count = check_count(offsets[lengths.len()].into())?;
    let elements = match children {
        [keys, values] => {
            let keys = keys.take(count)?;
            if keys.validity().is_some_and(|valid| !valid.all()) {
                bail!(IncorrectData, "a key of a map is NULL");
            }
            Column::tuples([keys.without_nulls(), values.take(count)?], count)
        }
        _ => children[0].take(count)?.into_flat(),
    };
    Ok(Column::lists(offsets, elements))
}

fn unions(tags: &[u8], variants: &mut [ColumnReader], data_type: &DataType) -> Result<Column> {
    let mut rows = vec![Vec::new(); variants.len()];
    for (row, &tag) in tags.iter().enumerate() {
        rows.get_mut(usize::from(tag)).ok_or_else(|| damaged("a union"))?.push(row as u32);
    }
    let piece = |(rows, variant): (Vec<u32>, &mut ColumnReader)| {
        let tagged = mixed::tag(&variant.take(rows.len())?, &variant.data_type);
        Ok((rows, tagged))
    };
    Ok(mixed::join(&rows.into_iter().zip(variants).map(piece).collect::<Result<Vec<_>>>()?, data_type, tags.len()))
}
