//! Reading an input, a line at a time until it is complete.

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use base::readable::harmless;
use base::{Error, Result, error};
use interpreter::Session;
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hinter, HistoryHinter};
use rustyline::validate::Validator;
use rustyline::{
    Cmd, CompletionType, ConditionalEventHandler, Config, Context, EventContext, EventHandler, KeyCode, KeyEvent,
    Modifiers,
};
use syntax::{Lexeme, Lexemes};

use super::commands::is_command;
use super::history::History;
use super::{complete, highlight, user_folder};
use crate::flags::ShellFlags;
use crate::style::{dimmed, has_colour};

const MAX_ENTRIES: usize = 1_000_000;

pub struct Editor<'a> {
    lines: rustyline::Editor<Helper<'a>, History>,
    history_file: Option<PathBuf>,
    /// A key that has ended the line in order to do something with it.
    request: Arc<Mutex<Option<Request>>>,
    session: &'a RefCell<Session>,
    flags: &'a ShellFlags,
}

#[derive(Clone, Copy)]
enum Request {
    Edit,
    CommentOut,
}

impl<'a> Editor<'a> {
    pub fn new(session: &'a RefCell<Session>, flags: &'a ShellFlags) -> Result<Self> {
        let config = Config::builder()
            .max_history_size(MAX_ENTRIES)
            .map_err(failed)?
            .completion_type(CompletionType::List)
            .build();
        let is_fuzzy = Arc::new(AtomicBool::new(true));
        let request = Arc::new(Mutex::new(None));
        let mut lines =
            rustyline::Editor::with_history(config.clone(), History::new(&config, is_fuzzy.clone())).map_err(failed)?;
        lines.set_helper(Some(Helper { session, flags, earlier: String::new() }));

        lines.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
        for (key, fuzzy) in [('R', true), ('T', false)] {
            let is_fuzzy = is_fuzzy.clone();
            lines.bind_sequence(
                KeyEvent::ctrl(key),
                on_key(Cmd::ReverseSearchHistory, move || is_fuzzy.store(fuzzy, Relaxed)),
            );
        }
        for (key, wanted) in [('E', Request::Edit), ('#', Request::CommentOut)] {
            let request = request.clone();
            lines.bind_sequence(
                KeyEvent::alt(key),
                on_key(Cmd::AcceptLine, move || drop(request.lock().map(|mut request| request.replace(wanted)))),
            );
        }

        let named = flags.history_file.clone().or_else(|| std::env::var_os("GRANULA_HISTORY_FILE").map(PathBuf::from));
        let history_file = named.or_else(|| Some(user_folder("XDG_STATE_HOME", ".local/state")?.join("history")));
        // The first time there is none.
        history_file.iter().for_each(|path| drop(lines.load_history(path)));
        Ok(Self { lines, history_file, request, session, flags })
    }

    /// `None` at the end of input. `typed` is taken as if it were typed first, with `\r` for a line break that is not
    /// to send the line.
    pub fn read(&mut self, typed: &mut String) -> Result<Option<String>> {
        let mut input = String::new();
        loop {
            let prompt = match input.is_empty() {
                true => {
                    harmless(&self.flags.prompt.trim_end().replace("{database}", &self.session.borrow().database)) + " "
                }
                false => ":-] ".into(),
            };
            self.lines.helper_mut().into_iter().for_each(|helper| helper.earlier.clone_from(&input));
            let line = match typed.find('\n') {
                Some(end) => {
                    let line = String::from_iter(typed.drain(..=end)).trim_end().to_owned();
                    println!("{prompt}{}", harmless(&line));
                    Ok(line)
                }
                None => self.lines.readline_with_initial(&prompt, (&std::mem::take(typed).replace('\r', "\n"), "")),
            };
            match line {
                Ok(line) => input += &line,
                Err(ReadlineError::Interrupted) => input.clear(),
                Err(ReadlineError::Eof) => return Ok(None),
                Err(cause) => return Err(failed(cause)),
            }
            match self.request.lock().ok().and_then(|mut request| request.take()) {
                Some(Request::Edit) => return Ok(Some(format!(r"\e {input}"))),
                Some(Request::CommentOut) => {
                    input = Vec::from_iter(input.lines().map(|line| format!("-- {line}"))).join("\n")
                }
                None if input.trim().is_empty() => input.clear(),
                None if input.ends_with('\\') || !self.is_complete(&input) => {
                    input = format!("{}\n", input.strip_suffix('\\').unwrap_or(&input));
                    continue;
                }
                None => {}
            }
            if !input.is_empty() {
                self.remember(input.trim_end());
                return Ok(Some(input));
            }
        }
    }

