//! Converting columns from one type to another.

mod dynamic;
mod int256;
mod number;
mod range;
mod state;
mod strings;
mod time;

use std::borrow::Cow;

use base::{Code, Error, Result, bail, error};
use column::{Column, DataType, Mask, Primitive, Scalar, common_type};
pub use range::cast_in_range;
pub use strings::unpadded;
use text::ToText;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastMode {
    /// As `CAST`: integers wrap around, and fractions are cut off.
    Plain,
    /// A value that the type cannot hold exactly is an error.
    Accurate,
    /// Such a value becomes NULL, so the type must be nullable.
    AccurateOrNull,
}

impl CastMode {
    pub fn function_name(self) -> &'static str {
        match self {
            Self::Plain => "CAST",
            Self::Accurate => "accurateCast",
            Self::AccurateOrNull => "accurateCastOrNull",
        }
    }
}

/// A converted column, in which the rows that could not be converted hold anything.
struct Converted {
    values: Column,
    failed: Option<Mask>,
}

impl Converted {
    fn partly(values: impl Into<Column>, failed: Mask) -> Self {
        Self { values: values.into(), failed: Some(failed).filter(Mask::any) }
    }

    /// Goes on converting, and keeps the failures of both steps.
    fn then(self, convert: impl FnOnce(&Column) -> Result<Self>) -> Result<Self> {
        let next = convert(&self.values)?;
        Ok(Self {
            values: next.values,
            failed: self.failed.into_iter().chain(next.failed).reduce(|left, right| left.or(&right)),
        })
    }
}

impl From<Column> for Converted {
    fn from(values: Column) -> Self {
        Self { values, failed: None }
    }
}

pub fn cast(column: &Column, from: &DataType, to: &DataType, mode: CastMode) -> Result<Column> {
    // A mixed column keeps the names of its values' types.
    let from = &if to.is_mixed() { from.clone() } else { from.plain() };
    let to = &to.plain();
    if from == to {
        return Ok(column.clone());
    }
    if let Column::Constant(value, rows @ 1..) = column {
        return Ok(Column::constant(cast(value, from, to, mode)?, *rows));
    }
    if *from == to.value_type().clone() {
        return Ok(column.to_nullable());
    }
    let is_shredded = column.variants().is_some();
    let column = if is_shredded { Cow::Borrowed(column) } else { column.flat() };
    let Converted { values, failed } = convert(&column, from, to, mode != CastMode::Plain)?;
    match failed {
        None if from.is_mixed() && !is_shredded => Ok(values.into_flat()),
        None => Ok(values),
        // Text that cannot be read becomes NULL wherever NULL is possible.
        Some(failed)
            if to.is_nullable()
                && (mode == CastMode::AccurateOrNull || mode == CastMode::Plain && parses_text(from, to)) =>
        {
            Ok(Column::nullable(values, failed.not()))
        }
        Some(failed) => Err(failure(&Scalar::new(column.value(failed.ones().next().unwrap_or(0)), from.clone()), to)),
    }
}

fn parses_text(from: &DataType, to: &DataType) -> bool {
    (from.value_type().is_string() || from.is_mixed())
        && (to.value_type().primitive().is_some() || to.value_type().is_256_bit())
        && !matches!(to.value_type(), DataType::Enum(_))
}

/// Fails if no value of `from` can be converted to `to`.
pub fn check(from: &DataType, to: &DataType) -> Result<()> {
    cast(&from.default_column(0), from, to, CastMode::Plain).map(drop)
}

/// Whether the cast may fail on some value. In doubt, it may.
pub fn can_fail(from: &DataType, to: &DataType, mode: CastMode) -> bool {
    let (from_value, to_value) = (from.value_type(), to.value_type());
    let is_total = from_value.plain() == to_value.plain()
        || *to_value == DataType::String
        || from_value.is_nothing()
        || mode == CastMode::AccurateOrNull
        || mode == CastMode::Plain
            && (from_value.is_integer() || from_value.is_date_or_time() && from_value.scale() == 0)
            && matches!(to_value, DataType::Number(_))
        || mode == CastMode::Plain && from_value.is_number() && to_value.is_float()
        || mode == CastMode::Plain
            && from_value.is_date_or_time()
            && to_value.is_date_or_time()
            && to_value.scale() <= 6
        || number::widens(from_value, to_value);
    !is_total || from.is_nullable() && !to.is_nullable()
}

