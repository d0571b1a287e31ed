//! The functions that find a row by its key: the `dictGet` family for dictionaries, and `joinGet` for Join tables.
//!
//! The table is loaded as a [`LookupTable`] while the statement is planned. A call becomes two expressions: one finds
//! the number of the row, and one takes a value from that row. Calls with the same key share the first.

mod beginnings;
mod calls;
mod hierarchy;
mod lookup_table;
mod manual;
mod prefixes;
mod regexp_tree;
mod reverse;

pub use calls::{bind, is_function};
use expr::Expr;
pub use lookup_table::LookupTable;
pub use manual::FUNCTIONS;
pub(crate) use regexp_tree::node_fields;

/// Whether the value of an expression can change with the rows of another table.
pub(crate) fn is_used_by(expression: &Expr) -> bool {
    let mut is_used = false;
    let lookups = [lookup_table::FIND_ROW, regexp_tree::FIND_VALUES, reverse::FUNCTION];
    expression.walk(|part| is_used |= lookups.contains(&part.name()));
    is_used
}
