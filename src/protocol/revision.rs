//! The revisions of the protocol from which on each field is there.

/// The one that granula speaks.
pub const OWN: u64 = 54460;
/// Before this, LowCardinality had to be taken out of all types.
pub const OLDEST: u64 = 54405;

pub const TABLE_COLUMNS: u64 = 54410;
pub const WRITTEN_ROWS: u64 = 54420;
pub const SETTINGS_AS_TEXT: u64 = 54429;
/// Earlier clients expect other columns in a block of log lines.
pub const LOG_COLUMNS: u64 = 54433;
pub const INTERSERVER_SECRET: u64 = 54441;
pub const TRACING: u64 = 54442;
pub const FORWARDED_FOR: u64 = 54443;
pub const REFERER: u64 = 54447;
pub const DISTRIBUTED_DEPTH: u64 = 54448;
pub const START_TIME: u64 = 54449;
pub const PARALLEL_REPLICAS: u64 = 54453;
pub const SERIALIZATION_MARK: u64 = 54454;
pub const EVENTS_IN_INSERT: u64 = 54456;
pub const ADDENDUM: u64 = 54458;
pub const PARAMETERS: u64 = 54459;
pub const ELAPSED_TIME: u64 = 54460;
