//! ClickHouse's binary form of a type, which stands before each value of a `Dynamic`.

use base::{Result, bail};
use column::binary::{write_bytes, write_varint};
use column::literal::write_quoted;
use column::time::{IntervalUnit, Zone};
use column::{DataType, JsonType, Mixed, Number256, Primitive};

use super::{Decoder, deeper};

/// The types that are just their code. `Nothing` stands for NULL.
static SIMPLE: [(u8, DataType); 25] = [
    (0x15, DataType::String),
    (0x0a, DataType::INT64),
    (0x0e, DataType::FLOAT64),
    (0x2d, DataType::Bool),
    (0x00, DataType::Nothing),
    (0x01, DataType::UINT8),
    (0x02, DataType::UINT16),
    (0x03, DataType::UINT32),
    (0x04, DataType::UINT64),
    (0x05, DataType::Number(Primitive::UInt128)),
    (0x06, DataType::Number256(Number256::UInt)),
    (0x07, DataType::Number(Primitive::Int8)),
    (0x08, DataType::Number(Primitive::Int16)),
    (0x09, DataType::Number(Primitive::Int32)),
    (0x0b, DataType::Number(Primitive::Int128)),
    (0x0c, DataType::Number256(Number256::Int)),
    (0x0d, DataType::Number(Primitive::Float32)),
    (0x0f, DataType::Date),
    (0x10, DataType::Date32),
    (0x11, DataType::DateTime(Zone::SESSION)),
    (0x1d, DataType::Uuid),
    (0x28, DataType::Ipv4),
    (0x29, DataType::Ipv6),
    (0x31, DataType::BFloat16),
    (0x32, DataType::Time),
];

const ZONED_DATE_TIME: u8 = 0x12;
const DATE_TIME_64: u8 = 0x13;
const ZONED_DATE_TIME_64: u8 = 0x14;
const FIXED_STRING: u8 = 0x16;
const ENUM_8: u8 = 0x17;
const ENUM_16: u8 = 0x18;
/// The codes of the wider decimals follow.
const DECIMAL_32: u8 = 0x19;
const DECIMAL_256: u8 = 0x1c;
const ARRAY: u8 = 0x1e;
const TUPLE: u8 = 0x1f;
const NAMED_TUPLE: u8 = 0x20;
const INTERVAL: u8 = 0x22;
const NULLABLE: u8 = 0x23;
const LOW_CARDINALITY: u8 = 0x26;
const MAP: u8 = 0x27;
const VARIANT: u8 = 0x2a;
const DYNAMIC: u8 = 0x2b;
/// Any type, by its name.
const NAMED: u8 = 0x2c;
const SIMPLE_AGGREGATE: u8 = 0x2e;
const NESTED: u8 = 0x2f;
const JSON: u8 = 0x30;
const TIME_64: u8 = 0x34;

pub(crate) fn write_type(data_type: &DataType, out: &mut Vec<u8>) {
    let write_all = |code: u8, types: &[DataType], out: &mut Vec<u8>| {
        out.push(code);
        if matches!(code, TUPLE | VARIANT) {
            write_varint(types.len() as u64, out);
        }
        types.iter().for_each(|part| write_type(part, out));
    };
    match data_type {
        _ if let Some((code, _)) = SIMPLE.iter().find(|(_, simple)| simple == data_type) => out.push(*code),
        _ if data_type.shape().is_some() || data_type.is_geometry() => write_name(data_type, out),
        DataType::DateTime(zone) => {
            out.push(ZONED_DATE_TIME);
            write_bytes(zone.name().unwrap_or_default().as_bytes(), out);
        }
        DataType::DateTime64(scale, zone) => {
            out.extend([if zone.name().is_some() { ZONED_DATE_TIME_64 } else { DATE_TIME_64 }, *scale]);
            zone.name().inspect(|name| write_bytes(name.as_bytes(), out));
        }
        DataType::Time64(scale) => out.extend([TIME_64, *scale]),
        DataType::Interval(unit) => out.extend([INTERVAL, *unit as u8]),
        DataType::FixedString(length) => {
            out.push(FIXED_STRING);
            write_varint((*length).into(), out);
        }
        &DataType::Decimal { precision, scale } | &DataType::Number256(Number256::Decimal { precision, scale }) => {
            let wider = [9, 18, 38].into_iter().filter(|&most| precision > most).count();
            out.extend([DECIMAL_32 + wider as u8, precision, scale]);
        }
        DataType::Enum(enumeration) => {
            let bytes = enumeration.primitive.bytes();
            out.push(if bytes == 1 { ENUM_8 } else { ENUM_16 });
            write_varint(enumeration.members.len() as u64, out);
            for (name, number) in &enumeration.members {
                write_bytes(name.as_bytes(), out);
                out.extend_from_slice(&number.to_le_bytes()[..bytes]);
            }
        }
        _ if let Some(&Mixed::Dynamic { max_types }) = data_type.as_mixed() => out.extend([DYNAMIC, max_types]),
        _ if data_type.is_mixed() => write_all(VARIANT, data_type.alternatives(), out),
        DataType::Nullable(inner) => write_all(NULLABLE, std::slice::from_ref(inner), out),
        DataType::LowCardinality(inner) => write_all(LOW_CARDINALITY, std::slice::from_ref(inner), out),
        DataType::Array(element) => write_all(ARRAY, std::slice::from_ref(element), out),
        DataType::Map(entry) => write_all(MAP, entry.fields(), out),
        DataType::Tuple(tuple) if tuple.names.is_empty() => write_all(TUPLE, &tuple.types, out),
        DataType::Tuple(tuple) => {
            out.push(NAMED_TUPLE);
            write_fields(tuple.names.iter().zip(&tuple.types), out);
        }
        DataType::Json(json) => write_json(json, out),
        other => write_name(other, out),
    }
}

