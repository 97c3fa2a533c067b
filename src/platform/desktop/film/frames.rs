//! A film as numbered files. They gather in a hidden folder, and take their names only when all are written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::platform::naming::failure;

/// A file name that has `%d` or the like in it, and not as the start of a word, as in `100%done.png`.
struct Numbering {
    before: String,
    digits: usize,
    after: String,
}

impl Numbering {
    fn of(path: &Path) -> Option<Self> {
        let pattern = Regex::new(r"(?s)^(.*)%(0?[0-9]?)d([^a-zA-Z].*)$").expect("the pattern is valid");
        let (_, [before, digits, after]) = pattern.captures(path.file_name()?.to_str()?)?.extract();
        Some(Self { before: before.to_owned(), digits: digits.parse().unwrap_or(0), after: after.to_owned() })
    }

    fn name(&self, number: u64) -> String {
        format!("{}{number:0digits$}{}", self.before, self.after, digits = self.digits)
    }
}

pub struct Frames {
    numbering: Numbering,
    folder: PathBuf,
    waiting: TempDir,
    count: u64,
}

impl Frames {
    pub fn is_numbered(path: &Path) -> bool {
        Numbering::of(path).is_some()
    }

    /// Whether a film of this name would replace an earlier one.
    pub fn exist(path: &Path) -> bool {
        Numbering::of(path).is_some_and(|numbering| path.with_file_name(numbering.name(0)).exists())
    }

    pub fn new(path: &Path) -> Result<Self> {
        let numbering = Numbering::of(path).ok_or_else(|| Error::input("the name has no %d for the frame's number"))?;
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")).to_owned();
        let waiting =
            fs::metadata(&folder).and_then(|_| tempfile::Builder::new().prefix(".teralife-").tempdir_in(&folder));
        Ok(Self { numbering, folder, waiting: waiting.map_err(|error| failure("write", path, error))?, count: 0 })
    }

    /// Frames are numbered from 0.
    pub fn add(&mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let name = self.numbering.name(self.count);
        if fs::metadata(self.folder.join(&name)).is_ok_and(|old| !old.is_file() || old.permissions().readonly()) {
            return Err(io::Error::other(format!("{name} is read-only, or is not a regular file")).into());
        }
        let mut file = BufWriter::new(File::create(self.waiting.path().join(name))?);
        write(&mut file)?;
        self.count += 1;
        Ok(file.into_inner().map_err(io::Error::from)?.sync_all()?)
    }

    /// Returns a warning if the film would run on into older frames.
    pub fn finish(self) -> Result<Option<String>> {
        for name in (0..self.count).map(|number| self.numbering.name(number)) {
            fs::rename(self.waiting.path().join(&name), self.folder.join(name))?;
        }
        let next = self.folder.join(self.numbering.name(self.count));
        Ok(next.exists().then(|| format!("{} and any after it are left from an earlier, longer film", next.display())))
    }
}
