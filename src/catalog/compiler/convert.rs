//! Converting values that are about to be stored, and have no other copy.

use base::{Result, error};
use column::{Column, DataType, Scalar};
use expr::cast::{self, cast_in_range};
use expr::{Expr, Kernel};
use text::ToText;

/// The values of a column in its new type. The old ones are gone afterwards, so none may wrap around.
pub fn converted_in_range(value: Expr, to: &DataType, column: &str) -> Result<Expr> {
    let from = value.data_type().clone();
    let target = to.clone();
    let column = column.to_owned();
    if from == target {
        return Ok(value);
    }
    cast::check(&from, to)?;
    let kernel = Kernel::new(to.clone(), move |args| {
        let converted = cast_in_range(args.column(0), &from, &target).and_then(|converted| {
            let Some(row) = first_lost(args.flat(0), &converted.flat(), &from, &target) else { return Ok(converted) };
            let lost = Scalar::new(args.flat(0).value(row), from.clone()).to_literal();
            Err(error!(CannotConvertType, "{lost} is no {target}"))
        });
        converted.map_err(|error| error.context(format!("in the column `{column}`")))
    });
    Ok(kernel.taking_nulls().call("CAST", vec![value]))
}

/// A row whose text has become NULL for being unreadable, or whose number has become infinite.
fn first_lost(old: &Column, new: &Column, from: &DataType, to: &DataType) -> Option<usize> {
    if from.value_type().is_string() {
        let has_text = |&row: &usize| old.value(row).as_bytes().is_some_and(|text| !text.is_empty());
        return new.validity()?.not().ones().find(has_text);
    }
    let (DataType::FLOAT64, DataType::FLOAT32 | DataType::BFloat16) =
        (from.value_type().plain(), to.value_type().plain())
    else {
        return None;
    };
    let (old, new) = (old.without_nulls(), new.without_nulls());
    old.values::<f64>().iter().zip(new.values::<f32>()).position(|(old, new)| old.is_finite() && !new.is_finite())
}
