//! Compressed frames.
//!
//! ```text
//! checksum: 16 │ method: 1 │ size, from the method on: 4 │ plain size: 4 │ data
//! ```
//!
//! The checksum is CityHash128, version 1.0.2, of all that follows it.

use std::io::{self, BufRead, Read};

use base::{Result, bail, error};

use crate::fields::{Fields, lost};

const NONE: u8 = 0x02;
const LZ4: u8 = 0x82;
const ZSTD: u8 = 0x90;
const CHECKSUM_BYTES: usize = 16;
const HEAD_BYTES: usize = 9;
/// How much goes into each frame that is written.
const WRITTEN_BYTES: usize = 1 << 20;
/// The most that a frame or a block may hold, once it is decompressed. Some clients make one frame of a whole block.
pub(crate) const MAX_BYTES: usize = 1 << 30;

pub fn write_frames(plain: &[u8], out: &mut Vec<u8>) {
    for piece in plain.chunks(WRITTEN_BYTES) {
        let packed = lz4_flex::block::compress(piece);
        let start = out.len();
        out.extend([0; CHECKSUM_BYTES]);
        out.push(LZ4);
        out.extend(((HEAD_BYTES + packed.len()) as u32).to_le_bytes());
        out.extend((piece.len() as u32).to_le_bytes());
        out.extend(packed);
        let (sum, frame) = out[start..].split_at_mut(CHECKSUM_BYTES);
        sum.copy_from_slice(&checksum(frame));
    }
}

fn checksum(frame: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let hash = naive_cityhash::cityhash128(frame);
    (u128::from(hash.hi) << 64 | u128::from(hash.lo)).to_le_bytes()
}

/// Takes a frame from its input only when it is asked for more than it has.
pub struct FrameReader<R> {
    input: R,
    plain: io::Cursor<Vec<u8>>,
}

impl<R: BufRead> FrameReader<R> {
    pub fn new(input: R) -> Self {
        Self { input, plain: io::Cursor::default() }
    }

    pub(crate) fn is_between_frames(&self) -> bool {
        self.plain.position() == self.plain.get_ref().len() as u64
    }

    fn next_frame(&mut self) -> Result<Vec<u8>> {
        let sum = self.input.array()?;
        let head: [u8; HEAD_BYTES] = self.input.array()?;
        let [size, plain_size] =
            [1, 5].map(|at| u32::from_le_bytes([head[at], head[at + 1], head[at + 2], head[at + 3]]) as usize);
        if size < HEAD_BYTES || size.max(plain_size) > MAX_BYTES {
            bail!(
                TooLargeSizeCompressed,
                "a compressed frame claims {size} bytes that make {plain_size}, and the limit is {MAX_BYTES}"
            );
        }
        let frame = (&head[..]).chain(&mut self.input).exactly(size as u64)?;
        if checksum(&frame) != sum {
            bail!(ChecksumDoesntMatch, "a compressed frame does not match its checksum");
        }
        let packed = &frame[HEAD_BYTES..];
        let mut plain = vec![0; plain_size];
        base::memory::check()?;
        let len = match head[0] {
            NONE => (&*packed).read(&mut plain).ok(),
            LZ4 => lz4_flex::block::decompress_into(packed, &mut plain).ok(),
            ZSTD => zstd::bulk::decompress_to_buffer(packed, &mut plain[..]).ok(),
            other => bail!(UnknownCompressionMethod, "a frame is compressed by the unknown method {other:#x}"),
        };
        if len == Some(plain_size) { Ok(plain) } else { Err(error!(CannotDecompress, "a compressed frame is damaged")) }
    }
}

impl<R: BufRead> BufRead for FrameReader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.is_between_frames()
            && !self.input.fill_buf().map_err(|cause| io::Error::other(lost(cause)))?.is_empty()
        {
            self.plain = io::Cursor::new(self.next_frame().map_err(io::Error::other)?);
        }
        self.plain.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        self.plain.consume(len);
    }
}

impl<R: BufRead> Read for FrameReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.plain.read(buffer)
    }
}
