//! Operators on tuples and arrays, which apply to each element.

use base::Result;
use column::DataType;
use expr::{Call, Expr, Lambda};

use super::mismatch;
use crate::binding::integer;

/// An expression for each element of a tuple.
pub fn elements(call: &Call, tuple: &Expr) -> Result<Vec<Expr>> {
    let positions = 1..=tuple.data_type().value_type().fields().len();
    positions.map(|position| call.invoke("tupleElement", [tuple.clone(), integer(position as i128)])).collect()
}

/// The call made on each element, if an argument has elements. A number may scale them, but not be added to them.
pub fn apply(call: &Call) -> Result<Option<Expr>> {
    let is_tuple = |given: &DataType| matches!(given, DataType::Tuple(_));
    let is_array = |given: &DataType| matches!(given, DataType::Array(_));
    let Some(container) = call.types().iter().find(|given| is_tuple(given) || is_array(given)) else { return Ok(None) };
    let is_alike =
        |given: &DataType| is_array(given) == is_array(container) && given.fields().len() == container.fields().len();
    let may_scale = !matches!(call.name(), "plus" | "minus");
    if !call.types().iter().all(|given| if given.is_any_number() { may_scale } else { is_alike(given) }) {
        return Err(mismatch(call));
    }
    let sides = || call.arguments().iter().zip(call.types());
    if is_tuple(container) {
        let at = |position: usize| {
            let element = |(side, given): (&Expr, _)| match is_tuple(given) {
                true => call.invoke("tupleElement", [side.clone(), integer(position as i128)]),
                false => Ok(side.clone()),
            };
            call.invoke(call.name(), sides().map(element).collect::<Result<Vec<_>>>()?)
        };
        return call.invoke("tuple", (1..=container.fields().len()).map(at).collect::<Result<Vec<_>>>()?).map(Some);
    }
    let arrays = Vec::from_iter(sides().filter(|(_, given)| is_array(given)).map(|(side, _)| side.clone()));
    let body = |parameters: Vec<Expr>| {
        let mut parameters = parameters.into_iter();
        let element = |(side, given): (&Expr, _)| if is_array(given) { parameters.next() } else { Some(side.clone()) };
        call.invoke(call.name(), sides().filter_map(element))
    };
    call.map_with(&Lambda::new(arrays.len(), Lambda::depth_of(call.arguments()), &body), &arrays).map(Some)
}
