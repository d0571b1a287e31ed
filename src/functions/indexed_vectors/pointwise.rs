//! Arithmetic and comparisons at each index of two vectors, or of a vector and a number.

use base::Result;
use column::DataType;
use expr::function::row::write_texts;
use expr::{Call, Function, Kernel};

use super::expect_vector;
use super::format::{Format, Vector, load, save};
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// The sums at each index of two indexed vectors, where an index that one lacks has 0. The second may be a number,
    /// which is cast to the type of the first one's. Results wrap around.
    /// Example: `numericIndexedVectorToMap(numericIndexedVectorPointwiseAdd(numericIndexedVectorBuild(map(1, 6)), 2))` gives `{1:8}`.
    "numericIndexedVectorPointwiseAdd" => kernel(|call| bind(call, |_, left, right| Some(left + right)));
    /// The same for differences.
    /// Example: `numericIndexedVectorToMap(numericIndexedVectorPointwiseSubtract(numericIndexedVectorBuild(map(1, 6)), 2))` gives `{1:4}`.
    "numericIndexedVectorPointwiseSubtract" => kernel(|call| bind(call, |_, left, right| Some(left - right)));
    /// The same for products.
    /// Example: `numericIndexedVectorToMap(numericIndexedVectorPointwiseMultiply(numericIndexedVectorBuild(map(1, 6)), 2))` gives `{1:12}`.
    "numericIndexedVectorPointwiseMultiply" => kernel(|call| bind(call, product));
    /// The same for quotients, which are 0 where the divisor is.
    /// Example: `numericIndexedVectorToMap(numericIndexedVectorPointwiseDivide(numericIndexedVectorBuild(map(1, 6)), 2))` gives `{1:3}`.
    "numericIndexedVectorPointwiseDivide" => kernel(|call| bind(call, quotient));
    /// The indexed vector with 1 at each index where two are equal, or where one is equal to a number.
    /// Example: `numericIndexedVectorToMap(numericIndexedVectorPointwiseEqual(numericIndexedVectorBuild(map(1, 6, 2, 7)), 6))` gives `{1:1}`.
    "numericIndexedVectorPointwiseEqual" => kernel(|call| bind(call, |format, left, right| (left == right).then(|| format.one())));
    /// The same where they differ.
    /// Example: `numericIndexedVectorToMap(numericIndexedVectorPointwiseNotEqual(numericIndexedVectorBuild(map(1, 6, 2, 7)), 6))` gives `{2:1}`.
    "numericIndexedVectorPointwiseNotEqual" => kernel(|call| bind(call, |format, left, right| (left != right).then(|| format.one())));
    /// The same where the first is less.
    /// Example: `numericIndexedVectorToMap(numericIndexedVectorPointwiseLess(numericIndexedVectorBuild(map(1, 6, 2, 7)), 7))` gives `{1:1}`.
    "numericIndexedVectorPointwiseLess" => kernel(|call| bind(call, |format, left, right| (left < right).then(|| format.one())));
    /// The same where the first is less or equal.
    /// Example: `numericIndexedVectorToMap(numericIndexedVectorPointwiseLessEqual(numericIndexedVectorBuild(map(1, 6, 2, 7)), 6))` gives `{1:1}`.
    "numericIndexedVectorPointwiseLessEqual" => kernel(|call| bind(call, |format, left, right| (left <= right).then(|| format.one())));
    /// The same where the first is greater.
    /// Example: `numericIndexedVectorToMap(numericIndexedVectorPointwiseGreater(numericIndexedVectorBuild(map(1, 6, 2, 7)), 6))` gives `{2:1}`.
    "numericIndexedVectorPointwiseGreater" => kernel(|call| bind(call, |format, left, right| (left > right).then(|| format.one())));
    /// The same where the first is greater or equal.
    /// Example: `numericIndexedVectorToMap(numericIndexedVectorPointwiseGreaterEqual(numericIndexedVectorBuild(map(1, 6, 2, 7)), 7))` gives `{2:1}`.
    "numericIndexedVectorPointwiseGreaterEqual" => kernel(|call| bind(call, |format, left, right| (left >= right).then(|| format.one())));
};

/// Takes and gives units of the last place. `None` leaves the index out.
type Operation = fn(Format, i128, i128) -> Option<i128>;

fn product(format: Format, left: i128, right: i128) -> Option<i128> {
    Some(left.wrapping_mul(right) / format.one())
}

fn quotient(format: Format, left: i128, right: i128) -> Option<i128> {
    Some((left * format.one()).checked_div(right).unwrap_or(0))
}

fn bind(call: &Call, operation: Operation) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let format = expect_vector(call, 0)?;
    let state = call.types()[0].clone();
    let apply = move |index: i64, left: i64, right: i64| {
        operation(format, format.units(left), format.units(right)).map(|units| (index, units as i64))
    };
    if call.types()[1].is_number() {
        let kernel = Kernel::new(state.clone(), move |args| {
            let numbers = format.encode(args.flat(1))?;
            write_texts(args.rows(), |row, out| {
                let entries = load(args.strings(0).get(row))?.into_iter();
                save(&entries.filter_map(|(index, left)| apply(index, left, numbers[row])).collect(), out);
                Result::Ok(())
            })
        });
        return Ok(kernel.casting([state, DataType::Number(format.value)]));
    } else if expect_vector(call, 1)? != format {
        return Err(call.wrong_type(1, "a number, or a vector of the same types as the first"));
    }
    Ok(Kernel::new(state, move |args| {
        write_texts(args.rows(), |row, out| {
            let left = load(args.strings(0).get(row))?;
            let right = load(args.strings(1).get(row))?;
            let at = |vector: &Vector, index| vector.get(&index).copied().unwrap_or(0);
            let indexes = left.keys().chain(right.keys().filter(|index| !left.contains_key(index)));
            save(&indexes.filter_map(|&index| apply(index, at(&left, index), at(&right, index))).collect(), out);
            Result::Ok(())
        })
    }))
}
