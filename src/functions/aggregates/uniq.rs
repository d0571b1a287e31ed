//! Counting distinct values.

use std::marker::PhantomData;

use base::mixing::mix;
use base::{Result, bail};
use column::binary::write_value;
use column::keys::Representatives;
use column::{Column, DataType, Mask, Native, with_width};
use expr::aggregate::{Accumulator, AggregateCall, Groups, State, Twofold};
use expr::{Aggregate, AggregateFunction, Args, State, aggregate};
use twox_hash::XxHash3_128;

use super::hash_set::HashSet;
use crate::encoding::sip::sip;
use crate::loops::map;

pub const FUNCTIONS: &[AggregateFunction] = &[UNIQ_EXACT, UNIQ, UNIQ_THETA, UNIQ_UP_TO];

/// The number of distinct values or rows; also written `count(DISTINCT x)`. Values of over 64 bits are told apart
/// by a 128-bit hash.
/// Example: `uniqExact(number % 3) FROM numbers(10)` gives `3`.
#[aggregate(never_null, aliases = "countDistinct")]
fn uniq_exact(call: &AggregateCall) -> Result<Aggregate> {
    Ok(match (is_narrow(call)?, call.types()) {
        (true, _) => hashing(call.aggregate(DataType::UINT64, One::<HashSet<u64>>(PhantomData)), &[hashes_64]),
        (_, [DataType::String | DataType::FixedString(_) | DataType::Uuid]) => {
            // Which function gave the hashes makes no difference to the count, and our own is quicker.
            let hashes: &[Hashes] = if call.keeps_states { &[hashes_128, portable_hashes_128] } else { &[hashes_128] };
            hashing(call.aggregate(DataType::UINT64, Both::<HashSet<u128>>::new(true, call.keeps_states)), hashes)
        }
        _ => hashing(call.aggregate(DataType::UINT64, One::<HashSet<u128>>(PhantomData)), &[hashes_128]),
    })
}

/// Estimates the number of distinct values or rows, from a sample of at most 65,536 hashes.
/// Example: `uniq(number) FROM numbers(1000000)` gives `1001943`.
#[aggregate(never_null)]
fn uniq(call: &AggregateCall) -> Result<Aggregate> {
    let own = own_hashes(call)?;
    Ok(match call.types() {
        [given] if Twofold::<Sample>::is_for_uniq(given) => {
            let hashes: &[Hashes] = if call.keeps_states { &[own, portable_hashes_64] } else { &[portable_hashes_64] };
            hashing(call.aggregate(DataType::UINT64, Both::<Sample>::new(call.keeps_states, true)), hashes)
        }
        _ => hashing(call.aggregate(DataType::UINT64, One::<Sample>(PhantomData)), &[own]),
    })
}

/// The same as `uniq`. A parameter is accepted, and changes nothing.
/// Example: `uniqTheta(number % 3) FROM numbers(10)` gives `3`.
#[aggregate(never_null, aliases = "approx_count_distinct")]
fn uniq_theta(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=1, 1..=usize::MAX)?;
    uniq(&call.without_parameters())
}

/// The number of distinct values or rows up to a parameter, or up to 5. One more stands for all beyond.
/// Example: `uniqUpTo(3)(number) FROM numbers(10)` gives `4`.
#[aggregate(never_null)]
fn uniq_up_to(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=1, 1..=usize::MAX)?;
    let limit @ 0.0..=100.0 = call.number_parameter(0)?.unwrap_or(5.0) else {
        bail!(ArgumentOutOfBound, "uniqUpTo can count up to at most 100");
    };
    let limit = limit as usize + 1;
    let rows = call.with(call.name(), vec![DataType::tuple(call.types().to_vec())]);
    Ok(super::collect::distinct_values(&rows, limit)
        .on_whole_rows()
        .mapped(DataType::UINT64, |arrays| Ok(arrays.as_lists().ranges().map(|range| range.len() as u64).collect())))
}

/// Whether a row has at most 64 bits.
fn is_narrow(call: &AggregateCall) -> Result<bool> {
    call.expect_counts(0..=0, 1..=usize::MAX)?;
    Ok(matches!(call.types(), [only] if only.primitive().is_some_and(|primitive| primitive.bytes() <= 8)))
}

/// The hashes that a [`Sample`] takes, unless it is to be ClickHouse's.
pub(super) fn own_hashes(call: &AggregateCall) -> Result<Hashes> {
    Ok(if is_narrow(call)? { hashes_64 } else { hashes_128 })
}

/// Gives a hash for each row.
pub(super) type Hashes = fn(&Column) -> Column;

