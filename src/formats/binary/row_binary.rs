//! Reading RowBinary: value after value, perhaps below the names and types of the columns.

use std::sync::Arc;
use std::task::Poll;

use base::{Result, bail, error};
use column::{Chunk, ColumnBuilder, DataType, Field, Header, Mask};

use super::skim::Skimmer;
use super::values::{ValueReader, takes_bytes};
use super::{Decoder, check_type};
use crate::read::Input;
use crate::registry::Heading;
use crate::{OpenOptions, Piece, Pieces, RowSchema};

const PIECE_ROWS: usize = 16_384;
const PIECE_BYTES: usize = 2 << 20;

struct RowBinary {
    name: String,
    heading: Heading,
    /// Whether each value follows a byte which may say that it is left out.
    has_flags: bool,
    objects_are_text: bool,
    header: Header,
}

pub(crate) fn open(
    input: Input,
    heading: Heading,
    has_flags: bool,
    options: OpenOptions,
) -> Result<Arc<dyn RowSchema>> {
    let mut decoder = Decoder::new(input, options.name);
    let (names, types) = read_heading(&mut decoder, heading).map_err(|error| decoder.locate(error))?;
    let header = match options.structure {
        _ if !types.is_empty() => names.into_iter().zip(types).map(|(name, typed)| Field::new(name, typed)).collect(),
        None => bail!(CannotExtractTableStructure, "{} does not tell its types, so it needs a structure", options.name),
        Some(structure) if names.is_empty() || !options.settings.input_format_with_names_use_header => structure.into(),
        Some(structure) => {
            let unknown =
                |name| error!(IncorrectData, "the header of {} names `{name}`, which is not a column", options.name);
            let declared = |name: &String| {
                structure.iter().find(|field| field.name == *name).cloned().ok_or_else(|| unknown(name.clone()))
            };
            names.iter().map(declared).collect::<Result<Header>>()?
        }
    };
    header.iter().try_for_each(|field| check_type(&field.data_type))?;
    if !has_flags && !header.iter().any(|field| takes_bytes(&field.data_type)) {
        bail!(BadArguments, "the rows of {} would take no bytes, so they cannot be counted", options.name);
    }
    let objects_are_text = options.settings.input_format_binary_read_json_as_string;
    Ok(Arc::new(RowBinary { name: options.name.into(), heading, has_flags, objects_are_text, header }))
}

fn read_heading(decoder: &mut Decoder, heading: Heading) -> Result<(Vec<String>, Vec<DataType>)> {
    let count = if heading == Heading::None || decoder.is_at_end()? { 0 } else { decoder.varint()? };
    let names = (0..count).map(|_| decoder.text()).collect::<Result<_>>()?;
    let types = (0..if heading == Heading::NamesAndTypes { count } else { 0 }).map(|_| decoder.data_type());
    Ok((names, types.collect::<Result<_>>()?))
}

impl RowSchema for RowBinary {
    fn header(&self) -> &Header {
        &self.header
    }

    fn marks_omissions(&self) -> bool {
        self.has_flags
    }

    fn read(self: Arc<Self>, input: Input, columns: Vec<usize>) -> Result<Box<dyn Pieces>> {
        let mut decoder = Decoder::with_buffer(input, &self.name, PIECE_BYTES);
        read_heading(&mut decoder, self.heading)?;
        let skimmer = Skimmer::new(&self.header).filter(|_| !self.has_flags);
        let values = ValueReader::new(self.objects_are_text);
        Ok(Box::new(Reader { schema: self, columns: columns.into(), decoder, values, skimmer, rows_before: 0 }))
    }
}

impl RowBinary {
    /// The next rows, without waiting for more once it has one.
    fn decode(
        &self,
        decoder: &mut Decoder,
        values: &mut ValueReader,
        columns: &[usize],
        rows_before: usize,
    ) -> Result<Chunk> {
        let mut builders = Vec::from_iter(self.header.iter().map(|field| ColumnBuilder::new(&field.data_type)));
        let mut rows = 0;
        let mut omitted = vec![Vec::new(); builders.len()];
        while rows < PIECE_ROWS && (rows == 0 || decoder.has_buffered()) && !decoder.is_at_end()? {
            rows += 1;
            for ((Field { name, data_type }, builder), omitted) in
                self.header.iter().zip(&mut builders).zip(&mut omitted)
            {
                if self.has_flags && decoder.bytes(1)? != [0] {
                    builder.push(&data_type.default_value());
                    omitted.push(rows - 1);
                    continue;
                }
                values.read(decoder, data_type, builder).map_err(|error| {
                    decoder.locate(error.context(format_args!("in column `{name}`, row {}", rows_before + rows)))
                })?;
            }
        }
        let marks = omitted.into_iter().map(|positions| Mask::from_positions(rows, positions).into());
        let whole = Chunk::new(builders.into_iter().map(ColumnBuilder::finish).chain(marks).collect(), rows);
        Ok(Chunk::new(whole.select(columns), rows))
    }
}

struct Reader {
    schema: Arc<RowBinary>,
    columns: Arc<[usize]>,
    decoder: Decoder<'static>,
    values: ValueReader,
    skimmer: Option<Skimmer>,
    rows_before: usize,
}

impl Reader {
    /// Cuts off the whole rows that have arrived, for any thread to decode.
    fn skim(&mut self) -> Result<Option<Piece>> {
        let Some(skimmer) = &self.skimmer else { return Ok(None) };
        if skimmer.whole_rows(self.decoder.buffered(), 1).0 == 0 {
            self.decoder.fill(self.decoder.buffered().len() as u64 + 1)?;
        }
        let (rows @ 1.., length) = skimmer.whole_rows(self.decoder.buffered(), PIECE_ROWS) else { return Ok(None) };
        let bytes = self.decoder.bytes(length as u64)?.to_vec();
        let (schema, columns, rows_before) = (self.schema.clone(), self.columns.clone(), self.rows_before);
        self.rows_before += rows;
        Ok(Some(Box::new(move || {
            let mut decoder = Decoder::of_bytes(bytes, &schema.name);
            schema.decode(&mut decoder, &mut ValueReader::default(), &columns, rows_before)
        })))
    }
}

impl Pieces for Reader {
    fn next_piece(&mut self) -> Result<Poll<Option<Piece>>> {
        if let Some(piece) = self.skim()? {
            return Ok(Poll::Ready(Some(piece)));
        }
        // Besides rows that cannot be skimmed, this meets one that is very long, cut off or damaged.
        let chunk = self.schema.decode(&mut self.decoder, &mut self.values, &self.columns, self.rows_before)?;
        self.rows_before += chunk.rows;
        Ok(Poll::Ready((chunk.rows > 0).then(|| Box::new(|| Ok(chunk)) as Piece)))
    }
}
