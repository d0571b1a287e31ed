//! The actions that change rows: UPDATE, DELETE, clearing and materializing a column, and TTL.

use base::{Result, bail, error};
use column::Scalar;
use expr::{ColumnId, Expr};
use mergetree::Mutation;
use syntax::ast::{self, DefaultKind, Name, Partition, TtlAction};

use super::columns::Role;
use super::{Alteration, Selection};
use crate::catalog::{Engine, Stored};
use crate::execution::Execution;

/// What removes the rows and values that have outlived their TTL, if the table has one.
pub fn expiry(execution: &Execution, table: &Stored, partition: Option<&Partition>) -> Result<Option<Mutation>> {
    if !table.definition.has_ttl() {
        return Ok(None);
    }
    let mut alteration = Alteration::new(execution, table);
    alteration.expire(partition)?;
    alteration.mutation(table).map(Some)
}

impl Alteration<'_> {
    /// A condition that holds of the rows of a partition that meet a filter.
    pub(super) fn rows_where(&self, partition: Option<&Partition>, filter: Option<&ast::Expr>) -> Result<Expr> {
        if !self.definition.engine()?.is_some_and(Engine::takes_rows) {
            bail!(NotImplemented, "the rows of a {} cannot be changed", self.definition.engine_name());
        }
        let is_named = |column: &str, name: String| {
            let span = Default::default();
            ast::Expr::call(
                "equals",
                vec![ast::Expr::identifier(Name::new(column)), ast::Expr::string(name, span)],
                span,
            )
        };
        let within = match partition.map(|partition| Selection::of(self.execution, self.old, partition)).transpose()? {
            Some(Selection::Partition(id)) => Some(is_named("_partition_id", id)),
            Some(Selection::Part(name)) => Some(is_named("_part", name)),
            Some(Selection::All) | None => None,
        };
        let condition = |written: &ast::Expr| {
            let condition = self.bind(written)?;
            condition.expect_condition().map(|()| condition).map_err(|error| error.at(written.span))
        };
        Ok(Expr::and(within.iter().chain(filter).map(condition).collect::<Result<Vec<_>>>()?))
    }

    pub(super) fn delete(&mut self, rows: Expr) -> Result<()> {
        // A row for which the condition is NULL stays.
        let stays = Expr::conditional(vec![(rows.clone(), Expr::truth(false))], Expr::truth(true))?;
        self.kept = Expr::and([self.kept.clone(), stays]);
        self.affected.push(rows);
        Ok(())
    }

    /// Gives columns other values in some rows, all at once. MATERIALIZED columns that read them follow.
    fn assign(&mut self, rows: Expr, assignments: Vec<(usize, Expr)>) -> Result<()> {
        let (stored, fields) = (self.definition.stored(), self.definition.fields.clone());
        let is_derived = |column: usize| {
            self.definition.default_kind(column) == Some(DefaultKind::Materialized)
                && assignments.iter().all(|given| given.0 != column)
        };
        let derived = Vec::from_iter(stored.iter().copied().filter(|&column| is_derived(column)));
        let itself = |column: usize| {
            (stored.binary_search(&column).is_ok() && !is_derived(column))
                .then(|| Expr::column(ColumnId(column as u32), fields[column].data_type.clone()))
        };
        let formulas = self.execution.column_values(&self.definition, &itself, &derived)?;
        stored.iter().zip(self.values()?).for_each(|(&column, value)| self.columns[column].value = Some(value));

        let assigned = Vec::from_iter(assignments.iter().map(|assignment| assignment.0));
        for (column, value) in assignments {
            self.set(column, &rows, value)?;
        }
        for (column, formula) in derived.into_iter().zip(formulas) {
            if formula.columns().iter().any(|id| assigned.contains(&id.index())) {
                let value = formula.replace(&mut |part| self.columns.get(part.as_column()?.index())?.value.clone());
                self.set(column, &rows, value)?;
            }
        }
        self.affected.push(rows);
        Ok(())
    }

    fn set(&mut self, column: usize, rows: &Expr, value: Expr) -> Result<()> {
        let field = &self.definition.fields[column];
        let Some(old) = self.columns[column].value.clone() else {
            bail!(CannotUpdateColumn, "the column `{}` is not stored", field.name)
        };
        if self.role(column)? > Role::Control {
            bail!(CannotUpdateColumn, "the column `{}` is part of a key, and its values cannot change", field.name);
        }
        let value = Expr::conditional(vec![(rows.clone(), value.cast(&field.data_type)?)], old)?;
        self.columns[column].value = Some(value.cast(&field.data_type)?);
        Ok(())
    }

    pub(super) fn update(
        &mut self,
        assignments: &[ast::Assignment],
        partition: Option<&Partition>,
        filter: &ast::Expr,
    ) -> Result<()> {
        let mut values = Vec::<(usize, Expr)>::new();
        for ast::Assignment { column: name, value } in assignments {
            let Some(column) = self.find(name, false)? else { continue };
            if values.iter().any(|earlier| earlier.0 == column) {
                return Err(error!(BadArguments, "the column `{}` is given two values", name.text).at(name.span));
            } else if self.definition.default_kind(column) == Some(DefaultKind::Materialized) {
                return Err(error!(CannotUpdateColumn, "the column `{}` is MATERIALIZED", name.text).at(name.span));
            }
            values.push((column, self.bind(value)?));
        }
        self.assign(self.rows_where(partition, Some(filter))?, values)?;
        let (rules, columns) = (&self.definition.storage.ttl, &self.definition.schema.columns);
        let times = rules.iter().map(|rule| &rule.expires).chain(columns.iter().flat_map(|column| &column.ttl));
        let is_assigned = |name: &Name| assignments.iter().any(|assignment| assignment.column == *name);
        let changes_ttl = times.flat_map(ast::Expr::descendants).filter_map(ast::Expr::as_name).any(is_assigned);
        if changes_ttl { self.expire(partition) } else { Ok(()) }
    }

    pub(super) fn clear_column(&mut self, name: &Name, if_exists: bool, partition: Option<&Partition>) -> Result<()> {
        let columns = self.columns_named(&name.text);
        if columns.is_empty() {
            return self.find(name, if_exists).map(drop);
        }
        let defaults = self.defaults_of(&columns)?;
        self.assign(self.rows_where(partition, None)?, columns.into_iter().zip(defaults).collect())
    }

    /// A MATERIALIZED column is computed anew. One with a DEFAULT keeps its values, which every part then stores.
    pub(super) fn materialize_column(
        &mut self,
        name: &Name,
        if_exists: bool,
        partition: Option<&Partition>,
    ) -> Result<()> {
        let Some(column) = self.find(name, if_exists)? else { return Ok(()) };
        let values = match self.definition.default_kind(column) {
            Some(DefaultKind::Materialized) => vec![(column, self.default_of(column)?)],
            Some(DefaultKind::Default) => Vec::new(),
            _ => return Err(error!(BadArguments, "the column `{}` has no default to store", name.text).at(name.span)),
        };
        self.assign(self.rows_where(partition, None)?, values)
    }

    pub(super) fn expire(&mut self, partition: Option<&Partition>) -> Result<()> {
        if !self.definition.has_ttl() {
            bail!(IncorrectQuery, "the table `{}` has no TTL", self.old.key);
        }
        for rule in self.definition.storage.ttl.clone().iter().filter(|rule| rule.action == TtlAction::Delete) {
            self.delete(Expr::and([self.rows_where(partition, rule.filter.as_ref())?, self.is_past(&rule.expires)?]))?;
        }
        for (position, column) in self.definition.stored().into_iter().enumerate() {
            if let Some(expires) = self.definition.schema.columns[column].ttl.clone() {
                let default = self.default_of(column)?;
                let is_left = self.values()?.swap_remove(position).is_same_as(default.clone()).negated();
                let rows = Expr::and([self.rows_where(partition, None)?, self.is_past(&expires)?, is_left]);
                self.assign(rows, vec![(column, default)])?;
            }
        }
        Ok(())
    }

    /// The time zero stands for never.
    fn is_past(&self, time: &ast::Expr) -> Result<Expr> {
        let now = ast::Expr::call("now", Vec::new(), time.span);
        let (is_past, time) =
            (self.bind(&ast::Expr::call("lessOrEquals", vec![time.clone(), now], time.span))?, self.bind(time)?);
        let zero = Scalar::new(time.data_type().value_type().default_value(), time.data_type().clone());
        Ok(Expr::and([is_past, time.is_same_as(zero.into()).negated()]))
    }
}
