//! Small things that many families need while they bind a call.

use base::Result;
use column::{DataType, Primitive, Scalar};
use expr::{Call, Expr};

/// The one argument of a call.
pub fn only(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1).and_then(|()| call.argument(0))
}

/// An integer constant, typed as a literal is.
pub fn integer(number: i128) -> Expr {
    Scalar::integer(number).into()
}

pub fn is_unsigned(data_type: &DataType) -> bool {
    data_type.is_integer() && data_type.primitive().is_some_and(Primitive::is_unsigned)
}

/// A tuple type of floats with these names.
pub fn named_floats(names: &[&str]) -> DataType {
    DataType::named_tuple(names.iter().map(|&name| (name.to_owned(), DataType::FLOAT64)))
}
