//! The file of INTO OUTFILE, which changes only if the whole result gets there.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use base::{Code, Error, Result, bail, error};
use formats::{Compression, Compressor, Format};
use syntax::ast::{self, OutfileMode};
use tempfile::{PathPersistError, TempPath};

use crate::input::Files;

pub struct Outfile {
    path: PathBuf,
    mode: OutfileMode,
    /// Beside the file, so that it can be renamed. A device or pipe is written directly, and has none.
    staged: Option<TempPath>,
    stream: Box<dyn Compressor>,
}

impl Outfile {
    /// Also gives the format to write, which lacks its heading if the file has one already.
    pub fn create(
        clause: &ast::Outfile,
        mut format: &'static Format,
        files: &Files,
    ) -> Result<(Self, &'static Format)> {
        let name = &clause.path.text;
        let failed = |cause| Error::io(Code::CannotOpenFile, format_args!("cannot create `{name}`"), cause);
        let compression = Compression::choose(clause.compression.as_ref().map(|method| method.text.as_str()), name)?;
        let level = clause.level.map(|level| level.try_into().unwrap_or(u32::MAX));
        compression.zip(level).map(|(compression, level)| compression.check_level(level)).transpose()?;

        // A link stays a link: it is the file behind it that is replaced.
        let path = fs::canonicalize(name).unwrap_or_else(|_| name.into());
        let existing = fs::metadata(&path).ok();
        let (staged, file): (_, Box<dyn Write + Send>) = match (&existing, clause.mode) {
            (Some(device), _) if !device.is_file() => {
                (None, Box::new(File::options().write(true).open(&path).map_err(failed)?))
            }
            (Some(_), OutfileMode::Refuse) => return Err(already_exists(&path)),
            _ => {
                let mode = existing.as_ref().map_or(0o666, |file| file.permissions().mode());
                let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
                let mut builder = tempfile::Builder::new();
                let staged = builder.prefix(".granula-").permissions(Permissions::from_mode(mode)).tempfile_in(folder);
                let staged = staged.map_err(failed)?.into_temp_path();
                let file = Box::new(Reopened(staged.to_path_buf()));
                (Some(staged), file)
            }
        };
        files.has_output_left.set(files.has_output_left.get() || staged.is_none());
        if clause.mode == OutfileMode::Append && existing.is_some_and(|file| file.len() > 0) {
            if !format.can_append() {
                bail!(CannotAppendToFile, "a file in the format {} cannot be appended to", format.name());
            }
            format = format.without_heading();
        }
        let stream = Compression::writer(compression, level, file).map_err(failed)?;
        Ok((Self { path, mode: clause.mode, staged, stream }, format))
    }

    pub fn stream(&mut self) -> &mut dyn Write {
        &mut self.stream
    }

    /// Ends the stream, which frees its compressor.
    pub fn close(self) -> Result<Closed> {
        let Self { path, mode, staged, stream } = self;
        stream.end().map_err(|cause| cannot_write(&path, cause))?;
        Ok(Closed { path, mode, staged })
    }
}

/// A file that is written in full, but not yet under its name.
pub struct Closed {
    path: PathBuf,
    mode: OutfileMode,
    staged: Option<TempPath>,
}

impl Closed {
    pub fn commit(self) -> Result<()> {
        let Self { path, mode, staged } = self;
        let Some(Err(PathPersistError { error, path: staged })) = staged.map(|staged| staged.persist_noclobber(&path))
        else {
            return Ok(());
        };
        let moved = match mode {
            OutfileMode::Refuse => Err(error),
            // The old file must not be gone before the new one is on the disk.
            OutfileMode::Truncate => {
                File::open(&staged).and_then(|file| file.sync_data()).and_then(|()| Ok(staged.persist(&path)?))
            }
            OutfileMode::Append => append(&staged, &path),
        };
        moved.map_err(|cause| cannot_write(&path, cause))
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

fn append(staged: &Path, path: &Path) -> io::Result<()> {
    let mut file = File::options().append(true).create(true).open(path)?;
    let length = file.metadata()?.len();
    io::copy(&mut File::open(staged)?, &mut file).map(drop).or_else(|cause| file.set_len(length).and(Err(cause)))
}

fn already_exists(path: &Path) -> Error {
    error!(FileAlreadyExists, "the file `{}` exists already", path.display())
        .with_hint("write TRUNCATE after its name to replace it, or APPEND to add to it")
}
