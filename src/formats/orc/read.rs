//! Reading an ORC file by its footer. Only the streams of the wanted columns are touched.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;

use base::memory::Share;
use base::{Error, Result, bail, error};
use column::{Chunk, Column, Header};
use prost::Message;

use super::columns::{ColumnReader, StripeIndex, spread};
use super::messages::{Codec, Footer, Postscript, Stripe};
use super::runs::Bits;
use super::schema::{self, Node};
use super::stream::{BLOCK_BYTES, Streams, io_failure};
use super::{MARK, damaged};
use crate::read::Input;
use crate::{Blob, OpenOptions, Piece, Pieces, Prefetched, RowSchema};

const BATCH_ROWS: usize = 32 << 10;

struct Orc {
    name: String,
    streams: Streams,
    stripes: Vec<Stripe>,
    header: Header,
    nodes: Vec<Node>,
}

pub(crate) fn open(blob: Blob, options: OpenOptions) -> Result<Arc<dyn RowSchema>> {
    let read = || {
        let (streams, footer) = read_tail(blob)?;
        let (fields, nodes) = schema::columns(&footer.types, options)?;
        Ok(Orc { name: options.name.into(), streams, stripes: footer.stripes, header: fields.into(), nodes })
    };
    Ok(Arc::new(read().map_err(|error: Error| error.context(format_args!("in {}", options.name)))?))
}

/// A file ends with its footer, the postscript, and a byte with the length of that.
fn read_tail(blob: Blob) -> Result<(Streams, Footer)> {
    const MAX_TAIL_BYTES: u64 = 256;
    let tail_start = blob.size().saturating_sub(MAX_TAIL_BYTES);
    let tail = blob.read(tail_start, (blob.size() - tail_start) as usize).map_err(io_failure)?;
    let find = || {
        let (&len, before) = tail.split_last()?;
        let start = before.len().checked_sub(len.into())?;
        let postscript = Postscript::decode(&before[start..]).ok()?;
        // Hive 0.11 has the mark only at the start.
        let is_marked = match &postscript.mark {
            Some(mark) => mark == MARK,
            None => postscript.footer_bytes > 0 && blob.read(0, MARK.len()).ok()? == MARK,
        };
        let footer_start = (tail_start + start as u64).checked_sub(postscript.footer_bytes)?;
        is_marked.then_some((postscript, footer_start))
    };
    let Some((postscript, footer_start)) = find() else {
        bail!(IncorrectData, "the file does not end as ORC does, so it is cut short or in another format")
    };
    if postscript.version.first().is_some_and(|&major| major > 0) {
        bail!(NotImplemented, "only the versions 0.11 and 0.12 of ORC can be read");
    }
    let codec = match Codec::try_from(postscript.codec).map_err(|_| damaged("the postscript"))? {
        codec @ (Codec::Lzo | Codec::Brotli) => {
            bail!(NotImplemented, "ORC that is compressed with {codec:?} cannot be read")
        }
        codec => codec,
    };
    let streams =
        Streams { blob, codec, block_bytes: postscript.block_bytes.map_or(BLOCK_BYTES, |bytes| bytes as usize) };
    let footer: Footer = streams.message(footer_start, postscript.footer_bytes)?;
    if footer.encryption.is_some() {
        bail!(NotImplemented, "ORC with encrypted columns cannot be read");
    }
    let rows = footer.stripes.iter().map(|stripe| u32::try_from(stripe.rows).ok().map(u64::from)).sum::<Option<u64>>();
    if rows.is_none_or(|rows| footer.rows.is_some_and(|total| total != rows)) {
        return Err(damaged("the count of rows"));
    }
    Ok((streams, footer))
}

impl RowSchema for Orc {
    fn header(&self) -> &Header {
        &self.header
    }

    fn holds_input(&self) -> bool {
        true
    }

    fn read(self: Arc<Self>, _: Input, columns: Vec<usize>) -> Result<Box<dyn Pieces>> {
        let stripes = self.stripes.clone().into_iter();
        Ok(Box::new(Batches {
            file: self,
            columns,
            stripes,
            current: Arc::default(),
            ahead: VecDeque::new(),
            next_row: 0,
        }))
    }
}

struct Batches {
    file: Arc<Orc>,
    columns: Vec<usize>,
    stripes: std::vec::IntoIter<Stripe>,
    current: Arc<OpenStripe>,
    /// Of a remote file, some stripes are on their way while the current one is decoded.
    ahead: VecDeque<Result<OpenStripe>>,
    next_row: usize,
}

