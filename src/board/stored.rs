//! The first cells of a board that nearly fills the budget. There is no room for a copy, so they stay in their file.

use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Error, Result};
use crate::format::read::{self, Opened};
use crate::platform::files;

/// The file is held open. Saving puts a new file in its name's place, so this one outlasts that, and being deleted.
#[derive(Debug)]
pub struct StoredCells {
    file: File,
    path: PathBuf,
    stamp: (u64, Option<SystemTime>),
    options: read::Options,
}

fn stamp_of(file: &File) -> Result<(u64, Option<SystemTime>)> {
    Ok(file.metadata().map(|metadata| (metadata.len(), metadata.modified().ok()))?)
}

impl StoredCells {
    /// `None` unless the pattern, which was opened from `path`, can be streamed and is large for the budget.
    pub fn if_large(opened: &Opened<'_>, path: &Path, options: &read::Options) -> Result<Option<Self>> {
        let bytes = opened.chunks.as_ref().map_or(0, |chunks| chunks.area().cells() / 8);
        if bytes <= u128::from(options.ledger.budget() / 16) || !path.is_file() {
            return Ok(None);
        }
        let file = File::open(path).map_err(|error| files::failure("read", path, error))?;
        Ok(Some(Self { stamp: stamp_of(&file)?, file, path: path.to_owned(), options: options.clone() }))
    }

    pub fn open(&self) -> Result<Opened<'_>> {
        if stamp_of(&self.file)? != self.stamp {
            return Err(
                Error::input("it has been changed, and the board's history began there").within(self.path.display())
            );
        }
        (&self.file).rewind()?;
        read::open(&self.file, &self.options)
    }
}
