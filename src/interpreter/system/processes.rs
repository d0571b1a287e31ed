//! The statements of all sessions: `system.processes`, `system.query_log` and `system.processors_profile_log`.

use std::sync::Arc;

use base::Error;
use catalog::Compiler;
use engine::{Engine, Finished, Process};

use super::{Listing, row};

/// Those that the user may see.
pub fn running(compiler: &Compiler, engine: &Engine) -> Vec<Arc<Process>> {
    let mut all = engine.processes.running();
    all.retain(|process| compiler.planner.context.access.sees_statements_of(&process.user));
    all
}

/// Those that the user may see.
pub fn finished(compiler: &Compiler, engine: &Engine) -> Vec<Finished> {
    let mut all = engine.processes.finished();
    all.retain(|ended| compiler.planner.context.access.sees_statements_of(&ended.process.user));
    all
}

pub fn processes(running: &[Arc<Process>]) -> Listing {
    let rows = running.iter().map(|process| {
        let read = process.progress.snapshot();
        let memory = &process.progress.memory;
        row![
            process.user,
            process.id,
            process.progress.elapsed().as_secs_f64(),
            process.cancellation.is_cancelled(),
            read.rows,
            read.bytes,
            read.total_rows,
            memory.used() as u64,
            memory.peak() as u64,
            process.text,
            process.database,
        ]
    });
    Listing(
        "user String, query_id String, elapsed Float64, is_cancelled UInt8, read_rows UInt64, read_bytes UInt64, \
         total_rows_approx UInt64, memory_usage Int64, peak_memory_usage Int64, query String, current_database String",
        rows.collect(),
    )
}

pub fn queries(log: &[Finished]) -> Listing {
    let rows = log.iter().map(|Finished { process, ended, duration, outcome }| {
        let read = process.progress.snapshot();
        let error = outcome.as_ref().err();
        row![
            if error.is_some() { "ExceptionWhileProcessing" } else { "QueryFinish" },
            ended,
            process.id,
            process.text,
            process.database,
            duration.as_millis() as u64,
            read.rows,
            read.bytes,
            outcome.as_ref().map_or(0, |rows| rows.unwrap_or(0)),
            process.progress.memory.peak() as u64,
            error.map_or(0, |error| error.number() as u64),
            error.map(Error::to_string).unwrap_or_default(),
            process.user,
            process.progress.written().rows,
            process.progress.written().bytes,
        ]
    });
    Listing(
        "type String, event_time DateTime, query_id String, query String, current_database String, \
         query_duration_ms UInt64, read_rows UInt64, read_bytes UInt64, result_rows UInt64, memory_usage UInt64, \
         exception_code Int32, exception String, user String, written_rows UInt64, written_bytes UInt64",
        rows.collect(),
    )
}

pub fn processors(log: &[Finished]) -> Listing {
    let mut rows = Vec::new();
    for Finished { process, ended, .. } in log {
        // The processors of all of a statement's pipelines are numbered through.
        let mut first = 0;
        for run in process.progress.runs() {
            rows.extend(run.iter().zip(first..).map(|(processor, id)| {
                let figures = processor.figures;
                let parents = Vec::from_iter(processor.consumers.iter().map(|&consumer| first + consumer as u64));
                let [work, input_wait, output_wait] =
                    [figures.work, figures.input_wait, figures.output_wait].map(|time| time.as_micros() as u64);
                row![
                    ended,
                    process.id,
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
