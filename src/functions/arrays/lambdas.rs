//! Functions that apply a lambda to the elements of equally long arrays. Each is a plain kernel over the array of
//! the lambda's results.

use std::ops::Range;

use base::{Result, bail};
use column::{Column, DataType, Lists, Mask, Primitive};
use expr::{Call, Expr, Function, Kernel, scalar};

use super::{element_of, mapped};
use crate::loops::narrow;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    ARRAY_FOLD;
    /// The array of what a lambda gives for each element.
    /// Example: `arrayMap((x, y) -> x + y, [1, 2], [10, 20])` gives `[11,22]`.
    "arrayMap" => rewrite(|call| mapped(call, 0));
    /// The elements for which a lambda is true.
    /// Example: `arrayFilter(x -> x > 1, [1, 2, 3])` gives `[2,3]`.
    "arrayFilter" => rewrite(|call| keep(call.argument(0)?, conditions(call)?));
    /// Tells whether a lambda is true for any element.
    /// Example: `arrayExists(x -> x > 2, [1, 2])` gives `0`.
    "arrayExists" => rewrite(|call| tally(call, DataType::UINT8, |holds, mut all| all.any(|at| holds.get(at)).into()));
    /// Tells whether a lambda is true for every element.
    /// Example: `arrayAll(x -> x > 0, [1, 2])` gives `1`.
    "arrayAll" => rewrite(|call| tally(call, DataType::UINT8, |holds, mut all| all.all(|at| holds.get(at)).into()));
    /// The number of elements for which a lambda is true.
    /// Example: `arrayCount(x -> x > 1, [1, 2, 3])` gives `2`.
    "arrayCount" => rewrite(|call| {
        let result = if call.settings.array_count_legacy_uint32_result { DataType::UINT32 } else { DataType::UINT64 };
        tally(call, result, |holds, all| all.filter(|&at| holds.get(at)).count() as i64)
    });
    /// The position of the first element for which a lambda is true, or 0.
    /// Example: `arrayFirstIndex(x -> x > 5, [5, 6, 7])` gives `2`.
    "arrayFirstIndex" => rewrite(|call| position(call, true));
    /// The position of the last element for which a lambda is true, or 0.
    /// Example: `arrayLastIndex(x -> x > 5, [5, 6, 7])` gives `3`.
    "arrayLastIndex" => rewrite(|call| position(call, false));
    /// The first element for which a lambda is true, or the default.
    /// Example: `arrayFirst(x -> x > 5, [5, 6, 7])` gives `6`.
    "arrayFirst" => rewrite(|call| call.invoke("arrayElement", [call.argument(0)?, position(call, true)?]));
    /// The last element for which a lambda is true, or the default.
    /// Example: `arrayLast(x -> x > 9, [5, 6, 7])` gives `0`.
    "arrayLast" => rewrite(|call| call.invoke("arrayElement", [call.argument(0)?, position(call, false)?]));
    /// The first element for which a lambda is true, or NULL.
    /// Example: `arrayFirstOrNull(x -> x > 9, [5]) IS NULL` gives `1`.
    "arrayFirstOrNull" => rewrite(|call| call.invoke("arrayElementOrNull", [call.argument(0)?, position(call, true)?]));
    /// The last element for which a lambda is true, or NULL.
    /// Example: `arrayLastOrNull(x -> x > 5, [5, 6, 7])` gives `7`.
    "arrayLastOrNull" => rewrite(|call| call.invoke("arrayElementOrNull", [call.argument(0)?, position(call, false)?]));
    /// Replaces each element for which a lambda is false by the one before it.
    /// Example: `arrayFill(x -> x > 0, [1, 0, 2, 0])` gives `[1,1,2,2]`.
    "arrayFill" => rewrite(|call| fill(call, true));
    /// Replaces each element for which a lambda is false by the one after it.
    /// Example: `arrayReverseFill(x -> x > 0, [1, 0, 2, 0])` gives `[1,2,2,0]`.
    "arrayReverseFill" => rewrite(|call| fill(call, false));
    /// Splits an array before each element for which a lambda is true.
    /// Example: `arraySplit(x -> x = 0, [1, 0, 2])` gives `[[1],[0,2]]`.
    "arraySplit" => rewrite(|call| split(call, 0));
    /// Splits an array after each element for which a lambda is true.
    /// Example: `arrayReverseSplit(x -> x = 0, [1, 0, 2])` gives `[[1,0],[2]]`.
    "arrayReverseSplit" => rewrite(|call| split(call, 1));
};

