//! The hash join, which serves every kind of join.
//!
//! The right side is gathered into a table. For each chunk of the left side the table gives the pairs of rows whose
//! keys are equal, the rest of the condition drops some of them, and the [`JoinKind`] says what becomes of the pairs
//! that remain and of the rows that are in none. With no keys, all pairs are candidates.

mod build;
mod probe;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use build::{Filling, JoinTable};
use column::kernels::Comparison;
use column::{Chunk, Field, Header};
use expr::{Evaluator, RuntimeFilter};
use parking_lot::Mutex;
use pipeline::Pipe;
use probe::Joining;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JoinKind {
    pub left: Side,
    pub right: Side,
    /// False for an anti join, which gives only rows without a match.
    pub gives_matches: bool,
}

/// How a join treats the rows of one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side {
    /// A row without a match is given too, beside default values.
    pub keeps_unmatched: bool,
    pub matches: Matches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matches {
    All,
    First,
    /// A second match is an error, as for a scalar subquery. Only for the left side.
    AtMostOne,
}

impl JoinKind {
    pub const INNER: Self = {
        let side = Side { keeps_unmatched: false, matches: Matches::All };
        Self { left: side, right: side, gives_matches: true }
    };

    /// A join that gives each left row, or with `keeps_unmatched` false, each that has a match.
    pub fn left(keeps_unmatched: bool, matches: Matches) -> Self {
        Self { left: Side { keeps_unmatched, matches }, ..Self::INNER }
    }

    /// The join that gives the same rows with its sides exchanged.
    pub fn swapped(self) -> Self {
        Self { left: self.right, right: self.left, ..self }
    }
}

pub struct JoinKey {
    /// Positions of columns of the same type, but that either may be nullable.
    pub left: usize,
    pub right: usize,
    pub matches_nulls: bool,
    /// Is told which keys the right side has, before the left is read.
    pub filter: Option<Arc<RuntimeFilter>>,
}

/// Some columns of each side, by position. The left ones come first.
#[derive(Clone, Default)]
pub struct Picks {
    pub left: Vec<usize>,
    pub right: Vec<usize>,
}

pub struct Join {
    pub kind: JoinKind,
    pub keys: Vec<JoinKey>,
    /// For ASOF: only the nearest right row for which the left column compares so with the right one is a match.
    pub nearest: Option<(usize, Comparison, usize)>,
    /// What a pair must meet beside having equal keys, and the columns that this reads.
    pub condition: Option<(Evaluator, Picks)>,
    pub output: Picks,
}

struct Shared {
    join: Join,
    left_header: Header,
    right_header: Header,
    right_chunks: Mutex<Vec<Chunk>>,
    /// The last lane to finish its side makes the table, or gives the right rows without a match.
    lanes_filling: AtomicUsize,
    lanes_joining: AtomicUsize,
    table: OnceLock<JoinTable>,
}

pub fn join(left: Pipe, mut right: Pipe, join: Join) -> Pipe {
    // Which match is the first must not depend on how the lanes happen to run.
    if join.kind.left.matches == Matches::First && !join.output.right.is_empty() {
        right = right.into_single_lane();
    }
    let pick = |header: &[Field], positions: &[usize]| {
        Vec::from_iter(positions.iter().map(|&position| header[position].clone()))
    };
    let header = [pick(left.header(), &join.output.left), pick(right.header(), &join.output.right)].concat();
    let shared = Arc::new(Shared {
        join,
        left_header: left.header().clone(),
        right_header: right.header().clone(),
        right_chunks: Mutex::default(),
        lanes_filling: AtomicUsize::new(right.lanes()),
        lanes_joining: AtomicUsize::new(left.lanes()),
        table: OnceLock::new(),
    });
    let filled = right.add_accumulate(Header::default(), |_| Box::new(Filling(shared.clone())));
    left.add_gated_expand(filled, header.into(), |_| Box::new(Joining::new(shared.clone())))
}
