//! How the budget of a statement is divided: every share that a buffer, table or batch may take, in one table.

use super::{Account, GUARANTEED_BYTES, limit, with_installed};

/// A fraction of the memory budget of the statement that this thread works for.
///
/// Shares are ceilings, not reservations, so they need not add up to the whole. Most users also have a fixed size that
/// suits the cache or the disk, and their share only matters when the budget is small.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    divisor: usize,
}

// The statement as a whole.
impl Share {
    /// All of the budget.
    pub const WHOLE: Self = Self::one_in(1);
    /// What all operators together may keep. The rest is for rows in flight, and for spilling itself.
    pub(super) const KEPT_BY_OPERATORS: Self = Self::one_in(2);
    /// The most that is set aside for the allocator's reserve.
    pub(super) const ALLOCATOR_RESERVE: Self = Self::one_in(4);
}

// Rows in flight.
impl Share {
    /// The strings in one chunk that an operator makes.
    pub const CHUNK_TEXT: Self = Self::one_in(8);
    /// The bytes of remote files that one reader has fetched before it needs them.
    pub const PREFETCHED: Self = Self::one_in(16);
    /// The chunks of one lane that wait for their turn while order is restored.
    pub const LANE_BACKLOG: Self = Self::one_in(32);
    /// The rows of one subquery that wait in memory for its several readers. The rest wait on disk.
    pub const COMMON_ROWS: Self = Self::one_in(16);
    /// The captured values that a lambda copies for one batch of array elements.
    pub const LAMBDA_BATCH: Self = Self::one_in(16);
}

// Aggregation, DISTINCT and IN.
impl Share {
    /// The pre-aggregation tables of all lanes together.
    pub const PRE_AGGREGATION: Self = Self::one_in(8);
    /// One lane's bitmap of small integer keys.
    pub const KEY_BITMAP: Self = Self::one_in(64);
    /// The tables that all lanes together rebuild from spilled groups. A bucket that needs more is split.
    pub const AGGREGATION_BUCKETS: Self = Self::one_in(4);
    /// The table that DISTINCT rebuilds from a spilled bucket. A bucket that needs more is split.
    pub const DISTINCT_BUCKET: Self = Self::one_in(2);
    /// Once the statement holds this much, the rows for an IN set are deduplicated as they arrive.
    pub const SET_BEFORE_DEDUPLICATION: Self = Self::one_in(8);
}

// Joins.
impl Share {
    /// The hash table of a spilled bucket of the build side. A bucket that needs more is split, or else sliced.
    pub const JOIN_BUCKET: Self = Self::one_in(2);
    /// The hash table of one slice of a bucket.
    pub const JOIN_SLICE: Self = Self::one_in(3);
    /// The candidate matches, from all slices, for one batch of the probe rows of an ASOF join.
    pub const ASOF_SHORTLIST: Self = Self::one_in(16);
}

// Sorting and windows.
impl Share {
    /// The rows that one lane collects before it sorts them into a run.
    pub const SORT_RUN: Self = Self::one_in(32);
    /// One piece of the merge of runs in memory. It is copied a few times on its way.
    pub const SORT_PIECE: Self = Self::one_in(128);
    /// One block from each of the spilled runs that are merged at once.
    pub const SORT_BLOCKS: Self = Self::one_in(16);
    /// The best keys of each group, which all lanes together keep to drop rows before a sort.
    pub const GROUP_CUTOFFS: Self = Self::one_in(16);
    /// The rows that a window collects before it tries to cut off a piece.
    pub const WINDOW_PIECE: Self = Self::one_in(64);
    /// The aggregate states for one batch of window frames.
    pub const WINDOW_FRAMES: Self = Self::one_in(32);
}

// Spilling. When memory is short, an operator spills only if it holds more than its minimum: less would not help.
impl Share {
    /// The least that GROUP BY spills.
    pub const MIN_AGGREGATION_SPILL: Self = Self::one_in(16);
    /// The least that DISTINCT spills.
    pub const MIN_DISTINCT_SPILL: Self = Self::one_in(16);
    /// The least that a join spills.
    pub const MIN_JOIN_SPILL: Self = Self::one_in(32);
    /// The least that a sort spills.
    pub const MIN_SORT_SPILL: Self = Self::one_in(8);
    /// The rows that wait to be scattered to buckets on disk.
    pub const SPILL_WRITE_BUFFER: Self = Self::one_in(32);
    /// One chunk that is read back from a bucket.
    pub const SPILL_READ_CHUNK: Self = Self::one_in(64);
}

// Writing tables and results.
impl Share {
    /// The rows that an INSERT collects before it writes them. They are copied as they are sorted and encoded.
    pub const INSERT_BLOCK: Self = Self::one_in(8);
    /// The same, when memory is short.
    pub const MIN_INSERT_BLOCK: Self = Self::one_in(32);
    /// One segment of a part, before it is encoded.
    pub const SEGMENT: Self = Self::one_in(16);
    /// One row group for each lane that encodes them.
    pub const ROW_GROUPS: Self = Self::one_in(8);
    /// The rows that wait for all the files of a partitioned export.
    pub const EXPORT_BUFFERS: Self = Self::one_in(8);
    /// The rows that wait to be written to a sheet.
    pub const WORKBOOK_BUFFER: Self = Self::one_in(8);
    /// The rows that a Pretty format collects into one table.
    pub const PRETTY_TABLE: Self = Self::one_in(16);
    /// The copy of a result that the shell keeps as `_`.
    pub const LAST_RESULT: Self = Self::one_in(8);
}

impl Share {
    const fn one_in(divisor: usize) -> Self {
        Self { divisor }
    }

    /// What each of `users` gets, if they divide this share equally.
    pub const fn divided_among(self, users: usize) -> Self {
        Self::one_in(self.divisor * users)
    }

    /// Its size at this moment. The budget shrinks as other statements take memory.
    pub fn bytes(self) -> usize {
        limit() / self.divisor
    }

    pub fn is_exceeded_by(self, bytes: usize) -> bool {
        // Comparing with the guaranteed budget first spares a small statement finding out how large the machine is.
        let chosen = with_installed(Account::chosen_limit).flatten();
        let guaranteed = GUARANTEED_BYTES.min(chosen.unwrap_or(usize::MAX));
        bytes > guaranteed / self.divisor && bytes > self.bytes()
    }

    /// `bytes`, or this share if that is less.
    pub fn cap(self, bytes: usize) -> usize {
        if self.is_exceeded_by(bytes) { self.bytes() } else { bytes }
    }
}
