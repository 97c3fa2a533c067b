//! The files that commands name. They are on this machine's disk, or at the other end of a link.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::protocol::{FileName, Side};
use crate::error::{Error, Result};
use crate::format::read::{self, Opened};
use crate::format::source;
use crate::platform::files::{self, AtomicFile};
use crate::progress::Progress;

/// The files of a window that is on another machine. Each is known by the number of the command that named it, so the
/// session cannot ask for any other.
pub trait NearFiles: Send + Sync {
    fn open<'a>(&self, command: u64, progress: Progress<'a>) -> Result<Box<dyn Read + 'a>>;

    /// `waiting` is called while the link is behind, and may cancel the file.
    fn create<'a>(&self, command: u64, waiting: &'a dyn Fn() -> Result<()>) -> Result<Box<dyn NewFile + 'a>>;
}

/// Dropped before it is committed, it leaves any old file as it was.
pub trait NewFile: Write {
    fn commit(self: Box<Self>) -> Result<()>;
}

impl NewFile for AtomicFile {
    fn commit(self: Box<Self>) -> Result<()> {
        AtomicFile::commit(*self)
    }
}

/// It has none of the window's files if it shares the window's machine.
#[derive(Clone, Default)]
pub struct Shelf(pub Option<Arc<dyn NearFiles>>);

impl Shelf {
    pub fn is_remote(&self) -> bool {
        self.0.is_some()
    }

    fn across(&self, name: &FileName) -> Option<&dyn NearFiles> {
        self.0.as_deref().filter(|_| name.1 == Side::Near)
    }

    /// The file's path, if it is on this machine.
    pub fn path_here(&self, name: &FileName) -> Option<PathBuf> {
        self.across(name).is_none().then(|| name.path())
    }

    /// A remote session's standard input is its link.
    fn refuse_stream(&self, name: &FileName) -> Result<()> {
        if self.is_remote() && (name.0 == b"-" || name.path().metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()))
        {
            return Err(Error::input(format!("{} is not a regular file", name.path().display())));
        }
        Ok(())
    }

    pub fn read<'a>(&self, name: &FileName, command: u64, progress: Progress<'a>) -> Result<Box<dyn Read + 'a>> {
        if let Some(near) = self.across(name) {
            return near.open(command, progress);
        }
        self.refuse_stream(name)?;
        Ok(Box::new(std::fs::File::open(name.path()).map_err(|error| files::failure("read", &name.path(), error))?))
    }

    pub fn open_pattern<'a>(
        &self,
        name: &FileName,
        command: u64,
        options: &read::Options,
        progress: Progress<'a>,
    ) -> Result<Opened<'a>> {
        let Some(near) = self.across(name) else {
            return self.refuse_stream(name).and_then(|()| source::open(&name.path(), options, progress));
        };
        read::open(near.open(command, progress)?, options).map_err(|error| error.within(name.path().display()))
    }

    pub fn create<'a>(
        &self,
        name: &FileName,
        command: u64,
        gzip: bool,
        waiting: &'a dyn Fn() -> Result<()>,
    ) -> Result<Box<dyn NewFile + 'a>> {
        match self.across(name) {
            // The other end compresses it, if its name asks for that.
            Some(near) => near.create(command, waiting),
            None => Ok(Box::new(AtomicFile::create(&name.path(), gzip)?)),
        }
    }
}
