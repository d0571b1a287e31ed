//! Reading the data of an INSERT here, and sending it to the server as blocks.

use std::sync::Arc;

use base::{Result, bail, error};
use column::{Chunk, Header};
use pipeline::{Progress, PullingExecutor};
use protocol::ColumnDescription;
use syntax::ast::{self, InsertSource, Statement};

use super::Answer;
use crate::execution::{Attempt, Execution, Running};
use crate::input::Retries;
use crate::{Client, Session, statements};

/// A server may make a part of each block, so small chunks are joined up to this size.
const BLOCK_BYTES: usize = 16 << 20;

/// What to send in place of an INSERT … FROM INFILE, whose file is none of the server's business, or of one in the format
/// Native, for which old servers do not tell the columns. The data goes as blocks whatever format is named.
pub fn reworded(command: &ast::Command) -> Option<String> {
    let Statement::Insert(insert) = &command.statement else { return None };
    let is_native = matches!(&insert.source, InsertSource::Data { format } if format.text == "Native");
    (is_native || matches!(insert.source, InsertSource::File { .. })).then(|| {
        let source = InsertSource::Data { format: ast::Name::new("Values") };
        let statement = Statement::Insert(Box::new(ast::Insert { source, ..(**insert).clone() }));
        ast::Command { statement, ..command.clone() }.to_string()
    })
}

/// `header` has the columns that the server asks for.
pub fn send_data(
    session: &Session,
    command: &ast::Command,
    running: &Running,
    header: &Header,
    answer: &mut Answer,
    client: &mut dyn Client,
) -> Result<()> {
    let Statement::Insert(insert) = &command.statement else { bail!(LogicalError, "only an INSERT has data") };
    let context = &running.context;
    // What the server has been sent cannot be taken back.
    context.progress.note_sent_output();
    let retries = Retries {
        command,
        text: running.text,
        input: None,
        database: &session.database,
        context,
        pipes: Arc::default(),
    };
    retries.run(client, |_, files, _| {
        let attempt = Attempt::reading();
        let execution = Execution::new(session, running, &attempt, files);
        let fills_defaults = running.settings.formats.input_format_defaults_for_omitted_fields;
        let structure = structure(header, if fills_defaults { &answer.columns } else { &[] });
        sources::refuse_local_reads(&structure)?;
        let definition = execution.file_opener().structure(&structure).map_err(|error| {
            error
                .context("in the server's columns")
                .with_hint("input_format_defaults_for_omitted_fields = 0 leaves their defaults out")
        })?;
        let position = |field: &column::Field| {
            definition
                .position(&field.name)
                .ok_or_else(|| error!(NotImplemented, "the column `{}` cannot be sent", field.name))
        };
        let listed = header.iter().map(position).collect::<Result<Vec<_>>>()?;
        let rows = statements::read_data(&execution, &definition, &listed, &insert.source, None)?;

        let mut executor = PullingExecutor::new(rows, context);
        let mut gathered = Vec::new();
        while let Some(chunk) = executor.pull()? {
            gathered.push(Chunk::new(chunk.select(&listed), chunk.rows));
            if gathered.iter().map(Chunk::byte_size).sum::<usize>() >= BLOCK_BYTES {
                answer.connection.send_block(header, &Chunk::concat(&std::mem::take(&mut gathered)))?;
            }
        }
        if gathered.is_empty() { Ok(()) } else { answer.connection.send_block(header, &Chunk::concat(&gathered)) }
    })?;
    answer.connection.end_blocks()?;
    // The rows have been counted as they were read here.
    let of_server = Progress::new();
    let mut rest = Answer::new(answer.connection, &of_server);
    while rest.next_block()?.is_some() {}
    answer.notices.append(&mut rest.notices);
    context.progress.add_written(of_server.written());
    Ok(())
}

/// The columns of `header` with their defaults, and then any others that those defaults may name.
fn structure(header: &Header, table: &[ColumnDescription]) -> String {
    let default_of =
        |name: &str| table.iter().find(|column| column.name == name)?.default.as_ref().map(|default| &default.1);
    let mut columns = Vec::from_iter(header.iter().map(|field| (&field.name, field.data_type.to_string())));
    while let Some(named) = table.iter().find(|other| {
        columns.iter().all(|(name, _)| **name != other.name)
            && columns.iter().any(|(name, _)| default_of(name).is_some_and(|default| default.contains(&other.name)))
    }) {
        columns.push((&named.name, named.data_type.clone()));
    }
    let declare = |(name, data_type): (&String, String)| {
        let default = default_of(name).map_or_else(String::new, |default| format!(" DEFAULT {default}"));
        format!("{} {data_type}{default}", syntax::backquote(name))
    };
    Vec::from_iter(columns.into_iter().map(declare)).join(", ")
}
