//! Queries a second of `granula server`, beside a ClickHouse server in the same run. See docs/performance.md.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use clap::Parser;
use column::{Chunk, Column};
use protocol::{Connection, Endpoint, Query, ServerPacket};

const HOST: &str = "127.0.0.1";
const KEYS: u64 = 1_000_000;
const CLIENT_COUNTS: [usize; 2] = [1, 32];

#[derive(Parser)]
struct Flags {
    /// ClickHouse's server program
    #[arg(long, default_value = "clickhouse-server")]
    clickhouse: PathBuf,
    /// The granula to time
    #[arg(long, default_value = env!("CARGO_BIN_EXE_granula"))]
    bin: PathBuf,
    /// How long each kind of work is timed
    #[arg(long, default_value_t = 3.0)]
    seconds: f64,
    /// In place of the comparison, keep granula busy for so many minutes, and tell its memory after each
    #[arg(long)]
    soak: Option<u32>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug)]
enum Work {
    SelectOne,
    LookUp,
    Insert,
}

#[derive(Clone, Copy, Debug)]
enum Protocol {
    Native,
    Http,
}

fn main() {
    let flags = Flags::parse();
    let granula = Server::granula(&flags.bin);
    match flags.soak {
        Some(minutes) => soak(&granula, minutes),
        None => compare(&granula, &Server::clickhouse(&flags.clickhouse), Duration::from_secs_f64(flags.seconds)),
    }
}

fn loads() -> impl Iterator<Item = (Work, Protocol, usize)> {
    [Work::SelectOne, Work::LookUp, Work::Insert]
        .into_iter()
        .flat_map(|work| [Protocol::Native, Protocol::Http].map(|protocol| (work, protocol)))
        .flat_map(|(work, protocol)| CLIENT_COUNTS.map(|clients| (work, protocol, clients)))
}

fn compare(granula: &Server, clickhouse: &Server, time: Duration) {
    println!("{:<10} {:<8} {:>7} {:>10} {:>10} {:>6}", "work", "protocol", "clients", "granula", "clickhouse", "ratio");
    for (work, protocol, clients) in loads() {
        let [own, peer] = [granula, clickhouse].map(|server| {
            let rate = server.rate(work, protocol, clients, time);
            // Or the merges of one server would run beside the timing of the other.
            server.execute("DROP TABLE events");
            server.create_events();
            rate
        });
        let (work, protocol) = (format!("{work:?}"), format!("{protocol:?}"));
        println!("{work:<10} {protocol:<8} {clients:>7} {own:>10.0} {peer:>10.0} {:>6.2}", own / peer);
    }
}

fn soak(server: &Server, minutes: u32) {
    let time = Duration::from_secs(60) / loads().count() as u32;
    for minute in 1..=minutes {
        let rates: f64 = loads().map(|(work, protocol, clients)| server.rate(work, protocol, clients, time)).sum();
        let status = fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
        let memory = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap().trim();
        println!("minute {minute}: {:.0} queries, {memory}", rates * time.as_secs_f64());
    }
}

struct Server {
    process: Child,
    tcp_port: u16,
    http_port: u16,
    _folder: tempfile::TempDir,
}

impl Server {
    fn granula(program: &Path) -> Self {
        Self::start(|folder, tcp_port, http_port| {
            let mut command = Command::new(program);
            command.args(["server", "--listen_host", HOST, "--path"]).arg(folder).env_remove("GRANULA_PASSWORD");
            command.args(["--tcp_port", &tcp_port.to_string(), "--http_port", &http_port.to_string()]);
            command
        })
    }

    fn clickhouse(program: &Path) -> Self {
        Self::start(|folder, tcp_port, http_port| {
            let config = format!(
                "<yandex>
                    <logger><level>none</level><console>1</console></logger>
                    <listen_host>{HOST}</listen_host><tcp_port>{tcp_port}</tcp_port><http_port>{http_port}</http_port>
                    <path>./</path><mark_cache_size>268435456</mark_cache_size><users_config>config.xml</users_config>
                    <max_keep_alive_requests>1000000000</max_keep_alive_requests>
                    <profiles><default/></profiles><quotas><default/></quotas>
                    <users><default>
                        <password/><networks><ip>{HOST}</ip></networks><profile>default</profile><quota>default</quota>
                    </default></users>
                </yandex>"
            );
            fs::write(folder.join("config.xml"), config).unwrap();
            let mut command = Command::new(program);
            command.arg(format!("--config-file={}", folder.join("config.xml").display())).current_dir(folder);
            command
        })
    }

