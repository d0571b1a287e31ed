//! Finding equal rows without hashing, where key columns have few possible values or come in runs.

use std::ops::Range;

use crate::kernels::min_max_of;
use crate::shredded::Variants;
use crate::simd::collect;
use crate::{Column, Mask, MaskBuilder, Native, ScalarBuffer, vectorize, with_one_of, with_width};

/// Rows that stand for all the rows of some key columns.
///
/// Dictionaries and integers of a small range give each row a small code. One row for each code is then enough
/// to pack, hash and look up. Otherwise the first row of each run of equal rows stands for the run or, if runs are
/// rare, each row for itself.
pub struct Representatives {
    pub columns: Vec<Column>,
    pub rows: usize,
    stand_ins: StandIns,
}

/// Which representative stands for each original row.
enum StandIns {
    Itself,
    /// A code for each row, and the representative of each code that is in use.
    ByCode(ScalarBuffer<u32>, Vec<u32>),
    /// Marks the first row of each run.
    ByRun(Mask),
}

impl Representatives {
    pub fn find(columns: &[Column], rows: usize) -> Self {
        if columns.iter().any(|column| column.variants().is_some()) {
            let as_codes = |column: &Column| column.variants().map_or_else(|| column.clone(), Variants::tagged);
            return Self::find(&Vec::from_iter(columns.iter().map(as_codes)), rows);
        }
        let stored = Vec::from_iter(columns.iter().flat_map(stored_parts));
        let each = || Self { columns: columns.to_vec(), rows, stand_ins: StandIns::Itself };
        let Some((codes, code_count)) = combined_codes(&stored, rows) else {
            return Self::of_runs(columns, &stored, rows).unwrap_or_else(each);
        };
        let (by_code, first_rows) = first_rows(&codes, code_count);
        if first_rows.len() == rows {
            return each();
        }
        let columns = columns.iter().map(|column| column.take(&first_rows)).collect();
        Self { columns, rows: first_rows.len(), stand_ins: StandIns::ByCode(codes, by_code) }
    }

    /// `None` unless a sample from the middle shows that runs would save a third of the rows.
    fn of_runs(columns: &[Column], stored: &[Column], rows: usize) -> Option<Self> {
        const SAMPLE_ROWS: usize = 256;
        let sample = rows.checked_sub(SAMPLE_ROWS).map(|rest| rest / 2..rest / 2 + SAMPLE_ROWS)?;
        run_starts(stored, sample).filter(|starts| 3 * starts.count() < 2 * SAMPLE_ROWS)?;
        let starts = run_starts(stored, 0..rows)?;
        let columns = columns.iter().map(|column| column.filter(&starts)).collect();
        Some(Self { columns, rows: starts.count(), stand_ins: StandIns::ByRun(starts) })
    }

    /// Turns a number for each representative into one for each original row.
    pub fn spread(self, numbers: Vec<u32>) -> Vec<u32> {
        let look_up = |table: &[u32], places: &[u32]| match table.len().checked_sub(1) {
            Some(last) => collect(places.len(), |row| table[last.min(places[row] as usize)]),
            None => Vec::new(),
        };
        match self.stand_ins {
            StandIns::Itself => numbers,
            StandIns::ByCode(codes, by_code) => look_up(&look_up(&numbers, &by_code), &codes),
            StandIns::ByRun(starts) => look_up(&numbers, &starts.ranks()),
        }
    }
}

/// A nullable column as its values and its mask. NULLs over different values then have several representatives, which
/// does no harm.
fn stored_parts(column: &Column) -> Vec<Column> {
    match column {
        Column::Nullable(nullable) if nullable.valid.all() => vec![column.without_nulls()],
        Column::Nullable(nullable) => vec![column.without_nulls(), Column::Mask(nullable.valid.clone())],
        _ => vec![column.clone()],
    }
}