/// Hands the states a column for each of `hashes`.
fn hashing(aggregate: Aggregate, hashes: &[Hashes]) -> Aggregate {
    let hashes = hashes.to_vec();
    aggregate.feeding(move |states, groups, args| {
        let distinct = matches!(groups, Groups::One(_)).then(|| Representatives::find(args.columns(), args.rows()));
        let (columns, rows) = distinct.map_or((args.columns().to_vec(), args.rows()), |some| (some.columns, some.rows));
        let values = if columns.len() == 1 { columns[0].clone() } else { Column::tuples(columns, rows) };
        states.add(groups, &Args::new(hashes.iter().map(|hash| values.map_stored(hash)).collect(), rows))
    })
}

/// No other narrow value has the same.
fn hashes_64(column: &Column) -> Column {
    let numbers = column.as_numbers();
    with_width!(numbers.primitive(), T => map(numbers.bits::<T>(), move |bits| mix(bits.to_i128() as u64)).into())
}

pub(super) fn hashes_128(column: &Column) -> Column {
    if let Column::Strings(strings) = column {
        return strings.iter().map(XxHash3_128::oneshot).collect();
    }
    let mut packed = Vec::new();
    let hash = |row| {
        packed.clear();
        write_value(column, row, &mut packed);
        XxHash3_128::oneshot(&packed)
    };
    (0..column.len()).map(hash).collect()
}

/// Those of ClickHouse's `uniq`, for texts and short signed integers.
fn portable_hashes_64(column: &Column) -> Column {
    if let Column::Strings(strings) = column {
        return strings.iter().map(|text| mix(naive_cityhash::cityhash64(text))).collect();
    }
    let numbers = column.as_numbers();
    let unused_bits = 64 - 8 * numbers.primitive().bytes();
    let extended = move |bits: u64| ((bits << unused_bits) as i64 >> unused_bits) as u64;
    with_width!(numbers.primitive(), T => map(numbers.bits::<T>(), move |bits| mix(extended(bits.to_i128() as u64))).into())
}

/// Those of ClickHouse's `uniqExact`, for texts and UUIDs.
fn portable_hashes_128(column: &Column) -> Column {
    match column {
        Column::Strings(strings) => {
            strings.iter().map(sip).map(|(low, high)| u128::from(high) << 64 | u128::from(low)).collect()
        }
        _ => column.as_numbers().bits::<u128>().to_vec().into(),
    }
}

/// What tells how many distinct hashes it has been given.
pub(super) trait Counter: State + Default {
    /// `column` is the place of the hashes in `args`.
    fn add_to(counter: &mut Self, args: &Args, column: usize);

    fn add_each<T>(states: &mut [T], of: impl Fn(&mut T) -> &mut Self, groups: Groups, args: &Args, column: usize);

    fn merge(&mut self, other: &Self);

    fn count(&self) -> u64;
}

impl<K: Native + State> Counter for HashSet<K> {
    fn add_to(set: &mut Self, args: &Args, column: usize) {
        set.insert_all(args.numbers(column));
    }

    fn add_each<T>(states: &mut [T], of: impl Fn(&mut T) -> &mut Self, groups: Groups, args: &Args, column: usize) {
        groups.each(states, args.numbers(column), |state, &hash| of(state).insert(hash));
    }

    fn merge(&mut self, other: &Self) {
        HashSet::merge(self, other);
    }

    fn count(&self) -> u64 {
        self.len() as u64
    }
}

pub(super) fn add<T, C: Counter>(
    states: &mut [T],
    of: impl Fn(&mut T) -> &mut C,
    groups: Groups,
    args: &Args,
    column: usize,
) {
    match groups {
        Groups::One(group) => C::add_to(of(&mut states[group as usize]), args, column),
        Groups::Each(_) => C::add_each(states, of, groups, args, column),
    }
}

/// It takes our own hashes, those of ClickHouse, or the first and then the second.
struct Both<C> {
    takes_own: bool,
    takes_portable: bool,
    counter: PhantomData<C>,
}

impl<C> Both<C> {
    fn new(takes_own: bool, takes_portable: bool) -> Self {
        Self { takes_own, takes_portable, counter: PhantomData }
    }
}

impl<C: Counter> Accumulator for Both<C> {
    type State = Twofold<C>;

