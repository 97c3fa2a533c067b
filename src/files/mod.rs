//! Where bytes are kept: files on a desktop, and downloads and local storage in a browser.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "disk.rs")]
mod system;

use std::path::Path;

pub use system::*;

use crate::error::Error;

/// Higher levels are several times slower on soups, and gain little.
const GZIP_LEVEL: flate2::Compression = flate2::Compression::new(3);

/// Names the file in an error.
pub fn failure(action: &str, path: &Path, error: impl Into<Error>) -> Error {
    error.into().within(format!("cannot {action} {}", path.display()))
}
