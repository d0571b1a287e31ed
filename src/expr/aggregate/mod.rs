//! What an aggregate function is.
//!
//! Operators see only an [`Aggregate`] and its [`States`], which hold one state for each group and are called
//! once for a chunk.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use base::{Result, Settings};
use column::{AggregateSignature, Column, DataType, Scalar};

use crate::{About, Args, Registry};

#[derive(Clone, Copy)]
pub struct AggregateFunction {
    pub about: About,
    bind: fn(&AggregateSignature) -> Result<Aggregate>,
}

impl AggregateFunction {
    pub const fn new(about: About, bind: fn(&AggregateSignature) -> Result<Aggregate>) -> Self {
        Self { about, bind }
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
}

impl Registry {
    /// Whether `name` is an aggregate function, perhaps with combinators such as `-If`.
    pub fn is_aggregate(&self, name: &str) -> bool {
        self.aggregate(name).is_some()
    }

    /// Binds an aggregate. Its states take columns of exactly the types in `arguments`, in any form.
    pub fn bind_aggregate(
        &self,
        name: &str,
        parameters: Vec<Scalar>,
        arguments: Vec<DataType>,
        _: &Settings,
    ) -> Result<Aggregate> {
        let function = self.aggregate(name).ok_or_else(|| self.unknown(name))?;
        (function.bind)(&AggregateSignature { name: function.about.name.to_owned(), parameters, arguments })
    }
}

/// The group that each row of a chunk belongs to.
#[derive(Clone, Copy)]
pub enum Groups<'a> {
    /// All rows are in this group.
    One(u32),
    Each(&'a [u32]),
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
