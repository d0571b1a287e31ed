//! The table of a join's right side.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use base::Result;
use column::kernels::SortOrder;
use column::keys::KeyLookup;
use column::{Chunk, Column, Dictionary, Mask};

use super::ranges::{RangeIndex, RankedRows};
use super::{Input, Matches, Spec};
use crate::key_filter::key_filter;
use crate::sort::sorted;
use crate::spill::Bucket;

/// A table whose keys have yet to be inserted, which several lanes can do together.
pub(super) struct Unfilled {
    rows: Chunk,
    /// The rows that can match, and their keys.
    valid: Mask,
    pub keys: Chunk,
    pub lookup: Arc<KeyLookup>,
}

pub(super) struct JoinTable {
    /// The right side, and after it a row of default values if the kind of join needs one.
    rows: Chunk,
    pub default_row: u32,
    lookup: Arc<KeyLookup>,
    arrangement: Arrangement,
    /// Whether each row has found a match, if the kind of join asks.
    pub matched: Vec<AtomicBool>,
    alternatives: Vec<JoinTable>,
    /// Whether some key has so many rows that trying them all for each left row would be slow.
    pub has_common_key: bool,
    pub range_index: Option<RangeIndex>,
}

/// Trying this many rows is as quick as a search among them.
const FEW_ROWS: u32 = 64;

/// How a key's number leads to its rows.
enum Arrangement {
    /// The number is the one row.
    Same,
    One(Vec<u32>),
    /// The rows of number `n` are `rows[starts[n]..starts[n + 1]]`.
    Many {
        starts: Vec<u32>,
        rows: Vec<u32>,
    },
}

/// For some left rows, the right rows with the same key.
pub(super) enum Candidates {
    One(Vec<u32>),
    /// Each is a range of [`JoinTable::by_key`].
    Many(Vec<Range<u32>>),
}

impl Unfilled {
    pub fn new(spec: &Spec, mut chunks: Vec<Chunk>) -> Self {
        if let (Some((_, _, column)), false) = (spec.join.nearest, chunks.is_empty()) {
            chunks = vec![sorted(&Chunk::concat(&chunks), &[(column, SortOrder::ASCENDING)], usize::MAX)];
        }
        let (count, defaults) =
            (chunks.iter().map(|chunk| chunk.rows).sum(), spec.join.kind.left.keeps_unmatched.into());
        let default_columns = spec.right_header.iter().map(|field| field.data_type.default_column(defaults));
        chunks.push(Chunk::new(default_columns.collect(), defaults));
        let mut rows = Chunk::concat(&std::mem::take(&mut chunks));
        rows.columns.iter_mut().for_each(|column| *column = for_gathering(column));
        let (keys, valid) = spec.keys(&rows.slice(0..count), Input::Right);
        let keys = keys.filter(&valid);
        Self { lookup: Arc::new(KeyLookup::for_rows(&spec.key_types, &keys.columns, keys.rows)), rows, valid, keys }
    }

    /// Tells the scans of the left side which keys there are.
    pub fn publish_keys(&self, spec: &Spec) {
        for (key, values) in spec.join.keys.iter().zip(&self.keys.columns) {
            let lookup = (spec.join.keys.len() == 1).then(|| self.lookup.clone());
            if let Some(filter) = &key.filter {
                filter.publish(key_filter(values, lookup, &spec.left_header[key.left].data_type));
            }
        }
    }

    /// `numbers` are what the lookup gave for the keys.
    pub fn finish(&self, spec: &Spec, numbers: &[u32]) -> JoinTable {
        let (kind, count) = (spec.join.kind, self.valid.len());
        let is_tracked = kind.right.keeps_unmatched || kind.right.matches != Matches::All;
        let mut arrangement = arrange(numbers, &self.valid, spec.join.nearest.is_some());
        let (mut has_common_key, mut range_index) = (false, None);
        if let Arrangement::Many { starts, rows } = &mut arrangement
            && starts.windows(2).any(|key| key[1] - key[0] > FEW_ROWS)
        {
            has_common_key = true;
            let ranked = RankedRows::new(&spec.join.inequalities, &self.rows.slice(0..count));
            range_index = ranked.map(|ranked| ranked.arrange(starts, rows));
        }
        JoinTable {
            has_common_key,
            range_index,
            rows: self.rows.clone(),
            default_row: count as u32,
            lookup: self.lookup.clone(),
            arrangement,
            matched: (0..if is_tracked { count } else { 0 }).map(|_| AtomicBool::new(false)).collect(),
            alternatives: spec
                .alternatives
                .iter()
                .map(|spec| JoinTable::new(spec, vec![self.rows.slice(0..count)]))
                .collect(),
        }
    }
}

