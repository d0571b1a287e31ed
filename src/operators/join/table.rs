//! The table of a join's build side.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use base::Result;
use column::kernels::SortOrder;
use column::keys::KeyLookup;
use column::{Chunk, Column, Dictionary, Mask};
use parking_lot::Mutex;

use super::ranges::{RangeIndex, RankedRows};
use super::{Input, Matches, Spec};
use crate::key_filter::key_filter;
use crate::sort::sorted;
use crate::spill::Bucket;

/// A table whose keys have yet to be inserted, which several lanes can do together.
pub(super) struct TableBuilder {
    rows: Chunk,
    /// The rows that can match, and their keys.
    valid: Mask,
    pub keys: Chunk,
    pub lookup: Arc<KeyLookup>,
}

pub(super) struct JoinTable {
    /// The build side, and after it a row of default values if the kind of join needs one.
    rows: Chunk,
    pub default_row: u32,
    lookup: Arc<KeyLookup>,
    arrangement: Arrangement,
    /// Whether each row has found a match, if the kind of join asks.
    pub matched: Vec<AtomicBool>,
    alternatives: Vec<JoinTable>,
    /// Whether some key has so many rows that trying them all for each probe row would be slow.
    pub has_common_key: bool,
    pub range_index: Option<RangeIndex>,
    /// For ASOF: the value of the row at each place in [`JoinTable::by_key`], so that a search reads nothing else.
    pub asof_values: Column,
}

/// Trying this many rows is as quick as a search among them.
const FEW_ROWS: u32 = 64;

/// How a key's number leads to its rows.
enum Arrangement {
    /// Each key has one row, whose position is the key's number.
    Same,
    /// Each key has one row, which is listed under its number.
    One(Vec<u32>),
    /// The rows of number `n` are `rows[starts[n]..starts[n + 1]]`.
    Many { starts: Vec<u32>, rows: Vec<u32> },
}

/// For some probe rows, the build rows with the same key.
pub(super) enum Candidates {
    One(Vec<u32>),
    /// Each is a range of [`JoinTable::by_key`].
    Many(Vec<Range<u32>>),
}

/// The chunks of a build side on their way into one. Several lanes can do that together, a column each.
pub(super) struct BuildRows {
    /// Without the row of default values.
    count: usize,
    pieces: Vec<Mutex<Vec<Column>>>,
    columns: Vec<OnceLock<Column>>,
    next_column: AtomicUsize,
}

impl BuildRows {
    pub fn new(spec: &Spec, mut chunks: Vec<Chunk>) -> Self {
        // ASOF searches the rows of a key, which keep the order that they have here.
        if let Some((_, _, column)) = spec.join.nearest
            && !chunks.is_empty()
        {
            chunks = vec![sorted(&Chunk::concat(&chunks), &[(column, SortOrder::ASCENDING)], usize::MAX)];
        }
        let count = chunks.iter().map(|chunk| chunk.rows).sum();
        let defaults = usize::from(spec.join.kind.left.keeps_unmatched);
        chunks.retain(|chunk| !chunk.is_empty());
        if defaults > 0 || chunks.is_empty() {
            let columns = spec.build_header.iter().map(|field| field.data_type.default_column(defaults));
            chunks.push(Chunk::new(columns.collect(), defaults));
        }
        let of_column = |column: usize| Mutex::new(chunks.iter().map(|chunk| chunk.columns[column].clone()).collect());
        let pieces = Vec::from_iter((0..spec.build_header.len()).map(of_column));
        Self { count, columns: vec![OnceLock::new(); pieces.len()], pieces, next_column: AtomicUsize::new(0) }
    }

    /// Joins the pieces of a column that no lane has taken yet. False if there is none.
    pub fn join_next_column(&self) -> bool {
        let column = self.next_column.fetch_add(1, Ordering::Relaxed);
        (column < self.columns.len()).then(|| self.column(column)).is_some()
    }

    fn column(&self, column: usize) -> &Column {
        let pieces = || std::mem::take(&mut *self.pieces[column].lock());
        self.columns[column].get_or_init(|| for_gathering(&Column::concat(&pieces())))
    }
}

impl TableBuilder {
    pub fn new(spec: &Spec, rows: &BuildRows) -> Self {
        let count = rows.count;
        let columns = (0..rows.columns.len()).map(|column| rows.column(column).clone()).collect();
        let rows = Chunk::new(columns, count + usize::from(spec.join.kind.left.keeps_unmatched));
        let (keys, valid) = spec.keys(&rows.slice(0..count), Input::Build);
        let keys = keys.filter(&valid);
        Self { lookup: Arc::new(KeyLookup::for_rows(&spec.key_types, &keys.columns, keys.rows)), rows, valid, keys }
    }

