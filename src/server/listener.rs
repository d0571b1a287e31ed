//! One protocol's port, on each of the server's addresses.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use base::{Result, error};
use interpreter::SESSION_STACK_BYTES;
use nix::poll::{PollFd, PollFlags, poll};
use protocol::Socket;
use syntax::ast::Protocol;

use crate::service::Service;
use crate::{http, native};

/// How often named sessions are looked over while no client connects.
const TIDYING_MILLISECONDS: u16 = 5000;
/// The pause after `accept` has failed, as it does while the process has too many files open.
const BACK_OFF: Duration = Duration::from_millis(50);

/// Dropping it closes the port.
pub struct Listener {
    /// Where it listens, in words.
    pub place: String,
    /// Its end wakes the thread.
    stop: Option<PipeWriter>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    pub fn open(service: Arc<Service>, protocol: Protocol) -> Result<Self> {
        let mut port = service.config.port(protocol);
        let mut sockets = Vec::new();
        let mut addresses = Vec::new();
        for host in service.config.hosts()? {
            let address = SocketAddr::new(host.address, port);
            match bind(address) {
                Ok((socket, bound)) => {
                    port = bound.port();
                    sockets.push(socket);
                    addresses.push(bound.to_string());
                }
                // A client of `localhost` may try this address first, and must not reach some other program there.
                Err(cause) if host.is_optional && cause.kind() != ErrorKind::AddrInUse => {}
                Err(cause) => {
                    let flag = format!("--{}_port", protocol.keyword().to_lowercase());
                    return Err(error!(NetworkError, "cannot listen on {address}: {cause}")
                        .with_hint(format!("{flag} chooses another port")));
                }
            }
        }
        let security = if service.identity.is_some() { " with TLS" } else { "" };
        let place = format!("{} for {}{security}", addresses.join(" and "), protocol.keyword());
        let failed = |cause| error!(NetworkError, "cannot listen: {cause}");
        let (stopped, stop) = io::pipe().map_err(failed)?;
        let thread = thread::Builder::new()
            .name("listener".into())
            .spawn(move || listen(&service, protocol, &sockets, &stopped));
        Ok(Self { place, stop: Some(stop), thread: Some(thread.map_err(failed)?) })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.stop = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn bind(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let socket = TcpListener::bind(address)?;
    socket.set_nonblocking(true)?;
    socket.local_addr().map(|bound| (socket, bound))
}

fn listen(service: &Arc<Service>, protocol: Protocol, sockets: &[TcpListener], stopped: &PipeReader) {
    let descriptors = [stopped.as_fd()].into_iter().chain(sockets.iter().map(AsFd::as_fd));
    let mut watched = Vec::from_iter(descriptors.map(|descriptor| PollFd::new(descriptor, PollFlags::POLLIN)));
    while poll(&mut watched, TIDYING_MILLISECONDS).is_err() || watched[0].any() != Some(true) {
        service.named_sessions.forget_expired();
        for socket in sockets {
            match socket.accept() {
                // A connection that cannot be set up is closed, which is all that its client can be told.
                Ok((tcp, _)) => drop(welcome(service, protocol, tcp)),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                Err(_) => thread::sleep(BACK_OFF),
            }
        }
    }
}

fn welcome(service: &Arc<Service>, protocol: Protocol, tcp: TcpStream) -> io::Result<()> {
    let tls = service.identity.as_ref().map(|identity| identity.accept()).transpose().map_err(io::Error::other)?;
    let mut socket = Socket::new(tcp, tls, service.config.idle_timeout)?;
    let seat = match service.seats.take(protocol, socket.waiter.clone()) {
        Ok(seat) => seat,
        // The refusal is short, so the write does not wait. Under TLS it never leaves, for want of a handshake.
        Err(refusal) => {
            return socket.write_all(&match protocol {
                Protocol::Tcp => native::refusal(&refusal),
                Protocol::Http => http::refusal(&refusal),
            });
        }
    };
    let service = service.clone();
    let converse = move || {
        let waiter = socket.waiter.clone();
        match protocol {
            Protocol::Tcp => native::converse(&service, &seat, socket),
            Protocol::Http => http::converse(&service, &seat, socket),
        }
        waiter.linger();
        // Whoever waits for the seats may then end the engine, which must have no other owner.
        drop(service);
        drop(seat);
    };
    thread::Builder::new().name("connection".into()).stack_size(SESSION_STACK_BYTES).spawn(converse).map(drop)
}
