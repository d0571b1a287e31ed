//! Runs a graph of processors on several threads. It knows nothing of SQL.
//!
//! A query is a graph whose nodes are [`Processor`]s. Chunks flow down its edges, and demand flows up them: nothing
//! runs until something below it asks, and everything stops once nothing below it listens. Parallelism is in the shape
//! of the graph, as *lanes* that run side by side:
//!
//! ```text
//! Source ─▶ Filter ─▶ Aggregating ─┐            ┌─▶ Converting ─┐
//!                                  ├─▶ Resize ──┤               ├─▶ Resize ─▶ LazyOutput ─▶ pull()
//! Source ─▶ Filter ─▶ Aggregating ─┘   2 → 2    └─▶ Converting ─┘   2 → 1
//! ```
//!
//! From the outside in:
//!
//! - An *operator* implements [`Source`], [`Transform`], [`Expand`], [`Accumulate`] or [`Sink`], and sees only chunks.
//! - A [`Pipe`] is a graph under construction. It wraps operators as processors, routes lanes, and gives the
//!   [`Diagram`] for `EXPLAIN PIPELINE`.
//! - A [`Processor`] has two halves: `prepare` moves chunks through its [`Ports`] and says what it needs next, and
//!   `work` computes.
//! - The `ExecutingGraph` owns the processors and ports, and turns each change of a port into tasks.
//! - The executor hands the tasks to threads, for [`Pipeline::execute`] or a [`PullingExecutor`], within the
//!   [`Limits`] of its [`QueryContext`] and its share of the [`CpuSlots`].
//!
//! # Three ways to stop early
//!
//! | | Cause | What happens | Result |
//! |---|---|---|---|
//! | Finishing early | A processor, such as LIMIT, needs no more | Those above it are dropped; those below see their input end | `Ok` |
//! | Failure | An error or panic in a processor, or a limit | No port changes again and no task starts | The first error |
//! | Cancellation | [`base::Cancellation`], or a dropped [`PullingExecutor`] | As for failure | `QUERY_WAS_CANCELLED` |
//!
//! Since a failed graph is frozen, an input that ends is always a complete one. That is why a sink may commit then.
//! Nor can the run fail after that: whatever still works above the sink is no longer wanted, and its errors are dropped.

mod context;
mod diagram;
mod executor;
mod operator;
mod pipe;
mod port;
mod processor;
mod processors;
mod profile;
mod progress;
mod slots;

pub use context::{Attached, Limits, QueryContext, ThreadContext};

pub use diagram::Diagram;
pub use executor::{Pipeline, PullingExecutor};
pub use operator::{Accumulate, Expand, Sink, Source, Transform};
pub use pipe::Pipe;
pub use port::{Input, Output, Ports};
pub use processor::{Processor, Status};
pub use profile::{Figures, ProcessorProfile, ProcessorState};
pub use progress::{ChangedRows, Progress, ReadProgress, WriteProgress};
pub use slots::{CpuShare, CpuSlots, WORKER_STACK_BYTES};
