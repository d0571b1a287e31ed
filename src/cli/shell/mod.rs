//! The interactive shell: it reads an input with the [editor], and runs it as one of the [commands] or as SQL.

mod commands;
mod complete;
mod editor;
mod help;
mod highlight;
mod history;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use base::readable::harmless;
use base::{Code, Result, Settings};
use editor::Editor;
use formats::Format;
use interpreter::Session;
use pipeline::Progress;
use syntax::StatementText;
use syntax::ast::OutfileMode;

use crate::console::Console;
use crate::flags::{Flags, ProgressMode};
use crate::progress::footer;
use crate::report::{self, Source};
use crate::script::Script;
use crate::signals::Signals;
use crate::style::dimmed;

struct Shell<'a> {
    /// Shared with the editor, which asks it for names to complete.
    session: &'a RefCell<Session>,
    console: &'a mut Console,
    flags: &'a Flags,
    progress_mode: ProgressMode,
    last_input: String,
    output: Option<Output>,
    /// Where just the next result goes, whatever `output` is.
    once: Option<Output>,
    /// The tables that were opened from files, each with its name.
    opened: Vec<(String, PathBuf)>,
    shows_statement: bool,
    shows_footer: bool,
}

/// The file that results go to.
struct Output {
    path: String,
    mode: OutfileMode,
}

/// What is to follow an input.
enum Next {
    Prompt,
    /// A prompt with this text in it.
    Offer(String),
    /// A new shell on this folder.
    Open(PathBuf),
    Leave,
}

/// What `.open` asks for: that the program start again on another folder.
pub struct Reopening {
    pub folder: PathBuf,
    pub settings: Settings,
}

pub fn run(mut session: Session, console: &mut Console, flags: &Flags, signals: &Signals) -> Result<Option<Reopening>> {
    signals.is_in_shell.store(true, Relaxed);
    // Scripts could read standard input as a table, but from here on it is the keyboard.
    session.input.take_if(|input| matches!(input.file.input, sources::file::Input::Stdin(_)) && is_keyboard());
    session.stdin.take_if(|_| is_keyboard());
    session.keeps_last_result = true;
    console.default_format = Format::by_name("PrettyCompact");
    let place = flags.folder().map(|folder| harmless(&format!("Tables are kept in {}. ", folder.display())));
    let advice = dimmed(&(place.unwrap_or_default() + r"Type \? for help."));
    console.print_line(format!("granula {}. {advice}\n", env!("CARGO_PKG_VERSION")))?;

    let session = &RefCell::new(session);
    let mut editor = Editor::new(session, &flags.shell)?;
    let progress_mode = flags.progress_mode(ProgressMode::InShell);
    let mut shell = Shell {
        session,
        console,
        flags,
        progress_mode,
        last_input: String::new(),
        output: None,
        once: None,
        opened: Vec::new(),
        shows_statement: false,
        shows_footer: true,
    };
    for path in flags.data_files() {
        shell.open_as_table(path)?;
    }
    let default = || Some(user_folder("XDG_CONFIG_HOME", ".config")?.join("startup.sql")).filter(|path| path.exists());
    if let Some(path) = flags.shell.startup_file.clone().or_else(default) {
        shell.run_quietly(&Script::from_file(&path)?)?;
    }
    let mut offered = String::new();
    while !signals.is_ending() {
        offered += &std::mem::take(&mut shell.console.typed_ahead);
        let Some(input) = editor.read(&mut offered)? else { break };
        match shell.take(input.trim()) {
            Ok(Next::Prompt) => {}
            Ok(Next::Offer(text)) => offered = text,
            Ok(Next::Open(folder)) => {
                return Ok(Some(Reopening { folder, settings: session.borrow().settings.clone() }));
            }
            Ok(Next::Leave) => break,
            Err(error) if error.is_broken_pipe() => return Err(error),
            Err(error) => report::print(&error, None),
        }
    }
    // From here on, Ctrl-C ends the wait for merges.
    signals.is_in_shell.store(false, Relaxed);
    shell.console.print_line("Bye.").map(|()| None)
}

fn is_keyboard() -> bool {
    std::io::IsTerminal::is_terminal(&std::io::stdin())
}

