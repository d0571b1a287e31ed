//! DESCRIBE.

use base::Result;
use catalog::Definition;
use column::{Chunk, DataType, Field, Strings};
use syntax::ast::{self, TableSource};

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
    if !execution.settings.print_pretty_type_names {
        rows.iter_mut().zip(&fields).for_each(|(row, field)| row[1] = field.data_type.to_string());
    }
    let names = &COLUMNS[..if execution.settings.describe_compact_output { 2 } else { COLUMNS.len() }];
    let columns = (0..names.len()).map(|index| Strings::from_iter(rows.iter().map(|row| &row[index])).into());
    let header = names.iter().map(|name| Field::new(*name, DataType::String)).collect();
    Rows::of_chunk(header, Chunk::new(columns.collect(), rows.len()))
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
