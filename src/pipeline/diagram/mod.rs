//! Pictures of a pipe, for `EXPLAIN PIPELINE`, `EXPLAIN ANALYZE` and the shell's progress: as indented [text], as
//! [DOT](dot), as [boxes], or as a [tree].

mod boxes;
mod canvas;
mod dot;
mod text;
mod tree;

use std::collections::BTreeMap;
use std::time::Duration;

use base::readable;
use column::{Field, Header};

use crate::pipe::Step;
use crate::port::NodeId;
use crate::{Figures, Pipe, ProcessorProfile, ProcessorState};

const BOTTLENECK: &str = "◀ bottleneck";

/// The shape of a pipe, which is kept after the pipe has run.
#[derive(Clone)]
pub struct Diagram {
    nodes: Vec<Node>,
    steps: Vec<Step>,
    /// One for each node once the pipe has run, and none before.
    figures: Vec<Figures>,
    states: Vec<ProcessorState>,
    /// The group of processors that together worked longest.
    bottleneck: Vec<NodeId>,
}

#[derive(Clone)]
struct Node {
    name: String,
    /// What it reads, if it is a source and that has a name.
    table: String,
    /// The producer of each input.
    inputs: Vec<NodeId>,
    outputs: usize,
    header: Header,
    step: Option<usize>,
}

/// The parallel copies of a processor that one step added, usually one for each lane.
type Group = Vec<NodeId>;

/// The groups of a diagram as trees: each is taken to feed just one other.
struct Flow {
    groups: Vec<Group>,
    /// For each group, the positions of those that feed it.
    producers: Vec<Vec<usize>>,
    /// The positions of the groups that feed none.
    ends: Vec<usize>,
}

impl Pipe {
    pub fn diagram(&self) -> Diagram {
        let nodes = self.nodes.iter().map(|node| Node {
            name: node.processor.name(),
            table: node.table.clone(),
            inputs: node.inputs.iter().map(|lane| lane.node).collect(),
            outputs: node.outputs,
            header: node.header.clone(),
            step: node.step,
        });
        let steps = self.steps.clone();
        Diagram { nodes: nodes.collect(), steps, figures: Vec::new(), states: Vec::new(), bottleneck: Vec::new() }
    }
}

impl Diagram {
    /// Adds the figures of the pipe's run.
    pub fn measured(mut self, run: &[ProcessorProfile]) -> Self {
        let own = run.iter().take(self.nodes.len());
        (self.figures, self.states) = own.map(|profile| (profile.figures, profile.state)).unzip();
        let groups = self.groups(true).into_values().flatten();
        self.bottleneck = groups.max_by_key(|group| self.total(group).work).unwrap_or_default();
        self
    }

    /// The processors of each step, from the sources down. Unless `compact`, each is a group of its own.
    fn groups(&self, compact: bool) -> BTreeMap<Option<usize>, Vec<Group>> {
        let mut steps: BTreeMap<_, Vec<Group>> = BTreeMap::new();
        for (id, node) in self.nodes.iter().enumerate() {
            let is_beside = |first: NodeId| {
                let other = &self.nodes[first];
                (&other.name, other.inputs.len(), other.outputs) == (&node.name, node.inputs.len(), node.outputs)
                    && node.inputs.iter().all(|&input| input < first)
            };
            let groups = steps.entry(node.step).or_default();
            match groups.last_mut() {
                Some(group) if compact && is_beside(group[0]) => group.push(id),
                _ => groups.push(vec![id]),
            }
        }
        steps
    }

    fn flow(&self) -> Flow {
        let mut groups = Vec::from_iter(self.groups(true).into_values().flatten());
        groups.sort();
        let mut group_of = vec![0; self.nodes.len()];
        for (index, group) in groups.iter().enumerate() {
            group.iter().for_each(|&node| group_of[node] = index);
        }
        let mut is_consumed = vec![false; groups.len()];
        let producers = Vec::from_iter(groups.iter().map(|group| {
            let inputs = group.iter().flat_map(|&node| &self.nodes[node].inputs).map(|&input| group_of[input]);
            Vec::from_iter(inputs.filter(|&producer| !std::mem::replace(&mut is_consumed[producer], true)))
        }));
        let ends = (0..groups.len()).filter(|&group| !is_consumed[group]).collect();
        Flow { groups, producers, ends }
    }

    /// Such as `NumbersRange × 2 0 → 1`.
    fn label(&self, group: &[NodeId]) -> String {
        let node = &self.nodes[group[0]];
        let mut label = node.name.clone();
        if group.len() > 1 {
            label += &format!(" × {}", group.len());
        }
        if (node.inputs.len(), node.outputs) != (1, 1) {
            label += &format!(" {} → {}", node.inputs.len(), node.outputs);
        }
        label
    }

    fn fields(&self, group: &[NodeId]) -> impl Iterator<Item = String> {
        self.nodes[group[0]].header.iter().map(|Field { name, data_type }| format!("{name} {data_type}"))
    }

    fn total(&self, group: &[NodeId]) -> Figures {
        group.iter().filter_map(|&node| self.figures.get(node)).copied().sum()
    }

    /// What the processors did in all, in short phrases. There are none before a run.
    fn notes(&self, group: &[NodeId]) -> Vec<String> {
        if self.figures.is_empty() {
            return Vec::new();
        }
        let Figures { input_rows, output_rows, work, input_wait, output_wait } = self.total(group);
        let rows = match self.nodes[group[0]].inputs.is_empty() || input_rows == output_rows {
            true => format!("{} rows", readable::digits(output_rows)),
            false => format!("{} → {} rows", readable::digits(input_rows), readable::digits(output_rows)),
        };
        let mut notes =
            Vec::from_iter(Some(readable::harmless(&self.nodes[group[0]].table)).filter(|name| !name.is_empty()));
        notes.extend([rows, format!("work {}", time(work)), format!("wait {}", time(input_wait + output_wait))]);
        notes.extend(self.bottleneck.contains(&group[0]).then(|| BOTTLENECK.into()));
        notes
    }
}

fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => format!("{:.2} ms", seconds * 1000.0),
    }
}
