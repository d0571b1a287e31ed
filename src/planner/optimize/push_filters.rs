//! Moves each condition as near to the tables as it can go, and into joins as their keys.

use std::collections::HashSet;

use base::watch;
use column::kernels::Comparison;
use expr::{ColumnId, Expr, Operation};
use operators::join::{Matches, Side};

use crate::plan::{Join, Plan, Step, default_of, definitions, substitute};

/// A condition grows as the definitions of the columns that it passes are substituted into it, and stops at this
/// depth. Otherwise a long chain of subqueries would make ever larger copies of all the conditions above it.
const MAX_HEIGHT: usize = 32;
/// How deep a condition is searched for a NULL. A shared part may be reached in very many ways.
const NULL_SEARCH_DEPTH: usize = 8;

pub fn apply(plan: Plan) -> Plan {
    push(plan, Vec::new())
}

/// The rows of `plan` that meet `conditions`.
fn push(mut plan: Plan, mut conditions: Vec<Expr>) -> Plan {
    if watch::check_time().is_err() {
        // The statement is about to fail, so any plan will do.
        return plan.filtered(conditions);
    }
    conditions.retain(|condition| !always_holds(condition));
    let columns_of = |keys: &[Expr]| keys.iter().filter_map(Expr::as_column).collect::<HashSet<_>>();
    let (below, above) = match &mut plan.step {
        // A volatile condition must see just the rows that it was written to see.
        Step::Filter(own) if own.iter().any(Expr::is_volatile) => {
            let (early, late) = split(std::mem::take(own), |_| true);
            return push(plan.inputs.remove(0), early).filtered([late, conditions].concat());
        }
        Step::Filter(own) => {
            conditions.splice(..0, std::mem::take(own));
            return push(plan.inputs.remove(0), conditions);
        }
        Step::Scan(scan) => {
            scan.filters.extend(conditions);
            return plan;
        }
        Step::Join(join) => return push_into_join(join.clone(), plan.inputs, conditions),
        Step::Union { columns, values, is_in_turn } => {
            if values.iter().flatten().any(Expr::is_volatile) {
                return plan.map_inputs(apply).filtered(conditions);
            }
            let mut has_given_up = false;
            let mut branches = Vec::new();
            let last = values.len() - 1;
            for (index, (input, values)) in plan.inputs.into_iter().zip(std::mem::take(values)).enumerate() {
                has_given_up |= watch::check().is_err();
                let definition = definitions(&Vec::from_iter(columns.iter().cloned().zip(values.clone())));
                let own =
                    conditions.iter().filter(|_| !has_given_up).map(|condition| substitute(condition, &definition));
                let own = Vec::from_iter(own);
                let is_only_one_left = index == last && branches.is_empty();
                if is_only_one_left || !own.iter().any(never_holds) || has_totals(&input) {
                    branches.push((if has_given_up { input } else { push(input, own) }, values));
                }
            }
            let (inputs, values) = branches.into_iter().unzip();
            let union = Step::Union { columns: std::mem::take(columns), values, is_in_turn: *is_in_turn };
            return Plan::new(union, inputs).filtered(if has_given_up { conditions } else { Vec::new() });
        }
        // Functions such as `rowNumberInAllBlocks` depend on which rows they see.
        Step::Compute(columns) if columns.iter().all(|column| !column.1.is_volatile()) => {
            let definition = definitions(columns);
            let (below, above) = split(conditions, |condition| {
                condition.height() < MAX_HEIGHT || condition.columns().into_iter().all(|id| definition(id).is_none())
            });
            (below.iter().flat_map(|condition| substitute(condition, &definition).conjuncts()).collect(), above)
        }
        Step::Aggregate(aggregation) if aggregation.totals.is_none() && !aggregation.keys.is_empty() => {
            let definition = definitions(&aggregation.keys);
            let (below, above) = split(conditions, |condition| {
                let is_on_keys =
                    condition.columns().into_iter().all(|id| definition(id).is_some_and(|key| !key.is_volatile()));
                // A correlated subquery leaves `key = key`. That drops one group at most, and further down it would
                // make this use of a CTE differ from the others.
                is_on_keys && !is_reflexive(condition)
            });
            (below.iter().map(|condition| substitute(condition, &definition)).collect(), above)
        }
        Step::Window { partition_by: keys, .. } | Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } => {
            let keys = columns_of(keys);
            split(conditions, |condition| condition.columns().iter().all(|id| keys.contains(id)))
        }
        // A row whose array is empty would never have reached the condition.
        Step::ArrayJoin { .. } => {
            split(conditions, |condition| plan.inputs[0].can_compute(condition) && !condition.can_fail())
        }
        Step::Sort { .. } | Step::CreateSet { .. } | Step::SizeLimit { .. } => (conditions, Vec::new()),
        _ => (Vec::new(), conditions),
    };
    let mut below = Some(below);
    plan.map_inputs(|input| push(input, below.take().unwrap_or_default())).filtered(above)
}

