//! The state of a running graph, and the rules that turn changes of ports into tasks. It knows nothing of threads.

use std::collections::VecDeque;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use base::memory::{self, Share};
use base::{Error, Result, error, watch};

use super::doorbell::Doorbell;
use crate::pipe::Lane;
use crate::port::{Agenda, Connection, NodeId, Port};
use crate::{Figures, Output, Pipe, Ports, Processor, ProcessorProfile, ProcessorState, QueryContext, Status};

/// Tells apart the threads that work on one graph.
pub(super) type WorkerId = usize;

/// How many tasks at each end of the queue a worker looks through for one of its own.
const TASKS_IN_VIEW: usize = 8;

struct Node {
    /// Absent while a worker has it, and once it has finished.
    processor: Option<Box<dyn Processor>>,
    name: String,
    phase: Phase,
    /// Positions in the list of connections: the backward edges and the direct ones.
    inputs: Vec<usize>,
    outputs: Vec<usize>,
    /// See [`Ports::changed`].
    changed: Vec<Port>,
    /// The inputs that are to be resumed when it next needs data.
    paused: Vec<usize>,
    waker: Waker,
    step: String,
    figures: Figures,
    /// When it entered its phase.
    since: Instant,
}

impl Node {
    /// Moves to `phase` and returns the previous one. Time that was spent waiting is added to the profile.
    fn enter(&mut self, phase: Phase) -> Phase {
        if phase != self.phase {
            let now = Instant::now();
            let spent = now - mem::replace(&mut self.since, now);
            match self.phase {
                Phase::Waiting(Status::PortFull) => self.figures.output_wait += spent,
                Phase::Waiting(_) => self.figures.input_wait += spent,
                _ => {}
            }
        }
        mem::replace(&mut self.phase, phase)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// No output has been needed yet.
    Dormant,
    /// It waits for a port or, if `Async`, its waker.
    Waiting(Status),
    /// It has said `Ready` or `ExpandPipeline`, and waits for a worker.
    Queued(Status),
    /// It has been lent to a worker, and not prepared since.
    Working,
    Finished,
}

impl From<Phase> for ProcessorState {
    fn from(phase: Phase) -> Self {
        match phase {
            Phase::Dormant => Self::Dormant,
            Phase::Waiting(Status::PortFull) => Self::PortFull,
            Phase::Waiting(Status::Async) => Self::Async,
            Phase::Waiting(_) => Self::NeedData,
            Phase::Queued(_) => Self::Ready,
            Phase::Working => Self::Working,
            Phase::Finished => Self::Finished,
        }
    }
}

/// A queued node, and the worker whose last task led to that.
struct QueueEntry {
    node: NodeId,
    worker: WorkerId,
}

pub(super) struct ExecutingGraph {
    nodes: Vec<Node>,
    connections: Vec<Connection>,
    agenda: Agenda,
    queue: VecDeque<QueueEntry>,
    unfinished: usize,
    /// Finished processors. Freeing a hash table takes time, so they leave with the next task, to be dropped unlocked.
    retired: Vec<Box<dyn Processor>>,
    doorbell: Arc<Doorbell>,
}

/// A processor on loan to a worker.
pub(super) struct Task {
    node: NodeId,
    processor: Box<dyn Processor>,
    expands: bool,
    is_sink: bool,
    work: Duration,
    retired: Vec<Box<dyn Processor>>,
}

impl Task {
    /// Calls `work`, or `expand_pipeline` and returns its pipe.
    pub fn run(&mut self, context: &QueryContext) -> Result<Option<Pipe>> {
        watch::check_time()?;
        let mut started = Instant::now();
        let expansion = catch_panic(|| {
            // Dropping other processors is not this one's work, so the clock starts again.
            if !mem::take(&mut self.retired).is_empty() {
                started = Instant::now();
            }
            if self.expands {
                return self.processor.expand_pipeline().map(Some);
            }
            self.processor.work()?;
            if !context.on_read(self.processor.take_progress())? {
                self.processor.stop_reading();
            }
            // The error should name what holds the memory, and not what happened to run next.
            // At twice the budget, though, any processor fails the query.
            let is_to_blame = self.processor.holds_rows() || Share::WHOLE.is_exceeded_by(memory::used() / 2);
            if is_to_blame && !self.is_sink {
                memory::check()?;
            }
            Ok(None)
        });
        self.work = started.elapsed();
        let expansion = expansion.map_err(|error| while_executing(error, &self.processor.name()))?;
        // An operator that saw the cancellation may have cut its output short, which must not be mistaken for a
        // complete result. A sink, though, may just have committed, and then it is too late to fail.
        if !self.is_sink {
            watch::check_time()?;
        }
        Ok(expansion)
    }
}

impl ExecutingGraph {
    pub fn new(doorbell: Arc<Doorbell>) -> Self {
        Self {
            nodes: Vec::new(),
            connections: Vec::new(),
            agenda: Agenda::default(),
            queue: VecDeque::new(),
            unfinished: 0,
            retired: Vec::new(),
            doorbell,
        }
    }

