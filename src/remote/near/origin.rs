//! A pattern on this machine that the far end is to read.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::format::read::Reading;
use crate::platform::files;
use crate::rule::Rule;
use crate::session::RuleBook;

#[derive(Clone)]
pub enum Origin {
    Path(PathBuf),
    /// A copy of what came from a stream, since that can be read only once.
    Copy(Arc<File>),
}

impl Origin {
    pub fn of(path: PathBuf) -> Result<Self> {
        if !files::is_stream(&path) {
            return Ok(Self::Path(path));
        }
        let mut copy = tempfile::tempfile()?;
        let copied = if path == Path::new("-") {
            io::copy(&mut io::stdin(), &mut copy)
        } else {
            File::open(&path).and_then(|mut stream| io::copy(&mut stream, &mut copy))
        };
        copied.map(|_| Self::Copy(Arc::new(copy))).map_err(|error| Error::from(error).within(path.display()))
    }

    pub fn open(&self) -> Result<File> {
        match self {
            Self::Path(path) => File::open(path).map_err(|error| files::failure("read", path, error)),
            Self::Copy(file) => Ok((&**file).rewind().and_then(|()| file.try_clone())?),
        }
    }

    /// The pattern's rule, if a rule file on this machine gives it.
    pub fn rule(&self, rules: &RuleBook, format: Option<Reading>) -> Option<Rule> {
        let path = match self {
            Self::Path(path) if !path.is_file() => return None,
            Self::Path(path) => Some(path.as_path()),
            Self::Copy(_) => None,
        };
        rules.rule_file_for(self.open().ok()?, path, format)
    }
}
