//! Reading rows of an encoded column.

use std::ops::Range;
use std::sync::Arc;

use base::Result;
use column::kernels::filter_slice;
use column::{Column, DataType, Dictionary, Mask, MaskBuilder};

use super::integers::{self, Integers};
use super::numbers::StoredNumbers;
use super::offsets::{Offsets, running_totals, sum};
use super::texts::StoredStrings;
use super::{Input, expect_room, malformed, tag};

/// All rows of the column that comes next, flat.
pub fn decode(input: &mut Input, data_type: &DataType, rows: usize) -> Result<Column> {
    Ok(Decoder::parse(input, data_type, rows)?.read(0..rows, None)?.into_flat())
}

/// Undoes [`Codec::wrap`](super::Codec::wrap).
pub fn decompress(bytes: Vec<u8>) -> Result<Input> {
    /// No LZ4 block expands by more, and no ZSTD frame, so a damaged length cannot take much memory.
    const MAX_EXPANSION: [usize; 2] = [256, 1 << 16];
    let codec = bytes.first().copied();
    let mut input = Input::new(bytes);
    if !matches!(codec, Some(tag::LZ4 | tag::ZSTD)) {
        return Ok(input);
    }
    let _ = input.byte()?;
    let len = input.count(u32::MAX as usize)?;
    let compressed = input.sized_bytes()?;
    expect_room(len / size_of::<u32>())?;
    let [lz4_len, zstd_len] = MAX_EXPANSION.map(|factor| len.min(factor * compressed.len()));
    let bytes = match codec {
        Some(tag::LZ4) => lz4_flex::decompress(&compressed, lz4_len).ok(),
        _ => zstd::bulk::decompress(&compressed, zstd_len).ok(),
    };
    bytes.map(Input::new).ok_or_else(|| malformed("compressed data"))
}

pub enum Decoder {
    Constant(Arc<Column>),
    Decoded(Column),
    Dictionary(Box<StoredDictionary>),
    Numbers(StoredNumbers),
    Strings { strings: StoredStrings, gives_lengths: bool },
    Nullable { valid: Mask, values: Box<Decoder> },
    Lists { offsets: Offsets, elements: Box<Decoder> },
    Tuples(Vec<Decoder>),
}

impl Decoder {
    /// Makes a decoder of strings give their lengths instead.
    pub fn keep_only_lengths(&mut self) {
        match self {
            Self::Strings { gives_lengths, .. } => *gives_lengths = true,
            Self::Dictionary(dictionary) => dictionary.entries.keep_only_lengths(),
            Self::Constant(text) if let Column::Strings(text) = &**text => {
                *self = Self::Constant(Arc::new(vec![text.get(0).len() as u64].into()))
            }
            _ => {}
        }
    }

    /// Reads a whole piece, which may be compressed.
    pub fn of_piece(piece: Vec<u8>, data_type: &DataType, rows: usize) -> Result<Self> {
        Self::parse(&mut decompress(piece)?, data_type, rows)
    }

    pub fn parse(input: &mut Input, data_type: &DataType, rows: usize) -> Result<Self> {
        let encoding = input.byte()?;
        let flat = |input: &mut Input, rows| Self::parse_flat(input.byte()?, input, data_type, rows);
        Ok(match encoding {
            tag::CONSTANT => Self::Constant(Arc::new(flat(input, 1)?.read(0..1, None)?)),
            tag::DICTIONARY => {
                let count = input.count(rows)?;
                let codes = Integers::parse(input, rows)?;
                Self::Dictionary(Box::new(StoredDictionary {
                    count,
                    codes,
                    entries: flat(input, count)?,
                    decoded: None,
                }))
            }
            _ => Self::parse_flat(encoding, input, data_type, rows)?,
        })
    }

