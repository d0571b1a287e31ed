//! The sources of a scan, which take segments from one shared list.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::Waker;

use base::Result;
use column::{Chunk, Field, Mask, Sequence};
use expr::{ColumnId, Expr};
use formats::Prefetched;
use pipeline::{Pipe, ReadProgress, Source};

use super::ahead::Ahead;
use super::filters::{Filter, SegmentReader};
use super::order::best_first;
use super::possibility;
use crate::{Fragment, ScanRequest};

/// Several columns of this many numbers, and what is computed from them, stay in the cache.
const CACHED_ROWS: usize = 16_384;

/// Reads `fragments` in order. `header` is that of the whole table.
pub fn read(engine: &str, header: &[Field], fragments: &[Arc<dyn Fragment>], request: ScanRequest) -> Result<Pipe> {
    let segments: usize = fragments.iter().map(|fragment| fragment.segment_starts().len() - 1).sum();
    let header = request.header(header);
    let lanes = request.lanes.min(segments);
    let is_narrow = |(field, &column): (&Field, &usize)| {
        let is_short = |fragment: &Arc<dyn Fragment>| fragment.column_bytes(column) <= fragment.rows() as u64;
        field.data_type.value_type().primitive().is_some() || fragments.first().is_none_or(is_short)
    };
    let has_narrow_rows = header.iter().zip(&request.columns).all(is_narrow);
    let name = format!("{engine}Select");
    let scan = Arc::new(Scan {
        name,
        fragments: fragments.to_vec(),
        request,
        has_narrow_rows,
        granules: fragments.iter().map(|_| OnceLock::new()).collect(),
        next_fragment: AtomicUsize::new(0),
        plan: OnceLock::new(),
        next: AtomicUsize::new(0),
        ahead: Mutex::default(),
    });
    let source = |_| {
        Box::new(ScanSource {
            scan: scan.clone(),
            filters: Vec::new(),
            runtime_filters: Vec::new(),
            current: None,
            keeps_many: true,
            keeps_some: false,
        }) as _
    };
    Ok(Pipe::from_sources(header, (0..lanes).map(source).collect()).ordered(true))
}

struct Scan {
    name: String,
    fragments: Vec<Arc<dyn Fragment>>,
    request: ScanRequest,
    /// Whether no column has the large dictionaries that pay off only over many rows.
    has_narrow_rows: bool,
    /// The lanes share out the fragments when they begin to run, since by then the sets that filters use are filled.
    granules: Vec<OnceLock<Result<Granules>>>,
    next_fragment: AtomicUsize,
    /// Made by the first lane that finds no fragment left.
    plan: OnceLock<Result<Plan>>,
    next: AtomicUsize,
    ahead: Mutex<Ahead>,
}

struct Plan {
    /// The position of a fragment and of a segment in it, for each segment that is to be read.
    segments: Vec<(usize, usize)>,
    granules: Vec<Granules>,
    is_remote: bool,
}

/// What bounds and indexes say of the granules of one fragment.
#[derive(Clone)]
struct Granules {
    wanted: Mask,
    /// For each filter, the granules in which all rows pass, so that it need not run.
    certain: Vec<Mask>,
}

impl Scan {
    fn granules_of(&self, position: usize) -> &Result<Granules> {
        let fragment = &self.fragments[position];
        self.granules[position].get_or_init(|| {
            let mut granules =
                Granules { wanted: fragment.candidate_granules(&self.request.filters)?, certain: Vec::new() };
            for filter in &self.request.filters {
                if granules.wanted.any() {
                    let outcome = possibility(filter, granules.wanted.len(), &|id| fragment.bounds(id.index()))?;
                    granules.wanted = granules.wanted.and(&outcome.may_be_true);
                    granules.certain.push(outcome.is_certain());
                }
            }
            Ok(granules)
        })
    }

