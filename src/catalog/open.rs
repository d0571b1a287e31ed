//! Opening a table or view for a query.

use std::sync::Arc;

use base::{Result, Settings, Span, bail};
use column::{Chunk, DataType, Field};
use mergetree::{MergeTree, ReadRules};
use planner::Relation;
use syntax::ast::{self, DefaultKind, TableSource};
use table::{ChunkTable, Table};

use crate::Compiler;
use crate::{Definition, Kind, Stored, TableEngine};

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

    fn read_rules(&self, settings: &Settings) -> Result<ReadRules> {
        if self.engine()? != Some(TableEngine::MergeTree) {
            return Ok(ReadRules::default());
        }
        let indexes = settings.force_data_skipping_indices.split(',').map(|name| name.trim().trim_matches(['`', '"']));
        let max_partitions = u64::try_from(settings.max_partitions_to_read)
            .ok()
            .or_else(|| self.number_setting("max_partitions_to_read"));
        Ok(ReadRules {
            needs_sorting_key: settings.force_primary_key,
            needs_partition_key: settings.force_index_by_date,
            needed_indexes: indexes.filter(|name| !name.is_empty()).map(String::from).collect(),
            max_partitions: max_partitions.filter(|&limit| limit > 0).map(|limit| limit as usize),
        })
    }
}

/// The virtual column by which to scale a sum over a sample, with its value where there is no SAMPLE clause.
pub(crate) fn sample_factor() -> (Field, ast::Expr) {
    (Field::new("_sample_factor", DataType::FLOAT64), ast::Expr::literal(ast::Literal::Float(1.0), Span::default()))
}

pub fn relation(compiler: &Compiler, table: &Stored, is_final: bool, settings: &Settings) -> Result<Relation> {
    let definition = &table.definition;
    let view = |query, columns| Ok(Relation::View { query, columns, hidden: Vec::new(), zone: definition.zone()? });
    match &definition.kind {
        Kind::View(query) => view(query.clone(), definition.fields.clone()),
        Kind::Dictionary(dictionary) => view(
            crate::dictionary::query(compiler, table, dictionary)?,
            crate::dictionary::visible_fields(definition, dictionary),
        ),
        Kind::MaterializedView { to: Some(target), .. } => {
            let owner = compiler.transaction.table(target)?.definition;
            let declared = definition.fields.iter();
            let columns = Vec::from_iter(declared.filter(|field| owner.position(&field.name).is_some()).cloned());
            let names = columns.iter().map(|field| ast::Expr::identifier(ast::Name::new(&field.name)));
            let mut select = ast::Select::of(names.collect(), TableSource::Table(target.clone()), Span::default());
            select.from.iter_mut().for_each(|from| from.first.is_final = is_final);
            view(select.into(), columns)
        }
        Kind::Function(function) => {
            let arguments = compiler.planner.table_function_arguments(function)?;
            let mut settings = settings.clone();
            planner::apply_settings(&mut settings, &function.settings)?;
            compiler.planner.catalog.table_function(&function.name.table.text, &arguments, is_final, &settings)
        }
        _ if let Some(tables) = crate::merge_engine::merged_tables(compiler, table)? => {
            crate::merge_engine::union(definition, &tables, is_final)
        }
        _ => {
            let mut aliases = definition.aliases()?;
            aliases.columns.extend(definition.storage.sample_by.is_some().then(sample_factor));
            let text_indexes = definition.text_indexes();
            Ok(Relation::Table { table: rows(compiler, table, is_final, settings)?, aliases, text_indexes })
        }
    }
}

fn rows(compiler: &Compiler, table: &Stored, is_final: bool, settings: &Settings) -> Result<Arc<dyn Table>> {
    let definition = &table.definition;
    if is_final && definition.family().0.is_empty() {
        bail!(IllegalFinal, "a {} table has no rows to combine, and takes no FINAL", definition.engine_name());
    }
    Ok(match definition.engine()? {
        _ if definition.has_parts() => {
            compiler.transaction.note_rows(table);
            let parts = MergeTree::open(&table.snapshot, &table.entry.parts, compiler.schema(table)?)?;
            let parts = parts.with_rules(definition.read_rules(settings)?);
            match is_final || settings.r#final || definition.has_unique_keys() {
                true => parts.into_final(!settings.do_not_merge_across_partitions_select_final),
                false => Arc::new(parts),
            }
        }
        Some(TableEngine::Memory) => {
            definition.table_of("Memory", compiler.transaction.memory_chunks(table)?, settings)
        }
        _ => definition.table_of("Null", Vec::new(), settings),
    })
}
