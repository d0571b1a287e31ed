//! Delivering a result: to the client, to a file, or to both.

mod client;
mod extremes;
mod held;
mod last_result;
mod limits;
mod rejected;
mod rows;

use std::io::{self, Write};

use base::{Result, Settings};
pub use client::Client;
use column::Header;
use formats::{Format, Summary};
use held::Held;
pub use last_result::LastResult;
use pipeline::QueryContext;
pub use rejected::RejectedFile;
pub use rows::Rows;
use sources::output::{Content, FormatSink, Outfile, OutfileMode, ResultSink, Target, send_rows};
use syntax::ast;

/// Whether the result of `command` is written in a format that tells how many rows there were before its LIMIT.
pub fn tells_rows_before_limit(command: &ast::Command, client: &dyn Client) -> bool {
    let named = command.format.as_ref().and_then(|name| Format::by_name(&name.text).ok());
    let by_path = || Format::by_path(&command.outfile.as_ref()?.path.text);
    named.or_else(by_path).unwrap_or_else(|| client.file_format()).tells_rows_before_limit()
}

pub struct Delivery<'a> {
    pub format: Option<&'a ast::Name>,
    pub outfile: Option<&'a ast::Outfile>,
    pub settings: &'a Settings,
    pub context: &'a QueryContext,
    /// Whether the first blocks for the client are to be held back.
    pub may_start_again: bool,
}

/// Gives a whole result to a sink, and counts its rows.
pub trait SendResult: FnOnce(&mut dyn ResultSink) -> Result<u64> {}

impl<F: FnOnce(&mut dyn ResultSink) -> Result<u64>> SendResult for F {}

impl Delivery<'_> {
    /// Runs the query and sends its result where the command says. Gives the number of rows.
    pub fn deliver(&self, mut rows: Rows, client: &mut dyn Client) -> Result<u64> {
        rows.pipe = limits::apply(rows.pipe, self.settings);
        if self.settings.extremes {
            rows.pipe = rows.extremes.watch(rows.pipe);
        }
        let header = rows.pipe.header().clone();
        self.deliver_from(&header, |sink| self.send(rows, sink), client)
    }

    /// Like [`deliver`](Self::deliver), for a result that `send` gives to a sink, with its end.
    pub fn deliver_from(&self, header: &Header, send: impl SendResult, client: &mut dyn Client) -> Result<u64> {
        let by_name = |name: &ast::Name| Format::by_name(&name.text).map_err(|error| error.at(name.span));
        let named = self.format.map(by_name).transpose()?;
        match self.outfile {
            Some(clause) => self.write_file(header, send, clause, named, client),
            None => self.send_to_client(send, &mut *client.sink(named, header, &self.settings.formats)?),
        }
    }

    fn write_file(
        &self,
        header: &Header,
        send: impl SendResult,
        clause: &ast::Outfile,
        named: Option<&'static Format>,
        client: &mut dyn Client,
    ) -> Result<u64> {
        let ast::Name { text: path, span } = &clause.path;
        let settings = &self.settings.formats;
        let format = Format::to_write(named, path).map_err(|error| error.at(*span))?;
        let format = format.unwrap_or_else(|| client.file_format());
        let copy = if clause.and_stdout { Some(client.copy_of_file(format, settings)?) } else { None };
        let content = Content { format, header, is_declared: false, settings };
        let (mut file, writer) = Outfile::create(target_of(clause), content).map_err(|error| error.at(*span))?;
        if file.is_stream() {
            self.context.progress.note_sent_output();
        }
        let name = format!("`{path}`");
        let count = match copy {
            Some(copy) => self.send_to_client(send, &mut FormatSink::new(writer, Both(file.stream(), copy), name)),
            None => send(&mut FormatSink::new(writer, file.stream(), name)),
        }?;
        file.close(path)?.commit().map(|()| count)
    }

    /// Unlike a file, a client cannot be made to forget what it was sent.
    fn send_to_client(&self, send: impl SendResult, sink: &mut dyn ResultSink) -> Result<u64> {
        let outcome = send(&mut Held::new(sink, self.may_start_again));
        if sink.has_sent() {
            self.context.progress.note_sent_output();
        }
        outcome
    }

    fn send(&self, rows: Rows, sink: &mut dyn ResultSink) -> Result<u64> {
        let header = rows.pipe.header().clone();
        let count = send_rows(rows.pipe, sink, self.context)?;
        let read = self.context.progress.snapshot();
        sink.end(&Summary {
            totals: rows.totals.map(|totals| totals.get()).transpose()?.flatten(),
            extremes: rows.extremes.rows(&header),
            rows_before_limit: rows.before_limit.map(|count| count.get()),
            rows_read: read.rows,
            bytes_read: read.bytes,
        })?;
        Ok(count)
    }
}

fn target_of(clause: &ast::Outfile) -> Target<'_> {
    let mode = match clause.mode {
        ast::OutfileMode::Refuse => OutfileMode::Refuse,
        ast::OutfileMode::Truncate => OutfileMode::Truncate,
        ast::OutfileMode::Append => OutfileMode::Append,
    };
    let compression = clause.compression.as_ref().map(|method| method.text.as_str());
    Target { path: &clause.path.text, mode, compression, level: clause.level, bucket: None }
}

struct Both<'a>(&'a mut dyn Write, &'a mut dyn Write);

impl Write for Both<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes).and_then(|()| self.1.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().and_then(|()| self.1.flush())
    }
}
