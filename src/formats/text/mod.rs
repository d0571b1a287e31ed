//! Reading text formats.

mod cutter;
mod delimited;
mod guess;
mod json;
mod kinds;
mod lines;
mod sample;
mod scalar;
#[cfg(test)]
mod tests;
mod values;

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use base::{Error, FormatSettings, Result, bail};
use column::{Chunk, Field, Header, Sequence};
use cutter::{Boundary, Position};
pub use cutter::{Block, Cutter};
use sample::Sample;

use crate::Format;
use crate::registry::{Family, Heading};

#[derive(Clone, Copy)]
pub struct TextOptions<'a> {
    /// What errors call the input, such as "`a.csv`" or "standard input".
    pub name: &'a str,
    /// The columns, if they are not to be inferred.
    pub structure: Option<&'a [Field]>,
    pub settings: &'a FormatSettings,
    /// Whether the input is a file as people save them, with any delimiter, titles, `NA` and local spellings.
    pub sniffs: bool,
    /// Whether a first row can be a header although the rows below it are all text too.
    pub guesses_header: bool,
}

/// What the start of an input says about the rest.
pub struct TextSchema {
    header: Header,
    name: Arc<str>,
    boundary: Boundary,
    /// Where the first row of data begins.
    start: Position,
    syntax: Box<dyn Syntax>,
    settings: FormatSettings,
    notices: Vec<String>,
}

/// What one format does with a block.
trait Syntax: Send + Sync {
    /// The given columns of the block's rows.
    fn parse(&self, block: &Block, columns: &[usize], faults: &Faults) -> Result<Chunk>;

    /// Whether the input has a place for this column.
    fn provides(&self, _column: usize) -> bool {
        true
    }
}

impl Format {
    /// Reads as much of `input` as it takes to settle its columns. The input may say `WouldBlock` while it is quiet.
    pub fn open_text(&self, input: Box<dyn Read + Send>, options: TextOptions) -> Result<TextSchema> {
        let sample = Sample::new(input, options);
        match self.family {
            Family::Delimited(escaping, heading) => delimited::open(sample, escaping, heading),
            Family::JsonObjects(values) => json::open(sample, json::Shape::Objects, values),
            Family::JsonArrays(values, Heading::None) => json::open(sample, json::Shape::Arrays, values),
            Family::JsonArrays(values, heading) => json::open(sample, json::Shape::HeadedArrays(heading), values),
            Family::JsonDocument { values, .. } => json::open(sample, json::Shape::Document, values),
            Family::JsonAsString => json::open_as_strings(sample),
            Family::Values => values::open(sample),
            Family::Lines => lines::open_lines(sample),
            Family::Blob => lines::open_blob(sample),
            Family::Tskv | Family::RowBinary(_) => bail!(NotImplemented, "reading {} is not implemented", self.name()),
            _ => bail!(FormatIsNotSuitableForInput, "{} can only be written", self.name()),
        }
    }
}

impl TextSchema {
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The guesses that the user should hear of, one line each.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// False for a declared column that the input's header lacks, and that holds its type's default in every row.
    pub fn provides(&self, column: usize) -> bool {
        self.syntax.provides(column)
    }

    /// `input` must give the same bytes again, from the first.
    pub fn cutter(&self, input: Box<dyn Read + Send>) -> Cutter {
        Cutter::new(input, self.name.clone(), self.boundary, self.start)
    }

    /// A parser for one pass over the input, which converts only the columns at these positions.
    pub fn parser(self: &Arc<Self>, columns: &[usize]) -> Parser {
        let faults = Faults {
            allowed: self.settings.input_format_allow_errors_num,
            allowed_share: self.settings.input_format_allow_errors_ratio,
            ..Faults::default()
        };
        Parser { schema: self.clone(), columns: columns.to_vec(), faults }
    }
}

pub struct Parser {
    schema: Arc<TextSchema>,
    columns: Vec<usize>,
    faults: Faults,
}

impl Parser {
    /// A value that does not fit an *inferred* type fails with `CANNOT_EXTRACT_TABLE_STRUCTURE`, and nothing else
    /// does. Opening the input again with a larger sample then mends it.
    pub fn parse(&self, block: &Block) -> Result<Chunk> {
        let (syntax, faults) = (&self.schema.syntax, &self.faults);
        let chunk = if faults.allowed == 0 && faults.allowed_share == 0.0 {
            syntax.parse(block, &self.columns, faults)?
        } else {
            // Which rows are skipped must not depend on which columns a query uses.
            faults.lines.fetch_add(block.lines, Relaxed);
            let whole = syntax.parse(block, &Vec::from_iter(0..self.schema.header.len()), faults)?;
            Chunk::new(whole.select(&self.columns), whole.rows)
        };
        Ok(chunk.with_sequence(Sequence::whole(block.number)))
    }

    /// How many broken rows have been skipped on request.
    pub fn skipped_rows(&self) -> u64 {
        self.faults.count.load(Relaxed)
    }
}

/// Counts broken rows against what the user allows.
#[derive(Default)]
struct Faults {
    allowed: u64,
    allowed_share: f64,
    count: AtomicU64,
    lines: AtomicU64,
}

impl Faults {
    /// Gives the error back, unless its row may be skipped.
    fn report(&self, error: Error) -> Result<()> {
        let count = self.count.fetch_add(1, Relaxed) + 1;
        let is_allowed = count <= self.allowed || count as f64 <= self.allowed_share * self.lines.load(Relaxed) as f64;
        if is_allowed { Ok(()) } else { Err(error) }
    }
}

/// The start of a value, fit for a message.
fn excerpt(text: &[u8]) -> String {
    const MOST_BYTES: usize = 60;
    let start = String::from_utf8_lossy(&text[..text.len().min(MOST_BYTES)]);
    let letters = start.chars().map(|letter| match letter.is_control() {
        true => letter.escape_debug().to_string(),
        false => letter.to_string(),
    });
    format!("`{}{}`", String::from_iter(letters), if text.len() > MOST_BYTES { "…" } else { "" })
}
