//! Running statements in batch.

use std::io::{self, Read, Write};
use std::path::Path;

use base::{Code, Error, Result, bail};
use interpreter::Session;
use nix::sys::resource::{UsageWho, getrusage};
use pipeline::Progress;

use crate::console::Console;
use crate::flags::{Flags, MemoryStyle, ProgressMode};
use crate::progress::footer;
use crate::report::{self, Source};
use crate::style::dimmed;

pub struct Script {
    pub text: Vec<u8>,
    /// The file that it came from.
    pub name: Option<String>,
}

impl Script {
    /// The scripts of the command line, in the order in which they run.
    pub fn named_by(flags: &Flags) -> Result<Vec<Self>> {
        let inline = |text: &std::ffi::OsString| Self { text: text.as_encoded_bytes().to_vec(), name: None };
        let mut scripts = flags.queries_file.iter().map(|path| Self::from_file(path)).collect::<Result<Vec<_>>>()?;
        match flags.positional() {
            Some(path) if Path::new(path).is_file() => scripts.push(Self::from_file(Path::new(path))?),
            Some(path) if Path::new(path).is_dir() => {}
            Some(text) if text.as_encoded_bytes().iter().any(u8::is_ascii_whitespace) => scripts.push(inline(text)),
            Some(word) => bail!(BadArguments, "`{}` is neither a query nor a file of queries", word.display()),
            None => {}
        }
        scripts.extend(flags.query.iter().map(inline));
        let copy = format!("SELECT * FROM {}", syntax::backquote(&flags.table));
        scripts.extend(flags.copy.then(|| inline(&copy.into())));
        Ok(scripts)
    }

    /// How often the script may read a table. A wrong count that is too high costs only a temporary file.
    pub fn reads_of(&self, table: &str) -> usize {
        const MAX_NAMES: usize = 16;
        let text = String::from_utf8_lossy(&self.text);
        let words = Vec::from_iter(
            text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty()),
        );
        let is = |word: &str, keywords: &[&str]| keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword));
        let mentions = words
            .windows(2)
            .filter(|pair| pair[1] == table && !is(pair[0], &["CREATE", "DROP", "INTO", "OPTIMIZE"]))
            .count();
        let count = |keyword: &str| words.iter().filter(|word| is(word, &[keyword])).count();
        // A view or a named query reads again each time that it is named.
        let definitions = words.windows(3).filter(|three| is(three[1], &["AS"]) && is(three[2], &["SELECT", "WITH"]));
        let is_reused =
            definitions.enumerate().any(|(index, three)| index > MAX_NAMES || count(three[0]) > 2) || count("VIEW") > 0;
        // A SELECT without FROM does not name the table.
        mentions + usize::from(is_reused) + count("SELECT").saturating_sub(count("FROM"))
    }

    pub fn from_file(path: &Path) -> Result<Self> {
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

    /// The text without the byte order mark that some editors put first.
    pub fn sql(&self) -> &[u8] {
        self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text)
    }

    /// Reports each error, and gives the one that ends the run.
    pub fn run(&self, session: &mut Session, console: &mut Console, flags: &Flags) -> Result<()> {
        let text = self.sql();
        for statement in syntax::split(text) {
            if flags.echo {
                console.print_line(statement.bytes)?;
            }
            let progress = Progress::new();
            let outcome = console.run(session, &statement, &progress, flags.progress_mode(ProgressMode::Never));
            match outcome {
                Ok(report) => {
                    if console.has_drawn {
                        console.print_line(dimmed(&footer(report.rows, &progress)))?;
                    }
                    print_costs(flags, &progress);
                }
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

fn print_costs(flags: &Flags, progress: &Progress) {
    let seconds = flags.time.then(|| format!("{:.3}", progress.elapsed().as_secs_f64()));
    let memory = match flags.memory_usage {
        Some(MemoryStyle::Default) => Some(peak_memory().to_string()),
        Some(MemoryStyle::Readable) => Some(indicatif::BinaryBytes(peak_memory()).to_string()),
        Some(MemoryStyle::None) | None => None,
    };
    seconds.into_iter().chain(memory).for_each(|line| drop(writeln!(io::stderr(), "{line}")));
}

fn peak_memory() -> u64 {
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    getrusage(UsageWho::RUSAGE_SELF).map_or(0, |usage| unit * usage.max_rss() as u64)
}
