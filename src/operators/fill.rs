//! ORDER BY ... WITH FILL: rows for the keys that a sorted stream skips.
//!
//! Each filled row depends on the one before it, so this alone among the operators works a row at a time.

use std::cmp::Ordering;

use base::Result;
use column::{Chunk, Column, ColumnBuilder, Header, Value};
use expr::Evaluator;
use pipeline::{Expand, Pipe};

use crate::CHUNK_ROWS;

#[derive(Clone)]
pub struct FillKey {
    pub column: usize,
    pub descending: bool,
    pub from: Option<Value>,
    /// Not itself filled.
    pub to: Option<Value>,
    /// Gives the key that follows the one in its only column.
    pub step: Evaluator,
    /// Gives the key at which filling after a real row stops.
    pub staleness: Option<Evaluator>,
}

#[derive(Clone)]
pub struct Fill {
    /// The sort keys before the first filled one. Each run of them is filled on its own.
    pub prefix: Vec<usize>,
    pub keys: Vec<FillKey>,
    /// Columns, and what computes them for a filled row from the row before.
    pub interpolated: Vec<usize>,
    pub interpolate: Evaluator,
}

pub fn fill(pipe: Pipe, fill: Fill) -> Pipe {
    let header = pipe.header().clone();
    pipe.into_single_lane().add_expand(header.clone(), |_| {
        let (header, fill) = (header.clone(), fill.clone());
        Box::new(Filling {
            header,
            fill,
            input: Chunk::default(),
            next: 0,
            has_ended: false,
            last: None,
            stale: Vec::new(),
        })
    })
}

type Row = Vec<Value>;

struct Filling {
    header: Header,
    fill: Fill,
    input: Chunk,
    next: usize,
    has_ended: bool,
    /// The last row that was given in this run, and whether a real one came at or before it.
    last: Option<(Row, bool)>,
    /// For each key, where the last real row goes stale.
    stale: Vec<Option<Value>>,
}

impl FillKey {
    fn compare(&self, left: &Value, right: &Value) -> Ordering {
        if self.descending && !left.is_null() && !right.is_null() { right.cmp(left) } else { left.cmp(right) }
    }

    fn is_before(&self, value: &Value, end: Option<&Value>) -> bool {
        end.is_none_or(|end| self.compare(value, end).is_lt())
    }
}

fn apply(function: &mut Evaluator, header: &Header, column: usize, value: &Value) -> Result<Value> {
    let input = ColumnBuilder::from_values(&header[column].data_type, [value]);
    Ok(function.evaluate(&Chunk::new(vec![input], 1))?[0].value(0))
}

impl Filling {
    /// The keys of the filled row that comes next, before `upcoming` or else before the end of the run.
    fn next_keys(&mut self, upcoming: Option<&Row>) -> Result<Option<Row>> {
        let keys = &mut self.fill.keys;
        let start_of = |key: &FillKey, fallback: Option<&Row>| {
            key.from.clone().or_else(|| fallback.map(|row| row[key.column].clone()))
        };
        let mut candidates = Vec::new();
        match &self.last {
            None => candidates.extend(keys.iter().map(|key| start_of(key, upcoming)).collect::<Option<Row>>()),
            // The last key that can step does, as in an odometer, and those after it start again.
            Some((last, _)) => {
                for position in (0..keys.len()).rev() {
                    let key = &mut keys[position];
                    let mut stepped = apply(&mut key.step, &self.header, key.column, &last[key.column])?;
                    if let Some(from) = key.from.as_ref().filter(|from| key.is_before(&last[key.column], Some(from))) {
                        stepped = from.clone();
                    }
                    let key = &keys[position];
                    let shares_start = upcoming.is_some_and(|row| {
                        keys[..position].iter().all(|key| row[key.column] == last[key.column])
                            && !row[key.column].is_null()
                    });
                    let stale = self.stale.get(position).and_then(Option::as_ref);
                    let is_bounded = key.to.is_some() || stale.is_some() || shares_start;
                    let has_moved = !stepped.is_null() && key.is_before(&last[key.column], Some(&stepped));
                    if is_bounded
                        && has_moved
                        && key.is_before(&stepped, key.to.as_ref())
                        && key.is_before(&stepped, stale)
                    {
                        let reaches_upcoming = upcoming.filter(|row| shares_start && row[key.column] == stepped);
                        let later = keys[position + 1..].iter().map(|key| {
                            start_of(key, reaches_upcoming)
                                .unwrap_or_else(|| self.header[key.column].data_type.default_value())
                        });
                        candidates.push(
                            keys[..position]
                                .iter()
                                .map(|key| last[key.column].clone())
                                .chain([stepped])
                                .chain(later)
                                .collect(),
                        );
                    }
                }
            }
        }
        let precedes = |candidate: &Row, row: &Row| {
            keys.iter()
                .zip(candidate)
                .map(|(key, value)| key.compare(value, &row[key.column]))
                .find(|ordering| ordering.is_ne())
                == Some(Ordering::Less)
        };
        let is_in_range = |candidate: &Row| keys[0].is_before(&candidate[0], keys[0].to.as_ref());
        Ok(candidates
            .into_iter()
            .find(|candidate| is_in_range(candidate) && upcoming.is_none_or(|row| precedes(candidate, row))))
    }

