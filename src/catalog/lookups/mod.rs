//! The functions that find a row by its key: the `dictGet` family for dictionaries, and `joinGet` for Join tables.
//!
//! The table is loaded as a [`LookupTable`] while the statement is planned. A call becomes two expressions: one finds
//! the number of the row, and one takes a value from that row. Calls with the same key share the first.

mod calls;
mod hierarchy;
mod lookup_table;
mod manual;

pub use calls::{bind, is_function};
use expr::Expr;
pub use lookup_table::LookupTable;
pub use manual::FUNCTIONS;

/// Whether the value of an expression can change with the rows of another table.
pub(crate) fn is_used_by(expression: &Expr) -> bool {
    let mut is_used = false;
    expression.walk(|part| is_used |= part.name() == lookup_table::FIND_ROW);
    is_used
}