    fn is_complete(&self, input: &str) -> bool {
        let is_ended = !self.flags.multiline || input.trim_end().ends_with(';') || input.trim_end().ends_with(r"\G");
        is_command(input) || is_ended && syntax::is_complete(input.as_bytes()) && !breaks_off(input)
    }

    /// Saves at once, so that a crash or a second shell loses nothing.
    fn remember(&mut self, input: &str) {
        let _ = self.lines.add_history_entry(interpreter::hide_secrets(input));
        let Some(path) = &self.history_file else { return };
        let _ = path.parent().map(std::fs::create_dir_all);
        if let Err(cause) = self.lines.append_history(path) {
            eprintln!("The history cannot be saved in {}: {cause}", harmless(&path.to_string_lossy()));
            self.history_file = None;
        }
    }
}

/// Whether the last statement stops where more must follow. A `;` or an empty line sends it all the same.
fn breaks_off(input: &str) -> bool {
    let mut lexemes = Lexemes::new(input.as_bytes(), 0);
    match std::iter::from_fn(|| lexemes.next_significant()).last() {
        _ if input.trim_end_matches(' ').ends_with('\n') => false,
        None | Some((Lexeme::Byte(b';'), _)) => false,
        // A list of columns may end in a comma, but a line that does so has more to come.
        Some((Lexeme::Byte(b','), _)) => true,
        Some(_) => syntax::split(input.as_bytes()).last().is_some_and(|last| {
            let Ok(sql) = last.sql() else { return false };
            let place = syntax::parse_statement(sql).err().and_then(|error| error.span());
            place.is_some_and(|place| place.start >= sql.trim_end().len())
        }),
    }
}

fn failed(cause: ReadlineError) -> Error {
    error!(CannotReadFromFileDescriptor, "cannot read from the terminal: {cause}")
}

/// A key that calls `note`, and then does `command`.
fn on_key(command: Cmd, note: impl Fn() + Send + Sync + 'static) -> EventHandler {
    struct Handler<F>(Cmd, F);

    impl<F: Fn() + Send + Sync> ConditionalEventHandler for Handler<F> {
        fn handle(&self, _: &rustyline::Event, _: rustyline::RepeatCount, _: bool, _: &EventContext) -> Option<Cmd> {
            self.1();
            Some(self.0.clone())
        }
    }
    EventHandler::Conditional(Box::new(Handler(command, note)))
}

struct Helper<'a> {
    session: &'a RefCell<Session>,
    flags: &'a ShellFlags,
    /// The lines of this input that stand above the one being edited.
    earlier: String,
}

impl rustyline::Helper for Helper<'_> {}

impl Validator for Helper<'_> {}

impl Completer for Helper<'_> {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        if self.flags.disable_suggestion {
            return Ok((cursor, Vec::new()));
        }
        let above = self.earlier.len();
        let (start, words) = complete::words(&self.session.borrow(), &(self.earlier.clone() + line), above + cursor);
        // The editor shows its line as it is, so a name that has control characters is not offered.
        let words = words.into_iter().filter(|word| harmless(word) == *word);
        let pairs = words.map(|word| Pair { display: word.clone(), replacement: word });
        Ok(start.checked_sub(above).map_or((cursor, Vec::new()), |start| (start, pairs.collect())))
    }
}

impl Hinter for Helper<'_> {
    type Hint = String;

    /// Without colours, a hint would look as if it had been typed.
    fn hint(&self, line: &str, cursor: usize, context: &Context) -> Option<String> {
        HistoryHinter::new().hint(line, cursor, context).filter(|hint| has_colour() && !hint.contains(char::is_control))
    }
}

impl Highlighter for Helper<'_> {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if self.flags.highlight {
            highlight::painted_from(&(self.earlier.clone() + line), self.earlier.len()).into()
        } else {
            line.into()
        }
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        dimmed(hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.flags.highlight && has_colour() && kind != CmdKind::MoveCursor
    }
}
