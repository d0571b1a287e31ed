//! Compiling a definition into what the MergeTree engine must know.

use std::sync::Arc;

use base::{Result, Settings, error};
use column::kernels::SortOrder;
use expr::Expr;
use mergetree::{Codec, Schema, StoredColumn};
use syntax::ast::{self, DefaultKind};

use super::{Definition, Stored};
use crate::execution::Execution;

/// These only hint at what the values are like, which the writer finds out for itself.
const HINTING_CODECS: [&str; 9] = ["NONE", "Default", "Delta", "DoubleDelta", "Gorilla", "FPC", "T64", "GCD", "ALP"];

/// The parts of a key that may be a tuple.
pub fn key_parts(key: &ast::Expr) -> &[ast::Expr] {
    key.arguments_of("tuple").unwrap_or(std::slice::from_ref(key))
}

impl Definition {
    pub fn partition_key(&self) -> &[ast::Expr] {
        self.storage.partition_by.as_ref().map_or(&[], key_parts)
    }

    pub fn sorting_key(&self) -> &[ast::OrderKey] {
        self.storage.order_by.as_deref().unwrap_or_default()
    }

    pub fn setting(&self, name: &str) -> Option<&ast::Expr> {
        self.storage.settings.iter().rfind(|setting| setting.name.text == name)?.value.as_ref()
    }
}

impl Execution<'_> {
    pub fn schema(&self, table: &Stored) -> Result<Arc<Schema>> {
        // Stored keys must mean the same in every session.
        Execution { settings: Settings::default(), ..self.clone() }.compile(table).map(Arc::new)
    }

    fn compile(&self, Stored { definition, entry, .. }: &Stored) -> Result<Schema> {
        let column = |position: usize| {
            Ok(StoredColumn {
                id: entry.column_ids[position],
                field: definition.fields[position].clone(),
                codec: codec(&definition.schema.columns[position].codecs)?,
                is_hidden: definition.default_kind(position) == Some(DefaultKind::Materialized),
            })
        };
        let columns = definition.stored().into_iter().map(column).collect::<Result<_>>()?;
        let sorted_by = definition.sorting_key().iter().map(|key| &key.expr);
        let mut keys =
            self.keys(definition, &Vec::from_iter(definition.partition_key().iter().chain(sorted_by).cloned()))?;
        let orders = definition
            .sorting_key()
            .iter()
            .map(|key| SortOrder { descending: key.descending, nulls_first: key.descending });
        let sorting_key = Vec::from_iter(keys.split_off(definition.partition_key().len()).into_iter().zip(orders));
        Ok(Schema::new(entry.definition.clone(), columns, &keys, &sorting_key, granularity(definition)?))
    }

    fn keys(&self, definition: &Definition, keys: &[ast::Expr]) -> Result<Vec<Expr>> {
        self.planner().expressions(keys, &definition.stored_fields(), &definition.aliases())
    }
}

fn granularity(definition: &Definition) -> Result<usize> {
    let Some(value) = definition.setting("index_granularity") else { return Ok(8192) };
    let rows = planner::setting_text(value).parse().ok().filter(|&rows| rows > 0);
    rows.ok_or_else(|| error!(BadArguments, "`index_granularity` takes a positive number of rows").at(value.span))
}

pub fn codec(codecs: &[ast::Method]) -> Result<Codec> {
    let mut chosen = Codec::None;
    for ast::Method { name: ast::Name { text: name, span }, arguments } in codecs {
        let number = |argument: &ast::Expr| match argument.as_literal() {
            Some(&ast::Literal::Integer(number @ 0..=32)) => Ok(number as i32),
            Some(ast::Literal::String(_)) if name == "T64" => Ok(0),
            _ => Err(error!(IllegalCodecParameter, "the codec {name} takes a small whole number").at(argument.span)),
        };
        let level = arguments.iter().map(number).collect::<Result<Vec<_>>>()?.first().copied();
        match name.to_ascii_uppercase().as_str() {
            "LZ4" | "LZ4HC" => chosen = Codec::Lz4,
            "ZSTD" if level > Some(22) => {
                return Err(error!(IllegalCodecParameter, "ZSTD has levels up to 22").at(*span));
            }
            "ZSTD" => chosen = Codec::Zstd(level.unwrap_or(1)),
            _ if HINTING_CODECS.iter().any(|known| known.eq_ignore_ascii_case(name)) => {}
            _ => {
                let known = HINTING_CODECS.into_iter().chain(["LZ4", "LZ4HC", "ZSTD"]);
                return Err(error!(UnknownCodec, "unknown codec `{name}`").at(*span).suggest(name, known));
            }
        }
    }
    Ok(chosen)
}
