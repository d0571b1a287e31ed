//! What the name of an output file leads to, and putting a finished file in its place.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use base::readable::with_control_pictures;
use tempfile::TempPath;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub enum Destination {
    /// A device, a pipe or one of the process's own descriptors, which is written as the rows come.
    Stream(Box<dyn Write + Send>),
    /// Where a regular file is or will be. A link stays a link: it is the file behind it that is written.
    File(PathBuf),
}

impl Destination {
    pub fn of(name: &str) -> io::Result<Self> {
        let mut path = PathBuf::from(name);
        for _ in 0..MOST_LINKS {
            if let Some(descriptor) = own_descriptor(&path) {
                return descriptor.map(Self::stream);
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder_of(&path).join(target),
                Err(_) if path.metadata().is_ok_and(|about| !about.is_file()) => {
                    return File::options().write(true).open(&path).map(Self::stream);
                }
                Err(_) => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its links lead in a circle"))
    }

    fn stream(file: File) -> Self {
        Self::Stream(if file.is_terminal() { Box::new(Terminal(file)) } else { Box::new(file) })
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// The descriptor that a path such as `/dev/fd/1` names. To open the file behind it anew would write over what the
/// shell has put there.
fn own_descriptor(path: &Path) -> Option<io::Result<File>> {
    if fs::canonicalize(folder_of(path)).ok()? != fs::canonicalize("/dev/fd").ok()? {
        return None;
    }
    Some(match path.file_name()?.to_str()? {
        "1" => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        "2" => io::stderr().as_fd().try_clone_to_owned().map(File::from),
        _ => File::options().append(true).open(path),
    })
}

/// Spells out control characters, so that data cannot give the terminal orders.
struct Terminal(File);

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(with_control_pictures(&String::from_utf8_lossy(bytes)).as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Opens the file that has a name now, once every other writer is done with it. `None` if there is none.
pub fn lock(path: &Path) -> io::Result<Option<File>> {
    loop {
        let file = match File::options().write(true).open(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        file.lock()?;
        // The writer before may have put another file under the name.
        let inode = file.metadata()?.ino();
        if path.metadata().is_ok_and(|named| named.ino() == inode) {
            return Ok(Some(file));
        }
    }
}

/// Gives `old`, which is [locked](lock) under `path`, the bytes of `staged`. It keeps its mode, owner and other names.
pub fn replace(mut old: File, path: &Path, mut staged: TempPath) -> io::Result<()> {
    let (about, mut new) = (old.metadata()?, File::open(&staged)?);
    // The old bytes must not be gone before the new ones are on the disk.
    new.sync_data()?;
    if about.nlink() == 1 && std::os::unix::fs::fchown(&new, Some(about.uid()), Some(about.gid())).is_ok() {
        new.set_permissions(about.permissions())?;
        return Ok(staged.persist(path)?);
    }
    // Only the same file can keep them, so it is written over, and the copy stays until that is done.
    staged.disable_cleanup(true);
    let copied = io::copy(&mut new, &mut old).and_then(|len| old.set_len(len)).and_then(|()| old.sync_data());
    copied.map_err(|cause| {
        io::Error::new(cause.kind(), format!("{cause}; the whole result is in `{}`", staged.display()))
    })?;
    fs::remove_file(&staged)
}
