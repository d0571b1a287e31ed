//! The line that shows how far a statement has come, and the footer that takes its place at the end.

mod keys;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use base::Cancellation;
use base::readable::{bytes, digits, quantity, shortened};
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use keys::{Keys, Panel};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use pipeline::{ChangedRows, Progress, ReadProgress};
use unicode_width::UnicodeWidthStr;

use crate::flags::ProgressMode;
use crate::style::{dimmed, terminal_width};
use crate::table::counted;

/// A statement that ends sooner shows nothing.
const INTERVAL: Duration = Duration::from_millis(100);

/// One that takes longer is worth telling of the keys.
const TIME_BEFORE_HINT: Duration = Duration::from_secs(1);

/// Drawn on stderr until it is stopped.
pub struct ProgressLine {
    stop: Sender<()>,
    painter: JoinHandle<String>,
}

impl ProgressLine {
    pub fn start(progress: &Progress, cancellation: &Cancellation, progress_mode: ProgressMode) -> Option<Self> {
        if progress_mode == ProgressMode::Never || progress_mode != ProgressMode::Always && !io::stderr().is_terminal()
        {
            return None;
        }
        let progress = progress.clone();
        let cancellation = cancellation.clone();
        let (stop, stopped) = mpsc::channel();
        let painter = thread::spawn(move || {
            let target = ProgressDrawTarget::term_like(Box::new(::console::Term::buffered_stderr()));
            let style =
                ProgressStyle::with_template("{spinner} {msg}").expect("a valid template").tick_chars("→↘↓↙←↖↑↗ ");
            let bar = ProgressBar::with_draw_target(None, target).with_style(style);
            let mut keys = None;
            let mut load = Load::new();
            let mut has_drawn = false;
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if progress_mode == ProgressMode::InShell && !has_drawn {
                    keys = Keys::listen();
                }
                let mut lines = vec![match cancellation.is_cancelled() {
                    true => "Cancelling query.".into(),
                    false => line(&progress, load.cores(), terminal_width().saturating_sub(3)),
                }];
                lines.extend(keys.as_mut().and_then(|keys| panel(keys.wanted_panel(), &progress)));
                bar.set_message(lines.join("\n"));
                bar.tick();
                has_drawn = true;
            }
            bar.finish_and_clear();
            keys.map(Keys::typed_ahead).unwrap_or_default()
        });
        Some(Self { stop, painter })
    }

    /// Wipes the line, and gives what was typed meanwhile.
    pub fn stop(self) -> String {
        let _ = self.stop.send(());
        self.painter.join().unwrap_or_default()
    }
}

fn panel(wanted: Option<Panel>, progress: &Progress) -> Option<String> {
    match wanted {
        Some(Panel::Metrics) => Some(metrics(progress)),
        Some(Panel::Graph) => Some(match progress.running_graph() {
            Some(graph) => graph.tree(true, terminal_width().saturating_sub(1)).join("\n"),
            None => dimmed("  There is no graph: the statement is being planned, or runs on a server."),
        }),
        None if progress.elapsed() < TIME_BEFORE_HINT => None,
        None => Some(dimmed("  Tab shows the graph, Space more figures, and Ctrl-C stops.")),
    }
}

/// The fullest wording that leaves room for the bar.
fn line(progress: &Progress, cores: f64, width: usize) -> String {
    let read = progress.snapshot();
    let seconds = progress.elapsed().as_secs_f64();
    let (done, total) = if read.total_rows > 0 { (read.rows, read.total_rows) } else { (read.bytes, read.total_bytes) };
    let share = (done > 0 && total > 0).then(|| (done as f64 / total as f64).min(1.0));
    let bar = share.map_or_else(String::new, |share| {
        let cells = if width < 120 { 10 } else { 30 };
        let filled = |cells| (share * cells as f64) as usize;
        let left = Duration::try_from_secs_f64(seconds * (1.0 - share) / share).unwrap_or(Duration::MAX);
        let left = if share < 1.0 {
            format!(", {:#} left", HumanDuration(left.min(Duration::from_secs(1 << 32))))
        } else {
            String::new()
        };
        format!(" {}{} {}%{left}", "█".repeat(filled(cells)), "░".repeat(cells - filled(cells)), filled(100))
    });
    let memory = bytes(progress.memory.used() as f64);
    let brief = |number: f64| bytes(number).replace(" B", "").replace([' ', 'B'], "");
    let rate = brief(read.rows as f64 / seconds);
    let wordings = [
        format!("Progress: {} {cores:.1} CPU, {memory} RAM{bar}", amounts(read, seconds)),
        format!("{} rows, {} ({rate} rows/s), {memory} RAM{bar}", brief(read.rows as f64), bytes(read.bytes as f64)),
        format!("{} rows, {}, {memory} RAM{bar}", brief(read.rows as f64), bytes(read.bytes as f64)),
    ];
    shortened(wordings.iter().find(|wording| wording.width() <= width).unwrap_or(&wordings[2]), width)
}

