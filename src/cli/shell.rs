//! The interactive shell.

use base::{Code, Error, Result, error};
use interpreter::Session;
use pipeline::Progress;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use crate::console::Console;
use crate::progress::ProgressLine;
use crate::report::{self, Source};

const WAYS_TO_LEAVE: &[&str] = &["exit", "quit", "logout", "q", r"\q", ":q"];

pub fn run(session: &mut Session, console: &mut Console) -> Result<()> {
    signal_hook::flag::register(signal_hook::consts::SIGINT, session.cancellation.flag())
        .map_err(|cause| Error::io(Code::LogicalError, "cannot catch Ctrl-C", cause))?;
    let mut editor = DefaultEditor::new().map_err(terminal_failed)?;
    console.draw_tables()?;
    console.print_line(concat!("granula ", env!("CARGO_PKG_VERSION"), "\n").as_bytes())?;
    while let Some(input) = read_input(&mut editor)? {
        if WAYS_TO_LEAVE.contains(&input.trim().trim_end_matches(';')) {
            break;
        }
        editor.add_history_entry(input.trim_end()).map_err(terminal_failed)?;
        run_input(input.as_bytes(), session, console)?;
    }
    console.print_line(b"Bye.")
}

/// Lines, until no bracket or quote is open. `None` at the end of input.
fn read_input(editor: &mut DefaultEditor) -> Result<Option<String>> {
    let mut input = String::new();
    loop {
        match editor.readline(if input.is_empty() { ":) " } else { ":-] " }) {
            Ok(line) => input += &(line + "\n"),
            Err(ReadlineError::Interrupted) => input.clear(),
            Err(ReadlineError::Eof) => return Ok(None),
            Err(cause) => return Err(terminal_failed(cause)),
        }
        if !input.is_empty() && syntax::is_complete(input.as_bytes()) {
            return Ok(Some(input));
        }
    }
}

fn run_input(text: &[u8], session: &mut Session, console: &mut Console) -> Result<()> {
    session.cancellation.reset();
    for statement in syntax::split(text) {
        let progress = Progress::new();
        console.progress_line = Some(ProgressLine::start(progress.clone()));
        let outcome = session.execute(&statement, &progress, console);
        console.progress_line = None;
        let summary = match outcome.map(|report| report.rows) {
            Ok(None) => "Ok.".into(),
            Ok(Some(1)) => "\n1 row in set.".into(),
            Ok(Some(rows)) => format!("\n{rows} rows in set."),
            Err(error) => {
                report::print(&error, Some(Source { name: None, text, offset: statement.offset }));
                return console.print_line(b"");
            }
        };
        console.print_line(format!("{summary} Elapsed: {:.3} sec.\n", progress.elapsed().as_secs_f64()).as_bytes())?;
    }
    Ok(())
}

fn terminal_failed(cause: ReadlineError) -> Error {
    error!(CannotReadFromFileDescriptor, "cannot read from the terminal: {cause}")
}
