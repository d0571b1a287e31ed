//! The one test binary. Everything here drives the real program.

mod command;
mod directory;
mod edge_values;
mod examples;
mod golden;
mod indexes;
mod jit;
mod program;
mod shell;
mod spilling;
mod terminal;
