//! Merging in the background, on one thread that lives while there is something to merge.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use base::{Code, Result};
use mergetree::{Directory, Goal, Mutation, Schema, Work, merge_parts};
use parking_lot::Mutex;

use super::{Key, TableId};

/// What an INSERT has left to do for one table.
pub struct Job {
    pub key: Key,
    pub table: TableId,
    pub directory: Arc<Directory>,
    pub schema: Arc<Schema>,
    /// Removes the rows that have outlived their TTL.
    pub expiry: Option<Mutation>,
    pub work: Work,
    /// Whether the table has so many parts that the session must wait.
    pub is_urgent: bool,
}

#[derive(Default)]
pub struct Merges {
    /// What SYSTEM STOP MERGES and START MERGES have said of a table, or under `None` of all others.
    stopped: Mutex<HashMap<Option<TableId>, bool>>,
    planned: Mutex<Vec<Job>>,
    /// `None` while no thread takes jobs from it.
    queue: Arc<Mutex<Option<VecDeque<Job>>>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Merges {
    pub fn set_stopped(&self, table: Option<TableId>, is_stopped: bool) {
        self.wait();
        let mut stopped = self.stopped.lock();
        stopped.retain(|_, _| table.is_some());
        stopped.insert(table, is_stopped);
    }

    pub fn is_stopped(&self, table: TableId) -> bool {
        let stopped = self.stopped.lock();
        stopped.get(&Some(table)).or(stopped.get(&None)) == Some(&true)
    }

    /// The job starts once the statement has ended, since its snapshot would keep the old parts on disk.
    pub fn plan(&self, job: Job) {
        self.planned.lock().push(job);
    }

    pub fn start_planned(&self) {
        for job in std::mem::take(&mut *self.planned.lock()) {
            let (is_urgent, mut queue) = (job.is_urgent, self.queue.lock());
            if let Some(waiting) = &mut *queue {
                waiting.retain(|earlier| earlier.table != job.table);
                waiting.push_back(job);
            } else {
                *queue = Some([job].into());
                let queue = self.queue.clone();
                *self.thread.lock() = Some(thread::spawn(move || take_jobs(&queue)));
            }
            drop(queue);
            if is_urgent {
                self.wait();
            }
        }
    }

    /// Returns once all jobs that were started are done.
    pub fn wait(&self) {
        if let Some(Err(panic)) = self.thread.lock().take().map(JoinHandle::join) {
            std::panic::resume_unwind(panic);
        }
    }
}

/// A command that has ended leaves a bounded number of parts.
impl Drop for Merges {
    fn drop(&mut self) {
        self.wait();
    }
}

fn take_jobs(queue: &Mutex<Option<VecDeque<Job>>>) {
    let next = || {
        let mut queue = queue.lock();
        queue.take_if(|waiting| waiting.is_empty());
        queue.as_mut()?.pop_front()
    };
    while let Some(job) = next() {
        // The INSERT stands, so this is no failure of any statement.
        if let Err(error) = job.run()
            && ![Code::SerializationError, Code::QueryWasCancelled].contains(&error.code())
        {
            let warning = format!("the parts of `{}` were left unmerged: {}", job.key, error.message());
            let _ = writeln!(io::stderr(), "warning: {}", warning.replace(char::is_control, " "));
        }
    }
}

impl Job {
    fn run(&self) -> Result<()> {
        if let Some(expiry) = &self.expiry {
            expiry.apply(&self.directory, self.table.number, &self.work, &|_| Ok(()), &|_| Ok(()))?;
        }
        merge_parts(&self.directory, self.table.number, &self.schema, &Goal::FewParts, &self.work)
    }
}
