//! The names of types.

use std::fmt::{self, Display, Formatter, Write};

use crate::literal::{write_float, write_quoted, write_with_point};
use crate::{AggregateSignature, DataType, JsonType, Mixed, Number256, Primitive, Value, int256};

/// The name that [`DataType::parse`] reads back. With `{:#}`, a named tuple has a line for each element.
impl Display for DataType {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Name { data_type: self, depth: out.alternate().then_some(0) }.fmt(out)
    }
}

struct Name<'a> {
    data_type: &'a DataType,
    /// How far a line is indented, or `None` to stay on one line.
    depth: Option<usize>,
}

impl Display for Name<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let name = |data_type| Name { data_type, depth: self.depth };
        match self.data_type {
            geometric if let Some(shape) = geometric.shape() => write!(out, "{shape:?}"),
            geometry if geometry.is_geometry() => out.write_str("Geometry"),
            DataType::Nothing | DataType::Bool | DataType::String | DataType::Date | DataType::Date32 => {
                write!(out, "{:?}", self.data_type)
            }
            DataType::Number(primitive) => write!(out, "{primitive:?}"),
            DataType::BFloat16 => out.write_str("BFloat16"),
            DataType::Number256(Number256::Int) => out.write_str("Int256"),
            DataType::Number256(Number256::UInt) => out.write_str("UInt256"),
            DataType::Decimal { precision, scale } | DataType::Number256(Number256::Decimal { precision, scale }) => {
                write!(out, "Decimal({precision}, {scale})")
            }
            DataType::FixedString(length) => write!(out, "FixedString({length})"),
            DataType::DateTime(zone) => match zone.name() {
                Some(zone) => write!(out, "DateTime({})", quoted(zone, b'\'')),
                None => out.write_str("DateTime"),
            },
            DataType::DateTime64(scale, zone) => match zone.name() {
                Some(zone) => write!(out, "DateTime64({scale}, {})", quoted(zone, b'\'')),
                None => write!(out, "DateTime64({scale})"),
            },
            DataType::Time => out.write_str("Time"),
            DataType::Time64(scale) => write!(out, "Time64({scale})"),
            DataType::Interval(unit) => write!(out, "Interval{unit:?}"),
            DataType::Uuid => out.write_str("UUID"),
            DataType::Ipv4 => out.write_str("IPv4"),
            DataType::Ipv6 => out.write_str("IPv6"),
            DataType::Enum(enumeration) => {
                let members =
                    enumeration.members.iter().map(|(name, number)| format!("{} = {number}", quoted(name, b'\'')));
                write!(out, "Enum{}({})", 8 * enumeration.primitive.bytes(), list(members))
            }
            DataType::Mixed(mixed) => match &**mixed {
                Mixed::Variant(types) => write!(out, "Variant({})", list(types.iter().map(name))),
                Mixed::Dynamic { max_types: Mixed::MAX_TYPES } => out.write_str("Dynamic"),
                Mixed::Dynamic { max_types } => write!(out, "Dynamic(max_types={max_types})"),
            },
            DataType::Json(json) => json.fmt(out),
            DataType::Nullable(inner) if inner.is_mixed() => name(inner).fmt(out),
            DataType::Nullable(inner) => write!(out, "Nullable({inner})"),
            DataType::LowCardinality(inner) => write!(out, "LowCardinality({inner})"),
            DataType::Array(element) => write!(out, "Array({})", name(element)),
            DataType::Map(entry) => write!(out, "Map({})", list(entry.fields().iter().map(name))),
            DataType::Tuple(tuple) if tuple.names.is_empty() => {
                write!(out, "Tuple({})", list(tuple.types.iter().map(name)))
            }
            DataType::Tuple(tuple) => {
                out.write_str("Tuple(")?;
                let depth = self.depth.map(|depth| depth + 1);
                for (index, (element, data_type)) in tuple.names.iter().zip(&tuple.types).enumerate() {
                    match depth {
                        Some(depth) => write!(out, "{}\n{}", if index > 0 { "," } else { "" }, "    ".repeat(depth))?,
                        None => out.write_str(if index > 0 { ", " } else { "" })?,
                    }
                    write!(out, "{} {}", identifier(element), Name { data_type, depth })?;
                }
                out.write_char(')')
            }
            DataType::SimpleAggregateFunction(signature) => write!(out, "SimpleAggregateFunction({signature})"),
            DataType::AggregateFunction(signature) => write!(out, "AggregateFunction({signature})"),
        }
    }
}

