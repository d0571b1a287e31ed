//! The SQL that is sent for a scan.
//!
//! The rows are filtered again when they arrive. So a condition need not be sent, but one that is sent must not drop a row
//! that would pass here. Only functions that mean the same everywhere, whatever the time zone, are spelled.

use column::{DataType, Field, Scalar, Value};
use expr::{Expr, Kind, Operation};
use syntax::ast::{GroupKeys, Query, TableSource};
use syntax::{Lexemes, backquote, quote_string};
use text::ToText;

use super::cluster::Described;

/// The most values of an IN.
const MAX_MEMBERS: usize = 5000;
/// A server takes 256 KiB by default.
const MAX_CONDITION_BYTES: usize = 100 << 10;
#[rustfmt::skip]
const PORTABLE: &[&str] = &[
    "equals", "notEquals", "less", "lessOrEquals", "greater", "greaterOrEquals", "and", "or", "not", "isNull", "isNotNull",
    "like", "notLike", "ilike", "notILike", "startsWith", "endsWith", "empty", "notEmpty", "length", "lower", "upper", "has",
];
/// These are so for integers.
const OF_INTEGERS: &[&str] = &["plus", "minus", "multiply", "modulo", "intDiv", "bitAnd"];

pub(super) fn source(source: &TableSource) -> String {
    source.to_string().trim().to_owned()
}

pub(super) fn set(name: &str, value: &str) -> String {
    format!("SET {name} = {}", if value.parse::<f64>().is_ok() { value.into() } else { quote_string(value) })
}

pub(super) fn names<'a>(columns: impl Iterator<Item = &'a Field>) -> String {
    Vec::from_iter(columns.map(|field| backquote(&field.name))).join(", ")
}

/// Old servers treat the values of other types in ways of their own: NULL in `and` and IN, a FixedString's padding, the mean of
/// decimals, and days past 2105.
fn is_timeless(data_type: &DataType) -> bool {
    !data_type.is_nullable()
        && (data_type.is_integer() || data_type.is_float() || *data_type == DataType::String || is_moment(data_type))
}

/// Whether a query is so plain that an old server gives it the same answer. `columns` are those of its table.
pub(super) fn means_the_same_when_old(query: &Query, columns: &[Described]) -> bool {
    let Query::Select(select) = query else { return false };
    let text = query.to_string();
    let words =
        Lexemes::new(text.as_bytes(), 0).map(|(_, range)| text.get(range).unwrap_or_default().trim_matches('`'));
    let words = Vec::from_iter(words);
    let group_keys =
        select.group_by.iter().flat_map(|by| if let GroupKeys::List(keys) = &by.keys { &keys[..] } else { &[] });
    let mut keys = select
        .order_by
        .iter()
        .flat_map(|by| &by.keys)
        .map(|key| &key.expr)
        .chain(group_keys)
        .chain(select.limit_by.iter().flat_map(|by| &by.keys));
    words.iter().filter(|word| ["SELECT", "JOIN", "NULL"].contains(word)).count() == 1
        && keys.all(|key| key.as_literal().is_none())
        && columns.iter().all(|column| is_timeless(&column.field.data_type) || !words.contains(&&*column.field.name))
}

/// The conditions that can be sent.
pub(super) fn conditions(filters: &[Expr], header: &[Field], is_modern: bool) -> Vec<String> {
    let is_safe = |filter: &&Expr| {
        let mut is_safe = true;
        filter.walk(|part| {
            /// The last day of a Date in old servers.
            const LAST_DAY: i128 = 49_673;
            let is_early_day = *part.data_type() == DataType::Date
                && part.constant_value().is_none_or(|day| *day <= Value::Int(LAST_DAY));
            // The server may test the conditions in any order, and so divide by a zero that another one rules out.
            let may_fail = matches!(part.name(), "modulo" | "intDiv")
                && part.arguments()[1].constant_value().is_none_or(|divisor| *divisor <= Value::Int(0));
            is_safe &= !may_fail && (is_modern || is_timeless(part.data_type()) || is_early_day);
        });
        is_safe
    };
    let mut room = MAX_CONDITION_BYTES;
    let spell = |filter| expression(filter, header, &mut room);
    filters.iter().filter(is_safe).filter_map(spell).collect()
}

