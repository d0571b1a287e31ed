//! One version of a file on a server, read by ranges.
//!
//! Each answer must be of the version that was first seen, so a file that changes is an error and never a mixture.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::task::Waker;
use std::time::SystemTime;

use base::memory::Share;
use base::{Result, bail, error};
use bytes::Bytes;
use parking_lot::Mutex;
use ureq::http::StatusCode;
use url::Url;

use super::client::{Client, Fault, Response, header, shown};
use super::pending::{Pending, wait_for};
use crate::{ByteSource, Compression, Feed, Origin, Reader, WaitPolicy};

/// What the first request asks for: the start of a file, or the end of one whose format has a footer.
const HEAD_BYTES: u64 = 1 << 20;
const TAIL_BYTES: u64 = 64 << 10;
/// The least that is fetched for a read that nobody has foreseen, since others often follow it.
const MIN_PIECE_BYTES: u64 = 16 << 10;
/// A longer range is fetched by several requests at once.
const MAX_PIECE_BYTES: u64 = 8 << 20;
/// Ranges are fetched as one if they are at most this far apart.
const MAX_GAP_BYTES: u64 = 4 << 10;
const MAX_READ_AHEAD_BYTES: usize = 64 << 20;
/// What the files of one store keep for a second reading.
const KEPT_BYTES: usize = 128 << 20;
/// What one file keeps, which covers the sample that its columns are inferred from.
const KEPT_OF_EACH: u64 = 16 << 20;

/// Sends a GET with these further headers. It gives the answer whatever its status, and the address that has answered.
pub(super) type Get = Box<dyn Fn(Vec<(String, String)>) -> Result<(Url, Response), Fault> + Send + Sync>;

/// What the files of one store share.
#[derive(Clone)]
pub(super) struct Link {
    pub client: Client,
    kept_bytes: Arc<AtomicU64>,
}

#[derive(Clone, Default)]
pub(super) struct Version {
    pub size: u64,
    pub tag: Option<String>,
    pub modified: Option<SystemTime>,
}

/// The pieces that somebody holds, with their ends, by their starts. They do not overlap.
type Pieces = BTreeMap<u64, (u64, Weak<Pending<Bytes>>)>;

struct Object {
    link: Link,
    get: Get,
    version: Version,
    pieces: Mutex<Pieces>,
    kept: Mutex<Vec<Piece>>,
}

#[derive(Clone)]
struct Piece {
    range: Range<u64>,
    bytes: Arc<Pending<Bytes>>,
}

/// Bytes that are on their way, or have arrived. Reading them costs no request for as long as this lives.
#[derive(Default)]
pub struct Prefetched(Vec<Piece>);

impl Prefetched {
    /// If they have not all arrived, `waker` is woken when the next has.
    pub fn is_ready(&self, waker: &Waker) -> bool {
        self.0.iter().all(|piece| piece.bytes.is_ready(waker))
    }

    pub fn has_arrived(&self) -> bool {
        self.0.iter().all(|piece| piece.bytes.has_ended())
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|piece| piece.range.end - piece.range.start).sum()
    }

    pub fn add(&mut self, more: Self) {
        self.0.extend(more.0);
    }
}

/// What the first answer about a file comes to.
enum First {
    Range(Version, u64, Bytes),
    /// The server has no ranges. The rest is still to come, unless the file is short.
    Whole(Bytes, Option<Reader>),
}

impl Link {
    pub fn new(client: Client) -> Self {
        Self { client, kept_bytes: Arc::default() }
    }

    /// Makes the first request. `path` tells the format.
    pub fn open(&self, name: String, path: PathBuf, get: Get) -> Result<Origin> {
        let client = self.client;
        let range =
            if has_footer(&path) { format!("bytes=-{TAIL_BYTES}") } else { format!("bytes=0-{}", HEAD_BYTES - 1) };
        let ((first, encoding, modified), get) = wait_for(move || {
            let ask = || {
                let (url, response) = get(vec![("range".into(), range.clone())])?;
                let (encoding, modified) = (encoding_of(&url, &response)?, version_of(&response, 0).modified);
                Ok((first_of(&url, response)?, encoding, modified))
            };
            Ok((client.retrying(ask)?, get))
        })?;
        let source: Arc<dyn ByteSource> = match first {
            First::Range(version, start, bytes) => {
                let object = self.object(get, version);
                let piece = Piece { range: start..start + bytes.len() as u64, bytes: Pending::ready(bytes) };
                object.pieces.lock().insert(start, (piece.range.end, Arc::downgrade(&piece.bytes)));
                object.keep(&piece);
                object
            }
            First::Whole(bytes, None) => Arc::new(bytes),
            First::Whole(head, Some(rest)) => Feed::start(io::Cursor::new(head).chain(rest)),
        };
        Ok(Origin { compression: encoding, ..origin_of(name, path, source, modified) })
    }

