//! The columns of a drawn table, where a named tuple takes one for each of its elements.

use std::ops::Range;

use base::FormatSettings;
use column::{Chunk, Column, DataType, Field};

use crate::write::cells::{aligns_right, titles, width};

pub(super) struct Columns {
    /// Those that hold values.
    pub leaves: Vec<Field>,
    /// The lines of names, from the top. Each covers all leaves.
    pub levels: Vec<Vec<Title>>,
    splits_tuples: bool,
}

pub(super) struct Title {
    /// Empty below the name of a leaf.
    pub text: String,
    pub leaves: Range<usize>,
    pub aligns_right: bool,
    /// Whether it names a tuple whose elements are named on the next line.
    pub is_split: bool,
}

impl Columns {
    pub fn new(header: &[Field], settings: &FormatSettings) -> Self {
        let splits_tuples = settings.output_format_pretty_named_tuples_as_subcolumns;
        let mut columns = Self { leaves: header.to_vec(), levels: Vec::new(), splits_tuples };
        loop {
            let level = columns.titles(settings);
            let is_last = level.iter().all(|title| !title.is_split);
            columns.levels.push(level);
            if is_last {
                return columns;
            }
            let below = |field: &Field| {
                columns.elements(&field.data_type).unwrap_or_else(|| vec![Field::new("", field.data_type.clone())])
            };
            columns.leaves = columns.leaves.iter().flat_map(below).collect();
        }
    }

    pub fn has_split(&self) -> bool {
        self.levels.len() > 1
    }

    /// The rows of a result with the columns `header`, as leaves.
    pub fn split(&self, header: &[Field], rows: &Chunk) -> Chunk {
        let leaves =
            header.iter().zip(&rows.columns).flat_map(|(field, column)| self.leaves_of(&field.data_type, column));
        Chunk::new(leaves.collect(), rows.rows)
    }

    /// Widens the leaves until each title fits above its own.
    pub fn fit_titles(&self, widths: &mut [usize]) {
        for title in self.levels.iter().rev().flatten() {
            let missing = width(&title.text).saturating_sub(title.width(widths));
            let count = title.leaves.len();
            for (index, width) in widths[title.leaves.clone()].iter_mut().enumerate() {
                *width += missing / count + usize::from(index < missing % count);
            }
        }
    }

    fn titles(&self, settings: &FormatSettings) -> Vec<Title> {
        let mut end = 0;
        let title = |(field, text): (&Field, String)| {
            let start = end;
            end += self.count_leaves(&field.data_type);
            let is_split = self.elements(&field.data_type).is_some();
            Title { text, leaves: start..end, aligns_right: aligns_right(&field.data_type), is_split }
        };
        self.leaves.iter().zip(titles(&self.leaves, settings)).map(title).collect()
    }

    /// `None` for a type that takes one column.
    fn elements(&self, data_type: &DataType) -> Option<Vec<Field>> {
        let DataType::Tuple(tuple) = data_type else { return None };
        let elements = tuple.names.iter().zip(&tuple.types).map(|(name, element)| Field::new(name, element.clone()));
        (self.splits_tuples && !tuple.names.is_empty()).then(|| elements.collect())
    }

    fn count_leaves(&self, data_type: &DataType) -> usize {
        let count = |elements: Vec<Field>| elements.iter().map(|element| self.count_leaves(&element.data_type)).sum();
        self.elements(data_type).map_or(1, count)
    }

    fn leaves_of(&self, data_type: &DataType, column: &Column) -> Vec<Column> {
        let Some(elements) = self.elements(data_type) else { return vec![column.clone()] };
        let column = column.flat();
        let pairs = elements.iter().zip(&*column.as_tuples().fields);
        pairs.flat_map(|(element, column)| self.leaves_of(&element.data_type, column)).collect()
    }
}

impl Title {
    /// The room above its leaves, and above the bars between those.
    pub fn width(&self, widths: &[usize]) -> usize {
        widths[self.leaves.clone()].iter().map(|width| width + 3).sum::<usize>() - 3
    }
}
