//! Arrow's own formats, and its arrays, through which Parquet is written and its nested columns are read.

mod from_arrow;
mod ipc;
mod to_arrow;

pub(crate) use from_arrow::{
    adopt_declared, data_type, from_arrow, from_fixed_bytes, is_stored_as_given, number_from_bytes, within_calendar,
};
pub(crate) use ipc::{ArrowWriter, open};
pub(crate) use to_arrow::{Target, batch, schema};
