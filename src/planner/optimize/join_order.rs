//! Chooses the order of inner joins, and puts the smaller side of each join into its hash table.

use base::watch;
use expr::Expr;
use operators::join::{JoinKind, Matches};

use crate::plan::{Estimate, Join, JoinKey, Plan, Step};

/// A right side of up to this many rows stays where it was written, which keeps the left side's order.
const SMALL_ROWS: f64 = 10_000.0;

/// Only this many tables at a time are candidates for the next join, which bounds the time that ordering takes.
const MAX_CANDIDATES: usize = 24;
/// Estimates are cut off here, so that they can be compared as integers.
const MAX_ESTIMATE: f64 = 1e30;

struct Estimated {
    plan: Plan,
    estimate: Estimate,
}

pub fn apply(plan: Plan) -> Plan {
    if matches!(plan.step, Step::Join(_)) { order(plan).plan } else { plan.map_inputs(apply) }
}

fn order(mut plan: Plan) -> Estimated {
    match &plan.step {
        Step::Join(join) if join.is_inner() => {
            let mut tables = Vec::new();
            let mut conditions = Vec::new();
            flatten(plan, &mut tables, &mut conditions);
            join_greedily(tables, conditions)
        }
        Step::Join(join) => {
            let (right, left) = (order(plan.inputs.remove(1)), order(plan.inputs.remove(0)));
            with_build_side(join.clone(), left, right)
        }
        _ => {
            let (inputs, estimates) =
                plan.inputs.into_iter().map(order).map(|input| (input.plan, input.estimate)).unzip();
            let plan = Plan::new(plan.step, inputs);
            let estimate = Estimate::of_step(&plan, estimates);
            Estimated { plan, estimate }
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
    let keeps_order = tables[1..].iter().all(|table| table.estimate.rows <= SMALL_ROWS);
    while tables.len() > 1 {
        let is_between = |condition: &Expr, left: &Plan, right: &Plan| {
            condition.columns().into_iter().all(|id| left.gives(id) || right.gives(id))
        };
        let cost = |&(first, second): &(usize, usize)| {
            let Estimated { plan: left, estimate: left_estimate } = &tables[first];
            let Estimated { plan: right, estimate: right_estimate } = &tables[second];
            let join = Join::new(
                JoinKind::INNER,
                conditions.iter().filter(|condition| is_between(condition, left, right)).cloned().collect(),
            );
            let has_key = join.conditions.iter().any(|condition| JoinKey::find(condition, left, right).is_some());
            let is_as_written = keeps_order && tables[0].estimate.rows <= SMALL_ROWS && first == 0;
            let rows = || Estimate::rows_of_join(&join, [left, right], [left_estimate, right_estimate]);
            (!has_key, if is_as_written { 0 } else { rows().min(MAX_ESTIMATE) as u128 })
        };
        // Once time is up the statement is about to fail, so any order will do.
        let count = if watch::check_time().is_ok() { tables.len().min(MAX_CANDIDATES) } else { 0 };
        let (first, second) = (0..count)
            .flat_map(|first| (first + 1..count).map(move |second| (first, second)))
            .min_by_key(cost)
            .unwrap_or((0, 1));
        let (right, left) = (tables.remove(second), tables.remove(first));
        let own = conditions
            .extract_if(.., |condition| tables.is_empty() || is_between(condition, &left.plan, &right.plan))
            .collect();
        tables.insert(first, with_build_side(Join::new(JoinKind::INNER, own), left, right));
    }
    tables.remove(0)
}

fn with_build_side(mut join: Join, mut left: Estimated, mut right: Estimated) -> Estimated {
    let estimate = Estimate::of_join(&join, [&left.plan, &right.plan], [&left.estimate, &right.estimate]);
    let is_symmetric = |matches: Matches| matches == Matches::All || matches == Matches::First && join.takes_any_match;
    if join.nearest.is_none()
        && is_symmetric(join.kind.left.matches)
        && is_symmetric(join.kind.right.matches)
        && right.estimate.rows > left.estimate.rows.max(SMALL_ROWS)
    {
        std::mem::swap(&mut left, &mut right);
        join.kind = join.kind.swapped();
    }
    // A scan is worth telling the keys if it has many rows with others.
    if !join.kind.left.keeps_unmatched {
        let keys = join.keys(&left.plan, &right.plan).0.into_iter();
        // Nothing is known of how much a subquery's set leaves, and a filter that removes little soon stops running.
        let is_filtered_by_set = right.plan.any(&|plan| {
            matches!(&plan.step, Step::Scan(scan) if scan.filters.iter().flat_map(Expr::sets).any(|set| !set.is_filled()))
        });
        let selective = keys.filter(|key| {
            let scanned = left.estimate.statistics_of(&key.left);
            let has_few_keys = || 2.0 * right.estimate.groups([&key.right]) < scanned.distinct;
            scanned.table_rows > SMALL_ROWS && (is_filtered_by_set || has_few_keys())
        });
        join.runtime_filters = selective.filter_map(|key| Some((key.left.as_column()?, Default::default()))).collect();
    }
    Estimated { plan: join.of(left.plan, right.plan), estimate }
}
