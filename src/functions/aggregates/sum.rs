//! Counts, sums and means.

use std::marker::PhantomData;

use base::Result;
use column::{Column, DataType, Native, Number256, Primitive, power_of_ten, vectorize, with_one_of};
use expr::aggregate::{Accumulator, AggregateCall, Groups, State};
use expr::cast::{CastMode, cast};
use expr::{Aggregate, AggregateFunction, Args, aggregate};

use super::summary::{Summary, statistic};
use crate::loops::{narrow, reinterpret};

pub const FUNCTIONS: &[AggregateFunction] = &[COUNT, SUM, SUM_WITH_OVERFLOW, SUM_COUNT, SUM_KAHAN, AVG];

/// The number of rows, or of those in which the argument is not NULL.
/// Example: `count(nullIf(number, 1)) FROM numbers(4)` gives `3`.
#[aggregate(any_case, never_null)]
fn count(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=0, 0..=1)?;
    Ok(call.aggregate(DataType::UINT64, Count))
}

struct Count;

impl Accumulator for Count {
    type State = u64;

    fn add(&self, counts: &mut [u64], groups: Groups, args: &Args) -> Result<()> {
        match groups {
            Groups::One(group) => counts[group as usize] += args.rows() as u64,
            Groups::Each(groups) if let Some(rows) = few_group_totals(groups, counts.len(), |_| 1) => {
                counts.iter_mut().zip(rows).for_each(|(count, rows)| *count += rows as u64);
            }
            Groups::Each(groups) => in_any_order(groups, groups, |group, _| counts[group] += 1),
        }
        Ok(())
    }

    #[inline(always)]
    fn merge(&self, count: &mut u64, other: &u64) {
        *count = count.wrapping_add(*other);
    }

    fn finish(&self, counts: &[u64]) -> Result<Column> {
        Ok(counts.to_vec().into())
    }
}

/// Up to this many groups, [`few_group_totals`] keeps all totals on the stack.
const FEW_GROUPS: usize = 256;
/// With fewer rows, setting up those totals costs more than it saves.
const MIN_ROWS_FOR_FEW_GROUPS: usize = 2048;

/// The wrapping sum of `value` over the rows of each group, if there are few groups. Neighbouring rows go to
/// different copies of the totals, so that an addition need not wait for the one before it.
#[inline(always)]
fn few_group_totals(groups: &[u32], count: usize, value: impl Fn(usize) -> i64) -> Option<Vec<i64>> {
    if count > FEW_GROUPS || groups.len() < MIN_ROWS_FOR_FEW_GROUPS {
        return None;
    }
    let mut copies = [[0i64; 4]; FEW_GROUPS];
    let (fours, rest) = groups.as_chunks::<4>();
    let mut add = |group: u32, copy: usize, row: usize| {
        let total = &mut copies[group as usize % FEW_GROUPS][copy];
        *total = total.wrapping_add(value(row));
    };
    for (index, four) in fours.iter().enumerate() {
        (0..4).for_each(|copy| add(four[copy], copy, 4 * index + copy));
    }
    rest.iter().enumerate().for_each(|(index, &group)| add(group, 0, 4 * fours.len() + index));
    Some(
        copies[..count]
            .iter()
            .map(|copies| copies.iter().fold(0i64, |total, &copy| total.wrapping_add(copy)))
            .collect(),
    )
}

/// Hands `add` the group and value of each row, from four places in turn. Neighbouring rows often have one group, and each
/// addition would then wait for the one before it.
#[inline(always)]
fn in_any_order<T: Copy>(groups: &[u32], values: &[T], mut add: impl FnMut(usize, T)) {
    let len = groups.len() / 4;
    let quarter = |quarter: usize| groups[quarter * len..][..len].iter().zip(&values[quarter * len..][..len]);
    for ((first, second), (third, fourth)) in quarter(0).zip(quarter(1)).zip(quarter(2).zip(quarter(3))) {
        for (&group, &value) in [first, second, third, fourth] {
            add(group as usize, value);
        }
    }
    groups.iter().zip(values).skip(4 * len).for_each(|(&group, &value)| add(group as usize, value));
}

