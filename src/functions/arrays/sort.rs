//! Sorting arrays and maps, by their elements or by what a lambda gives for them. NaN and then NULL come last.

use std::ops::Range;

use base::Result;
use column::kernels::{RowComparator, SortOrder, sort_within};
use column::{DataType, Lists};
use expr::{Call, Expr, Function, Kernel};

use super::mapped;
use super::sets::without_null_elements;
use crate::binding::{integer, is_unsigned};
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// Sorts an array.
    /// Example: `arraySort([3, NULL, 1])` gives `[1,3,NULL]`.
    /// Example: `arraySort(x -> -x, [1, 2, 3])` gives `[3,2,1]`.
    "arraySort" => rewrite(|call| sort(call, 0, false));
    /// Sorts an array from the greatest down.
    /// Example: `arrayReverseSort([1, 3, 2])` gives `[3,2,1]`.
    "arrayReverseSort" => rewrite(|call| sort(call, 0, true));
    /// Puts at least the given number of least elements in order at the start.
    /// Example: `arrayPartialSort(1, [3, 1, 2])[1]` gives `1`.
    "arrayPartialSort" => rewrite(|call| sort(call, 1, false));
    /// Puts at least the given number of greatest elements in order at the start.
    /// Example: `arrayPartialReverseSort(1, [1, 3, 2])[1]` gives `3`.
    "arrayPartialReverseSort" => rewrite(|call| sort(call, 1, true));
    /// The given number of least elements that are not NULL.
    /// Example: `arrayBottomK(2, [3, 1, 2])` gives `[1,2]`.
    "arrayBottomK" => rewrite(|call| best(call, false));
    /// The given number of greatest elements that are not NULL.
    /// Example: `arrayTopK(2, [3, 1, 2])` gives `[3,2]`.
    "arrayTopK" => rewrite(|call| best(call, true));
    /// The position of the first of the least elements, or 0.
    /// Example: `arrayMinIndex([3, 1, 1])` gives `2`.
    "arrayMinIndex" => rewrite(|call| best_position(call, false));
    /// The position of the first of the greatest elements, or 0.
    /// Example: `arrayMaxIndex([1, 3, 3])` gives `2`.
    "arrayMaxIndex" => rewrite(|call| best_position(call, true));
    /// Sorts the entries of a map.
    /// Example: `mapSort(map(2, 0, 1, 0))` gives `{1:0,2:0}`.
    "mapSort" => rewrite(|call| sort(call, 0, false));
    /// Sorts the entries of a map from the greatest down.
    /// Example: `mapReverseSort((k, v) -> v, map(1, 5, 2, 6))` gives `{2:6,1:5}`.
    "mapReverseSort" => rewrite(|call| sort(call, 0, true));
    /// Like `arrayPartialSort`, for a map.
    /// Example: `mapPartialSort(1, map(2, 0, 1, 0))` gives `{1:0,2:0}`.
    "mapPartialSort" => rewrite(|call| sort(call, 1, false));
    /// Like `arrayPartialReverseSort`, for a map.
    /// Example: `mapPartialReverseSort(1, map(1, 0, 2, 0))` gives `{2:0,1:0}`.
    "mapPartialReverseSort" => rewrite(|call| sort(call, 1, true));
};

fn order(keys: &Lists, is_descending: bool) -> RowComparator<'_> {
    RowComparator::new([(
        &*keys.values,
        &*keys.values,
        SortOrder { descending: is_descending, ..SortOrder::ASCENDING },
    )])
}

/// The array is the argument at `index`, after any count.
fn sort(call: &Call, index: usize, is_descending: bool) -> Result<Expr> {
    let keys = mapped(call, index)?;
    call.expect_each(..index, "an integer", DataType::is_integer)?;
    let kernel = Kernel::new(call.types()[index].clone(), move |args| {
        let lists = args.lists(0);
        let order = SortOrder { descending: is_descending, ..SortOrder::ASCENDING };
        let sources = sort_within(lists.ranges(), &args.lists(1).values, order);
        Ok(lists.with_values(lists.values.take(&sources)))
    });
    kernel.can_fail(false).bind(call.name(), vec![call.argument(index)?, keys])
}

fn best(call: &Call, is_descending: bool) -> Result<Expr> {
    let present = without_null_elements(call, sort(call, 1, is_descending)?)?;
    call.expect(0, "an unsigned integer", is_unsigned)?;
    let result = DataType::array(call.expect_array(1)?.value_type().clone());
    call.invoke("arraySlice", [present.cast(&result)?, integer(1), call.argument(0)?])
}

fn best_position(call: &Call, is_descending: bool) -> Result<Expr> {
    let kernel = Kernel::new(DataType::UINT32, move |args| {
        let order = order(args.lists(0), is_descending);
        let position = |range: Range<usize>| {
            range.clone().min_by(|&left, &right| order.compare(left, right)).map_or(0, |best| best - range.start + 1)
        };
        Ok(args.lists(0).ranges().map(|range| position(range) as u32).collect())
    });
    kernel.can_fail(false).bind(call.name(), vec![mapped(call, 0)?])
}
