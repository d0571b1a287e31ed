//! Compression of whole files.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use base::{Result, bail, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zlib,
    Zstd,
    Lz4,
}

/// Each method's names, which are also its extensions.
const METHODS: &[(&str, Compression)] = &[
    ("gzip", Compression::Gzip),
    ("gz", Compression::Gzip),
    ("deflate", Compression::Zlib),
    ("zstd", Compression::Zstd),
    ("zst", Compression::Zstd),
    ("lz4", Compression::Lz4),
];

const BUFFER_BYTES: usize = 128 << 10;

impl Compression {
    pub fn by_path(path: impl AsRef<Path>) -> Option<Self> {
        Self::find(path.as_ref().extension()?.to_str()?)
    }

    /// The method that a query names, or else the one that the path implies.
    pub fn choose(name: Option<&str>, path: impl AsRef<Path>) -> Result<Option<Self>> {
        match name.map(str::to_ascii_lowercase).as_deref() {
            None | Some("" | "auto") => Ok(Self::by_path(path)),
            Some("none") => Ok(None),
            Some(name) => Self::find(name).map(Some).ok_or_else(|| {
                let known = METHODS.iter().map(|method| method.0);
                error!(NotImplemented, "unknown compression method `{name}`").suggest(name, known)
            }),
        }
    }

    fn find(name: &str) -> Option<Self> {
        METHODS.iter().find(|method| method.0.eq_ignore_ascii_case(name)).map(|method| method.1)
    }

    pub fn check_level(self, level: u32) -> Result<()> {
        let most = match self {
            Self::Gzip | Self::Zlib => 9,
            Self::Zstd => 22,
            Self::Lz4 => 12,
        };
        if !(1..=most).contains(&level) {
            bail!(BadArguments, "the compression level must be from 1 to {most}, not {level}");
        }
        Ok(())
    }

    pub fn decompress(self, input: Box<dyn Read + Send>) -> io::Result<Box<dyn Read + Send>> {
        let input = BufReader::with_capacity(BUFFER_BYTES, input);
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Self::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(input)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(input)?),
            Self::Lz4 => Box::new(lz4_flex::frame::FrameDecoder::new(input)),
        })
    }

    /// A buffered stream into `out`, which compresses if there is a `method`.
    pub fn writer(method: Option<Self>, level: Option<u32>, out: File) -> io::Result<Box<dyn Compressor>> {
        let level = level.unwrap_or(3);
        Ok(match method {
            None => Box::new(BufWriter::new(out)),
            Some(Self::Gzip) => Box::new(flate2::write::GzEncoder::new(out, flate2::Compression::new(level))),
            Some(Self::Zlib) => Box::new(flate2::write::ZlibEncoder::new(out, flate2::Compression::new(level))),
            Some(Self::Zstd) => Box::new(zstd::Encoder::new(out, level as i32)?),
            Some(Self::Lz4) => Box::new(lz4_flex::frame::FrameEncoder::new(out)),
        })
    }
}

/// A stream whose end must be written before it can be read.
pub trait Compressor: Write + Send {
    fn end(self: Box<Self>) -> io::Result<()>;
}

impl Compressor for BufWriter<File> {
    fn end(mut self: Box<Self>) -> io::Result<()> {
        self.flush()
    }
}

macro_rules! compressors {
    ($($encoder:ty),+) => {$(
        impl<W: Write + Send> Compressor for $encoder {
            fn end(self: Box<Self>) -> io::Result<()> {
                self.finish()?.flush()
            }
        }
    )+};
}

compressors!(
    flate2::write::GzEncoder<W>,
    flate2::write::ZlibEncoder<W>,
    zstd::Encoder<'static, W>,
    lz4_flex::frame::FrameEncoder<W>
);
