//! How far a running statement has come.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use base::memory::Account;
use parking_lot::Mutex;

use crate::executor::Observer;
use crate::{Diagram, ProcessorProfile};

/// A statement can run any number of pipelines, one for each round of a recursive query for example.
const MAX_RUNS: usize = 100;

/// An amount of reading. A source adds to each field, the totals too: of several lanes over one file, only one should
/// report its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadProgress {
    pub rows: u64,
    pub bytes: u64,
    /// An estimate of what `rows` will come to; 0 where it is not known.
    pub total_rows: u64,
    /// An estimate of what `bytes` will come to; 0 where it is not known.
    pub total_bytes: u64,
}

impl ReadProgress {
    /// What has been added to an `earlier` snapshot.
    pub fn since(self, earlier: Self) -> Self {
        Self {
            rows: self.rows.saturating_sub(earlier.rows),
            bytes: self.bytes.saturating_sub(earlier.bytes),
            total_rows: self.total_rows.saturating_sub(earlier.total_rows),
            total_bytes: self.total_bytes.saturating_sub(earlier.total_bytes),
        }
    }
}

/// What an INSERT has given its table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WriteProgress {
    pub rows: u64,
    pub bytes: u64,
}

/// How many rows an UPDATE or DELETE has changed. `None` if the statement asks for no change of that kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChangedRows {
    pub updated: Option<u64>,
    pub deleted: Option<u64>,
}

/// What all the pipelines of one statement have read and hold. Its clones share the figures, and any thread may poll them.
#[derive(Clone, Debug)]
pub struct Progress {
    pub(crate) started: Instant,
    pub memory: Account,
    counters: Arc<Counters>,
}

#[derive(Debug, Default)]
struct Counters {
    rows: AtomicU64,
    bytes: AtomicU64,
    total_rows: AtomicU64,
    total_bytes: AtomicU64,
    written_rows: AtomicU64,
    written_bytes: AtomicU64,
    has_sent_output: AtomicBool,
    changed_rows: Mutex<ChangedRows>,
    runs: Mutex<VecDeque<Vec<ProcessorProfile>>>,
    /// One for each pipeline that may be running, the latest last. `None` if nobody looks.
    observers: Option<Mutex<Vec<Observer>>>,
}

impl Progress {
    /// Starts the statement's clock.
    pub fn new() -> Self {
        Self::charging(Account::default())
    }

    /// Like [`new`](Self::new), with a given account.
    pub fn charging(memory: Account) -> Self {
        Self { started: Instant::now(), memory, counters: Arc::default() }
    }

    /// Like [`new`](Self::new), for a statement whose [graph](Self::running_graph) may be looked at.
    pub fn observed() -> Self {
        let counters = Counters { observers: Some(Mutex::default()), ..Counters::default() };
        Self { counters: counters.into(), ..Self::new() }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn snapshot(&self) -> ReadProgress {
        ReadProgress {
            rows: self.counters.rows.load(Relaxed),
            bytes: self.counters.bytes.load(Relaxed),
            total_rows: self.counters.total_rows.load(Relaxed),
            total_bytes: self.counters.total_bytes.load(Relaxed),
        }
    }

    pub fn add(&self, read: ReadProgress) {
        // An estimate can be huge, as for `numbers(18446744073709551615)`.
        let add = |counter: &AtomicU64, amount| counter.update(Relaxed, Relaxed, |sum| sum.saturating_add(amount));
        add(&self.counters.rows, read.rows);
        add(&self.counters.bytes, read.bytes);
        add(&self.counters.total_rows, read.total_rows);
        add(&self.counters.total_bytes, read.total_bytes);
    }

    pub fn written(&self) -> WriteProgress {
        WriteProgress {
            rows: self.counters.written_rows.load(Relaxed),
            bytes: self.counters.written_bytes.load(Relaxed),
        }
    }

    pub fn add_written(&self, written: WriteProgress) {
        self.counters.written_rows.fetch_add(written.rows, Relaxed);
        self.counters.written_bytes.fetch_add(written.bytes, Relaxed);
    }

    pub fn changed_rows(&self) -> ChangedRows {
        *self.counters.changed_rows.lock()
    }

    pub fn set_changed_rows(&self, rows: ChangedRows) {
        *self.counters.changed_rows.lock() = rows;
    }

    /// Notes that output has gone where it cannot be taken back, so that the statement cannot start again.
    pub fn note_sent_output(&self) {
        self.counters.has_sent_output.store(true, Relaxed);
    }

    pub fn has_sent_output(&self) -> bool {
        self.counters.has_sent_output.load(Relaxed)
    }

    /// Forgets what was read and written, for a statement that starts again. The clock goes on.
    pub fn restart(&self) {
        let Counters { rows, bytes, total_rows, total_bytes, written_rows, written_bytes, .. } = &*self.counters;
        [rows, bytes, total_rows, total_bytes, written_rows, written_bytes]
            .iter()
            .for_each(|counter| counter.store(0, Relaxed));
    }

    /// What the processors of the latest pipelines did, in the order in which those ended.
    pub fn runs(&self) -> Vec<Vec<ProcessorProfile>> {
        self.counters.runs.lock().clone().into()
    }

    /// The latest of the pipelines that are running, as it stands.
    pub fn running_graph(&self) -> Option<Diagram> {
        let observers = self.counters.observers.as_ref()?.lock().clone();
        observers.iter().rev().find_map(Observer::diagram)
    }

    pub(crate) fn is_observed(&self) -> bool {
        self.counters.observers.is_some()
    }

    pub(crate) fn add_observer(&self, observer: Observer) {
        if let Some(mut observers) = self.counters.observers.as_ref().map(Mutex::lock) {
            observers.retain(|earlier| !earlier.has_ended());
            observers.push(observer);
        }
    }

    pub(crate) fn add_run(&self, run: Vec<ProcessorProfile>) {
        let mut runs = self.counters.runs.lock();
        runs.extend(Some(run).filter(|run| !run.is_empty()));
        if runs.len() > MAX_RUNS {
            runs.pop_front();
        }
    }
}

impl Default for Progress {
    fn default() -> Self {
        Self::new()
    }
}
