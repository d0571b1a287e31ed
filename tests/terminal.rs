//! Running the program in a pseudo-terminal, and reading its screen.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::{Child, ExitStatus};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use pty_process::Size;
use pty_process::blocking::{Command, Pty};

use crate::program::Sandbox;

const ROWS: NonZeroU16 = NonZeroU16::new(300).unwrap();
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Terminal {
    child: Child,
    pty: Arc<Pty>,
    screen: Arc<(Mutex<vt100::Parser>, Condvar)>,
}

impl Terminal {
    /// The shell at its first prompt, on a screen of 80 columns.
    pub fn shell(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let terminal = Self::start(sandbox, flags, &[]);
        terminal.wait_for_prompt();
        terminal
    }

    pub fn start(sandbox: &Sandbox, arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(ROWS.get(), 80)).unwrap();
        let command = Command::new(env!("CARGO_BIN_EXE_granula")).args(arguments).current_dir(sandbox.path(""));
        let command = command.env_clear().env("PATH", env!("PATH")).env("HOME", sandbox.path(""));
        let child =
            command.envs([("TERM", "xterm"), ("TZ", "UTC")]).envs(variables.iter().copied()).spawn(pts).unwrap();

        let parser = vt100::Parser::new(ROWS, 80.try_into().unwrap(), 0);
        let (pty, screen) = (Arc::new(pty), Arc::new((Mutex::new(parser), Condvar::new())));
        let (source, shared) = (pty.clone(), screen.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = (&*source).read(&mut buffer) {
                shared.0.lock().unwrap().process(&buffer[..count]);
                shared.1.notify_all();
            }
        });
        Self { child, pty, screen }
    }

    pub fn press(&self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    /// Types a line on a clear screen, and gives what then stands between it and the next prompt.
    pub fn enter(&self, line: &str) -> String {
        self.clear();
        self.press(&format!("{line}\r"));
        let screen = self.wait_until("a second prompt", |screen| screen.trim_end().ends_with("\n:)"));
        Vec::from_iter(screen.trim_end().lines().skip(1)).split_last().unwrap().1.join("\n")
    }

    /// Drops what has been typed, and wipes the screen.
    pub fn clear(&self) {
        self.press("\x05\x15\x0c");
        self.wait_until("a clear screen", |screen| screen.trim() == ":)");
    }

    pub fn wait_for_prompt(&self) -> String {
        self.wait_until("a prompt", |screen| screen.trim_end().ends_with(":)"))
    }

    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contains(text))
    }

    pub fn wait_until(&self, wanted: &str, holds: impl Fn(&str) -> bool) -> String {
        let (parser, changed) = &*self.screen;
        let is_waiting = |parser: &mut vt100::Parser| !holds(&parser.screen().contents());
        let (parser, outcome) = changed.wait_timeout_while(parser.lock().unwrap(), PATIENCE, is_waiting).unwrap();
        let screen = parser.screen().contents();
        drop(parser);
        assert!(!outcome.timed_out(), "waited in vain for {wanted:?}:\n{screen}");
        screen
    }

    /// The first cell of the lowest place where `text` stands.
    pub fn cell_of(&self, text: &str) -> vt100::Cell {
        let parser = self.screen.0.lock().unwrap();
        let rows = Vec::from_iter(parser.screen().rows(0, u16::MAX));
        let row = rows.iter().rposition(|row| row.contains(text)).unwrap();
        let column = rows[row].split(text).next().unwrap().chars().count();
        parser.screen().cell(row as u16, column as u16).unwrap().clone()
    }

    pub fn resize(&self, columns: u16) {
        self.screen.0.lock().unwrap().screen_mut().set_size(ROWS, columns.try_into().unwrap());
        self.pty.resize(Size::new(ROWS.get(), columns)).unwrap();
    }

    pub fn end(mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
