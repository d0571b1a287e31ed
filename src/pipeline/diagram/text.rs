//! A diagram as indented text.

use std::collections::BTreeMap;

use super::Diagram;

impl Diagram {
    /// ClickHouse's layout, which reads from the result down to the sources: each `(Step)`, then its processors, then
    /// the steps that feed it.
    pub fn text(&self, with_headers: bool) -> Vec<String> {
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
                match self.notes(group).join(", ") {
                    notes if notes.is_empty() => print(depth, self.label(group)),
                    notes => print(depth, format!("{}: {notes}", self.label(group))),
                }
                for (index, field) in self.fields(group).enumerate().filter(|_| with_headers) {
                    print(depth, format!("{:8}{field}", if index == 0 { "Header:" } else { "" }));
                }
            }
            let depth = depth + groups.len().max(step.is_some().into());
            pending.extend(children.get(&step).into_iter().flatten().rev().map(|&child| (Some(child), depth)));
        }
        lines
    }
}
