//! Aggregates whose state takes a few floats a row, as most of statistics does.

use std::marker::PhantomData;

use base::Result;
use column::{Column, DataType, Native};
use expr::aggregate::{Accumulator, AggregateCall, Groups, State};
use expr::function::row::Output;
use expr::{Aggregate, Args};

/// What is kept of rows of `N` numbers.
pub trait Summary<const N: usize, T = f64>: State + Default {
    fn add(&mut self, row: [T; N]);

    /// The rows of `other` count as coming later.
    fn merge(&mut self, other: &Self);
}

/// All of the rows.
impl<const N: usize, T: Native + State> Summary<N, T> for Vec<[T; N]> {
    fn add(&mut self, row: [T; N]) {
        self.push(row);
    }

    fn merge(&mut self, other: &Self) {
        self.extend_from_slice(other);
    }
}

type Finish<S> = dyn Fn(&[S]) -> Result<Column> + Send + Sync;

struct Summarizing<S, const N: usize, T>(Box<Finish<S>>, PhantomData<T>);

impl<S: Summary<N, T>, const N: usize, T: Native> Accumulator for Summarizing<S, N, T> {
    type State = S;

    fn add(&self, states: &mut [S], groups: Groups, args: &Args) -> Result<()> {
        let columns: [&[T]; N] = std::array::from_fn(|index| args.numbers(index));
        groups.each(states, 0..args.rows(), |state, row| state.add(columns.map(|column| column[row])));
        Ok(())
    }

    fn merge(&self, state: &mut S, other: &S) {
        state.merge(other);
    }

    fn finish(&self, states: &[S]) -> Result<Column> {
        (self.0)(states)
    }
}

/// An aggregate of `N` numbers, dates or times, whose result for each summary is given by `finish`.
pub fn summarize<S: Summary<N>, const N: usize, R: Output>(
    call: &AggregateCall,
    finish: impl Fn(&S) -> R + Send + Sync + 'static,
) -> Result<Aggregate> {
    summarize_as::<f64, S, N, R>(call, finish)
}

/// Like [`summarize`], with the arguments as `T` and not as floats.
pub fn summarize_as<T: Native, S: Summary<N, T>, const N: usize, R: Output>(
    call: &AggregateCall,
    finish: impl Fn(&S) -> R + Send + Sync + 'static,
) -> Result<Aggregate> {
    call.expect_counts(0..=usize::MAX, N..=N)?;
    call.expect_each("a number", |given| given.is_any_number() || given.is_date_or_time())?;
    let finish = move |states: &[S]| R::collect(states.len(), |group| finish(&states[group]));
    let summarizing = Summarizing::<S, N, T>(Box::new(finish), PhantomData);
    call.aggregate(R::data_type(), summarizing).casting(vec![DataType::Number(T::PRIMITIVE); N])
}

/// Like [`summarize`], for a function that takes no parameters, and only numbers.
pub fn statistic<S: Summary<N>, const N: usize, R: Output + 'static>(
    call: &AggregateCall,
    finish: fn(&S) -> R,
) -> Result<Aggregate> {
    call.expect_counts(0..=0, N..=N)?;
    call.expect_each("a number", DataType::is_any_number)?;
    summarize(call, finish)
}
