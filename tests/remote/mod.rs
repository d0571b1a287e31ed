//! Data on other machines. Each test starts its own servers, on loopback.

mod cluster;
mod s3;
mod states;
mod web;

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::program::{Run, Sandbox};

#[derive(Clone)]
struct Request {
    method: String,
    path: String,
    query: HashMap<String, String>,
    /// By their names in lower case.
    headers: HashMap<String, String>,
    body: Vec<u8>,
}

#[derive(Default)]
struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
    /// Whether the connection is closed half way through the body.
    breaks_off: bool,
}

impl Answer {
    fn of(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, body: body.into(), ..Self::default() }
    }

    fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    /// The range of a file that a request asks for.
    fn range(request: &Request, file: &[u8], version: usize) -> Self {
        let tag = format!("\"{version}\"");
        let (first, last) = request.headers["range"].trim_start_matches("bytes=").split_once('-').unwrap();
        let last: usize = last.parse().unwrap();
        let range =
            first.parse().map_or(file.len().saturating_sub(last)..file.len(), |first| first..file.len().min(last + 1));
        match request.headers.get("if-match") {
            Some(wanted) if *wanted != tag => Self::of(412, ""),
            _ if range.is_empty() => Self::of(416, ""),
            _ => Self::of(206, &file[range.clone()])
                .with("ETag", tag)
                .with("Content-Range", format!("bytes {}-{}/{}", range.start, range.end - 1, file.len())),
        }
    }
}

/// It serves until the tests end.
struct Site {
    url: String,
    /// Each request, with the size of its answer.
    log: Arc<Mutex<Vec<(Request, usize)>>>,
}

impl Site {
    /// `answer` is also told how many requests came before.
    fn start(answer: impl FnMut(&Request, usize) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { url: format!("http://{}", listener.local_addr().unwrap()), log: Arc::default() };
        let (log, answer) = (site.log.clone(), Arc::new(Mutex::new(answer)));
        let converse = move |socket: TcpStream| {
            let mut socket = BufReader::new(socket);
            while let Some(request) = read_request(&mut socket) {
                let mut log = log.lock().unwrap();
                let Answer { status, headers, body, breaks_off } = answer.lock().unwrap()(&request, log.len());
                log.push((request, body.len()));
                drop(log);
                let headers = String::from_iter(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
                let head = format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
                let sent = &body[..if breaks_off { body.len() / 2 } else { body.len() }];
                if socket.get_mut().write_all(&[head.as_bytes(), sent].concat()).is_err() || breaks_off {
                    return;
                }
            }
        };
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let converse = converse.clone();
                std::thread::spawn(move || converse(socket));
            }
        });
        site
    }

    fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().iter().map(|(request, _)| request.clone()).collect()
    }

    fn take_sent_bytes(&self) -> usize {
        self.log.lock().unwrap().drain(..).map(|(_, bytes)| bytes).sum()
    }
}

fn read_request(socket: &mut BufReader<TcpStream>) -> Option<Request> {
    let head = Vec::from_iter(socket.lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
    let mut start = head.first()?.split(' ');
    let (method, target) = (start.next()?.into(), start.next()?);
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let decoded = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let query = query
        .split('&')
        .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
        .map(|(name, value)| (name.into(), decoded(value)));
    let headers = HashMap::<String, String>::from_iter(
        head[1..]
            .iter()
            .filter_map(|line| line.split_once(": "))
            .map(|(name, value)| (name.to_lowercase(), value.into())),
    );
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    socket.read_exact(&mut body).ok()?;
    Some(Request { method, path: decoded(path), query: query.collect(), headers, body })
}

/// Runs a script with just these variables, so that nothing of the machine's own credentials or proxies is used.
fn run(sandbox: &Sandbox, sql: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = sandbox.command(&["-q", sql]);
    command.env_clear().env("TZ", "UTC").env("HOME", sandbox.path("")).envs(variables.iter().copied());
    Run::of(command, b"")
}

#[track_caller]
fn answer(sql: &str) -> String {
    let run = run(&Sandbox::new(), sql, &[]);
    assert_eq!(run.status, Some(0), "{sql}\n{}", run.stderr);
    run.stdout
}

#[track_caller]
fn expect_error(sql: &str, part: &str) -> String {
    let run = run(&Sandbox::new(), sql, &[]);
    assert!(run.status != Some(0) && run.stderr.contains(part), "{sql}\n{run:?}");
    run.stderr
}

/// The bytes of a file that granula writes.
fn file_of(name: &str, select: &str) -> Vec<u8> {
    let sandbox = Sandbox::new();
    sandbox.query(&format!("INSERT INTO FUNCTION file('{name}') {select}"));
    std::fs::read(sandbox.path(name)).unwrap()
}
