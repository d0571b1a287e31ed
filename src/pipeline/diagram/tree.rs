//! A diagram that is short enough for one screen: a line for each group of processors, with its figures in columns.
//!
//! ```text
//! ○ File × 2: flights.csv       Rows flow from the top down. A circle that is empty is a source.
//! │ ○ File: airlines.csv        The further inputs of a processor are branches to its right.
//! │ ● FillingRightJoinSide
//! ●─╯ Joining × 2
//! ● Aggregating × 2
//! ```

use base::readable::{digits, harmless, shortened};
use unicode_width::UnicodeWidthStr;

use super::{BOTTLENECK, Diagram, Flow, time};
use crate::Figures;
use crate::port::NodeId;

const TITLES: [&str; 5] = ["processor", "rows in", "rows out", "work", "wait"];
/// The time spent waiting is left out on a narrower screen.
const MIN_WIDTH_FOR_WAIT: usize = 100;
const GAP: usize = 2;

/// What is still to be drawn, each at its depth.
enum Pending {
    /// A group and all above it.
    Branch(usize, usize),
    Group(usize, usize),
    /// The end of a branch that is not the last of its consumer.
    Junction(usize),
}

impl Diagram {
    /// The lines of a [measured](Diagram::measured) diagram, with names cut so that they fit into `width` cells. Each ends
    /// in the state of its processors if the run `is_live`, and otherwise the bottleneck is marked.
    pub fn tree(&self, is_live: bool, width: usize) -> Vec<String> {
        let flow = self.flow();
        let mut rows = vec![(TITLES.map(String::from), if is_live { "state" } else { "" })];
        for (margin, group) in margins(&flow) {
            rows.push(match group.map(|group| &flow.groups[group]) {
                Some(group) => (self.cells(margin, group), self.remark(group, is_live)),
                None => (std::array::from_fn(|column| if column == 0 { margin.clone() } else { String::new() }), ""),
            });
        }

        let shown = if width < MIN_WIDTH_FOR_WAIT { TITLES.len() - 1 } else { TITLES.len() };
        let widest = |column: usize| rows.iter().map(|(cells, _)| cells[column].width()).max().unwrap_or(0);
        let figures = Vec::from_iter((1..shown).map(|column| GAP + widest(column)));
        let names =
            widest(0).min(width.saturating_sub(figures.iter().sum::<usize>() + GAP + BOTTLENECK.width()).max(1));
        let line = |(cells, remark): &([String; 5], &str)| {
            let name = shortened(&cells[0], names);
            let padding = " ".repeat(names.saturating_sub(name.width()));
            let figures = cells[1..].iter().zip(&figures).map(|(cell, width)| format!("{cell:>width$}"));
            format!("{name}{padding}{}{:GAP$}{remark}", String::from_iter(figures), "").trim_end().to_owned()
        };
        rows.iter().map(line).collect()
    }

    fn cells(&self, margin: String, group: &[NodeId]) -> [String; 5] {
        let node = &self.nodes[group[0]];
        let mut name = margin + node.name.trim_end_matches("Transform");
        if group.len() > 1 {
            name += &format!(" × {}", group.len());
        }
        if !node.table.is_empty() {
            // The end of a path says most.
            name += &format!(": {}", harmless(node.table.trim_end_matches('/').rsplit('/').next().unwrap_or_default()));
        }
        let Figures { input_rows, output_rows, work, input_wait, output_wait } = self.total(group);
        let rows_in = if node.inputs.is_empty() { String::new() } else { digits(input_rows) };
        [name, rows_in, digits(output_rows), time(work), time(input_wait + output_wait)]
    }

    fn remark(&self, group: &[NodeId], is_live: bool) -> &'static str {
        match group.iter().filter_map(|&node| self.states.get(node)).min() {
            Some(busiest) if is_live => busiest.name(),
            _ if self.bottleneck.contains(&group[0]) => BOTTLENECK,
            _ => "",
        }
    }
}

/// For each line, the branches at its left and the group that it shows.
fn margins(flow: &Flow) -> Vec<(String, Option<usize>)> {
    let mut lines = Vec::new();
    let mut pending = Vec::from_iter(flow.ends.iter().rev().map(|&end| Pending::Branch(end, 0)));
    while let Some(next) = pending.pop() {
        match next {
            Pending::Branch(group, depth) => {
                pending.push(Pending::Group(group, depth));
                let producers = &flow.producers[group];
                for (index, &producer) in producers.iter().enumerate().rev() {
                    pending.extend((1..producers.len() - 1).contains(&index).then_some(Pending::Junction(depth)));
                    pending.push(Pending::Branch(producer, depth + usize::from(index > 0)));
                }
            }
            Pending::Group(group, depth) => {
                let mark = match flow.producers[group].len() {
                    0 => "○ ",
                    1 => "● ",
                    _ => "●─╯ ",
                };
                lines.push(("│ ".repeat(depth) + mark, Some(group)));
            }
            Pending::Junction(depth) => lines.push(("│ ".repeat(depth) + "├─╯", None)),
        }
    }
    lines
}
