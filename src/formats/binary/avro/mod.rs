//! Avro's container files: a schema, and then blocks of rows that are compressed one by one, so that any
//! thread can decode a block.
//!
//! This is not built on the `arrow-avro` crate. Given a file of 100,000 rows that was cut within a block, its version
//! 60.2 read 50,000 and reported no error. Its reader also decodes on one thread, and expands a block without limit.

mod decode;
mod schema;
mod write;
mod write_schema;

use std::collections::HashMap;
use std::io::Read;
use std::sync::Arc;
use std::task::Poll;

use base::{Result, bail, error};
use column::{Chunk, ColumnBuilder, Header};
use decode::from_zigzag;
use schema::Shape;
pub(crate) use write::AvroWriter;

use super::Decoder;
use crate::interchange::{Declared, TYPES_KEY};
use crate::read::Input;
use crate::{OpenOptions, Piece, Pieces, RowSchema};

pub(crate) const MARK: &[u8] = b"Obj\x01";
/// The length of the marker that ends the header and each block.
const SYNC_BYTES: u64 = 16;
const MAX_BLOCK_BYTES: u64 = 1 << 30;

struct Avro {
    name: String,
    header: Header,
    shapes: Vec<Shape>,
    codec: String,
}

/// What stands before the first block.
struct Preamble {
    metadata: HashMap<String, Vec<u8>>,
    /// The bytes that end each block.
    sync: Vec<u8>,
}

impl Preamble {
    fn read(decoder: &mut Decoder) -> Result<Self> {
        if decoder.bytes(MARK.len() as u64)? != MARK {
            bail!(IncorrectData, "the data is not Avro");
        }
        let mut metadata = HashMap::new();
        loop {
            let count = from_zigzag(decoder.varint()?);
            if count == 0 {
                return Ok(Self { metadata, sync: decoder.bytes(SYNC_BYTES)?.to_vec() });
            }
            if count < 0 {
                decoder.varint()?;
            }
            for _ in 0..count.unsigned_abs() {
                let key = String::from_utf8_lossy(&sized_bytes(decoder)?).into_owned();
                metadata.insert(key, sized_bytes(decoder)?);
            }
        }
    }
}

fn sized_bytes(decoder: &mut Decoder) -> Result<Vec<u8>> {
    let len = from_zigzag(decoder.varint()?);
    decoder.bytes(len as u64).map(<[u8]>::to_vec)
}

pub(crate) fn open(input: Input, options: OpenOptions) -> Result<Arc<dyn RowSchema>> {
    let mut decoder = Decoder::new(input, options.name);
    let Preamble { metadata, .. } = Preamble::read(&mut decoder).map_err(|error| decoder.locate(error))?;
    let text = |key: &str| metadata.get(key).map_or(&[][..], Vec::as_slice);
    let (fields, shapes) = schema::columns(text("avro.schema")).map_err(|error| decoder.locate(error))?;
    let declared = Declared::new(options.structure.unwrap_or_default(), Some(text(TYPES_KEY)));
    let header = fields.into_iter().map(|field| declared.field(field.name, field.data_type)).collect();
    let codec = String::from_utf8_lossy(text("avro.codec")).into_owned();
    Ok(Arc::new(Avro { name: options.name.into(), header, shapes, codec }))
}

impl RowSchema for Avro {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(self: Arc<Self>, input: Input, columns: Vec<usize>) -> Result<Box<dyn Pieces>> {
        let mut decoder = Decoder::new(input, &self.name);
        let sync = Preamble::read(&mut decoder)?.sync;
        Ok(Box::new(Blocks { file: self, decoder, sync, columns: columns.into() }))
    }
}

/// The number of its rows, and their compressed bytes.
type Block = (u64, Vec<u8>);

