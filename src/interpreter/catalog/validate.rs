//! Refusing a definition before it is stored, so that every stored one can be compiled.

use base::{Result, bail, error};
use column::DataType;
use expr::{ColumnId, Expr};
use syntax::ast::{self, DefaultKind};

use super::merge_tree::codec;
use super::{Definition, Engine, Stored, key_parts};
use crate::execution::Execution;

fn holds(data_type: &DataType, test: &impl Fn(&DataType) -> bool) -> bool {
    let inner = data_type.value_type();
    test(data_type) || test(inner) || inner.element().into_iter().chain(inner.fields()).any(|part| holds(part, test))
}

impl Execution<'_> {
    pub fn validate(&self, table: &Stored) -> Result<()> {
        let definition = &table.definition;
        // What is stored must be readable again.
        Definition::parse(&table.entry.definition).map_err(|error| error.without_span())?;
        let Some(engine) = definition.engine()? else { return Ok(()) };
        self.validate_columns(definition)?;
        if engine == Engine::MergeTree {
            self.validate_keys(definition)?;
        } else {
            let ast::Storage { partition_by, primary_key, order_by, sample_by, ttl, .. } = &definition.storage;
            let has_key = partition_by.is_some() || primary_key.is_some() || order_by.is_some() || sample_by.is_some();
            let has_ttl = !ttl.is_empty() || definition.schema.columns.iter().any(|column| column.ttl.is_some());
            if has_key || has_ttl || !definition.schema.indexes.is_empty() || !definition.schema.projections.is_empty()
            {
                bail!(BadArguments, "only the MergeTree family takes keys, indexes, projections and TTL");
            }
        }
        if engine.has_parts() { self.schema(table).map(drop) } else { Ok(()) }
    }

    fn validate_columns(&self, definition: &Definition) -> Result<()> {
        if definition.ordinary().is_empty() && definition.stored().is_empty() {
            bail!(EmptyListOfColumnsPassed, "a table needs a column whose values are stored");
        }
        for (position, (field, column)) in definition.fields.iter().zip(&definition.schema.columns).enumerate() {
            let refuse = |error: base::Error| Err(error.at(column.name.span));
            if holds(&field.data_type, &|part| *part == DataType::Nothing) {
                return refuse(error!(DataTypeCannotBeUsedInTables, "a table cannot hold {}", field.data_type));
            }
            if definition.default_kind(position) == Some(DefaultKind::Alias) && !column.codecs.is_empty() {
                return refuse(error!(BadArguments, "an ALIAS column is not stored, and takes no codec"));
            }
            codec(&column.codecs)?;
        }
        let all = Vec::from_iter(0..definition.fields.len());
        let input = |&column: &usize| {
            let is_given = definition.default_kind(column).is_none();
            is_given.then(|| Expr::column(ColumnId(column as u32), definition.fields[column].data_type.clone()))
        };
        self.column_values(definition, all.iter().map(input).collect(), &all)?;
        for constraint in &definition.schema.constraints {
            self.bind(&constraint.condition, &definition.stored_fields(), &definition.aliases())?.expect_condition()?;
        }
        Ok(())
    }

    fn validate_keys(&self, definition: &Definition) -> Result<()> {
        let sorted_by = Vec::from_iter(definition.sorting_key().iter().map(|key| &key.expr));
        let primary_key = definition.storage.primary_key.iter().flat_map(key_parts);
        if let Some((_, part)) = primary_key.enumerate().find(|(index, part)| sorted_by.get(*index) != Some(part)) {
            return Err(error!(BadArguments, "the primary key must be a prefix of the sorting key").at(part.span));
        }
        let allows_nulls = definition
            .setting("allow_nullable_key")
            .is_some_and(|value| !["0", "false"].contains(&&*planner::setting_text(value)));
        for key in definition.partition_key().iter().chain(sorted_by) {
            let value = self.bind(key, &definition.stored_fields(), &definition.aliases())?;
            let error = if holds(value.data_type(), &|part| matches!(part, DataType::AggregateFunction(_))) {
                error!(DataTypeCannotBeUsedInKey, "a key cannot hold the states of an aggregate function")
            } else if value.is_volatile() {
                error!(BadArguments, "a key must depend on its row alone")
            } else if holds(value.data_type(), &DataType::is_nullable) && !allows_nulls {
                error!(IllegalColumn, "the key can be NULL").with_hint("add SETTINGS allow_nullable_key = 1")
            } else {
                continue;
            };
            return Err(error.at(key.span));
        }
        Ok(())
    }
}
