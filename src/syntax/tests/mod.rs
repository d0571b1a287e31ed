mod errors;
mod printing;
mod random;
mod scripts;

use crate::parse_statement;

/// Parses a statement, and checks that both of its printed forms read back as the same tree.
#[track_caller]
fn round_trip(sql: &str) -> crate::ast::Command {
    let command = parse_statement(sql).unwrap_or_else(|error| panic!("{sql}\n{error}"));
    for printed in [format!("{command}"), format!("{command:#}")] {
        let again = parse_statement(&printed).unwrap_or_else(|error| panic!("{sql}\n{printed}\n{error}"));
        assert!(again == command, "{sql}\nprints as\n{printed}\nwhich reads as\n{again}");
    }
    command
}
