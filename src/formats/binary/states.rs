//! The states of aggregate functions as ClickHouse lays them out, to and from granula's own form.
//!
//! Our own form is that of each function's [`State`], after a byte for the version. It is part of the storage format, and so
//! is as fixed as ClickHouse's is.

use base::mixing::{mix, unmix};
use base::{Result, bail, error};
use column::binary::{read_exact, write_bytes, write_varint};
use column::{AggregateSignature, Column, ColumnBuilder, DataType, Primitive, Value};
use expr::aggregate::{STATE_VERSION, State, Twofold, ValueList};

use super::Decoder;
use super::values::ValueReader;
use crate::write::binary_cell;

const SAMPLE_SIZE: usize = 8192;
/// What our sample adds to its counter for each value, and the inverse of that modulo 2⁶⁴.
const SAMPLE_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
const SAMPLE_STEP_INVERSE: u64 = 0xf1de_83e1_9937_733d;
/// The random generator of a new sample in ClickHouse, which it saves as text.
const GENERATOR: &[u8] = b"6364136223846793005 0 123459";

/// Our sample for `quantile`: each priority with its key, then its margin and its counter.
type Sample = (Vec<(u64, i128)>, (u64, u64));

/// How the states of one function over certain types are laid out.
#[derive(Clone)]
pub(crate) struct StateForm {
    body: Body,
    /// Whether our form, and whether ClickHouse's, begins with a flag for having seen a row that is not NULL.
    own_flag: bool,
    their_flag: bool,
    /// In its version 1, the state of `uniq` begins with a flag for a second sample, of wider hashes.
    is_versioned: bool,
}

#[derive(Clone)]
enum Body {
    Count,
    /// Of so many bytes.
    Sum(usize),
    /// With the type that ClickHouse adds up in.
    Mean(Primitive),
    /// The type of the value, and of the key that picks it if that is another argument.
    Pick {
        value: DataType,
        key: Option<DataType>,
        is_by_order: bool,
    },
    Uniq {
        is_twofold: bool,
    },
    /// Of values with so many bytes, or else of hashes.
    UniqExact(Option<usize>),
    /// Whether ClickHouse writes the length of each value.
    List {
        element: DataType,
        has_lengths: bool,
    },
    Quantile(DataType),
}

impl StateForm {
    pub fn of(signature: &AggregateSignature, is_versioned: bool) -> Option<Self> {
        let (name, arguments) = match signature.name.strip_suffix("If") {
            Some(name) => (name, signature.arguments.split_last().filter(|(condition, _)| !condition.is_nullable())?.1),
            None => (&*signature.name, &signature.arguments[..]),
        };
        let has_nulls = arguments.iter().any(DataType::is_nullable);
        let types = Vec::from_iter(arguments.iter().map(|argument| argument.value_type().clone()));
        let is_plain = |given: &DataType| {
            !given.holds(&|part| {
                part.is_dynamically_typed()
                    || part.is_256_bit()
                    || matches!(part, DataType::BFloat16 | DataType::AggregateFunction(_))
            })
        };
        let body = Body::of(name, &types).filter(|_| types.iter().all(is_plain))?;
        let is_never_null = matches!(name, "count" | "uniq" | "uniqExact" | "groupArray" | "quantiles");
        (!(has_nulls && is_never_null && name != signature.name)).then_some(())?;
        let their_flag = has_nulls && !matches!(body, Body::Count | Body::List { .. });
        Some(Self { body, own_flag: has_nulls && !is_never_null, their_flag, is_versioned })
    }

    /// Writes one of our states as ClickHouse would.
    pub fn export(&self, state: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let mut empty = vec![STATE_VERSION];
        let input = &mut if state.is_empty() { self.write_empty(&mut empty).map(|()| &empty[..])? } else { state };
        if u8::load(input)? != STATE_VERSION {
            bail!(IncorrectData, "an aggregate state is of an unknown version");
        }
        let has_rows = !self.own_flag || bool::load(input)?;
        out.extend(self.their_flag.then_some(u8::from(has_rows)));
        out.extend((self.is_versioned && matches!(self.body, Body::Uniq { .. })).then_some(0));
        if has_rows { self.body.export(input, out) } else { Ok(()) }
    }

    /// Reads one of ClickHouse's states, and writes it as ours.
    pub(super) fn import(&self, decoder: &mut Decoder, out: &mut Vec<u8>) -> Result<()> {
        out.push(STATE_VERSION);
        if self.their_flag && decoder.byte()? == 0 {
            return self.write_empty(out);
        }
        out.extend(self.own_flag.then_some(1));
        let has_wide_sample = self.is_versioned && matches!(self.body, Body::Uniq { .. }) && decoder.byte()? != 0;
        self.body.import(decoder, out)?;
        // It only refines counts of many billions.
        if has_wide_sample {
            decoder.byte()?;
            decoder.list(Decoder::word)?;
        }
        Ok(())
    }

