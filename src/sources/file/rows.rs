//! Reading files that are stored by row. The lanes take turns to cut off the next piece, and parse their pieces in
//! parallel. Where the order of the rows does not matter, a lane that would have to wait begins another file instead, so
//! that several are read and decompressed at once.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::{Poll, Waker};

use base::{Cancellation, Result};
use column::{Chunk, Field, Sequence};
use expr::{Evaluator, Expr};
use formats::{Piece, Pieces, Prefetched, RowSchema};
use granula_io::{Feed, Origin, Stream};
use parking_lot::{Condvar, Mutex};
use pipeline::{Pipe, ReadProgress, Source};

use super::columns::ColumnSource;
use table::ScanRequest;

/// Less than this is not worth another thread.
const LANE_BYTES: u64 = 256 << 10;

/// So much of so many remote files is fetched before their turn.
const START_BYTES: u64 = 1 << 20;
const FILES_AHEAD: usize = 24;

pub(super) struct RowFile {
    pub origin: Origin,
    /// A file that cannot be opened fails only a query that needs it.
    pub schema: Result<Arc<dyn RowSchema>>,
    pub waits: bool,
    pub sources: Vec<ColumnSource>,
}

impl RowFile {
    /// False if a filter fails on what is the same in all of the file's rows, such as a partition's key.
    fn may_match(&self, filters: &[Expr]) -> bool {
        let verdict = |filter: &Expr| {
            let ids = Vec::from_iter(filter.columns());
            let constant = |id: &expr::ColumnId| match &self.sources[id.index()] {
                ColumnSource::Constant(value) => Some(value.to_column(1)),
                ColumnSource::Stored(_) => None,
            };
            let row = Chunk::new(ids.iter().map(constant).collect::<Option<_>>()?, 1);
            Some(Evaluator::new(std::slice::from_ref(filter), &ids).ok()?.test(&row).ok()?.any())
        };
        filters.iter().filter(|filter| !filter.is_volatile()).all(|filter| verdict(filter).unwrap_or(true))
    }
}

pub(super) fn read(
    header: &[Field],
    files: &[Arc<RowFile>],
    request: ScanRequest,
    cancellation: &Cancellation,
) -> Pipe {
    let size: Option<u64> = files.iter().map(|file| file.origin.size()).sum();
    let lanes = size.map_or(u64::MAX, |size| size.div_ceil(LANE_BYTES)).clamp(1, request.lanes as u64);
    let header = request.header(header);
    let is_ordered = !request.takes_any_order || files.len() == 1 || size.is_none();
    let scan = Arc::new(Scan {
        request,
        cancellation: cancellation.clone(),
        max_open: if is_ordered { 1 } else { lanes as usize },
        queue: Mutex::new(Queue { files: files.iter().cloned().collect(), ..Queue::default() }),
        turn_has_ended: Condvar::new(),
    });
    let source = |_| Box::new(FileSource { scan: scan.clone(), awaited: None }) as _;
    Pipe::from_sources(header, (0..lanes).map(source).collect()).ordered(is_ordered || lanes == 1)
}

struct Scan {
    request: ScanRequest,
    cancellation: Cancellation,
    /// How many files may be open at once.
    max_open: usize,
    queue: Mutex<Queue>,
    turn_has_ended: Condvar,
}

#[derive(Default)]
struct Queue {
    files: VecDeque<Arc<RowFile>>,
    /// The first bytes of the first `files`, if they are remote.
    starts: VecDeque<Prefetched>,
    /// The open files that no lane is cutting, and the number of the others.
    idle: Vec<OpenFile>,
    turns: usize,
    pieces: u64,
    /// Files are pruned by the first lane to run, since by then the sets that filters use are filled.
    is_pruned: bool,
}

impl Queue {
    fn prefetch_starts(&mut self, count: usize) {
        let next = self.files.iter().take(count).skip(self.starts.len());
        let len = |file: &RowFile| {
            if file.schema.as_ref().is_ok_and(|schema| schema.holds_input()) { 0 } else { START_BYTES }
        };
        self.starts.extend(Vec::from_iter(next.map_while(|file| file.origin.prefetch(0..len(file)))));
    }
}

/// One lane's right to cut a file. When it ends, the file is left to the next lane, unless it has been taken out.
struct Turn<'a> {
    scan: &'a Scan,
    file: Option<OpenFile>,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut queue = self.scan.queue.lock();
        queue.turns -= 1;
        queue.idle.extend(self.file.take());
        self.scan.turn_has_ended.notify_all();
    }
}

struct OpenFile {
    file: Arc<RowFile>,
    pieces: Box<dyn Pieces>,
    position: Arc<AtomicU64>,
    reported: u64,
    _start: Option<Prefetched>,
}

enum Next {
    Piece(u64, Arc<RowFile>, Piece),
    Wait(Option<Awaited>),
    End,
}

enum Awaited {
    /// The pipe has nothing past this position yet.
    Pipe(Arc<Feed>, u64),
    Remote(Prefetched),
}

