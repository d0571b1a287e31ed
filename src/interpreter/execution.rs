//! What the interpreter of a statement is given. It only brings the parts together, and hands each of them no more than
//! it needs.

use std::cell::RefCell;
use std::sync::Arc;

use base::{Result, Settings, Span};
use catalog::{Compiler, Key, Reads, Snapshots, Stored, Transaction};
use engine::{MergeJob, Process};
use pipeline::{Limits, QueryContext};
use planner::{Planner, QueryPlan};
use syntax::{StatementText, ast};
use table::Table;

use crate::Session;
use crate::input::{FileOpener, Files};
use crate::lookups::Lookups;

/// What lasts through all attempts at a statement.
pub struct Running<'a> {
    pub text: StatementText<'a>,
    /// The session's, with the statement's own on top.
    pub settings: Settings,
    pub context: QueryContext,
    pub process: Arc<Process>,
    /// They start once the statement has ended.
    pub due_merges: RefCell<Vec<DueMerge>>,
    /// What the client is told once the statement has ended.
    pub notices: RefCell<Vec<String>>,
}

pub struct DueMerge {
    pub job: MergeJob,
    /// Whether the table has so many parts that the session must wait.
    pub is_urgent: bool,
}

/// What one attempt at a statement has read of the catalog, which all of its parts then see alike.
pub struct Attempt {
    snapshots: Snapshots,
    lookups: Lookups,
    reads: Option<Reads>,
}

impl Attempt {
    pub fn reading() -> Self {
        Self { snapshots: Snapshots::default(), lookups: Lookups::default(), reads: None }
    }

    /// Its reads are noted for the commit to check. If it is likely to run again, its data is kept for that.
    pub fn writing(session: &Session) -> Self {
        let stdin = session.stdin.clone();
        let upload = session.request.upload.clone();
        let reads = Reads::telling(move || {
            stdin.iter().for_each(|stdin| stdin.expect_rereading());
            upload.iter().for_each(|upload| upload.expect_rereading());
        });
        Self { reads: Some(reads), ..Self::reading() }
    }
}

#[derive(Clone)]
pub struct Execution<'a> {
    pub session: &'a Session,
    pub running: &'a Running<'a>,
    /// These two begin as the statement's. A part of it, such as a materialized view, may run under others.
    pub settings: Settings,
    pub context: QueryContext,
    pub transaction: Transaction<'a>,
    pub lookups: &'a Lookups,
    pub files: &'a Files,
    /// The width of the terminal, if the result is drawn on one.
    pub drawing_width: Option<usize>,
    /// Whether the format of the result tells how many rows there were before its LIMIT.
    pub counts_before_limit: bool,
    /// While a materialized view runs, the name of its source stands for the rows that are being inserted.
    pub inserted: Option<(Key, Arc<dyn Table>)>,
}

impl<'a> Execution<'a> {
    pub fn new(session: &'a Session, running: &'a Running<'a>, attempt: &'a Attempt, files: &'a Files) -> Self {
        let transaction = Transaction {
            catalogs: &session.catalogs,
            snapshots: &attempt.snapshots,
            database: &session.database,
            reads: attempt.reads.as_ref(),
        };
        Self {
            session,
            running,
            settings: running.settings.clone(),
            context: running.context.clone(),
            transaction,
            lookups: &attempt.lookups,
            files,
            drawing_width: None,
            counts_before_limit: false,
            inserted: None,
        }
    }

    pub fn planner(&self) -> Planner<'_> {
        Planner { catalog: self, registry: functions::registry(), settings: &self.settings, context: &self.context }
    }

    pub fn compiler(&self) -> Compiler<'_> {
        Compiler { planner: self.planner(), transaction: self.transaction }
    }

    pub fn file_opener(&self) -> FileOpener<'_> {
        let data = self.running.text.data;
        let stdin = self.session.stdin.as_ref();
        let upload = self.session.request.upload.as_deref();
        FileOpener { files: self.files, compiler: self.compiler(), data, upload, stdin }
    }

    /// See [`Settings::without_breaks`].
    pub fn without_breaks(&self) -> Self {
        let settings = self.settings.without_breaks();
        let context = QueryContext { limits: Limits::new(&settings), ..self.context.clone() };
        Self { settings, context, ..self.clone() }
    }

    /// For planning a query whose columns are wanted, and none of its rows.
    pub fn without_reads(&self) -> Self {
        Self { transaction: Transaction { reads: None, ..self.transaction }, ..self.clone() }
    }

    /// Plans `SELECT * FROM source`.
    pub fn select_all(&self, source: ast::TableSource) -> Result<QueryPlan> {
        self.planner().plan(&ast::Select::all_of(source, Span::default()).into())
    }

    /// For a statement that rewrites parts, which would otherwise race with the merges of the same parts.
    pub fn wait_for_merges(&self, table: &Stored) -> Result<()> {
        let catalog = self.session.catalogs.get(table.key.scope());
        self.session.engine.merges.wait(catalog, Some(table.entry.id), &self.context)
    }
}
