//! Where `run` saves a board.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::interrupt;
use super::terminal::{self, Bar};
use crate::board::Board;
use crate::error::{Error, Result};
use crate::format::{Format, Notes};
use crate::platform::files::{self, AtomicFile};
use crate::rule::Rule;
use crate::world::Topology;

/// A format, and whether it is gzipped.
pub type Ending = (Format, bool);

#[derive(Clone)]
pub struct Output {
    pub path: PathBuf,
    /// If it is `None`, the board's rule and topology pick the format.
    format: Option<Format>,
    gzip: bool,
    /// On a cluster, only a file that the user named is sure to be seen by every rank.
    is_named_by_user: bool,
}

impl Output {
    pub fn new(path: &Path, ending: Option<Ending>) -> Result<Self> {
        let (format, gzip) = match ending.map_or_else(|| Format::of_name(path), Ok) {
            Err(_) if files::is_stream(path) => (Format::Rle, false),
            ending => ending.map_err(|error| {
                error.advise(format!("end it in {}, or give --output-format", Format::endings(".")))
            })?,
        };
        Ok(Self::named(path, Some(format), gzip))
    }

    /// A checkpoint may have any name, but must be in a format that keeps everything.
    pub fn checkpoint(path: &Path) -> Result<Self> {
        match Format::of_name(path) {
            _ if files::is_stream(path) => Err(Error::input("a checkpoint must be a file, not a pipe or a device")),
            Ok((Format::Cells, _)) => {
                Err(Error::input("a .cells file cannot be a checkpoint: it keeps no rule or generation")
                    .advise("use .mc, or a name with no extension to get the format that suits the board"))
            }
            Ok((format, gzip)) => Ok(Self::named(path, Some(format), gzip)),
            Err(_) => Ok(Self::named(path, None, path.extension().is_some_and(|extension| extension == "gz"))),
        }
    }

    fn named(path: &Path, format: Option<Format>, gzip: bool) -> Self {
        Self { path: path.to_owned(), format, gzip, is_named_by_user: true }
    }

    pub fn check_writable(&self) -> Result<()> {
        let path = &self.path;
        if !files::is_stream(path) {
            AtomicFile::create(path, false)?;
        } else if !files::is_standard_output(path) {
            // Opening a pipe to try it would tell its reader that the output had ended.
            path.metadata().map_err(|error| files::failure("write", path, error))?;
        }
        Ok(())
    }

    /// Whether it may be a plain PBM file, of which each rank of a cluster writes its own rows.
    #[cfg(feature = "mpi")]
    pub fn is_for_every_rank(&self) -> bool {
        let may_be_pbm = self.format.is_none_or(|format| format == Format::Pbm);
        may_be_pbm && self.is_named_by_user && !self.gzip && !files::is_stream(&self.path)
    }

    /// A file whose name the program chose: a temporary copy, or a last resort.
    pub fn automatic(path: PathBuf, format: Format) -> Self {
        Self { path, format: Some(format), gzip: false, is_named_by_user: false }
    }

    pub fn name(&self) -> String {
        files::name(&self.path)
    }

    pub fn keeps_everything(&self) -> bool {
        self.format != Some(Format::Cells)
    }

    pub fn ending(&self, rule: Rule, topology: Topology) -> Ending {
        (self.format.unwrap_or(Format::lossless_for(rule, topology)), self.gzip)
    }

    /// Refuses a rule that has more states than the file can hold.
    pub fn check_holds(&self, rule: Rule) -> Result<()> {
        self.format.map_or(Ok(()), |format| format.check_holds(rule)).map_err(|error| error.within(self.name()))
    }

    /// A signal stops only a save that might never end: it waits for a pipe's reader, or lists a quadtree's cells.
    pub async fn save(&self, board: &mut Board, notes: &Notes) -> Result<()> {
        let (bar, grace) = (Bar::new("saving"), Grace::default());
        let (format, gzip) = self.ending(board.rule(), board.topology());
        let expands_tree = board.engine().maker().keeps_tree() && format != Format::Macrocell && self.is_named_by_user;
        let progress = |fraction: f64| bar.show(fraction).and(if expands_tree { grace.check() } else { Ok(()) });
        let mut file = AtomicFile::create_or_stream(&self.path, gzip, &|_| grace.check())?;
        let written = board.write(format, notes, file.writer(), &progress).await;
        let warning = written.map_err(|error| files::failure("write", &self.path, error))?;
        file.commit()?;
        // That Golly cannot open a file matters only if the user chose its format.
        let is_chosen = self.format.is_some() && self.is_named_by_user || format != Format::Macrocell;
        bar.hidden(|| warning.filter(|_| is_chosen).into_iter().for_each(terminal::warn));
        Ok(())
    }
}

/// Lets work go on for a second after it first sees a signal.
#[derive(Default)]
pub struct Grace(OnceCell<Instant>);

impl Grace {
    pub fn check(&self) -> Result<()> {
        let Err(interrupted) = interrupt::check() else { return Ok(()) };
        let since = self.0.get_or_init(Instant::now);
        if since.elapsed() < Duration::from_secs(1) { Ok(()) } else { Err(interrupted) }
    }
}
