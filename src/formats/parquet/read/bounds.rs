//! What statistics, the page index and Bloom filters say about a column, without reading it.

use std::ops::Range;

use column::kernels::{Comparison, RowComparator, SortOrder, compare};
use column::{Column, Mask, Value};
use parquet::basic::Type;

use super::footer::{ColumnChunk, Group};
use super::leaf::Leaf;
use super::thrift::Thrift;
use super::{GranuleBounds, ParquetFile};
use crate::interchange::is_end_of_calendar;

/// What is known of a page, or of a whole column chunk.
struct PageBounds {
    rows: Range<usize>,
    /// `None` if all its values are NULL.
    bounds: Option<[Vec<u8>; 2]>,
    has_null: bool,
}

impl ParquetFile {
    /// The bounds of a column in each granule, if the file has them all.
    pub fn bounds(&self, column: usize) -> Option<GranuleBounds> {
        let root = &self.schema.roots[column];
        let leaf = root.flat.as_ref().filter(|leaf| leaf.has_our_order())?;
        self.footer.are_orders_known.get(root.leaves.start).is_none_or(|&is_known| is_known).then_some(())?;
        let chunks = self.footer.groups.iter().filter_map(|group| self.footer.chunk(group, root.leaves.start).ok());
        let indexes =
            chunks.filter(|_| self.has_page_granules).flat_map(|chunk| [chunk.column_index, chunk.offset_index]);
        let _fetched = self.blob.prefetch(indexes.map(|(start, len)| start..start.saturating_add(len as u64)));
        let mut pages_bounds = Vec::new();
        let mut first_row = 0;
        for group in &self.footer.groups {
            let chunk =
                self.footer.chunk(group, root.leaves.start).ok().filter(|chunk| !self.has_false_bounds(chunk, leaf))?;
            let found = self.pages(&chunk, leaf, group).or_else(|| Some(vec![whole_chunk(&chunk, leaf, group)?]))?;
            let moved =
                |page: PageBounds| PageBounds { rows: first_row + page.rows.start..first_row + page.rows.end, ..page };
            pages_bounds.extend(found.into_iter().map(moved));
            first_row += group.rows;
        }
        let filler = pages_bounds.iter().find_map(|page| page.bounds.as_ref())?;
        let side = |side: usize| {
            leaf.separate(&Vec::from_iter(
                pages_bounds.iter().map(|page| &page.bounds.as_ref().unwrap_or(filler)[side][..]),
            ))
        };
        let overlapping = |granule: &[usize]| {
            pages_bounds.partition_point(|page| page.rows.end <= granule[0])
                ..pages_bounds.partition_point(|page| page.rows.start < granule[1])
        };
        let granules = Vec::from_iter(self.granule_starts.windows(2).map(overlapping));
        let extreme = |bounds: Column, is_min: bool| {
            let comparator = RowComparator::new([(&bounds, &bounds, SortOrder::ASCENDING)]);
            // NaN is no bound at all, so it must win on both sides.
            let is_nan = |page: &usize| bounds.value(*page).as_float().is_some_and(f64::is_nan);
            let pick = |granule: &Range<usize>| {
                let filled = granule.clone().filter(|&page| pages_bounds[page].bounds.is_some());
                let better = |best: usize, next: usize| {
                    if comparator.compare(next, best).is_lt() == is_min { next } else { best }
                };
                let nan = filled.clone().filter(|_| leaf.data_type.is_float()).find(is_nan);
                nan.or_else(|| filled.reduce(better)).unwrap_or(0) as u32
            };
            bounds.take(&Vec::from_iter(granules.iter().map(pick)))
        };
        let any = |test: fn(&PageBounds) -> bool| {
            Mask::from_iter(granules.iter().map(|granule| pages_bounds[granule.clone()].iter().any(test)))
        };
        let mins = side(0)?;
        let maxes = side(1)?;
        // A writer that has turned one pair around cannot be trusted with the others.
        (!compare(Comparison::Greater, &mins, &maxes).any()).then_some(())?;
        Some(GranuleBounds {
            min: extreme(mins, true),
            max: extreme(maxes, false),
            has_value: any(|page| page.bounds.is_some()),
            has_null: any(|page| page.has_null),
        })
    }

    /// Whether the program that wrote the file is known to get the bounds of such a chunk wrong.
    fn has_false_bounds(&self, chunk: &ColumnChunk, leaf: &Leaf) -> bool {
        let writer = &self.footer.writer;
        let is_decimal_in_bytes = leaf.data_type.is_decimal() && !matches!(leaf.physical, Type::INT32 | Type::INT64);
        // The first orders a categorical as its categories are listed. The second, which is Arrow before its version 4,
        // compared each byte of a decimal as a signed number.
        writer.starts_with(b"fastparquet") && chunk.has_dictionary()
            || writer.starts_with(b"parquet-cpp version") && is_decimal_in_bytes
    }

