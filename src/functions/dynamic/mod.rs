//! The functions of `Variant`, `Dynamic` and the JSON type.

pub mod aggregates;
mod parts;
pub mod patches;

use base::Result;
use column::{Column, DataType, Enumeration, Lists, Mask, Primitive, Strings, mixed, objects};
use expr::cast::{CastMode, cast};
use expr::{Call, Expr, Function, Kernel, scalar};

use crate::conversion::convert;

pub use parts::{element_by_name, subcolumn};

pub const FUNCTIONS: &[Function] =
    &[VARIANT_TYPE, VARIANT_ELEMENT, DYNAMIC_TYPE, DYNAMIC_ELEMENT, JSON_ALL_PATHS, JSON_ALL_PATHS_WITH_TYPES];

/// Binds the calls in which an object of the JSON type stands where a string, map or array otherwise does.
pub fn overload(call: &Call) -> Result<Option<Expr>> {
    if !call.types().first().is_some_and(|first| matches!(first.value_type(), DataType::Json(_))) {
        return Ok(None);
    }
    let name = call.name();
    let objects = call.argument(0)?;
    Ok(Some(match (name, call.count()) {
        ("arrayElement", 2) => element_by_name(call)?,
        ("empty" | "notEmpty", 1) => {
            let kernel = Kernel::new(DataType::UINT8, move |args| {
                Ok(Mask::from_iter(args.lists(0).ranges().map(|members| members.is_empty() == (name == "empty")))
                    .into())
            });
            call.bind(kernel.can_fail(false))?
        }
        ("has", 2) if let Some(test) = parts::has_constant_path(call)? => test,
        ("has" | "notHas", 2) => {
            call.expect(1, "a path", |given| given.value_type().is_string())?;
            let kernel = Kernel::new(DataType::UINT8, move |args| {
                let objects = args.lists(0);
                let wanted = args.strings(1);
                let has = |row| {
                    let wanted = String::from_utf8_lossy(wanted.get(row));
                    objects.range(row).any(|member| objects::is_within(paths(objects).get(member), &wanted))
                };
                Ok(Mask::from_fn(args.rows(), |row| has(row) == (name == "has")).into())
            });
            call.bind(kernel.can_fail(false))?
        }
        _ if name.starts_with("JSONExtract")
            || matches!(name, "JSONHas" | "JSONLength" | "JSONType" | "JSON_VALUE" | "JSON_QUERY" | "JSON_EXISTS") =>
        {
            call.invoke(name, [&[convert(objects, &DataType::String)?], &call.arguments()[1..]].concat())?
        }
        _ => return Ok(None),
    }))
}

fn paths(objects: &Lists) -> &Strings {
    objects.values.as_tuples().fields[0].as_strings()
}

fn is_variant(given: &DataType) -> bool {
    !given.alternatives().is_empty()
}

fn is_dynamic(given: &DataType) -> bool {
    given.is_mixed() && !is_variant(given)
}

/// The name of each value's type, as a dictionary.
fn type_names(column: &Column) -> Column {
    let mut names = vec!["None".to_owned()];
    let mut codes = vec![0; column.len()];
    for (held, code) in mixed::split_as_stored(column).into_iter().zip(1..) {
        names.push(held.data_type.to_string());
        held.rows.iter().for_each(|&row| codes[row as usize] = code);
    }
    Column::dictionary(codes, Strings::from_iter(names).into())
}

/// The type of a Variant's value, as an enum.
/// Example: `variantType('12'::Variant(String, UInt8))` gives `UInt8`.
#[scalar(takes_nulls)]
fn variant_type(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let names = call.expect(0, "a Variant", is_variant)?.alternatives().iter().map(DataType::to_string);
    let members = Vec::from_iter(["None".to_owned()].into_iter().chain(names).zip(-1..));
    let primitive = if members.len() > 129 { Primitive::Int16 } else { Primitive::Int8 };
    let result = DataType::Enum(Enumeration { primitive, members }.into());
    Ok(Kernel::new(result.clone(), move |args| {
        cast(&type_names(args.column(0)), &DataType::String, &result, CastMode::Plain)
    }))
}

