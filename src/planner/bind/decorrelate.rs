//! Turning a subquery that names columns of the enclosing query into a join.
//!
//! Where only its last filter names them, that filter becomes the join's condition. Otherwise the subquery is
//! computed for all their distinct values at once, its *domain*: they become columns of each of its steps,
//! and keys of each step that looks at several rows.

use std::collections::HashMap;

use base::{Result, bail};
use column::kernels::Comparison;
use expr::{ColumnId, Expr};
use operators::Amount;
use operators::join::{JoinKind, Matches};

use super::aggregate::default_of;
use super::{Binder, Bound};
use crate::plan::{Aggregation, Join, Plan, Slot, Step, definitions, substitute};

#[derive(Clone)]
pub struct Correlated {
    plan: Plan,
    /// What a scalar subquery gives, over the plan's output; `None` for EXISTS.
    value: Option<Expr>,
    /// The columns of enclosing queries that it reads.
    pub outer: Vec<Expr>,
}

impl Correlated {
    pub fn find(bound: &Bound, value: Option<Expr>) -> Option<Self> {
        let mut ids = bound.plan.outer_columns();
        ids.extend(bound.values().iter().flat_map(Expr::columns).filter(|id| !bound.plan.gives(*id)));
        let (mut outer, values) = (Vec::new(), bound.values());
        let mut expressions = Vec::from_iter(&values);
        bound.plan.walk(&mut |plan| expressions.extend(plan.step.expressions()));
        for expr in expressions {
            expr.walk(|part| outer.extend(part.as_column().filter(|id| ids.remove(id)).map(|_| part.clone())));
        }
        (!outer.is_empty()).then(|| Self { plan: bound.plan.clone(), value, outer })
    }

    /// The same subquery over other columns in place of its outer ones.
    pub fn reading(self, outer: Vec<Expr>) -> Self {
        let by_id: HashMap<ColumnId, Expr> = self.outer.iter().filter_map(Expr::as_column).zip(outer.clone()).collect();
        let renamed = |expr: &Expr| substitute(expr, |id| by_id.get(&id).cloned());
        let plan = self.plan.rewrite(&mut |mut plan| {
            plan.step.expressions_mut().into_iter().for_each(|expr| *expr = renamed(expr));
            plan
        });
        Self { plan, value: self.value.as_ref().map(renamed), outer }
    }

    /// Takes off the last steps for as long as they make no difference to the value.
    fn simplified(mut self) -> Self {
        loop {
            match (&self.plan.step, &mut self.value) {
                (Step::Compute(columns), Some(value)) => *value = substitute(value, definitions(columns)),
                (Step::Sort { .. }, _) | (Step::Compute(_) | Step::Distinct { .. }, None) => {}
                (Step::Limit { offset: Amount::First(0), count: Amount::First(1..), .. }, None) => {}
                _ => return self,
            }
            self.plan = self.plan.inputs.remove(0);
        }
    }
}

impl Binder<'_> {
    /// Adds the subquery's result to `outer` as the column `slot`.
    pub(super) fn join_subquery(&self, outer: Plan, mut subquery: Correlated, slot: Slot) -> Result<Plan> {
        // Columns of queries further out are left for those to deal with.
        subquery.outer.retain(|column| outer.can_compute(column));
        let subquery = subquery.simplified();
        let mut matches = if subquery.value.is_some() { Matches::AtMostOne } else { Matches::First };
        let (inner, conditions, value) = match without_last_filter(&subquery, &outer) {
            Some((inner, conditions)) => (inner, conditions, subquery.value),
            None => {
                let domain = Domain::new(&outer, &subquery.outer);
                let subquery = subquery.reading(domain.columns());
                let inner = domain.push(subquery.plan)?;
                // With a group for each value of the domain, no row can have a second match.
                if matches!(&inner.step, Step::Aggregate(aggregation) if aggregation.keys.len() == domain.slots.len()) {
                    matches = Matches::All;
                }
                (inner, domain.matching(&domain.outer), subquery.value)
            }
        };
        let inner = inner.computing(vec![(slot, value.unwrap_or_else(|| Expr::truth(true)))]);
        Ok(Join { takes_any_match: true, ..Join::new(JoinKind::left(true, matches), conditions) }.of(outer, inner))
    }
}

