//! The search of an ASOF join among the build rows of a key, which are sorted by the ASOF column.

use std::cmp::Ordering;
use std::ops::Range;

use column::kernels::{Comparison, RowComparator, SortOrder};
use column::{Column, Native, with_primitive};

use super::pairs::Pairs;
use super::table::JoinTable;
use crate::sort::count_before;

/// Pairs each of the `found` probe rows with the nearest of its candidates that meets `comparison`, if one does.
pub(super) fn nearest_pairs(
    probe: &Column,
    comparison: Comparison,
    table: &JoinTable,
    found: &[u32],
    candidates: &[Range<u32>],
) -> Pairs {
    let probe = probe.without_nulls().into_flat();
    let build = &table.asof_values;
    // The search is for the first candidate that is greater than the probe value or, if ties belong there, equal.
    let passes_ties = matches!(comparison, Comparison::GreaterOrEquals | Comparison::Less);
    let is_before = move |ordering: Ordering| ordering.is_lt() || passes_ties && ordering.is_eq();
    let searches =
        found.iter().zip(candidates).map(|(&row, places)| (row as usize, places.start as usize..places.end as usize));
    let counts: Vec<usize> = match &probe {
        Column::Numbers(numbers) => with_primitive!(numbers.primitive(), T => {
            let probe = probe.values::<T>();
            let build = build.values::<T>();
            let searches = Vec::from_iter(searches.map(|(row, places)| (&build[places], probe[row])));
            searches.chunks(SEARCHES_AT_ONCE).flat_map(|searches| count_numbers_before(searches, passes_ties)).collect()
        }),
        _ => {
            let comparator = RowComparator::new([(build, &probe, SortOrder::ASCENDING)]);
            let count = |(row, places): (usize, Range<usize>)| {
                count_before(places.len(), |index| is_before(comparator.compare(places.start + index, row)))
            };
            searches.map(count).collect()
        }
    };
    let looks_back = matches!(comparison, Comparison::Greater | Comparison::GreaterOrEquals);
    let mut pairs = Pairs::with_capacity(found.len());
    for ((&row, places), count) in found.iter().zip(candidates).zip(counts) {
        if let Some(&nearest) = table.by_key(places).get(count.wrapping_sub(looks_back.into())) {
            pairs.push(row, nearest);
        }
    }
    pairs
}

/// Each step of a binary search waits for memory, so several searches take their steps in turn.
const SEARCHES_AT_ONCE: usize = 16;

/// For each value, how many of its sorted numbers come before it. A NaN sorts after all numbers, and ties with another.
fn count_numbers_before<T: Native>(searches: &[(&[T], T)], passes_ties: bool) -> impl Iterator<Item = usize> + use<T> {
    let is_before = |other: T, value: T| match value.is_nan() {
        false => (other < value) | passes_ties & (other == value),
        true => passes_ties || !other.is_nan(),
    };
    let mut counts = [0; SEARCHES_AT_ONCE];
    let longest = searches.iter().map(|search| search.0.len()).max().unwrap_or(0);
    for step in (0..usize::BITS - longest.leading_zeros()).rev().map(|bit| 1 << bit) {
        for (count, &(sorted, value)) in counts.iter_mut().zip(searches) {
            let further = sorted.len().min(*count + step);
            if let Some(&last) = sorted.get(further.wrapping_sub(1)) {
                *count = std::hint::select_unpredictable(is_before(last, value), further, *count);
            }
        }
    }
    counts.into_iter().take(searches.len())
}
