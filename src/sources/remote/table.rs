//! A table of another server, or the result of a query there.

use std::sync::Arc;

use base::Result;
use column::Header;
use pipeline::Pipe;
use table::{ScanRequest, Table};

use super::cluster::{Cluster, Likeness};
use super::source::ShardSource;
use super::sql;

pub(super) enum Rows {
    Table { name: String, is_final: bool },
    Query { text: String, is_ordered: bool },
}

pub(super) struct RemoteTable {
    pub far: Arc<Far>,
    /// For each column, whether it is computed.
    are_hidden: Vec<bool>,
}

/// What the sources of a scan share.
pub(super) struct Far {
    pub cluster: Cluster,
    pub header: Header,
    pub likeness: Likeness,
    rows: Rows,
}

/// One way to get the rows of a scan.
pub(super) struct Asking {
    pub sql: String,
    pub shares_settings: bool,
    /// The place of each wanted column in the answer.
    pub positions: Vec<usize>,
}

impl RemoteTable {
    pub fn open(cluster: Cluster, rows: Rows) -> Result<Self> {
        let (mut columns, likeness) = match &rows {
            Rows::Table { name, .. } => cluster.describe(name, false)?,
            Rows::Query { text, .. } => cluster.describe(&format!("({text})"), true)?,
        };
        columns.retain(|column| column.default_kind != "EPHEMERAL");
        let are_hidden =
            columns.iter().map(|column| matches!(&*column.default_kind, "MATERIALIZED" | "ALIAS")).collect();
        let header = columns.into_iter().map(|column| column.field).collect();
        Ok(Self { far: Arc::new(Far { cluster, header, likeness, rows }), are_hidden })
    }
}

impl Far {
    /// Without `filters`, it asks nothing that a server might not understand.
    pub fn asking(&self, request: &ScanRequest, filters: bool) -> Asking {
        let conditions =
            if filters { sql::conditions(&request.filters, &self.header, self.likeness.is_modern) } else { Vec::new() };
        let limit = request.limit.filter(|_| conditions.len() == request.filters.len());
        let is_whole = conditions.is_empty() && limit.is_none() && request.columns.len() == self.header.len();
        let (from, shares_settings) = match &self.rows {
            // A query around it might not keep its order.
            Rows::Query { text, is_ordered } if *is_ordered || is_whole => {
                return Asking { sql: text.clone(), shares_settings: true, positions: request.columns.clone() };
            }
            Rows::Query { text, .. } => (format!("({text})"), true),
            Rows::Table { name, is_final: true } => (format!("{name} FINAL"), false),
            Rows::Table { name, .. } => (name.clone(), false),
        };
        let columns = sql::names(request.columns.iter().map(|&column| &self.header[column]));
        let mut sql = format!("SELECT {} FROM {from}", if columns.is_empty() { "1" } else { &columns });
        sql.extend((!conditions.is_empty()).then(|| format!(" WHERE {}", conditions.join(" AND "))));
        sql.extend(limit.map(|limit| format!(" LIMIT {limit}")));
        Asking { sql, shares_settings, positions: (0..request.columns.len()).collect() }
    }
}

impl Table for RemoteTable {
    fn engine(&self) -> &str {
        "Remote"
    }

    fn header(&self) -> Header {
        self.far.header.clone()
    }

    fn is_hidden(&self, column: usize) -> bool {
        self.are_hidden[column]
    }

    fn is_virtual(&self, _column: usize) -> bool {
        false
    }

    fn explain_request(&self, request: &ScanRequest) -> Vec<(&'static str, String)> {
        vec![
            ("Servers", self.far.cluster.addresses()),
            ("Sends", crate::hide_secrets(&self.far.asking(request, true).sql).into()),
        ]
    }

    fn read(&self, request: ScanRequest) -> Result<Pipe> {
        let header = request.header(&self.far.header);
        let request = Arc::new(request);
        let shards = self.far.cluster.shards.len();
        let source = |shard| Box::new(ShardSource::new(self.far.clone(), shard, request.clone())) as _;
        Ok(Pipe::from_sources(header, (0..shards).map(source).collect()).ordered(shards == 1))
    }
}
