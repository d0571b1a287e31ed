//! Runs statements, any number at once: each [`Session`] runs one at a time, on the thread that calls it.
//!
//! `run` takes a statement from its text to its end. Each kind of statement has its own interpreter in `statements`,
//! which either does its work or gives rows for `output` to deliver. `resolve` answers the planner's questions about
//! names, from the catalog, the files of `input` and the tables of `system`. A session that is connected to a server has
//! `forward` send its statements there.

mod conflicts;
mod execution;
mod forward;
mod input;
mod lookups;
mod output;
mod refresher;
mod request;
mod resolve;
mod run;
mod schedule;
mod session;
mod statement_settings;
mod statements;
mod system;
#[cfg(test)]
mod tests;

pub use input::{InputTable, Upload, Wanted};
pub use output::Client;
pub use refresher::{Refresher, SESSION_STACK_BYTES};
pub use request::{ExternalTable, Request};
pub use run::Report;
pub use session::{Ports, Session};
pub use sources::{hide_secrets, hide_secrets_at};
pub use statements::{DESCRIBE_COLUMNS, SUMMARIZE_COLUMNS};
pub use system::all_functions;