impl Display for JsonType {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let usual = Self::default();
        let mut arguments = Vec::new();
        let path = |path: &str| if path.eq_ignore_ascii_case("SKIP") { quoted(path, b'`') } else { identifier(path) };
        arguments.extend((self.max_types != usual.max_types).then(|| format!("max_dynamic_types={}", self.max_types)));
        arguments.extend((self.max_paths != usual.max_paths).then(|| format!("max_dynamic_paths={}", self.max_paths)));
        arguments.extend(self.typed.iter().map(|(typed, data_type)| format!("{} {data_type}", path(typed))));
        arguments.extend(self.skipped.iter().map(|skipped| format!("SKIP {}", path(skipped))));
        arguments.extend(self.skipped_patterns.iter().map(|pattern| format!("SKIP REGEXP {}", quoted(pattern, b'\''))));
        if arguments.is_empty() { out.write_str("JSON") } else { write!(out, "JSON({})", arguments.join(", ")) }
    }
}

impl Display for AggregateSignature {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        if !self.parameters.is_empty() {
            write!(out, "({})", list(self.parameters.iter().map(|given| parameter(&given.value, &given.data_type))))?;
        }
        self.arguments.iter().try_for_each(|argument| write!(out, ", {argument}"))
    }
}

/// A parameter of an aggregate. The type of a state has only numbers, strings and arrays of them as parameters.
pub(super) fn parameter(value: &Value, data_type: &DataType) -> String {
    let data_type = data_type.value_type();
    let mut text = Vec::new();
    let mut write_scaled = |scaled: int256::Big| {
        write_with_point(scaled.is_negative(), &scaled.unsigned_abs().to_string(), data_type.scale(), &mut text);
    };
    match value {
        Value::Null => return "NULL".into(),
        Value::Large(number) => return number.to_string(),
        Value::List(elements) => {
            let element_type = data_type.stored_element().unwrap_or(data_type);
            return format!("[{}]", list(elements.iter().map(|element| parameter(element, element_type))));
        }
        Value::Tuple(fields) => {
            let fields = fields.iter().zip(data_type.fields());
            return format!("({})", list(fields.map(|(field, field_type)| parameter(field, field_type))));
        }
        Value::Int(scaled) => write_scaled(int256::big(*scaled)),
        Value::Bytes(stored) if data_type.is_256_bit() => write_scaled(int256::decode(stored)),
        Value::Bytes(bytes) => write_quoted(bytes, b'\'', &mut text),
        Value::Float(number) => {
            match data_type {
                DataType::Number(Primitive::Float32) | DataType::BFloat16 => write_float(*number as f32, &mut text),
                _ => write_float(*number, &mut text),
            }
            // A whole float ends in a point, or it would be read back as an integer.
            if text.iter().all(|byte| matches!(byte, b'-' | b'0'..=b'9')) {
                text.push(b'.');
            }
        }
    }
    String::from_utf8_lossy(&text).into_owned()
}

fn list(items: impl Iterator<Item = impl Display>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn quoted(text: &str, quote: u8) -> String {
    let mut quoted = Vec::new();
    write_quoted(text.as_bytes(), quote, &mut quoted);
    String::from_utf8_lossy(&quoted).into_owned()
}

fn identifier(name: &str) -> String {
    let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_keyword = ["null", "distinct", "all", "table", "select", "from", "values"]
        .iter()
        .any(|word| name.eq_ignore_ascii_case(word));
    if is_word && !is_keyword { name.to_owned() } else { quoted(name, b'`') }
}
