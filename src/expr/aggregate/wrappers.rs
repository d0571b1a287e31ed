//! Changing what goes into an aggregate's states, or what comes out of them.

use std::ops::Range;
use std::sync::Arc;

use base::Result;
use column::kernels::{choose, filter_slice};
use column::{Column, DataType, Mask};

use super::{Aggregate, Groups, State, States, same_kind};
use crate::Args;
use crate::cast::{self, CastMode};

type Feed = dyn Fn(&mut dyn States, Groups, &Args) -> Result<()> + Send + Sync;
type Finish = dyn Fn(&dyn States, Range<usize>) -> Result<Column> + Send + Sync;

impl Aggregate {
    /// Casts the leading arguments to these types before the accumulator sees them.
    pub fn casting(self, types: impl IntoIterator<Item = DataType>) -> Result<Self> {
        let casts = Vec::from_iter(self.signature.arguments.iter().cloned().zip(types));
        casts.iter().try_for_each(|(from, to)| cast::check(from, to))?;
        if casts.iter().all(|(from, to)| from == to) {
            return Ok(self);
        }
        Ok(self.feeding(move |states, groups, args| {
            let mut columns = args.columns().to_vec();
            for (column, (from, to)) in columns.iter_mut().zip(&casts) {
                *column = cast::cast(column, from, to, CastMode::Plain)?;
            }
            states.add(groups, &Args::new(columns, args.rows()))
        }))
    }

    /// The same states, which take in rows through `feed`.
    pub fn feeding(self, feed: impl Fn(&mut dyn States, Groups, &Args) -> Result<()> + Send + Sync + 'static) -> Self {
        self.adapted(Arc::new(feed), Arc::new(|states, groups| states.finish(groups)))
    }

    /// The same states, whose results are those of `finish`.
    pub fn finishing(
        self,
        result: DataType,
        finish: impl Fn(&dyn States, Range<usize>) -> Result<Column> + Send + Sync + 'static,
    ) -> Self {
        Self { result, ..self.adapted(Arc::new(|states, groups, args| states.add(groups, args)), Arc::new(finish)) }
    }

    /// The same states, whose results are changed into those of type `result`.
    pub fn mapped(self, result: DataType, change: impl Fn(&Column) -> Result<Column> + Send + Sync + 'static) -> Self {
        self.finishing(result, move |states, groups| change(&states.finish(groups)?))
    }

    /// Casts the results to another type.
    pub fn converted(self, result: DataType) -> Self {
        let (from, to) = (self.result.clone(), result.clone());
        self.mapped(result, move |results| Ok(cast::cast(results, &from, &to, CastMode::Plain)?.into_flat()))
    }

    /// An accumulator computes a `BFloat16` as it would a `Float32`.
    pub(super) fn truncating_bfloat16(self) -> Self {
        if !self.result.holds_bfloat16() {
            return self;
        }
        let result = self.result.clone();
        self.mapped(result.clone(), move |results| Ok(column::bfloat16::truncate_column(results, &result)))
    }

    /// Gives the result another type of the same layout, such as a tuple with names.
    pub fn typed(self, result: DataType) -> Self {
        Self { result, ..self }
    }

    /// Hands the states one argument, the tuple of all.
    pub fn on_whole_rows(self) -> Self {
        self.feeding(|states, groups, args| {
            states.add(groups, &Args::new(vec![Column::tuples(args.columns().to_vec(), args.rows())], args.rows()))
        })
    }

    /// The map of this aggregate for each key. It takes one array of tuples, each of a key and then the arguments.
    pub fn by_key(self, key_type: DataType) -> Self {
        super::keyed::keyed(self, Some(key_type))
    }

    fn adapted(self, feed: Arc<Feed>, finish: Arc<Finish>) -> Self {
        let inner = self.new_states;
        let new_states = move || Box::new(Adapted { inner: inner(), feed: feed.clone(), finish: finish.clone() }) as _;
        Self { new_states: Arc::new(new_states), ..self }
    }

    /// Leaves out the rows in which an argument has a NULL that is skipped.
    pub(super) fn skipping_nulls(self, arguments: &[DataType]) -> Self {
        let skips = Vec::from_iter(arguments.iter().map(has_skipped_nulls));
        self.feeding(move |states, groups, args| {
            let columns = args.columns().iter().zip(&skips);
            let values = Vec::from_iter(
                columns.map(|(column, &skips)| if skips { column.without_nulls() } else { column.clone() }),
            );
            add_some(states, groups, &values, &present_rows(args, &skips))
        })
    }

    /// Gives the default of `result`, which is the result type or its nullable form, for a group with no rows.
    pub(super) fn defaulting(self, result: DataType) -> Self {
        let inner = self.new_states;
        let data_type = result.clone();
        let new_states =
            move || Box::new(Defaulting { inner: inner(), has_rows: Vec::new(), result: data_type.clone() }) as _;
        Self { new_states: Arc::new(new_states), result, ..self }
    }
}

