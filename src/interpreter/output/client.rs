//! What a front end implements, to be given the results of its statements.

use std::io::Write;

use base::{FormatSettings, Result, bail};
use column::Header;
use formats::Format;
use sources::output::ResultSink;

/// Whoever gave the statement.
pub trait Client {
    /// Where a result goes, in the format that its statement has `named`, if any. A statement that starts again asks
    /// again, and has sent nothing through the earlier sink.
    fn sink(
        &mut self,
        named: Option<&'static Format>,
        header: &Header,
        settings: &FormatSettings,
    ) -> Result<Box<dyn ResultSink + '_>>;

    /// Where `INTO OUTFILE … AND STDOUT` sends its copy of the file's bytes.
    fn copy_of_file(&mut self, _format: &Format, _settings: &FormatSettings) -> Result<&mut dyn Write> {
        bail!(NotImplemented, "AND STDOUT needs a standard output")
    }

    /// The width of the terminal, if a result that names no format is drawn on one.
    fn drawing_width(&self) -> Option<usize> {
        None
    }

    /// The format of a file that neither its statement nor its name tells.
    fn file_format(&self) -> &'static Format {
        &Format::all()[0]
    }

    /// Tells of a guess that was made, or of rows that were skipped.
    fn notify(&mut self, notice: &str);
}
