//! Standard output, as the place where results go.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::process::{Child, Command, Stdio};

use base::readable::{harmless, with_control_pictures};
use base::{Code, Error, FormatSettings, Result, error};
use column::Header;
use formats::{Compression, Compressor, Format, Writer};
use interpreter::{Client, Report, Session};
use pipeline::Progress;
use sources::output::{FormatSink, ResultSink};
use syntax::StatementText;

use crate::flags::{Flags, ProgressMode};
use crate::progress::ProgressLine;
use crate::style::{has_colour, terminal_width};
use crate::table::{DataSummary, Description, Lines, Table};

/// The most rows of a table on the screen.
const ROWS: usize = 40;
/// The most rows of a table in a pager.
const PAGED_ROWS: usize = 10_000;
const MAX_CHART_WIDTH: usize = 120;

pub struct Console {
    /// Not `io::Stdout`, which would search all that it is given for line ends.
    stdout: Box<dyn Compressor>,
    is_terminal: bool,
    /// The format that a flag or a command of the shell asks for.
    pub chosen_format: Option<&'static Format>,
    /// The format for output that does not go to a terminal.
    pub default_format: Result<&'static Format>,
    /// The most rows of a table, if the user has chosen that.
    pub max_rows: Option<usize>,
    pager_command: Option<String>,
    pager: Option<Child>,
    /// Whether what is being written is a result, and so goes to the pager.
    is_result: bool,
    /// Whether control characters in it are to be spelled out, since its format leaves them as they are.
    is_filtered: bool,
    /// Taken off the screen before anything is written there.
    progress_line: Option<ProgressLine>,
    /// Keys that were pressed while a statement ran.
    pub typed_ahead: String,
    /// Whether the last statement's result was a table for a person to read.
    pub has_drawn: bool,
}

impl Console {
    pub fn new(flags: &Flags) -> Result<Self> {
        let stdout = io::stdout().as_fd().try_clone_to_owned();
        let stdout = stdout.map_err(|cause| Error::io(Code::CannotOpenFile, "cannot open standard output", cause))?;
        let is_terminal = stdout.is_terminal();
        let stdout = File::from(stdout);
        // The name of a file that it is redirected to tells the format and the compression.
        let path = stdout.metadata().is_ok_and(|about| about.is_file()).then(|| std::fs::read_link("/dev/fd/1").ok());
        let path = path.flatten().unwrap_or_default();
        let named_by_path = Format::to_write(None, &path).map(|format| format.filter(|format| format.can_be_written()));
        Ok(Self {
            stdout: Compression::writer(Compression::by_path(&path), Default::default(), stdout)
                .map_err(cannot_write)?,
            is_terminal,
            chosen_format: flags.output_format().map(Format::by_name).transpose()?,
            default_format: named_by_path.and_then(|format| format.map_or_else(|| Format::by_name("TabSeparated"), Ok)),
            max_rows: None,
            pager_command: flags.shell.pager.clone().filter(|_| is_terminal),
            pager: None,
            is_result: false,
            is_filtered: false,
            progress_line: None,
            typed_ahead: String::new(),
            has_drawn: false,
        })
    }

    /// Runs a statement whose result comes here.
    pub fn run(
        &mut self,
        session: &mut Session,
        text: &StatementText,
        progress: &Progress,
        progress_mode: ProgressMode,
    ) -> Result<Report> {
        self.has_drawn = false;
        self.progress_line = ProgressLine::start(progress, &session.cancellation, progress_mode);
        let outcome = session.execute(text, progress, self);
        self.clear_progress();
        self.is_result = false;
        self.is_filtered = false;
        if let Some(mut pager) = self.pager.take() {
            drop(pager.stdin.take());
            pager.wait().map_err(cannot_write)?;
        }
        outcome
    }

    pub fn close(self) -> Result<()> {
        self.stdout.end().map_err(cannot_write)
    }

    pub fn print_line(&mut self, line: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(&[line.as_ref(), b"\n"].concat()).and_then(|()| self.flush()).map_err(cannot_write)
    }

    fn clear_progress(&mut self) {
        self.typed_ahead.extend(self.progress_line.take().map(ProgressLine::stop));
    }

