//! Declaring functions as the rows of a table, for a family whose members differ only in a parameter.

use base::Result;
use expr::{About, Call, Expr, Function, Kernel};

pub const fn kernel(name: &'static str, doc: &'static str, bind: fn(&Call) -> Result<Kernel>) -> Function {
    Function::new(About::new(name, doc), bind)
}

pub const fn rewrite(name: &'static str, doc: &'static str, rewrite: fn(&Call) -> Result<Expr>) -> Function {
    Function::rewrite(About::new(name, doc), rewrite)
}
