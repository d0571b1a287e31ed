//! The command line: flags, scripts, the shell, and how errors and progress look.

mod console;
mod flags;
mod input;
#[cfg(test)]
mod manual;
mod network;
mod progress;
mod report;
mod script;
mod shell;
mod signals;
mod style;
mod table;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use base::{Error, Result, Settings};
use console::Console;
use engine::{Directory, Engine};
use flags::{Flags, Role};
use interpreter::{Refresher, SESSION_STACK_BYTES, Session};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use script::Script;
use server::Server;
use shell::Reopening;
use signals::{Signals, Targets};

const MAX_OPEN_FILES: u64 = 1 << 20;

pub fn main() -> ExitCode {
    let thread = std::thread::Builder::new().name("granula".into()).stack_size(SESSION_STACK_BYTES);
    let outcome = thread.spawn(run).expect("a thread to start").join();
    match outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
        Ok(status) => status,
        Err(error) => {
            report::print(&error, None);
            exit_status(&error)
        }
    }
}

/// How the work on one folder of tables has ended.
enum Ending {
    Exit(ExitCode),
    Reopen(Box<Reopening>),
}

/// An error that is returned has not been reported yet.
fn run() -> Result<ExitCode> {
    let mut flags = Flags::from_arguments(std::env::args_os())?;
    let mut settings = flags.settings()?;
    let signals = Signals::watch()?;
    // A glob of Parquet files, or a partitioned export, has all its files open at once. So has a server its connections.
    if let Ok((_, hard_limit)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, hard_limit.min(MAX_OPEN_FILES), hard_limit);
    }
    loop {
        match run_engine(&flags, settings, &signals)? {
            Ending::Exit(status) => return Ok(status),
            Ending::Reopen(next) => {
                flags = flags.for_shell_on(next.folder);
                settings = next.settings;
            }
        }
    }
}

fn run_engine(flags: &Flags, settings: Settings, signals: &Signals) -> Result<Ending> {
    let directory = flags.folder().map_or_else(Directory::temporary, Directory::at);
    let engine = Engine::new(directory, report::warn);
    let shutdown = engine.shutdown.clone();
    let refresher = (settings.readonly == 0).then(|| Refresher::start(engine.clone(), &settings));
    let server = Arc::new(Server::new(engine.clone(), flags.server.config(flags.folder(), &settings)));
    let mut session = Session::new(engine, settings);
    session.ports = Some(server.clone());
    let stop = session.cancellation.clone();
    signals.aim_at(Targets { cancellation: stop.clone(), shutdown });
    let ending = match flags.role {
        Role::Server => network::serve(session, &server, signals).map(Ending::Exit),
        Role::Local | Role::Client => run_session(session, flags, signals),
    };
    server.drain(&stop);
    // The engine ends with the last of its owners, once its merges are done.
    drop(server);
    drop(refresher);
    signals.end_if_asked();
    ending
}

fn run_session(mut session: Session, flags: &Flags, signals: &Signals) -> Result<Ending> {
    session.parameters.extend(flags.parameters());
    let mut console = Console::new(flags)?;

    let mut scripts = Script::named_by(flags)?;
    input::attach(&mut session, flags, &scripts)?;
    let is_interactive = flags.interactive || scripts.is_empty() && io::stdin().is_terminal();
    if flags.role == Role::Client {
        let endpoint = flags.client.endpoint(flags.database.as_deref())?;
        let server = session.connect(endpoint.clone(), flags.named_settings())?;
        if is_interactive {
            console.print_line(base::readable::harmless(&format!("Connected to {server} at {endpoint}.")))?;
        }
    } else if let Some(name) = &flags.database {
        session.use_database(name)?;
    }
    if scripts.is_empty() && !is_interactive {
        scripts.push(Script::from_stdin()?);
    }
    for script in &scripts {
        if let Err(error) = script.run(&mut session, &mut console, flags) {
            return Ok(Ending::Exit(exit_status(&error)));
        }
    }
    let reopening = if is_interactive { shell::run(session, &mut console, flags, signals)? } else { None };
    console.close()?;
    Ok(reopening.map_or(Ending::Exit(ExitCode::SUCCESS), |next| Ending::Reopen(next.into())))
}

fn exit_status(error: &Error) -> ExitCode {
    if error.is_broken_pipe() { ExitCode::SUCCESS } else { (error.number() as u8).max(1).into() }
}