/// A Variant's value if it is of the named type, and otherwise NULL or an empty array; also written `v.UInt8`. A third
/// argument stands in if the Variant has no such type.
/// Example: `variantElement('12'::Variant(String, UInt8), 'UInt8')` gives `12`.
#[scalar(takes_nulls)]
fn variant_element(call: &Call) -> Result<Expr> {
    call.expect_count(2..=3)?;
    let variant = call.expect(0, "a Variant", |given| is_variant(given.innermost()))?.innermost();
    let wanted = DataType::parse(&call.constant_text(1)?)?;
    match call.arguments().get(2) {
        Some(default) if !variant.alternatives().contains(&wanted) => Ok(default.clone()),
        _ => parts::element(call, call.argument(0)?, &wanted),
    }
}

/// The name of the type of a Dynamic's value, or `None`.
/// Example: `dynamicType(1.5::Float32::Dynamic)` gives `Float32`.
#[scalar(takes_nulls)]
fn dynamic_type(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "a Dynamic", is_dynamic)?;
    Ok(Kernel::new(DataType::String.low_cardinality(), |args| Ok(type_names(args.column(0)))).can_fail(false))
}

/// A Dynamic's value if it is of the named type, and otherwise NULL or an empty array; also written `d.String`.
/// Example: `dynamicElement('a'::Dynamic, 'String')` gives `a`.
#[scalar(takes_nulls)]
fn dynamic_element(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    call.expect(0, "a Dynamic", |given| is_dynamic(given.innermost()))?;
    parts::element(call, call.argument(0)?, &DataType::parse(&call.constant_text(1)?)?)
}

fn expect_objects(call: &Call) -> Result<()> {
    call.expect_count(1..=1)?;
    call.expect(0, "of the JSON type", |given| matches!(given, DataType::Json(_))).map(drop)
}

/// The paths of an object's values, sorted.
/// Example: `JSONAllPaths('{"a": {"b": 1}, "c": 2}'::JSON)[1]` gives `a.b`.
#[scalar(name = "JSONAllPaths")]
fn json_all_paths(call: &Call) -> Result<Kernel> {
    expect_objects(call)?;
    let result = DataType::array(DataType::String);
    Ok(Kernel::new(result, |args| Ok(args.lists(0).with_values(paths(args.lists(0)).clone().into()))).can_fail(false))
}

/// The map from an object's paths to the names of their types.
/// Example: `JSONAllPathsWithTypes('{"a": [1]}'::JSON)['a']` gives `Array(Nullable(Int64))`.
#[scalar(name = "JSONAllPathsWithTypes")]
fn json_all_paths_with_types(call: &Call) -> Result<Kernel> {
    expect_objects(call)?;
    let given = call.types()[0].clone();
    let kernel = Kernel::new(DataType::map(DataType::String, DataType::String), move |args| {
        let objects = args.lists(0);
        let fields = [paths(objects).clone().into(), path_types(objects, &given).into()];
        Ok(objects.with_values(Column::tuples(fields, objects.values.len())))
    });
    Ok(kernel.can_fail(false))
}

/// The name of each member's type: the declared one, or else that of its value.
fn path_types(objects: &Lists, data_type: &DataType) -> Strings {
    let typed = if let DataType::Json(json) = data_type { &json.typed[..] } else { &[] };
    let declared = Vec::from_iter(typed.iter().map(|(path, data_type)| (path.as_bytes(), data_type.to_string())));
    let tagged = mixed::tagged(&objects.values.as_tuples().fields[1]);
    let name = |(path, value)| match declared.binary_search_by(|typed| typed.0.cmp(path)) {
        Ok(index) => declared[index].1.as_bytes(),
        Err(_) => mixed::type_name(value),
    };
    paths(objects).iter().zip(tagged.iter()).map(name).collect()
}
