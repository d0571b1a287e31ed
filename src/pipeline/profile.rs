//! Where the time of a run went.

use std::time::Duration;

/// What one processor did. A run has one for each, in the order of its pipe.
#[derive(Clone, Debug, Default)]
pub struct ProcessorProfile {
    pub name: String,
    /// The step of the plan that it belongs to, if any.
    pub step: String,
    /// The positions of the processors that take its output.
    pub consumers: Vec<usize>,
    pub figures: Figures,
    pub state: ProcessorState,
}

/// What a processor is doing, from the busiest to the idlest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProcessorState {
    Working,
    /// It waits for a thread.
    Ready,
    /// It waits for something outside the graph.
    Async,
    PortFull,
    NeedData,
    /// None of its rows have been asked for yet.
    #[default]
    Dormant,
    Finished,
}

impl ProcessorState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Ready => "ready",
            Self::Async => "awaits I/O",
            Self::PortFull => "output full",
            Self::NeedData => "needs input",
            Self::Dormant => "not begun",
            Self::Finished => "finished",
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    pub input_rows: u64,
    pub output_rows: u64,
    pub work: Duration,
    /// Time spent waiting for a chunk, or for something outside the graph.
    pub input_wait: Duration,
    /// Time spent waiting for a consumer to take its chunk.
    pub output_wait: Duration,
}

impl std::iter::Sum for Figures {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            input_rows: sum.input_rows + next.input_rows,
            output_rows: sum.output_rows + next.output_rows,
            work: sum.work + next.work,
            input_wait: sum.input_wait + next.input_wait,
            output_wait: sum.output_wait + next.output_wait,
        })
    }
}
