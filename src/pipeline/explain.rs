//! `EXPLAIN PIPELINE`: a pipe's processors as indented text or as a Graphviz graph.

use std::collections::BTreeMap;

use column::{Field, Header};

use crate::Pipe;
use crate::port::NodeId;

/// Like processors that one step added one after another, mostly one to each lane.
struct Group<'a> {
    name: String,
    inputs: usize,
    outputs: usize,
    header: &'a Header,
    nodes: Vec<NodeId>,
}

impl Group<'_> {
    /// Such as `NumbersRange × 2 0 → 1`.
    fn label(&self) -> String {
        let mut label = self.name.clone();
        if self.nodes.len() > 1 {
            label += &format!(" × {}", self.nodes.len());
        }
        if (self.inputs, self.outputs) != (1, 1) {
            label += &format!(" {} → {}", self.inputs, self.outputs);
        }
        label
    }
}

impl Pipe {
    /// ClickHouse's layout, which reads from the result down to the sources: each `(Step)`, then its processors, then
    /// the steps that feed it.
    pub fn explain(&self, with_headers: bool) -> Vec<String> {
        let mut groups = self.groups(true);
        let mut children: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        for (index, step) in self.steps.iter().enumerate() {
            children.entry(step.parent).or_default().push(index);
        }

        let mut lines = Vec::new();
        // The root, `None`, stands for the processors that were added after the last step.
        let mut pending: Vec<(Option<usize>, usize)> = vec![(None, 0)];
        while let Some((step, depth)) = pending.pop() {
            let mut print = |depth: usize, text: String| lines.push("  ".repeat(depth) + &text);
            if let Some(step) = step {
                print(depth, format!("({})", self.steps[step].name));
            }
            let groups = groups.remove(&step).unwrap_or_default();
            for (group, depth) in groups.iter().rev().zip(depth..) {
                print(depth, group.label());
                for (index, field) in group.header.iter().enumerate().filter(|_| with_headers) {
                    print(depth, format!("{:8}{}", if index == 0 { "Header:" } else { "" }, describe(field)));
                }
            }
            let depth = depth + groups.len().max(step.is_some().into());
            pending.extend(children.get(&step).into_iter().flatten().rev().map(|&child| (Some(child), depth)));
        }
        lines
    }

    /// DOT, with a box around each step. If `compact`, like processors are drawn as one.
    pub fn explain_graph(&self, with_headers: bool, compact: bool) -> Vec<String> {
        let mut lines = ["digraph", "{", "  rankdir=\"LR\";", "  node [shape=rect];"].map(String::from).to_vec();
        let mut drawn_as = vec![0; self.nodes.len()];
        for (step, groups) in self.groups(compact) {
            if let Some(step) = step {
                lines.push(format!("  subgraph cluster_{step} {{"));
                lines.push(format!("    label={};", quote(&self.steps[step].name)));
            }
            let indent = if step.is_some() { "    " } else { "  " };
            for group in groups {
                group.nodes.iter().for_each(|&node| drawn_as[node] = group.nodes[0]);
                lines.push(format!("{indent}n{} [label={}];", group.nodes[0], quote(&group.label())));
            }
            lines.extend(step.map(|_| "  }".to_owned()));
        }

        let mut edges: BTreeMap<(NodeId, NodeId), usize> = BTreeMap::new();
        for (consumer, node) in self.nodes.iter().enumerate() {
            for input in &node.inputs {
                *edges.entry((drawn_as[input.node], drawn_as[consumer])).or_default() += 1;
            }
        }
        for ((producer, consumer), count) in edges {
            let count = (count > 1).then(|| format!("× {count}"));
            let fields = self.nodes[producer].header.iter().filter(|_| with_headers).map(describe);
            let label: Vec<String> = count.into_iter().chain(fields).collect();
            lines.push(format!("  n{producer} -> n{consumer} [label={}];", quote(&label.join("\n"))));
        }
        lines.push("}".into());
        lines
    }

    /// The processors of each step, from the sources down. Unless `compact`, each is a group of its own.
    fn groups(&self, compact: bool) -> BTreeMap<Option<usize>, Vec<Group<'_>>> {
        let mut steps: BTreeMap<_, Vec<Group>> = BTreeMap::new();
        for (id, node) in self.nodes.iter().enumerate() {
            let (name, inputs, outputs) = (node.processor.name(), node.inputs.len(), node.outputs);
            let is_beside = |group: &Group| {
                (&group.name, group.inputs, group.outputs) == (&name, inputs, outputs)
                    && node.inputs.iter().all(|input| input.node < group.nodes[0])
            };
            let groups = steps.entry(node.step).or_default();
            match groups.last_mut() {
                Some(group) if compact && is_beside(group) => group.nodes.push(id),
                _ => groups.push(Group { name, inputs, outputs, header: &node.header, nodes: vec![id] }),
            }
        }
        steps
    }
}

fn describe(field: &Field) -> String {
    format!("{} {}", field.name, field.data_type)
}

/// A DOT string that Graphviz shows as `text`. In a label it would expand both `\N` and `&amp;`.
fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '&' => quoted += "&amp;",
            '\n' => quoted += "\\n",
            _ if character.is_control() => quoted.push(char::REPLACEMENT_CHARACTER),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