    /// Our state for no rows, without its version.
    fn write_empty(&self, out: &mut Vec<u8>) -> Result<()> {
        out.extend(self.own_flag.then_some(0));
        let zeros = match &self.body {
            Body::Count => 8,
            Body::Sum(bytes) => *bytes,
            Body::Mean(sum) => 8 + if sum.is_float() { 8 } else { 16 },
            Body::Pick { value, key: None, .. } if is_kept_bare(value) => 1,
            Body::Pick { .. } => 3,
            Body::Uniq { .. } | Body::List { .. } => 2,
            Body::UniqExact(_) => 1,
            Body::Quantile(_) => 17,
        };
        out.resize(out.len() + zeros, 0);
        Ok(())
    }
}

impl Body {
    fn of(name: &str, types: &[DataType]) -> Option<Self> {
        let is_simple = |given: &DataType| {
            let is_integral =
                matches!(given, DataType::Date | DataType::DateTime(_) | DataType::Enum(_) | DataType::Ipv4);
            (is_integral || given.is_integer() || given.is_float())
                && given.primitive().is_some_and(|primitive| primitive.bytes() <= 8)
        };
        let is_narrow = |given: &DataType| is_simple(given) || *given == DataType::Date32;
        let is_text = |given: &DataType| matches!(given, DataType::String | DataType::FixedString(_));
        Some(match (name, types) {
            ("count", _) => Self::Count,
            ("sum", [given]) if given.is_number() => {
                Self::Sum(if given.is_decimal() { 16 } else { given.primitive()?.bytes().max(8) })
            }
            ("avg", [DataType::Decimal { .. } | DataType::DateTime64(..)]) => Self::Mean(Primitive::Int128),
            ("avg", [given]) if given.is_float() => Self::Mean(Primitive::Float64),
            ("avg", [given]) if is_narrow(given) => Self::Mean(Primitive::integer(given.primitive()?.is_signed(), 8)),
            ("min" | "max" | "any" | "anyLast", [value]) => {
                Self::Pick { value: value.clone(), key: None, is_by_order: name.starts_with("any") }
            }
            ("argMin" | "argMax", [value, key]) => {
                Self::Pick { value: value.clone(), key: Some(key.clone()), is_by_order: false }
            }
            ("uniq", [given]) if is_narrow(given) || is_text(given) => {
                Self::Uniq { is_twofold: Twofold::<()>::is_for_uniq(given) }
            }
            ("uniqExact", [given]) if is_narrow(given) => Self::UniqExact(Some(given.primitive()?.bytes())),
            ("uniqExact", [given]) if is_text(given) || *given == DataType::Uuid => Self::UniqExact(None),
            ("groupArray", [given]) if is_simple(given) || *given == DataType::String => {
                Self::List { element: given.clone(), has_lengths: false }
            }
            (
                "groupArray",
                [
                    given @ (DataType::FixedString(_)
                    | DataType::Uuid
                    | DataType::Date32
                    | DataType::DateTime64(..)
                    | DataType::Decimal { .. }),
                ],
            ) => Self::List { element: given.clone(), has_lengths: given.primitive().is_some() },
            ("quantile" | "quantiles", [given]) if given.primitive()?.bytes() <= 8 || given.is_decimal() => {
                Self::Quantile(given.clone())
            }
            _ => return None,
        })
    }

