//! The functions of standard SQL that take a JSON path, such as `$.items[0].name`.

use std::ops::Range;

use base::{Result, error};
use column::{ColumnBuilder, DataType, Value};
use expr::function::limits::check_length;
use expr::{Call, Function, Kernel};
use text::json::{Json, Kind, Parser};
use text::{Cursor, parse_exact};

use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// Tells whether a path leads to any value.
    /// Example: `JSON_EXISTS('{"a": [5]}', '$.a[1]')` gives `0`.
    "JSON_EXISTS" => kernel(|call| with_matches(call, DataType::UINT8, |found| Value::Int((!found.is_empty()).into())));
    /// The first value at a path that is not an array or object, as a string.
    /// Example: `JSON_VALUE('{"a": {"b": "x"}}', '$.a.b')` gives `x`.
    "JSON_VALUE" => kernel(value);
    /// All values at a path, as a JSON array.
    /// Example: `JSON_QUERY('{"a": [5, 6, 7]}', '$.a[0 to 2]')` gives `[5, 6]`.
    "JSON_QUERY" => kernel(|call| with_matches(call, DataType::String, |found| {
        let values = Vec::from_iter(found.iter().map(|json| json.compact())).join(&b", "[..]);
        if found.is_empty() { Value::Null } else { Value::Bytes([&b"["[..], &values, b"]"].concat()) }
    }));
};

fn value(call: &Call) -> Result<Kernel> {
    let is_nullable = call.settings.function_json_value_return_type_allow_nullable;
    let takes_any = call.settings.function_json_value_return_type_allow_complex;
    let result = if is_nullable { DataType::String.nullable() } else { DataType::String };
    with_matches(call, result, move |found| {
        let is_simple = |json: &Json| !matches!(json.kind(), Kind::Array | Kind::Object);
        match found.iter().find(|json| takes_any || is_simple(json)) {
            Some(json) if is_simple(json) => Value::Bytes(json.text().into()),
            Some(json) => Value::Bytes(json.compact()),
            None => Value::Null,
        }
    })
}

pub(super) enum Step {
    Member(Vec<u8>),
    /// Ranges of positions, from 0.
    Elements(Vec<Range<usize>>),
}

pub(super) fn parse_path(call: &Call, index: usize) -> Result<Vec<Step>> {
    let text = call.constant_text(index)?;
    let mut cursor = Cursor::new(text.as_bytes());
    let steps =
        cursor.accept(b'$').then(|| std::iter::from_fn(|| (!cursor.is_at_end()).then(|| step(&mut cursor))).collect());
    steps.flatten().ok_or_else(|| error!(BadArguments, "`{text:.200}` is not a JSON path"))
}

fn step(cursor: &mut Cursor) -> Option<Step> {
    let quoted = |cursor: &mut Cursor| cursor.quoted(b'"').or_else(|| cursor.quoted(b'\''));
    let number =
        |cursor: &mut Cursor| parse_exact::<u32>(cursor.take_while(|byte| byte.is_ascii_digit())).map(|at| at as usize);
    if cursor.accept(b'.') {
        let name = quoted(cursor).unwrap_or_else(|| {
            cursor.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()).to_vec()
        });
        return (!name.is_empty()).then_some(Step::Member(name));
    }
    cursor.accept(b'[').then_some(())?;
    let bare = |cursor: &mut Cursor| {
        let mut name = cursor.take_while(|byte| byte.is_ascii_alphabetic() || byte == b'_').to_vec();
        if !name.is_empty() {
            name.extend(cursor.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
        }
        Some(name).filter(|name| !name.is_empty())
    };
    if let Some(name) = quoted(cursor).or_else(|| bare(cursor)) {
        return cursor.accept(b']').then_some(Step::Member(name));
    }
    let mut ranges = Vec::new();
    while ranges.is_empty() || cursor.accept(b',') {
        let start = if cursor.accept(b'*') { None } else { Some(number(cursor)?) };
        ranges.push(match (start, cursor.take_while(|byte| byte.is_ascii_alphabetic())) {
            (None, []) => 0..usize::MAX,
            (Some(start), []) => start..start + 1,
            (Some(start), b"to" | b"TO") => start..number(cursor).filter(|&end| end > start)?,
            _ => return None,
        });
    }
    cursor.accept(b']').then_some(Step::Elements(ranges))
}

pub(super) fn matches<'a>(root: Json<'a>, path: &[Step]) -> Result<Vec<Json<'a>>> {
    path.iter().try_fold(vec![root], |found, step| match step {
        Step::Member(name) => Ok(found.into_iter().filter_map(|json| json.member(name)).collect()),
        Step::Elements(ranges) => {
            check_length(found.len() * ranges.len())?;
            let within =
                |json: Json<'a>| ranges.iter().flat_map(move |range| json.values().take(range.end).skip(range.start));
            Ok(found.into_iter().filter(|json| json.kind() == Kind::Array).flat_map(within).collect())
        }
    })
}

fn with_matches(
    call: &Call,
    result: DataType,
    value: impl Fn(&[Json]) -> Value + Send + Sync + 'static,
) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    call.expect(0, "a string", DataType::is_string)?;
    let path = parse_path(call, 1)?;
    Ok(Kernel::new(result.clone(), move |args| {
        let mut parser = Parser::default();
        let mut builder = ColumnBuilder::new(&result);
        for text in args.strings(0).iter() {
            builder.push(&value(&parser.parse(text).map_or(Ok(Vec::new()), |root| matches(root, &path))?));
        }
        Ok(builder.finish())
    }))
}