/// For each code its number in order of appearance, and for each number its first row.
fn first_rows(codes: &[u32], code_count: usize) -> (Vec<u32>, Vec<u32>) {
    const UNSEEN: u32 = u32::MAX;
    const BATCH_ROWS: usize = 256;
    let mut by_code = vec![UNSEEN; code_count];
    let mut first_rows = vec![0; code_count + 1];
    let mut count = 0;
    let mut had_new_codes = true;
    for (batch, codes) in codes.chunks(BATCH_ROWS).enumerate() {
        // Once new codes are rare, it is quicker to look for one first.
        if !had_new_codes && codes.iter().fold(0, |any, &code| any | by_code[code as usize]) != UNSEEN {
            continue;
        }
        let before = count;
        for (&code, row) in codes.iter().zip(BATCH_ROWS as u32 * batch as u32..) {
            let known = &mut by_code[code as usize];
            first_rows[count as usize] = row;
            // Without a branch: a new code takes the next number, and a known one keeps its own.
            let is_new = *known == UNSEEN;
            *known = count.min(*known);
            count += u32::from(is_new);
        }
        had_new_codes = count > before;
        if count as usize == code_count {
            break;
        }
    }
    first_rows.truncate(count as usize);
    (by_code, first_rows)
}

/// Marks the first of `rows`, and each that is not stored just as the one before it is.
fn run_starts(columns: &[Column], rows: Range<usize>) -> Option<Mask> {
    fn changes<T: Native>(values: &[T]) -> Mask {
        vectorize!(simd => Mask::from_pairs(simd, &values[1..], &values[..values.len() - 1], |next, last| next != last))
    }
    let mut changed = Mask::filled(rows.len() - 1, false);
    for column in columns {
        changed = changed.or(&match column.slice(rows.clone()) {
            Column::Constant(..) => continue,
            Column::Dictionary(dictionary) => changes(&dictionary.codes),
            mask @ Column::Mask(_) => changes(mask.flat().values::<u8>()),
            Column::Numbers(numbers) => with_width!(numbers.primitive(), T => changes(numbers.bits::<T>())),
            _ => return None,
        });
    }
    let mut starts = MaskBuilder::default();
    starts.push(true);
    starts.extend(&changed);
    Some(starts.finish())
}

/// A code for each row, and a bound on the codes, if that bound is not much above the number of rows.
fn combined_codes(columns: &[Column], rows: usize) -> Option<(ScalarBuffer<u32>, usize)> {
    let mut digits = Vec::new();
    let mut code_count = 1usize;
    for column in columns {
        let (least, count) = code_range(column)?;
        digits.push((column, least, code_count as u32));
        code_count = code_count.checked_mul(count).filter(|&count| count <= 2 * rows)?;
    }
    if let [Column::Dictionary(only)] = columns {
        return Some((only.codes.clone(), code_count));
    }
    let mut codes = vec![0; rows];
    for (column, least, weight) in digits {
        match column {
            Column::Constant(..) => {}
            Column::Dictionary(dictionary) => add_digit(&mut codes, &dictionary.codes, 0, weight),
            _ => {
                with_one_of!(column.primitive()?, T => add_digit::<T>(&mut codes, column.flat().values(), least, weight);
                UInt8 u8, Int8 i8, UInt16 u16, Int16 i16, UInt32 u32, Int32 i32, UInt64 u64, Int64 i64; otherwise)
            }
        }
    }
    Some((codes.into(), code_count))
}

/// The least code of a column, and how many there may be.
fn code_range(column: &Column) -> Option<(i128, usize)> {
    match column {
        Column::Constant(..) => Some((0, 1)),
        Column::Mask(_) => Some((0, 2)),
        Column::Dictionary(dictionary) => Some((0, dictionary.entries.len())),
        Column::Numbers(numbers) if !numbers.primitive().is_float() && numbers.primitive().bytes() <= 8 => {
            with_one_of!(numbers.primitive(), T => integer_range::<T>(numbers.values());
                UInt8 u8, Int8 i8, UInt16 u16, Int16 i16, UInt32 u32, Int32 i32, UInt64 u64, Int64 i64; otherwise)
        }
        _ => None,
    }
}

fn integer_range<T: Native + Ord>(values: &[T]) -> Option<(i128, usize)> {
    let range = |values: &[T]| {
        let (min, max) = min_max_of(values)?;
        Some((min.to_i128(), usize::try_from(max.to_i128() - min.to_i128() + 1).ok()?))
    };
    // The first rows alone rule out most columns with a large range.
    range(&values[..values.len().min(64)]).filter(|(_, count)| *count <= 2 * values.len())?;
    range(values)
}

fn add_digit<T: Native>(codes: &mut [u32], values: &[T], least: i128, weight: u32) {
    vectorize!(_ => {
        for (code, value) in codes.iter_mut().zip(values) {
            *code += (value.to_i128() as u32).wrapping_sub(least as u32) * weight;
        }
    });
}
