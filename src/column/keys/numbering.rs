//! Numbering keys that are all at hand, in a table that holds nothing but positions and so stays small.

use super::PackedKeys;
use super::lookup::with_equality;

impl PackedKeys {
    /// The number of each key in order of first appearance, and the distinct keys. No text is copied.
    pub fn number(&self) -> (Vec<u32>, Self) {
        let (hashes, rows) = (self.hashes(), self.len());
        // A slot is zero, or a row plus one below as many bits of its hash as are left.
        let mut slots = vec![0u32; (3 * rows).next_power_of_two().max(2)];
        let (shift, last_slot) = (64 - slots.len().ilog2(), slots.len() - 1);
        let row_bits = u32::MAX >> (rows as u32 | 1).leading_zeros();
        let (mut numbers, mut first_rows, mut count) = (vec![0; rows], vec![0; rows], 0);
        with_equality!(&self.keys, &self.keys, is_equal => for (row, &hash) in hashes.iter().enumerate() {
            let (mut slot, tag) = ((hash >> shift) as usize, (hash >> 8) as u32 & !row_bits);
            numbers[row] = loop {
                let (entry, known) = (slots[slot], ((slots[slot] & row_bits) as usize).wrapping_sub(1));
                if entry == 0 {
                    (slots[slot], first_rows[count as usize]) = (tag | (row as u32 + 1), row as u32);
                    count += 1;
                    break count - 1;
                }
                if entry & !row_bits == tag && is_equal(known, row) {
                    break numbers[known];
                }
                slot = (slot + 1) & last_slot;
            };
        });
        (numbers, if count as usize == rows { self.clone() } else { self.take(&first_rows[..count as usize]) })
    }
}

#[cfg(test)]
mod tests {
    use crate::keys::{KeyIndex, KeyLayout};
    use crate::testing::*;

    #[test]
    fn numbers_as_the_growing_table_does() {
        for_each_seed(|random| {
            let (types, rows) = ([(); 2].map(|()| random_type(random)), random.usize(..700));
            let columns = types.each_ref().map(|data_type| random_column(random, data_type, rows));
            let (mut index, (numbers, distinct)) =
                (KeyIndex::new(&types), KeyLayout::new(&types).pack(&columns, rows).number());
            assert_eq!((index.insert(&columns, rows), index.len()), (numbers, distinct.len()));
        });
    }
}
