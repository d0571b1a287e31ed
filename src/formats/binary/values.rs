//! Reading one value as RowBinary has it. Native has its rarer `Dynamic` values and JSON paths in the same form.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use base::{Result, bail};
use column::{ColumnBuilder, DataType, JsonType, Value, bfloat16, int256, mixed};
use text::json::{Extractor, Members};

use super::{DYNAMIC, Decoder, alternative, check_held_type, deeper};

/// The most elements in one array, and the most if they take no bytes.
const MAX_ELEMENTS: u64 = 1 << 30;
const MAX_EMPTY_ELEMENTS: u64 = 1 << 10;

/// False for a tuple that holds nothing but empty tuples.
pub(super) fn takes_bytes(data_type: &DataType) -> bool {
    !matches!(data_type.unwrapped(), DataType::Tuple(tuple) if !tuple.types.iter().any(takes_bytes))
}

#[derive(Default)]
pub(super) struct ValueReader {
    /// `input_format_binary_read_json_as_string`.
    objects_are_text: bool,
    /// For the JSON types that have come so far.
    extractors: HashMap<DataType, Extractor>,
    /// How many `Dynamic` values are around the current one.
    depth: usize,
}

impl ValueReader {
    pub fn new(objects_are_text: bool) -> Self {
        Self { objects_are_text, ..Self::default() }
    }

    pub fn read(&mut self, decoder: &mut Decoder, data_type: &DataType, builder: &mut ColumnBuilder) -> Result<()> {
        let data_type = data_type.value_type();
        match builder {
            ColumnBuilder::Nullable(values, valid) if data_type.is_mixed() => {
                let ColumnBuilder::Strings(tagged) = &mut **values else { unreachable!("tagged values are strings") };
                valid.push(tagged.push_with(|out| self.read_tagged(decoder, data_type, out))?);
            }
            ColumnBuilder::Lists(..) if let DataType::Json(json) = data_type => {
                self.read_object(decoder, data_type, json, builder)?
            }
            ColumnBuilder::Numbers(_, buffer) if matches!(data_type, DataType::Ipv6) => {
                buffer.push(bytemuck::pod_read_unaligned::<u128>(decoder.bytes(16)?).swap_bytes());
            }
            ColumnBuilder::Numbers(_, buffer) if matches!(data_type, DataType::BFloat16) => {
                buffer.push(bfloat16::from_bits(bytemuck::pod_read_unaligned(decoder.bytes(2)?)));
            }
            ColumnBuilder::Numbers(primitive, buffer) => {
                buffer.extend_from_slice(decoder.bytes(primitive.bytes() as u64)?)
            }
            ColumnBuilder::Strings(strings) => match data_type {
                DataType::FixedString(len) => strings.push(decoder.bytes((*len).into())?),
                DataType::AggregateFunction(signature) => strings.push_with(|out| decoder.state(signature, out))?,
                DataType::Number256(kind) => {
                    let number = kind.read_bytes(decoder.bytes(32)?);
                    strings.push_with(|out| int256::encode(number, out));
                }
                _ => strings.push(decoder.string()?),
            },
            ColumnBuilder::Nullable(values, valid) => {
                let is_valid = decoder.byte()? == 0;
                valid.push(is_valid);
                if is_valid { self.read(decoder, data_type, values)? } else { values.push(&Value::Null) }
            }
            ColumnBuilder::Lists(elements, offsets) => {
                let count = decoder.varint()?;
                let element = data_type.element().unwrap_or(data_type);
                // A false count of elements that take no bytes would never run into the end of the input.
                if count > MAX_ELEMENTS || count > MAX_EMPTY_ELEMENTS && !takes_bytes(element) {
                    bail!(TooLargeArraySize, "an array claims to have {count} elements");
                }
                (0..count).try_for_each(|_| self.read(decoder, element, elements))?;
                offsets.push(elements.len() as u32);
            }
            ColumnBuilder::Tuples(fields, rows) => {
                let mut fields = data_type.fields().iter().zip(fields);
                fields.try_for_each(|(typed, field)| self.read(decoder, typed, field))?;
                *rows += 1;
            }
        }
        Ok(())
    }

    /// Appends the tagged form of a value of any type, and tells whether it is not NULL.
    pub fn read_tagged(&mut self, decoder: &mut Decoder, data_type: &DataType, out: &mut Vec<u8>) -> Result<bool> {
        let held = match data_type.alternatives() {
            [_, ..] => alternative(data_type, decoder.byte()?)?.cloned(),
            [] if data_type.is_mixed() => Some(decoder.binary_type()?).filter(|held| *held != DataType::Nothing),
            [] if data_type.is_nullable() && decoder.byte()? != 0 => None,
            [] => Some(mixed::held_type(data_type)),
        };
        let Some(held) = held else { return Ok(false) };
        check_held_type(&held)?;
        mixed::write_tag(&mixed::held_type(&held), out);
        if *held.unwrapped() == DataType::String {
            out.extend_from_slice(decoder.string()?);
            return Ok(true);
        }
        let mut value = ColumnBuilder::new(&held);
        self.depth = deeper(self.depth)?;
        self.read(decoder, &held, &mut value)?;
        self.depth -= 1;
        mixed::write_built(value, out);
        Ok(true)
    }

    fn read_object(
        &mut self,
        decoder: &mut Decoder,
        data_type: &DataType,
        json: &JsonType,
        builder: &mut ColumnBuilder,
    ) -> Result<()> {
        if self.objects_are_text {
            return self.extractor(data_type)?.read_text(decoder.string()?, builder);
        }
        let mut members = Members::default();
        for _ in 0..decoder.varint()? {
            let path = decoder.string()?.to_vec();
            let path_type = json.declared(&path).unwrap_or(&DYNAMIC);
            members.add(&path, |out| self.read_tagged(decoder, path_type, out).map(drop))?;
        }
        self.extractor(data_type)?.push_members(members, builder)
    }

    fn extractor(&mut self, json: &DataType) -> Result<&Extractor> {
        Ok(match self.extractors.entry(json.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Extractor::strict(json)?),
        })
    }
}
