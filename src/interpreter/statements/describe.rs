//! DESCRIBE.

use base::Result;
use catalog::Definition;
use column::{Chunk, Column, DataType, Field, Strings};
use syntax::ast::{self, TableSource};

use super::subcolumns::{Subcolumn, subcolumns};
use crate::execution::Execution;
use crate::output::Rows;

pub const COLUMNS: [&str; 7] =
    ["name", "type", "default_type", "default_expression", "comment", "codec_expression", "ttl_expression"];

pub fn interpret(execution: &Execution, source: &TableSource) -> Result<Rows> {
    let stored = if let TableSource::Table(name) = source {
        execution.transaction.find(&execution.transaction.key(name)?)?
    } else {
        None
    };
    let (fields, columns) = match stored {
        Some(table) => (table.definition.fields, table.definition.schema.columns),
        None => {
            let header = execution.select_all(source.clone())?.header().to_vec();
            (header.clone(), Definition::columns_like(&header))
        }
    };
    let mut rows = Vec::from_iter(fields.iter().zip(&columns).map(|(field, column)| describe(field, column)));
    let settings = &execution.settings;
    let mut types = Vec::from_iter(fields.iter().map(|field| field.data_type.clone()));
    if settings.describe_include_subcolumns {
        for (field, column) in fields.iter().zip(&columns) {
            for Subcolumn { field, holds_values } in subcolumns(field) {
                let codecs = if holds_values { column.codecs.clone() } else { Vec::new() };
                rows.push(describe(&field, &ast::ColumnDefinition { default: None, codecs, ..column.clone() }));
                types.push(field.data_type);
            }
        }
    }
    if !settings.print_pretty_type_names {
        rows.iter_mut().zip(&types).for_each(|(row, data_type)| row[1] = data_type.to_string());
    }
    let names = &COLUMNS[..if settings.describe_compact_output { 2 } else { COLUMNS.len() }];
    let mut header = Vec::from_iter(names.iter().map(|name| Field::new(*name, DataType::String)));
    let texts = |index: usize| Column::from(Strings::from_iter(rows.iter().map(|row| &row[index])));
    let mut columns = Vec::from_iter((0..names.len()).map(texts));
    if settings.describe_include_subcolumns {
        header.push(Field::new("is_subcolumn", DataType::UINT8));
        columns.push((0..rows.len()).map(|row| u8::from(row >= fields.len())).collect());
    }
    Rows::of_chunk(header.into(), Chunk::new(columns, rows.len()))
}

pub fn describe(field: &Field, column: &ast::ColumnDefinition) -> [String; 7] {
    [
        field.name.clone(),
        format!("{:#}", field.data_type),
        column.default.as_ref().map(|default| default.kind.keyword().to_owned()).unwrap_or_default(),
        column.default.as_ref().map(|default| default.value.to_string()).unwrap_or_default(),
        column.comment.clone().unwrap_or_default(),
        Vec::from_iter(column.codecs.iter().map(ToString::to_string)).join(", "),
        column.ttl.as_ref().map(ToString::to_string).unwrap_or_default(),
    ]
}
