//! Native, in which ClickHouse servers exchange data: blocks of columns, each with its name and type.

use std::io::{self, Write};
use std::sync::Arc;

use base::{Result, bail, error};
use column::binary::{read_bytes, read_varint, write_bytes, write_varint};
use column::json::Extractor;
use column::keys::KeyIndex;
use column::text::{Printer, Style};
use column::{
    Chunk, Column, ColumnBuilder, DataType, Field, Header, Mask, Numbers, Primitive, StringsBuilder, mixed, wide,
    with_width,
};

use super::{Decoded, Decoder, alternative, check_type, discriminator};
use crate::read::Input;
use crate::write::unpack;
use crate::{Encoder, OpenOptions, Pieces, RowSchema, Summary, Writer};

/// A column begins with this for each LowCardinality within it.
const DICTIONARY_VERSION: u64 = 1;
/// And with this for each Variant, to say that every row has its discriminator.
const PLAIN_DISCRIMINATORS: u64 = 0;
/// And with this for the JSON type, to say that each object is text.
const OBJECTS_AS_TEXT: u64 = 1;
/// The flags of a dictionary that serves one block. Their low byte is the logarithm of the size of a code.
const OWN_DICTIONARY: u64 = 0b11 << 9;
const SHARED_DICTIONARY: u64 = 1 << 8;

/// The words that a column with any rows begins with.
fn prefix(data_type: &DataType) -> Vec<u8> {
    match data_type {
        DataType::LowCardinality(_) => DICTIONARY_VERSION.to_le_bytes().into(),
        DataType::SimpleAggregateFunction(signature) => prefix(&signature.arguments[0]),
        DataType::Nullable(inner) => prefix(inner),
        DataType::Json(_) => OBJECTS_AS_TEXT.to_le_bytes().into(),
        DataType::Mixed(_) => PLAIN_DISCRIMINATORS
            .to_le_bytes()
            .into_iter()
            .chain(data_type.alternatives().iter().flat_map(prefix))
            .collect(),
        other => other.element().into_iter().chain(other.fields()).flat_map(prefix).collect(),
    }
}

struct BlockEncoder(Header);

impl Encoder for BlockEncoder {
    fn append(&self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        write_varint(self.0.len() as u64, out);
        write_varint(chunk.rows as u64, out);
        for (position, Field { name, data_type }) in self.0.iter().enumerate() {
            write_bytes(name.as_bytes(), out);
            write_bytes(data_type.to_string().as_bytes(), out);
            if chunk.rows > 0 {
                out.extend(prefix(data_type));
                write_column(data_type, &chunk.columns[position].flat(), out);
            }
        }
        Ok(())
    }
}

fn write_column(data_type: &DataType, column: &Column, out: &mut Vec<u8>) {
    match (data_type, column) {
        _ if column.is_empty() => {}
        (DataType::SimpleAggregateFunction(signature), _) => write_column(&signature.arguments[0], column, out),
        (DataType::LowCardinality(inner), _) => write_dictionary(inner, column, out),
        _ if data_type.is_mixed() => {
            let (mut alternatives, mut discriminators) = (mixed::split(column), vec![u8::MAX; column.len()]);
            alternatives.sort_by_key(|held| discriminator(data_type, &held.data_type));
            for held in &alternatives {
                let own = discriminator(data_type, &held.data_type);
                held.rows.iter().for_each(|&row| discriminators[row as usize] = own);
            }
            out.extend(discriminators);
            alternatives.iter().for_each(|held| write_column(&held.data_type, &held.values, out));
        }
        (DataType::Json(_), _) => {
            let objects = Printer::new(data_type, column, Style::Raw);
            (0..column.len()).for_each(|row| write_bytes(&objects.text(row), out));
        }
        (DataType::Wide(_), _) => out.extend((0..column.len()).flat_map(|row| wide::to_bytes(wide::get(column, row)))),
        (_, Column::Nullable(nullable)) => {
            out.extend(nullable.valid.not().to_bytes());
            write_column(data_type.value_type(), &nullable.values, out);
        }
        (_, Column::Lists(lists)) => {
            out.extend(lists.offsets[1..].iter().flat_map(|&end| u64::from(end).to_le_bytes()));
            write_column(data_type.element().unwrap_or(data_type), &lists.values, out);
        }
        _ if is_valueless(data_type) => out.extend(std::iter::repeat_n(b'0', column.len())),
        (_, Column::Tuples(tuples)) => {
            data_type.fields().iter().zip(&*tuples.fields).for_each(|(typed, field)| write_column(typed, field, out));
        }
        (DataType::FixedString(len), Column::Strings(strings)) => {
            strings.iter().for_each(|text| out.extend(text.iter().chain(std::iter::repeat(&0)).take(*len as usize)));
        }
        (_, Column::Strings(strings)) => strings.iter().for_each(|text| write_bytes(text, out)),
        (DataType::Ipv6, _) => out.extend(column.values::<u128>().iter().flat_map(|address| address.to_be_bytes())),
        _ => out.extend_from_slice(column.as_numbers().buffer()),
    }
}