/// Whether the sum of a chunk in 64 bits is all that an `S` needs.
fn adds_up_in_64_bits<T: Native, S: Total>(values: &[T]) -> bool {
    // At most 2²⁰ values within ±2⁴² add up to less than 2⁶³.
    let are_small = || {
        vectorize!(_ => {
            let mut spread = 0;
            for value in values {
                spread |= (value.to_i128() as u64).wrapping_add(1 << 42);
            }
            spread >> 43 == 0 && values.len() <= 1 << 20
        })
    };
    !T::PRIMITIVE.is_float() && size_of::<T>() <= 8 && (size_of::<S>() == 8 || size_of::<T>() < 8 || are_small())
}

/// What numbers are added up in. Integers wrap around, which gives the same bits with a sign as without.
trait Total: Native + State {
    fn plus(self, other: Self) -> Self;

    #[inline(always)]
    fn of<T: Native>(value: T) -> Self {
        if T::PRIMITIVE.is_float() { Self::from_f64(value.to_f64()) } else { Self::from_i128(value.to_i128()) }
    }

    /// Separate lanes let even floats, whose order matters, be added in vector instructions.
    fn of_all<T: Native>(values: &[T]) -> Self {
        let (blocks, rest) = values.as_chunks::<16>();
        let lanes = vectorize!(_ => {
            let mut lanes = [Self::default(); 16];
            for block in blocks {
                for lane in 0..16 {
                    lanes[lane] = lanes[lane].plus(Self::of(block[lane]));
                }
            }
            lanes
        });
        lanes.into_iter().chain(rest.iter().map(|&value| Self::of(value))).fold(Self::default(), Self::plus)
    }
}

impl Total for f64 {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }
}

impl Total for i64 {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    fn of_all<T: Native>(values: &[T]) -> Self {
        vectorize!(_ => {
            let mut total = 0i64;
            for &value in values {
                total = total.wrapping_add(Self::of(value));
            }
            total
        })
    }
}

impl Total for i128 {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    /// A chunk has under 2³¹ rows, so 64 bits hold the sum of any 32 bits of its values.
    fn of_all<T: Native>(values: &[T]) -> Self {
        match size_of::<T>() {
            ..=4 => i64::of_all(values).into(),
            8 => vectorize!(_ => {
                let (mut high, mut low) = (0i64, 0i64);
                for value in values {
                    high = high.wrapping_add((value.to_i128() >> 32) as i64);
                    low = low.wrapping_add((value.to_i128() as u32).into());
                }
                (i128::from(high) << 32) + i128::from(low)
            }),
            _ => values.iter().fold(0, |total, &value| total.plus(Self::of(value))),
        }
    }
}

/// The type that numbers of a type are added up in: at least 64 bits for integers and floats, and 128 for decimals.
pub fn sum_type(number: &DataType) -> DataType {
    match (number, number.primitive()) {
        (&DataType::Number256(Number256::Decimal { scale, .. }), _) => {
            DataType::Number256(Number256::Decimal { precision: Number256::MAX_DIGITS, scale })
        }
        (DataType::Number256(_) | DataType::Interval(_), _) => number.clone(),
        (&DataType::Decimal { scale, .. }, _) => DataType::decimal_of_width(16, scale),
        (_, Some(integer)) if !integer.is_float() => {
            DataType::Number(Primitive::integer(integer.is_signed(), integer.bytes().max(8)))
        }
        _ => DataType::FLOAT64,
    }
}

