//! Standard output, as the place where results go.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;

use base::{Code, Error, FormatSettings, Result};
use column::Header;
use formats::{Format, Writer};
use interpreter::Client;

use crate::flags::Flags;
use crate::progress::ProgressLine;

pub struct Console {
    /// Not `io::Stdout`, which would search all that it is given for line ends.
    stdout: BufWriter<File>,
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
        Ok(Self {
            stdout: BufWriter::new(stdout.into()),
            chosen_format: name.map(Format::by_name).transpose()?,
            default_format: Format::by_name("TabSeparated")?,
            progress_line: None,
        })
    }

    /// From now on, results are for a person to read.
    pub fn draw_tables(&mut self) -> Result<()> {
        Format::by_name("PrettyCompact").map(|format| self.default_format = format)
    }

    pub fn print_line(&mut self, line: &[u8]) -> Result<()> {
        let written = self.write_all(line).and_then(|()| self.write_all(b"\n")).and_then(|()| self.flush());
        written.map_err(|cause| Error::io(Code::CannotWriteToFileDescriptor, "cannot write standard output", cause))
    }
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

    fn writer(&self, header: &Header, settings: &FormatSettings) -> Result<Box<dyn Writer>> {
        self.chosen_format.unwrap_or(self.default_format).writer(header, settings)
    }

    fn file_format(&self) -> &'static Format {
        self.chosen_format.unwrap_or(&Format::all()[0])
    }
}
