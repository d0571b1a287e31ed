//! Statements, except for CREATE and ALTER.

use super::{Line, Print, Printer, Quoted, after, non_empty, put, when};
use crate::ast::*;
use crate::quote::is_plain_word;

impl Print for Command {
    fn print(&self, out: &mut Printer) {
        let mut settings = non_empty(&self.settings);
        match &self.statement {
            Statement::Insert(statement) => insert(statement, settings.take(), out),
            // Without the parentheses, the settings would become those of the last SELECT.
            Statement::Query(query) if settings.is_some() && self.format.is_none() && self.outfile.is_none() => {
                out.block(|out| put!(out, query));
            }
            statement => put!(out, statement),
        }
        out.clause("INTO OUTFILE", self.outfile.as_ref());
        out.clause("FORMAT", self.format.as_ref().map(Format));
        out.clause("SETTINGS", settings);
    }
}

/// The name of a format, which needs no quotes even if it is `Null` or `Values`.
struct Format<'a>(&'a Name);

impl Print for Format<'_> {
    fn print(&self, out: &mut Printer) {
        if is_plain_word(&self.0.text) { put!(out, self.0.text) } else { put!(out, self.0) }
    }
}

fn compression(method: &Option<Name>) -> impl Print {
    method.as_ref().map(|method| (" COMPRESSION ", Quoted(&method.text)))
}

impl Print for Outfile {
    fn print(&self, out: &mut Printer) {
        let mode = match self.mode {
            OutfileMode::Refuse => "",
            OutfileMode::Append => " APPEND",
            OutfileMode::Truncate => " TRUNCATE",
        };
        put!(out, Quoted(&self.path.text), when(self.and_stdout, " AND STDOUT"), mode);
        put!(out, compression(&self.compression), after(" LEVEL ", &self.level));
    }
}

impl Print for Statement {
    fn print(&self, out: &mut Printer) {
        let joined = |pairs: &[(TableName, TableName)], between: &str, out: &mut Printer| {
            out.separated(pairs, ", ", |(first, second), out| put!(out, first, between, second));
        };
        match self {
            Self::Query(query) => put!(out, query),
            Self::Explain(explain) => put!(out, explain),
            Self::Insert(statement) => insert(statement, None, out),
            Self::CreateTable(create) => put!(out, create),
            Self::CreateView(create) => put!(out, create),
            Self::CreateDictionary(create) => put!(out, create),
            Self::CreateDatabase(create) => put!(out, create),
            Self::CreateFunction(create) => put!(out, create),
            Self::Alter(alter) => put!(out, alter),
            Self::Remove(remove) => put!(out, remove),
            Self::DropDatabase { name, if_exists } => put!(out, "DROP DATABASE ", when(*if_exists, "IF EXISTS "), name),
            Self::DropFunction { name, if_exists } => put!(out, "DROP FUNCTION ", when(*if_exists, "IF EXISTS "), name),
            Self::Attach { table, if_not_exists } => {
                put!(out, "ATTACH TABLE ", when(*if_not_exists, "IF NOT EXISTS "), table)
            }
            Self::RenameTables { pairs, if_exists } => {
                put!(out, "RENAME TABLE ", when(*if_exists, "IF EXISTS "));
                joined(pairs, " TO ", out);
            }
            Self::RenameDatabase { from, to } => put!(out, "RENAME DATABASE ", from, " TO ", to),
            Self::Exchange(pairs) => {
                put!(out, "EXCHANGE TABLES ");
                joined(pairs, " AND ", out);
            }
            Self::Optimize(optimize) => put!(out, optimize),
            Self::Check { table, partition } => put!(out, "CHECK TABLE ", table, after(" ", partition)),
            Self::Describe(source) => put!(out, "DESCRIBE TABLE", source),
            Self::Summarize(source) => put!(out, "SUMMARIZE TABLE", source),
            Self::Show(show) => put!(out, "SHOW ", show),
            Self::Exists { kind, name } => put!(out, "EXISTS ", kind, " ", name),
            Self::Use(database) => put!(out, "USE ", database),
            Self::Set(settings) => put!(out, "SET ", settings),
            Self::System(command) => put!(out, "SYSTEM ", command),
            Self::Backup(backup) => print_backup("BACKUP ", backup, " TO ", out),
            Self::Restore(backup) => print_backup("RESTORE ", backup, " FROM ", out),
            Self::RecoverTables => put!(out, "SYSTEM RECOVER TABLES"),
            Self::KillQuery { filter, mode } => {
                let mode = match mode {
                    KillMode::Async => " ASYNC",
                    KillMode::Sync => " SYNC",
                    KillMode::Test => " TEST",
                };
                put!(out, "KILL QUERY WHERE ", filter, mode);
            }
        }
    }
}

impl Print for ObjectKind {
    fn print(&self, out: &mut Printer) {
        let keyword = match self {
            Self::Table => "TABLE",
            Self::TemporaryTable => "TEMPORARY TABLE",
            Self::View => "VIEW",
            Self::Dictionary => "DICTIONARY",
            Self::Database => "DATABASE",
        };
        put!(out, keyword);
    }
}

impl Print for Explain {
    fn print(&self, out: &mut Printer) {
        let kind = match self.kind {
            ExplainKind::Ast => " AST",
            ExplainKind::Syntax => " SYNTAX",
            ExplainKind::Plan => "",
            ExplainKind::Pipeline => " PIPELINE",
            ExplainKind::Analyze => " ANALYZE",
            ExplainKind::Estimate => " ESTIMATE",
        };
        put!(out, "EXPLAIN", kind, after(" ", &non_empty(&self.options)), Line, self.statement);
    }
}