fn expression(expr: &Expr, header: &[Field], room: &mut usize) -> Option<String> {
    let mut spend = |text: String| room.checked_sub(text.len()).map(|left| *room = left).map(|()| text);
    let (name, operation, arguments) = match expr.kind() {
        Kind::Column(id) => return spend(backquote(&header.get(id.index())?.name)),
        Kind::Constant(value) => return spend(literal(value)?),
        Kind::Call { name, operation, arguments } => (*name, operation, arguments),
    };
    let types = || arguments.iter().map(|argument| argument.data_type().value_type());
    // A date is a moment only within a time zone.
    let mixes_days_and_moments = types().any(is_moment) && !types().all(is_moment);
    match (operation, &arguments[..]) {
        (Operation::In(set), [value])
            if set.is_filled() && !set.matches_nulls() && !value.data_type().is_nullable() =>
        {
            let members = set.sorted().filter(|members| (1..=MAX_MEMBERS).contains(&members.rows))?;
            let member = |row| literal(&Scalar::new(members.columns[0].value(row), set.types()[0].clone()));
            let list = spend((0..members.rows).map(member).collect::<Option<Vec<_>>>()?.join(", "))?;
            let is_exact =
                value.data_type().value_type() == set.types()[0].value_type() && !value.data_type().is_float();
            Some(format!("({} IN ({list}))", expression(value, header, room).filter(|_| is_exact)?))
        }
        // A cast that keeps every value, as binding adds one to compare two types.
        (_, [value]) if name == "CAST" && keeps_values(value.data_type(), expr.data_type()) => {
            Some(format!("CAST({}, {})", expression(value, header, room)?, quote_string(expr.data_type().to_string())))
        }
        _ if PORTABLE.contains(&name) && !mixes_days_and_moments
            || OF_INTEGERS.contains(&name) && types().all(DataType::is_integer) =>
        {
            spend(name.into())?;
            let arguments =
                arguments.iter().map(|argument| expression(argument, header, room)).collect::<Option<Vec<_>>>()?;
            Some(format!("{name}({})", arguments.join(", ")))
        }
        _ => None,
    }
}

fn is_moment(data_type: &DataType) -> bool {
    matches!(data_type, DataType::DateTime(_) | DataType::DateTime64(..))
}

fn keeps_values(from: &DataType, to: &DataType) -> bool {
    let (from_value, to_value) = (from.value_type(), to.value_type());
    (to.is_nullable() || !from.is_nullable())
        && (from_value == to_value || from_value.is_integer() && to_value.is_integer())
}

/// It has the constant's type, since that decides what arithmetic wraps around at.
fn literal(constant: &Scalar) -> Option<String> {
    let data_type = constant.data_type.value_type();
    let text = || quote_string(constant.to_text());
    Some(match (data_type, &constant.value) {
        (DataType::String, Value::Bytes(bytes)) if str::from_utf8(bytes).is_ok() => text(),
        (DataType::Bool, Value::Int(number)) => number.to_string(),
        (_, Value::Int(number))
            if data_type.is_integer() && i64::try_from(*number).is_ok() | u64::try_from(*number).is_ok() =>
        {
            format!("to{data_type}({number})")
        }
        (_, Value::Float(number)) if data_type.is_float() && number.is_finite() => format!("to{data_type}({number:e})"),
        (DataType::DateTime(_), Value::Int(seconds)) => format!("toDateTime({seconds})"),
        (DataType::DateTime64(scale, _), Value::Int(_)) => {
            let in_utc = Scalar::new(constant.value.clone(), DataType::DateTime64(*scale, column::time::Zone::utc()));
            format!("toDateTime64({}, {scale}, 'UTC')", quote_string(in_utc.to_text()))
        }
        (_, Value::Null) => return None,
        (
            DataType::Date
            | DataType::Date32
            | DataType::Uuid
            | DataType::Decimal { .. }
            | DataType::Enum(_)
            | DataType::Ipv4,
            _,
        ) => {
            format!("CAST({}, {})", text(), quote_string(data_type.to_string()))
        }
        _ => return None,
    })
}
