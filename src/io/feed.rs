//! A pipe or a connection, read by a thread of its own so that no worker ever waits for it.

use std::any::Any;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::{ByteSource, Reader, WaitPolicy};

const PIECE_BYTES: usize = 256 << 10;
/// How far the thread reads ahead of the foremost reader.
const READ_AHEAD_BYTES: u64 = 4 << 20;
const CANCELLATION_CHECK: Duration = Duration::from_millis(20);

const ABANDONMENT_CHECK: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Feed {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The bytes in memory, each piece with its offset. The last ends at `end`.
    pieces: VecDeque<(u64, Vec<u8>)>,
    end: u64,
    /// How far the foremost reader has come.
    furthest: u64,
    /// The bytes before `pieces`, if they are kept.
    spool: Option<File>,
    keeps_all: bool,
    outcome: Option<Result<(), Arc<io::Error>>>,
    wakers: Vec<Waker>,
}

impl Feed {
    /// An input up to this size stays in memory, and so can always be read again. It covers the sample.
    pub const KEPT_BYTES: u64 = 48 << 20;

    /// The source as a pipe, if it is one.
    pub(crate) fn behind(source: &Arc<dyn ByteSource>) -> Option<Arc<Self>> {
        (source.clone() as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    pub(crate) fn start(pipe: impl Read + Send + 'static) -> Arc<Self> {
        let feed = Arc::new(Self::default());
        let shared = feed.clone();
        std::thread::spawn(move || {
            let outcome = shared.pump(pipe);
            shared.update(|state| state.outcome = Some(outcome.map_err(Arc::new)));
        });
        feed
    }

    /// From now on, what does not stay in memory goes to a temporary file.
    pub fn keep_all(&self) {
        let mut state = self.state.lock();
        state.keeps_all |= state.start() == 0;
    }

    /// Whether a reader at `offset` has something to do. If not, `waker` is woken when it has.
    pub fn is_ready(&self, offset: u64, waker: &Waker) -> bool {
        let mut state = self.state.lock();
        let is_ready = state.can_read(offset);
        if !is_ready && !state.wakers.iter().any(|known| known.will_wake(waker)) {
            state.wakers.push(waker.clone());
        }
        is_ready
    }

    fn pump(self: &Arc<Self>, mut pipe: impl Read) -> io::Result<()> {
        let mut buffer = vec![0; PIECE_BYTES];
        loop {
            let mut state = self.state.lock();
            while state.end - state.furthest >= READ_AHEAD_BYTES {
                // All who could read the rest are gone.
                if Arc::strong_count(self) == 1 {
                    return Ok(());
                }
                self.changed.wait_for(&mut state, ABANDONMENT_CHECK);
            }
            state.evict()?;
            drop(state);
            match pipe.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(len) => self.update(|state| {
                    state.pieces.push_back((state.end, buffer[..len].to_vec()));
                    state.end += len as u64;
                }),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        let wakers = std::mem::take(&mut state.wakers);
        drop(state);
        self.changed.notify_all();
        wakers.into_iter().for_each(Waker::wake);
    }
}

impl ByteSource for Feed {
    fn size(&self) -> Option<u64> {
        None
    }

    fn seeks(&self) -> bool {
        false
    }

    fn stream(self: Arc<Self>, range: Range<u64>, wait_policy: &WaitPolicy) -> io::Result<Reader> {
        Ok(Box::new(FeedReader { feed: self, offset: 0, wait_policy: wait_policy.clone() }.take(range.end)))
    }
}

impl State {
    fn start(&self) -> u64 {
        self.pieces.front().map_or(self.end, |piece| piece.0)
    }

    fn can_read(&self, offset: u64) -> bool {
        offset < self.end || self.outcome.is_some()
    }

    fn evict(&mut self) -> io::Result<()> {
        let furthest = self.furthest;
        while furthest > Feed::KEPT_BYTES
            && let Some((_, bytes)) = self.pieces.pop_front_if(|(start, bytes)| *start + bytes.len() as u64 <= furthest)
        {
            if self.keeps_all {
                let spool = self.spool.take().map_or_else(tempfile::tempfile, Ok)?;
                self.spool.insert(spool).write_all(&bytes)?;
            }
        }
        Ok(())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if offset < self.start() {
            let gone = || io::Error::new(ErrorKind::NotSeekable, "this much of a pipe can be read only once");
            return self.spool.as_ref().ok_or_else(gone)?.read_at(buffer, offset);
        }
        if offset < self.end {
            let (start, bytes) = &self.pieces[self.pieces.partition_point(|piece| piece.0 <= offset) - 1];
            return (&bytes[(offset - start) as usize..]).read(buffer);
        }
        match &self.outcome {
            None => Err(ErrorKind::WouldBlock.into()),
            Some(Ok(())) => Ok(0),
            Some(Err(cause)) => Err(match cause.get_ref().and_then(|inner| inner.downcast_ref::<base::Error>()) {
                Some(error) => io::Error::other(error.clone()),
                None => io::Error::new(cause.kind(), cause.clone()),
            }),
        }
    }
}

struct FeedReader {
    feed: Arc<Feed>,
    offset: u64,
    wait_policy: WaitPolicy,
}

impl Read for FeedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut state = self.feed.state.lock();
        while !state.can_read(self.offset) {
            self.wait_policy.cancellation.check().map_err(io::Error::other)?;
            if self.wait_policy.ends_after.is_some_and(|bytes| self.offset >= bytes) {
                break;
            }
            self.feed.changed.wait_for(&mut state, CANCELLATION_CHECK);
        }
        let len = state.read_at(self.offset, buffer)?;
        self.offset += len as u64;
        state.furthest = state.furthest.max(self.offset);
        if state.end - state.furthest <= READ_AHEAD_BYTES / 2 {
            self.feed.changed.notify_all();
        }
        Ok(len)
    }
}
