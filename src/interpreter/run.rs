//! The life of one statement:
//!
//! ```text
//! list it as running ─▶ parse ─▶ settings and context ─▶ attempt ─▶ sweep, start merges ─▶ log it
//!                                                         ▲   │
//!                                                         └───┘ a guess about a file was wrong, or a commit lost a race
//! ```

use std::sync::Arc;
use std::time::Duration;

use base::{Result, Settings, bail};
use column::Locale;
use engine::{Process, new_query_id};
use pipeline::{Limits, Progress, QueryContext};
use syntax::{StatementText, ast};

use crate::conflicts::run_until_committed;
use crate::execution::{Attempt, Execution, Running};
use crate::input::{Files, Retries};
use crate::output::{self, Client, LastResult, Rows};
use crate::{Session, statement_settings, statements};

/// The longest that the program's own questions may take.
const ASKING_TIME: Duration = Duration::from_secs(1);

/// What a statement came to.
pub struct Report {
    /// `None` for a statement that has no result.
    pub rows: Option<u64>,
}

impl Session {
    /// Runs one statement. It reports to `progress`, which another thread may watch.
    pub fn execute(&mut self, text: &StatementText, progress: &Progress, client: &mut dyn Client) -> Result<Report> {
        let id = std::mem::replace(&mut self.next_query_id, new_query_id());
        let process = self.process(id, text, progress);
        let without_secrets = |error| sources::without_secrets_of(text.bytes, error);
        if self.is_for_upstream(text) {
            return self.forward(text, process, client).map(|rows| Report { rows }).map_err(without_secrets);
        }
        let engine = self.engine.clone();
        let _listed = engine.processes.enter(process.clone());

        let mut is_logged = self.settings.log_queries;
        let outcome = self.parse(text).and_then(|command| match &command.statement {
            ast::Statement::Set(changes) => self.set(changes).map(|()| None),
            ast::Statement::Use(name) => {
                self.use_database(&name.text).map(|()| None).map_err(|error| error.at(name.span))
            }
            _ => {
                let settings = statement_settings::of_command(&command, self.request.settings_over(&self.settings)?)?;
                is_logged = settings.log_queries;
                self.run(&command, &self.start(*text, settings, process.clone())?, client)
            }
        });
        let outcome = outcome.map_err(without_secrets);
        if is_logged {
            engine.processes.log(process, outcome.clone());
        }
        Ok(Report { rows: outcome? })
    }

    /// The first column of a quick query that the program itself asks, as text. It leaves no trace in the session.
    pub fn ask(&self, sql: &str) -> Result<Vec<String>> {
        let process = self.process(new_query_id(), &"".into(), &Progress::new());
        let mut running = self.start(sql.into(), self.settings.clone(), process)?;
        running.context.limits.max_execution_time = Some(ASKING_TIME);
        let _attached = running.context.attach();
        if let Some(upstream) = &self.upstream {
            return upstream.borrow_mut().first_column(sql);
        }
        let command = syntax::parse_statement(sql)?;
        let attempt = Attempt::reading();
        let files = Files::default();
        let execution = Execution::new(self, &running, &attempt, &files);
        let Some(rows) = statements::interpret(&execution, &command.statement)? else { return Ok(Vec::new()) };
        rows.first_column(&running.context)
    }

    fn process(&self, id: String, text: &StatementText, progress: &Progress) -> Arc<Process> {
        Arc::new(Process {
            id,
            text: Process::text_of(&sources::hide_secrets_at(text.bytes, Default::default()).0),
            database: self.database.clone(),
            user: self.access.user().into(),
            progress: progress.clone(),
            cancellation: self.cancellation.child(),
        })
    }

    pub(crate) fn parse(&self, text: &StatementText) -> Result<ast::Command> {
        let mut command = syntax::parse_statement_with(text.sql()?, &|name| self.parameters.get(name).cloned())?;
        if text.vertical && command.format.replace(ast::Name::new("Vertical")).is_some() {
            bail!(BadArguments, "a statement that ends in \\G cannot also have a FORMAT clause");
        }
        self.request.adapt(&mut command).map(|()| command)
    }

