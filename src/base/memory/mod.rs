//! The memory budget: an [`Account`] for each statement or merge, under one cap for the whole process.
//!
//! A thread [installs](Account::install) the account of the statement that it works for, and the
//! [allocator](crate::Allocator) charges that. So no operator has to keep books, and nothing is missed. An operator that
//! can spill asks [`has_room`] as it grows. The executor calls [`check`] after every step, which fails a statement that
//! has outgrown its budget in some way that cannot spill. Buffers and batches are sized by their [`Share`].
//!
//! What outlives a statement, such as the rows of a Memory table, stays in the total of the process, and so leaves that
//! much less of the cap to the statements that follow.

mod share;

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate};

pub use self::share::Share;
use crate::{Result, error};

/// What the process has allocated, on any account or none.
static TOTAL: AtomicIsize = AtomicIsize::new(0);

/// The most that all statements may hold together: four fifths of the machine.
static CAP: LazyLock<usize> = LazyLock::new(|| machine_memory().unwrap_or(usize::MAX) / 5 * 4);

/// A statement may take this much however full the process is. So a large statement cannot fail the small ones beside
/// it, and a small one need not find out how large the machine is.
const GUARANTEED_BYTES: usize = 64 << 20;

/// Each thread reports in steps of this size, since a counter that all cores write to is slow.
const UNREPORTED_BYTES: usize = 128 << 10;

