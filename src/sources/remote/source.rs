//! Reading the answer of one shard. A thread of its own waits for the blocks, so that no worker does.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::task::Waker;
use std::thread::JoinHandle;

use base::watch::Watch;
use base::{Cancellation, Result, bail, error};
use column::{Chunk, Sequence};
use expr::cast::{CastMode, cast};
use parking_lot::Mutex;
use pipeline::{ReadProgress, Source, ThreadContext};
use protocol::{Block, Connection, ServerPacket};
use table::ScanRequest;

use super::table::{Asking, Far};

const BLOCKS_AHEAD: usize = 4;

enum News {
    Rows(Chunk),
    Progress(ReadProgress),
    End(Result<()>),
}

pub(super) struct ShardSource {
    scan: Arc<ShardScan>,
    /// It is started by the first read, since by then the sets that filters use are filled.
    running: Option<Running>,
    next: Option<News>,
    chunks: u64,
}

struct ShardScan {
    far: Arc<Far>,
    shard: usize,
    request: Arc<ScanRequest>,
    waker: Mutex<Option<Waker>>,
}

struct Running {
    news: Receiver<News>,
    thread: JoinHandle<()>,
    cancellation: Cancellation,
}

impl ShardSource {
    pub fn new(far: Arc<Far>, shard: usize, request: Arc<ScanRequest>) -> Self {
        Self {
            scan: Arc::new(ShardScan { far, shard, request, waker: Mutex::default() }),
            running: None,
            next: None,
            chunks: 0,
        }
    }

    fn start(&self) -> Running {
        let (sender, news) = mpsc::sync_channel(BLOCKS_AHEAD);
        let watch = Watch::current().map(|watch| Watch { cancellation: watch.cancellation.child(), ..watch });
        let cancellation = watch.as_ref().map(|watch| watch.cancellation.clone()).unwrap_or_default();
        let (scan, context) = (self.scan.clone(), ThreadContext::current());
        let thread = std::thread::spawn(move || {
            let _attached = context.attach();
            let _watch = watch.map(Watch::install);
            let _ = scan.tell(&sender, News::End(scan.run(&sender)));
        });
        Running { news, thread, cancellation }
    }

    /// Whether there is news.
    fn poll(&mut self) -> bool {
        if let (None, Some(running)) = (&self.next, &self.running) {
            self.next = match running.news.try_recv() {
                Ok(news) => Some(news),
                Err(TryRecvError::Empty) => None,
                Err(TryRecvError::Disconnected) => {
                    Some(News::End(Err(error!(LogicalError, "the reader of a shard is gone"))))
                }
            };
        }
        self.next.is_some()
    }
}

impl Source for ShardSource {
    fn name(&self) -> String {
        "Remote".into()
    }

    fn is_ready(&mut self, waker: &Waker) -> bool {
        *self.scan.waker.lock() = Some(waker.clone());
        self.running.is_none() || self.poll()
    }

    fn read(&mut self, progress: &mut ReadProgress) -> Result<Option<Chunk>> {
        if self.running.is_none() {
            self.running = Some(self.start());
        }
        self.poll();
        match self.next.take() {
            Some(News::Rows(chunk)) => {
                self.chunks += 1;
                return Ok(Some(chunk.with_sequence(Sequence::whole(self.chunks - 1))));
            }
            Some(News::End(outcome)) => return outcome.map(|()| None),
            Some(News::Progress(read)) => *progress = read,
            None => {}
        }
        Ok(Some(Chunk::default()))
    }
}

/// The thread is waited for, so that the server has heard of a cancellation before the process ends.
impl Drop for ShardSource {
    fn drop(&mut self) {
        if let Some(Running { news, thread, cancellation }) = self.running.take() {
            *self.scan.waker.lock() = None;
            cancellation.cancel();
            drop(news);
            let _ = thread.join();
        }
    }
}

impl ShardScan {
    fn tell(&self, sender: &SyncSender<News>, news: News) -> Result<()> {
        sender.send(news).map_err(|_| error!(QueryWasCancelled, "no more rows are wanted"))?;
        let waker = self.waker.lock().take();
        waker.into_iter().for_each(Waker::wake);
        Ok(())
    }

    fn run(&self, sender: &SyncSender<News>) -> Result<()> {
        let [filtered, plain] = [true, false].map(|filters| self.far.asking(&self.request, filters));
        let mut has_begun = false;
        match self.ask(&filtered, sender, &mut has_begun) {
            // A server that does not understand a condition says so before it begins its answer.
            Err(error) if error.is_remote() && !has_begun && plain.sql != filtered.sql => {
                self.ask(&plain, sender, &mut has_begun)
            }
            outcome => outcome,
        }
    }

    fn ask(&self, asking: &Asking, sender: &SyncSender<News>, has_begun: &mut bool) -> Result<()> {
        let mut connection = self.far.cluster.connect(self.shard)?;
        let mut follow = |connection: &mut Connection| loop {
            match connection.receive()? {
                ServerPacket::Data(block) if block.chunk.rows > 0 => {
                    *has_begun = true;
                    self.tell(sender, News::Rows(self.wanted(block, asking)?))?;
                }
                ServerPacket::Data(_) => *has_begun = true,
                ServerPacket::Progress(report) => self.tell(sender, News::Progress(report.read))?,
                ServerPacket::End => return Ok(()),
                _ => {}
            }
        };
        let outcome = self
            .far
            .cluster
            .send(&mut connection, &asking.sql, asking.shares_settings)
            .and_then(|()| follow(&mut connection));
        connection.cancel();
        outcome
    }

    /// The shards need not agree on the types.
    fn wanted(&self, block: Block, asking: &Asking) -> Result<Chunk> {
        let column = |(&position, &column): (&usize, &usize)| {
            let wanted = &self.far.header[column];
            match block.header.get(position).filter(|given| given.name == wanted.name) {
                Some(given) if given.data_type == wanted.data_type => Ok(block.chunk.columns[position].clone()),
                Some(given) => {
                    cast(&block.chunk.columns[position], &given.data_type, &wanted.data_type, CastMode::Plain)
                }
                None => bail!(NotFoundColumnInBlock, "the server's answer lacks the column `{}`", wanted.name),
            }
        };
        Ok(Chunk::new(
            asking.positions.iter().zip(&self.request.columns).map(column).collect::<Result<_>>()?,
            block.chunk.rows,
        ))
    }
}