/// Our folder in one of those that the XDG specification names.
fn user_folder(variable: &str, under_home: &str) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(under_home)))?.join("granula"))
}

impl Shell<'_> {
    fn take(&mut self, input: &str) -> Result<Next> {
        if !matches!(input, "." | "/") {
            if let Some(next) = commands::run(self, input).transpose() {
                return next;
            }
            self.last_input = input.into();
        }
        self.run_script(&Script { text: self.last_input.clone().into(), name: None }).map(|()| Next::Prompt)
    }

    /// Makes a file a temporary view, named after the file up to its first dot.
    fn open_as_table(&mut self, path: &Path) -> Result<()> {
        let name = path.file_prefix().unwrap_or_default().to_string_lossy();
        let name = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
        // That is the name of the last result.
        let bare_name = if name == "_" { "file".into() } else { name };
        let name = syntax::quote_identifier(&bare_name);
        let file = syntax::quote_string(path.as_os_str().as_encoded_bytes());
        let sql = format!("CREATE TEMPORARY VIEW {name} AS FROM {file}");
        let session = &mut *self.session.borrow_mut();
        let outcome = self.console.run(session, &sql.as_str().into(), &Progress::new(), self.progress_mode);
        outcome.map_err(|error| error.without_span().context(format!("cannot open {file} as the table {name}")))?;
        self.opened.push((bare_name.clone(), path.canonicalize().unwrap_or_default()));
        self.console.print_line(dimmed(&harmless(&format!("{file} is the table {name}."))))
    }

    /// Runs statements that the user did not type.
    fn run_quietly(&mut self, script: &Script) -> Result<()> {
        let showed_statement = std::mem::replace(&mut self.shows_statement, false);
        let showed_footer = std::mem::replace(&mut self.shows_footer, false);
        let outcome = self.run_script(script);
        self.shows_statement = showed_statement;
        self.shows_footer = showed_footer;
        outcome
    }

    /// Stops at the first statement that fails, and reports it.
    fn run_script(&mut self, script: &Script) -> Result<()> {
        for statement in syntax::split(script.sql()) {
            let outcome = self.run_statement(&statement);
            self.session.borrow().cancellation.reset();
            let Err(error) = outcome else { continue };
            if error.code() == Code::QueryWasCancelled {
                // The terminal may have echoed `^C`.
                self.console.print_line("\rQuery was cancelled.")?;
            } else if !error.is_broken_pipe() {
                eprintln!("Received exception:");
                report::print(
                    &error,
                    Some(Source { name: script.name.as_deref(), text: script.sql(), offset: statement.offset }),
                );
            }
            return self.console.print_line("");
        }
        Ok(())
    }

    fn run_statement(&mut self, statement: &StatementText) -> Result<()> {
        let session = &mut *self.session.borrow_mut();
        let mut parsed = statement.sql().and_then(syntax::parse_statement).ok();
        if let Some(command) = parsed.as_ref().filter(|_| self.shows_statement) {
            let text = harmless(&command.to_string());
            let letters = |text: &str| text.to_lowercase().replace(char::is_whitespace, "");
            let differs = letters(&text) != letters(&String::from_utf8_lossy(statement.bytes));
            let lines = differs.then_some(text).into_iter().chain([format!("Query id: {}", session.next_query_id)]);
            self.console.print_line(dimmed(&Vec::from_iter(lines).join("\n")))?;
        }
        parsed.take_if(|command| {
            !matches!(command.statement, syntax::ast::Statement::Query(_)) || command.outfile.is_some()
        });
        let output = self.once.as_ref().or(self.output.as_ref());
        let redirected = parsed
            .zip(output)
            .map(|(command, output)| commands::into_file(command, output, self.console.chosen_format));

        let progress = Progress::observed();
        let report = match &redirected {
            Some(sql) => self
                .console
                .run(session, &sql.as_str().into(), &progress, self.progress_mode)
                .map_err(base::Error::without_span),
            None => self.console.run(session, statement, &progress, self.progress_mode),
        }?;
        if redirected.is_some() && self.once.take().is_none() {
            self.output.iter_mut().for_each(|output| output.mode = OutfileMode::Append);
        }
        if self.shows_footer {
            self.console.print_line(dimmed(&footer(report.rows, &progress)) + "\n")?;
        }
        Ok(())
    }
}
