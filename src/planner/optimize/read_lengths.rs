//! Where a query asks only how long a column's strings are, the scan reads their lengths and not their bytes.

use std::sync::Arc;

use column::kernels::Comparison;
use column::{DataType, Scalar, Value};
use expr::{ColumnId, Expr};
use storage::scan::WithLengths;

use crate::plan::{Plan, Slot, Step};

/// Below this many stored bytes a row, decoding the strings is no cost worth saving.
const LEAST_BYTES: u64 = 2;

/// Needs pruned columns. `result` is what will be computed from the plan's output.
pub fn apply(mut plan: Plan, result: &[Expr]) -> Plan {
    let mut candidates = Vec::new();
    plan.walk(&mut |plan| {
        let Step::Scan(scan) = &plan.step else { return };
        let (fragments, filtered) =
            (scan.table.fragments().unwrap_or_default(), Expr::and(scan.filters.clone()).columns());
        let is_large =
            |position| fragments.iter().any(|part| part.column_bytes(position) > LEAST_BYTES * part.rows() as u64);
        let read = scan.columns.iter().enumerate().filter(|(_, slot)| {
            slot.data_type == DataType::String && (filtered.contains(&slot.id) || plan.gives(slot.id))
        });
        candidates.extend(read.filter(|&(position, _)| is_large(position)).map(|(_, slot)| slot.clone()));
    });
    for text in candidates {
        let length = Slot::new(format!("{}.size", text.name), DataType::UINT64);
        let rewritten = |expr: &Expr| expr.replace(&mut |part| by_length(part, text.id, &length));
        let mut needs_bytes = result.iter().any(|expr| expr.columns().contains(&text.id));
        plan.walk(&mut |plan| {
            needs_bytes = needs_bytes
                || plan.step.expressions().into_iter().any(|expr| rewritten(expr).columns().contains(&text.id));
        });
        if needs_bytes {
            continue;
        }
        plan = plan.rewrite(&mut |mut plan| {
            plan.step.expressions_mut().into_iter().for_each(|expr| *expr = rewritten(expr));
            if let Step::Scan(scan) = &mut plan.step
                && let Some(position) = scan.columns.iter().position(|slot| slot.id == text.id)
            {
                scan.table = Arc::new(WithLengths::new(scan.table.clone(), position));
                scan.columns.push(length.clone());
            }
            Plan::new(plan.step, plan.inputs)
        });
    }
    plan
}

/// The same value in terms of `length`, if it depends on no more of the column `text`.
fn by_length(expr: &Expr, text: ColumnId, length: &Slot) -> Option<Expr> {
    let (first, rest) = expr.arguments().split_first().filter(|(first, _)| first.as_column() == Some(text))?;
    let is_blank =
        |other: &Expr| other.data_type() == first.data_type() && other.constant_value() == Some(&Value::from(""));
    let with_zero =
        |comparison| Expr::compare(comparison, length.expr(), Scalar::new(Value::Int(0), DataType::UINT64).into());
    let same = match (expr.name(), rest) {
        ("length", []) => length.expr(),
        ("empty", []) => with_zero(Comparison::Equals),
        ("notEmpty", []) => with_zero(Comparison::NotEquals),
        (name @ ("equals" | "notEquals"), [other]) if is_blank(other) => with_zero(Comparison::from_name(name)?),
        _ => return None,
    };
    Some(same).filter(|same| same.data_type() == expr.data_type())
}
