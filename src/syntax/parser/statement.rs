//! Telling statements apart, and the short ones.

use base::Result;

use super::Parser;
use crate::ast::{
    Command, Explain, ExplainKind, Expr, KillMode, ObjectKind, Optimize, Outfile, OutfileMode, Protocol, Query, Remove,
    RemoveAction, Select, Setting, Statement, System, TableName, TableSource,
};
use crate::token::TokenKind;

/// Statements of ClickHouse that belong to a server.
#[rustfmt::skip]
const SERVER_STATEMENTS: &[&str] = &[
    "GRANT", "REVOKE",  "WATCH", "UNDROP", "BEGIN", "START TRANSACTION", "COMMIT",
    "ROLLBACK", "SET ROLE", "SET DEFAULT ROLE", "SET TRANSACTION", "CHECK GRANT", "CHECK ALL", "CHECK DATABASE",
    "MOVE USER", "MOVE ROLE", "EXECUTE AS", "KILL MUTATION", "KILL TRANSACTION", "KILL PART_MOVE_TO_SHARD",
];

/// What ClickHouse can create, alter, drop and show, and granula does not have.
#[rustfmt::skip]
pub(super) const SERVER_OBJECTS: &[&str] = &[
    "USER", "ROLE", "QUOTA", "POLICY", "ROW POLICY", "MASKING POLICY", "PROFILE", "SETTINGS PROFILE",
    "NAMED COLLECTION", "LIVE VIEW", "WINDOW VIEW", "WORKLOAD", "RESOURCE",
];

