//! The one test binary. Everything here drives the real program.

mod command;
mod examples;
mod golden;
mod jit;
mod program;
mod shell;
mod spilling;
mod terminal;
