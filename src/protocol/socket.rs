//! A TCP connection, perhaps under TLS, on which no wait is endless.
//!
//! The socket itself never blocks. A read or write that cannot go on waits in `poll`, and gives up when the peer has been
//! silent for too long, or when the statement of the thread is cancelled.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base::error;
use base::watch::Watch;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

const CANCELLATION_CHECK: Duration = Duration::from_millis(50);
/// How long a closed connection goes on reading, at most.
const LINGER: Duration = Duration::from_secs(5);

pub struct Socket {
    pub waiter: Waiter,
    tls: Option<Box<rustls::Connection>>,
}

/// Waits until a socket can go on.
#[derive(Clone)]
pub struct Waiter {
    tcp: Arc<TcpStream>,
    /// The longest silence of the peer.
    pub timeout: Duration,
    /// For an exchange that must end in time, however busy the peer is.
    pub deadline: Option<Instant>,
    /// Whether a wait ends when the thread's statement is cancelled or out of time.
    pub heeds_statement: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Interest {
    pub reads: bool,
    pub writes: bool,
}

impl Waiter {
    pub fn wait(&self, interest: Interest) -> io::Result<()> {
        let started = Instant::now();
        let patience = self
            .deadline
            .map_or(self.timeout, |deadline| self.timeout.min(deadline.saturating_duration_since(started)));
        let watch = Watch::current().filter(|_| self.heeds_statement);
        let mut events = PollFlags::empty();
        events.set(PollFlags::POLLIN, interest.reads);
        events.set(PollFlags::POLLOUT, interest.writes);
        while let Some(left) = patience.checked_sub(started.elapsed()).filter(|left| !left.is_zero()) {
            let slice = if watch.is_some() { left.min(CANCELLATION_CHECK) } else { left };
            let slice = PollTimeout::try_from(slice.max(Duration::from_millis(1))).unwrap_or(PollTimeout::MAX);
            match poll(&mut [PollFd::new(self.tcp.as_fd(), events)], slice) {
                Ok(0) | Err(Errno::EINTR) => watch.iter().try_for_each(Watch::check).map_err(io::Error::other)?,
                outcome => return outcome.map(drop).map_err(io::Error::from),
            }
        }
        Err(io::Error::other(error!(
            SocketTimeout,
            "the other side has been too slow, or silent for {} s",
            patience.as_secs()
        )))
    }

    /// Ends the connection at once, and with it any wait.
    pub fn cut(&self) {
        let _ = self.tcp.shutdown(Shutdown::Both);
    }

    /// Ends the connection. A close with unread bytes would reset it, and the peer might lose our last words.
    pub fn linger(&self) {
        let _ = self.tcp.shutdown(Shutdown::Write);
        let patient = Self { deadline: Some(Instant::now() + LINGER), heeds_statement: false, ..self.clone() };
        let mut socket = Socket { waiter: patient, tls: None };
        let started = Instant::now();
        while started.elapsed() < LINGER && matches!(socket.read(&mut [0; 16 << 10]), Ok(1..)) {}
    }
}

impl Socket {
    /// The handshake of `tls` takes place during the first read.
    pub fn new(tcp: TcpStream, tls: Option<rustls::Connection>, timeout: Duration) -> io::Result<Self> {
        tcp.set_nodelay(true)?;
        tcp.set_nonblocking(true)?;
        let waiter = Waiter { tcp: Arc::new(tcp), timeout, deadline: None, heeds_statement: true };
        Ok(Self { waiter, tls: tls.map(Box::new) })
    }

    /// This and the next two fail with `WouldBlock` instead of waiting.
    pub fn try_read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut tcp = &*self.waiter.tcp;
        let Some(tls) = &mut self.tls else { return tcp.read(buffer) };
        loop {
            match tls.reader().read(buffer) {
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                // Both protocols show by their own framing whether they were cut short.
                Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                outcome => return outcome,
            }
            tls.read_tls(&mut tcp)?;
            let outcome = tls.process_new_packets();
            // The next step of the handshake, or the alert that ends it.
            while tls.wants_write() && tls.write_tls(&mut tcp).is_ok() {}
            outcome.map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))?;
        }
    }

    pub fn try_write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.try_flush()?;
        match &mut self.tls {
            Some(tls) => tls.writer().write(bytes),
            None => (&*self.waiter.tcp).write(bytes),
        }
    }

    pub fn try_flush(&mut self) -> io::Result<()> {
        while let Some(tls) = self.tls.as_mut().filter(|tls| tls.wants_write()) {
            tls.write_tls(&mut &*self.waiter.tcp)?;
        }
        Ok(())
    }

    /// Tells a peer under TLS that nothing follows.
    pub fn say_goodbye(&mut self) {
        self.tls.iter_mut().for_each(|tls| tls.send_close_notify());
        let _ = self.try_flush();
    }

    fn until_done<T>(&mut self, interest: Interest, mut step: impl FnMut(&mut Self) -> io::Result<T>) -> io::Result<T> {
        loop {
            match step(self) {
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => self.waiter.wait(interest)?,
                outcome => return outcome,
            }
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.until_done(Interest { reads: true, writes: false }, |socket| socket.try_read(buffer))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.until_done(Interest { reads: false, writes: true }, |socket| socket.try_write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.until_done(Interest { reads: false, writes: true }, Self::try_flush)
    }
}
