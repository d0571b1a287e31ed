//! The actions on whole parts and partitions.

use base::{Result, bail, error};
use column::{DataType, Scalar};
use expr::Expr;
use expr::cast::{CastMode, cast};
use mergetree::{MergeTree, Mutation, PartInfo, TableEntry, Work};
use syntax::ast::{self, Partition, PartitionAction};

use super::Alteration;
use crate::catalog::Stored;
use crate::execution::Execution;

/// Some of a table's parts.
pub enum Selection {
    All,
    Partition(String),
    Part(String),
}

impl Selection {
    pub fn of(execution: &Execution, table: &Stored, partition: &Partition) -> Result<Self> {
        if !table.definition.has_parts() {
            bail!(NotImplemented, "a {} table has no partitions", table.definition.engine_name());
        }
        let text = |written: &ast::Expr| Ok(execution.planner().constant(written)?.to_text());
        match partition {
            Partition::All => Ok(Self::All),
            Partition::Part(name) => text(name).map(Self::Part),
            Partition::Id(id) => text(id).map(Self::Partition),
            Partition::Value(value) => {
                id_of_value(execution, table, value).map(Self::Partition).map_err(|error| error.at(value.span))
            }
        }
    }

    pub fn has(&self, part: &PartInfo) -> bool {
        match self {
            Self::All => true,
            Self::Partition(id) => part.partition.id == *id,
            Self::Part(name) => part.name() == *name,
        }
    }

    /// A partition may be empty, but a part that is named must be there.
    pub fn expect_among(&self, parts: &[PartInfo]) -> Result<()> {
        match self {
            Self::Part(name) if !parts.iter().any(|part| self.has(part)) => {
                Err(error!(NoSuchDataPart, "there is no part `{name}`").suggest(name, parts.iter().map(PartInfo::name)))
            }
            _ => Ok(()),
        }
    }

    fn take_from(&self, parts: &mut Vec<PartInfo>) -> Result<Vec<PartInfo>> {
        self.expect_among(parts).map(|()| parts.extract_if(.., |part| self.has(part)).collect())
    }
}

/// `None` for all partitions.
pub fn partition_id(execution: &Execution, table: &Stored, partition: Option<&Partition>) -> Result<Option<String>> {
    match partition.map(|partition| Selection::of(execution, table, partition)).transpose()? {
        Some(Selection::Partition(id)) => Ok(Some(id)),
        Some(Selection::Part(_)) => bail!(BadArguments, "this statement takes a partition, and not a part"),
        Some(Selection::All) | None => Ok(None),
    }
}

fn id_of_value(execution: &Execution, table: &Stored, written: &ast::Expr) -> Result<String> {
    let types =
        Vec::from_iter(execution.schema(table)?.partition_expressions().iter().map(|key| key.data_type().clone()));
    let given = execution.planner().constant(written)?;
    let values = match given.data_type {
        DataType::Tuple(tuple) => Vec::from_iter(
            given
                .value
                .elements()
                .iter()
                .zip(&tuple.types)
                .map(|(value, data_type)| Scalar::new(value.clone(), data_type.clone())),
        ),
        _ => vec![given],
    };
    if values.len() != types.len() {
        bail!(InvalidPartitionValue, "the partition key has {} parts, and this has {}", types.len(), values.len());
    }
    let column = |(value, to): (&Scalar, &DataType)| {
        if to.is_date()
            && value.value.as_int().is_some_and(|days| value.data_type.is_integer() && days > u16::MAX.into())
        {
            return Err(error!(ArgumentOutOfBound, "{value} is not a date").with_hint("write the date in quotes"));
        }
        let mode = if value.data_type.is_integer() { CastMode::Accurate } else { CastMode::Plain };
        cast(&value.to_column(1), &value.data_type, to, mode)
    };
    Ok(mergetree::Partition::of_row(&values.iter().zip(&types).map(column).collect::<Result<Vec<_>>>()?, &types, 0).id)
}

pub struct PartChange(Selection, PartitionAction);

impl PartChange {
    pub fn apply(&self, entry: &mut TableEntry) -> Result<()> {
        let Self(parts, action) = self;
        match action {
            PartitionAction::Detach => entry.detached_parts.extend(parts.take_from(&mut entry.parts)?),
            PartitionAction::Attach => {
                parts.take_from(&mut entry.detached_parts)?.into_iter().for_each(|part| _ = entry.add_part(part))
            }
            PartitionAction::DropDetached => drop(parts.take_from(&mut entry.detached_parts)?),
            _ => drop(parts.take_from(&mut entry.parts)?),
        }
        Ok(())
    }
}

