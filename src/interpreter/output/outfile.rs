//! The file of INTO OUTFILE, which changes only if the whole result gets there.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use base::{Code, Error, Result, bail, error};
use formats::{Compression, Compressor, Format};
use syntax::ast::{self, OutfileMode};
use tempfile::NamedTempFile;

pub struct Outfile {
    path: PathBuf,
    mode: OutfileMode,
    /// Beside the file, so that it can be renamed. A device or pipe is written directly, and has none.
    staged: Option<NamedTempFile>,
    stream: Stream,
}

enum Stream {
    Plain(BufWriter<File>),
    Compressed(Box<dyn Compressor>),
}

impl Outfile {
    /// Also gives the format to write, which lacks its heading if the file has one already.
    pub fn create(clause: &ast::Outfile, mut format: &'static Format) -> Result<(Self, &'static Format)> {
        let name = &clause.path.text;
        let failed = |cause| Error::io(Code::CannotOpenFile, format_args!("cannot create `{name}`"), cause);
        let compression = Compression::choose(clause.compression.as_ref().map(|method| method.text.as_str()), name)?;
        let level = clause.level.map(|level| level.try_into().unwrap_or(u32::MAX));
        compression.zip(level).map(|(compression, level)| compression.check_level(level)).transpose()?;

        // A link stays a link: it is the file behind it that is replaced.
        let path = fs::canonicalize(name).unwrap_or_else(|_| name.into());
        let existing = fs::metadata(&path).ok();
        let (staged, file) = match (&existing, clause.mode) {
            (Some(device), _) if !device.is_file() => (None, File::options().write(true).open(&path).map_err(failed)?),
            (Some(_), OutfileMode::Refuse) => return Err(already_exists(&path)),
            _ => {
                let mode = existing.as_ref().map_or(0o666, |file| file.permissions().mode());
                let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
                let mut builder = tempfile::Builder::new();
                let staged = builder.prefix(".granula-").permissions(Permissions::from_mode(mode)).tempfile_in(folder);
                let staged = staged.map_err(failed)?;
                let file = staged.as_file().try_clone().map_err(failed)?;
                (Some(staged), file)
            }
        };
        if clause.mode == OutfileMode::Append && existing.is_some_and(|file| file.len() > 0) {
            if !format.can_append() {
                bail!(BadArguments, "a file in the format {} cannot be appended to", format.name());
            }
            format = format.without_heading();
        }
        let stream = match compression {
            Some(compression) => Stream::Compressed(compression.compress(level, Box::new(file)).map_err(failed)?),
            None => Stream::Plain(BufWriter::new(file)),
        };
        Ok((Self { path, mode: clause.mode, staged, stream }, format))
    }

    pub fn stream(&mut self) -> &mut dyn Write {
        match &mut self.stream {
            Stream::Plain(file) => file,
            Stream::Compressed(compressor) => compressor,
        }
    }

    pub fn commit(self) -> Result<()> {
        let Self { path, mode, staged, stream } = self;
        let ended = match stream {
            Stream::Plain(mut file) => file.flush(),
            Stream::Compressed(compressor) => compressor.end(),
        };
        let moved = ended.and_then(|()| match (staged, mode) {
            (None, _) => Ok(()),
            (Some(staged), OutfileMode::Refuse) => Ok(staged.persist_noclobber(&path).map(drop)?),
            (Some(staged), OutfileMode::Truncate) => {
                staged.as_file().sync_data().and_then(|()| Ok(staged.persist(&path).map(drop)?))
            }
            (Some(staged), OutfileMode::Append) => append(staged.as_file(), &path),
        });
        moved.map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => already_exists(&path),
            _ => Error::io(Code::CannotWriteToFileDescriptor, format_args!("cannot write `{}`", path.display()), cause),
        })
    }
}

fn append(mut staged: &File, path: &Path) -> io::Result<()> {
    let mut file = File::options().append(true).create(true).open(path)?;
    let length = file.metadata()?.len();
    staged.rewind()?;
    io::copy(&mut staged, &mut file).map(drop).or_else(|cause| file.set_len(length).and(Err(cause)))
}

fn already_exists(path: &Path) -> Error {
    error!(FileAlreadyExists, "the file `{}` exists already", path.display())
        .with_hint("write TRUNCATE after its name to replace it, or APPEND to add to it")
}
