//! The statements that are running, and the latest that have ended.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use base::{Cancellation, Result};
use parking_lot::{Condvar, Mutex};
use pipeline::{Progress, QueryContext};

const MAX_LOGGED: usize = 1000;
const MAX_TEXT_BYTES: usize = 100_000;
/// How often a statement that waits for another looks whether it has been cancelled itself.
const CANCELLATION_CHECK: Duration = Duration::from_millis(10);

/// One statement, as other sessions see it.
pub struct Process {
    pub id: String,
    pub text: String,
    pub database: String,
    pub user: String,
    pub progress: Progress,
    /// Stops this statement alone.
    pub cancellation: Cancellation,
}

impl Process {
    /// As much of a statement as is kept.
    pub fn text_of(statement: &[u8]) -> String {
        String::from_utf8_lossy(&statement[..statement.len().min(MAX_TEXT_BYTES)]).into_owned()
    }
}

/// A row of `system.query_log`.
#[derive(Clone)]
pub struct Finished {
    pub process: Arc<Process>,
    /// In seconds since 1970.
    pub ended: u64,
    pub duration: Duration,
    /// The rows of the result, if there was one.
    pub outcome: Result<Option<u64>>,
}

#[derive(Default)]
pub struct ProcessList {
    running: Mutex<Vec<Arc<Process>>>,
    has_ended: Condvar,
    log: Mutex<VecDeque<Finished>>,
}

impl ProcessList {
    /// Lists the statement as running, until the guard is dropped.
    pub fn enter(&self, process: Arc<Process>) -> Listed<'_> {
        self.running.lock().push(process.clone());
        Listed { list: self, process }
    }

    /// The oldest first.
    pub fn running(&self) -> Vec<Arc<Process>> {
        self.running.lock().clone()
    }

    /// `context` is that of the statement which waits.
    pub fn wait_for_end(&self, process: &Arc<Process>, context: &QueryContext) -> Result<()> {
        let mut running = self.running.lock();
        while running.iter().any(|other| Arc::ptr_eq(other, process)) {
            context.check()?;
            self.has_ended.wait_for(&mut running, CANCELLATION_CHECK);
        }
        Ok(())
    }

    pub fn log(&self, process: Arc<Process>, outcome: Result<Option<u64>>) {
        let ended = crate::unix_time();
        let mut log = self.log.lock();
        if log.len() == MAX_LOGGED {
            log.pop_front();
        }
        log.push_back(Finished { ended, duration: process.progress.elapsed(), process, outcome });
    }

    /// The oldest first.
    pub fn finished(&self) -> Vec<Finished> {
        self.log.lock().clone().into()
    }
}

#[must_use]
pub struct Listed<'a> {
    list: &'a ProcessList,
    process: Arc<Process>,
}

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.list.running.lock().retain(|other| !Arc::ptr_eq(other, &self.process));
        self.list.has_ended.notify_all();
    }
}

/// A random UUID.
pub fn new_query_id() -> String {
    let digits = format!("{:032x}", fastrand::u128(..));
    format!("{}-{}-4{}-8{}-{}", &digits[..8], &digits[8..12], &digits[13..16], &digits[17..20], &digits[20..])
}
