//! Writing an object. Its parts go up as they are filled, and it gets its key only when it is committed.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use base::watch::Watch;
use base::{Error, Result, bail, error};
use bytes::Bytes;
use parking_lot::Mutex;
use rusty_s3::S3Action;
use rusty_s3::actions::CreateMultipartUpload;
use ureq::http::{Method, StatusCode};

use super::bucket::{Bucket, SIGNATURE_LIFE, Service, Signer, key_of};
use super::client::{Client, Fault, Request, document, header};
use super::pending::{Pending, wait_for};

/// The size of the first parts. It doubles after each thousand, since S3 takes only ten thousand.
const PART_BYTES: usize = 8 << 20;
const PARTS_OF_ONE_SIZE: usize = 1000;
const MAX_PARTS: usize = 10_000;
const PARTS_UNDER_WAY: usize = 4;
/// An object up to this size waits in memory for its commit, which then takes one request.
const SMALL_BYTES: usize = 1 << 20;
const TRIES_TO_ABORT: u64 = 3;

/// If it is dropped before its commit, it leaves no object and no open upload.
pub struct Upload(Arc<Mutex<State>>);

struct State {
    service: Arc<Service>,
    key: String,
    name: String,
    replaces: bool,
    buffer: Vec<u8>,
    /// Of the multipart upload, from its start to its commit.
    id: Option<Arc<Pending<String>>>,
    /// Each gives its tag.
    parts: Vec<Arc<Pending<String>>>,
}

impl Upload {
    /// Unless it `replaces`, it fails now or at its commit if the key is taken.
    pub fn create(bucket: &Bucket, key: &str, replaces: bool) -> Result<Self> {
        let name = bucket.name_of(key);
        if key_of(key.as_ref())?.is_empty() || key.ends_with('/') {
            bail!(BadArguments, "{name} is a folder, and not the name of an object");
        } else if !replaces && bucket.has(key)? {
            return Err(taken(&name));
        }
        let service = bucket.service.clone();
        let state = State { service, key: key.into(), name, replaces, buffer: Vec::new(), id: None, parts: Vec::new() };
        Ok(Self(Arc::new(Mutex::new(state))))
    }

    pub fn writer(&self) -> impl Write + Send + use<> {
        Writer(self.0.clone())
    }

    /// Sends what is left, so that all that can fail has, but for the commit.
    pub fn close(&self) -> Result<()> {
        let mut state = self.0.lock();
        if state.buffer.len() > if state.id.is_some() { 0 } else { SMALL_BYTES } {
            state.send_part()?;
        }
        state.buffer.shrink_to_fit();
        state.parts.iter().try_for_each(|part| part.wait().map(drop))
    }

    pub fn commit(self) -> Result<()> {
        self.close()?;
        let mut state = self.0.lock();
        let id = state.id.as_ref().map(|id| id.wait()).transpose()?;
        let tags = state.parts.iter().map(|part| part.wait()).collect::<Result<Vec<_>>>()?;
        let whole = Bytes::from(std::mem::take(&mut state.buffer));
        let (service, key, name, replaces) =
            (state.service.clone(), state.key.clone(), state.name.clone(), state.replaces);
        let request = move |(bucket, credentials): Signer| {
            let request = match &id {
                Some(id) => {
                    let action =
                        bucket.complete_multipart_upload(credentials, &key, id, tags.iter().map(String::as_str));
                    let url = action.sign(SIGNATURE_LIFE);
                    Request { body: action.body().into(), ..Request::new(Method::POST, url) }
                }
                None => {
                    let url = bucket.put_object(credentials, &key).sign(SIGNATURE_LIFE);
                    Request { body: whole.clone(), ..Request::new(Method::PUT, url) }
                }
            };
            if replaces { request } else { request.with("if-none-match", "*") }
        };
        // Once the request is out, a cancellation could not tell whether the object is there.
        base::watch::check_time()?;
        let _patient = Watch::current().map(|watch| unstoppable(watch).install());
        service.link.client.retrying(|| match service.send(&request)? {
            (_, response) if response.status() == StatusCode::PRECONDITION_FAILED => Err(taken(&name).into()),
            (url, response) => match document(&url, response)? {
                // S3 sends the status before it has joined the parts.
                text if text.contains("<Error>") => Err(Fault::of_answer(&url, StatusCode::OK, &text)),
                _ => Ok(()),
            },
        })?;
        state.id = None;
        Ok(())
    }
}