impl Alteration<'_> {
    pub(super) fn change_parts(&mut self, partition: &Partition, action: &PartitionAction) -> Result<()> {
        if other_table(action).is_some() {
            bail!(NotImplemented, "an action that names another table must be the only one of its ALTER");
        }
        let (table, parts) = (self.old, Selection::of(self.execution, self.old, partition)?);
        if *action == PartitionAction::Attach {
            // The columns may have changed while the parts were away.
            let detached = Vec::from_iter(table.entry.detached_parts.iter().filter(|part| parts.has(part)).cloned());
            let outcome = MergeTree::open(&table.snapshot, &detached, self.execution.schema(table)?)?.check();
            outcome.map_err(|error| error.context("while checking that it fits the table as that is now"))?;
        }
        self.part_changes.push(PartChange(parts, action.clone()));
        Ok(())
    }
}

pub fn other_table(action: &PartitionAction) -> Option<&ast::TableName> {
    match action {
        PartitionAction::AttachFrom(name) | PartitionAction::ReplaceFrom(name) | PartitionAction::MoveTo(name) => {
            Some(name)
        }
        _ => None,
    }
}

/// Copies or moves parts between two tables that are alike, without decoding them.
pub fn transfer(execution: &Execution, table: &Stored, partition: &Partition, action: &PartitionAction) -> Result<()> {
    let Some(name) = other_table(action) else { return Ok(()) };
    let (other, is_move) = (&execution.owner_of_rows(name)?, matches!(action, PartitionAction::MoveTo(_)));
    let (source, target) = if is_move { (table, other) } else { (other, table) };
    let (parts, _) = (Selection::of(execution, source, partition)?, Selection::of(execution, target, partition)?);
    let (from, to) = (execution.schema(source)?, execution.schema(target)?);
    let values = values_by_name(source, target).map_err(|error| error.at(name.span()))?;
    let copy =
        Mutation { from, to, affected: Expr::truth(true), kept: Expr::truth(true), values, written_before: u64::MAX };
    let (catalog, is_temporary) = (&execution.session.catalog, target.key.is_temporary());
    let (staging, work) = (catalog.writable(is_temporary).stage()?, Work::new(&execution.options));
    let chosen = parts.take_from(&mut source.entry.parts.clone())?;
    let copies =
        chosen.iter().filter_map(|part| copy.rewrite(&source.snapshot, part, staging.clone(), &work).transpose());
    let copies = copies.collect::<Result<Vec<_>>>()?;
    catalog.commit(is_temporary, |commit| {
        if is_move && parts.take_from(&mut commit.standing_table(source.entry.id, &copy.from)?.parts)? != chosen {
            bail!(Aborted, "another process changed the partition while it was being moved");
        } else if matches!(action, PartitionAction::ReplaceFrom(_)) {
            parts.take_from(&mut commit.standing_table(target.entry.id, &copy.to)?.parts)?;
        }
        commit.add_parts(target.entry.id, &copy.to, copies)
    })
}

fn values_by_name(source: &Stored, target: &Stored) -> Result<Vec<Expr>> {
    let (from, to) = (source.definition.stored_fields(), target.definition.stored_fields());
    let keys = |Stored { definition, .. }: &Stored| {
        let version = Some(definition.family())
            .filter(|family| family.0 == "VersionedCollapsing")
            .map(|family| family.1.to_vec());
        (definition.partition_key().to_vec(), definition.sorting_key().to_vec(), version)
    };
    if keys(source) != keys(target) || source.key.is_temporary() != target.key.is_temporary() {
        bail!(
            BadArguments,
            "`{}` and `{}` must have the same keys, and both be temporary or neither",
            source.key,
            target.key
        );
    }
    let value = |field: &column::Field| {
        Some(Expr::column(
            expr::ColumnId(from.iter().position(|known| known == field)? as u32),
            field.data_type.clone(),
        ))
    };
    let values = to.iter().map(value).collect::<Option<Vec<_>>>().filter(|_| from.len() == to.len());
    values.ok_or_else(|| error!(IncompatibleColumns, "`{}` and `{}` have different columns", source.key, target.key))
}
