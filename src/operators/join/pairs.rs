//! Pairs of a left and a right row, and gathering their columns.

use column::kernels::filter_slice;
use column::{Chunk, Column, Mask};

use super::Picks;
use super::table::JoinTable;

/// Positions of a left and a right row, in order of the left.
#[derive(Default)]
pub(super) struct Pairs {
    pub left: Vec<u32>,
    pub right: Vec<u32>,
}

impl Pairs {
    pub fn with_capacity(pairs: usize) -> Self {
        Self { left: Vec::with_capacity(pairs), right: Vec::with_capacity(pairs) }
    }

    pub fn len(&self) -> usize {
        self.left.len()
    }

    #[inline]
    pub fn push(&mut self, left: u32, right: u32) {
        self.left.push(left);
        self.right.push(right);
    }

    pub fn filter(self, kept: &Mask) -> Self {
        if kept.all() {
            self
        } else {
            Self { left: filter_slice(&self.left, kept), right: filter_slice(&self.right, kept) }
        }
    }

    /// Whether each of `rows` left rows is in exactly one pair.
    fn has_each_once(&self, rows: usize) -> bool {
        self.left.len() == rows && self.left.iter().zip(0..).fold(true, |all, (&left, row)| all & (left == row))
    }

    pub fn columns(&self, picks: &Picks, left: &Chunk, table: &JoinTable) -> Chunk {
        let is_identity = self.has_each_once(left.rows);
        let lefts = picks.left.iter().map(|&column| &left.columns[column]);
        let lefts = lefts.map(|column| if is_identity { column.clone() } else { gather(column, &self.left) });
        let rights = picks.right.iter().map(|&column| gather(table.column(column), &self.right));
        Chunk::new(lefts.chain(rights).collect(), self.left.len())
    }
}

/// A long array is not copied for each of the many pairs that its row may be in.
fn gather(column: &Column, rows: &[u32]) -> Column {
    if elements_at(column, rows) > crate::CHUNK_ELEMENTS.max(elements_in(column)) {
        Column::dictionary(rows.to_vec(), column.clone())
    } else {
        column.take(rows)
    }
}

fn elements_at(column: &Column, rows: &[u32]) -> usize {
    match column {
        Column::Lists(lists) => rows.iter().map(|&row| lists.range(row as usize).len()).sum(),
        Column::Tuples(tuples) => tuples.fields.iter().map(|field| elements_at(field, rows)).sum(),
        _ => 0,
    }
}

fn elements_in(column: &Column) -> usize {
    match column {
        Column::Lists(lists) => lists.values.len(),
        Column::Tuples(tuples) => tuples.fields.iter().map(elements_in).sum(),
        _ => 0,
    }
}
