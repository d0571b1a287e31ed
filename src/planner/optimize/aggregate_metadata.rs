//! `count()`, `min` and `max` over a whole table are read from its row counts and bounds.

use column::kernels::min_max;
use column::{Chunk, Scalar, Value};

use crate::plan::{AggregateCall, Aggregation, Plan, Scan, Step};

pub fn apply(plan: Plan) -> Plan {
    plan.rewrite(&mut |plan| from_metadata(&plan).unwrap_or(plan))
}

fn from_metadata(plan: &Plan) -> Option<Plan> {
    let (Step::Aggregate(Aggregation { keys, calls, totals: None, .. }), Step::Scan(scan)) =
        (&plan.step, &plan.inputs.first()?.step)
    else {
        return None;
    };
    if !keys.is_empty() || !scan.filters.is_empty() || !scan.is_columnar() {
        return None;
    }
    let columns =
        calls.iter().map(|(slot, call)| Some(Scalar::new(value_of(call, scan)?, slot.data_type.clone()).to_column(1)));
    let row = Chunk::new(columns.collect::<Option<_>>()?, 1);
    Some(Plan::of_rows("Metadata", scan.name.clone(), calls.iter().map(|call| call.0.clone()).collect(), row))
}

fn value_of(call: &AggregateCall, scan: &Scan) -> Option<Value> {
    let fragments = scan.table.fragments()?;
    match (call.function.signature.name.as_str(), &call.arguments[..]) {
        ("count", []) => Some(Value::Int(fragments.iter().map(|fragment| fragment.rows() as i128).sum())),
        // The bounds of strings may be cut short, and those of floats may leave out NaN.
        (name @ ("min" | "max"), [column])
            if column.data_type().value_type().primitive().is_some_and(|primitive| !primitive.is_float()) =>
        {
            let mut extremes = Vec::new();
            for fragment in fragments {
                let bounds = fragment.bounds(scan.position(column.as_column()?)).ok()??;
                extremes
                    .extend(min_max(&if name == "min" { bounds.min } else { bounds.max }.filter(&bounds.has_value)));
            }
            if name == "min" {
                extremes.into_iter().map(|pair| pair.0).min()
            } else {
                extremes.into_iter().map(|pair| pair.1).max()
            }
        }
        _ => None,
    }
}
