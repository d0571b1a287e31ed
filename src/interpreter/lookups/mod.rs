//! The functions that find a row by its key: the `dictGet` family for dictionaries, and `joinGet` for Join tables.
//!
//! A statement reads each table that it looks into once, while it is planned, so what it sees is never stale. A call
//! becomes two expressions: one finds the number of the row, and one takes a value from that row. Calls with the
//! same key share the first.

mod calls;
mod hierarchy;
mod keyed;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use base::{Result, bail};
pub use calls::{bind, is_function};
use expr::Expr;
use keyed::Keyed;
use mergetree::Work;

use crate::catalog::{Key, Stored};
use crate::execution::Execution;

/// The tables that one statement has read. `None` stands for one that it is reading now.
#[derive(Default)]
pub struct Lookups(RefCell<HashMap<Key, Option<Arc<Keyed>>>>);

impl Lookups {
    pub fn load(&self, execution: &Execution, table: &Stored) -> Result<Arc<Keyed>> {
        match self.0.borrow().get(&table.key) {
            Some(Some(known)) => return Ok(known.clone()),
            Some(None) => bail!(TooDeepRecursion, "reading `{}` takes a lookup in it", table.key),
            None => {}
        }
        self.0.borrow_mut().insert(table.key.clone(), None);
        // A view's source stands for the inserted rows only in its own query, and no limit may cut these short.
        let options = Work::new(&execution.options).options().clone();
        let loaded = Keyed::read(&Execution { inserted: None, options, ..execution.clone() }, table).map(Arc::new);
        self.0.borrow_mut().remove(&table.key);
        let loaded = loaded.map_err(|error| error.without_span())?;
        self.0.borrow_mut().insert(table.key.clone(), Some(loaded.clone()));
        Ok(loaded)
    }
}

/// Whether the value of an expression can change with the rows of another table.
pub fn is_used_by(expression: &Expr) -> bool {
    let mut is_used = false;
    expression.walk(|part| is_used |= part.name() == keyed::FIND_ROW);
    is_used
}
