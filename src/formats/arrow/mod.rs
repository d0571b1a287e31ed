//! Arrow arrays, through which Parquet is written and its nested columns are read.

mod from_arrow;
mod to_arrow;

pub(crate) use from_arrow::{adopt_declared, data_type, from_arrow, from_fixed_bytes, is_stored_as_given};
pub(crate) use to_arrow::{field, to_arrow};
