//! Reading Native, a block at a time.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use base::{Result, bail, error};
use column::binary::{read_bytes, read_varint};
use column::{
    Chunk, Column, ColumnBuilder, DataType, Field, Header, Mask, Numbers, Primitive, StringsBuilder, bfloat16, int256,
    with_width,
};

use super::prefix::Prefix;
use super::read_dynamic::{read_mixed, read_objects};
use super::{BlockLayout, SHARED_DICTIONARY, is_valueless};
use crate::binary::{Decoded, Decoder};
use crate::read::Input;
use crate::{OpenOptions, Pieces, RowSchema};

/// Whether the bytes begin with two counts, a name and a type.
pub(crate) fn looks_native(mut head: &[u8]) -> bool {
    let has_counts = (0..2).all(|_| read_varint(&mut head).is_ok());
    let second =
        read_bytes(&mut head).and_then(|_| read_bytes(&mut head)).ok().and_then(|name| str::from_utf8(name).ok());
    has_counts && second.is_some_and(|name| DataType::parse(name).is_ok_and(|typed| typed.to_string() == name))
}

struct Native {
    name: String,
    header: Header,
}

pub(crate) fn open(input: Input, options: OpenOptions) -> Result<Arc<dyn RowSchema>> {
    let header = match (next_block(&mut Decoder::new(input, options.name))?, options.structure) {
        (Some((header, _)), _) => header.into(),
        (None, Some(structure)) => structure.into(),
        (None, None) => bail!(CannotExtractTableStructure, "cannot infer the columns of {}: it is empty", options.name),
    };
    Ok(Arc::new(Native { name: options.name.into(), header }))
}

impl RowSchema for Native {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(self: Arc<Self>, input: Input, columns: Vec<usize>) -> Result<Box<dyn Pieces>> {
        let mut decoder = Decoder::new(input, &self.name);
        Ok(Box::new(Decoded(move || match next_block(&mut decoder)? {
            Some((header, _)) if *header != *self.header => {
                bail!(IncorrectData, "the blocks of {} differ in their columns", self.name)
            }
            block => Ok(block.map(|(_, chunk)| Chunk::new(chunk.select(&columns), chunk.rows))),
        })))
    }
}

fn next_block(decoder: &mut Decoder) -> Result<Option<(Vec<Field>, Chunk)>> {
    let read = |decoder: &mut Decoder| match decode_block(decoder, BlockLayout::default())? {
        (header, _) if header.is_empty() => bail!(IncorrectData, "a block has no columns"),
        block => Ok(block),
    };
    (!decoder.is_at_end()?).then(|| read(decoder).map_err(|error| decoder.locate(error))).transpose()
}

/// Takes one block from a stream in which other things follow it. It may have no columns.
pub fn read_block(input: &mut (dyn BufRead + Send), layout: BlockLayout) -> Result<(Header, Chunk)> {
    /// Most blocks of a connection are tiny, and the buffer grows for the others.
    const FIRST_BUFFER_BYTES: usize = 8 << 10;
    let mut lent = Lent { input, len: 0 };
    let mut decoder = Decoder::with_buffer(Box::new(&mut lent), "a block", FIRST_BUFFER_BYTES);
    let (header, chunk) = decode_block(&mut decoder, layout)?;
    let unread = decoder.unread.len();
    drop(decoder);
    lent.input.consume(lent.len - unread);
    Ok((header.into(), chunk))
}

/// Leaves the bytes of its latest read in the input, since the decoder may not need them all.
struct Lent<'a> {
    input: &'a mut (dyn BufRead + Send),
    len: usize,
}

impl Read for Lent<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.consume(std::mem::take(&mut self.len));
        self.len = self.input.fill_buf()?.read(buffer)?;
        Ok(self.len)
    }
}

fn decode_block(decoder: &mut Decoder, layout: BlockLayout) -> Result<(Vec<Field>, Chunk)> {
    let count = decoder.varint()?;
    let rows = decoder.varint().and_then(row_count)?;
    let mut header = Vec::new();
    let mut columns = Vec::new();
    for _ in 0..count {
        let field = Field::new(decoder.text()?, decoder.data_type()?);
        if layout.marks_serialization && decoder.byte()? != 0 {
            bail!(NotImplemented, "the column `{}` is serialized sparsely", field.name);
        }
        let prefix = if rows > 0 { Prefix::read(decoder, &field.data_type, 0) } else { Ok(Prefix::none()) };
        let column = prefix.and_then(|prefix| read_column(decoder, &field.data_type, &prefix, rows));
        columns.push(column.map_err(|error| error.context(format_args!("in column `{}`", field.name)))?);
        header.push(field);
    }
    Ok((header, Chunk::new(columns, rows)))
}

fn row_count(count: u64) -> Result<usize> {
    u32::try_from(count)
        .map(|count| count as usize)
        .map_err(|_| error!(TooLargeArraySize, "a block claims {count} values"))
}

