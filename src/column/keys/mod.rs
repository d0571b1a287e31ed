//! Hash tables over rows, for grouping, joins, DISTINCT and IN.
//!
//! A [`KeyLayout`] packs the key columns of each row into one integer or string, and a [`KeyTable`] numbers the
//! distinct packed keys from zero. Whatever belongs to a key is kept in plain vectors under that number.
//! [`KeyIndex`] puts the two together. Where all keys are known at the start, a [`KeyLookup`] is quicker.

mod distinct;
mod guesses;
mod lookup;
mod numbering;
mod packing;
mod slots;
mod table;

pub use distinct::Representatives;
pub use lookup::KeyLookup;
pub use packing::{KeyLayout, PackedKeys};
pub use table::{KeyTable, MISSING};

use crate::{Column, DataType, Mask};

/// Numbers the distinct rows of some columns in order of first appearance. NULL equals NULL.
#[derive(Debug)]
pub struct KeyIndex {
    layout: KeyLayout,
    table: KeyTable,
}

impl KeyIndex {
    pub fn new(types: &[DataType]) -> Self {
        let layout = KeyLayout::new(types);
        Self { table: KeyTable::new(&layout), layout }
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    pub fn byte_size(&self) -> usize {
        self.table.byte_size()
    }

    /// The number of each row's key, adding the keys that are new.
    pub fn insert(&mut self, columns: &[Column], rows: usize) -> Vec<u32> {
        let distinct = Representatives::find(columns, rows);
        let numbers = self.table.insert(&self.layout.pack(&distinct.columns, distinct.rows));
        distinct.spread(numbers)
    }

    /// Adds the keys, and marks the rows in which one is seen for the first time.
    pub fn insert_new(&mut self, columns: &[Column], rows: usize) -> Mask {
        let mut next = self.len() as u32;
        let numbers = self.insert(columns, rows);
        if self.len() as u32 == next {
            return Mask::filled(rows, false);
        }
        Mask::from_fn(rows, |row| {
            let is_new = numbers[row] == next;
            next += u32::from(is_new);
            is_new
        })
    }

    /// The number of each row's key, or [`MISSING`].
    pub fn find(&self, columns: &[Column], rows: usize) -> Vec<u32> {
        let distinct = Representatives::find(columns, rows);
        let numbers = self.table.find(&self.layout.pack(&distinct.columns, distinct.rows));
        distinct.spread(numbers)
    }

    /// The distinct keys, by number.
    pub fn into_columns(self) -> Vec<Column> {
        self.layout.unpack(&self.table.into_keys().keys)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::testing::*;

    #[test]
    fn numbers_rows_as_a_map_of_values_does() {
        for_each_seed(|random| {
            let types: Vec<_> = (0..random.usize(..4)).map(|_| random_type(random)).collect();
            let mut index = KeyIndex::new(&types);
            let mut expected = HashMap::new();
            let key = |columns: &[Column], row| Vec::from_iter(columns.iter().map(|column| column.value(row)));
            for rows in [0, 5, 300, 40] {
                let columns: Vec<_> = types.iter().map(|data_type| random_column(random, data_type, rows)).collect();
                let known = (0..rows).map(|row| expected.get(&key(&columns, row)).copied().unwrap_or(MISSING));
                assert!(known.eq(index.find(&columns, rows)));
                for (row, number) in index.insert(&columns, rows).into_iter().enumerate() {
                    let next = expected.len() as u32;
                    assert_eq!(number, *expected.entry(key(&columns, row)).or_insert(next), "{types:?}");
                }
            }
            let columns = index.into_columns();
            expected.iter().for_each(|(values, &number)| assert_eq!(key(&columns, number as usize), *values));
        });
    }
}
