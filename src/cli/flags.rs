//! The flags. Any that is not declared here is a setting or a query parameter.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use base::{Code, Result, Settings, bail, error};
use clap::{CommandFactory, Parser, ValueEnum};
use formats::Format;

use crate::network::{ClientFlags, ServerFlags};

/// Runs ClickHouse SQL over files and MergeTree tables, or opens a shell.
#[derive(Parser)]
#[command(name = "granula", version, after_help = MORE_HELP, disable_help_flag = true)]
pub struct Flags {
    /// A query, a file of queries, a folder of tables, or files of data to open in the shell
    #[arg(value_name = "SQL|FILE|DIR")]
    arguments: Vec<OsString>,
    /// Statements to run; may be repeated
    #[arg(short, long, value_name = "SQL", allow_hyphen_values = true)]
    pub query: Vec<OsString>,
    /// Files of statements to run
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub queries_file: Vec<PathBuf>,
    /// Keep tables in this folder
    #[arg(long, value_name = "DIR")]
    pub path: Option<PathBuf>,
    /// The current database
    #[arg(short, long, value_name = "NAME", hide_short_help = true)]
    pub database: Option<String>,
    /// Read this file as `table`, not standard input
    #[arg(short = 'F', long, allow_hyphen_values = true)]
    pub file: Option<String>,
    /// The columns of `table`: 'id UInt32, name String'
    #[arg(short = 'S', long, value_name = "COLUMNS")]
    pub structure: Option<String>,
    /// The name of the input table
    #[arg(short = 'N', long, value_name = "NAME", default_value = "table", hide_short_help = true)]
    pub table: String,
    /// Write out all of `table`, to convert it
    #[arg(long, conflicts_with_all = ["query", "queries_file", "arguments"])]
    pub copy: bool,
    /// The format of input
    #[arg(long, value_name = "FORMAT")]
    pub input_format: Option<String>,
    /// The format of input and output
    #[arg(short, long)]
    pub format: Option<String>,
    /// The format of output
    #[arg(long, value_name = "FORMAT")]
    pub output_format: Option<String>,
    /// Print each column on a line of its own
    #[arg(short = 'E', long)]
    pub vertical: bool,
    /// Print each statement's seconds on stderr
    #[arg(short, long)]
    pub time: bool,
    /// After each statement, print the peak memory of the process on stderr
    #[arg(long, value_name = "STYLE", num_args = 0..=1, require_equals = true, default_missing_value = "default")]
    #[arg(hide_short_help = true)]
    pub memory_usage: Option<MemoryStyle>,
    /// Show how far each statement has come
    #[arg(long, value_name = "WHERE", num_args = 0..=1, require_equals = true, default_missing_value = "tty")]
    #[arg(value_parser = ["tty", "err", "on", "1", "off", "0"], hide_possible_values = true)]
    progress: Option<String>,
    /// Print each statement before its result
    #[arg(long, hide_short_help = true)]
    pub echo: bool,
    /// Go on after a statement fails
    #[arg(long)]
    pub ignore_error: bool,
    /// Open the shell after the statements have run
    #[arg(long, hide_short_help = true)]
    pub interactive: bool,
    /// Short for --output-format CSVWithNames
    #[arg(long, hide_short_help = true)]
    csv: bool,
    /// Short for --output-format JSONEachRow
    #[arg(long, hide_short_help = true)]
    json: bool,
    /// Short for --output-format Markdown
    #[arg(long, hide_short_help = true)]
    markdown: bool,
    /// Print this; `man granula` has further flags
    #[arg(short, long, action = clap::ArgAction::HelpShort)]
    help: Option<bool>,
    #[command(flatten)]
    pub shell: ShellFlags,
    /// Accepted for clickhouse-local's scripts; has no effect
    #[arg(short = 'n', long, hide = true)]
    multiquery: bool,
    /// Accepted for clickhouse-local's scripts; has no effect
    #[arg(long, hide = true)]
    stacktrace: bool,
    /// Accepted for clickhouse-local's scripts; has no effect
    #[arg(long, hide = true)]
    no_system_tables: bool,
    #[command(flatten)]
    pub server: ServerFlags,
    #[command(flatten)]
    pub client: ClientFlags,
    #[arg(skip)]
    pub role: Role,
    /// The names and values of the flags that are not declared.
    #[arg(skip)]
    others: Vec<(String, String)>,
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Shell")]
pub struct ShellFlags {
    /// Show results in this program, as in 'less -RS'
    #[arg(long, value_name = "COMMAND")]
    pub pager: Option<String>,
    /// Send input only once it ends in `;`
    #[arg(short, long)]
    pub multiline: bool,
    /// The SQL that the shell runs first [default: ~/.config/granula/startup.sql]
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub startup_file: Option<PathBuf>,
    /// Where inputs are remembered [default: ~/.local/state/granula/history]
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub history_file: Option<PathBuf>,
    /// The prompt, in which {database} stands for the current one
    #[arg(long, value_name = "TEXT", default_value = ":)", hide_short_help = true)]
    pub prompt: String,
    /// Whether input is coloured
    #[arg(long, value_name = "0|1", default_value = "1", hide_short_help = true, hide_possible_values = true)]
    #[arg(action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new())]
    pub highlight: bool,
    /// Complete nothing on Tab
    #[arg(short = 'A', long, hide_short_help = true)]
    pub disable_suggestion: bool,
}

/// What the first argument makes of the program.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Local,
    Server,
    Client,
}

