//! Making arrays, and joining them.

use std::borrow::Cow;

use base::{Result, bail};
use column::{Column, DataType, Primitive, Scalar, Value, common_type, with_width};
use expr::{Call, Expr, Function, Kernel, scalar};

use super::{element_types, gather, offsets_of, ranges, stored_elements};
use crate::binding::integer;
use crate::loops::reinterpret;

macro_rules! empty {
    ($type:literal) => {
        crate::table::rewrite(
            concat!("emptyArray", $type),
            concat!("An empty array of ", $type, ".\nExample: `emptyArray", $type, "()` gives `[]`."),
            |call| empty_array(call, $type),
        )
    };
}

pub const EMPTY_ARRAYS: &[Function] = &[
    empty!("UInt8"),
    empty!("UInt16"),
    empty!("UInt32"),
    empty!("UInt64"),
    empty!("Int8"),
    empty!("Int16"),
    empty!("Int32"),
    empty!("Int64"),
    empty!("Float32"),
    empty!("Float64"),
    empty!("Date"),
    empty!("DateTime"),
    empty!("String"),
];

pub const FUNCTIONS: &[Function] = &[
    RANGE,
    ARRAY_WITH_CONSTANT,
    REPLICATE,
    ARRAY_ENUMERATE,
    ARRAY_CONCAT,
    ARRAY_PUSH_BACK,
    ARRAY_PUSH_FRONT,
    ARRAY_ZIP,
    ARRAY_ZIP_UNALIGNED,
    NESTED,
];

fn empty_array(call: &Call, element: &str) -> Result<Expr> {
    call.expect_count(0..=0)?;
    Ok(Scalar::new(Value::List(Vec::new()), DataType::array(DataType::parse(element)?)).into())
}

/// The integers from 0 up to an end, or from a start up to an end, perhaps in steps. The end is left out.
/// Example: `range(1, 10, 4)` gives `[1,5,9]`.
#[scalar]
fn range(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=3)?;
    call.expect_each(.., "an integer", |given| given.is_integer() || *given == DataType::Ipv4)?;
    let common = Expr::common_type(call.arguments())?;
    let primitive = common.value_type().primitive().unwrap_or(Primitive::UInt64);
    let count = call.count();
    let kernel = Kernel::new(DataType::array(DataType::Number(primitive)), move |args| {
        let ends = args.numbers::<i128>(usize::from(count > 1));
        let start = |row: usize| if count > 1 { args.numbers::<i128>(0)[row] } else { 0 };
        let step = |row: usize| if count > 2 { args.numbers::<i128>(2)[row] } else { 1 };
        if (0..args.rows()).any(|row| step(row) == 0 && start(row) < ends[row]) {
            bail!(ArgumentOutOfBound, "the step of range must not be zero");
        }
        let length = |row: usize| {
            let distance = ends[row].saturating_sub(start(row)).saturating_mul(step(row).signum()).max(0);
            (distance as u128).div_ceil(step(row).unsigned_abs().max(1)).try_into().unwrap_or(usize::MAX)
        };
        let offsets = offsets_of((0..args.rows()).map(length))?;
        let numbers = with_width!(primitive, T => {
            let mut numbers = Vec::<T>::with_capacity(offsets[args.rows()] as usize);
            for (row, ends) in offsets.windows(2).enumerate() {
                let start = start(row) as T;
                let step = step(row) as T;
                numbers.extend((0..ends[1] - ends[0]).map(|index| start.wrapping_add(step.wrapping_mul(index as T))));
            }
            reinterpret(numbers, primitive)
        });
        Ok(Column::lists(offsets, numbers))
    });
    // No array stands for NULL, so the cast refuses one.
    Ok(kernel.casting(vec![DataType::Number(Primitive::Int128); count]).taking_nulls())
}

/// Each row's value, as often as `offsets` says.
fn repeated(values: &Column, offsets: Vec<u32>) -> Column {
    let Column::Numbers(numbers) = values else {
        let mut owners = Vec::with_capacity(offsets[offsets.len() - 1] as usize);
        offsets[1..].iter().zip(0..).for_each(|(&end, row)| owners.resize(end as usize, row));
        return Column::lists(offsets, values.take(&owners));
    };
    let elements = column::with_width!(numbers.primitive(), T => {
        let mut elements = Vec::with_capacity(offsets[offsets.len() - 1] as usize);
        offsets[1..].iter().zip(numbers.bits::<T>()).for_each(|(&end, &number)| elements.resize(end as usize, number));
        crate::loops::reinterpret(elements, numbers.primitive())
    });
    Column::lists(offsets, elements)
}

/// An array of a given length, filled with one value.
/// Example: `arrayWithConstant(3, 7)` gives `[7,7,7]`.
#[scalar(takes_nulls)]
fn array_with_constant(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    call.expect(0, "an integer", DataType::is_integer)?;
    let kernel = Kernel::new(DataType::array(call.types()[1].clone()), |args| {
        let lengths = args.numbers::<i64>(0);
        if let Some(negative) = lengths.iter().find(|&&length| length < 0) {
            bail!(TooLargeArraySize, "an array cannot have {negative} elements");
        }
        let offsets = offsets_of(lengths.iter().map(|&length| length as usize))?;
        if let Column::Lists(inner) = args.flat(1) {
            offsets_of(inner.ranges().zip(lengths).map(|(range, &length)| range.len() * length as usize))?;
        }
        Ok(repeated(args.column(1), offsets))
    });
    Ok(kernel.casting([DataType::INT64]))
}

