//! Writing a new folder or archive, which gets its name only once it is whole and on the disk.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{StagedFile, folder_of};
use crate::archive::{is_archive_name, is_tar_name, named_tar_compression};
use crate::web::{Bucket, Upload};
use crate::{Compression, Compressor, Effort, Store};

/// It leaves nothing behind if it is dropped before its commit.
pub struct TreeWriter(Tree);

enum Tree {
    Folder {
        target: PathBuf,
        copy: TempDir,
    },
    Zip(StagedFile, Box<ZipWriter<BufWriter<File>>>),
    Tar(StagedFile, tar::Builder<Box<dyn Compressor>>),
    /// The objects get their keys in the order in which they were added.
    RemoteFolder {
        bucket: Arc<Bucket>,
        target: PathBuf,
        objects: Vec<Upload>,
    },
    /// It is written to a temporary file first, since a zip's writer seeks.
    RemoteArchive {
        object: Upload,
        copy: Box<TreeWriter>,
        path: PathBuf,
        _folder: TempDir,
    },
}

fn upload(bucket: &Bucket, path: &Path) -> io::Result<Upload> {
    Upload::create(bucket, &path.to_string_lossy(), false).map_err(io::Error::other)
}

impl TreeWriter {
    /// The name tells whether it is a zip, a tar or a folder. It must be free, or be that of an empty folder.
    pub fn create(target: &Path) -> io::Result<Self> {
        let is_empty_folder = target.read_dir().is_ok_and(|mut files| files.next().is_none());
        if target.symlink_metadata().is_ok() && !is_empty_folder {
            return Err(ErrorKind::AlreadyExists.into());
        }
        fs::create_dir_all(folder_of(target))?;
        if !is_archive_name(target) {
            let copy = TempDir::with_prefix_in(".granula-", folder_of(target))?;
            return Ok(Self(Tree::Folder { target: target.into(), copy }));
        }
        let staged = StagedFile::create(target.into())?;
        let file = File::options().write(true).open(staged.path())?;
        Ok(Self(if is_tar_name(target) {
            let compression = named_tar_compression(target);
            Tree::Tar(staged, tar::Builder::new(Compression::writer(compression, Effort::default(), file)?))
        } else if target.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            Tree::Zip(staged, Box::new(ZipWriter::new(BufWriter::new(file))))
        } else {
            return Err(io::Error::new(ErrorKind::Unsupported, "only zip and tar archives can be written"));
        }))
    }

    /// The same within a bucket.
    pub fn create_in(bucket: &Arc<Bucket>, target: &Path) -> io::Result<Self> {
        if bucket.kind(target).map_err(io::Error::other)?.is_some() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let Some(name) = target.file_name().filter(|_| is_archive_name(target)) else {
            return Ok(Self(Tree::RemoteFolder { bucket: bucket.clone(), target: target.into(), objects: Vec::new() }));
        };
        let folder = TempDir::new()?;
        let path = folder.path().join(name);
        let copy = Box::new(Self::create(&path)?);
        Ok(Self(Tree::RemoteArchive { object: upload(bucket, target)?, copy, path, _folder: folder }))
    }

    /// Adds a file of `size` bytes. Its name has no folders.
    pub fn add(&mut self, name: &str, size: u64, content: &mut dyn Read) -> io::Result<()> {
        match &mut self.0 {
            Tree::Folder { copy, .. } => {
                let mut file = File::create_new(copy.path().join(name))?;
                io::copy(content, &mut file).and_then(|_| file.sync_all())
            }
            Tree::Zip(_, zip) => {
                let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
                zip.start_file(name, options.large_file(size >= u32::MAX.into()))?;
                io::copy(content, &mut **zip).map(drop)
            }
            Tree::Tar(_, tar) => {
                let mut header = tar::Header::new_gnu();
                header.set_size(size);
                header.set_mode(0o644);
                tar.append_data(&mut header, name, content)
            }
            Tree::RemoteFolder { bucket, target, objects } => {
                let object = upload(bucket, &target.join(name))?;
                io::copy(content, &mut object.writer())?;
                object.close().map(|()| objects.push(object)).map_err(io::Error::other)
            }
            Tree::RemoteArchive { copy, .. } => copy.add(name, size, content),
        }
    }

    /// Fails with `AlreadyExists` if something has taken the name meanwhile.
    pub fn commit(self) -> io::Result<()> {
        let sync = |path: &Path| File::open(path)?.sync_all();
        let staged = match self.0 {
            Tree::Folder { target, mut copy } => {
                sync(copy.path())?;
                fs::rename(copy.path(), &target).map_err(|cause| match cause.kind() {
                    ErrorKind::DirectoryNotEmpty | ErrorKind::NotADirectory => ErrorKind::AlreadyExists.into(),
                    _ => cause,
                })?;
                copy.disable_cleanup(true);
                return sync(folder_of(&target));
            }
            Tree::RemoteFolder { objects, .. } => {
                return objects.into_iter().try_for_each(Upload::commit).map_err(io::Error::other);
            }
            Tree::RemoteArchive { object, copy, path, _folder } => {
                copy.commit()?;
                io::copy(&mut File::open(path)?, &mut object.writer())?;
                return object.commit().map_err(io::Error::other);
            }
            Tree::Zip(staged, zip) => zip.finish()?.flush().map(|()| staged)?,
            Tree::Tar(staged, tar) => tar.into_inner()?.end().map(|()| staged)?,
        };
        let folder = folder_of(staged.target()).to_owned();
        sync(staged.path())?;
        staged.commit_new().and_then(|()| sync(&folder))
    }
}
