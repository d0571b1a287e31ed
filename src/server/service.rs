//! What the connections of both protocols share: who may enter, and how much may go on at once.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use base::access::{Confinement, DEFAULT_USER};
use base::{Access, Cancellation, Code, Error, Result, Settings, bail, error};
use column::Locale;
use column::time::Zone;
use engine::Engine;
use interpreter::Session;
use protocol::tls::Identity;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use syntax::StatementText;
use syntax::ast::Protocol;

use crate::attendants::Attendants;
use crate::http::NamedSessions;
use crate::seats::Seats;
use crate::{Config, PASSWORD_VARIABLE, READER_PASSWORD_VARIABLE};

const READER: &str = "reader";
/// How long a client gets for its hello, or for the head of a request.
pub const GREETING_TIME: Duration = Duration::from_secs(10);
/// How long cancelled statements get to end.
const CANCELLATION_TIME: Duration = Duration::from_secs(2);

pub struct Service {
    pub config: Config,
    pub identity: Option<Identity>,
    pub seats: Arc<Seats>,
    pub attendants: Attendants,
    pub named_sessions: NamedSessions,
    /// That of a session whose settings name none.
    pub time_zone: String,
    engine: Arc<Engine>,
    users: Vec<User>,
    running_queries: AtomicUsize,
    /// Stops the statements of all clients.
    shutdown: Cancellation,
}

pub struct User {
    /// Digests have one length, so the time of their comparison tells nothing. `None` takes any password.
    password: Option<[u8; 32]>,
    pub access: Access,
    pub is_read_only: bool,
}

/// Counts a statement as running.
pub struct Admitted<'a>(&'a AtomicUsize);

impl Drop for Admitted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Service {
    pub fn start(engine: Arc<Engine>, config: Config) -> Result<Arc<Self>> {
        config.hosts()?;
        if config.reader_password.is_some() && config.password.is_none() {
            bail!(
                BadArguments,
                "{READER_PASSWORD_VARIABLE} needs {PASSWORD_VARIABLE} too, or the reader could enter as `default`"
            );
        }
        let identity =
            config.identity.as_ref().map(|[certificate, key]| Identity::load(certificate, key)).transpose()?;
        let folder =
            config.user_files.as_deref().map(|path| user_folder(path, &config.settings)).transpose()?.flatten();
        let user = |name: &str, password: Option<&String>| User {
            password: password.map(|password| Sha256::digest(password).into()),
            access: Confinement { user: name.into(), folder: folder.clone(), hosts: config.allowed_hosts.clone() }
                .into(),
            is_read_only: name == READER,
        };
        let mut users = vec![user(DEFAULT_USER, config.password.as_ref())];
        users.extend(config.reader_password.as_ref().map(|password| user(READER, Some(password))));
        *engine.background_access.lock() = users[0].access.clone();
        let _locale = Locale::new(&config.settings)?.install();
        Ok(Arc::new(Self {
            identity,
            seats: Arc::new(Seats::new(config.max_connections)),
            attendants: Attendants::start(),
            named_sessions: NamedSessions::default(),
            time_zone: Zone::SESSION.rules().name().into(),
            shutdown: engine.shutdown.child(),
            engine,
            users,
            running_queries: AtomicUsize::new(0),
            config,
        }))
    }

    /// An empty name is the default user's. The error does not tell which of the two was wrong.
    pub fn authenticate(&self, name: &str, password: &str) -> Result<&User> {
        let name = if name.is_empty() { DEFAULT_USER } else { name };
        let given = Sha256::digest(password);
        let fits =
            |user: &&User| user.access.user() == name && user.password.is_none_or(|own| own.ct_eq(&given[..]).into());
        self.users
            .iter()
            .find(fits)
            .ok_or_else(|| error!(AuthenticationFailed, "the password is wrong, or there is no such user"))
    }

    pub fn new_session(&self, user: &User) -> Session {
        let mut session = Session::new(self.engine.clone(), self.config.settings.clone());
        session.cancellation = self.shutdown.child();
        session.access = user.access.clone();
        if user.is_read_only {
            session.settings.readonly = 1;
            session.ceiling = Some(session.settings.clone());
        }
        session
    }

    /// KILL QUERY is always let in, since it may be the only way to make room.
    pub fn admit(&self, text: &[u8]) -> Result<Admitted<'_>> {
        let most = self.config.max_concurrent_queries;
        let others = self.running_queries.fetch_add(1, Relaxed);
        let admitted = Admitted(&self.running_queries);
        if others >= most
            && !text.trim_ascii_start().first_chunk().is_some_and(|word: &[u8; 4]| word.eq_ignore_ascii_case(b"KILL"))
        {
            bail!(
                TooManySimultaneousQueries,
                "{most} queries are running already, which is the server's --max_concurrent_queries"
            );
        }
        Ok(admitted)
    }

    pub fn drain(&self, impatience: &Cancellation) {
        Protocol::BOTH.into_iter().for_each(|protocol| self.seats.dismiss(protocol));
        if !self.seats.wait_until_empty(Instant::now() + self.config.drain_timeout, impatience) {
            self.shutdown.cancel();
            self.seats.cut_all();
            self.seats.wait_until_empty(Instant::now() + CANCELLATION_TIME, &Cancellation::default());
        }
        // They hold temporary tables, which are on disk.
        self.named_sessions.clear();
    }
}

/// A read-only server makes no folder, and goes without if there is none.
fn user_folder(path: &Path, settings: &Settings) -> Result<Option<PathBuf>> {
    if settings.readonly > 0 {
        return Ok(path.canonicalize().ok());
    }
    let failed = |cause| Error::io(Code::CannotOpenFile, format_args!("cannot create `{}`", path.display()), cause);
    std::fs::create_dir_all(path).and_then(|()| path.canonicalize()).map(Some).map_err(failed)
}

/// The one statement of a request. If it takes data, that begins at `data_start`, and is not part of what is returned.
pub fn only_statement(request: &[u8], data_start: Option<usize>) -> Result<StatementText<'_>> {
    let mut statements = syntax::split(&request[..data_start.unwrap_or(request.len())]);
    match (statements.next(), statements.next()) {
        (None, _) => bail!(SyntaxError, "the query is empty"),
        (Some(statement), None) => Ok(statement),
        (Some(_), Some(_)) => bail!(SyntaxError, "a request can have only one statement"),
    }
}

/// A client has no caret to draw, so the place goes into the message.
pub fn with_place(error: Error, request: &[u8], statement: &StatementText) -> Error {
    let Some(span) = error.span() else { return error };
    let before = String::from_utf8_lossy(&request[..request.len().min(statement.offset + span.start)]);
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    error.context(format_args!("at line {}, column {column}", before.matches('\n').count() + 1))
}
