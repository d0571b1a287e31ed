//! What a node of the graph is.

use base::{Result, bail};

use crate::{Pipe, Ports, ReadProgress};

/// What a processor needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has asked an input for a chunk. Prepare it again when a port changes.
    NeedData,
    /// An output cannot take a chunk yet. Prepare it again when a port changes.
    PortFull,
    /// It is done. The graph closes its inputs, finishes its outputs and drops it.
    Finished,
    /// Call [`Processor::work`].
    Ready,
    /// It waits for something outside the graph. Prepare it again when [`Ports::waker`] is woken or a port changes.
    Async,
    /// Call [`Processor::expand_pipeline`].
    ExpandPipeline,
}

/// A state machine with input and output ports.
///
/// ```text
///                       ┌──── Ready ────▶ work ─────────────┐
///  first ──▶ prepare ───┼ ExpandPipeline ▶ expand_pipeline ─┤
///  demand     ▲   │     ├ NeedData, PortFull ▶ port changes ┤
///             │   │     └──── Async ────▶ waker is woken ───┤
///             │   └─ Finished ─▶ drop                       │
///             └─────────────────────────────────────────────┘
/// ```
///
/// Its methods are called one at a time, though from any thread. The graph sees to both ends of its life: it is first
/// prepared when one of its outputs is needed (at once, if it has none), and it is dropped without another call, even
/// a promised `work`, when all of its outputs are closed.
pub trait Processor: Send {
    /// What `EXPLAIN PIPELINE` and error messages show.
    fn name(&self) -> String;

    /// Moves chunks in and out. It runs with the whole graph locked, so it must be quick and never block. It may be
    /// called when nothing of interest has changed. An input may deliver empty chunks.
    fn prepare(&mut self, ports: &mut Ports) -> Status;

    /// Computes, in parallel with other processors. It should return within about 50 ms, since a query can only be
    /// stopped between calls. A processor that only routes chunks needs none.
    fn work(&mut self) -> Result<()> {
        bail!(LogicalError, "a processor with no work said that it was ready")
    }

    /// Builds a pipe whose shape was not known at the start, such as one lane for each spilled run. It joins the
    /// running graph, and its lanes become further inputs of this processor. Like `work`, this may take its time.
    fn expand_pipeline(&mut self) -> Result<Pipe> {
        bail!(LogicalError, "a processor with nothing to add asked to expand the pipeline")
    }

    /// What it has read from outside the graph since the last call. Asked after each `work`.
    fn take_progress(&mut self) -> ReadProgress {
        ReadProgress::default()
    }

    /// Whether its memory may grow with its input.
    fn holds_rows(&self) -> bool {
        false
    }

    /// A limit was passed that cuts the input short. What has been read is still to be delivered.
    fn stop_reading(&mut self) {}
}