impl Avro {
    fn decode(&self, blocks: Vec<Block>, columns: &[usize]) -> Result<Chunk> {
        let mut builders = Vec::from_iter(self.header.iter().map(|_| None));
        for &column in columns {
            builders[column] = Some(ColumnBuilder::new(&self.header[column].data_type));
        }
        let mut rows = 0;
        for (count, packed) in blocks {
            let bytes = decompress(&self.codec, packed)?;
            let mut input = &bytes[..];
            for _ in 0..decode::check_count(count, self.shapes.iter().all(Shape::is_empty), input)? {
                for ((shape, field), builder) in self.shapes.iter().zip(&*self.header).zip(&mut builders) {
                    let outcome = match builder {
                        Some(builder) => shape.read(&mut input, &field.data_type, builder),
                        None => shape.skip(&mut input),
                    };
                    outcome.map_err(|error| error.context(format_args!("in column `{}`", field.name)))?;
                }
            }
            if !input.is_empty() {
                bail!(IncorrectData, "a block goes on after its last row");
            }
            rows += count as usize;
        }
        let built = Vec::from_iter(builders.into_iter().map(|builder| builder.map(ColumnBuilder::finish)));
        Ok(Chunk::new(columns.iter().filter_map(|&column| built[column].clone()).collect(), rows))
    }
}

fn decompress(codec: &str, packed: Vec<u8>) -> Result<Vec<u8>> {
    let damaged = || error!(CannotDecompress, "a block of {codec} is damaged, or holds more than 1 GiB");
    let stream: Box<dyn Read> = match codec {
        "" | "null" => return Ok(packed),
        "snappy" => return unsnap(&packed).ok_or_else(damaged),
        "deflate" => Box::new(flate2::bufread::DeflateDecoder::new(&packed[..])),
        "zstandard" => Box::new(zstd::Decoder::with_buffer(&packed[..]).map_err(|_| damaged())?),
        "bzip2" => Box::new(bzip2::bufread::BzDecoder::new(&packed[..])),
        "xz" => Box::new(lzma_rust2::XzReader::new(&packed[..], false)),
        _ => bail!(NotImplemented, "the Avro codec `{codec}` is unknown"),
    };
    let mut bytes = Vec::new();
    match stream.take(MAX_BLOCK_BYTES).read_to_end(&mut bytes) {
        Ok(len) if (len as u64) < MAX_BLOCK_BYTES => Ok(bytes),
        _ => Err(damaged()),
    }
}

/// Snappy, followed by the checksum of what it holds.
fn unsnap(packed: &[u8]) -> Option<Vec<u8>> {
    let (packed, checksum) = packed.split_last_chunk()?;
    let len = column::binary::read_varint(&mut &*packed).ok()?;
    let mut bytes = Vec::new();
    crate::snappy::decompress(packed, len.min(MAX_BLOCK_BYTES) as usize, &mut bytes)?;
    (crc32fast::hash(&bytes) == u32::from_be_bytes(*checksum)).then_some(bytes)
}

struct Blocks {
    file: Arc<Avro>,
    decoder: Decoder<'static>,
    sync: Vec<u8>,
    columns: Arc<[usize]>,
}

impl Blocks {
    /// Blocks are small, so a piece takes all that have been read, without waiting for more.
    fn gather(&mut self) -> Result<Vec<Block>> {
        const PIECE_BYTES: usize = 128 << 10;
        let decoder = &mut self.decoder;
        let mut blocks = Vec::new();
        let mut bytes = 0usize;
        while bytes < PIECE_BYTES && (blocks.is_empty() || decoder.has_buffered()) && !decoder.is_at_end()? {
            let count = from_zigzag(decoder.varint()?) as u64;
            let packed = sized_bytes(decoder)?;
            if decoder.bytes(SYNC_BYTES)? != self.sync {
                bail!(IncorrectData, "a block does not end in the file's marker");
            }
            // Rows of nulls take no bytes.
            bytes = bytes.saturating_add((packed.len() + self.sync.len()).max(count as usize));
            blocks.push((count, packed));
        }
        Ok(blocks)
    }
}

impl Pieces for Blocks {
    fn next_piece(&mut self) -> Result<Poll<Option<Piece>>> {
        let blocks = self.gather().map_err(|error| self.decoder.locate(error))?;
        if blocks.is_empty() {
            return Ok(Poll::Ready(None));
        }
        let file = self.file.clone();
        let columns = self.columns.clone();
        let decode =
            move || file.decode(blocks, &columns).map_err(|error| error.context(format_args!("in {}", file.name)));
        Ok(Poll::Ready(Some(Box::new(decode))))
    }
}
