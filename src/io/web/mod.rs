//! Files on web servers and in S3 buckets, as [stores](crate::Store).
//!
//! A link is slow to answer and wide, so what counts is how many requests are under way at once. Each runs on a thread that
//! does nothing but wait for it. A reader [prefetches](crate::Blob::prefetch) the ranges that it will need, and waits for
//! them without holding a worker.

mod bucket;
mod client;
mod credentials;
mod listing;
mod object;
mod pending;
mod site;
mod upload;

pub use bucket::Bucket;
pub use client::tls_provider;
pub use credentials::Identity;
pub use object::Prefetched;
pub use pending::map_while_waiting;
pub use site::Site;
pub use upload::Upload;

/// Which kind of store an address leads to.
#[derive(Clone)]
pub enum Remote {
    /// With the headers of each request.
    Site(Vec<(String, String)>),
    Bucket(Identity),
}

impl Remote {
    /// `None` for the name of a local file.
    pub fn of_address(address: &str) -> Option<Self> {
        match &*address.split_once("://")?.0.to_ascii_lowercase() {
            "http" | "https" => Some(Self::Site(Vec::new())),
            "s3" | "s3a" | "gs" => Some(Self::Bucket(Identity::OfEnvironment)),
            _ => None,
        }
    }
}