    fn make_plan(&self, progress: &mut ReadProgress) -> Result<Plan> {
        let mut plan = Plan { segments: Vec::new(), granules: Vec::new(), is_remote: false };
        for (position, fragment) in self.fragments.iter().enumerate() {
            let granules = self.granules_of(position).clone()?;
            let is_wanted =
                |&segment: &usize| fragment.segment_granules(segment).any(|granule| granules.wanted.get(granule));
            plan.segments
                .extend((0..fragment.segment_starts().len() - 1).filter(is_wanted).map(|segment| (position, segment)));
            let starts = fragment.granule_starts();
            progress.total_rows +=
                granules.wanted.ones().map(|granule| (starts[granule + 1] - starts[granule]) as u64).sum::<u64>();
            plan.granules.push(granules);
        }
        plan.is_remote = plan
            .segments
            .first()
            .is_some_and(|&(position, segment)| self.fragments[position].prefetch(segment, &[]).is_some());
        let mut filters = self.request.runtime_filters.iter();
        if let Some((column, descending)) =
            filters.find_map(|(column, runtime_filter)| Some((*column, runtime_filter.wants_greatest()?)))
        {
            plan.segments = best_first(plan.segments, &self.fragments, column, descending)?;
        }
        Ok(plan)
    }
}

struct ScanSource {
    scan: Arc<Scan>,
    filters: Vec<Filter>,
    /// Each with the condition as it was published.
    runtime_filters: Vec<(Expr, Filter)>,
    current: Option<Segment>,
    /// Whether the filters passed more than a quarter of the last batch.
    keeps_many: bool,
    /// Whether they passed any row of the last segment.
    keeps_some: bool,
}

/// The segment that a lane is reading.
struct Segment {
    number: usize,
    reader: SegmentReader,
    fetched: Option<Prefetched>,
    /// The rows of each batch that is left, and the granules that they lie in.
    batches: VecDeque<(Range<usize>, Range<usize>)>,
}

impl ScanSource {
    /// Takes up what has been published since the last call.
    fn refresh_runtime_filters(&mut self, fragment: &dyn Fragment) -> Result<()> {
        let mut earlier = std::mem::take(&mut self.runtime_filters);
        for (column, runtime_filter) in &self.scan.request.runtime_filters {
            let Some(published) = runtime_filter.current() else { continue };
            let id = ColumnId(*column as u32);
            let is_known =
                |(known, filter): &(Expr, Filter)| *known == published && filter.condition.columns().contains(&id);
            self.runtime_filters.push(match earlier.iter().position(is_known) {
                Some(index) => earlier.swap_remove(index),
                None => {
                    let condition = published
                        .replace(&mut |expr| expr.as_column().map(|_| Expr::column(id, expr.data_type().clone())));
                    (published, Filter::new(condition, fragment)?)
                }
            });
        }
        Ok(())
    }

    fn open(&mut self, plan: &Plan, number: usize) -> Result<Segment> {
        let (position, segment) = plan.segments[number];
        let reader = SegmentReader::new(&self.scan.fragments, position, segment);
        let fragment = &*reader.fragment;
        let request = &self.scan.request;
        if self.filters.is_empty() {
            self.filters = request
                .filters
                .iter()
                .map(|condition| Filter::new(condition.clone(), fragment))
                .collect::<Result<_>>()?;
        }
        let chunk_rows =
            request.chunk_rows.min(if self.scan.has_narrow_rows && self.keeps_many { CACHED_ROWS } else { usize::MAX });
        self.refresh_runtime_filters(fragment)?;
        let granules = fragment.segment_granules(segment);
        let mut wanted = plan.granules[position].wanted.slice(granules.clone());
        for (_, filter) in &self.runtime_filters {
            let bounds_of =
                |id: ColumnId| Ok(fragment.bounds(id.index())?.map(|bounds| bounds.slice(granules.clone())));
            wanted = wanted.and(&possibility(&filter.condition, granules.len(), &bounds_of)?.may_be_true);
        }
        let wanted = Vec::from_iter(wanted.ones().map(|granule| granules.start + granule));
        let mut batches = VecDeque::new();
        for run in wanted.chunk_by(|granule, next| granule + 1 == *next) {
            let granules = run[0]..run[0] + run.len();
            let (start, end) = (fragment.granule_starts()[granules.start], fragment.granule_starts()[granules.end]);
            batches.extend(
                (start..end).step_by(chunk_rows).map(|start| (start..end.min(start + chunk_rows), granules.clone())),
            );
        }
        let fetched = if plan.is_remote { self.prefetch(plan, number) } else { None };
        self.keeps_some = false;
        Ok(Segment { number, reader, fetched: fetched.filter(|_| !batches.is_empty()), batches })
    }