    fn start(command: impl FnOnce(&Path, u16, u16) -> Command) -> Self {
        // Not in the temporary folder, which may be in memory, where a sync costs nothing.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let [tcp_port, http_port] =
            [(); 2].map(|()| TcpListener::bind((HOST, 0)).unwrap()).map(|free| free.local_addr().unwrap().port());
        let mut command = command(folder.path(), tcp_port, http_port);
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("the server's program");
        let mut server = Self { process, tcp_port, http_port, _folder: folder };
        while [tcp_port, http_port].iter().any(|&port| TcpStream::connect((HOST, port)).is_err()) {
            assert_eq!(server.process.try_wait().unwrap(), None, "{command:?} has ended");
            thread::sleep(Duration::from_millis(50));
        }
        server.execute("CREATE TABLE users (id UInt64, name String, score UInt64) ENGINE = MergeTree ORDER BY id");
        server.execute(&format!(
            "INSERT INTO users SELECT number, concat('user ', toString(number)), intHash32(number) FROM numbers({KEYS})"
        ));
        server.execute("OPTIMIZE TABLE users FINAL");
        server.create_events();
        server
    }

    fn create_events(&self) {
        self.execute("CREATE TABLE events (id UInt64, amount UInt64) ENGINE = MergeTree ORDER BY id");
    }

    fn execute(&self, sql: &str) {
        self.connect().execute(sql).unwrap();
    }

    fn connect(&self) -> Connection {
        let [password, database] = Default::default();
        let (host, user, timeout) = (HOST.into(), "default".into(), Duration::from_secs(60));
        Connection::open(&Endpoint { host, port: self.tcp_port, is_secure: false, user, password, database, timeout })
            .unwrap()
    }

    /// Answers a second. Each client keeps its connection, and waits for one answer before it asks again.
    fn rate(&self, work: Work, protocol: Protocol, clients: usize, time: Duration) -> f64 {
        let connect = |_| match protocol {
            Protocol::Native => Client::Native(Box::new(self.connect())),
            Protocol::Http => Client::http(self.http_port),
        };
        let clients: Vec<Client> = (0..clients).map(connect).collect();
        let start = Instant::now();
        let keep_asking = |mut client: Client, seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut answers = 0;
            while start.elapsed() < time {
                answers += u32::from(client.ask(work, random.u64(..KEYS)));
            }
            answers
        };
        let answers: u32 = thread::scope(|scope| {
            let start = |(client, seed)| scope.spawn(move || keep_asking(client, seed));
            let running: Vec<_> = clients.into_iter().zip(0..).map(start).collect();
            running.into_iter().map(|client| client.join().unwrap()).sum()
        });
        f64::from(answers) / start.elapsed().as_secs_f64()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

enum Client {
    Native(Box<Connection>),
    Http(BufReader<TcpStream>),
}

impl Client {
    fn http(port: u16) -> Self {
        let socket = TcpStream::connect((HOST, port)).unwrap();
        socket.set_nodelay(true).unwrap();
        Self::Http(BufReader::new(socket))
    }

    /// Whether the work was done. ClickHouse refuses inserts when its merges fall behind; a query must give its one row.
    fn ask(&mut self, work: Work, key: u64) -> bool {
        let sql = match (work, &*self) {
            (Work::SelectOne, _) => "SELECT 1".into(),
            (Work::LookUp, _) => format!("SELECT name, score FROM users WHERE id = {key}"),
            (Work::Insert, Self::Native(_)) => "INSERT INTO events VALUES".into(),
            (Work::Insert, Self::Http(_)) => format!("INSERT INTO events VALUES ({key}, {key})"),
        };
        let rows = match self {
            Self::Native(connection) => ask_natively(connection, &sql, work, key).ok(),
            Self::Http(socket) => post(socket, &sql).map(|body| body.lines().count()),
        };
        assert!(matches!(work, Work::Insert) || rows == Some(1), "{sql} gave {rows:?} rows");
        rows.is_some()
    }
}

fn ask_natively(connection: &mut Connection, sql: &str, work: Work, key: u64) -> base::Result<usize> {
    connection.send_query(&Query::of(sql))?;
    let mut rows = 0;
    loop {
        match connection.receive()? {
            ServerPacket::Data(block) if matches!(work, Work::Insert) => {
                connection.send_block(&block.header, &Chunk::new(vec![Column::from(vec![key]); 2], 1))?;
                connection.end_blocks()?;
            }
            ServerPacket::Data(block) => rows += block.chunk.rows,
            ServerPacket::End => return Ok(rows),
            _ => {}
        }
    }
}

/// The body of a successful reply. A library's client would take more of the cores than the servers that it times.
fn post(socket: &mut BufReader<TcpStream>, sql: &str) -> Option<String> {
    let request = format!("POST / HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: {}\r\n\r\n{sql}", sql.len());
    socket.get_mut().write_all(request.as_bytes()).unwrap();
    let line = |socket: &mut BufReader<TcpStream>| socket.lines().next().unwrap().unwrap().to_lowercase();
    let head: Vec<String> = std::iter::repeat_with(|| line(socket)).take_while(|line| !line.is_empty()).collect();
    let mut body = String::new();
    if let Some(length) = head.iter().find_map(|line| line.strip_prefix("content-length: ")) {
        socket.take(length.parse().unwrap()).read_to_string(&mut body).unwrap();
    } else {
        loop {
            let length = u64::from_str_radix(&line(socket), 16).unwrap();
            socket.take(length).read_to_string(&mut body).unwrap();
            line(socket);
            if length == 0 {
                break;
            }
        }
    }
    head[0].contains(" 200 ").then_some(body)
}
