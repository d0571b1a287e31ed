//! Turning tokens into the values of a column.

use base::{Code, Error, FormatSettings, Result};
use column::{ColumnBuilder, DataType, Value, int256, power_of_ten};
use text::Reader;

use super::spell::text_of;
use super::token::{Token, children, entries, name_of};

pub(super) struct Converter {
    /// Without its Nullable.
    data_type: DataType,
    default: Value,
    /// For a value that comes as text, or that only its text can lead to this type.
    reader: Reader,
    /// For the elements of an array, the key and value of a map, or the fields of a tuple.
    parts: Vec<Converter>,
    /// An inferred type takes only values of the kinds that it was inferred from.
    is_inferred: bool,
    takes_null: bool,
}

impl Converter {
    pub fn new(whole: &DataType, is_inferred: bool, settings: &FormatSettings) -> Self {
        let data_type = whole.value_type();
        let parts = match data_type {
            DataType::Array(element) => std::slice::from_ref(&**element),
            DataType::Map(entry) => entry.fields(),
            other => other.fields(),
        };
        Self {
            data_type: data_type.clone(),
            default: whole.default_value(),
            reader: Reader::new(if data_type.is_mixed() { whole } else { data_type }),
            parts: parts.iter().map(|part| Self::new(part, is_inferred, settings)).collect(),
            is_inferred,
            takes_null: whole.is_nullable() || is_inferred || settings.input_format_null_as_default,
        }
    }

    pub fn append_default(&self, builder: &mut ColumnBuilder) {
        builder.push(&self.default);
    }

    pub fn append(&self, value: &[Token], builder: &mut ColumnBuilder) -> Result<()> {
        match (value[0], builder) {
            (Token::Null, builder) if self.takes_null => self.append_default(builder),
            (Token::Null | Token::Unsupported(_), _) => return Err(self.misfit(value)),
            (token, builder) if self.data_type.is_mixed() => {
                let is_read = match token {
                    Token::Text(text) | Token::Bytes(text) => self.reader.read_from_quotes(text, builder),
                    _ => self.reader.read(&text_of(value), builder),
                };
                return if is_read { Ok(()) } else { Err(self.misfit(value)) };
            }
            (_, ColumnBuilder::Nullable(values, valid)) => {
                valid.push(true);
                self.append(value, values)?;
            }
            (Token::Array(_), ColumnBuilder::Lists(elements, offsets))
                if matches!(self.data_type, DataType::Array(_)) =>
            {
                children(value).try_for_each(|item| self.parts[0].append(item, elements))?;
                offsets.push(elements.len() as u32);
            }
            (Token::Map(_), ColumnBuilder::Lists(pairs, offsets)) if matches!(self.data_type, DataType::Map(_)) => {
                let ColumnBuilder::Tuples(fields, len) = &mut **pairs else { unreachable!("a map is a list of pairs") };
                for (key, value) in entries(value) {
                    self.parts[0].append(key, &mut fields[0])?;
                    self.parts[1].append(value, &mut fields[1])?;
                    *len += 1;
                }
                offsets.push(*len as u32);
            }
            (Token::Array(_) | Token::Map(_), ColumnBuilder::Tuples(fields, rows)) => {
                self.append_fields(value, fields, *rows)?;
                *rows += 1;
            }
            (_, builder) => self.append_scalar(value, builder).ok_or_else(|| self.misfit(value))?,
        }
        Ok(())
    }

    fn append_fields(&self, value: &[Token], fields: &mut [ColumnBuilder], row: usize) -> Result<()> {
        let DataType::Tuple(tuple) = &self.data_type else { return Err(self.misfit(value)) };
        let is_named = !tuple.names.is_empty();
        match value[0] {
            Token::Array(len) if len == fields.len() && !(is_named && self.is_inferred) => {
                let mut parts = self.parts.iter().zip(fields).zip(children(value));
                parts.try_for_each(|((part, field), item)| part.append(item, field))
            }
            Token::Map(len) if len == fields.len() && !is_named && !self.is_inferred => {
                let mut parts = self.parts.iter().zip(fields).zip(entries(value));
                parts.try_for_each(|((part, field), (_, item))| part.append(item, field))
            }
            Token::Map(_) if is_named => {
                for (key, item) in entries(value) {
                    let name = name_of(key).map(String::from_utf8_lossy);
                    match tuple.names.iter().position(|known| Some(&**known) == name.as_deref()) {
                        Some(at) if fields[at].len() == row => self.parts[at].append(item, &mut fields[at])?,
                        None if !self.is_inferred => {}
                        _ => return Err(self.misfit(value)),
                    }
                }
                let absent = self.parts.iter().zip(fields).filter(|(_, field)| field.len() == row);
                absent.for_each(|(part, field)| part.append_default(field));
                Ok(())
            }
            _ => Err(self.misfit(value)),
        }
    }

