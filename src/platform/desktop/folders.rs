//! Folders of patterns.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::Result;
use crate::platform::naming::failure;

/// Whether the user can open a folder.
pub const CAN_LIST: bool = true;

/// The regular files in a folder and below it. Hidden ones, and folders that cannot be read, are left out.
pub fn files_under(folder: &Path) -> Result<impl Iterator<Item = PathBuf> + use<>> {
    std::fs::read_dir(folder).map_err(|error| failure("read", folder, error))?;
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown).flatten();
    Ok(entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path))
}

/// Golly's own patterns, if it is installed where its packages put it or `GOLLY_PATTERNS` says where they are.
pub fn golly_patterns() -> Option<PathBuf> {
    const PACKAGED: [&str; 2] = ["/usr/share/golly", "/usr/local/share/golly"];
    // On macOS and Windows, Golly is a folder with its version in the name, which people put with their programs.
    let programs = ["/Applications", r"C:\Program Files"].into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let unpacked = programs.filter(|entry| entry.file_name().to_string_lossy().to_lowercase().starts_with("golly"));
    let installed = PACKAGED.into_iter().map(PathBuf::from).chain(unpacked.map(|entry| entry.path()));
    let named = std::env::var_os("GOLLY_PATTERNS").map(PathBuf::from);
    named.into_iter().chain(installed.map(|folder| folder.join("Patterns"))).find(|folder| folder.is_dir())
}
