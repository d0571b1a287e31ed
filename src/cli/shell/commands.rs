//! What the shell takes besides SQL: ClickHouse's commands with a backslash, and DuckDB's with a dot.

use std::path::Path;
use std::process::Command as Process;

use base::readable::harmless;
use base::{Code, Error, Result, bail, error};
use formats::Format;
use syntax::ast::{self, Outfile, OutfileMode};

use super::{Next, Output, Shell, help};
use crate::flags::Role;
use crate::script::Script;
use crate::style::terminal_width;

pub struct Command {
    pub names: &'static [&'static str],
    argument: &'static str,
    help: &'static str,
    run: fn(&mut Shell, &str) -> Result<Next>,
}

const fn command(
    names: &'static [&'static str],
    argument: &'static str,
    help: &'static str,
    run: fn(&mut Shell, &str) -> Result<Next>,
) -> Command {
    Command { names, argument, help, run }
}

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    command(&[r"\l", ".databases"], "", "List the databases", |shell, _| ask(shell, "SHOW DATABASES")),
    command(&[r"\d", ".tables"], "[NAME]", "List the tables, or describe a table or file", describe),
    command(&[".schema"], "[NAME]", "Show how the tables were created", schema),
    command(&[r"\c"], "DATABASE", "Use another database", |shell, name| ask(shell, &format!("USE {name}"))),
    command(&[".open"], "PATH", "Open a file as a table, or a folder of tables", open),
    command(&[r"\h"], "WORD", "Explain a function, setting or other word", explain),
    command(&[r"\plot"], "[FILE.svg]", "Draw the last result", plot),
    command(&[".last"], "", "Show all of the last result", |shell, _| ask(shell, ALL_OF_LAST)),
    command(&[r"\i", ".read"], "FILE", "Run a script", read),
    command(&[r"\e"], "[SQL]", "Edit the last input in $EDITOR", edit),
    command(&[".mode"], "FORMAT", "Show results as table, csv, json, …", mode),
    command(&[".maxrows"], "COUNT", "Show so many rows of a table", max_rows),
    command(&[".once"], "FILE", "Write the next result to a file", once),
    command(&[r"\o", ".output"], "[FILE]", "Write all results to a file, or show them again", output),
    command(&[".timer"], "on|off", "Show a footer below each result", |shell, word| switch(&mut shell.shows_footer, word)),
    command(&[".echo"], "on|off", "Show each statement and its id", |shell, word| switch(&mut shell.shows_statement, word)),
    command(&[r"\!", ".shell"], "COMMAND", "Run a program", |_, line| start(Process::new("sh").args(["-c", line]))),
    command(&[r"\?", ".help"], "", "Show this", |shell, _| list_commands(shell)),
    command(&[r"\q", ".quit", ".exit"], "", "Leave, as Ctrl-D and exit do", |_, _| Ok(Next::Leave)),
];

const ALL_OF_LAST: &str = "SELECT * FROM _ SETTINGS output_format_pretty_max_rows = 1000000000 FORMAT PrettyCompact";
/// SHOW TABLES would leave out the temporary ones.
pub const LIST_TABLES: &str =
    "SELECT name FROM system.tables WHERE database = currentDatabase() OR is_temporary ORDER BY name";
const LIST_ALL_TABLES: &str =
    "SELECT name FROM system.tables WHERE lower(database) NOT IN ('system', 'information_schema')";
const WAYS_TO_LEAVE: &[&str] = &["exit", "quit", "logout", "q", ":q"];

const MORE_HELP: &str = r"
  . or /                     Run the last input again
  SELECT …\G                 Show each column on a line of its own
  FROM 'file.csv' LIMIT 5    Look at a file; SUMMARIZE 'file.csv' profiles it
  FROM _                     Query the last result
  EXPLAIN ANALYZE SELECT …   Run a query, and draw where its time went

Tab completes. Ctrl-R and Ctrl-T search the history. Alt-Enter adds a line.
While a query runs, Ctrl-C stops it, Tab shows its graph and Space its figures.
";

pub fn is_command(input: &str) -> bool {
    matches!(input.trim_start().as_bytes(), [b'\\', ..] | [b'.' | b'/'] | [b'.', b'a'..=b'z', ..])
        || WAYS_TO_LEAVE.contains(&input.trim().trim_end_matches(';').to_lowercase().as_str())
}

