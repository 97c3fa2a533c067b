//! Looks at the folders of the session's machine, for a window on another.

use std::path::PathBuf;

use super::protocol::{Browsed, Found};
use crate::error::Result;
use crate::platform::files;

/// What there is at `name`, which may be a path from `folder`, from the root, or from `~`.
pub fn browse(folder: &str, name: &str) -> Result<Browsed> {
    const MOST_NAMES: usize = 5000;
    let home = std::env::home_dir().filter(|_| name == "~" || name.starts_with("~/"));
    let path = home.map_or_else(|| PathBuf::from(folder).join(name), |home| home.join(name.get(2..).unwrap_or("")));
    let path = PathBuf::from(".").join(path);
    let unread = |error| files::failure("read", &path, error);
    let path = if path.is_dir() { path.canonicalize() } else { std::path::absolute(&path) }.map_err(unread)?;
    let found = if path.is_dir() {
        let shown = |entry: std::fs::DirEntry| {
            let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
            Some(if entry.path().is_dir() { name + "/" } else { name })
        };
        let mut names: Vec<String> =
            path.read_dir().map_err(unread)?.flatten().filter_map(shown).take(MOST_NAMES).collect();
        names.sort_by_cached_key(|name| (!name.ends_with('/'), name.to_lowercase()));
        Found::Folder(names)
    } else if path.exists() {
        Found::File
    } else {
        Found::Nothing
    };
    Ok(Browsed { path: path.to_string_lossy().into_owned(), found })
}
