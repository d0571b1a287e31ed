//! Opening many files at once, while a query is planned.

use pipeline::ThreadContext;
use rayon::prelude::*;

/// Keeps the order. One item is not worth starting the pool for.
pub fn map_in_parallel<T: Send, U: Send>(
    items: Vec<T>,
    are_remote: bool,
    map: impl Fn(T) -> U + Sync + Send,
) -> Vec<U> {
    if items.len() <= 1 {
        return items.into_iter().map(map).collect();
    }
    let context = ThreadContext::current();
    let map_for_statement = |item| {
        let _attached = context.clone().attach();
        map(item)
    };
    if are_remote {
        return granula_io::web::map_while_waiting(items, map_for_statement);
    }
    items.into_par_iter().map(map_for_statement).collect()
}
