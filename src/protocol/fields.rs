//! The numbers and strings that packets are made of.

use std::io::{self, BufRead, Read};

use base::{Code, Error, Result, bail, error};

pub type Input<'a> = dyn BufRead + Send + 'a;

/// The longest name, id or password.
const MAX_NAME_BYTES: u64 = 64 << 10;

pub trait Fields: BufRead {
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes).map(|()| bytes).map_err(lost)
    }

    fn byte(&mut self) -> Result<u8> {
        self.array().map(|[byte]| byte)
    }

    fn varint(&mut self) -> Result<u64> {
        column::binary::read_varint_with(|| self.byte())
    }

    /// The memory for them grows as they arrive.
    fn exactly(&mut self, len: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        Read::take(self, len).read_to_end(&mut bytes).map_err(lost)?;
        if (bytes.len() as u64) < len { Err(lost(io::ErrorKind::UnexpectedEof.into())) } else { Ok(bytes) }
    }

    fn bytes_within(&mut self, max_bytes: u64) -> Result<Vec<u8>> {
        match self.varint()? {
            len if len > max_bytes => {
                bail!(TooLargeStringSize, "a string of {len} bytes was sent, and the limit is {max_bytes}")
            }
            len => self.exactly(len),
        }
    }

    fn text_within(&mut self, max_bytes: u64) -> Result<String> {
        self.bytes_within(max_bytes).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn name(&mut self) -> Result<String> {
        self.text_within(MAX_NAME_BYTES)
    }

    fn skip_names(&mut self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.name().map(drop))
    }

    fn skip_varints(&mut self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.varint().map(drop))
    }
}

impl<T: BufRead + ?Sized> Fields for T {}

/// The error for a read or a write that fails.
pub fn lost(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => error!(AttemptToReadAfterEof, "the connection ended in the middle of the data"),
        // Not `Error::io`: a broken pipe here is a failure, and not the quiet end that it is for standard output.
        _ => cause
            .downcast()
            .unwrap_or_else(|cause| Error::new(Code::NetworkError, format!("the connection is lost: {cause}"))),
    }
}
