//! The catalog and one interpreter for each statement.
