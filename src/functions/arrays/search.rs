//! Looking values up in arrays. NULL equals NULL here, and floats compare as under `=`.

use std::ops::Range;
use std::sync::Arc;

use base::{Result, bail};
use column::kernels::{Comparison, compare};
use column::keys::KeyIndex;
use column::{Column, ColumnBuilder, DataType, Dictionary, Mask, Primitive, Scalar};
use expr::{Args, Call, Expr, Function, Kernel, scalar};

use super::lambdas::keep;
use super::{lookup_type, map_each};
use crate::binding::integer;
use crate::loops::map;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    ARRAY_REMOVE, TRANSFORM;
    /// Tells whether an array has a value, or a map a key.
    /// Example: `has([1, NULL], NULL)` gives `1`.
    "has" => rewrite(|call| find(call, Answer::Presence)).takes_nulls();
    /// The opposite of `has`.
    /// Example: `notHas([1, 2], 3)` gives `1`.
    "notHas" => rewrite(|call| call.forward("has").map(Expr::negated)).takes_nulls();
    /// Where an array first has a value, from 1, or 0.
    /// Example: `indexOf([5, 7], 7)` gives `2`.
    "indexOf" => rewrite(|call| find(call, Answer::Position)).takes_nulls().aliases("indexOfAssumeSorted");
    /// Like `indexOf`, but gives NULL for 0.
    /// Example: `array_position([5, 7], 6) IS NULL` gives `1`.
    "array_position" => rewrite(|call| call.invoke("nullIf", [call.forward("indexOf")?, integer(0)])).takes_nulls();
    /// How often an array has a value.
    /// Example: `countEqual([1, 2, 1], 1)` gives `2`.
    "countEqual" => rewrite(|call| find(call, Answer::Count)).takes_nulls();
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Presence,
    Position,
    Count,
}

/// Marks the elements of the first argument that equal their row's second argument.
fn matches(args: &Args) -> Mask {
    let lists = args.lists(0);
    let wanted = match args.constant(1) {
        Some(_) => args.column(1).take_repeated(lists.values.len()),
        None => args.column(1).take(&lists.owners()),
    };
    let equal = compare(Comparison::Equals, &lists.values, &wanted);
    nans(&lists.values).map_or(equal.clone(), |nans| equal.and(&nans.not()))
}

/// The rows that are NaN, which equals nothing. `None` for a column of anything but floats.
pub(super) fn nans(column: &Column) -> Option<Mask> {
    let values = column.without_nulls();
    let is_nan = values.primitive()?.is_float().then(|| compare(Comparison::NotEquals, &values, &values))?;
    Some(column.validity().map_or(is_nan.clone(), |valid| is_nan.and(&valid)))
}

/// Makes every `-0.` a `0.`, at any depth, for an index that tells values apart by their bits.
pub(super) fn without_negative_zero(column: &Column) -> Column {
    match column {
        Column::Numbers(numbers) => match numbers.primitive() {
            Primitive::Float32 => numbers.values::<f32>().iter().map(|float| float + 0.0).collect(),
            Primitive::Float64 => numbers.values::<f64>().iter().map(|float| float + 0.0).collect(),
            _ => column.clone(),
        },
        Column::Nullable(nullable) => Column::nullable(without_negative_zero(&nullable.values), nullable.valid.clone()),
        Column::Lists(lists) => lists.with_values(without_negative_zero(&lists.values)),
        Column::Tuples(tuples) => Column::tuples(tuples.fields.iter().map(without_negative_zero), tuples.rows),
        Column::Strings(_) | Column::Mask(_) => column.clone(),
        Column::Constant(..) | Column::Dictionary(_) | Column::Shredded(_) => column.map_stored(without_negative_zero),
    }
}

