//! The threads that all pipelines share.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Expressions are evaluated by recursion. Only the pages that get touched take up memory.
const STACK_BYTES: usize = 64 << 20;

/// A pool of at least `threads` threads, or `None` if the system will not give that many.
///
/// A pool cannot grow, so a larger one takes its place. The old one ends with the last query that uses it.
pub(super) fn with_at_least(threads: usize) -> Option<Arc<ThreadPool>> {
    static POOL: Mutex<Option<Arc<ThreadPool>>> = Mutex::new(None);
    let mut pool = POOL.lock();
    if pool.as_ref().is_none_or(|pool| pool.current_num_threads() < threads) {
        let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        *pool = Some(Arc::new(builder.thread_name(|index| format!("worker-{index}")).build().ok()?));
    }
    pool.clone()
}
