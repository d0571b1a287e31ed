//! Ruling out granules by a part's keys, beyond what the scan does with the bounds of declared columns.

use base::Result;
use column::kernels::Comparison;
use column::{Column, ColumnBuilder, Mask};
use expr::{ColumnId, Expr};
use storage::scan::possibility;

use crate::Schema;
use crate::part::Part;

pub fn candidate_granules(part: &Part, filters: &[Expr]) -> Result<Mask> {
    let (schema, granules) = (&*part.schema, part.granule_starts.len() - 1);
    let mut candidates = Mask::filled(granules, true);
    let declared = schema.declared().len();
    // Past the declared columns, a query's positions are those of virtual columns and ours of computed ones.
    let conditions = filters.iter().flat_map(Expr::conjuncts);
    let conditions = conditions.filter(|condition| condition.columns().iter().all(|id| id.index() < declared));
    let conditions = Vec::from_iter(conditions.map(|condition| over_stored_keys(schema, &condition)));
    for condition in &conditions {
        if condition.columns().iter().any(|id| id.index() >= declared) {
            let bounds_of = |id: ColumnId| Ok(part.bounds(id.index())?.cloned());
            candidates = candidates.and(&possibility(condition, granules, &bounds_of)?.may_be_true);
        }
    }
    // Bounds are exact for the first column of the key. For later ones only the order of whole keys tells more.
    let prefix = Vec::from_iter(schema.sorting_key.iter().map_while(|key| required_value(&conditions, key.0)));
    if prefix.len() > 1 && candidates.any() {
        let comparator = schema.key_comparator(part.primary_index()?, &prefix);
        let spans =
            |granule| comparator.compare(2 * granule, 0).is_le() && comparator.compare(2 * granule + 1, 0).is_ge();
        candidates = candidates.and(&Mask::from_fn(granules, spans));
    }
    Ok(candidates)
}

/// Puts the columns that hold partition and sorting expressions in their place.
fn over_stored_keys(schema: &Schema, condition: &Expr) -> Expr {
    condition.replace(&mut |expr| {
        let position = schema.declared().len() + schema.computed.iter().position(|key| key == expr)?;
        Some(Expr::column(ColumnId(position as u32), expr.data_type().clone()))
    })
}

/// The one value that some condition allows a column, as a column of one row.
fn required_value(conditions: &[Expr], column: usize) -> Option<Column> {
    conditions.iter().find_map(|condition| {
        let (Comparison::Equals, left, right) = condition.as_comparison()? else { return None };
        let (key, constant) = if left.as_constant().is_some() { (right, left) } else { (left, right) };
        let value = constant.constant_value().filter(|value| !value.is_null())?;
        (key.as_column()?.index() == column).then(|| ColumnBuilder::from_values(key.data_type(), [value]))
    })
}
