//! The response to a request.
//!
//! Its first bytes are held back, so that a short result has a length and an early error has a status. An error that comes
//! later is written into the body, which then breaks off.

use std::io::{self, Seek, Write};

use base::{Code, Error, FormatSettings, Result};
use column::Header;
use formats::{Compression, Compressor, Effort, Format};
use hyper::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, HeaderName, HeaderValue, WWW_AUTHENTICATE};
use hyper::http::request::Parts;
use hyper::{Response, StatusCode, Version};
use interpreter::{Client, Session};
use pipeline::Progress;
use sources::output::{FormatSink, ResultSink, cannot_write};
use tempfile::SpooledTempFile;

use super::options::is_on;
use super::{Link, Options};

const HELD_BYTES: usize = 1 << 20;
const PLAIN_TEXT: &str = "text/plain; charset=UTF-8";
/// The values of `Accept-Encoding`, the quickest first.
const ENCODINGS: [&str; 6] = ["lz4", "zstd", "gzip", "deflate", "br", "xz"];
/// Clients look for a late error only this far from the end.
const MAX_LATE_ERROR_BYTES: usize = 15 << 10;

pub struct Reply<'a> {
    pub result_rows: u64,
    link: &'a Link,
    progress: &'a Progress,
    head: Response<()>,
    format: &'static Format,
    packing: Packing,
    waits_for_end: bool,
    /// What has not been sent, while the head has not been either.
    held: SpooledTempFile,
    result_bytes: u64,
    /// Once the head has been sent, where the body goes.
    stream: Option<Box<dyn Compressor>>,
    /// Marks a late error, which no data can then imitate.
    tag: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    None,
    Encoding(&'static str),
    Frames,
}

pub fn error_text(error: &Error) -> String {
    format!("Code: {}. {}\n", error.number(), protocol::exception_text(error))
}

impl<'a> Reply<'a> {
    pub fn new(link: &'a Link, version: Version, progress: &'a Progress) -> Self {
        Self {
            result_rows: 0,
            link,
            progress,
            head: Response::default(),
            format: &Format::all()[0],
            packing: Packing::None,
            // Without chunks, a body that breaks off would look whole.
            waits_for_end: version < Version::HTTP_11,
            held: SpooledTempFile::new(2 * HELD_BYTES),
            result_bytes: 0,
            stream: None,
            tag: String::from_iter(std::iter::repeat_with(fastrand::lowercase).take(16)),
        }
    }

    /// Takes on what the request and its session ask of the response.
    pub fn prepare(&mut self, head: &Parts, options: &Options, session: &Session, own_zone: &str) -> Result<()> {
        let setting = |name| options.settings.iter().rfind(|setting| setting.0 == name).map(|setting| &setting.1);
        let zone = setting("session_timezone").unwrap_or(&session.settings.session_timezone);
        self.set("x-clickhouse-query-id", &session.next_query_id);
        self.set("x-clickhouse-timezone", if zone.is_empty() { own_zone } else { zone });
        self.set("x-clickhouse-exception-tag", &self.tag.clone());
        self.format = options.default_format.as_deref().map_or(Ok(self.format), Format::by_name)?;
        self.waits_for_end |= options.waits_for_end;

        const MAY_ENCODE: &str = "enable_http_compression";
        let may_encode = setting(MAY_ENCODE)
            .map_or(Ok(session.settings.enable_http_compression), |value| is_on(MAY_ENCODE, value))?;
        let accepted = head.headers.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
        self.packing = match ENCODINGS.into_iter().find(|name| may_encode && accepts(accepted, name)) {
            _ if options.compresses => Packing::Frames,
            Some(name) => Packing::Encoding(name),
            None => Packing::None,
        };
        Ok(())
    }

    pub fn page(mut self, status: StatusCode, text: &str) -> Result<()> {
        *self.head.status_mut() = status;
        self.set(CONTENT_TYPE.as_str(), PLAIN_TEXT);
        self.send_whole(text.into())
    }

    pub fn finish(mut self, outcome: Result<()>) -> Result<()> {
        let failed = |cause| cannot_write("the response", cause);
        match (outcome, self.stream.take()) {
            (Ok(()), None) if self.result_bytes == 0 || self.packing == Packing::None && !self.held.is_rolled() => {
                let held = std::mem::replace(&mut self.held, SpooledTempFile::new(0));
                let bytes = if let tempfile::SpooledData::InMemory(bytes) = held.into_inner() {
                    bytes.into_inner()
                } else {
                    Vec::new()
                };
                self.summarize();
                self.send_whole(bytes)
            }
            (Ok(()), stream) => {
                stream.map_or_else(|| self.release(), Ok).and_then(Compressor::end).map_err(failed)?;
                self.link.lock().end_response(Default::default())
            }
            (Err(error), None) => self.fail(&error),
            (Err(error), Some(mut stream)) => {
                let mut text = error_text(&error);
                text.truncate(text.floor_char_boundary(MAX_LATE_ERROR_BYTES));
                let message = text.trim_end();
                let tag = &self.tag;
                write!(
                    stream,
                    "\r\n__exception__\r\n{tag}\r\n{message}\n{} {tag}\r\n__exception__\r\n",
                    message.len() + 1
                )
                .and_then(|()| stream.flush())
                .map_err(failed)?;
                // Before the compressor is dropped, which would write a proper end.
                self.link.lock().break_off();
                Err(error)
            }
        }
    }

    fn fail(mut self, error: &Error) -> Result<()> {
        self.set("x-clickhouse-exception-code", &error.number().to_string());
        if error.code() == Code::AuthenticationFailed {
            self.set(WWW_AUTHENTICATE.as_str(), "Basic realm=\"granula\"");
        }
        self.summarize();
        self.page(status_of(error.code()), &error_text(error))
    }