fn write_name(data_type: &DataType, out: &mut Vec<u8>) {
    out.push(NAMED);
    write_bytes(data_type.to_string().as_bytes(), out);
}

fn write_fields<'a>(fields: impl ExactSizeIterator<Item = (&'a String, &'a DataType)>, out: &mut Vec<u8>) {
    write_varint(fields.len() as u64, out);
    for (name, data_type) in fields {
        write_bytes(name.as_bytes(), out);
        write_type(data_type, out);
    }
}

fn write_json(json: &JsonType, out: &mut Vec<u8>) {
    const VERSION: u8 = 0;
    out.extend([JSON, VERSION]);
    write_varint(json.max_paths.into(), out);
    out.push(json.max_types);
    write_fields(json.typed.iter().map(|(path, data_type)| (path, data_type)), out);
    for texts in [&json.skipped, &json.skipped_patterns] {
        write_varint(texts.len() as u64, out);
        texts.iter().for_each(|text| write_bytes(text.as_bytes(), out));
    }
}

impl Decoder<'_> {
    /// All but the simple types go by way of their name, so that the one parser of types checks them.
    pub(super) fn binary_type(&mut self) -> Result<DataType> {
        let code = self.byte()?;
        match SIMPLE.iter().find(|(own, _)| *own == code) {
            Some((_, simple)) => Ok(simple.clone()),
            None => DataType::parse(&self.type_name(code, 0)?),
        }
    }

    fn type_name(&mut self, code: u8, depth: usize) -> Result<String> {
        let depth = deeper(depth)?;
        let part = |decoder: &mut Self| decoder.byte().and_then(|code| decoder.type_name(code, depth));
        let field = |decoder: &mut Self| Ok(format!("{} {}", decoder.quoted(b'`')?, part(decoder)?));
        Ok(match code {
            _ if let Some((_, simple)) = SIMPLE.iter().find(|(own, _)| *own == code) => simple.to_string(),
            ZONED_DATE_TIME => format!("DateTime({})", self.quoted(b'\'')?),
            DATE_TIME_64 => format!("DateTime64({})", self.byte()?),
            ZONED_DATE_TIME_64 => format!("DateTime64({}, {})", self.byte()?, self.quoted(b'\'')?),
            TIME_64 => format!("Time64({})", self.byte()?),
            INTERVAL if let Some(&unit) = IntervalUnit::ALL.get(usize::from(self.byte()?)) => {
                DataType::Interval(unit).to_string()
            }
            FIXED_STRING => format!("FixedString({})", self.varint()?),
            DECIMAL_32..=DECIMAL_256 => format!("Decimal({}, {})", self.byte()?, self.byte()?),
            ENUM_8 => {
                let member = |decoder: &mut Self| Ok(format!("{} = {}", decoder.quoted(b'\'')?, decoder.byte()? as i8));
                format!("Enum8({})", self.list(member)?.join(", "))
            }
            ENUM_16 => {
                let number = |decoder: &mut Self| decoder.bytes(2).map(bytemuck::pod_read_unaligned::<i16>);
                let member = |decoder: &mut Self| Ok(format!("{} = {}", decoder.quoted(b'\'')?, number(decoder)?));
                format!("Enum16({})", self.list(member)?.join(", "))
            }
            NULLABLE => format!("Nullable({})", part(self)?),
            LOW_CARDINALITY => format!("LowCardinality({})", part(self)?),
            ARRAY => format!("Array({})", part(self)?),
            MAP => format!("Map({}, {})", part(self)?, part(self)?),
            TUPLE => format!("Tuple({})", self.list(part)?.join(", ")),
            NAMED_TUPLE => format!("Tuple({})", self.list(field)?.join(", ")),
            NESTED => format!("Nested({})", self.list(field)?.join(", ")),
            VARIANT => format!("Variant({})", self.list(part)?.join(", ")),
            DYNAMIC => format!("Dynamic(max_types = {})", self.byte()?),
            NAMED => self.text()?,
            SIMPLE_AGGREGATE if let (name, 0) = (self.text()?, self.varint()?) => {
                format!("SimpleAggregateFunction({name}, {})", self.list(part)?.join(", "))
            }
            JSON if self.byte()? == 0 => {
                let limits = format!("max_dynamic_paths = {}, max_dynamic_types = {}", self.varint()?, self.byte()?);
                let typed = self.list(field)?;
                let skipped = self.list(|decoder| Ok(format!("SKIP {}", decoder.quoted(b'`')?)))?;
                let patterns = self.list(|decoder| Ok(format!("SKIP REGEXP {}", decoder.quoted(b'\'')?)))?;
                format!("JSON({})", [vec![limits], typed, skipped, patterns].concat().join(", "))
            }
            _ => bail!(NotImplemented, "a Dynamic has a type with the code {code:#04x}, which is not implemented"),
        })
    }

    fn quoted(&mut self, quote: u8) -> Result<String> {
        let mut quoted = Vec::new();
        write_quoted(self.string()?, quote, &mut quoted);
        Ok(String::from_utf8_lossy(&quoted).into_owned())
    }
}
