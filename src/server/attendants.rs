//! Looking after the client of a statement that runs for long.
//!
//! The statement has the connection's thread, and may not come up for minutes. Someone else must then send its progress,
//! and notice that the client has cancelled or gone. Most statements end sooner, so an attendant's thread is started only
//! for one that has lasted for a while.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

/// How soon the first visit comes, and how often the others do.
const INTERVAL: Duration = Duration::from_millis(100);

type Visit = Box<dyn FnMut() + Send>;

pub struct Attendants(Arc<Shared>);

#[derive(Default)]
struct Shared {
    roster: Mutex<Roster>,
    changed: Condvar,
}

#[derive(Default)]
struct Roster {
    /// The statements that have no attendant yet.
    unattended: Vec<Arc<Duty>>,
    is_closed: bool,
}

struct Duty {
    started: Instant,
    /// `None` once the statement has ended.
    visit: Mutex<Option<Visit>>,
}

/// Once it has been dropped, no visit is under way and none follows.
pub struct Attended<'a> {
    shared: &'a Shared,
    duty: Arc<Duty>,
}

impl Attendants {
    pub fn start() -> Self {
        let shared = Arc::<Shared>::default();
        let own = shared.clone();
        thread::Builder::new().name("attendants".into()).spawn(move || own.dispatch()).expect("a thread to start");
        Self(shared)
    }

    pub fn attend(&self, visit: impl FnMut() + Send + 'static) -> Attended<'_> {
        let duty = Arc::new(Duty { started: Instant::now(), visit: Mutex::new(Some(Box::new(visit))) });
        self.0.roster.lock().unattended.push(duty.clone());
        self.0.changed.notify_one();
        Attended { shared: &self.0, duty }
    }
}

impl Drop for Attendants {
    fn drop(&mut self) {
        self.0.roster.lock().is_closed = true;
        self.0.changed.notify_one();
    }
}

impl Drop for Attended<'_> {
    fn drop(&mut self) {
        self.shared.roster.lock().unattended.retain(|other| !Arc::ptr_eq(other, &self.duty));
        *self.duty.visit.lock() = None;
    }
}

impl Shared {
    fn dispatch(&self) {
        loop {
            // A sleep cannot be woken, so a stream of short statements costs this thread nothing.
            thread::sleep(INTERVAL / 2);
            let mut roster = self.roster.lock();
            roster.unattended.retain(|duty| {
                let duty = duty.clone();
                // A thread that cannot start now is tried again in the next round.
                duty.started.elapsed() < INTERVAL / 2
                    || thread::Builder::new().name("attendant".into()).spawn(move || duty.serve()).is_err()
            });
            if roster.unattended.is_empty() && !roster.is_closed {
                self.changed.wait(&mut roster);
            }
            if roster.is_closed {
                return;
            }
        }
    }
}

impl Duty {
    fn serve(&self) {
        while self.visit.lock().as_mut().map(|visit| visit()).is_some() {
            thread::sleep(INTERVAL);
        }
    }
}
