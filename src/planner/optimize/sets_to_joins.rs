//! Turns `x IN (subquery)` into a semi join, where few rows are tested and the subquery joins large tables.
//!
//! A set is filled before anything else runs, and so from all of the subquery's rows. As the probe side of a join, the
//! subquery is sent the keys that are asked for, and its scans skip the rest.

use std::sync::Arc;

use column::kernels::Comparison;
use expr::{Expr, Set};
use operators::join::{JoinKind, Matches};

use super::{join_order, push_filters};
use crate::plan::{Estimate, Join, Plan, Step};

/// The subquery's tables must have this many rows for each that is tested.
const MIN_ROWS_PER_TEST: f64 = 100.0;

/// Must come before filters are pushed down. `result` is what will be computed from the plan's output.
pub fn apply(plan: &mut Plan, result: &[Expr]) {
    let Step::CreateSet { set, values } = &plan.step else { return };
    let (set, values) = (set.clone(), values.clone());
    let is_costly = plan.inputs[1].any(&is_join) && !plan.inputs[1].any(&|plan| plan.step.is_volatile());
    if let [member] = &values[..]
        && is_costly
        && !set.matches_nulls()
        && (member.data_type().value_type().is_integer() || member.data_type().value_type().is_string())
        && count_uses(plan, result, &set) == 1
        && let [tested, subquery] = &mut plan.inputs[..]
        && join_where_tested(tested, &set, subquery, member)
    {
        *plan = plan.inputs.remove(0);
        return apply(plan, result);
    }
    apply(&mut plan.inputs[0], result);
}

fn is_join(plan: &Plan) -> bool {
    matches!(plan.step, Step::Join(_))
}

fn count_uses(plan: &Plan, result: &[Expr], set: &Arc<Set>) -> usize {
    let mut sets = Vec::from_iter(result.iter().flat_map(Expr::sets));
    plan.walk(&mut |plan| sets.extend(plan.step.expressions().into_iter().flat_map(Expr::sets)));
    sets.iter().filter(|used| Arc::ptr_eq(used, set)).count()
}

/// Tells whether it has taken the subquery.
fn join_where_tested(plan: &mut Plan, set: &Arc<Set>, subquery: &mut Plan, member: &Expr) -> bool {
    let is_test = |condition: &Expr| condition.set().is_some_and(|own| Arc::ptr_eq(own, set));
    let (Step::Filter(conditions), [input]) = (&plan.step, &plan.inputs[..]) else {
        return plan.inputs.iter_mut().any(|input| join_where_tested(input, set, subquery, member));
    };
    let (tests, others): (Vec<_>, Vec<_>) = conditions.iter().cloned().partition(is_test);
    let [test] = &tests[..] else { return join_where_tested(&mut plan.inputs[0], set, subquery, member) };
    let tested = &test.arguments()[0];
    // The rows of a single table would lose their order. A condition that can fail may be guarded by the test.
    if !is_join(input)
        || tested.data_type().value_type() != member.data_type().value_type()
        || conditions.iter().any(|condition| condition.can_fail() || condition.is_volatile())
    {
        return false;
    }
    let rows = Estimate::of(&join_order::apply(push_filters::apply(input.clone().filtered(others.clone())))).rows;
    if rows * MIN_ROWS_PER_TEST > subquery.table_rows() {
        return false;
    }
    let equality = Expr::compare(Comparison::Equals, tested.clone(), member.clone());
    let join = Join { takes_any_match: true, ..Join::new(JoinKind::left(false, Matches::First), vec![equality]) };
    // The other conditions stay on top, where a further set finds its own.
    *plan = join.of(plan.inputs.remove(0), subquery.take()).filtered(others);
    true
}
