//! Columns as bytes, in light encodings from which any rows can be read without decoding the rest.
//!
//! An encoded column is a tree that follows the column's layout. Each node begins with a [`tag`], so the writer is
//! free to choose for each piece. The reader must know the type and the number of rows.

mod bitpack;
mod decoder;
mod input;
pub mod integers;
mod numbers;
mod offsets;
mod symbols;
mod texts;

use base::{Code, Error, Result};
use column::binary::{write_bytes, write_varint};
use column::keys::KeyIndex;
use column::{Column, DataType, Dictionary, Nullable};
pub use decoder::{Decoder, decode, decompress};
pub use input::{Input, expect_room, malformed, write_list};

mod tag {
    pub const CONSTANT: u8 = 0;
    pub const DICTIONARY: u8 = 1;
    pub const NUMBERS: u8 = 2;
    pub const DECIMAL_FLOATS: u8 = 3;
    pub const STRINGS: u8 = 4;
    pub const CODED_STRINGS: u8 = 5;
    pub const NULLABLE: u8 = 6;
    pub const LISTS: u8 = 7;
    pub const TUPLES: u8 = 8;
    pub const LZ4: u8 = 9;
    pub const ZSTD: u8 = 10;
}

/// General compression around an encoded column, which trades speed for size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Codec {
    #[default]
    None,
    Lz4,
    Zstd(i32),
}

impl Codec {
    /// Leaves alone what it cannot shrink.
    pub(crate) fn wrap(self, encoded: Vec<u8>) -> Result<Vec<u8>> {
        let (tag, compressed) = match self {
            Self::None => return Ok(encoded),
            Self::Lz4 => (tag::LZ4, lz4_flex::compress(&encoded)),
            Self::Zstd(level) => {
                let failed = |cause| Error::io(Code::BadArguments, "cannot compress with ZSTD", cause);
                (tag::ZSTD, zstd::bulk::compress(&encoded, level).map_err(failed)?)
            }
        };
        let mut out = vec![tag];
        write_varint(encoded.len() as u64, &mut out);
        write_bytes(&compressed, &mut out);
        Ok(if out.len() < encoded.len() { out } else { encoded })
    }
}

/// The same rows in the form that they are best stored in: a constant, a dictionary of distinct strings that are
/// all in use, or flat.
pub fn condense(column: &Column) -> Column {
    let rows = column.len();
    if rows < 2 || column.is_constant() {
        return if rows < 2 { column.flat().into_owned() } else { column.clone() };
    }
    let stored = if let Column::Dictionary(dictionary) = column { &dictionary.entries } else { column };
    let string_type = match stored {
        Column::Strings(_) => DataType::String,
        Column::Nullable(Nullable { values, .. }) if matches!(**values, Column::Strings(_)) => {
            DataType::String.nullable()
        }
        _ => {
            let flat = column.flat().into_owned();
            let Column::Numbers(numbers) = &flat else { return flat };
            let bytes = numbers.buffer();
            let width = numbers.primitive().bytes();
            // The values are all equal just if the buffer equals itself shifted by one value.
            return if bytes[width..] == bytes[..bytes.len() - width] { flat.take_repeated(rows) } else { flat };
        }
    };
    let mut index = KeyIndex::new(&[string_type]);
    let codes = index.insert(std::slice::from_ref(column), rows);
    match index.len() {
        1 => column.take_repeated(rows),
        // With over three quarters of the rows distinct, the codes would cost more than they save.
        entries if entries * 4 > rows * 3 => column.flat().into_owned(),
        _ => Column::dictionary(codes, index.into_columns().remove(0)),
    }
}

/// Appends a column in the form that it has, which [`condense`] should have chosen.
pub fn encode(column: &Column, out: &mut Vec<u8>) -> Result<()> {
    match column {
        Column::Constant(value, _) => {
            out.push(tag::CONSTANT);
            encode(value, out)?;
        }
        Column::Dictionary(Dictionary { codes, entries }) => {
            out.push(tag::DICTIONARY);
            write_varint(entries.len() as u64, out);
            integers::encode::<u32>(codes, false, out);
            encode(entries, out)?;
        }
        Column::Mask(_) | Column::Shredded(_) => encode(&column.flat(), out)?,
        Column::Numbers(numbers) => numbers::encode(numbers, out),
        Column::Strings(strings) => texts::encode(strings, out)?,
        Column::Nullable(nullable) => {
            out.push(tag::NULLABLE);
            integers::encode_mask(&nullable.valid, out);
            encode(&cheap_under_nulls(nullable), out)?;
        }
        Column::Lists(lists) => {
            out.push(tag::LISTS);
            integers::encode(&Vec::from_iter(lists.ranges().map(|range| range.len() as u32)), false, out);
            encode(&condense(&lists.values), out)?;
        }
        Column::Tuples(tuples) => {
            out.push(tag::TUPLES);
            tuples.fields.iter().try_for_each(|field| encode(&condense(field), out))?;
        }
    }
    Ok(())
}

/// The value under a NULL is never read, so it is replaced by what costs least to store: no bytes, or the value before
/// it.
fn cheap_under_nulls(Nullable { values, valid }: &Nullable) -> Column {
    if let Column::Strings(strings) = &**values {
        let views = strings.views().iter().zip(valid.iter()).map(|(&view, is_valid)| if is_valid { view } else { 0 });
        return strings.with_views(Vec::from_iter(views)).into();
    }
    if valid.all() {
        return (**values).clone();
    }
    let mut last = valid.ones().next().unwrap_or(0);
    let source = |row: usize| {
        last = if valid.get(row) { row } else { last };
        last as u32
    };
    values.take(&Vec::from_iter((0..valid.len()).map(source)))
}
