//! Running a call once for a constant, and once for each entry of a dictionary.

use std::sync::Arc;

use base::Result;
use column::{Column, Dictionary};

type Run<'a> = &'a dyn Fn(&[Column], usize) -> Result<Column>;

/// What a call knows about the last dictionary that it met.
#[derive(Clone, Default)]
pub(super) struct DictionaryCache {
    entries: Option<Arc<Column>>,
    /// The constants that stood beside it.
    constants: Vec<Arc<Column>>,
    rows_seen: usize,
    outcome: Outcome,
}

#[derive(Clone, Default)]
enum Outcome {
    #[default]
    NotTried,
    Computed(Arc<Column>),
    /// The entry that failed may be one that no row uses, so only the rows can tell.
    Failed,
}

impl DictionaryCache {
    pub(super) fn run(&mut self, columns: &[Column], rows: usize, run: Run) -> Result<Column> {
        let mut varying = columns.iter().filter(|column| !column.is_constant());
        match (varying.next(), varying.next()) {
            (None, _) => Ok(Column::constant(
                run(&Vec::from_iter(columns.iter().map(|column| column.take_repeated(1))), 1)?,
                rows,
            )),
            (Some(Column::Dictionary(dictionary)), None) => match self.for_entries(dictionary, columns, run) {
                Some(mask) if matches!(**mask, Column::Mask(_)) => Ok(mask.take(&dictionary.codes)),
                Some(entries) => {
                    Ok(Column::Dictionary(Dictionary { codes: dictionary.codes.clone(), entries: entries.clone() }))
                }
                None => run(columns, rows),
            },
            _ => run(columns, rows),
        }
    }

    /// The result for each entry, once the dictionary has served enough rows to be worth it.
    fn for_entries(&mut self, dictionary: &Dictionary, columns: &[Column], run: Run) -> Option<&Arc<Column>> {
        let constants = columns
            .iter()
            .filter_map(|column| if let Column::Constant(value, _) = column { Some(value) } else { None });
        let is_known = self.entries.as_ref().is_some_and(|known| Arc::ptr_eq(known, &dictionary.entries))
            && constants.clone().map(Arc::as_ptr).eq(self.constants.iter().map(Arc::as_ptr));
        if !is_known {
            *self = Self {
                entries: Some(dictionary.entries.clone()),
                constants: constants.cloned().collect(),
                ..Self::default()
            };
        }
        self.rows_seen += dictionary.codes.len();
        let count = dictionary.entries.len();
        if matches!(self.outcome, Outcome::NotTried) && 2 * self.rows_seen >= count {
            let for_entry = |column: &Column| {
                if column.is_constant() { column.take_repeated(count) } else { (*dictionary.entries).clone() }
            };
            self.outcome = match run(&Vec::from_iter(columns.iter().map(for_entry)), count) {
                Ok(mask @ Column::Mask(_)) => Outcome::Computed(Arc::new(mask)),
                Ok(result) => Outcome::Computed(Arc::new(result.into_flat())),
                Err(_) => Outcome::Failed,
            };
        }
        if let Outcome::Computed(result) = &self.outcome { Some(result) } else { None }
    }
}
