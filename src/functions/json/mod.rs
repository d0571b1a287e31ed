//! JSON in strings. A document that is not valid counts as having nothing in it.

pub mod edit;
pub mod extract;
pub mod path;
pub mod simple;
