//! Any aggregate over any frames, without going through a frame's rows for each row.
//!
//! Level `k` of the tree has a state for each aligned run of 2^k rows. A frame is the union of at most two runs
//! from each level, so it takes a logarithmic number of merges, and those of one level are made for all frames
//! in one call.

use std::ops::Range;

use base::Result;
use column::Column;
use expr::aggregate::{Groups, States};
use expr::{Aggregate, Args};

/// How many frames have a state at once.
const BATCH: usize = 8192;

pub(super) fn aggregate_frames(aggregate: &Aggregate, args: &Args, frames: &[Range<u32>]) -> Result<Column> {
    // Peers, or all rows of a partition, share a frame.
    let (mut distinct, mut codes) = (Vec::new(), Vec::with_capacity(frames.len()));
    for run in frames.chunk_by(|frame, next| frame == next) {
        codes.resize(codes.len() + run.len(), distinct.len() as u32);
        distinct.push(run[0].clone());
    }
    let tiles_rows = distinct.len() < frames.len()
        && frames.iter().enumerate().all(|(row, frame)| frame.contains(&(row as u32)))
        && distinct.windows(2).all(|pair| pair[0].end == pair[1].start);
    let results = if tiles_rows {
        let mut states = new_states(aggregate, distinct.len());
        states.add(Groups::Each(&codes), args)?;
        states.finish(0..distinct.len())?
    } else {
        let levels = build(aggregate, args, distinct.iter().map(|frame| frame.len()).max().unwrap_or(0))?;
        Column::concat(
            &distinct.chunks(BATCH).map(|frames| query(aggregate, &levels, frames)).collect::<Result<Vec<_>>>()?,
        )
    };
    Ok(if distinct.len() == frames.len() { results } else { Column::dictionary(codes, results) })
}

fn new_states(aggregate: &Aggregate, count: usize) -> Box<dyn States> {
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

fn query(aggregate: &Aggregate, levels: &[Box<dyn States>], frames: &[Range<u32>]) -> Result<Column> {
    let mut results = new_states(aggregate, frames.len());
    let mut remaining = frames.to_vec();
    // Runs must be merged from left to right: those at the start going up the tree, those at the end coming down.
    let mut at_ends = Vec::new();
    for level in levels {
        let [mut at_start, mut at_end] = [(); 2].map(|()| (Vec::new(), Vec::new()));
        for (index, runs) in remaining.iter_mut().enumerate().filter(|(_, runs)| runs.start < runs.end) {
            if runs.start % 2 == 1 {
                at_start.extend([(index as u32, runs.start)]);
            }
            if runs.end % 2 == 1 {
                at_end.extend([(index as u32, runs.end - 1)]);
            }
            *runs = runs.start.div_ceil(2)..runs.end / 2;
        }
        results.merge(&at_start.0, &**level, &at_start.1)?;
        at_ends.push((level, at_end));
    }
    at_ends.iter().rev().try_for_each(|(level, (targets, sources))| results.merge(targets, &***level, sources))?;
    results.finish(0..frames.len())
}
