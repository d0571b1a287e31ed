//! Reading a backup, and the bases that it stands on.

use std::hash::Hasher;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Cancellation, Code, Error, Result, bail, error};
use granula_io::{Archive, Kind, Store, folder_of};
use mergetree::{BackupManifest, PartInfo};
use twox_hash::XxHash3_64;

use super::options::Place;

pub const MANIFEST: &str = "backup.manifest";

/// A part is named by its content, so two tables that have the same one share its file.
pub fn file_name(part: &PartInfo) -> String {
    let [bytes, footer] = part.content();
    format!("{footer:016x}-{bytes}.part")
}

pub struct BackupReader {
    pub place: Place,
    pub manifest: BackupManifest,
    /// `None` for a folder.
    archive: Option<Archive>,
    cancellation: Cancellation,
}

impl BackupReader {
    pub fn open(place: &Place, cancellation: &Cancellation) -> Result<Self> {
        let path = &place.path;
        let archive = match place.store().kind(path)? {
            Some(Kind::File) => Archive::open(&place.store().open(path)?, &Arc::default(), cancellation)?,
            _ => None,
        };
        let mut reader = Self {
            place: place.clone(),
            manifest: BackupManifest::default(),
            archive,
            cancellation: cancellation.clone(),
        };
        let (store, listing) = reader.locate(MANIFEST);
        if store.kind(&listing)?.is_none() {
            bail!(BackupNotFound, "there is no backup at `{}`", path.display());
        }
        let mut bytes = Vec::new();
        reader.open_file(MANIFEST)?.read_to_end(&mut bytes).map_err(|cause| reader.failure(cause))?;
        reader.manifest =
            BackupManifest::from_bytes(&bytes, &path.join(MANIFEST)).map_err(|error| match error.code() {
                Code::UnknownFormatVersion => error,
                _ => error.with_code(Code::BackupDamaged),
            })?;
        Ok(reader)
    }

    /// The backup and all its bases, the newest first. `first_base` says where its own base is now.
    pub fn open_chain(place: &Place, mut first_base: Option<&Place>, cancellation: &Cancellation) -> Result<Vec<Self>> {
        let mut chain = vec![Self::open(place, cancellation)?];
        while let Some(last) = chain.last()
            && let Some(base) = &last.manifest.base
        {
            let place = first_base.take().cloned().unwrap_or_else(|| last.beside(&base.path));
            let path = &place.path;
            let hint = "if the base has been moved, say where with SETTINGS base_backup = File('path')";
            let opened = Self::open(&place, cancellation);
            let opened = opened.map_err(|error| {
                error.context(format_args!("it is the base of `{}`", last.place.path.display())).with_hint(hint)
            })?;
            if opened.manifest.id != base.id || chain.iter().any(|newer| newer.manifest.id == base.id) {
                let error = error!(
                    WrongBaseBackup,
                    "`{}` is not the backup that `{}` was made on",
                    path.display(),
                    last.place.path.display()
                );
                return Err(error.with_hint(hint));
            }
            chain.push(opened);
        }
        Ok(chain)
    }

    /// Where a path leads from the folder that the backup is in.
    fn beside(&self, other: &str) -> Place {
        let Place { bucket, path } = &self.place;
        let path = match bucket {
            Some(_) => other.strip_prefix('/').map_or_else(|| path.with_file_name(other), PathBuf::from),
            // A path such as `.` does not end in the backup's name.
            None if path.file_name().is_none() => path.join("..").join(other),
            None => folder_of(path).join(other),
        };
        Place { bucket: bucket.clone(), path }
    }

    /// Whether the file that its manifest lists is still there, in its whole length.
    pub fn has_kept(&self, part: &PartInfo) -> bool {
        let (store, path) = self.locate(&file_name(part));
        self.has_own_copy(part) && store.open(&path).is_ok_and(|file| file.size() == Some(part.bytes))
    }

    pub fn has_own_copy(&self, part: &PartInfo) -> bool {
        self.manifest.files.get(&part.content()).is_some_and(|file| !file.is_in_base)
    }

    /// Writes the bytes of a part to a new file, and fails if they are not those that were backed up.
    pub fn copy(&self, part: &PartInfo, to: &Path) -> Result<()> {
        let name = file_name(part);
        let mut bytes = Summed::new(self.open_file(&name)?.take(part.bytes.saturating_add(1)));
        let cannot_write = |cause| {
            Error::io(Code::CannotWriteToFileDescriptor, format_args!("cannot write `{}`", to.display()), cause)
        };
        let mut file = std::fs::File::create_new(to).map_err(cannot_write)?;
        io::copy(&mut bytes, &mut file).map_err(|cause| self.failure(cause))?;
        if self.manifest.files.get(&part.content()).is_none_or(|file| file.checksum != bytes.checksum()) {
            bail!(BackupDamaged, "the file `{name}` of the backup `{}` fails its checksum", self.place.path.display());
        }
        Ok(())
    }

    fn locate(&self, name: &str) -> (&dyn Store, PathBuf) {
        match &self.archive {
            Some(archive) => (archive, name.into()),
            None => (self.place.store(), self.place.path.join(name)),
        }
    }

    fn open_file(&self, name: &str) -> Result<granula_io::Reader> {
        let (store, path) = self.locate(name);
        if store.kind(&path)?.is_none() {
            bail!(BackupDamaged, "the backup `{}` has lost its file `{name}`", self.place.path.display());
        }
        Ok(store.open(&path)?.stream(true, &self.cancellation)?.bytes)
    }

    fn failure(&self, cause: io::Error) -> Error {
        Error::io(
            Code::BackupDamaged,
            format_args!("cannot copy from the backup `{}`", self.place.path.display()),
            cause,
        )
    }
}

/// Takes the checksum of what is read through it, and stops when the statement must.
pub struct Summed<R> {
    bytes: R,
    hasher: XxHash3_64,
}

impl<R> Summed<R> {
    pub fn new(bytes: R) -> Self {
        Self { bytes, hasher: XxHash3_64::new() }
    }

    pub fn checksum(&self) -> u64 {
        self.hasher.finish()
    }
}

impl<R: Read> Read for Summed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        base::watch::check_time().map_err(io::Error::other)?;
        self.bytes.read(buffer).inspect(|&len| self.hasher.write(&buffer[..len]))
    }
}
