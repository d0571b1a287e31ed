//! What the limits among the settings come to, and how far a user may change them.

use super::{GroupByOverflowMode, OverflowMode, Settings};
use crate::{Result, bail};

/// What a query holds, and a setting can limit the size of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limited {
    GroupBy,
    Distinct,
    Sort,
    Join,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeLimit {
    pub of: Limited,
    /// 0 means no limit, as it does for `bytes`.
    pub rows: u64,
    pub bytes: u64,
    pub mode: GroupByOverflowMode,
}

impl Limited {
    const ALL: [Self; 5] = [Self::GroupBy, Self::Distinct, Self::Sort, Self::Join, Self::Set];

    /// What follows `max_rows_` and `max_bytes_` in the names of its settings.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::GroupBy => "to_group_by",
            Self::Distinct => "in_distinct",
            Self::Sort => "to_sort",
            Self::Join => "in_join",
            Self::Set => "in_set",
        }
    }
}

impl Settings {
    /// `None` if there is no limit.
    pub fn size_limit(&self, of: Limited) -> Option<SizeLimit> {
        let plain =
            |mode| if mode == OverflowMode::Break { GroupByOverflowMode::Break } else { GroupByOverflowMode::Throw };
        let (rows, bytes, mode) = match of {
            Limited::GroupBy => (self.max_rows_to_group_by, 0, self.group_by_overflow_mode),
            Limited::Distinct => {
                (self.max_rows_in_distinct, self.max_bytes_in_distinct, plain(self.distinct_overflow_mode))
            }
            Limited::Sort => (self.max_rows_to_sort, self.max_bytes_to_sort, plain(self.sort_overflow_mode)),
            Limited::Join => (self.max_rows_in_join, self.max_bytes_in_join, plain(self.join_overflow_mode)),
            Limited::Set => (self.max_rows_in_set, self.max_bytes_in_set, plain(self.set_overflow_mode)),
        };
        (rows > 0 || bytes > 0).then_some(SizeLimit { of, rows, bytes, mode })
    }

    /// Fails if one of the limits is looser than in `ceiling`.
    pub fn expect_limits_within(&self, ceiling: &Self) -> Result<()> {
        let limits = |settings: &Self| {
            let nanoseconds = settings.max_execution_time.0.map_or(0, |time| time.as_nanos() as u64);
            // A chosen limit may raise the cap of the process, so no limit counts as the cap.
            let memory = Some(settings.max_memory_usage).filter(|&bytes| bytes > 0);
            [
                ("max_threads", settings.max_threads.get() as u64),
                ("max_rows_to_read", settings.max_rows_to_read),
                ("max_bytes_to_read", settings.max_bytes_to_read),
                ("max_execution_time", nanoseconds),
                ("max_result_rows", settings.max_result_rows),
                ("max_result_bytes", settings.max_result_bytes),
                ("max_columns_to_read", settings.max_columns_to_read),
                ("max_memory_usage", memory.unwrap_or_else(|| crate::memory::cap() as u64)),
            ]
        };
        // Under `break`, a limit is passed by as much as a block, whose size the user chooses.
        let breaks = |settings: &Self| {
            [settings.read_overflow_mode, settings.result_overflow_mode].map(|mode| mode == OverflowMode::Break)
        };
        let has_limits = ceiling
            .max_rows_to_read
            .max(ceiling.max_bytes_to_read)
            .max(ceiling.max_result_rows)
            .max(ceiling.max_result_bytes)
            > 0;
        let loosens = breaks(self)
            .into_iter()
            .zip(breaks(ceiling))
            .any(|(own, set)| own && (!set || self.max_block_size > ceiling.max_block_size));
        if has_limits && loosens {
            bail!(Readonly, "a read-only user cannot change what happens at a limit");
        }
        for most in Limited::ALL.into_iter().filter_map(|of| ceiling.size_limit(of)) {
            let is_within = |own: SizeLimit| {
                !is_lifted(own.rows, most.rows) && !is_lifted(own.bytes, most.bytes) && own.mode == most.mode
            };
            if !self.size_limit(most.of).is_some_and(is_within) {
                bail!(
                    Readonly,
                    "a read-only user can lower `max_rows_{}` and its kin, but not loosen them",
                    most.of.suffix()
                );
            }
        }
        match limits(self).into_iter().zip(limits(ceiling)).find(|(own, most)| is_lifted(own.1, most.1)) {
            Some(((name, _), _)) => bail!(Readonly, "a read-only user can lower `{name}`, but not raise it"),
            None => Ok(()),
        }
    }

    /// The same settings, except that passing a limit is always an error. A write must not act on truncated input.
    pub fn without_breaks(&self) -> Self {
        Self {
            read_overflow_mode: OverflowMode::Throw,
            timeout_overflow_mode: OverflowMode::Throw,
            group_by_overflow_mode: GroupByOverflowMode::Throw,
            distinct_overflow_mode: OverflowMode::Throw,
            sort_overflow_mode: OverflowMode::Throw,
            join_overflow_mode: OverflowMode::Throw,
            set_overflow_mode: OverflowMode::Throw,
            ..self.clone()
        }
    }
}

fn is_lifted(own: u64, most: u64) -> bool {
    most > 0 && !(1..=most).contains(&own)
}
