//! Opening files again until all of them read each column in the same way.

use std::collections::HashSet;
use std::sync::Arc;

use base::{Code, Result};
use column::Field;
use formats::{Evidence, RowSchema, column_keys};

use super::unite::{StoredColumn, United};
use crate::parallel::map_in_parallel;

/// Evidence from one file may change how the others are read, which gives new evidence. This bounds the rounds.
const MAX_ROUNDS: usize = 6;

pub(super) type Opened = Result<Arc<dyn RowSchema>>;

pub(super) fn stored_columns(schema: &Opened) -> Option<Vec<StoredColumn>> {
    let schema = schema.as_ref().ok()?;
    let fields = schema.header().iter().cloned().enumerate();
    Some(fields.map(|(position, field)| StoredColumn { field, has_values: schema.has_values(position) }).collect())
}

/// `open` opens the file at an index again, given the evidence from all files.
pub(super) fn agree(schemas: &mut [Opened], open: impl Fn(usize, &Evidence) -> Opened + Sync) {
    let mut all = Evidence::default();
    // A file without rows cannot be opened by itself, but beside others it can.
    for (index, schema) in schemas.iter_mut().enumerate() {
        if schema.as_ref().is_err_and(|error| error.code() == Code::CannotExtractTableStructure) {
            *schema = open(index, &all);
        }
    }
    for _ in 0..MAX_ROUNDS {
        schemas.iter().flatten().filter_map(|schema| schema.evidence()).for_each(|evidence| all.add(evidence));
        let is_changed = |&index: &usize| schemas[index].as_ref().is_ok_and(|schema| schema.is_changed_by(&all));
        let mut changed = Vec::from_iter((0..schemas.len()).filter(is_changed));
        if changed.is_empty() {
            changed = make_text(schemas, &mut all);
        }
        if changed.is_empty() {
            return;
        }
        for (index, schema) in map_in_parallel(changed, false, |index| (index, open(index, &all))) {
            schemas[index] = schema;
        }
    }
}

/// A column that is text in the table must be read as text in every file, or `1.50` would come out as `1.5`. Gives the
/// files that need to be opened again for that.
fn make_text(schemas: &[Opened], all: &mut Evidence) -> Vec<usize> {
    let is_text = |field: &Field| field.data_type.value_type().is_string();
    let united = United::of(&mut Vec::from_iter(schemas.iter().filter_map(stored_columns)), true);
    let texts = united.fields.iter().filter(|field| is_text(field));
    // A file that states its types stays as it is, however often it is opened.
    let untried: HashSet<_> =
        texts.map(|field| field.name.to_lowercase()).filter(|key| !all.is_made_text(key)).collect();
    let mut changed = Vec::new();
    for (index, schema) in schemas.iter().enumerate() {
        let Some(schema) = schema.as_ref().ok().filter(|schema| schema.evidence().is_some()) else { continue };
        let keys = column_keys(schema.header().iter().map(|field| field.name.as_str()));
        for (key, _) in
            keys.iter().zip(schema.header().iter()).filter(|(key, field)| !is_text(field) && untried.contains(*key))
        {
            all.add_text(key);
            changed.push(index);
        }
    }
    changed.dedup();
    changed
}
