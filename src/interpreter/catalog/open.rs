//! Opening a table or view for a query.

use std::sync::Arc;

use base::{Result, Settings, bail};
use column::Chunk;
use mergetree::MergeTree;
use planner::{Catalog as _, Relation};
use storage::{ChunkTable, Table};
use syntax::ast::{self, DefaultKind, TableSource};

use super::{Definition, Engine, Kind, Stored};
use crate::execution::Execution;

impl Definition {
    /// A table that has this definition and these rows.
    pub fn table_of(&self, engine: &'static str, chunks: Vec<Chunk>, settings: &Settings) -> Arc<dyn Table> {
        let is_hidden = |column| {
            self.default_kind(column) == Some(DefaultKind::Materialized)
                && !settings.asterisk_include_materialized_columns
        };
        let hidden = self.stored().into_iter().map(is_hidden).collect();
        Arc::new(ChunkTable::new(engine, self.stored_fields().into(), chunks).hiding(hidden))
    }
}

impl Execution<'_> {
    pub fn open(&self, table: &Stored, is_final: bool, settings: &Settings) -> Result<Relation> {
        let definition = &table.definition;
        let query = match &definition.kind {
            Kind::View(query) => query.clone(),
            Kind::MaterializedView { to: Some(target), .. } => {
                let (owner, view) = (self.table(target)?.definition, definition.fields.iter());
                let columns = Vec::from_iter(view.filter(|field| owner.position(&field.name).is_some()).cloned());
                let names = columns.iter().map(|field| ast::Expr::identifier(ast::Name::new(&field.name)));
                let mut select =
                    ast::Select::of(names.collect(), TableSource::Table(target.clone()), Default::default());
                select.from.iter_mut().for_each(|from| from.first.is_final = is_final);
                return Ok(Relation::View { query: select.into(), columns });
            }
            Kind::Function(function) => {
                let arguments = self.planner().table_function_arguments(function)?;
                let mut settings = settings.clone();
                planner::apply_settings(&mut settings, &function.settings)?;
                return Ok(self.table_function(&function.name.table.text, &arguments, &settings)?.into());
            }
            _ => {
                return Ok(Relation::Table {
                    table: self.rows(table, is_final, settings)?,
                    aliases: definition.aliases(),
                });
            }
        };
        Ok(Relation::View { query, columns: definition.fields.clone() })
    }

    fn rows(&self, table: &Stored, is_final: bool, settings: &Settings) -> Result<Arc<dyn Table>> {
        let definition = &table.definition;
        if is_final && definition.family().0.is_empty() {
            bail!(IllegalFinal, "a {} table has no rows to combine, and takes no FINAL", definition.engine_name());
        }
        Ok(match definition.engine()? {
            Some(Engine::MergeTree | Engine::Log) => {
                let parts = MergeTree::open(&table.snapshot, &table.entry.parts, self.schema(table)?)?;
                match is_final || settings.r#final {
                    true => parts.into_final(!settings.do_not_merge_across_partitions_select_final),
                    false => Arc::new(parts),
                }
            }
            Some(Engine::Memory) => definition.table_of("Memory", self.session.catalog.memory.chunks(table)?, settings),
            Some(Engine::Null) | None => definition.table_of("Null", Vec::new(), settings),
        })
    }
}
