//! Table engines, by name.

use base::{Result, error};
use syntax::ast;

use super::{Definition, Kind};

/// How a table keeps its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// In sorted parts.
    MergeTree,
    /// In parts too, in the order of their insertion.
    Log,
    Memory,
    Null,
}

const ENGINES: &[(&str, Engine)] = &[
    ("AggregatingMergeTree", Engine::MergeTree),
    ("CoalescingMergeTree", Engine::MergeTree),
    ("CollapsingMergeTree", Engine::MergeTree),
    // One that names a path becomes the table function `file` when it is created.
    ("File", Engine::Log),
    ("Log", Engine::Log),
    ("Memory", Engine::Memory),
    ("MergeTree", Engine::MergeTree),
    ("Null", Engine::Null),
    ("ReplacingMergeTree", Engine::MergeTree),
    ("StripeLog", Engine::Log),
    ("SummingMergeTree", Engine::MergeTree),
    ("TinyLog", Engine::Log),
    ("VersionedCollapsingMergeTree", Engine::MergeTree),
];

/// ClickHouse's other engines.
const NOT_BUILT: &str = "Alias Buffer Distributed EmbeddedRocksDB Executable GraphiteMergeTree HDFS Kafka KeeperMap \
    MongoDB MySQL PostgreSQL RabbitMQ Redis S3 SQLite TimeSeries URL";

impl Engine {
    pub fn names() -> impl Iterator<Item = &'static str> {
        ENGINES.iter().map(|engine| engine.0)
    }

    pub fn by_name(ast::Name { text, span }: &ast::Name) -> Result<Self> {
        let unknown = || match text.starts_with("Replicated") || NOT_BUILT.split(' ').any(|name| name == text) {
            true => error!(NotImplemented, "the engine {text} is not implemented"),
            false => error!(UnknownStorage, "unknown engine `{text}`").suggest(text, Self::names()),
        };
        ENGINES.iter().find(|engine| engine.0 == text).map(|engine| engine.1).ok_or_else(|| unknown().at(*span))
    }

    pub fn has_parts(self) -> bool {
        matches!(self, Self::MergeTree | Self::Log)
    }

    pub fn is_in_memory(self) -> bool {
        self == Self::Memory
    }
}

impl Definition {
    /// `None` for what has no rows of its own.
    pub fn engine(&self) -> Result<Option<Engine>> {
        self.storage.engine.as_ref().map(|engine| Engine::by_name(&engine.name)).transpose()
    }

    pub fn has_parts(&self) -> bool {
        matches!(self.engine(), Ok(Some(engine)) if engine.has_parts())
    }

    pub fn engine_name(&self) -> &str {
        match (&self.kind, &self.storage.engine) {
            (Kind::View(_), _) => "View",
            (Kind::MaterializedView { .. }, _) => "MaterializedView",
            (_, Some(engine)) => &engine.name.text,
            (_, None) => "Proxy",
        }
    }
}
