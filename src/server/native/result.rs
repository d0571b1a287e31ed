//! Sending a result as blocks.

use std::sync::Arc;

use base::{FormatSettings, Result};
use column::{Chunk, Header};
use formats::{Encoder, Format, Summary, unpack};
use interpreter::Client;
use parking_lot::Mutex;
use pipeline::ReadProgress;
use protocol::{Dialect, Profile, ServerCode};
use sources::output::ResultSink;

use super::link::Link;

pub struct NativeClient<'a> {
    pub link: &'a Arc<Mutex<Link>>,
    pub has_result: bool,
}

impl<'a> NativeClient<'a> {
    pub fn new(link: &'a Arc<Mutex<Link>>) -> Self {
        Self { link, has_result: false }
    }
}

impl Client for NativeClient<'_> {
    fn sink(
        &mut self,
        named: Option<&'static Format>,
        header: &Header,
        settings: &FormatSettings,
    ) -> Result<Box<dyn ResultSink + '_>> {
        self.has_result = true;
        let dialect = Dialect {
            objects_are_text: settings.output_format_native_write_json_as_string,
            ..self.link.lock().dialect
        };
        let is_discarded = named.is_some_and(|format| format.name() == "Null");
        let packets = Arc::new(DataPackets { header: header.clone(), dialect });
        Ok(Box::new(BlockSink { link: self.link, packets, is_discarded, profile: Profile::default(), has_sent: false }))
    }

    fn notify(&mut self, notice: &str) {
        let link = &mut *self.link.lock();
        let _ = link.dialect.write_warning(notice, engine::unix_time(), &mut link.wire.out);
    }
}

/// Makes whole packets, so that even their compression is done on all lanes.
struct DataPackets {
    header: Header,
    dialect: Dialect,
}

impl Encoder for DataPackets {
    fn append(&self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        self.dialect.write_rows(ServerCode::Data, &self.header, chunk, out)
    }
}

struct BlockSink<'a> {
    link: &'a Mutex<Link>,
    packets: Arc<DataPackets>,
    /// As in ClickHouse, `FORMAT Null` sends no block at all.
    is_discarded: bool,
    profile: Profile,
    has_sent: bool,
}

impl BlockSink<'_> {
    /// The first block has no rows, and tells the columns.
    fn send(&mut self, packets: &[u8]) -> Result<()> {
        let mut link = self.link.lock();
        if !std::mem::replace(&mut self.has_sent, true) {
            self.packets.append(&Chunk::default(), &mut link.wire.out)?;
        }
        link.send_soon(packets)
    }
}

impl ResultSink for BlockSink<'_> {
    fn encoder(&self) -> Option<Arc<dyn Encoder>> {
        (!self.is_discarded).then(|| self.packets.clone() as _)
    }

    fn block(&mut self, chunk: Chunk) -> Result<()> {
        if self.is_discarded {
            return Ok(());
        }
        let (packet, rows) = unpack(&chunk);
        self.profile.rows += rows;
        self.profile.blocks += 1;
        self.profile.bytes += packet.len() as u64;
        self.send(packet)
    }

    /// The attendant tells of it, since it must also while there is no sink.
    fn progress(&mut self, _: ReadProgress) -> Result<()> {
        Ok(())
    }

    fn end(&mut self, summary: &Summary) -> Result<()> {
        if self.is_discarded {
            return Ok(());
        }
        let DataPackets { header, dialect } = &*self.packets;
        let mut last = Vec::new();
        for (code, rows) in [(ServerCode::Totals, &summary.totals), (ServerCode::Extremes, &summary.extremes)] {
            rows.iter().try_for_each(|rows| dialect.write_rows(code, header, rows, &mut last))?;
        }
        Profile { rows_before_limit: summary.rows_before_limit, ..self.profile }.write(&mut last);
        dialect.write_rows(ServerCode::Data, &[], &Chunk::default(), &mut last)?;
        self.send(&last)
    }

    fn has_sent(&self) -> bool {
        self.has_sent
    }
}
