//! The library of scalar and aggregate functions.
