//! The line that shows how far a statement has come.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{DecimalBytes, HumanCount, ProgressBar, ProgressStyle};
use pipeline::Progress;

/// A statement that ends sooner shows nothing.
const INTERVAL: Duration = Duration::from_millis(100);

/// Drawn on stderr until it is dropped, and then wiped.
pub struct ProgressLine {
    stop: Sender<()>,
    painter: Option<JoinHandle<()>>,
}

impl ProgressLine {
    pub fn start(progress: Progress) -> Self {
        let (stop, stopped) = mpsc::channel();
        let painter = thread::spawn(move || {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("a valid template");
            let bar = ProgressBar::new_spinner().with_style(style);
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                bar.set_message(describe(&progress));
                bar.tick();
            }
            bar.finish_and_clear();
        });
        Self { stop, painter: Some(painter) }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        self.painter.take().map(JoinHandle::join);
    }
}

fn describe(progress: &Progress) -> String {
    let read = progress.snapshot();
    let rate = (read.rows as f64 / progress.elapsed().as_secs_f64()) as u64;
    let (done, total) = if read.total_rows > 0 { (read.rows, read.total_rows) } else { (read.bytes, read.total_bytes) };
    let share = if total > 0 { format!(" {:.0}%", 100.0 * done as f64 / total as f64) } else { String::new() };
    let (rows, bytes, rate) = (HumanCount(read.rows), DecimalBytes(read.bytes), HumanCount(rate));
    format!("Progress: {rows} rows, {bytes} ({rate} rows/s){share}")
}
