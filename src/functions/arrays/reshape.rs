//! Cutting arrays, and moving their elements.

use std::ops::{Range, RangeInclusive};

use base::{Result, bail};
use column::{Column, DataType, Lists, common_type};
use expr::function::limits::check_length;
use expr::{Call, Expr, Function, Kernel, scalar};

use super::{SharedLists, gather, offsets_of, positions, ranges, stored_elements};
use crate::binding::{integer, is_unsigned};
use crate::conversion::convert;
use crate::loops::optional_integers;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    ARRAY_SLICE, ARRAY_REMOVE_AT, ARRAY_SHUFFLE, ARRAY_PARTIAL_SHUFFLE, ARRAY_RANDOM_SAMPLE, EMPTY_ARRAY_TO_SINGLE,
    ARRAY_FLATTEN, ARRAY_FLATTENED_LENGTH, ARRAY_TRANSPOSE;
    /// Drops the last element.
    /// Example: `arrayPopBack([1, 2])` gives `[1]`.
    "arrayPopBack" => kernel(|call| pick(call, 0..=0, |all, _, out| out.extend(all.clone().take(all.len().max(1) - 1))));
    /// Drops the first element.
    /// Example: `arrayPopFront([1, 2])` gives `[2]`.
    "arrayPopFront" => kernel(|call| pick(call, 0..=0, |all, _, out| out.extend(all.skip(1))));
    /// Reverses the order of the elements.
    /// Example: `arrayReverse([1, 2, 3])` gives `[3,2,1]`.
    "arrayReverse" => kernel(|call| pick(call, 0..=0, |all, _, out| out.extend(all.rev())));
    /// Moves elements from the start to the end.
    /// Example: `arrayRotateLeft([1, 2, 3], 1)` gives `[2,3,1]`.
    "arrayRotateLeft" => kernel(|call| pick(call, 1..=1, |all, [by, _], out| rotate(all, by, out)));
    /// Moves elements from the end to the start.
    /// Example: `arrayRotateRight([1, 2, 3], 1)` gives `[3,1,2]`.
    "arrayRotateRight" => kernel(|call| pick(call, 1..=1, |all, [by, _], out| rotate(all, by.saturating_neg(), out)));
    /// Moves the elements towards the start, and fills up with a third argument or the default.
    /// Example: `arrayShiftLeft([1, 2, 3], 1, 9)` gives `[2,3,9]`.
    "arrayShiftLeft" => kernel(|call| refill(call, |length, by| (by, length))).takes_nulls();
    /// Moves the elements towards the end, and fills up with a third argument or the default.
    /// Example: `arrayShiftRight([1, 2, 3], 1)` gives `[0,1,2]`.
    "arrayShiftRight" => kernel(|call| refill(call, |length, by| (by.saturating_neg(), length))).takes_nulls();
    /// Cuts an array to a length, or fills it up with a third argument or the default. A negative length works
    /// on the array's start.
    /// Example: `arrayResize([1], 3, 9)` gives `[1,9,9]`.
    "arrayResize" => kernel(|call| {
        refill(call, |length, wanted| (if wanted < 0 { length + wanted } else { 0 }, wanted.saturating_abs()))
    }).takes_nulls();
};

/// A kernel that picks among each array's positions, given up to two integers. One that is left out is `i64::MAX`.
fn pick(call: &Call, counts: RangeInclusive<usize>, pick: fn(Range<u32>, [i64; 2], &mut Vec<u32>)) -> Result<Kernel> {
    call.expect_count(counts.start() + 1..=counts.end() + 1)?;
    call.expect_array(0)?;
    call.expect_each(1.., "an integer", DataType::is_integer)?;
    let kernel = Kernel::new(call.types()[0].clone(), move |args| {
        let lists = SharedLists::of(args, 0);
        let numbers = [1, 2].map(|index| optional_integers(args, index));
        gather(lists.elements(), args.rows(), &mut |row, picked| {
            pick(positions(lists.range(row)), numbers.map(|numbers| numbers.map_or(i64::MAX, |all| all[row])), picked);
            Ok(())
        })
    });
    Ok(kernel.casting([call.types()[0].clone(), DataType::INT64, DataType::INT64]).can_fail(false))
}

