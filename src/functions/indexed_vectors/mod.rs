//! Indexed vectors: sparse vectors of numbers that live in the state of `groupNumericIndexedVector`.

mod format;
pub mod pointwise;

use base::Result;
use column::{Column, DataType, Scalar};
use expr::aggregate::{Accumulator, AggregateCall, Groups};
use expr::cast::{CastMode, cast};
use expr::function::limits::check_length;
use expr::function::row::Output;
use expr::{Aggregate, AggregateFunction, Args, Call, Expr, Function, Kernel, aggregate, scalar};
use format::{Format, Vector, load};

use crate::binding::only;

pub const FUNCTIONS: &[Function] = &[
    NUMERIC_INDEXED_VECTOR_BUILD,
    NUMERIC_INDEXED_VECTOR_TO_MAP,
    NUMERIC_INDEXED_VECTOR_GET_VALUE,
    NUMERIC_INDEXED_VECTOR_CARDINALITY,
    NUMERIC_INDEXED_VECTOR_ALL_VALUE_SUM,
];

pub const AGGREGATES: &[AggregateFunction] = &[GROUP_NUMERIC_INDEXED_VECTOR];

/// The sum of the second argument. Its state is an indexed vector, with a sum for each index in the first argument. A
/// float has 40 bits before the point and 24 after it, unless parameters such as `('BSI', 50, 14)` say otherwise.
/// Example: `groupNumericIndexedVector(number % 2, number) FROM numbers(4)` gives `6`.
#[aggregate]
fn group_numeric_indexed_vector(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=3, 2..=2)?;
    let format = Format::new(call.types(), call.parameters())?;
    call.aggregate(DataType::FLOAT64, SumByIndex(format)).casting([DataType::INT64])
}

struct SumByIndex(Format);

fn add_at(vector: &mut Vector, (&index, &number): (&i64, &i64)) {
    let sum = vector.entry(index).or_default();
    *sum = sum.wrapping_add(number);
}

impl Accumulator for SumByIndex {
    type State = Vector;

    fn add(&self, states: &mut [Vector], groups: Groups, args: &Args) -> Result<()> {
        groups.each(states, args.numbers(0).iter().zip(&self.0.encode(args.flat(1))?), add_at);
        Ok(())
    }

    fn merge(&self, vector: &mut Vector, other: &Vector) {
        other.iter().for_each(|entry| add_at(vector, entry));
    }

    fn finish(&self, states: &[Vector]) -> Result<Column> {
        Ok(states.iter().map(|vector| self.0.total(vector)).collect())
    }
}

/// The format of an argument that must be an indexed vector.
fn expect_vector(call: &Call, index: usize) -> Result<Format> {
    match call.data_type(index)? {
        DataType::AggregateFunction(state) if state.name.trim_end_matches("If") == "groupNumericIndexedVector" => {
            Format::new(&state.arguments, &state.parameters)
        }
        _ => Err(call.wrong_type(index, "an indexed vector")),
    }
}

/// A function of one vector that gives a number.
fn summary<T: Output + Default + 'static>(call: &Call, compute: fn(Format, &Vector) -> T) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let format = expect_vector(call, 0)?;
    Ok(Kernel::new(T::data_type(), move |args| {
        Result::collect(args.rows(), |row| Ok(compute(format, &load(args.strings(0).get(row))?)))
    }))
}

/// The indexed vector of a map from integers to numbers.
/// Example: `numericIndexedVectorToMap(numericIndexedVectorBuild(map(7, 1, 2, 5, 7, 3)))` gives `{2:5,7:4}`.
#[scalar]
fn numeric_indexed_vector_build(call: &Call) -> Result<Expr> {
    let map = only(call)?;
    call.expect(0, "a map", |given| matches!(given, DataType::Map(_)))?;
    let state = Scalar::string("groupNumericIndexedVectorState").into();
    call.invoke("arrayReduce", [state, call.invoke("mapKeys", [map.clone()])?, call.invoke("mapValues", [map])?])
}

/// The map of an indexed vector, in the order of the indexes.
/// Example: `numericIndexedVectorToMap(groupNumericIndexedVectorState(number % 2, number)) FROM numbers(4)` gives `{0:2,1:4}`.
#[scalar]
fn numeric_indexed_vector_to_map(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let format = expect_vector(call, 0)?;
    let index_type = DataType::Number(format.index);
    Ok(Kernel::new(DataType::map(index_type.clone(), DataType::Number(format.value)), move |args| {
        let mut offsets = vec![0];
        let mut entries = Vec::new();
        for saved in args.strings(0).iter() {
            entries.extend(load(saved)?);
            offsets.push(check_length(entries.len())?);
        }
        let indexes =
            cast(&entries.iter().map(|entry| entry.0).collect(), &DataType::INT64, &index_type, CastMode::Plain)?;
        let values = format.decode(entries.iter().map(|entry| entry.1))?;
        Ok(Column::lists(offsets, Column::tuples([indexes, values], entries.len())))
    }))
}

/// The number at an index of an indexed vector, or 0.
/// Example: `numericIndexedVectorGetValue(numericIndexedVectorBuild(map(2, 5)), 2)` gives `5`.
#[scalar]
fn numeric_indexed_vector_get_value(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let format = expect_vector(call, 0)?;
    call.expect(1, "an integer", DataType::is_integer)?;
    let kernel = Kernel::new(DataType::Number(format.value), move |args| {
        let constant = args.constant(0).map(|saved| load(saved.as_strings().get(0))).transpose()?;
        let stored = |(row, &index): (usize, &i128)| {
            let at =
                |vector: &Vector| i64::try_from(index).ok().and_then(|index| vector.get(&index).copied()).unwrap_or(0);
            constant.as_ref().map_or_else(|| Ok(at(&load(args.strings(0).get(row))?)), |vector| Ok(at(vector)))
        };
        format.decode(args.numbers(1).iter().enumerate().map(stored).collect::<Result<Vec<_>>>()?.into_iter())
    });
    Ok(kernel.casting([call.types()[0].clone(), i128::data_type()]))
}

/// How many indexes an indexed vector has, also with the number 0.
/// Example: `numericIndexedVectorCardinality(numericIndexedVectorBuild(map(2, 5, 3, 0)))` gives `2`.
#[scalar]
fn numeric_indexed_vector_cardinality(call: &Call) -> Result<Kernel> {
    summary(call, |_, vector| vector.len() as u64)
}

/// The sum of the numbers in an indexed vector.
/// Example: `numericIndexedVectorAllValueSum(numericIndexedVectorBuild(map(2, 200, 3, 100)))` gives `300`.
#[scalar]
fn numeric_indexed_vector_all_value_sum(call: &Call) -> Result<Kernel> {
    summary(call, Format::total)
}
