//! Conditions that become known, or tighter, while a query runs.

use std::sync::OnceLock;

use parking_lot::Mutex;

use crate::Expr;

/// A slot through which an operator tells a scan which values of one column can still matter: those before a
/// top-N's cut-off, or among a join's keys. The operator is right without it, so a scan may ignore it.
#[derive(Debug, Default)]
pub struct RuntimeFilter {
    condition: Mutex<Option<Expr>>,
    wants_greatest: OnceLock<bool>,
}

impl RuntimeFilter {
    /// `condition` reads the value as the column with id 0.
    pub fn publish(&self, condition: Expr) {
        *self.condition.lock() = Some(condition);
    }

    pub fn current(&self) -> Option<Expr> {
        self.condition.lock().clone()
    }

    /// Says, before the query runs, that the greatest or the least values tighten the condition soonest.
    pub fn want_first(&self, greatest: bool) {
        self.wants_greatest.get_or_init(|| greatest);
    }

    pub fn wants_greatest(&self) -> Option<bool> {
        self.wants_greatest.get().copied()
    }
}