/// Whether a greater value never converts to a lesser one.
pub fn keeps_order(from: &DataType, to: &DataType) -> bool {
    let (from, to) = (from.value_type(), to.value_type());
    from == to
        || from.is_number()
            && to.is_number()
            && (to.is_float() || to.is_decimal() || common_type([from, to]).is_ok_and(|common| common == *to))
        || from.is_date_or_time() && matches!(to, DataType::Date32 | DataType::DateTime64(..))
        || matches!((from, to), (DataType::DateTime(_), DataType::DateTime(_)))
}

/// Converts a flat or mixed column between plain types. If `exact`, a value that would change counts as failed.
fn convert(column: &Column, from: &DataType, to: &DataType, exact: bool) -> Result<Converted> {
    // If the result is nullable, the text of an integer that is too large gives NULL and does not wrap around.
    let exact = exact || from.value_type().is_string() && to.is_nullable() && to.value_type().is_integer();
    Ok(match (from, to) {
        _ if from == to => column.clone().into(),
        (DataType::Nothing, _) => to.default_column(column.len()).into_flat().into(),
        _ if to.is_mixed() => dynamic::to_mixed(column, from, to, exact)?,
        _ if from.is_mixed() => dynamic::from_mixed(column, to, exact)?,
        (DataType::Nullable(from), _) => {
            let nullable = column.as_nullable();
            let Converted { values, failed } = convert(&nullable.values, from, to.value_type(), exact)?;
            let failed = failed.map_or_else(|| Mask::filled(column.len(), false), |failed| failed.and(&nullable.valid));
            match to.is_nullable() {
                true => Converted::partly(Column::nullable(values, nullable.valid.clone()), failed),
                false => Converted::partly(values, failed.or(&nullable.valid.not())),
            }
        }
        (_, DataType::Nullable(to)) => {
            convert(column, from, to, exact)?.then(|values| Ok(values.to_nullable().into()))?
        }
        (DataType::AggregateFunction(given), DataType::AggregateFunction(wanted)) => {
            state::have_same_form(given, wanted).then(|| column.clone()).ok_or_else(|| impossible(from, to))?.into()
        }
        (DataType::AggregateFunction(_), DataType::String) | (DataType::String, DataType::AggregateFunction(_)) => {
            column.clone().into()
        }
        (_, DataType::String) => strings::print(column, from).into(),
        (DataType::String | DataType::FixedString(_), _) => strings::read(column, from, to, exact),
        (DataType::Enum(_), DataType::Enum(_)) | (DataType::Enum(_) | DataType::Bool, DataType::FixedString(_)) => {
            strings::read(&strings::print(column, from), &DataType::String, to, exact)
        }
        (DataType::Array(from) | DataType::Map(from), DataType::Array(to) | DataType::Map(to)) => {
            let lists = column.as_lists();
            let Converted { values, failed } = convert_part(&lists.values, from, to, exact)?;
            let owners = failed.as_ref().map_or_else(Vec::new, |_| lists.owners());
            let failed_rows = failed.iter().flat_map(Mask::ones).map(|element| owners[element] as usize);
            Converted::partly(lists.with_values(values), Mask::from_positions(lists.len(), failed_rows))
        }
        (DataType::Tuple(_), DataType::Tuple(_)) => tuples(column, from, to, exact)?,
        (DataType::Tuple(pair), DataType::Map(entry)) if pair.types.len() == 2 => {
            let lists = column
                .as_tuples()
                .fields
                .iter()
                .filter_map(|field| if let Column::Lists(lists) = field { Some(lists) } else { None });
            let [keys, values] = lists.collect::<Vec<_>>()[..] else { return Err(impossible(from, to)) };
            if keys.offsets != values.offsets {
                bail!(SizesOfArraysDontMatch, "a Map needs as many keys as values");
            }
            let entries = Column::tuples([(*keys.values).clone(), (*values.values).clone()], keys.values.len());
            let zipped = DataType::array(DataType::tuple(pair.types.iter().filter_map(DataType::element).cloned()));
            convert(&keys.with_values(entries), &zipped, &DataType::Map(entry.clone()), exact)?
        }
        (_, DataType::Json(_)) => dynamic::to_json(column, from, to)?,
        (_, DataType::BFloat16) if from.primitive().is_some() || from.is_256_bit() => {
            // As with other floats, a decimal need not come out exactly.
            let must_stay = exact && from.scale() == 0 && !from.is_decimal();
            convert(column, from, &DataType::FLOAT32, exact)?
                .then(|floats| Ok(number::to_bfloat16(floats, must_stay)))?
        }
        (DataType::Number256(_), _) | (_, DataType::Number256(_)) => int256::convert(column, from, to, exact)?,
        _ if from.primitive().is_none() || to.primitive().is_none() => return Err(impossible(from, to)),
        _ if to.is_clock() => time::to_clock(column, from, to, exact)?,
        _ if from.is_clock() && to.is_date_or_time() => {
            let moments = DataType::DateTime64(from.scale(), to.zone().unwrap_or_default());
            time::convert(&number::convert_wrapping(column, Primitive::Int64), &moments, to, exact)?
        }
        _ if to.is_date_or_time() => time::convert(column, from, to, exact)?,
        _ => number::convert(column, from, to, exact)?,
    })
}

