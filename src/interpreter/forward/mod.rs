//! Having a server run the statements of a session. Its results are formatted here, and the data of an INSERT is read here.

mod insert;
mod upstream;

use std::cell::RefCell;
use std::sync::Arc;

use base::{Result, Settings, bail};
use engine::Process;
use formats::Summary;
use pipeline::{Progress, QueryContext};
use protocol::{Block, Connection, Endpoint, ServerPacket};
use sources::output::ResultSink;
use syntax::StatementText;
use syntax::ast::{self, Statement, TableSource};
pub use upstream::Upstream;

use crate::execution::Running;
use crate::output::{Delivery, LastResult};
use crate::{Client, Session, statement_settings};

impl Session {
    /// From now on the server runs the statements, under these `settings`. Tells its name and version.
    pub fn connect(&mut self, endpoint: Endpoint, settings: Vec<(String, String)>) -> Result<String> {
        if !endpoint.database.is_empty() {
            self.database.clone_from(&endpoint.database);
        }
        let mut upstream = Upstream::new(endpoint, settings.clone());
        let context = QueryContext { cancellation: self.cancellation.clone(), ..QueryContext::default() };
        let _attached = context.attach();
        let server = upstream.connection()?.server().clone();
        self.settings.session_timezone = server.time_zone;
        settings.iter().try_for_each(|(name, value)| follow_setting(&mut self.settings, name, Some(value)))?;
        self.upstream = Some(RefCell::new(upstream));
        let [major, minor, patch] = server.version;
        Ok(format!("{} {major}.{minor}.{patch}", server.name))
    }

    /// The last result is kept here, so a query of it runs here.
    pub(crate) fn is_for_upstream(&self, text: &StatementText) -> bool {
        let reads_last_result = |command: ast::Command| {
            let Statement::Query(ast::Query::Select(select)) = command.statement else { return false };
            let source = select.from.map(|from| from.first.source);
            matches!(source, Some(TableSource::Table(name)) if name.database.is_none() && name.table.text == "_")
        };
        self.upstream.is_some()
            && !(self.last_result.borrow().is_some() && self.parse(text).is_ok_and(reads_last_result))
    }

    /// Gives the number of rows in the result, if there is one.
    pub(crate) fn forward(
        &mut self,
        text: &StatementText,
        process: Arc<Process>,
        client: &mut dyn Client,
    ) -> Result<Option<u64>> {
        // The server may know SQL that granula does not, but the data of an INSERT is for us to read.
        let command = match self.parse(text) {
            Err(error) if syntax::data_start(text.bytes).is_some() => return Err(error),
            parsed => parsed.ok(),
        };
        let mut settings = self.settings.clone();
        if let Some(command) = &command {
            let of_query =
                statement_settings::outermost_query(&command.statement).map(|query| &query.last_select().settings);
            command
                .settings
                .iter()
                .chain(of_query.into_iter().flatten())
                .try_for_each(|change| follow(&mut settings, change))?;
        }
        let running = self.start(*text, settings, process)?;
        let _attached = running.context.attach();
        let Some(upstream) = &self.upstream else { bail!(LogicalError, "the session has no server") };

        let query = protocol::Query {
            id: running.process.id.clone(),
            text: command.as_ref().and_then(insert::reworded).map_or_else(|| text.bytes.into(), String::into_bytes),
            parameters: self.parameters.clone().into_iter().collect(),
            ..Default::default()
        };
        let rows = upstream
            .borrow_mut()
            .run(query, |connection| self.follow_answer(connection, command.as_ref(), &running, client))?;
        match command.map(|command| command.statement) {
            Some(Statement::Use(name)) => {
                upstream.borrow_mut().remember_database(&name.text);
                self.database = name.text;
            }
            Some(Statement::Set(changes)) => self.follow_set(&changes)?,
            _ => {}
        }
        Ok(rows)
    }

    fn follow_answer(
        &self,
        connection: &mut Connection,
        command: Option<&ast::Command>,
        running: &Running,
        client: &mut dyn Client,
    ) -> Result<Option<u64>> {
        let mut answer = Answer::new(connection, &running.context.progress);
        let rows = match (answer.next_block()?, command) {
            (None, _) => None,
            (Some(first), Some(command @ ast::Command { statement: Statement::Insert(_), .. })) => {
                insert::send_data(self, command, running, &first.header, &mut answer, client).map(|()| None)?
            }
            (Some(first), _) => Some(self.deliver(first, &mut answer, command, running, client)?),
        };
        answer.notices.iter().for_each(|notice| client.notify(notice));
        Ok(rows)
    }

