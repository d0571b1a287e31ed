//! The file of INTO OUTFILE, which changes only if the whole result gets there.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use base::{Code, Error, FormatSettings, Result, error};
use column::Header;
use formats::{Compression, Compressor, Format, Writer};
use granula_io::web::{Bucket, Remote, Upload};
use granula_io::{Destination, StagedFile, folder_of};

use super::append::Append;

/// Where to write.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub path: &'a str,
    pub mode: OutfileMode,
    /// The name of a method. Without one, the name of the file tells.
    pub compression: Option<&'a str>,
    pub level: Option<u64>,
    /// The bucket in which `path` is a key. An object cannot be appended to.
    pub bucket: Option<&'a Bucket>,
}

/// What happens to a file that exists already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutfileMode {
    Refuse,
    Truncate,
    Append,
}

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
    /// It is dropped first, so that the end which a compressor then writes is sent nowhere.
    closed: Closed,
    stream: Box<dyn Compressor>,
}

/// A file that is written in full, but not yet under its name. A stream has nothing left to do.
pub enum Closed {
    Stream,
    File(Staged),
    Object(Upload),
}

pub struct Staged {
    file: StagedFile,
    if_exists: IfExists,
}

enum IfExists {
    Refuse,
    Replace,
    Append { append: Box<Append>, is_whole_file: bool },
}

impl Outfile {
    pub fn create(target: Target, content: Content) -> Result<(Self, Box<dyn Writer>)> {
        let Content { format, header, is_declared, settings } = content;
        let name = target.path;
        let failed = |cause| Error::io(Code::CannotOpenFile, format_args!("cannot create `{name}`"), cause);
        let compression = Compression::choose(target.compression, name)?;
        let effort = formats::Effort::new(compression, target.level, settings)?;

        if let Some(bucket) = target.bucket {
            let object = Upload::create(bucket, name, target.mode == OutfileMode::Truncate)?;
            let stream = Compression::writer(compression, effort, object.writer()).map_err(failed)?;
            return Ok((Self { closed: Closed::Object(object), stream }, format.writer(header, settings)?));
        }
        if Remote::of_address(name).is_some() {
            let error = error!(NotImplemented, "a file to write must be on this machine");
            return Err(error.with_hint("INSERT INTO FUNCTION s3(…) writes to a bucket"));
        }
        let located = base::access::locate(Path::new(name))?;
        if settings.into_outfile_create_parent_directories {
            std::fs::create_dir_all(folder_of(&located)).map_err(failed)?;
        }
        let path = match Destination::of(&located).map_err(failed)? {
            Destination::File(path) => path,
            Destination::Stream(stream) => {
                let stream = Compression::writer(compression, effort, stream).map_err(failed)?;
                return Ok((Self { stream, closed: Closed::Stream }, format.writer(header, settings)?));
            }
        };
        let (writer, if_exists) = match target.mode {
            OutfileMode::Refuse if path.exists() => return Err(already_exists(&path)),
            OutfileMode::Refuse => (format.writer(header, settings)?, IfExists::Refuse),
            OutfileMode::Truncate => (format.writer(header, settings)?, IfExists::Replace),
            OutfileMode::Append => {
                let path = path.clone();
                let header = header.clone();
                let settings = settings.clone();
                let append = Box::new(Append { path, compression, format, header, is_declared, settings });
                let (writer, is_whole_file) = append.writer()?;
                (writer, IfExists::Append { append, is_whole_file })
            }
        };
        let file = StagedFile::create(path).map_err(failed)?;
        let stream = Compression::writer(compression, effort, file.writer()).map_err(failed)?;
        Ok((Self { stream, closed: Closed::File(Staged { file, if_exists }) }, writer))
    }

    /// Whether it is a pipe or a device, which gets each byte at once and for good.
    pub fn is_stream(&self) -> bool {
        matches!(self.closed, Closed::Stream)
    }

    pub fn stream(&mut self) -> &mut dyn Write {
        &mut self.stream
    }

    /// Ends the stream, which frees its compressor.
    pub fn close(self, name: &str) -> Result<Closed> {
        self.stream.end().map_err(|cause| cannot_write(Path::new(name), cause))?;
        if let Closed::Object(object) = &self.closed {
            object.close()?;
        }
        Ok(self.closed)
    }
}

impl Closed {
    pub fn commit(self) -> Result<()> {
        let Staged { file, if_exists } = match self {
            Self::Stream => return Ok(()),
            Self::File(staged) => staged,
            Self::Object(object) => return object.commit(),
        };
        let path = file.target().to_owned();
        let failed = |cause| cannot_write(&path, cause);
        match if_exists {
            IfExists::Refuse => file.commit_new().map_err(failed),
            IfExists::Replace => file.replace().map_err(failed),
            IfExists::Append { append, is_whole_file } => {
                // Rows that only go on from a file need one, which they then give its heading.
                if !is_whole_file {
                    File::options().append(true).create(true).open(&path).map_err(failed)?;
                }
                match file.commit_or_lock().map_err(failed)? {
                    Some((staged, old)) => append.commit(old, staged.path(), is_whole_file),
                    None => Ok(()),
                }
            }
        }
    }
}

fn cannot_write(path: &Path, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::AlreadyExists => already_exists(path),
        _ => super::cannot_write(&format!("`{}`", path.display()), cause),
    }
}

fn already_exists(path: &Path) -> Error {
    error!(FileAlreadyExists, "the file `{}` exists already", path.display())
        .with_hint("write TRUNCATE after its name to replace it, or APPEND to add to it")
}
