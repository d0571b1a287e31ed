//! `dictGetKeys`, which finds the keys of a dictionary by the value of an attribute.

use base::{Result, bail};
use column::keys::KeyIndex;
use column::{Column, DataType, Lists, Mask};
use expr::function::limits::check_length;
use expr::{Expr, Kernel};
use text::ToText;

use super::lookup_table::{LookupTable, converted};

pub const FUNCTION: &str = "dictGetKeys";

pub fn bind(table: &LookupTable, arguments: Vec<Expr>) -> Result<Expr> {
    let Ok([name, value]) = <[Expr; 2]>::try_from(arguments) else {
        bail!(NumberOfArgumentsDoesntMatch, "function {FUNCTION} takes a dictionary, an attribute and a value")
    };
    let Some(attribute) = name.as_constant() else {
        bail!(IllegalTypeOfArgument, "the name of an attribute must be constant")
    };
    if table.tree().is_some() {
        bail!(UnsupportedMethod, "function {FUNCTION} cannot search a REGEXP_TREE");
    }
    let attribute = table.attribute(&attribute.to_text())?;
    let count = table.rows as usize;
    let value_type = table.fields[attribute].data_type.value_type().plain();
    let values = table.columns[attribute].slice(0..count);
    let valid = values.validity().unwrap_or_else(|| Mask::filled(count, true));
    let mut index = KeyIndex::new(std::slice::from_ref(&value_type));
    let numbers = index.insert(&[values.without_nulls().filter(&valid)], valid.count());
    let mut rows = vec![Vec::new(); index.len()];
    valid.ones().zip(numbers).for_each(|(row, number)| rows[number as usize].push(row as u32));

    let (key_type, keys) = keys(table);
    let kernel = Kernel::new(DataType::array(key_type), move |args| {
        let numbers = index.find(&args.columns()[..1], args.rows());
        let rows_of = |row: usize| rows.get(numbers[row] as usize).map_or(&[][..], Vec::as_slice);
        check_length((0..args.rows()).map(|row| rows_of(row).len()).sum())?;
        Ok(Lists::gather(&keys, args.rows(), |row, picked| picked.extend(rows_of(row))))
    });
    Ok(kernel.call(FUNCTION, vec![converted(value, &value_type)?, table.label(), name]))
}

/// A key of several parts is a tuple.
fn keys(table: &LookupTable) -> (DataType, Column) {
    let data_type = |&key: &usize| table.fields[key].data_type.plain();
    let column = |&key: &usize| (*table.columns[key]).clone();
    match &table.keys[..] {
        [only] => (data_type(only), column(only)),
        all => (
            DataType::tuple(all.iter().map(data_type)),
            Column::tuples(all.iter().map(column), table.rows as usize + 1),
        ),
    }
}
