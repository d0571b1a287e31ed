//! One statement while it runs.

use std::sync::Arc;

use base::{Result, Settings, Span};
use column::Field;
use expr::Expr;
use pipeline::RunOptions;
use planner::{Planner, QueryPlan};
use storage::Table;
use syntax::{StatementText, ast};

use crate::Session;
use crate::catalog::{Key, Snapshots};
use crate::input::Files;
use crate::lookups::Lookups;

#[derive(Clone)]
pub struct Execution<'a> {
    pub session: &'a Session,
    pub text: StatementText<'a>,
    /// The session's, with the statement's own on top.
    pub settings: Settings,
    pub options: RunOptions,
    pub snapshots: &'a Snapshots,
    pub lookups: &'a Lookups,
    pub files: &'a Files,
    /// The width of the terminal, if the result is drawn on one.
    pub drawing_width: Option<usize>,
    /// While a materialized view runs, the name of its source stands for the rows that are being inserted.
    pub inserted: Option<(Key, Arc<dyn Table>)>,
}

/// What an attempt at a statement has read of the catalog, which all of its parts then see alike.
#[derive(Default)]
pub struct Seen {
    snapshots: Snapshots,
    lookups: Lookups,
}

impl<'a> Execution<'a> {
    pub fn new(
        session: &'a Session,
        text: StatementText<'a>,
        settings: Settings,
        options: RunOptions,
        seen: &'a Seen,
        files: &'a Files,
    ) -> Self {
        let Seen { snapshots, lookups } = seen;
        Self { session, text, settings, options, snapshots, lookups, files, drawing_width: None, inserted: None }
    }

    pub fn planner(&self) -> Planner<'_> {
        Planner { catalog: self, registry: functions::registry(), settings: &self.settings, options: &self.options }
    }

    /// Plans `SELECT * FROM source`.
    pub fn select_all(&self, source: ast::TableSource) -> Result<QueryPlan> {
        self.planner().plan(&ast::Select::all_of(source, Span::default()).into())
    }

    /// See [`Planner::expressions`].
    pub fn bind(&self, expression: &ast::Expr, columns: &[Field], aliases: &[(Field, ast::Expr)]) -> Result<Expr> {
        Ok(self.planner().expressions(std::slice::from_ref(expression), columns, aliases)?.remove(0))
    }
}
