//! The small INSERTs of a server's clients, which [share](engine::InsertBatches) parts and commits.

use base::{Code, Result};
use catalog::{Reads, Stored};
use column::Chunk;
use engine::{Batch, Terms, Turn};
use pipeline::Pipe;

use super::Writes;
use crate::execution::Execution;
use crate::output::Rows;

/// An INSERT with more data than this is worth a part of its own.
const MAX_DATA_BYTES: u64 = 1 << 20;

/// Must be asked once the data has been opened.
pub fn suits(execution: &Execution, table: &Stored) -> bool {
    let request = &execution.session.request;
    let inline = execution.running.text.data.map(|data| data.bytes.len() as u64);
    let size = inline.or_else(|| request.upload.as_ref()?.size());
    request.protocol.is_some()
        && size.is_some_and(|bytes| bytes <= MAX_DATA_BYTES)
        && table.definition.has_parts()
        && !table.key.is_temporary()
        && !reads_tables(execution)
        // The leader could not commit while this thread has the lock.
        && !execution.session.engine.catalog.directory.holds_write_lock()
}

/// Commits `rows`, which have the stored columns of the table. Each statement parses its own, and so has its own errors.
pub fn insert(execution: &Execution, table: &Stored, rows: Pipe) -> Result<()> {
    let own = Rows::from(rows).into_chunks(&execution.context)?;
    let terms = Terms {
        definition: table.entry.definition.clone(),
        column_ids: table.entry.column_ids.clone(),
        settings: execution.settings.clone(),
        access: execution.context.access.clone(),
    };
    match execution.session.engine.inserts.join(table.entry.id, &terms, &own) {
        Turn::Written(outcome) => outcome,
        Turn::Lead(batch) if let Some(outcome) = lead(execution, table, &own, &batch) => {
            // After a conflict nothing is written, and the others may well succeed alone.
            if !outcome.as_ref().is_err_and(|error| error.code() == Code::SerializationError) {
                batch.settle(&outcome);
            }
            outcome
        }
        turn => {
            drop(turn);
            stage(execution, table, &own)?.commit()
        }
    }
}

/// `None` if the rows cannot go together: one of them may break a constraint, or a view may join them with a table that
/// each statement would have changed for the next.
fn lead(execution: &Execution, table: &Stored, own: &[Chunk], batch: &Batch) -> Option<Result<()>> {
    let all = Vec::from_iter(own.iter().chain(batch.rows_of_others()).cloned());
    match stage(execution, table, &all) {
        staged if all.len() == own.len() => Some(staged.and_then(Writes::commit)),
        Ok(writes) if !reads_tables(execution) => Some(writes.commit()),
        _ => None,
    }
}

fn stage<'a>(execution: &Execution<'a>, table: &Stored, chunks: &[Chunk]) -> Result<Writes<'a>> {
    let mut writes = Writes::new(execution, table.key.scope());
    if !chunks.is_empty() {
        writes.add_completed(
            table,
            Rows::of_chunk(table.definition.stored_fields().into(), Chunk::concat(chunks))?.pipe,
        )?;
    }
    Ok(writes)
}

fn reads_tables(execution: &Execution) -> bool {
    execution.transaction.reads.is_some_and(Reads::has_rows)
}
