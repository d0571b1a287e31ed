//! However the turns of several writers interleave, the tables end as if their statements had run one at a time, in
//! the order of their commits.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use mergetree::FileSystem;
use parking_lot::{Condvar, Mutex};

use super::{DISK, contents, run};

const WRITERS: usize = 3;
const STATEMENTS_OF_EACH: usize = 3;

const TABLES: &str = "
    CREATE TABLE a (k UInt8, v UInt32) PARTITION BY k % 2 ORDER BY k;
    CREATE TABLE b AS a;
    CREATE TABLE log AS a;
    INSERT INTO a VALUES (1, 10), (2, 20), (3, 30);
    INSERT INTO b VALUES (1, 1), (4, 4);";

/// `$x` and `$y` are the two tables, and `$n` a small number.
const STATEMENTS: &[&str] = &[
    "INSERT INTO $x VALUES ($n, $n)",
    "INSERT INTO $x VALUES ($n, 100), ($n + 1, 200)",
    "INSERT INTO $x SELECT max(k) + 1, count() FROM $x",
    "INSERT INTO $x SELECT $n, sum(v) FROM $y",
    "DELETE FROM $x WHERE k NOT IN (SELECT k FROM $y)",
    "DELETE FROM $x WHERE v = (SELECT max(v) FROM $x)",
    "UPDATE $x SET v = v + (SELECT count() FROM $y) WHERE 1",
    "UPDATE $x SET v = v * 2 WHERE k > $n",
    "ALTER TABLE $x DROP PARTITION 1",
    "ALTER TABLE $x DETACH PARTITION 0",
    "ALTER TABLE $x ATTACH PARTITION 0",
    "ALTER TABLE $x REPLACE PARTITION 1 FROM $y",
    "ALTER TABLE $x MOVE PARTITION 0 TO TABLE $y",
    "ALTER TABLE $x MODIFY COLUMN v UInt64",
    "OPTIMIZE TABLE $x FINAL",
    "TRUNCATE TABLE $x",
    "EXCHANGE TABLES $x AND $y",
    "CREATE OR REPLACE TABLE $x PARTITION BY k % 2 ORDER BY k AS SELECT * FROM $y",
    "CREATE MATERIALIZED VIEW copy_$x ORDER BY k POPULATE AS SELECT k, v FROM $x",
    "CREATE MATERIALIZED VIEW log_$x TO log AS SELECT k, (SELECT count() FROM $y) AS v FROM $x",
    "DROP VIEW log_$x",
    "DROP TABLE IF EMPTY $x",
];

fn random_statement(random: &mut Rng) -> String {
    let [x, y] = if random.bool() { ["a", "b"] } else { ["b", "a"] };
    let template = STATEMENTS[random.usize(..STATEMENTS.len())];
    template.replace("$x", x).replace("$y", y).replace("$n", &random.u8(1..6).to_string())
}

/// Lets one writer run at a time, and picks the next by chance whenever one asks for the directory's lock.
struct Schedule {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    random: Rng,
    unfinished: Vec<usize>,
    running: usize,
    /// The statement of each commit.
    committed: Vec<String>,
}

impl Schedule {
    fn wait_for_turn(&self, writer: usize) {
        self.changed.wait_while(&mut self.state.lock(), |state| state.running != writer);
    }

    fn pass_on(&self, finished: Option<usize>) {
        let state = &mut *self.state.lock();
        state.unfinished.retain(|&writer| Some(writer) != finished);
        state.running = state.random.choice(state.unfinished.iter().copied()).unwrap_or_default();
        self.changed.notify_all();
    }
}

struct ScheduledDisk {
    schedule: Arc<Schedule>,
    writer: usize,
    statement: String,
}

impl FileSystem for ScheduledDisk {
    fn lock(&self, path: &Path) -> io::Result<File> {
        let folder = File::open(path)?;
        loop {
            self.schedule.pass_on(None);
            self.schedule.wait_for_turn(self.writer);
            if folder.try_lock().is_ok() {
                return Ok(folder);
            }
        }
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        if to.ends_with("manifest") {
            self.schedule.state.lock().committed.push(self.statement.clone());
        }
        DISK.rename(from, to)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        DISK.create_folder(path)
    }

    fn write(&self, path: &Path, offset: u64, bytes: &[u8]) -> io::Result<()> {
        DISK.write(path, offset, bytes)
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        DISK.sync(path)
    }

    fn link(&self, from: &Path, to: &Path) -> io::Result<()> {
        DISK.link(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        DISK.remove(path)
    }
}

/// Gives the statements that committed, in that order.
fn run_interleaved(path: &Path, mut random: Rng) -> Vec<String> {
    let scripts = [(); WRITERS].map(|()| [(); STATEMENTS_OF_EACH].map(|()| random_statement(&mut random)));
    let state = State { random, unfinished: (0..WRITERS).collect(), running: 0, committed: Vec::new() };
    let schedule = &Arc::new(Schedule { state: Mutex::new(state), changed: Condvar::new() });
    let errors = &Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for (writer, script) in scripts.into_iter().enumerate() {
            scope.spawn(move || {
                schedule.wait_for_turn(writer);
                for statement in script {
                    let disk = ScheduledDisk { schedule: schedule.clone(), writer, statement: statement.clone() };
                    let outcome = run(disk, path, &statement);
                    errors.lock().extend(outcome.err());
                }
                schedule.pass_on(Some(writer));
            });
        }
    });
    // A statement may fail for want of a table, but never for having lost a race.
    assert!(errors.lock().iter().all(|error| error.code() != base::Code::SerializationError), "{:?}", errors.lock());
    std::mem::take(&mut schedule.state.lock().committed)
}

#[test]
fn interleaved_writers_agree_with_a_serial_run() {
    let mut commits = 0;
    for seed in 0..60 {
        let [interleaved, serial] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        [&interleaved, &serial].iter().for_each(|folder| _ = run(DISK, folder.path(), TABLES).unwrap());
        let committed = run_interleaved(interleaved.path(), Rng::with_seed(seed));
        // A merge changes no row of these tables, and OPTIMIZE may commit several.
        for statement in committed.iter().filter(|statement| !statement.starts_with("OPTIMIZE")) {
            let outcome = run(DISK, serial.path(), statement);
            outcome.unwrap_or_else(|error| panic!("seed {seed}: {error} in {statement} of {committed:#?}"));
        }
        assert_eq!(contents(interleaved.path()), contents(serial.path()), "seed {seed}: {committed:#?}");
        commits += committed.len();
    }
    assert!(commits > 300, "only {commits} commits");
}
