//! The table of a join's right side.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base::Result;
use column::kernels::{Comparison, SortOrder, min_max};
use column::keys::{KeyIndex, MISSING};
use column::{Chunk, Column, DataType, Mask, Scalar};
use expr::{ColumnId, Expr, Set};
use pipeline::Accumulate;

use super::{JoinKey, Matches, Shared};
use crate::sort::sorted;

/// Up to this many keys, a scan is given the keys themselves and not only their range.
const FILTER_KEYS: usize = 1 << 20;

pub(super) struct Filling(pub Arc<Shared>);

impl Accumulate for Filling {
    fn name(&self) -> String {
        "FillingRightJoinSide".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let chunk = chunk.compact();
        self.0.right_chunks.lock().push(chunk);
        Ok(())
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        if self.0.lanes_filling.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.0.table.get_or_init(|| JoinTable::new(&self.0));
        }
        Ok(None)
    }
}

pub(super) struct JoinTable {
    /// The right side, and after it one row of default values.
    pub rows: Chunk,
    index: KeyIndex,
    /// The rows of key `k` are `by_key[starts[k]..starts[k + 1]]`.
    starts: Vec<u32>,
    pub by_key: Vec<u32>,
    /// Whether each row has found a match, if the kind of join asks.
    pub matched: Vec<AtomicBool>,
}

impl JoinTable {
    fn new(shared: &Shared) -> Self {
        let (join, mut chunks) = (&shared.join, std::mem::take(&mut *shared.right_chunks.lock()));
        // In their source's order, the matches of a row come out alike at any number of threads.
        chunks.sort_by_key(|chunk| chunk.sequence.number);
        if let (Some((_, _, column)), false) = (join.nearest, chunks.is_empty()) {
            chunks = vec![sorted(&Chunk::concat(&chunks), &[(column, SortOrder::ASCENDING)], usize::MAX)];
        }
        chunks.push(Chunk::new(shared.right_header.iter().map(|field| field.data_type.default_column(1)).collect(), 1));
        let mut rows = Chunk::concat(&chunks);
        rows.columns = rows.columns.into_iter().map(Column::into_flat).collect();
        let real = rows.slice(0..rows.rows - 1);

        let types = join.keys.iter().map(|key| (key, shared.right_header[key.right].data_type.value_type()));
        let mut index = KeyIndex::new(&Vec::from_iter(
            types.map(|(key, data_type)| if key.matches_nulls { data_type.nullable() } else { data_type.clone() }),
        ));
        let (keys, valid) = key_columns(&real, &join.keys, |key| key.right, join.nearest.map(|nearest| nearest.2));
        let keys = keys.filter(&valid);
        let numbers = index.insert(&keys.columns, keys.rows);
        for (key, values) in join.keys.iter().zip(&keys.columns) {
            if let Some(filter) = &key.filter {
                filter.publish(key_filter(values, &shared.left_header[key.left].data_type));
            }
        }

        let mut starts = vec![0; index.len() + 2];
        numbers.iter().for_each(|&number| starts[number as usize + 2] += 1);
        (2..starts.len()).for_each(|number| starts[number] += starts[number - 1]);
        let mut by_key = vec![0; numbers.len()];
        for (&number, row) in numbers.iter().zip(valid.ones()) {
            by_key[starts[number as usize + 1] as usize] = row as u32;
            starts[number as usize + 1] += 1;
        }
        let is_tracked = join.kind.right.keeps_unmatched || join.kind.right.matches != Matches::All;
        let matched = (0..if is_tracked { real.rows } else { 0 }).map(|_| AtomicBool::new(false)).collect();
        Self { rows, index, starts, by_key, matched }
    }

    pub fn default_row(&self) -> u32 {
        self.rows.rows as u32 - 1
    }

    /// Each left row that has candidates, with their place in `by_key`.
    pub fn candidates(&self, left: &Chunk, shared: &Shared) -> Vec<(u32, Range<u32>)> {
        let (keys, valid) =
            key_columns(left, &shared.join.keys, |key| key.left, shared.join.nearest.map(|nearest| nearest.0));
        let numbers = self.index.find(&keys.columns, keys.rows);
        let found = Mask::from_fn(numbers.len(), |row| numbers[row] != MISSING).and(&valid);
        let mut candidates = Vec::with_capacity(found.count());
        found.ones().for_each(|row| {
            candidates.push((row as u32, self.starts[numbers[row] as usize]..self.starts[numbers[row] as usize + 1]))
        });
        candidates
    }
}

/// One side's keys as the index holds them, and the rows that have no NULL to keep them from matching.
fn key_columns(
    rows: &Chunk,
    keys: &[JoinKey],
    position: fn(&JoinKey) -> usize,
    nearest: Option<usize>,
) -> (Chunk, Mask) {
    let strict = keys.iter().filter(|key| !key.matches_nulls).map(position).chain(nearest);
    let valid = strict
        .filter_map(|position| rows.columns[position].validity())
        .fold(Mask::filled(rows.rows, true), |all, valid| all.and(&valid));
    let column = |key: &JoinKey| {
        if key.matches_nulls {
            rows.columns[position(key)].to_nullable()
        } else {
            rows.columns[position(key)].without_nulls()
        }
    };
    (Chunk::new(keys.iter().map(column).collect(), rows.rows), valid)
}

/// A condition that every left key with a match meets.
fn key_filter(keys: &Column, left_type: &DataType) -> Expr {
    let (key, value_type) = (Expr::column(ColumnId(0), left_type.clone()), left_type.value_type());
    let Some((min, max)) = min_max(keys) else { return Expr::truth(false) };
    let bound =
        |comparison, value| Expr::compare(comparison, key.clone(), Scalar::new(value, value_type.clone()).into());
    let mut conditions = vec![bound(Comparison::GreaterOrEquals, min), bound(Comparison::LessOrEquals, max)];
    if keys.len() <= FILTER_KEYS {
        let set = Set::new(vec![value_type.clone()], false);
        let mut index = set.new_index();
        set.add(&mut index, &Chunk::new(vec![keys.clone()], keys.len()));
        set.fill(index);
        conditions.push(Expr::is_in(vec![key], Arc::new(set)));
    }
    Expr::and(conditions)
}
