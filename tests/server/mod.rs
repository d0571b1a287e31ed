//! `granula server`, on loopback ports that the system picks.

mod guards;
mod http;
mod load;
mod native;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use protocol::{Connection, Endpoint};

use crate::program::{Run, Sandbox};

pub const PASSWORD: &str = "first-secret";
const PATIENCE: Duration = Duration::from_secs(60);
/// Takes many hours, and next to no memory.
const ENDLESS: &str = "SELECT sum(cityHash64(number)) FROM numbers(100000000000000)";

pub struct Server<'a> {
    pub sandbox: &'a Sandbox,
    pub tcp_port: u16,
    pub http_port: u16,
    child: Child,
    _stderr: BufReader<ChildStderr>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub bytes: Vec<u8>,
    pub body: String,
    /// Whether the body has its announced end.
    pub is_whole: bool,
}

pub fn server_command(sandbox: &Sandbox, flags: &[&str]) -> Command {
    let mut command = sandbox.command(&["server", "--path", "data", "--tcp_port", "0", "--http_port", "0"]);
    command.args(flags).env_remove("GRANULA_PASSWORD").env_remove("GRANULA_READER_PASSWORD");
    command
}

impl<'a> Server<'a> {
    pub fn start(sandbox: &'a Sandbox, flags: &[&str], variables: &[(&str, &str)]) -> Self {
        let mut child = server_command(sandbox, flags)
            .args(["--listen_host", "127.0.0.1"])
            .envs(variables.iter().copied())
            .spawn()
            .unwrap();
        let mut stderr = BufReader::new(child.stderr.take().unwrap());
        let mut line = String::new();
        stderr.read_line(&mut line).unwrap();
        let ports = ports_in(&line);
        assert_eq!(ports.len(), 2, "{line}");
        Self { sandbox, tcp_port: ports[0], http_port: ports[1], child, _stderr: stderr }
    }

    pub fn plain(sandbox: &'a Sandbox) -> Self {
        Self::start(sandbox, &[], &[])
    }

    pub fn client_command(&self, flags: &[&str]) -> Command {
        let mut command =
            self.sandbox.command(&["client", "--host", "127.0.0.1", "--port", &self.tcp_port.to_string()]);
        command.args(flags).env_remove("CLICKHOUSE_USER").env_remove("CLICKHOUSE_PASSWORD");
        command
    }

    pub fn client(&self, flags: &[&str], input: &[u8]) -> Run {
        Run::of(self.client_command(flags), input)
    }

    /// What `granula client` prints. It must succeed.
    pub fn query(&self, sql: &str) -> String {
        let run = self.client(&["-q", sql], b"");
        assert_eq!(run.status, Some(0), "{sql}\n{}", run.stderr);
        run.stdout
    }

    pub fn connect(&self) -> base::Result<Connection> {
        let [user, password, database] = Default::default();
        Connection::open(&Endpoint {
            host: "127.0.0.1".into(),
            port: self.tcp_port,
            is_secure: false,
            user,
            password,
            database,
            timeout: PATIENCE,
        })
    }

    pub fn http_socket(&self) -> TcpStream {
        let socket = TcpStream::connect(("127.0.0.1", self.http_port)).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket
    }

    /// `start` is a method and a target. Each of the `headers` ends in CRLF.
    pub fn request(&self, start: &str, headers: &str, body: &[u8]) -> Reply {
        exchange(self.http_socket(), start, headers, body)
    }

    pub fn post(&self, parameters: &str, sql: &str) -> Reply {
        self.request(&format!("POST /?{parameters}"), "", sql.as_bytes())
    }

    /// Waits until just so many statements other than this one are running.
    pub fn await_running(&self, count: usize) {
        eventually(|| self.post("", "SELECT count() - 1 FROM system.processes").body == format!("{count}\n"));
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    pub fn wait(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn ports_in(line: &str) -> Vec<u16> {
    line.split_whitespace().filter_map(|word| word.strip_prefix("127.0.0.1:")?.parse().ok()).collect()
}

pub fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "it never came about");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn exchange(mut socket: impl Read + Write, start: &str, headers: &str, body: &[u8]) -> Reply {
    let host = if headers.contains("Host:") { "" } else { "Host: localhost\r\n" };
    let head =
        format!("{start} HTTP/1.1\r\n{host}{headers}Connection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    socket.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let mut response = Vec::new();
    // What has come is judged by its framing, however the connection ends.
    let _ = socket.read_to_end(&mut response);
    Reply::parse(&response)
}

impl Reply {
    fn parse(response: &[u8]) -> Self {
        let end = response.windows(4).position(|four| four == b"\r\n\r\n").expect("a whole head");
        let head = String::from_utf8_lossy(&response[..end + 2]).to_lowercase();
        let mut rest = &response[end + 4..];
        let mut bytes = Vec::new();
        let mut is_whole = head.contains(&format!("content-length: {}\r\n", rest.len()));
        if !head.contains("transfer-encoding: chunked") {
            bytes.extend(std::mem::take(&mut rest));
        }
        while !is_whole && !rest.is_empty() {
            let mut size = String::new();
            rest.read_line(&mut size).unwrap();
            let size = usize::from_str_radix(size.trim(), 16).unwrap();
            bytes.extend(&rest[..size]);
            rest = &rest[size + 2..];
            is_whole = size == 0;
        }
        Self {
            status: head[9..12].parse().unwrap(),
            body: String::from_utf8_lossy(&bytes).into_owned(),
            head,
            bytes,
            is_whole,
        }
    }

    /// The body of a success.
    #[track_caller]
    pub fn text(self) -> String {
        assert!(self.status == 200 && self.is_whole, "{}\n{}", self.head, self.body);
        self.body
    }

    #[track_caller]
    pub fn expect_error(&self, status: u16, code: u16) {
        assert!(
            self.status == status && self.body.starts_with(&format!("Code: {code}. DB::Exception: ")),
            "{}\n{}",
            self.head,
            self.body
        );
    }
}

/// Lines of CSV with the numbers from 0, and a name for each.
fn csv(rows: usize) -> String {
    (0..rows).map(|id| format!("{id},name {id}\n")).collect()
}

const CREATE: &str = "CREATE TABLE t (id UInt64, name String) ORDER BY id";
