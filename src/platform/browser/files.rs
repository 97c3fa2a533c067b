//! A saved file is a download, and the program's own small files are in local storage.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::page;
use crate::error::{Error, Result};
use crate::platform::gzip::gzipped;
pub use crate::platform::naming::failure;

/// A buffer that refuses to outgrow what a page can hand over.
struct Capped(Vec<u8>);

impl Capped {
    const MOST_BYTES: usize = 256 << 20;
}

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > Self::MOST_BYTES {
            let error = Error::memory("the download is larger than the limit of 256 MiB");
            return Err(io::Error::other(error.advise("save as .pbm, or use the desktop program")));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Nothing is downloaded until [`commit`](Self::commit).
pub struct AtomicFile {
    name: String,
    gzip: bool,
    bytes: Capped,
}

impl AtomicFile {
    pub fn create(path: &Path, gzip: bool) -> Result<Self> {
        Ok(Self { name: path.to_string_lossy().into_owned(), gzip, bytes: Capped(Vec::new()) })
    }

    /// Whether there may be no room for another frame of a film.
    pub fn is_nearly_full(&self) -> bool {
        self.bytes.0.len() > Capped::MOST_BYTES / 8 * 7
    }

    pub fn commit(self) -> Result<()> {
        page::download(&self.name, &if self.gzip { gzipped(&self.bytes.0)? } else { self.bytes.0 });
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The bytes must be text.
pub fn keep(path: &Path, bytes: &[u8]) -> Result<()> {
    let is_kept = page::keep(&path.to_string_lossy(), &String::from_utf8_lossy(bytes), false);
    if is_kept { Ok(()) } else { Err(Error::from(io::Error::other("the browser keeps no data for this page"))) }
}

pub fn recall(path: &Path) -> Option<Vec<u8>> {
    page::recall(&path.to_string_lossy(), false).map(String::into_bytes)
}

pub fn cache_folder() -> Option<PathBuf> {
    data_folder()
}

/// A prefix for keys, since other pages may share the site.
pub fn data_folder() -> Option<PathBuf> {
    Some("teralife".into())
}
