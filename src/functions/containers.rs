//! Making tuples, arrays and maps, and taking their elements.

use base::{Code, Result, bail, error};
use column::kernels::{Comparison, RowComparator, SortOrder, compare, filter_slice, interleave};
use column::{Column, DataType, Lists, Mask, Primitive, Strings, Value, common_type};
use expr::{Args, Call, Expr, Function, Kernel, scalar};
use text::ToText;

use crate::arrays::{SharedLists, lookup_type, map_each};
use crate::binding::integer;
use crate::loops::map as map_values;

pub const FUNCTIONS: &[Function] = &[TUPLE, TUPLE_ELEMENT, ARRAY, MAP, ARRAY_ELEMENT, ARRAY_ELEMENT_OR_NULL, LENGTH];

/// The tuple of its arguments, also written `(a, b)`.
/// Example: `tuple(1, [2])` gives `(1,[2])`.
#[scalar(takes_nulls)]
fn tuple(call: &Call) -> Result<Kernel> {
    let result = DataType::tuple(call.arguments().iter().map(|argument| argument.data_type().clone()));
    Ok(Kernel::new(result, |args| Ok(Column::tuples(args.columns().to_vec(), args.rows()))).can_fail(false))
}

/// An element of a tuple by its name or its position from 1, also written `t.1`. A third argument stands in if
/// there is no such element.
/// Example: `tupleElement((1, 'a'), 2)` gives `a`.
#[scalar(takes_nulls)]
fn tuple_element(call: &Call) -> Result<Expr> {
    call.expect_count(2..=3)?;
    let whole = call.argument(0)?;
    let tuple = match whole.data_type().value_type() {
        DataType::Tuple(tuple) => tuple,
        DataType::Nothing => return Ok(whole),
        other if other.is_dynamically_typed() => return crate::dynamic::element_by_name(call),
        DataType::Array(_) => {
            let body = |element: Vec<Expr>| call.invoke(call.name(), [&element, &call.arguments()[1..2]].concat());
            return match (map_each(call, &[whole], &body), call.arguments().get(2)) {
                (Err(error), Some(default)) if error.code() == Code::NotFoundColumnInBlock => Ok(default.clone()),
                (found, _) => found,
            };
        }
        _ => return Err(call.wrong_type(0, "a tuple")),
    };
    let key = call.expect_constant(1)?;
    let count = tuple.types.len();
    let position = match &key.value {
        Value::Bytes(name) => tuple.names.iter().position(|known| known.as_bytes() == name),
        &Value::Int(index) => {
            let index = if index < 0 { index + count as i128 } else { index - 1 };
            usize::try_from(index).ok().filter(|&index| index < count)
        }
        _ => return Err(call.wrong_type(1, "a position or a name")),
    };
    let Some(position) = position else {
        let missing = || error!(NotFoundColumnInBlock, "{} has no element {}", whole.data_type(), key.to_literal());
        return call.arguments().get(2).cloned().ok_or_else(|| missing().suggest(&key.to_text(), &tuple.names));
    };
    if whole.name() == "tuple" {
        return Ok(whole.arguments()[position].clone());
    }
    let kernel = Kernel::new(tuple.types[position].clone(), move |args| Ok(args.tuples(0).fields[position].clone()));
    Ok(kernel.can_fail(false).call(call.name(), vec![whole, integer(position as i128 + 1)]))
}

/// The values of all `columns` in the first row, then in the second, and so on.
pub fn row_by_row<'a>(columns: impl Iterator<Item = &'a Column>, element: &DataType, rows: usize) -> Result<Column> {
    let flat = Vec::from_iter(columns.map(|column| column.flat().into_owned()));
    if flat.is_empty() {
        return Ok(Column::lists(vec![0; rows + 1], element.default_column(0)));
    }
    if u32::try_from(flat.len() * rows).is_err() {
        bail!(TooLargeArraySize, "{rows} arrays of {} elements are too many for one chunk", flat.len());
    }
    let pick =
        |row, positions: &mut Vec<u32>| positions.extend((0..flat.len()).map(|index| (index * rows + row) as u32));
    Ok(Lists::gather(&Column::concat(&flat), rows, pick))
}

