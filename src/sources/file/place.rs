//! The store that a path leads to: this machine, a web server or a bucket.

use std::sync::Arc;

use base::{FormatSettings, Result};
use granula_io::web::{Bucket, Remote, Site};
use granula_io::{LocalStore, Store};

use super::{Input, ReadOptions};

/// Also gives the input as that store names it.
pub(super) fn locate(
    input: Input,
    options: &ReadOptions,
    settings: &FormatSettings,
) -> Result<(Arc<dyn Store>, Input)> {
    let Input::Path(address) = &input else { return Ok((Arc::new(LocalStore), input)) };
    Ok(match options.remote.clone().or_else(|| Remote::of_address(address)) {
        None => (Arc::new(LocalStore), input),
        Some(Remote::Site(headers)) => (Arc::new(Site::new(headers, settings)), input),
        Some(Remote::Bucket(identity)) => {
            let (bucket, key) = Bucket::open(address, identity, settings)?;
            (Arc::new(bucket), Input::Path(key))
        }
    })
}
