//! The tables of other ClickHouse or granula servers, over the native protocol.
//!
//! A table may be spread over shards, each of which has replicas. Each shard is asked for the columns that a query uses, under
//! the [filters](sql) and the limit that it can apply. A single shard can also [run a whole query](RemoteCall::open_query).

mod cluster;
mod source;
mod sql;
mod table;
mod writer;

use std::sync::Arc;

use ::table::{Table, TableWriter};
use base::{Result, Settings, bail};
use cluster::Cluster;
use syntax::ast::{self, ExprKind, TableSource};

use self::table::{RemoteTable, Rows};

/// A call of `remote` or `remoteSecure`. Making one connects to nothing.
pub struct RemoteCall {
    cluster: Cluster,
    /// A table or a table function, as the servers name it.
    pub source: TableSource,
}

impl RemoteCall {
    /// `remote(addresses[, database, table | database.table | function(…)][, user[, password]])`.
    pub(crate) fn new(arguments: &[String], is_secure: bool, settings: &Settings) -> Result<Self> {
        let table = |database: &str, table: &str| {
            let database = Some(ast::Name::new(database)).filter(|_| !database.is_empty());
            TableSource::Table(ast::TableName { database, table: ast::Name::new(table) })
        };
        let (source, login) = match arguments {
            [_] => (table("system", "one"), &[][..]),
            [_, call, login @ ..] if let Some(function) = table_function(call) => (function, login),
            [_, whole, login @ ..] if let Some((database, name)) = whole.split_once('.') => {
                (table(database, name), login)
            }
            [_, database, name, login @ ..] => (table(database, name), login),
            [_, name] => (table("", name), &[][..]),
            [] => bail!(
                NumberOfArgumentsDoesntMatch,
                "remote takes addresses, a table, and perhaps a user and a password"
            ),
        };
        if login.len() > 2 {
            bail!(NotImplemented, "remote takes no sharding key, nor anything else after the password");
        }
        let [user, password] = [0, 1].map(|position| login.get(position).cloned().unwrap_or_default());
        Ok(Self { cluster: Cluster::new(&arguments[0], is_secure, user, password, settings)?, source })
    }

    /// Whether one server has all rows of both tables.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.cluster.shards.len() == 1 && self.cluster.shards == other.cluster.shards
    }

    pub fn open(self, is_final: bool) -> Result<Arc<dyn Table>> {
        let name = sql::source(&self.source);
        Ok(Arc::new(RemoteTable::open(self.cluster, Rows::Table { name, is_final })?))
    }

    /// The result of a query whose tables are this server's. `None` if the server cannot run it, or not to the same answer.
    pub fn open_query(self, query: &ast::Query) -> Result<Option<Arc<dyn Table>>> {
        let is_ordered = matches!(query, ast::Query::Select(select) if select.order_by.is_some());
        match RemoteTable::open(self.cluster, Rows::Query { text: query.to_string(), is_ordered }) {
            Ok(table) => {
                let far = &table.far;
                let can_be_sent = far.header.iter().all(|field| formats::check_type(&field.data_type).is_ok());
                let is_alike = far.likeness.shares_time_zone
                    && (far.likeness.is_modern
                        || sql::means_the_same_when_old(
                            query,
                            &far.cluster.describe(&sql::source(&self.source), false)?.0,
                        ));
                Ok((can_be_sent && is_alike).then(|| Arc::new(table) as _))
            }
            Err(error) if cluster::is_refusal_of_query(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn writer(self) -> Result<Box<dyn TableWriter>> {
        Ok(Box::new(writer::RemoteWriter::open(self.cluster, &self.source)?))
    }
}

fn table_function(text: &str) -> Option<TableSource> {
    let ExprKind::Call(call) = syntax::parse_expression(text).ok().filter(|_| text.ends_with(')'))?.kind else {
        return None;
    };
    let name = ast::TableName { database: None, table: call.name };
    Some(TableSource::Function(ast::TableFunction { name, arguments: call.arguments, settings: Vec::new() }))
}

/// The defaults are the server's text, and must not make this machine send it a file.
pub fn refuse_local_reads(structure: &str) -> Result<()> {
    let reads = |part: &ast::Expr| {
        matches!(part.kind, ast::ExprKind::Subquery(_))
            || part.as_call().is_some_and(|call| call.name.text.eq_ignore_ascii_case("file"))
    };
    for column in syntax::parse_columns(structure).map_err(|error| error.without_span())? {
        if column.default.is_some_and(|default| default.value.descendants().any(reads)) {
            let error = base::error!(
                NotImplemented,
                "the default of `{}` reads a file or a table, which a client does not do",
                column.name.text
            );
            return Err(error.with_hint("leave the column out of the INSERT"));
        }
    }
    Ok(())
}
