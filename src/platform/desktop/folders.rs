//! Folders of patterns and of rules.

use std::path::{Path, PathBuf};

use directories::BaseDirs;
use walkdir::{DirEntry, WalkDir};

use crate::{error::Result, platform::naming::failure};

/// Whether the user can open a folder.
pub const CAN_LIST: bool = true;

/// The regular files in a folder and below it. Hidden ones, and folders that cannot be read, are left out.
pub fn files_under(folder: &Path) -> Result<impl Iterator<Item = PathBuf> + use<>> {
    std::fs::read_dir(folder).map_err(|error| failure("read", folder, error))?;
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown).flatten();
    Ok(entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path))
}

/// Where Golly may be installed.
fn golly_folders() -> impl Iterator<Item = PathBuf> {
    const PACKAGED: [&str; 2] = ["/usr/share/golly", "/usr/local/share/golly"];
    // On macOS and Windows, Golly is a folder with its version in the name, which people put with their programs.
    let programs = ["/Applications", r"C:\Program Files"].into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let unpacked = programs.filter(|entry| entry.file_name().to_string_lossy().to_lowercase().starts_with("golly"));
    PACKAGED.into_iter().map(PathBuf::from).chain(unpacked.map(|entry| entry.path()))
}

/// Golly's own patterns, if it is installed where its packages put it or `GOLLY_PATTERNS` says where they are.
pub fn golly_patterns() -> Option<PathBuf> {
    let named = std::env::var_os("GOLLY_PATTERNS").map(PathBuf::from);
    named.into_iter().chain(golly_folders().map(|folder| folder.join("Patterns"))).find(|folder| folder.is_dir())
}

/// Where the user keeps rule files for this program.
pub fn own_rules() -> Option<PathBuf> {
    Some(super::files::data_folder()?.join("rules"))
}

/// The folder of the rules that the user has added to Golly, and then Golly's own. `GOLLY_RULES` replaces both.
pub fn golly_rules() -> Vec<PathBuf> {
    if let Some(named) = std::env::var_os("GOLLY_RULES") {
        return std::env::split_paths(&named).filter(|folder| !folder.as_os_str().is_empty()).collect();
    }
    let is_in_data = cfg!(any(windows, target_os = "macos"));
    let user = BaseDirs::new()
        .map(|base| if is_in_data { base.data_dir().join("Golly") } else { base.home_dir().join(".golly") });
    let named =
        std::env::var_os("GOLLY_PATTERNS").and_then(|patterns| Some(PathBuf::from(patterns).parent()?.to_owned()));
    let folders = user.into_iter().chain(named).chain(golly_folders());
    folders.map(|folder| folder.join("Rules")).filter(|folder| folder.is_dir()).collect()
}
