//! What all sessions of a process share, for as long as it lives.
//!
//! State has one of three lifetimes. The [`Engine`] has what is here. A session has its settings and temporary tables,
//! and a [`QueryContext`] what belongs to one statement or merge.

mod backups;
mod batches;
mod dictionaries;
mod merges;
mod processes;
mod refreshes;

use std::sync::Arc;
use std::time::Instant;

pub use backups::{BackupRecord, Backups, FileCount};
use base::{Access, Cancellation};
pub use batches::{Batch, InsertBatches, Terms, Turn};
use catalog::Catalog;
pub use dictionaries::{Dictionaries, Loaded, Reader};
pub use merges::{MergeJob, MergePool};
pub use mergetree::Directory;
use parking_lot::Mutex;
use pipeline::{CpuSlots, Limits, Progress, QueryContext};
pub use processes::{Finished, Process, ProcessList, new_query_id};
pub use refreshes::{RefreshAttempt, RefreshStatus, Refreshes};

/// Making one starts no thread and touches no file. Dropping it waits for the merges that are due, so that a command
/// which has ended leaves a bounded number of parts.
pub struct Engine {
    pub catalog: Arc<Catalog>,
    pub dictionaries: Dictionaries,
    pub merges: MergePool,
    pub cpu: Arc<CpuSlots>,
    pub processes: ProcessList,
    pub refreshes: Refreshes,
    pub backups: Backups,
    pub inserts: InsertBatches,
    /// What the refreshes that nobody asks for may reach. A server confines it, since its clients can define views.
    pub background_access: Mutex<Access>,
    pub started: Instant,
    /// Stops every statement and merge, for good.
    pub shutdown: Cancellation,
}

impl Engine {
    /// `warn` hears of what goes wrong in the background, where no statement can report it.
    pub fn new(directory: Directory, warn: impl Fn(&str) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self {
            catalog: Arc::new(Catalog::new(directory)),
            dictionaries: Dictionaries::default(),
            merges: MergePool::new(Box::new(warn)),
            cpu: Arc::default(),
            processes: ProcessList::default(),
            refreshes: Refreshes::default(),
            backups: Backups::default(),
            inserts: InsertBatches::default(),
            background_access: Mutex::default(),
            started: Instant::now(),
            shutdown: Cancellation::default(),
        })
    }

    /// For work that a `statement` leaves behind. It keeps the statement's locale, access and limits on threads and memory,
    /// but has an account of its own and no deadline, and outlasts the statement's cancellation.
    pub fn background_context(&self, statement: &QueryContext) -> QueryContext {
        QueryContext {
            limits: Limits { max_threads: statement.limits.max_threads, ..Limits::default() },
            cancellation: self.shutdown.child(),
            progress: Progress::charging(statement.progress.memory.sibling()),
            locale: statement.locale,
            access: statement.access.clone(),
            cpu: self.cpu.for_background(),
            tag_groups: Default::default(),
        }
    }
}

/// Seconds since 1970.
pub fn unix_time() -> u64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