fn unstoppable(watch: Watch) -> Watch {
    Watch { cancellation: Default::default(), started: Instant::now(), time_limit: None, ..watch }
}

fn taken(name: &str) -> Error {
    error!(FileAlreadyExists, "{name} exists already")
}

impl State {
    fn send_part(&mut self) -> Result<()> {
        if self.parts.len() == MAX_PARTS {
            bail!(TooManyBytes, "{} would have more than {MAX_PARTS} parts", self.name);
        }
        if let Some(earlier) = self.parts.len().checked_sub(PARTS_UNDER_WAY) {
            self.parts[earlier].wait()?;
        }
        let (service, key) = (self.service.clone(), self.key.clone());
        let id = self.id.get_or_insert_with(|| begin(service.clone(), key.clone())).wait()?;
        let body = Bytes::from(std::mem::take(&mut self.buffer));
        let number = self.parts.len() as u16 + 1;
        self.parts.push(Pending::start(move || {
            service.link.client.retrying(|| {
                let (url, response) = service.send(|(bucket, credentials)| {
                    let url = bucket.upload_part(credentials, &key, number, &id).sign(SIGNATURE_LIFE);
                    Request { body: body.clone(), ..Request::new(Method::PUT, url) }
                })?;
                let tag = header(&response, "etag").map(String::from);
                document(&url, response)?;
                Ok(tag.ok_or_else(|| error!(S3Error, "the server gives a part no ETag"))?)
            })
        }));
        Ok(())
    }

    fn abort(&mut self) -> Result<()> {
        let Some(id) = self.id.take() else { return Ok(()) };
        let _patient = Watch::current().map(|watch| unstoppable(watch).install());
        // A part that arrives after the abort would stay, and be billed.
        self.parts.drain(..).for_each(|part| _ = part.wait());
        let (service, key, id) = (self.service.clone(), self.key.clone(), id.wait()?);
        wait_for(move || {
            Client { max_tries: TRIES_TO_ABORT, ..service.link.client }.retrying(|| {
                let (url, response) = service.send(|(bucket, credentials)| {
                    Request::new(
                        Method::DELETE,
                        bucket.abort_multipart_upload(credentials, &key, &id).sign(SIGNATURE_LIFE),
                    )
                })?;
                document(&url, response).map(drop)
            })
        })
    }
}

fn begin(service: Arc<Service>, key: String) -> Arc<Pending<String>> {
    Pending::start(move || {
        let text = service.link.client.retrying(|| {
            let (url, response) = service.send(|(bucket, credentials)| {
                Request::new(Method::POST, bucket.create_multipart_upload(credentials, &key).sign(SIGNATURE_LIFE))
            })?;
            document(&url, response)
        })?;
        let answer = CreateMultipartUpload::parse_response(&text);
        answer.map(|answer| answer.upload_id().into()).map_err(|cause| error!(S3Error, "an upload has no id: {cause}"))
    })
}

impl Drop for Upload {
    fn drop(&mut self) {
        // The statement has failed already, with an error that says more.
        let _ = self.0.lock().abort();
    }
}

struct Writer(Arc<Mutex<State>>);

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A compressor writes its end when it is dropped, which must not begin an upload that nobody would abort.
        if Arc::strong_count(&self.0) == 1 {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        let mut state = self.0.lock();
        let part_bytes = PART_BYTES << (state.parts.len() / PARTS_OF_ONE_SIZE);
        if state.buffer.len() == part_bytes {
            state.send_part().map_err(io::Error::other)?;
        }
        let len = bytes.len().min(part_bytes - state.buffer.len());
        state.buffer.extend_from_slice(&bytes[..len]);
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
