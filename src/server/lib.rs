//! The server: ClickHouse's native and HTTP protocols, as two more fronts on the sessions of an engine.
//!
//! Each connection has a thread, on which its statements run, so a short statement is answered with no hand-over and a
//! slow client holds back nobody else. While a statement runs for long, an [attendant](attendants) looks after its client.

mod attendants;
mod config;
mod http;
mod listener;
mod native;
mod seats;
mod service;

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use base::{Cancellation, Result};
pub use config::{Config, PASSWORD_VARIABLE, READER_PASSWORD_VARIABLE};
use engine::Engine;
use interpreter::Ports;
use listener::Listener;
use parking_lot::Mutex;
use service::Service;
use syntax::ast::Protocol;

/// Making one opens no port and starts no thread.
pub struct Server {
    engine: Arc<Engine>,
    config: Config,
    running: Mutex<Option<Running>>,
}

struct Running {
    service: Arc<Service>,
    listeners: HashMap<Protocol, Listener>,
}

impl Server {
    pub fn new(engine: Arc<Engine>, config: Config) -> Self {
        Self { engine, config, running: Mutex::default() }
    }

    /// Closes the ports and the idle connections, and waits for the statements under way. Those that outlast the
    /// `drain_timeout`, or `impatience`, are cancelled.
    pub fn drain(&self, impatience: &Cancellation) {
        let Some(Running { service, listeners }) = self.running.lock().take() else { return };
        drop(listeners);
        service.drain(impatience);
    }
}

impl Ports for Server {
    fn open(&self, protocol: Protocol) -> Result<String> {
        let mut running = self.running.lock();
        let Running { service, listeners } = match &mut *running {
            Some(running) => running,
            None => {
                let service = Service::start(self.engine.clone(), self.config.clone())?;
                running.insert(Running { service, listeners: HashMap::new() })
            }
        };
        let listener = match listeners.entry(protocol) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(place) => place.insert(Listener::open(service.clone(), protocol)?),
        };
        Ok(listener.place.clone())
    }

    fn close(&self, protocol: Protocol) {
        if let Some(Running { service, listeners }) = &mut *self.running.lock() {
            listeners.remove(&protocol);
            service.seats.dismiss(protocol);
        }
    }
}
