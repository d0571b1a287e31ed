//! Relational operators.