    fn parse_flat(encoding: u8, input: &mut Input, data_type: &DataType, rows: usize) -> Result<Self> {
        Ok(match (encoding, data_type.unwrapped()) {
            (tag::NULLABLE, DataType::Nullable(inner)) => {
                let valid = integers::decode_mask(input, rows)?;
                Self::Nullable { valid, values: Box::new(Self::parse(input, inner, rows)?) }
            }
            (tag::LISTS, list) if let Some(element) = list.stored_element() => {
                let offsets = Offsets::parse(input, rows)?;
                expect_room(offsets.total())?;
                Self::Lists { elements: Box::new(Self::parse(input, element, offsets.total())?), offsets }
            }
            (tag::TUPLES, DataType::Tuple(tuple)) => {
                Self::Tuples(tuple.types.iter().map(|field| Self::parse(input, field, rows)).collect::<Result<_>>()?)
            }
            (
                _,
                DataType::String
                | DataType::FixedString(_)
                | DataType::AggregateFunction(_)
                | DataType::Number256(_)
                | DataType::Mixed(_),
            ) => Self::Strings { strings: StoredStrings::parse(encoding, input, rows)?, gives_lengths: false },
            (_, other) => {
                let primitive = other.primitive().ok_or_else(|| malformed("column"))?;
                Self::Numbers(StoredNumbers::parse(encoding, input, primitive, rows)?)
            }
        })
    }

    /// The `rows`, or those of them that `selection` has a bit for.
    pub fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        let count = selection.map_or(rows.len(), Mask::count);
        Ok(match self {
            Self::Constant(value) => Column::Constant(value.clone(), count),
            Self::Decoded(column) => {
                selection.into_iter().fold(column.slice(rows), |column, selection| column.filter(selection))
            }
            Self::Dictionary(dictionary) => dictionary.read(rows, selection)?,
            Self::Numbers(numbers) => numbers.read(rows, selection)?,
            Self::Strings { strings, gives_lengths: false } => strings.read(rows, selection)?.into(),
            Self::Strings { strings, .. } => {
                strings.lengths(rows, selection)?.iter().map(|&len| u64::from(len)).collect()
            }
            Self::Nullable { valid, values } => {
                let valid = valid.slice(rows.clone());
                let valid = selection.map_or(valid.clone(), |selection| valid.filter(selection));
                Column::nullable(values.read(rows, selection)?, valid)
            }
            Self::Lists { offsets, elements } => {
                let lengths = offsets.lengths(rows.clone(), None)?;
                let kept = selection.map(|selection| filter_slice(&lengths, selection));
                let selected = selection.map(|selection| {
                    let mut selected = MaskBuilder::default();
                    selection.iter().zip(&lengths).for_each(|(is_kept, &len)| selected.push_run(is_kept, len as usize));
                    selected.finish()
                });
                let start = offsets.start(rows.start)?;
                let elements = elements.read(start..start + sum(&lengths) as usize, selected.as_ref())?;
                Column::lists(running_totals(0, kept.as_deref().unwrap_or(&lengths)), elements)
            }
            Self::Tuples(fields) => {
                let fields = fields.iter_mut().map(|field| field.read(rows.clone(), selection));
                Column::tuples(fields.collect::<Result<Vec<_>>>()?, count)
            }
        })
    }
}

pub struct StoredDictionary {
    count: usize,
    codes: Integers<u32>,
    entries: Decoder,
    /// All entries, once they have been needed. Later reads share them.
    decoded: Option<Arc<Column>>,
}

impl StoredDictionary {
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        let codes = self.codes.read(rows, selection)?;
        integers::check_codes(&codes, self.count)?;
        let entries = match &self.decoded {
            Some(entries) => entries,
            None if codes.len() < self.count => return self.with_used_entries(&codes),
            None => self.decoded.insert(Arc::new(self.entries.read(0..self.count, None)?)),
        };
        Ok(Column::Dictionary(Dictionary { codes, entries: entries.clone() }))
    }

    /// Decodes only the entries that `codes` name, for a read of fewer rows than there are entries.
    fn with_used_entries(&mut self, codes: &[u32]) -> Result<Column> {
        let used = Mask::from_positions(self.count, codes.iter().map(|&code| code as usize));
        let mut renumbered = vec![0; self.count];
        used.ones().zip(0..).for_each(|(code, number)| renumbered[code] = number);
        let codes: Vec<u32> = codes.iter().map(|&code| renumbered[code as usize]).collect();
        Ok(Column::dictionary(codes, self.entries.read(0..self.count, Some(&used))?))
    }
}
