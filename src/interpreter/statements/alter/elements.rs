//! The actions on the rest of a definition: indexes, constraints, projections, keys, TTL, settings and queries.

use base::{Result, bail, error};
use catalog::{Definition, Kind, inline, key_parts, table_settings};
use expr::Expr;
use syntax::ast::{self, AlterAction, Element, Name, Position, StatisticsVerb};

use super::{Alteration, Selection};
use crate::statements::create::{expect_columns, expect_source};

impl Alteration<'_> {
    pub(super) fn change_element(&mut self, action: &AlterAction) -> Result<()> {
        match action.clone() {
            AlterAction::AddIndex { index, if_not_exists, position }
                if self.is_new(Element::Index, &index.name, if_not_exists)? =>
            {
                let place = match position {
                    None => self.definition.schema.indexes.len(),
                    Some(Position::First) => 0,
                    Some(Position::After(name)) => {
                        self.element(Element::Index, &name, false)?.map_or(0, |index| index + 1)
                    }
                };
                self.definition.schema.indexes.insert(place, *index);
            }
            AlterAction::AddConstraint { constraint, if_not_exists }
                if self.is_new(Element::Constraint, &constraint.name, if_not_exists)? =>
            {
                self.definition.schema.constraints.push(constraint);
            }
            AlterAction::AddProjection { projection, if_not_exists }
                if self.is_new(Element::Projection, &projection.name, if_not_exists)? =>
            {
                self.definition.schema.projections.push(projection);
            }
            AlterAction::Drop { element, name, if_exists }
                if let Some(index) = self.element(element, &name, if_exists)? =>
            {
                match element {
                    Element::Index => drop(self.definition.schema.indexes.remove(index)),
                    Element::Constraint => drop(self.definition.schema.constraints.remove(index)),
                    _ => drop(self.definition.schema.projections.remove(index)),
                }
            }
            AlterAction::Materialize { element, name, if_exists, partition } => {
                let exists = self.element(element, &name, if_exists)?.is_some();
                if exists && element != Element::Constraint {
                    self.affected.push(self.rows_where(partition.as_ref(), None)?);
                }
            }
            AlterAction::RewriteParts(partition) => self.affected.push(self.rows_where(partition.as_ref(), None)?),
            AlterAction::Clear { element, name, if_exists, partition } => {
                let exists = self.element(element, &name, if_exists)?.is_some();
                if exists && element == Element::Projection {
                    let parts = Selection::of(self.execution, self.old, &partition.unwrap_or(ast::Partition::All))?;
                    self.cleared_projections.push((name.text, parts));
                }
            }
            AlterAction::Statistics { verb, is_optional, columns, kinds } => {
                columns.iter().try_for_each(|name| self.change_statistics(verb, name, is_optional, &kinds))?
            }
            AlterAction::ModifyOrderBy(keys) => self.modify_order_by(keys)?,
            AlterAction::ModifySampleBy(key) => self.definition.storage.sample_by = key,
            AlterAction::ModifyTtl(rules) => {
                self.definition.storage.ttl = rules;
                self.apply_new_ttl()?;
            }
            AlterAction::ModifySettings(changes) => {
                let engine = self.definition.storage.engine.as_ref().map_or("", |engine| &engine.name.text);
                table_settings::validate(engine, &changes)?;
                let settings = &mut self.definition.storage.settings;
                settings.retain(|old| changes.iter().all(|change| change.name != old.name));
                settings.extend(changes.into_iter().filter(|change| change.value.is_some()));
            }
            AlterAction::ModifyComment(comment) => {
                self.definition.comment = Some(comment).filter(|text| !text.is_empty())
            }
            AlterAction::ModifyQuery(query) => self.modify_query(query)?,
            // IF EXISTS or IF NOT EXISTS has left nothing to do.
            _ => {}
        }
        Ok(())
    }

    fn element(&self, element: Element, name: &Name, if_exists: bool) -> Result<Option<usize>> {
        let schema = &self.definition.schema;
        let found = match element {
            Element::Index => schema.indexes.iter().position(|index| index.name == *name),
            Element::Constraint => schema.constraints.iter().position(|constraint| constraint.name == *name),
            Element::Projection => schema.projections.iter().position(|projection| projection.name == *name),
            Element::Column => self.definition.position(&name.text),
        };
        match found {
            None if !if_exists => {
                Err(error!(BadArguments, "the table has no {} `{}`", noun(element), name.text).at(name.span))
            }
            found => Ok(found),
        }
    }

    /// Statistics are only a part of the definition. The optimizer has estimates of its own for every column.
    fn change_statistics(
        &mut self,
        verb: StatisticsVerb,
        name: &Name,
        is_optional: bool,
        kinds: &[ast::Method],
    ) -> Result<()> {
        let Some(column) = self.element(Element::Column, name, is_optional && verb != StatisticsVerb::Add)? else {
            return Ok(());
        };
        let declared = &mut self.definition.schema.columns[column].statistics;
        match verb {
            StatisticsVerb::Add if !declared.is_empty() && is_optional => {}
            StatisticsVerb::Add if !declared.is_empty() => {
                return Err(error!(IllegalColumn, "the column `{}` has statistics already", name.text).at(name.span));
            }
            StatisticsVerb::Add | StatisticsVerb::Modify | StatisticsVerb::Drop => *declared = kinds.to_vec(),
            StatisticsVerb::Clear | StatisticsVerb::Materialize => {}
        }
        Ok(())
    }

    fn is_new(&self, element: Element, name: &Name, if_not_exists: bool) -> Result<bool> {
        match self.element(element, name, true)? {
            Some(_) if !if_not_exists => {
                Err(error!(IllegalColumn, "the {} `{}` is there already", noun(element), name.text).at(name.span))
            }
            found => Ok(found.is_none()),
        }
    }

    /// Rows must stay in order, so the key can only lose its end, and gain columns that are the same in all rows.
    fn modify_order_by(&mut self, keys: Vec<ast::OrderKey>) -> Result<()> {
        let mut old = self.definition.sorting_key().iter().peekable();
        for key in keys.iter().filter(|key| old.next_if_eq(key).is_none()) {
            if self.bind(&key.expr)?.as_constant().is_none() {
                let error = error!(
                    BadArguments,
                    "a sorting key can only gain columns that the same ALTER adds, without defaults"
                );
                return Err(error.at(key.expr.span));
            }
        }
        let storage = &mut self.definition.storage;
        let old = Vec::from_iter(storage.order_by.replace(keys).into_iter().flatten().map(|key| key.expr));
        let primary_key = storage.primary_key.get_or_insert_with(|| ast::Expr::call("tuple", old, Default::default()));
        if let [only] = key_parts(primary_key) {
            *primary_key = only.clone();
        }
        self.changes_keys = true;
        self.affected.push(Expr::truth(true));
        Ok(())
    }

    fn modify_query(&mut self, mut new: ast::Query) -> Result<()> {
        let Kind::MaterializedView { query, to } = &mut self.definition.kind else {
            bail!(NotImplemented, "`{}` is not a materialized view", self.old.key)
        };
        inline::inline_functions_of_query(&self.execution.compiler(), &mut new)?;
        self.execution.compiler().qualifier(false).query(&mut new)?;
        if self.definition.refresh.is_none() {
            expect_source(&new)?;
        }
        let header = self.execution.without_reads().planner().plan(&new)?.header().clone();
        *query = new;
        if to.is_some() {
            self.definition.schema.columns = Definition::columns_like(&header);
            self.definition.fields = header.to_vec();
            self.columns = header.iter().map(|_| self.new_state()).collect();
        } else {
            expect_columns(self.execution, &self.old.key, &self.definition, &header)?;
        }
        Ok(())
    }
}

fn noun(element: Element) -> String {
    format!("{element:?}").to_lowercase()
}
