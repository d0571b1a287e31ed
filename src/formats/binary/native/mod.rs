//! Native, in which ClickHouse servers exchange data: blocks of columns, each with its name and type.

mod prefix;
mod read;
mod read_dynamic;
mod write;
mod write_dynamic;

use column::DataType;
pub use read::read_block;
pub(crate) use read::{looks_native, open};
pub(crate) use write::NativeWriter;
pub use write::write_block;

/// What differs between the blocks of a file and those of a connection. The default is a file's.
#[derive(Clone, Copy, Default)]
pub struct BlockLayout {
    /// Whether a byte after each type tells if the column is serialized in a special way, such as sparsely.
    pub marks_serialization: bool,
    /// Whether JSON is written as text. A reader finds that out by itself.
    pub objects_are_text: bool,
}

/// A column begins with this for each LowCardinality within it.
const DICTIONARY_VERSION: u64 = 1;
/// And with this for each Variant, to say that every row has its discriminator.
const PLAIN_DISCRIMINATORS: u64 = 0;
/// The name under which a `Dynamic` sorts the variant that has the values of all types that it does not list.
const SHARED_VARIANT: &str = "SharedVariant";
/// The flags of a dictionary that serves one block. Their low byte is the logarithm of the size of a code.
const OWN_DICTIONARY: u64 = 0b11 << 9;
const SHARED_DICTIONARY: u64 = 1 << 8;

/// The word that a column of `Dynamic` or JSON begins with.
mod version {
    /// These two are what ClickHouse writes to files.
    pub const DYNAMIC_WITH_LIMIT: u64 = 1;
    pub const OBJECTS_WITH_LIMIT: u64 = 0;
    pub const OBJECTS_AS_TEXT: u64 = 1;
    pub const WITHOUT_LIMIT: u64 = 2;
    /// Every type and path is listed, and none is shared.
    pub const FLATTENED: u64 = 3;
}

/// Such a type still takes a byte for each row.
fn is_valueless(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Nothing | DataType::Tuple(_)) && data_type.fields().is_empty()
}