    pub(crate) fn start<'a>(
        &self,
        text: StatementText<'a>,
        settings: Settings,
        process: Arc<Process>,
    ) -> Result<Running<'a>> {
        self.expect_within_ceiling(&settings)?;
        process.progress.memory.set_limit(settings.max_memory_usage);
        let context = QueryContext {
            limits: Limits::new(&settings),
            cancellation: process.cancellation.clone(),
            progress: process.progress.clone(),
            locale: Locale::new(&settings)?,
            access: self.access.clone(),
            cpu: self.engine.cpu.for_statement(),
            tag_groups: Default::default(),
        };
        Ok(Running { text, settings, context, process, due_merges: Default::default(), notices: Default::default() })
    }

    /// Gives the number of rows in the result, if there is one.
    fn run(&self, command: &ast::Command, running: &Running, client: &mut dyn Client) -> Result<Option<u64>> {
        let writes = !only_reads(&command.statement);
        if running.settings.readonly > 0 && writes {
            bail!(Readonly, "this statement would change something, and the setting `readonly` is on");
        }
        let _attached = running.context.attach();
        let retries = Retries {
            command,
            text: running.text,
            input: self.input.as_ref(),
            database: &self.database,
            context: &running.context,
            pipes: Arc::default(),
        };
        let outcome = run_until_committed(&self.engine.catalog.directory, || {
            retries.run(client, |command, files, client| self.attempt(command, running, files, client))
        });
        if writes {
            self.tidy(running);
        }
        running.notices.take().iter().for_each(|notice| client.notify(notice));
        if outcome.is_ok()
            && let Some(refresh) = first_refresh(command)
            && let Err(error) = self.run(&refresh, running, client)
        {
            client.notify(&format!("The view is created, but its first refresh has failed: {}.", error.message()));
        }
        outcome
    }

    fn attempt(
        &self,
        command: &ast::Command,
        running: &Running,
        files: &Files,
        client: &mut dyn Client,
    ) -> Result<Option<u64>> {
        running.context.progress.restart();
        let attempt = if only_reads(&command.statement) { Attempt::reading() } else { Attempt::writing(self) };
        let execution = Execution {
            drawing_width: client.drawing_width().filter(|_| command.format.is_none() && command.outfile.is_none()),
            counts_before_limit: output::tells_rows_before_limit(command, client),
            ..Execution::new(self, running, &attempt, files)
        };
        let Some(rows) = statements::interpret(&execution, &command.statement)? else { return Ok(None) };
        let delivery = output::Delivery {
            format: command.format.as_ref(),
            outfile: command.outfile.as_ref(),
            settings: &running.settings,
            context: &running.context,
            may_start_again: files.may_start_again(),
        };
        if !self.keeps_last_result || !matches!(command.statement, ast::Statement::Query(_)) {
            return delivery.deliver(rows, client).map(Some);
        }
        let (pipe, kept) = LastResult::of(rows.pipe);
        let count = delivery.deliver(Rows { pipe, ..rows }, client)?;
        self.last_result.replace(Some(kept));
        Ok(Some(count))
    }

    /// Does what had to wait until the statement's snapshot was gone, since that keeps the old parts on disk.
    fn tidy(&self, running: &Running) {
        let engine = &self.engine;
        self.catalogs.sweep();
        engine.dictionaries.forget_outdated(|| engine.catalog.snapshot().ok());
        for due in running.due_merges.take() {
            let catalog = due.job.catalog.clone();
            let table = due.job.table;
            engine.merges.submit(due.job);
            if due.is_urgent {
                // The statement has committed, so a cancellation only ends the wait.
                let _ = engine.merges.wait(&catalog, Some(table), &running.context);
            }
        }
    }
}

/// What fills a refreshable view that `command` creates. It is a statement of its own, since it may take long or fail.
fn first_refresh(command: &ast::Command) -> Option<ast::Command> {
    let ast::Statement::CreateView(view) = &command.statement else { return None };
    view.materialized.as_ref().filter(|materialized| materialized.refresh.is_some() && materialized.populate)?;
    // With IF NOT EXISTS, the view may be an old one that is not due.
    let refresh = ast::System::RefreshView { view: view.name.clone(), if_due: view.if_exists == ast::IfExists::Keep };
    Some(ast::Command { statement: ast::Statement::System(refresh), ..command.clone() })
}

fn only_reads(statement: &ast::Statement) -> bool {
    use ast::Statement::*;
    matches!(statement, Query(_) | Explain(_) | Describe(_) | Summarize(_) | Show(_) | Exists { .. } | Check { .. })
}