    /// Characters that a header cannot hold are left out.
    fn set(&mut self, name: &'static str, value: &str) {
        if let Ok(value) = HeaderValue::from_bytes(value.replace(char::is_control, "").as_bytes()) {
            self.head.headers_mut().insert(HeaderName::from_static(name), value);
        }
    }

    fn summarize(&mut self) {
        let read = self.progress.snapshot();
        let written = self.progress.written();
        let figures = [
            ("read_rows", read.rows),
            ("read_bytes", read.bytes),
            ("written_rows", written.rows),
            ("written_bytes", written.bytes),
            ("total_rows_to_read", read.total_rows),
            ("result_rows", self.result_rows + written.rows),
            ("result_bytes", self.result_bytes + written.bytes),
            ("elapsed_ns", self.progress.elapsed().as_nanos() as u64),
        ];
        let members = figures.map(|(name, number)| format!("\"{name}\":\"{number}\""));
        self.set("x-clickhouse-summary", &format!("{{{}}}", members.join(",")));
    }

    fn take_head(&mut self) -> Response<()> {
        // A browser must not find a page in a result.
        self.set("x-content-type-options", "nosniff");
        std::mem::take(&mut self.head)
    }

    fn send_whole(mut self, bytes: Vec<u8>) -> Result<()> {
        let head = self.take_head();
        let mut connection = self.link.lock();
        connection.begin_response(head, Some(bytes.len() as u64));
        connection.end_response(bytes.into())
    }

    /// Sends the head and what was held back, and gives the stream for the rest.
    fn release(&mut self) -> io::Result<Box<dyn Compressor>> {
        let mut method = None;
        if let Packing::Encoding(name) = self.packing {
            self.set(CONTENT_ENCODING.as_str(), name);
            method = Compression::choose(Some(name), "").map_err(io::Error::other)?;
        }
        self.summarize();
        let head = self.take_head();
        self.link.lock().begin_response(head, None);
        let pieces = Pieces { link: self.link.clone(), are_frames: self.packing == Packing::Frames };
        let mut stream = Compression::writer(method, Effort::default(), pieces)?;
        self.held.rewind()?;
        io::copy(&mut self.held, &mut stream).map(|_| stream)
    }
}

impl Write for Reply<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.result_bytes += bytes.len() as u64;
        if self.stream.is_none() && !self.waits_for_end && self.result_bytes > HELD_BYTES as u64 {
            self.stream = Some(self.release()?);
        }
        let out: &mut dyn Write = if let Some(stream) = &mut self.stream { stream } else { &mut self.held };
        out.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.as_mut().map_or(Ok(()), Write::flush)
    }
}

impl Client for Reply<'_> {
    fn sink(
        &mut self,
        named: Option<&'static Format>,
        header: &Header,
        settings: &FormatSettings,
    ) -> Result<Box<dyn ResultSink + '_>> {
        let format = named.unwrap_or(self.format);
        self.set("x-clickhouse-format", format.name());
        self.set(CONTENT_TYPE.as_str(), format.media_type());
        Ok(Box::new(FormatSink::new(format.writer(header, settings)?, self, "the response")))
    }

    fn file_format(&self) -> &'static Format {
        self.format
    }

    /// One that comes after the head has left cannot be told.
    fn notify(&mut self, notice: &str) {
        if let Ok(value) = HeaderValue::from_bytes(notice.replace(char::is_control, " ").as_bytes()) {
            self.head.headers_mut().append("x-granula-notice", value);
        }
    }
}

/// Sends each write as it comes.
struct Pieces {
    link: Link,
    are_frames: bool,
}

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(HELD_BYTES)];
        let mut piece = Vec::new();
        if self.are_frames {
            protocol::write_frames(bytes, &mut piece)
        } else {
            piece.extend(bytes)
        }
        self.link.lock().send(piece.into()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether a list such as `gzip, br;q=0` has an encoding, with a weight above 0.
fn accepts(list: &str, encoding: &str) -> bool {
    list.split(',').any(|entry| {
        let (name, weight) = entry.split_once(";").unwrap_or((entry, "q=1"));
        name.trim().eq_ignore_ascii_case(encoding) && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}

fn status_of(code: Code) -> StatusCode {
    use Code::*;
    match code {
        AuthenticationFailed => StatusCode::UNAUTHORIZED,
        AccessDenied | Readonly | DatabaseAccessDenied | UnacceptableUrl => StatusCode::FORBIDDEN,
        UnknownTable
        | UnknownDatabase
        | UnknownFunction
        | UnknownAggregateFunction
        | UnknownIdentifier
        | UnknownType
        | UnknownStorage
        | UnknownSetting
        | UnknownFormat
        | UnknownDatabaseEngine
        | SessionNotFound => StatusCode::NOT_FOUND,
        SyntaxError
        | BadArguments
        | IncorrectData
        | TypeMismatch
        | DuplicateColumn
        | IllegalColumn
        | ThereIsNoColumn
        | TooDeepAst
        | TooBigAst
        | CannotParseText
        | CannotParseEscapeSequence
        | CannotParseQuotedString
        | CannotParseDate
        | CannotParseDatetime
        | CannotParseNumber
        | CannotParseInputAssertionFailed
        | CannotParseUuid
        | CannotParseIpv4
        | CannotParseIpv6
        | CannotCompileRegexp
        | ValueIsOutOfRangeOfDataType
        | UnknownElementOfEnum => StatusCode::BAD_REQUEST,
        TimeoutExceeded | SocketTimeout => StatusCode::REQUEST_TIMEOUT,
        NotImplemented => StatusCode::NOT_IMPLEMENTED,
        TooManySimultaneousQueries | NoFreeConnection => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