    /// For a file whose version a listing has told. It makes no request.
    pub fn open_listed(&self, name: String, path: PathBuf, get: Get, version: Version) -> Origin {
        let modified = version.modified;
        origin_of(name, path, self.object(get, version), modified)
    }

    fn object(&self, get: Get, version: Version) -> Arc<Object> {
        Arc::new(Object { link: self.clone(), get, version, pieces: Mutex::default(), kept: Mutex::default() })
    }
}

fn origin_of(name: String, path: PathBuf, source: Arc<dyn ByteSource>, modified: Option<SystemTime>) -> Origin {
    let is_empty_file = source.size() == Some(0);
    Origin { modified, is_empty_file, is_remote: true, ..Origin::new(name, path, source) }
}

fn has_footer(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["parquet", "orc", "arrow", "feather"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Object stores send the encoding that a file was stored with, whether it is asked for or not.
fn encoding_of(url: &Url, response: &Response) -> Result<Option<Compression>> {
    match header(response, "content-encoding").filter(|_| response.status().is_success()) {
        Some(name) if !["identity", "utf-8", "aws-chunked"].iter().any(|plain| name.eq_ignore_ascii_case(plain)) => {
            Compression::choose(Some(name), "").map_err(|error| error.context(format_args!("from {}", shown(url))))
        }
        _ => Ok(None),
    }
}

fn version_of(response: &Response, size: u64) -> Version {
    let modified = header(response, "last-modified").and_then(|text| jiff::fmt::rfc2822::parse(text).ok());
    Version {
        size,
        tag: header(response, "etag").map(String::from),
        modified: modified.and_then(|time| time.timestamp().try_into().ok()),
    }
}

/// The range that an answer holds, and the size of the file.
fn content_range(response: &Response) -> Option<(Range<u64>, u64)> {
    let (range, size) = header(response, "content-range")?.strip_prefix("bytes ")?.split_once('/')?;
    let (first, last) = range.split_once('-')?;
    let (range, size) = (first.parse().ok()?..last.parse::<u64>().ok()?.checked_add(1)?, size.parse().ok()?);
    (!range.is_empty() && range.end <= size).then_some((range, size))
}

fn first_of(url: &Url, response: Response) -> Result<First, Fault> {
    let mut bytes = Vec::new();
    match (response.status(), content_range(&response)) {
        // An empty file has no range to give.
        (StatusCode::RANGE_NOT_SATISFIABLE | StatusCode::NO_CONTENT, _) => Ok(First::Whole(Bytes::new(), None)),
        (StatusCode::PARTIAL_CONTENT, Some((range, size))) => {
            let version = version_of(&response, size);
            // What is missing of a body that breaks off is fetched like any other range.
            let _ = response
                .into_body()
                .into_reader()
                .take(HEAD_BYTES.min(range.end - range.start))
                .read_to_end(&mut bytes);
            Ok(First::Range(version, range.start, bytes.into()))
        }
        (StatusCode::PARTIAL_CONTENT, None) => Err(no_range(url).into()),
        (status, _) if status.is_success() => {
            let mut body = Whole { url: url.clone(), bytes: response.into_body().into_reader() };
            body.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes).map_err(|cause| Fault::of_body(url, cause))?;
            let has_more = bytes.len() as u64 == HEAD_BYTES;
            Ok(First::Whole(bytes.into(), has_more.then(|| Box::new(body) as Reader)))
        }
        _ => Err(Fault::of_status(url, response)),
    }
}

fn no_range(url: &Url) -> base::Error {
    error!(ReceivedErrorFromRemoteIoServer, "{} does not answer with the range that was asked for", shown(url))
}

/// The body of a whole file, which cannot be taken up again where it broke off.
struct Whole {
    url: Url,
    bytes: ureq::BodyReader<'static>,
}

impl Read for Whole {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer).map_err(|cause| io::Error::other(Fault::of_body(&self.url, cause).error))
    }
}

