//! Running the program in a folder of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// An empty working folder, but for a link to `fixtures`.
pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Run {
    pub stdout: String,
    pub stderr: String,
    pub status: Option<i32>,
}

impl Run {
    pub fn of(mut command: Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A query need not read its input.
            scope.spawn(move || drop(stdin.write_all(input)));
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { stdout, stderr, status: output.status.code() }
    }
}

pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        std::os::unix::fs::symlink(project_path("fixtures"), sandbox.path("fixtures")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap()).into_owned()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_granula"));
        command.args(arguments).current_dir(self.0.path()).env("TZ", "UTC");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.run_with_input(arguments, b"")
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &[u8]) -> Run {
        Run::of(self.command(arguments), input)
    }

    /// What a query prints. It must succeed.
    pub fn query(&self, sql: &str) -> String {
        let run = self.run(&["-q", sql]);
        assert_eq!(run.status, Some(0), "{sql}\n{}", run.stderr);
        run.stdout
    }

    /// Runs the statements in one process, and gives what each of them printed on stdout and stderr.
    pub fn each(&self, flags: &[&str], statements: &[impl AsRef<str>]) -> Vec<String> {
        const MARK: &str = "=-=-=-=";
        let marked = |statement: &str| format!("{statement}\n;\nSELECT '{MARK}' FORMAT TSV;\n");
        self.write("script.sql", statements.iter().map(|statement| marked(statement.as_ref())).collect::<String>());
        let output = std::fs::File::create(self.path("script.out")).unwrap();
        let mut command = self.command(&["--ignore-error", "--queries-file", "script.sql"]);
        let status = command.args(flags).stdout(output.try_clone().unwrap()).stderr(output).status().unwrap();
        let output = self.read("script.out");
        let answers = Vec::from_iter(output.split_terminator(&format!("{MARK}\n")).map(String::from));
        assert!(status.success() && answers.len() == statements.len(), "{status}: {:?}", answers.last());
        answers
    }
}
