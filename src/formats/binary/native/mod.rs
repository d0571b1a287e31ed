//! Native, in which ClickHouse servers exchange data: blocks of columns, each with its name and type.

mod read;
mod write;

use column::DataType;
pub(crate) use read::{looks_native, open};
pub(crate) use write::NativeWriter;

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

/// Such a type still takes a byte for each row.
fn is_valueless(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Nothing | DataType::Tuple(_)) && data_type.fields().is_empty()
}
