//! The actions that change rows: UPDATE, DELETE, clearing and materializing a column, and TTL.

use base::{Result, bail, error};
use catalog::{Definition, Stored, TableEngine, nested_name, validate};

use expr::{ColumnId, Expr, Kernel};
use mergetree::Mutation;
use syntax::ast::{self, DefaultKind, Name, Partition, TtlAction};

use super::columns::Role;
use super::{Alteration, Selection};
use crate::execution::Execution;

/// What a TTL removes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expired {
    Rows,
    /// Only the parts in which all rows have expired.
    Parts,
}

impl Expired {
    pub fn by_settings(definition: &Definition) -> Self {
        if definition.is_set("ttl_only_drop_parts") { Self::Parts } else { Self::Rows }
    }
}

/// What removes the rows and values that have outlived their TTL, if the table has one.
pub fn expiry(
    execution: &Execution,
    table: &Stored,
    partition: Option<&Partition>,
    expired: Expired,
) -> Result<Option<Mutation>> {
    if !table.definition.has_ttl() {
        return Ok(None);
    }
    let mut alteration = Alteration::new(execution, table);
    alteration.expire(partition, expired)?;
    alteration.mutation(table).map(Some)
}

impl Alteration<'_> {
    /// A condition that holds of the rows of a partition that meet a filter.
    pub(super) fn rows_where(&self, partition: Option<&Partition>, filter: Option<&ast::Expr>) -> Result<Expr> {
        if !self.definition.engine()?.is_some_and(TableEngine::takes_rows) {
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
        self.kept = Expr::and([self.kept.clone(), is_not_among(rows.clone())?]);
        self.affected.push(rows);
        Ok(())
    }

    /// Gives columns other values in some rows, all at once. MATERIALIZED columns that read them follow, unless
    /// they also read an EPHEMERAL one, whose values are gone.
    fn assign(&mut self, rows: Expr, assignments: Vec<(usize, Expr)>) -> Result<()> {
        let stored = self.definition.stored();
        let fields = self.definition.fields.clone();
        let is_derived = |column: usize| {
            self.definition.default_kind(column) == Some(DefaultKind::Materialized)
                && assignments.iter().all(|given| given.0 != column)
                && self.definition.ephemeral_input(column).is_none()
        };
        let derived = Vec::from_iter(stored.iter().copied().filter(|&column| is_derived(column)));
        let itself = |column: usize| {
            (stored.binary_search(&column).is_ok() && !is_derived(column))
                .then(|| Expr::column(ColumnId(column as u32), fields[column].data_type.clone()))
        };
        let formulas = self.execution.compiler().column_values(&self.definition, &itself, &derived)?;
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
        assigned.into_iter().for_each(|column| self.keep_length_of_siblings(column));
        self.affected.push(rows);
        Ok(())
    }

    /// Makes the statement fail if an array of a Nested column comes to differ in length from the others.
    fn keep_length_of_siblings(&mut self, column: usize) {
        let fields = &self.definition.fields;
        let Some(nested) = nested_name(&fields[column]).filter(|_| self.definition.has_parts()) else { return };
        let siblings =
            (0..fields.len()).filter(|&other| other != column && nested_name(&fields[other]) == Some(nested));
        let arrays =
            Vec::from_iter([column].into_iter().chain(siblings).filter_map(|array| self.columns[array].value.clone()));
        let nested = nested.to_owned();
        let kernel = Kernel::new(fields[column].data_type.clone(), move |args| {
            args.aligned_elements(0).map_err(|error| error.context(format!("in the Nested column `{nested}`")))?;
            Ok(args.column(0).clone())
        });
        self.columns[column].value = Some(kernel.call("checkNestedSizes", arrays));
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
        self.columns[column].has_own_values = false;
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
        let rows = self.rows_where(partition, Some(filter))?;
        self.updated.push(rows.clone());
        self.assign(rows, values)?;
        let times = self.definition.ttl_times();
        let is_assigned = |name: &Name| assignments.iter().any(|assignment| assignment.column == *name);
        let changes_ttl = times.flat_map(ast::Expr::descendants).filter_map(ast::Expr::as_name).any(is_assigned);
        if changes_ttl { self.expire(partition, Expired::by_settings(&self.definition)) } else { Ok(()) }
    }

    pub(super) fn clear_column(&mut self, name: &Name, if_exists: bool, partition: Option<&Partition>) -> Result<()> {
        let stored = self.definition.stored();
        let columns =
            Vec::from_iter(self.columns_named(&name.text).into_iter().filter(|column| stored.contains(column)));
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
            Some(DefaultKind::Materialized) if let Some(input) = self.definition.ephemeral_input(column) => {
                let error = error!(
                    BadArguments,
                    "`{}` is made from the EPHEMERAL column `{input}`, whose values are gone", name.text
                );
                return Err(error.at(name.span));
            }
            Some(DefaultKind::Materialized) => vec![(column, self.default_of(column)?)],
            Some(DefaultKind::Default) => Vec::new(),
            Some(DefaultKind::Alias | DefaultKind::Ephemeral) => return Ok(()),
            None => {
                return Err(error!(BadArguments, "the column `{}` has no default to store", name.text).at(name.span));
            }
        };
        self.assign(self.rows_where(partition, None)?, values)
    }

    pub(super) fn apply_new_ttl(&mut self) -> Result<()> {
        if !(self.execution.settings.materialize_ttl_after_modify && self.definition.has_ttl()) {
            return Ok(());
        }
        validate::table(&self.execution.compiler(), &self.altered())?;
        self.materialize_ttl(None)
    }

    pub(super) fn materialize_ttl(&mut self, partition: Option<&Partition>) -> Result<()> {
        if !self.definition.has_ttl() {
            bail!(IncorrectQuery, "the table `{}` has no TTL", self.old.key);
        }
        // No time of expiry is stored, so there is none to calculate anew.
        if self.definition.is_set("materialize_ttl_recalculate_only") {
            return Ok(());
        }
        self.expire(partition, Expired::by_settings(&self.definition))
    }

    fn expire(&mut self, partition: Option<&Partition>, expired: Expired) -> Result<()> {
        let within = self.rows_where(partition, None)?;
        let _zone = self.definition.zone()?.pin();
        let mut rules = Vec::new();
        for rule in self.definition.storage.ttl.iter().filter(|rule| rule.action == TtlAction::Delete) {
            rules.push(Expr::and([self.rows_where(None, rule.filter.as_ref())?, self.has_expired(&rule.expires)?]));
        }
        let rows = Expr::and([within.clone(), Expr::or(rules)]);
        match expired {
            Expired::Rows => self.delete(rows)?,
            Expired::Parts => self.keeps_part = is_not_among(rows)?,
        }
        for (position, column) in self.definition.stored().into_iter().enumerate() {
            if let Some(expires) = self.definition.schema.columns[column].ttl.clone() {
                let default = self.default_of(column)?;
                let is_left = self.values()?.swap_remove(position).is_same_as(default.clone()).negated();
                let rows = Expr::and([within.clone(), self.has_expired(&expires)?, is_left]);
                self.assign(rows, vec![(column, default)])?;
            }
        }
        Ok(())
    }

    fn has_expired(&self, time: &ast::Expr) -> Result<Expr> {
        // It is bound over plain columns first, so that the arithmetic of an UPDATE is not taken for the TTL's own.
        let time = self.execution.compiler().bind_over(&self.definition, std::slice::from_ref(time))?.remove(0);
        let values = self.values()?;
        Ok(self
            .execution
            .compiler()
            .has_expired(&time)?
            .replace(&mut |part| values.get(part.as_column()?.index()).cloned()))
    }
}

/// True also of a row for which the condition is NULL.
fn is_not_among(rows: Expr) -> Result<Expr> {
    Expr::conditional(vec![(rows, Expr::truth(false))], Expr::truth(true))
}