/// An array as long as the second argument, filled with the first.
/// Example: `replicate(7, ['a', 'b'])` gives `[7,7]`.
#[scalar(takes_nulls)]
fn replicate(call: &Call) -> Result<Expr> {
    call.expect_count(2..)?;
    call.expect_array(1)?;
    call.invoke("arrayWithConstant", [call.invoke("length", [call.argument(1)?])?, call.argument(0)?])
}

/// The positions of an array's elements.
/// Example: `arrayEnumerate(['a', 'b'])` gives `[1,2]`.
#[scalar]
fn array_enumerate(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect_array(0)?;
    let kernel = Kernel::new(DataType::array(DataType::UINT32), |args| {
        Ok(args.lists(0).with_values(args.lists(0).ranges().flat_map(|range| 1..range.len() as u32 + 1).collect()))
    });
    Ok(kernel.can_fail(false))
}

/// Joins arrays end to end.
/// Example: `arrayConcat([1], [2, 3])` gives `[1,2,3]`.
#[scalar]
fn array_concat(call: &Call) -> Result<Kernel> {
    element_types(call)?;
    concatenation(call)
}

/// Joins arrays, or maps.
pub(super) fn concatenation(call: &Call) -> Result<Kernel> {
    call.expect_count(1..)?;
    let result = common_type(call.types())?;
    let kernel = Kernel::new(result.clone(), |args| {
        let indexes = 0..args.columns().len();
        let elements = Vec::from_iter(indexes.clone().map(|index| stored_elements(args, index)));
        let ranges = Vec::from_iter(indexes.map(|index| ranges(args, index)));
        offsets_of((0..args.rows()).map(|row| ranges.iter().map(|range| range(row).len()).sum()))?;
        gather(&Column::concat(elements.iter().copied()), args.rows(), &mut |row, picked| {
            let mut start = 0;
            for (range, elements) in ranges.iter().zip(&elements) {
                picked.extend(range(row).map(|position| (start + position) as u32));
                start += elements.len();
            }
            Ok(())
        })
    });
    Ok(kernel.casting(vec![result; call.count()]))
}

/// Adds a value at the end of an array.
/// Example: `arrayPushBack([1], NULL)` gives `[1,NULL]`.
#[scalar(takes_nulls)]
fn array_push_back(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    call.invoke("arrayConcat", [call.argument(0)?, call.invoke("array", [call.argument(1)?])?])
}

/// Adds a value at the start of an array.
/// Example: `arrayPushFront([1], 2)` gives `[2,1]`.
#[scalar(takes_nulls)]
fn array_push_front(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    call.invoke("arrayConcat", [call.invoke("array", [call.argument(1)?])?, call.argument(0)?])
}

/// Makes one array of tuples out of equally long arrays.
/// Example: `arrayZip([1, 2], [3, 4])` gives `[(1,3),(2,4)]`.
#[scalar]
fn array_zip(call: &Call) -> Result<Expr> {
    if call.count() == 0 {
        return empty_array(call, "Tuple()");
    }
    call.bind(zipping(DataType::array(DataType::tuple(element_types(call)?))))
}

/// Pairs up the elements of all arguments, as the arrays or maps of type `result`.
pub(super) fn zipping(result: DataType) -> Kernel {
    Kernel::new(result, |args| {
        Ok(args.lists(0).with_values(Column::tuples(args.aligned_elements(0)?, args.lists(0).values.len())))
    })
}

/// Like `arrayZip`, and fills up the shorter arrays with NULL.
/// Example: `arrayZipUnaligned([1], [3, 4])` gives `[(1,3),(NULL,4)]`.
#[scalar(aliases = "zip")]
fn array_zip_unaligned(call: &Call) -> Result<Expr> {
    element_types(call)?;
    let lengths = call.arguments().iter().map(|array| call.invoke("length", [array.clone()]));
    let longest = call.invoke("greatest", lengths.chain([Ok(integer(0))]).collect::<Result<Vec<_>>>()?)?;
    let filled = |array: &Expr| call.invoke("arrayResize", [array.clone(), longest.clone(), Scalar::null().into()]);
    call.invoke("arrayZip", call.arguments().iter().map(filled).collect::<Result<Vec<_>>>()?)
}

/// Like `arrayZip`, with the names of the tuples' elements in the first argument. Each further pair of brackets around
/// the names zips the arrays one level deeper.
/// Example: `nested(['id', 'size'], [1], [20]).size` gives `[20]`.
#[scalar]
fn nested(call: &Call) -> Result<Expr> {
    call.expect_count(2..)?;
    let mut names = call.expect_constant(0)?.value;
    let mut depth = 1;
    while let [only] = names.elements()
        && !only.elements().is_empty()
    {
        names = only.clone();
        depth += 1;
    }
    let names = Vec::from_iter(names.elements().iter().filter_map(Value::as_bytes).map(String::from_utf8_lossy));
    if names.len() != call.count() - 1 {
        bail!(BadArguments, "function nested takes a name for each array");
    }
    zip_at_depth(call, &names, call.arguments()[1..].to_vec(), depth)
}

fn zip_at_depth(call: &Call, names: &[Cow<str>], arrays: Vec<Expr>, depth: usize) -> Result<Expr> {
    if depth > 1 {
        return super::map_each(call, &arrays, &|inner| zip_at_depth(call, names, inner, depth - 1));
    }
    let elements = arrays.iter().filter_map(|array| array.data_type().value_type().element().cloned());
    let row = DataType::named_tuple(names.iter().map(|name| name.to_string()).zip(elements));
    call.invoke("arrayZip", arrays)?.cast(&DataType::array(row))
}