fn read_numbers(decoder: &mut Decoder, primitive: Primitive, rows: usize) -> Result<Numbers> {
    decoder.bytes((rows * primitive.bytes()) as u64).map(|bytes| Numbers::from_bytes(primitive, bytes))
}

/// Where each of `rows` lists begins, and where the last one ends.
pub(super) fn read_offsets(decoder: &mut Decoder, rows: usize) -> Result<Vec<u32>> {
    let ends = read_numbers(decoder, Primitive::UInt64, rows)?;
    let ends = ends.values::<u64>();
    row_count(ends[rows - 1])?;
    if !ends.is_sorted() {
        bail!(IncorrectData, "the offsets of an array do not rise");
    }
    Ok([0].iter().chain(ends).map(|&end| end as u32).collect())
}

pub(super) fn read_column(decoder: &mut Decoder, data_type: &DataType, prefix: &Prefix, rows: usize) -> Result<Column> {
    Ok(match data_type {
        _ if rows == 0 => data_type.default_column(0).into_flat(),
        _ if is_valueless(data_type) => decoder.bytes(rows as u64).map(|_| data_type.default_column(rows))?,
        DataType::SimpleAggregateFunction(signature) => read_column(decoder, &signature.arguments[0], prefix, rows)?,
        DataType::LowCardinality(inner) => read_dictionary(decoder, inner, rows)?,
        _ if data_type.is_mixed()
            && let Prefix::Mixed { variants, null } = prefix =>
        {
            read_mixed(decoder, variants, *null, rows)?
        }
        DataType::Json(json) => read_objects(decoder, json, prefix, rows)?,
        DataType::Number256(kind) => {
            let mut numbers = ColumnBuilder::new(data_type);
            decoder
                .bytes(32 * rows as u64)?
                .chunks(32)
                .for_each(|bytes| int256::push(kind.read_bytes(bytes), &mut numbers));
            numbers.finish()
        }
        DataType::Nullable(inner) => {
            let valid = decoder.bytes(rows as u64)?.iter().map(|&is_null| is_null == 0).collect();
            Column::nullable(read_column(decoder, inner, prefix, rows)?, valid)
        }
        DataType::Array(element) | DataType::Map(element) => {
            let offsets = read_offsets(decoder, rows)?;
            let elements = read_column(decoder, element, &prefix.parts()[0], offsets[rows] as usize)?;
            Column::lists(offsets, elements)
        }
        DataType::Tuple(tuple) => {
            let field = |(typed, prefix)| read_column(decoder, typed, prefix, rows);
            Column::tuples(tuple.types.iter().zip(prefix.parts()).map(field).collect::<Result<Vec<_>>>()?, rows)
        }
        DataType::AggregateFunction(signature) => {
            let mut states = StringsBuilder::default();
            (0..rows).try_for_each(|_| states.push_with(|out| decoder.state(signature, out)))?;
            states.finish().into()
        }
        DataType::BFloat16 => bfloat16::from_bytes(decoder.bytes(2 * rows as u64)?),
        DataType::Ipv6 => read_numbers(decoder, Primitive::UInt128, rows)?
            .values::<u128>()
            .iter()
            .map(|address| address.swap_bytes())
            .collect(),
        _ if let Some(primitive) = data_type.primitive() => read_numbers(decoder, primitive, rows)?.into(),
        _ => {
            let mut strings = StringsBuilder::default();
            for _ in 0..rows {
                strings.push(if let DataType::FixedString(len) = data_type {
                    decoder.bytes((*len).into())?
                } else {
                    decoder.string()?
                });
            }
            strings.finish().into()
        }
    })
}

fn read_dictionary(decoder: &mut Decoder, data_type: &DataType, rows: usize) -> Result<Column> {
    let flags = decoder.word()?;
    let size = decoder.word().and_then(row_count)?;
    if flags & SHARED_DICTIONARY != 0 || flags as u8 > 3 {
        bail!(IncorrectData, "a dictionary has the flags {flags:#x}, which have no place in Native");
    }
    let mut entries = read_column(decoder, data_type.value_type(), &Prefix::none(), size)?;
    if data_type.is_nullable() {
        entries = Column::nullable(entries, Mask::from_fn(size, |entry| entry > 0));
    }
    let count = decoder.word()?;
    let primitive = Primitive::integer(false, 1 << flags as u8);
    let codes = read_numbers(decoder, primitive, rows)?;
    let codes = with_width!(primitive, T => Vec::from_iter(codes.values::<T>().iter().map(|&code| column::Native::to_i128(code) as u32)));
    if count != rows as u64 || codes.iter().any(|&code| code as usize >= size) {
        bail!(IncorrectData, "the codes do not match their dictionary");
    }
    Ok(Column::dictionary(codes, entries))
}