    fn confirm_binary(&mut self, format: &Format) -> Result<()> {
        self.clear_progress();
        let mut answer = String::new();
        if io::stdin().is_terminal() {
            let question = "is binary, and may garble the terminal. Print it all the same? [y/N]";
            let _ = write!(io::stderr(), "{} {question} ", format.name());
            let _ = io::stdin().read_line(&mut answer);
        }
        let refusal = error!(BadArguments, "{} is not written to a terminal", format.name());
        if answer.trim().eq_ignore_ascii_case("y") {
            Ok(())
        } else {
            Err(refusal.with_hint("redirect the output to a file"))
        }
    }
}

fn cannot_write(cause: io::Error) -> Error {
    Error::io(Code::CannotWriteToFileDescriptor, "cannot write standard output", cause)
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_terminal {
            self.clear_progress();
        }
        // The pager starts with the first bytes, so that progress can be seen until then.
        if self.is_result
            && self.pager.is_none()
            && let Some(command) = &self.pager_command
        {
            self.pager = Some(Command::new("sh").args(["-c", command]).stdin(Stdio::piped()).spawn()?);
        }
        let out: &mut dyn Write = match self.pager.as_mut().and_then(|pager| pager.stdin.as_mut()) {
            Some(pager) => pager,
            None => &mut self.stdout,
        };
        match self.is_filtered {
            true => {
                out.write_all(with_control_pictures(&String::from_utf8_lossy(bytes)).as_bytes()).map(|()| bytes.len())
            }
            false => out.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

/// Choosing how a result is written.
impl Console {
    fn writer(
        &mut self,
        named: Option<&'static Format>,
        header: &Header,
        settings: &FormatSettings,
    ) -> Result<Box<dyn Writer>> {
        self.is_result = true;
        let format = match named.or(self.chosen_format) {
            Some(format) => format,
            None if !self.is_terminal => self.default_format.clone()?,
            None if Lines::suit(header) => return Ok(Box::new(Lines)),
            None => {
                self.has_drawn = true;
                let (width, rows) =
                    if self.pager_command.is_some() { (usize::MAX, PAGED_ROWS) } else { (terminal_width(), ROWS) };
                return Ok(match header {
                    _ if Description::suits(header) => Box::new(Description::new(width)),
                    _ if DataSummary::suits(header) => Box::new(DataSummary::new(width)),
                    _ => Box::new(Table::new(header, width, self.max_rows.unwrap_or(rows))),
                });
            }
        };
        let mut settings = settings.clone();
        if self.is_terminal && format.name() == "Chart" {
            settings.output_format_pretty_color.get_or_insert_with(has_colour);
        }
        self.expect_format(format, &settings)?;
        if self.is_terminal && settings.output_format_chart_width == 0 {
            settings.output_format_chart_width = terminal_width().min(MAX_CHART_WIDTH) as u64;
        }
        format.writer(header, &settings)
    }

    /// Prepares for output in `format`. On a terminal, binary output needs confirmation and text has its control
    /// characters filtered.
    fn expect_format(&mut self, format: &Format, settings: &FormatSettings) -> Result<()> {
        if self.is_terminal && format.is_binary() {
            return self.confirm_binary(format);
        }
        // Colours cannot be told from the data's own escapes, so they come only on request.
        let shows_colours = settings.output_format_pretty_color == Some(true) && format.may_paint();
        self.is_filtered = self.is_terminal && !shows_colours;
        Ok(())
    }
}

impl Client for Console {
    fn sink(
        &mut self,
        named: Option<&'static Format>,
        header: &Header,
        settings: &FormatSettings,
    ) -> Result<Box<dyn ResultSink + '_>> {
        let writer = self.writer(named, header, settings)?;
        Ok(Box::new(FormatSink::new(writer, self, "the result")))
    }

    fn copy_of_file(&mut self, format: &Format, settings: &FormatSettings) -> Result<&mut dyn Write> {
        self.expect_format(format, settings)?;
        Ok(self)
    }

    fn drawing_width(&self) -> Option<usize> {
        (self.is_terminal && self.chosen_format.is_none()).then(terminal_width)
    }

    fn notify(&mut self, notice: &str) {
        self.clear_progress();
        let _ = writeln!(io::stderr(), "{}", harmless(notice));
    }

    fn file_format(&self) -> &'static Format {
        self.chosen_format.unwrap_or(&Format::all()[0])
    }
}