impl Awaited {
    fn at(origin: &Origin, position: u64) -> Option<Self> {
        let piped = origin.feed().map(|feed| Self::Pipe(feed.clone(), position));
        piped.or_else(|| origin.prefetch(position..position + 1).map(Self::Remote))
    }
}

impl Scan {
    fn next(&self, progress: &mut ReadProgress) -> Result<Next> {
        let Some(mut turn) = self.take_turn(progress)? else { return Ok(Next::End) };
        let mut open = turn.file.take().expect("a turn begins with a file");
        let piece = open.pieces.next_piece()?;
        let position = open.position.load(Relaxed);
        progress.bytes += position - std::mem::replace(&mut open.reported, position);
        let next = match piece {
            Poll::Ready(Some(piece)) => {
                let mut queue = self.queue.lock();
                queue.pieces += 1;
                Next::Piece(queue.pieces - 1, open.file.clone(), piece)
            }
            Poll::Ready(None) => return Ok(Next::Wait(None)),
            Poll::Pending => Next::Wait(Awaited::at(&open.file.origin, position)),
        };
        turn.file = Some(open);
        Ok(next)
    }

    /// `None` once all files have been read.
    fn take_turn(&self, progress: &mut ReadProgress) -> Result<Option<Turn<'_>>> {
        let mut queue = self.queue.lock();
        if !std::mem::replace(&mut queue.is_pruned, true) {
            queue.files.retain(|file| file.may_match(&self.request.filters));
            progress.total_bytes += queue.files.iter().filter_map(|file| file.origin.size()).sum::<u64>();
        }
        loop {
            if let Some(open) = queue.idle.pop() {
                queue.turns += 1;
                return Ok(Some(Turn { scan: self, file: Some(open) }));
            }
            if queue.turns < self.max_open
                && let Some(file) = queue.files.pop_front()
            {
                queue.turns += 1;
                let start = queue.starts.pop_front();
                queue.prefetch_starts(if self.request.limit.is_some() { 1 } else { FILES_AHEAD });
                drop(queue);
                let mut turn = Turn { scan: self, file: None };
                turn.file = Some(self.open(file, start)?);
                return Ok(Some(turn));
            }
            if queue.turns == 0 {
                return Ok(None);
            }
            self.turn_has_ended.wait(&mut queue);
        }
    }

    fn open(&self, file: Arc<RowFile>, start: Option<Prefetched>) -> Result<OpenFile> {
        let stored = |column: &usize| match &file.sources[*column] {
            ColumnSource::Stored(stored) => {
                let usage = self.request.usages.get(column).filter(|_| stored.keeps_values());
                Some((stored.position, usage.cloned().unwrap_or_default()))
            }
            ColumnSource::Constant(_) => None,
        };
        let (columns, usages) = self.request.columns.iter().filter_map(stored).unzip();
        let schema = file.schema.clone()?;
        let stream = match schema.holds_input() {
            true => {
                Stream { bytes: Box::new(std::io::empty()), position: Arc::new(file.origin.size().unwrap_or(0).into()) }
            }
            false => file.origin.stream(file.waits, &self.cancellation)?,
        };
        let pieces = schema.read_partly(stream.bytes, columns, usages)?;
        Ok(OpenFile { pieces, position: stream.position, reported: 0, file, _start: start })
    }
}

struct FileSource {
    scan: Arc<Scan>,
    awaited: Option<Awaited>,
}

impl Source for FileSource {
    fn name(&self) -> String {
        "File".into()
    }

    fn is_ready(&mut self, waker: &Waker) -> bool {
        self.awaited.as_ref().is_none_or(|awaited| match awaited {
            Awaited::Pipe(feed, position) => feed.is_ready(*position, waker),
            Awaited::Remote(bytes) => bytes.is_ready(waker),
        })
    }

    fn read(&mut self, progress: &mut ReadProgress) -> Result<Option<Chunk>> {
        self.awaited = None;
        let (number, file, chunk) = match self.scan.next(progress)? {
            Next::Piece(number, file, parse) => (number, file, parse()?),
            Next::Wait(awaited) => {
                self.awaited = awaited;
                return Ok(Some(Chunk::default()));
            }
            Next::End => return Ok(None),
        };
        progress.rows += chunk.rows as u64;
        let mut parsed = chunk.columns.into_iter();
        let column = |&column: &usize| match &file.sources[column] {
            ColumnSource::Stored(stored) => stored.convert(parsed.next().expect("a column for each that is stored")),
            ColumnSource::Constant(value) => Ok(value.to_column(chunk.rows)),
        };
        let columns: Result<_> = self.scan.request.columns.iter().map(column).collect();
        let columns = columns.map_err(|error| error.context(format_args!("in {}", file.origin.name)))?;
        Ok(Some(Chunk::new(columns, chunk.rows).with_sequence(Sequence::whole(number))))
    }
}