impl Parser<'_> {
    pub(super) fn command(&mut self) -> Result<Command> {
        let mut settings = Vec::new();
        let statement = self.statement(&mut settings)?;
        let mut outfile = None;
        let mut format = None;
        if !matches!(statement, Statement::Insert(_)) {
            outfile = self.after("INTO", Self::outfile)?;
            settings.extend(self.settings_clause()?);
            format = self.after("FORMAT", Self::name)?;
        }
        settings.extend(self.settings_clause()?);
        self.refuse("", &["PARALLEL WITH"])?;
        Ok(Command { statement, outfile, format, settings })
    }

    fn outfile(&mut self) -> Result<Outfile> {
        self.expect("OUTFILE")?;
        let path = self.string_name()?;
        let and_stdout = self.eat("AND STDOUT");
        let mode = self.choose(&[("APPEND", OutfileMode::Append), ("TRUNCATE", OutfileMode::Truncate)]);
        Ok(Outfile {
            path,
            and_stdout: and_stdout || self.eat("AND STDOUT"),
            mode: mode.unwrap_or(OutfileMode::Refuse),
            compression: self.after("COMPRESSION", Self::string_name)?,
            level: self.after("LEVEL", Self::unsigned)?,
        })
    }

    fn statement(&mut self, settings: &mut Vec<Setting>) -> Result<Statement> {
        self.refuse("", SERVER_STATEMENTS)?;
        if self.at("WITH") && self.has_insert() {
            self.advance();
            let with = self.with_items()?;
            self.expect("INSERT")?;
            return Ok(Statement::Insert(Box::new(self.insert(with, settings)?)));
        }
        if self.is_bracketed_query(0) || self.at("VALUES (") {
            return self.query().map(Statement::Query);
        }
        let keyword = self.peek().text.to_ascii_uppercase();
        let rule: fn(&mut Self) -> Result<Statement> = match keyword.as_str() {
            "INSERT" => {
                self.advance();
                return Ok(Statement::Insert(Box::new(self.insert(Vec::new(), settings)?)));
            }
            "REPLACE" | "TRUNCATE" if self.ahead(1).is("(") => return self.implicit_select(),
            "CREATE" => Self::create,
            "REPLACE" => Self::replace_table,
            "ALTER" => Self::alter,
            "COPY" if !self.follows_operand(1) && !self.ahead(1).is_any(&["-", "+", "*", "["]) => Self::refuse_copy,
            "DELETE" => Self::delete,
            "UPDATE" => Self::update,
            "DROP" => Self::drop,
            "DETACH" => |parser| parser.remove(RemoveAction::Detach),
            "TRUNCATE" => |parser| parser.remove(RemoveAction::Truncate),
            "ATTACH" => Self::attach,
            "RENAME" => Self::rename,
            "EXCHANGE" => Self::exchange,
            "OPTIMIZE" => Self::optimize,
            "CHECK" => Self::check,
            "KILL" => Self::kill,
            "BACKUP" => |parser| parser.backup("TO").map(Statement::Backup),
            "RESTORE" => |parser| parser.backup("FROM").map(Statement::Restore),
            "DESCRIBE" | "DESC" => Self::describe,
            "SUMMARIZE" => |parser| parser.subject().map(Statement::Summarize),
            "SHOW" => Self::show,
            "EXISTS" if !self.ahead(1).is("(") => Self::exists,
            "USE" => Self::use_database,
            "SET" => |parser| parser.settings().map(Statement::Set),
            "SYSTEM" if self.ahead(1).is("RECOVER") => {
                |parser| parser.expect("RECOVER TABLES").map(|_| Statement::RecoverTables)
            }
            "SYSTEM" => |parser| parser.system().map(Statement::System),
            "EXPLAIN" => |parser| Ok(Statement::Explain(Box::new(parser.explain()?))),
            _ => return self.implicit_select(),
        };
        self.advance();
        rule(self)
    }

    fn has_insert(&self) -> bool {
        self.tokens[self.position..].windows(2).any(|pair| pair[0].is("INSERT") && pair[1].is("INTO"))
    }

    fn implicit_select(&mut self) -> Result<Statement> {
        if self.at_end() {
            return Err(self.expected("a statement"));
        }
        // `SELEC a FROM t` would otherwise pass for a column with an alias.
        if self.peek().kind == TokenKind::Word && self.ahead(1).kind == TokenKind::Word && !self.follows_operand(1) {
            let error = self.expected("a statement");
            if error.hint().is_some() {
                return Err(error);
            }
        }
        let first = self.select(true)?.into();
        self.set_operations(first).map(Statement::Query)
    }

    /// From after the keyword EXPLAIN.
    pub(super) fn explain(&mut self) -> Result<Explain> {
        self.refuse("EXPLAIN", &["QUERY TREE", "TABLE OVERRIDE", "CURRENT TRANSACTION"])?;
        let kind = self.choose(&[
            ("AST", ExplainKind::Ast),
            ("SYNTAX", ExplainKind::Syntax),
            ("PLAN", ExplainKind::Plan),
            ("PIPELINE", ExplainKind::Pipeline),
            ("ANALYZE", ExplainKind::Analyze),
            ("ESTIMATE", ExplainKind::Estimate),
        ]);
        let mut options = Vec::new();
        while self.peek().is_name() && self.ahead(1).is("=") {
            let name = self.name()?;
            self.advance();
            options.push(Setting { name, value: Some(self.expr()?) });
            self.eat(",");
        }
        let mut settings = Vec::new();
        let statement = self.nested(|parser| parser.statement(&mut settings))?;
        if !settings.is_empty() {
            return Err(self.unsupported("EXPLAIN of an INSERT with SETTINGS before its source"));
        }
        Ok(Explain { kind: kind.unwrap_or(ExplainKind::Plan), options, statement })
    }

    /// Tells the keyword EXPLAIN from the column of that name, which its result has.
    pub(super) fn at_explain(&self) -> bool {
        let next = self.ahead(1);
        let is_kind = next.is_any(&["AST", "SYNTAX", "PLAN", "PIPELINE", "ANALYZE", "ESTIMATE", "QUERY"]);
        self.at("EXPLAIN") && (is_kind || self.is_bracketed_query(1) || (next.is_name() && self.ahead(2).is("=")))
    }

    /// `EXPLAIN ..` where a query is wanted, as `SELECT * FROM (EXPLAIN ..)`.
    pub(super) fn explain_as_query(&mut self) -> Result<Query> {
        let start = self.advance().span;
        let source = TableSource::Explain(Box::new(self.explain()?));
        Ok(Select::of(vec![Expr::asterisk(start)], source, self.since(start)).into())
    }

    pub(super) fn describe(&mut self) -> Result<Statement> {
        self.subject().map(Statement::Describe)
    }

    /// What DESCRIBE or SUMMARIZE is about.
    fn subject(&mut self) -> Result<TableSource> {
        // In `DESCRIBE table FORMAT CSV` the word is a name, that of stdin. In `DESCRIBE TABLE format` it is not.
        const CLAUSES: &[&str] = &["FORMAT", "SETTINGS", "INTO"];
        let at_clause = self.ahead(1).is_any(CLAUSES) && self.ahead(2).is_name() && !self.ahead(2).is_any(CLAUSES);
        if !at_clause && !self.ahead(1).is_any(&["", ";", ")"]) {
            self.eat_any(&["TABLE", "TEMPORARY TABLE"]);
        }
        let source = if self.is_query(0) { TableSource::Subquery(self.query()?) } else { self.table_source()? };
        self.after("AS", Self::name)?;
        Ok(source)
    }

    /// The word before the name of a table, view or database, unless that word is itself the name.
    pub(super) fn object_kind(&mut self) -> Option<ObjectKind> {
        if !self.ahead(1).is_name() && !self.ahead(1).is("{") {
            return None;
        }
        self.choose(&[
            ("TEMPORARY TABLE", ObjectKind::TemporaryTable),
            ("TEMPORARY VIEW", ObjectKind::TemporaryTable),
            ("TABLE", ObjectKind::Table),
            ("VIEW", ObjectKind::View),
            ("DICTIONARY", ObjectKind::Dictionary),
            ("DATABASE", ObjectKind::Database),
        ])
    }

    /// The name of a table that a statement acts on. There is no cluster for it to be on.
    pub(super) fn local_table(&mut self) -> Result<TableName> {
        let name = self.table_name()?;
        self.refuse("", &["ON CLUSTER"])?;
        Ok(name)
    }

    fn drop(&mut self) -> Result<Statement> {
        if self.eat("DATABASE") {
            let if_exists = self.eat("IF EXISTS");
            let name = self.name()?;
            self.removal_options()?;
            Ok(Statement::DropDatabase { name, if_exists })
        } else if self.eat("FUNCTION") {
            Ok(Statement::DropFunction { if_exists: self.eat("IF EXISTS"), name: self.name()? })
        } else if self.eat("INDEX") {
            self.drop_index()
        } else {
            self.remove(RemoveAction::Drop)
        }
    }

    fn remove(&mut self, action: RemoveAction) -> Result<Statement> {
        let verb = self.previous().text.to_ascii_uppercase();
        if self.ahead(1).is_name() {
            self.refuse(&verb, SERVER_OBJECTS)?;
            self.refuse(&verb, &["DATABASE", "ALL TABLES", "TABLES FROM"])?;
        }
        let kind = match self.object_kind() {
            Some(kind) => kind,
            None if action == RemoveAction::Truncate => ObjectKind::Table,
            None => return Err(self.expected("TABLE, VIEW or DATABASE, and a name")),
        };
        let if_exists = self.eat("IF EXISTS");
        let if_empty = self.eat("IF EMPTY");
        let tables = if action == RemoveAction::Drop { self.list(Self::table_name)? } else { vec![self.table_name()?] };
        self.removal_options()?;
        Ok(Statement::Remove(Remove { action, kind, tables, if_exists, if_empty }))
    }

    /// Every statement is done, for good, when it returns, so these words change nothing.
    fn removal_options(&mut self) -> Result<()> {
        self.refuse("", &["ON CLUSTER"])?;
        self.eat("PERMANENTLY");
        self.eat_any(&["SYNC", "NO DELAY"]);
        Ok(())
    }

    fn attach(&mut self) -> Result<Statement> {
        self.refuse("ATTACH", &["DATABASE"])?;
        if !self.eat_any(&["VIEW", "MATERIALIZED VIEW", "DICTIONARY"]) {
            self.expect("TABLE")?;
        }
        let if_not_exists = self.eat("IF NOT EXISTS");
        let table = self.local_table()?;
        if self.peek().is_any(&["(", "UUID", "FROM", "ENGINE", "AS", "TO"]) {
            return Err(self.unsupported("ATTACH with a definition"));
        }
        Ok(Statement::Attach { table, if_not_exists })
    }

    fn table_pairs(&mut self, between: &str) -> Result<Vec<(TableName, TableName)>> {
        self.list(|parser| {
            let first = parser.table_name()?;
            parser.expect(between)?;
            Ok((first, parser.local_table()?))
        })
    }

    fn rename(&mut self) -> Result<Statement> {
        if let Some(from) = self.after("DATABASE", Self::name)? {
            self.expect("TO")?;
            return Ok(Statement::RenameDatabase { from, to: self.name()? });
        }
        self.eat_any(&["TABLE", "DICTIONARY"]);
        Ok(Statement::RenameTables { if_exists: self.eat("IF EXISTS"), pairs: self.table_pairs("TO")? })
    }

    fn exchange(&mut self) -> Result<Statement> {
        if !self.eat("DICTIONARIES") {
            self.expect("TABLES")?;
        }
        self.table_pairs("AND").map(Statement::Exchange)
    }

    fn optimize(&mut self) -> Result<Statement> {
        self.expect("TABLE")?;
        let table = self.local_table()?;
        let partition = self.after("PARTITION", Self::partition)?;
        let is_final = self.eat_any(&["FINAL", "FORCE"]);
        let cleanup = self.eat("CLEANUP");
        let deduplicate = self.after("DEDUPLICATE", |parser| {
            Ok(parser.after("BY", |parser| parser.list(Self::expr))?.unwrap_or_default())
        })?;
        let cleanup = cleanup || self.eat("CLEANUP");
        Ok(Statement::Optimize(Box::new(Optimize { table, partition, is_final, deduplicate, cleanup })))
    }

    fn kill(&mut self) -> Result<Statement> {
        self.expect("QUERY")?;
        self.refuse("", &["ON CLUSTER"])?;
        self.expect("WHERE")?;
        let filter = Box::new(self.expr()?);
        let mode = self.choose(&[("ASYNC", KillMode::Async), ("SYNC", KillMode::Sync), ("TEST", KillMode::Test)]);
        Ok(Statement::KillQuery { filter, mode: mode.unwrap_or(KillMode::Async) })
    }

    fn check(&mut self) -> Result<Statement> {
        self.expect("TABLE")?;
        Ok(Statement::Check { table: self.table_name()?, partition: self.partition_or_part()? })
    }

    fn exists(&mut self) -> Result<Statement> {
        Ok(Statement::Exists { kind: self.object_kind().unwrap_or(ObjectKind::Table), name: self.table_name()? })
    }

    fn use_database(&mut self) -> Result<Statement> {
        if self.ahead(1).is_name() {
            self.eat("DATABASE");
        }
        self.name().map(Statement::Use)
    }

    fn system(&mut self) -> Result<System> {
        if let Some(start) = self.choose(&[("START MERGES", true), ("STOP MERGES", false)]) {
            self.refuse("", &["ON CLUSTER", "ON VOLUME"])?;
            let table = (!self.at_end()).then(|| self.table_name()).transpose()?;
            return Ok(if start { System::StartMerges(table) } else { System::StopMerges(table) });
        }
        if let Some(start) = self.choose(&[("START LISTEN", true), ("STOP LISTEN", false)]) {
            let protocols = match self.eat("QUERIES ALL") || self.eat("QUERIES DEFAULT") {
                true => Protocol::BOTH.into(),
                false => self.list(|parser| {
                    let protocol = parser.choose(&Protocol::BOTH.map(|protocol| (protocol.keyword(), protocol)));
                    protocol.ok_or_else(|| parser.expected("TCP, HTTP or QUERIES ALL"))
                })?,
            };
            return Ok(if start { System::StartListen(protocols) } else { System::StopListen(protocols) });
        }
        if let Some(command) = self.view_command()? {
            return Ok(command);
        }
        if self.eat("RELOAD DICTIONARIES") {
            return Ok(System::ReloadDictionary(None));
        } else if self.eat("RELOAD DICTIONARY") {
            let quoted = self.string_name().map(|table| TableName { database: None, table });
            return Ok(System::ReloadDictionary(Some(quoted.or_else(|_| self.table_name())?)));
        }
        if self.eat("FLUSH LOGS") {
            if !self.at_end() {
                self.list(Self::table_name)?;
            }
            return Ok(System::FlushLogs);
        }
        let words = self.tokens[self.position..].iter().take_while(|token| token.kind == TokenKind::Word);
        let words: Vec<String> = words.map(|token| token.text.to_ascii_uppercase()).collect();
        match words.as_slice() {
            [] => Err(self.expected("a command, such as STOP MERGES")),
            [verb, cache @ .., last] if (verb == "DROP" || verb == "CLEAR") && last == "CACHE" => {
                self.position += words.len();
                Ok(System::DropCache(cache.join(" ")))
            }
            _ => Err(self.unsupported(&format!("SYSTEM {}", words[..words.len().min(2)].join(" ")))),
        }
    }
}
