//! Adding a finished result to the end of a file, which other processes may be adding to as well.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use base::{FormatSettings, Result, bail};
use column::Header;
use formats::{Compression, Continuation, Format, Writer, read_failure};
use granula_io::LockedFile;

pub struct Append {
    pub path: PathBuf,
    pub compression: Option<Compression>,
    pub format: &'static Format,
    pub header: Header,
    /// See [`Continuation::of`].
    pub is_declared: bool,
    pub settings: FormatSettings,
}

impl Append {
    /// Also tells whether it writes a whole file, heading and all, since there is nothing to go on from.
    pub fn writer(&self) -> Result<(Box<dyn Writer>, bool)> {
        // Another appender may be half way through a row. A file that cannot be locked fails when it is read.
        let _lock = File::open(&self.path).inspect(|file| _ = file.lock_shared());
        match self.continuation()? {
            Some(continuation) => Ok((continuation.writer(&self.header, &self.settings)?, false)),
            None => Ok((self.format.writer(&self.header, &self.settings)?, true)),
        }
    }

    /// Adds all of `staged` to `file`, or nothing.
    pub fn commit(&self, file: LockedFile, staged: &Path, is_whole_file: bool) -> Result<()> {
        let failed = |cause| super::cannot_write(&self.name(), cause);
        let length = file.size().map_err(failed)?;
        // Another writer may have made or emptied the file since the rows were begun.
        let is_empty = length == 0 || self.is_blank();
        let heading = match is_whole_file == is_empty {
            true => Vec::new(),
            false if self.format.without_heading() == self.format => Vec::new(),
            false => self.format.to_bytes(&self.header, &[], &self.settings)?,
        };
        let plain = Continuation::plain(self.format, &self.header, &self.settings);
        if is_whole_file && self.continuation()?.is_some_and(|found| found != plain) {
            bail!(CannotAppendToFile, "another process has made {} meanwhile, with another layout", self.name());
        }
        let (before, skipped): (&[u8], usize) = match length {
            _ if is_empty => (&heading, 0),
            _ if self.lacks_line_end(length)? => (self.line_end()?, heading.len()),
            _ => (&[], heading.len()),
        };
        file.append(|file| self.add(file, before, staged, skipped)).map_err(failed)
    }

    /// Writes `before`, and then `staged` without the first `skipped` bytes of its content.
    fn add(&self, file: &mut File, before: &[u8], staged: &Path, skipped: usize) -> io::Result<()> {
        if before.is_empty() && skipped == 0 {
            return io::copy(&mut File::open(staged)?, file).map(drop);
        }
        let mut rows = self.content(staged)?;
        io::copy(&mut rows.by_ref().take(skipped as u64), &mut io::sink())?;
        let mut out = Compression::writer(self.compression, Default::default(), file.try_clone()?)?;
        out.write_all(before)?;
        io::copy(&mut rows, &mut out)?;
        out.end()
    }

    /// `None` while the file is missing or empty.
    fn continuation(&self) -> Result<Option<Continuation>> {
        if !self.path.metadata().is_ok_and(|about| about.len() > 0) || self.is_blank() {
            return Ok(None);
        }
        if let Some(method) = self.compression.filter(|method| !method.can_append()) {
            bail!(CannotAppendToFile, "a file that is compressed with {method:?} cannot be appended to");
        }
        let existing = self.content(&self.path).map_err(|cause| read_failure(&self.name(), cause))?;
        Continuation::of(existing, &self.name(), self.format, &self.header, self.is_declared, &self.settings).map(Some)
    }

    /// Whether the file is as an editor saves an empty one, with just a byte order mark or line ends. In a format without a
    /// heading, an empty line may be a row.
    fn is_blank(&self) -> bool {
        const MAX_BYTES: usize = 64;
        let mut head = Vec::new();
        let read = self.content(&self.path).and_then(|content| content.take(MAX_BYTES as u64).read_to_end(&mut head));
        let text = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head);
        let has_heading = self.format.without_heading() != self.format;
        self.format.is_lines()
            && self.compression.is_none_or(|method| method.can_append())
            && read.is_ok_and(|length| length < MAX_BYTES)
            && text.iter().all(|byte| has_heading && matches!(byte, b'\r' | b'\n'))
    }

    /// Only decompressing all of a file finds its last byte. That also shows that it is whole, as it must be for
    /// anything after it to be read.
    fn lacks_line_end(&self, length: u64) -> Result<bool> {
        let mut last = LastByte(b'\n');
        let read = match self.compression {
            Some(_) => self.content(&self.path).and_then(|mut content| io::copy(&mut content, &mut last)).map(drop),
            None => File::open(&self.path)
                .and_then(|file| file.read_exact_at(std::slice::from_mut(&mut last.0), length - 1)),
        };
        read.map_err(|cause| read_failure(&self.name(), cause))?;
        if !self.format.may_end_in(last.0) {
            bail!(CannotAppendToFile, "{} ends in the middle of a row", self.name());
        }
        Ok(self.format.is_lines() && last.0 != b'\n')
    }

    fn line_end(&self) -> Result<&'static [u8]> {
        Ok(if self.continuation()?.is_some_and(|found| found.is_crlf) { b"\r\n" } else { b"\n" })
    }

    fn content(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        let file = Box::new(File::open(path)?);
        match self.compression {
            Some(method) => method.decompress(file),
            None => Ok(file),
        }
    }

    fn name(&self) -> String {
        format!("`{}`", self.path.display())
    }
}

struct LastByte(u8);

impl Write for LastByte {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = bytes.last().copied().unwrap_or(self.0);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
