//! Building a graph, from its sources down.

use std::mem;

use column::Header;

use crate::port::NodeId;
use crate::processors::{
    AccumulateAdapter, Concat, DelayedPorts, ExpandAdapter, NullSource, Resize, RestoreOrder, SinkAdapter,
    SourceAdapter, TransformAdapter,
};
use crate::{Accumulate, Expand, Pipeline, Processor, Sink, Source, Transform};

/// A graph under construction, with one or more open lanes that all carry chunks of one [`Header`].
///
/// A method that takes a `header` is told what its new processors give. One that takes `make` calls it once for each
/// lane, with the lane's index.
#[must_use]
pub struct Pipe {
    /// Producers come before their consumers.
    pub(crate) nodes: Vec<PipeNode>,
    /// Children come before their parents.
    pub(crate) steps: Vec<Step>,
    pub(crate) open: Vec<Lane>,
    header: Header,
    is_ordered: bool,
}

/// A processor and its place in a pipe.
pub(crate) struct PipeNode {
    pub processor: Box<dyn Processor>,
    pub inputs: Vec<Lane>,
    pub outputs: usize,
    pub header: Header,
    pub step: Option<usize>,
    /// See [`Pipe::reading`].
    pub table: String,
}

/// One output of one processor.
#[derive(Clone, Copy)]
pub(crate) struct Lane {
    pub node: NodeId,
    pub output: usize,
}

/// A step of the plan, remembered for `EXPLAIN PIPELINE`.
#[derive(Clone)]
pub(crate) struct Step {
    pub name: String,
    pub parent: Option<usize>,
}

impl Pipe {
    /// A lane for each source, or one empty lane if there are none. Several sources count as unordered.
    pub fn from_sources(header: Header, sources: Vec<Box<dyn Source>>) -> Self {
        let mut pipe = Self::without_lanes(header);
        pipe.is_ordered = sources.len() <= 1;
        if sources.is_empty() {
            pipe.push(Box::new(NullSource), Vec::new(), 1);
        }
        for source in sources {
            pipe.push(SourceAdapter::boxed(source), Vec::new(), 1);
        }
        pipe
    }

    /// The lanes of all `pipes`, side by side, under the header of the first.
    ///
    /// # Panics
    /// If there are no pipes.
    pub fn unite(pipes: Vec<Pipe>) -> Self {
        let mut pipes = pipes.into_iter();
        let mut united = pipes.next().expect("a pipe to unite");
        for pipe in pipes {
            let lanes = united.absorb(pipe);
            united.open.extend(lanes);
            united.is_ordered = false;
        }
        united
    }

