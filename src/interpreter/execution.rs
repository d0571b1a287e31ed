//! One statement while it runs.

use base::Settings;
use pipeline::RunOptions;
use planner::Planner;

use crate::Session;

pub struct Execution<'a> {
    pub session: &'a Session,
    /// The session's, with the statement's own on top.
    pub settings: Settings,
    pub options: RunOptions,
}

impl Execution<'_> {
    pub fn planner(&self) -> Planner<'_> {
        Planner { catalog: self, registry: functions::registry(), settings: &self.settings, options: &self.options }
    }
}
