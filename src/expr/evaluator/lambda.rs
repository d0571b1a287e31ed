//! Running a lambda's body over the elements of arrays, all rows at once.

use base::{Result, bail};
use column::kernels::interleave;
use column::{Chunk, Column, Lists, Mask};

use crate::{ColumnId, Evaluator, Expr};

/// The columns of the row that a lambda's body reads.
pub(super) fn captured(body: &Expr, parameters: &[ColumnId]) -> Vec<Expr> {
    let (mut wanted, mut captured) = (body.columns(), Vec::new());
    body.walk(|expr| {
        if expr.as_column().is_some_and(|id| !parameters.contains(&id) && wanted.remove(&id)) {
            captured.push(expr.clone());
        }
    });
    captured
}

fn equally_long(arrays: &[Column]) -> Result<Vec<Lists>> {
    let lists = Vec::from_iter(arrays.iter().map(|array| array.flat().as_lists().clone()));
    if lists[1..].iter().any(|other| other.offsets != lists[0].offsets) {
        bail!(SizesOfArraysDontMatch, "the arrays that are given to a lambda differ in length");
    }
    Ok(lists)
}

/// Lets many rows point at one array. A copy for each of its own elements would take the square of its length.
fn shared(captured: &Column) -> Column {
    match captured {
        Column::Lists(lists) => Column::dictionary(Vec::from_iter(0..lists.len() as u32), captured.clone()),
        _ => captured.clone(),
    }
}

/// `columns` are an array for each parameter, and then the captured columns.
pub(super) fn map(body: &mut Evaluator, columns: &[Column], parameters: usize) -> Result<Column> {
    let (lists, captured) = (equally_long(&columns[..parameters])?, &columns[parameters..]);
    let owners = if captured.is_empty() { Vec::new() } else { lists[0].owners() };
    let captured = captured.iter().map(|column| shared(column).take(&owners));
    let input = lists.iter().map(|list| (*list.values).clone()).chain(captured);
    let elements = body.evaluate(&Chunk::new(input.collect(), lists[0].values.len()))?;
    Ok(lists[0].with_values(elements[0].clone()))
}

/// As for [`map`], but that the first parameter has its first value in place of an array.
pub(super) fn fold(body: &mut Evaluator, columns: &[Column], parameters: usize) -> Result<Column> {
    let (lists, captured) =
        (equally_long(&columns[1..parameters])?, Vec::from_iter(columns[parameters..].iter().map(shared)));
    let (offsets, mut accumulator) = (&lists[0].offsets, columns[0].clone());
    // Each round drops the rows whose arrays have ended; they are put back in reverse order.
    let (mut active, mut ended) = (Vec::from_iter(0..accumulator.len() as u32), Vec::new());
    for round in 0.. {
        let goes_on =
            Mask::from_iter(active.iter().map(|&row| offsets[row as usize] + round < offsets[row as usize + 1]));
        if !goes_on.any() {
            break;
        }
        if !goes_on.all() {
            active = column::kernels::filter_slice(&active, &goes_on);
            ended.push((accumulator.filter(&goes_on.not()), goes_on.clone()));
        }
        let positions = Vec::from_iter(active.iter().map(|&row| offsets[row as usize] + round));
        let mut input = vec![accumulator.filter(&goes_on)];
        input.extend(lists.iter().map(|list| list.values.take(&positions)));
        input.extend(captured.iter().map(|column| column.take(&active)));
        accumulator = body.evaluate(&Chunk::new(input, active.len()))?.remove(0);
    }
    Ok(ended.iter().rev().fold(accumulator, |longer, (shorter, went_on)| interleave(went_on, &longer, shorter)))
}
