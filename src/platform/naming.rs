//! How messages name files.

use std::path::Path;

use crate::error::Error;

/// What a message calls a file that is written.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard output".to_owned() } else { path.display().to_string() }
}

/// Names the file in an error.
pub fn failure(action: &str, path: &Path, error: impl Into<Error>) -> Error {
    error.into().within(format!("cannot {action} {}", name(path)))
}