fn amounts(ReadProgress { rows, bytes: size, .. }: ReadProgress, seconds: f64) -> String {
    let rows = rows as f64;
    let size = size as f64;
    format!(
        "{} rows, {} ({} rows/s., {}/s.)",
        quantity(rows),
        bytes(size),
        quantity(rows / seconds),
        bytes(size / seconds)
    )
}

fn metrics(progress: &Progress) -> String {
    let read = progress.snapshot();
    let known = |total: u64| if total > 0 { digits(total) } else { "unknown".into() };
    let rows = [
        ("Seconds", format!("{:.1}", progress.elapsed().as_secs_f64())),
        ("Rows read", digits(read.rows)),
        ("Rows in all", known(read.total_rows)),
        ("Bytes read", digits(read.bytes)),
        ("Bytes in all", known(read.total_bytes)),
        ("Memory", bytes(progress.memory.used() as f64)),
        ("Peak memory", bytes(progress.memory.peak() as f64)),
        ("Memory limit", bytes(progress.memory.limit() as f64)),
    ];
    rows.map(|(name, value)| format!("  {name:13}{value:>20}")).join("\n")
}

/// One line, with as many figures as fit. `rows` are those of the result, if there was one.
pub fn footer(rows: Option<u64>, progress: &Progress) -> String {
    let read = progress.snapshot();
    let ChangedRows { updated, deleted } = progress.changed_rows();
    let inserted = Some(progress.written().rows).filter(|&written| written > 0 && rows.is_none());
    let counts = [(rows, "in set"), (inserted, "inserted"), (updated, "updated"), (deleted, "deleted")];
    let phrases = counts.into_iter().filter_map(|(count, verb)| Some(format!("{} {verb}", counted(count?, "row"))));
    let outcome = phrases.reduce(|first, next| format!("{first}, {next}")).unwrap_or("Ok".into());
    let seconds = progress.elapsed().as_secs_f64();
    let time = format!("{outcome}. Elapsed: {seconds:.3} sec.");
    let [with_rates, without_rates] = match read.rows {
        ..1000 => Default::default(),
        rows => [
            format!(" Processed {}.", amounts(read, seconds)),
            format!(" Read {} rows, {}.", quantity(rows as f64), bytes(read.bytes as f64)),
        ],
    };
    // Threads report memory in steps, so a small figure would say nothing.
    let peak = progress.memory.peak();
    let memory = if peak >= 1 << 20 { format!(" Peak memory usage: {}.", bytes(peak as f64)) } else { String::new() };
    let wordings = [
        format!("{time}{with_rates}{memory}"),
        format!("{time}{without_rates}{memory}"),
        format!("{time}{without_rates}"),
    ];
    wordings.into_iter().find(|wording| wording.width() <= terminal_width()).unwrap_or(time)
}

/// Measures how many cores the process keeps busy.
struct Load {
    measured_at: Instant,
    cpu_seconds: f64,
}

impl Load {
    fn new() -> Self {
        let usage = getrusage(UsageWho::RUSAGE_SELF);
        let microseconds = usage.map_or(0, |usage| (usage.user_time() + usage.system_time()).num_microseconds());
        Self { measured_at: Instant::now(), cpu_seconds: microseconds as f64 / 1e6 }
    }

    /// The average since the last call.
    fn cores(&mut self) -> f64 {
        let earlier = std::mem::replace(self, Self::new());
        (self.cpu_seconds - earlier.cpu_seconds) / (self.measured_at - earlier.measured_at).as_secs_f64()
    }
}