fn rotate(all: Range<u32>, by: i64, out: &mut Vec<u32>) {
    let middle = all.start + by.checked_rem_euclid(all.len() as i64).unwrap_or(0) as u32;
    out.extend((middle..all.end).chain(all.start..middle));
}

/// The elements from a position, which counts from 1 or back from -1, and perhaps of a length.
/// Example: `arraySlice([1, 2, 3, 4], 2, 2)` gives `[2,3]`.
#[scalar(takes_nulls, aliases = "slice")]
fn array_slice(call: &Call) -> Result<Expr> {
    call.expect_count(2..=3)?;
    if call.types()[0].is_nothing() {
        return call.argument(0);
    }
    if call.types()[1..].iter().any(DataType::is_nullable) {
        let mut arguments = call.arguments().to_vec();
        for (number, default) in arguments[1..].iter_mut().zip([1, u32::MAX.into()]) {
            *number = call.invoke("ifNull", [convert(number.clone(), &DataType::INT64)?, integer(default)])?;
        }
        return call.invoke(call.name(), arguments);
    }
    call.bind(pick(call, 1..=2, |all, [position, length], out| {
        let size = all.len() as i64;
        let start = if position > 0 { position - 1 } else { size + position };
        let end = if length < 0 { size + length } else { start.saturating_add(length) };
        out.extend(all.start + start.clamp(0, size) as u32..all.start + end.clamp(0, size) as u32);
    })?)
}

/// Drops the element at a position, which counts from 1 or back from -1.
/// Example: `arrayRemoveAt([1, 2, 3], -1)` gives `[1,2]`.
#[scalar]
fn array_remove_at(call: &Call) -> Result<Kernel> {
    pick(call, 1..=1, |all, [position, _], out| {
        let dropped = if position > 0 { position - 1 } else { all.len() as i64 + position };
        out.extend(all.zip(0..).filter(|&(_, index)| index != dropped).map(|(position, _)| position));
    })
}

/// The elements in a random order.
/// Example: `arraySort(arrayShuffle([1, 2, 3]))` gives `[1,2,3]`.
#[scalar(volatile, any_case)]
fn array_shuffle(call: &Call) -> Result<Kernel> {
    pick(call, 0..=1, |all, [seed, _], out| {
        let mut random = if seed == i64::MAX { fastrand::Rng::new() } else { fastrand::Rng::with_seed(seed as u64) };
        let start = out.len();
        out.extend(all);
        random.shuffle(&mut out[start..]);
    })
}

/// Like `arrayShuffle`, with a number before the seed. It promises only that so many first elements are random.
/// Example: `arraySort(arrayPartialShuffle([3, 1, 2], 1))` gives `[1,2,3]`.
#[scalar(any_case)]
fn array_partial_shuffle(call: &Call) -> Result<Expr> {
    call.expect_count(1..=3)?;
    call.expect_each(1.., "an integer", DataType::is_integer)?;
    call.invoke("arrayShuffle", [0, 2].iter().filter_map(|&index| call.arguments().get(index).cloned()))
}

/// A given number of the elements, picked at random.
/// Example: `length(arrayRandomSample([1, 2, 3], 2))` gives `2`.
#[scalar]
fn array_random_sample(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    call.expect(1, "an unsigned integer", is_unsigned)?;
    call.invoke("arraySlice", [call.invoke("arrayShuffle", [call.argument(0)?])?, integer(1), call.argument(1)?])
}

