//! ClickHouse's data types.

mod common;
mod dynamic;
mod name;
mod parse;
mod scalar;
mod shape;

use std::sync::Arc;

pub use common::{common_type, general_type};
pub use dynamic::{JsonType, Mixed};
pub use parse::parse_structure;
pub use scalar::Scalar;
pub use shape::Shape;

use crate::Primitive;
use crate::time::{IntervalUnit, Zone};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DataType {
    /// Has no values: `NULL` is a `Nullable(Nothing)`, and `[]` an `Array(Nothing)`.
    Nothing,
    Bool,
    Number(Primitive),
    /// A float with 8 significant bits, as `f32`; see [`crate::bfloat16`].
    BFloat16,
    /// An integer, divided by ten to the power of `scale`.
    Decimal {
        precision: u8,
        scale: u8,
    },
    /// A number of 256 bits. [`DataType::is_number`] is false of it, so that only code that knows its layout accepts
    /// it.
    Number256(Number256),
    String,
    FixedString(u32),
    /// Days since 1970, as `u16`.
    Date,
    /// Days since 1970, as `i32`.
    Date32,
    /// Unix time, as `u32`.
    DateTime(Zone),
    /// Unix time with this many decimal places, as `i64`.
    DateTime64(u8, Zone),
    /// A time of day or a duration in seconds, as `i32`.
    Time,
    /// The same with this many decimal places, as `i64`.
    Time64(u8),
    Interval(IntervalUnit),
    /// A `u128` whose low half holds the first 16 digits, which is how ClickHouse orders them.
    Uuid,
    Ipv4,
    Ipv6,
    Enum(Arc<Enumeration>),
    Nullable(Arc<DataType>),
    Array(Arc<DataType>),
    Tuple(Arc<TupleType>),
    /// Holds the type of an entry, a tuple of key and value, since a map is stored as an array of those.
    Map(Arc<DataType>),
    /// The values of a `Variant` or `Dynamic` that are not NULL; see [`crate::mixed`].
    Mixed(Arc<Mixed>),
    Json(Arc<JsonType>),
    /// Only a name: any column may arrive as a dictionary.
    LowCardinality(Arc<DataType>),
    /// A value of the function's argument type, which a merge folds with that function.
    SimpleAggregateFunction(Arc<AggregateSignature>),
    /// The unfinished state of an aggregate function, stored as a string.
    AggregateFunction(Arc<AggregateSignature>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TupleType {
    pub types: Vec<DataType>,
    /// One for each element, or none at all.
    pub names: Vec<String>,
    /// The geometric type that this pair is a point of.
    point_of: Option<Shape>,
}

impl TupleType {
    fn new(types: Vec<DataType>, names: Vec<String>) -> Arc<Self> {
        Arc::new(Self { types, names, point_of: None })
    }

    /// The name of an element, or else its number from 1.
    pub fn element_name(&self, index: usize) -> String {
        self.names.get(index).cloned().unwrap_or_else(|| (index + 1).to_string())
    }

    /// A tuple with the same names, if any, and as many other types.
    pub fn with_types(&self, types: impl IntoIterator<Item = DataType>) -> DataType {
        DataType::Tuple(Self::new(types.into_iter().collect(), self.names.clone()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enumeration {
    /// `Int8` or `Int16`.
    pub primitive: Primitive,
    /// Sorted by number.
    pub members: Vec<(String, i16)>,
}

impl Enumeration {
    pub fn name_of(&self, number: i16) -> Option<&str> {
        let index = self.members.binary_search_by_key(&number, |member| member.1).ok()?;
        Some(&self.members[index].0)
    }

    pub fn number_of(&self, name: &[u8]) -> Option<i16> {
        self.members.iter().find(|member| member.0.as_bytes() == name).map(|member| member.1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AggregateSignature {
    pub name: String,
    pub parameters: Vec<Scalar>,
    pub arguments: Vec<DataType>,
}

/// The kinds of number that have 256 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number256 {
    Int,
    UInt,
    /// Of more than 38 digits.
    Decimal {
        precision: u8,
        scale: u8,
    },
}

impl DataType {
    pub const UINT8: Self = Self::Number(Primitive::UInt8);
    pub const UINT16: Self = Self::Number(Primitive::UInt16);
    pub const UINT32: Self = Self::Number(Primitive::UInt32);
    pub const UINT64: Self = Self::Number(Primitive::UInt64);
    pub const INT8: Self = Self::Number(Primitive::Int8);
    pub const INT16: Self = Self::Number(Primitive::Int16);
    pub const INT32: Self = Self::Number(Primitive::Int32);
    pub const INT64: Self = Self::Number(Primitive::Int64);
    pub const FLOAT32: Self = Self::Number(Primitive::Float32);
    pub const FLOAT64: Self = Self::Number(Primitive::Float64);

    pub fn array(element: Self) -> Self {
        Self::Array(Arc::new(element.on_its_own()))
    }

    pub fn tuple(types: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(TupleType::new(types.into_iter().collect(), Vec::new()))
    }

    pub fn named_tuple(elements: impl IntoIterator<Item = (String, Self)>) -> Self {
        let (names, types) = elements.into_iter().unzip();
        Self::Tuple(TupleType::new(types, names))
    }

    pub fn map(key: Self, value: Self) -> Self {
        Self::Map(Arc::new(Self::named_tuple([("keys".to_owned(), key), ("values".to_owned(), value)])))
    }

    /// The widest decimal that is stored in `bytes` bytes.
    pub fn decimal_of_width(bytes: usize, scale: u8) -> Self {
        let precision = match bytes {
            ..=4 => 9,
            5..=8 => 18,
            _ => 38,
        };
        Self::Decimal { precision, scale }
    }

    /// This type with NULL among its values, if it can hold one.
    pub fn nullable(&self) -> Self {
        match self {
            Self::LowCardinality(inner) => inner.nullable().low_cardinality(),
            _ if self.can_be_nullable() => Self::Nullable(Arc::new(self.clone())),
            _ => self.clone(),
        }
    }

    pub fn can_be_nullable(&self) -> bool {
        !matches!(self.unwrapped(), Self::Nullable(_) | Self::Array(_) | Self::Map(_) | Self::AggregateFunction(_))
    }

    /// This type under the name `LowCardinality`, if it may bear it.
    pub fn low_cardinality(&self) -> Self {
        let value = self.value_type();
        let allowed = value.is_string()
            || value.is_integer()
            || value.is_float()
            || matches!(value, Self::Number256(Number256::Int | Number256::UInt) | Self::Interval(_))
            || matches!(value, Self::Date | Self::Date32 | Self::DateTime(_) | Self::Uuid | Self::Ipv4 | Self::Ipv6);
        if allowed { Self::LowCardinality(Arc::new(self.unwrapped().clone())) } else { self.clone() }
    }

    /// Looks through the wrappers that are only names.
    pub fn unwrapped(&self) -> &Self {
        match self {
            Self::LowCardinality(inner) => inner,
            Self::SimpleAggregateFunction(signature) => signature.arguments[0].unwrapped(),
            _ => self,
        }
    }

    /// Drops the wrappers that are only names, at every depth.
    pub fn plain(&self) -> Self {
        match self.unwrapped() {
            geometric if let Some(shape) = geometric.shape() => shape.data_type(),
            Self::Nullable(inner) => Self::Nullable(Arc::new(inner.plain())),
            Self::Array(element) => Self::array(element.plain()),
            Self::Map(entry) => Self::Map(Arc::new(entry.plain())),
            Self::Tuple(tuple) => tuple.with_types(tuple.types.iter().map(Self::plain)),
            simple => simple.clone(),
        }
    }

    /// The type of the values that are not NULL.
    pub fn value_type(&self) -> &Self {
        match self.unwrapped() {
            Self::Nullable(inner) => inner.unwrapped(),
            other => other,
        }
    }

    pub fn is_nullable(&self) -> bool {
        matches!(self.unwrapped(), Self::Nullable(_))
    }

    /// Whether it is a simple type without NULL and NaN, so that `=` holds between any value and itself.
    pub fn equals_itself(&self) -> bool {
        let simple = self.unwrapped();
        simple.is_string() || simple.primitive().is_some_and(|primitive| !primitive.is_float())
    }

    /// Whether this is the type of `NULL` or of the elements of `[]`.
    pub fn is_nothing(&self) -> bool {
        *self.value_type() == Self::Nothing
    }

    /// True of `Bool` too, which is a `UInt8` by another name.
    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Bool) || matches!(self, Self::Number(primitive) if !primitive.is_float())
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::BFloat16 | Self::Number(Primitive::Float32 | Primitive::Float64))
    }

    pub fn is_decimal(&self) -> bool {
        matches!(self, Self::Decimal { .. })
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Bool | Self::Number(_) | Self::BFloat16 | Self::Decimal { .. })
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Self::String | Self::FixedString(_))
    }

    pub fn is_date(&self) -> bool {
        matches!(self, Self::Date | Self::Date32)
    }

    pub fn is_date_or_time(&self) -> bool {
        self.is_date() || self.zone().is_some()
    }

    /// Whether this is a `Time` or `Time64`, which have no date.
    pub fn is_clock(&self) -> bool {
        matches!(self, Self::Time | Self::Time64(_))
    }

    pub fn zone(&self) -> Option<Zone> {
        if let Self::DateTime(zone) | Self::DateTime64(_, zone) = self { Some(*zone) } else { None }
    }

    /// The decimal places of a `Decimal`, `DateTime64` or `Time64`, and 0 for any other type.
    pub fn scale(&self) -> u8 {
        match self {
            Self::Decimal { scale, .. }
            | Self::Number256(Number256::Decimal { scale, .. })
            | Self::DateTime64(scale, _)
            | Self::Time64(scale) => *scale,
            _ => 0,
        }
    }

    /// The type of an array's elements or of a map's entries.
    pub fn element(&self) -> Option<&Self> {
        if let Self::Array(element) | Self::Map(element) = self { Some(element) } else { None }
    }

    /// The types of a tuple's elements; none for any other type.
    pub fn fields(&self) -> &[Self] {
        if let Self::Tuple(tuple) = self { &tuple.types } else { &[] }
    }

    /// The bytes that ClickHouse has for a value with a [primitive](Self::primitive).
    pub fn width(&self) -> Option<usize> {
        if *self.unwrapped() == Self::BFloat16 { Some(2) } else { self.primitive().map(Primitive::bytes) }
    }

    /// What a value of fixed width is stored as.
    pub fn primitive(&self) -> Option<Primitive> {
        Some(match self.unwrapped() {
            Self::Number(primitive) => *primitive,
            Self::BFloat16 => Primitive::Float32,
            Self::Nothing | Self::Bool => Primitive::UInt8,
            Self::Date => Primitive::UInt16,
            Self::Date32 | Self::Time | Self::Decimal { precision: ..=9, .. } => Primitive::Int32,
            Self::DateTime(_) | Self::Ipv4 => Primitive::UInt32,
            Self::DateTime64(..) | Self::Time64(_) | Self::Interval(_) | Self::Decimal { precision: ..=18, .. } => {
                Primitive::Int64
            }
            Self::Decimal { .. } => Primitive::Int128,
            Self::Uuid | Self::Ipv6 => Primitive::UInt128,
            Self::Enum(enumeration) => enumeration.primitive,
            _ => return None,
        })
    }
}