/// As in ClickHouse, the NULL of a `Variant` or `Dynamic` is a value like any other to an aggregate.
pub(super) fn has_skipped_nulls(given: &DataType) -> bool {
    given.is_nullable() && !given.is_mixed()
}

/// The rows with no NULL in the arguments that `skips` marks.
pub(super) fn present_rows(args: &Args, skips: &[bool]) -> Mask {
    let skipping = args.columns().iter().zip(skips).filter(|(_, skips)| **skips);
    let valid = skipping.filter_map(|(column, _)| column.validity()).reduce(|all, valid| all.and(&valid));
    valid.unwrap_or_else(|| Mask::filled(args.rows(), true))
}

/// Adds the rows that `kept` selects.
pub(super) fn add_some(states: &mut dyn States, groups: Groups, columns: &[Column], kept: &Mask) -> Result<()> {
    let args = Args::new(columns.iter().map(|column| column.filter(kept)).collect(), kept.count());
    match groups {
        Groups::Each(each) if args.rows() < kept.len() => states.add(Groups::Each(&filter_slice(each, kept)), &args),
        _ => states.add(groups, &args),
    }
}

struct Adapted {
    inner: Box<dyn States>,
    feed: Arc<Feed>,
    finish: Arc<Finish>,
}

impl States for Adapted {
    fn resize(&mut self, groups: usize) {
        self.inner.resize(groups);
    }

    fn add(&mut self, groups: Groups, args: &Args) -> Result<()> {
        if args.rows() == 0 { Ok(()) } else { (self.feed)(&mut *self.inner, groups, args) }
    }

    fn merge(&mut self, targets: &[u32], other: &dyn States, sources: &[u32]) -> Result<()> {
        self.inner.merge(targets, &*same_kind::<Self>(other).inner, sources)
    }

    fn finish(&self, groups: Range<usize>) -> Result<Column> {
        (self.finish)(&*self.inner, groups)
    }

    fn save(&self, group: usize, out: &mut Vec<u8>) {
        self.inner.save(group, out);
    }

    fn load(&mut self, group: usize, input: &mut &[u8]) -> Result<()> {
        self.inner.load(group, input)
    }

    fn byte_size(&self) -> usize {
        self.inner.byte_size()
    }
}

struct Defaulting {
    inner: Box<dyn States>,
    has_rows: Vec<bool>,
    result: DataType,
}

impl States for Defaulting {
    fn resize(&mut self, groups: usize) {
        self.inner.resize(groups);
        self.has_rows.resize(groups, false);
    }

    fn add(&mut self, groups: Groups, args: &Args) -> Result<()> {
        let rows = if matches!(groups, Groups::One(_)) { args.rows().min(1) } else { args.rows() };
        groups.each(&mut self.has_rows, 0..rows, |has_rows, _| *has_rows = true);
        self.inner.add(groups, args)
    }

    fn merge(&mut self, targets: &[u32], other: &dyn States, sources: &[u32]) -> Result<()> {
        let other = same_kind::<Self>(other);
        Groups::Each(targets)
            .each(&mut self.has_rows, sources, |has_rows, &source| *has_rows |= other.has_rows[source as usize]);
        self.inner.merge(targets, &*other.inner, sources)
    }

    fn finish(&self, groups: Range<usize>) -> Result<Column> {
        let has_rows = Mask::from_iter(self.has_rows[groups.clone()].iter().copied());
        let values = match self.inner.finish(groups.clone()) {
            // A function may refuse to answer for no rows, where its answer is not wanted.
            Err(_) if !has_rows.all() => {
                let finish = |group: usize| match self.has_rows[group] {
                    true => self.inner.finish(group..group + 1),
                    false => Ok(self.result.value_type().default_column(1)),
                };
                Column::concat(&groups.map(|group| Ok(finish(group)?.without_nulls())).collect::<Result<Vec<_>>>()?)
            }
            values => values?,
        };
        Ok(match self.result.is_nullable() {
            true => Column::nullable(values, has_rows),
            false => choose(&has_rows, &values, &self.result.default_column(values.len())).into_flat(),
        })
    }

    fn save(&self, group: usize, out: &mut Vec<u8>) {
        self.has_rows[group].save(out);
        self.inner.save(group, out);
    }

    fn load(&mut self, group: usize, input: &mut &[u8]) -> Result<()> {
        self.has_rows[group] |= bool::load(input)?;
        self.inner.load(group, input)
    }

    fn byte_size(&self) -> usize {
        self.inner.byte_size() + self.has_rows.len()
    }
}
