//! Where each string or list of a column starts, which follows from the stored lengths.

use std::ops::Range;

use base::Result;
use column::{Mask, ScalarBuffer, vectorize};

use super::bitpack::BLOCK;
use super::integers::Integers;
use super::{Input, malformed};

/// Lengths are added up in strides of this many, which vector instructions can do.
const STRIDE: usize = 2 * BLOCK;

/// Only the starts of strides are kept, so a read of a few rows does not pay for the offsets of all.
pub struct Offsets {
    lengths: Integers<u32>,
    /// Of each stride, and then the end of the last.
    starts: Vec<u32>,
}

impl Offsets {
    pub fn parse(input: &mut Input, count: usize) -> Result<Self> {
        let lengths = Integers::parse(input, count)?;
        let mut starts = vec![0];
        let mut end = 0;
        for first in (0..count).step_by(STRIDE) {
            end += sum(&lengths.read(first..count.min(first + STRIDE), None)?);
            starts.push(u32::try_from(end).map_err(|_| malformed("lengths"))?);
        }
        Ok(Self { lengths, starts })
    }

    pub fn total(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    pub fn lengths(&self, rows: Range<usize>, selection: Option<&Mask>) -> Result<ScalarBuffer<u32>> {
        self.lengths.read(rows, selection)
    }

    pub fn start(&self, row: usize) -> Result<usize> {
        let within = match row % STRIDE {
            0 => 0,
            before => sum(&self.lengths.read(row - before..row, None)?),
        };
        Ok(self.starts[row / STRIDE] as usize + within as usize)
    }

    /// Where each of `rows` starts, and where the last ends.
    pub fn of(&self, rows: Range<usize>) -> Result<Vec<u32>> {
        Ok(running_totals(self.start(rows.start)? as u32, &self.lengths(rows, None)?))
    }
}

/// `first`, and then that plus each further length.
pub fn running_totals(first: u32, lengths: &[u32]) -> Vec<u32> {
    let mut totals = Vec::with_capacity(lengths.len() + 1);
    let mut total = first;
    totals.push(total);
    totals.extend(lengths.iter().map(move |length| {
        total += length;
        total
    }));
    totals
}

pub fn sum(lengths: &[u32]) -> u64 {
    vectorize!(_ => {
        let mut total = 0;
        for &length in lengths {
            total += u64::from(length);
        }
        total
    })
}
