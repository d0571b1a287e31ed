//! What a client of the server sends along with one statement. None of it outlasts that statement.

use std::collections::HashMap;
use std::sync::Arc;

use base::{Result, Settings, bail};
use formats::Format;
use pipeline::Progress;
use sources::FileCall;
use syntax::StatementText;
use syntax::ast::{self, InsertSource};
use table::Table;

use crate::input::Upload;
use crate::{Client, Report, Session};

#[derive(Default)]
pub struct Request {
    /// `None` for a local statement.
    pub protocol: Option<ast::Protocol>,
    /// By name, spelled as flags would be.
    pub settings: Vec<(String, String)>,
    pub parameters: Vec<(String, String)>,
    pub database: Option<String>,
    /// Whether it may change nothing, whatever the settings are.
    pub is_read_only: bool,
    pub tables: HashMap<String, ExternalTable>,
    /// Where an INSERT without inline data finds it.
    pub upload: Option<Arc<Upload>>,
}

#[derive(Clone)]
pub enum ExternalTable {
    Blocks(Arc<dyn Table>),
    File(Box<FileCall>),
}

impl Session {
    /// Like [`execute`](Self::execute), under what the request says.
    pub fn serve(
        &mut self,
        request: Request,
        text: &StatementText,
        progress: &Progress,
        client: &mut dyn Client,
    ) -> Result<Report> {
        let own_database = self.database.clone();
        request.database.iter().try_for_each(|name| self.use_database(name))?;
        let lend =
            |(name, value): &(String, String)| (name.clone(), self.parameters.insert(name.clone(), value.clone()));
        let own_parameters = Vec::from_iter(request.parameters.iter().map(lend));

        self.request = request;
        let outcome = self.execute(text, progress, client);
        // After a USE, the database is the session's own choice.
        if std::mem::take(&mut self.request).database.is_some_and(|lent| lent == self.database) {
            self.database = own_database;
        }
        for (name, value) in own_parameters.into_iter().rev() {
            match value {
                Some(value) => self.parameters.insert(name, value),
                None => self.parameters.remove(&name),
            };
        }
        outcome
    }
}

impl Request {
    /// The session's settings, with those of the request on top.
    pub(crate) fn settings_over(&self, session: &Settings) -> Result<Settings> {
        let mut settings = session.clone();
        if self.is_read_only {
            settings.readonly = settings.readonly.max(1);
        }
        self.settings.iter().try_for_each(|(name, value)| settings.set(name, value)).map(|()| settings)
    }

    /// Takes out of a command what is the client's business. A native client formats, reads and writes its own files.
    pub(crate) fn adapt(&self, command: &mut ast::Command) -> Result<()> {
        match self.protocol {
            None => {}
            Some(ast::Protocol::Http) if command.outfile.is_none() => {}
            Some(ast::Protocol::Http) => bail!(IntoOutfileNotAllowed, "INTO OUTFILE cannot be used over HTTP"),
            Some(ast::Protocol::Tcp) => {
                command.outfile = None;
                command.format.take_if(|name| Format::by_name(&name.text).is_err());
                if let ast::Statement::Insert(insert) = &mut command.statement {
                    self.take_rows_as_blocks(&mut insert.source);
                }
            }
        }
        Ok(())
    }

    fn take_rows_as_blocks(&self, source: &mut InsertSource) {
        let native = ast::Name::new("Native");
        match source {
            _ if self.upload.is_none() => {}
            InsertSource::Data { .. } | InsertSource::File { .. } => *source = InsertSource::Data { format: native },
            InsertSource::Query { query, format: Some(format) } if query.to_string().contains("input(") => {
                *format = native
            }
            InsertSource::Query { .. } => {}
        }
    }
}