/// Such a type still takes a byte for each row.
fn is_valueless(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Nothing | DataType::Tuple(_)) && data_type.fields().is_empty()
}

/// The entries begin with NULL, if the type has one, and then the default.
fn write_dictionary(data_type: &DataType, column: &Column, out: &mut Vec<u8>) {
    let (value_type, mut index) = (data_type.value_type(), KeyIndex::new(std::slice::from_ref(data_type)));
    index.insert(&[data_type.default_column(1)], 1);
    if data_type.is_nullable() {
        index.insert(&[value_type.default_column(1).to_nullable()], 1);
    }
    let codes = index.insert(std::slice::from_ref(column), column.len());
    let entries = index.into_columns().remove(0).without_nulls().into_flat();
    let bytes = (entries.len().ilog2() as usize / 8 + 1).next_power_of_two();
    out.extend([OWN_DICTIONARY | u64::from(bytes.ilog2()), entries.len() as u64].map(u64::to_le_bytes).as_flattened());
    write_column(value_type, &entries, out);
    out.extend((codes.len() as u64).to_le_bytes());
    codes.iter().for_each(|code| out.extend_from_slice(&code.to_le_bytes()[..bytes]));
}

pub(crate) struct NativeWriter {
    encoder: Arc<BlockEncoder>,
    has_written: bool,
}

impl NativeWriter {
    pub fn new(header: &Header) -> Result<Self> {
        header.iter().try_for_each(|field| check_type(&field.data_type))?;
        Ok(Self { encoder: Arc::new(BlockEncoder(header.clone())), has_written: false })
    }
}

impl Writer for NativeWriter {
    fn encoder(&self) -> Option<Arc<dyn Encoder>> {
        Some(self.encoder.clone())
    }

    fn write(&mut self, chunk: &Chunk, out: &mut dyn Write) -> io::Result<()> {
        self.has_written = true;
        out.write_all(unpack(chunk).0)
    }

    /// A result without rows still tells its columns.
    fn finish(&mut self, _: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let mut block = Vec::new();
        if !self.has_written {
            self.encoder.append(&Chunk::default(), &mut block).map_err(io::Error::other)?;
        }
        out.write_all(&block)
    }
}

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
    let header = match (read_block(&mut Decoder::new(input, options.name))?, options.structure) {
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
        Ok(Box::new(Decoded(move || match read_block(&mut decoder)? {
            Some((header, _)) if *header != *self.header => {
                bail!(IncorrectData, "the blocks of {} differ in their columns", self.name)
            }
            block => Ok(block.map(|(_, chunk)| Chunk::new(chunk.select(&columns), chunk.rows))),
        })))
    }
}

fn read_block(decoder: &mut Decoder) -> Result<Option<(Vec<Field>, Chunk)>> {
    let read = |decoder: &mut Decoder| {
        let (count, rows) = (decoder.varint()?, decoder.varint().and_then(row_count)?);
        if count == 0 {
            bail!(IncorrectData, "a block has no columns");
        }
        let (mut header, mut columns) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let field = Field::new(decoder.text()?, decoder.data_type()?);
            let expected = if rows > 0 { prefix(&field.data_type) } else { Vec::new() };
            let column = match decoder.bytes(expected.len() as u64)? == expected {
                true => read_column(decoder, &field.data_type, rows),
                false if field.data_type.holds(&|part| matches!(part, DataType::Json(_))) => {
                    let error = error!(NotImplemented, "the JSON type can be read from Native only as text");
                    Err(error.with_hint("write it with output_format_native_write_json_as_string = 1"))
                }
                false => Err(error!(IncorrectData, "a dictionary or Variant is of an unknown version")),
            };
            columns.push(column.map_err(|error| error.context(format_args!("in column `{}`", field.name)))?);
            header.push(field);
        }
        Ok((header, Chunk::new(columns, rows)))
    };
    (!decoder.is_at_end()?).then(|| read(decoder).map_err(|error| decoder.locate(error))).transpose()
}

