//! TTL with GROUP BY, by which OPTIMIZE puts one row in the place of each group of expired ones.
//!
//! Each partition that has expired rows is read by a query, written anew, and swapped in by one commit.

use base::{Result, Settings, bail};
use mergetree::{PartInfo, Work, write_parts};
use syntax::{ast, backquote, quote_string};

use super::insert::completed;
use crate::catalog::{Snapshots, Stored};
use crate::execution::Execution;

/// `partition` is an id, or `None` for all.
pub fn apply(execution: &Execution, table: &Stored, partition: Option<&str>) -> Result<()> {
    for (rule, keys, assignments) in table.definition.rollups() {
        // Each rule sees what the one before has left, and no setting of the session may hide a row from it.
        let (settings, options) = (Settings::default(), Work::new(&execution.options).options().clone());
        let execution = &Execution { snapshots: &Snapshots::default(), settings, options, ..execution.clone() };
        let Some(now) = execution.find(&table.key)?.filter(|now| now.entry.definition == table.entry.definition) else {
            bail!(Aborted, "another process dropped or changed `{}` while this statement ran", table.key)
        };
        let rollup = Rollup { execution, table: &now, rule, keys, assignments };
        for parts in now.entry.parts.chunk_by(|left, right| left.partition.id == right.partition.id) {
            if partition.is_none_or(|id| id == parts[0].partition.id) {
                rollup.rewrite(parts).map_err(|error| error.without_span().context("in the table's TTL"))?;
            }
        }
    }
    Ok(())
}

struct Rollup<'a> {
    execution: &'a Execution<'a>,
    table: &'a Stored,
    rule: &'a ast::TtlRule,
    keys: &'a [ast::Expr],
    assignments: &'a [ast::Assignment],
}

impl Rollup<'_> {
    fn rewrite(&self, parts: &[PartInfo]) -> Result<()> {
        let Self { execution, table, .. } = self;
        let plan = |sql: String| execution.planner().plan(&syntax::parse_query(&sql)?);
        let now = execution.planner().constant(&ast::Expr::call("now", Vec::new(), Default::default()))?;
        let (expires, filter) = (&self.rule.expires, self.rule.filter.as_ref().map_or("1".into(), ToString::to_string));
        let now = now.value.as_int().unwrap_or(0);
        let is_expired =
            format!("ifNull(({expires}) <= toDateTime({now}) AND toInt64({expires}) != 0 AND ({filter}), 0)");
        let rows =
            format!("FROM {} WHERE _partition_id = {}", table.key.table_name(), quote_string(&parts[0].partition.id));
        if plan(format!("SELECT 1 {rows} AND {is_expired} LIMIT 1"))?.collect(1, &execution.options)?.is_empty() {
            return Ok(());
        }

        let (mut kept, mut rolled_up) = (Vec::new(), Vec::new());
        for field in table.definition.stored_fields() {
            let (name, given) =
                (backquote(&field.name), self.assignments.iter().find(|given| given.column.text == field.name));
            let value = given.map_or(format!("any({name})"), |given| given.value.to_string());
            rolled_up.push(format!("_CAST({value}, {})", quote_string(field.data_type.to_string())));
            kept.push(name);
        }
        let (kept, rolled_up) = (kept.join(", "), rolled_up.join(", "));
        let keys = Vec::from_iter(self.keys.iter().map(ToString::to_string)).join(", ");
        let sql = format!(
            "SELECT {kept} {rows} AND NOT {is_expired} UNION ALL SELECT {rolled_up} {rows} AND {is_expired} GROUP BY {keys}"
        );
        let places = Vec::from_iter(table.definition.stored().into_iter().map(Some));
        let rows = completed(execution, &table.definition, &places, plan(sql)?.into_pipe()?, false)?;

        let (schema, directory) =
            (execution.schema(table)?, execution.session.catalog.writable(table.key.is_temporary()));
        let written = write_parts(directory.stage()?, &schema, rows, &execution.settings, &execution.options)?;
        directory.commit(|commit| {
            let standing = &mut commit.standing_table(table.entry.id, &schema)?.parts;
            if Vec::from_iter(standing.extract_if(.., |part| part.partition.id == parts[0].partition.id)) != parts {
                bail!(Aborted, "another process changed the partition while its rows were being rolled up");
            }
            commit.add_parts(table.entry.id, &schema, written)
        })
    }
}
