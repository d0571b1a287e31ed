//! Runs statements. A [`Session`] holds what lasts from one to the next, and each kind of statement has its own
//! interpreter in `statements`, which either does its work or gives rows for `output` to deliver.

mod catalog;
mod conflicts;
mod execution;
mod input;
mod lookups;
mod names;
mod output;
mod session;
mod statements;
mod system;
#[cfg(test)]
mod tests;

pub use input::InputTable;
pub use output::Client;
pub use session::{Report, Session};
