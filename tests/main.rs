//! The one test binary. Everything here drives the real program.

mod backups;
mod command;
mod directory;
mod edge_values;
mod examples;
mod files;
mod golden;
mod indexes;
mod jit;
mod lakes;
mod layouts;
mod optimizer;
mod paths;
mod pipes;
mod plan_rules;
mod program;
mod range_joins;
mod recovery;
mod remote;
mod saved;
mod server;
mod settings;
mod shell;
mod spilling;
mod terminal;
mod writing;
