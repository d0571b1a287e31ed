//! Zip and tar archives, as [stores](Store) whose members are read in place.

mod cursor;
mod name;
mod tar;
#[cfg(test)]
mod tests;
mod zip;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use base::{Cancellation, Result, bail, error};
pub use cursor::Cursors;
pub use name::{is_archive_name, split_archive_path};
pub(crate) use name::{is_tar_name, named_tar_compression};

use crate::glob::{self, Matches};
use crate::origin::Membership;
use crate::{ByteSource, Compression, Entry, Kind, Origin, Reader, Store};

const MAX_MEMBERS: usize = 1_000_000;
const MAX_NAME_BYTES: usize = 4096;
const MAX_LEVELS: usize = 64;
/// An archive may expand to this much, or to [`MAX_EXPANSION`] times its size if that is more.
const MIN_ALLOWANCE: u64 = 1 << 30;
const MAX_EXPANSION: u64 = 1000;
/// What a compressed member may expand to, however small its share of the archive is.
const MIN_MEMBER_ALLOWANCE: u64 = 1 << 20;
/// A tar's first header, which is also enough for the magic bytes of other archives.
const HEAD_BYTES: u64 = 512;

pub struct Archive {
    origin: Origin,
    /// In the order of the archive.
    members: Vec<Member>,
    /// Of two members with one name the later counts, as it does when they are unpacked.
    positions: BTreeMap<PathBuf, usize>,
    max_bytes: u64,
    total_bytes: u64,
}

#[derive(Clone)]
struct Member {
    name: String,
    modified: Option<SystemTime>,
    /// A member that cannot be read, such as an encrypted one, fails only a query that wants it.
    source: Result<Arc<dyn ByteSource>>,
}

impl Archive {
    /// Reads the list of members. `None` if the bytes are no archive, whatever their name says.
    pub fn open(origin: &Origin, cursors: &Arc<Cursors>, cancellation: &Cancellation) -> Result<Option<Self>> {
        let mut packed = Origin { compression: None, ..origin.clone() };
        let mut head = read_head(&packed, cancellation)?;
        let compression = Compression::by_content(&head).or_else(|| name::tar_compression(&origin.path));
        let unpacked = Origin { compression, ..origin.clone() };
        if compression.is_some() {
            head = read_head(&unpacked, cancellation)?;
        }
        let is_zip = head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06");
        if !is_zip && !tar::is_header(&head, name::is_tar_name(&origin.path)) {
            return refuse_other_kinds(&head, origin).map(|()| None);
        }
        // A zip may yet turn out to be a workbook, which is then read from the start.
        if let Some(feed) = origin.feed() {
            feed.keep_all();
        }
        packed.compression = compression.filter(|_| is_zip);
        let blob = packed.blob(false, cancellation)?;
        let max_bytes = blob.size().saturating_mul(MAX_EXPANSION).max(MIN_ALLOWANCE);
        let mut archive =
            Self { origin: origin.clone(), members: Vec::new(), positions: BTreeMap::new(), max_bytes, total_bytes: 0 };
        match is_zip {
            true => zip::list(&blob, &mut archive)?,
            false => tar::list(&blob, compression, cursors, cancellation, &mut archive)?,
        }
        Ok(Some(archive))
    }

    /// Whether it is the container of an office document, such as a workbook.
    pub fn is_document(&self) -> bool {
        let has = |name: &str| self.positions.contains_key(Path::new(name));
        has("[Content_Types].xml") || has("xl/workbook.xml") || has("mimetype") && has("content.xml")
    }

    /// Puts members in the order in which they are cheapest to read.
    pub fn sort(&self, paths: &mut [PathBuf]) {
        paths.sort_by_cached_key(|path| self.positions.get(&normalized(path)).copied());
    }

    fn add(&mut self, member: Member) -> Result<()> {
        let name = &self.origin.name;
        let path = normalized(Path::new(&member.name));
        if self.members.len() == MAX_MEMBERS {
            bail!(TooManyRowsOrBytes, "{name} has more than {MAX_MEMBERS} members");
        }
        if member.name.len() > MAX_NAME_BYTES || path.iter().count() > MAX_LEVELS {
            bail!(IncorrectData, "{name} has a name of more than {MAX_NAME_BYTES} bytes or {MAX_LEVELS} folders");
        }
        self.expect_room(member.source.as_ref().ok().and_then(|source| source.size()).unwrap_or(0))?;
        if path.file_name().is_some() {
            self.positions.insert(path, self.members.len());
            self.members.push(member);
        }
        Ok(())
    }

