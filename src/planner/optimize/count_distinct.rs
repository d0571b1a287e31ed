//! `count(DISTINCT x)` by some keys is a grouping by those keys and `x`, and then a count.
//!
//! That replaces a hash set for each group, merged on one core, with one partitioned table.

use expr::Expr;

use super::Functions;
use crate::plan::{AggregateCall, Aggregation, Plan, Slot, Step};

pub fn apply(plan: Plan, functions: Functions) -> Plan {
    plan.rewrite(&mut |mut plan| {
        let Step::Aggregate(aggregation @ Aggregation { totals: None, .. }) = &plan.step else { return plan };
        match in_two_steps(aggregation, functions) {
            Some((first, second, results)) => {
                plan.inputs.remove(0).then(Step::Aggregate(first)).then(Step::Aggregate(second)).computing(results)
            }
            None => plan,
        }
    })
}

/// The two aggregations, and the original's results in terms of the second.
type TwoSteps = (Aggregation, Aggregation, Vec<(Slot, Expr)>);

fn in_two_steps(aggregation: &Aggregation, functions: Functions) -> Option<TwoSteps> {
    let name = |call: &AggregateCall| call.function.signature.name.clone();
    let [counted] = &aggregation.calls.iter().find(|(_, call)| name(call) == "uniqExact")?.1.arguments[..] else {
        return None;
    };
    let value = Slot::new("counted", counted.data_type().clone());
    let mut first = Aggregation {
        keys: [&aggregation.keys[..], &[(value.clone(), counted.clone())]].concat(),
        ..Aggregation::default()
    };
    let mut second = Aggregation {
        keys: aggregation.keys.iter().map(|(slot, _)| (slot.clone(), slot.expr())).collect(),
        ..Aggregation::default()
    };
    let add = |step: &mut Aggregation, name: &str, arguments: Vec<Expr>| {
        step.calls.push(functions.aggregate(name, arguments)?);
        step.calls.last().map(|call| call.0.expr())
    };
    let mut results = Vec::new();
    for (slot, call) in &aggregation.calls {
        let mut twice = |inner: &str, outer: &str| {
            let partial = add(&mut first, inner, call.arguments.clone())?;
            add(&mut second, outer, vec![partial])
        };
        let is_small_integer = |argument: &Expr| {
            argument.data_type().is_integer()
                && argument.data_type().primitive().is_some_and(|primitive| primitive.bytes() <= 4)
        };
        let result = match name(call).as_str() {
            "uniqExact" if call.arguments == [counted.clone()] => add(&mut second, "count", vec![value.expr()])?,
            "count" => twice("count", "sum")?,
            same @ ("sum" | "min" | "max") => twice(same, same)?,
            "avg" if call.arguments.iter().all(is_small_integer) => {
                functions.scalar("divide", [twice("sum", "sum")?, twice("count", "sum")?])?
            }
            _ => return None,
        };
        results.push((slot.clone(), Some(result).filter(|result| *result.data_type() == slot.data_type)?));
    }
    Some((first, second, results))
}
