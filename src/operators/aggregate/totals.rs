//! WITH TOTALS: one more row, over all groups that pass HAVING.

use std::sync::{Arc, OnceLock};

use base::Result;
use column::{Chunk, Column};
use expr::Evaluator;

use super::Shared;

#[derive(Clone)]
pub struct Totals {
    /// Picks the groups that count. The others are still given, for a later filter to drop.
    pub counted: Evaluator,
    /// Receives one row for each aggregate, before any group is given.
    pub result: Arc<OnceLock<Vec<Column>>>,
}

impl Totals {
    /// All groups at once, since a LIMIT further on must not cut the totals short.
    pub(super) fn finish_all(mut self, shared: &Shared) -> Result<Chunk> {
        let mut totals = Vec::from_iter(shared.spec.calls.iter().map(|call| call.function.new_states()));
        totals.iter_mut().for_each(|total| total.resize(1));
        let mut chunks = Vec::new();
        while let Some(groups) = shared.next_groups()? {
            let rows = groups.finish(&shared.spec)?;
            let counted = self.counted.test(&rows)?.positions();
            for (total, states) in totals.iter_mut().zip(groups.states.0) {
                total.merge(&vec![0; counted.len()], &*states, &counted)?;
            }
            chunks.push(rows);
        }
        let totals = totals.iter().map(|total| total.finish(0..1)).collect::<Result<_>>()?;
        self.result.get_or_init(|| totals);
        Ok(Chunk::concat(&chunks))
    }
}
