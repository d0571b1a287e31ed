//! `(a AND b) OR (a AND c)` becomes `a AND (b OR c)`, so that `a` can be a join's key or go to a scan.

use expr::Expr;

use crate::plan::{Join, Plan, Step};

pub fn apply(plan: Plan) -> Plan {
    plan.rewrite(&mut |mut plan| {
        if let Step::Filter(conditions) | Step::Join(Join { conditions, .. }) = &mut plan.step {
            *conditions = conditions.iter().flat_map(factor).collect();
        }
        plan
    })
}

fn factor(condition: &Expr) -> Vec<Expr> {
    let branches = Vec::from_iter(condition.disjuncts().iter().map(Expr::conjuncts));
    let is_common = |part: &Expr| {
        !part.can_fail() && !part.is_volatile() && branches[1..].iter().all(|branch| branch.contains(part))
    };
    let mut common = Vec::from_iter(branches[0].iter().filter(|part| branches.len() > 1 && is_common(part)).cloned());
    if common.is_empty() {
        return vec![condition.clone()];
    }
    let rest =
        Expr::or(branches.iter().map(|branch| Expr::and(branch.iter().filter(|part| !common.contains(part)).cloned())));
    common.push(rest);
    common
}
