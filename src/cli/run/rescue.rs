//! Where a run's board goes if it cannot be saved where the user asked.

use std::path::{Path, PathBuf};

use crate::format::Format;
use crate::platform::files;
use crate::world::Soup;

/// Beside the file that was wanted, then in the working folder, our data folder and the temporary one.
/// A short run tries the temporary folder first, and never the data folder.
pub fn places(wanted: &Path, is_long: bool) -> Vec<PathBuf> {
    let name = PathBuf::from(wanted.file_name().unwrap_or_default());
    let data = files::data_folder().filter(|folder| is_long && std::fs::create_dir_all(folder).is_ok());
    let mut places = vec![wanted.to_owned(), name.clone()];
    places.extend(data.map(|folder| folder.join(&name)));
    // Others can write in the temporary folder, so the name must not be one that they could guess.
    places.push(std::env::temp_dir().join(format!("teralife-{:08x}", Soup::fresh_seed() as u32)));
    places.dedup();
    places.rotate_right(usize::from(!is_long));
    places
}

/// `stem` with the format's extension, and with a number if that name is taken.
pub fn unused_name(stem: &Path, format: Format) -> PathBuf {
    let numbered = |number: u32| {
        let mut name = stem.as_os_str().to_owned();
        name.push(if number == 1 { String::new() } else { format!(".{number}") });
        name.push(format!(".{}", format.extension()));
        PathBuf::from(name)
    };
    (1..).map(numbered).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}
