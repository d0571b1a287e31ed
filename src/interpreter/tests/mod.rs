//! Tests that must get between a statement and its disk. Those that need not are in the project's `tests`.

mod durability;
mod fragile_disk;

use std::io::Write;
use std::path::Path;

use base::{FormatSettings, Result, Settings};
use column::Header;
use formats::{Format, Writer};
use mergetree::{Directory, FileSystem};
use pipeline::Progress;

use crate::catalog::Catalog;
use crate::{Client, Session};

struct Printed(Vec<u8>);

impl Client for Printed {
    fn output(&mut self) -> &mut dyn Write {
        &mut self.0
    }

    fn writer(
        &mut self,
        _: Option<&'static Format>,
        header: &Header,
        settings: &FormatSettings,
    ) -> Result<Box<dyn Writer>> {
        self.file_format().writer(header, settings)
    }

    fn file_format(&self) -> &'static Format {
        Format::by_name("TSV").unwrap()
    }

    fn drawing_width(&self) -> Option<usize> {
        None
    }

    fn notify(&mut self, _: &str) {}
}

/// What a script prints in a session of its own, which ends only when its merges have.
fn run(disk: impl FileSystem + 'static, path: &Path, script: &str) -> Result<String> {
    let (mut session, mut printed) = (Session::new(Settings::default(), None), Printed(Vec::new()));
    session.catalog = Catalog::new(Directory::on(Box::new(disk), path.to_owned()));
    for statement in syntax::split(script.as_bytes()) {
        session.execute(&statement, &Progress::default(), &mut printed)?;
    }
    Ok(String::from_utf8(printed.0).unwrap())
}