    /// One lane with the rows of each pipe in turn. A pipe does not start until the one before it has finished.
    ///
    /// # Panics
    /// If there are no pipes.
    pub fn concat(pipes: Vec<Pipe>) -> Self {
        Self::unite(pipes.into_iter().map(Pipe::into_single_lane).collect())
            .merge_lanes(Box::new(Concat::default()))
            .ordered(true)
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn lanes(&self) -> usize {
        self.open.len()
    }

    /// Whether the lanes' sequence numbers carry an order that is worth restoring. A method that does not say what it
    /// does to this leaves it alone.
    pub fn is_ordered(&self) -> bool {
        self.is_ordered
    }

    /// Declares whether it [is ordered](Self::is_ordered).
    pub fn ordered(self, is_ordered: bool) -> Self {
        Self { is_ordered, ..self }
    }

    /// Gives the columns other names. Their types must stay.
    pub fn with_header(self, header: Header) -> Self {
        Self { header, ..self }
    }

    /// Names the table or file that its sources read, for diagrams.
    pub fn reading(mut self, table: &str) -> Self {
        let sources = self.nodes.iter_mut().filter(|node| node.inputs.is_empty() && node.table.is_empty());
        sources.for_each(|source| source.table = table.into());
        self
    }

    /// Closes a step of the plan. It owns every processor that no step owns yet, also those of pipes that were joined
    /// to this one, and the steps closed last in each of them become its children.
    pub fn end_step(mut self, name: impl Into<String>) -> Self {
        let step = self.steps.len();
        let nodes = self.nodes.iter_mut().map(|node| &mut node.step);
        for owner in nodes.chain(self.steps.iter_mut().map(|child| &mut child.parent)) {
            owner.get_or_insert(step);
        }
        self.steps.push(Step { name: name.into(), parent: None });
        self
    }

    pub fn add_transform(self, header: Header, mut make: impl FnMut(usize) -> Box<dyn Transform>) -> Self {
        self.add_per_lane(header, |lane| TransformAdapter::boxed(make(lane)))
    }

    pub fn add_expand(self, header: Header, mut make: impl FnMut(usize) -> Box<dyn Expand>) -> Self {
        self.add_per_lane(header, |lane| ExpandAdapter::boxed(make(lane)))
    }

    pub fn add_accumulate(self, header: Header, mut make: impl FnMut(usize) -> Box<dyn Accumulate>) -> Self {
        self.add_per_lane(header, |lane| AccumulateAdapter::boxed(make(lane)))
    }

    /// Continues each lane with a source that starts once the lane has finished; the lane's own chunks are dropped.
    /// After a [`resize`](Self::resize), that is once *all* lanes have finished: the second phase of an aggregation.
    pub fn add_gated_sources(self, header: Header, mut make: impl FnMut(usize) -> Box<dyn Source>) -> Self {
        self.add_per_lane(header, |lane| SourceAdapter::boxed(make(lane)))
    }

    /// Like [`add_expand`](Self::add_expand), but nothing is asked of this pipe until all of `gate` has finished: the
    /// probe of a join, which waits for its hash table. The chunks of `gate` are dropped.
    pub fn add_gated_expand(
        mut self,
        gate: Pipe,
        header: Header,
        mut make: impl FnMut(usize) -> Box<dyn Expand>,
    ) -> Self {
        let gates = self.absorb(gate.resize(self.lanes()));
        self.header = header;
        for (index, (lane, gate)) in mem::take(&mut self.open).into_iter().zip(gates).enumerate() {
            self.push(ExpandAdapter::boxed(make(index)), vec![lane, gate], 1);
        }
        self
    }

    /// Keeps all of this pipe from starting until `other` has finished. The chunks of `other` are dropped.
    pub fn after(mut self, other: Pipe) -> Self {
        let header = self.header.clone();
        let lanes = self.lanes();
        let gates = self.absorb(other);
        self.open.extend(gates);
        self.add_processor(header, lanes, Box::new(DelayedPorts::default()))
    }

    /// Adds a processor with one input and one output to each lane.
    pub fn add_per_lane(mut self, header: Header, mut make: impl FnMut(usize) -> Box<dyn Processor>) -> Self {
        self.header = header;
        for (index, lane) in mem::take(&mut self.open).into_iter().enumerate() {
            self.push(make(index), vec![lane], 1);
        }
        self
    }

    /// Adds one processor that takes all lanes as its inputs and has `outputs` outputs.
    pub fn add_processor(mut self, header: Header, outputs: usize, processor: Box<dyn Processor>) -> Self {
        self.header = header;
        let inputs = mem::take(&mut self.open);
        self.push(processor, inputs, outputs);
        self
    }

    /// Distributes the chunks over `lanes` lanes, of which none finishes until all the present ones have. The order of
    /// a single lane can be restored afterwards; that of several is lost.
    pub fn resize(mut self, lanes: usize) -> Self {
        if self.lanes() == 1 && lanes <= 1 {
            return self;
        }
        self.is_ordered &= self.lanes() == 1;
        let header = self.header.clone();
        self.add_processor(header, lanes.max(1), Box::new(Resize::default()))
    }

    /// One ordered lane, with the chunks in the order of their sequence numbers.
    pub fn restore_order(self) -> Self {
        self.merge_lanes(Box::new(RestoreOrder::default())).ordered(true)
    }

    /// One lane, in order if the pipe [is ordered](Self::is_ordered).
    pub fn into_single_lane(self) -> Self {
        if self.is_ordered { self.restore_order() } else { self.resize(1) }
    }

    /// Ends the pipe in one sink, after [`into_single_lane`](Self::into_single_lane).
    pub fn add_sink(self, sink: Box<dyn Sink>) -> Pipeline {
        Pipeline::new(self.end_in(SinkAdapter::boxed(sink)))
    }

    /// Ends each lane in a sink of its own. One may finish although another lane fails later.
    pub fn add_sinks(mut self, mut make: impl FnMut(usize) -> Box<dyn Sink>) -> Pipeline {
        for (index, lane) in mem::take(&mut self.open).into_iter().enumerate() {
            self.push(SinkAdapter::boxed(make(index)), vec![lane], 0);
        }
        Pipeline::new(self)
    }

    pub(crate) fn end_in(self, sink: Box<dyn Processor>) -> Self {
        let header = self.header.clone();
        self.into_single_lane().add_processor(header, 0, sink)
    }

    fn without_lanes(header: Header) -> Self {
        Self { nodes: Vec::new(), steps: Vec::new(), open: Vec::new(), header, is_ordered: false }
    }

    fn merge_lanes(self, merger: Box<dyn Processor>) -> Self {
        let header = self.header.clone();
        if self.lanes() == 1 { self } else { self.add_processor(header, 1, merger) }
    }

    /// Adds a processor, whose outputs become open lanes.
    fn push(&mut self, processor: Box<dyn Processor>, inputs: Vec<Lane>, outputs: usize) {
        let node = self.nodes.len();
        self.open.extend((0..outputs).map(|output| Lane { node, output }));
        let header = self.header.clone();
        self.nodes.push(PipeNode { processor, inputs, outputs, header, step: None, table: String::new() });
    }

    /// Takes over the processors and steps of `other`, and returns its lanes for the caller to connect.
    fn absorb(&mut self, other: Pipe) -> Vec<Lane> {
        let first_node = self.nodes.len();
        let first_step = self.steps.len();
        let move_step = |step: Option<usize>| step.map(|step| first_step + step);
        let move_lanes =
            |lanes: Vec<Lane>| lanes.into_iter().map(|lane| Lane { node: first_node + lane.node, ..lane }).collect();
        self.steps.extend(other.steps.into_iter().map(|step| Step { parent: move_step(step.parent), ..step }));
        for node in other.nodes {
            self.nodes.push(PipeNode { inputs: move_lanes(node.inputs), step: move_step(node.step), ..node });
        }
        move_lanes(other.open)
    }
}