impl Object {
    /// Pieces that cover a range, in order. Those that nobody holds are fetched now.
    fn cover(self: &Arc<Self>, range: Range<u64>, least_bytes: u64) -> Vec<Piece> {
        let mut pieces = self.pieces.lock();
        pieces.retain(|_, (_, bytes)| bytes.strong_count() > 0);
        let mut found = Vec::new();
        let mut next = range.start;
        while next < range.end.min(self.version.size) {
            let held = pieces.range(..=next).next_back().filter(|(_, (end, _))| next < *end);
            let piece =
                held.and_then(|(&start, (end, bytes))| Some(Piece { range: start..*end, bytes: bytes.upgrade()? }));
            let piece = piece.unwrap_or_else(|| {
                let limit = pieces.range(next + 1..).next().map_or(self.version.size, |(&start, _)| start);
                let range = next..range.end.max(next + least_bytes).min(next + MAX_PIECE_BYTES).min(limit);
                let (object, wanted) = (self.clone(), range.clone());
                let bytes = Pending::start(move || object.fetch(wanted));
                pieces.insert(next, (range.end, Arc::downgrade(&bytes)));
                Piece { range, bytes }
            });
            next = piece.range.end;
            found.push(piece);
        }
        found
    }

    fn keep(&self, piece: &Piece) {
        let mut kept = self.kept.lock();
        let len = |piece: &Piece| piece.range.end - piece.range.start;
        if kept.iter().all(|known| known.range != piece.range)
            && kept.iter().map(len).sum::<u64>() + len(piece) <= KEPT_OF_EACH
            && self.link.kept_bytes.fetch_add(len(piece), Relaxed) < Share::PREFETCHED.cap(KEPT_BYTES) as u64
        {
            kept.push(piece.clone());
        }
    }

    fn fetch(&self, range: Range<u64>) -> Result<Bytes> {
        let len = range.end - range.start;
        let mut bytes = Vec::with_capacity(len as usize);
        // A server may give less than is asked for.
        while (bytes.len() as u64) < len {
            self.link.client.retrying(|| self.fetch_some(range.start + bytes.len() as u64..range.end, &mut bytes))?;
        }
        Ok(bytes.into())
    }

    fn fetch_some(&self, range: Range<u64>, bytes: &mut Vec<u8>) -> Result<(), Fault> {
        let mut headers = vec![("range".into(), format!("bytes={}-{}", range.start, range.end - 1))];
        // A weak tag never matches.
        headers.extend(self.version.tag.clone().filter(|tag| tag.starts_with('"')).map(|tag| ("if-match".into(), tag)));
        let (url, response) = (self.get)(headers)?;
        let (given, size) = match (response.status(), content_range(&response)) {
            (StatusCode::PARTIAL_CONTENT, Some(given)) => given,
            // A server may answer so if the range is all of the file.
            (StatusCode::OK, _) if let Some(size) = response.body().content_length() => (0..size, size),
            (StatusCode::PRECONDITION_FAILED | StatusCode::RANGE_NOT_SATISFIABLE, _) => {
                return Err(changed(&url).into());
            }
            (status, _) if status.is_success() => return Err(no_range(&url).into()),
            _ => return Err(Fault::of_status(&url, response)),
        };
        self.expect_version(&url, &version_of(&response, size))?;
        if given.start != range.start || given.is_empty() {
            return Err(no_range(&url).into());
        }
        let len = given.end.min(range.end) - range.start;
        // To read past the end gives the connection back for the next request.
        let mut body = response.into_body().into_reader().take(len + u64::from(given.end <= range.end));
        let full_len = bytes.len() + len as usize;
        let outcome = body.read_to_end(bytes);
        bytes.truncate(full_len);
        match outcome {
            _ if bytes.len() == full_len => Ok(()),
            outcome => Err(Fault::of_body(&url, outcome.err().unwrap_or_else(|| ErrorKind::UnexpectedEof.into()))),
        }
    }

