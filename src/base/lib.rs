//! What every other crate needs: the error type with ClickHouse's codes, settings, the memory budget, and
//! cancellation.

pub mod access;
mod allocator;
mod cancel;
mod code;
mod error;
pub mod memory;
pub mod mixing;
pub mod re2;
pub mod readable;
pub mod settings;
pub mod tag_groups;
pub mod watch;

pub use access::Access;
pub use allocator::Allocator;
pub use cancel::Cancellation;
pub use code::Code;
pub use error::{Error, Result, Span};
pub use settings::{FormatSettings, Settings};

/// The release of ClickHouse whose SQL granula runs. Clients compare it to learn what they may use.
pub const CLICKHOUSE_VERSION: [u64; 3] = [26, 11, 1];

pub fn host_name() -> String {
    sysinfo::System::host_name().unwrap_or_else(|_| "localhost".into())
}
