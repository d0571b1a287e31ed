//! Running statements in batch.

use std::io::{self, Read, Write};
use std::path::Path;

use base::{Code, Error, Result, bail};
use interpreter::Session;
use pipeline::Progress;

use crate::console::Console;
use crate::flags::Flags;
use crate::report::{self, Source};

pub struct Script {
    text: Vec<u8>,
    /// The file that it came from.
    name: Option<String>,
}

impl Script {
    /// The scripts of the command line, in the order in which they run.
    pub fn named_by(flags: &Flags) -> Result<Vec<Self>> {
        let inline = |text: &std::ffi::OsString| Self { text: text.as_encoded_bytes().to_vec(), name: None };
        let mut scripts = flags.queries_file.iter().map(|path| Self::from_file(path)).collect::<Result<Vec<_>>>()?;
        match &flags.positional {
            Some(path) if Path::new(path).is_file() => scripts.push(Self::from_file(Path::new(path))?),
            Some(text) if text.as_encoded_bytes().iter().any(u8::is_ascii_whitespace) => scripts.push(inline(text)),
            Some(word) => bail!(BadArguments, "`{}` is neither a query nor a file of queries", word.display()),
            None => {}
        }
        scripts.extend(flags.query.iter().map(inline));
        Ok(scripts)
    }

    fn from_file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let text = std::fs::read(path);
        let text = text.map_err(|cause| Error::io(Code::CannotOpenFile, format!("cannot read `{name}`"), cause))?;
        Ok(Self { text, name: Some(name) })
    }

    pub fn from_stdin() -> Result<Self> {
        let failed = |cause| Error::io(Code::CannotReadFromFileDescriptor, "cannot read standard input", cause);
        let mut text = Vec::new();
        io::stdin().read_to_end(&mut text).map_err(failed)?;
        Ok(Self { text, name: None })
    }

    /// Reports each error, and gives the one that ends the run.
    pub fn run(&self, session: &mut Session, console: &mut Console, flags: &Flags) -> Result<()> {
        let text = self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text);
        for statement in syntax::split(text) {
            if flags.echo {
                console.print_line(statement.bytes)?;
            }
            let progress = Progress::new();
            match session.execute(&statement, &progress, console) {
                Ok(_) if flags.time => drop(writeln!(io::stderr(), "{:.3}", progress.elapsed().as_secs_f64())),
                Ok(_) => {}
                Err(error) if error.is_broken_pipe() => return Err(error),
                Err(error) => {
                    report::print(&error, Some(Source { name: self.name.as_deref(), text, offset: statement.offset }));
                    if !flags.ignore_error || error.code() == Code::QueryWasCancelled {
                        return Err(error);
                    }
                }
            }
        }
        Ok(())
    }
}