    fn deliver(
        &self,
        first: Block,
        answer: &mut Answer,
        command: Option<&ast::Command>,
        running: &Running,
        client: &mut dyn Client,
    ) -> Result<u64> {
        let unparsed =
            running.text.vertical.then_some("Vertical").or_else(|| syntax::closing_format(running.text.bytes));
        let format = command.map_or_else(|| unparsed.map(ast::Name::new), |command| command.format.clone());
        let delivery = Delivery {
            format: format.as_ref(),
            outfile: command.and_then(|command| command.outfile.as_ref()),
            settings: &running.settings,
            context: &running.context,
            may_start_again: false,
        };
        let header = first.header.clone();
        let is_query = command.is_none_or(|command| matches!(command.statement, Statement::Query(_)));
        let mut kept = (self.keeps_last_result && is_query).then(|| LastResult::new(header.clone()));
        let rows = delivery.deliver_from(&header, |sink| answer.send_to(first, sink, kept.as_mut()), client)?;
        if kept.is_some() {
            self.last_result.replace(kept);
        }
        Ok(rows)
    }

    fn follow_set(&mut self, changes: &[ast::Setting]) -> Result<()> {
        for change in changes {
            let value = change.value.as_ref().map(planner::setting_text);
            match (change.name.text.strip_prefix("param_"), value, &self.upstream) {
                (Some(name), Some(value), _) => _ = self.parameters.insert(name.into(), value),
                (_, value, Some(upstream)) => upstream.borrow_mut().remember_setting(&change.name.text, value),
                _ => {}
            }
            follow(&mut self.settings, change)?;
        }
        Ok(())
    }
}

fn follow(settings: &mut Settings, change: &ast::Setting) -> Result<()> {
    let value = change.value.as_ref().map(planner::setting_text);
    follow_setting(settings, &change.name.text, value.as_deref()).map_err(|error| error.at(change.name.span))
}

/// Takes on a setting only if it says how values are spelled. All others are the server's to apply.
fn follow_setting(settings: &mut Settings, name: &str, value: Option<&str>) -> Result<()> {
    match value {
        _ if name != "session_timezone" && !is_about_spelling(name) => Ok(()),
        Some(value) => settings.set(name, value),
        None => settings.reset(name),
    }
}

/// This holds also for the settings of formats that granula lacks, which must then be refused here.
fn is_about_spelling(name: &str) -> bool {
    Settings::is_of_formats(name)
        || ["input_format_", "output_format_", "format_"].iter().any(|start| name.starts_with(start))
}

/// What the server sends in reply to one statement.
struct Answer<'a> {
    connection: &'a mut Connection,
    progress: &'a Progress,
    summary: Summary,
    /// The columns of the table that an INSERT goes to.
    columns: Vec<protocol::ColumnDescription>,
    notices: Vec<String>,
}

impl<'a> Answer<'a> {
    fn new(connection: &'a mut Connection, progress: &'a Progress) -> Self {
        Self { connection, progress, summary: Summary::default(), columns: Vec::new(), notices: Vec::new() }
    }

    /// The next block that has columns, or `None` at the end.
    fn next_block(&mut self) -> Result<Option<Block>> {
        loop {
            match self.connection.receive()? {
                ServerPacket::Data(block) if block.header.is_empty() => {}
                ServerPacket::Data(block) => return Ok(Some(block)),
                ServerPacket::End => return Ok(None),
                ServerPacket::Totals(block) => self.summary.totals = Some(block.chunk),
                ServerPacket::Extremes(block) => self.summary.extremes = Some(block.chunk),
                ServerPacket::Progress(progress) => {
                    self.progress.add(progress.read);
                    self.progress.add_written(progress.written);
                }
                ServerPacket::Profile(profile) => self.summary.rows_before_limit = profile.rows_before_limit,
                ServerPacket::Columns(columns) => self.columns = columns,
                ServerPacket::Log(lines) => self.notices.extend(lines),
            }
        }
    }

    fn send_to(&mut self, first: Block, sink: &mut dyn ResultSink, mut kept: Option<&mut LastResult>) -> Result<u64> {
        let header = first.header.clone();
        let encoder = sink.encoder();
        let mut next = Some(first);
        let mut rows = 0;
        while let Some(block) = next {
            if !block.chunk.is_empty() {
                let chunk = block.into_chunk_of(&header)?;
                rows += chunk.rows as u64;
                kept.iter_mut().for_each(|kept| kept.keep(&chunk));
                sink.block(encoder.as_ref().map_or_else(|| Ok(chunk.clone()), |encoder| encoder.encode(&chunk))?)?;
            }
            next = self.next_block()?;
        }
        let read = self.progress.snapshot();
        sink.end(&Summary { rows_read: read.rows, bytes_read: read.bytes, ..std::mem::take(&mut self.summary) })?;
        Ok(rows)
    }
}
