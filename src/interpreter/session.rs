//! What lasts from one statement to the next.

use std::collections::HashMap;

use base::{Cancellation, Result, Settings, bail};
use column::time::Zone;
use pipeline::{Progress, RunOptions};
use planner::apply_settings;
use syntax::{StatementText, ast};

use crate::execution::Execution;
use crate::output::{self, Client};
use crate::statements;

pub struct Session {
    pub settings: Settings,
    /// The values of `{name:Type}`.
    pub parameters: HashMap<String, String>,
    pub database: String,
    pub cancellation: Cancellation,
}

/// What a statement came to.
pub struct Report {
    /// `None` for a statement that has no result.
    pub rows: Option<u64>,
}

impl Session {
    pub fn new(settings: Settings) -> Self {
        Self { settings, parameters: HashMap::new(), database: "default".into(), cancellation: Cancellation::default() }
    }

    /// Runs one statement. Its sources report to `progress`, which another thread may watch.
    pub fn execute(&mut self, text: &StatementText, progress: &Progress, client: &mut dyn Client) -> Result<Report> {
        let mut command = syntax::parse_statement_with(text.sql()?, &|name| self.parameters.get(name).cloned())?;
        if text.vertical && command.format.replace(ast::Name::new("Vertical")).is_some() {
            bail!(BadArguments, "a statement that ends in \\G cannot also have a FORMAT clause");
        }
        if let ast::Statement::Set(changes) = &command.statement {
            return self.set(changes).map(|()| Report { rows: None });
        }
        let settings = self.settings_of(&command)?;
        Zone::set_session(&settings.session_timezone)?;
        let options = RunOptions::new(&settings, self.cancellation.clone(), progress.clone());
        let execution = Execution { session: self, settings, options };
        let rows = statements::interpret(&execution, &command.statement)?;
        let rows = rows.map(|rows| output::deliver(rows, &command, &execution, client)).transpose()?;
        Ok(Report { rows })
    }

    /// Changes all of the settings, or none.
    fn set(&mut self, changes: &[ast::Setting]) -> Result<()> {
        let (mut settings, mut parameters) = (self.settings.clone(), Vec::new());
        for change in changes {
            match (change.name.text.strip_prefix("param_"), &change.value) {
                (Some(name), Some(value)) => parameters.push((name.to_owned(), planner::setting_text(value))),
                _ => apply_settings(&mut settings, std::slice::from_ref(change))?,
            }
        }
        Zone::set_session(&settings.session_timezone)?;
        self.settings = settings;
        self.parameters.extend(parameters);
        Ok(())
    }

    /// The SETTINGS at the end of a statement's outermost query are the whole statement's.
    fn settings_of(&self, command: &ast::Command) -> Result<Settings> {
        let mut settings = self.settings.clone();
        apply_settings(&mut settings, &command.settings)?;
        if let Some(query) = outermost_query(&command.statement) {
            apply_settings(&mut settings, &query.last_select().settings)?;
        }
        Ok(settings)
    }
}

fn outermost_query(statement: &ast::Statement) -> Option<&ast::Query> {
    match statement {
        ast::Statement::Query(query) => Some(query),
        ast::Statement::Explain(explain) => outermost_query(&explain.statement),
        ast::Statement::Insert(insert) => match &insert.source {
            ast::InsertSource::Query { query, .. } => Some(query),
            _ => None,
        },
        _ => None,
    }
}