/// When the progress line is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProgressMode {
    Never,
    /// If stderr is a terminal.
    OnTerminal,
    Always,
    /// On a terminal whose keys are ours to read.
    InShell,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum MemoryStyle {
    None,
    /// In bytes
    Default,
    Readable,
}

const MORE_HELP: &str = "\
Any setting is also a flag, as in --max_threads=4.
--param_NAME=VALUE gives the value of {NAME:Type} in a query.

Examples:
  granula -q \"SELECT city, count() FROM 'orders.csv' GROUP BY city\"
  tail -f log.jsonl | granula -q 'FROM table WHERE status >= 500'
  granula --copy < orders.csv > orders.parquet
  granula orders.csv customers.parquet
  granula --path my-tables
  granula server --path my-tables
  granula client --host db.example --secure";

impl Flags {
    /// Exits after `--help` and `--version`.
    pub fn from_arguments(arguments: impl Iterator<Item = OsString>) -> Result<Self> {
        let mut arguments = Vec::from_iter(arguments);
        let role = match arguments.get(1).and_then(|word| word.to_str()) {
            Some("server") => Role::Server,
            Some("client") => Role::Client,
            _ => Role::Local,
        };
        if role != Role::Local {
            arguments.remove(1);
        }
        if role == Role::Client {
            // As in clickhouse-client.
            arguments.iter_mut().filter(|argument| *argument == "-h").for_each(|argument| *argument = "--host".into());
        }
        let (declared, others) = separate(arguments.into_iter())?;
        match Self::try_parse_from(declared) {
            Ok(flags) => Self { others, role, ..flags }.fitting_role(),
            Err(help) if !help.use_stderr() => help.exit(),
            Err(mistake) => {
                let text = mistake.to_string();
                let line = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
                Err(error!(BadArguments, "{line}").with_hint("see `granula --help`"))
            }
        }
    }

    fn fitting_role(self) -> Result<Self> {
        let has_statements = !self.query.is_empty()
            || !self.queries_file.is_empty()
            || self.positional().is_some() && self.folder().is_none();
        if let Some(second) = self.arguments.iter().filter(|argument| !is_data_file(argument)).nth(1) {
            let error = error!(BadArguments, "unexpected argument `{}`", second.display());
            return Err(error.with_hint("only files of data may be several; put a query in quotes"));
        }
        let has_shell =
            self.role == Role::Local && (self.interactive || !has_statements && std::io::stdin().is_terminal());
        if let Some(file) = self.data_files().next().filter(|_| !has_shell) {
            let error = error!(BadArguments, "`{}` holds data, which only the shell opens as a table", file.display());
            return Err(error.with_hint("name it in the query, as in FROM 'a.csv'; for a script, use --queries-file"));
        }
        match self.role {
            Role::Local | Role::Server if self.client != ClientFlags::default() => {
                bail!(BadArguments, "--host, --port, --user, --password and --secure are flags of `granula client`")
            }
            Role::Client if self.folder().is_some() => {
                bail!(BadArguments, "`granula client` uses the server's tables, and takes no --path")
            }
            Role::Server if has_statements || self.database.is_some() => {
                bail!(BadArguments, "`granula server` takes its statements and databases from its clients")
            }
            _ => Ok(self),
        }
    }

    /// The settings as they were given, for a server to judge.
    pub fn named_settings(&self) -> Vec<(String, String)> {
        let given = self.others.iter().filter(|(name, _)| !name.starts_with("param_"));
        given.map(|(name, value)| (name.replace('-', "_"), value.clone())).collect()
    }

