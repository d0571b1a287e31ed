//! The functions that can stand before OVER.

use std::ops::Range;

use base::{Result, bail};
use column::kernels::choose;
use column::{Chunk, Column, Mask};
use expr::{Aggregate, Args};

use super::frame::{Frame, Layout, Peers};
use super::segment_tree;

#[derive(Clone)]
pub enum WindowFunction {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    /// Into this many buckets.
    Ntile(u64),
    /// `lag` and `lead`. Takes a value, an `Int64` distance, and what to give where that leaves the frame.
    Shift {
        backwards: bool,
    },
    /// Takes the same, but counts from 1 at the start of the frame.
    NthValue,
    Aggregate(Aggregate),
}

#[derive(Clone)]
pub struct WindowCall {
    pub function: WindowFunction,
    pub arguments: Vec<usize>,
    pub frame: Frame,
}

impl WindowCall {
    pub(super) fn compute(&self, rows: &Chunk, layout: &Layout) -> Result<Column> {
        let args = Args::new(rows.select(&self.arguments), rows.rows);
        // How many rows of the partition come before the row's peers, or with `after` 1, before those that follow.
        let rows_before = |row: usize, partition: &Range<usize>, after: usize| {
            let Peers { of_row, starts } = layout.peers();
            starts[of_row[row] as usize + after] as usize - partition.start
        };
        Ok(match &self.function {
            WindowFunction::RowNumber => layout.map(|row, partition| (row - partition.start + 1) as u64).into(),
            WindowFunction::Rank => layout.map(|row, partition| rows_before(row, partition, 0) as u64 + 1).into(),
            WindowFunction::DenseRank => {
                let runs = &layout.peers().of_row;
                layout.map(|row, partition| u64::from(runs[row] - runs[partition.start]) + 1).into()
            }
            WindowFunction::PercentRank => layout
                .map(|row, partition| rows_before(row, partition, 0) as f64 / (partition.len() - 1).max(1) as f64)
                .into(),
            WindowFunction::CumeDist => {
                layout.map(|row, partition| rows_before(row, partition, 1) as f64 / partition.len() as f64).into()
            }
            WindowFunction::Ntile(buckets) => layout
                .map(|row, partition| bucket((row - partition.start) as u64, partition.len() as u64, *buckets))
                .into(),
            WindowFunction::Shift { backwards } => {
                let direction = if *backwards { -1 } else { 1 };
                pick(&args, &layout.frames(&self.frame), 0, |row, _, distance| {
                    (row as i64).saturating_add(direction * distance)
                })?
            }
            WindowFunction::NthValue => {
                pick(&args, &layout.frames(&self.frame), 1, |_, frame, nth| nth.saturating_add(frame.start.into()) - 1)?
            }
            WindowFunction::Aggregate(aggregate) => {
                segment_tree::aggregate_frames(aggregate, &args, &layout.frames(&self.frame))?
            }
        })
    }
}

/// The buckets that get one row more come first.
fn bucket(row: u64, rows: u64, buckets: u64) -> u64 {
    let (size, larger) = (rows / buckets, rows % buckets);
    1 + if row < larger * (size + 1) { row / (size + 1) } else { (row - larger) / size }
}

/// The value at the row that `target` finds for each row, its frame and its number, which must be at least `least`.
fn pick(
    args: &Args,
    frames: &[Range<u32>],
    least: i64,
    target: impl Fn(usize, &Range<u32>, i64) -> i64,
) -> Result<Column> {
    let numbers = args.numbers::<i64>(1);
    if let Some(number) = numbers.iter().find(|&&number| number < least) {
        bail!(BadArguments, "the offset of a window function must be at least {least}, not {number}");
    }
    let found = |row: usize| {
        u32::try_from(target(row, &frames[row], numbers[row])).ok().filter(|target| frames[row].contains(target))
    };
    let targets = Vec::from_iter((0..args.rows()).map(found));
    let values = args.column(0).take(&Vec::from_iter(targets.iter().map(|target| target.unwrap_or(0))));
    Ok(choose(&Mask::from_iter(targets.iter().map(Option::is_some)), &values, args.column(2)))
}
