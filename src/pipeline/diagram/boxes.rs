//! A diagram for a terminal. Rows flow from the top down, lanes stand side by side, and the sides of a join are
//! branches.

use base::readable::harmless;
use unicode_width::UnicodeWidthStr;

use super::canvas::Canvas;
use super::{Diagram, Flow, Group};
use crate::port::NodeId;

/// Drawing recurses, and nobody would read a picture of more groups.
const MAX_GROUPS: usize = 500;

/// From the most detailed to the narrowest: whether each lane has its own box, and the width at which names wrap.
const LAYOUTS: [(bool, usize); 5] = [(true, 40), (true, 18), (false, 40), (false, 18), (false, 10)];

/// The groups of a diagram, each of which feeds just one other.
struct Drawing<'a> {
    diagram: &'a Diagram,
    groups: &'a [Group],
    producers: &'a [Vec<usize>],
    with_headers: bool,
    shows_lanes: bool,
    line_width: usize,
}

impl Diagram {
    /// The first layout that fits into `width` cells, or else [`Diagram::text`].
    pub fn boxes(&self, with_headers: bool, width: usize) -> Vec<String> {
        let Flow { groups, producers, ends } = self.flow();
        let draw = |&(shows_lanes, line_width): &(bool, usize)| {
            let drawing = Drawing {
                diagram: self,
                groups: &groups,
                producers: &producers,
                with_headers,
                shows_lanes,
                line_width,
            };
            Canvas::beside(ends.iter().map(|&group| drawing.draw(group, 0)).collect())
        };
        match LAYOUTS.iter().filter(|_| groups.len() <= MAX_GROUPS).map(draw).find(|canvas| canvas.width <= width) {
            Some(canvas) => canvas.lines.iter().map(|line| line.trim_end().to_owned()).collect(),
            None => self.text(with_headers),
        }
    }
}

impl Drawing<'_> {
    /// A group and all above it. Boxes that follow each other in a lane are equally wide, so that arrows run straight.
    fn draw(&self, group: usize, width_below: usize) -> Canvas {
        let lane = std::iter::successors(Some(group), |&lower| self.straight_above(lower));
        let texts = lane.flat_map(|group| self.texts(group)).flatten();
        // An odd width has a middle cell for the arrow.
        let width = texts.map(|line| line.width()).fold(width_below, usize::max) | 1;
        let boxes = Canvas::beside(self.texts(group).iter().map(|text| Canvas::framed(text, width)).collect());
        match self.straight_above(group) {
            Some(producer) => self.draw(producer, width).above(boxes, true),
            None => {
                let branches = self.producers[group].iter().map(|&producer| self.draw(producer, 0));
                Canvas::beside(branches.collect()).above(boxes, false)
            }
        }
    }

    /// The group that feeds this one lane by lane, if there is one.
    fn straight_above(&self, group: usize) -> Option<usize> {
        match self.producers[group][..] {
            [only] if self.groups[only].len() == self.groups[group].len() => Some(only),
            _ => None,
        }
    }

    /// The lines in each box of a group.
    fn texts(&self, group: usize) -> Vec<Vec<String>> {
        let group = &self.groups[group];
        let text = |nodes: &[NodeId]| {
            let fields = self.diagram.fields(nodes).filter(|_| self.with_headers).map(|field| harmless(&field));
            let phrases = [self.diagram.label(nodes)].into_iter().chain(fields).chain(self.diagram.notes(nodes));
            phrases.flat_map(|phrase| wrapped(&phrase, self.line_width)).collect()
        };
        group.chunks(if self.shows_lanes { 1 } else { group.len() }).map(text).collect()
    }
}

/// Breaks a phrase between words, also those of a name such as `MergeSorting`, but never around an arrow.
fn wrapped(phrase: &str, width: usize) -> Vec<String> {
    let is_break = |&(at, character): &(usize, char)| {
        let (before, after) = phrase.split_at(at);
        character.is_ascii_uppercase() && before.ends_with(|last: char| last.is_ascii_lowercase())
            || character == ' ' && !before.ends_with(['×', '→', '◀']) && !after.starts_with(" →")
    };
    let mut lines = vec![String::new()];
    let mut start = 0;
    for end in phrase.char_indices().filter(is_break).map(|(at, _)| at).chain([phrase.len()]) {
        let word = &phrase[std::mem::replace(&mut start, end)..end];
        match lines.last_mut() {
            Some(line) if line.is_empty() || line.width() + word.width() <= width => *line += word,
            _ => lines.push(word.trim_start().into()),
        }
    }
    lines
}
