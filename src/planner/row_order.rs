//! Functions whose value for a row depends on the rows that came before it.

use expr::Expr;

#[rustfmt::skip]
const FUNCTIONS: &[&str] = &[
    "blockNumber", "neighbor", "rowNumberInAllBlocks", "rowNumberInBlock", "runningAccumulate", "runningConcurrency",
    "runningDifference", "runningDifferenceStartingWithFirstValue",
];

/// Whether `expr` calls one. It must then be computed on one lane, which has the rows in their order.
pub fn depends_on_row_order(expr: &Expr) -> bool {
    let mut found = false;
    if expr.is_volatile() {
        expr.walk(|part| found |= FUNCTIONS.contains(&part.name()));
    }
    found
}
