//! What lasts from one statement of a shell or a connection to the next.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use base::{Access, Cancellation, Result, Settings};
use catalog::{Catalogs, DEFAULT_DATABASE, expect_database};
use column::Locale;
use engine::{Engine, new_query_id};
use planner::apply_settings;
use sources::file::Stdin;
use syntax::ast;

use crate::Request;
use crate::forward::Upstream;
use crate::input::InputTable;
use crate::output::LastResult;

/// What `SYSTEM START LISTEN` and `SYSTEM STOP LISTEN` act on.
pub trait Ports: Send + Sync {
    /// Tells where it listens.
    fn open(&self, protocol: ast::Protocol) -> Result<String>;

    fn close(&self, protocol: ast::Protocol);
}

pub struct Session {
    pub settings: Settings,
    /// Settings whose limits no statement may loosen.
    pub ceiling: Option<Settings>,
    pub access: Access,
    /// A client of the server has none.
    pub ports: Option<Arc<dyn Ports>>,
    /// The values of `{name:Type}`.
    pub parameters: HashMap<String, String>,
    pub database: String,
    /// Stops the running statement, and all that follow until it is reset.
    pub cancellation: Cancellation,
    /// Where an INSERT without data finds it, unless standard input is a terminal or holds the script.
    pub stdin: Option<Arc<Stdin>>,
    pub input: Option<InputTable>,
    /// Whether the result of each SELECT is kept as the table `_`.
    pub keeps_last_result: bool,
    /// What the next statement will be called in `system.processes` and `system.query_log`.
    pub next_query_id: String,
    /// What came with the running statement.
    pub(crate) request: Request,
    /// The server that runs the statements, if they do not run here.
    pub(crate) upstream: Option<RefCell<Upstream>>,
    pub(crate) last_result: RefCell<Option<LastResult>>,
    /// The engine's tables, and this session's temporary ones.
    pub(crate) catalogs: Catalogs,
    pub(crate) engine: Arc<Engine>,
}

impl Session {
    pub fn new(engine: Arc<Engine>, settings: Settings) -> Self {
        Self {
            settings,
            ceiling: None,
            access: Access::default(),
            ports: None,
            request: Request::default(),
            upstream: None,
            parameters: HashMap::new(),
            database: DEFAULT_DATABASE.into(),
            cancellation: engine.shutdown.child(),
            stdin: None,
            input: None,
            keeps_last_result: false,
            next_query_id: new_query_id(),
            last_result: RefCell::default(),
            catalogs: Catalogs::new(engine.catalog.clone()),
            engine,
        }
    }

    pub fn use_database(&mut self, name: &str) -> Result<()> {
        if name != DEFAULT_DATABASE {
            expect_database(self.engine.catalog.directory.snapshot()?.manifest(), name)?;
        }
        self.database = name.into();
        Ok(())
    }

    pub(crate) fn expect_within_ceiling(&self, settings: &Settings) -> Result<()> {
        self.ceiling.as_ref().map_or(Ok(()), |ceiling| settings.expect_limits_within(ceiling))
    }

    /// Changes all of the settings, or none.
    pub(crate) fn set(&mut self, changes: &[ast::Setting]) -> Result<()> {
        let mut settings = self.settings.clone();
        let mut parameters = Vec::new();
        for change in changes {
            match (change.name.text.strip_prefix("param_"), &change.value) {
                (Some(name), Some(value)) => parameters.push((name.to_owned(), planner::setting_text(value))),
                _ => apply_settings(&mut settings, std::slice::from_ref(change))?,
            }
        }
        // An unknown time zone would fail every statement from here on.
        Locale::new(&settings)?;
        self.expect_within_ceiling(&settings)?;
        self.settings = settings;
        self.parameters.extend(parameters);
        Ok(())
    }
}
