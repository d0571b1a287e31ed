//! The settings that change how times, decimals and truth values are written.
//!
//! Such a column is turned into its texts before a writer sees it. It keeps its type, which tells the writer whether
//! to put those texts in quotes.

use std::io::{self, Write};
use std::sync::Arc;

use base::settings::DateTimeOutput;
use base::{FormatSettings, Result};
use column::text::{write_date_time, write_decimal};
use column::time::Zone;
use column::{Chunk, Column, DataType, Header, Lists, Native, StringsBuilder, Wide, wide};

use super::{Encoder, Summary, Writer};

pub(crate) fn respelled(
    writer: Box<dyn Writer>,
    header: &Header,
    spells_bools: bool,
    settings: &FormatSettings,
) -> Box<dyn Writer> {
    let words = [settings.bool_false_representation.clone(), settings.bool_true_representation.clone()];
    let spelling = Spelling {
        header: header.clone(),
        times: settings.date_time_output_format,
        pads_decimals: settings.output_format_decimal_trailing_zeros,
        bools: (spells_bools && words != ["false", "true"]).then_some(words),
    };
    if spelling.times == DateTimeOutput::Simple && !spelling.pads_decimals && spelling.bools.is_none() {
        return writer;
    }
    Box::new(RespellingWriter(Arc::new(spelling), writer))
}

struct Spelling {
    header: Header,
    times: DateTimeOutput,
    pads_decimals: bool,
    /// The words for false and true, which are not used inside other values.
    bools: Option<[String; 2]>,
}

impl Spelling {
    fn chunk(&self, chunk: &Chunk) -> Chunk {
        let columns = self.header.iter().zip(&chunk.columns);
        Chunk::new(columns.map(|(field, column)| self.column(&field.data_type, column, false)).collect(), chunk.rows)
    }

    fn column(&self, data_type: &DataType, column: &Column, is_nested: bool) -> Column {
        let (data_type, column) = (data_type.value_type(), column.clone().into_flat());
        let number = |row: usize| i128::from_value(&column.value(row));
        match (data_type, &column) {
            (_, Column::Nullable(nullable)) => {
                Column::nullable(self.column(data_type, &nullable.values, is_nested), nullable.valid.clone())
            }
            (DataType::Array(element) | DataType::Map(element), Column::Lists(lists)) => {
                Lists::new(lists.offsets.clone(), self.column(element, &lists.values, true)).into()
            }
            (_, Column::Tuples(tuples)) => {
                let fields = data_type.fields().iter().zip(&*tuples.fields);
                Column::tuples(fields.map(|(typed, field)| self.column(typed, field, true)), column.len())
            }
            (DataType::Bool, _) if let Some(words) = self.bools.as_ref().filter(|_| !is_nested) => {
                texts(&column, |row, out| out.extend(words[usize::from(number(row) != 0)].bytes()))
            }
            (DataType::Decimal { scale, .. }, _) if self.pads_decimals => {
                texts(&column, |row, out| write_padded(number(row), *scale, out))
            }
            (&DataType::Wide(Wide::Decimal { scale, .. }), Column::Strings(stored)) if self.pads_decimals => {
                texts(&column, |row, out| padded(scale, out, |out| wide::write_text(stored.get(row), scale, out)))
            }
            (DataType::DateTime(_) | DataType::DateTime64(..), _) => match self.times {
                DateTimeOutput::Simple => column,
                DateTimeOutput::Unix => texts(&column, |row, out| write_padded(number(row), data_type.scale(), out)),
                DateTimeOutput::Iso => texts(&column, |row, out| {
                    let start = out.len();
                    write_date_time(number(row) as i64, data_type.scale(), Zone::utc().rules(), out);
                    out[start + "2000-01-01".len()] = b'T';
                    out.push(b'Z');
                }),
            },
            _ => column,
        }
    }
}

fn texts(column: &Column, write: impl Fn(usize, &mut Vec<u8>)) -> Column {
    let mut texts = StringsBuilder::default();
    (0..column.len()).for_each(|row| texts.push_with(|out| write(row, out)));
    texts.finish().into()
}

/// With all of its decimal places.
fn write_padded(scaled: i128, scale: u8, out: &mut Vec<u8>) {
    padded(scale, out, |out| write_decimal(scaled, scale, out));
}

fn padded(scale: u8, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    write(out);
    let places = out[start..].iter().rev().position(|&byte| byte == b'.');
    out.extend((places.is_none() && scale > 0).then_some(b'.'));
    out.extend((places.unwrap_or(0)..scale.into()).map(|_| b'0'));
}

struct RespellingWriter(Arc<Spelling>, Box<dyn Writer>);

impl Writer for RespellingWriter {
    fn encoder(&self) -> Option<Arc<dyn Encoder>> {
        Some(Arc::new(RespellingEncoder(self.0.clone(), self.1.encoder()?)))
    }

    fn write(&mut self, chunk: &Chunk, out: &mut dyn Write) -> io::Result<()> {
        let is_encoded = self.1.encoder().is_some();
        self.1.write(&if is_encoded { chunk.clone() } else { self.0.chunk(chunk) }, out)
    }

    fn finish(&mut self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let totals = summary.totals.as_ref().map(|totals| self.0.chunk(totals));
        self.1.finish(&Summary { totals, ..summary.clone() }, out)
    }
}

struct RespellingEncoder(Arc<Spelling>, Arc<dyn Encoder>);

impl Encoder for RespellingEncoder {
    fn append(&self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        self.1.append(&self.0.chunk(chunk), out)
    }
}
