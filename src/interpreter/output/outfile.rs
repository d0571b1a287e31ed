//! The file of INTO OUTFILE, which changes only if the whole result gets there.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use base::{Code, Error, FormatSettings, Result, error};
use column::Header;
use formats::{Compression, Compressor, Format, Writer};
use syntax::ast::{self, OutfileMode};
use tempfile::TempPath;

use super::append::Append;
use super::destination::{self, Destination, folder_of};
use crate::input::Files;

/// What is to be written.
#[derive(Clone, Copy)]
pub struct Content<'a> {
    pub format: &'static Format,
    pub header: &'a Header,
    /// Whether the columns are those of a declared structure.
    pub is_declared: bool,
    pub settings: &'a FormatSettings,
}

pub struct Outfile {
    stream: Box<dyn Compressor>,
    closed: Closed,
}

/// A file that is written in full, but not yet under its name. A stream has nothing left to do.
pub struct Closed(Option<Staged>);

struct Staged {
    path: PathBuf,
    /// Beside the file, so that it can be renamed.
    copy: TempPath,
    if_exists: IfExists,
}

enum IfExists {
    Refuse,
    Replace,
    Append { append: Box<Append>, is_whole_file: bool },
}

impl Outfile {
    pub fn create(clause: &ast::Outfile, content: Content, files: &Files) -> Result<(Self, Box<dyn Writer>)> {
        let Content { format, header, is_declared, settings } = content;
        let name = &clause.path.text;
        let failed = |cause| Error::io(Code::CannotOpenFile, format_args!("cannot create `{name}`"), cause);
        let compression = Compression::choose(clause.compression.as_ref().map(|method| method.text.as_str()), name)?;
        let level = clause.level.unwrap_or(settings.output_format_compression_level).try_into().unwrap_or(u32::MAX);
        compression.map(|compression| compression.check_level(level)).transpose()?;

        if settings.into_outfile_create_parent_directories {
            std::fs::create_dir_all(folder_of(Path::new(name))).map_err(failed)?;
        }
        let path = match Destination::of(name).map_err(failed)? {
            Destination::File(path) => path,
            Destination::Stream(stream) => {
                files.has_output_left.set(true);
                let stream = Compression::writer(compression, Some(level), stream).map_err(failed)?;
                return Ok((Self { stream, closed: Closed(None) }, format.writer(header, settings)?));
            }
        };
        let (writer, if_exists) = match clause.mode {
            OutfileMode::Refuse if path.exists() => return Err(already_exists(&path)),
            OutfileMode::Refuse => (format.writer(header, settings)?, IfExists::Refuse),
            OutfileMode::Truncate => (format.writer(header, settings)?, IfExists::Replace),
            OutfileMode::Append => {
                let (path, header, settings) = (path.clone(), header.clone(), settings.clone());
                let append = Box::new(Append { path, compression, format, header, is_declared, settings });
                let (writer, is_whole_file) = append.writer()?;
                (writer, IfExists::Append { append, is_whole_file })
            }
        };
        // The copy is no more open to others than the file is.
        let mode = path.metadata().map_or(0o666, |file| file.permissions().mode() | 0o600);
        let mut builder = tempfile::Builder::new();
        let copy = builder.prefix(".granula-").permissions(Permissions::from_mode(mode)).tempfile_in(folder_of(&path));
        let copy = copy.map_err(failed)?.into_temp_path();
        let stream = Compression::writer(compression, Some(level), Reopened(copy.to_path_buf())).map_err(failed)?;
        Ok((Self { stream, closed: Closed(Some(Staged { path, copy, if_exists })) }, writer))
    }

    pub fn stream(&mut self) -> &mut dyn Write {
        &mut self.stream
    }

    /// Ends the stream, which frees its compressor.
    pub fn close(self, name: &str) -> Result<Closed> {
        self.stream.end().map_err(|cause| cannot_write(Path::new(name), cause))?;
        Ok(self.closed)
    }
}

impl Closed {
    pub fn commit(self) -> Result<()> {
        let Some(Staged { path, mut copy, if_exists }) = self.0 else { return Ok(()) };
        let failed = |cause| cannot_write(&path, cause);
        // Rows that only go on from a file need one, which they then give its heading.
        if let IfExists::Append { is_whole_file: false, .. } = if_exists {
            File::options().append(true).create(true).open(&path).map_err(failed)?;
        }
        let old = loop {
            match (copy.persist_noclobber(&path), &if_exists) {
                (Ok(()), _) => return Ok(()),
                (Err(refusal), IfExists::Refuse) => return Err(failed(refusal.error)),
                (Err(refusal), _) if refusal.error.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(failed(refusal.error));
                }
                (Err(refusal), _) => copy = refusal.path,
            }
            if let Some(old) = destination::lock(&path).map_err(failed)? {
                break old;
            }
        };
        match if_exists {
            IfExists::Append { append, is_whole_file } => append.commit(old, &copy, is_whole_file),
            _ => destination::replace(old, &path, copy).map_err(failed),
        }
    }
}

fn cannot_write(path: &Path, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::AlreadyExists => already_exists(path),
        _ => super::cannot_write(&format!("`{}`", path.display()), cause),
    }
}

/// A file that is open only while it is written to, since there may be more partitions than files can be open.
struct Reopened(PathBuf);

impl Write for Reopened {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        File::options().append(true).open(&self.0)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn already_exists(path: &Path) -> Error {
    error!(FileAlreadyExists, "the file `{}` exists already", path.display())
        .with_hint("write TRUNCATE after its name to replace it, or APPEND to add to it")
}
