//! The latest statements of this process: `system.query_log` and `system.processors_profile_log`.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use base::{Error, memory};
use pipeline::Progress;

use super::{Listing, row};

const MOST_STATEMENTS: usize = 1000;
const MOST_TEXT: usize = 100_000;

#[derive(Default)]
pub struct Log(VecDeque<Entry>);

struct Entry {
    id: String,
    text: String,
    database: String,
    /// In seconds since 1970.
    ended: u64,
    duration: Duration,
    progress: Progress,
    memory: u64,
    outcome: Result<Option<u64>, Error>,
}

impl Log {
    /// `outcome` has the rows of the result, if there was one.
    pub fn add(
        &mut self,
        id: &str,
        text: &[u8],
        database: &str,
        progress: &Progress,
        outcome: &Result<Option<u64>, Error>,
    ) {
        if self.0.len() == MOST_STATEMENTS {
            self.0.pop_front();
        }
        self.0.push_back(Entry {
            id: id.into(),
            text: String::from_utf8_lossy(&text[..text.len().min(MOST_TEXT)]).into_owned(),
            database: database.into(),
            ended: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
            duration: progress.elapsed(),
            progress: progress.clone(),
            memory: memory::peak() as u64,
            outcome: outcome.clone(),
        });
    }

    pub fn queries(&self) -> Listing {
        let rows = self.0.iter().map(|entry| {
            let (read, error) = (entry.progress.snapshot(), entry.outcome.as_ref().err());
            row![
                if error.is_some() { "ExceptionWhileProcessing" } else { "QueryFinish" },
                entry.ended,
                entry.id,
                entry.text,
                entry.database,
                entry.duration.as_millis() as u64,
                read.rows,
                read.bytes,
                entry.outcome.as_ref().map_or(0, |rows| rows.unwrap_or(0)),
                entry.memory,
                error.map_or(0, |error| error.code().number() as u64),
                error.map(Error::to_string).unwrap_or_default(),
            ]
        });
        Listing(
            "type String, event_time DateTime, query_id String, query String, current_database String, \
             query_duration_ms UInt64, read_rows UInt64, read_bytes UInt64, result_rows UInt64, memory_usage UInt64, \
             exception_code Int32, exception String",
            rows.collect(),
        )
    }

    pub fn processors(&self) -> Listing {
        let mut rows = Vec::new();
        for entry in &self.0 {
            // The processors of all of a statement's pipelines are numbered through.
            let mut first = 0;
            for run in entry.progress.runs() {
                rows.extend(run.iter().zip(first..).map(|(processor, id)| {
                    let figures = processor.figures;
                    let parents = Vec::from_iter(processor.consumers.iter().map(|&consumer| first + consumer as u64));
                    let [work, input_wait, output_wait] =
                        [figures.work, figures.input_wait, figures.output_wait].map(|time| time.as_micros() as u64);
                    row![
                        entry.ended,
                        entry.id,
                        id,
                        parents,
                        processor.step,
                        processor.name,
                        work,
                        input_wait,
                        output_wait,
                        figures.input_rows,
                        figures.output_rows,
                    ]
                }));
                first += run.len() as u64;
            }
        }
        Listing(
            "event_time DateTime, query_id String, id UInt64, parent_ids Array(UInt64), plan_step_name String, \
             name String, elapsed_us UInt64, input_wait_elapsed_us UInt64, output_wait_elapsed_us UInt64, \
             input_rows UInt64, output_rows UInt64",
            rows,
        )
    }
}
