//! An HTTP connection, which `hyper` speaks, as calls that block.
//!
//! A statement runs on the connection's thread. Instead of a runtime that would drive `hyper` on another, each call here
//! drives it until that call can return, and waits on the socket meanwhile. `hyper` hands over requests and takes responses
//! through a [`Mailbox`].

use std::convert::Infallible;
use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Instant;

use base::{Code, Error, Result, error};
use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use hyper::http::request::Parts;
use hyper::rt::ReadBufCursor;
use hyper::server::conn::http1;
use hyper::{Request, Response};
use parking_lot::Mutex;
use protocol::{Interest, Socket, Waiter};

use crate::service::GREETING_TIME;

/// The most bytes of a request's line and headers.
const MAX_HEAD_BYTES: usize = 1 << 20;
const READ_BYTES: usize = 64 << 10;

pub struct Connection {
    /// `None` once it has ended.
    protocol: Option<Pin<Box<dyn Future<Output = hyper::Result<()>> + Send>>>,
    mailbox: Arc<Mutex<Mailbox>>,
    signals: Arc<Signals>,
    waiter: Waiter,
    /// That of the request which is being answered, until its end has been read.
    body: Option<Incoming>,
    /// Counts the requests, so that the reader of a body can tell that its own has been answered.
    pub exchange: u64,
}

#[derive(Default)]
struct Mailbox {
    request: Option<Request<Incoming>>,
    response: Option<Response<Outgoing>>,
    /// The next of the response's body.
    piece: Option<Bytes>,
    is_last_piece: bool,
    /// Whether `hyper` has a body that it is not done with.
    is_sending: bool,
}

/// What has happened during one poll.
#[derive(Default)]
struct Signals {
    is_woken: AtomicBool,
    awaits_input: AtomicBool,
    awaits_room: AtomicBool,
    /// Whether any bytes have arrived since the last response.
    has_input: AtomicBool,
}

impl Wake for Signals {
    fn wake(self: Arc<Self>) {
        self.is_woken.store(true, Relaxed);
    }
}

impl Connection {
    pub fn new(socket: Socket) -> Self {
        let mailbox = Arc::<Mutex<Mailbox>>::default();
        let signals = Arc::<Signals>::default();
        let waiter = socket.waiter.clone();
        let shared = mailbox.clone();
        let service = hyper::service::service_fn(move |request| {
            shared.lock().request = Some(request);
            let mailbox = shared.clone();
            poll_fn(move |_| {
                mailbox
                    .lock()
                    .response
                    .take()
                    .map_or(Poll::Pending, |response| Poll::Ready(Ok::<_, Infallible>(response)))
            })
        });
        let transport = Transport { socket, signals: signals.clone(), buffer: vec![0; READ_BYTES] };
        let protocol = http1::Builder::new()
            .max_buf_size(MAX_HEAD_BYTES)
            .title_case_headers(true)
            .serve_connection(transport, service);
        Self { protocol: Some(Box::pin(protocol)), mailbox, signals, waiter, body: None, exchange: 0 }
    }

    /// `None` if the connection has ended. `hyper` has then answered any malformed request itself.
    pub fn next_request(&mut self) -> Option<Parts> {
        let has_begun = |own: &mut Self, _: &mut Context| {
            (own.signals.has_input.load(Relaxed) || own.mailbox.lock().request.is_some()).then_some(())
        };
        // The first request must begin at once, and each must then have its head in good time.
        self.waiter.deadline = (self.exchange == 0).then(|| Instant::now() + GREETING_TIME);
        self.drive(has_begun).ok()?;
        self.waiter.deadline = Some(Instant::now() + GREETING_TIME);
        let (head, body) = self.drive(|own, _| own.mailbox.lock().request.take()).ok()?.into_parts();
        self.waiter.deadline = None;
        self.body = Some(body);
        Some(head)
    }

    pub fn has_empty_body(&self) -> bool {
        self.body.as_ref().is_none_or(Body::is_end_stream)
    }

    /// The next bytes of the request's body, or `None` at its end. A body that is cut short is an error.
    pub fn read_body(&mut self) -> Result<Option<Bytes>> {
        while let Some(body) = &self.body
            && !body.is_end_stream()
        {
            let frame = self.drive(|own, context| match Pin::new(own.body.as_mut()?).poll_frame(context) {
                Poll::Ready(frame) => Some(frame),
                Poll::Pending => None,
            })?;
            let Some(frame) = frame else { break };
            let frame = frame.map_err(|cause| {
                self.protocol = None;
                error!(CannotReadAllData, "the body of the request is cut short or malformed: {cause}")
            })?;
            if let Ok(bytes) = frame.into_data() {
                return Ok(Some(bytes));
            }
        }
        self.body = None;
        Ok(None)
    }