fn always_holds(condition: &Expr) -> bool {
    let is_plain = |column: &Expr| column.as_column().is_some() && column.data_type().equals_itself();
    is_reflexive(condition) && is_plain(&condition.arguments()[0])
        || condition.constant_value().is_some_and(column::Value::is_true)
}

fn is_reflexive(condition: &Expr) -> bool {
    matches!(condition.as_comparison(), Some((Comparison::Equals, left, right)) if left == right)
}

fn never_holds(condition: &Expr) -> bool {
    condition.constant_value().is_some_and(|value| !value.is_true())
}

/// Totals are wanted even if no row is.
fn has_totals(plan: &Plan) -> bool {
    plan.any(&|plan| matches!(&plan.step, Step::Aggregate(aggregation) if aggregation.totals.is_some()))
}

/// The conditions that `can_move` accepts, and those that stay. A condition that can fail stays behind any
/// earlier one that stays, which may be its guard.
fn split(conditions: Vec<Expr>, can_move: impl Fn(&Expr) -> bool) -> (Vec<Expr>, Vec<Expr>) {
    let mut moved = Vec::new();
    let mut staying = Vec::<Expr>::new();
    for condition in conditions {
        let is_guarded = condition.can_fail() && !staying.is_empty();
        if can_move(&condition) && !condition.is_volatile() && !is_guarded {
            moved.push(condition);
        } else {
            staying.push(condition);
        }
    }
    (moved, staying)
}

/// An outer join need not make rows that a condition is sure to drop.
fn drop_unmatched(join: &mut Join, inputs: &[Plan], conditions: &[Expr]) {
    if join.kind.gives_matches {
        let rejects = |side| conditions.iter().any(|condition| rejects_defaults(condition, side));
        join.kind.left.keeps_unmatched = join.kind.left.keeps_unmatched && !rejects(&inputs[1]);
        join.kind.right.keeps_unmatched = join.kind.right.keeps_unmatched && !rejects(&inputs[0]);
    }
}

/// The same for the outer joins within one side of another join, whose rows must meet its `conditions`.
fn drop_unmatched_within(plan: &mut Plan, conditions: &[Expr]) {
    let Step::Join(join) = &mut plan.step else { return };
    drop_unmatched(join, &plan.inputs, conditions);
    if join.is_inner() {
        plan.inputs.iter_mut().for_each(|input| drop_unmatched_within(input, conditions));
    }
}

