//! Hands the tasks of a graph to threads.
//!
//! One lock covers the graph. It is held while chunks change hands, which is quick, and released for `work`, which
//! is not. Every worker goes round the same loop:
//!
//! ```text
//!  ┌─▶ take a task ─▶ call helpers for those left ─▶ unlock ─▶ work ─▶ lock ─▶ update the graph ─┐
//!  └──────┬──────────────────────────────────────────────────────────────────────────────────────┘
//!         └─ none: a helper goes back to the pool; the caller sleeps, or ends the run
//! ```
//!
//! The caller can do all the work alone and never waits for a helper to arrive. So pipelines may nest, or compete for a
//! busy pool, without deadlock.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use base::{Error, Result, error};
use parking_lot::{Mutex, MutexGuard};
use rayon::ThreadPool;

use super::doorbell::Doorbell;
use super::graph::{ExecutingGraph, WorkerId};
use crate::{Diagram, Pipe, QueryContext};

const CALLER: WorkerId = 0;

/// A signal handler can raise the cancellation flag but cannot ring, so the caller looks this often.
const LONGEST_SLEEP: Duration = Duration::from_millis(10);

/// The caller's handle on a run. Dropping it stops the run, and returns when every processor has been dropped.
pub(super) struct Scheduler(Arc<Shared>);

/// Looks at a run from another thread, without keeping it alive.
#[derive(Clone, Debug)]
pub(crate) struct Observer(Weak<Shared>);

impl Observer {
    pub fn has_ended(&self) -> bool {
        self.0.strong_count() == 0
    }

    /// The graph with its figures so far, unless the run has ended.
    pub fn diagram(&self) -> Option<Diagram> {
        let shared = self.0.upgrade()?;
        let profiles = shared.state.lock().graph.profiles();
        Some(shared.diagram.clone().filter(|_| !profiles.is_empty())?.measured(&profiles))
    }
}

struct Shared {
    /// Made only if the statement is observed.
    diagram: Option<Diagram>,
    state: Mutex<State>,
    doorbell: Arc<Doorbell>,
    context: QueryContext,
    pool: OnceLock<Option<Arc<ThreadPool>>>,
}

struct State {
    graph: ExecutingGraph,
    /// The first error. From then on the graph is frozen.
    failure: Option<Error>,
    running_tasks: usize,
    /// Helpers that were called and have not left, and those of them that are still on their way.
    helpers: usize,
    arriving_helpers: usize,
    last_worker: WorkerId,
    caller_sleeps: bool,
}

impl State {
    fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }

    fn update(&mut self, worker: WorkerId) {
        if self.failure.is_none() {
            self.failure = self.graph.update(worker).err();
        }
    }
}

impl Scheduler {
    /// `pipe` has no open lanes. Nothing runs yet.
    pub fn new(pipe: Pipe, context: &QueryContext, doorbell: Arc<Doorbell>) -> Self {
        let diagram = context.progress.is_observed().then(|| pipe.diagram());
        let mut graph = ExecutingGraph::new(doorbell.clone());
        graph.add(pipe);
        let state = Mutex::new(State {
            graph,
            failure: None,
            running_tasks: 0,
            helpers: 0,
            arriving_helpers: 0,
            last_worker: CALLER,
            caller_sleeps: false,
        });
        let shared = Arc::new(Shared { diagram, state, doorbell, context: context.clone(), pool: OnceLock::new() });
        context.progress.add_observer(Observer(Arc::downgrade(&shared)));
        Self(shared)
    }

    /// Works on the calling thread until the run ends or `has_result` holds. Whoever makes it true must ring the
    /// doorbell.
    pub fn run_until(&self, has_result: &dyn Fn() -> bool) -> Result<()> {
        let shared = &self.0;
        let _attached = shared.context.attach();
        let mut slot = shared.context.cpu.occupy();
        let mut state = shared.state.lock();
        loop {
            state.update(CALLER);
            if has_result() {
                return Ok(());
            }
            if shared.run_task(&mut state, CALLER) {
                continue;
            }
            if state.running_tasks == 0 {
                if state.failure.is_some() || state.graph.is_finished() {
                    shared.context.progress.add_run(state.graph.clear());
                    return state.failure.clone().map_or(Ok(()), Err);
                }
                if let Err(error) = shared.context.check().and_then(|()| state.graph.check_for_stall()) {
                    state.fail(error);
                    continue;
                }
            }
            drop(slot);
            shared.sleep(&mut state);
            slot = shared.context.cpu.occupy();
        }
    }

    /// Lets helpers carry on while the caller is away.
    pub fn run_in_background(&self) {
        let mut state = self.0.state.lock();
        state.update(CALLER);
        self.0.call_helpers(&mut state);
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.fail(error!(QueryWasCancelled, "the result is no longer wanted"));
        while state.running_tasks > 0 {
            self.0.sleep(&mut state);
        }
        self.0.context.progress.add_run(state.graph.clear());
    }
}

impl Shared {
    /// Runs one task, if there is one that may run.
    fn run_task(self: &Arc<Self>, state: &mut MutexGuard<State>, worker: WorkerId) -> bool {
        if state.failure.is_some() {
            return false;
        }
        let Some(mut task) = state.graph.take_task(worker) else { return false };
        self.call_helpers(state);

        state.running_tasks += 1;
        let result = MutexGuard::unlocked(state, || task.run(&self.context));
        state.running_tasks -= 1;

        if let Err(error) = state.graph.return_task(task, result) {
            state.fail(error);
        }
        true
    }

    /// Finds a thread for each queued task, as far as the statement's share of the cores allows.
    fn call_helpers(self: &Arc<Self>, state: &mut State) {
        let mut tasks = state.graph.queued_tasks();
        if tasks > 0 && state.caller_sleeps {
            self.wake_caller(state);
            tasks -= 1;
        }
        let max_threads = self.context.limits.max_threads;
        while state.arriving_helpers < tasks && state.helpers < self.allowed_helpers() {
            let Some(pool) = self.pool.get_or_init(|| self.context.cpu.pool(max_threads)) else { return };
            state.helpers += 1;
            state.arriving_helpers += 1;
            state.last_worker += 1;
            let shared = self.clone();
            let worker = state.last_worker;
            pool.spawn(move || shared.help(worker));
        }
    }

    fn allowed_helpers(&self) -> usize {
        self.context.cpu.threads(self.context.limits.max_threads).saturating_sub(1)
    }

    fn help(self: &Arc<Self>, worker: WorkerId) {
        let _attached = self.context.attach();
        let _slot = self.context.cpu.occupy();
        let mut state = self.state.lock();
        state.arriving_helpers -= 1;
        // The share shrinks when another statement starts.
        while state.helpers <= self.allowed_helpers() && self.run_task(&mut state, worker) {
            state.update(worker);
        }
        state.helpers -= 1;
        if state.caller_sleeps && (state.running_tasks == 0 || state.graph.queued_tasks() > 0) {
            self.wake_caller(&mut state);
        }
    }

    fn sleep(&self, state: &mut MutexGuard<State>) {
        state.caller_sleeps = true;
        MutexGuard::unlocked(state, || self.doorbell.wait(LONGEST_SLEEP));
        state.caller_sleeps = false;
    }

    fn wake_caller(&self, state: &mut State) {
        state.caller_sleeps = false;
        self.doorbell.ring();
    }
}