/// `None` if the input is SQL.
pub(super) fn run(shell: &mut Shell, input: &str) -> Result<Option<Next>> {
    let input = input.trim_end_matches(';');
    let (name, argument) = input.split_once(char::is_whitespace).unwrap_or((input, ""));
    match COMMANDS.iter().find(|command| command.names.contains(&name)) {
        Some(command) if argument.is_empty() && command.argument.starts_with(char::is_alphabetic) => {
            bail!(BadArguments, "write `{name} {}`", command.argument)
        }
        Some(command) => (command.run)(shell, argument.trim()).map(Some),
        None if WAYS_TO_LEAVE.contains(&input.to_lowercase().as_str()) => Ok(Some(Next::Leave)),
        None if input.eq_ignore_ascii_case("help") => list_commands(shell).map(Some),
        None if is_command(input) => {
            Err(error!(SyntaxError, "unknown command `{name}`").with_hint(r"\? lists the commands"))
        }
        None => Ok(None),
    }
}

fn ask(shell: &mut Shell, sql: &str) -> Result<Next> {
    // What a command shows must neither take the place of the last result nor go to the file for results.
    shell.session.borrow_mut().keeps_last_result = false;
    let files = (shell.output.take(), shell.once.take());
    let outcome = shell.run_quietly(&Script { text: sql.into(), name: None });
    (shell.output, shell.once) = files;
    shell.session.borrow_mut().keeps_last_result = true;
    outcome.map(|()| Next::Prompt)
}

fn say(shell: &mut Shell, text: &str) -> Result<Next> {
    shell.console.print_line(Vec::from_iter(text.split('\n').map(harmless)).join("\n")).map(|()| Next::Prompt)
}

fn list_commands(shell: &mut Shell) -> Result<Next> {
    let line = |command: &Command| {
        format!("  {:27}{}\n", format!("{} {}", command.names.join(" "), command.argument), command.help)
    };
    say(shell, &(String::from_iter(COMMANDS.iter().map(line)) + &MORE_HELP[1..]))
}

fn describe(shell: &mut Shell, name: &str) -> Result<Next> {
    let source = if Path::new(name).is_file() { syntax::quote_string(name) } else { name.into() };
    match name {
        "" => ask(shell, LIST_TABLES),
        _ => ask(shell, &format!("DESCRIBE {source}")),
    }
}

fn schema(shell: &mut Shell, name: &str) -> Result<Next> {
    let all = || {
        shell
            .session
            .borrow()
            .ask("SHOW TABLES")
            .map(|names| Vec::from_iter(names.iter().map(|name| syntax::backquote(name))))
    };
    let names = if name.is_empty() { all()? } else { vec![name.into()] };
    ask(shell, &String::from_iter(names.iter().map(|name| format!("SHOW CREATE TABLE {name};"))))
}

/// As on the command line, a file becomes a table and a folder is where tables are kept.
fn open(shell: &mut Shell, path: &str) -> Result<Next> {
    let path = Path::new(unquoted(path));
    if shell.flags.role == Role::Client {
        bail!(BadArguments, "`granula client` uses the server's tables, and opens none of its own");
    }
    if path.is_file() {
        return shell.open_as_table(path).map(|()| Next::Prompt);
    }
    if !path.is_dir() && Format::by_path(path).is_some() {
        bail!(FileDoesntExist, "there is no file `{}`", path.display());
    }
    let passing = match shell.flags.folder() {
        Some(_) => format!("{LIST_ALL_TABLES} AND (is_temporary OR engine = 'Memory')"),
        None => format!("{LIST_ALL_TABLES} UNION ALL SELECT name FROM system.functions WHERE origin != 'System'"),
    };
    let passing = shell.session.borrow().ask(&passing)?;
    if let Some(name) = passing.iter().find(|name| shell.opened.iter().all(|(opened, _)| opened != *name)) {
        let error = error!(BadArguments, "`{name}` would be lost, since it lasts only as long as this shell");
        return Err(error.with_hint("drop it first, or open the folder in another shell"));
    }
    Ok(Next::Open(path.into()))
}

fn explain(shell: &mut Shell, topic: &str) -> Result<Next> {
    let text = help::explain(topic, &shell.session.borrow().settings, terminal_width())?;
    say(shell, &text)
}

