//! Statements, except for the insides of CREATE and ALTER.

use super::{
    Alter, CreateDatabase, CreateDictionary, CreateFunction, CreateTable, CreateView, Expr, Name, Partition, Query,
    Setting, TableFunction, TableName, TableSource,
};

/// A whole statement, with the clauses that say where its result goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Command {
    pub statement: Statement,
    pub outfile: Option<Outfile>,
    /// The format of the result. That of an INSERT's data is in its [`InsertSource`].
    pub format: Option<Name>,
    /// The settings of the statement as a whole. Those written before INTO OUTFILE and FORMAT at the end of a
    /// SELECT are that SELECT's, and those after an engine are the table's.
    pub settings: Vec<Setting>,
}

/// `INTO OUTFILE 'path' AND STDOUT APPEND COMPRESSION 'gzip' LEVEL 3`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outfile {
    pub path: Name,
    pub and_stdout: bool,
    pub mode: OutfileMode,
    pub compression: Option<Name>,
    pub level: Option<u64>,
}

/// What to do if the file exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OutfileMode {
    Refuse,
    Append,
    Truncate,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    Query(Query),
    Explain(Box<Explain>),
    Insert(Box<Insert>),
    CreateTable(Box<CreateTable>),
    CreateView(Box<CreateView>),
    CreateDictionary(Box<CreateDictionary>),
    CreateDatabase(Box<CreateDatabase>),
    CreateFunction(Box<CreateFunction>),
    /// Also `DELETE FROM` and `UPDATE`, which mean the same as the ALTER actions of those names.
    Alter(Box<Alter>),
    /// DROP, DETACH or TRUNCATE of tables and views.
    Remove(Remove),
    DropDatabase {
        name: Name,
        if_exists: bool,
    },
    DropFunction {
        name: Name,
        if_exists: bool,
    },
    /// Brings back a detached table or view.
    Attach {
        table: TableName,
        if_not_exists: bool,
    },
    /// Pairs of an old and a new name.
    RenameTables {
        pairs: Vec<(TableName, TableName)>,
        if_exists: bool,
    },
    RenameDatabase {
        from: Name,
        to: Name,
    },
    Exchange(Vec<(TableName, TableName)>),
    Optimize(Box<Optimize>),
    Check {
        table: TableName,
        partition: Option<Partition>,
    },
    Describe(TableSource),
    Summarize(TableSource),
    Show(Box<Show>),
    /// The name of a database is in `name.table`.
    Exists {
        kind: ObjectKind,
        name: TableName,
    },
    Use(Name),
    Set(Vec<Setting>),
    System(System),
    /// `SYSTEM RECOVER TABLES`.
    RecoverTables,
    Backup(Box<super::Backup>),
    Restore(Box<super::Backup>),
    /// `KILL QUERY WHERE filter`, where the filter reads the columns of `system.processes`.
    KillQuery {
        filter: Box<Expr>,
        mode: KillMode,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KillMode {
    /// Cancels the statements, and returns at once.
    Async,
    /// Also waits until they have ended.
    Sync,
    /// Only lists them.
    Test,
}

/// The word that a statement puts before a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    Table,
    TemporaryTable,
    View,
    Dictionary,
    Database,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Explain {
    pub kind: ExplainKind,
    pub options: Vec<Setting>,
    pub statement: Statement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExplainKind {
    Ast,
    Syntax,
    Plan,
    Pipeline,
    Analyze,
    Estimate,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Insert {
    pub target: InsertTarget,
    /// Identifiers and asterisks. Empty if no list was written.
    pub columns: Vec<Expr>,
    pub source: InsertSource,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InsertTarget {
    Table(TableName),
    Function { function: TableFunction, partition_by: Option<Expr> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InsertSource {
    /// The format is that of the data which `input()` reads.
    Query { query: Query, format: Option<Name> },
    /// Data that follows the statement or comes from stdin. `VALUES` is the format `Values`.
    Data { format: Name },
    /// FROM INFILE.
    File { path: Name, compression: Option<Name>, format: Option<Name> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remove {
    pub action: RemoveAction,
    /// Never a database.
    pub kind: ObjectKind,
    pub tables: Vec<TableName>,
    pub if_exists: bool,
    pub if_empty: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RemoveAction {
    Drop,
    Detach,
    Truncate,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Optimize {
    pub table: TableName,
    pub partition: Option<Partition>,
    pub is_final: bool,
    /// DEDUPLICATE, with the identifiers and asterisks after BY. Empty for all columns.
    pub deduplicate: Option<Vec<Expr>>,
    pub cleanup: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Show {
    /// The name of a database is in `name.table`.
    Create {
        kind: ObjectKind,
        name: TableName,
    },
    List {
        subject: Listing,
        like: Option<Like>,
        filter: Option<Box<Expr>>,
        limit: Option<Box<Expr>>,
    },
    /// `SHOW SETTING name`.
    Setting(Name),
}

/// What a SHOW statement lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Listing {
    Databases,
    Tables {
        database: Option<Name>,
        temporary: bool,
        full: bool,
    },
    /// Of a database.
    Dictionaries(Option<Name>),
    Columns {
        table: TableName,
        full: bool,
    },
    Indexes(TableName),
    Settings {
        changed: bool,
    },
    Functions,
    Engines,
}

/// `NOT ILIKE 'pattern'`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Like {
    pub pattern: String,
    pub negated: bool,
    pub any_case: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum System {
    /// With no table, for all tables.
    StopMerges(Option<TableName>),
    StartMerges(Option<TableName>),
    /// With no name, for all dictionaries.
    ReloadDictionary(Option<TableName>),
    /// With `IF DUE`, only if its schedule says so.
    RefreshView {
        view: TableName,
        if_due: bool,
    },
    WaitView(TableName),
    CancelView(TableName),
    /// With no view, for all refreshable views.
    StopViews(Option<TableName>),
    StartViews(Option<TableName>),
    StartListen(Vec<Protocol>),
    StopListen(Vec<Protocol>),
    FlushLogs,
    /// `SYSTEM DROP MARK CACHE` and the like, with the words that name the cache.
    DropCache(String),
}

/// What a server speaks on one of its ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Protocol {
    Tcp,
    Http,
}

impl Protocol {
    pub const BOTH: [Self; 2] = [Self::Tcp, Self::Http];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Tcp => "TCP",
            Self::Http => "HTTP",
        }
    }
}