/// The subquery without the conditions of its last filters that name outer columns, and those, if it names no other.
fn without_last_filter(subquery: &Correlated, outer: &Plan) -> Option<(Plan, Vec<Expr>)> {
    let is_correlated = |expr: &Expr| expr.columns().into_iter().any(|id| outer.gives(id));
    let (mut inner, mut conditions) = (&subquery.plan, Vec::new());
    while let Step::Filter(filter) = &inner.step {
        conditions.splice(..0, filter.clone());
        inner = &inner.inputs[0];
    }
    let (correlated, local) = conditions.into_iter().partition(is_correlated);
    let is_free = !inner.outer_columns().into_iter().any(|id| outer.gives(id))
        && !subquery.value.as_ref().is_some_and(is_correlated);
    is_free.then(|| (inner.clone().filtered(local), correlated))
}

/// The distinct values of the outer columns.
struct Domain {
    /// The enclosing query so far, and its columns.
    rows: Plan,
    outer: Vec<Expr>,
    /// What stands for those columns inside the subquery.
    slots: Vec<Slot>,
}

impl Domain {
    fn new(rows: &Plan, outer: &[Expr]) -> Self {
        let names = rows.names();
        let slots = outer.iter().map(|column| Slot::new(names.describe(column), column.data_type().clone())).collect();
        Self { rows: rows.clone(), outer: outer.to_vec(), slots }
    }

    fn columns(&self) -> Vec<Expr> {
        self.slots.iter().map(Slot::expr).collect()
    }

    fn matching(&self, others: &[Expr]) -> Vec<Expr> {
        others.iter().zip(self.columns()).map(|(other, own)| other.clone().is_same_as(own)).collect()
    }

    fn plan(&self) -> Plan {
        let keys = self.slots.iter().cloned().zip(self.outer.clone()).collect();
        self.rows.clone().then(Step::Aggregate(Aggregation { keys, ..Aggregation::default() }))
    }

    fn is_read_by(&self, plan: &Plan) -> bool {
        plan.outer_columns().iter().any(|id| self.slots.iter().any(|slot| slot.id == *id))
    }

    /// Like [`Domain::push`], with new columns for the domain, so that the result can be joined with another.
    fn push_apart(&self, plan: Plan) -> Result<(Plan, Self)> {
        let other = Self::new(&self.rows, &self.outer);
        let plan = Correlated { plan, value: None, outer: self.columns() }.reading(other.columns()).plan;
        Ok((other.push(plan)?, other))
    }

