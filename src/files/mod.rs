//! Where bytes are kept: files on a desktop, and downloads and local storage in a browser.

#[cfg(not(target_family = "wasm"))]
mod stream;
#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "disk.rs")]
mod system;

use std::path::Path;

#[cfg(not(target_family = "wasm"))]
pub use stream::{is_standard_output, is_stream};
pub use system::*;

use crate::error::Error;

/// Higher levels are several times slower on soups, and gain little.
const GZIP_LEVEL: flate2::Compression = flate2::Compression::new(3);

/// What a message calls a file that is written.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard output".to_owned() } else { path.display().to_string() }
}

/// Names the file in an error.
pub fn failure(action: &str, path: &Path, error: impl Into<Error>) -> Error {
    error.into().within(format!("cannot {action} {}", name(path)))
}