    fn expect_version(&self, url: &Url, given: &Version) -> Result<()> {
        let own = &self.version;
        let is_same = match (&own.tag, &given.tag) {
            (Some(own), Some(given)) => own.trim_matches('"') == given.trim_matches('"'),
            // A listing tells the time more finely than a header does.
            _ => own
                .modified
                .zip(given.modified)
                .is_none_or(|(own, given)| own.duration_since(given).is_ok_and(|difference| difference.as_secs() == 0)),
        };
        if !is_same || given.size != own.size {
            return Err(changed(url));
        }
        Ok(())
    }
}

fn changed(url: &Url) -> base::Error {
    error!(FileChangedDuringRead, "{} has changed while it was read", shown(url))
}

impl ByteSource for Object {
    fn size(&self) -> Option<u64> {
        Some(self.version.size)
    }

    fn stream(self: Arc<Self>, range: Range<u64>, wait_policy: &WaitPolicy) -> io::Result<Reader> {
        Ok(Box::new(Ahead {
            start: range.start,
            rest: range.start..range.end.min(self.version.size),
            pieces: VecDeque::new(),
            ends_wait_after: wait_policy.ends_after,
            object: self,
        }))
    }

    fn read_at(self: Arc<Self>, start: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut filled = 0;
        for piece in self.cover(start..start + buffer.len() as u64, MIN_PIECE_BYTES) {
            if piece.range.end - piece.range.start <= MIN_PIECE_BYTES {
                self.keep(&piece);
            }
            filled += piece.read(start + filled as u64, &mut buffer[filled..]).map_err(io::Error::other)?;
        }
        if filled == buffer.len() { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) }
    }

    fn prefetch(self: Arc<Self>, mut ranges: Vec<Range<u64>>) -> Option<Prefetched> {
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, merged| {
            let is_near = next.start <= merged.end.saturating_add(MAX_GAP_BYTES);
            merged.end = if is_near { merged.end.max(next.end) } else { merged.end };
            is_near
        });
        Some(Prefetched(ranges.into_iter().flat_map(|range| self.cover(range, 0)).collect()))
    }
}

impl Piece {
    /// Waits for the bytes, and copies those from `offset` in the file on.
    fn read(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        let bytes = self.bytes.wait()?;
        let Some(rest) = bytes.get((offset - self.range.start) as usize..) else {
            bail!(LogicalError, "a piece of a remote file lacks the bytes that it was fetched for")
        };
        let len = rest.len().min(buffer.len());
        buffer[..len].copy_from_slice(&rest[..len]);
        Ok(len)
    }
}

/// A stream that fetches ahead by as much as it has given, so that a reader of a few bytes costs few.
struct Ahead {
    object: Arc<Object>,
    start: u64,
    rest: Range<u64>,
    pieces: VecDeque<Piece>,
    ends_wait_after: Option<u64>,
}

impl Read for Ahead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.pieces.pop_front_if(|piece| piece.range.end <= self.rest.start).is_some() {}
        let given = self.rest.start - self.start;
        let wanted = (2 * given).clamp(1, Share::PREFETCHED.cap(MAX_READ_AHEAD_BYTES).max(1) as u64);
        let covered = self.pieces.back().map_or(self.rest.start, |piece| piece.range.end);
        if covered - self.rest.start < wanted.div_ceil(2) {
            // A stream from the start is of a whole file. Others are of a header or a page.
            let least_bytes = if self.start == 0 { HEAD_BYTES } else { MIN_PIECE_BYTES };
            let more = self.object.cover(covered..self.rest.end.min(self.rest.start + wanted), least_bytes);
            more.iter().filter(|_| self.start == 0).for_each(|piece| self.object.keep(piece));
            self.pieces.extend(more);
        }
        let Some(piece) = self.pieces.front().filter(|_| !self.rest.is_empty()) else { return Ok(0) };
        if !piece.bytes.has_ended() && self.ends_wait_after.is_some_and(|bytes| given >= bytes) {
            return Err(ErrorKind::WouldBlock.into());
        }
        let len = (self.rest.end - self.rest.start).min(buffer.len() as u64) as usize;
        let len = piece.read(self.rest.start, &mut buffer[..len]).map_err(io::Error::other)?;
        self.rest.start += len as u64;
        Ok(len)
    }
}