fn find(call: &Call, answer: Answer) -> Result<Expr> {
    call.expect_count(2..=2)?;
    if let DataType::Map(_) = call.types()[0] {
        return call.invoke(call.name(), [call.invoke("mapKeys", [call.argument(0)?])?, call.argument(1)?]);
    }
    let common = lookup_type([call.expect_array(0)?, &call.types()[1]])?;
    let casts = [DataType::array(common.clone()), common.clone()];
    let known = call.argument(0)?.cast(&casts[0])?.as_constant().map(|array| ConstantArray::new(array, &common));
    let result = if answer == Answer::Presence { DataType::UINT8 } else { DataType::UINT64 };
    let kernel = Kernel::new(result, move |args| {
        let numbers: Vec<u64> = match (&known, answer) {
            (Some(known), _) => {
                let table = if answer == Answer::Count { &known.counts } else { &known.positions };
                let ids = known.index.find(&[without_negative_zero(args.column(1))], args.rows());
                ids.into_iter().map(|id| table.get(id as usize).copied().unwrap_or(0)).collect()
            }
            (None, _) => {
                let matches = matches(args);
                let number = |mut range: Range<usize>| match answer {
                    Answer::Count => range.filter(|&element| matches.get(element)).count() as u64,
                    _ => range.position(|element| matches.get(element)).map_or(0, |index| index as u64 + 1),
                };
                args.lists(0).ranges().map(number).collect()
            }
        };
        Ok(match answer {
            Answer::Presence => Mask::from_fn(numbers.len(), |row| numbers[row] > 0).into(),
            _ => numbers.into(),
        })
    });
    call.bind(kernel.casting(casts).taking_nulls().can_fail(false))
}

/// The distinct elements of a constant array, each with its first position and its count.
struct ConstantArray {
    index: KeyIndex,
    positions: Vec<u64>,
    counts: Vec<u64>,
}

impl ConstantArray {
    fn new(array: &Scalar, element: &DataType) -> Self {
        let elements = ColumnBuilder::from_values(element, array.value.elements());
        let mut index = KeyIndex::new(std::slice::from_ref(element));
        let rows = elements.len();
        let ids = index.insert(&[without_negative_zero(&elements)], rows);
        let nans = nans(&elements).unwrap_or_else(|| Mask::filled(rows, false));
        let mut positions = vec![0; index.len()];
        let mut counts = vec![0; index.len()];
        for (position, id) in ids.into_iter().enumerate().rev().filter(|(position, _)| !nans.get(*position)) {
            positions[id as usize] = position as u64 + 1;
            counts[id as usize] += 1;
        }
        Self { index, positions, counts }
    }
}

/// Drops every element that equals a value.
/// Example: `arrayRemove([1, 2, 1], 1)` gives `[2]`.
#[scalar(takes_nulls, aliases = "array_remove")]
fn array_remove(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    let array = call.argument(0)?;
    let unwanted = call.argument(1)?;
    let is_kept = |element: Vec<Expr>| {
        let sides = [element[0].clone(), unwanted.clone()];
        if !element[0].data_type().value_type().is_float() {
            return call.invoke("isDistinctFrom", sides);
        }
        let one_is_null = call.invoke("xor", sides.clone().map(Expr::is_null))?;
        call.invoke("ifNull", [call.invoke("notEquals", sides)?, one_is_null])
    };
    call.expect_array(0)?;
    keep(array.clone(), map_each(call, &[array], &is_kept)?)
}

/// Where the first argument is among the elements of the second, gives that element of the third. Elsewhere it
/// gives a fourth argument, or else the first.
/// Example: `transform(2, [1, 2], ['one', 'two'], 'many')` gives `two`.
#[scalar(takes_nulls)]
fn transform(call: &Call) -> Result<Expr> {
    call.expect_count(3..=4)?;
    call.expect_array(2)?;
    let value = call.argument(0)?;
    let subject = &call.types()[0];
    let (from, to) = (call.expect_constant(1)?, call.expect_constant(2)?);
    if !from.value.elements().is_empty() && from.value.elements().len() != to.value.elements().len() {
        bail!(BadArguments, "the two arrays of transform differ in length");
    }
    let from = match lookup_type([subject, call.expect_array(1)?]) {
        Ok(_) => from.into(),
        Err(_) => Expr::from(from).cast(&DataType::array(subject.nullable()))?,
    };
    let position = call.invoke("indexOf", [from, value.clone()])?;
    let otherwise = call.arguments().get(3).cloned().unwrap_or(value);
    if let Some(Scalar { value: default, data_type: DataType::String }) = otherwise.as_constant()
        && to.data_type == DataType::array(DataType::String)
        && *position.data_type() == DataType::UINT64
    {
        let texts = ColumnBuilder::from_values(&DataType::String, [default].into_iter().chain(to.value.elements()));
        let texts = Arc::new(texts);
        // As codes, so that what follows works once for each of the texts.
        let kernel = Kernel::new(DataType::String, move |args| {
            let codes = map(args.numbers(0), |position: u64| position as u32).into();
            Ok(Column::Dictionary(Dictionary { codes, entries: texts.clone() }))
        });
        return kernel.can_fail(false).bind("textAtPosition", vec![position, to.into(), otherwise]);
    }
    let found = call.invoke("arrayElement", [to.into(), position.clone()])?;
    Expr::conditional(vec![(position, found)], otherwise)
}
