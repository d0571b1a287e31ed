//! Where bytes come from and go. This crate knows no formats.
//!
//! A [`Store`] is a tree of named files, which a [glob] searches. Opening one of them gives an [`Origin`]: a name for
//! messages, a compression, and a [`ByteSource`]. A format takes from it either a stream or, if it seeks, a [`Blob`].
//!
//! A file is written as a [`StagedFile`], which takes the place of the old one, or is added to it, only once it is whole.

mod archive;
mod blob;
mod compression;
mod feed;
pub mod glob;
mod local;
mod origin;
mod source;
mod stdin;
mod store;
pub mod web;
mod write;

pub use archive::{Archive, Cursors, is_archive_name, split_archive_path};
pub use blob::Blob;
pub use compression::{Compression, Compressor, Effort};
pub use feed::Feed;
pub use local::{LocalStore, NamedPipes};
pub use origin::{Origin, Stream, read_failure};
pub use source::{ByteSource, Reader, WaitPolicy};
pub use stdin::Stdin;
pub use store::{Entry, Kind, Store};
pub use write::{Destination, LockedFile, StagedFile, TreeWriter, folder_of};
