//! The result of DESCRIBE: whole types, the fields of tuples as a tree, and no column that is empty.

use std::io::{self, Write};

use base::readable::{harmless, shortened};
use column::{Chunk, DataType, Header, TupleType};
use comfy_table::{Attribute, Cell, ColumnConstraint, ContentArrangement, Row};
use formats::{Summary, Writer};
use interpreter::DESCRIBE_COLUMNS;

use super::{frame, with_rule};

pub struct Description {
    width: usize,
    rows: Vec<Vec<String>>,
}

impl Description {
    pub fn suits(header: &Header) -> bool {
        header.iter().map(|field| &field.name).eq(DESCRIBE_COLUMNS)
            && header.iter().all(|field| field.data_type == DataType::String)
    }

    pub fn new(width: usize) -> Self {
        Self { width, rows: Vec::new() }
    }

    /// Adds the rows for the fields of a tuple. `indent` has the branches that pass by them.
    fn add_fields(&mut self, tuple: &TupleType, indent: &str) {
        for (index, (name, data_type)) in tuple.names.iter().zip(&tuple.types).enumerate() {
            let (branch, below) = if index + 1 < tuple.names.len() { ("├─ ", "│  ") } else { ("└─ ", "   ") };
            let (outline, fields) = outline(data_type);
            let mut row = vec![format!("{indent}{branch}{name}"), outline];
            row.resize(DESCRIBE_COLUMNS.len(), String::new());
            self.rows.push(row);
            if let Some(fields) = fields {
                self.add_fields(fields, &format!("{indent}{below}"));
            }
        }
    }
}

/// The name of a type without the fields of the named tuple in it, and that tuple.
fn outline(data_type: &DataType) -> (String, Option<&TupleType>) {
    let (opening, inner) = match data_type {
        DataType::Tuple(tuple) if !tuple.names.is_empty() => return ("Tuple".into(), Some(tuple)),
        DataType::Nullable(value) => ("Nullable(".into(), &**value),
        DataType::Array(element) if data_type.shape().is_none() => ("Array(".into(), &**element),
        DataType::Map(entry) => (format!("Map({}, ", entry.fields()[0]), &entry.fields()[1]),
        _ => return (data_type.to_string(), None),
    };
    let (inner, fields) = outline(inner);
    (format!("{opening}{inner})"), fields)
}

impl Writer for Description {
    fn write(&mut self, chunk: &Chunk, _: &mut dyn Write) -> io::Result<()> {
        let columns = Vec::from_iter(chunk.columns.iter().map(|column| column.flat()));
        for row in 0..chunk.rows {
            let texts = columns.iter().map(|column| String::from_utf8_lossy(column.as_strings().get(row)).into_owned());
            let mut texts = Vec::from_iter(texts);
            // A server may name a type that is not known here.
            let data_type = DataType::parse(&texts[1]).ok();
            let (name, fields) = data_type.as_ref().map_or_else(|| (texts[1].clone(), None), outline);
            texts[1] = name;
            self.rows.push(texts);
            if let Some(fields) = fields {
                self.add_fields(fields, "");
            }
        }
        Ok(())
    }

    fn finish(&mut self, _: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let is_used = |&column: &usize| column < 2 || self.rows.iter().any(|row| !row[column].is_empty());
        let columns = Vec::from_iter((0..DESCRIBE_COLUMNS.len()).filter(is_used));
        let title = |&column: &usize| DESCRIBE_COLUMNS[column].trim_end_matches("_expression");
        let mut table = frame();
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(self.width.try_into().unwrap_or(u16::MAX));
        let mut titles =
            Row::from(columns.iter().map(|column| Cell::new(title(column)).add_attribute(Attribute::Bold)));
        titles.max_height(1);
        table.add_row(titles);
        table.add_rows(self.rows.iter().map(|row| {
            let name = shortened(&harmless(&row[0]), self.width / 2);
            [name].into_iter().chain(columns[1..].iter().map(|&column| harmless(&row[column])))
        }));
        // The other columns wrap. Names do not, which would break the tree.
        table.set_constraints([ColumnConstraint::ContentWidth]);
        writeln!(out, "{}", with_rule(&table, 1).join("\n"))
    }
}
