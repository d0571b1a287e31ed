//! Buffers on both directions of a socket.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::ops::Range;

use base::Result;

use crate::Socket;
use crate::fields::lost;

const INPUT_BYTES: usize = 64 << 10;

pub struct Wire {
    pub socket: Socket,
    /// Whole packets that wait for [`send`](Self::send).
    pub out: Vec<u8>,
    input: Vec<u8>,
    unread: Range<usize>,
}

impl Wire {
    pub fn new(socket: Socket) -> Self {
        Self { socket, out: Vec::new(), input: vec![0; INPUT_BYTES], unread: 0..0 }
    }

    pub fn send(&mut self) -> Result<()> {
        let out = std::mem::take(&mut self.out);
        self.send_with(&out)
    }

    /// Sends what waits, and then more packets, without copying those.
    pub fn send_with(&mut self, packets: &[u8]) -> Result<()> {
        let waiting = std::mem::take(&mut self.out);
        [&waiting, packets]
            .into_iter()
            .try_for_each(|bytes| self.socket.write_all(bytes))
            .and_then(|()| self.socket.flush())
            .map_err(lost)
    }

    /// Waits for the code of the next packet, and leaves it unread. `None` if the peer has closed the connection.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        self.fill_buf().map(|bytes| bytes.first().copied()).map_err(lost)
    }

    /// Whether [`peek`](Self::peek) would not wait.
    pub fn has_news(&mut self) -> bool {
        if self.unread.is_empty() {
            match self.socket.try_read(&mut self.input) {
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => return false,
                outcome => self.unread = 0..outcome.unwrap_or(0),
            }
        }
        true
    }
}

impl BufRead for Wire {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.unread.is_empty() {
            self.unread = 0..self.socket.read(&mut self.input).map_err(|cause| io::Error::other(lost(cause)))?;
        }
        Ok(&self.input[self.unread.clone()])
    }

    fn consume(&mut self, len: usize) {
        self.unread.start += len;
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}
