//! The MergeTree table engine.
