//! Table engines, by name.

use base::{Result, bail, error};
use column::Field;
use syntax::ast;

use crate::{Definition, Kind};

/// How a table keeps its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableEngine {
    /// In sorted parts.
    MergeTree,
    /// In parts too, in the order of their insertion.
    Log,
    /// In parts too, with a key that `joinGet` finds rows by.
    Join,
    /// In parts too, each row once.
    Set,
    Memory,
    /// Not at all: it reads other tables.
    Merge,
    /// Not at all: it reads and writes one other table.
    Buffer,
    Null,
}

const ENGINES: &[(&str, TableEngine)] = &[
    ("AggregatingMergeTree", TableEngine::MergeTree),
    ("Buffer", TableEngine::Buffer),
    ("CoalescingMergeTree", TableEngine::MergeTree),
    ("CollapsingMergeTree", TableEngine::MergeTree),
    // One that names a path becomes the table function `file` when it is created.
    ("File", TableEngine::Log),
    ("Join", TableEngine::Join),
    ("Log", TableEngine::Log),
    ("Memory", TableEngine::Memory),
    ("Merge", TableEngine::Merge),
    ("MergeTree", TableEngine::MergeTree),
    ("Null", TableEngine::Null),
    ("ReplacingMergeTree", TableEngine::MergeTree),
    ("Set", TableEngine::Set),
    ("StripeLog", TableEngine::Log),
    ("SummingMergeTree", TableEngine::MergeTree),
    ("TinyLog", TableEngine::Log),
    ("VersionedCollapsingMergeTree", TableEngine::MergeTree),
];

/// ClickHouse's other engines.
const NOT_BUILT: &str = "Alias Dictionary Distributed EmbeddedRocksDB Executable GraphiteMergeTree HDFS \
    Kafka KeeperMap MongoDB MySQL PostgreSQL RabbitMQ Redis TimeSeries";

impl TableEngine {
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
        matches!(self, Self::MergeTree | Self::Log | Self::Join | Self::Set)
    }

    pub fn takes_rows(self) -> bool {
        !matches!(self, Self::Merge | Self::Buffer)
    }
}

impl Definition {
    /// `None` for what has no rows of its own.
    pub fn engine(&self) -> Result<Option<TableEngine>> {
        self.storage.engine.as_ref().map(|engine| TableEngine::by_name(&engine.name)).transpose()
    }

    pub fn has_parts(&self) -> bool {
        matches!(self.engine(), Ok(Some(engine)) if engine.has_parts())
    }

    /// The columns that a Join table is looked up by, or all of a Set table's.
    pub fn lookup_key(&self) -> Result<Option<Vec<ast::Expr>>> {
        let column = |field: Field| ast::Expr::identifier(ast::Name::new(field.name));
        Ok(match (self.engine()?, self.engine_arguments()) {
            (Some(TableEngine::Set), []) => Some(self.stored_fields().into_iter().map(column).collect()),
            (Some(TableEngine::Join), [strictness, kind, keys @ ..])
                if is_word(strictness, &["ANY", "ALL", "SEMI", "ANTI"])
                    && is_word(kind, &["LEFT", "INNER", "RIGHT", "FULL"])
                    && !keys.is_empty()
                    && keys.iter().all(|key| key.as_dotted_name().is_some()) =>
            {
                Some(keys.to_vec())
            }
            (Some(TableEngine::Set), _) => bail!(NumberOfArgumentsDoesntMatch, "the engine Set takes no arguments"),
            (Some(TableEngine::Join), _) => {
                bail!(BadArguments, "the engine takes a strictness, a kind and key columns, as in Join(ANY, LEFT, id)")
            }
            _ => None,
        })
    }

    /// Whether, of the rows with one [lookup key](Self::lookup_key), only one counts.
    pub fn has_unique_keys(&self) -> bool {
        match (self.engine(), self.engine_arguments()) {
            (Ok(Some(TableEngine::Join)), [strictness, kind, ..]) => {
                !is_word(strictness, &["ALL"]) && is_word(kind, &["LEFT", "INNER"])
            }
            (engine, _) => matches!(engine, Ok(Some(TableEngine::Set))),
        }
    }

    pub fn engine_arguments(&self) -> &[ast::Expr] {
        self.storage.engine.as_ref().map_or(&[], |engine| &engine.arguments)
    }

    pub fn engine_name(&self) -> &str {
        match (&self.kind, &self.storage.engine) {
            (Kind::View(_), _) => "View",
            (Kind::Dictionary(_), _) => "Dictionary",
            (Kind::MaterializedView { .. }, _) => "MaterializedView",
            (_, Some(engine)) => &engine.name.text,
            (_, None) => "Proxy",
        }
    }
}

fn is_word(argument: &ast::Expr, words: &[&str]) -> bool {
    argument.as_name().is_some_and(|name| words.iter().any(|word| word.eq_ignore_ascii_case(&name.text)))
}
