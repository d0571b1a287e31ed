//! Columns of strings: their lengths, and then their bytes back to back, as they are or coded by [`symbols`].

use std::ops::Range;

use base::{Result, bail};
use column::{Buffer, Mask, ScalarBuffer, Strings};

use super::integers::Integers;
use super::offsets::{Offsets, sum};

use super::symbols::{self, SLACK, Symbols};
use super::{Input, integers, malformed, tag};

/// Fewer bytes, or shorter strings, would not pay for finding the symbols.
const MIN_BYTES_TO_CODE: usize = 32 << 10;
const MIN_MEAN_LENGTH_TO_CODE: usize = 6;

pub fn encode(strings: &Strings, out: &mut Vec<u8>) -> Result<()> {
    let bytes: usize = strings.lengths().sum();
    if bytes > i32::MAX as usize {
        bail!(TooLargeStringSize, "{} neighbouring strings take more than 2 GiB together", strings.len());
    }
    let is_worth_trying = bytes >= MIN_BYTES_TO_CODE && bytes >= MIN_MEAN_LENGTH_TO_CODE * strings.len();
    // Saving less than a third would not pay for the decoding.
    let coded =
        is_worth_trying.then(|| symbols::encode(strings)).flatten().filter(|coded| coded.len() * 3 <= bytes * 2);
    out.push(if coded.is_some() { tag::CODED_STRINGS } else { tag::STRINGS });
    integers::encode(&Vec::from_iter(strings.lengths().map(|len| len as u32)), false, out);
    match coded {
        Some(coded) => out.extend_from_slice(&coded),
        None => strings.iter().for_each(|text| out.extend_from_slice(text)),
    }
    Ok(())
}

pub struct StoredStrings {
    /// Where each string, or its codes, lie in `bytes`.
    offsets: Offsets,
    bytes: Buffer,
    /// The symbols, and the length of each string once it is decoded.
    coding: Option<(Box<Symbols>, Integers<u32>)>,
}

impl StoredStrings {
    pub fn parse(encoding: u8, input: &mut Input, rows: usize) -> Result<Self> {
        let coding = match encoding {
            tag::STRINGS => None,
            tag::CODED_STRINGS => {
                let lengths = Integers::parse(input, rows)?;
                Some((Symbols::parse(input)?, lengths))
            }
            _ => return Err(malformed("strings")),
        };
        let offsets = Offsets::parse(input, rows)?;
        Ok(Self { bytes: input.bytes(offsets.total())?, offsets, coding })
    }

    /// Those of the `rows` that `selection` has a bit for.
    pub fn lengths(&self, rows: Range<usize>, selection: Option<&Mask>) -> Result<ScalarBuffer<u32>> {
        match &self.coding {
            Some((_, lengths)) => lengths.read(rows, selection),
            None => self.offsets.lengths(rows, selection),
        }
    }

    /// The strings lie back to back in one buffer, so that a search can take them all at once.
    pub fn read(&self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Strings> {
        let lengths = self.lengths(rows.clone(), selection)?;
        let size = sum(&lengths) as usize;
        // No code stands for more than eight bytes.
        if size > (8 * self.bytes.len()).min(u32::MAX as usize) {
            return Err(malformed("lengths"));
        }
        let data = match selection {
            Some(selection) => self.join(size, self.selected_runs(rows.start, selection, &lengths)?)?,
            None if self.coding.is_none() => self.bytes.slice_with_length(self.offsets.start(rows.start)?, size),
            None => self.join(size, vec![(self.offsets.start(rows.start)?..self.offsets.start(rows.end)?, size)])?,
        };
        let mut end = 0;
        let range = move |&length: &u32| {
            end += length as usize;
            end - length as usize..end
        };
        Ok(Strings::from_ranges(data, lengths.iter().map(range)))
    }

    /// `selection` has a bit for each row from `first_row` on, and `lengths` are those of the rows that it selects.
    fn selected_runs(&self, first_row: usize, selection: &Mask, mut lengths: &[u32]) -> Result<Vec<Run>> {
        let selected = selection.positions();
        let (Some(&first), Some(&last)) = (selected.first(), selected.last()) else { return Ok(Vec::new()) };
        let offsets = self.offsets.of(first_row + first as usize..first_row + last as usize + 1)?;
        let run = |rows: &[u32]| {
            let start = (rows[0] - first) as usize;
            let own = lengths.split_off(..rows.len()).unwrap_or_default();
            (offsets[start] as usize..offsets[start + rows.len()] as usize, own.iter().sum::<u32>() as usize)
        };
        Ok(selected.chunk_by(|row, next| row + 1 == *next).map(run).collect())
    }

    fn join(&self, size: usize, runs: Vec<Run>) -> Result<Buffer> {
        let mut data = vec![0; size + SLACK];
        let mut written = 0;
        for (stored, len) in runs {
            let out = &mut data[written..];
            match &self.coding {
                Some((symbols, _)) => symbols.decode(&self.bytes[stored], len, out)?,
                None => out[..len].copy_from_slice(&self.bytes[stored]),
            }
            written += len;
        }
        data.truncate(written);
        Ok(Buffer::from_vec(data))
    }
}

/// Where neighbouring rows are stored, and how many bytes they have when decoded.
type Run = (Range<usize>, usize);
