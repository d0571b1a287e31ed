//! The memory budget.
//!
//! The [allocator](crate::Allocator) counts what is in use, so no operator has to account for its own memory, and
//! nothing is missed. An operator that can spill asks [`has_room`] as it grows. The executor calls [`check`] after
//! every step, which fails a query that has outgrown the budget in some way that cannot spill.
//!
//! Statements run one at a time, so there is one budget. It covers what a statement adds to the memory in use.

use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate};

use crate::{Result, error};

static IN_USE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);
static AT_START: AtomicIsize = AtomicIsize::new(0);
/// Zero for the default.
static CHOSEN_LIMIT: AtomicUsize = AtomicUsize::new(0);

/// No default is lower, so a small query need not find out how large the machine is.
const LEAST_DEFAULT: usize = 64 << 20;

/// Starts a statement's budget; a `limit` of 0 means the default.
pub fn begin_statement(limit: u64) {
    AT_START.store(IN_USE.load(Relaxed), Relaxed);
    PEAK.store(IN_USE.load(Relaxed), Relaxed);
    CHOSEN_LIMIT.store(limit.try_into().unwrap_or(usize::MAX), Relaxed);
}

pub fn used() -> usize {
    (IN_USE.load(Relaxed) - AT_START.load(Relaxed)).max(0) as usize
}

/// The most that the statement has used at once.
pub fn peak() -> usize {
    (PEAK.load(Relaxed) - AT_START.load(Relaxed)).max(0) as usize
}

pub fn limit() -> usize {
    static DEFAULT: LazyLock<usize> = LazyLock::new(|| (installed().unwrap_or(usize::MAX) / 5 * 4).max(LEAST_DEFAULT));
    match CHOSEN_LIMIT.load(Relaxed) {
        0 => *DEFAULT,
        chosen => chosen,
    }
}

/// Whether `bytes` are more than one `parts`-th of the budget.
pub fn exceeds_share(bytes: usize, parts: usize) -> bool {
    let is_surely_small = CHOSEN_LIMIT.load(Relaxed) == 0 && bytes <= LEAST_DEFAULT / parts;
    !is_surely_small && bytes > limit() / parts
}

/// `bytes`, or one `parts`-th of the budget if that is less.
pub fn within_share(bytes: usize, parts: usize) -> usize {
    if exceeds_share(bytes, parts) { limit() / parts } else { bytes }
}

/// Whether an operator may keep this much more. Half of the budget is left for rows on their way and for spilling
/// itself, and some more for the allocator's reserve, which does not shrink with the budget.
pub fn has_room(bytes: usize) -> bool {
    const RESERVE: usize = 16 << 20;
    !exceeds_share(used().saturating_add(bytes).saturating_add(within_share(RESERVE, 4)), 2)
}

pub fn check() -> Result<()> {
    let used = used();
    if !exceeds_share(used, 1) {
        return Ok(());
    }
    let error = error!(MemoryLimitExceeded, "the query holds {used} bytes of memory, and the limit is {}", limit());
    Err(error.with_hint("this step cannot spill to disk; raise `max_memory_usage` if the machine has more"))
}

/// The memory of the machine, or of the control group if that has less.
fn installed() -> Option<usize> {
    let (mut system, own) = (sysinfo::System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    let group = system.process(own).and_then(sysinfo::Process::cgroup_limits);
    group.map_or(system.total_memory(), |group| group.total_memory).try_into().ok().filter(|&bytes| bytes > 0)
}

/// Each thread reports in steps of this size, since a counter that all cores write to is slow.
const UNREPORTED_BYTES: usize = 128 << 10;

thread_local!(static UNREPORTED: Cell<isize> = const { Cell::new(0) });

#[inline]
pub(crate) fn count(change: isize) {
    let unreported = UNREPORTED.get() + change;
    UNREPORTED.set(unreported);
    if unreported.unsigned_abs() >= UNREPORTED_BYTES {
        report();
    }
}

/// Adds what this thread has counted to the total.
pub(crate) fn report() {
    let change = UNREPORTED.replace(0);
    PEAK.fetch_max(IN_USE.fetch_add(change, Relaxed) + change, Relaxed);
}
