//! Declaring functions as the rows of a table, for a family whose members differ only in a parameter.

use base::Result;
use expr::{About, Call, Expr, Function};

pub const fn rewrite(name: &'static str, doc: &'static str, rewrite: fn(&Call) -> Result<Expr>) -> Function {
    Function::rewrite(About::new(name, doc), rewrite)
}
