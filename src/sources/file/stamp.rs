//! Telling whether files have changed, without reading them.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use granula_io::{LocalStore, glob};

/// The coarsest clock of a file system. A file that is younger than this could change again and keep its time.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// The files that a name or a glob stood for at one moment.
pub struct Stamp {
    pattern: String,
    files: Vec<FileState>,
}

#[derive(PartialEq, Eq)]
struct FileState {
    path: PathBuf,
    inode: u64,
    size: u64,
    /// Unlike the time of modification, no program can set it back.
    changed: SystemTime,
}

impl Stamp {
    /// `None` unless all are plain files, and were as they are now well before `since`.
    pub(super) fn take(pattern: &str, since: SystemTime) -> Option<Self> {
        let files = states(pattern)?;
        let is_settled = !files.is_empty() && files.iter().all(|file| file.changed + CLOCK_TICK < since);
        is_settled.then(|| Self { pattern: pattern.into(), files })
    }

    pub fn is_current(&self) -> bool {
        states(&self.pattern).is_some_and(|files| files == self.files)
    }
}

fn states(pattern: &str) -> Option<Vec<FileState>> {
    let state = |path: PathBuf| {
        // The files of `/proc` claim to be empty, and change unseen.
        let about =
            base::access::locate(&path).ok()?.metadata().ok().filter(|about| about.is_file() && about.len() > 0)?;
        let age = Duration::new(about.ctime().try_into().ok()?, about.ctime_nsec().try_into().ok()?);
        Some(FileState { path, inode: about.ino(), size: about.len(), changed: SystemTime::UNIX_EPOCH + age })
    };
    glob::expand(&LocalStore, pattern).ok()?.files.into_iter().map(state).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notices_a_file_that_is_changed_or_added() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        let pattern = format!("{}/*.csv", folder.path().display());
        let take = || Stamp::take(&pattern, SystemTime::now() + 2 * CLOCK_TICK).unwrap();
        write("a.csv", "1\n");
        assert!(Stamp::take(&pattern, SystemTime::now()).is_none(), "a fresh file cannot be trusted");

        let stamp = take();
        assert!(stamp.is_current());
        write("a.csv", "1\n2\n");
        assert!(!stamp.is_current());

        let stamp = take();
        write("b.csv", "3\n");
        assert!(!stamp.is_current());
    }
}