    fn filled_row(&mut self, keys: Row, upcoming: Option<&Row>) -> Result<Row> {
        let mut row = Vec::from_iter(self.header.iter().map(|field| field.data_type.default_value()));
        if let Some((last, true)) = &self.last {
            let interpolated = self.fill.interpolate.evaluate(&to_chunk(&self.header, std::slice::from_ref(last)))?;
            self.fill.interpolated.iter().zip(interpolated).for_each(|(&column, value)| row[column] = value.value(0));
        }
        if let Some(neighbour) = self.last.as_ref().map(|last| &last.0).or(upcoming) {
            self.fill.prefix.iter().for_each(|&column| row[column] = neighbour[column].clone());
        }
        self.fill.keys.iter().zip(keys).for_each(|(key, value)| row[key.column] = value);
        Ok(row)
    }

    fn next_row(&mut self) -> Result<Option<Row>> {
        let real = (self.next < self.input.rows)
            .then(|| Vec::from_iter(self.input.columns.iter().map(|column| column.value(self.next))));
        if real.is_none() && !self.has_ended {
            return Ok(None);
        }
        let is_same_run = |row: &&Row| {
            self.last
                .as_ref()
                .is_none_or(|(last, _)| self.fill.prefix.iter().all(|&column| last[column] == row[column]))
        };
        let upcoming = real.as_ref().filter(is_same_run);
        let is_bounded =
            upcoming.is_some() || self.last.is_some() || self.fill.keys[0].to.is_some() && self.fill.prefix.is_empty();
        if let Some(keys) = if is_bounded { self.next_keys(upcoming)? } else { None } {
            let row = self.filled_row(keys, upcoming)?;
            self.last = Some((row.clone(), self.last.as_ref().is_some_and(|last| last.1)));
            return Ok(Some(row));
        }
        let Some(row) = upcoming else {
            return if real.is_some() && self.last.take().is_some() { self.next_row() } else { Ok(None) };
        };
        let stale = |key: &mut FillKey| {
            key.staleness
                .as_mut()
                .map(|staleness| apply(staleness, &self.header, key.column, &row[key.column]))
                .transpose()
        };
        self.stale = self.fill.keys.iter_mut().map(stale).collect::<Result<_>>()?;
        (self.last, self.next) = (Some((row.clone(), true)), self.next + 1);
        Ok(real)
    }
}

fn to_chunk(header: &Header, rows: &[Row]) -> Chunk {
    let column = |index: usize| -> Column {
        ColumnBuilder::from_values(&header[index].data_type, rows.iter().map(|row| &row[index]))
    };
    Chunk::new((0..header.len()).map(column).collect(), rows.len())
}

impl Expand for Filling {
    fn name(&self) -> String {
        "FillingTransform".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        (self.input, self.next) = (chunk, 0);
        Ok(())
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        let rows =
            std::iter::from_fn(|| self.next_row().transpose()).take(CHUNK_ROWS / 8).collect::<Result<Vec<_>>>()?;
        Ok((!rows.is_empty()).then(|| to_chunk(&self.header, &rows)))
    }

    fn end_input(&mut self) -> Result<()> {
        self.has_ended = true;
        Ok(())
    }
}
