//! Blocks of rows, as packets carry them.

use std::io::{self, BufRead, Read};

use base::{Result, bail, error};
use column::binary::{write_bytes, write_varint};
use column::{Chunk, Field, Header};
use formats::BlockLayout;

use crate::fields::{Fields, Input};
use crate::frames::{FrameReader, MAX_BYTES, write_frames};
use crate::revision;

/// What both sides have settled about the form of packets.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub revision: u64,
    /// Each query says whether its blocks are.
    pub is_compressed: bool,
    pub objects_are_text: bool,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// That of an external table, or else empty.
    pub table: String,
    /// Empty in the block that ends a series.
    pub header: Header,
    pub chunk: Chunk,
}

/// Two numbered fields that only matter between the shards of a cluster, at their defaults, and the 0 that ends them.
const PLAIN_BLOCK_INFO: [u8; 8] = [1, 0, 2, 0xff, 0xff, 0xff, 0xff, 0];

impl Dialect {
    /// With a peer that has announced `revision`.
    pub fn with(revision: u64) -> Result<Self> {
        if revision < revision::OLDEST {
            bail!(
                NotImplemented,
                "the other side speaks revision {revision} of the protocol, and granula needs {} or later",
                revision::OLDEST
            );
        }
        Ok(Self { revision: revision.min(revision::OWN), is_compressed: false, objects_are_text: false })
    }

    pub fn has(self, revision: u64) -> bool {
        self.revision >= revision
    }

    /// Logs and profile events are never compressed.
    pub(crate) fn uncompressed(self) -> Self {
        Self { is_compressed: false, ..self }
    }

    fn layout(self) -> BlockLayout {
        BlockLayout {
            marks_serialization: self.has(revision::SERIALIZATION_MARK),
            objects_are_text: self.objects_are_text,
        }
    }

    /// Appends a whole packet, or nothing.
    pub(crate) fn write_block(self, code: u8, header: &[Field], chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        write_varint(code.into(), out);
        write_bytes(b"", out);
        let body = out.len();
        out.extend(PLAIN_BLOCK_INFO);
        formats::write_block(header, chunk, self.layout(), out).inspect_err(|_| out.truncate(start))?;
        if self.is_compressed {
            write_frames(&out.split_off(body), out);
        }
        Ok(())
    }
}

impl Block {
    pub(crate) fn read(input: &mut Input, dialect: Dialect) -> Result<Self> {
        let table = input.name()?;
        if !dialect.is_compressed {
            return Self::read_plain(table, input, dialect);
        }
        let mut frames = FrameReader::new(input);
        let block = Self::read_plain(table, &mut frames, dialect)?;
        if frames.is_between_frames() {
            Ok(block)
        } else {
            Err(error!(IncorrectData, "a compressed frame goes on after its block"))
        }
    }

    fn read_plain(table: String, input: &mut Input, dialect: Dialect) -> Result<Self> {
        let input = &mut Limited { input, left: MAX_BYTES };
        loop {
            match input.varint()? {
                0 => break,
                1 => _ = input.byte()?,
                2 => _ = input.array::<4>()?,
                other => bail!(IncorrectData, "a block begins with the unknown field {other}"),
            }
        }
        let (header, chunk) = formats::read_block(input, dialect.layout())?;
        Ok(Self { table, header, chunk })
    }

    /// Its rows, if it has the types of the blocks before it.
    pub fn into_chunk_of(self, header: &[Field]) -> Result<Chunk> {
        match self.header.iter().map(|field| &field.data_type).eq(header.iter().map(|field| &field.data_type)) {
            true => Ok(self.chunk),
            false => bail!(IncorrectData, "a block has other columns than the one before it"),
        }
    }
}

/// Stops a block that outgrows its limit, or the memory of its statement.
struct Limited<'a, 'b> {
    input: &'a mut Input<'b>,
    left: usize,
}

impl BufRead for Limited<'_, '_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.left == 0 {
            return Err(io::Error::other(error!(TooManyBytes, "a block has more than {MAX_BYTES} bytes")));
        }
        base::memory::check().map_err(io::Error::other)?;
        self.input.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        self.left = self.left.saturating_sub(len);
        self.input.consume(len);
    }
}

impl Read for Limited<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}
