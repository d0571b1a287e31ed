//! Finding a dictionary among those that the engine keeps, or else loading it.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use base::Result;
use catalog::lookups::LookupTable;
use catalog::{Kind, Reads, Scope, Stored, Transaction};
use engine::{Loaded, Reader};

use crate::execution::Execution;

/// Also serves a Join table.
pub fn load_dictionary(execution: &Execution, table: &Stored) -> Result<Arc<LookupTable>> {
    execution.lookups.get_or_load(&table.key, || {
        let snapshot = execution.transaction.snapshot(Scope::Lasting)?;
        let reader = Reader {
            settings: execution.settings.clone(),
            parameters: execution.session.parameters.clone(),
            database: execution.session.database.clone(),
            access: execution.context.access.clone(),
        };
        match execution.session.engine.dictionaries.get(&table.key, snapshot).filter(|kept| kept.reader == reader) {
            Some(kept) => {
                // The statement depends on the source as much as if it had read it.
                kept.reads.iter().for_each(|(read, _)| execution.transaction.note(read.clone()));
                Ok(kept.rows.clone())
            }
            None => load_and_keep(execution, table, reader),
        }
    })
}

fn load_and_keep(execution: &Execution, table: &Stored, reader: Reader) -> Result<Arc<LookupTable>> {
    let dictionaries = &execution.session.engine.dictionaries;
    // The old rows would only be in the way of the new.
    dictionaries.forget(Some(&table.key));
    let started = SystemTime::now();
    let files_before = execution.files.opened().len();
    let unwatched_before = execution.lookups.unwatched_sources();

    let reads = Reads::default();
    let loading = Execution {
        transaction: Transaction { reads: Some(&reads), ..execution.transaction },
        // A view's source stands for the inserted rows only in its own query, and no limit may cut these short.
        inserted: None,
        context: execution.context.without_read_limits(),
        ..execution.clone()
    };
    let rows = Arc::new(LookupTable::load(&loading.compiler(), table)?);
    let reads = reads.into_noted();
    reads.iter().for_each(|read| execution.transaction.note(read.clone()));

    let is_watched = !table.key.is_temporary() && execution.lookups.unwatched_sources() == unwatched_before;
    let stamps = execution.files.opened()[files_before..].iter().map(|file| file.stamp(started)).collect();
    if is_watched && let Some(files) = stamps {
        let snapshot = execution.transaction.snapshot(Scope::Lasting)?;
        let reads = reads.iter().map(|read| (read.clone(), read.digest(snapshot))).collect();
        let expires = lifetime(table).and_then(|lifetime| Instant::now().checked_add(lifetime));
        dictionaries.keep(table.key.clone(), Loaded { rows: rows.clone(), reader, reads, files, expires });
    }
    Ok(rows)
}

/// As in ClickHouse, a LIFETIME of 0 never ends.
fn lifetime(table: &Stored) -> Option<Duration> {
    let Kind::Dictionary(dictionary) = &table.definition.kind else { return None };
    let (_, most_seconds) = dictionary.lifetime?;
    (most_seconds > 0).then(|| Duration::from_secs(most_seconds))
}