/// Folds arrays into one value. The lambda takes that value, which begins as the last argument, and the elements.
/// Example: `arrayFold((sum, x) -> sum + x, [1, 2, 3], toUInt64(10))` gives `16`.
#[scalar(takes_nulls)]
fn array_fold(call: &Call) -> Result<Expr> {
    call.expect_count(2..)?;
    let last = call.count() - 1;
    call.expect_each(..last, "an array", |given| matches!(given, DataType::Array(_)))?;
    call.fold(call.argument(last)?, &call.arguments()[..last])
}

/// The array of a lambda's results, which must be true or false.
pub(super) fn conditions(call: &Call) -> Result<Expr> {
    let conditions = mapped(call, 0)?;
    let element = element_of(&conditions);
    if !element.value_type().is_integer() && !element.is_nothing() {
        bail!(IllegalTypeOfArgument, "the condition of {} must be an integer, not {element}", call.name());
    }
    Ok(conditions)
}

/// The elements of an array or map at which an equally long array is true.
pub fn keep(container: Expr, conditions: Expr) -> Result<Expr> {
    let kernel = Kernel::new(container.data_type().plain(), |args| {
        Ok(kept_elements(args.lists(0), &args.lists(1).values.truth()))
    });
    kernel.can_fail(false).bind("arrayFilter", vec![container, conditions])
}

pub fn kept_elements(lists: &Lists, is_kept: &Mask) -> Column {
    let mut kept = 0;
    let ends = lists.ranges().map(|range| {
        kept += range.filter(|&element| is_kept.get(element)).count() as u32;
        kept
    });
    Column::lists(Vec::from_iter([0].into_iter().chain(ends)), lists.values.filter(is_kept))
}

fn tally(call: &Call, result: DataType, tally: fn(&Mask, Range<usize>) -> i64) -> Result<Expr> {
    let primitive = result.primitive().unwrap_or(Primitive::UInt64);
    let kernel = Kernel::new(result, move |args| {
        let holds = args.lists(0).values.truth();
        Ok(narrow(args.lists(0).ranges().map(|range| tally(&holds, range)).collect(), primitive))
    });
    kernel.can_fail(false).bind(call.name(), vec![conditions(call)?])
}

fn position(call: &Call, is_first: bool) -> Result<Expr> {
    match is_first {
        true => tally(call, DataType::UINT32, |holds, mut all| {
            all.position(|at| holds.get(at)).map_or(0, |at| at as i64 + 1)
        }),
        false => tally(call, DataType::UINT32, |holds, mut all| {
            all.rposition(|at| holds.get(at)).map_or(0, |at| at as i64 + 1)
        }),
    }
}

fn fill(call: &Call, is_forward: bool) -> Result<Expr> {
    let conditions = conditions(call)?;
    let kernel = Kernel::new(call.types()[0].clone(), move |args| {
        let lists = args.lists(0);
        let holds = args.lists(1).values.truth();
        let mut sources = Vec::from_iter(0..lists.values.len() as u32);
        for range in lists.ranges() {
            for step in 1..range.len() {
                let element = if is_forward { range.start + step } else { range.end - 1 - step };
                if !holds.get(element) {
                    sources[element] = sources[if is_forward { element - 1 } else { element + 1 }];
                }
            }
        }
        Ok(lists.with_values(lists.values.take(&sources)))
    });
    kernel.can_fail(false).bind(call.name(), vec![call.argument(0)?, conditions])
}

/// A piece begins `distance` elements after one for which the lambda is true.
fn split(call: &Call, distance: usize) -> Result<Expr> {
    let conditions = conditions(call)?;
    let kernel = Kernel::new(DataType::array(call.types()[0].clone()), move |args| {
        let lists = args.lists(0);
        let holds = args.lists(1).values.truth();
        let mut starts = Vec::new();
        let mut offsets = vec![0];
        for range in lists.ranges() {
            let begins_piece = |&element: &usize| element == range.start || holds.get(element - distance);
            starts.extend(range.clone().filter(begins_piece).map(|element| element as u32));
            offsets.push(starts.len() as u32);
        }
        starts.push(lists.values.len() as u32);
        Ok(Column::lists(offsets, Column::lists(starts, (*lists.values).clone())))
    });
    kernel.can_fail(false).bind(call.name(), vec![call.argument(0)?, conditions])
}
