//! The thread that refreshes views when they are due, in a session of its own.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use base::{Cancellation, FormatSettings, Result, Settings};
use catalog::{Key, Snapshots, Transaction};
use column::Header;
use engine::Engine;
use formats::Format;
use pipeline::Progress;
use sources::output::{FormatSink, ResultSink};

use crate::output::Client;
use crate::{Session, schedule};

/// Another process may create or refresh a view at any time, so the catalog is looked at this often. A command that ends
/// sooner never looks.
const INTERVAL: Duration = Duration::from_millis(500);

/// The stack of a thread that runs statements. Parsing and binding recurse, as deep as [`syntax::MAX_DEPTH`] allows.
/// Only what is used of it is ever touched.
pub const SESSION_STACK_BYTES: usize = 256 << 20;

/// Dropping it cancels the refresh that is running, which then has changed nothing.
pub struct Refresher {
    stop: Sender<()>,
    cancellation: Cancellation,
    thread: Option<JoinHandle<()>>,
}

impl Refresher {
    pub fn start(engine: Arc<Engine>, settings: &Settings) -> Self {
        let mut session = Session::new(engine, schedule::settings_for_refresh(settings));
        let cancellation = session.cancellation.clone();
        let (stop, stopped) = mpsc::channel();
        let keep_refreshing = move || {
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                // Most processes have no such view, and are spared the stack that statements need.
                if with_transaction(&session, |transaction| transaction.has_refreshable_views()).unwrap_or(false) {
                    let thread = thread::Builder::new().name("refresh".into()).stack_size(SESSION_STACK_BYTES);
                    // A thread that cannot start now is tried again after the next interval.
                    thread::scope(|scope| drop(thread.spawn_scoped(scope, || refresh_due_views(&mut session))));
                }
            }
        };
        let thread = thread::Builder::new().name("refresher".into());
        Self { stop, cancellation, thread: Some(thread.spawn(keep_refreshing).expect("a thread to start")) }
    }
}

impl Drop for Refresher {
    fn drop(&mut self) {
        self.cancellation.cancel();
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn refresh_due_views(session: &mut Session) {
    let due = with_transaction(session, |transaction| due_views(&session.engine, transaction));
    for view in due.unwrap_or_default() {
        session.access = session.engine.background_access.lock().clone();
        let sql = format!("SYSTEM REFRESH VIEW {} IF DUE", view.table_name());
        // `system.view_refreshes` tells of a failure.
        let _ = session.execute(&sql.as_str().into(), &Progress::new(), &mut Nobody(io::sink()));
    }
}

fn due_views(engine: &Engine, transaction: &Transaction) -> Result<Vec<Key>> {
    let mut views = transaction.refreshable_views()?;
    views.retain(|view| schedule::is_due(engine, transaction, view).unwrap_or(false));
    Ok(views.into_iter().map(|view| view.key).collect())
}

fn with_transaction<T>(session: &Session, read: impl FnOnce(&Transaction) -> T) -> T {
    let snapshots = &Snapshots::default();
    read(&Transaction { catalogs: &session.catalogs, snapshots, database: &session.database, reads: None })
}

/// The client of a statement that nobody has asked for.
struct Nobody(io::Sink);

impl Client for Nobody {
    fn sink(
        &mut self,
        _: Option<&'static Format>,
        header: &Header,
        settings: &FormatSettings,
    ) -> Result<Box<dyn ResultSink + '_>> {
        Ok(Box::new(FormatSink::new(self.file_format().writer(header, settings)?, &mut self.0, "the result")))
    }

    fn notify(&mut self, _: &str) {}
}