/// The sum, as a 64-bit number or a `Decimal128`.
/// Example: `sum(number) FROM numbers(5)` gives `10`.
#[aggregate(any_case)]
fn sum(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=0, 1..=1)?;
    if let DataType::Number256(kind) = sum_type(&call.types()[0]) {
        return Ok(crate::int256::aggregates::sum(call, kind));
    }
    let given = call.expect(0, "a number", |given| {
        given.is_number() || matches!(given, DataType::Enum(_) | DataType::Interval(_))
    })?;
    let primitive = given.primitive().unwrap_or(Primitive::Int64);
    let result = sum_type(given);
    let stored = result.primitive().unwrap_or(primitive);
    Ok(match stored {
        Primitive::Float64 => with_one_of!(primitive, T => call.aggregate(result, Sum::<T, f64>(stored, PhantomData));
            Float32 f32, Float64 f64; otherwise),
        Primitive::Int128 | Primitive::UInt128 => {
            with_one_of!(primitive, T => call.aggregate(result, Sum::<T, i128>(stored, PhantomData));
                Int32 i32, Int64 i64, Int128 i128, UInt128 i128; otherwise)
        }
        _ => with_one_of!(primitive, T => call.aggregate(result, Sum::<T, i64>(stored, PhantomData));
            UInt8 u8, UInt16 u16, UInt32 u32, UInt64 i64, Int8 i8, Int16 i16, Int32 i32, Int64 i64; otherwise),
    })
}

/// The sum in the argument's own type, which wraps around.
/// Example: `sumWithOverflow(toUInt8(200)) FROM numbers(2)` gives `144`.
#[aggregate]
fn sum_with_overflow(call: &AggregateCall) -> Result<Aggregate> {
    let total = sum(call)?;
    let given = call.expect(0, "a number", DataType::is_any_number)?;
    if given.is_256_bit() {
        return Ok(total.typed(given.clone()));
    }
    let stored = |data_type: &DataType| DataType::Number(data_type.primitive().unwrap_or(Primitive::Int64));
    let (from, to) = (stored(&total.result), stored(given));
    let result = if *given == DataType::Bool { DataType::UINT8 } else { given.clone() };
    Ok(total.finishing(result, move |states, groups| cast(&states.finish(groups)?, &from, &to, CastMode::Plain)))
}

/// The tuple of `sum` and `count`.
/// Example: `sumCount(number) FROM numbers(5)` gives `(10,5)`.
#[aggregate(never_null)]
fn sum_count(call: &AggregateCall) -> Result<Aggregate> {
    Ok(call.side_by_side(vec![(sum(call)?, vec![0]), (count(call)?, Vec::new())]))
}

/// The sum as a float, which makes up for rounding as it goes. Decimals stay exact.
/// Example: `sumKahan(0.1) FROM numbers(10)` gives `1`.
#[aggregate]
fn sum_kahan(call: &AggregateCall) -> Result<Aggregate> {
    if !call.types().iter().any(|given| given.is_decimal() || given.is_256_bit()) {
        statistic(call, |kept: &Compensated| kept.sum)
    } else {
        sum(call)
    }
}

#[derive(Default, expr::State)]
struct Compensated {
    sum: f64,
    /// What rounding has added to the sum.
    excess: f64,
}

impl Summary<1> for Compensated {
    fn add(&mut self, [value]: [f64; 1]) {
        let term = value - self.excess;
        let sum = self.sum + term;
        *self = Self { sum, excess: if sum.is_finite() { sum - self.sum - term } else { 0.0 } };
    }

    fn merge(&mut self, other: &Self) {
        self.add([other.sum]);
        self.add([-other.excess]);
    }
}

/// Adds values with the bits of `T` in an `S`, whose bits are the result.
struct Sum<T, S>(Primitive, PhantomData<(T, S)>);

/// The sum of a whole chunk, without expanding a mask into bytes.
fn total<T: Native, S: Total>(args: &Args) -> S {
    match args.column(0) {
        Column::Mask(mask) => S::of(mask.count() as u64),
        _ => S::of_all(args.flat(0).as_numbers().bits::<T>()),
    }
}

impl<T: Native, S: Total> Accumulator for Sum<T, S> {
    type State = S;

