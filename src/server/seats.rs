//! The connections that are open: counting them, and ending them between statements.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base::{Cancellation, Result, bail};
use parking_lot::{Condvar, Mutex};
use protocol::Waiter;
use syntax::ast::Protocol;

const CANCELLATION_CHECK: Duration = Duration::from_millis(20);

pub struct Seats {
    most: usize,
    taken: Mutex<Taken>,
    has_left: Condvar,
}

#[derive(Default)]
struct Taken {
    occupants: HashMap<u64, Occupant>,
    last_number: u64,
}

struct Occupant {
    protocol: Protocol,
    socket: Waiter,
    is_busy: bool,
    is_dismissed: bool,
}

/// One connection's. It is free again when it is dropped.
pub struct Seat {
    seats: Arc<Seats>,
    number: u64,
}

impl Seats {
    pub fn new(most: usize) -> Self {
        Self { most, taken: Mutex::default(), has_left: Condvar::new() }
    }

    pub fn take(self: &Arc<Self>, protocol: Protocol, socket: Waiter) -> Result<Seat> {
        let mut taken = self.taken.lock();
        if taken.occupants.len() >= self.most {
            bail!(
                NoFreeConnection,
                "{} connections are open already, which is the server's --max_connections",
                self.most
            );
        }
        taken.last_number += 1;
        let number = taken.last_number;
        taken.occupants.insert(number, Occupant { protocol, socket, is_busy: false, is_dismissed: false });
        Ok(Seat { seats: self.clone(), number })
    }

    /// Ends the idle connections of a protocol now, and each of the others after its statement.
    pub fn dismiss(&self, protocol: Protocol) {
        for occupant in self.taken.lock().occupants.values_mut().filter(|occupant| occupant.protocol == protocol) {
            occupant.is_dismissed = true;
            if !occupant.is_busy {
                occupant.socket.cut();
            }
        }
    }

    pub fn cut_all(&self) {
        self.taken.lock().occupants.values().for_each(|occupant| occupant.socket.cut());
    }

    /// False if the deadline or `impatience` came first.
    pub fn wait_until_empty(&self, deadline: Instant, impatience: &Cancellation) -> bool {
        let mut taken = self.taken.lock();
        while !taken.occupants.is_empty() && Instant::now() < deadline && !impatience.is_cancelled() {
            self.has_left.wait_for(&mut taken, CANCELLATION_CHECK);
        }
        taken.occupants.is_empty()
    }
}

impl Seat {
    /// Says that a statement begins, or has ended. False if the connection is to close instead of going on.
    pub fn set_busy(&self, is_busy: bool) -> bool {
        self.seats.taken.lock().occupants.get_mut(&self.number).is_some_and(|occupant| {
            occupant.is_busy = is_busy;
            !occupant.is_dismissed
        })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.seats.taken.lock().occupants.remove(&self.number);
        self.seats.has_left.notify_all();
    }
}
