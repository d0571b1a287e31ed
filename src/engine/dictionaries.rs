//! The dictionaries and Join tables that stay in memory from one statement to the next.
//!
//! One is kept until something that it was loaded from changes, or its LIFETIME ends. So a statement finds in it just
//! what it would have read itself.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use base::{Access, Settings};
use catalog::lookups::LookupTable;
use catalog::{CatalogSnapshot, Key, Read};
use parking_lot::Mutex;
use sources::file::Stamp;

#[derive(Default)]
pub struct Dictionaries(Mutex<HashMap<Key, Arc<Loaded>>>);

/// The rows of a dictionary, with all that they depend on.
pub struct Loaded {
    pub rows: Arc<LookupTable>,
    pub reader: Reader,
    /// What was read of the catalog, each with its [digest](Read::digest) at that time.
    pub reads: Vec<(Read, u64)>,
    pub files: Vec<Stamp>,
    /// `None` without a LIFETIME.
    pub expires: Option<Instant>,
}

/// The state of the statement that loads a dictionary, which may decide what its source gives.
#[derive(PartialEq)]
pub struct Reader {
    pub settings: Settings,
    pub parameters: HashMap<String, String>,
    pub database: String,
    pub access: Access,
}

impl Loaded {
    fn stands_in(&self, snapshot: &CatalogSnapshot) -> bool {
        self.expires.is_none_or(|expires| Instant::now() < expires)
            && self.reads.iter().all(|(read, digest)| read.digest(snapshot) == *digest)
    }
}

impl Dictionaries {
    /// The dictionary, if it is loaded and is what its source would give in `snapshot`.
    pub fn get(&self, key: &Key, snapshot: &CatalogSnapshot) -> Option<Arc<Loaded>> {
        let loaded = self.0.lock().get(key).cloned()?;
        (loaded.stands_in(snapshot) && loaded.files.iter().all(Stamp::is_current)).then_some(loaded)
    }

    pub fn keep(&self, key: Key, loaded: Loaded) {
        self.0.lock().insert(key, Arc::new(loaded));
    }

    /// With `None`, all of them.
    pub fn forget(&self, key: Option<&Key>) {
        self.0.lock().retain(|known, _| key.is_some_and(|key| key != known));
    }

    /// Frees those that a change of the catalog has outdated. The `snapshot` is taken only if any is loaded.
    pub fn forget_outdated(&self, snapshot: impl FnOnce() -> Option<CatalogSnapshot>) {
        let is_any_loaded = !self.0.lock().is_empty();
        if is_any_loaded && let Some(snapshot) = snapshot() {
            self.0.lock().retain(|_, loaded| loaded.stands_in(&snapshot));
        }
    }
}