#[derive(Default)]
struct OpenStripe {
    decoders: Vec<Mutex<Decoder>>,
    rows: usize,
    fetched: Option<Prefetched>,
}

impl Batches {
    fn next_stripe(&mut self) -> Option<Result<OpenStripe>> {
        const MAX_STRIPES_AHEAD: usize = 8;
        const MAX_BYTES_AHEAD: usize = 128 << 20;
        let has_room = |ahead: &VecDeque<Result<OpenStripe>>| {
            let bytes =
                ahead.iter().map(|stripe| Some(stripe.as_ref().ok()?.fetched.as_ref()?.bytes())).sum::<Option<u64>>();
            ahead.len() < MAX_STRIPES_AHEAD
                && bytes.is_some_and(|bytes| bytes <= Share::PREFETCHED.cap(MAX_BYTES_AHEAD) as u64)
        };
        // Two for each one that is taken, so that a query which stops early has fetched little more than it needs.
        for _ in 0..2 {
            if has_room(&self.ahead)
                && let Some(stripe) = self.stripes.find(|stripe| stripe.rows > 0)
            {
                self.ahead.push_back(self.open(&stripe));
            }
        }
        self.ahead.pop_front()
    }

    fn open(&self, stripe: &Stripe) -> Result<OpenStripe> {
        let rows = stripe.rows as usize;
        let index = StripeIndex::read(&self.file.streams, stripe)?;
        let decoder = |&column: &usize| {
            let node = &self.file.nodes[column];
            Ok(Mutex::new(Decoder {
                error_context: format!("in column `{}` of {}", self.file.header[column].name, self.file.name),
                row_presence: index.presence(0).filter(|_| node.id > 0),
                reader: Ok(index.reader(node)?),
                rows: 0..rows,
                decoded: HashMap::new(),
            }))
        };
        let decoders = self.columns.iter().map(decoder).collect::<Result<_>>()?;
        Ok(OpenStripe { decoders, rows, fetched: index.prefetch() })
    }
}

impl Pieces for Batches {
    fn next_piece(&mut self) -> Result<Poll<Option<Piece>>> {
        if self.next_row == self.current.rows {
            let Some(stripe) = self.next_stripe() else { return Ok(Poll::Ready(None)) };
            self.current = Arc::new(stripe.map_err(|error| error.context(format_args!("in {}", self.file.name)))?);
            self.next_row = 0;
        }
        let first_row = self.next_row;
        let rows = BATCH_ROWS.min(self.current.rows - first_row);
        self.next_row += rows;
        let stripe = self.current.clone();
        let decode = move || {
            let batch =
                |decoder: &Mutex<Decoder>| decoder.lock().unwrap_or_else(PoisonError::into_inner).batch(first_row);
            Ok(Chunk::new(stripe.decoders.iter().map(batch).collect::<Result<_>>()?, rows))
        };
        Ok(Poll::Ready(Some(Box::new(decode))))
    }
}

/// One column of a stripe. It can only be decoded in order, so threads follow each other through the columns, each
/// with its own batch. One that gets ahead also decodes the batches that it has passed, and leaves them here.
struct Decoder {
    /// The column and the file, for errors.
    error_context: String,
    /// The struct at the root can be missing like any other.
    row_presence: Option<Bits>,
    /// After a failure, nothing that follows can be trusted.
    reader: Result<ColumnReader>,
    /// Those that are yet to be decoded.
    rows: std::ops::Range<usize>,
    /// By their first rows.
    decoded: HashMap<usize, Column>,
}

impl Decoder {
    fn batch(&mut self, first_row: usize) -> Result<Column> {
        while self.rows.start <= first_row {
            let rows = BATCH_ROWS.min(self.rows.len());
            let column = self.take(rows).inspect_err(|error| self.reader = Err(error.clone()));
            self.decoded.insert(self.rows.start, column.map_err(|error| error.context(&self.error_context))?);
            self.rows.start += rows;
        }
        self.decoded.remove(&first_row).ok_or_else(|| error!(LogicalError, "a batch of ORC is asked for twice"))
    }

    fn take(&mut self, rows: usize) -> Result<Column> {
        let reader = self.reader.as_mut().map_err(|error| error.clone())?;
        let column = match &mut self.row_presence {
            None => reader.take(rows)?,
            Some(bits) => {
                let present = bits.take(rows)?;
                spread(reader.take(present.count())?, &present, &reader.data_type)
            }
        };
        Ok(if reader.data_type.value_type().is_string() { column } else { column.into_flat() })
    }
}
