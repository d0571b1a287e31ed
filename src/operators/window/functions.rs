//! The functions that can stand before OVER.

use std::ops::Range;

use base::{Result, bail};
use column::kernels::choose;
use column::{Chunk, Column, Mask};
use expr::aggregate::Groups;
use expr::{Aggregate, Args};

use super::frame::{Bound, Frame, FrameUnit, Layout, Peers};
use super::pieces::OutsideStates;
use super::{growing, segment_tree};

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
        /// The distance, if it is constant.
        distance: Option<usize>,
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
    /// How many rows on either side of a row its result may depend on, apart from its peers and from those that a
    /// state can stand for. `None` if that is not known.
    pub(super) fn margin(&self) -> Option<usize> {
        let rows = |bound: &Bound| match (bound, self.frame.unit) {
            (Bound::Unbounded, _) => Some(0),
            (Bound::Offset(offset), FrameUnit::Rows) => usize::try_from(offset.as_int()?.unsigned_abs()).ok(),
            (Bound::Offset(offset), _) => (!offset.is_true()).then_some(0),
        };
        let frame = rows(&self.frame.start).zip(rows(&self.frame.end)).map(|(start, end)| start.max(end));
        match self.function {
            WindowFunction::Shift { distance, .. } => Some(frame?.max(distance?)),
            WindowFunction::NthValue => None,
            WindowFunction::Aggregate(_) => frame,
            _ => Some(0),
        }
    }

    /// Whether rows that tie must be computed together.
    pub(super) fn needs_peers(&self) -> bool {
        let Frame { unit, start, end } = &self.frame;
        match self.function {
            WindowFunction::RowNumber | WindowFunction::Ntile(_) => false,
            WindowFunction::Shift { .. } | WindowFunction::NthValue | WindowFunction::Aggregate(_) => {
                *unit != FrameUnit::Rows && (*start != Bound::Unbounded || *end != Bound::Unbounded)
            }
            _ => true,
        }
    }

    /// Whether no result is known before the partition's last row is.
    pub(super) fn needs_end(&self) -> bool {
        match self.function {
            WindowFunction::PercentRank | WindowFunction::CumeDist | WindowFunction::Ntile(_) => true,
            WindowFunction::Aggregate(_) => self.frame.end == Bound::Unbounded,
            _ => false,
        }
    }

    pub(super) fn compute(&self, rows: &Chunk, layout: &Layout, states: &OutsideStates) -> Result<Column> {
        let (args, outside) = (Args::new(rows.select(&self.arguments), rows.rows), layout.outside);
        let place = |row: usize, partition: &Range<usize>| outside.rows_before + (row - partition.start) as u64;
        let size = |partition: &Range<usize>| place(partition.end, partition) + outside.rows_after;
        // The place of a row's first peer or, with `after` 1, of the row that follows its last.
        let peers_place = |row: usize, partition: &Range<usize>, after: usize| {
            let Peers { of_row, starts } = layout.peers();
            place(starts[of_row[row] as usize + after] as usize, partition)
        };
        Ok(match &self.function {
            WindowFunction::RowNumber => layout.map(|row, partition| place(row, partition) + 1).into(),
            WindowFunction::Rank => layout.map(|row, partition| peers_place(row, partition, 0) + 1).into(),
            WindowFunction::DenseRank => {
                let runs = &layout.peers().of_row;
                let first = |partition: &Range<usize>| runs[partition.start.max(outside.own.start)];
                let rank = |row, partition: &_| {
                    outside.runs_before + u64::from(u32::saturating_sub(runs[row], first(partition))) + 1
                };
                layout.map(rank).into()
            }
            WindowFunction::PercentRank => layout
                .map(|row, partition| peers_place(row, partition, 0) as f64 / (size(partition) - 1).max(1) as f64)
                .into(),
            WindowFunction::CumeDist => {
                layout.map(|row, partition| peers_place(row, partition, 1) as f64 / size(partition) as f64).into()
            }
            WindowFunction::Ntile(buckets) => {
                layout.map(|row, partition| bucket(place(row, partition), size(partition), *buckets)).into()
            }
            WindowFunction::Shift { backwards, .. } => {
                let direction = if *backwards { -1 } else { 1 };
                pick(&args, &layout.frames(&self.frame), 0, |row, _, distance| {
                    (row as i64).saturating_add(direction * distance)
                })?
            }
            WindowFunction::NthValue => {
                pick(&args, &layout.frames(&self.frame), 1, |_, frame, nth| nth.saturating_add(frame.start.into()) - 1)?
            }
            WindowFunction::Aggregate(aggregate) => self.aggregate(aggregate, &args, layout, states)?,
        })
    }

    fn aggregate(&self, aggregate: &Aggregate, args: &Args, layout: &Layout, states: &OutsideStates) -> Result<Column> {
        // Peers, or all rows of a partition, share a frame.
        let mut frames = layout.frames(&self.frame);
        let is_new = Mask::from_fn(frames.len(), |row| row == 0 || frames[row] != frames[row - 1]);
        frames.dedup();
        let results = match (&self.frame.start, &self.frame.end) {
            (Bound::Unbounded, Bound::Unbounded) => {
                let mut totals = segment_tree::new_states(aggregate, frames.len());
                states.before.into_iter().try_for_each(|before| totals.merge(&[0], before, &[0]))?;
                totals.add(Groups::Each(&is_new.ranks()), args)?;
                states.after.into_iter().try_for_each(|after| totals.merge(&[0], after, &[0]))?;
                totals.finish(0..frames.len())?
            }
            (Bound::Unbounded, _) => {
                growing::aggregate_frames(aggregate, args, &frames, &layout.partition_starts, states.before)?
            }
            _ => segment_tree::aggregate_frames(aggregate, args, &frames, states.after)?,
        };
        Ok(if is_new.all() { results } else { Column::dictionary(is_new.ranks(), results) })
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
