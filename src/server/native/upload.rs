//! Receiving the blocks of an INSERT. They reach the statement as a stream in the format Native, so that all that works
//! for data in a format works for them.

use std::io::{self, Read};
use std::sync::Arc;

use base::{Result, bail};
use column::Chunk;
use formats::BlockLayout;
use interpreter::{Upload, Wanted};
use parking_lot::Mutex;
use pipeline::ThreadContext;
use protocol::{ClientPacket, ColumnDescription, ServerCode, revision};
use sources::file::Origin;

use super::link::Link;

/// Data up to this size is received whole, which needs no further thread.
const WHOLE_BYTES: usize = 1 << 20;

/// A query that `is_secondary` comes from a server, which expects no receipts.
pub fn of(link: Arc<Mutex<Link>>, is_secondary: bool) -> Arc<Upload> {
    Arc::new(Upload::new(move |wanted| {
        let statement = ask(&mut link.lock(), wanted)?;
        let mut blocks = Blocks {
            link: link.clone(),
            statement,
            gives_receipts: !is_secondary,
            wanted: wanted.header.clone(),
            context: ThreadContext::current(),
            received: io::Cursor::default(),
            has_ended: false,
        };
        while !blocks.has_ended && blocks.received.get_ref().len() <= WHOLE_BYTES {
            blocks.receive()?;
        }
        Ok(if blocks.has_ended { Origin::bytes(blocks.received.into_inner().into()) } else { Origin::arriving(blocks) })
    }))
}

/// Sends the header block, and tells which statement that was for.
fn ask(link: &mut Link, wanted: &Wanted) -> Result<u64> {
    if wanted.header.is_empty() {
        bail!(BadArguments, "over the native protocol, input() needs a structure");
    }
    link.tells_progress = false;
    link.has_uploaded = true;
    let mut packets = Vec::new();
    if link.dialect.has(revision::TABLE_COLUMNS) && wanted.columns.iter().any(|column| column.default.is_some()) {
        ColumnDescription::write_all(&wanted.columns, &mut packets);
    }
    link.dialect.write_rows(ServerCode::Data, &wanted.header, &Chunk::default(), &mut packets)?;
    link.send(&packets).map(|()| link.statement)
}

struct Blocks {
    link: Arc<Mutex<Link>>,
    statement: u64,
    gives_receipts: bool,
    wanted: column::Header,
    context: ThreadContext,
    received: io::Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Blocks {
    fn receive(&mut self) -> Result<()> {
        let link = &mut *self.link.lock();
        if link.statement != self.statement {
            bail!(QueryWasCancelled, "the INSERT has ended");
        }
        let block = match link.read_packet()? {
            ClientPacket::Data(block) => block,
            ClientPacket::Cancel => bail!(QueryWasCancelled, "the client has cancelled the INSERT"),
            _ => bail!(UnexpectedPacketFromClient, "the blocks of an INSERT must end with an empty one"),
        };
        // A file may have further columns, which are then skipped. Here they would be values that get lost.
        if let Some(other) = block.header.iter().find(|field| self.wanted.iter().all(|own| own.name != field.name)) {
            bail!(NoSuchColumnInTable, "a block has the column `{}`, which the INSERT does not take", other.name);
        }
        if !block.header.is_empty() && block.chunk.rows > 0 {
            formats::write_block(&block.header, &block.chunk, BlockLayout::default(), self.received.get_mut())?;
        }
        self.has_ended = block.header.is_empty();
        link.tells_progress = self.has_ended && link.dialect.has(revision::EVENTS_IN_INSERT);
        if self.gives_receipts {
            link.dialect.write_receipt(&mut link.wire.out)?;
        }
        // The last receipt leaves with the outcome.
        if self.has_ended { Ok(()) } else { link.send(&[]) }
    }
}

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let _attached = self.context.clone().attach();
        loop {
            match self.received.read(buffer)? {
                0 if !self.has_ended => self.received = io::Cursor::default(),
                len => return Ok(len),
            }
            self.receive().map_err(io::Error::other)?;
        }
    }
}
