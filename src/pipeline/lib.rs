//! Ports, processors and their executor.
