//! A body that is a form. Its files are tables for one query, and its other fields are parameters.

use std::collections::HashMap;
use std::convert::Infallible;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use base::{Result, bail, error};
use bytes::Bytes;
use formats::Format;
use hyper::header::CONTENT_TYPE;
use hyper::http::request::Parts;
use interpreter::ExternalTable;
use sources::FileCall;
use sources::file::{Input, Origin, ReadOptions};

use super::{Options, RequestBody};

/// A form is held in memory.
const MAX_FORM_BYTES: u64 = 256 << 20;

/// Reads the whole body, if it is a form.
pub fn take_tables(
    body: &mut RequestBody,
    head: &Parts,
    options: &mut Options,
) -> Result<HashMap<String, ExternalTable>> {
    let content_type = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let Some(boundary) = content_type.and_then(|value| multer::parse_boundary(value).ok()) else {
        return Ok(HashMap::new());
    };
    let mut form = Vec::new();
    if !body.read_up_to(MAX_FORM_BYTES, &mut form)? {
        bail!(TooManyBytes, "the form has more than {MAX_FORM_BYTES} bytes");
    }
    let (files, others): (Vec<_>, Vec<_>) = fields(form.into(), boundary)?.into_iter().partition(|field| field.is_file);
    others
        .iter()
        .try_for_each(|field| options.set(&field.name, String::from_utf8_lossy(&field.content).into_owned()))?;
    files
        .into_iter()
        .map(|Field { name, content, .. }| table(&name, content, options).map(|table| (name, table)))
        .collect()
}

fn table(name: &str, content: Bytes, options: &mut Options) -> Result<ExternalTable> {
    let mut take = |what: &str| options.take(&format!("{name}_{what}"));
    let format = Format::by_name(take("format").as_deref().unwrap_or("TabSeparated"))?;
    let numbered = |types: String| {
        let types = column::DataType::parse(&format!("Tuple({types})"))?;
        Ok(Vec::from_iter(types.fields().iter().zip(1..).map(|(data_type, number)| format!("_{number} {data_type}")))
            .join(", "))
    };
    let structure = take("structure").map(Ok::<_, base::Error>).or(take("types").map(numbered)).transpose()?;
    let options = ReadOptions { format: Some(format), ..ReadOptions::default() };
    Ok(ExternalTable::File(Box::new(FileCall { input: Input::Data(Origin::bytes(content)), options, structure })))
}

struct Field {
    name: String,
    is_file: bool,
    content: Bytes,
}

fn fields(form: Bytes, boundary: String) -> Result<Vec<Field>> {
    let mut parts = multer::Multipart::new(Whole(Some(form)), boundary);
    let parse = async {
        let mut fields = Vec::new();
        while let Some(part) = parts.next_field().await? {
            let name = part.name().unwrap_or_default().into();
            fields.push(Field { name, is_file: part.file_name().is_some(), content: part.bytes().await? });
        }
        Ok::<_, multer::Error>(fields)
    };
    // All of the input is there, so the parser never has to wait.
    match pin!(parse).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome.map_err(|cause| error!(IncorrectData, "the form is malformed: {cause}")),
        Poll::Pending => bail!(IncorrectData, "the form is cut short"),
    }
}

struct Whole(Option<Bytes>);

impl futures_core::Stream for Whole {
    type Item = Result<Bytes, Infallible>;

    fn poll_next(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<Option<Self::Item>> {
        Poll::Ready(self.0.take().map(Ok))
    }
}
