//! Attributes that declare functions.
