//! The sessions that requests name with `session_id`, and that last until they have been unused for a while.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use base::{Result, bail};
use interpreter::Session;
use parking_lot::Mutex;

use crate::service::User;

const MAX_SESSIONS: usize = 100_000;
const TIDYING_INTERVAL: Duration = Duration::from_secs(1);

pub struct SessionName {
    pub id: String,
    pub timeout: Option<Duration>,
    pub must_exist: bool,
    /// Whether the session ends with this request.
    pub closes: bool,
}

impl SessionName {
    const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
    pub const MAX_TIMEOUT: Duration = Duration::from_secs(3600);
    const MAX_ID_BYTES: usize = 1024;
}

#[derive(Default)]
pub struct NamedSessions(Mutex<Shelf>);

#[derive(Default)]
struct Shelf {
    /// By user and id. `None` while a request has the session.
    sessions: HashMap<[String; 2], Option<Resting>>,
    tidied: Option<Instant>,
}

struct Resting {
    session: Box<Session>,
    expires: Instant,
}

/// Puts a session back, or forgets it if there is none, as after a panic.
struct Loan<'a> {
    sessions: &'a NamedSessions,
    key: [String; 2],
    returned: Option<Resting>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let sessions = &mut self.sessions.0.lock().sessions;
        match self.returned.take() {
            Some(resting) => sessions.insert(self.key.clone(), Some(resting)),
            None => sessions.remove(&self.key),
        };
    }
}

impl NamedSessions {
    pub(super) fn lend(
        &self,
        user: &User,
        name: &SessionName,
        create: impl FnOnce() -> Session,
        work: impl FnOnce(&mut Session) -> Result<()>,
    ) -> Result<()> {
        let key = [user.access.user().to_owned(), name.id.clone()];
        let mut session = self.take(&key, name)?.unwrap_or_else(|| Box::new(create()));
        let mut loan = Loan { sessions: self, key, returned: None };
        let outcome = work(&mut session);
        let expires = Instant::now() + name.timeout.unwrap_or(SessionName::DEFAULT_TIMEOUT);
        loan.returned = (!name.closes).then_some(Resting { session, expires });
        outcome
    }

    /// Marks the name as in use. `None` if it has no session yet.
    fn take(&self, key: &[String; 2], name: &SessionName) -> Result<Option<Box<Session>>> {
        let sessions = &mut self.0.lock().sessions;
        let is_alive = |resting: &Resting| Instant::now() < resting.expires;
        match sessions.get(key) {
            Some(None) => bail!(SessionIsLocked, "the session `{}` is in use by another request", name.id),
            Some(Some(resting)) if is_alive(resting) => {}
            _ if name.must_exist => bail!(SessionNotFound, "there is no session `{}`", name.id),
            _ if name.id.len() > SessionName::MAX_ID_BYTES => {
                bail!(BadArguments, "a `session_id` may have up to {} bytes", SessionName::MAX_ID_BYTES)
            }
            _ if sessions.len() >= MAX_SESSIONS => bail!(NoFreeConnection, "{MAX_SESSIONS} sessions are open already"),
            _ => {}
        }
        Ok(sessions.insert(key.clone(), None).flatten().filter(is_alive).map(|resting| resting.session))
    }

    pub fn forget_expired(&self) {
        let mut shelf = self.0.lock();
        if shelf.tidied.is_none_or(|tidied| tidied.elapsed() > TIDYING_INTERVAL) {
            let now = *shelf.tidied.insert(Instant::now());
            shelf.sessions.retain(|_, resting| resting.as_ref().is_none_or(|resting| now < resting.expires));
        }
    }

    pub fn clear(&self) {
        self.0.lock().sessions.clear();
    }
}
