//! The hash join, which serves every kind of join.
//!
//! The right side is gathered into a table. For each chunk of the left side the table gives the pairs of rows whose
//! keys are equal, the rest of the condition drops some of them, and the [`JoinKind`] says what becomes of the pairs
//! that remain and of the rows that are in none. With no keys, all pairs are candidates, unless the condition is
//! an OR whose every branch has some. Among many candidates, [inequalities](ranges) are answered by a search.
//!
//! If the right side does not fit in memory, both sides are dealt to buckets on disk, which are joined pair by pair.
//! A bucket that is still too large, since its rows have one key or none, is joined [a slice at a time](sliced).

mod candidates;
mod left;
mod pairs;
mod probe;
mod ranges;
mod right;
mod sliced;
mod table;

use std::sync::Arc;

use column::kernels::Comparison;
use column::keys::KeyLayout;
use column::{Chunk, Column, DataType, Field, Header, Mask};
use expr::{Evaluator, RuntimeFilter};
use left::{Joining, LeftSide};
use pipeline::Pipe;
pub use ranges::Inequality;
use right::{Building, Filling, RightSide};

use crate::spill::HashRows;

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
    /// If there are no `keys`: lists of keys, of which every pair that meets the condition has one in common.
    pub alternatives: Vec<Vec<JoinKey>>,
    /// Parts of the condition by which to search among the rows of a key. There are none beside `alternatives`.
    pub inequalities: Vec<Inequality>,
    /// For ASOF: only the nearest right row for which the left column compares so with the right one is a match.
    pub nearest: Option<(usize, Comparison, usize)>,
    /// What a pair must meet beside having equal keys, and the columns that this reads.
    pub condition: Option<(Evaluator, Picks)>,
    pub output: Picks,
}

/// A join, with the columns of its sides.
struct Spec {
    join: Join,
    left_header: Header,
    right_header: Header,
    /// As the table stores them.
    key_types: Vec<DataType>,
    /// An inner join on each of the alternative keys.
    alternatives: Vec<Spec>,
}

#[derive(Clone, Copy)]
enum Input {
    Left,
    Right,
}

impl Spec {
    fn new(mut join: Join, left_header: &Header, right_header: &Header) -> Self {
        let key_type = |key: &JoinKey| match right_header[key.right].data_type.value_type() {
            data_type if key.matches_nulls => data_type.nullable(),
            data_type => data_type.clone(),
        };
        let alternative = |keys| {
            let join = Join {
                kind: JoinKind::INNER,
                keys,
                alternatives: Vec::new(),
                inequalities: Vec::new(),
                nearest: None,
                condition: None,
                output: Picks::default(),
            };
            Self::new(join, left_header, right_header)
        };
        Self {
            key_types: join.keys.iter().map(key_type).collect(),
            alternatives: join.alternatives.drain(..).map(alternative).collect(),
            left_header: left_header.clone(),
            right_header: right_header.clone(),
            join,
        }
    }

    /// One side's keys as the table stores them, and the rows that have no NULL to keep them from matching.
    fn keys(&self, rows: &Chunk, input: Input) -> (Chunk, Mask) {
        let pick = |left: usize, right: usize| &rows.columns[if let Input::Left = input { left } else { right }];
        let strict = self.join.keys.iter().filter(|key| !key.matches_nulls).map(|key| pick(key.left, key.right));
        let strict = strict.chain(self.join.nearest.map(|(left, _, right)| pick(left, right)));
        let valid =
            strict.filter_map(Column::validity).fold(Mask::filled(rows.rows, true), |all, valid| all.and(&valid));
        let column = |key: &JoinKey| match pick(key.left, key.right) {
            column if key.matches_nulls => column.to_nullable(),
            column => column.without_nulls(),
        };
        (Chunk::new(self.join.keys.iter().map(column).collect(), rows.rows), valid)
    }

    fn hash(self: &Arc<Self>, input: Input) -> HashRows {
        let (spec, layout) = (self.clone(), KeyLayout::new(&self.key_types));
        Arc::new(move |rows| layout.pack(&spec.keys(rows, input).0.columns, rows.rows).hashes())
    }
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
    let (spec, lanes) = (Arc::new(Spec::new(join, left.header(), right.header())), right.lanes());
    let right_side = Arc::new(RightSide::new(spec, lanes));
    let built = right
        .add_accumulate(Header::default(), |_| Box::new(Filling::new(right_side.clone())))
        .resize(lanes)
        .add_gated_sources(Header::default(), |_| Box::new(Building(right_side.clone())));
    let left_side = Arc::new(LeftSide::new(left.lanes()));
    left.add_gated_expand(built, header.into(), |_| Box::new(Joining::new(left_side.clone(), right_side.clone())))
}