    fn add(&self, sums: &mut [S], groups: Groups, args: &Args) -> Result<()> {
        let Groups::Each(each) = groups else {
            self.merge(&mut sums[groups.of_row(0) as usize], &total::<T, S>(args));
            return Ok(());
        };
        let values = &args.flat(0).as_numbers().bits::<T>()[..each.len()];
        if sums.len() <= FEW_GROUPS
            && adds_up_in_64_bits::<T, S>(values)
            && let Some(totals) = few_group_totals(each, sums.len(), |row| values[row].to_i128() as i64)
        {
            sums.iter_mut().zip(totals).for_each(|(sum, total)| *sum = sum.plus(S::of(total)));
        } else if !S::PRIMITIVE.is_float() {
            in_any_order(each, values, |group, value| sums[group] = sums[group].plus(S::of(value)));
        } else {
            groups.each(sums, values, |sum, &value| *sum = sum.plus(S::of(value)));
        }
        Ok(())
    }

    #[inline(always)]
    fn merge(&self, sum: &mut S, other: &S) {
        *sum = sum.plus(*other);
    }

    fn finish(&self, sums: &[S]) -> Result<Column> {
        Ok(reinterpret(sums.to_vec(), self.0))
    }
}

/// The mean of numbers, which is `nan` for no rows, or of dates or times.
/// Example: `avg(number) FROM numbers(4)` gives `1.5`.
#[aggregate(any_case)]
fn avg(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=0, 1..=1)?;
    if let DataType::Number256(kind) = call.types()[0] {
        return Ok(crate::int256::aggregates::mean(call, kind));
    }
    let given = call.expect(0, "a number, date or time", |given| {
        given.is_number() || given.is_date_or_time() || given.is_clock() || matches!(given, DataType::Interval(_))
    })?;
    let result = if given.is_number() { DataType::FLOAT64 } else { given.clone() };
    let primitive = given.primitive().unwrap_or(Primitive::Int64);
    if primitive.is_float() || primitive.bytes() > 8 && given.is_integer() {
        return call.aggregate(result, Mean::<f64, f64>(DataType::FLOAT64, PhantomData)).casting([DataType::FLOAT64]);
    }
    Ok(with_one_of!(primitive, T => call.aggregate(result, Mean::<T, i128>(given.clone(), PhantomData));
        UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64, Int8 i8, Int16 i16, Int32 i32, Int64 i64, Int128 i128; otherwise))
}

/// Holds the argument's type.
struct Mean<T, S>(DataType, PhantomData<(T, S)>);

impl<T: Native, S: Total> Accumulator for Mean<T, S> {
    type State = (S, u64);

    fn add(&self, states: &mut [(S, u64)], groups: Groups, args: &Args) -> Result<()> {
        match groups {
            Groups::One(group) => self.merge(&mut states[group as usize], &(total::<T, S>(args), args.rows() as u64)),
            _ => groups.each(states, args.numbers::<T>(0), |state, &value| self.merge(state, &(S::of(value), 1))),
        }
        Ok(())
    }

    #[inline]
    fn merge(&self, (sum, count): &mut (S, u64), other: &(S, u64)) {
        *sum = sum.plus(other.0);
        *count = count.wrapping_add(other.1);
    }

    fn finish(&self, states: &[(S, u64)]) -> Result<Column> {
        if !self.0.is_number() {
            let nearest = |&(sum, count): &(S, u64)| {
                let sum = sum.to_i128();
                let count = i128::from(count.max(1));
                let floor = sum.div_euclid(count);
                let twice_the_rest = 2 * sum.rem_euclid(count);
                // A half goes to the even neighbour.
                (floor + i128::from(twice_the_rest + (floor & 1) > count)) as i64
            };
            return Ok(narrow(states.iter().map(nearest).collect(), T::PRIMITIVE));
        }
        let unit = power_of_ten(self.0.scale()) as f64;
        Ok(states.iter().map(|&(sum, count)| sum.to_f64() / unit / count as f64).collect())
    }
}
