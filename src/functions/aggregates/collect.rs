//! Aggregates that collect values into an array or a string.

use base::{Result, bail};
use column::{Column, DataType, StringsBuilder, with_width};
use expr::aggregate::{Accumulator, AggregateCall, Groups, ValueList, ValueSet};
use expr::function::limits::check_size;
use expr::{Aggregate, AggregateFunction, Args, aggregate};

pub const FUNCTIONS: &[AggregateFunction] = &[GROUP_ARRAY, GROUP_UNIQ_ARRAY, GROUP_CONCAT, ARRAY_CONCAT_AGG];

/// The array of the values, or with a parameter of that many of the first.
/// Example: `groupArray(3)(number) FROM numbers(5)` gives `[0,1,2]`.
#[aggregate(never_null, aliases = "array_agg")]
fn group_array(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=1, 1..=1)?;
    let element = call.types()[0].clone();
    let limit = call.count_parameter(0)?.unwrap_or(usize::MAX);
    Ok(call.aggregate(DataType::array(element.clone()), All { element, limit }).order_sensitive())
}

struct All {
    element: DataType,
    limit: usize,
}

impl Accumulator for All {
    type State = ValueList;

    fn add(&self, lists: &mut [ValueList], groups: Groups, args: &Args) -> Result<()> {
        if let Column::Numbers(numbers) = args.column(0) {
            with_width!(numbers.primitive(), T => groups.each(lists, numbers.bits::<T>(), |list, &number| {
                if list.len() < self.limit {
                    list.push_number(number);
                }
            }));
            return Ok(());
        }
        groups.each(lists, 0..args.rows(), |list, row| {
            if list.len() < self.limit {
                list.push(args.column(0), row);
            }
        });
        Ok(())
    }

    fn merge(&self, list: &mut ValueList, other: &ValueList) {
        if list.len() < self.limit {
            list.append(other);
        }
    }

    fn finish(&self, lists: &[ValueList]) -> Result<Column> {
        ValueList::arrays(lists.iter(), &self.element, self.limit)
    }
}

/// The array of the distinct values in no certain order, or with a parameter of at most that many.
/// Example: `groupUniqArray(number % 2) FROM numbers(5)` gives `[0,1]`.
#[aggregate(never_null)]
fn group_uniq_array(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=1, 1..=1)?;
    Ok(distinct_values(call, call.count_parameter(0)?.unwrap_or(usize::MAX)))
}

pub(super) fn distinct_values(call: &AggregateCall, limit: usize) -> Aggregate {
    let element = call.types()[0].clone();
    call.aggregate(DataType::array(element.clone()), Unique { element, limit }).ignoring_repeats()
}

struct Unique {
    element: DataType,
    limit: usize,
}

impl Accumulator for Unique {
    type State = ValueSet;

    fn add(&self, sets: &mut [ValueSet], groups: Groups, args: &Args) -> Result<()> {
        groups.each(sets, 0..args.rows(), |set, row| {
            if set.values().len() < self.limit {
                set.insert(args.column(0), row);
            }
        });
        Ok(())
    }

    fn merge(&self, set: &mut ValueSet, other: &ValueSet) {
        if set.values().len() < self.limit {
            set.merge(other);
        }
    }

    fn finish(&self, sets: &[ValueSet]) -> Result<Column> {
        ValueList::arrays(sets.iter().map(ValueSet::values), &self.element, self.limit)
    }
}

/// Joins the values as text. The separator is a parameter or a second argument, and a second parameter limits the
/// number of values.
/// Example: `groupConcat(', ')(number) FROM numbers(3)` gives `0, 1, 2`.
#[aggregate(aliases = "group_concat string_agg")]
fn group_concat(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=2, 1..=2)?;
    let separator = match call.parameters().first().map(|separator| separator.value.as_bytes()) {
        Some(None) => bail!(IllegalTypeOfArgument, "the separator of groupConcat must be a string"),
        given => given.flatten().unwrap_or_default().to_vec(),
    };
    if call.types().len() == 2 {
        call.expect(1, "a string", DataType::is_string)?;
    }
    let rows = All {
        element: DataType::tuple(vec![DataType::String; call.types().len()]),
        limit: call.count_parameter(1)?.unwrap_or(usize::MAX),
    };
    let texts = call.aggregate(DataType::String, rows).on_whole_rows();
    let joined = texts.finishing(DataType::String, move |states, groups| {
        let arrays = states.finish(groups)?;
        let mut results = StringsBuilder::default();
        let fields = &arrays.as_lists().values.as_tuples().fields;
        for range in arrays.as_lists().ranges() {
            results.push_with(|out| {
                range.clone().try_for_each(|row| {
                    if row > range.start {
                        out.extend_from_slice(fields.get(1).map_or(&separator, |given| given.as_strings().get(row)));
                    }
                    out.extend_from_slice(fields[0].as_strings().get(row));
                    check_size(out.len())
                })
            })?;
        }
        Ok(results.finish().into())
    });
    joined.order_sensitive().casting([DataType::String])
}

/// Joins arrays end to end.
/// Example: `array_concat_agg([number, 9]) FROM numbers(2)` gives `[0,9,1,9]`.
#[aggregate(name = "array_concat_agg", any_case)]
fn array_concat_agg(call: &AggregateCall) -> Result<Aggregate> {
    call.invoke("groupArrayArray", call.types().to_vec())
}
