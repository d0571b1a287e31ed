//! The files and pipes that a statement reads.

mod files;
mod implicit;
mod notices;
mod opener;
mod retry;
mod upload;
mod with_defaults;

pub use files::Files;
pub use implicit::InputTable;
pub use opener::FileOpener;
pub use retry::Retries;
pub use upload::{Upload, Wanted};