    fn pages(&self, chunk: &ColumnChunk, leaf: &Leaf, group: &Group) -> Option<Vec<PageBounds>> {
        // The fields of `ColumnIndex`, `OffsetIndex` and `PageLocation` in parquet.thrift.
        const NULL_PAGES: i64 = 1;
        const MIN_VALUES: i64 = 2;
        const MAX_VALUES: i64 = 3;
        const NULL_COUNTS: i64 = 5;
        const PAGE_LOCATIONS: i64 = 1;
        const FIRST_ROW_INDEX: i64 = 3;

        let read =
            |(start, len)| self.blob.read(start, Some(len).filter(|&len| len > 0 && self.has_page_granules)?).ok();
        let values = read(chunk.column_index)?;
        let offsets = read(chunk.offset_index)?;
        let mut are_null = Vec::new();
        let mut bounds = [Vec::new(), Vec::new()];
        let mut nulls = None;
        let mut starts = Vec::new();
        Thrift::new(&values).fields(|thrift, field| {
            match field {
                NULL_PAGES => are_null = thrift.list(Thrift::bool)?,
                MIN_VALUES | MAX_VALUES => bounds[usize::from(field == MAX_VALUES)] = thrift.list(Thrift::bytes)?,
                NULL_COUNTS => nulls = Some(thrift.list(Thrift::number::<i64>)?),
                _ => {}
            }
            Some(())
        })?;
        let first_row = |thrift: &mut Thrift| {
            let mut row = None;
            thrift.fields(|thrift, field| {
                row = if field == FIRST_ROW_INDEX { thrift.number::<usize>() } else { row };
                Some(())
            })?;
            row
        };
        Thrift::new(&offsets).fields(|thrift, field| {
            if field == PAGE_LOCATIONS { thrift.list(first_row).map(|all| starts = all) } else { Some(()) }
        })?;
        starts.push(group.rows);
        (starts[0] == 0 && starts.is_sorted()).then_some(())?;
        let page = |page: usize| {
            let rows = starts[page]..starts[page + 1];
            let nulls = nulls.as_ref().and_then(|nulls| nulls.get(page).copied());
            let is_null = *are_null.get(page)?;
            // Some writers mark a page as empty when they have no bounds for it.
            (!is_null || (leaf.is_optional && nulls.is_none_or(|nulls| nulls == rows.len() as i64))).then_some(())?;
            let bounds = Some([bounds[0].get(page)?.to_vec(), bounds[1].get(page)?.to_vec()]).filter(|_| !is_null);
            Some(PageBounds { rows, bounds, has_null: leaf.is_optional && nulls != Some(0) })
        };
        (0..starts.len() - 1).map(page).collect()
    }

    /// The granules in whose row group a Bloom filter does not rule out all of `values`, which have the column's type.
    pub fn granules_that_may_hold(&self, column: usize, values: &Column) -> Mask {
        let root = &self.schema.roots[column];
        let may_hold = |group: &Group| {
            let leaf = root.flat.as_ref()?;
            let chunk = self.footer.chunk(group, root.leaves.start).ok()?;
            let start = chunk.bloom_filter?;
            let mut len = 0u64;
            let header = self.blob.read(start, self.blob.size().checked_sub(start)?.min(64) as usize).ok()?;
            let mut thrift = Thrift::new(&header);
            let mut is_split_block = true;
            thrift.fields(|thrift, field| match field {
                1 => thrift.number().map(|bytes| len = bytes),
                // The algorithm, the hash and the compression, of each of which only the first kind is known.
                2..=4 => thrift.fields(|_, kind| {
                    is_split_block &= kind == 1;
                    Some(())
                }),
                _ => Some(()),
            })?;
            (len > 0 && len.is_multiple_of(32) && is_split_block).then_some(())?;
            let blocks = start + (header.len() - thrift.rest.len()) as u64;
            for row in 0..values.len() {
                let hash = hash(leaf, &values.value(row))?;
                let block = self.blob.read(blocks + 32 * (((hash >> 32) * (len / 32)) >> 32), 32).ok()?;
                let has_bit = |(word, salt): (&[u8; 4], u32)| {
                    u32::from_le_bytes(*word) >> ((hash as u32).wrapping_mul(salt) >> 27) & 1 == 1
                };
                if block.as_chunks().0.iter().zip(SALTS).all(has_bit) {
                    return None;
                }
            }
            Some(false)
        };
        let verdict = |group| may_hold(group).unwrap_or(true);
        let has_filters =
            |group| self.footer.chunk(group, root.leaves.start).is_ok_and(|chunk| chunk.bloom_filter.is_some());
        let verdicts = match self.blob.prefetch([]).is_some() && self.footer.groups.iter().any(has_filters) {
            true => granula_io::web::map_while_waiting(self.footer.groups.iter().collect(), verdict),
            false => self.footer.groups.iter().map(verdict).collect(),
        };
        let segments = self.segments.iter().zip(self.segment_starts.windows(2));
        segments
            .flat_map(|(segment, granules)| std::iter::repeat_n(verdicts[segment.group], granules[1] - granules[0]))
            .collect()
    }
}

fn whole_chunk(chunk: &ColumnChunk, leaf: &Leaf, group: &Group) -> Option<PageBounds> {
    let statistics = chunk.statistics;
    let bounds = match (statistics.bounds, statistics.signed_bounds) {
        _ if leaf.is_optional && statistics.nulls == Some(group.rows) => None,
        ([Some(min), Some(max)], _) => Some([min.to_vec(), max.to_vec()]),
        (_, [Some(min), Some(max)]) if leaf.is_signed_number() => Some([min.to_vec(), max.to_vec()]),
        _ => return None,
    };
    Some(PageBounds { rows: 0..group.rows, bounds, has_null: leaf.is_optional && statistics.nulls != Some(0) })
}

/// From the specification of Parquet's split-block Bloom filter.
const SALTS: [u32; 8] =
    [0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31];

/// That of the value's PLAIN encoding, if only one stored value is read as it.
fn hash(leaf: &Leaf, value: &Value) -> Option<u64> {
    let hash = |bytes: &[u8]| twox_hash::XxHash64::oneshot(0, bytes);
    match (leaf.physical, value) {
        (_, &Value::Int(ticks)) if is_end_of_calendar(ticks, &leaf.data_type) => None,
        (Type::INT32 | Type::INT64, Value::Int(number)) => Some(hash(&number.to_le_bytes()[..leaf.width()?])),
        (Type::BYTE_ARRAY, Value::Bytes(bytes)) => Some(hash(bytes)),
        _ => None,
    }
}