/// A kernel that shows a window on each array, with a filler wherever it reaches outside. From the array's length
/// and the second argument, `window` gives its start and length.
fn refill(call: &Call, window: fn(i64, i64) -> (i64, i64)) -> Result<Kernel> {
    call.expect_count(2..=3)?;
    call.expect(1, "an integer", DataType::is_integer)?;
    let element = common_type([call.expect_array(0)?].into_iter().chain(call.types().get(2)))?;
    let element = if element.is_nothing() { element.nullable() } else { element };
    let casts = [DataType::array(element.clone()), DataType::INT64, element.clone()];
    let kernel = Kernel::new(casts[0].clone(), move |args| {
        let elements = stored_elements(args, 0);
        let ranges = ranges(args, 0);
        let numbers = args.numbers::<i64>(1);
        let fillers = args.columns().get(2).cloned().unwrap_or_else(|| element.default_column(args.rows()));
        let window = |row: usize| window(ranges(row).len() as i64, numbers[row]);
        offsets_of((0..args.rows()).map(|row| window(row).1 as usize))?;
        gather(&Column::concat([elements, &fillers.into_flat()]), args.rows(), &mut |row, picked| {
            let (start, length) = window(row);
            let own = |index: i64| ranges(row).nth(usize::try_from(start.saturating_add(index)).ok()?);
            picked.extend((0..length).map(|index| own(index).unwrap_or(elements.len() + row) as u32));
            Ok(())
        })
    });
    Ok(kernel.casting(casts))
}

/// Gives an empty array one element of the default value.
/// Example: `emptyArrayToSingle(emptyArrayUInt8())` gives `[0]`.
#[scalar]
fn empty_array_to_single(call: &Call) -> Result<Expr> {
    let length = call.invoke("greatest", [call.forward("length")?, integer(1)])?;
    call.invoke("arrayResize", [call.argument(0)?, length])
}

/// Makes one array of the innermost elements of nested arrays.
/// Example: `arrayFlatten([[1], [2, 3]])` gives `[1,2,3]`.
#[scalar(aliases = "flatten")]
fn array_flatten(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let mut element = call.expect_array(0)?;
    let mut depth = 0;
    while let DataType::Array(inner) = element {
        element = inner;
        depth += 1;
    }
    let kernel = Kernel::new(DataType::array(element.clone()), move |args| {
        let flattened = (0..depth).fold(args.lists(0).clone(), |outer, _| {
            let inner = outer.values.as_lists();
            let offsets = Vec::from_iter(outer.offsets.iter().map(|&offset| inner.offsets[offset as usize]));
            Lists::new(offsets.into(), (*inner.values).clone())
        });
        Ok(flattened.into())
    });
    Ok(kernel.can_fail(false))
}

/// The number of innermost elements of nested arrays.
/// Example: `arrayFlattenedLength([[1], [2, 3]])` gives `3`.
#[scalar]
fn array_flattened_length(call: &Call) -> Result<Expr> {
    call.invoke("length", [call.forward("arrayFlatten")?])
}

/// Exchanges the rows and columns of an array of equally long arrays.
/// Example: `arrayTranspose([[1, 2], [3, 4]])` gives `[[1,3],[2,4]]`.
#[scalar]
fn array_transpose(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let result = call.expect(0, "an array of arrays", |given| matches!(given.element(), Some(DataType::Array(_))))?;
    Ok(Kernel::new(result.clone(), |args| {
        let inner = args.lists(0).values.as_lists();
        let mut nested = NestedPicks::default();
        for lines in args.lists(0).ranges() {
            let width = lines.clone().next().map_or(0, |first| inner.range(first).len());
            if lines.clone().any(|line| inner.range(line).len() != width) {
                bail!(SizesOfArraysDontMatch, "the arrays that are to be transposed differ in length");
            }
            (0..width as u32)
                .try_for_each(|index| nested.push(lines.clone().map(|line| inner.offsets[line] + index)))?;
            nested.end_row();
        }
        Ok(nested.gather(&inner.values))
    }))
}

/// The positions of the elements of arrays of arrays.
#[derive(Default)]
pub(super) struct NestedPicks {
    positions: Vec<u32>,
    inner_ends: Vec<u32>,
    outer_ends: Vec<u32>,
}

impl NestedPicks {
    pub fn push(&mut self, positions: impl Iterator<Item = u32>) -> Result<()> {
        self.positions.extend(positions);
        self.inner_ends.push(check_length(self.positions.len())?);
        Ok(())
    }

    pub fn end_row(&mut self) {
        self.outer_ends.push(self.inner_ends.len() as u32);
    }

    pub fn gather(self, values: &Column) -> Column {
        let inner = Column::lists([vec![0], self.inner_ends].concat(), values.take(&self.positions));
        Column::lists([vec![0], self.outer_ends].concat(), inner)
    }
}