thread_local! {
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
    /// It has no destructor, since the allocator reads it until the thread's very end. [`Installed`] empties it.
    static INSTALLED: ManuallyDrop<RefCell<Option<Account>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// What one statement has added to the memory in use. Its clones share the figures.
#[derive(Clone, Debug, Default)]
pub struct Account(Arc<Balance>);

#[derive(Debug, Default)]
struct Balance {
    used: AtomicIsize,
    peak: AtomicIsize,
    /// The setting `max_memory_usage`, where 0 leaves only the cap.
    chosen_limit: AtomicUsize,
}

impl Account {
    /// A new account with the same chosen limit.
    pub fn sibling(&self) -> Self {
        Self(Arc::new(Balance { chosen_limit: self.0.chosen_limit.load(Relaxed).into(), ..Balance::default() }))
    }

    /// With 0, only the cap of the process applies.
    pub fn set_limit(&self, bytes: u64) {
        self.0.chosen_limit.store(bytes.try_into().unwrap_or(usize::MAX), Relaxed);
    }

    pub fn used(&self) -> usize {
        self.0.used.load(Relaxed).max(0) as usize
    }

    /// The most that it has used at once.
    pub fn peak(&self) -> usize {
        self.0.peak.load(Relaxed).max(0) as usize
    }

    /// The chosen limit, or what the rest of the process leaves of the cap if that is less.
    pub fn limit(&self) -> usize {
        match self.chosen_limit() {
            Some(chosen) if chosen <= GUARANTEED_BYTES => chosen,
            chosen => budget(chosen, *CAP, total().saturating_sub(self.used())),
        }
    }

    /// Charges this thread's allocations to this account, until the guard is dropped.
    pub fn install(self) -> Installed {
        Installed { outer: replace_installed(Some(self)) }
    }

    fn chosen_limit(&self) -> Option<usize> {
        Some(self.0.chosen_limit.load(Relaxed)).filter(|&bytes| bytes > 0)
    }
}

/// What a statement may hold while the rest of the process holds `others`. A chosen limit may raise the cap.
fn budget(chosen: Option<usize>, cap: usize, others: usize) -> usize {
    let left = cap.max(chosen.unwrap_or(0)).saturating_sub(others);
    left.max(GUARANTEED_BYTES).min(chosen.unwrap_or(usize::MAX))
}

#[must_use]
pub struct Installed {
    outer: Option<Account>,
}

impl Drop for Installed {
    fn drop(&mut self) {
        replace_installed(self.outer.take());
    }
}

fn replace_installed(account: Option<Account>) -> Option<Account> {
    // What was counted so far belongs to the outgoing account.
    report();
    INSTALLED.with(|installed| installed.replace(account))
}

fn with_installed<T>(read: impl FnOnce(&Account) -> T) -> Option<T> {
    INSTALLED.with(|installed| installed.borrow().as_ref().map(read))
}

pub fn cap() -> usize {
    *CAP
}

fn total() -> usize {
    TOTAL.load(Relaxed).max(0) as usize
}

/// The bytes in use by the statement that this thread works for.
pub fn used() -> usize {
    with_installed(Account::used).unwrap_or(0)
}

/// The budget of the statement that this thread works for.
pub fn limit() -> usize {
    with_installed(Account::limit).unwrap_or_else(|| budget(None, *CAP, total()))
}

/// Whether an operator may keep this much more. Half of the budget is left for rows on their way and for spilling
/// itself, and some more for the allocator's reserve, which does not shrink with the budget.
pub fn has_room(bytes: usize) -> bool {
    const RESERVE: usize = 16 << 20;
    let reserve = Share::ALLOCATOR_RESERVE.cap(RESERVE);
    !Share::KEPT_BY_OPERATORS.is_exceeded_by(used().saturating_add(bytes).saturating_add(reserve))
}

/// Fails if the statement that this thread works for has outgrown its budget.
pub fn check() -> Result<()> {
    let used = used();
    if !Share::WHOLE.is_exceeded_by(used) {
        return Ok(());
    }
    let error = error!(MemoryLimitExceeded, "the query holds {used} bytes of memory, and the limit is {}", limit());
    Err(error.with_hint("this step cannot spill to disk; raise `max_memory_usage` if the machine has more"))
}

/// The memory of the machine, or of the control group if that has less.
fn machine_memory() -> Option<usize> {
    let mut system = sysinfo::System::new().ok()?;
    let own = sysinfo::get_current_pid().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    let group = system.process(own).and_then(sysinfo::Process::cgroup_limits);
    group.map_or(system.total_memory(), |group| group.total_memory).try_into().ok().filter(|&bytes| bytes > 0)
}

#[inline]
pub(crate) fn count(change: isize) {
    let unreported = UNREPORTED.get() + change;
    UNREPORTED.set(unreported);
    if unreported.unsigned_abs() >= UNREPORTED_BYTES {
        report();
    }
}

/// Adds what this thread has counted to the total and to its account.
#[inline(never)]
pub(crate) fn report() {
    let change = UNREPORTED.replace(0);
    TOTAL.fetch_add(change, Relaxed);
    with_installed(|Account(balance)| {
        let used = balance.used.fetch_add(change, Relaxed) + change;
        balance.peak.fetch_max(used, Relaxed);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    #[test]
    fn a_statement_gets_what_the_others_leave_of_the_cap() {
        assert_eq!(budget(None, 1000 * MIB, 300 * MIB), 700 * MIB);
        assert_eq!(budget(Some(500 * MIB), 1000 * MIB, 300 * MIB), 500 * MIB);
        assert_eq!(budget(Some(500 * MIB), 1000 * MIB, 800 * MIB), 200 * MIB);
        assert_eq!(budget(Some(2000 * MIB), 1000 * MIB, 300 * MIB), 1700 * MIB);
        assert_eq!(budget(None, 1000 * MIB, 999 * MIB), GUARANTEED_BYTES);
    }

    #[test]
    fn an_allocation_is_charged_to_the_innermost_account_alone() {
        let [outer, inner] = [Account::default(), Account::default()];
        let _outer = outer.clone().install();
        let kept = {
            let _inner = inner.clone().install();
            drop(std::hint::black_box(vec![1u8; 5 * MIB]));
            std::hint::black_box(vec![1u8; 3 * MIB])
        };
        assert_eq!([inner.used(), inner.peak(), outer.peak()], [kept.len(), 5 * MIB, 0]);
    }
}