/// The settings go before the source, since data may follow that.
fn insert(insert: &Insert, settings: Option<&[Setting]>, out: &mut Printer) {
    put!(out, "INSERT INTO ");
    match &insert.target {
        InsertTarget::Table(table) => put!(out, table),
        InsertTarget::Function { function, partition_by } => {
            put!(out, "FUNCTION ", function, after(" PARTITION BY ", partition_by));
        }
    }
    put!(out, non_empty(&insert.columns).map(|columns| (" (", columns, ")")));
    out.clause("SETTINGS", settings);
    let format = match &insert.source {
        InsertSource::Query { query, format } => {
            put!(out, Line, query);
            format.as_ref()
        }
        InsertSource::Data { format } => Some(format),
        InsertSource::File { path, compression: method, format } => {
            put!(out, " FROM INFILE ", Quoted(&path.text), compression(method));
            format.as_ref()
        }
    };
    put!(out, after(" FORMAT ", &format.map(Format)));
}

impl Print for Remove {
    fn print(&self, out: &mut Printer) {
        let verb = match self.action {
            RemoveAction::Drop => "DROP ",
            RemoveAction::Detach => "DETACH ",
            RemoveAction::Truncate => "TRUNCATE ",
        };
        put!(
            out,
            verb,
            self.kind,
            when(self.if_exists, " IF EXISTS"),
            when(self.if_empty, " IF EMPTY"),
            " ",
            self.tables
        );
    }
}

impl Print for Optimize {
    fn print(&self, out: &mut Printer) {
        put!(out, "OPTIMIZE TABLE ", self.table, after(" ", &self.partition), when(self.is_final, " FINAL"));
        put!(out, when(self.cleanup, " CLEANUP"));
        if let Some(columns) = &self.deduplicate {
            put!(out, " DEDUPLICATE", after(" BY ", &non_empty(columns)));
        }
    }
}

impl Print for Show {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::Create { kind, name } => put!(out, "CREATE ", kind, " ", name),
            Self::List { subject, like, filter, limit } => {
                put!(out, subject, like, after(" WHERE ", filter), after(" LIMIT ", limit))
            }
            Self::Setting(name) => put!(out, "SETTING ", name),
        }
    }
}

impl Print for Listing {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::Databases => put!(out, "DATABASES"),
            Self::Tables { database, temporary, full } => {
                put!(out, when(*full, "FULL "), when(*temporary, "TEMPORARY "), "TABLES", after(" FROM ", database));
            }
            Self::Dictionaries(database) => put!(out, "DICTIONARIES", after(" FROM ", database)),
            Self::Columns { table, full } => put!(out, when(*full, "FULL "), "COLUMNS FROM ", table),
            Self::Indexes(table) => put!(out, "INDEXES FROM ", table),
            Self::Settings { changed } => put!(out, when(*changed, "CHANGED "), "SETTINGS"),
            Self::Functions => put!(out, "FUNCTIONS"),
            Self::Engines => put!(out, "ENGINES"),
        }
    }
}

impl Print for Like {
    fn print(&self, out: &mut Printer) {
        put!(out, when(self.negated, " NOT"), if self.any_case { " ILIKE " } else { " LIKE " }, Quoted(&self.pattern));
    }
}

fn print_backup(verb: &str, backup: &Backup, direction: &str, out: &mut Printer) {
    put!(out, verb, backup.items, direction, backup.place);
    out.clause("SETTINGS", non_empty(&backup.settings));
}

impl Print for BackupItem {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::Table { name, alias } => put!(out, "TABLE ", name, after(" AS ", alias)),
            Self::Database { name, alias, except_tables } => {
                put!(out, "DATABASE ", name, after(" AS ", alias), after(" EXCEPT TABLES ", &non_empty(except_tables)));
            }
            Self::All { except_databases, except_tables } => {
                put!(out, "ALL", after(" EXCEPT DATABASES ", &non_empty(except_databases)));
                put!(out, after(" EXCEPT TABLES ", &non_empty(except_tables)));
            }
        }
    }
}

impl Print for System {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::StopMerges(table) => put!(out, "STOP MERGES", after(" ", table)),
            Self::StartMerges(table) => put!(out, "START MERGES", after(" ", table)),
            Self::ReloadDictionary(Some(name)) => put!(out, "RELOAD DICTIONARY ", name),
            Self::ReloadDictionary(None) => put!(out, "RELOAD DICTIONARIES"),
            Self::RefreshView { view, if_due } => put!(out, "REFRESH VIEW ", view, when(*if_due, " IF DUE")),
            Self::WaitView(view) => put!(out, "WAIT VIEW ", view),
            Self::CancelView(view) => put!(out, "CANCEL VIEW ", view),
            Self::StopViews(view) => put!(out, "STOP VIEW", when(view.is_none(), "S"), after(" ", view)),
            Self::StartViews(view) => put!(out, "START VIEW", when(view.is_none(), "S"), after(" ", view)),
            Self::StartListen(protocols) | Self::StopListen(protocols) => {
                let verb = if matches!(self, Self::StartListen(_)) { "START" } else { "STOP" };
                let names = Vec::from_iter(protocols.iter().map(|protocol| protocol.keyword()));
                put!(out, verb, " LISTEN ", names.join(", "))
            }
            Self::FlushLogs => put!(out, "FLUSH LOGS"),
            Self::DropCache(cache) => put!(out, "DROP ", cache, " CACHE"),
        }
    }
}
