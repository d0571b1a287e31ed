//! Tells the steps below a LIMIT how few rows are wanted. A sort becomes a top-N, whose cut-off goes to the scan.

use operators::Amount;

use super::join_filters::send_to_scan;
use crate::plan::{Aggregation, Plan, Step};

/// Up to this many groups, picking them first costs less than it saves.
const FEW_GROUPS: u64 = 1 << 16;

pub fn apply(plan: Plan) -> Plan {
    plan.rewrite(&mut |mut plan| {
        if let Step::Limit { offset: Amount::First(offset), count: Amount::First(count), ties } = &plan.step
            && let Some(rows) =
                offset.checked_add(*count).filter(|rows| (1..u64::MAX).contains(rows) && ties.is_empty())
        {
            push(&mut plan.inputs[0], rows);
        }
        plan
    })
}

fn push(plan: &mut Plan, rows: u64) {
    match &mut plan.step {
        Step::Compute(_) | Step::Union { .. } => plan.inputs.iter_mut().for_each(|input| push(input, rows)),
        Step::Scan(scan) => scan.limit = Some(rows),
        Step::Aggregate(Aggregation { keys, totals: None, first_keys, .. })
            if !keys.is_empty() && rows <= FEW_GROUPS =>
        {
            let (_, filter) = first_keys.insert((rows as usize, Default::default()));
            keys[0].1.as_column().map(|id| send_to_scan(&mut plan.inputs[0], id, filter));
        }
        Step::Distinct { limit, .. } => *limit = rows.min(*limit),
        Step::Sort { keys, limit, cutoff } if *limit == u64::MAX => {
            *limit = rows;
            // An aggregation has read all of its input before the sort sees a row.
            let is_streamed = std::iter::successors(Some(&plan.inputs[0]), |plan| plan.inputs.first())
                .all(|plan| !matches!(plan.step, Step::Aggregate(_)));
            if let Some(id) = keys[0].0.as_column().filter(|_| is_streamed) {
                send_to_scan(&mut plan.inputs[0], id, cutoff);
            }
        }
        _ => {}
    }
}
