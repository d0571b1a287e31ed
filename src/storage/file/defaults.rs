//! Casting the typed values of a file to a declared type that may have no place for their NULLs.

use base::Result;
use column::{Column, DataType, TupleType};
use expr::cast::cast_in_range;

/// NULL becomes the default of a type that cannot hold it, within arrays and tuples too.
pub(super) fn cast_with_defaults(column: &Column, from: &DataType, to: &DataType) -> Result<Column> {
    let holds_nulls = |data_type: &DataType| data_type.holds(&DataType::is_nullable);
    let is_nested = from.value_type() != to.value_type() && holds_nulls(from.value_type());
    if let Some(valid) = column.validity().filter(|_| !to.is_nullable() || is_nested) {
        let values = cast_with_defaults(&column.filter(&valid).without_nulls(), from.value_type(), to)?;
        return Ok(match valid.len() - valid.count() {
            0 => values,
            defaults => column::kernels::interleave(&valid, &values, &to.default_column(defaults)),
        });
    }
    let nested = match (from, to.value_type()) {
        (DataType::Array(from), DataType::Array(to)) | (DataType::Map(from), DataType::Map(to)) if is_nested => {
            let column = column.flat();
            column.as_lists().with_values(cast_with_defaults(&column.as_lists().values, from, to)?.into_flat())
        }
        (DataType::Tuple(from), DataType::Tuple(to)) if is_nested && let Some(sources) = sources(from, to) => {
            let column = column.flat();
            let element = |(source, to): (Option<usize>, &DataType)| match source {
                Some(source) => cast_with_defaults(&column.as_tuples().fields[source], &from.types[source], to),
                None => Ok(to.default_column(column.len())),
            };
            let elements = sources.into_iter().zip(&to.types).map(|pair| element(pair).map(Column::into_flat));
            Column::tuples(elements.collect::<Result<Vec<_>>>()?, column.len())
        }
        _ => return cast_in_range(column, from, to),
    };
    Ok(if to.is_nullable() { nested.to_nullable() } else { nested })
}

/// For each element of `to`, the one of `from` that it takes: by name if any names agree, and else by position.
fn sources(from: &TupleType, to: &TupleType) -> Option<Vec<Option<usize>>> {
    let by_name = Vec::from_iter(to.names.iter().map(|name| from.names.iter().position(|known| known == name)));
    if by_name.iter().any(Option::is_some) {
        return Some(by_name);
    }
    (from.types.len() == to.types.len()).then(|| (0..to.types.len()).map(Some).collect())
}