fn row_count(count: u64) -> Result<usize> {
    u32::try_from(count)
        .map(|count| count as usize)
        .map_err(|_| error!(TooLargeArraySize, "a block claims {count} values"))
}

fn read_numbers(decoder: &mut Decoder, primitive: Primitive, rows: usize) -> Result<Numbers> {
    decoder.bytes((rows * primitive.bytes()) as u64).map(|bytes| Numbers::from_bytes(primitive, bytes))
}

fn read_u64(decoder: &mut Decoder) -> Result<u64> {
    decoder.bytes(8).map(bytemuck::pod_read_unaligned)
}

fn read_column(decoder: &mut Decoder, data_type: &DataType, rows: usize) -> Result<Column> {
    Ok(match data_type {
        _ if rows == 0 => data_type.default_column(0).into_flat(),
        _ if is_valueless(data_type) => decoder.bytes(rows as u64).map(|_| data_type.default_column(rows))?,
        DataType::SimpleAggregateFunction(signature) => read_column(decoder, &signature.arguments[0], rows)?,
        DataType::LowCardinality(inner) => read_dictionary(decoder, inner, rows)?,
        _ if data_type.is_mixed() => {
            let mut places = vec![Vec::new(); data_type.alternatives().len()];
            for (&own, row) in decoder.bytes(rows as u64)?.iter().zip(0..) {
                alternative(data_type, own)?.inspect(|_| places[usize::from(own)].push(row));
            }
            let piece = |(held, rows): (&DataType, Vec<u32>)| {
                read_column(decoder, held, rows.len()).map(|values| (rows, mixed::tag(&values, held)))
            };
            mixed::join(
                &data_type.alternatives().iter().zip(places).map(piece).collect::<Result<Vec<_>>>()?,
                data_type,
                rows,
            )
        }
        DataType::Json(_) => {
            let (extractor, mut objects) = (Extractor::strict(data_type)?, ColumnBuilder::new(data_type));
            (0..rows).try_for_each(|_| extractor.read_text(decoder.string()?, &mut objects))?;
            objects.finish()
        }
        DataType::Wide(kind) => {
            let mut numbers = ColumnBuilder::new(data_type);
            decoder
                .bytes(32 * rows as u64)?
                .chunks(32)
                .for_each(|bytes| wide::push(kind.read_bytes(bytes), &mut numbers));
            numbers.finish()
        }
        DataType::Nullable(inner) => {
            let valid = decoder.bytes(rows as u64)?.iter().map(|&is_null| is_null == 0).collect();
            Column::nullable(read_column(decoder, inner, rows)?, valid)
        }
        DataType::Array(element) | DataType::Map(element) => {
            let ends = read_numbers(decoder, Primitive::UInt64, rows)?;
            let (ends, count) = (ends.values::<u64>(), row_count(ends.values::<u64>()[rows - 1])?);
            if !ends.is_sorted() {
                bail!(IncorrectData, "the offsets of an array do not rise");
            }
            let offsets = Vec::from_iter([0].iter().chain(ends).map(|&end| end as u32));
            Column::lists(offsets, read_column(decoder, element, count)?)
        }
        DataType::Tuple(tuple) => {
            let fields: Result<Vec<_>> = tuple.types.iter().map(|typed| read_column(decoder, typed, rows)).collect();
            Column::tuples(fields?, rows)
        }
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
    let (flags, size) = (read_u64(decoder)?, read_u64(decoder).and_then(row_count)?);
    if flags & SHARED_DICTIONARY != 0 || flags as u8 > 3 {
        bail!(IncorrectData, "a dictionary has the flags {flags:#x}, which have no place in Native");
    }
    let mut entries = read_column(decoder, data_type.value_type(), size)?;
    if data_type.is_nullable() {
        entries = Column::nullable(entries, Mask::from_fn(size, |entry| entry > 0));
    }
    let (count, primitive) = (read_u64(decoder)?, Primitive::integer(false, 1 << flags as u8));
    let codes = read_numbers(decoder, primitive, rows)?;
    let codes = with_width!(primitive, T => Vec::from_iter(codes.values::<T>().iter().map(|&code| column::Native::to_i128(code) as u32)));
    if count != rows as u64 || codes.iter().any(|&code| code as usize >= size) {
        bail!(IncorrectData, "the codes do not match their dictionary");
    }
    Ok(Column::dictionary(codes, entries))
}
