//! Tables and the scan contract.
