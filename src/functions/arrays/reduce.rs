//! Aggregate functions that are applied within each row: to the elements of its arrays, or to the row alone.

use base::{Result, Settings, bail};
use column::{DataType, Scalar};
use expr::aggregate::{Groups, States};
use expr::{Aggregate, Args, Call, Expr, Function, Kernel, scalar};

use super::{element_of, map_each};
use crate::arithmetic::elementwise::elements;

pub const FUNCTIONS: &[Function] =
    &[ARRAY_REDUCE, ARRAY_REDUCE_IN_RANGES, INITIALIZE_AGGREGATION, FINALIZE_AGGREGATION];

/// The query's settings do not apply: an empty array is no reason for `aggregate_functions_null_for_empty` to give NULL.
fn bind_aggregate(call: &Call, name: &str, parameters: Vec<Scalar>, arguments: Vec<DataType>) -> Result<Aggregate> {
    call.registry.bind_aggregate(name, parameters, arguments, &Settings::default())
}

/// A kernel that gives each row a state of its own, for `feed` to add to.
fn per_row(aggregate: Aggregate, feed: fn(&mut dyn States, &Args) -> Result<()>) -> Kernel {
    Kernel::new(aggregate.result.clone(), move |args| {
        let mut states = aggregate.new_states();
        states.resize(args.rows());
        feed(&mut *states, args)?;
        states.finish(0..args.rows())
    })
}

/// Adds the elements of the arguments from `first` on.
fn add_elements(states: &mut dyn States, args: &Args, first: usize) -> Result<()> {
    let owners = args.lists(first).owners();
    states.add(Groups::Each(&owners), &Args::new(args.aligned_elements(first)?, owners.len()))
}

/// The aggregate function `name` of the elements of each array.
pub(super) fn reduce(call: &Call, name: &str, array: Expr) -> Result<Expr> {
    let aggregate = bind_aggregate(call, name, Vec::new(), vec![element_of(&array)])?;
    per_row(aggregate, |states, args| add_elements(states, args, 0)).can_fail(false).bind(call.name(), vec![array])
}

/// Binds the aggregate that the first argument names, perhaps with parameters in brackets.
fn named_aggregate(call: &Call, arguments: Vec<DataType>) -> Result<Aggregate> {
    let name = call.constant_text(0)?;
    let Ok(DataType::AggregateFunction(named)) = DataType::parse(&format!("AggregateFunction({name})")) else {
        bail!(BadArguments, "`{name}` is not the name of an aggregate function");
    };
    if !call.registry.is_aggregate(&named.name) {
        bail!(UnknownAggregateFunction, "unknown aggregate function `{}`", named.name);
    }
    bind_aggregate(call, &named.name, named.parameters.clone(), arguments)
}

fn elements_from(call: &Call, first: usize) -> Result<Vec<DataType>> {
    call.expect_count(first + 1..)?;
    (first..call.count()).map(|index| call.expect_array(index).cloned()).collect()
}

/// Applies the named aggregate function to the elements of equally long arrays.
/// Example: `arrayReduce('groupArray(2)', [5, 1, 3])` gives `[5,1]`.
#[scalar]
fn array_reduce(call: &Call) -> Result<Kernel> {
    Ok(per_row(named_aggregate(call, elements_from(call, 1)?)?, |states, args| add_elements(states, args, 1)))
}

/// Like `arrayReduce`, for each range that the second argument gives as a position and a length.
/// Example: `arrayReduceInRanges('sum', [(1, 2), (2, 2)], [1, 10, 100])` gives `[11,110]`.
#[scalar]
fn array_reduce_in_ranges(call: &Call) -> Result<Expr> {
    elements_from(call, 2)?;
    call.expect(1, "an array of pairs", |given| given.element().is_some_and(|range| range.fields().len() == 2))?;
    map_each(call, &call.arguments()[1..2], &|range| {
        let ends = elements(call, &range[0])?;
        let part = |array: &Expr| call.invoke("arraySlice", [std::slice::from_ref(array), &ends].concat());
        let parts = call.arguments()[2..].iter().map(part);
        call.invoke("arrayReduce", [call.argument(0)].into_iter().chain(parts).collect::<Result<Vec<_>>>()?)
    })
}

/// Applies the named aggregate function to each row alone, most often to make a state.
/// Example: `finalizeAggregation(initializeAggregation('sumState', 5))` gives `5`.
#[scalar(takes_nulls)]
fn initialize_aggregation(call: &Call) -> Result<Kernel> {
    call.expect_count(2..)?;
    Ok(per_row(named_aggregate(call, call.types()[1..].to_vec())?, |states, args| add_rows(states, args, 1)))
}

fn add_rows(states: &mut dyn States, args: &Args, first: usize) -> Result<()> {
    let rows = Vec::from_iter(0..args.rows() as u32);
    states.add(Groups::Each(&rows), &Args::new(args.columns()[first..].to_vec(), args.rows()))
}

/// The result that the state of an aggregate function stands for.
/// Example: `finalizeAggregation(sumState(number)) FROM numbers(4)` gives `6`.
#[scalar]
fn finalize_aggregation(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let DataType::AggregateFunction(stored) = &call.types()[0] else {
        return Err(call.wrong_type(0, "the state of an aggregate function"));
    };
    let name = format!("{}Merge", stored.name);
    let aggregate = call.registry.bind_aggregate(&name, Vec::new(), call.types().to_vec(), call.settings)?;
    Ok(per_row(aggregate, |states, args| add_rows(states, args, 0)))
}
