//! Counting distinct values with HyperLogLog. The hashes and the corrections are ClickHouse's, so the estimates are too.
//!
//! Release 0.1.0 stored the [`Sample`] of `uniq` under these names, and no sketch can be made from one. So a state that
//! is made to be kept holds a sample beside its sketch, which answers once it has been merged with such a state.

mod bias;
mod keys;
mod sketch;

use base::{Result, bail};
use column::keys::Representatives;
use column::{Column, DataType};
use expr::aggregate::{Accumulator, AggregateCall, Groups, Twofold};
use expr::{Aggregate, AggregateFunction, Args};

use self::keys::{Keys, Scheme};
use self::sketch::{Shape, Sketch};
use super::uniq::{self, Counter, Sample};
use crate::table::table;

pub const FUNCTIONS: &[AggregateFunction] = table! {
    /// Estimates the number of distinct values or rows with 2¹⁷ registers, or with a parameter's power of two from 12
    /// to 20. A few thousand are counted exactly.
    /// Example: `uniqCombined(number) FROM numbers(1000000)` gives `1001148`.
    "uniqCombined" => aggregate(|call| combined(call, Scheme::Combined)).never_null();
    /// Like `uniqCombined`, with hashes of 64 bits for all types, which suits counts of billions.
    /// Example: `uniqCombined64(number) FROM numbers(1000000)` gives `1001148`.
    "uniqCombined64" => aggregate(|call| combined(call, Scheme::Combined64)).never_null();
    /// Estimates the number of distinct values or rows with 2¹² registers.
    /// Example: `uniqHLL12(number) FROM numbers(100000)` gives `101344`.
    "uniqHLL12" => aggregate(hll12).never_null();
};

fn combined(call: &AggregateCall, scheme: Scheme) -> Result<Aggregate> {
    call.expect_counts(0..=1, 1..=usize::MAX)?;
    let precision @ 12..=20 = call.count_parameter(0)?.unwrap_or(17) else {
        bail!(ArgumentOutOfBound, "the precision of {} must be from 12 to 20", call.name());
    };
    let keys = Keys::new(call.types(), scheme);
    // The exact set gives way when it takes about as much room as ClickHouse's registers.
    let max_exact = (1 << precision >> 4) * 32 / keys.bits() as usize;
    bind(call, Shape { precision: precision as u32, hash_bits: keys.bits(), max_exact }, keys)
}

fn hll12(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=1, 1..=usize::MAX)?;
    bind(call, Shape { precision: 12, hash_bits: 32, max_exact: 16 }, Keys::new(call.types(), Scheme::Hll12))
}

fn bind(call: &AggregateCall, shape: Shape, keys: Keys) -> Result<Aggregate> {
    let sampled = Some(uniq::own_hashes(&call.without_parameters())?).filter(|_| call.keeps_states);
    Ok(call.aggregate(DataType::UINT64, shape).feeding(move |states, groups, args| {
        // A number is hashed as quickly as its repeats are found, unless it has very few values.
        let is_cheap = matches!(args.columns(), [Column::Numbers(numbers)] if numbers.primitive().bytes() > 2);
        let distinct =
            (matches!(groups, Groups::One(_)) && !is_cheap).then(|| Representatives::find(args.columns(), args.rows()));
        let (columns, rows) = distinct.map_or((args.columns().to_vec(), args.rows()), |some| (some.columns, some.rows));
        let values = if columns.len() == 1 { columns[0].clone() } else { Column::tuples(columns, rows) };
        let mut hashes = vec![values.map_stored(|values| keys.of(values).into())];
        hashes.extend(sampled.map(|hash| values.map_stored(hash)));
        states.add(groups, &Args::new(hashes, rows))
    }))
}

impl Accumulator for Shape {
    type State = Twofold<Sample, Sketch>;

    fn add(&self, states: &mut [Self::State], groups: Groups, args: &Args) -> Result<()> {
        match groups {
            Groups::One(group) => states[group as usize].portable.insert_all(args.numbers(0), *self),
            _ => groups.each(states, args.numbers(0), |state, &hash| state.portable.insert(hash, self)),
        }
        if args.columns().len() > 1 {
            uniq::add(states, |state| &mut state.own, groups, args, 1);
        }
        Ok(())
    }

    fn merge(&self, state: &mut Self::State, other: &Self::State) {
        state.portable.merge(&other.portable, self);
        state.own.merge(&other.own);
        state.lacks_portable |= other.lacks_portable && other.own.count() > 0;
    }

    fn finish(&self, states: &[Self::State]) -> Result<Column> {
        let count =
            |state: &Self::State| if state.lacks_portable { state.own.count() } else { state.portable.count(self) };
        Ok(states.iter().map(count).collect())
    }
}
