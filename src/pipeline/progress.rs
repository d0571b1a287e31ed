//! Watching a running statement: how much it has read, and whether it may go on.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use base::settings::OverflowMode;
use base::watch::Watch;
use base::{Cancellation, Result, Settings, bail};
use parking_lot::Mutex;

use crate::ProcessorProfile;

/// A statement can run any number of pipelines, one for each round of a recursive query for example.
const MOST_RUNS: usize = 100;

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

/// What all the pipelines of one statement have read. Its clones share the figures, and any thread may poll them.
#[derive(Clone, Debug)]
pub struct Progress {
    started: Instant,
    counters: Arc<Counters>,
}

#[derive(Debug, Default)]
struct Counters {
    rows: AtomicU64,
    bytes: AtomicU64,
    total_rows: AtomicU64,
    total_bytes: AtomicU64,
    runs: Mutex<VecDeque<Vec<ProcessorProfile>>>,
}

impl Progress {
    /// Starts the statement's clock.
    pub fn new() -> Self {
        Self { started: Instant::now(), counters: Arc::default() }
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

    /// Forgets what was read, for a statement that starts again. The clock goes on.
    pub fn restart(&self) {
        let Counters { rows, bytes, total_rows, total_bytes, .. } = &*self.counters;
        [rows, bytes, total_rows, total_bytes].iter().for_each(|counter| counter.store(0, Relaxed));
    }

    /// What the processors of the latest pipelines did, in the order in which those ended.
    pub fn runs(&self) -> Vec<Vec<ProcessorProfile>> {
        self.counters.runs.lock().clone().into()
    }

    pub(crate) fn add_run(&self, run: Vec<ProcessorProfile>) {
        let mut runs = self.counters.runs.lock();
        runs.extend(Some(run).filter(|run| !run.is_empty()));
        if runs.len() > MOST_RUNS {
            runs.pop_front();
        }
    }
}

impl Default for Progress {
    fn default() -> Self {
        Self::new()
    }
}

/// The settings of the same names.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The calling thread counts as one.
    pub max_threads: usize,
    pub max_rows_to_read: Option<u64>,
    pub max_bytes_to_read: Option<u64>,
    pub max_execution_time: Option<Duration>,
    pub read_overflow_mode: OverflowMode,
    pub timeout_overflow_mode: OverflowMode,
}

impl Limits {
    pub fn new(settings: &Settings) -> Self {
        let unless_zero = |limit| Some(limit).filter(|&limit| limit > 0);
        Self {
            max_threads: settings.max_threads.get(),
            max_rows_to_read: unless_zero(settings.max_rows_to_read),
            max_bytes_to_read: unless_zero(settings.max_bytes_to_read),
            max_execution_time: settings.max_execution_time.0,
            read_overflow_mode: settings.read_overflow_mode,
            timeout_overflow_mode: settings.timeout_overflow_mode,
        }
    }
}

/// A thread for each core, and no other limit.
impl Default for Limits {
    fn default() -> Self {
        Self::new(&Settings::default())
    }
}

/// What a pipeline runs under. The pipelines of one statement share it, so that the limits cover them together.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    pub limits: Limits,
    pub cancellation: Cancellation,
    pub progress: Progress,
}

impl RunOptions {
    pub fn new(settings: &Settings, cancellation: Cancellation, progress: Progress) -> Self {
        Self { limits: Limits::new(settings), cancellation, progress }
    }

    /// Fails if the statement is cancelled or out of time.
    pub fn check(&self) -> Result<()> {
        self.watch().check()
    }

    /// With `timeout_overflow_mode = 'break'`, the end of the time only ends the reading.
    pub fn watch(&self) -> Watch {
        let fails_in_time = self.limits.timeout_overflow_mode == OverflowMode::Throw;
        Watch {
            cancellation: self.cancellation.clone(),
            started: self.progress.started,
            time_limit: self.limits.max_execution_time.filter(|_| fails_in_time),
        }
    }

    /// The read-progress callback: counts what a source has read, and tells whether it may read on.
    pub(crate) fn on_read(&self, read: ReadProgress) -> Result<bool> {
        if read == ReadProgress::default() {
            return Ok(true);
        }
        self.progress.add(read);
        let may_read_more = match self.limits.read_overflow_mode {
            OverflowMode::Break => self.has_amounts_left(),
            OverflowMode::Throw => self.check_amounts().map(|()| true)?,
        };
        Ok(may_read_more && self.has_time_left())
    }

    fn has_amounts_left(&self) -> bool {
        let ReadProgress { rows, bytes, .. } = self.progress.snapshot();
        self.limits.max_rows_to_read.is_none_or(|limit| rows < limit)
            && self.limits.max_bytes_to_read.is_none_or(|limit| bytes < limit)
    }

    fn has_time_left(&self) -> bool {
        self.limits.max_execution_time.is_none_or(|limit| self.progress.elapsed() <= limit)
    }

    fn check_amounts(&self) -> Result<()> {
        let ReadProgress { rows, bytes, .. } = self.progress.snapshot();
        if let Some(limit) = self.limits.max_rows_to_read.filter(|&limit| rows > limit) {
            bail!(TooManyRows, "{rows} rows were read, but max_rows_to_read is {limit}");
        }
        if let Some(limit) = self.limits.max_bytes_to_read.filter(|&limit| bytes > limit) {
            bail!(TooManyBytes, "{bytes} bytes were read, but max_bytes_to_read is {limit}");
        }
        Ok(())
    }
}