/// Converts the elements of arrays or a field of tuples. As at the top, text that cannot be read becomes NULL if it can.
fn convert_part(column: &Column, from: &DataType, to: &DataType, exact: bool) -> Result<Converted> {
    Ok(match convert(column, from, to, exact)? {
        Converted { values, failed: Some(failed) } if !exact && to.is_nullable() && parses_text(from, to) => {
            Column::nullable(values, failed.not()).into()
        }
        converted => converted,
    })
}

/// Elements are matched by name if both tuples have names and share one, and otherwise by position.
fn tuples(column: &Column, from: &DataType, to: &DataType, exact: bool) -> Result<Converted> {
    let (DataType::Tuple(source), DataType::Tuple(target)) = (from, to) else { return Err(impossible(from, to)) };
    let by_name = target.names.iter().any(|name| source.names.contains(name));
    if !by_name && source.types.len() != target.types.len() {
        return Err(impossible(from, to).with_code(Code::TypeMismatch));
    }
    let mut fields = Vec::new();
    let mut failed = Mask::filled(column.len(), false);
    for (index, data_type) in target.types.iter().enumerate() {
        let position =
            if by_name { source.names.iter().position(|name| *name == target.names[index]) } else { Some(index) };
        let field = match position {
            Some(position) => {
                convert_part(&column.as_tuples().fields[position], &source.types[position], data_type, exact)?
            }
            None => data_type.default_column(column.len()).into(),
        };
        failed = field.failed.iter().fold(failed, |all, failed| all.or(failed));
        fields.push(field.values);
    }
    Ok(Converted::partly(Column::tuples(fields, column.len()), failed))
}

fn impossible(from: &DataType, to: &DataType) -> Error {
    error!(CannotConvertType, "{from} cannot be converted to {to}")
}

fn failure(value: &Scalar, to: &DataType) -> Error {
    let is_text = value.data_type.value_type().is_string();
    let code = match to.value_type() {
        _ if value.value.is_null() => Code::CannotInsertNullInOrdinaryColumn,
        DataType::Enum(_) => Code::UnknownElementOfEnum,
        DataType::Json(_) => return dynamic::json_failure(value, to),
        DataType::Decimal { .. } | DataType::Number256(column::Number256::Decimal { .. }) if !is_text => {
            Code::DecimalOverflow
        }
        _ if !is_text => Code::CannotConvertType,
        DataType::Bool => Code::CannotParseBool,
        DataType::Date | DataType::Date32 => Code::CannotParseDate,
        DataType::DateTime(_) | DataType::DateTime64(..) | DataType::Time | DataType::Time64(_) => {
            Code::CannotParseDatetime
        }
        DataType::FixedString(_) => Code::TooLargeStringSize,
        DataType::Uuid => Code::CannotParseUuid,
        DataType::Ipv4 => Code::CannotParseIpv4,
        DataType::Ipv6 => Code::CannotParseIpv6,
        _ => Code::CannotParseText,
    };
    Error::new(code, format!("cannot convert {:.200} to {to}", value.to_literal()))
}
