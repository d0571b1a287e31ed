//! Standard output, as the place where results go.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;

use base::{Code, Error, FormatSettings, Result, error};
use column::Header;
use formats::{Compression, Compressor, Format, Writer};
use interpreter::Client;

use crate::flags::Flags;
use crate::progress::ProgressLine;

pub struct Console {
    /// Not `io::Stdout`, which would search all that it is given for line ends.
    stdout: Box<dyn Compressor>,
    /// The format that a flag asks for.
    chosen_format: Option<&'static Format>,
    default_format: &'static Format,
    /// Taken off the screen before anything is written.
    pub progress_line: Option<ProgressLine>,
}

impl Console {
    pub fn new(flags: &Flags) -> Result<Self> {
        let name = flags.output_format.as_deref().or(flags.format.as_deref()).or(flags.vertical.then_some("Vertical"));
        let stdout = io::stdout().as_fd().try_clone_to_owned();
        let stdout = stdout.map_err(|cause| Error::io(Code::CannotOpenFile, "cannot open standard output", cause))?;
        let stdout = File::from(stdout);
        // The name of a file that it is redirected to tells the format and the compression.
        let path = stdout.metadata().is_ok_and(|about| about.is_file()).then(|| std::fs::read_link("/dev/fd/1").ok());
        let path = path.flatten().unwrap_or_default();
        let default = if stdout.is_terminal() { "PrettyCompact" } else { "TabSeparated" };
        let named_by_path = Format::by_path(&path).filter(|format| format.can_be_written());
        Ok(Self {
            stdout: Compression::writer(Compression::by_path(&path), None, stdout).map_err(cannot_write)?,
            chosen_format: name.map(Format::by_name).transpose()?,
            default_format: named_by_path.map_or_else(|| Format::by_name(default), Ok)?,
            progress_line: None,
        })
    }

    pub fn close(self) -> Result<()> {
        self.stdout.end().map_err(cannot_write)
    }

    /// From now on, results are for a person to read.
    pub fn draw_tables(&mut self) -> Result<()> {
        Format::by_name("PrettyCompact").map(|format| self.default_format = format)
    }

    pub fn print_line(&mut self, line: &[u8]) -> Result<()> {
        let written = self.write_all(line).and_then(|()| self.write_all(b"\n")).and_then(|()| self.flush());
        written.map_err(cannot_write)
    }
}

fn confirm_binary(format: &Format) -> Result<()> {
    let mut answer = String::new();
    if io::stdin().is_terminal() {
        let _ = write!(
            io::stderr(),
            "{} is binary, and may garble the terminal. Print it all the same? [y/N] ",
            format.name()
        );
        let _ = io::stdin().read_line(&mut answer);
    }
    let refusal = || {
        error!(BadArguments, "{} is not written to a terminal", format.name())
            .with_hint("redirect the output to a file")
    };
    if answer.trim().eq_ignore_ascii_case("y") { Ok(()) } else { Err(refusal()) }
}

fn cannot_write(cause: io::Error) -> Error {
    Error::io(Code::CannotWriteToFileDescriptor, "cannot write standard output", cause)
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.progress_line = None;
        self.stdout.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

impl Client for Console {
    fn output(&mut self) -> &mut dyn Write {
        self
    }

    fn writer(
        &self,
        named: Option<&'static Format>,
        header: &Header,
        settings: &FormatSettings,
    ) -> Result<Box<dyn Writer>> {
        let (format, is_terminal) =
            (named.or(self.chosen_format).unwrap_or(self.default_format), io::stdout().is_terminal());
        if format.is_binary() && is_terminal {
            confirm_binary(format)?;
        }
        let is_coloured = || is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let output_format_pretty_color = Some(settings.output_format_pretty_color.unwrap_or_else(is_coloured));
        format.writer(header, &FormatSettings { output_format_pretty_color, ..settings.clone() })
    }

    fn notify(&mut self, notice: &str) {
        self.progress_line = None;
        let _ = writeln!(io::stderr(), "{}", crate::report::harmless(notice));
    }

    fn file_format(&self) -> &'static Format {
        self.chosen_format.unwrap_or(&Format::all()[0])
    }
}
