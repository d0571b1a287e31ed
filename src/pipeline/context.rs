//! What a statement or a merge runs under.

use std::time::Duration;

use base::settings::OverflowMode;
use base::tag_groups::{self, TagGroups};
use base::watch::{self, Watch};
use base::{Access, Cancellation, Result, Settings, access, bail};
use column::{Locale, locale};

use crate::{CpuShare, Progress, ReadProgress};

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

/// What lives as long as one statement or merge. All of its pipelines share it, so that the limits cover them together.
///
/// It knows nothing of tables, files or sessions, and should stay that small.
#[derive(Clone, Debug, Default)]
pub struct QueryContext {
    pub limits: Limits,
    pub cancellation: Cancellation,
    /// Also holds the statement's clock and memory account.
    pub progress: Progress,
    pub locale: Locale,
    pub access: Access,
    pub cpu: CpuShare,
    pub tag_groups: TagGroups,
}

impl QueryContext {
    /// For work that must see all rows. The limits on reading do not apply, and the deadline is always an error.
    pub fn without_read_limits(&self) -> Self {
        let limits = Limits {
            max_rows_to_read: None,
            max_bytes_to_read: None,
            timeout_overflow_mode: OverflowMode::Throw,
            ..self.limits
        };
        Self { limits, ..self.clone() }
    }

    /// Fails if the statement is cancelled or out of time.
    pub fn check(&self) -> Result<()> {
        self.watch().check()
    }

    /// Makes this thread work for the statement, until the guard is dropped.
    pub fn attach(&self) -> Attached {
        ThreadContext {
            watch: Some(self.watch()),
            locale: self.locale,
            access: self.access.clone(),
            tag_groups: self.tag_groups.clone(),
        }
        .attach()
    }

    /// With `timeout_overflow_mode = 'break'`, the deadline only ends the reading, so the watch has no time limit.
    fn watch(&self) -> Watch {
        let fails_on_timeout = self.limits.timeout_overflow_mode == OverflowMode::Throw;
        Watch {
            cancellation: self.cancellation.clone(),
            started: self.progress.started,
            time_limit: self.limits.max_execution_time.filter(|_| fails_on_timeout),
            memory: self.progress.memory.clone(),
        }
    }

    /// The read-progress callback: counts what a source has read, and tells whether it may read on.
    pub(crate) fn on_read(&self, read: ReadProgress) -> Result<bool> {
        if read == ReadProgress::default() {
            return Ok(true);
        }
        self.progress.add(read);
        let may_read_more = match self.limits.read_overflow_mode {
            OverflowMode::Break => self.is_within_read_limits(),
            OverflowMode::Throw => self.check_read_limits().map(|()| true)?,
        };
        Ok(may_read_more && self.has_time_left())
    }

    fn is_within_read_limits(&self) -> bool {
        let ReadProgress { rows, bytes, .. } = self.progress.snapshot();
        self.limits.max_rows_to_read.is_none_or(|limit| rows < limit)
            && self.limits.max_bytes_to_read.is_none_or(|limit| bytes < limit)
    }

    fn has_time_left(&self) -> bool {
        self.limits.max_execution_time.is_none_or(|limit| self.progress.elapsed() <= limit)
    }

    fn check_read_limits(&self) -> Result<()> {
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

/// The part of a [`QueryContext`] that code finds through its thread: the memory account, the reasons to stop, the locale,
/// the access and the groups of tags. Whoever hands a statement's work to another thread, other than through a pipeline,
/// must hand this over.
#[derive(Clone)]
pub struct ThreadContext {
    watch: Option<Watch>,
    locale: Locale,
    access: Access,
    tag_groups: TagGroups,
}

impl ThreadContext {
    pub fn current() -> Self {
        Self {
            watch: Watch::current(),
            locale: Locale::current(),
            access: Access::current(),
            tag_groups: TagGroups::current(),
        }
    }

    /// Installs it on this thread, until the guard is dropped.
    pub fn attach(self) -> Attached {
        Attached {
            _watch: self.watch.map(Watch::install),
            _locale: self.locale.install(),
            _access: self.access.install(),
            _tag_groups: self.tag_groups.install(),
        }
    }
}

#[must_use]
pub struct Attached {
    _watch: Option<watch::Installed>,
    _locale: locale::Installed,
    _access: access::Installed,
    _tag_groups: tag_groups::Installed,
}
