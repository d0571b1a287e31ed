//! `sum(x + c)` of integers is `sum(x) + c * count(x)`, which saves an addition for each row.

use column::DataType;
use expr::Expr;

use super::Functions;
use crate::plan::{AggregateCall, Aggregation, Plan, Slot, Step};

pub fn apply(plan: Plan, functions: Functions) -> Plan {
    plan.rewrite(&mut |mut plan| {
        let Step::Aggregate(Aggregation { calls, totals: None, .. }) = &mut plan.step else { return plan };
        let mut shifted = Vec::new();
        for (slot, call) in std::mem::take(calls) {
            match shift(&slot, &call, calls, functions) {
                Some(value) => shifted.push((slot, value)),
                None => calls.push((slot, call)),
            }
        }
        Plan::new(plan.step, plan.inputs).computing(shifted)
    })
}

/// The value of `call` in terms of others, which are added to `calls` unless they are there.
fn shift(
    slot: &Slot,
    call: &AggregateCall,
    calls: &mut Vec<(Slot, AggregateCall)>,
    functions: Functions,
) -> Option<Expr> {
    let ("sum", [argument]) = (call.function.signature.name.as_str(), &call.arguments[..]) else { return None };
    let (operation @ ("plus" | "minus"), [value, constant]) = (argument.name(), argument.arguments()) else {
        return None;
    };
    // Both forms wrap around at 64 bits; a narrower result of the addition is one that cannot overflow.
    let is_integer = |expr: &Expr| expr.data_type().is_integer();
    if constant.as_constant().is_none()
        || !is_integer(value)
        || !is_integer(constant)
        || !matches!(slot.data_type, DataType::INT64 | DataType::UINT64)
    {
        return None;
    }
    let widens = |cast: &Expr, inner: &Expr| {
        cast.name() == "CAST" && is_integer(inner) && expr::cast::keeps_order(inner.data_type(), cast.data_type())
    };
    let value = value.arguments().first().filter(|inner| widens(value, inner)).unwrap_or(value);
    let mut aggregate = |name: &str, arguments: Vec<Expr>| {
        let known =
            calls.iter().position(|(_, known)| known.function.signature.name == name && known.arguments == arguments);
        let index = known
            .or_else(|| functions.aggregate(name, arguments).map(|call| calls.push(call)).map(|()| calls.len() - 1))?;
        Some(calls[index].0.expr())
    };
    let (sum, count) = (aggregate("sum", vec![value.clone()])?, aggregate("count", Vec::new())?);
    functions
        .scalar(operation, [sum, functions.scalar("multiply", [constant.clone(), count])?])?
        .cast(&slot.data_type)
        .ok()
}