    /// The head leaves with the first piece. Without a `length`, the body is sent in chunks.
    pub fn begin_response(&mut self, head: Response<()>, length: Option<u64>) {
        let body = Outgoing { mailbox: self.mailbox.clone(), length };
        let mut mailbox = self.mailbox.lock();
        *mailbox = Mailbox { response: Some(head.map(|()| body)), is_sending: true, ..Mailbox::default() };
    }

    /// Returns when the system has taken it.
    pub fn send(&mut self, piece: Bytes) -> Result<()> {
        self.mailbox.lock().piece = Some(piece).filter(|piece| !piece.is_empty());
        self.drive(|own, _| (own.mailbox.lock().piece.is_none() && own.is_flushed()).then_some(()))
    }

    pub fn end_response(&mut self, last_piece: Bytes) -> Result<()> {
        self.exchange += 1;
        self.body = None;
        self.signals.has_input.store(false, Relaxed);
        let mut mailbox = self.mailbox.lock();
        mailbox.piece = Some(last_piece).filter(|piece| !piece.is_empty());
        mailbox.is_last_piece = true;
        drop(mailbox);
        self.drive(|own, _| (!own.mailbox.lock().is_sending && own.is_flushed()).then_some(()))
    }

    /// Ends the connection. A response that is under way then lacks its last chunk, so no client takes it for whole.
    pub fn break_off(&mut self) {
        self.exchange += 1;
        self.protocol = None;
        // It holds the mailbox in turn.
        let response = self.mailbox.lock().response.take();
        drop(response);
    }

    pub fn is_gone(&mut self) -> bool {
        self.drive(|_, _| Some(())).is_err() || self.protocol.is_none()
    }

    fn is_flushed(&self) -> bool {
        !self.signals.awaits_room.load(Relaxed)
    }

    fn drive<T>(&mut self, mut outcome: impl FnMut(&mut Self, &mut Context) -> Option<T>) -> Result<T> {
        let signals = self.signals.clone();
        let waker = Waker::from(signals.clone());
        let context = &mut Context::from_waker(&waker);
        loop {
            [&signals.is_woken, &signals.awaits_input, &signals.awaits_room]
                .iter()
                .for_each(|flag| flag.store(false, Relaxed));
            self.protocol.take_if(|protocol| protocol.as_mut().poll(context).is_ready());
            if let Some(outcome) = outcome(self, context) {
                return Ok(outcome);
            } else if self.protocol.is_none() {
                return Err(error!(NetworkError, "the client has closed the connection"));
            } else if !signals.is_woken.load(Relaxed) {
                let interest =
                    Interest { reads: signals.awaits_input.load(Relaxed), writes: signals.awaits_room.load(Relaxed) };
                self.waiter
                    .wait(interest)
                    .map_err(|cause| Error::io(Code::NetworkError, "cannot wait for the client", cause))?;
            }
        }
    }
}

struct Outgoing {
    mailbox: Arc<Mutex<Mailbox>>,
    length: Option<u64>,
}

impl Body for Outgoing {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(self: Pin<&mut Self>, _: &mut Context) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let mut mailbox = self.mailbox.lock();
        match mailbox.piece.take() {
            Some(piece) => Poll::Ready(Some(Ok(Frame::data(piece)))),
            None if mailbox.is_last_piece => Poll::Ready(None),
            None => Poll::Pending,
        }
    }

    fn size_hint(&self) -> SizeHint {
        self.length.map_or_else(SizeHint::default, SizeHint::with_exact)
    }
}

impl Drop for Outgoing {
    fn drop(&mut self) {
        let mut mailbox = self.mailbox.lock();
        mailbox.is_sending = false;
        mailbox.piece = None;
    }
}

struct Transport {
    socket: Socket,
    signals: Arc<Signals>,
    buffer: Vec<u8>,
}

/// Notes what to wait for, if a step cannot go on.
fn polled<T>(outcome: io::Result<T>, awaits: &AtomicBool) -> Poll<io::Result<T>> {
    let is_blocked = outcome.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::WouldBlock);
    awaits.store(is_blocked, Relaxed);
    if is_blocked { Poll::Pending } else { Poll::Ready(outcome) }
}

impl hyper::rt::Read for Transport {
    fn poll_read(mut self: Pin<&mut Self>, _: &mut Context, mut room: ReadBufCursor) -> Poll<io::Result<()>> {
        let Self { socket, signals, buffer } = &mut *self;
        let buffer = &mut buffer[..room.remaining().min(READ_BYTES)];
        polled(socket.try_read(buffer), &signals.awaits_input).map_ok(|len| {
            signals.has_input.store(true, Relaxed);
            room.put_slice(&buffer[..len]);
        })
    }
}

impl hyper::rt::Write for Transport {
    fn poll_write(mut self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        polled(self.socket.try_write(bytes), &self.signals.awaits_room)
    }

    fn poll_flush(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        polled(self.socket.try_flush(), &self.signals.awaits_room)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        self.socket.say_goodbye();
        Poll::Ready(Ok(()))
    }
}