    /// Counts bytes that the archive says it holds, before they are decompressed.
    fn expect_room(&mut self, bytes: u64) -> Result<()> {
        self.total_bytes = self.total_bytes.saturating_add(bytes);
        if self.total_bytes > self.max_bytes { Err(expands_too_far(&self.origin.name)) } else { Ok(()) }
    }

    fn member(&self, path: &Path) -> Option<&Member> {
        self.positions.get(&normalized(path)).map(|&position| &self.members[position])
    }

    /// The paths of the members below a folder, without that of the folder.
    fn below(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let folder = normalized(folder);
        let paths = self.positions.range(folder.clone()..).map_while(move |(path, _)| path.strip_prefix(&folder).ok());
        paths.filter(|rest| rest.file_name().is_some())
    }
}

impl Store for Archive {
    fn kind(&self, path: &Path) -> Result<Option<Kind>> {
        Ok(self.member(path).map(|_| Kind::File).or_else(|| self.below(path).next().map(|_| Kind::Folder)))
    }

    fn find(&self, pattern: &str) -> Result<Matches> {
        glob::expand(self, pattern)
    }

    fn list(&self, folder: &Path) -> Result<Vec<Entry>> {
        let mut entries = Vec::<Entry>::new();
        for mut steps in self.below(folder).map(Path::iter) {
            if let Some(name) = steps.next().filter(|&name| entries.last().is_none_or(|last| last.name != name)) {
                let kind = if steps.next().is_some() { Kind::Folder } else { Kind::File };
                entries.push(Entry { name: name.into(), kind, is_link: false });
            }
        }
        Ok(entries)
    }

    fn open(&self, path: &Path) -> Result<Origin> {
        let Some(member) = self.member(path) else {
            let error = error!(FileDoesntExist, "{} has no member `{}`", self.origin.name, path.display());
            return Err(error.suggest(&path.to_string_lossy(), self.members.iter().map(|member| &member.name)));
        };
        let name = format!("`{}` in {}", member.name, self.origin.name);
        let source = member.source.clone().map_err(|error| error.context(&name))?;
        let size = source.size().unwrap_or(0);
        let share = (self.max_bytes as f64 * size as f64 / self.total_bytes.max(1) as f64) as u64;
        let mut origin = Origin::new(name, self.origin.path.join(normalized(path)), source);
        origin.modified = member.modified;
        origin.is_remote = self.origin.is_remote;
        origin.is_empty_file = size == 0;
        origin.membership = Some(Membership {
            archive: self.origin.path.clone(),
            name: member.name.clone(),
            max_bytes: share.max(MIN_MEMBER_ALLOWANCE),
        });
        Ok(origin)
    }
}

/// Members are named `a.csv`, `./a.csv` or `/a.csv`, as the program that packed them chose.
fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for step in path.components() {
        match step {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => _ = plain.pop(),
            _ => {}
        }
    }
    plain
}

fn read_head(origin: &Origin, cancellation: &Cancellation) -> Result<Vec<u8>> {
    let mut bytes = origin.stream(true, cancellation)?.bytes;
    let mut head = vec![0; HEAD_BYTES as usize];
    let len = match origin.feed() {
        // One read, since a slow pipe may never fill the buffer.
        Some(_) => bytes.read(&mut head),
        None => io::copy(&mut bytes.take(HEAD_BYTES), &mut &mut head[..]).map(|len| len as usize),
    };
    head.truncate(len.map_err(|cause| origin.failure(cause))?);
    Ok(head)
}

fn refuse_other_kinds(head: &[u8], origin: &Origin) -> Result<()> {
    let kind = match head {
        [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => "a 7z archive",
        [b'R', b'a', b'r', b'!', 0x1a, 0x07, ..] => "a RAR archive",
        [b'P', b'K', 7, 8, b'P', b'K', ..] => "a part of a split zip archive",
        _ => return Ok(()),
    };
    let error = error!(NotImplemented, "{} is {kind}, which cannot be read", origin.name);
    Err(error.with_hint("unpack it, or pack it as one zip or tar"))
}

pub(crate) fn expands_too_far(name: &str) -> base::Error {
    error!(TooManyBytes, "{name} expands beyond the limit for an archive: 1 GiB, or {MAX_EXPANSION} times its size")
        .with_hint("unpack it, if it is sound")
}

/// A stream that fails with `error` once it has given more than `max_bytes`.
pub(crate) fn limited(bytes: Reader, max_bytes: u64, error: base::Error) -> Reader {
    Box::new(Limited { bytes, left: max_bytes, error })
}

struct Limited {
    bytes: Reader,
    left: u64,
    error: base::Error,
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.bytes.read(buffer)?;
        self.left = self.left.checked_sub(len as u64).ok_or_else(|| io::Error::other(self.error.clone()))?;
        Ok(len)
    }
}
