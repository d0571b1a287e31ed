//! The rows of Memory tables, which last as long as the session.

use std::collections::HashMap;

use base::{Result, bail};
use column::{Chunk, DataType};
use parking_lot::Mutex;

use super::{Stored, TableId};

#[derive(Default)]
pub struct MemoryTables(Mutex<HashMap<TableId, Rows>>);

struct Rows {
    /// Another process may change the definition, but cannot reach these rows.
    types: Vec<DataType>,
    chunks: Vec<Chunk>,
}

fn types_of(table: &Stored) -> Vec<DataType> {
    table.definition.stored_fields().into_iter().map(|field| field.data_type).collect()
}

impl MemoryTables {
    pub fn chunks(&self, table: &Stored) -> Result<Vec<Chunk>> {
        match self.0.lock().get(&table.id()) {
            Some(rows) if rows.types == types_of(table) => Ok(rows.chunks.clone()),
            Some(_) => bail!(Aborted, "another process changed the columns of the Memory table `{}`", table.key),
            None => Ok(Vec::new()),
        }
    }

    pub fn append(&self, table: &Stored, chunks: Vec<Chunk>) {
        let empty = || Rows { types: types_of(table), chunks: Vec::new() };
        self.0.lock().entry(table.id()).or_insert_with(empty).chunks.extend(chunks);
    }

    pub fn clear(&self, table: TableId) {
        self.0.lock().remove(&table);
    }
}
