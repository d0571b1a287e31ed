//! Declaring functions as the rows of a table, for a family whose members differ only in a parameter.

use base::Result;
use expr::aggregate::AggregateCall;
use expr::{About, Aggregate, AggregateFunction, Call, Expr, Function, Kernel};

/// A list of functions: first any that attributes have declared, and then rows of a doc comment, a name, and the
/// binder inside one of [`kernel`], [`rewrite`] and [`aggregate`].
macro_rules! table {
    (
        $($($declared:ident),+;)?
        $($(#[doc = $doc:literal])+ $name:literal => $kind:ident($bind:expr) $(.$option:ident($($value:expr)?))*;)*
    ) => {
        &[$($($declared,)+)? $($crate::table::$kind($name, concat!($($doc, "\n"),+), $bind)$(.$option($($value)?))*),*]
    };
}
pub(crate) use table;

pub const fn kernel(name: &'static str, doc: &'static str, bind: fn(&Call) -> Result<Kernel>) -> Function {
    Function::new(About::new(name, doc), bind)
}

pub const fn rewrite(name: &'static str, doc: &'static str, rewrite: fn(&Call) -> Result<Expr>) -> Function {
    Function::rewrite(About::new(name, doc), rewrite)
}

pub const fn aggregate(
    name: &'static str,
    doc: &'static str,
    bind: fn(&AggregateCall) -> Result<Aggregate>,
) -> AggregateFunction {
    AggregateFunction::new(About::new(name, doc), bind)
}
