//! Threads that wait for the network. A blocking call cannot be interrupted, so a statement makes none itself: it waits for
//! the outcome, and can leave at any time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use base::watch::{self, Watch};
use base::{Access, Result};
use parking_lot::{Condvar, Mutex};

/// The most requests that the process has under way.
pub(super) const MAX_THREADS: usize = 128;
/// The most that one statement opens or lists at once.
const MAX_AT_ONCE: usize = 48;
const IDLE_TIME: Duration = Duration::from_secs(10);
const CANCELLATION_CHECK: Duration = Duration::from_millis(20);

static POOL: Mutex<Pool> = Mutex::new(Pool { jobs: VecDeque::new(), threads: 0, idle: 0 });
static HAS_JOB: Condvar = Condvar::new();

struct Pool {
    jobs: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
    idle: usize,
}

fn work() {
    let mut pool = POOL.lock();
    loop {
        while let Some(job) = pool.jobs.pop_front() {
            parking_lot::MutexGuard::unlocked(&mut pool, job);
        }
        pool.idle += 1;
        let has_timed_out = HAS_JOB.wait_for(&mut pool, IDLE_TIME).timed_out();
        pool.idle -= 1;
        if has_timed_out && pool.jobs.is_empty() {
            pool.threads -= 1;
            return;
        }
    }
}

/// The outcome of a job. One that nobody holds any more by the time of its turn is not run.
pub(super) struct Pending<T> {
    state: Mutex<(Option<Result<T>>, Vec<Waker>)>,
    has_ended: Condvar,
}

impl<T: Send + 'static> Pending<T> {
    pub fn ready(value: T) -> Arc<Self> {
        Arc::new(Self { state: Mutex::new((Some(Ok(value)), Vec::new())), has_ended: Condvar::new() })
    }

    /// The job works for the statement of this thread. It must not wait for another job.
    pub fn start(job: impl FnOnce() -> Result<T> + Send + 'static) -> Arc<Self> {
        let pending = Arc::new(Self { state: Mutex::default(), has_ended: Condvar::new() });
        let wanted = Arc::downgrade(&pending);
        let job = for_statement(job);
        let mut pool = POOL.lock();
        pool.jobs.push_back(Box::new(move || {
            let Some(pending) = wanted.upgrade() else { return };
            let (_, wakers) = {
                let outcome = job();
                std::mem::replace(&mut *pending.state.lock(), (Some(outcome), Vec::new()))
            };
            pending.has_ended.notify_all();
            wakers.into_iter().for_each(Waker::wake);
        }));
        if pool.jobs.len() > pool.idle && pool.threads < MAX_THREADS {
            pool.threads += 1;
            std::thread::spawn(work);
        }
        HAS_JOB.notify_one();
        pending
    }

    /// If it has not ended, `waker` is woken when it has.
    pub fn is_ready(&self, waker: &Waker) -> bool {
        let (outcome, wakers) = &mut *self.state.lock();
        if outcome.is_none() && !wakers.iter().any(|known| known.will_wake(waker)) {
            wakers.push(waker.clone());
        }
        outcome.is_some()
    }

    pub fn has_ended(&self) -> bool {
        self.state.lock().0.is_some()
    }

    pub fn wait(&self) -> Result<T>
    where
        T: Clone,
    {
        self.wait_for(|outcome| outcome.clone())
    }

    fn wait_for(&self, get: impl Fn(&mut Option<Result<T>>) -> Option<Result<T>>) -> Result<T> {
        let mut state = self.state.lock();
        loop {
            if let Some(outcome) = get(&mut state.0) {
                return outcome;
            }
            watch::check_time()?;
            self.has_ended.wait_for(&mut state, CANCELLATION_CHECK);
        }
    }
}

pub(super) fn wait_for<T: Send + 'static>(job: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    Pending::start(job).wait_for(Option::take)
}

pub(super) fn sleep(time: Duration) -> Result<()> {
    for _ in 0..time.as_millis().div_ceil(CANCELLATION_CHECK.as_millis()) {
        watch::check_time()?;
        std::thread::sleep(CANCELLATION_CHECK);
    }
    Ok(())
}

/// Lets another thread run `job` with the rights, the memory account and the deadline of this one.
fn for_statement<T>(job: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let (watch, access) = (Watch::current(), Access::current());
    move || {
        let _installed = (watch.map(Watch::install), access.install());
        job()
    }
}

/// Maps items by a function that mostly waits, and so on many more threads than there are cores. It keeps the order.
pub fn map_while_waiting<T: Send, U: Send>(items: Vec<T>, map: impl Fn(T) -> U + Sync) -> Vec<U> {
    if items.len() <= 1 {
        return items.into_iter().map(map).collect();
    }
    let threads = items.len().min(MAX_AT_ONCE);
    let items = Mutex::new(items.into_iter().enumerate());
    let next = || items.lock().next();
    let take_some = || Vec::from_iter(std::iter::from_fn(next).map(|(position, item)| (position, map(item))));
    let mut mapped: Vec<_> = std::thread::scope(|scope| {
        let running = Vec::from_iter((0..threads).map(|_| scope.spawn(for_statement(take_some))));
        running
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    mapped.sort_by_key(|(position, _)| *position);
    mapped.into_iter().map(|(_, value)| value).collect()
}
