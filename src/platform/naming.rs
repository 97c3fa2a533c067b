//! The names of files.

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

/// The path that has these bytes. Only Unix allows bytes that are not UTF-8.
pub fn path_of(bytes: &[u8]) -> std::path::PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(bytes).into_owned().into()
}
