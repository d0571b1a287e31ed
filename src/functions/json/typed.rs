//! Reading JSON values into a column of any type.

use std::borrow::Cow;

use base::{Result, bail};
use column::text::{Reader, parse_float, power_of_ten};
use column::{ColumnBuilder, DataType, Value};

use super::document::{Json, Kind};

pub struct Extractor {
    data_type: DataType,
    reader: Reader,
    /// Those of the nullable value, the array's element, the map's key and value, or the tuple's fields.
    parts: Vec<Extractor>,
}

impl Extractor {
    pub fn new(data_type: &DataType) -> Result<Self> {
        let data_type = data_type.plain();
        let parts = match &data_type {
            DataType::Nullable(inner) | DataType::Array(inner) => std::slice::from_ref(&**inner),
            DataType::Map(entry) if entry.fields()[0].is_string() => entry.fields(),
            DataType::Map(_) | DataType::AggregateFunction(_) | DataType::Interval(_) => {
                bail!(IllegalTypeOfArgument, "JSON cannot be read as {data_type}")
            }
            other => other.fields(),
        };
        Ok(Self {
            parts: parts.iter().map(Self::new).collect::<Result<_>>()?,
            reader: Reader::new(&data_type),
            data_type,
        })
    }

    /// Appends a value, or the type's default if there is none that fits. Tells whether there was one.
    pub fn append(&self, json: Option<Json>, builder: &mut ColumnBuilder) -> bool {
        let rows = builder.len();
        let fits = json.is_some_and(|json| json.kind() != Kind::Null && self.read(json, builder));
        if !fits {
            builder.truncate(rows);
            self.reader.read_default(builder);
        }
        fits || json.is_some_and(|json| json.kind() == Kind::Null)
    }

    fn read(&self, json: Json, builder: &mut ColumnBuilder) -> bool {
        match builder {
            ColumnBuilder::Nullable(values, valid) => {
                valid.push(true);
                self.parts[0].read(json, values)
            }
            ColumnBuilder::Lists(elements, offsets) => {
                let has_any = match (&self.parts[..], &mut **elements) {
                    ([keys, values], ColumnBuilder::Tuples(fields, rows)) => {
                        for (key, value) in json.members() {
                            keys.append(Some(key), &mut fields[0]);
                            values.append(Some(value), &mut fields[1]);
                            *rows += 1;
                        }
                        json.kind() == Kind::Object
                    }
                    _ if json.kind() != Kind::Array => false,
                    _ => {
                        json.source().len() == 2
                            || json.values().filter(|&value| self.parts[0].append(Some(value), elements)).count() > 0
                    }
                };
                offsets.push(elements.len() as u32);
                has_any
            }
            ColumnBuilder::Tuples(fields, rows) => {
                let names = if let DataType::Tuple(tuple) = &self.data_type { &tuple.names[..] } else { &[] };
                let (mut in_order, mut has_any) = (json.values(), false);
                for (index, (part, field)) in self.parts.iter().zip(fields).enumerate() {
                    let name = names.get(index).filter(|_| json.kind() == Kind::Object);
                    has_any |=
                        part.append(name.map_or_else(|| in_order.next(), |name| json.member(name.as_bytes())), field);
                }
                *rows += 1;
                has_any
            }
            ColumnBuilder::Strings(_) => self.reader.read(&json.text(), builder),
            ColumnBuilder::Numbers(..) => self.read_number(json, builder),
        }
    }

    fn read_number(&self, json: Json, builder: &mut ColumnBuilder) -> bool {
        let text = match json.kind() {
            Kind::String => json.text(),
            Kind::Bool if self.data_type.is_number() => Cow::from(if json.source() == b"true" { b"1" } else { b"0" }),
            Kind::Number => json.source().into(),
            _ => return false,
        };
        let is_number = json.kind() == Kind::Number;
        if self.reader.read(&text, builder) {
            return true;
        }
        let number = parse_float::<f64>(&text).filter(|number| number.is_finite());
        match number {
            Some(number) if self.data_type == DataType::Bool && is_number => {
                self.reader.read(if number == 0.0 { b"0" } else { b"1" }, builder)
            }
            Some(number) if self.data_type.is_integer() => {
                self.reader.read(format!("{:.0}", number.trunc() + 0.0).as_bytes(), builder)
            }
            Some(seconds @ 0.0..1e5) if self.data_type.zone().is_some() && is_number => {
                builder.push(&Value::Float(seconds * power_of_ten(self.data_type.scale()) as f64));
                true
            }
            _ => false,
        }
    }
}
