//! BACKUP and RESTORE.
//!
//! A backup is a folder or an archive with a manifest, and a file for each part that its base does not have. Parts never
//! change, so copying those of one snapshot gives one moment, whatever others write meanwhile.

mod options;
mod reader;
mod restoring;
mod selection;
mod writing;

use base::{Code, Result};
use engine::{BackupRecord, new_query_id, unix_time};
use options::Options;
use syntax::ast;

use crate::execution::Execution;
use crate::output::Rows;
use crate::system::{Listing, row};

pub fn backup(execution: &Execution, statement: &ast::Backup) -> Result<Rows> {
    let statuses = ["CREATING_BACKUP", "BACKUP_CREATED", "BACKUP_FAILED", "BACKUP_CANCELLED"];
    recorded(execution, statement, statuses, writing::write)
}

pub fn restore(execution: &Execution, statement: &ast::Backup) -> Result<Rows> {
    let statuses = ["RESTORING", "RESTORED", "RESTORE_FAILED", "RESTORE_CANCELLED"];
    recorded(execution, statement, statuses, restoring::restore)
}

type Work = fn(&Execution, &[ast::BackupItem], &Options, &mut BackupRecord) -> Result<()>;

/// Does the work, and keeps `system.backups` up to date.
fn recorded(
    execution: &Execution,
    statement: &ast::Backup,
    [running, done, failed, cancelled]: [&'static str; 4],
    work: Work,
) -> Result<Rows> {
    let options = Options::of(execution, statement)?;
    let backups = &execution.session.engine.backups;
    let mut record = BackupRecord {
        id: options.id.clone().unwrap_or_else(new_query_id),
        query_id: execution.running.process.id.clone(),
        name: options.place.described(),
        base_name: options.base.as_ref().map(options::Place::described).unwrap_or_default(),
        status: running,
        started: unix_time(),
        ..BackupRecord::default()
    };
    backups.record(record.clone());
    let outcome = work(execution, &statement.items, &options, &mut record);
    record.ended = unix_time();
    (record.status, record.error) = match &outcome {
        Ok(()) => (done, String::new()),
        Err(error) if error.code() == Code::QueryWasCancelled => (cancelled, error.to_string()),
        Err(error) => (failed, error.to_string()),
    };
    backups.record(record.clone());
    outcome.and_then(|()| Listing("id String, status String", vec![row![record.id, done]]).into_rows())
}
