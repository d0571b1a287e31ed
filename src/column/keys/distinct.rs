//! Finding equal rows without hashing, where key columns have few possible values or come in runs.

use std::ops::Range;

use crate::kernels::min_max_of;
use crate::{Column, Mask, MaskBuilder, Native, vectorize, with_one_of, with_width};

/// Rows that stand for all the rows of some key columns.
///
/// Dictionaries and integers of a small range give each row a small code. One row for each code is then enough
/// to pack, hash and look up. Failing that, a row may stand for the equal ones that follow it, or else for itself.
pub struct Representatives {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// For each original row, the one that stands for it.
    stand_ins: Option<Vec<u32>>,
}

impl Representatives {
    pub fn find(columns: &[Column], rows: usize) -> Self {
        let Some((mut codes, code_count)) = combined_codes(columns, rows) else {
            let each = || Self { columns: columns.to_vec(), rows, stand_ins: None };
            return Self::of_runs(columns, rows).unwrap_or_else(each);
        };
        let (mut by_code, mut first_rows) = (vec![u32::MAX; code_count], Vec::new());
        for (row, code) in codes.iter_mut().enumerate() {
            let stand_in = &mut by_code[*code as usize];
            if *stand_in == u32::MAX {
                *stand_in = first_rows.len() as u32;
                first_rows.push(row as u32);
            }
            *code = *stand_in;
        }
        let columns = columns.iter().map(|column| column.take(&first_rows)).collect();
        Self { columns, rows: first_rows.len(), stand_ins: Some(codes) }
    }

    /// `None` unless a glance at the middle shows that runs would spare a third of the rows.
    fn of_runs(columns: &[Column], rows: usize) -> Option<Self> {
        const GLANCE: usize = 256;
        let glance = rows.checked_sub(GLANCE).map(|rest| rest / 2..rest / 2 + GLANCE)?;
        run_starts(columns, glance).filter(|starts| 3 * starts.count() < 2 * GLANCE)?;
        let starts = run_starts(columns, 0..rows)?;
        let columns = columns.iter().map(|column| column.filter(&starts)).collect();
        Some(Self { columns, rows: starts.count(), stand_ins: Some(starts.ranks()) })
    }

    /// Turns a number for each representative into one for each original row.
    pub fn spread(self, numbers: Vec<u32>) -> Vec<u32> {
        let Some(mut stand_ins) = self.stand_ins else { return numbers };
        stand_ins.iter_mut().for_each(|stand_in| *stand_in = numbers[*stand_in as usize]);
        stand_ins
    }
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
fn combined_codes(columns: &[Column], rows: usize) -> Option<(Vec<u32>, usize)> {
    let mut digits = Vec::new();
    let mut code_count = 1usize;
    for column in columns {
        let (least, count) = code_range(column)?;
        digits.push((column, least, code_count as u32));
        code_count = code_count.checked_mul(count).filter(|&count| count <= 2 * rows)?;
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
    Some((codes, code_count))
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
    // A glance at the first rows rules out most wide columns.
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
