//! What a chart shows of some rows, whatever it is drawn with.

use std::collections::HashMap;

use base::readable::{digits, harmless};
use base::{Result, error};
use column::time::SECONDS_PER_DAY;
use column::{Chunk, Column, DataType, Field, Header};
use text::{Printer, Style};

use super::axis::{Axis, Scale, Tick};

pub const MAX_SERIES: usize = 8;
const MAX_BARS: usize = 100;
const HISTOGRAM_BINS: usize = 20;

/// The first column is what each column of numbers is drawn against, in a panel of its own.
pub struct Layout {
    header: Header,
    drawn: Vec<usize>,
    /// The column of categories whose values each get a series.
    split_by: Option<usize>,
}

pub struct Panel {
    pub title: String,
    /// The name of the first column.
    pub against: String,
    pub shape: Shape,
    /// The name of each series, if the rows are split into some.
    pub legend: Vec<String>,
    /// What is not drawn.
    pub notes: Vec<String>,
}

pub enum Shape {
    Bars(Vec<Bar>),
    Points(Points),
    Empty,
}

pub struct Bar {
    /// Empty if it is that of the bar above, in another series.
    pub label: String,
    pub series: usize,
    /// `None` if it is NULL or not finite.
    pub value: Option<f64>,
    pub figure: String,
}

pub struct Points {
    /// Each from left to right. Not all are empty.
    pub series: Vec<Vec<(f64, f64)>>,
    pub scale: Scale,
    /// Whether they make lines. They are scattered if a series has several points above each other.
    pub are_joined: bool,
}

/// The distinct values of a column in the order of their first rows, and which of them each row has.
struct Categories {
    names: Vec<String>,
    of_row: Vec<usize>,
}

impl Layout {
    pub fn of(header: &Header) -> Result<Self> {
        let others = usize::from(header.len() > 1)..header.len();
        let (drawn, rest): (Vec<_>, Vec<_>) = others.partition(|&column| is_number(&header[column]));
        if drawn.is_empty() {
            let error = error!(BadArguments, "a chart needs a column of numbers to draw");
            return Err(error.with_hint("select labels or times first and then numbers, as in SELECT city, count()"));
        }
        Ok(Self { header: header.clone(), drawn, split_by: rest.first().copied() })
    }

    pub fn panels(&self, rows: &Chunk) -> Vec<Panel> {
        let first = &self.header[0];
        if self.header.len() == 1 {
            return vec![histogram(first, &rows.columns[0])];
        }
        let split = self.split_by.map(|column| Categories::of(&self.header[column], &rows.columns[column]));
        let series = split.as_ref().map_or_else(|| vec![0; rows.rows], |split| split.of_row.clone());
        let names = split.map_or_else(Vec::new, |split| split.names);
        let panel = |&column: &usize| {
            let title = harmless(&self.header[column].name);
            let values = numbers(&self.header[column], &rows.columns[column]);
            let mut notes = Vec::new();
            let shape = match scale_of(first) {
                Some(scale) => points(&numbers(first, &rows.columns[0]), &values, &series, scale),
                None => bars(&Categories::of(first, &rows.columns[0]), &values, &series, &mut notes),
            };
            notes.extend(matches!(shape, Shape::Empty).then(|| format!("{title} has nothing to draw")));
            if let more @ 1.. = names.len().saturating_sub(MAX_SERIES) {
                notes.push(format!("{} more series are not drawn", digits(more as u64)));
            }
            let legend = names.iter().take(MAX_SERIES).cloned().collect();
            Panel { title, against: harmless(&first.name), shape, legend, notes }
        };
        self.drawn.iter().map(panel).collect()
    }
}

impl Bar {
    fn new(label: String, series: usize, value: Option<f64>) -> Self {
        let figure = value.map_or_else(|| "NULL".into(), |value| super::axis::rounded(value).to_lowercase());
        Self { label, series, value: value.filter(|value| value.is_finite()), figure }
    }
}

impl Categories {
    fn of(field: &Field, column: &Column) -> Self {
        let printer = Printer::new(&field.data_type, column, Style::Raw);
        let valid = column.validity();
        let mut known = HashMap::new();
        let mut names = Vec::new();
        let category = |row: usize| {
            let text = valid.as_ref().is_none_or(|valid| valid.get(row)).then(|| printer.text(row));
            *known.entry(text).or_insert_with_key(|text| {
                names
                    .push(text.as_ref().map_or_else(|| "NULL".into(), |text| harmless(&String::from_utf8_lossy(text))));
                names.len() - 1
            })
        };
        let of_row = (0..column.len()).map(category).collect();
        Self { names, of_row }
    }
}

