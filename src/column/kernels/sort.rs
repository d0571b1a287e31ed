//! Sorting rows by several columns.
//!
//! Rows are never compared through their columns. Each key is cut into *digits*, 64-bit numbers that order as
//! the key does; all rows are sorted by the first digit, and only runs that tie go on to the next.

use std::ops::Range;

use crate::kernels::{Comparison, RowComparator, SortOrder, compare, radix};
use crate::{Column, Mask, MaskBuilder, Native, Strings, with_primitive};

/// The positions of the first `limit` of `rows` rows in sorted order. Rows that tie keep their order.
pub fn sort_permutation(keys: &[(&Column, SortOrder)], rows: usize, limit: usize) -> Vec<u32> {
    let mut sorter = Sorter { positions: (0..rows as u32).collect(), limit: limit.min(rows), pairs: Vec::new() };
    let mut ties = Vec::from_iter((sorter.limit > 0).then_some(0..rows));
    for (column, order) in keys {
        ties = sorter.refine(column, *order, ties);
    }
    sorter.positions.truncate(limit);
    sorter.positions
}

/// The positions of all rows, with those of each range sorted among themselves. Rows that tie keep their order.
pub fn sort_within(ranges: impl Iterator<Item = Range<usize>>, column: &Column, order: SortOrder) -> Vec<u32> {
    let mut sorter = Sorter { positions: (0..column.len() as u32).collect(), limit: column.len(), pairs: Vec::new() };
    sorter.refine(column, order, ranges.filter(|range| range.len() > 1).collect());
    sorter.positions
}

/// Marks each row that differs from the one before it, and the first.
pub fn equal_runs(columns: &[Column], rows: usize) -> Mask {
    let Some(pairs) = rows.checked_sub(1) else { return Mask::filled(0, true) };
    let differs = |column: &Column| match column.primitive() {
        Some(primitive) if !primitive.is_float() => {
            compare(Comparison::NotEquals, &column.slice(0..pairs), &column.slice(1..rows))
        }
        _ => {
            let comparator = RowComparator::new([(column, column, SortOrder::ASCENDING)]);
            Mask::from_fn(pairs, |row| comparator.compare(row, row + 1).is_ne())
        }
    };
    let mut starts = MaskBuilder::default();
    starts.push(true);
    starts.extend(&columns.iter().map(differs).fold(Mask::filled(pairs, false), |any, differs| any.or(&differs)));
    starts.finish()
}

type Ties = Vec<Range<usize>>;

/// Among fewer rows, finding that they are not in order yet costs too large a share of sorting them.
const MIN_ROWS_TO_TRY_ORDER: usize = 32;

struct Sorter {
    positions: Vec<u32>,
    limit: usize,
    /// Scratch space for each row's digit and position.
    pairs: Vec<(u64, u32)>,
}

impl Sorter {
    /// Sorts each run of `ties` by `column`, and gives the runs that still tie.
    fn refine(&mut self, column: &Column, order: SortOrder, ties: Ties) -> Ties {
        if ties.is_empty() {
            return ties;
        }
        match column {
            Column::Constant(..) => ties,
            // With few entries, it is quicker to rank those once and sort the rows by rank.
            Column::Dictionary(dictionary) if dictionary.entries.len() < column.len() / 2 => {
                let ranks = ranks(&dictionary.entries, order);
                self.by_digit(ties, |row| ranks[dictionary.codes[row] as usize])
            }
            Column::Dictionary(_) | Column::Mask(_) | Column::Shredded(_) => self.refine(&column.flat(), order, ties),
            Column::Numbers(numbers) => {
                with_primitive!(numbers.primitive(), T => self.by_numbers::<T>(column.values(), order, ties))
            }
            Column::Strings(strings) => self.by_strings(strings, order, ties),
            Column::Nullable(nullable) => {
                let ties = self.by_digit(ties, |row| u64::from(nullable.valid.get(row) == order.nulls_first));
                let (valid, nulls): (Ties, Ties) =
                    ties.into_iter().partition(|run| nullable.valid.get(self.first(run)));
                [self.refine(&nullable.values, order, valid), nulls].concat()
            }
            Column::Tuples(tuples) => tuples.fields.iter().fold(ties, |ties, field| self.refine(field, order, ties)),
            Column::Lists(_) => {
                let ranks = ranks_by_comparing(column, order);
                self.by_digit(ties, |row| ranks[row])
            }
        }
    }

    fn first(&self, run: &Range<usize>) -> usize {
        self.positions[run.start] as usize
    }

    fn by_numbers<T: Native>(&mut self, values: &[T], order: SortOrder, mut ties: Ties) -> Ties {
        let flip = if order.descending { u64::MAX } else { 0 };
        let sign = u64::from(T::PRIMITIVE.is_signed()) << 63;
        if T::PRIMITIVE.is_float() {
            return self.by_digit(ties, |row| {
                // Adding zero makes -0 into 0. Negative numbers order backwards by their bits.
                let bits = (values[row].to_f64() + 0.0).to_bits();
                let digit = bits ^ ((bits as i64 >> 63) as u64 | sign) ^ flip;
                if !values[row].is_nan() {
                    digit
                } else if order.nulls_first {
                    0
                } else {
                    u64::MAX
                }
            });
        }
        if size_of::<T>() < 16 {
            return self.by_digit(ties, |row| values[row].to_i128() as u64 ^ sign ^ flip);
        }
        // Most wide decimals are small. Checking all rows pays only if most of them are to be sorted.
        let fits = |value: &T| i64::try_from(value.to_i128()).is_ok();
        if T::PRIMITIVE.is_signed() && ties.len() == 1 && ties[0].len() > values.len() / 2 && values.iter().all(fits) {
            return self.by_digit(ties, |row| values[row].to_i128() as u64 ^ sign ^ flip);
        }
        for (shift, sign) in [(64, sign), (0, 0)] {
            ties = self.by_digit(ties, |row| (values[row].to_i128() >> shift) as u64 ^ sign ^ flip);
        }
        ties
    }