/// The array of its arguments in their common type, also written `[a, b]`.
/// Example: `array(1, 2.5)` gives `[1,2.5]`.
#[scalar(takes_nulls, any_case)]
fn array(call: &Call) -> Result<Expr> {
    let arguments = Expr::generalized(call.arguments().to_vec(), call.settings)?;
    let element = Expr::common_type(&arguments)?;
    let casts = vec![element.plain(); call.count()];
    let kernel = Kernel::new(DataType::array(element.clone()), move |args| {
        row_by_row(args.columns().iter(), &element, args.rows())
    });
    kernel.casting(casts).can_fail(false).taking_nulls().bind(call.name(), arguments)
}

/// The map of its arguments, which are keys and values in turn.
/// Example: `map(1, 10, 2, 20)` gives `{1:10,2:20}`.
#[scalar(takes_nulls)]
fn map(call: &Call) -> Result<Expr> {
    if !call.count().is_multiple_of(2) {
        bail!(NumberOfArgumentsDoesntMatch, "function map takes a value after each key");
    }
    let side =
        |side| Expr::generalized(call.arguments().iter().skip(side).step_by(2).cloned().collect(), call.settings);
    let keys = side(0)?;
    let values = side(1)?;
    let types = [Expr::common_type(&keys)?, Expr::common_type(&values)?];
    if types[0].is_nullable() && !types[0].is_mixed() {
        bail!(BadArguments, "the keys of a map cannot be of type {}", types[0]);
    }
    let casts = Vec::from_iter(types.iter().map(DataType::plain).cycle().take(call.count()));
    let kernel = Kernel::new(DataType::map(types[0].clone(), types[1].clone()), move |args| {
        let side = |side| row_by_row(args.columns().iter().skip(side).step_by(2), &types[side], args.rows());
        let keys = side(0)?;
        let values = side(1)?;
        let keys = keys.as_lists();
        let values = values.as_lists();
        Ok(keys.with_values(Column::tuples([(*keys.values).clone(), (*values.values).clone()], keys.values.len())))
    });
    let arguments = keys.into_iter().zip(values).flat_map(<[_; 2]>::from).collect();
    kernel.casting(casts).can_fail(false).taking_nulls().bind(call.name(), arguments)
}

/// `x[i]`: an array's element, counted from 1 or back from -1, or a map's value. Where there is none, the default.
/// Example: `arrayElement([10, 20, 30], -1)` gives `30`.
/// Example: `map('a', 1)['b']` gives `0`.
#[scalar]
fn array_element(call: &Call) -> Result<Expr> {
    one_or_many(call, false)
}

/// Like `arrayElement`, but gives NULL where there is no such element.
/// Example: `arrayElementOrNull([10], 2) IS NULL` gives `1`.
#[scalar]
fn array_element_or_null(call: &Call) -> Result<Expr> {
    one_or_many(call, true)
}

/// An array of positions picks an array of elements.
fn one_or_many(call: &Call, or_null: bool) -> Result<Expr> {
    if let [DataType::Array(_), DataType::Array(_)] = call.types() {
        let pick = |position: Vec<Expr>| call.invoke(call.name(), [call.argument(0)?, position[0].clone()]);
        return map_each(call, &call.arguments()[1..], &pick);
    }
    call.bind(element(call, or_null)?)
}