    fn export(&self, input: &mut &[u8], out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Count => write_varint(u64::load(input)?, out),
            Self::Sum(bytes) => out.extend(read_exact(input, *bytes)?),
            Self::Mean(sum_type) => {
                match sum_type {
                    Primitive::Float64 => f64::load(input)?.save(out),
                    Primitive::Int128 => i128::load(input)?.save(out),
                    _ => {
                        let sum = i128::load(input)?;
                        if if sum_type.is_signed() { i64::try_from(sum).is_err() } else { u64::try_from(sum).is_err() }
                        {
                            bail!(
                                DecimalOverflow,
                                "the sum in a state of avg is beyond the 64 bits that ClickHouse has for it"
                            );
                        }
                        (sum as u64).save(out);
                    }
                }
                write_varint(u64::load(input)?, out);
            }
            Self::Pick { value, key: None, .. } if is_kept_bare(value) => {
                let mut held = ColumnBuilder::new(value);
                let has_value = bool::load(input)?;
                has_value.then(|| column::binary::read_value(input, &mut held)).transpose()?;
                write_single(value, &held.finish(), out);
            }
            Self::Pick { value, key, .. } => {
                let (held_key, values) = <(Option<Value>, ValueList)>::load(input)?;
                let mut held = ColumnBuilder::new(value);
                values.unpack(1, &mut held)?;
                write_single(value, &held.finish(), out);
                if let Some(key) = key {
                    let keys = held_key.map(|held| expect_fit(key, held)).transpose()?;
                    write_single(key, &ColumnBuilder::from_values(key, keys), out);
                }
            }
            Self::Uniq { is_twofold: false } => <(u8, Vec<u32>)>::load(input)?.save(out),
            Self::Uniq { .. } => {
                Twofold::<(u8, Vec<u32>)>::load_portable(input, |sample| sample.1.is_empty())?.save(out)
            }
            Self::UniqExact(None) => Twofold::<Vec<u128>>::load_portable(input, Vec::is_empty)?.save(out),
            Self::UniqExact(Some(bytes)) => {
                let hashes = Vec::<u64>::load(input)?;
                write_varint(hashes.len() as u64, out);
                hashes.into_iter().for_each(|hash| out.extend(&unmix(hash).to_le_bytes()[..*bytes]));
            }
            Self::List { element, has_lengths } => {
                let mut values = ColumnBuilder::new(element);
                ValueList::load(input)?.unpack(usize::MAX, &mut values)?;
                let values = values.finish();
                write_varint(values.len() as u64, out);
                for row in 0..values.len() {
                    out.extend(element.primitive().filter(|_| *has_lengths).map(|primitive| primitive.bytes() as u8));
                    column::binary::write_value(&values, row, out);
                }
            }
            Self::Quantile(given) => {
                let (mut entries, (_, counter)) = Sample::load(input)?;
                entries.sort_unstable();
                entries.truncate(SAMPLE_SIZE);
                let seen = if entries.len() < SAMPLE_SIZE {
                    entries.len() as u64
                } else {
                    counter.wrapping_mul(SAMPLE_STEP_INVERSE).max(SAMPLE_SIZE as u64)
                };
                (SAMPLE_SIZE as u64, seen).save(out);
                write_bytes(GENERATOR, out);
                let values =
                    ColumnBuilder::from_values(given, entries.iter().map(|entry| value_of_key(given, entry.1)));
                out.extend_from_slice(values.as_numbers().buffer());
            }
        }
        Ok(())
    }

    fn import(&self, decoder: &mut Decoder, out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Count => decoder.varint()?.save(out),
            Self::Sum(bytes) => out.extend(decoder.bytes(*bytes as u64)?),
            Self::Mean(sum_type) => {
                match sum_type {
                    Primitive::Int64 => i128::from(decoder.word()? as i64).save(out),
                    Primitive::UInt64 => i128::from(decoder.word()?).save(out),
                    _ => out.extend(decoder.bytes(sum_type.bytes() as u64)?),
                }
                decoder.varint()?.save(out);
            }
            Self::Pick { value, key, is_by_order } => {
                let held = read_single(decoder, value)?;
                if key.is_none() && is_kept_bare(value) {
                    (!held.is_empty()).save(out);
                    (0..held.len()).for_each(|row| column::binary::write_value(&held, row, out));
                    return Ok(());
                }
                let keys = key.as_ref().map_or_else(|| Ok(held.clone()), |key| read_single(decoder, key))?;
                let mut values = ValueList::default();
                (0..held.len()).for_each(|row| values.push(&held, row));
                ((!keys.is_empty()).then(|| if *is_by_order { Value::Null } else { keys.value(0) }), values).save(out);
            }
            Self::Uniq { is_twofold } => {
                let sample = (decoder.byte()?, decoder.list(|decoder| u32::load(&mut decoder.bytes(4)?))?);
                if *is_twofold { Twofold::portable(sample).save(out) } else { sample.save(out) }
            }
            Self::UniqExact(None) => {
                Twofold::portable(decoder.list(|decoder| u128::load(&mut decoder.bytes(16)?))?).save(out)
            }
            Self::UniqExact(Some(bytes)) => {
                let hash = |value: &[u8]| mix(value.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
                decoder.list(|decoder| decoder.bytes(*bytes as u64).map(hash))?.save(out);
            }
            Self::List { element, has_lengths } => {
                let mut packed = Vec::new();
                let count = decoder.varint()?;
                for _ in 0..count {
                    match element.primitive().map(|primitive| primitive.bytes() as u64) {
                        Some(bytes) if !has_lengths || decoder.varint()? == bytes => {
                            packed.extend(decoder.bytes(bytes)?)
                        }
                        Some(_) => bail!(IncorrectData, "a value in a state of groupArray has the wrong length"),
                        None => write_bytes(decoder.string()?, &mut packed),
                    }
                }
                write_varint(count, out);
                write_bytes(&packed, out);
            }
            Self::Quantile(given) => import_sample(decoder, given)?.save(out),
        }
        Ok(())
    }
}

