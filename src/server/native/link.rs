//! A native connection as its statement, that statement's attendant and the reader of its data share it. Each holds it
//! for whole packets.

use std::io::BufRead;
use std::time::Duration;

use base::{Cancellation, Code, Result, bail};
use pipeline::Progress;
use protocol::{ClientPacket, Dialect, ProgressReport, Query, ServerCode, Wire, revision};

/// A client gives up on a server that is silent, so progress is sent this often even if there is none.
const HEARTBEAT: Duration = Duration::from_secs(5);
/// Smaller packets are gathered, so that a short answer takes one write.
const GATHERED_BYTES: usize = 16 << 10;

pub struct Link {
    pub wire: Wire,
    pub dialect: Dialect,
    pub tells_progress: bool,
    /// Whether the statement has asked for blocks. Old clients expect nothing but the outcome after those.
    pub has_uploaded: bool,
    /// Counts the statements, so that the reader of an INSERT's data can tell that its own has ended.
    pub statement: u64,
    /// The session's.
    cancellation: Cancellation,
    progress: Progress,
    told: ProgressReport,
    is_cancelled_by_client: bool,
    /// Whether a packet has been read or written in part.
    is_unreadable: bool,
    is_unwritable: bool,
}

impl Link {
    pub fn new(wire: Wire, dialect: Dialect, cancellation: Cancellation) -> Self {
        Self {
            wire,
            dialect,
            tells_progress: false,
            has_uploaded: false,
            statement: 0,
            cancellation,
            progress: Progress::new(),
            told: ProgressReport::default(),
            is_cancelled_by_client: false,
            is_unreadable: false,
            is_unwritable: false,
        }
    }

    /// `None` if the client has left, or has been idle for too long.
    pub fn next_request(&mut self) -> Result<Option<ClientPacket>> {
        let has_packet = !self.is_unreadable && matches!(self.wire.peek(), Ok(Some(_)));
        has_packet.then(|| self.read_packet()).transpose()
    }

    pub fn read_packet(&mut self) -> Result<ClientPacket> {
        ClientPacket::read(&mut self.wire, self.dialect).inspect_err(|_| self.is_unreadable = true)
    }

    /// Sends what has been gathered, and then these packets.
    pub fn send(&mut self, packets: &[u8]) -> Result<()> {
        if self.is_unwritable {
            bail!(NetworkError, "the connection is lost");
        }
        self.wire.send_with(packets).inspect_err(|_| self.is_unwritable = true)
    }

    /// Sends packets now or soon.
    pub fn send_soon(&mut self, packets: &[u8]) -> Result<()> {
        if self.wire.out.len() + packets.len() < GATHERED_BYTES {
            self.wire.out.extend(packets);
            return Ok(());
        }
        // The attendant seldom gets its turn beside a busy result.
        self.hear();
        self.tell_progress();
        self.send(packets)
    }

    pub fn begin(&mut self, query: &Query, progress: &Progress) {
        self.dialect.is_compressed = query.is_compressed;
        self.progress = progress.clone();
        self.told = ProgressReport::default();
        self.is_cancelled_by_client = false;
    }

    pub fn attend(&mut self) {
        self.hear();
        self.tell_progress();
        if self.send(&[]).is_err() {
            self.cancellation.cancel();
        }
    }

    /// Sends the last packets of an answer.
    pub fn end(&mut self, outcome: Result<()>, has_result: bool) -> Result<()> {
        let takes_progress = !std::mem::take(&mut self.has_uploaded) || self.dialect.has(revision::EVENTS_IN_INSERT);
        self.statement += 1;
        match outcome {
            // A client that has had enough of a result expects no error. A write that is cancelled must not look done.
            Err(error) if !(self.is_cancelled_by_client && has_result && error.code() == Code::QueryWasCancelled) => {
                Dialect::write_exception(&error, &mut self.wire.out);
            }
            _ => {
                self.tells_progress = takes_progress;
                self.tell_progress();
                self.wire.out.push(ServerCode::End as u8);
            }
        }
        self.send(&[])
    }

    /// Cancels the statement if the client asks for that, or has gone.
    fn hear(&mut self) {
        if self.is_unreadable || !self.wire.has_news() {
            return;
        }
        match self.wire.peek() {
            Ok(Some(ClientPacket::CANCEL)) if self.tells_progress => {
                self.wire.consume(1);
                self.is_cancelled_by_client = true;
            }
            // The data of an INSERT, of which a Cancel is a part, is for its reader.
            Ok(Some(_)) => return,
            Ok(None) | Err(_) => self.is_unreadable = true,
        }
        self.cancellation.cancel();
    }

    fn tell_progress(&mut self) {
        let now = ProgressReport {
            read: self.progress.snapshot(),
            written: self.progress.written(),
            elapsed: self.progress.elapsed(),
        };
        let news = now.since(self.told);
        let is_due = news.elapsed > HEARTBEAT || news != ProgressReport { elapsed: news.elapsed, ..Default::default() };
        if self.tells_progress && is_due {
            news.write(self.dialect, &mut self.wire.out);
            self.told = now;
        }
    }
}
