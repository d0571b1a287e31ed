//! The optimizer: rules that rewrite a plan into one that gives the same rows sooner. Each has a file.
//!
//! Two more happen elsewhere. Constants are folded as each expression is made, and the evaluator computes a
//! shared subexpression once.

mod aggregate_metadata;
mod any_order;
mod common_subplans;
mod count_distinct;
mod dependent_keys;
mod early_aggregation;
mod factor_disjunctions;
mod group_cutoffs;
mod join_filters;
mod join_order;
mod late_fetch;
mod prune_columns;
mod push_filters;
mod push_limits;
mod read_elements;
mod read_lengths;
mod read_subcolumns;
mod semi_joins;
mod sets_to_joins;
mod share_sums;
mod sort_keys;
mod stages;
mod subtotals;
mod use_projections;

use base::Settings;
use column::Scalar;
use expr::{Expr, Registry};

pub use self::use_projections::expect_use as expect_projections;
use crate::plan::{AggregateCall, Plan, Slot};

/// What rules need in order to make new calls.
#[derive(Clone, Copy)]
struct Functions<'a> {
    registry: &'a Registry,
    settings: &'a Settings,
}

/// `result` is what will be computed from the plan's output, and is changed along with that.
pub fn optimize(plan: Plan, result: &mut [Expr], registry: &Registry, settings: &Settings) -> Plan {
    let mut plan = prune(plan, result);
    if !settings.query_plan_enable_optimizations {
        return plan;
    }
    let functions = Functions { registry, settings };
    plan = factor_disjunctions::apply(plan);
    sets_to_joins::apply(&mut plan, result);
    plan = push_filters::apply(plan);
    // Projections are matched by expressions over whole columns, so their tables wait.
    plan = read_subcolumns::apply(plan, result, |table| !table.has_projections());
    plan = join_order::apply(plan);
    plan = aggregate_metadata::apply(plan);
    if settings.optimize_use_projections && use_projections::has_any(&plan) {
        plan = prune(plan, result);
        use_projections::apply(&mut plan, settings);
    }
    plan = read_subcolumns::apply(plan, result, |_| true);
    plan = dependent_keys::apply(plan);
    plan = share_sums::apply(plan, functions);
    plan = count_distinct::apply(plan, functions);
    plan = subtotals::aggregate_first(plan, functions);
    plan = prune(sort_keys::apply(plan), result);
    semi_joins::apply(&mut plan);
    plan = early_aggregation::apply(plan, functions);
    plan = read_lengths::apply(prune(plan, result), result);
    plan = push_limits::apply(plan);
    plan = join_filters::apply(plan);
    plan = late_fetch::apply(prune(plan, result));
    plan = read_elements::apply(prune(plan, result), result);
    plan = prune(plan, result);
    let mut buffers = 0;
    common_subplans::apply(&mut plan, &mut buffers);
    subtotals::cascade(&mut plan, &mut buffers);
    group_cutoffs::apply(&mut plan);
    any_order::apply(&mut plan);
    prune(plan, result)
}

/// Only drops the columns that `result` does not need.
pub fn prune(plan: Plan, result: &[Expr]) -> Plan {
    prune_columns::apply(plan, result.iter().flat_map(Expr::columns).collect())
}

impl Functions<'_> {
    fn scalar(self, name: &str, arguments: impl IntoIterator<Item = Expr>) -> Option<Expr> {
        self.registry.call(name, arguments.into_iter().collect(), self.settings).ok()
    }

    fn aggregate(self, name: &str, arguments: Vec<Expr>) -> Option<(Slot, AggregateCall)> {
        let types = arguments.iter().map(|argument| argument.data_type().clone()).collect();
        let function = self.registry.bind_aggregate(name, Vec::<Scalar>::new(), types, self.settings).ok()?;
        Some((Slot::new(name, function.result.clone()), AggregateCall { function, arguments }))
    }
}