    fn add(&self, states: &mut [Twofold<C>], groups: Groups, args: &Args) -> Result<()> {
        let (lacks_own, lacks_portable) = (!self.takes_own, !self.takes_portable);
        if self.takes_own {
            add(
                states,
                |state| {
                    state.lacks_portable |= lacks_portable;
                    &mut state.own
                },
                groups,
                args,
                0,
            );
        }
        if self.takes_portable {
            add(
                states,
                |state| {
                    state.lacks_own |= lacks_own;
                    &mut state.portable
                },
                groups,
                args,
                self.takes_own.into(),
            );
        }
        Ok(())
    }

    fn merge(&self, state: &mut Twofold<C>, other: &Twofold<C>) {
        if other.own.count() + other.portable.count() > 0 {
            state.own.merge(&other.own);
            state.portable.merge(&other.portable);
            state.lacks_own |= other.lacks_own;
            state.lacks_portable |= other.lacks_portable;
        }
    }

    fn finish(&self, states: &[Twofold<C>]) -> Result<Column> {
        states.iter().map(|state| Ok(state.whole()?.count())).collect::<Result<Vec<_>>>().map(Column::from)
    }
}

/// For hashes that are the same in ClickHouse, or that it has no equal of.
struct One<C>(PhantomData<C>);

impl<C: Counter> Accumulator for One<C> {
    type State = C;

    fn add(&self, counters: &mut [C], groups: Groups, args: &Args) -> Result<()> {
        add(counters, |counter| counter, groups, args, 0);
        Ok(())
    }

    fn merge(&self, counter: &mut C, other: &C) {
        counter.merge(other);
    }

    fn finish(&self, counters: &[C]) -> Result<Column> {
        Ok(counters.iter().map(C::count).collect())
    }
}

/// Wegman's adaptive sampling: the hashes that end in `zeros` zero bits, which rises as they grow too many.
#[derive(Default, State)]
pub(super) struct Sample {
    zeros: u8,
    hashes: HashSet<u32>,
}

impl Sample {
    const MAX_HASHES: usize = 1 << 16;

    #[inline(always)]
    fn insert(&mut self, hash: u32) {
        if hash.trailing_zeros() >= self.zeros.into() {
            self.hashes.insert(hash);
            while self.hashes.len() > Self::MAX_HASHES {
                self.thin(self.zeros + 1);
            }
        }
    }

    #[cold]
    fn thin(&mut self, zeros: u8) {
        self.zeros = zeros.min(32);
        self.hashes.retain(|hash| hash.trailing_zeros() >= zeros.into());
    }

    /// Gives ClickHouse's figure: the low digits are filled from a CRC-32C of the sample's size, and
    /// the collisions of 32-bit hashes are allowed for.
    fn estimate(&self) -> u64 {
        let size = self.hashes.len() as u64;
        let zeros = self.zeros.min(32);
        let space = 2f64.powi(32);
        if zeros == 0 {
            return size;
        }
        let noise = (0..64).fold(size ^ 0xffff_ffff, |crc, _| (crc >> 1) ^ ((crc & 1) * 0x82f6_3b78));
        let seen = (size << zeros) + (noise & ((1 << zeros) - 1));
        (space * (space.ln() - (space - seen as f64).ln())).round() as u64
    }
}

impl Counter for Sample {
    fn add_to(sample: &mut Self, args: &Args, column: usize) {
        if args.column(column).primitive() != Some(u64::PRIMITIVE) {
            return args.numbers::<u128>(column).iter().for_each(|&hash| sample.insert(hash as u32));
        }
        // Most hashes are outside a sample that has been thinned, which vector instructions can tell.
        let hashes = args.numbers::<u64>(column);
        let low_bits = (1 << sample.zeros) - 1;
        let wanted = column::vectorize!(simd => Mask::from_values(simd, hashes, |hash| hash & low_bits == 0));
        wanted.ones().for_each(|row| sample.insert(hashes[row] as u32));
    }

    fn add_each<T>(states: &mut [T], of: impl Fn(&mut T) -> &mut Self, groups: Groups, args: &Args, column: usize) {
        match args.column(column).primitive() {
            Some(u64::PRIMITIVE) => {
                groups.each(states, args.numbers::<u64>(column), |state, &hash| of(state).insert(hash as u32))
            }
            _ => groups.each(states, args.numbers::<u128>(column), |state, &hash| of(state).insert(hash as u32)),
        }
    }

    fn merge(&mut self, other: &Self) {
        if other.zeros > self.zeros {
            self.thin(other.zeros);
        }
        self.hashes.merge(&other.hashes);
        if other.zeros < self.zeros {
            self.thin(self.zeros);
        }
        while self.hashes.len() > Self::MAX_HASHES {
            self.thin(self.zeros + 1);
        }
    }

    fn count(&self) -> u64 {
        self.estimate()
    }
}
