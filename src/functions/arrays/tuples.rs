//! Tuples as wholes, and the parts of nested values.

use base::{Result, bail};
use column::{DataType, Scalar, Value};
use expr::{Call, Expr, Function, scalar};

use crate::arithmetic::elementwise::elements;
use crate::binding::integer;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    TUPLE_CONCAT, TUPLE_HAMMING_DISTANCE, TUPLE_NAMES, TUPLE_TO_NAME_VALUE_PAIRS, FLATTEN_TUPLE, GET_SUBCOLUMN;
    /// `plus` of each element of two or more tuples.
    /// Example: `tuplePlus((12, 8), (4, 8))` gives `(16,16)`.
    "tuplePlus" => rewrite(|call| chain(call, "plus"));
    /// `minus` of each element of two or more tuples.
    /// Example: `tupleMinus((12, 8), (4, 8))` gives `(8,0)`.
    "tupleMinus" => rewrite(|call| chain(call, "minus"));
    /// `multiply` of each element of two or more tuples.
    /// Example: `tupleMultiply((12, 8), (4, 8))` gives `(48,64)`.
    "tupleMultiply" => rewrite(|call| chain(call, "multiply"));
    /// `divide` of each element of two or more tuples.
    /// Example: `tupleDivide((12, 8), (4, 8))` gives `(3,1)`.
    "tupleDivide" => rewrite(|call| chain(call, "divide"));
    /// `intDiv` of each element of two or more tuples.
    /// Example: `tupleIntDiv((12, 8), (4, 8))` gives `(3,1)`.
    "tupleIntDiv" => rewrite(|call| chain(call, "intDiv"));
    /// `intDivOrZero` of each element of two or more tuples.
    /// Example: `tupleIntDivOrZero((12, 8), (4, 8))` gives `(3,1)`.
    "tupleIntDivOrZero" => rewrite(|call| chain(call, "intDivOrZero"));
    /// `modulo` of each element of two or more tuples.
    /// Example: `tupleModulo((12, 8), (4, 8))` gives `(0,0)`.
    "tupleModulo" => rewrite(|call| chain(call, "modulo"));
};

fn chain(call: &Call, operator: &str) -> Result<Expr> {
    call.expect_count(2..)?;
    expect_tuples(call)?;
    call.arguments()[1..].iter().try_fold(call.argument(0)?, |left, right| {
        let (lefts, rights) = (elements(call, &left)?, elements(call, right)?);
        if lefts.len() != rights.len() {
            bail!(IllegalTypeOfArgument, "the tuples of {} differ in length", call.name());
        }
        let each = lefts.into_iter().zip(rights).map(|pair| call.invoke(operator, <[_; 2]>::from(pair)));
        call.invoke("tuple", each.collect::<Result<Vec<_>>>()?)
    })
}

fn expect_tuples(call: &Call) -> Result<()> {
    call.expect_each(.., "a tuple", |given| matches!(given, DataType::Tuple(_)))
}

/// The names of a tuple's elements, or else their positions.
fn names(tuple: &DataType) -> Vec<String> {
    match tuple {
        DataType::Tuple(named) if !named.names.is_empty() => named.names.clone(),
        _ => (1..=tuple.fields().len()).map(|position| position.to_string()).collect(),
    }
}

/// The sum of several expressions.
pub(super) fn add_up(call: &Call, terms: Vec<Expr>) -> Result<Expr> {
    let mut terms = terms.into_iter();
    let first = terms.next().unwrap_or_else(|| integer(0));
    terms.try_fold(first, |sum, term| call.invoke("plus", [sum, term]))
}

/// Joins tuples end to end.
/// Example: `tupleConcat((1, 2), (3, 4))` gives `(1,2,3,4)`.
#[scalar]
fn tuple_concat(call: &Call) -> Result<Expr> {
    call.expect_count(1..)?;
    expect_tuples(call)?;
    let parts = call.arguments().iter().map(|tuple| elements(call, tuple)).collect::<Result<Vec<_>>>()?;
    call.invoke("tuple", parts.concat())
}

/// The number of positions at which two tuples differ.
/// Example: `tupleHammingDistance((1, 2), (1, 3))` gives `1`.
#[scalar]
fn tuple_hamming_distance(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    expect_tuples(call)?;
    let size = call.types()[0].fields().len();
    call.expect(1, format_args!("a tuple of {size} elements"), |given| given.fields().len() == size)?;
    let pairs = elements(call, &call.argument(0)?)?.into_iter().zip(elements(call, &call.argument(1)?)?);
    add_up(call, pairs.map(|(left, right)| call.invoke("notEquals", [left, right])).collect::<Result<_>>()?)
}

