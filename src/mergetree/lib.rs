//! The MergeTree table engine, and the data directory that its tables live in.
//!
//! An INSERT [writes](write_parts) its rows as sorted, immutable *parts*, and one [commit](Directory::commit) adds
//! them to the [`Manifest`]. [Merges](merge_parts) later combine small parts into large ones, and a [`Mutation`]
//! writes them anew. A query takes a
//! [`Snapshot`] and reads its parts as a [`MergeTree`].
//!
//! ```text
//! part          one file, of one partition
//! └ segment     65,536 rows: what is encoded together, and what one lane reads at a time
//!   └ granule   8,192 rows: what the primary index and the bounds of columns can rule out
//! ```
//!
//! The crate is handed a compiled [`Schema`], and keeps definitions as text that it never reads.

mod activity;
mod directory;
mod encoding;
mod index;
mod insert;
mod lanes;
mod merge;
mod mutation;
mod part;
mod partition;
mod projection;
mod schema;
mod subcolumns;
mod table;
#[cfg(test)]
mod tests;
mod virtuals;

pub use directory::{
    BackupFile, BackupManifest, BaseBackup, Commit, Directory, Disk, Event, EventKind, FileSystem, InsertMark, Listing,
    Manifest, PartInfo, ProjectionPart, RootRecovery, Snapshot, StagedPart, Staging, TableEntry, TableName, Tagger,
    WriteLock,
};
pub use encoding::Codec;
pub use index::{IndexKind, ReadRules, SkipIndex};
pub use insert::{is_full_block, write_parts};
pub use lanes::Work;
pub use merge::{ColumnAggregate, Combiner, Goal, LastMerge, is_crowded, merge_parts, needs_merging};
pub use mutation::{Mutation, RowCounts};
pub use part::{Orphan, PartDetails, PartOrigin};
pub use partition::Partition;
pub use projection::Projection;
pub use schema::{Schema, StoredColumn};
pub use table::MergeTree;
pub use virtuals::virtual_columns;
