//! The numbers that a statement gives to sets of tags, which all its calls of the time series functions share.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Result, error};

thread_local!(static INSTALLED: RefCell<Option<TagGroups>> = const { RefCell::new(None) });

/// A handle on the [`Numbering`] of one statement.
#[derive(Clone, Debug, Default)]
pub struct TagGroups(Arc<Mutex<Numbering>>);

impl TagGroups {
    /// Those of the statement that this thread works for.
    pub fn current() -> Self {
        INSTALLED.with_borrow(Clone::clone).unwrap_or_default()
    }

    /// Installs them on this thread, until the guard is dropped.
    pub fn install(self) -> Installed {
        Installed { outer: INSTALLED.replace(Some(self)) }
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Numbering) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[must_use]
pub struct Installed {
    outer: Option<TagGroups>,
}

impl Drop for Installed {
    fn drop(&mut self) {
        INSTALLED.set(self.outer.take());
    }
}

/// A set of tags is packed into bytes, and its number is called its group. The empty set is group 0.
#[derive(Debug, Default)]
pub struct Numbering {
    /// From group 1 on.
    sets: Vec<Arc<[u8]>>,
    groups: HashMap<Arc<[u8]>, u64>,
    /// The group of each series, by its identifier.
    pub series: HashMap<Vec<u8>, u64>,
}

impl Numbering {
    pub fn group_of(&mut self, tags: &[u8]) -> u64 {
        if tags.is_empty() {
            return 0;
        }
        self.groups.get(tags).copied().unwrap_or_else(|| {
            let tags = Arc::<[u8]>::from(tags);
            self.sets.push(tags.clone());
            *self.groups.entry(tags).or_insert(self.sets.len() as u64)
        })
    }

    pub fn tags_of(&self, group: u64) -> Result<&[u8]> {
        let Some(index) = group.checked_sub(1) else { return Ok(&[]) };
        let known = self.sets.get(index as usize).map(|tags| &**tags);
        known.ok_or_else(|| error!(BadArguments, "this statement has made no group of tags with the number {group}"))
    }
}