    /// Tells the scans of the probe side which keys there are.
    pub fn publish_keys(&self, spec: &Spec) {
        for (key, values) in spec.join.keys.iter().zip(&self.keys.columns) {
            let lookup = (spec.join.keys.len() == 1).then(|| self.lookup.clone());
            if let Some(filter) = &key.filter {
                filter.publish(key_filter(values, lookup, &spec.probe_header[key.probe].data_type));
            }
        }
    }

    /// `numbers` are what the lookup gave for the keys.
    pub fn finish(&self, spec: &Spec, numbers: &[u32]) -> JoinTable {
        let kind = spec.join.kind;
        let count = self.valid.len();
        let is_tracked = kind.right.keeps_unmatched || kind.right.matches != Matches::All;
        let mut arrangement = arrange(numbers, &self.valid, spec.join.nearest.is_some());
        let mut has_common_key = false;
        let mut range_index = None;
        let mut asof_values = Column::tuples([], 0);
        if let (Some((_, _, column)), Arrangement::Many { rows, .. }) = (spec.join.nearest, &arrangement) {
            asof_values = self.rows.columns[column].without_nulls().take(rows).into_flat();
        } else if let Arrangement::Many { starts, rows } = &mut arrangement
            && starts.windows(2).any(|key| key[1] - key[0] > FEW_ROWS)
        {
            has_common_key = true;
            let ranked = RankedRows::new(&spec.join.inequalities, &self.rows.slice(0..count));
            range_index = ranked.map(|ranked| ranked.arrange(starts, rows));
        }
        JoinTable {
            has_common_key,
            range_index,
            asof_values,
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
    const MAX_DICTIONARY_ROWS: usize = 1 << 14;
    match column {
        Column::Strings(strings) if strings.len() <= MAX_DICTIONARY_ROWS => {
            let codes = Vec::from_iter(0..strings.len() as u32).into();
            Column::Dictionary(Dictionary { codes, entries: Arc::new(column.clone()) })
        }
        _ => column.clone(),
    }
}

/// Groups the rows by key number, with a counting sort. `numbers` has an entry for each `valid` row.
fn arrange(numbers: &[u32], valid: &Mask, needs_ranges: bool) -> Arrangement {
    if !needs_ranges && valid.all() && numbers.iter().zip(0..).all(|(&number, row)| number == row) {
        return Arrangement::Same;
    }
    // The counts stand two places on. Summing and then filling each move them back by one, which leaves the starts.
    let mut starts = vec![0u32; numbers.len() + 2];
    numbers.iter().for_each(|&number| starts[number as usize + 2] += 1);
    let mut rows = vec![0; numbers.len()];
    let pairs = numbers.iter().zip(valid.positions());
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
    /// Builds the whole table on this thread.
    pub fn new(spec: &Spec, chunks: Vec<Chunk>) -> Self {
        let builder = TableBuilder::new(spec, &BuildRows::new(spec, chunks));
        builder.finish(spec, &builder.lookup.insert(0..builder.keys.rows))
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

    /// For a join on an OR, narrows each probe row's candidates from all rows to those with one of its keys. They are
    /// then ranges of the list that this gives, counted from [`JoinTable::default_row`] on.
    pub fn narrow_by_alternatives(&self, probe: &Chunk, spec: &Spec, ranges: &mut [Range<u32>]) -> Vec<u32> {
        // Once the list is this long, matches are so common that the remaining rows may as well try all build rows.
        const MAX_LIST_LEN: usize = 1 << 22;
        /// What the table of one alternative found, and how far that has been read.
        struct Found<'a> {
            table: &'a JoinTable,
            rows: Vec<u32>,
            candidates: Candidates,
            next: usize,
        }
        let mut found = Vec::from_iter(self.alternatives.iter().zip(&spec.alternatives).map(|(table, spec)| {
            let (rows, candidates) = table.candidates(probe, spec);
            Found { table, rows, candidates, next: 0 }
        }));
        let mut list = Vec::new();
        let mut row_candidates = Vec::new();
        for (range, row) in ranges.iter_mut().zip(0..) {
            if list.len() > MAX_LIST_LEN {
                break;
            }
            let has_row = |found: &&mut Found| found.rows.get(found.next) == Some(&row);
            for Found { table, candidates, next, .. } in found.iter_mut().filter(has_row) {
                match candidates {
                    Candidates::One(build_rows) => row_candidates.push(build_rows[*next]),
                    Candidates::Many(ranges) => row_candidates.extend(table.by_key(&ranges[*next])),
                }
                *next += 1;
            }
            row_candidates.sort_unstable();
            row_candidates.dedup();
            let start = self.default_row + list.len() as u32;
            *range = start..start + row_candidates.len() as u32;
            list.append(&mut row_candidates);
        }
        list
    }

    /// The probe rows that have candidates, and the candidates of each.
    pub fn candidates(&self, probe: &Chunk, spec: &Spec) -> (Vec<u32>, Candidates) {
        let (keys, valid) = spec.keys(probe, Input::Probe);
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
