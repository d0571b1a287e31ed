//! The keyboard while a statement runs. Space and Tab each show or hide a panel, and all else is kept for the next prompt.

use std::io;

use nix::sys::termios::{LocalFlags, SetArg, SpecialCharacterIndices, Termios, tcgetattr, tcsetattr};

/// What stands below the progress line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Panel {
    Metrics,
    Graph,
}

pub struct Keys {
    original: Termios,
    typed: Vec<u8>,
    panel: Option<Panel>,
}

impl Keys {
    /// Until it is dropped, keys are not echoed and a read does not wait. Ctrl-C still raises its signal.
    pub fn listen() -> Option<Self> {
        let original = tcgetattr(io::stdin()).ok()?;
        let mut quiet = original.clone();
        quiet.local_flags.remove(LocalFlags::ICANON | LocalFlags::ECHO);
        quiet.control_chars[SpecialCharacterIndices::VMIN as usize] = 0;
        quiet.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
        tcsetattr(io::stdin(), SetArg::TCSANOW, &quiet).ok()?;
        Some(Self { original, typed: Vec::new(), panel: None })
    }

    pub fn wanted_panel(&mut self) -> Option<Panel> {
        let mut buffer = [0; 4096];
        let count = nix::unistd::read(io::stdin(), &mut buffer).unwrap_or(0);
        let mut keys = buffer[..count].iter();
        while let Some(&key) = keys.next() {
            match key {
                b' ' if self.typed.is_empty() => self.toggle(Panel::Metrics),
                b'\t' if self.typed.is_empty() => self.toggle(Panel::Graph),
                // An arrow or the like, whose code ends in a letter or a tilde.
                0x1b => drop(keys.find(|key| key.is_ascii_alphabetic() || **key == b'~')),
                0x7f => drop(self.typed.pop_if(|last| *last != b'\n')),
                b'\n' | b'\t' | b' '.. => self.typed.push(key),
                _ => {}
            }
        }
        self.panel
    }

    fn toggle(&mut self, panel: Panel) {
        self.panel = (self.panel != Some(panel)).then_some(panel);
    }

    pub fn typed_ahead(self) -> String {
        String::from_utf8_lossy(&self.typed).into_owned()
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &self.original);
    }
}
