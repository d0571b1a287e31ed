//! Counting the distinct values of `toString(id)` by those of `id`. It is faster, and an estimate depends on what is
//! hashed, so only thus is it ClickHouse's.

use column::DataType;
use expr::Expr;

pub const DISTINCT_COUNTS: [&str; 6] =
    ["uniq", "uniqExact", "uniqHLL12", "uniqCombined", "uniqCombined64", "uniqTheta"];

/// What lies within the calls that give different values different results, and NULL just for NULL.
pub fn innermost(value: &Expr) -> &Expr {
    let [inner] = value.arguments() else { return value };
    let given = inner.data_type().value_type();
    let is_injective = match value.name() {
        "negate" | "bitNot" | "hex" => given.is_integer(),
        // The text of a time is left out, since it repeats when the clocks go back.
        "CAST" if *value.data_type().value_type() == DataType::String => {
            given.is_integer() || matches!(given, DataType::Date | DataType::Uuid | DataType::Ipv4 | DataType::Ipv6)
        }
        _ => false,
    };
    let keeps_nulls = value.data_type().is_nullable() == inner.data_type().is_nullable();
    if is_injective && keeps_nulls { innermost(inner) } else { value }
}