impl Points {
    /// The axes across and up, with about so many gaps between their ticks.
    pub fn axes(&self, gaps_across: usize, gaps_up: usize) -> [Axis; 2] {
        let all = || self.series.iter().flatten();
        let up = if all().all(|point| point.1.fract() == 0.0) { Scale::Integers } else { Scale::Fractions };
        // Small numbers have short labels. With more ticks, months end at 12 and not at 15.
        let is_short = matches!(self.scale, Scale::Integers) && all().all(|point| point.0.abs() < 100.0);
        [
            Axis::covering(
                all().map(|point| point.0),
                self.scale,
                if is_short { 2 * gaps_across } else { gaps_across },
            ),
            Axis::covering(all().map(|point| point.1), up, gaps_up),
        ]
    }
}

fn is_number(field: &Field) -> bool {
    field.data_type.value_type().is_number() && *field.data_type.value_type() != DataType::Bool
}

/// `None` for a column of categories.
fn scale_of(field: &Field) -> Option<Scale> {
    match field.data_type.value_type() {
        DataType::Date | DataType::Date32 => Some(Scale::Dates),
        DataType::DateTime(zone) | DataType::DateTime64(_, zone) => Some(Scale::Instants(zone.rules())),
        number if is_number(field) => Some(if number.is_integer() { Scale::Integers } else { Scale::Fractions }),
        _ => None,
    }
}

/// A column along its scale, with `None` for NULL.
fn numbers(field: &Field, column: &Column) -> Vec<Option<f64>> {
    let unit = 10f64.powi(field.data_type.value_type().scale().into());
    let factor = if matches!(scale_of(field), Some(Scale::Dates)) { SECONDS_PER_DAY as f64 } else { 1.0 };
    (0..column.len()).map(|row| Some(column.value(row).as_float()? / unit * factor)).collect()
}

fn points(across: &[Option<f64>], up: &[Option<f64>], series_of_row: &[usize], scale: Scale) -> Shape {
    let mut series = vec![Vec::new(); MAX_SERIES];
    for ((x, y), &index) in across.iter().zip(up).zip(series_of_row).filter(|(_, index)| **index < MAX_SERIES) {
        series[index].extend(x.zip(*y).filter(|(x, y)| x.is_finite() && y.is_finite()));
    }
    if series.iter().all(Vec::is_empty) {
        return Shape::Empty;
    }
    series.iter_mut().for_each(|points| points.sort_by(|left, right| left.0.total_cmp(&right.0)));
    let are_joined = series.iter().all(|points| points.is_sorted_by(|left, right| left.0 < right.0));
    Shape::Points(Points { series, scale, are_joined })
}

/// The bars of one label stand together if there are several series, and otherwise in the order of their rows.
fn bars(labels: &Categories, values: &[Option<f64>], series: &[usize], notes: &mut Vec<String>) -> Shape {
    let mut rows = Vec::from_iter((0..values.len()).filter(|&row| series[row] < MAX_SERIES));
    let is_split = series.iter().any(|&index| index > 0);
    if is_split {
        rows.sort_by_key(|&row| (labels.of_row[row], series[row]));
    }
    if let more @ 1.. = rows.len().saturating_sub(MAX_BARS) {
        notes.push(format!("{} more rows are not drawn", digits(more as u64)));
    }
    let mut above = None;
    let bar = |&row: &usize| {
        let is_repeated = above.replace(labels.of_row[row]) == Some(labels.of_row[row]) && is_split;
        let label = if is_repeated { String::new() } else { labels.names[labels.of_row[row]].clone() };
        Bar::new(label, series[row], values[row])
    };
    Shape::Bars(rows.iter().take(MAX_BARS).map(bar).collect())
}

/// A bar for the rows from each round number up to the next.
fn histogram(field: &Field, column: &Column) -> Panel {
    let against = harmless(&field.name);
    let values = Vec::from_iter(numbers(field, column).into_iter().flatten().filter(|number| number.is_finite()));
    let (shape, notes) = match scale_of(field).filter(|_| !values.is_empty()) {
        None => (Shape::Empty, vec![format!("{against} has nothing to draw")]),
        Some(scale) => {
            let ticks = Axis::covering(values.iter().copied(), scale, HISTOGRAM_BINS).ticks;
            let mut counts = vec![0.0; ticks.len()];
            for &value in &values {
                counts[ticks.partition_point(|tick| tick.value <= value).saturating_sub(1)] += 1.0;
            }
            // The last tick begins a bin only if a value lies just on it.
            counts.pop_if(|count| *count == 0.0);
            let bar = |(tick, count): (Tick, f64)| Bar::new(tick.label, 0, Some(count));
            (Shape::Bars(ticks.into_iter().zip(counts).map(bar).collect()), Vec::new())
        }
    };
    Panel { title: "rows".into(), against: format!("{against} from"), shape, legend: Vec::new(), notes }
}
