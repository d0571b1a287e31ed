//! Types, values, columns and chunks; their binary form; and the kernels that work on them.
//!
//! A [`DataType`] says what values mean, and a [`Column`] holds them in Arrow's memory layout without
//! knowing: a `Date` is a column of `u16`, an `Enum8` one of `i8`. The [`Header`] of a stream of
//! [`Chunk`]s pairs each column with its type. Kernels that only move, compare, hash or sort values
//! therefore need no type, and are written once for each layout.

pub mod bfloat16;
pub mod binary;
mod builder;
mod chunk;
mod decimal;
mod defaults;
pub mod int256;
pub mod kernels;
pub mod keys;
mod layout;
pub mod literal;
pub mod locale;
pub mod mixed;
pub mod objects;
pub mod ordered;
mod primitive;
pub mod shredded;
pub mod simd;
pub mod testing;
pub mod time;
mod types;
mod usage;
mod value;

pub use arrow_buffer::{Buffer, ScalarBuffer};
pub use builder::ColumnBuilder;
pub use chunk::{Chunk, Field, Header, Sequence};
pub use decimal::power_of_ten;
pub use layout::{
    Column, Dictionary, Lists, Mask, MaskBuilder, Nullable, Numbers, Strings, StringsBuilder, Tuples, View,
};
pub use locale::Locale;
pub use primitive::{Native, Primitive};
pub use types::{
    AggregateSignature, DataType, Enumeration, JsonType, Mixed, Number256, Scalar, Shape, TupleType, common_type,
    general_type, parse_structure,
};
pub use usage::Usage;
pub use value::Value;