    /// `None` if the type cannot hold the value.
    fn append_scalar(&self, value: &[Token], builder: &mut ColumnBuilder) -> Option<()> {
        let data_type = &self.data_type;
        match (value[0], data_type, &mut *builder) {
            (Token::Text(text) | Token::Bytes(text), DataType::String, ColumnBuilder::Strings(strings)) => {
                strings.push(text)
            }
            (_, DataType::String, ColumnBuilder::Strings(strings)) => strings.push(&text_of(value)),
            (Token::ObjectId(id), DataType::FixedString(12), ColumnBuilder::Strings(strings)) => strings.push(id),
            (Token::Float(float), &DataType::FLOAT64, ColumnBuilder::Numbers(_, buffer)) => buffer.push(float),
            (Token::Float32(float), &DataType::FLOAT32 | &DataType::FLOAT64, _) => {
                builder.push(&Value::Float(float.into()))
            }
            (Token::Bool(truth), DataType::Bool, _) => builder.push(&Value::Int(truth.into())),
            (Token::Uuid(uuid), DataType::Uuid, ColumnBuilder::Numbers(_, buffer)) => buffer.push(uuid),
            (Token::Int32(number), ..) => self.append_integer(number.into(), builder)?,
            (Token::Int(number), ..) => self.append_integer(number, builder)?,
            (Token::Time(ticks, scale), DataType::DateTime(_) | DataType::DateTime64(..), _) => {
                push_in_range((ticks * power_of_ten(data_type.scale())).div_euclid(power_of_ten(scale)), builder)?;
            }
            _ if self.is_inferred => return None,
            (Token::Bool(truth), ..) => self.append_integer(truth.into(), builder)?,
            // ClickHouse writes numbers beyond 64 bits as the bytes that they are stored in.
            (Token::Bytes(bytes), DataType::Ipv6, ColumnBuilder::Numbers(_, buffer)) if bytes.len() == 16 => {
                buffer.push(u128::from_be_bytes(bytes.try_into().ok()?));
            }
            (Token::Bytes(bytes), _, ColumnBuilder::Numbers(primitive, buffer))
                if primitive.bytes() == 16 && bytes.len() == 16 =>
            {
                buffer.extend_from_slice(bytes);
            }
            (Token::Bytes(bytes), DataType::Number256(kind), _) if bytes.len() == 32 => {
                int256::push(kind.read_bytes(bytes), builder)
            }
            _ => self.reader.read(&text_of(value), builder).then_some(())?,
        }
        Some(())
    }

    /// An integer is taken as the type stores it: the days of a date, or the digits of a decimal.
    fn append_integer(&self, number: i128, builder: &mut ColumnBuilder) -> Option<()> {
        match &self.data_type {
            &DataType::FLOAT64 if !self.is_inferred || number.abs() <= 1 << 53 => {
                builder.push(&Value::Float(number as f64))
            }
            DataType::Number(primitive) if !primitive.is_float() => push_in_range(number, builder)?,
            _ if self.is_inferred => return None,
            &DataType::FLOAT32 => builder.push(&Value::Float(number as f64)),
            DataType::Bool => (0..=1).contains(&number).then(|| builder.push(&Value::Int(number)))?,
            DataType::Enum(members) => {
                members.name_of(number.try_into().ok()?).map(|_| builder.push(&Value::Int(number)))?
            }
            // BSON has only signed integers.
            DataType::Ipv4 if let Ok(signed) = i32::try_from(number) => {
                builder.push(&Value::Int((signed as u32).into()))
            }
            DataType::Decimal { precision, .. } if number.abs() >= power_of_ten(*precision) => return None,
            DataType::Date32
                if !(column::time::Date::RANGE.0..=column::time::Date::RANGE.1).contains(&number.try_into().ok()?) =>
            {
                return None;
            }
            DataType::Nothing | DataType::Uuid | DataType::Ipv6 => return None,
            other if other.primitive().is_some() && !other.is_float() => push_in_range(number, builder)?,
            _ => self.reader.read(number.to_string().as_bytes(), builder).then_some(())?,
        }
        Some(())
    }

    fn misfit(&self, value: &[Token]) -> Error {
        let text = String::from_iter(String::from_utf8_lossy(&text_of(value)).chars().take(60));
        let message = format!("cannot read `{}` as {}", base::readable::harmless(&text), self.data_type);
        match self.is_inferred {
            true => Error::new(Code::CannotExtractTableStructure, message)
                .with_hint("declare its type, or raise input_format_max_rows_to_read_for_schema_inference"),
            false => Error::new(Code::IllegalColumn, message),
        }
    }
}

fn push_in_range(number: i128, builder: &mut ColumnBuilder) -> Option<()> {
    let ColumnBuilder::Numbers(primitive, buffer) = builder else { return None };
    let (least, most) = primitive.range();
    (least..=most).contains(&number).then(|| buffer.extend_from_slice(&number.to_le_bytes()[..primitive.bytes()]))
}