fn element(call: &Call, or_null: bool) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let (result, casts) = match &call.types()[0] {
        DataType::Array(element) => {
            let index = call.expect(1, "an integer", DataType::is_integer)?;
            let fits = index.primitive().is_some_and(|primitive| primitive.range().1 <= i64::MAX.into());
            (
                (**element).clone(),
                [call.types()[0].clone(), if fits { DataType::INT64 } else { DataType::Number(Primitive::UInt64) }],
            )
        }
        DataType::Map(entry) => {
            let key = &entry.fields()[0];
            let value = &entry.fields()[1];
            let common = match &call.types()[1] {
                text if text.is_string() && !key.is_string() && !key.is_nothing() => key.clone(),
                number if number.is_integer() && key.is_integer() => lookup_type([key, number])?,
                other => common_type([key, other]).map_err(|_| call.wrong_type(1, key))?,
            };
            // Strings are compared byte for byte, and a cast would drop the zeros that a FixedString ends in.
            let casts = match key.is_string() && call.types()[1].is_string() {
                true => [call.types()[0].clone(), call.types()[1].clone()],
                false => [DataType::map(common.clone(), value.clone()), common],
            };
            (value.clone(), casts)
        }
        _ => return Err(call.wrong_type(0, "an array or a map")),
    };
    let is_map = matches!(casts[0], DataType::Map(_));
    let result = if or_null || result.is_nothing() { result.nullable() } else { result };
    let data_type = result.clone();
    let kernel = Kernel::new(result, move |args| {
        let lists = SharedLists::of(args, 0);
        let (values, positions) = match is_map {
            true => (&lists.elements().as_tuples().fields[1], key_positions(lists, args)),
            false => (lists.elements(), index_positions(lists, args)),
        };
        let values = if data_type.is_nullable() { values.to_nullable() } else { values.clone() };
        Ok(take_or_default(&values, &positions, &data_type))
    });
    Ok(kernel.casting(casts).can_fail(false))
}

/// The rows at `positions`, with the default of `data_type` for a position past the end.
pub fn take_or_default(values: &Column, positions: &[u32], data_type: &DataType) -> Column {
    // Where the values are few, it is quicker to copy them with the default at their end than to tell the rows apart.
    if values.len() < positions.len() / 2 {
        let last = values.len() as u32;
        let with_default = Column::concat([values, &data_type.default_column(1)]);
        return with_default.take(&crate::loops::map(positions, move |position: u32| position.min(last)));
    }
    let is_found = Mask::from_fn(positions.len(), |row| (positions[row] as usize) < values.len());
    if is_found.all() {
        return values.take(positions);
    }
    let found = values.take(&filter_slice(positions, &is_found));
    interleave(&is_found, &found, &data_type.default_column(1))
}

fn index_positions(lists: SharedLists, args: &Args) -> Vec<u32> {
    let is_signed = args.column(1).primitive().is_some_and(Primitive::is_signed);
    let position = |(row, &index): (usize, &i64)| {
        let mut range = lists.range(row);
        let position = match index {
            1.. => range.nth(index as usize - 1),
            ..=-1 if is_signed => range.nth_back(!index as usize),
            _ => None,
        };
        position.map_or(u32::MAX, |position| position as u32)
    };
    args.flat(1).as_numbers().bits().iter().enumerate().map(position).collect()
}

fn key_positions(lists: SharedLists, args: &Args) -> Vec<u32> {
    let keys = &lists.elements().as_tuples().fields[0];
    let first = |row, is_key: &dyn Fn(usize) -> bool| {
        lists.range(row).find(|&entry| is_key(entry)).map_or(u32::MAX, |entry| entry as u32)
    };
    // One pass over all keys is quickest, unless few of them belong to these rows.
    if args.constant(1).is_some() && !matches!(args.column(0), Column::Dictionary(_)) {
        let matches = compare(Comparison::Equals, keys, &args.column(1).take_repeated(keys.len()));
        return (0..args.rows()).map(|row| first(row, &|entry| matches.get(entry))).collect();
    }
    let order = RowComparator::new([(keys, args.flat(1), SortOrder::ASCENDING)]);
    (0..args.rows()).map(|row| first(row, &|entry| order.compare(entry, row).is_eq())).collect()
}

/// The number of bytes in a string, or of elements in an array or map.
/// Example: `length('née')` gives `4`.
#[scalar(any_case, aliases = "OCTET_LENGTH cardinality")]
fn length(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "a string, an array or a map", |given| given.is_string() || given.element().is_some())?;
    let kernel = Kernel::new(DataType::UINT64, |args| {
        Ok(match args.flat(0) {
            Column::Lists(lists) => lists.ranges().map(|range| range.len() as u64).collect(),
            strings => map_values(strings.as_strings().views(), |view| Strings::view_len(view) as u64).into(),
        })
    });
    Ok(kernel.can_fail(false))
}
