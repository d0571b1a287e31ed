//! ClickHouse's native protocol, for the server, the client and `remote()` alike.
//!
//! ```text
//! client                          server
//! Hello                      ─▶
//!                            ◀─   Hello
//! Query, Data…, empty Data   ─▶                  the blocks are external tables
//!                            ◀─   Data           a header without rows
//! Data…, empty Data          ─▶                  only for an INSERT that takes data
//!                            ◀─   Data…, Totals, Extremes, Progress, …
//!                            ◀─   End or Exception
//! ```
//!
//! No packet tells its length, and its fields depend on the lower of the two sides' [revisions](revision). Each kind of
//! packet is read and written in one place. A [`Wire`] carries them over a [`Socket`], and a [`Connection`] is the
//! client's end.

mod block;
mod connection;
mod fields;
mod frames;
mod hello;
mod packets;
mod query;
mod reports;
pub mod revision;
mod socket;
#[cfg(test)]
mod tests;
pub mod tls;
mod wire;

pub use block::{Block, Dialect};
pub use connection::{Connection, Endpoint};
pub use frames::{FrameReader, write_frames};
pub use hello::{ClientHello, ServerHello};
pub use packets::{ClientPacket, ServerCode, ServerPacket};
pub use query::Query;
pub use reports::{ColumnDescription, Profile, ProgressReport, exception_text};
pub use socket::{Interest, Socket, Waiter};
pub use wire::Wire;
