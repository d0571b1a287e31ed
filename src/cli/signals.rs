//! Ctrl-C and requests to end. Both first cancel the statement, so that temporary tables are cleared away.

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use base::{Cancellation, Code, Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level::emulate_default_handler;

/// How long the statement gets to stop by itself. If it is stuck, in a write for example, the process is then killed.
const GRACE_PERIOD: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Signals {
    /// Whether Ctrl-C ends only the statement. A second one, before that has stopped, still ends the process.
    pub is_in_shell: AtomicBool,
    /// Whether the next signal only asks the server to drain.
    pub is_serving: AtomicBool,
    targets: Mutex<Targets>,
    drain: OnceLock<()>,
    /// The signal that ends the process, or 0.
    fatal: AtomicI32,
}

#[derive(Clone, Default)]
pub struct Targets {
    /// Stops the session's statement.
    pub cancellation: Cancellation,
    /// Stops the merges too.
    pub shutdown: Cancellation,
}

impl Signals {
    /// A signal that comes before [`aim_at`](Self::aim_at) only ends the process.
    pub fn watch() -> Result<Arc<Self>> {
        let caught = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]);
        let mut caught = caught.map_err(|cause| Error::io(Code::LogicalError, "cannot catch signals", cause))?;
        let signals = Arc::new(Self::default());
        let shared = signals.clone();
        std::thread::spawn(move || {
            for signal in &mut caught {
                if shared.is_serving.load(Relaxed) && shared.drain.set(()).is_ok() {
                    continue;
                }
                let Targets { cancellation, shutdown } =
                    shared.targets.lock().unwrap_or_else(PoisonError::into_inner).clone();
                let is_fatal = signal != SIGINT || !shared.is_in_shell.load(Relaxed) || cancellation.is_cancelled();
                shared.fatal.store(if is_fatal { signal } else { 0 }, Relaxed);
                cancellation.cancel();
                if is_fatal {
                    shutdown.cancel();
                    std::thread::sleep(GRACE_PERIOD);
                    shared.end_if_asked();
                }
            }
        });
        Ok(signals)
    }

    pub fn aim_at(&self, targets: Targets) {
        *self.targets.lock().unwrap_or_else(PoisonError::into_inner) = targets;
    }

    pub fn wait_for_drain(&self) {
        self.drain.wait();
    }

    pub fn is_ending(&self) -> bool {
        self.fatal.load(Relaxed) != 0
    }

    /// Dies of the signal, which is how a shell knows to stop its own loop too.
    pub fn end_if_asked(&self) {
        if self.is_ending() {
            let _ = emulate_default_handler(self.fatal.load(Relaxed));
        }
    }
}
