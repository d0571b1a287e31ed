//! INSERT into the table of another server.

use base::{Result, bail, error};
use column::Chunk;
use pipeline::PullingExecutor;
use protocol::{Connection, ServerPacket};
use syntax::ast::TableSource;
use table::{TableWriter, WriteRequest};

use super::cluster::{Cluster, Described};
use super::sql;

/// A server may make a part of each block, so small chunks are joined up to this size.
const BLOCK_BYTES: usize = 16 << 20;

pub(super) struct RemoteWriter {
    cluster: Cluster,
    target: String,
    columns: Vec<Described>,
    structure: String,
    /// Its INSERT has all but the block that ends it.
    connection: Option<Connection>,
}

impl RemoteWriter {
    pub fn open(cluster: Cluster, source: &TableSource) -> Result<Self> {
        if cluster.shards.len() > 1 {
            let error = error!(StorageRequiresParameter, "an INSERT cannot tell which of several shards a row goes to");
            return Err(error.with_hint(
                "insert into a Distributed table of one server, or into each shard with a WHERE of its own",
            ));
        }
        let name = sql::source(source);
        let (mut columns, _) = cluster.describe(&name, false)?;
        columns.retain(|column| !matches!(&*column.default_kind, "MATERIALIZED" | "ALIAS"));
        let target = if let TableSource::Function(_) = source { format!("FUNCTION {name}") } else { name };
        let mut writer = Self { cluster, target, columns, structure: String::new(), connection: None };
        writer.choose_columns(&[], false).map(|()| writer)
    }
}

impl TableWriter for RemoteWriter {
    fn structure(&self) -> Option<&str> {
        Some(&self.structure)
    }

    /// The server fills the others.
    fn choose_columns(&mut self, names: &[String], may_omit_values: bool) -> Result<()> {
        let is_chosen = |column: &&Described| match names {
            [] => column.default_kind != "EPHEMERAL",
            _ => names.contains(&column.field.name),
        };
        let declare = |column: &Described| {
            let has_default = may_omit_values && column.default_kind == "DEFAULT";
            let default = if has_default { format!(" DEFAULT {}", column.default) } else { String::new() };
            format!("{} {}{default}", syntax::backquote(&column.field.name), column.field.data_type)
        };
        if let Some(name) = names.iter().find(|name| self.columns.iter().all(|column| column.field.name != **name)) {
            bail!(NoSuchColumnInTable, "the remote table has no column `{name}` that takes values");
        }
        self.structure = Vec::from_iter(self.columns.iter().filter(is_chosen).map(declare)).join(", ");
        super::refuse_local_reads(&self.structure)
    }

    fn write(&mut self, WriteRequest { rows, partition_key, context }: WriteRequest) -> Result<()> {
        if partition_key.is_some() {
            bail!(BadArguments, "a remote table has partitions of its own, and takes no PARTITION BY");
        }
        let header = rows.header().clone();
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                let mut connection = self.cluster.connect(0)?;
                let sql = format!("INSERT INTO {} ({}) VALUES", self.target, sql::names(header.iter()));
                let shares_settings = connection.takes_settings();
                self.cluster.send(&mut connection, &sql, shares_settings)?;
                while !matches!(connection.receive()?, ServerPacket::Data(_)) {}
                connection
            }
        };
        // What the server has been sent cannot be taken back.
        context.progress.note_sent_output();
        let mut executor = PullingExecutor::new(rows, context);
        let mut gathered = Vec::new();
        loop {
            let chunk = executor.pull()?;
            let is_last = chunk.is_none();
            gathered.extend(chunk);
            if !gathered.is_empty() && (is_last || gathered.iter().map(Chunk::byte_size).sum::<usize>() >= BLOCK_BYTES)
            {
                connection.send_block(&header, &Chunk::concat(&std::mem::take(&mut gathered)))?;
            }
            if is_last {
                self.connection = Some(connection);
                return Ok(());
            }
        }
    }

    fn commit(self: Box<Self>) -> Result<()> {
        let Some(mut connection) = self.connection else { return Ok(()) };
        connection.end_blocks()?;
        while !matches!(connection.receive()?, ServerPacket::End) {}
        Ok(())
    }
}
