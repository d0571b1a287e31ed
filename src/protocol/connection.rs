//! The client's end of a connection.

use std::fmt::{self, Display};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use base::{Access, Error, Result, bail, error};
use column::{Chunk, Field};

use crate::fields::Fields;
use crate::reports::read_exception;
use crate::{
    ClientHello, ClientPacket, Dialect, Query, ServerCode, ServerHello, ServerPacket, Socket, Wire, revision, tls,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a server gets to end a query that was cancelled. After that, the connection is given up.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(2);

/// A server, and who to be there. It is shown as its address alone.
#[derive(Clone, PartialEq)]
pub struct Endpoint {
    pub host: String,
    pub port: u16,
    pub is_secure: bool,
    pub user: String,
    pub password: String,
    /// Empty for the user's default one.
    pub database: String,
    /// The longest that the server may be silent.
    pub timeout: Duration,
}

impl Endpoint {
    pub const PLAIN_PORT: u16 = 9000;
    pub const SECURE_PORT: u16 = 9440;
}

impl Display for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.host.contains(':') {
            write!(out, "[{}]:{}", self.host, self.port)
        } else {
            write!(out, "{}:{}", self.host, self.port)
        }
    }
}

/// It runs one query at a time.
pub struct Connection {
    wire: Wire,
    dialect: Dialect,
    server: ServerHello,
    address: String,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    /// The answer to a query has not ended.
    Busy,
    /// A packet was read or written in part.
    Broken,
}

impl Connection {
    pub fn open(endpoint: &Endpoint) -> Result<Self> {
        Access::current().expect_host(&endpoint.host, endpoint.port)?;
        let unreachable = |cause| error!(NetworkError, "cannot connect to {endpoint}: {cause}");
        let tcp = connect(endpoint).map_err(unreachable)?;
        let is_near = tcp.peer_addr().is_ok_and(|address| address.ip().is_loopback());
        let tls = endpoint.is_secure.then(|| tls::connect(&endpoint.host)).transpose()?;
        let mut wire = Wire::new(Socket::new(tcp, tls, endpoint.timeout).map_err(unreachable)?);

        wire.socket.waiter.deadline = Some(Instant::now() + CONNECT_TIMEOUT);
        let server = greet(&mut wire, endpoint).map_err(|error| at(error, &endpoint.to_string()))?;
        wire.socket.waiter.deadline = None;
        let dialect = Dialect { is_compressed: !is_near, ..Dialect::with(server.revision)? };
        wire.out.extend(dialect.has(revision::ADDENDUM).then_some(0));
        wire.send()?;
        Ok(Self { wire, dialect, server, address: endpoint.to_string(), state: State::Idle })
    }

    pub fn server(&self) -> &ServerHello {
        &self.server
    }

    /// Whether a query can have settings. Otherwise they must be given with SET.
    pub fn takes_settings(&self) -> bool {
        self.dialect.has(revision::SETTINGS_AS_TEXT)
    }

    /// Whether it can take another query. A server has nothing to say between queries, unless it has hung up.
    pub fn is_usable(&mut self) -> bool {
        self.state == State::Idle && !self.wire.has_news()
    }

    pub fn send_query(&mut self, query: &Query) -> Result<()> {
        query.write(self.dialect, &mut self.wire.out)?;
        self.state = State::Busy;
        // There are no external tables.
        self.end_blocks()
    }

    /// Runs a statement that has no result.
    pub fn execute(&mut self, sql: &str) -> Result<()> {
        self.send_query(&Query::of(sql))?;
        while !matches!(self.receive()?, ServerPacket::End) {}
        Ok(())
    }

    /// Sends rows to insert. It fails as soon as the server has refused earlier ones.
    pub fn send_block(&mut self, header: &[Field], chunk: &Chunk) -> Result<()> {
        while self.wire.has_news() {
            if let ServerPacket::End = self.receive()? {
                bail!(UnknownPacketFromServer, "{} has ended the INSERT before its data", self.address);
            }
        }
        self.dialect.write_block(ClientPacket::DATA, header, chunk, &mut self.wire.out)?;
        self.send()
    }

    pub fn end_blocks(&mut self) -> Result<()> {
        self.dialect.write_block(ClientPacket::DATA, &[], &Chunk::default(), &mut self.wire.out)?;
        self.send()
    }

    /// The next packet of the answer. An exception of the server is an error that ends the answer.
    pub fn receive(&mut self) -> Result<ServerPacket> {
        if self.wire.socket.waiter.heeds_statement {
            base::watch::check_time()?;
        }
        // Until a packet has begun, a wait that is given up leaves the connection sound.
        let code = self.wire.peek().map_err(|error| at(error, &self.address))?;
        let was = std::mem::replace(&mut self.state, State::Broken);
        if code.is_none() || was == State::Broken {
            bail!(NetworkError, "{} has closed the connection before the end of its answer", self.address);
        }
        let packet = ServerPacket::read(&mut self.wire, self.dialect).map_err(|error| at(error, &self.address))?;
        self.state = if matches!(packet, Ok(ServerPacket::End) | Err(_)) { State::Idle } else { State::Busy };
        packet
    }

    /// Stops the query, unless it has ended. An INSERT whose blocks have not ended fails on the server.
    pub fn cancel(&mut self) {
        if self.state != State::Busy {
            return;
        }
        let deadline = Instant::now() + CANCEL_TIMEOUT;
        let own = self.wire.socket.waiter.clone();
        self.wire.socket.waiter.deadline = Some(deadline);
        self.wire.socket.waiter.heeds_statement = false;
        self.wire.out.push(ClientPacket::CANCEL);
        if self.send().is_ok() {
            while self.state == State::Busy && Instant::now() < deadline && self.receive().is_ok() {}
        }
        self.wire.socket.waiter = own;
    }

    fn send(&mut self) -> Result<()> {
        self.wire.send().map_err(|error| {
            self.state = State::Broken;
            at(error, &self.address)
        })
    }
}

fn connect(endpoint: &Endpoint) -> std::io::Result<TcpStream> {
    let mut outcome = Err(std::io::ErrorKind::AddrNotAvailable.into());
    for address in (&*endpoint.host, endpoint.port).to_socket_addrs()? {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
    }
    outcome
}

fn greet(wire: &mut Wire, endpoint: &Endpoint) -> Result<ServerHello> {
    let Endpoint { database, user, password, .. } = endpoint.clone();
    ClientHello { revision: revision::OWN, database, user, password }.write(&mut wire.out);
    wire.send()?;
    match wire.byte()? {
        0 => ServerHello::read(wire),
        code if code == ServerCode::Exception as u8 => Err(read_exception(wire)?),
        _ => Err(error!(UnknownPacketFromServer, "the answer is not in ClickHouse's native protocol")
            .with_hint("that is usually on port 9000, or with TLS on 9440")),
    }
}

/// Names the server in a failure of the connection.
fn at(error: Error, address: &str) -> Error {
    let is_own = error.is_remote() || error.code() == base::Code::QueryWasCancelled;
    if is_own { error } else { error.context(format_args!("while talking to {address}")) }
}
