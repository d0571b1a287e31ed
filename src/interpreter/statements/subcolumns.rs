//! The parts of a column that a query can name after a dot, in the order in which DESCRIBE lists them.

use column::{DataType, Field};

pub struct Subcolumn {
    pub field: Field,
    /// Whether it is some of the column's values, and not the sizes of its arrays or its NULLs.
    pub holds_values: bool,
}

pub fn subcolumns(column: &Field) -> Vec<Subcolumn> {
    let mut found = Vec::new();
    add_parts(&column.name, &column.data_type, 0, &mut found);
    found
}

/// Adds the parts of a value that stands within `depth` arrays.
fn add_parts(path: &str, data_type: &DataType, depth: usize, found: &mut Vec<Subcolumn>) {
    let add = |found: &mut Vec<Subcolumn>, name: &str, part: DataType, holds_values: bool| {
        let within_arrays = (0..depth).fold(part, |element, _| DataType::array(element));
        found.push(Subcolumn { field: Field::new(format!("{path}.{name}"), within_arrays), holds_values });
    };
    match data_type {
        DataType::String => add(found, "size", DataType::UINT64, true),
        DataType::Nullable(value) => {
            add(found, "null", DataType::UINT8, false);
            if **value == DataType::String {
                add(found, "size", DataType::UINT64.nullable(), true);
            }
        }
        DataType::Array(element) => {
            add(found, &format!("size{depth}"), DataType::UINT64, false);
            add_parts(path, element, depth + 1, found);
        }
        DataType::Map(entry) => {
            add(found, &format!("size{depth}"), DataType::UINT64, false);
            for (name, side) in ["keys", "values"].into_iter().zip(entry.fields()) {
                add(found, name, DataType::array(side.clone()), true);
                add_parts(&format!("{path}.{name}"), side, depth + 1, found);
            }
        }
        DataType::Tuple(tuple) => {
            for (index, element) in tuple.types.iter().enumerate() {
                let name = tuple.names.get(index).cloned().unwrap_or_else(|| (index + 1).to_string());
                add(found, &name, element.clone(), true);
                add_parts(&format!("{path}.{name}"), element, depth, found);
            }
        }
        _ => data_type.alternatives().iter().for_each(|held| add(found, &held.to_string(), held.nullable(), true)),
    }
}
