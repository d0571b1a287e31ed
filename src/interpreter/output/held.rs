//! Holding back the first output of a statement that may have to start again.

use std::cell::Cell;
use std::io::{self, Write};

const HELD_BYTES: usize = 16 << 20;

pub struct Held<'a> {
    out: &'a mut dyn Write,
    /// `None` once it is released.
    held: Option<Vec<u8>>,
    has_left: &'a Cell<bool>,
}

impl<'a> Held<'a> {
    /// Unless it `holds`, it only notes in `has_left` that something was written.
    pub fn new(out: &'a mut dyn Write, holds: bool, has_left: &'a Cell<bool>) -> Self {
        Self { out, held: holds.then(Vec::new), has_left }
    }

    pub fn release(&mut self) -> io::Result<()> {
        self.held.take().map_or(Ok(()), |held| self.write_all(&held).and_then(|()| self.flush()))
    }
}

impl Write for Held<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(held) = self.held.as_mut().filter(|held| held.len() + bytes.len() <= HELD_BYTES) {
            return held.write(bytes);
        }
        self.release()?;
        self.has_left.set(true);
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
