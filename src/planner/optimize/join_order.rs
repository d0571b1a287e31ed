//! Chooses the order of inner joins, and puts the smaller side of each join into its hash table.

use base::watch;
use expr::Expr;
use operators::join::{JoinKind, Matches};

use super::estimate::Estimate;
use crate::plan::{Join, JoinKey, Plan, Step};

/// A right side of up to this many rows stays where it was written, which keeps the left side's order.
const SMALL: f64 = 10_000.0;

type Estimated = (Plan, Estimate);

pub fn apply(plan: Plan) -> Plan {
    if matches!(plan.step, Step::Join(_)) { order(plan).0 } else { plan.map_inputs(apply) }
}

fn order(mut plan: Plan) -> Estimated {
    match &plan.step {
        Step::Join(join) if join.is_inner() => {
            let (mut tables, mut conditions) = (Vec::new(), Vec::new());
            flatten(plan, &mut tables, &mut conditions);
            join_greedily(tables, conditions)
        }
        Step::Join(join) => {
            let (right, left) = (order(plan.inputs.remove(1)), order(plan.inputs.remove(0)));
            with_build_side(join.clone(), left, right)
        }
        _ => {
            let (inputs, estimates) = plan.inputs.into_iter().map(order).unzip();
            let plan = Plan::new(plan.step, inputs);
            let estimate = Estimate::of_step(&plan, estimates);
            (plan, estimate)
        }
    }
}

/// Takes a tree of inner joins apart.
fn flatten(plan: Plan, tables: &mut Vec<Estimated>, conditions: &mut Vec<Expr>) {
    match plan.step {
        Step::Join(join) if join.is_inner() => {
            plan.inputs.into_iter().for_each(|input| flatten(input, tables, conditions));
            conditions.extend(join.conditions);
        }
        _ => tables.push(order(plan)),
    }
}

/// Joins the two tables that give the fewest rows, over and over. Two without a key between them come last.
fn join_greedily(mut tables: Vec<Estimated>, mut conditions: Vec<Expr>) -> Estimated {
    let keeps_order = tables[1..].iter().all(|table| table.1.rows <= SMALL);
    while tables.len() > 1 {
        let is_between = |condition: &Expr, left: &Plan, right: &Plan| {
            condition.columns().into_iter().all(|id| left.gives(id) || right.gives(id))
        };
        let cost = |&(first, second): &(usize, usize)| {
            let ((left, left_estimate), (right, right_estimate)) = (&tables[first], &tables[second]);
            let join = Join::new(
                JoinKind::INNER,
                conditions.iter().filter(|condition| is_between(condition, left, right)).cloned().collect(),
            );
            let has_key = join.conditions.iter().any(|condition| JoinKey::find(condition, left, right).is_some());
            let is_as_written = keeps_order && tables[0].1.rows <= SMALL && first == 0;
            (
                !has_key,
                if is_as_written {
                    0
                } else {
                    Estimate::of_join(&join, [left, right], [left_estimate, right_estimate]).rows.min(1e30) as u128
                },
            )
        };
        // Beyond a few dozen tables, only the next few are candidates, which bounds the time.
        let count = if watch::check_time().is_ok() { tables.len().min(24) } else { 0 };
        let (first, second) = (0..count)
            .flat_map(|first| (first + 1..count).map(move |second| (first, second)))
            .min_by_key(cost)
            .unwrap_or((0, 1));
        let (right, left) = (tables.remove(second), tables.remove(first));
        let own = conditions
            .extract_if(.., |condition| tables.is_empty() || is_between(condition, &left.0, &right.0))
            .collect();
        tables.insert(first, with_build_side(Join::new(JoinKind::INNER, own), left, right));
    }
    tables.remove(0)
}

fn with_build_side(mut join: Join, mut left: Estimated, mut right: Estimated) -> Estimated {
    let estimate = Estimate::of_join(&join, [&left.0, &right.0], [&left.1, &right.1]);
    let is_symmetric = |matches: Matches| matches == Matches::All || matches == Matches::First && join.takes_any_match;
    if join.nearest.is_none()
        && is_symmetric(join.kind.left.matches)
        && is_symmetric(join.kind.right.matches)
        && right.1.rows > left.1.rows.max(SMALL)
    {
        std::mem::swap(&mut left, &mut right);
        join.kind = join.kind.swapped();
    }
    // A scan is worth telling the keys if it has many rows with others.
    if !join.kind.left.keeps_unmatched {
        let keys = join.keys(&left.0, &right.0).0.into_iter();
        let selective =
            keys.filter(|key| left.1.rows > SMALL && 2.0 * right.1.rows < left.1.domain(&key.left).distinct);
        join.runtime_filters = selective.filter_map(|key| Some((key.left.as_column()?, Default::default()))).collect();
    }
    (join.of(left.0, right.0), estimate)
}
