//! A key that is constant, or a function of other keys, tells no groups apart. It is computed afterwards.

use std::collections::HashMap;

use expr::Expr;

use crate::plan::{Aggregation, Plan, Step, substitute};

pub fn apply(plan: Plan) -> Plan {
    plan.rewrite(&mut |mut plan| {
        let Step::Aggregate(aggregation @ Aggregation { totals: None, .. }) = &mut plan.step else {
            return plan;
        };
        let plain: HashMap<_, Expr> =
            aggregation.keys.iter().filter_map(|(slot, key)| Some((key.as_column()?, slot.expr()))).collect();
        let is_dependent = |key: &Expr| {
            key.as_column().is_none() && !key.is_volatile() && key.columns().iter().all(|id| plain.contains_key(id))
        };
        // With no key left, there would be a row even for no input.
        if aggregation.keys.iter().all(|key| is_dependent(&key.1)) {
            return plan;
        }
        let dependent = aggregation.keys.extract_if(.., |key| is_dependent(&key.1));
        let dependent = dependent.map(|(slot, key)| (slot, substitute(&key, |id| plain.get(&id).cloned()))).collect();
        Plan::new(plan.step, plan.inputs).computing(dependent)
    })
}
