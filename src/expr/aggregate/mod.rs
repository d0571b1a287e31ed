//! What an aggregate function is.
//!
//! Operators see only an [`Aggregate`] and its [`States`], which hold one state for each group and are called
//! once for a chunk. The [`aggregate`](macro@crate::aggregate) attribute declares one from a **binder**,
//! `fn(&AggregateCall) -> Result<Aggregate>`, which looks at the parameters and argument types, and picks an
//! [`Accumulator`].
//!
//! A binder sees no `Nullable` or `LowCardinality`. Skipping NULLs, and each combinator such as `-If`, is a wrapper
//! around `dyn States`, and so is written and compiled once.

mod accumulator;
mod call;
mod combinators;
mod composite;
mod deferred;
mod keyed;
mod repeats;
mod state;
mod twofold;
mod values;
mod wrappers;

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

pub use accumulator::Accumulator;
use base::Result;
pub use call::AggregateCall;
use column::{AggregateSignature, Column, DataType};
pub use combinators::STATE_VERSION;
pub use state::State;
pub use twofold::Twofold;
pub use values::{ValueList, ValueSet};

use crate::{About, Args};

#[derive(Clone, Copy)]
pub struct AggregateFunction {
    pub about: About,
    bind: fn(&AggregateCall) -> Result<Aggregate>,
    takes_nulls: bool,
    is_never_null: bool,
}

impl AggregateFunction {
    pub const fn new(about: About, bind: fn(&AggregateCall) -> Result<Aggregate>) -> Self {
        Self { about, bind, takes_nulls: false, is_never_null: false }
    }

    /// See [`About::aliases`].
    pub const fn aliases(self, aliases: &'static str) -> Self {
        Self { about: self.about.aliases(aliases), ..self }
    }

    pub const fn any_case(self) -> Self {
        Self { about: self.about.any_case(), ..self }
    }

    /// The function sees nullable types and columns itself. Otherwise rows with a NULL argument are skipped.
    pub const fn takes_nulls(self) -> Self {
        Self { takes_nulls: true, ..self }
    }

    /// Where all rows were skipped, the function gives what it does for no rows, as `count` does, and not NULL.
    pub const fn never_null(self) -> Self {
        Self { is_never_null: true, ..self }
    }
}

/// An aggregate function that is bound to its parameters and the types of its arguments.
#[derive(Clone)]
pub struct Aggregate {
    /// Has the function's own name, with its combinators, whichever alias was written.
    pub signature: Arc<AggregateSignature>,
    pub result: DataType,
    /// Whether the result depends on the order of the rows, as that of `groupArray` or `any` does.
    pub is_order_sensitive: bool,
    new_states: Arc<dyn Fn() -> Box<dyn States> + Send + Sync>,
}

impl Aggregate {
    /// States for no groups yet.
    pub fn new_states(&self) -> Box<dyn States> {
        (self.new_states)()
    }

    pub fn order_sensitive(self) -> Self {
        Self { is_order_sensitive: true, ..self }
    }
}

impl PartialEq for Aggregate {
    fn eq(&self, other: &Self) -> bool {
        self.signature == other.signature && self.result == other.result
    }
}

/// The other side of a [`States::merge`], in its own type.
fn same_kind<S: States>(other: &dyn States) -> &S {
    (other as &dyn Any).downcast_ref().expect("states are merged only with those of the same aggregate")
}

/// The group that each row of a chunk belongs to.
#[derive(Clone, Copy)]
pub enum Groups<'a> {
    /// All rows are in this group.
    One(u32),
    Each(&'a [u32]),
}

impl Groups<'_> {
    /// Hands each row's value to `add`, with the state of the row's group.
    #[inline(always)]
    pub fn each<S, V>(self, states: &mut [S], values: impl IntoIterator<Item = V>, mut add: impl FnMut(&mut S, V)) {
        match self {
            Self::One(group) => {
                let state = &mut states[group as usize];
                values.into_iter().for_each(|value| add(state, value));
            }
            Self::Each(groups) => {
                groups.iter().zip(values).for_each(|(&group, value)| add(&mut states[group as usize], value));
            }
        }
    }

    #[inline]
    pub fn of_row(self, row: usize) -> u32 {
        match self {
            Self::One(group) => group,
            Self::Each(groups) => groups[row],
        }
    }
}

/// The states of one aggregate, by group number.
pub trait States: Any + Send + Sync {
    /// Adds empty states up to this many groups, or drops those beyond.
    fn resize(&mut self, groups: usize);

    fn add(&mut self, groups: Groups, args: &Args) -> Result<()>;

    /// Merges state `sources[i]` of `other` into state `targets[i]`, for each `i` in order. The rows of the source
    /// count as coming later. `other` was made by the same [`Aggregate`].
    fn merge(&mut self, targets: &[u32], other: &dyn States, sources: &[u32]) -> Result<()>;

    /// The results of some groups. Their states stay as they are, and may take more rows.
    fn finish(&self, groups: Range<usize>) -> Result<Column>;

    /// Appends one state, as it is stored in a column of type `AggregateFunction`.
    fn save(&self, group: usize, out: &mut Vec<u8>);

    /// Merges a saved state, which is taken from the front of `input`, into a group's.
    fn load(&mut self, group: usize, input: &mut &[u8]) -> Result<()>;

    /// About how much memory the states hold.
    fn byte_size(&self) -> usize;
}
