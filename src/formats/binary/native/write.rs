//! Writing Native, with a block for each chunk.

use std::io::{self, Write};
use std::sync::Arc;

use base::{FormatSettings, Result};
use column::binary::{write_bytes, write_varint};
use column::keys::KeyIndex;
use column::{Chunk, Column, DataType, Field, Header, Lists, Mixed, bfloat16, int256};

use super::{BlockLayout, DICTIONARY_VERSION, OWN_DICTIONARY, is_valueless};
use crate::binary::{StateForm, check_type, check_values};
use crate::write::unpack;
use crate::{Encoder, Summary, Writer};

struct BlockEncoder {
    header: Header,
    layout: BlockLayout,
}

impl Encoder for BlockEncoder {
    fn append(&self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        write_block(&self.header, chunk, self.layout, out)
    }
}

/// A chunk without rows need have no columns.
pub fn write_block(header: &[Field], chunk: &Chunk, layout: BlockLayout, out: &mut Vec<u8>) -> Result<()> {
    write_varint(header.len() as u64, out);
    write_varint(chunk.rows as u64, out);
    for (position, Field { name, data_type }) in header.iter().enumerate() {
        check_type(data_type)?;
        write_bytes(name.as_bytes(), out);
        write_bytes(data_type.to_string().as_bytes(), out);
        out.extend(layout.marks_serialization.then_some(0));
        if chunk.rows > 0 {
            check_values(data_type, &chunk.columns[position])?;
            let start = out.len();
            let data = std::mem::take(out);
            let mut writer = ColumnWriter { prefix: Vec::new(), data, objects_are_text: layout.objects_are_text };
            writer.write(data_type, &chunk.columns[position]);
            *out = writer.data;
            out.splice(start..start, writer.prefix);
        }
    }
    Ok(())
}

/// A column is its [prefix](super::prefix) and then its data. Both follow the type, so one pass makes them.
pub(super) struct ColumnWriter {
    pub prefix: Vec<u8>,
    pub data: Vec<u8>,
    objects_are_text: bool,
}

impl ColumnWriter {
    /// A column without rows has no data, but still has its prefix.
    pub fn write(&mut self, data_type: &DataType, column: &Column) {
        match (data_type, data_type.as_mixed()) {
            (DataType::SimpleAggregateFunction(signature), _) => self.write(&signature.arguments[0], column),
            (DataType::LowCardinality(inner), _) => self.write_dictionary(inner, &column.flat()),
            (_, Some(&Mixed::Dynamic { max_types })) => self.write_dynamic(max_types, column),
            (_, Some(Mixed::Variant(_))) => self.write_variant(data_type, column),
            (DataType::Json(_), _) if self.objects_are_text => self.write_objects_as_text(data_type, column),
            (DataType::Json(json), _) => self.write_objects(json, column),
            _ => self.write_flat(data_type, &column.flat()),
        }
    }

    fn write_flat(&mut self, data_type: &DataType, column: &Column) {
        let out = &mut self.data;
        match (data_type, column) {
            (DataType::Number256(_), _) => {
                out.extend((0..column.len()).flat_map(|row| int256::to_bytes(int256::get(column, row))))
            }
            (_, Column::Nullable(nullable)) => {
                out.extend(nullable.valid.not().to_bytes());
                self.write(data_type.value_type(), &nullable.values);
            }
            (_, Column::Lists(lists)) => {
                self.write_offsets(lists);
                self.write(data_type.element().unwrap_or(data_type), &lists.values);
            }
            _ if is_valueless(data_type) => out.extend(std::iter::repeat_n(b'0', column.len())),
            (_, Column::Tuples(tuples)) => {
                data_type.fields().iter().zip(&*tuples.fields).for_each(|(typed, field)| self.write(typed, field));
            }
            (DataType::AggregateFunction(signature), Column::Strings(states)) => {
                let form = StateForm::of(signature, false).expect("the type has been checked");
                states.iter().for_each(|state| form.export(state, out).expect("the values have been checked"));
            }
            (DataType::FixedString(len), Column::Strings(strings)) => {
                strings
                    .iter()
                    .for_each(|text| out.extend(text.iter().chain(std::iter::repeat(&0)).take(*len as usize)));
            }
            (_, Column::Strings(strings)) => strings.iter().for_each(|text| write_bytes(text, out)),
            (DataType::Ipv6, _) => out.extend(column.values::<u128>().iter().flat_map(|address| address.to_be_bytes())),
            (DataType::BFloat16, _) => out.extend_from_slice(bfloat16::pack(column).as_numbers().buffer()),
            _ => out.extend_from_slice(column.as_numbers().buffer()),
        }
    }

    pub fn write_offsets(&mut self, lists: &Lists) {
        self.data.extend(lists.offsets[1..].iter().flat_map(|&end| u64::from(end).to_le_bytes()));
    }

    /// The entries begin with NULL, if the type has one, and then the default.
    fn write_dictionary(&mut self, data_type: &DataType, column: &Column) {
        self.prefix.extend(DICTIONARY_VERSION.to_le_bytes());
        if column.is_empty() {
            return;
        }
        let value_type = data_type.value_type();
        let mut index = KeyIndex::new(std::slice::from_ref(data_type));
        index.insert(&[data_type.default_column(1)], 1);
        if data_type.is_nullable() {
            index.insert(&[value_type.default_column(1).to_nullable()], 1);
        }
        let codes = index.insert(std::slice::from_ref(column), column.len());
        let entries = index.into_columns().remove(0).without_nulls();
        let bytes = (entries.len().ilog2() as usize / 8 + 1).next_power_of_two();
        let words = [OWN_DICTIONARY | u64::from(bytes.ilog2()), entries.len() as u64];
        self.data.extend(words.map(u64::to_le_bytes).as_flattened());
        self.write(value_type, &entries);
        self.data.extend((codes.len() as u64).to_le_bytes());
        codes.iter().for_each(|code| self.data.extend_from_slice(&code.to_le_bytes()[..bytes]));
    }
}

pub(crate) struct NativeWriter {
    encoder: Arc<BlockEncoder>,
    has_written: bool,
}

impl NativeWriter {
    pub fn new(header: &Header, settings: &FormatSettings) -> Result<Self> {
        header.iter().try_for_each(|field| check_type(&field.data_type))?;
        let objects_are_text = settings.output_format_native_write_json_as_string;
        let layout = BlockLayout { marks_serialization: false, objects_are_text };
        Ok(Self { encoder: Arc::new(BlockEncoder { header: header.clone(), layout }), has_written: false })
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
