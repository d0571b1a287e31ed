//! What Native and RowBinary share in writing `Dynamic` and JSON.

use std::sync::LazyLock;

use base::Result;
use column::{Column, DataType, JsonType, Lists, Mixed, mixed, objects};

use super::check_held_type;

/// The type of a path that is not declared.
pub(crate) static DYNAMIC: LazyLock<DataType> = LazyLock::new(|| DataType::dynamic(Mixed::MAX_TYPES));

/// The values of each declared path, in its type.
pub(crate) fn declared_values(json: &JsonType, column: &Column) -> Vec<Column> {
    let values = |(path, declared): &(String, DataType)| {
        let found = objects::path(column, path.as_bytes());
        if declared.is_mixed() { found } else { mixed::element(&found, &mixed::held_type(declared), declared) }
    };
    json.typed.iter().map(|path| values(path).into_flat()).collect()
}

/// The same objects without their declared paths.
pub(crate) fn undeclared(json: &JsonType, members: &Lists) -> Lists {
    let paths = objects::fields(members)[0].as_strings();
    let kept = Lists::gather(&members.values, members.len(), |row, kept| {
        kept.extend(
            members.range(row).filter(|&member| json.declared(paths.get(member)).is_none()).map(|at| at as u32),
        );
    });
    kept.as_lists().clone()
}

/// Fails for values that cannot be written, whatever their type says: those of a type that only they tell, and states.
pub(crate) fn check_values(data_type: &DataType, column: &Column) -> Result<()> {
    if !data_type.holds(&|part| part.is_dynamically_typed() || matches!(part, DataType::AggregateFunction(_))) {
        return Ok(());
    }
    if let DataType::AggregateFunction(signature) = data_type {
        let form = super::state_form(signature, true)?;
        return column.flat().as_strings().iter().try_for_each(|state| form.export(state, &mut Vec::new()));
    }
    if data_type.is_mixed() {
        let check = |held: &mixed::Alternative| {
            check_held_type(&held.data_type).and_then(|()| check_values(&held.data_type, &held.values))
        };
        return mixed::split_as_stored(column).iter().try_for_each(check);
    }
    let data_type = data_type.value_type();
    // JSON comes from text or from these formats, so its values have only types that they can write.
    match (data_type.element(), column.without_nulls()) {
        (Some(element), lists) => check_values(element, &lists.flat().as_lists().values),
        (None, tuples) => {
            let check = |(index, field)| check_values(field, &tuples.flat().as_tuples().fields[index]);
            data_type.fields().iter().enumerate().try_for_each(check)
        }
    }
}