/// Whether our state of `min` and its kin is just a flag and the value.
fn is_kept_bare(value: &DataType) -> bool {
    value.primitive().is_some() || *value == DataType::String
}

/// A state may have been cast from any bytes.
fn expect_fit(data_type: &DataType, value: Value) -> Result<Value> {
    fn fits(data_type: &DataType, value: &Value) -> bool {
        match (data_type.value_type(), value) {
            (_, Value::Null) => data_type.is_nullable(),
            (DataType::Tuple(tuple), Value::Tuple(values)) => {
                tuple.types.len() == values.len()
                    && tuple.types.iter().zip(values).all(|(typed, value)| fits(typed, value))
            }
            (other, Value::List(values)) => {
                other.element().is_some_and(|element| values.iter().all(|value| fits(element, value)))
            }
            (other, Value::Bytes(_)) => other.is_string(),
            (other, value) => other.primitive().is_some() && !matches!(value, Value::Tuple(_)),
        }
    }
    Some(value)
        .filter(|value| fits(data_type, value))
        .ok_or_else(|| error!(IncorrectData, "an aggregate state is damaged"))
}

/// ClickHouse's one value or none. A string has its length with a closing zero, or -1.
fn write_single(data_type: &DataType, held: &Column, out: &mut Vec<u8>) {
    match (data_type, held.is_empty()) {
        (DataType::String, true) => (-1i32).save(out),
        (DataType::String, false) => {
            let text = held.as_strings().get(0);
            (text.len() as u32 + 1).save(out);
            out.extend(text.iter().chain(&[0]));
        }
        (_, true) => out.push(0),
        (_, false) => {
            out.push(1);
            binary_cell(data_type, held, false).print(0, out);
        }
    }
}

fn read_single(decoder: &mut Decoder, data_type: &DataType) -> Result<Column> {
    let mut held = ColumnBuilder::new(data_type);
    if *data_type != DataType::String {
        if decoder.byte()? != 0 {
            ValueReader::default().read(decoder, data_type, &mut held)?;
        }
    } else if let Ok(len) = u64::try_from(i32::load(&mut decoder.bytes(4)?)?) {
        let text = decoder.bytes(len)?;
        held.push(&Value::Bytes(text.strip_suffix(&[0]).unwrap_or(text).to_vec()));
    }
    Ok(held.finish())
}

/// A key is an integer in the order of the values. A float's bits are so once a negative one's magnitude is flipped.
fn flip(bits: i64) -> i64 {
    bits ^ (bits >> 63 & i64::MAX)
}

fn value_of_key(given: &DataType, key: i128) -> Value {
    match given.primitive() {
        _ if given.is_float() => Value::Float(f64::from_bits(flip(key as i64) as u64)),
        Some(Primitive::UInt64) => Value::Int(key.wrapping_sub(i64::MIN.into())),
        _ => Value::Int(key),
    }
}

/// Our sample keeps the values that drew the least priorities. So these get priorities that are as low as those of the luckiest
/// among all that were seen would be.
fn import_sample(decoder: &mut Decoder, given: &DataType) -> Result<Sample> {
    let (size, seen) = (decoder.word()?, decoder.word()?);
    decoder.string()?;
    let count = size.min(seen);
    let mut values = ColumnBuilder::new(given);
    (0..count).try_for_each(|_| ValueReader::default().read(decoder, given, &mut values))?;
    let values = values.finish();
    let key = |row| match values.value(row) {
        Value::Float(number) => flip(number.to_bits() as i64).into(),
        Value::Int(number) if given.primitive() == Some(Primitive::UInt64) => number + i128::from(i64::MIN),
        Value::Int(number) => number,
        _ => 0,
    };
    let greatest = (u128::from(u64::MAX) * u128::from(count) / u128::from(seen.max(1))) as u64;
    let priority =
        |row: usize| mix(SAMPLE_STEP.wrapping_mul(seen.wrapping_add(row as u64)) ^ key(row) as u64) % greatest.max(1);
    let margin = if count < seen { !greatest } else { 0 };
    Ok(((0..values.len()).map(|row| (priority(row), key(row))).collect(), (margin, seen.wrapping_mul(SAMPLE_STEP))))
}
