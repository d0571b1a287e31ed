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

/// How many of the oldest chunks go, by the settings `max_rows_to_keep` and `min_rows_to_keep` or those for bytes.
fn excess(table: &Stored, unit: &str, sizes: &[usize]) -> usize {
    let limit = |end: &str| table.definition.number_setting(&format!("{end}_{unit}_to_keep")).unwrap_or(0) as usize;
    let (least, most, mut total) = (limit("min"), limit("max"), sizes.iter().sum::<usize>());
    let goes = |size: &&usize| {
        let is_over = most > 0 && total > most;
        total -= **size;
        is_over && total >= least
    };
    sizes.iter().take_while(goes).count()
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
        let mut tables = self.0.lock();
        let all = &mut tables.entry(table.id()).or_insert_with(empty).chunks;
        let older = all.len();
        all.extend(chunks);
        if table.definition.storage.settings.is_empty() {
            return;
        }
        let by_rows = excess(table, "rows", &Vec::from_iter(all.iter().map(|chunk| chunk.rows)));
        let by_bytes = excess(table, "bytes", &Vec::from_iter(all.iter().map(Chunk::byte_size)));
        all.drain(..older.min(by_rows.max(by_bytes)));
    }

    pub fn clear(&self, table: TableId) {
        self.0.lock().remove(&table);
    }
}
