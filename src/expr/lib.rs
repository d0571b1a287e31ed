//! Expressions and their evaluation.
