//! The processors that a [`Pipe`](crate::Pipe) is built from: those that wrap an operator, and those that route lanes.

mod adapters;
mod order;
mod routing;

pub(crate) use adapters::{AccumulateAdapter, ExpandAdapter, SinkAdapter, SourceAdapter, TransformAdapter};
pub(crate) use order::RestoreOrder;
pub(crate) use routing::{Concat, DelayedPorts, NullSource, Resize};