    /// Adds the processors of `pipe`, and returns the connections of its open lanes. Demand starts at the sinks, so
    /// only they go on the agenda.
    pub fn add(&mut self, pipe: Pipe) -> Vec<usize> {
        let first = self.nodes.len();
        let connection_of = |nodes: &[Node], lane: &Lane| nodes[first + lane.node].outputs[lane.output];
        for (id, node) in (first..).zip(pipe.nodes) {
            let outputs = (self.connections.len()..).take(node.outputs).collect();
            self.connections.extend((0..node.outputs).map(|output| Connection::new(id, output)));
            let inputs = node.inputs.iter().map(|lane| connection_of(&self.nodes, lane)).collect();
            self.nodes.push(Node {
                name: node.processor.name(),
                processor: Some(node.processor),
                phase: Phase::Dormant,
                inputs: Vec::new(),
                outputs,
                changed: (0..node.outputs).map(Port::Output).collect(),
                paused: Vec::new(),
                waker: self.doorbell.waker(id),
                step: node.step.map(|step| pipe.steps[step].name.clone()).unwrap_or_default(),
                figures: Figures::default(),
                since: Instant::now(),
            });
            self.connect(inputs, id);
            self.unfinished += 1;
            if node.outputs == 0 {
                self.agenda.nodes.get_mut().push_back((id, None));
            }
        }
        pipe.open.iter().map(|lane| connection_of(&self.nodes, lane)).collect()
    }

    fn connect(&mut self, connections: Vec<usize>, consumer: NodeId) {
        let Node { inputs, changed, .. } = &mut self.nodes[consumer];
        for connection in connections {
            self.connections[connection].consumer = consumer;
            self.connections[connection].input = inputs.len();
            changed.push(Port::Input(inputs.len()));
            inputs.push(connection);
        }
    }

    /// Lends out a task. It prefers one that `worker` itself made ready, since its data is likely in that core's cache.
    pub fn take_task(&mut self, worker: WorkerId) -> Option<Task> {
        // What it has just made ready is at one end of the queue or the other.
        let count = self.queue.len();
        let mut in_view = (0..count.min(TASKS_IN_VIEW)).chain(count.saturating_sub(TASKS_IN_VIEW)..count);
        let position = in_view.find(|&position| self.queue[position].worker == worker).unwrap_or(0);
        let id = self.queue.remove(position)?.node;
        let node = &mut self.nodes[id];
        let phase = mem::replace(&mut node.phase, Phase::Working);
        Some(Task {
            node: id,
            processor: node.processor.take().expect("a queued node has its processor"),
            expands: phase == Phase::Queued(Status::ExpandPipeline),
            is_sink: node.outputs.is_empty(),
            work: Duration::ZERO,
            retired: mem::take(&mut self.retired),
        })
    }

    /// Takes a processor back with the result of [`Task::run`], and puts it on the agenda.
    pub fn return_task(&mut self, mut task: Task, result: Result<Option<Pipe>>) -> Result<()> {
        self.retired.append(&mut task.retired);
        let node = &mut self.nodes[task.node];
        node.figures.work += task.work;
        if node.phase == Phase::Finished {
            // Its outputs were closed while it worked ahead, so not even its error counts: a sink may have committed.
            self.retired.push(task.processor);
            return Ok(());
        }
        node.processor = Some(task.processor);
        if let Some(pipe) = result? {
            let lanes = self.add(pipe);
            self.connect(lanes, task.node);
        }
        self.agenda.nodes.get_mut().push_front((task.node, None));
        Ok(())
    }

    /// Prepares the nodes on the agenda and those that were woken, then their neighbours over the edges that this
    /// changed, and so on until nothing changes.
    pub fn update(&mut self, worker: WorkerId) -> Result<()> {
        self.agenda.nodes.get_mut().extend(self.doorbell.take_woken().into_iter().map(|node| (node, None)));
        let mut has_kept_one = false;
        while let Some((node, port)) = self.agenda.nodes.get_mut().pop_front() {
            if !self.prepare(node, port)? {
                continue;
            }
            // The first to be ready is the one that got the worker's chunk, so it jumps the queue. A source always
            // waits its turn, or one endless lane could starve the others.
            if !has_kept_one && !self.nodes[node].inputs.is_empty() {
                has_kept_one = true;
                self.queue.push_front(QueueEntry { node, worker });
            } else {
                self.queue.push_back(QueueEntry { node, worker });
            }
        }
        Ok(())
    }

