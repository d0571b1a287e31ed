//! URLs, network addresses and markup.

pub mod addresses;
pub mod markup;
pub mod parameters;
pub mod urls;