    /// Fetches the columns of the filters ahead, and the others too if rows are likely to pass.
    fn prefetch(&self, plan: &Plan, number: usize) -> Option<Prefetched> {
        let Scan { request, fragments, ahead, .. } = &*self.scan;
        let mut columns = Vec::from_iter(request.filters.iter().flat_map(Expr::columns).map(ColumnId::index));
        columns.extend(request.runtime_filters.iter().map(|(column, _)| column));
        columns.extend(request.columns.iter().filter(|_| self.keeps_some || request.filters.is_empty()));
        // A scan that may end early, or skip segments, looks ahead only as far as it has come.
        let may_skip = request.limit.is_some() || !request.runtime_filters.is_empty();
        let end = if may_skip { plan.segments.len().min(2 * number + 1) } else { plan.segments.len() };
        ahead.lock().unwrap_or_else(PoisonError::into_inner).take(number, end, |later| {
            let (position, segment) = plan.segments[later];
            fragments[position].prefetch(segment, &columns)
        })
    }
}

impl Source for ScanSource {
    fn name(&self) -> String {
        self.scan.name.clone()
    }

    fn is_ready(&mut self, waker: &Waker) -> bool {
        self.current.as_ref().and_then(|segment| segment.fetched.as_ref()).is_none_or(|fetched| fetched.is_ready(waker))
    }

    fn read(&mut self, progress: &mut ReadProgress) -> Result<Option<Chunk>> {
        let scan = self.scan.clone();
        if scan.plan.get().is_none()
            && !scan.request.filters.is_empty()
            && let position = scan.next_fragment.fetch_add(1, Ordering::Relaxed)
            && position + 1 < scan.fragments.len()
        {
            scan.granules_of(position).as_ref().map_err(Clone::clone)?;
            return Ok(Some(Chunk::default()));
        }
        let plan = scan.plan.get_or_init(|| scan.make_plan(progress)).as_ref().map_err(Clone::clone)?;
        let mut segment = match self.current.take() {
            Some(segment) => self.refresh_runtime_filters(&*segment.reader.fragment).map(|()| segment)?,
            None => match scan.next.fetch_add(1, Ordering::Relaxed) {
                number if number < plan.segments.len() => self.open(plan, number)?,
                _ => return Ok(None),
            },
        };
        let mut chunk = Chunk::default();
        if segment.fetched.as_ref().is_some_and(|fetched| !fetched.has_arrived()) {
            self.current = Some(segment);
            return Ok(Some(chunk));
        }
        if let Some((rows, granules)) = segment.batches.pop_front() {
            let certain = &plan.granules[plan.segments[segment.number].0].certain;
            let needed = self
                .filters
                .iter_mut()
                .zip(certain)
                .filter(|(_, certain)| !granules.clone().all(|granule| certain.get(granule)));
            let mut filters = Vec::from_iter(needed.map(|(filter, _)| filter).chain(
                self.runtime_filters.iter_mut().map(|(_, filter)| filter).filter(|filter| !filter.is_unselective()),
            ));
            filters.sort_by(|left, right| left.rank().total_cmp(&right.rank()));
            progress.rows += rows.len() as u64;
            chunk = segment.reader.read(rows.clone(), &mut filters, &scan.request.columns)?;
            self.keeps_many = chunk.rows > rows.len() / 4;
            self.keeps_some |= chunk.rows > 0;
            progress.bytes += std::mem::take(&mut segment.reader.bytes_read);
        }
        let sequence = Sequence { number: segment.number as u64, is_last: segment.batches.is_empty() };
        self.current = Some(segment).filter(|_| !sequence.is_last);
        Ok(Some(chunk.with_sequence(sequence)))
    }
}
