//! `granula server` and `granula client`: their flags, and what is particular to starting them.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use base::access::DEFAULT_USER;
use base::{Code, Error, Result, Settings};
use interpreter::{Ports, Session};
use protocol::Endpoint;
use server::{Config, PASSWORD_VARIABLE, READER_PASSWORD_VARIABLE, Server};
use syntax::ast::Protocol;

use crate::signals::Signals;

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Server")]
pub struct ServerFlags {
    /// The address to listen on; any but loopback needs GRANULA_PASSWORD [default: 127.0.0.1 and ::1]
    #[arg(long, value_name = "HOST", hide_short_help = true)]
    listen_host: Vec<String>,
    /// The port of the native protocol [default: 9000, or 9440 with TLS]
    #[arg(long, value_name = "PORT", hide_short_help = true)]
    tcp_port: Option<u16>,
    /// The port of HTTP [default: 8123, or 8443 with TLS]
    #[arg(long, value_name = "PORT", hide_short_help = true)]
    http_port: Option<u16>,
    /// A certificate in PEM, with which both ports speak TLS
    #[arg(long, value_name = "FILE", requires = "private_key", hide_short_help = true)]
    certificate: Option<PathBuf>,
    /// The key of that certificate, in PEM
    #[arg(long, value_name = "FILE", requires = "certificate", hide_short_help = true)]
    private_key: Option<PathBuf>,
    /// The only folder whose files clients may use [default: user_files in the folder of tables]
    #[arg(long, value_name = "DIR", hide_short_help = true)]
    user_files_path: Option<PathBuf>,
    /// A host that the queries of clients may connect to; may be repeated
    #[arg(long, value_name = "HOST[:PORT]", hide_short_help = true)]
    allow_host: Vec<String>,
    /// The most connections at once
    #[arg(long, value_name = "COUNT", default_value_t = 1024, hide_short_help = true)]
    max_connections: usize,
    /// The most queries at once
    #[arg(long, value_name = "COUNT", default_value_t = 256, hide_short_help = true)]
    max_concurrent_queries: usize,
    /// How long a client may be silent, or leave its result unread
    #[arg(long, value_name = "SECONDS", default_value_t = 3600, hide_short_help = true)]
    idle_timeout: u32,
    /// How long running queries get to end after SIGTERM
    #[arg(long, value_name = "SECONDS", default_value_t = 30, hide_short_help = true)]
    drain_timeout: u32,
}

#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Client")]
pub struct ClientFlags {
    /// The server to connect to; also -h [default: CLICKHOUSE_HOST, or localhost]
    #[arg(long, hide_short_help = true)]
    host: Option<String>,
    /// Its native port [default: 9000, or 9440 with --secure]
    #[arg(long, hide_short_help = true)]
    port: Option<u16>,
    /// Connect with TLS
    #[arg(short, long, hide_short_help = true)]
    secure: bool,
    /// Who to be there [default: CLICKHOUSE_USER, or default]
    #[arg(short, long, value_name = "NAME", hide_short_help = true)]
    user: Option<String>,
    /// The user's password; without a value it is asked for [default: CLICKHOUSE_PASSWORD]
    #[arg(long, num_args = 0..=1, hide_short_help = true)]
    password: Option<Option<String>>,
    /// Ask for the password
    #[arg(long, hide_short_help = true)]
    ask_password: bool,
}

/// An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

impl ServerFlags {
    /// `tables` is the data directory, if it is a lasting one.
    pub fn config(&self, tables: Option<PathBuf>, settings: &Settings) -> Config {
        Config {
            listen_hosts: self.listen_host.clone(),
            tcp_port: self.tcp_port,
            http_port: self.http_port,
            identity: self.certificate.clone().zip(self.private_key.clone()).map(Into::into),
            password: variable(PASSWORD_VARIABLE),
            reader_password: variable(READER_PASSWORD_VARIABLE),
            user_files: self.user_files_path.clone().or_else(|| Some(tables?.join("user_files"))),
            allowed_hosts: self.allow_host.clone(),
            settings: settings.clone(),
            max_connections: self.max_connections,
            max_concurrent_queries: self.max_concurrent_queries,
            idle_timeout: Duration::from_secs(self.idle_timeout.into()),
            drain_timeout: Duration::from_secs(self.drain_timeout.into()),
        }
    }
}

impl ClientFlags {
    pub fn endpoint(&self, database: Option<&str>) -> Result<Endpoint> {
        let user = self.user.clone().or_else(|| variable("CLICKHOUSE_USER")).unwrap_or_else(|| DEFAULT_USER.into());
        let password = match &self.password {
            Some(Some(password)) => password.clone(),
            None if !self.ask_password => variable("CLICKHOUSE_PASSWORD").unwrap_or_default(),
            _ => ask_password(&user)?,
        };
        Ok(Endpoint {
            host: self.host.clone().or_else(|| variable("CLICKHOUSE_HOST")).unwrap_or_else(|| "localhost".into()),
            port: self.port.unwrap_or(if self.secure { Endpoint::SECURE_PORT } else { Endpoint::PLAIN_PORT }),
            is_secure: self.secure || self.port == Some(Endpoint::SECURE_PORT),
            user,
            password,
            database: database.unwrap_or_default().into(),
            // A statement may be silent for as long as it likes, and Ctrl-C ends the wait.
            timeout: Duration::MAX,
        })
    }
}

fn ask_password(user: &str) -> Result<String> {
    let failed = |cause| Error::io(Code::CannotReadFromFileDescriptor, "cannot ask for the password", cause);
    if !io::stderr().is_terminal() {
        return Err(failed(io::Error::other("there is no terminal")).with_hint("set CLICKHOUSE_PASSWORD"));
    }
    let _ = write!(io::stderr(), "Password for {}: ", base::readable::harmless(user));
    console::Term::stderr().read_secure_line().map_err(failed)
}

/// Serves until a signal comes. A second one ends the process, without waiting for the running statements.
pub fn serve(session: Session, server: &Server, signals: &Signals) -> Result<ExitCode> {
    // A data directory that cannot be opened is told of now, and not to each client.
    session.ask("SHOW DATABASES")?;
    signals.is_serving.store(true, Relaxed);
    let places = Protocol::BOTH.map(|protocol| server.open(protocol)).into_iter().collect::<Result<Vec<_>>>()?;
    let _ = writeln!(io::stderr(), "Listening on {}.", places.join(", and on "));
    signals.wait_for_drain();
    Ok(ExitCode::SUCCESS)
}