fn plot(shell: &mut Shell, path: &str) -> Result<Next> {
    let file = syntax::quote_string(unquoted(path));
    match path {
        "" => ask(shell, "SELECT * FROM _ FORMAT Chart"),
        _ if Format::by_path(unquoted(path)).is_some_and(|format| format.name() == "SVG") => {
            ask(shell, &format!("SELECT * FROM _ INTO OUTFILE {file} TRUNCATE"))
        }
        _ => bail!(BadArguments, "a chart is saved as SVG, so the name {file} must end in `.svg`"),
    }
}

fn unquoted(path: &str) -> &str {
    path.strip_prefix('\'').and_then(|path| path.strip_suffix('\'')).unwrap_or(path)
}

fn read(shell: &mut Shell, path: &str) -> Result<Next> {
    shell.run_script(&Script::from_file(Path::new(unquoted(path)))?).map(|()| Next::Prompt)
}

fn edit(shell: &mut Shell, sql: &str) -> Result<Next> {
    let failed = |cause| Error::io(Code::CannotOpenFile, "cannot hand the input to an editor", cause);
    let file = tempfile::Builder::new().prefix("granula-").suffix(".sql").tempfile().map_err(failed)?;
    std::fs::write(&file, if sql.is_empty() { &shell.last_input } else { sql }).map_err(failed)?;
    // The variable may hold flags too, so it is for `sh` to split.
    start(Process::new("sh").args(["-c", r#"${VISUAL:-${EDITOR:-vi}} "$0""#]).arg(file.path()))?;
    Ok(Next::Offer(std::fs::read_to_string(&file).map_err(failed)?.trim_end().replace('\n', "\r")))
}

fn start(program: &mut Process) -> Result<Next> {
    program.status().map(|_| Next::Prompt).map_err(|cause| Error::io(Code::CannotOpenFile, "cannot start `sh`", cause))
}

fn mode(shell: &mut Shell, name: &str) -> Result<Next> {
    shell.console.chosen_format = match name {
        "table" | "box" | "duckbox" => None,
        "csv" => Some(Format::by_name("CSVWithNames")?),
        "tabs" => Some(Format::by_name("TSVWithNames")?),
        "json" => Some(Format::by_name("JSONEachRow")?),
        "line" => Some(Format::by_name("Vertical")?),
        _ => Some(Format::by_name(name)?),
    };
    Ok(Next::Prompt)
}

fn max_rows(shell: &mut Shell, count: &str) -> Result<Next> {
    let rows = count.parse().ok().filter(|&rows| rows > 0);
    shell.console.max_rows =
        Some(rows.ok_or_else(|| error!(BadArguments, "expected a number of rows, not `{count}`"))?);
    Ok(Next::Prompt)
}

fn once(shell: &mut Shell, path: &str) -> Result<Next> {
    shell.once = Some(file_for_results(shell, path)?);
    Ok(Next::Prompt)
}

fn output(shell: &mut Shell, path: &str) -> Result<Next> {
    let is_file = !matches!(path, "" | "stdout");
    shell.output = is_file.then(|| file_for_results(shell, path)).transpose()?;
    Ok(Next::Prompt)
}

fn file_for_results(shell: &Shell, path: &str) -> Result<Output> {
    let path = unquoted(path);
    let existing = base::access::locate(Path::new(path))?.canonicalize().ok();
    if let Some((table, _)) = shell.opened.iter().find(|(_, opened)| Some(opened) == existing.as_ref()) {
        bail!(BadArguments, "`{path}` is open as the table `{table}`, whose rows would be lost");
    }
    Ok(Output { path: path.into(), mode: OutfileMode::Truncate })
}

/// The text of a query that writes its result to a file. The file's name tells the format, and `shown_as` may pick a
/// variant of that, such as CSV with names.
pub(super) fn into_file(command: ast::Command, output: &Output, shown_as: Option<&Format>) -> String {
    let is_variant =
        |shown: &&Format| Format::by_path(&output.path).is_some_and(|own| shown.name().starts_with(own.name()));
    let format = command.format.or_else(|| shown_as.filter(is_variant).map(|shown| ast::Name::new(shown.name())));
    let path = ast::Name::new(&output.path);
    let mode = output.mode;
    let outfile = Some(Outfile { path, and_stdout: false, mode, compression: None, level: None });
    ast::Command { outfile, format, ..command }.to_string()
}

fn switch(value: &mut bool, word: &str) -> Result<Next> {
    *value = match word {
        "on" => true,
        "off" => false,
        _ => bail!(BadArguments, "expected `on` or `off`, not `{word}`"),
    };
    Ok(Next::Prompt)
}