fn push_into_join(mut join: Join, mut inputs: Vec<Plan>, mut above: Vec<Expr>) -> Plan {
    drop_unmatched(&mut join, &inputs, &above);
    if join.is_inner() {
        join.conditions.append(&mut above);
    }
    let sides = [join.kind.left, join.kind.right];
    for (input, _) in inputs.iter_mut().zip(sides).filter(|(_, side)| !side.keeps_unmatched) {
        drop_unmatched_within(input, &join.conditions);
    }
    let mut below = [Vec::new(), Vec::new()];
    let equalities = column_equalities(&join.conditions);
    for (index, input) in inputs.iter().enumerate() {
        let other: Side = sides[1 - index];
        // Dropping a row early must not change what becomes of the other side's rows.
        let can_drop_rows =
            !other.keeps_unmatched && other.matches == Matches::All && (index == 0 || join.nearest.is_none());
        let needs_match = !sides[index].keeps_unmatched;
        let mut derived = Vec::new();
        if can_drop_rows {
            derived.extend(above.iter().filter_map(|condition| implied(condition, input)));
            (below[index], above) = split(above, |condition| input.can_compute(condition));
        }
        if needs_match {
            derived.extend(join.conditions.iter().filter_map(|condition| implied(condition, input)));
            let own;
            (own, join.conditions) =
                split(std::mem::take(&mut join.conditions), |condition| input.can_compute(condition));
            below[index].splice(..0, own);
        }
        below[index].extend(derived);
    }
    // What holds of a key on one side holds of its match on the other.
    let carried = [1, 0].map(|from: usize| {
        let across = |condition: &Expr| {
            substitute(condition, |id| equalities.iter().find(|pair| pair.0 == id).map(|pair| pair.1.clone()))
        };
        let is_usable = |condition: &Expr| {
            !sides[1 - from].keeps_unmatched && !condition.can_fail() && inputs[1 - from].can_compute(condition)
        };
        Vec::from_iter(below[from].iter().map(across).filter(is_usable))
    });
    let inputs = inputs.into_iter().zip(below).zip(carried).map(|((input, mut conditions), carried)| {
        let new = Vec::from_iter(carried.into_iter().filter(|condition| !conditions.contains(condition)));
        conditions.extend(new);
        push(input, conditions)
    });
    Plan::new(Step::Join(join), inputs.collect()).filtered(above)
}

/// Each column that a condition sets equal to another of the same type, with that other.
fn column_equalities(conditions: &[Expr]) -> Vec<(ColumnId, Expr)> {
    let equalities = conditions.iter().filter_map(Expr::as_comparison).filter(|(comparison, left, right)| {
        // Equal floats may still differ in the sign of zero.
        *comparison == Comparison::Equals
            && left.data_type() == right.data_type()
            && !left.data_type().value_type().is_float()
    });
    let pairs = equalities.flat_map(|(_, left, right)| [(left, right), (right, left)]);
    pairs
        .filter_map(|(column, other)| other.as_column().and(column.as_column()).map(|id| (id, other.clone())))
        .collect()
}

/// A condition on `side` alone that follows from an OR, each branch of which says something about that side.
fn implied(condition: &Expr, side: &Plan) -> Option<Expr> {
    let branches = condition.disjuncts();
    let on_side = |branch: &Expr| {
        let parts = Vec::from_iter(
            branch
                .conjuncts()
                .into_iter()
                .filter(|part| side.can_compute(part) && !part.can_fail() && !part.is_volatile()),
        );
        (!parts.is_empty()).then(|| Expr::and(parts))
    };
    (branches.len() > 1 && !side.can_compute(condition))
        .then(|| branches.iter().map(on_side).collect::<Option<Vec<_>>>())
        .flatten()
        .map(Expr::or)
}

/// Whether a condition drops every row in which the columns of `side` have their default values.
fn rejects_defaults(condition: &Expr, side: &Plan) -> bool {
    let on_defaults = condition
        .replace(&mut |part| part.as_column().filter(|id| side.gives(*id)).map(|_| default_of(part.data_type())));
    never_holds(&on_defaults) || is_always_null(&on_defaults, NULL_SEARCH_DEPTH)
}

/// Looks no more than `depth` calls deep.
fn is_always_null(expr: &Expr, depth: usize) -> bool {
    match expr.operation() {
        Some(Operation::Kernel(kernel)) if depth > 0 && !kernel.takes_nulls() && expr.data_type().is_nullable() => {
            expr.arguments().iter().any(|argument| is_always_null(argument, depth - 1))
        }
        _ => expr.constant_value().is_some_and(column::Value::is_null),
    }
}