    /// Prepares one node, if it is in a state for that, and tells whether it has become a task.
    fn prepare(&mut self, id: NodeId, port: Option<Port>) -> Result<bool> {
        // A waker may outlive its node, and even the graph's last `clear`.
        let Some(Node { processor, name, phase, inputs, outputs, changed, paused, waker, .. }) = self.nodes.get_mut(id)
        else {
            return Ok(false);
        };
        changed.extend(port);
        let mut ports = Ports { inputs, outputs, changed, connections: &self.connections, agenda: &self.agenda, waker };
        let is_sink = outputs.is_empty();

        let status = match (*phase, processor) {
            (Phase::Finished, _) => return Ok(false),
            _ if !is_sink && ports.outputs().all(Output::is_closed) => Status::Finished,
            (Phase::Queued(_), _) | (_, None) => return Ok(false),
            (Phase::Dormant, _) if !is_sink && !ports.outputs().any(Output::can_push) => return Ok(false),
            (_, Some(processor)) => {
                catch_panic(|| Ok(processor.prepare(&mut ports))).map_err(|error| while_executing(error, name))?
            }
        };
        paused.append(&mut self.agenda.paused.borrow_mut());
        let phase = match status {
            Status::Ready | Status::ExpandPipeline => Phase::Queued(status),
            Status::PortFull | Status::Async => Phase::Waiting(status),
            Status::NeedData => {
                paused.drain(..).for_each(|input| ports.input(input).resume());
                Phase::Waiting(status)
            }
            Status::Finished => {
                ports.close_all();
                self.retire(id);
                return Ok(false);
            }
        };
        changed.clear();
        self.nodes[id].enter(phase);
        Ok(matches!(phase, Phase::Queued(_)))
    }

    fn retire(&mut self, id: NodeId) {
        let node = &mut self.nodes[id];
        if let Phase::Queued(_) = node.enter(Phase::Finished) {
            self.queue.retain(|queued| queued.node != id);
        }
        self.retired.extend(node.processor.take());
        self.unfinished -= 1;
    }

    pub fn queued_tasks(&self) -> usize {
        self.queue.len()
    }

    pub fn is_finished(&self) -> bool {
        self.unfinished == 0
    }

    /// Given that no task is queued or running, fails unless something outside the graph can still move it.
    pub fn check_for_stall(&self) -> Result<()> {
        if self.nodes.iter().any(|node| node.phase == Phase::Waiting(Status::Async)) {
            return Ok(());
        }
        let mut report = String::from("the pipeline can make no progress");
        for (id, node) in self.nodes.iter().enumerate() {
            report += &format!("\n  #{id} {}: {:?}", node.name, node.phase);
            for connection in node.outputs.iter().map(|&output| &self.connections[output]) {
                report += &format!("\n    → #{} ({})", connection.consumer, connection.describe());
            }
        }
        Err(error!(LogicalError, "{report}"))
    }

    /// Drops every processor and chunk, and tells what each processor did.
    pub fn clear(&mut self) -> Vec<ProcessorProfile> {
        mem::replace(self, Self::new(self.doorbell.clone())).profiles()
    }

    /// What each processor has done so far.
    pub fn profiles(&self) -> Vec<ProcessorProfile> {
        let connections = &self.connections;
        let rows =
            |ports: &[usize]| ports.iter().map(|&port| connections[port].rows.get()).fold(0, u64::saturating_add);
        let profile = |node: &Node| ProcessorProfile {
            name: node.name.clone(),
            step: node.step.clone(),
            consumers: node.outputs.iter().map(|&output| connections[output].consumer).collect(),
            figures: Figures { input_rows: rows(&node.inputs), output_rows: rows(&node.outputs), ..node.figures },
            state: node.phase.into(),
        };
        self.nodes.iter().map(profile).collect()
    }
}

fn while_executing(error: Error, processor: &str) -> Error {
    error.context(format_args!("while executing {processor}"))
}

/// A processor that has panicked is never called again, so whatever state it was left in does no harm.
fn catch_panic<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(error!(LogicalError, "internal error: {}", text.unwrap_or("panic")))
    })
}
