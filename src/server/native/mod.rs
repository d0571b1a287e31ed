//! A connection of the native protocol, which is one session.

mod link;
mod result;
mod upload;

use std::collections::HashMap;
use std::io::BufRead;
use std::sync::Arc;
use std::time::Instant;

use base::{Code, Error, Result, Settings, bail};
use column::{Chunk, Header};
use interpreter::{ExternalTable, Request, Session};
use link::Link;
use parking_lot::Mutex;
use pipeline::Progress;
use protocol::{ClientHello, ClientPacket, Dialect, Query, ServerCode, ServerHello, Socket, Wire};
use result::NativeClient;
use syntax::InlineData;
use syntax::ast::Protocol;
use table::ChunkTable;

use crate::seats::Seat;
use crate::service::{GREETING_TIME, Service, only_statement, with_place};

const WRONG_PORT: &[u8] =
    b"HTTP/1.0 400 Bad Request\r\n\r\nThis port is for the native protocol. HTTP is usually on port 8123.\n";

pub fn refusal(error: &Error) -> Vec<u8> {
    let mut packet = Vec::new();
    Dialect::write_exception(error, &mut packet);
    packet
}

pub fn converse(service: &Service, seat: &Seat, socket: Socket) {
    let mut wire = Wire::new(socket);
    let (mut session, dialect) = match greet(service, &mut wire) {
        Ok(Some(greeted)) => greeted,
        Ok(None) => return,
        Err(error) => return drop(wire.send_with(&refusal(&error))),
    };
    let link = Arc::new(Mutex::new(Link::new(wire, dialect, session.cancellation.clone())));
    if let Err(error) = answer_packets(service, seat, &mut session, &link) {
        let _ = link.lock().send(&refusal(&error));
    }
    link.lock().wire.socket.say_goodbye();
}

/// `None` if the peer is no native client.
fn greet(service: &Service, wire: &mut Wire) -> Result<Option<(Session, Dialect)>> {
    wire.socket.waiter.deadline = Some(Instant::now() + GREETING_TIME);
    match wire.peek()? {
        Some(0) => wire.consume(1),
        Some(b'A'..=b'Z') => return wire.send_with(WRONG_PORT).map(|()| None),
        Some(other) => bail!(UnexpectedPacketFromClient, "the first packet is {other}, and no hello"),
        None => return Ok(None),
    }
    let hello = ClientHello::read(wire)?;
    let dialect = Dialect::with(hello.revision)?;
    let mut session = service.new_session(service.authenticate(&hello.user, &hello.password)?);
    if !hello.database.is_empty() {
        session.use_database(&hello.database)?;
    }
    ServerHello::own(&service.time_zone).write(&mut wire.out);
    wire.send()?;
    // Some clients send the addendum only with their first query.
    wire.socket.waiter.deadline = None;
    hello.skip_addendum(wire)?;
    Ok(Some((session, dialect)))
}

/// An error ends the connection. That of a statement does not come here.
fn answer_packets(service: &Service, seat: &Seat, session: &mut Session, link: &Arc<Mutex<Link>>) -> Result<()> {
    loop {
        let Some(packet) = link.lock().next_request()? else { return Ok(()) };
        let mut reply = Vec::new();
        match packet {
            ClientPacket::Query(query) => {
                if !seat.set_busy(true) {
                    return Ok(());
                }
                answer_query(service, session, link, query)?;
                if !seat.set_busy(false) {
                    return Ok(());
                }
            }
            ClientPacket::Ping => reply.push(ServerCode::Pong as u8),
            ClientPacket::TablesStatus(tables) => Dialect::write_tables_status(&tables, &mut reply),
            // These were on their way when their query ended, as an INSERT does that fails.
            ClientPacket::Cancel | ClientPacket::Data(_) | ClientPacket::Scalar => {}
        }
        link.lock().send(&reply)?;
    }
}

fn answer_query(service: &Service, session: &mut Session, link: &Arc<Mutex<Link>>, query: Query) -> Result<()> {
    let progress = Progress::new();
    session.cancellation.reset();
    link.lock().begin(&query, &progress);
    // They follow the query even if that is refused.
    let tables = {
        progress.memory.set_limit(session.settings.max_memory_usage);
        let _account = progress.memory.clone().install();
        external_tables(&mut link.lock())?
    };
    let mut client = NativeClient::new(link);
    let outcome = run(service, session, &mut client, query, tables, &progress);
    link.lock().end(outcome, client.has_result)
}

fn run(
    service: &Service,
    session: &mut Session,
    client: &mut NativeClient,
    query: Query,
    tables: HashMap<String, ExternalTable>,
    progress: &Progress,
) -> Result<()> {
    let _admitted = service.admit(&query.text)?;
    if query.is_partial {
        bail!(NotImplemented, "granula gives finished results, so it cannot be one of several shards of a query");
    }
    let data_start = syntax::data_start(&query.text);
    let mut statement = only_statement(&query.text, data_start)?;
    let data = data_start.map(|offset| InlineData { offset, bytes: &query.text[offset..] });
    statement.data = data
        .filter(|data| !matches!(data.bytes.trim_ascii(), b"" | b";"))
        .map(|data| syntax::as_whole(&statement, data));

    // As in ClickHouse, an unknown setting is passed over unless the client has marked it as important.
    let is_known = |(name, value): &(String, String)| {
        Settings::default().set(name, value).map_err(|error| error.code()) != Err(Code::UnknownSetting)
    };
    let request = Request {
        protocol: Some(Protocol::Tcp),
        settings: query.settings.into_iter().chain(query.optional_settings.into_iter().filter(is_known)).collect(),
        parameters: query.parameters,
        tables,
        upload: statement.data.is_none().then(|| upload::of(client.link.clone(), query.is_secondary)),
        ..Request::default()
    };
    if !query.id.is_empty() {
        session.next_query_id = query.id;
    }
    // A client that waits for the header of its INSERT takes no progress.
    client.link.lock().tells_progress = data_start.is_none();
    let attended = client.link.clone();
    let _attended = service.attendants.attend(move || attended.try_lock().iter_mut().for_each(|link| link.attend()));
    session
        .serve(request, &statement, progress, client)
        .map(drop)
        .map_err(|error| with_place(error, &query.text, &statement))
}

fn external_tables(link: &mut Link) -> Result<HashMap<String, ExternalTable>> {
    let mut tables = HashMap::<String, (Header, Vec<Chunk>)>::new();
    loop {
        match link.read_packet()? {
            ClientPacket::Data(block) if block.header.is_empty() => break,
            ClientPacket::Data(block) => {
                let name = if block.table.is_empty() { "_data" } else { &block.table };
                let (header, chunks) = tables.entry(name.into()).or_insert_with(|| (block.header.clone(), Vec::new()));
                chunks.push(block.into_chunk_of(header)?);
            }
            ClientPacket::Scalar => {}
            _ => bail!(UnexpectedPacketFromClient, "a query must be followed by its blocks, and by an empty one"),
        }
    }
    let table = |(header, chunks)| ExternalTable::Blocks(Arc::new(ChunkTable::new("Memory", header, chunks)));
    Ok(tables.into_iter().map(|(name, rows)| (name, table(rows))).collect())
}