    /// Those of this process. A client leaves them to its server.
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        for (name, value) in
            self.others.iter().filter(|(name, _)| !name.starts_with("param_") && self.role != Role::Client)
        {
            settings.set(&name.replace('-', "_"), value).map_err(|error| match error.code() {
                Code::UnknownSetting => unknown_flag(name, error.hint()),
                _ => error,
            })?;
        }
        Ok(settings)
    }

    pub fn progress_mode(&self, default: ProgressMode) -> ProgressMode {
        match (self.progress.as_deref(), default) {
            (Some("off" | "0"), _) => ProgressMode::Never,
            (Some("err"), ProgressMode::Never) => ProgressMode::Always,
            (Some(_), ProgressMode::Never) => ProgressMode::OnTerminal,
            _ => default,
        }
    }

    pub fn output_format(&self) -> Option<&str> {
        let short = [(self.csv, "CSVWithNames"), (self.json, "JSONEachRow"), (self.markdown, "Markdown")];
        let short = short.into_iter().find(|flag| flag.0).map(|flag| flag.1);
        self.output_format.as_deref().or(short).or(self.format.as_deref()).or(self.vertical.then_some("Vertical"))
    }

    /// The argument that is a query, a script or a folder.
    pub fn positional(&self) -> Option<&OsString> {
        self.arguments.iter().find(|argument| !is_data_file(argument))
    }

    pub fn data_files(&self) -> impl Iterator<Item = &Path> {
        self.arguments.iter().filter(|argument| is_data_file(argument)).map(Path::new)
    }

    /// Where tables are kept.
    pub fn folder(&self) -> Option<PathBuf> {
        self.path.clone().or_else(|| self.positional().map(PathBuf::from).filter(|path| path.is_dir()))
    }

    /// The flags for a shell on `folder`, without the scripts, files and database that these name.
    pub fn for_shell_on(self, folder: PathBuf) -> Self {
        Self {
            path: Some(folder),
            interactive: true,
            arguments: Vec::new(),
            query: Vec::new(),
            queries_file: Vec::new(),
            database: None,
            copy: false,
            ..self
        }
    }

    /// Whether a flag says that there is an input table.
    pub fn announces_input(&self) -> bool {
        self.file.is_some() || self.structure.is_some() || self.input_format.is_some() || self.copy
    }

    pub fn parameters(&self) -> impl Iterator<Item = (String, String)> {
        self.others.iter().filter_map(|(name, value)| Some((name.strip_prefix("param_")?.to_owned(), value.clone())))
    }
}

/// A `.sql` file is a script, although it may also be read as a dump.
fn is_data_file(argument: &OsString) -> bool {
    Path::new(argument).is_file()
        && Format::by_path(argument).is_some_and(|format| format.can_be_read() && format.name() != "MySQLDump")
}

fn unknown_flag(name: &str, near_setting: Option<&str>) -> base::Error {
    let error = error!(BadArguments, "unknown flag `--{name}`");
    match near_setting {
        Some(hint) => error.with_hint(hint),
        None => error.suggest(name, Flags::command().get_arguments().filter_map(|flag| flag.get_long())),
    }
}

/// The arguments for clap, and the names and values of the other flags.
type Separated = (Vec<OsString>, Vec<(String, String)>);

/// Takes out the long flags that clap would not know, with their values.
fn separate(arguments: impl Iterator<Item = OsString>) -> Result<Separated> {
    let mut command = Flags::command();
    command.build();
    let mut arguments = arguments.peekable();
    let mut declared = Vec::new();
    let mut others = Vec::new();
    while let Some(argument) = arguments.next() {
        // DuckDB's users write these with one dash.
        let is_long = ["-csv", "-json", "-markdown", "-readonly"].iter().any(|flag| argument == *flag);
        let argument = if is_long { format!("-{}", argument.display()).into() } else { argument };
        let text = argument.to_string_lossy().into_owned();
        let (flag, value) = text.split_once('=').map_or((&*text, None), |(flag, value)| (flag, Some(value)));
        let is_named = |known: &&clap::Arg| match flag.strip_prefix("--") {
            Some(long) => known.get_long().is_some_and(|known| known.replace('_', "-") == long.replace('_', "-")),
            None => known.get_short().is_some_and(|short| flag.starts_with('-') && flag[1..] == *short.to_string()),
        };
        match (command.get_arguments().find(is_named), flag.strip_prefix("--")) {
            (Some(known), long) => {
                let is_respelled = long.is_some() && long != known.get_long();
                let respelled = || format!("--{}{}", known.get_long().unwrap_or_default(), &text[flag.len()..]);
                declared.push(if is_respelled { respelled().into() } else { argument });
                let needs_value = known.get_num_args().is_some_and(|count| count.min_values() > 0);
                declared.extend(arguments.next_if(|_| needs_value && value.is_none()));
            }
            (None, Some(name)) if !name.is_empty() && !name.contains(char::is_whitespace) => {
                let is_value = |next: &OsString| match next.as_encoded_bytes() {
                    [b'-', second, ..] => second.is_ascii_digit() || name.starts_with("param_"),
                    _ => name != "readonly" || next.to_string_lossy().parse::<u8>().is_ok(),
                };
                let next = || arguments.next_if(is_value).map(|next| next.to_string_lossy().into_owned());
                let value = match value.map(String::from).or_else(next) {
                    Some(value) => value,
                    None if name.starts_with("param_") => bail!(BadArguments, "the flag `--{name}` needs a value"),
                    None => "1".into(),
                };
                others.push((name.to_owned(), value));
            }
            (None, _) => declared.push(argument),
        }
    }
    Ok((declared, others))
}