    /// A digit holds the next seven bytes, and in its lowest byte how many of those the string has, or 8 if it has
    /// more.
    fn by_strings(&mut self, strings: &Strings, order: SortOrder, mut ties: Ties) -> Ties {
        let flip = if order.descending { u64::MAX } else { 0 };
        let mut equal = Ties::new();
        let mut start = 0;
        while !ties.is_empty() {
            ties = self.by_digit(ties, |row| {
                let rest = &strings.get(row)[start..];
                let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
                    let mut padded = [0; 8];
                    padded[..rest.len()].copy_from_slice(rest);
                    padded
                });
                (u64::from_be_bytes(bytes) & !0xff | rest.len().min(8) as u64) ^ flip
            });
            start += 7;
            equal.extend(ties.extract_if(.., |run| strings.get(self.first(run)).len() <= start));
        }
        equal
    }

    fn by_digit(&mut self, ties: Ties, digit: impl Fn(usize) -> u64) -> Ties {
        let mut remaining = Ties::new();
        for run in ties {
            // Rows often come in order or against it, and any others show that they do not at once.
            let positions = &mut self.positions[run.clone()];
            let digits = positions.iter().map(|&row| digit(row as usize));
            if positions.len() >= MIN_ROWS_TO_TRY_ORDER {
                if digits.clone().is_sorted_by(|earlier, later| earlier < later) {
                    continue;
                } else if digits.is_sorted_by(|earlier, later| earlier > later) {
                    positions.reverse();
                    continue;
                }
            }
            self.pairs.clear();
            self.pairs.extend(self.positions[run.clone()].iter().map(|&row| (digit(row as usize), row)));
            self.sort_pairs(run.start, &mut remaining);
        }
        remaining
    }

    fn sort_pairs(&mut self, mut start: usize, ties: &mut Ties) {
        let wanted = self.limit - start;
        if wanted < self.pairs.len() / 4 {
            // Rows past the limit need no order, unless they tie with the last row before it.
            let mut digits: Vec<u64> = self.pairs.iter().map(|pair| pair.0).collect();
            let cutoff = *digits.select_nth_unstable(wanted - 1).1;
            self.pairs.retain(|pair| pair.0 <= cutoff);
        }
        radix::sort_by_digit(&mut self.pairs);
        self.positions[start..].iter_mut().zip(&self.pairs).for_each(|(position, pair)| *position = pair.1);
        for run in self.pairs.chunk_by(|left, right| left.0 == right.0) {
            if run.len() > 1 && start < self.limit {
                ties.push(start..start + run.len());
            }
            start += run.len();
        }
    }
}

/// For each row, its place among the distinct values of `column`.
fn ranks(column: &Column, order: SortOrder) -> Vec<u64> {
    ranks_from(column, &sort_permutation(&[(column, order)], column.len(), usize::MAX))
}

fn ranks_by_comparing(column: &Column, order: SortOrder) -> Vec<u64> {
    let comparator = RowComparator::new([(column, column, order)]);
    let mut sorted: Vec<u32> = (0..column.len() as u32).collect();
    sorted.sort_by(|&left, &right| comparator.compare(left as usize, right as usize));
    ranks_from(column, &sorted)
}

fn ranks_from(column: &Column, sorted: &[u32]) -> Vec<u64> {
    let comparator = RowComparator::new([(column, column, SortOrder::ASCENDING)]);
    let mut ranks = vec![0; sorted.len()];
    for pair in sorted.windows(2) {
        let before = pair[0] as usize;
        let row = pair[1] as usize;
        ranks[row] = ranks[before] + u64::from(comparator.compare(before, row).is_ne());
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn agrees_with_a_stable_sort_by_comparison() {
        for_each_seed(|random| {
            let rows = random.usize(..200);
            let key = |_| {
                let data_type = random_type(random);
                let descending = random.bool();
                let nulls_first = random.bool();
                (random_column(random, &data_type, rows), SortOrder { descending, nulls_first })
            };
            let columns: Vec<_> = (0..3).map(key).collect();
            let keys: Vec<_> = columns.iter().map(|(column, order)| (column, *order)).collect();
            let comparator = RowComparator::new(keys.iter().map(|&(column, order)| (column, column, order)));
            let mut expected: Vec<u32> = (0..rows as u32).collect();
            expected.sort_by(|&left, &right| comparator.compare(left as usize, right as usize));
            for limit in [usize::MAX, 40, 3, 0] {
                expected.truncate(limit);
                assert_eq!(sort_permutation(&keys, rows, limit), expected);
            }
        });
    }
}
