//! Types, values and columns.
