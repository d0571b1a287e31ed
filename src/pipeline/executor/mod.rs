//! Running a finished graph: [`graph`] decides what can run, and [`scheduler`] on which thread.

mod doorbell;
mod graph;
mod pulling;
mod scheduler;

use std::sync::Arc;

use base::Result;

pub use self::pulling::PullingExecutor;
pub(crate) use self::scheduler::Observer;
use self::scheduler::Scheduler;
use crate::{Pipe, QueryContext};

/// A pipe whose lanes all end in sinks.
#[must_use]
pub struct Pipeline(Pipe);

impl Pipeline {
    pub(crate) fn new(pipe: Pipe) -> Self {
        Self(pipe)
    }

    /// Runs to the end, starting on the calling thread. However it ends, every processor has been dropped by then.
    pub fn execute(self, context: &QueryContext) -> Result<()> {
        Scheduler::new(self.0, context, Arc::default()).run_until(&|| false)
    }
}