/// Text from a small table is gathered as codes, so that what follows the join works once for each of its rows.
fn for_gathering(column: &Column) -> Column {
    const SMALL: usize = 1 << 14;
    match column {
        Column::Strings(strings) if strings.len() <= SMALL => {
            let codes = Vec::from_iter(0..strings.len() as u32).into();
            Column::Dictionary(Dictionary { codes, entries: Arc::new(column.clone()) })
        }
        _ => column.clone(),
    }
}

fn arrange(numbers: &[u32], valid: &Mask, needs_ranges: bool) -> Arrangement {
    if !needs_ranges && valid.all() && numbers.iter().zip(0..).all(|(&number, row)| number == row) {
        return Arrangement::Same;
    }
    let mut starts = vec![0u32; numbers.len() + 2];
    numbers.iter().for_each(|&number| starts[number as usize + 2] += 1);
    let (mut rows, pairs) = (vec![0; numbers.len()], numbers.iter().zip(valid.positions()));
    if !needs_ranges && starts.iter().all(|&count| count <= 1) {
        pairs.for_each(|(&number, row)| rows[number as usize] = row);
        return Arrangement::One(rows);
    }
    (2..starts.len()).for_each(|number| starts[number] += starts[number - 1]);
    for (&number, row) in pairs {
        rows[starts[number as usize + 1] as usize] = row;
        starts[number as usize + 1] += 1;
    }
    Arrangement::Many { starts, rows }
}

impl JoinTable {
    /// Builds it all on this thread.
    pub fn new(spec: &Spec, chunks: Vec<Chunk>) -> Self {
        let unfilled = Unfilled::new(spec, chunks);
        unfilled.finish(spec, &unfilled.lookup.insert(0..unfilled.keys.rows))
    }

    pub fn load(spec: &Spec, rows: Bucket) -> Result<Arc<Self>> {
        Ok(Arc::new(Self::new(spec, rows.read_all()?)))
    }

    pub fn column(&self, position: usize) -> &Column {
        &self.rows.columns[position]
    }

    pub fn by_key(&self, range: &Range<u32>) -> &[u32] {
        let Arrangement::Many { rows, .. } = &self.arrangement else { return &[] };
        &rows[range.start as usize..range.end as usize]
    }

    /// For a join on an OR, narrows each left row's candidates from all rows to those with one of its keys. They are
    /// then ranges of the list that this gives, counted from [`JoinTable::default_row`] on.
    pub fn narrow_by_alternatives(&self, left: &Chunk, spec: &Spec, ranges: &mut [Range<u32>]) -> Vec<u32> {
        // A row that finds the list this long keeps all candidates, which then are not many more than its matches.
        const LONGEST: usize = 1 << 22;
        let found = self
            .alternatives
            .iter()
            .zip(&spec.alternatives)
            .map(|(table, spec)| (table, table.candidates(left, spec), 0));
        let (mut found, mut list, mut own) = (Vec::from_iter(found), Vec::new(), Vec::new());
        for (range, row) in ranges.iter_mut().zip(0..) {
            if list.len() > LONGEST {
                break;
            }
            for (table, (_, candidates), next) in
                found.iter_mut().filter(|(_, found, next)| found.0.get(*next) == Some(&row))
            {
                match candidates {
                    Candidates::One(rights) => own.push(rights[*next]),
                    Candidates::Many(ranges) => own.extend(table.by_key(&ranges[*next])),
                }
                *next += 1;
            }
            own.sort_unstable();
            own.dedup();
            let start = self.default_row + list.len() as u32;
            *range = start..start + own.len() as u32;
            list.append(&mut own);
        }
        list
    }

    /// The left rows that have candidates, and those.
    pub fn candidates(&self, left: &Chunk, spec: &Spec) -> (Vec<u32>, Candidates) {
        let (keys, valid) = spec.keys(left, Input::Left);
        let keys = keys.filter(&valid);
        let (found, mut numbers) = self.lookup.find(&keys.columns, keys.rows);
        let candidates = match &self.arrangement {
            Arrangement::Same => Candidates::One(numbers),
            Arrangement::One(rows) => {
                numbers.iter_mut().for_each(|number| *number = rows[*number as usize]);
                Candidates::One(numbers)
            }
            Arrangement::Many { starts, .. } => Candidates::Many(
                numbers.iter().map(|&number| starts[number as usize]..starts[number as usize + 1]).collect(),
            ),
        };
        (valid.narrow(&found).positions(), candidates)
    }
}
