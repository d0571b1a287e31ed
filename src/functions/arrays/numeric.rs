//! Sums, differences and other aggregates of the elements of arrays, or of what a lambda gives for them.

use std::ops::Range;

use base::{Result, bail};
use column::{Column, DataType, Lists, Native, Primitive};
use expr::aggregate::Groups;
use expr::aggregate::States;
use expr::{Aggregate, Args, Call, Expr, Function, Kernel, scalar};

use super::{aligned, element_of, map_each, mapped};
use crate::arithmetic::elementwise::elements;
use crate::arithmetic::integer;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    ARRAY_REDUCE, ARRAY_REDUCE_IN_RANGES, INITIALIZE_AGGREGATION, FINALIZE_AGGREGATION, ARRAY_PRODUCT,
    ARRAY_DIFFERENCE;
    /// The sum of the elements.
    /// Example: `arraySum(x -> x * 2, [1, 2, 3])` gives `12`.
    "arraySum" => rewrite(|call| reduce(call, "sum", numbers(call)?));
    /// The mean of the elements, or 0.
    /// Example: `arrayAvg([1, 2])` gives `1.5`.
    "arrayAvg" => rewrite(|call| reduce(call, "avgOrDefault", numbers(call)?));
    /// The least element, or the default.
    /// Example: `arrayMin([2, 1, 3])` gives `1`.
    "arrayMin" => rewrite(|call| reduce(call, "min", mapped(call, 0)?));
    /// The greatest element, or the default.
    /// Example: `arrayMax([2, 1, 3])` gives `3`.
    "arrayMax" => rewrite(|call| reduce(call, "max", mapped(call, 0)?));
    /// The running sums of the elements.
    /// Example: `arrayCumSum([1, 2, 3])` gives `[1,3,6]`.
    "arrayCumSum" => rewrite(|call| running_sums(call, false));
    /// Running sums that begin anew whenever they fall below zero.
    /// Example: `arrayCumSumNonNegative([1, -5, 3])` gives `[1,0,3]`.
    "arrayCumSumNonNegative" => rewrite(|call| running_sums(call, true));
};

/// The array that a function works on, which must be of numbers.
fn numbers(call: &Call) -> Result<Expr> {
    let array = mapped(call, 0)?;
    match element_of(&array) {
        number if number.is_any_number() => Ok(array),
        DataType::Nothing => array.cast(&DataType::array(DataType::UINT8)),
        other => bail!(IllegalTypeOfArgument, "function {} needs numbers, not {other}", call.name()),
    }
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
    states.add(Groups::Each(&owners), &Args::new(aligned(args, first)?, owners.len()))
}

fn reduce(call: &Call, name: &str, array: Expr) -> Result<Expr> {
    let unlike_sql = base::Settings::default();
    let aggregate = call.registry.bind_aggregate(name, Vec::new(), vec![element_of(&array)], &unlike_sql)?;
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
    call.registry.bind_aggregate(&named.name, named.parameters.clone(), arguments, &base::Settings::default())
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

/// The product of the elements, as a float; 0 for none.
/// Example: `arrayProduct([2, 3, 4])` gives `24`.
#[scalar]
fn array_product(call: &Call) -> Result<Expr> {
    let kernel = Kernel::new(DataType::FLOAT64, |args| {
        let factors = args.lists(0).values.values::<f64>();
        let product = |range: Range<usize>| factors[range].iter().copied().reduce(|left, right| left * right);
        Ok(args.lists(0).ranges().map(|range| product(range).unwrap_or(0.0)).collect())
    });
    kernel.casting([DataType::array(DataType::FLOAT64)]).can_fail(false).bind(call.name(), vec![numbers(call)?])
}

/// The type that `sum` gives for numbers of a type.
pub fn sum_type(number: &DataType) -> DataType {
    match number.primitive() {
        _ if number.is_decimal() => DataType::decimal_of_width(16, number.scale()),
        Some(integer) if !integer.is_float() => {
            DataType::Number(Primitive::integer(integer.is_signed(), integer.bytes().max(8)))
        }
        _ => DataType::FLOAT64,
    }
}

fn running_sums(call: &Call, stops_at_zero: bool) -> Result<Expr> {
    fn scan<T: Native>(lists: &Lists, stops_at_zero: bool, add: fn(T, T) -> T) -> Column {
        let mut sums = lists.values.values::<T>().to_vec();
        for range in lists.ranges() {
            let mut total = T::default();
            for sum in &mut sums[range] {
                total = add(total, *sum);
                total = if stops_at_zero && total < T::default() { T::default() } else { total };
                *sum = total;
            }
        }
        lists.with_values(sums.into())
    }
    let array = numbers(call)?;
    let result = DataType::array(sum_type(&element_of(&array)));
    let kernel = Kernel::new(result.clone(), move |args| {
        let lists = args.lists(0);
        Ok(match lists.values.as_numbers().primitive() {
            Primitive::UInt64 => scan(lists, stops_at_zero, u64::wrapping_add),
            Primitive::Int64 => scan(lists, stops_at_zero, i64::wrapping_add),
            Primitive::UInt128 => scan(lists, stops_at_zero, u128::wrapping_add),
            Primitive::Int128 => scan(lists, stops_at_zero, i128::wrapping_add),
            _ => scan(lists, stops_at_zero, |left: f64, right| left + right),
        })
    });
    kernel.casting([result]).can_fail(false).bind(call.name(), vec![array])
}

/// How much each element exceeds the one before it; 0 for the first.
/// Example: `arrayDifference([1, 4, 2])` gives `[0,3,-2]`.
#[scalar]
fn array_difference(call: &Call) -> Result<Expr> {
    let array = mapped(call, 0)?;
    let array = match element_of(&array) {
        DataType::DateTime(_) => array.cast(&DataType::array(DataType::UINT32))?,
        other if other.is_number() || other.is_date_or_time() => array,
        _ => numbers(call)?,
    };
    let first = call.invoke("arrayElement", [array.clone(), integer(1)])?;
    let earlier = call.invoke("arrayShiftRight", [array.clone(), integer(1), first])?;
    call.invoke("minus", [array, earlier])
}