/// The names of a tuple's elements, or else their positions.
/// Example: `tupleNames(CAST((1, 2), 'Tuple(a Int8, b Int8)'))[2]` gives `b`.
#[scalar]
fn tuple_names(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    expect_tuples(call)?;
    let names = names(&call.types()[0]).into_iter().map(|name| Value::Bytes(name.into()));
    Ok(Scalar::new(Value::List(names.collect()), DataType::array(DataType::String)).into())
}

/// The array of the names and values of a tuple's elements, which are of one type.
/// Example: `tupleToNameValuePairs((5, 6))[2].2` gives `6`.
#[scalar]
fn tuple_to_name_value_pairs(call: &Call) -> Result<Expr> {
    let names = tuple_names(call)?;
    call.expect(0, "a tuple of elements of one type", |given| given.fields().chunk_by(DataType::eq).count() == 1)?;
    call.invoke("arrayZip", [names, call.invoke("array", elements(call, &call.argument(0)?)?)?])
}

/// Makes one tuple of nested named tuples, with their names joined by dots. An array of them gives an array for each field.
/// Example: `flattenTuple(CAST((1, tuple(2)), 'Tuple(a Int8, b Tuple(c Int8))'))` gives `(1,2)`.
#[scalar]
fn flatten_tuple(call: &Call) -> Result<Expr> {
    fn is_named(given: &DataType) -> bool {
        matches!(given, DataType::Tuple(tuple) if !tuple.names.is_empty())
    }
    fn leaves(call: &Call, value: Expr, path: String, found: &mut Vec<(String, Expr)>) -> Result<()> {
        if let DataType::Array(element) = value.data_type()
            && let DataType::Tuple(tuple) = &**element
            && is_named(element)
        {
            let field = |name: &String| call.invoke("tupleElement", [value.clone(), Scalar::string(&**name).into()]);
            return tuple.names.iter().try_for_each(|name| leaves(call, field(name)?, format!("{path}.{name}"), found));
        }
        if !is_named(value.data_type()) {
            found.push((path[1..].to_owned(), value));
            return Ok(());
        }
        let mut fields = names(value.data_type()).into_iter().zip(elements(call, &value)?);
        fields.try_for_each(|(name, field)| leaves(call, field, format!("{path}.{name}"), found))
    }
    call.expect_count(1..=1)?;
    call.expect(0, "a named tuple", is_named)?;
    let mut found = Vec::new();
    leaves(call, call.argument(0)?.cast(&call.types()[0])?, String::new(), &mut found)?;
    let result = DataType::named_tuple(found.iter().map(|(name, leaf)| (name.clone(), leaf.data_type().clone())));
    call.invoke("tuple", found.into_iter().map(|(_, leaf)| leaf))?.cast(&result)
}

/// The part of a value that would be written after a dot: an element's name, `size0`, `keys`, `values` or `null`.
/// Example: `getSubcolumn([5, 6], 'size0')` gives `2`.
#[scalar(takes_nulls)]
fn get_subcolumn(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    let value = call.argument(0)?;
    let path = call.constant_text(1)?;
    if value.data_type().innermost().is_dynamically_typed() {
        return crate::dynamic::subcolumn(call, value, &path);
    }
    let (name, rest) = path.split_once('.').map_or((&path[..], None), |(name, rest)| (name, Some(rest)));
    let part = match (value.data_type().unwrapped(), name) {
        (DataType::Array(_) | DataType::Map(_), "size0") | (DataType::String, "size") => call.invoke("length", [value]),
        (DataType::Map(_), "keys") => call.invoke("mapKeys", [value]),
        (DataType::Map(_), "values") => call.invoke("mapValues", [value]),
        (DataType::Nullable(_), "null") => call.invoke("isNull", [value]),
        (DataType::Array(_), "null") => super::map_each(call, &[value], &|element| {
            call.invoke(call.name(), [element[0].clone(), Scalar::string(name).into()])
        }),
        _ => call.invoke("tupleElement", [value, Scalar::string(name).into()]),
    }?;
    rest.into_iter().try_fold(part, |part, rest| call.invoke(call.name(), [part, Scalar::string(rest).into()]))
}
