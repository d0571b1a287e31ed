//! Arrays, and the maps and tuples that are built like them. A function that only moves elements computes their
//! positions and gathers them, so it is written once for all types.

pub mod centroids;
pub mod distance;
pub mod lambdas;
pub mod make;
pub mod maps;
pub mod numeric;
pub mod packing;
pub mod reduce;
pub mod reshape;
pub mod scores;
pub mod search;
pub mod selections;
pub mod sets;
pub mod sort;
pub mod tuples;

use std::ops::Range;

use base::Result;
use column::{Column, DataType, Dictionary, Lists, Number256, Primitive, common_type};
use expr::function::limits::check_length;
use expr::{Args, Call, Expr, Lambda};

/// The elements' positions for each row of an argument, without expanding a constant.
pub fn ranges<'a>(args: &'a Args, index: usize) -> impl Fn(usize) -> Range<usize> + 'a {
    let (lists, row_mask) = args.stored_lists(index);
    move |row| lists.range(row & row_mask)
}

/// The elements that [`ranges`] points at.
pub fn stored_elements(args: &Args, index: usize) -> &Column {
    &args.stored_lists(index).0.values
}

/// The arrays of an argument, of which many rows may share one: as a constant, or as the entry of a dictionary.
/// There may be many elements that no row has, so it suits a kernel that looks only at those it picks.
#[derive(Clone, Copy)]
pub struct SharedLists<'a> {
    lists: &'a Lists,
    codes: Option<&'a [u32]>,
    row_mask: usize,
}

impl<'a> SharedLists<'a> {
    pub fn of(args: &'a Args, index: usize) -> Self {
        if let Column::Dictionary(Dictionary { codes, entries }) = args.column(index) {
            return Self { lists: entries.as_lists(), codes: Some(codes), row_mask: usize::MAX };
        }
        let (lists, row_mask) = args.stored_lists(index);
        Self { lists, codes: None, row_mask }
    }

    pub fn elements(self) -> &'a Column {
        &self.lists.values
    }

    #[inline]
    pub fn range(self, row: usize) -> Range<usize> {
        self.lists.range(self.codes.map_or(row & self.row_mask, |codes| codes[row] as usize))
    }
}

/// Makes `rows` arrays out of `values`. For each row, `pick` appends the positions of its elements.
pub fn gather(
    values: &Column,
    rows: usize,
    pick: &mut dyn FnMut(usize, &mut Vec<u32>) -> Result<()>,
) -> Result<Column> {
    let mut offsets = vec![0];
    let mut positions = Vec::new();
    for row in 0..rows {
        pick(row, &mut positions)?;
        offsets.push(check_length(positions.len())?);
    }
    Ok(Column::lists(offsets, values.take(&positions)))
}

fn positions(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

/// The offsets of arrays with these lengths, if they are not too many elements.
pub fn offsets_of(lengths: impl Iterator<Item = usize>) -> Result<Vec<u32>> {
    let mut offsets = vec![0];
    let mut total = 0usize;
    for length in lengths {
        total = total.saturating_add(length);
        offsets.push(check_length(total)?);
    }
    Ok(offsets)
}

/// The types of the elements of all arguments, which must be arrays.
fn element_types(call: &Call) -> Result<Vec<DataType>> {
    (0..call.count()).map(|index| call.expect_array(index).cloned()).collect()
}

/// The type in which values are looked up among others. Unlike `common_type`, it has one for any two numbers of up to 128 bits.
pub fn lookup_type<'a>(types: impl IntoIterator<Item = &'a DataType> + Clone) -> Result<DataType> {
    common_type(types.clone()).or_else(|error| {
        let all = |test: fn(&DataType) -> bool| {
            types.clone().into_iter().all(|given| test(given.value_type()) || given.is_nothing())
        };
        let fallback = match () {
            _ if all(|given| given.is_integer() && given.primitive() != Some(Primitive::UInt128)) => {
                DataType::Number(Primitive::Int128)
            }
            _ if all(DataType::is_integer) => DataType::Number256(Number256::Int),
            // Floats would take unequal numbers of 256 bits for equal, which is excused only beside another float.
            _ if all(DataType::is_number) || all(DataType::is_any_number) && !all(|given| !given.is_float()) => {
                DataType::FLOAT64
            }
            _ => return Err(error),
        };
        Ok(if types.clone().into_iter().any(DataType::is_nullable) { fallback.nullable() } else { fallback })
    })
}

/// The array that a function's lambda makes of the arguments from `first` on, or without a lambda that argument.
fn mapped(call: &Call, first: usize) -> Result<Expr> {
    call.expect_count(first + 1..=if call.has_lambda() { usize::MAX } else { first + 1 })?;
    if call.name().starts_with("map") {
        call.expect(first, "a map", |given| matches!(given, DataType::Map(_)))?;
    } else {
        call.expect_each(first.., "an array", |given| matches!(given, DataType::Array(_)))?;
    }
    if call.has_lambda() { call.map(&call.arguments()[first..]) } else { call.argument(first) }
}

/// The type of the elements of an expression that is an array or a map.
fn element_of(array: &Expr) -> DataType {
    array.data_type().unwrapped().element().map_or(DataType::Nothing, DataType::plain)
}

/// Binds `arrayMap` with a body that is written here.
pub fn map_each(call: &Call, arrays: &[Expr], body: &dyn Fn(Vec<Expr>) -> Result<Expr>) -> Result<Expr> {
    call.map_with(&Lambda::new(arrays.len(), Lambda::depth_of(&[call.arguments(), arrays].concat()), body), arrays)
}
