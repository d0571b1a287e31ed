//! The writer of each format.

use base::{Code, Error, FormatSettings, Result, bail};
use column::{Chunk, Header};

use super::chart::Chart;
use super::json::{self, JsonDocument};
use super::json_progress::JsonEvents;
use super::patterned::PatternWriter;
use super::pretty::Pretty;
use super::prometheus::Prometheus;
use super::respell::respelled;
use super::rows::RowWriter;
use super::vertical::Vertical;
use super::workbook::WorkbookWriter;
use super::xml::XmlDocument;
use super::{Discard, Summary, Writer, json_columns, layouts, row_binary};
use crate::binary::npy::NpyWriter;
use crate::binary::tagged::TaggedWriter;
use crate::registry::{Escaping, Family, Heading};
use crate::{Format, arrow, binary, parquet};

impl Format {
    pub fn writer(&self, header: &Header, settings: &FormatSettings) -> Result<Box<dyn Writer>> {
        let writer = self.plain_writer(header, settings)?;
        let is_json = matches!(
            self.family,
            Family::JsonObjects(_)
                | Family::PrettyJsonObjects
                | Family::JsonArrays(..)
                | Family::JsonDocument { .. }
                | Family::JsonColumns(_)
                | Family::JsonEvents { .. }
        );
        let spells_bools = !is_json && !matches!(self.family, Family::Values | Family::SqlInsert);
        let is_text = !self.is_binary() && self.family != Family::Blob;
        Ok(if is_text { respelled(writer, header, spells_bools, settings) } else { writer })
    }

    fn plain_writer(&self, header: &Header, settings: &FormatSettings) -> Result<Box<dyn Writer>> {
        let layout = match self.family {
            Family::Parquet => return Ok(Box::new(parquet::ParquetWriter::new(header, settings)?)),
            Family::Orc => return Ok(Box::new(crate::orc::OrcWriter::new(header, settings)?)),
            Family::Avro => return Ok(Box::new(binary::avro::AvroWriter::new(header, settings)?)),
            Family::Native => return Ok(Box::new(binary::NativeWriter::new(header, settings)?)),
            Family::Arrow { is_stream } => return Ok(Box::new(arrow::ArrowWriter::new(is_stream, header, settings)?)),
            Family::JsonColumns(layout) => return Ok(json_columns::json_columns(layout, header, settings)),
            Family::Pretty { grid, may_paint, is_one_table } => {
                let mut settings = settings.clone();
                settings.output_format_pretty_color.take_if(|_| !may_paint);
                return Ok(Box::new(Pretty::new(grid, is_one_table, header, &settings)));
            }
            Family::Chart => return Ok(Box::new(Chart::text(header, settings)?)),
            Family::Svg => return Ok(Box::new(Chart::svg(header)?)),
            Family::Vertical => return Ok(Box::new(Vertical::new(header, settings))),
            Family::One
            | Family::JsonAsString
            | Family::JsonAsObject
            | Family::RowBinaryWithDefaults(_)
            | Family::Form
            | Family::ParquetMetadata
            | Family::Workbook { can_be_written: false }
            | Family::Regexp
            | Family::MySqlDump
            | Family::Custom { ignores_spaces: true, .. }
            | Family::Template { ignores_spaces: true } => {
                bail!(FormatIsNotSuitableForOutput, "{} can only be read", self.name())
            }
            Family::Workbook { can_be_written: true } => return Ok(Box::new(WorkbookWriter::new(header)?)),
            Family::Prometheus => return Ok(Box::new(Prometheus::new(header)?)),
            Family::Xml => return Ok(Box::new(XmlDocument::new(header, settings))),
            Family::Custom { heading, .. } => return Ok(Box::new(PatternWriter::custom(heading, header, settings)?)),
            Family::Template { .. } => return Ok(Box::new(PatternWriter::template(header, settings)?)),
            Family::Tagged(encoding) => return Ok(Box::new(TaggedWriter::new(encoding, header, settings)?)),
            Family::Npy => return Ok(Box::new(NpyWriter::new(header)?)),
            Family::JsonEvents { values, is_compact } => {
                return Ok(Box::new(JsonEvents::new(values, is_compact, header, settings)));
            }
            Family::Null => return Ok(Box::new(Discard)),
            Family::JsonDocument { values, is_compact } => {
                return Ok(Box::new(JsonDocument::new(values, is_compact, header, settings)));
            }
            Family::Delimited(Escaping::Quotes, heading) => layouts::csv(heading, header, settings),
            Family::Delimited(escaping, heading) => layouts::tsv(escaping, heading, header, settings),
            Family::JsonObjects(values) => json::json_objects(values, header, settings),
            Family::PrettyJsonObjects => json::pretty_json_objects(header, settings),
            Family::JsonArrays(values, heading) => json::json_arrays(values, heading, header, settings),
            Family::Values => layouts::values(header, settings),
            Family::Tskv => layouts::tskv(header, settings),
            Family::Lines => layouts::tsv(Escaping::None, Heading::None, header, settings),
            Family::HeadedLines(heading) => layouts::tsv(Escaping::None, heading, header, settings),
            Family::Blob => row_binary::blob(header),
            Family::RowBinary(heading) => {
                header.iter().try_for_each(|field| binary::check_type(&field.data_type))?;
                row_binary::row_binary(heading, header, settings)
            }
            Family::Markdown => layouts::markdown(header, settings),
            Family::SqlInsert => layouts::sql_insert(header, settings),
        };
        Ok(Box::new(RowWriter::new(layout)))
    }

    /// Formats a whole result on this thread.
    pub fn to_bytes(&self, header: &Header, chunks: &[Chunk], settings: &FormatSettings) -> Result<Vec<u8>> {
        let failed = |cause| Error::io(Code::CannotWriteToFileDescriptor, "cannot format the result", cause);
        let mut writer = self.writer(header, settings)?;
        let mut out = Vec::new();
        let encoder = writer.encoder();
        for chunk in chunks.iter().filter(|chunk| !chunk.is_empty()) {
            let chunk = encoder.as_ref().map_or_else(|| Ok(chunk.clone()), |encoder| encoder.encode(chunk))?;
            writer.write(&chunk, &mut out).map_err(failed)?;
        }
        writer.finish(&Summary::default(), &mut out).map_err(failed)?;
        Ok(out)
    }
}