    /// The rows of `plan` for each value of the domain, with that value.
    fn push(&self, mut plan: Plan) -> Result<Plan> {
        if !self.is_read_by(&plan) {
            return Ok(Join::new(JoinKind::INNER, Vec::new()).of(plan, self.plan()));
        }
        if let Some(equated) = self.equated(&plan) {
            return Ok(plan.inputs.remove(0).computing(equated).then(plan.step));
        }
        let mut step = plan.step;
        match &mut step {
            Step::Compute(_) | Step::Filter(_) | Step::ArrayJoin { .. } | Step::Replicate { .. } => {}
            Step::Aggregate(aggregation) => {
                return self.push_aggregation(std::mem::take(aggregation), plan.inputs.remove(0));
            }
            Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } | Step::Window { partition_by: keys, .. } => {
                drop(keys.splice(..0, self.columns()))
            }
            Step::Sort { keys, .. } => drop(
                keys.splice(..0, self.columns().into_iter().map(|key| (key, column::kernels::SortOrder::ASCENDING))),
            ),
            &mut Step::Limit { offset: Amount::First(offset), count: Amount::First(count), ref ties }
                if ties.is_empty() =>
            {
                step = Step::LimitBy { keys: self.columns(), offset, count }
            }
            Step::Join(join) => {
                let (right, left) = (plan.inputs.remove(1), plan.inputs.remove(0));
                if !self.is_read_by(&right)
                    && !join.kind.right.keeps_unmatched
                    && join.kind.right.matches == Matches::All
                {
                    return Ok(Plan::new(step, vec![self.push(left)?, right]));
                }
                if join.kind.right.keeps_unmatched {
                    bail!(NotImplemented, "a RIGHT or FULL join in a correlated subquery is not implemented");
                }
                let (right, other) = self.push_apart(right)?;
                join.conditions.extend(self.matching(&other.columns()));
                return Ok(Plan::new(step, vec![self.push(left)?, right]));
            }
            Step::Union { columns, values } => {
                columns.extend(self.slots.clone());
                values.iter_mut().for_each(|values| values.extend(self.columns()));
            }
            other => bail!(NotImplemented, "{} in a correlated subquery is not implemented", other.name()),
        }
        let mut inputs = plan.inputs.into_iter().map(|input| self.push(input)).collect::<Result<Vec<_>>>()?;
        // The rows of each value must come together, which only a sort that was pushed through has seen to.
        if let Step::Window { partition_by, order_by, .. } = &step {
            let keys = partition_by
                .iter()
                .map(|key| (key.clone(), column::kernels::SortOrder::ASCENDING))
                .chain(order_by.clone());
            inputs[0].push(Step::sort(keys.collect()));
        }
        Ok(Plan::new(step, inputs))
    }

    /// If `plan` is a filter that sets each column of the domain equal to a value of its own input, those values
    /// can stand in for the domain.
    fn equated(&self, plan: &Plan) -> Option<Vec<(Slot, Expr)>> {
        let Step::Filter(conditions) = &plan.step else { return None };
        let value_of = |slot: &Slot| {
            let equalities = conditions
                .iter()
                .filter_map(Expr::as_comparison)
                .filter(|comparison| comparison.0 == Comparison::Equals);
            let mut pairs = equalities.flat_map(|(_, left, right)| [(left, right), (right, left)]);
            let (_, value) = pairs.find(|(own, value)| {
                own.as_column() == Some(slot.id)
                    && plan.inputs[0].can_compute(value)
                    && *value.data_type() == slot.data_type
                    && !value.can_fail()
            })?;
            Some((slot.clone(), value.clone()))
        };
        self.slots
            .iter()
            .filter(|_| !self.is_read_by(&plan.inputs[0]))
            .map(value_of)
            .collect::<Option<Vec<_>>>()
            .filter(|values| !values.is_empty())
    }

    /// Without keys, an aggregation has a row even for no input. A missing row gives NULL, as standard SQL has
    /// it for all aggregates but those that count, so only those need the row.
    fn push_aggregation(&self, mut aggregation: Aggregation, input: Plan) -> Result<Plan> {
        let counts = |name: &str| name.starts_with("count") || name.starts_with("uniq");
        let needs_every_row =
            aggregation.keys.is_empty() && aggregation.calls.iter().any(|call| counts(&call.1.function.signature.name));
        if !needs_every_row {
            aggregation.keys.extend(self.slots.iter().cloned().zip(self.columns()));
            return Ok(self.push(input)?.then(Step::Aggregate(aggregation)));
        }
        let other = Self::new(&self.rows, &self.outer);
        let whole = Correlated { plan: input.then(Step::Aggregate(aggregation)), value: None, outer: self.columns() }
            .reading(other.columns());
        let Plan { step: Step::Aggregate(mut aggregation), mut inputs, .. } = whole.plan else {
            bail!(LogicalError, "an aggregation was lost")
        };
        let (mut has_rows, mut results) = (Expr::truth(true), Vec::new());
        for (slot, call) in &mut aggregation.calls {
            let mut states = call.function.new_states();
            states.resize(1);
            let for_no_rows = column::Scalar::new(states.finish(0..1)?.value(0), slot.data_type.clone());
            let grouped = Slot::new(slot.name.clone(), slot.data_type.clone());
            results.push((std::mem::replace(slot, grouped.clone()), grouped.expr(), Expr::from(for_no_rows)));
        }
        aggregation.keys.extend(other.slots.iter().cloned().zip(other.columns()));
        let mut groups = other.push(inputs.remove(0))?.then(Step::Aggregate(aggregation));
        groups.materialize([&mut has_rows]);
        let result = |(slot, grouped, for_no_rows): (Slot, Expr, Expr)| match for_no_rows == default_of(&slot.data_type)
        {
            true => Ok((slot, grouped)),
            false => Ok((
                slot.clone(),
                Expr::conditional(vec![(has_rows.clone(), grouped)], for_no_rows)?.cast(&slot.data_type)?,
            )),
        };
        let results = results.into_iter().map(result).collect::<Result<_>>()?;
        Ok(Join::new(JoinKind::left(true, Matches::All), self.matching(&other.columns()))
            .of(self.plan(), groups)
            .computing(results))
    }
}
