//! The *domain* of a correlated subquery: the distinct values of the outer columns that it names.
//!
//! The subquery is computed for all of them at once. They become columns of each of its steps, and keys of each step
//! that looks at several rows.

use base::settings::GroupByOverflowMode;
use base::{Result, bail};
use column::kernels::{Comparison, SortOrder};
use expr::Expr;
use operators::Amount;
use operators::join::{JoinKind, Matches};

use super::decorrelate::renaming;
use super::optional_groups::OptionalGroups;
use super::recursive::reads_previous_round;
use super::{Binder, BoundQuery};
use crate::plan::{AggregateCall, Aggregation, Join, Plan, Slot, Step};

pub struct Domain {
    /// The enclosing query so far, and its columns.
    rows: Plan,
    outer: Vec<Expr>,
    /// What stands for those columns inside the subquery.
    slots: Vec<Slot>,
}

impl Domain {
    /// Makes the domain of the `outer` columns of `rows`, and rewrites `plan`, which reads those columns, to give its
    /// rows for each value of the domain.
    pub fn expand(rows: &Plan, outer: &[Expr], plan: &Plan) -> Result<(Self, Plan)> {
        let domain = Self::new(source_of(rows, outer), outer);
        let plan = domain.push(plan.clone().map_expressions(&renaming(outer, &domain.columns())))?;
        Ok((domain, plan))
    }

    /// Whether a plan that was expanded holds a copy of the enclosing query.
    pub fn is_computed_by(&self, plan: &Plan) -> bool {
        plan.any(&|plan| self.outer.iter().any(|column| plan.can_compute(column)))
    }

    fn new(rows: &Plan, outer: &[Expr]) -> Self {
        let names = rows.names();
        let slots = outer.iter().map(|column| Slot::new(names.describe(column), column.data_type().clone())).collect();
        Self { rows: rows.clone(), outer: outer.to_vec(), slots }
    }

    pub fn columns(&self) -> Vec<Expr> {
        self.slots.iter().map(Slot::expr).collect()
    }

    pub fn matching(&self, others: &[Expr]) -> Vec<Expr> {
        others.iter().zip(self.columns()).map(|(other, own)| other.clone().is_same_as(own)).collect()
    }

    fn plan(&self) -> Plan {
        let keys = self.slots.iter().cloned().zip(self.outer.clone()).collect();
        self.rows.clone().then(Step::Aggregate(Aggregation { keys, ..Aggregation::default() }))
    }

    fn is_read_by(&self, plan: &Plan) -> bool {
        plan.outer_columns().iter().any(|id| self.slots.iter().any(|slot| slot.id == *id))
    }

    /// A copy of the domain in new columns, and `plan` rewritten to read those. The two sides of a join each need
    /// their own.
    fn with_new_columns(&self, plan: Plan) -> (Self, Plan) {
        let other = Self::new(&self.rows, &self.outer);
        let plan = plan.map_expressions(&renaming(&self.columns(), &other.columns()));
        (other, plan)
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
                keys.splice(..0, self.columns());
            }
            Step::SizeLimit { limit, .. } if limit.mode == GroupByOverflowMode::Throw => {}
            Step::Sort { keys, .. } => {
                keys.splice(..0, self.columns().into_iter().map(|key| (key, SortOrder::ASCENDING)));
            }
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
                let (other, right) = self.with_new_columns(right);
                join.conditions.extend(self.matching(&other.columns()));
                return Ok(Plan::new(step, vec![self.push(left)?, other.push(right)?]));
            }
            Step::Union { columns, values, .. } => {
                columns.extend(self.slots.clone());
                values.iter_mut().for_each(|values| values.extend(self.columns()));
            }
            other => bail!(NotImplemented, "{} in a correlated subquery is not implemented", other.name()),
        }
        let mut inputs = plan.inputs.into_iter().map(|input| self.push(input)).collect::<Result<Vec<_>>>()?;
        // The rows of each value must come together, and the window's own sort may not have been pushed through.
        if let Step::Window { partition_by, order_by, .. } = &step {
            let keys = partition_by.iter().map(|key| (key.clone(), SortOrder::ASCENDING)).chain(order_by.clone());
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

    /// Without keys, an aggregation has a row even for no input. A missing row gives NULL, which in standard SQL is
    /// right for all aggregates except those that count. So only those need a row for every value of the domain.
    fn push_aggregation(&self, mut aggregation: Aggregation, input: Plan) -> Result<Plan> {
        let counts = |name: &str| name.starts_with("count") || name.starts_with("uniq");
        let needs_every_row =
            aggregation.keys.is_empty() && aggregation.calls.iter().any(|call| counts(&call.1.function.signature.name));
        if !needs_every_row {
            aggregation.keys.extend(self.slots.iter().cloned().zip(self.columns()));
            return Ok(self.push(input)?.then(Step::Aggregate(aggregation)));
        }
        let (other, whole) = self.with_new_columns(input.then(Step::Aggregate(aggregation)));
        let Plan { step: Step::Aggregate(mut aggregation), mut inputs, .. } = whole else {
            bail!(LogicalError, "an aggregation was lost")
        };
        aggregation.keys.extend(other.slots.iter().cloned().zip(other.columns()));
        let OptionalGroups { groups, results, .. } = OptionalGroups::new(other.push(inputs.remove(0))?, aggregation)?;
        Ok(Join::new(JoinKind::left(true, Matches::All), self.matching(&other.columns()))
            .of(self.plan(), groups)
            .computing(results))
    }
}

/// `rows` without the last steps that only add columns other than `wanted`. Those may have the domain of an earlier
/// subquery, so that each subquery would double the plan.
fn source_of<'a>(mut rows: &'a Plan, wanted: &[Expr]) -> &'a Plan {
    let only_adds_columns = |step: &Step| match step {
        Step::Join(Join { kind, .. }) => kind.left.keeps_unmatched && kind.gives_matches && !kind.right.keeps_unmatched,
        step => matches!(step, Step::Compute(_)),
    };
    while only_adds_columns(&rows.step) && wanted.iter().all(|column| rows.inputs[0].can_compute(column)) {
        rows = &rows.inputs[0];
    }
    rows
}

impl Binder<'_> {
    /// The enclosing query runs twice, once for its domain. So the parts of it that might give other rows the
    /// second time are run now, and replaced by their rows.
    pub(super) fn repeatable(&self, plan: Plan) -> Result<Plan> {
        if may_vary(&plan.step) && plan.outer_columns().is_empty() && !reads_previous_round(&plan) {
            let columns = plan.output.clone();
            let rows = self.finish(BoundQuery::of_plan(plan))?.collect(usize::MAX, self.context)?;
            return Ok(Plan::of_rows("Memory", String::new(), columns, rows));
        }
        let inputs = plan.inputs.into_iter().map(|input| self.repeatable(input)).collect::<Result<_>>()?;
        Ok(Plan::new(plan.step, inputs))
    }
}

/// Whether the rows of a step may depend on chance, or on the order in which the lanes happen to bring its input.
fn may_vary(step: &Step) -> bool {
    let depends_on_order = |AggregateCall { function, .. }: &AggregateCall| {
        function.is_order_sensitive || function.result.value_type().is_float()
    };
    match step {
        Step::Limit { .. } => true,
        Step::Aggregate(aggregation) if aggregation.calls.iter().any(|call| depends_on_order(&call.1)) => true,
        step => step.is_volatile(),
    }
}
