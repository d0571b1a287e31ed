//! The body of a request. It goes on from the parameter `query`, so the statement may end in either, and its data follows.

use std::io::{self, BufReader, Read};
use std::sync::Arc;

use base::{Code, Error, Result, bail, error};
use bytes::{Buf, Bytes};
use formats::Compression;
use hyper::header::CONTENT_ENCODING;
use hyper::http::request::Parts;
use interpreter::Upload;
use parking_lot::Mutex;
use pipeline::ThreadContext;
use protocol::{FrameReader, Query};
use sources::file::Origin;
use syntax::{InlineData, StatementText};

use super::{Link, Options};
use crate::service::only_statement;

/// Data up to this size is received whole, which needs no further thread.
const WHOLE_BYTES: u64 = 1 << 20;

/// The bytes as they were before any compression.
pub struct RequestBody(Box<dyn Read + Send>);

impl RequestBody {
    pub fn open(link: &Link, head: &Parts, options: &Options) -> Result<Self> {
        let exchange = link.lock().exchange;
        let mut bytes: Box<dyn Read + Send> = Box::new(Arriving { link: link.clone(), exchange, piece: Bytes::new() });
        let encoding = head.headers.get(CONTENT_ENCODING).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let has_body = !link.lock().has_empty_body();
        if let Some(method) =
            Compression::choose(encoding.as_deref().filter(|&name| name != "identity"), "")?.filter(|_| has_body)
        {
            bytes = method.decompress(bytes).map_err(unreadable)?;
        }
        Ok(Self(if options.decompresses { Box::new(FrameReader::new(BufReader::new(bytes))) } else { bytes }))
    }

    /// Reads on until `bytes` has more than `len`. Tells whether the body has ended before that.
    pub fn read_up_to(&mut self, len: u64, bytes: &mut Vec<u8>) -> Result<bool> {
        let wanted = (len + 1).saturating_sub(bytes.len() as u64);
        self.0.by_ref().take(wanted).read_to_end(bytes).map_err(unreadable)?;
        Ok(bytes.len() as u64 <= len)
    }
}

fn unreadable(cause: io::Error) -> Error {
    Error::io(Code::CannotDecompress, "cannot read the body of the request", cause)
}

struct Arriving {
    link: Link,
    exchange: u64,
    piece: Bytes,
}

impl Read for Arriving {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.is_empty() {
            let mut connection = self.link.lock();
            if connection.exchange != self.exchange {
                return Err(io::Error::other(error!(QueryWasCancelled, "the request has been answered")));
            }
            let Some(piece) = connection.read_body().map_err(io::Error::other)? else { break };
            self.piece = piece;
        }
        (&mut self.piece).reader().read(buffer)
    }
}

/// The statement of a request, with its data.
pub struct Statement {
    /// It includes the data, unless that is streamed.
    pub text: Vec<u8>,
    data_start: Option<usize>,
    streamed: Option<Arc<Upload>>,
}

impl Statement {
    pub fn read(query: &[u8], mut body: RequestBody) -> Result<Self> {
        let mut text = query.to_vec();
        // A `;` after an INSERT in the URL is no part of its data.
        if let Some(start) =
            syntax::data_start(query).filter(|&start| matches!(query[start..].trim_ascii(), b"" | b";"))
        {
            text.truncate(start);
        }
        text.extend((!text.is_empty() && !text.ends_with(b"\n")).then_some(b'\n'));
        let mut is_whole = body.read_up_to(text.len() as u64 + WHOLE_BYTES, &mut text)?;
        // At the very end of what has been read, the name of a format may be cut in two.
        let mut data_start = syntax::data_start(&text).filter(|&start| is_whole || start < text.len());
        // VALUES may hold expressions only if they are read whole.
        let is_sql = data_start.is_none() || only_statement(&text, data_start)?.takes_values();
        if !is_whole && is_sql {
            is_whole = body.read_up_to(Query::MAX_BYTES, &mut text)?;
            data_start = syntax::data_start(&text);
        }
        let streamed = match data_start {
            _ if is_whole => None,
            Some(start) => Some(stream(text.split_off(start), body)),
            None => bail!(TooLargeStringSize, "the query is longer than {} bytes", Query::MAX_BYTES),
        };
        Ok(Self { text, data_start, streamed })
    }

    pub fn upload(&self) -> Option<Arc<Upload>> {
        self.streamed.clone()
    }

    pub fn with_data(&self) -> Result<StatementText<'_>> {
        let statement = only_statement(&self.text, self.data_start)?;
        let data = self
            .data_start
            .filter(|_| self.streamed.is_none())
            .map(|offset| InlineData { offset, bytes: &self.text[offset..] });
        Ok(StatementText { data: data.map(|data| syntax::as_whole(&statement, data)), ..statement })
    }
}

fn stream(first: Vec<u8>, RequestBody(rest): RequestBody) -> Arc<Upload> {
    let bytes = Mutex::new(Some(Read::chain(io::Cursor::new(first), rest)));
    Arc::new(Upload::new(move |_| {
        let bytes = bytes.lock().take().ok_or_else(|| error!(LogicalError, "the body has been read"))?;
        Ok(Origin::arriving(ForStatement { bytes, context: ThreadContext::current() }))
    }))
}

/// Reads on behalf of a statement, whose cancellation then ends a wait for the client.
struct ForStatement<R> {
    bytes: R,
    context: ThreadContext,
}

impl<R: Read> Read for ForStatement<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let _attached = self.context.clone().attach();
        self.bytes.read(buffer)
    }
}
