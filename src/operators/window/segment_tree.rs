//! Any aggregate over any frames, without going through a frame's rows for each row.
//!
//! Level `k` of the tree has a state for each aligned run of 2^k rows. A frame is the union of at most two runs
//! from each level, so it takes a logarithmic number of merges, and those of one level are made for all frames
//! in one call.

use std::ops::Range;

use base::Result;
use column::kernels::filter_slice;
use column::{Column, Mask, vectorize};
use expr::aggregate::{Groups, States};
use expr::{Aggregate, Args};

/// How many frames have a state at once.
const BATCH: usize = 2048;

/// `after` has rows that come after those of every frame.
pub(super) fn aggregate_frames(
    aggregate: &Aggregate,
    args: &Args,
    frames: &[Range<u32>],
    after: Option<&dyn States>,
) -> Result<Column> {
    let levels = build(aggregate, args, frames.iter().map(|frame| frame.len()).max().unwrap_or(0))?;
    let batch = |frames: &[Range<u32>]| {
        let mut results = query(aggregate, &levels, frames)?;
        if let Some(after) = after {
            results.merge(&Vec::from_iter(0..frames.len() as u32), after, &vec![0; frames.len()])?;
        }
        results.finish(0..frames.len())
    };
    Ok(Column::concat(&frames.chunks(BATCH).map(batch).collect::<Result<Vec<_>>>()?))
}

pub(super) fn new_states(aggregate: &Aggregate, count: usize) -> Box<dyn States> {
    let mut states = aggregate.new_states();
    states.resize(count);
    states
}

/// The levels whose runs are no longer than `widest`.
fn build(aggregate: &Aggregate, args: &Args, widest: usize) -> Result<Vec<Box<dyn States>>> {
    let positions = Vec::from_iter(0..args.rows() as u32);
    let parents = Vec::from_iter(positions.iter().map(|position| position / 2));
    let mut levels = vec![new_states(aggregate, args.rows())];
    levels[0].add(Groups::Each(&positions), args)?;
    while 1 << levels.len() <= widest {
        let count = args.rows() >> levels.len();
        let mut level = new_states(aggregate, count);
        level.merge(&parents[..2 * count], &*levels[levels.len() - 1], &positions[..2 * count])?;
        levels.push(level);
    }
    Ok(levels)
}

fn query(aggregate: &Aggregate, levels: &[Box<dyn States>], frames: &[Range<u32>]) -> Result<Box<dyn States>> {
    let (mut results, indexes) = (new_states(aggregate, frames.len()), Vec::from_iter(0..frames.len() as u32));
    let (mut starts, mut ends): (Vec<u32>, Vec<u32>) = frames.iter().map(|frame| (frame.start, frame.end)).unzip();
    // Runs must be merged from left to right: those at the start going up the tree, those at the end coming down.
    let mut at_ends = Vec::new();
    for level in levels {
        let (at_start, at_end) = vectorize!(simd => (
            Mask::from_pairs(simd, &starts, &ends, |start, end| (start < end) & (start % 2 == 1)),
            Mask::from_pairs(simd, &starts, &ends, |start, end| (start < end) & (end % 2 == 1)),
        ));
        results.merge(&filter_slice(&indexes, &at_start), &**level, &filter_slice(&starts, &at_start))?;
        let last_runs = Vec::from_iter(filter_slice(&ends, &at_end).into_iter().map(|end| end - 1));
        at_ends.push((level, filter_slice(&indexes, &at_end), last_runs));
        starts.iter_mut().for_each(|start| *start = start.div_ceil(2));
        ends.iter_mut().for_each(|end| *end /= 2);
    }
    at_ends.iter().rev().try_for_each(|(level, targets, sources)| results.merge(targets, &***level, sources))?;
    Ok(results)
}
