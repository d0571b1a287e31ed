//! ClickHouse's HTTP interface: a statement in each request, and its result in any format.

mod body;
mod connection;
mod external;
mod guard;
mod options;
mod reply;
mod sessions;

use std::sync::Arc;

use base::{Error, Result};
use body::{RequestBody, Statement};
use connection::Connection;
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use interpreter::{Request, Session};
use options::Options;
use parking_lot::Mutex;
use pipeline::Progress;
use protocol::Socket;
use reply::Reply;
pub use sessions::NamedSessions;
use syntax::ast::Protocol;

use crate::seats::Seat;
use crate::service::{Service, with_place};

/// Shared by a statement, its attendant and the reader of its data.
type Link = Arc<Mutex<Connection>>;

const HEALTHY: &str = "Ok.\n";

/// For a connection that is not let in, and whose request is not read.
pub fn refusal(error: &Error) -> Vec<u8> {
    let text = reply::error_text(error);
    format!("HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{text}", text.len())
        .into()
}

pub fn converse(service: &Service, seat: &Seat, socket: Socket) {
    let link = Arc::new(Mutex::new(Connection::new(socket)));
    loop {
        let Some(head) = link.lock().next_request() else { break };
        if !seat.set_busy(true) || answer(service, &link, &head).is_err() || !seat.set_busy(false) {
            break;
        }
    }
    link.lock().break_off();
}

/// An error ends the connection. That of a statement does not come here.
fn answer(service: &Service, link: &Link, head: &Parts) -> Result<()> {
    let progress = Progress::new();
    let mut reply = Reply::new(link, head.version, &progress);
    if let Err(error) = guard::check(head, service.config.password.is_some()) {
        return reply.finish(Err(error));
    }
    let is_reading = [Method::GET, Method::HEAD].contains(&head.method);
    match head.uri.path() {
        _ if !is_reading && head.method != Method::POST => {
            reply.page(StatusCode::METHOD_NOT_ALLOWED, "Use GET or POST.\n")
        }
        "/ping" | "/replicas_status" => reply.page(StatusCode::OK, HEALTHY),
        "/" if is_reading && head.uri.query().is_none() => reply.page(StatusCode::OK, HEALTHY),
        "/" | "/query" => {
            let outcome = run(service, link, head, &mut reply, &progress);
            reply.finish(outcome)
        }
        _ => reply.page(StatusCode::NOT_FOUND, "There is no such page. Queries go to `/`.\n"),
    }
}

/// A named session is free again when this returns, and so before the client hears the end.
fn run(service: &Service, link: &Link, head: &Parts, reply: &mut Reply, progress: &Progress) -> Result<()> {
    let mut options = Options::of(head)?;
    let user = service.authenticate(&options.user, &options.password)?;
    let mut body = RequestBody::open(link, head, &options)?;
    let tables = external::take_tables(&mut body, head, &mut options)?;
    let statement = Statement::read(&options.query, body)?;
    let _admitted = service.admit(&statement.text)?;

    let request = Request {
        protocol: Some(Protocol::Http),
        settings: options.settings.clone(),
        parameters: options.parameters.clone(),
        database: options.database.clone(),
        is_read_only: head.method != Method::POST,
        tables,
        upload: statement.upload(),
    };
    let serve = |session: &mut Session| {
        if let Some(id) = &options.query_id {
            session.next_query_id.clone_from(id);
        }
        reply.prepare(head, &options, session, &service.time_zone)?;
        session.cancellation.reset();
        let cancellation = session.cancellation.clone();
        let attended = link.clone();
        let _attended = service.attendants.attend(move || {
            if attended.try_lock().is_some_and(|mut connection| connection.is_gone()) {
                cancellation.cancel();
            }
        });
        let text = statement.with_data()?;
        let report = session
            .serve(request, &text, progress, reply)
            .map_err(|error| with_place(error, &statement.text, &text))?;
        reply.result_rows = report.rows.unwrap_or(0);
        Ok(())
    };
    match &options.session {
        Some(named) => service.named_sessions.lend(user, named, || service.new_session(user), serve),
        None => serve(&mut service.new_session(user)),
    }
}
