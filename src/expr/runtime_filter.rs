//! Conditions that become known, or tighter, while a query runs.

use parking_lot::Mutex;

use crate::Expr;

/// A slot through which an operator tells a scan which values of one column can still matter: those before a
/// top-N's cut-off, or among a join's keys. The operator is right without it, so a scan may ignore it.
#[derive(Debug, Default)]
pub struct RuntimeFilter(Mutex<Option<Expr>>);

impl RuntimeFilter {
    /// `condition` reads the value as the column with id 0.
    pub fn publish(&self, condition: Expr) {
        *self.0.lock() = Some(condition);
    }

    pub fn current(&self) -> Option<Expr> {
        self.0.lock().clone()
    }
}
