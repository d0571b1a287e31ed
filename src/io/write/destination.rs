//! What the name of an output file leads to.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use base::readable::with_control_pictures;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub enum Destination {
    /// A device, a pipe or one of the process's own descriptors, which is written as the rows come.
    Stream(Box<dyn Write + Send>),
    /// Where a regular file is or will be. A link stays a link: it is the file behind it that is written.
    File(PathBuf),
}

impl Destination {
    pub fn of(name: &Path) -> io::Result<Self> {
        let mut path = PathBuf::from(name);
        for _ in 0..MAX_LINKS {
            if let Some(descriptor) = own_descriptor(&path) {
                return descriptor.map(Self::stream);
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder_of(&path).join(target),
                Err(_) if path.metadata().is_ok_and(|metadata| !metadata.is_file()) => {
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

/// Spells out control characters, so that data cannot send escape sequences to the terminal.
struct Terminal(File);

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(with_control_pictures(&String::from_utf8_lossy(bytes)).as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
