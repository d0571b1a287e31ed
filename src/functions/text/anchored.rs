//! A quick matcher for the regular expressions that most often take strings apart: those that begin with `^` and
//! go on with literals, runs of a class, and groups. It finds groups many times faster than a general engine.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// The start and end of the whole match and of the first nine groups.
pub type Captures = [[usize; 2]; 10];

#[derive(Clone)]
pub struct Anchored(Vec<Step>);

#[derive(Clone)]
enum Step {
    Literal(Vec<u8>),
    Optional(Vec<u8>),
    /// As many characters as there are before a byte that stops the run, and whether there must be one.
    Run(Stops, bool),
    /// A group, and which of its ends is here.
    Mark(usize, usize),
    End,
}

#[derive(Clone)]
enum Stops {
    Never,
    At(u8),
    Among(Vec<bool>),
}

impl Anchored {
    pub fn new(pattern: &str) -> Option<Self> {
        let tree = regex_syntax::ParserBuilder::new().dot_matches_new_line(true).build().parse(pattern).ok()?;
        let HirKind::Concat(parts) = tree.kind() else { return None };
        let (_, rest) = parts.split_first().filter(|(first, _)| *first.kind() == HirKind::Look(Look::Start))?;
        let mut steps = Vec::new();
        rest.iter().try_for_each(|part| translate(part, &mut steps))?;
        (steps.len() < 64).then_some(Self(steps))
    }

    /// Whether `text` matches, or `None` if it would take much backtracking to tell.
    pub fn find(&self, text: &[u8], captures: &mut Captures) -> Option<bool> {
        let mut retries = 64;
        captures[0][0] = 0;
        follow(&self.0, text, 0, captures, &mut retries)
    }
}

fn translate(tree: &Hir, steps: &mut Vec<Step>) -> Option<()> {
    match tree.kind() {
        HirKind::Literal(literal) => steps.push(Step::Literal(literal.0.to_vec())),
        HirKind::Look(Look::End) => steps.push(Step::End),
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| translate(part, steps))?,
        HirKind::Capture(group) if group.index < 10 => {
            steps.push(Step::Mark(group.index as usize, 0));
            translate(&group.sub, steps)?;
            steps.push(Step::Mark(group.index as usize, 1));
        }
        HirKind::Repetition(repeat) if repeat.greedy => steps.push(match (repeat.min, repeat.max, repeat.sub.kind()) {
            (0, Some(1), HirKind::Literal(literal)) => Step::Optional(literal.0.to_vec()),
            (0 | 1, None, HirKind::Class(Class::Unicode(class))) => {
                let has = |first, last| class.iter().any(|range| range.start() <= first && last <= range.end());
                // Bytes can stand for characters if the class has all of those past ASCII, or none.
                let has_all = has('\u{80}', char::MAX);
                (has_all || class.is_ascii()).then_some(())?;
                let stops = Vec::from_iter(
                    (0..=255u8).map(|byte| if byte < 128 { !has(byte.into(), byte.into()) } else { !has_all }),
                );
                let stops = match Vec::from_iter((0..=255u8).filter(|&byte| stops[usize::from(byte)]))[..] {
                    [] => Stops::Never,
                    [byte] => Stops::At(byte),
                    _ => Stops::Among(stops),
                };
                Step::Run(stops, repeat.min == 1)
            }
            _ => return None,
        }),
        _ => return None,
    }
    Some(())
}

fn follow(mut steps: &[Step], text: &[u8], mut at: usize, captures: &mut Captures, retries: &mut u32) -> Option<bool> {
    while let Some(step) = steps.split_off_first() {
        let rest = &text[at..];
        let begins_with =
            |literal: &[u8]| literal.len() <= rest.len() && literal.iter().zip(rest).all(|(left, right)| left == right);
        match step {
            Step::Literal(literal) if begins_with(literal) => at += literal.len(),
            Step::End if rest.is_empty() => {}
            Step::Literal(_) | Step::End => return Some(false),
            Step::Mark(group, end) => captures[*group][*end] = at,
            Step::Optional(literal) if begins_with(literal) => {
                if follow(steps, text, at + literal.len(), captures, retries)? {
                    return Some(true);
                }
                *retries = retries.checked_sub(1)?;
            }
            Step::Optional(_) => {}
            Step::Run(stops, needs_one) => {
                let stop = match stops {
                    Stops::Never => None,
                    Stops::At(byte) => memchr::memchr(*byte, rest),
                    Stops::Among(stops) => rest.iter().position(|&byte| stops[usize::from(byte)]),
                };
                let longest = stop.unwrap_or(rest.len());
                for len in (usize::from(*needs_one)..=longest)
                    .rev()
                    .filter(|&len| len == longest || super::begins_character(rest[len]))
                {
                    if follow(steps, text, at + len, captures, retries)? {
                        return Some(true);
                    }
                    *retries = retries.checked_sub(1)?;
                }
                return Some(false);
            }
        }
    }
    captures[0][1] = at;
    Some(true)
}
