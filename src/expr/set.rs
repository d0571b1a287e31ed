//! The right side of IN.

use std::fmt::{self, Display};
use std::sync::OnceLock;

use base::{Result, error};
use column::kernels::{self, Comparison, SortOrder};
use column::keys::{KeyIndex, MISSING};
use column::{Chunk, Column, DataType, Mask, vectorize};

/// Rows to look values up among. A list of constants fills it at once, and a subquery before the rows that
/// need it are read.
pub struct Set {
    types: Vec<DataType>,
    matches_nulls: bool,
    is_constant: bool,
    contents: OnceLock<Contents>,
}

struct Contents {
    index: KeyIndex,
    /// Made only if a comparison or an index asks.
    sorted: OnceLock<Chunk>,
}

impl Set {
    /// Up to this many values, comparing with each is quicker than hashing.
    const FEW: usize = 8;

    /// An unfilled set. Unless it `matches_nulls`, a row with a NULL is never in it.
    pub fn new(types: Vec<DataType>, matches_nulls: bool) -> Self {
        Self { types, matches_nulls, is_constant: false, contents: OnceLock::new() }
    }

    pub fn of_constants(types: Vec<DataType>, matches_nulls: bool, rows: &Chunk) -> Self {
        let set = Self { is_constant: true, ..Self::new(types, matches_nulls) };
        let mut index = set.new_index();
        set.add(&mut index, rows);
        set.fill(index);
        set
    }

    pub fn types(&self) -> &[DataType] {
        &self.types
    }

    pub fn matches_nulls(&self) -> bool {
        self.matches_nulls
    }

    pub fn is_filled(&self) -> bool {
        self.contents.get().is_some()
    }

    /// Where rows are gathered by [`Set::add`], until [`Set::fill`] publishes them.
    pub fn new_index(&self) -> KeyIndex {
        let stored = |data_type: &DataType| {
            if self.matches_nulls { data_type.nullable() } else { data_type.value_type().clone() }
        };
        KeyIndex::new(&Vec::from_iter(self.types.iter().map(stored)))
    }

    /// Adds rows of the set's types, which may be more or less nullable.
    pub fn add(&self, index: &mut KeyIndex, rows: &Chunk) {
        let (keys, valid) = self.keys(&rows.columns, rows.rows);
        let keys = Chunk::new(keys, rows.rows).filter(&valid);
        index.insert(&keys.columns, keys.rows);
    }

    /// Only the first filling counts.
    pub fn fill(&self, index: KeyIndex) {
        self.contents.get_or_init(|| Contents { index, sorted: OnceLock::new() });
    }

    /// The columns as the index stores them, and the rows that can match at all.
    fn keys(&self, columns: &[Column], rows: usize) -> (Vec<Column>, Mask) {
        let all = Mask::filled(rows, true);
        if self.matches_nulls {
            let key = |(column, data_type): (&Column, &DataType)| {
                if data_type.nullable().is_nullable() { column.to_nullable() } else { column.clone() }
            };
            return (columns.iter().zip(&self.types).map(key).collect(), all);
        }
        let valid = columns.iter().filter_map(Column::validity).fold(all, |all, valid| all.and(&valid));
        (columns.iter().map(Column::without_nulls).collect(), valid)
    }

    /// The distinct rows in ascending order, once the set is filled.
    pub fn sorted(&self) -> Option<&Chunk> {
        let Contents { index, sorted } = self.contents.get()?;
        Some(sorted.get_or_init(|| {
            let rows = Chunk::new(index.clone().into_columns(), index.len());
            let keys = Vec::from_iter(rows.columns.iter().map(|column| (column, SortOrder::ASCENDING)));
            rows.take(&kernels::sort_permutation(&keys, rows.rows, usize::MAX))
        }))
    }

    pub fn contains(&self, columns: &[Column], rows: usize) -> Result<Mask> {
        let index =
            &self.contents.get().ok_or_else(|| error!(LogicalError, "a set was used before it was filled"))?.index;
        let (keys, valid) = self.keys(columns, rows);
        if let ([key @ Column::Numbers(numbers)], ..=Self::FEW) = (&keys[..], index.len())
            && !numbers.primitive().is_float()
            && let Some(members) = self.sorted()
        {
            let member = |row| Column::constant(members.columns[0].slice(row..row + 1), rows);
            let matches = (0..members.rows).map(|row| kernels::compare(Comparison::Equals, key, &member(row)));
            return Ok(matches.fold(Mask::filled(rows, false), |any, matches| any.or(&matches)).and(&valid));
        }
        let numbers = index.find(&keys, rows);
        Ok(vectorize!(simd => Mask::from_values(simd, &numbers, |number| number != MISSING)).and(&valid))
    }
}

/// Two lists of constants are equal if they hold the same rows; a subquery's set is equal only to itself.
impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        let same_rows = |(left, right): (&Chunk, &Chunk)| {
            let mut pairs = left.columns.iter().zip(&right.columns);
            left.rows == right.rows
                && pairs.all(|(left, right)| kernels::compare(Comparison::Equals, left, right).all())
        };
        std::ptr::eq(self, other)
            || self.is_constant
                && other.is_constant
                && (&self.types, self.matches_nulls) == (&other.types, other.matches_nulls)
                && self.sorted().zip(other.sorted()).is_some_and(same_rows)
    }
}

impl Display for Set {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.contents.get() {
            Some(contents) if self.is_constant => write!(out, "{}-element set", contents.index.len()),
            _ => out.write_str("subquery"),
        }
    }
}
