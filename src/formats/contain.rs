//! The readers of the `parquet` and `arrow` crates panic at some kinds of damage, which is the file's fault.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::Once;

thread_local!(static IS_CONTAINED: Cell<bool> = const { Cell::new(false) });

/// None if `read` panics, of which nothing is printed. The reader must then be given up.
pub(crate) fn contained<T>(read: impl FnOnce() -> T) -> Option<T> {
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let report = take_hook();
        set_hook(Box::new(move |panic| {
            if !IS_CONTAINED.get() {
                report(panic);
            }
        }));
    });
    IS_CONTAINED.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(read));
    IS_CONTAINED.set(false);
    outcome.ok()
}
