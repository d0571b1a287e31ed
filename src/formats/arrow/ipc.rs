//! The formats Arrow and ArrowStream. The first is the second between a mark and an index, so both are read alike.

use std::io::{self, BufReader, Read, Write};
use std::sync::Arc;
use std::task::Poll;

use arrow_array::RecordBatch;
use arrow_ipc::CompressionType;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{ArrowError, SchemaRef};
use base::settings::ArrowCodec;
use base::{Error, FormatSettings, Result, error};
use column::{Chunk, Field, Header};

use super::{Target, adopt_declared, data_type, from_arrow};
use crate::contain::contained;
use crate::read::Input;
use crate::{OpenOptions, Piece, Pieces, RowSchema, Summary, Writer, read_failure};

/// The word before the length of each message.
const CONTINUATION: [u8; 4] = [0xff; 4];

fn stream_reader(input: Input, name: &str, projection: Option<Vec<usize>>) -> Result<StreamReader<Input>> {
    let mut input = BufReader::new(input);
    let start = stream_start(&mut input).map_err(|cause| refusal(name, cause.into()))?;
    let stream: Input = Box::new(io::Cursor::new(start).chain(input));
    reading(name, || StreamReader::try_new(stream, projection))
}

fn reading<T>(name: &str, read: impl FnOnce() -> Result<T, ArrowError>) -> Result<T> {
    contained(read).ok_or_else(|| error!(IncorrectData, "{name} is damaged"))?.map_err(|cause| refusal(name, cause))
}

/// Steps over the mark and padding of a file, and gives the bytes of its stream that had to be read to find it.
fn stream_start(input: &mut impl Read) -> io::Result<Vec<u8>> {
    /// No schema is this short, so a smaller number is not its length but its own first word.
    const LEAST_SCHEMA_BYTES: u32 = 32;
    let mut next_word = || {
        let mut word = [0; 4];
        input.read_exact(&mut word).map(|()| word)
    };
    let mut word = next_word()?;
    while matches!(&word, b"ARRO" | b"W1\0\0" | [0, 0, 0, 0]) {
        word = next_word()?;
    }
    if u32::from_le_bytes(word) >= LEAST_SCHEMA_BYTES {
        return Ok(word.into());
    }
    // Polars writes the schema of a file without its length, so it ends where the next message begins.
    let mut schema = Vec::new();
    while word != CONTINUATION {
        schema.extend(word);
        word = next_word()?;
    }
    Ok([&CONTINUATION[..], &(schema.len() as u32).to_le_bytes(), &schema, &CONTINUATION].concat())
}

fn refusal(name: &str, cause: ArrowError) -> Error {
    match cause {
        ArrowError::IoError(_, cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            error!(CannotReadAllData, "{name} is cut short, or is not Arrow")
        }
        ArrowError::IoError(_, cause) => read_failure(name, cause),
        cause => error!(IncorrectData, "cannot read {name} as Arrow: {cause}"),
    }
}

struct Ipc {
    name: String,
    header: Header,
}

pub(crate) fn open(input: Input, options: OpenOptions) -> Result<Arc<dyn RowSchema>> {
    let schema = stream_reader(input, options.name, None)?.schema();
    let structure = options.structure.unwrap_or_default();
    let mut names = Vec::from_iter(schema.fields().iter().map(|field| field.name().clone()));
    if options.settings.input_format_arrow_case_insensitive_column_matching {
        names = crate::in_declared_case(&names, structure);
    }
    let types = schema.fields().iter().map(|field| data_type(field, true, &mut |leaf| leaf));
    let header =
        names.into_iter().zip(types).map(|(name, typed)| adopt_declared(Field::new(name, typed), structure)).collect();
    Ok(Arc::new(Ipc { name: options.name.into(), header }))
}

impl RowSchema for Ipc {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(self: Arc<Self>, input: Input, columns: Vec<usize>) -> Result<Box<dyn Pieces>> {
        let mut stored = columns.clone();
        stored.sort_unstable();
        stored.dedup();
        let columns = columns
            .into_iter()
            .map(|column| (stored.partition_point(|&other| other < column), self.header[column].clone()));
        let columns = columns.collect();
        Ok(Box::new(Batches {
            reader: stream_reader(input, &self.name, Some(stored))?,
            name: self.name.clone(),
            columns,
        }))
    }
}

struct Batches {
    reader: StreamReader<Input>,
    name: String,
    /// Each with its position in a batch.
    columns: Arc<[(usize, Field)]>,
}

impl Pieces for Batches {
    fn next_piece(&mut self) -> Result<Poll<Option<Piece>>> {
        let (batch, columns) = (reading(&self.name, || self.reader.next().transpose())?, self.columns.clone());
        let convert = move |batch: RecordBatch| {
            let columns = columns.iter().map(|(position, field)| from_arrow(batch.column(*position), &field.data_type));
            Ok(Chunk::new(columns.collect::<Result<_>>()?, batch.num_rows()))
        };
        Ok(Poll::Ready(batch.map(|batch| Box::new(move || convert(batch)) as Piece)))
    }
}

pub(crate) struct ArrowWriter {
    header: Header,
    schema: SchemaRef,
    target: Target,
    ipc: IpcWriter,
}

enum IpcWriter {
    File(FileWriter<Vec<u8>>),
    Stream(StreamWriter<Vec<u8>>),
}

impl ArrowWriter {
    pub fn new(is_stream: bool, header: &Header, settings: &FormatSettings) -> Result<Self> {
        let target = if settings.output_format_arrow_string_as_string { Target::IpcText } else { Target::IpcBytes };
        let compression = match settings.output_format_arrow_compression_method {
            ArrowCodec::None => None,
            ArrowCodec::Lz4 => Some(CompressionType::LZ4_FRAME),
            ArrowCodec::Zstd => Some(CompressionType::ZSTD),
        };
        let create = || {
            let schema = super::schema(header, target)?;
            let options = IpcWriteOptions::default().try_with_compression(compression)?;
            let ipc = match is_stream {
                true => IpcWriter::Stream(StreamWriter::try_new_with_options(Vec::new(), &schema, options)?),
                false => IpcWriter::File(FileWriter::try_new_with_options(Vec::new(), &schema, options)?),
            };
            Ok(Self { header: header.clone(), schema, target, ipc })
        };
        create().map_err(|cause: ArrowError| error!(UnknownType, "cannot store these columns in Arrow: {cause}"))
    }

    /// Writes a batch, or else the end, and gives the bytes.
    fn encode(&mut self, chunk: Option<&Chunk>) -> Result<Vec<u8>, ArrowError> {
        let batch = chunk.map(|chunk| super::batch(&self.header, &self.schema, chunk, self.target)).transpose()?;
        let bytes = match (&mut self.ipc, &batch) {
            (IpcWriter::File(writer), Some(batch)) => writer.write(batch).map(|()| writer.get_mut()),
            (IpcWriter::File(writer), None) => writer.finish().map(|()| writer.get_mut()),
            (IpcWriter::Stream(writer), Some(batch)) => writer.write(batch).map(|()| writer.get_mut()),
            (IpcWriter::Stream(writer), None) => writer.finish().map(|()| writer.get_mut()),
        };
        bytes.map(std::mem::take)
    }
}

impl Writer for ArrowWriter {
    fn write(&mut self, chunk: &Chunk, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.encode(Some(chunk)).map_err(io::Error::other)?)
    }

    fn finish(&mut self, _: &Summary, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.encode(None).map_err(io::Error::other)?)
    }
}
